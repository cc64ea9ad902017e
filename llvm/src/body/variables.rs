//! Debug records and intrinsics, which say where the source's variables are.
//!
//! `declare` gives a variable a home. `value` may name a value that is defined later, or not on every
//! path, so it is first an `unbind`, and becomes a `bind` once the whole body is known. Whatever else a
//! record says leaves its variable unknown.

use super::{Body, Local};
use crate::Result;
use crate::cursor::Cursor;
use crate::literal::eat_scalar;
use crate::metadata::{skip_node, skip_value};
use crate::types::Ty;
use cranelift_entity::{EntitySet, SecondaryMap};
use planish_ssa::analysis::{Dominators, FlowGraph};
use planish_ssa::verify::MAX_VARIABLE_SIZE;
use planish_ssa::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The variables of one body.
#[derive(Default)]
pub struct Variables {
    /// By their nodes, and the calls that they were inlined at.
    known: FxHashMap<(usize, Option<usize>), Variable>,
    /// Each `unbind` that may become a `bind`, with the offset of its operand's text.
    pending: Vec<(Value, usize)>,
    /// Those of which some record says what cannot be followed through the function.
    untrusted: EntitySet<Variable>,
}

/// What a `DIExpression` does to its operand.
#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Nothing,
    Load,
    Other,
}

/// A `DIExpression`.
struct Expression {
    operation: Operation,
    /// The offset and the size in bytes, if it describes only a part of its variable.
    fragment: Option<(u32, u32)>,
}

impl Expression {
    fn parse(mut text: Cursor) -> Expression {
        /// No expression that is understood has more words.
        const MAX_WORDS: usize = 12;
        let unknown = Expression { operation: Operation::Other, fragment: None };
        if !(text.eat_word("!DIExpression") && text.eat(b'(')) {
            return unknown;
        }
        let next = || Some((text.word(), text.eat(b',')).0).filter(|word| !word.is_empty());
        let words: SmallVec<[_; MAX_WORDS]> = std::iter::from_fn(next).take(MAX_WORDS).collect();
        let bytes = |bits: &str| {
            let bits = bits.parse::<u32>().ok().filter(|bits| bits % 8 == 0)?;
            Some(bits / 8)
        };
        let (words, fragment) = match &words[..] {
            [words @ .., "DW_OP_LLVM_fragment", offset, size] => {
                match bytes(offset).zip(bytes(size)) {
                    None => return unknown,
                    fragment => (words, fragment),
                }
            }
            words => (words, None),
        };
        let operation = match words.strip_suffix(&["DW_OP_stack_value"]).unwrap_or(words) {
            [] => Operation::Nothing,
            // A `bool` is described as the byte that holds it anyway.
            ["DW_OP_LLVM_convert", "1", "DW_ATE_unsigned", "DW_OP_LLVM_convert", "8", _] => {
                Operation::Nothing
            }
            _ if words == ["DW_OP_deref"] => Operation::Load,
            _ => Operation::Other,
        };
        Expression { operation, fragment }
    }
}

