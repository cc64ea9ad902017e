//! Turns stack slots into values, which is what makes a naive front end's output decent.
//!
//! A slot qualifies if its address is used only to load and store at constant offsets. Each cluster
//! of overlapping accesses is a *field* and becomes a variable of its own:
//!
//! ```text
//! store s, 1; branch c, a, b              branch c, a, b(1)
//! a: store s, 2; jump b           =>      a: jump b(2)
//! b: v = load s                           b(v):
//! ```
//!
//! [`survey`] finds the fields, [`copies`] first splits small block copies along them, [`placement`]
//! chooses the blocks that need a parameter, and one walk of the dominator tree here replaces the
//! accesses. A field that was never written reads as zero.

mod copies;
mod placement;
mod residents;
mod survey;

use super::Context;
use crate::analysis::Dominators;
use crate::ir::*;
use crate::{Edit, Editor, Emit};
use cranelift_entity::EntityRef;
use placement::Placement;
use residents::Residents;
use survey::Survey;

#[derive(Default)]
pub(super) struct Buffers {
    survey: Survey,
    placement: Placement,
    residents: Residents,
    variables: Variables,
}

pub(super) fn run(mut context: Context, buffers: &mut Buffers) -> bool {
    let has_changed = promote(&mut context, buffers);
    // An address that escaped only into a slot no longer does once that slot is promoted.
    if has_changed && buffers.variables.has_held_address {
        promote(&mut context, buffers);
    }
    has_changed
}

/// It answers whether there was any field.
fn promote(context: &mut Context, buffers: &mut Buffers) -> bool {
    let Context { function, graph, edits, .. } = context;
    if function.slots.is_empty() {
        return false;
    }
    let Buffers { survey, placement, residents, variables } = buffers;
    let (flow, dominators) = graph.flow_and_dominators(function);
    survey.walk(function, dominators);
    if copies::split(&mut Editor::new(function, edits), survey) {
        survey.walk(function, dominators);
    }
    survey.form_fields(dominators);
    if survey.fields.is_empty() {
        return false;
    }
    variables.start(function, survey.fields.len());
    placement.forget_function();
    for (index, field) in (0..).zip(&survey.fields).filter(|(_, field)| field.may_need_params) {
        for block in placement.blocks_for(survey.visits(field), flow, dominators) {
            function.add_param(block, field.ty);
            variables.field_of_param.push(index);
        }
    }
    residents.evict(function, survey);
    rename(&mut Editor::new(function, edits), dominators, survey, residents, variables);
    true
}

/// What each field holds at the point that the walk has reached.
#[derive(Default)]
struct Variables {
    current: Vec<Option<Value>>,
    /// What to put back on leaving each subtree that the walk is in.
    shadowed: Vec<Shadowed>,
    has_held_address: bool,
    /// The new parameters are numbered consecutively from here.
    first_param: usize,
    field_of_param: Vec<u32>,
}

struct Shadowed {
    field: u32,
    value: Option<Value>,
    subtree_end: u32,
}

impl Variables {
    fn start(&mut self, function: &Function, field_count: usize) {
        super::reset(&mut self.current, field_count, None);
        self.shadowed.clear();
        self.has_held_address = false;
        self.field_of_param.clear();
        self.first_param = function.values.len();
    }

    fn field_of(&self, param: Value) -> Option<u32> {
        param.index().checked_sub(self.first_param).map(|index| self.field_of_param[index])
    }

    fn enter(&mut self, place: u32) {
        while let Some(old) = self.shadowed.pop_if(|old| old.subtree_end <= place) {
            self.current[old.field as usize] = old.value;
        }
    }

    fn write(&mut self, field: u32, value: Value, subtree_end: u32) {
        let value = self.current[field as usize].replace(value);
        self.shadowed.push(Shadowed { field, value, subtree_end });
    }

    fn read(&mut self, editor: &mut Editor, field: u32, ty: Type) -> Value {
        // A constant belongs to no block, so this one may outlast the subtree.
        *self.current[field as usize].get_or_insert_with(|| editor.constant(ty, 0))
    }
}

