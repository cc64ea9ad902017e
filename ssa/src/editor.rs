//! The one way in which passes insert, remove and replace instructions.
//!
//! A block is rewritten from top to bottom into a buffer, so any number of edits costs one walk.
//! There are no use lists: replacing a value only records what it became, and each instruction's
//! operands are brought up to date as the walk reaches it. Definitions dominate uses, so a pass
//! that walks every block in reverse postorder is then done. Any other calls
//! [`Editor::update_all_uses`].

use crate::Emit;
use crate::ir::*;
use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;

/// What becomes of the instruction that a rewrite is looking at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// It stays, after whatever was emitted.
    Keep,
    /// It goes. Nothing that stays uses it.
    Remove,
    /// It goes, and its uses become uses of this value.
    Replace(Value),
}

/// An editor's memory, kept from one function to the next.
#[derive(Default)]
pub struct EditBuffers {
    /// What each value became. A value that is its own entry, or has none, stands.
    replacements: Vec<Value>,
    rewritten: Vec<Value>,
}

/// Edits one function.
pub struct Editor<'a> {
    function: &'a mut Function,
    buffers: &'a mut EditBuffers,
    block: Block,
    position: PackedOption<PositionId>,
}

impl<'a> Editor<'a> {
    /// Starts editing, with no value replaced.
    pub fn new(function: &'a mut Function, buffers: &'a mut EditBuffers) -> Editor<'a> {
        buffers.replacements.clear();
        buffers.rewritten.clear();
        Editor { block: function.entry(), function, buffers, position: None.into() }
    }

    /// Shows `visit` each instruction of a block, with its operands up to date. What `visit` emits
    /// goes before that instruction and takes its source position.
    #[inline]
    pub fn rewrite_block(&mut self, block: Block, visit: impl FnMut(&mut Self, Value) -> Edit) {
        self.rewrite_block_after(block, |_| {}, visit);
    }

    /// As [`rewrite_block`](Self::rewrite_block), after letting `prepend` emit at the block's top.
    #[inline]
    pub fn rewrite_block_after(
        &mut self,
        block: Block,
        prepend: impl FnOnce(&mut Self),
        mut visit: impl FnMut(&mut Self, Value) -> Edit,
    ) {
        (self.block, self.position) = (block, None.into());
        let places = self.function.inst_places(block);
        let mut keeps_all = true;
        prepend(self);
        for place in places.clone() {
            let value = self.function.stored_inst(place);
            self.update_uses(value);
            self.position = self.function.position_of[value];
            match visit(self, value) {
                Edit::Keep => self.place(value),
                Edit::Remove => keeps_all = false,
                Edit::Replace(replacement) => {
                    keeps_all = false;
                    self.replace(value, replacement);
                }
            }
        }
        if keeps_all & (self.block == block) & (self.buffers.rewritten.len() == places.len()) {
            self.buffers.rewritten.clear();
        } else {
            self.close_block();
        }
        self.block = block;
    }

    /// Gives a block, in place of its instructions, those that `fill` emits.
    pub fn fill_block(&mut self, block: Block, fill: impl FnOnce(&mut Self)) {
        (self.block, self.position) = (block, None.into());
        fill(self);
        self.close_block();
        self.block = block;
    }

    /// Lets `append` emit just before a block's terminator.
    pub fn append_to_block(&mut self, block: Block, append: impl FnOnce(&mut Self)) {
        let terminator = self.function.terminator(block);
        self.buffers.rewritten.extend_from_slice(self.function.body(block));
        self.fill_block(block, |editor| {
            append(editor);
            editor.place(terminator);
        });
    }

    /// The block that emitted instructions go to.
    #[inline]
    pub fn current_block(&self) -> Block {
        self.block
    }

    /// During a rewrite, closes the current block, whose terminator was just emitted, and sends
    /// what follows to the empty block `next`. This is how a rewrite adds control flow.
    pub fn continue_in(&mut self, next: Block) {
        // The rewrite may have yet to read what the block held.
        self.function.detach_insts(self.block);
        self.close_block();
        self.block = next;
    }

    fn close_block(&mut self) {
        self.function.set_insts(self.block, &self.buffers.rewritten);
        self.buffers.rewritten.clear();
    }

    /// During a rewrite, puts here an instruction that is in no block or is being removed from one.
    #[inline]
    pub fn place(&mut self, value: Value) {
        self.buffers.rewritten.push(value);
    }

    /// Takes `value` back, if it is what was last emitted. Nothing may use it.
    #[inline]
    pub fn retract(&mut self, value: Value) -> Option<Inst> {
        self.buffers.rewritten.pop_if(|last| *last == value).map(|_| self.function[value])
    }

    /// The position that emitted instructions take.
    pub fn position(&self) -> Option<PositionId> {
        self.position.expand()
    }

    /// Gives what is emitted next this position, until the rewrite moves on.
    pub fn set_position(&mut self, position: Option<PositionId>) {
        self.position = position.into();
    }

    /// Records that uses of `old` are to become uses of `new`.
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        self.function.bindings.replace(old, new);
        let replacements = &mut self.buffers.replacements;
        if old.index() >= replacements.len() {
            let added = replacements.len() as u32..self.function.values.len() as u32;
            replacements.extend(added.map(Value::from_bits));
        }
        replacements[old.index()] = new;
    }

    /// What a value has become.
    #[inline]
    pub fn resolve(&mut self, value: Value) -> Value {
        resolve(&mut self.buffers.replacements, value)
    }

    /// Brings one instruction's operands up to date.
    #[inline(always)]
    pub fn update_uses(&mut self, value: Value) {
        let replacements = self.buffers.replacements.as_slice();
        if replacements.is_empty() {
            return;
        }
        // Most instructions have at most two operands, and those mostly stand.
        let inst = &self.function[value];
        let [x, y, _] = inst.padded_args(value);
        if (step(replacements, x) != x) | (step(replacements, y) != y) | inst.op.may_use_many() {
            self.resolve_uses(value);
        }
    }

    fn resolve_uses(&mut self, value: Value) {
        let replacements = self.buffers.replacements.as_mut_slice();
        let inst = &mut self.function[value];
        let [x, y, _] = inst.padded_args(value);
        if inst.args().len() > 2 {
            return self.function.map_uses(value, |arg| resolve(replacements, arg));
        }
        inst.set_padded_args([resolve(replacements, x), resolve(replacements, y), value]);
        self.function.map_listed_uses(value, |arg| resolve(replacements, arg));
    }

    /// Brings the operands of every instruction up to date.
    pub fn update_all_uses(&mut self) {
        let replacements = self.buffers.replacements.as_mut_slice();
        if !replacements.is_empty() {
            self.function.map_all_uses(|arg| resolve(replacements, arg));
        }
    }

    /// Brings the operands of one block's instructions up to date.
    pub fn update_uses_in(&mut self, block: Block) {
        for place in self.function.inst_places(block) {
            self.update_uses(self.function.stored_inst(place));
        }
    }
}

#[inline(always)]
fn step(replacements: &[Value], value: Value) -> Value {
    replacements.get(value.index()).copied().unwrap_or(value)
}

/// Follows replacements to their end. One step is nearly always enough, and takes no branch.
#[inline(always)]
fn resolve(replacements: &mut [Value], value: Value) -> Value {
    let next = step(replacements, value);
    if step(replacements, next) == next { next } else { resolve_chain(replacements, value) }
}

/// Halves the path on the way.
#[cold]
fn resolve_chain(replacements: &mut [Value], mut value: Value) -> Value {
    while let Some(&next) = replacements.get(value.index()).filter(|&&next| next != value) {
        let after = replacements.get(next.index()).copied().unwrap_or(next);
        replacements[value.index()] = after;
        value = after;
    }
    value
}

impl Emit for Editor<'_> {
    #[inline]
    fn function(&self) -> &Function {
        self.function
    }

    #[inline]
    fn function_mut(&mut self) -> &mut Function {
        self.function
    }

    #[inline]
    fn emit(&mut self, inst: Inst) -> Value {
        if inst.is_constant() {
            return self.function.add_value(inst, None);
        }
        let value = self.function.add_value(inst, self.position.expand());
        self.place(value);
        value
    }
}
