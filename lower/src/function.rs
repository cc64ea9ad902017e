//! A function as machine instructions on virtual registers, in the flat arrays that regalloc2 reads.
//!
//! It is in strict SSA, each block comes after those that dominate it, and it has no critical edge. The
//! register operands of an instruction lie in the order of its row's roles, followed by those that
//! the calling convention adds.

use crate::{CaughtTypes, InlineAssembly, Whereabouts};
use planish_arch as arch;
use planish_arch::{
    Access, Anchor, Class, Label, Machine, Memory, Register, RegisterSet, Role, RowId,
};
use planish_ssa::{Landing, PositionId, Symbol, TrapCode};
use regalloc2::{Allocation, Block, Operand, Output, PReg, PRegSet, RegClass, VReg};
use std::ops::Range;

/// A lowered function.
pub struct MachineFunction {
    /// The instructions, block after block.
    pub insts: Vec<MachineInst>,
    /// The blocks. Block `n` has label `n`.
    pub blocks: Vec<MachineBlock>,
    /// What the frame must provide.
    pub frame: FrameNeeds,
    /// The read-only constants, with room for the jump tables.
    pub pool: Vec<u8>,
    /// The entries of the jump tables.
    pub table_entries: Vec<TableEntry>,
    /// The places that can trap. The stub of trap `n` has the label that is `n` past the blocks'.
    pub traps: Vec<Trap>,
    /// The block that each label symbol stands for.
    pub label_symbols: Vec<(Symbol, Block)>,
    /// The types of exceptions that it names.
    pub caught_types: CaughtTypes,
    /// Where in [`Area::Locals`] it expects an exception that lands, and its selector 8 bytes on.
    pub exception_record: Option<u32>,
    /// What a debugger needs.
    pub whereabouts: Whereabouts,

    pub(crate) machine: &'static Machine,
    pub(crate) operands: Vec<Operand>,
    pub(crate) immediates: Vec<i64>,
    pub(crate) addresses: Vec<Address>,
    pub(crate) assemblies: Vec<InlineAssembly>,
    /// The successors and predecessors of the blocks.
    pub(crate) neighbours: Vec<Block>,
    /// The parameters of the blocks and the arguments of their jumps.
    pub(crate) passed: Vec<VReg>,
    pub(crate) vreg_count: usize,
    /// What a call destroys in a function without vectors, and in one with them.
    call_clobbers: [PRegSet; 2],
}

/// A range of one of a function's arrays.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// What was pushed onto `array` since its length was `start`.
    pub fn since<T>(start: usize, array: &[T]) -> Span {
        Span { start: start as u32, end: array.len() as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// One instruction.
#[derive(Clone, Copy, Debug)]
pub struct MachineInst {
    /// What it is.
    pub action: Action,
    /// Its row, if its action has one.
    pub row: RowId,
    /// Its size in bits.
    pub size: u8,
    /// If its action is `Trap` or its access stands in for a nil check, one more than the trap's number.
    pub(crate) trap: u32,
    pub(crate) operands: Span,
    pub(crate) first_immediate: u32,
    pub(crate) address: u32,
}

const _: () = assert!(size_of::<MachineInst>() == 24);

impl MachineInst {
    /// The number of the trap that it raises by faulting.
    pub fn trap(&self) -> Option<usize> {
        (self.trap as usize).checked_sub(1)
    }

    /// Where its register operands are. Both allocators list those in the order of the function's.
    #[inline]
    pub fn places<'a>(&self, allocation: &'a Output) -> &'a [Allocation] {
        &allocation.allocs[self.operands.range()]
    }
}

/// What an instruction is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// A row of the table.
    Row,
    /// A row that calls a function which comes back.
    Call,
    /// Inline assembly.
    Assembly,
    /// Defines the function's parameters in the registers that they arrive in.
    Arguments,
    /// Goes to the block's only successor.
    Jump,
    /// A row that goes to the block's first successor if its condition holds, else to the second.
    Branch,
    /// A row that goes to one of the block's successors by its address.
    IndirectJump,
    /// Goes to the block's first successor, or to its second if an exception came out of its last call.
    /// Whatever follows that call in the block is to be done on both ways.
    Try,
    /// Returns, with the results in their registers.
    Return,
    /// A row that leaves the function for another, after the epilogue.
    TailCall,
    /// Takes back the stack that the last call's callee popped.
    Regrow,
    /// Stops the program.
    Trap,
}

