//! Stack memory that is aligned beyond the stack itself: it is padded, and aligned at run time.

use super::Legaliser;
use planish_arch::STACK_ALIGNMENT;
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
                    let padded_size = size.saturating_add(align - STACK_ALIGNMENT);
                    let padded = self.stack_slot(padded_size, STACK_ALIGNMENT);
                    self.align_address(padded, align)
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
        let start = self.emit(Inst::new(Op::Alloca, Type::PTR, &[size]));
        if align == STACK_ALIGNMENT { start } else { self.align_address(start, align) }
    }

    /// Moves the stack pointer down for a call whose by-value copies are over-aligned, and gives
    /// the token that moves it back.
    pub(super) fn align_arguments(&mut self, signature: &Signature) -> Option<Value> {
        let alignments = signature.params.iter().filter_map(|param| match param.passing {
            Passing::ByValue { align, .. } => Some(align),
            _ => None,
        });
        let align = alignments.max().filter(|&align| align > STACK_ALIGNMENT)?;
        let token = self.op(Op::StackSave, &[]);
        let stack_pointer = self.convert(Op::Bitcast, Type::I64, token);
        let excess = self.binary_constant(Op::And, stack_pointer, (align - 1).into());
        self.emit(Inst::new(Op::Alloca, Type::PTR, &[excess]));
        Some(token)
    }

    fn align_address(&mut self, address: Value, align: u32) -> Value {
        let number = self.convert(Op::Bitcast, Type::I64, address);
        let beyond = self.binary_constant(Op::Add, number, (align - 1).into());
        let aligned = self.binary_constant(Op::And, beyond, -i64::from(align));
        self.convert(Op::Bitcast, Type::PTR, aligned)
    }
}
