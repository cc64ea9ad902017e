//! Estimates what a function would bring to its caller: its code, and its share of the frame.

use crate::ir::*;
use cranelift_entity::EntitySet;

/// The most bytes of slots that inlining adds to a frame, which bounds what it costs a recursion.
pub(super) const MAX_ADDED_STACK: u64 = 512;

#[derive(Clone, Copy, Default)]
pub(in crate::passes) struct Bulk {
    /// Roughly how many machine instructions it has.
    pub size: u32,
    /// In bytes.
    pub stack: u64,
}

/// Adds up a function's [`Bulk`].
pub(in crate::passes) struct Scales<'a> {
    types: &'a Types,
    function: &'a Function,
    bulk: Bulk,
    count: u32,
    slots: EntitySet<Slot>,
    largest_call: u64,
}

impl<'a> Scales<'a> {
    pub fn new(types: &'a Types, function: &'a Function) -> Scales<'a> {
        let (bulk, slots) = Default::default();
        Scales { types, function, bulk, count: 0, slots, largest_call: 0 }
    }

    #[inline]
    pub fn add(&mut self, inst: &Inst) {
        self.bulk.size += size_of(self.function, inst);
        self.count += 1;
        if inst.op == Op::Alloca {
            self.bulk.stack += MAX_ADDED_STACK + 1;
        }
        if let Some(signature) = self.function.call_signature(inst) {
            self.largest_call = self.largest_call.max(stack_for(self.types, signature));
        }
    }

    /// Counts a slot, the first time that it is used.
    pub fn add_slot(&mut self, slot: Slot) {
        if self.slots.insert(slot) {
            let SlotData { size, align } = self.function.slots[slot];
            self.bulk.stack += u64::from(size) + u64::from(align - 1);
        }
    }

    pub fn read(self) -> Bulk {
        let own = stack_for(self.types, &self.function.signature);
        // Even what takes no code takes time to copy.
        Bulk {
            size: self.bulk.size.max(self.count / 4),
            stack: self.bulk.stack + self.largest_call + own,
        }
    }
}

/// About how much stack a call takes, beyond the arguments that registers hold.
fn stack_for(types: &Types, signature: &Signature) -> u64 {
    const IN_REGISTERS: u64 = 48;
    let bytes = |param: &Param| match param.passing {
        Passing::ByValue { size, align } => IN_REGISTERS + u64::from(size) + u64::from(align),
        _ => types.size(param.ty).max(8).into(),
    };
    signature
        .params
        .iter()
        .chain([&signature.result])
        .map(bytes)
        .sum::<u64>()
        .saturating_sub(IN_REGISTERS)
}

/// Roughly how many machine instructions an instruction becomes.
#[inline(always)]
pub(super) fn size_of(function: &Function, inst: &Inst) -> u32 {
    match inst.op {
        Op::Jump | Op::Try | Op::Return | Op::Unreachable | Op::Assume | Op::Make | Op::Extract => {
            0
        }
        Op::Trunc | Op::Zext | Op::Bitcast | Op::Nilcheck => 0,
        Op::Offset if function[inst.arg(1)].is_constant() => 0,
        Op::Call | Op::CallRuntime => 3 + function.list_of(inst).len() as u32,
        Op::MemCopy | Op::MemMove | Op::MemFill => 4,
        Op::Switch | Op::JumpTable => 2 + inst.edges().len() as u32,
        _ => 1,
    }
}