/// A basic block.
#[derive(Clone, Copy, Debug, Default)]
pub struct MachineBlock {
    /// Whether it rarely runs.
    pub is_cold: bool,
    /// Whether it is in a loop that holds no other.
    pub is_in_innermost_loop: bool,
    pub(crate) insts: Span,
    pub(crate) successors: Span,
    pub(crate) predecessors: Span,
    pub(crate) params: Span,
    pub(crate) jump_args: Span,
}

/// What a function's code asks of its frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameNeeds {
    /// The size of [`Area::Locals`].
    pub locals: u32,
    /// The size of [`Area::Outgoing`].
    pub outgoing: u32,
    /// How far the code reaches below [`Area::Incoming`].
    pub below_incoming: u32,
    /// How much of [`Area::Incoming`] it pops as it returns.
    pub popped: u32,
    /// Whether it calls, or reads its return address.
    pub saves_link: bool,
    /// Whether it moves the stack pointer.
    pub is_dynamic: bool,
    /// Whether it, or whatever walks the stack, reads the frame pointer.
    pub reads_frame_pointer: bool,
    /// Whether inline assembly wants the frame pointer's register for itself.
    pub names_frame_pointer: bool,
    /// Whether the halves of its result go back in one register.
    pub joins_result: bool,
    /// Whether a float register may hold a vector, so that spills and moves take all 16 bytes.
    pub holds_vectors: bool,
}

/// Four bytes of the pool that hold the distance from the start of their table to a block.
#[derive(Clone, Copy, Debug)]
pub struct TableEntry {
    /// Where in the pool the table starts.
    pub table: u32,
    /// Where in the pool the entry is.
    pub offset: u32,
    /// Where it leads.
    pub target: Block,
}

/// A place that can trap.
#[derive(Clone, Copy, Debug)]
pub struct Trap {
    /// Why.
    pub code: TrapCode,
    /// The source position of the check.
    pub position: Option<PositionId>,
    /// Whether it is a stub that a branch goes to, and not an instruction of a block.
    pub is_stub: bool,
}

/// A value or a temporary, before the virtual registers are numbered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reg(pub u32);

impl Reg {
    /// What an instruction without a result yields.
    pub const NONE: Reg = Reg(u32::MAX);
    /// From here on, a number names an integer register that the allocator does not have.
    pub const FIRST_RESERVED: u32 = 1 << 31;
}

/// An address whose registers and frame are not settled yet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    pub base: Base,
    pub index: Option<Reg>,
    pub scale: u8,
    pub displacement: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Base {
    Reg(Reg),
    Anchor(Anchor),
    Frame(Area),
}

/// A part of the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    /// The stack slots.
    Locals,
    /// The allocator's spill of this number.
    Spill(u32),
    /// The arguments that the function was passed on the stack.
    Incoming,
    /// The arguments that it passes. They start at the stack pointer.
    Outgoing,
    /// What follows those.
    AboveOutgoing,
    /// Where the frame pointer points.
    FramePointer,
    /// Where the return address is kept.
    ReturnAddress,
}

/// A register as regalloc2 names it.
#[inline]
pub fn to_preg(register: Register) -> PReg {
    PReg::new(register.number().into(), to_reg_class(register.class()))
}

/// The register that regalloc2 names.
#[inline]
pub fn from_preg(preg: PReg) -> Register {
    let class = if preg.class() == RegClass::Int { Class::Int } else { Class::Float };
    Register::new(class, preg.hw_enc() as u8)
}

pub(crate) fn to_reg_class(class: Class) -> RegClass {
    match class {
        Class::Int => RegClass::Int,
        Class::Float => RegClass::Float,
    }
}

