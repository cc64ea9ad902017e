//! Builds a new function, block by block. The instructions themselves come from [`Emit`].

use crate::Emit;
use crate::ir::*;
use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

/// How many recent constants are remembered, so that a repeated one is stored once.
const CONSTANT_CACHE_SIZE: usize = 128;

/// Makes the body of one function.
///
/// ```
/// use planish_ssa::{Emit, FunctionBuilder, Op, Signature, Type};
///
/// let mut builder = FunctionBuilder::new(Signature::new([Type::I32], Type::I32));
/// let doubled = builder.binary_constant(Op::Mul, builder.params()[0], 2);
/// builder.ret(Some(doubled));
/// assert_eq!(builder.finish().inst_count(), 2);
/// ```
pub struct FunctionBuilder {
    function: Function,
    block: Block,
    position: Option<PositionId>,
    constants: [PackedOption<Value>; CONSTANT_CACHE_SIZE],
    resolved: FxHashMap<Value, Value>,
}

impl FunctionBuilder {
    /// Starts a function, in its entry block.
    pub fn new(signature: Signature) -> FunctionBuilder {
        let mut function = Function::new(signature.clone());
        let block = function.add_block();
        for param in signature.params.iter() {
            function.add_param(block, param.ty);
        }
        let constants = [None.into(); CONSTANT_CACHE_SIZE];
        FunctionBuilder {
            function,
            block,
            position: None,
            constants,
            resolved: FxHashMap::default(),
        }
    }

    /// Makes room for about this many more instructions, for a front end that can tell.
    pub fn reserve(&mut self, instructions: usize) {
        /// The usual length of a block.
        const BLOCK: usize = 5;
        self.function.values.reserve(instructions * 3 / 2);
        self.function.blocks.reserve(instructions / BLOCK);
        self.function.edges.reserve(instructions / BLOCK * 3 / 2);
    }

    /// The function's parameters.
    pub fn params(&self) -> &[Value] {
        self.function.params(self.function.entry())
    }

    /// Adds a block. Where flow allows, code is laid out in the order in which blocks were added.
    pub fn add_block(&mut self) -> Block {
        self.function.add_block()
    }

    /// Adds a parameter to a block.
    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        self.function.add_param(block, ty)
    }

    /// The block that instructions are appended to.
    pub fn current_block(&self) -> Block {
        self.block
    }

    /// Appends further instructions to `block`.
    pub fn switch_to(&mut self, block: Block) {
        self.block = block;
    }

    /// Moves the current block's instructions from a call on into a new block, which becomes the current
    /// one, and marks the call. The old block is left for its `try`.
    pub fn split_at_guarded(&mut self, call: Value) {
        let mut insts = self.function.insts(self.block).to_vec();
        let place = insts.iter().rposition(|&value| value == call).expect("the block has the call");
        let (rest, before) = (insts.split_off(place), self.block);
        self.block = self.function.add_block_like(before);
        self.function.set_insts(before, &insts);
        self.function.set_insts(self.block, &rest);
        self.function[call].marks = self.function[call].marks | Marks::GUARDED;
    }

    /// Gives further instructions this source position.
    pub fn set_position(&mut self, position: Option<Position>) {
        if position != self.position.map(|id| self.function.positions[id]) {
            self.position = position.map(|position| self.function.positions.push(position));
        }
    }

    /// Gives a position to the instructions from `first` on, for a front end that learns it late.
    pub fn set_position_from(&mut self, first: Value, position: Position) {
        let Function { values, positions, position_of, .. } = &mut self.function;
        let latest = positions.last().filter(|(_, latest)| **latest == position).map(|(id, _)| id);
        let id = latest.unwrap_or_else(|| positions.push(position));
        for value in (first.as_u32()..values.len() as u32).map(Value::from_u32) {
            if !matches!(values[value].op.effect(), Effect::Constant | Effect::Parameter) {
                position_of[value] = id.into();
            }
        }
    }

    /// A stand-in for a value that is not built yet. The verifier refuses one that is still in use
    /// without having been [resolved](Self::resolve).
    pub fn placeholder(&mut self, ty: Type) -> Value {
        self.function.add_value(Inst::new(Op::Param, ty, &[]), None)
    }

    /// Makes every use of a placeholder, past or future, a use of `value`.
    pub fn resolve(&mut self, placeholder: Value, value: Value) {
        let value = self.representative(value);
        if value != placeholder {
            self.resolved.insert(placeholder, value);
        }
    }

    /// Follows resolved placeholders, and shortens the path for the next time.
    fn representative(&mut self, value: Value) -> Value {
        let mut end = value;
        while let Some(&next) = self.resolved.get(&end) {
            end = next;
        }
        let mut step = value;
        while let Some(next) = self.resolved.get_mut(&step) {
            step = std::mem::replace(next, end);
        }
        end
    }

    /// The finished function, not yet verified.
    pub fn finish(mut self) -> Function {
        if !self.resolved.is_empty() {
            let mut actual: Vec<Value> = self.function.values.keys().collect();
            for placeholder in self.resolved.keys().copied().collect::<Vec<_>>() {
                if let Some(entry) = actual.get_mut(placeholder.index()) {
                    *entry = self.representative(placeholder);
                }
            }
            for value in self.function.values.keys() {
                self.function.map_uses(value, |arg| *actual.get(arg.index()).unwrap_or(&arg));
            }
        }
        // A module's functions all live until it is compiled, so their slack would add up.
        self.function.values.shrink_to_fit();
        self.function.blocks.shrink_to_fit();
        self.function.edges.shrink_to_fit();
        self.function
    }

    fn cached_constant(&mut self, inst: Inst) -> Value {
        let [low, high, _] = inst.fields();
        let key = low ^ high ^ (inst.ty.index() as u32) << 24 ^ (inst.op as u32) << 16;
        let hash = key.wrapping_mul(0x9e37_79b9) >> (32 - CONSTANT_CACHE_SIZE.ilog2());
        let entry = &mut self.constants[hash as usize];
        let known = entry.expand().filter(|&known| self.function[known] == inst);
        let value = known.unwrap_or_else(|| self.function.add_value(inst, None));
        *entry = value.into();
        value
    }
}

impl Emit for FunctionBuilder {
    #[inline]
    fn function(&self) -> &Function {
        &self.function
    }

    #[inline]
    fn function_mut(&mut self) -> &mut Function {
        &mut self.function
    }

    #[inline]
    fn emit(&mut self, inst: Inst) -> Value {
        if inst.is_constant() {
            return self.cached_constant(inst);
        }
        let value = self.function.add_value(inst, self.position);
        self.function.push_inst(self.block, value);
        value
    }
}
