//! Stack memory that the frame alone cannot provide: slots that are aligned beyond the stack itself,
//! which are padded and aligned at run time, and `alloca`.

use super::Legaliser;
use planish_arch::{PROBE_INTERVAL, STACK_ALIGNMENT};
use planish_ssa::*;
use rustc_hash::FxHashMap;

impl Legaliser<'_, '_> {
    /// Replaces the address of each over-aligned slot. It runs at the function's start.
    pub(super) fn align_slots(&mut self) {
        if self.function().slots.values().all(|slot| slot.align <= STACK_ALIGNMENT) {
            return;
        }
        let mut aligned = FxHashMap::default();
        for value in self.function().values.keys() {
            let inst = self.inst(value);
            let slot = (inst.op == Op::SlotAddress).then(|| self.function().slots.get(inst.slot()));
            if let Some(Some(&SlotData { size, align })) = slot
                && align > STACK_ALIGNMENT
            {
                let address = *aligned.entry(inst.slot()).or_insert_with(|| {
                    self.function_mut().slots[inst.slot()].size = padded(size, align);
                    let start = self.emit(inst);
                    self.align_address(start, align)
                });
                self.editor.replace(value, address);
            }
        }
    }

    /// Makes an `alloca` take a multiple of the stack's alignment.
    pub(super) fn alloca(&mut self, alloca: &Inst) -> Value {
        let align = alloca.immediate().max(STACK_ALIGNMENT);
        let padded = self.binary_constant(Op::Add, alloca.arg(0), (align - 1).into());
        let size = self.binary_constant(Op::And, padded, -i64::from(STACK_ALIGNMENT));
        let start = self.grow_stack(size);
        if align == STACK_ALIGNMENT { start } else { self.align_address(start, align) }
    }

    /// Takes `size` bytes of stack a page at a time, since a machine's `alloca` touches only the last.
    fn grow_stack(&mut self, size: Value) -> Value {
        let [test, page, rest] = [(); 3].map(|()| self.new_block());
        let left = self.function_mut().add_param(test, Type::I64);
        let interval = self.constant(Type::I64, PROBE_INTERVAL.into());
        self.jump(test, &[size]);

        self.editor.continue_in(test);
        let is_large = self.binary(Op::Ult, interval, left);
        self.branch(is_large, (page, &[]), (rest, &[]));

        self.editor.continue_in(page);
        self.emit(Inst::new(Op::Alloca, Type::PTR, &[interval]));
        let still_left = self.binary(Op::Sub, left, interval);
        self.jump(test, &[still_left]);

        self.editor.continue_in(rest);
        self.emit(Inst::new(Op::Alloca, Type::PTR, &[left]))
    }

    /// Moves the stack pointer down to a multiple of `align`, and yields the token that undoes it.
    pub(super) fn align_stack(&mut self, align: u32) -> Value {
        let token = self.op(Op::StackSave, &[]);
        let number = self.convert(Op::Bitcast, Type::I64, token);
        let excess = self.binary_constant(Op::And, number, (align - 1).into());
        self.grow_stack(excess);
        token
    }

    /// The address of a new slot.
    pub(super) fn aligned_slot(&mut self, size: u32, align: u32) -> Value {
        if align <= STACK_ALIGNMENT {
            return self.stack_slot(size, align);
        }
        let start = self.stack_slot(padded(size, align), STACK_ALIGNMENT);
        self.align_address(start, align)
    }

    pub(super) fn align_address(&mut self, address: Value, align: u32) -> Value {
        let number = self.convert(Op::Bitcast, Type::I64, address);
        let beyond = self.binary_constant(Op::Add, number, (align - 1).into());
        let aligned = self.binary_constant(Op::And, beyond, -i64::from(align));
        self.convert(Op::Bitcast, Type::PTR, aligned)
    }
}

/// The room in which `size` bytes can be aligned beyond the stack.
fn padded(size: u32, align: u32) -> u32 {
    size.saturating_add(align - STACK_ALIGNMENT)
}
