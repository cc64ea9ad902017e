//! Splits compound values, which are aggregates, `i128` and soft floats, into their register-sized leaves.
//!
//! Afterwards a compound value exists only at the function's boundaries, where the calling
//! convention needs its type:
//!
//! - an entry parameter or the result of a call or a `va_arg` is read only by `extract`, `trunc` to
//!   `i64` and `high`, which follow its definition at once;
//! - a call's argument or a returned value is built only by `make` and `concat`, nested as its type is;
//! - a soft float is cast from an integer to be sent, and to one when it has arrived. The ops on wide
//!   floats that [`floats`] leaves are boundaries too.

mod floats;
mod half;
mod wide;

use super::{Context, Values, reset};
use crate::ir::*;
use crate::soft_float::constant_bits;
use crate::verify::MAX_VARIABLE_SIZE;
use crate::{Edit, Editor, Emit};
use cranelift_entity::EntityRef;
use floats::Split;
use wide::{Outcome, Wide};

#[derive(Default)]
pub(super) struct Buffers {
    /// Where each compound value's leaves start in `leaves`.
    first_leaf: Vec<u32>,
    leaves: Vec<Value>,
}

pub(super) fn run(context: Context, buffers: &mut Buffers) -> bool {
    let Context { module, function, graph, edits, .. } = context;
    if !function.values.values().fold(false, |any, inst| any | inst.ty.is_compound()) {
        return false;
    }
    reset(&mut buffers.first_leaf, function.values.len(), 0);
    buffers.leaves.clear();
    let order = graph.flow(function).order();
    let mut splitter = Splitter { types: &module.types, buffers };
    for &block in &order[1..] {
        splitter.split_params(function, block);
    }
    let mut arriving = Values::from_slice(function.params(function.entry()));
    let mut editor = Editor::new(function, edits);
    for &block in order {
        editor.rewrite_block(block, |editor, value| {
            // The function's parameters are taken apart before its first instruction.
            arriving.drain(..).for_each(|param| splitter.take_apart(editor, param));
            splitter.visit(editor, value)
        });
    }
    true
}

struct Splitter<'a> {
    types: &'a Types,
    buffers: &'a mut Buffers,
}