fn rename(
    editor: &mut Editor,
    dominators: &Dominators,
    survey: &Survey,
    residents: &Residents,
    variables: &mut Variables,
) {
    let mut accesses = survey.accesses.iter().peekable();
    for &block in dominators.preorder() {
        let subtree = dominators.subtree(block);
        variables.enter(subtree.start);
        for &param in editor.function().params(block) {
            if let Some(field) = variables.field_of(param) {
                variables.write(field, param, subtree.end);
            }
        }
        let mut is_first = true;
        editor.rewrite_block(block, |editor, value| {
            if std::mem::take(&mut is_first) {
                for index in 0..editor.function().params(block).len() {
                    let param = editor.function().params(block)[index];
                    if let Some(field) = variables.field_of(param) {
                        residents.bind(editor, &survey.fields[field as usize], param);
                    }
                }
            }
            let inst = editor.function()[value];
            let access = accesses.next_if(|access| access.inst == value);
            let Some((field, part)) = access.and_then(|access| survey.part_of_field(access)) else {
                if inst.op == Op::Nilcheck && survey.place(value).is_some() {
                    return Edit::Replace(inst.arg(0));
                }
                // What such an address points to is no longer kept up to date.
                if inst.op == Op::Bind && survey.private_place(inst.arg(0)).is_some() {
                    let offset = editor.function()[inst.arg(1)].bits() as u32;
                    editor.unbind(inst.variable(), offset, Type::PTR.bytes());
                    return Edit::Remove;
                }
                inst.edges().iter().for_each(|edge| pass_fields(editor, variables, edge));
                return Edit::Keep;
            };
            let field_type = survey.fields[field as usize].ty;
            if inst.op == Op::Load {
                let whole = variables.read(editor, field, field_type);
                return Edit::Replace(part.read(editor, whole));
            }
            variables.has_held_address |= survey.place(inst.arg(1)).is_some();
            let whole = if part.ty.bytes() == field_type.bytes() {
                reinterpret(editor, inst.arg(1), field_type)
            } else {
                let old = variables.read(editor, field, field_type);
                part.write(editor, old, inst.arg(1))
            };
            variables.write(field, whole, subtree.end);
            residents.bind(editor, &survey.fields[field as usize], whole);
            Edit::Remove
        });
    }
}

/// Gives an edge the arguments for its target's new parameters.
fn pass_fields(editor: &mut Editor, variables: &mut Variables, edge: Edge) {
    let target = editor.function().edges[edge].target;
    for index in editor.function().edge_args(edge).len()..editor.function().params(target).len() {
        let param = editor.function().params(target)[index];
        let field = variables.field_of(param).expect("only new parameters lack arguments");
        let value = variables.read(editor, field, editor.type_of(param));
        editor.function_mut().push_edge_arg(edge, value);
    }
}

/// The bytes of a field that one access touches. A field with smaller parts is an integer.
#[derive(Clone, Copy)]
struct Part {
    offset: u32,
    ty: Type,
}

impl Part {
    fn read(self, editor: &mut Editor, mut whole: Value) -> Value {
        if self.offset > 0 {
            whole = editor.binary_constant(Op::Ushr, whole, (8 * self.offset).into());
        }
        if self.ty.bytes() < editor.type_of(whole).bytes() {
            whole = editor.convert(Op::Trunc, integer_of_size(self.ty.bytes()), whole);
        }
        reinterpret(editor, whole, self.ty)
    }

    fn write(self, editor: &mut Editor, whole: Value, value: Value) -> Value {
        let (integer, shift) = (integer_of_size(self.ty.bytes()), 8 * self.offset);
        let value = reinterpret(editor, value, integer);
        let value = editor.convert(Op::Zext, editor.type_of(whole), value);
        let value = editor.binary_constant(Op::Shl, value, shift.into());
        let rest = editor.binary_constant(Op::And, whole, !(integer.unsigned(-1) << shift) as i64);
        editor.binary(Op::Or, rest, value)
    }
}

fn integer_of_size(bytes: u32) -> Type {
    Type::int(8 * bytes).expect("a field has the size of an integer")
}

/// What a load of type `to` would read where `value` was stored. The two have one size.
#[inline]
fn reinterpret(editor: &mut Editor, value: Value, to: Type) -> Value {
    match (editor.type_of(value), to) {
        (from, _) if from == to => value,
        (Type::BOOL, _) => editor.convert(Op::Zext, to, value),
        (_, Type::BOOL) => editor.convert(Op::Trunc, to, value),
        _ => editor.convert(Op::Bitcast, to, value),
    }
}
