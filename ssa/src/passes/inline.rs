//! Inlines direct calls of always-inline functions. Every level does, because C links only so.
//!
//! A depth-first search of the calls, from each function in the module's order, puts callees before
//! their callers, so a body is complete before it is copied and no copy is looked at again. A call
//! to a function that the search is still inside would close a cycle, and stays a call. The search
//! also adds up the sizes, so a module that would grow too much is refused before anything is copied.

use super::{Values, reset};
use crate::analysis::FlowGraph;
use crate::ir::*;
use crate::verify::MAX_SCOPE_DEPTH;
use crate::{Edit, EditBuffers, Editor, Emit};
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::Arc;

/// Inlining would add more than [`InlineError::LIMIT`] to the module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InlineError {
    /// The name of the function in which the limit was passed.
    pub function: String,
}

impl InlineError {
    /// The most [weight](Function::weight) that inlining adds to a module.
    pub const LIMIT: usize = 1 << 24;
}

impl fmt::Display for InlineError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "inlining the always-inline calls in `{}` would add more than {} values to the module",
            self.function,
            Self::LIMIT
        )
    }
}

impl std::error::Error for InlineError {}

/// The module stage of the pipeline: the new body of each function that had a call to inline.
pub fn inline_always(module: &Module) -> Result<FxHashMap<Symbol, Function>, InlineError> {
    let mut rewritten = FxHashMap::default();
    let (mut flow, mut edits, mut copier) =
        (FlowGraph::default(), EditBuffers::default(), Copier::default());
    for Caller { symbol, calls, .. } in plan(module)? {
        let mut function = body(module, symbol).clone();
        let mut calls = calls.into_iter().peekable();
        flow.compute(&function);
        let mut editor = Editor::new(&mut function, &mut edits);
        for &block in flow.order() {
            editor.rewrite_block(block, |editor, value| {
                let Some((_, callee)) = calls.next_if(|&(call, _)| call == value) else {
                    return Edit::Keep;
                };
                let name = declaration(&module[callee]);
                let callee = rewritten.get(&callee).unwrap_or_else(|| body(module, callee));
                copier.inline(editor, value, callee, name).map_or(Edit::Remove, Edit::Replace)
            });
        }
        rewritten.insert(symbol, function);
    }
    Ok(rewritten)
}

fn body(module: &Module, symbol: Symbol) -> &Function {
    module[symbol].function().expect("only functions are planned")
}

/// What a backtrace is to call a function.
fn declaration(symbol: &SymbolData) -> Arc<Declaration> {
    let unknown = || Arc::new(Declaration { name: symbol.name().into(), ..Declaration::default() });
    symbol.origin.as_ref().map_or_else(unknown, |origin| origin.declaration.clone())
}

