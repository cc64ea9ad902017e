//! Copies one function's body into another, with its positions, scopes and variables.
//!
//! Only what the body still uses is copied, so the garbage that passes have left in it costs nothing.

use super::outline::Outline;
use crate::ir::*;
use crate::passes::branches::turn_into_jump;
use crate::passes::digest::Call;
use crate::passes::{Values, reset};
use crate::verify::MAX_SCOPE_DEPTH;
use crate::{Editor, Emit};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The most variables, with their states, that are copied for each value. Past that there are none.
const MAX_VARIABLES_EACH: usize = 32;

/// Its tables say what each part of the callee became.
#[derive(Default)]
pub(super) struct Copier {
    values: ValueMap,
    blocks: Vec<Block>,
    slots: FxHashMap<Slot, Slot>,
    /// The caller's large slots that stand for those of callees, and how many this callee has taken.
    shared_slots: Vec<Slot>,
    taken_slots: usize,
    positions: FxHashMap<PositionId, PositionId>,
    landings: FxHashMap<Landing, Landing>,
    /// The `try` that the call had, which each of the callee's calls gets a copy of.
    guard: Option<Inst>,
    first_variable: usize,
    has_markers: bool,
}

impl Copier {
    pub fn start_caller(&mut self) {
        self.shared_slots.clear();
    }

    /// Emits the callee's body in place of `call`, and gives the call's result if it has one.
    pub fn inline(
        &mut self,
        editor: &mut Editor,
        &Call { value: call, guard, .. }: &Call,
        symbol: &SymbolData,
        outline: &Outline,
    ) -> Option<Value> {
        let callee = symbol.function().expect("only functions are inlined");
        let call_position = editor.function().position_of[call].expand();
        (self.first_variable, self.has_markers) = (editor.function().variables.len(), false);
        self.guard = guard.map(|guard| {
            let attempt = editor.function()[guard];
            turn_into_jump(editor.function_mut(), guard, attempt.edges().at(0));
            attempt
        });
        let site = editor.current_block();
        self.copy_blocks(editor, callee, &outline.by_number, site);
        self.bind_arguments(editor, call, callee);
        let stack_token = outline.allocates.then(|| editor.op(Op::StackSave, &[]));

        // A callee of one block that returns needs no control flow.
        let is_straight = callee[callee.terminator(callee.entry())].op == Op::Return;
        let continuation = (!is_straight).then(|| editor.function_mut().add_block_like(site));
        let result_type = Some(callee.signature.result.ty).filter(|&ty| ty != Type::VOID);
        let mut result = continuation
            .zip(result_type)
            .map(|(block, ty)| editor.function_mut().add_param(block, ty));
        for &block in &outline.order {
            if block != callee.entry() {
                editor.continue_in(self.blocks[block.index()]);
            }
            for &value in callee.insts(block) {
                let moved = callee.position_of[value].map(|id| {
                    let positions = &mut editor.function_mut().positions;
                    *self
                        .positions
                        .entry(id)
                        .or_insert_with(|| positions.push(callee.positions[id]))
                });
                editor.set_position(moved.or(call_position));
                if callee[value].op != Op::Return {
                    let twin = self.copy_inst(editor, callee, value);
                    self.values.insert(value, twin);
                    continue;
                }
                let returned = self.map_all(editor, callee, callee.list_of(&callee[value]));
                match continuation {
                    Some(continuation) => _ = editor.jump(continuation, &returned),
                    None => result = returned.first().copied(),
                }
            }
        }
        if let Some(continuation) = continuation {
            editor.continue_in(continuation);
        }
        editor.set_position(call_position);
        if let Some(token) = stack_token {
            editor.op(Op::StackRestore, &[token]);
        }
        self.copy_source(editor.function_mut(), call, callee, symbol);
        result
    }

    /// Gives the callee's blocks and block parameters their twins. Its entry needs none.
    fn copy_blocks(
        &mut self,
        editor: &mut Editor,
        callee: &Function,
        blocks: &[Block],
        site: Block,
    ) {
        self.values.start(callee);
        empty(&mut self.slots);
        self.taken_slots = 0;
        empty(&mut self.positions);
        empty(&mut self.landings);
        reset(&mut self.blocks, callee.blocks.len(), site);
        for &block in &blocks[1..] {
            let twin = editor.function_mut().add_block_like(site);
            editor.function_mut().blocks[twin].cold |= callee.blocks[block].cold;
            self.blocks[block.index()] = twin;
            for &param in callee.params(block) {
                let copy = editor.function_mut().add_param(twin, callee[param].ty);
                editor.function_mut()[copy].marks = callee[param].marks;
                self.values.insert(param, copy);
            }
        }
    }

