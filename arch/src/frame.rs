//! What the shared frame planner knows of a machine, and the steps that it asks the machine for.

use crate::{Assembler, Memory, Move, Register};

/// The stack pointer is a multiple of this at every call, on every machine.
pub const STACK_ALIGNMENT: u32 = 16;

/// A stack that grows by more than this is touched on the way, so that it cannot skip a guard page.
pub const PROBE_INTERVAL: u32 = 4096;

/// How a machine's stack frames are made.
pub struct FrameRules {
    /// The stack pointer.
    pub stack_pointer: Register,
    /// The frame pointer. A function that needs none has it for values.
    pub frame_pointer: Register,
    /// Where a call leaves the address to return to.
    pub link: Link,
    /// How registers are saved.
    pub saving: Saving,
    /// Whether the frame pointer must always lead to a record of a frame and its caller's. Every
    /// function that calls then keeps one.
    pub chains_frames: bool,
    /// The bytes at the bottom of every frame that belong to the convention.
    pub linkage_area: u32,
    /// The DWARF number of a register.
    pub dwarf_number: fn(Register) -> u16,
    /// The DWARF number of the return address.
    pub dwarf_return_address: u16,
    /// Where the unwinder leaves an exception and its selector.
    pub exception_registers: [Register; 2],
    /// Encodes one step.
    pub encode: fn(&mut Assembler, FrameStep),
}

/// Where a call leaves the address to return to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// On top of the stack. It can be moved through this register, which carries no argument.
    Pushed(Register),
    /// In a register, which a function that calls saves in its own frame.
    Register(Register),
    /// In a register, which a function that calls saves this far into its caller's frame.
    SavedInCaller(Register, u32),
}

/// How a prologue saves registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saving {
    /// It pushes one at a time.
    Push,
    /// It pushes the integers, makes room in one step, and stores all 16 bytes of each float
    /// register. That is the shape which the unwinder of Windows can follow.
    PushThenStore,
    /// It pushes two of a class at a time, and one alone takes the room of two.
    PushPairs,
    /// It grows the stack and then stores them. A frame larger than `reach` grows in two steps.
    Store {
        /// The largest frame that one instruction can make and address.
        reach: u32,
    },
}

/// One step of a prologue or an epilogue. Each changes the stack pointer or restores a register in
/// its last instruction only, so that the unwind tables are right at every instruction. None may
/// destroy an argument, a result, or the register that an indirect tail call goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameStep {
    /// Whatever a function starts with.
    Enter,
    /// Moves the stack pointer down, then stores one or two registers upwards from it.
    Push(Register, Option<Register>),
    /// Undoes a `Push`.
    Pop(Register, Option<Register>),
    /// Stores a register this far above the stack pointer.
    Save(Register, u32),
    /// Undoes a `Save`.
    Restore(Register, u32),
    /// Moves the stack pointer down.
    Grow {
        /// At most [`PROBE_INTERVAL`], unless `ProbeAhead` has touched them.
        bytes: u32,
        /// Whether this starts the frame, and does not extend one.
        is_first: bool,
    },
    /// Touches the top of the stack, and leaves it as it is.
    Probe,
    /// Grows and probes this many times by [`PROBE_INTERVAL`], in a loop. The frame pointer is set.
    ProbeLoop(u32),
    /// Touches each page down to this far below the stack pointer, and leaves that as it is.
    ProbeAhead(u32),
    /// Moves the stack pointer up.
    Shrink(u32),
    /// Points the frame pointer this far above the stack pointer.
    SetFramePointer(u32),
    /// Points the stack pointer this far below the frame pointer.
    ResetStackPointer(u32),
    /// Puts both halves of a [joined](crate::Assignment::is_joined) result in the first's register.
    JoinResult,
    /// Returns.
    Return,
}

/// Encodes one of the steps that any machine makes of a move or of computing an address.
pub(crate) fn encode_usual_step(
    asm: &mut Assembler,
    step: FrameStep,
    compute_address: fn(&mut Assembler, Register, Memory),
) {
    let machine = asm.machine();
    let FrameRules { stack_pointer, frame_pointer, .. } = machine.frame;
    let above = |bytes: u32| Memory::at(stack_pointer, bytes as i32);
    match step {
        FrameStep::Enter => {}
        FrameStep::Save(from, at) => (machine.encode_move)(asm, Move::Store(from, above(at))),
        FrameStep::Restore(to, at) => (machine.encode_move)(asm, Move::Load(to, above(at))),
        FrameStep::Shrink(bytes) => compute_address(asm, stack_pointer, above(bytes)),
        FrameStep::SetFramePointer(bytes) => compute_address(asm, frame_pointer, above(bytes)),
        FrameStep::ResetStackPointer(below) => {
            compute_address(asm, stack_pointer, Memory::at(frame_pointer, -(below as i32)))
        }
        _ => unreachable!("the planner asks a machine only for the steps that its rules imply"),
    }
}
