//! Whether two accesses can touch the same byte, judged from their addresses, their alias classes,
//! and which slots' addresses escape.

use super::reset;
use crate::analysis::FlowGraph;
use crate::ir::*;
use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

/// How many steps are followed from an address back to its object.
const MAX_STEPS: usize = 6;
/// The most instructions, and the most writes, of a loop whose writes are listed.
const MAX_LISTED_INSTS: usize = 512;
const MAX_LISTED_WRITES: usize = 24;

/// The bytes that one instruction reads or writes.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub address: Value,
    /// `None` if the length is not known.
    pub size: Option<u32>,
    pub class: u32,
}

impl Access {
    /// What a load, a copy or a move reads.
    #[inline]
    pub fn read_by(module: &Module, function: &Function, inst: &Inst) -> Option<Access> {
        match inst.op {
            Op::Load => Some(Access::of_type(module, inst, inst.ty)),
            Op::MemCopy | Op::MemMove => Some(Access::of_range(function, inst, inst.arg(1))),
            _ => None,
        }
    }

    /// What an instruction whose effect is `Write` writes.
    #[inline]
    pub fn written_by(module: &Module, function: &Function, inst: &Inst) -> Access {
        match inst.op {
            Op::Store => Access::of_type(module, inst, function[inst.arg(1)].ty),
            _ => Access::of_range(function, inst, inst.arg(0)),
        }
    }

    #[inline]
    fn of_type(module: &Module, inst: &Inst, ty: Type) -> Access {
        Access { address: inst.arg(0), size: Some(module.types.size(ty)), class: inst.immediate() }
    }

    fn of_range(function: &Function, inst: &Inst, address: Value) -> Access {
        let length = function[inst.arg(2)].as_int();
        Access { address, size: length.and_then(|length| length.try_into().ok()), class: 0 }
    }

    /// Whether it lies within a slot or a datum, and so could be made anywhere.
    pub fn is_always_valid(self, module: &Module, function: &Function) -> bool {
        let (base, start) = match function[self.address] {
            inst @ Inst { op: Op::Offset, .. } => (inst.arg(0), function[inst.arg(1)].as_int()),
            _ => (self.address, Some(0)),
        };
        let extent = match function[base].op {
            Op::SlotAddress => Some(function.slots[function[base].slot()].size.into()),
            Op::SymbolAddress => final_data(module, function[base].symbol()).map(|data| data.size),
            _ => None,
        };
        let end = || u64::try_from(start?).ok()?.checked_add(self.size?.into());
        extent.is_some_and(|extent| end().is_some_and(|end| end <= extent))
    }
}

/// A pointer as it was before its nil check.
#[inline]
pub(super) fn unchecked(function: &Function, pointer: Value) -> Value {
    let inst = &function[pointer];
    if inst.op == Op::Nilcheck { inst.arg(0) } else { pointer }
}

/// An address as a base and a constant distance from it.
#[inline]
pub(super) fn split(function: &Function, address: Value) -> (Value, i64) {
    let address = unchecked(function, address);
    let inst = &function[address];
    if inst.op == Op::Offset
        && let Some(bytes) = function[inst.arg(1)].as_int()
    {
        return (unchecked(function, inst.arg(0)), bytes);
    }
    (address, 0)
}

/// What an instruction whose effect is `Barrier` may do to memory.
#[inline]
pub(super) fn touch_of_barrier(module: &Module, function: &Function, inst: &Inst) -> Touch {
    match function.callee(inst) {
        Some(callee) if !function.signatures[inst.signature()].returns_twice => {
            module[callee].touch
        }
        _ if matches!(inst.op, Op::Assume | Op::Exception | Op::Selector) => Touch::Nothing,
        _ => Touch::Writes,
    }
}

/// All that some blocks write, unless that is too much to list or is not known.
pub(super) fn writes_in(
    module: &Module,
    function: &Function,
    blocks: &[Block],
) -> Option<SmallVec<[Access; 8]>> {
    let mut writes = SmallVec::new();
    for (count, &value) in blocks.iter().flat_map(|&block| function.insts(block)).enumerate() {
        let inst = &function[value];
        match inst.op.effect() {
            _ if count == MAX_LISTED_INSTS || inst.marks.contains(Marks::VOLATILE) => return None,
            Effect::Terminator if inst.op == Op::Try => return None,
            Effect::Write if writes.len() == MAX_LISTED_WRITES => return None,
            Effect::Write => writes.push(Access::written_by(module, function, inst)),
            Effect::Barrier if touch_of_barrier(module, function, inst) == Touch::Writes => {
                return None;
            }
            _ => {}
        }
    }
    Some(writes)
}

/// A symbol's data, if the linker is sure to keep this definition.
pub(super) fn final_data(module: &Module, symbol: Symbol) -> Option<&Data> {
    let symbol = &module[symbol];
    symbol.data().filter(|_| symbol.is_final())
}

/// The object that a pointer points into.
#[derive(Clone, Copy)]
enum Origin {
    Slot(Slot),
    /// Data that this module defines, and that no other symbol's definition can stand in for.
    Datum(Symbol),
    /// Something that existed before the function was called.
    Older,
    /// Anything whose address has escaped.
    Escaped,
    Unknown,
}