impl<'a> Body<'_, 'a> {
    /// Takes the operands of `#dbg_KIND` or of `@llvm.dbg.KIND`.
    pub(super) fn debug_record(&mut self, kind: &str, is_call: bool) -> Result {
        let mut operands = SmallVec::<[Cursor<'a>; 8]>::new();
        self.text.expect(b'(')?;
        while self.text.next_item(operands.is_empty(), b')')? {
            self.text.eat_word("metadata");
            operands.push(self.text);
            skip_value(&mut self.text)?;
        }
        let mut location = operands.last().copied().filter(|_| !is_call);
        if is_call {
            self.call_suffix()?;
        }
        while is_call && self.text.eat(b',') {
            if self.text.name(b'!')? == crate::names::Name::Text("dbg") {
                location = Some(self.text);
            }
            skip_node(&mut self.text)?;
        }
        let (&[operand, variable, expression, ..], Some(location)) = (&operands[..], location)
        else {
            return Ok(());
        };
        let metadata = &self.unit.metadata;
        let expression = Expression::parse(metadata.follow(expression)?);
        let [variable, location] = [metadata.follow(variable)?, metadata.follow(location)?];
        let inlined_at = self.unit.source().location(location.offset())?.inlined_at;
        let Some(variable) = self.variable(variable.offset(), inlined_at)? else { return Ok(()) };
        match kind {
            "declare" => self.declare(variable, operand, &expression),
            "value" => {
                let whole = (0, self.size_of(variable));
                let (offset, size) = expression.fragment.unwrap_or(whole);
                self.builder.unbind(variable, offset, size);
                let marker = self.builder.function().insts(self.builder.current_block()).last();
                let marker = marker.filter(|_| expression.operation == Operation::Nothing);
                self.buffers.variables.pending.extend(marker.map(|&it| (it, operand.offset())));
            }
            _ => _ = self.buffers.variables.untrusted.insert(variable),
        }
        Ok(())
    }

    fn size_of(&self, variable: Variable) -> u32 {
        let ty = self.builder.function().variables[variable].declaration.ty;
        let size = ty.map_or(0, |ty| self.unit.module.source_types[ty].size);
        size.min(MAX_VARIABLE_SIZE.into()) as u32
    }

    fn variable(&mut self, node: usize, inlined_at: Option<usize>) -> Result<Option<Variable>> {
        if let Some(&variable) = self.buffers.variables.known.get(&(node, inlined_at)) {
            return Ok(Some(variable));
        }
        let read = self.unit.source().variable(node)?;
        let Some(scope) = read.scope.filter(|_| !read.declaration.name.is_empty()) else {
            return Ok(None);
        };
        let data = VariableData {
            declaration: read.declaration.clone(),
            scope: self.source_scope((scope, inlined_at))?,
            parameter: read.parameter,
            ..VariableData::default()
        };
        let variable = self.builder.function_mut().variables.push(data);
        self.buffers.variables.known.insert((node, inlined_at), variable);
        Ok(Some(variable))
    }

    /// Gives a variable a home. An address that is no slot's is kept in one, so that it lasts.
    fn declare(&mut self, variable: Variable, operand: Cursor<'a>, expression: &Expression) {
        let address = self.debug_operand(operand).filter(|_| expression.fragment.is_none());
        let address = address.map(|value| (value, self.builder.function()[value]));
        let is_first = self.builder.function().variables[variable].home.is_none();
        let (home, is_indirect) = match (address, expression.operation) {
            (Some((_, inst)), operation @ (Operation::Nothing | Operation::Load))
                if inst.op == Op::SlotAddress =>
            {
                (inst.slot(), operation == Operation::Load)
            }
            (Some((value, _)), Operation::Nothing) if is_first && self.is_own_memory(value) => {
                let keeper = self.builder.stack_slot(Type::PTR.bytes(), Type::PTR.bytes());
                self.builder.store(keeper, value, Marks::NONE);
                (self.builder.function()[keeper].slot(), true)
            }
            _ => {
                self.buffers.variables.untrusted.insert(variable);
                return;
            }
        };
        let data = &mut self.builder.function_mut().variables[variable];
        data.is_indirect = is_indirect;
        if data.home.replace(home).is_some_and(|earlier| earlier != home) {
            self.buffers.variables.untrusted.insert(variable);
        }
    }

    /// Whether a value is a pointer that the function was passed, or that it has just allocated.
    fn is_own_memory(&self, value: Value) -> bool {
        const RECENT: usize = 16;
        let function = self.builder.function();
        let mut recent = function.insts(self.builder.current_block()).iter().rev().take(RECENT);
        match function[value].op {
            Op::Alloca => recent.any(|&inst| inst == value),
            _ => {
                function[value].ty == Type::PTR
                    && self.builder.params().binary_search(&value).is_ok()
            }
        }
    }

    /// The value of an operand that is a number or a local which is defined, if it fills whole bytes.
    fn debug_operand(&mut self, mut text: Cursor<'a>) -> Option<Value> {
        let ty = self.unit.types.parse(&mut text).ok()?;
        let lowered = self.lower(ty).ok().filter(|lowered| !lowered.is_aggregate())?;
        if ty != Ty::PTR && !lowered.is_float() && ty.int_bits() != Some(lowered.bits()) {
            return None;
        }
        if text.peek() != b'%' {
            let bits = eat_scalar(&mut text, &self.unit.types, ty).ok()??;
            return (lowered.bits() <= 64).then(|| self.builder.constant(lowered, bits as i64));
        }
        match self.buffers.locals.get(text.name(b'%').ok()?) {
            Local::Defined(operand) if operand.ty == ty => Some(operand.value),
            _ => None,
        }
    }

    /// Binds what can be bound, now that the whole body is read.
    pub(super) fn finish_variables(&mut self) -> Result {
        // A variable that was optimised out still hides an outer one of its name.
        while let Some((nodes, inlined_at)) = self.buffers.scopes.retained.pop() {
            for &node in &*nodes {
                let scope = self.unit.source().variable(node)?.scope;
                if scope.is_some_and(|scope| self.buffers.scopes.contains((scope, inlined_at))) {
                    self.variable(node, inlined_at)?;
                }
            }
        }
        let Variables { pending, mut untrusted, .. } = std::mem::take(&mut self.buffers.variables);
        let function = self.builder.function_mut();
        for variable in pending.iter().map(|&(marker, _)| function[marker].variable()) {
            if function.variables[variable].home.is_some() {
                untrusted.insert(variable);
            }
        }
        untrusted.iter().for_each(|variable| function.variables[variable].home = None);
        if pending.is_empty() {
            return Ok(());
        }
        let places = Places::of(function);
        for (marker, operand) in pending {
            let Some(value) = self.debug_operand(self.text.at(operand)) else { continue };
            let function = self.builder.function_mut();
            let unbind = function[marker];
            let is_available = function[value].is_constant() || places.dominates(value, marker);
            let fits = function[unbind.arg(1)].bits() == function[value].ty.bytes().into();
            if is_available && fits && !untrusted.contains(unbind.variable()) {
                let bind = Inst::new(Op::Bind, Type::VOID, &[value, unbind.arg(0)]);
                function[marker] = bind.with_immediate(unbind.immediate());
            }
        }
        Ok(())
    }
}

/// Where each value of a function lies.
struct Places {
    dominators: Dominators,
    places: SecondaryMap<Value, Option<(Block, u32)>>,
}

impl Places {
    fn of(function: &Function) -> Places {
        let (mut flow, mut dominators) = (FlowGraph::default(), Dominators::default());
        flow.compute(function);
        dominators.compute(function, &flow);
        let mut places = SecondaryMap::new();
        for &block in flow.order() {
            for (index, &value) in
                (0..).zip(function.params(block).iter().chain(function.insts(block)))
            {
                places[value] = Some((block, index));
            }
        }
        Places { dominators, places }
    }

    fn dominates(&self, definition: Value, user: Value) -> bool {
        match (self.places[definition], self.places[user]) {
            (Some((above, first)), Some((below, second))) if above == below => first < second,
            (Some((above, _)), Some((below, _))) => self.dominators.dominates(above, below),
            _ => false,
        }
    }
}