impl MachineFunction {
    pub(crate) fn new(machine: &'static Machine) -> MachineFunction {
        let half_preserved = machine.vectors.map_or(RegisterSet::EMPTY, |it| it.half_preserved);
        MachineFunction {
            insts: Vec::new(),
            blocks: Vec::new(),
            frame: FrameNeeds::default(),
            pool: Vec::new(),
            table_entries: Vec::new(),
            traps: Vec::new(),
            label_symbols: Vec::new(),
            caught_types: CaughtTypes::default(),
            exception_record: None,
            whereabouts: Whereabouts::default(),
            machine,
            operands: Vec::new(),
            immediates: Vec::new(),
            addresses: Vec::new(),
            assemblies: Vec::new(),
            neighbours: Vec::new(),
            passed: Vec::new(),
            vreg_count: 0,
            call_clobbers: [RegisterSet::EMPTY, half_preserved]
                .map(|more| machine.caller_saved.iter().chain(more.iter()).map(to_preg).collect()),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.insts.clear();
        self.blocks.clear();
        self.frame = FrameNeeds::default();
        self.pool.clear();
        self.table_entries.clear();
        self.traps.clear();
        self.label_symbols.clear();
        self.whereabouts.clear();
        self.operands.clear();
        self.immediates.clear();
        self.addresses.clear();
        self.assemblies.clear();
        self.neighbours.clear();
        self.passed.clear();
        self.vreg_count = 0;
    }

    pub(crate) fn uses_float_registers(&self) -> bool {
        self.operands.iter().any(|operand| operand.class() == RegClass::Float)
    }

    /// The registers that a call destroys or defines.
    pub fn destroyed_by_calls(&self) -> PRegSet {
        self.call_clobbers[usize::from(self.frame.holds_vectors)]
    }

    /// What a block passes to its successor. Only a jump passes anything: every other edge that has
    /// arguments was given a block of its own.
    #[inline]
    pub fn jump_arguments(&self, block: Block) -> &[VReg] {
        &self.passed[self.blocks[block.index()].jump_args.range()]
    }

    /// The size of the stack arguments of a `TailCall`, or of the call before a `Regrow`.
    pub fn stack_arguments(&self, inst: &MachineInst) -> u32 {
        self.immediates[inst.first_immediate as usize - 1] as u32
    }

    /// What a `Try` stops.
    pub fn landing(&self, inst: &MachineInst) -> Landing {
        Landing::from_u32(self.immediates[inst.first_immediate as usize] as u32)
    }

    /// What an `Assembly` instruction stands for.
    pub fn assembly(&self, inst: &MachineInst) -> &InlineAssembly {
        &self.assemblies[self.immediates[inst.first_immediate as usize] as usize]
    }

    /// Gives `out` an operand for each role of an instruction's row, from the registers that the
    /// allocator chose and from the place that `locate` gives each part of the frame.
    #[inline(always)]
    pub fn physical_operands(
        &self,
        inst: &MachineInst,
        allocation: &Output,
        locate: impl Fn(Area) -> Memory,
        out: &mut Vec<arch::Operand>,
    ) {
        let mut allocations = inst.places(allocation).iter();
        let mut place = || *allocations.next().expect("each register operand was allocated");
        let register = |place: Allocation| from_preg(PReg::from_index(place.index()));
        let mut immediates = self.immediates[inst.first_immediate as usize..].iter();
        let mut immediate = || *immediates.next().expect("each immediate was stored");
        out.clear();
        for role in self.machine.row(inst.row).roles {
            out.push(match role {
                Role::Register(Access::Modify, _) => register((place(), place()).0).into(),
                Role::Register(..) => match place() {
                    spill if spill.is_stack() => locate(Area::Spill(spill.index() as u32)).into(),
                    place => register(place).into(),
                },
                Role::Immediate(_) | Role::Condition(_) | Role::Routine => immediate().into(),
                Role::Label => Label(immediate() as u32).into(),
                Role::Address | Role::Symbol => {
                    let Address { base, index, scale, displacement } =
                        self.addresses[inst.address as usize];
                    let start = match base {
                        Base::Reg(_) => Memory::at(register(place()), 0),
                        Base::Anchor(anchor) => Memory::anchored(anchor, 0),
                        Base::Frame(area) => locate(area),
                    };
                    let displacement = start.displacement + displacement;
                    let index = index.map(|_| register(place()));
                    arch::Operand::Memory(Memory { base: start.base, index, scale, displacement })
                }
            });
        }
    }
}
