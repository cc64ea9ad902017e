//! What the steps of the allocator know of each virtual register.

use super::registers::Reg;
use cranelift_entity::{PrimaryMap, entity_impl};
use regalloc2::{Allocation, Operand, RegClass, SpillSlot, VReg};

/// The number of an instruction, or [`NEVER`].
pub(super) type Position = u32;
pub(super) const NEVER: Position = Position::MAX;

/// The number of no block.
pub(super) const NOWHERE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Value(u32);
entity_impl!(Value);

impl Value {
    /// Stands for its slot, until that has a number.
    #[inline]
    pub fn slot(self) -> Allocation {
        Allocation::stack(SpillSlot::new(self.0 as usize))
    }

    /// The value whose [`slot`](Self::slot) a place is.
    #[inline]
    pub fn in_slot(place: Allocation) -> Option<Value> {
        place.as_stack().map(|slot| Value(slot.index() as u32))
    }
}

impl From<VReg> for Value {
    #[inline]
    fn from(vreg: VReg) -> Value {
        Value(vreg.vreg() as u32)
    }
}

impl From<Operand> for Value {
    #[inline]
    fn from(operand: Operand) -> Value {
        operand.vreg().into()
    }
}

pub(super) type Values = PrimaryMap<Value, Life>;

/// One value's life.
#[derive(Clone, Copy)]
pub(super) struct Life {
    pub class: RegClass,
    pub is_param: bool,
    /// The instruction that defines it, or the first of the block whose parameter it is.
    pub born: Position,
    pub first_block: u32,
    /// No later block has it live.
    pub last_block: u32,
    /// Its last use in the order of the code.
    pub last_use: Position,
    /// How often it is used, where the entry runs once.
    pub weight: f32,
    /// Whether it is live across a call that is not cold.
    pub crosses_call: bool,
    /// The value that it ends up as, through jumps and instructions that reuse their input. All
    /// that share this do best in one register, and it holds their hint.
    pub heir: Value,
    pub hint: Option<Reg>,
    /// Whether the hint is the register of a parameter, which nothing else overrules.
    pub is_hint_firm: bool,

    /// Its row in the table of liveness, and its bit in that.
    pub row: u32,
    pub bit: u8,

    /// Its next use and its latest, from where the survey or the walk stands.
    pub next_use: Position,
    pub latest_use: Position,
    /// The register that held it last, which may since hold another.
    pub register: Reg,
    /// Where it is once it is defined. A parameter may start in its slot.
    pub first_register: Option<Reg>,

    /// How often it is stored, if that is done each time it leaves a register unsaved.
    pub stores: f32,
    /// Its number among the spilled values, and in the end that of its slot.
    pub spill: Option<u32>,
    pub is_stored_at_birth: bool,
}

impl Life {
    pub fn new(own: Value) -> Life {
        Life {
            class: RegClass::Int,
            is_param: false,
            born: 0,
            first_block: NOWHERE,
            last_block: NOWHERE,
            last_use: NEVER,
            weight: 0.0,
            crosses_call: false,
            heir: own,
            hint: None,
            is_hint_firm: false,
            row: 0,
            bit: 0,
            next_use: NEVER,
            latest_use: 0,
            register: Reg::default(),
            first_register: None,
            stores: 0.0,
            spill: None,
            is_stored_at_birth: false,
        }
    }

    #[inline]
    pub fn is_used(&self) -> bool {
        self.last_use != NEVER
    }
}