    fn bind_arguments(&mut self, editor: &mut Editor, call: Value, callee: &Function) {
        for (index, &param) in callee.params(callee.entry()).iter().enumerate() {
            let mut argument = editor.function().list_of(&editor.function()[call])[index];
            if let Passing::ByValue { size, align } = callee.signature.params[index].passing {
                let copy = editor.stack_slot(size, align);
                let length = editor.constant(Type::I64, size.into());
                editor.op(Op::MemCopy, &[copy, argument, length]);
                argument = copy;
            }
            self.values.insert(param, argument);
        }
    }

    fn copy_inst(&mut self, editor: &mut Editor, callee: &Function, value: Value) -> Value {
        let mut inst = callee[value];
        for arg in inst.args_mut() {
            *arg = self.map(editor, callee, *arg);
        }
        if inst.is_marker() {
            self.has_markers = true;
            inst = inst.with_immediate((self.first_variable + inst.variable().index()) as u32);
        }
        if inst.op.has_list() {
            let list = self.map_all(editor, callee, callee.list_of(&inst));
            if inst.op == Op::Call {
                if let Some(attempt) = self.guard {
                    repeat_guard(editor, &attempt);
                    inst.marks = inst.marks | Marks::GUARDED;
                }
                let call = editor.call(inst.arg(0), &callee.signatures[inst.signature()], &list);
                editor.function_mut()[call].marks = inst.marks;
                return call;
            }
            if inst.op == Op::Asm {
                return editor.assembly(callee.assemblies[inst.assembly()].clone(), inst.ty, &list);
            }
            inst = inst.with_list(editor.function_mut().add_list(&list));
        }
        if inst.op == Op::Try {
            let own = inst.landing();
            let copy = || editor.function_mut().landings.push(callee.landings[own].clone());
            inst = inst.with_immediate(self.landings.entry(own).or_insert_with(copy).as_u32());
        }
        if inst.op.has_edges() {
            let twins = inst.edges().iter().map(|edge| {
                let EdgeData { case, target, .. } = callee.edges[edge];
                (case, self.blocks[target.index()], callee.edge_args(edge))
            });
            let twins = editor.function_mut().add_edges(twins);
            for edge in twins.iter() {
                for index in 0..editor.function().edge_args(edge).len() {
                    let twin = self.map(editor, callee, editor.function().edge_args(edge)[index]);
                    editor.function_mut().edge_args_mut(edge)[index] = twin;
                }
            }
            inst = inst.with_edges(twins);
        }
        editor.emit(inst)
    }

    /// The twin of a value. Blocks are copied after their dominators, so only a constant has none yet.
    #[inline]
    fn map(&mut self, editor: &mut Editor, callee: &Function, value: Value) -> Value {
        if let Some(twin) = self.values.get(value) {
            return twin;
        }
        let mut constant = callee[value];
        if constant.op == Op::SlotAddress {
            constant = constant.with_immediate(
                self.map_slot(editor.function_mut(), callee, constant.slot()).as_u32(),
            );
        }
        let twin = editor.emit(constant);
        self.values.insert(value, twin);
        twin
    }

    /// No two calls are under way at once, so they share their large slots.
    fn map_slot(&mut self, caller: &mut Function, callee: &Function, slot: Slot) -> Slot {
        *self.slots.entry(slot).or_insert_with(|| {
            let own = callee.slots[slot];
            if own.size < SlotData::SHARED_SIZE {
                return caller.slots.push(own);
            }
            if self.taken_slots == self.shared_slots.len() {
                self.shared_slots.push(caller.slots.push(own));
            }
            let shared = self.shared_slots[self.taken_slots];
            self.taken_slots += 1;
            caller.slots[shared].make_room_for(own);
            shared
        })
    }

    fn map_all(&mut self, editor: &mut Editor, callee: &Function, values: &[Value]) -> Values {
        let mut twins = Values::from_slice(values);
        twins.iter_mut().for_each(|value| *value = self.map(editor, callee, *value));
        twins
    }