fn origin(module: &Module, function: &Function, mut pointer: Value) -> Origin {
    for _ in 0..MAX_STEPS {
        let inst = &function[pointer];
        match inst.op {
            Op::Nilcheck => pointer = inst.arg(0),
            Op::Offset if inst.marks.contains(Marks::IN_BOUNDS) => pointer = inst.arg(0),
            Op::SlotAddress => return Origin::Slot(inst.slot()),
            Op::SymbolAddress if final_data(module, inst.symbol()).is_some() => {
                return Origin::Datum(inst.symbol());
            }
            Op::SymbolAddress | Op::ThreadAddress => return Origin::Older,
            Op::Param if inst.immediate() == function.entry().as_u32() => return Origin::Older,
            Op::Param | Op::Load | Op::Call | Op::Select | Op::Exception => return Origin::Escaped,
            _ => break,
        }
    }
    Origin::Unknown
}

/// The slot that an address is sure to point into.
pub(super) fn slot_of(module: &Module, function: &Function, address: Value) -> Option<Slot> {
    if let Origin::Slot(slot) = origin(module, function, address) { Some(slot) } else { None }
}

/// A class's low half is a family, and its high half a member of that. Member 0 stands for them all.
#[inline]
fn are_distinct(a: u32, b: u32) -> bool {
    let differ = |a: u32, b: u32| a != b && a != 0 && b != 0;
    differ(a & 0xffff, b & 0xffff) || a as u16 == b as u16 && differ(a >> 16, b >> 16)
}

/// The most that is done with a slot's address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exposure {
    Written,
    Read,
    Escaped,
}

/// What is known of one function's slots.
#[derive(Default)]
pub(super) struct Aliases {
    exposures: Vec<Exposure>,
    /// The slot that each value was derived from.
    sources: Vec<PackedOption<Slot>>,
    escaped_count: usize,
}

impl Aliases {
    pub fn compute(&mut self, function: &Function, flow: &FlowGraph) {
        self.exposures.clear();
        if function.slots.is_empty() || function.is_returned_to_twice() {
            return;
        }
        reset(&mut self.exposures, function.slots.len(), Exposure::Written);
        self.sources.clear();
        let own_slot = |inst: &Inst| {
            PackedOption::from(
                (inst.op == Op::SlotAddress).then_some(Slot::from_bits(inst.fields()[0])),
            )
        };
        self.sources.extend(function.values.values().map(own_slot));
        self.escaped_count = 0;
        for &block in flow.order() {
            if self.escaped_count == self.exposures.len() {
                break;
            }
            function.insts(block).iter().for_each(|&value| self.visit(function, value));
        }
    }

    #[inline]
    fn visit(&mut self, function: &Function, value: Value) {
        let inst = &function[value];
        let [x, y, _] = inst.padded_args(value);
        let [x, y] = [self.sources[x.index()], self.sources[y.index()]];
        if x.is_none() & y.is_none() & !inst.op.may_use_many() {
            return;
        }
        match inst.op {
            Op::Offset | Op::Nilcheck => self.sources[value.index()] = x,
            _ if inst.marks.contains(Marks::VOLATILE) => self.expose_all(function, value),
            Op::Load => self.expose(inst.arg(0), Exposure::Read),
            Op::MemCopy | Op::MemMove => self.expose(inst.arg(1), Exposure::Read),
            Op::Store => self.expose(inst.arg(1), Exposure::Escaped),
            Op::MemFill => {}
            _ => self.expose_all(function, value),
        }
    }

    #[inline]
    fn expose_all(&mut self, function: &Function, user: Value) {
        function.for_each_use(user, |used| self.expose(used, Exposure::Escaped));
    }

    #[inline]
    fn expose(&mut self, pointer: Value, exposure: Exposure) {
        if let Some(slot) = self.sources.get(pointer.index()).and_then(|slot| slot.expand())
            && exposure > self.exposures[slot.index()]
        {
            self.exposures[slot.index()] = exposure;
            self.escaped_count += usize::from(exposure == Exposure::Escaped);
        }
    }

    /// Notes that a pointer is now passed to a block.
    pub fn escape(&mut self, pointer: Value) {
        if !self.exposures.is_empty() {
            self.expose(pointer, Exposure::Escaped);
        }
    }

    pub fn exposure(&self, slot: Slot) -> Exposure {
        self.exposures.get(slot.index()).copied().unwrap_or(Exposure::Escaped)
    }

    /// Whether an address is in a slot that no call and no other thread can reach.
    #[inline]
    pub fn is_private(&self, module: &Module, function: &Function, address: Value) -> bool {
        !self.exposures.is_empty()
            && slot_of(module, function, address)
                .is_some_and(|slot| self.exposure(slot) < Exposure::Escaped)
    }

    pub fn may_overlap(&self, module: &Module, function: &Function, a: Access, b: Access) -> bool {
        let [(a_base, a_start), (b_base, b_start)] = [a, b].map(|it| split(function, it.address));
        // This goes before the classes, as a kindness to programs that pun types in plain sight.
        if a_base == b_base {
            let covers = |access: Access, distance: i64| {
                distance >= 0 && access.size.is_none_or(|size| distance < size.into())
            };
            return covers(a, b_start.wrapping_sub(a_start))
                || covers(b, a_start.wrapping_sub(b_start));
        }
        if are_distinct(a.class, b.class) {
            return false;
        }
        match [a, b].map(|access| origin(module, function, access.address)) {
            [Origin::Slot(a), Origin::Slot(b)] => a == b,
            [Origin::Datum(a), Origin::Datum(b)] => a == b,
            [Origin::Unknown, _] | [_, Origin::Unknown] => true,
            [Origin::Slot(slot), Origin::Escaped] | [Origin::Escaped, Origin::Slot(slot)] => {
                self.exposure(slot) == Exposure::Escaped
            }
            [Origin::Slot(_), _] | [_, Origin::Slot(_)] => false,
            _ => true,
        }
    }
}