/// A function and the calls to inline in it, in the order of a walk.
struct Caller {
    symbol: Symbol,
    calls: Vec<(Value, Symbol)>,
    /// How many of the calls the search has followed.
    followed: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Progress {
    #[default]
    Unseen,
    Open,
    Closed {
        /// The size of the function once its own calls are inlined.
        size: usize,
    },
}

/// The functions to rewrite, each after those that it inlines.
fn plan(module: &Module) -> Result<Vec<Caller>, InlineError> {
    let mut flow = FlowGraph::default();
    let mut inlinable = SecondaryMap::<Symbol, bool>::new();
    for (symbol, function) in module.functions() {
        if function.inlining == Inlining::Always && !module[symbol].is_replaceable() {
            flow.compute(function);
            inlinable[symbol] =
                !insts(function, &flow).any(|value| needs_own_frame(function, value));
        }
    }
    let (mut callers, mut stack, mut growth) = (Vec::new(), Vec::new(), 0);
    if inlinable.is_empty() {
        return Ok(callers);
    }
    let mut progress = SecondaryMap::<Symbol, Progress>::new();
    for (root, _) in module.functions() {
        let mut next = Some(root);
        loop {
            if let Some(symbol) = next.take().filter(|&next| progress[next] == Progress::Unseen) {
                progress[symbol] = Progress::Open;
                let calls = inlinable_calls(module, body(module, symbol), &inlinable, &mut flow);
                stack.push(Caller { symbol, calls, followed: 0 });
            }
            let Some(mut caller) = stack.pop() else { break };
            if let Some(&(_, callee)) = caller.calls.get(caller.followed) {
                next = Some(callee);
                caller.followed += 1;
                stack.push(caller);
                continue;
            }
            let mut added = 0usize;
            caller.calls.retain(|&(_, callee)| {
                let Progress::Closed { size } = progress[callee] else { return false };
                added = added.saturating_add(size);
                true
            });
            growth = added.saturating_add(growth);
            if growth > InlineError::LIMIT {
                return Err(InlineError { function: module[caller.symbol].name().into() });
            }
            let own = if inlinable[caller.symbol] {
                body(module, caller.symbol).weight(&module.types)
            } else {
                0
            };
            progress[caller.symbol] = Progress::Closed { size: own + added };
            if !caller.calls.is_empty() {
                callers.push(caller);
            }
        }
    }
    Ok(callers)
}

/// The reachable instructions in the order of a walk.
fn insts<'a>(function: &'a Function, flow: &'a FlowGraph) -> impl Iterator<Item = Value> + 'a {
    flow.order().iter().flat_map(|&block| function.insts(block)).copied()
}

/// Whether an instruction would mean something else in another function.
fn needs_own_frame(function: &Function, value: Value) -> bool {
    let inst = &function[value];
    matches!(
        inst.op,
        Op::VaStart | Op::Dispatch | Op::TailCall | Op::FrameAddress | Op::ReturnAddress
    ) || function.call_signature(inst).is_some_and(|signature| signature.returns_twice)
}

fn inlinable_calls(
    module: &Module,
    function: &Function,
    inlinable: &SecondaryMap<Symbol, bool>,
    flow: &mut FlowGraph,
) -> Vec<(Value, Symbol)> {
    let names_inlinable = |inst: &Inst| inst.op == Op::SymbolAddress && inlinable[inst.symbol()];
    if !function.values.values().any(names_inlinable) {
        return Vec::new();
    }
    flow.compute(function);
    let calls = insts(function, flow).filter(|&value| function[value].op == Op::Call);
    let direct = calls.filter_map(|call| {
        let callee =
            Some(&function[function[call].arg(0)]).filter(|&inst| names_inlinable(inst))?;
        let signature = &function.signatures[function[call].signature()];
        let fits =
            *signature == body(module, callee.symbol()).signature && !signature.returns_twice;
        fits.then_some((call, callee.symbol()))
    });
    direct.collect()
}

/// Copies one function into another. Its tables say what each part of the callee became.
#[derive(Default)]
struct Copier {
    flow: FlowGraph,
    values: Vec<Option<Value>>,
    blocks: Vec<Block>,
    first_slot: usize,
    first_variable: usize,
}

impl Copier {
    /// Emits the callee's body in place of `call`, and gives the call's result if it has one.
    fn inline(
        &mut self,
        editor: &mut Editor,
        call: Value,
        callee: &Function,
        name: Arc<Declaration>,
    ) -> Option<Value> {
        self.flow.compute(callee);
        let call_position = editor.function().position_of[call].expand();
        let first_position = editor.function().positions.len();
        self.first_variable = editor.function().variables.len();
        copy_source(editor.function_mut(), call, callee, name);
        let is_cold = editor.function().blocks[editor.current_block()].cold;
        self.copy_outline(editor, callee, is_cold);
        self.bind_arguments(editor, call, callee);
        let allocates = insts(callee, &self.flow).any(|value| callee[value].op == Op::Alloca);
        let stack_token = allocates.then(|| editor.op(Op::StackSave, &[]));

        // A callee of one block that returns needs no control flow.
        let is_straight = callee[callee.terminator(callee.entry())].op == Op::Return;
        let continuation = (!is_straight).then(|| add_block(editor, is_cold));
        let result_type = Some(callee.signature.result.ty).filter(|&ty| ty != Type::VOID);
        let mut result = continuation
            .zip(result_type)
            .map(|(block, ty)| editor.function_mut().add_param(block, ty));
        for rank in 0..self.flow.order().len() {
            let block = self.flow.order()[rank];
            if rank > 0 {
                editor.continue_in(self.blocks[block.index()]);
            }
            for &value in callee.insts(block) {
                let position = callee.position_of[value].expand();
                let moved = position.map(|id| PositionId::new(first_position + id.index()));
                editor.set_position(moved.or(call_position));
                if callee[value].op != Op::Return {
                    self.values[value.index()] = Some(self.copy_inst(editor, callee, value));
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
        result
    }

    /// Gives the callee's slots, blocks and block parameters their twins. Its entry needs none.
    fn copy_outline(&mut self, editor: &mut Editor, callee: &Function, is_cold: bool) {
        reset(&mut self.values, callee.values.len(), None);
        reset(&mut self.blocks, callee.blocks.len(), editor.current_block());
        self.first_slot = editor.function().slots.len();
        for &slot in callee.slots.values() {
            editor.function_mut().slots.push(slot);
        }
        for block in callee.blocks.keys().skip(1).filter(|&block| self.flow.is_reachable(block)) {
            let twin = add_block(editor, is_cold || callee.blocks[block].cold);
            self.blocks[block.index()] = twin;
            for &param in callee.params(block) {
                let copy = editor.function_mut().add_param(twin, callee[param].ty);
                editor.function_mut()[copy].marks = callee[param].marks;
                self.values[param.index()] = Some(copy);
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
            self.values[param.index()] = Some(argument);
        }
    }

    fn copy_inst(&mut self, editor: &mut Editor, callee: &Function, value: Value) -> Value {
        let mut inst = callee[value];
        for arg in inst.args_mut() {
            *arg = self.map(editor, callee, *arg);
        }
        if inst.is_marker() {
            inst = inst.with_immediate((self.first_variable + inst.variable().index()) as u32);
        }
        if inst.op.has_list() {
            let list = self.map_all(editor, callee, callee.list_of(&inst));
            if inst.op == Op::Call {
                let call = editor.call(inst.arg(0), &callee.signatures[inst.signature()], &list);
                editor.function_mut()[call].marks = inst.marks;
                return call;
            }
            inst = inst.with_list(editor.function_mut().add_list(&list));
        }
        if inst.op.has_edges() {
            let twins = inst.edges().iter().map(|edge| &callee.edges[edge]);
            let twins = twins.map(|edge| (edge.case, self.blocks[edge.target.index()], &[][..]));
            let twins = editor.function_mut().add_edges(twins);
            for (edge, twin) in inst.edges().iter().zip(twins.iter()) {
                let args = self.map_all(editor, callee, callee.edge_args(edge));
                editor.function_mut().set_edge_args(twin, &args);
            }
            inst = inst.with_edges(twins);
        }
        editor.emit(inst)
    }

    /// The twin of a value. Blocks are copied after their dominators, so only a constant has none yet.
    fn map(&mut self, editor: &mut Editor, callee: &Function, value: Value) -> Value {
        *self.values[value.index()].get_or_insert_with(|| {
            let mut constant = callee[value];
            if constant.op == Op::SlotAddress {
                constant =
                    constant.with_immediate((self.first_slot + constant.slot().index()) as u32);
            }
            editor.emit(constant)
        })
    }

    fn map_all(&mut self, editor: &mut Editor, callee: &Function, values: &[Value]) -> Values {
        values.iter().map(|&value| self.map(editor, callee, value)).collect()
    }
}

fn add_block(editor: &mut Editor, is_cold: bool) -> Block {
    let block = editor.function_mut().add_block();
    editor.function_mut().blocks[block].cold = is_cold;
    block
}

/// Appends the callee's positions, scopes and variables, inside a new scope for the call. Its slots
/// are the next to be appended.
fn copy_source(caller: &mut Function, call: Value, callee: &Function, name: Arc<Declaration>) {
    if callee.positions.is_empty() && callee.variables.is_empty() {
        return;
    }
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
    let twin = |scope: Option<Scope>| scope.map_or(top, |scope| twins[scope]).0;
    for position in callee.positions.values() {
        caller.positions.push(position.within(twin(position.scope)));
    }
    for variable in callee.variables.values() {
        let home = variable.home.map(|home| Slot::new(caller.slots.len() + home.index()));
        caller.variables.push(VariableData {
            scope: twin(variable.scope),
            home,
            ..variable.clone()
        });
    }
}