    /// Puts the copied positions, and the callee's variables, inside a new scope for the call.
    fn copy_source(
        &self,
        caller: &mut Function,
        call: Value,
        callee: &Function,
        symbol: &SymbolData,
    ) {
        // Whether there are variables depends on `-g`, and the number of scopes must not.
        let has_source = !callee.positions.is_empty() || !callee.scopes.is_empty();
        let scopes = has_source.then(|| copy_scopes(caller, call, callee, declaration(symbol)));
        let scope_of = |scope| scopes.as_ref().and_then(|twin| twin(scope));
        let site = caller.position_of[call].expand().and_then(|id| caller.bindings.at[id].expand());
        let bulk = callee.bindings.len() + callee.variables.len();
        // Markers that were copied name their variables.
        let keeps_variables =
            self.has_markers || has_source && bulk <= MAX_VARIABLES_EACH * self.values.keys.len();
        let first_state = caller.bindings.len();
        for (&own, &twin) in &self.positions {
            caller.positions[twin].scope = scope_of(callee.positions[own].scope);
            let state = callee.bindings.at[own].expand().filter(|_| keeps_variables);
            if let Some(state) = state.map(|own| Binding::new(first_state + own.index())).or(site) {
                caller.bindings.at[twin] = state.into();
            }
        }
        if !keeps_variables {
            return;
        }
        for variable in callee.variables.values() {
            let home = variable.home.and_then(|home| self.slots.get(&home).copied());
            caller.variables.push(VariableData {
                scope: scope_of(variable.scope),
                home,
                ..variable.clone()
            });
        }
        if !callee.bindings.is_empty() {
            let Function { bindings, values, .. } = caller;
            bindings.graft(&callee.bindings, site, self.first_variable, |value| {
                let is_fixed =
                    matches!(callee[value].op, Op::Iconst | Op::Fconst | Op::SymbolAddress);
                self.values.get(value).or_else(|| is_fixed.then(|| values.push(callee[value])))
            });
        }
    }
}

/// Ends the block with a `try` that lands as another does, and goes on in the block for its call.
fn repeat_guard(editor: &mut Editor, attempt: &Inst) {
    let (block, edge) = (editor.current_block(), attempt.edges().at(1));
    let function = editor.function_mut();
    let (pad, args) = (function.edges[edge].target, Values::from_slice(function.edge_args(edge)));
    let call = function.add_block_like(block);
    editor.guard(attempt.landing(), call, (pad, &args));
    editor.continue_in(call);
}

/// The twins of a callee's values. Emptying it takes only as long as filling it did.
#[derive(Default)]
struct ValueMap {
    twins: Vec<PackedOption<Value>>,
    keys: Vec<Value>,
}

impl ValueMap {
    fn start(&mut self, callee: &Function) {
        self.keys.drain(..).for_each(|key| self.twins[key.index()] = None.into());
        self.twins.resize(callee.values.len().max(self.twins.len()), None.into());
    }

    #[inline]
    fn get(&self, value: Value) -> Option<Value> {
        self.twins[value.index()].expand()
    }

    #[inline]
    fn insert(&mut self, value: Value, twin: Value) {
        self.twins[value.index()] = twin.into();
        self.keys.push(value);
    }
}

/// Clearing takes as long as a table has room, so one that a large callee has stretched is dropped.
fn empty<K, V>(table: &mut FxHashMap<K, V>) {
    if table.capacity() > 1024 { *table = FxHashMap::default() } else { table.clear() }
}

/// What a backtrace is to call a function.
fn declaration(symbol: &SymbolData) -> Arc<Declaration> {
    let unknown = || Arc::new(Declaration { name: symbol.name().into(), ..Declaration::default() });
    symbol.origin.as_ref().map_or_else(unknown, |origin| origin.declaration.clone())
}

/// Appends a scope for the call, with the callee's inside it, and yields the way to their twins.
fn copy_scopes(
    caller: &mut Function,
    call: Value,
    callee: &Function,
    name: Arc<Declaration>,
) -> impl Fn(Option<Scope>) -> Option<Scope> + use<> {
    let site = caller.position(call);
    let parent = site.and_then(|site| site.scope);
    let depth = std::iter::successors(parent, |&scope| caller.scopes[scope].parent).count() as u32;
    // Each scope's twin, with its depth. Those that would lie too deep merge with their parents.
    let mut add = |(parent, depth): (Option<Scope>, u32), scope: ScopeData| match depth {
        MAX_SCOPE_DEPTH.. => (parent, depth),
        _ => (Some(caller.scopes.push(ScopeData { parent, ..scope })), depth + 1),
    };
    let call = site.map(|site| site.within(None));
    let top = add((parent, depth), ScopeData { parent, callee: Some(name), call });
    let mut twins = SecondaryMap::<Scope, _>::new();
    for (scope, data) in &callee.scopes {
        twins[scope] = add(data.parent.map_or(top, |parent| twins[parent]), data.clone());
    }
    move |scope| scope.map_or(top, |scope| twins[scope]).0
}