impl Splitter<'_> {
    /// Declares that the leaves pushed next are those of `value`.
    fn begin(&mut self, value: Value) {
        self.buffers.first_leaf[value.index()] = self.buffers.leaves.len() as u32;
    }

    fn define(&mut self, value: Value, leaves: &[Value]) -> Edit {
        self.begin(value);
        self.buffers.leaves.extend_from_slice(leaves);
        Edit::Remove
    }

    /// The leaves of any value that the walk has passed.
    fn leaves(&self, editor: &mut Editor, value: Value) -> Values {
        let inst = editor.function()[value];
        if !inst.ty.is_compound() {
            return Values::from_slice(&[value]);
        }
        if let Some(bits) = inst.as_int() {
            return [bits, bits >> 63].map(|half| editor.constant(Type::I64, half))[..].into();
        }
        if inst.op == Op::Fconst {
            return Split::constant(editor, inst.ty, constant_bits(&inst)).leaves();
        }
        let first = self.buffers.first_leaf[value.index()] as usize;
        self.buffers.leaves[first..][..self.types.leaves(inst.ty).len()].into()
    }

    fn flatten(&self, editor: &mut Editor, values: Values) -> Values {
        values.into_iter().flat_map(|value| self.leaves(editor, value)).collect()
    }

    fn split_params(&mut self, function: &mut Function, block: Block) {
        if !any_compound(function, function.params(block)) {
            return;
        }
        let mut params = Values::new();
        for param in Values::from_slice(function.params(block)) {
            let (ty, first) = (function[param].ty, params.len());
            if ty.is_compound() {
                params.extend(
                    self.types.leaves(ty).iter().map(|leaf| function.add_param(block, leaf.ty)),
                );
                self.define(param, &params[first..]);
            } else {
                params.push(param);
            }
        }
        function.set_params(block, &params);
    }

    /// Finds the leaves of a value that arrives whole.
    fn take_apart(&mut self, editor: &mut Editor, value: Value) {
        if editor.type_of(value).is_compound() {
            self.begin(value);
            project(editor, self.types, value, &mut self.buffers.leaves);
        }
    }

    fn visit(&mut self, editor: &mut Editor, value: Value) -> Edit {
        let inst = editor.function()[value];
        match inst.op {
            Op::Call | Op::CallRuntime | Op::TailCall | Op::Return | Op::VaArg => {
                return self.cross_boundary(editor, value);
            }
            Op::Asm => return self.cross_boundary(editor, value),
            op if op.has_edges() => return self.split_edge_args(editor, inst.edges()),
            _ if !inst.ty.is_compound() && !any_compound(editor.function(), inst.args()) => {
                return Edit::Keep;
            }
            _ => {}
        }
        match inst.op {
            Op::Make => {
                let members = editor.function().list_of(&inst).into();
                let leaves = self.flatten(editor, members);
                self.define(value, &leaves)
            }
            Op::Extract => {
                let members = self.types.members(editor.type_of(inst.arg(0)));
                let first = self.buffers.first_leaf[inst.arg(0).index()]
                    + members[inst.immediate() as usize].first_leaf;
                if !inst.ty.is_compound() {
                    return Edit::Replace(self.buffers.leaves[first as usize]);
                }
                self.buffers.first_leaf[value.index()] = first;
                Edit::Remove
            }
            Op::Bind => {
                let start = editor.function()[inst.arg(1)].bits() as u32;
                let places = self.types.leaves(editor.type_of(inst.arg(0)));
                for (place, leaf) in places.iter().zip(self.leaves(editor, inst.arg(0))) {
                    let offset = MAX_VARIABLE_SIZE.min(start + place.offset);
                    editor.bind(inst.variable(), offset, leaf);
                }
                Edit::Remove
            }
            Op::Select => {
                let pairs = self.leaves(editor, inst.arg(1)).into_iter();
                let pairs = pairs.zip(self.leaves(editor, inst.arg(2)));
                let leaves: Values = pairs.map(|(x, y)| editor.select(inst.arg(0), x, y)).collect();
                self.define(value, &leaves)
            }
            Op::Load => {
                self.begin(value);
                for leaf in self.types.leaves(inst.ty) {
                    let mut load = inst.with_marks(inst.marks & Marks::VOLATILE);
                    load.ty = leaf.ty;
                    load.args_mut()[0] = editor.field_address(inst.arg(0), leaf.offset.into());
                    self.buffers.leaves.push(editor.emit(load));
                }
                Edit::Remove
            }
            Op::Store => {
                let places = self.types.leaves(editor.type_of(inst.arg(1)));
                for (place, leaf) in places.iter().zip(self.leaves(editor, inst.arg(1))) {
                    let mut store = inst;
                    let address = editor.field_address(inst.arg(0), place.offset.into());
                    store.args_mut().copy_from_slice(&[address, leaf]);
                    editor.emit(store);
                }
                Edit::Remove
            }
            _ if inst.ty.is_soft_float() || editor.type_of(inst.arg(0)).is_soft_float() => {
                let split = |&arg| Split::new(editor.type_of(arg), &self.leaves(editor, arg));
                let args: Vec<Split> = inst.args().iter().map(split).collect();
                let leaves = floats::expand(editor, inst.op, inst.ty, &args).leaves();
                if inst.ty.is_compound() {
                    self.define(value, &leaves)
                } else {
                    Edit::Replace(leaves[0])
                }
            }
            _ => {
                let operands = self.flatten(editor, inst.args().into());
                match wide::expand(editor, inst, &operands) {
                    Outcome::Wide(Wide { low, high }) => self.define(value, &[low, high]),
                    Outcome::Scalar(result) => Edit::Replace(result),
                }
            }
        }
    }

    fn split_edge_args(&mut self, editor: &mut Editor, edges: Edges) -> Edit {
        for edge in edges.iter() {
            if any_compound(editor.function(), editor.function().edge_args(edge)) {
                let args = editor.function().edge_args(edge).into();
                let args = self.flatten(editor, args);
                editor.function_mut().set_edge_args(edge, &args);
            }
        }
        Edit::Keep
    }

    /// Rebuilds what a call or a return sends, and takes apart what comes back.
    fn cross_boundary(&mut self, editor: &mut Editor, value: Value) -> Edit {
        let inst = editor.function()[value];
        if any_compound(editor.function(), editor.function().list_of(&inst)) {
            let mut sent = Values::from_slice(editor.function().list_of(&inst));
            for whole in &mut sent {
                let (ty, leaves) = (editor.type_of(*whole), self.leaves(editor, *whole));
                *whole = assemble(editor, self.types, ty, &leaves);
            }
            let function = editor.function_mut();
            function[value] = inst.with_list(function.add_list(&sent));
        }
        editor.place(value);
        self.take_apart(editor, value);
        Edit::Remove
    }
}

fn any_compound(function: &Function, values: &[Value]) -> bool {
    values.iter().any(|&value| function[value].ty.is_compound())
}

/// Emits the reads of each leaf of `value`.
fn project(editor: &mut Editor, types: &Types, value: Value, leaves: &mut Vec<Value>) {
    match editor.type_of(value) {
        Type::I128 => {
            let Wide { low, high } = Wide::project(editor, value);
            leaves.extend([low, high]);
        }
        ty if ty.is_soft_float() => leaves.extend(Split::project(editor, value).leaves()),
        ty if ty.is_aggregate() => {
            for (index, member) in (0..).zip(types.members(ty)) {
                if !types.leaves(member.ty).is_empty() {
                    let member = editor.extract(types, value, index);
                    project(editor, types, member, leaves);
                }
            }
        }
        _ => leaves.push(value),
    }
}

/// Emits the value of type `ty` whose leaves come first in `leaves`.
fn assemble(editor: &mut Editor, types: &Types, ty: Type, leaves: &[Value]) -> Value {
    match ty {
        Type::I128 => editor.binary(Op::Concat, leaves[0], leaves[1]),
        _ if ty.is_soft_float() => Split::new(ty, leaves).assemble(editor),
        _ if ty.is_aggregate() => {
            let members = types.members(ty).iter();
            let members: Values = members
                .map(|member| {
                    assemble(editor, types, member.ty, &leaves[member.first_leaf as usize..])
                })
                .collect();
            editor.make(ty, &members)
        }
        _ => leaves[0],
    }
}
