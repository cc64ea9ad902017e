//! The one frame planner. It yields the steps of the prologue and the epilogue, each with what it
//! adds to the unwind tables, and the place of everything in the frame.
//!
//! ```text
//!   incoming stack arguments
//!   ------------------------  the stack pointer at the call
//!   room for a tail call's further arguments, or for a variadic function's argument registers
//!   return address, if calls push it
//!   saved registers           the frame pointer points here
//!   stack slots
//!   spills
//!   (what alloca takes)
//!   outgoing stack arguments
//!   ------------------------  the stack pointer
//! ```
//!
//! Depths are measured from where the function leaves the stack pointer when it returns. That is above
//! its stack arguments if it pops them, as the fast convention does, and a tail call does not change it.

mod saving;

use crate::Error;
use gimli::write::CallFrameInstruction as Unwind;
use planish_arch::{
    Class, FrameRules, FrameStep, Link, Machine, Memory, PROBE_INTERVAL, Register, STACK_ALIGNMENT,
    Saving,
};
use planish_lower::{Area, FrameNeeds, to_preg};
use regalloc2::{Allocation, Edit, Output, PRegSet};

/// The room of a saved register, and of a spill in a function without vectors.
const WORD: u32 = 8;
/// The room of a float register that is saved whole.
const VECTOR: u32 = 16;
/// Every offset into a frame of this size, with a displacement added, fits 32 bits.
const MAX_SIZE: u64 = 3 << 29;
/// A frame with more pages than this is probed in a loop, which the unwinder cannot follow without a
/// frame pointer.
const MAX_UNROLLED_PROBES: u32 = 4;

/// Whether a function keeps a frame pointer. The allocator must know, so spills have no say.
pub(crate) fn has_pointer(needs: &FrameNeeds) -> bool {
    let pages = needs.locals.saturating_add(needs.outgoing) / PROBE_INTERVAL;
    needs.is_dynamic || needs.reads_frame_pointer || pages > MAX_UNROLLED_PROBES
}

/// One entry of a prologue or an epilogue.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    Do(FrameStep),
    /// What the unwinder must know from here on.
    Describe(Unwind),
    /// A step that has just been done, and that the unwinder of Windows must undo.
    Record(FrameStep),
}

/// The plan for one function, in memory that is kept for the next.
pub(crate) struct Frame {
    machine: &'static Machine,
    pub prologue: Vec<Step>,
    /// The part that every epilogue starts with, and then the rest of the latest.
    epilogue: Vec<Step>,
    common_steps: usize,
    saved: Vec<Register>,
    /// The steps that undo the saving of registers, last first.
    undo: Vec<FrameStep>,
    /// The depth of the stack pointer.
    depth: u32,
    /// The depth at which the frame pointer points, while it does.
    pointer_depth: Option<u32>,
    places: Places,
}

/// Where the parts of the frame are, once the prologue is done.
#[derive(Default)]
struct Places {
    /// In bytes above the stack pointer.
    spills: u32,
    spill_size: u32,
    locals: u32,
    size: u32,
    /// Depths. The base is where the room above the return address ends.
    incoming: u32,
    base: u32,
    pointer_depth: u32,
    link_depth: i32,
    is_dynamic: bool,
}

impl Frame {
    pub fn new(machine: &'static Machine) -> Frame {
        Frame {
            machine,
            prologue: Vec::new(),
            epilogue: Vec::new(),
            common_steps: 0,
            saved: Vec::new(),
            undo: Vec::new(),
            depth: 0,
            pointer_depth: None,
            places: Places::default(),
        }
    }

    fn rules(&self) -> &'static FrameRules {
        &self.machine.frame
    }

    pub fn plan(&mut self, needs: &FrameNeeds, allocation: &Output) -> Result<(), Error> {
        let (rules, has_pointer) = (self.rules(), has_pointer(needs));
        self.choose_saved(needs, allocation);
        let body = self.lay_out_body(needs, allocation.num_spillslots)?;

        let mut steps = std::mem::take(&mut self.prologue);
        steps.clear();
        self.undo.clear();
        self.enter(needs, &mut steps);
        let size = match rules.saving {
            Saving::Push | Saving::PushPairs => {
                self.push_saved(has_pointer, &mut steps);
                whole_size(needs, self.depth, body)
            }
            Saving::PushThenStore => self.push_then_store(needs, body, &mut steps),
            Saving::Store { reach } => self.store_saved(has_pointer, body, reach, &mut steps),
        };
        let saved_depth = self.depth;
        self.grow_to(size, &mut steps);
        (self.places.size, self.prologue) = (size, steps);

        let mut steps = std::mem::take(&mut self.epilogue);
        steps.clear();
        steps.extend(needs.joins_result.then_some(Step::Do(FrameStep::JoinResult)));
        match self.pointer_depth {
            Some(pointer) => {
                self.take(FrameStep::ResetStackPointer(saved_depth - pointer), &mut steps)
            }
            None if size > saved_depth => {
                self.take(FrameStep::Shrink(size - saved_depth), &mut steps)
            }
            None => {}
        }
        while let Some(step) = self.undo.pop() {
            self.take(step, &mut steps);
        }
        (self.common_steps, self.epilogue) = (steps.len(), steps);
        Ok(())
    }

    fn enter(&mut self, needs: &FrameNeeds, steps: &mut Vec<Step>) {
        self.depth = needs.popped + entry_depth(self.rules());
        self.places.link_depth = self.depth as i32;
        if needs.popped > 0 {
            steps.push(Step::Describe(Unwind::CfaOffset(self.depth as i32)));
            if let Link::Pushed(link) = self.rules().link {
                steps.push(Step::Describe(self.saved_at(link, 0)));
            }
        }
        self.take(FrameStep::Enter, steps);
        self.places.incoming = needs.popped;
        self.places.base = needs.popped + needs.below_incoming.next_multiple_of(STACK_ALIGNMENT);
        self.shift(self.places.base, steps);
    }

    /// The steps of a return, or those before a tail call with stack arguments of the given size.
    pub fn epilogue(&mut self, tail_arguments: Option<u32>) -> &[Step] {
        let mut steps = std::mem::take(&mut self.epilogue);
        let link_depth = self.places.link_depth;
        steps.truncate(self.common_steps);
        self.depth = self.places.base + entry_depth(self.rules());
        self.shift(tail_arguments.unwrap_or(0), &mut steps);
        steps.extend(tail_arguments.is_none().then_some(Step::Do(FrameStep::Return)));
        (self.epilogue, self.places.link_depth) = (steps, link_depth);
        match &self.epilogue[..] {
            // There is no result yet, and its register may hold an argument.
            [Step::Do(FrameStep::JoinResult), rest @ ..] if tail_arguments.is_some() => rest,
            all => all,
        }
    }

    /// Outside the frame, makes the stack look as if the call had been made at `depth`.
    fn shift(&mut self, depth: u32, steps: &mut Vec<Step>) {
        if self.depth == depth + entry_depth(self.rules()) {
            return;
        }
        let pushed = if let Link::Pushed(link) = self.rules().link { Some(link) } else { None };
        pushed.inspect(|&link| self.take(FrameStep::Pop(link, None), steps));
        if depth < self.depth {
            self.take(FrameStep::Shrink(self.depth - depth), steps);
        } else {
            self.grow_to(depth, steps);
        }
        pushed.inspect(|&link| self.take(FrameStep::Push(link, None), steps));
    }

    /// Lists the registers to save: the frame pointer, the link register, then the others.
    fn choose_saved(&mut self, needs: &FrameNeeds, allocation: &Output) {
        let moved = allocation.edits.iter().map(|(_, Edit::Move { to, .. })| to);
        let used: PRegSet =
            allocation.allocs.iter().chain(moved).filter_map(|at| at.as_reg()).collect();
        let (rules, has_pointer) = (self.rules(), has_pointer(needs));
        self.saved.clear();
        self.saved.extend(has_pointer.then_some(rules.frame_pointer));
        self.saved.extend(link_register(rules).filter(|_| needs.saves_link || has_pointer));
        let preserved = self.machine.callee_saved.iter();
        self.saved.extend(preserved.filter(|&register| used.contains(to_preg(register))));
    }

    /// Places what lies below the saved registers, and yields its size.
    fn lay_out_body(&mut self, needs: &FrameNeeds, spill_count: usize) -> Result<u32, Error> {
        let align = |size: u64| size.next_multiple_of(STACK_ALIGNMENT.into());
        let is_empty = self.saved.is_empty() && spill_count == 0 && needs.locals == 0;
        // A call asks for the linkage area itself, but a back chain needs it in every frame.
        let is_chained = matches!(self.rules().link, Link::SavedInCaller(..));
        let linkage_area = if is_chained && !is_empty { self.rules().linkage_area } else { 0 };
        let spills = align(needs.outgoing.max(linkage_area).into());
        // Neither allocator then has to know which values are wide.
        let spill_size = if needs.holds_vectors { 2 * WORD } else { WORD };
        let spills_end = spills + spill_count as u64 * u64::from(spill_size);
        let locals = if needs.locals == 0 { spills_end } else { align(spills_end) };
        let body = locals + u64::from(needs.locals);
        if body > MAX_SIZE {
            return Err(Error::new(format_args!("its frame takes more than {MAX_SIZE} bytes")));
        }
        let (spills, locals, is_dynamic) = (spills as u32, locals as u32, needs.is_dynamic);
        self.places = Places { spills, spill_size, locals, is_dynamic, ..Places::default() };
        Ok(body as u32)
    }

    /// Grows the frame, so that no two neighbouring accesses to the stack are a page apart.
    fn grow_to(&mut self, size: u32, steps: &mut Vec<Step>) {
        if self.saved.is_empty() && needs_probe(size - self.depth) {
            self.take(FrameStep::Probe, steps);
        }
        let pages = (size - self.depth) / PROBE_INTERVAL;
        if pages > MAX_UNROLLED_PROBES && self.pointer_depth.is_some() {
            self.take(FrameStep::ProbeLoop(pages), steps);
        }
        while self.depth < size {
            let bytes = PROBE_INTERVAL.min(size - self.depth);
            self.take(FrameStep::Grow { bytes, is_first: false }, steps);
            // An `alloca` may take a whole page before it touches the stack.
            if needs_probe(bytes) || self.places.is_dynamic {
                self.take(FrameStep::Probe, steps);
            }
        }
    }

    /// Adds a step, follows what it does to the stack, and tells the unwinder.
    fn take(&mut self, step: FrameStep, steps: &mut Vec<Step>) {
        let (rules, depth_before) = (self.rules(), self.depth);
        let pushed = if rules.saving == Saving::PushPairs { 2 * WORD } else { WORD };
        match step {
            FrameStep::Push(..) => self.depth += pushed,
            FrameStep::Pop(..) => self.depth -= pushed,
            FrameStep::Grow { bytes, .. } => self.depth += bytes,
            FrameStep::ProbeLoop(pages) => self.depth += pages * PROBE_INTERVAL,
            FrameStep::Shrink(bytes) => self.depth -= bytes,
            _ => {}
        }
        steps.push(Step::Do(step));
        let mut describe = |fact| steps.push(Step::Describe(fact));
        if self.depth != depth_before && self.pointer_depth.is_none() {
            describe(Unwind::CfaOffset(self.depth as i32));
        }
        let dwarf = |register| gimli::Register((rules.dwarf_number)(register));
        match step {
            FrameStep::Push(first, second) => {
                describe(self.saved_at(first, 0));
                second.into_iter().for_each(|second| describe(self.saved_at(second, WORD)));
            }
            FrameStep::Save(register, offset) => describe(self.saved_at(register, offset)),
            FrameStep::Pop(link, _) if rules.link == Link::Pushed(link) => {
                describe(Unwind::Register(
                    gimli::Register(rules.dwarf_return_address),
                    dwarf(link),
                ));
            }
            FrameStep::Pop(first, second) => {
                [first]
                    .into_iter()
                    .chain(second)
                    .for_each(|each| describe(Unwind::Restore(dwarf(each))));
            }
            FrameStep::Restore(register, _) => describe(Unwind::Restore(dwarf(register))),
            FrameStep::SetFramePointer(above) => {
                self.places.pointer_depth = self.depth - above;
                self.pointer_depth = Some(self.places.pointer_depth);
                describe(Unwind::Cfa(dwarf(rules.frame_pointer), self.places.pointer_depth as i32));
            }
            FrameStep::ResetStackPointer(below) => {
                (self.depth, self.pointer_depth) = (self.places.pointer_depth + below, None);
                describe(Unwind::Cfa(dwarf(rules.stack_pointer), self.depth as i32));
            }
            _ => {}
        }
    }

    /// Notes that a register was stored `offset` bytes above the stack pointer.
    fn saved_at(&mut self, register: Register, offset: u32) -> Unwind {
        let depth = self.depth as i32 - offset as i32;
        let rules = self.rules();
        let (Link::Pushed(link) | Link::Register(link) | Link::SavedInCaller(link, _)) = rules.link;
        if register != link {
            return Unwind::Offset(gimli::Register((rules.dwarf_number)(register)), -depth);
        }
        self.places.link_depth = depth;
        Unwind::Offset(gimli::Register(rules.dwarf_return_address), -depth)
    }

    /// The address of a part of the frame.
    #[inline]
    pub fn locate(&self, area: Area) -> Memory {
        let Places { spills, locals, size, incoming, link_depth, .. } = self.places;
        match area {
            Area::Locals => self.fixed(locals as i32),
            Area::Spill(number) => self.fixed((spills + number * self.places.spill_size) as i32),
            Area::Incoming => self.fixed((size - incoming) as i32),
            Area::ReturnAddress => self.fixed(size as i32 - link_depth),
            Area::Outgoing => Memory::at(self.rules().stack_pointer, 0),
            Area::AboveOutgoing => Memory::at(self.rules().stack_pointer, spills as i32),
            Area::FramePointer => Memory::at(self.rules().frame_pointer, 0),
        }
    }

    #[inline]
    pub fn locate_spill(&self, spill: Allocation) -> Memory {
        self.locate(Area::Spill(spill.index() as u32))
    }

    /// The address that depths are measured from.
    pub fn top(&self) -> Memory {
        self.fixed(self.places.size as i32)
    }

    /// The address that is `offset` bytes above where the prologue leaves the stack pointer.
    #[inline]
    fn fixed(&self, offset: i32) -> Memory {
        let Places { size, pointer_depth, is_dynamic, .. } = self.places;
        match is_dynamic {
            true => Memory::at(self.rules().frame_pointer, offset - (size - pointer_depth) as i32),
            false => Memory::at(self.rules().stack_pointer, offset),
        }
    }
}

fn needs_probe(growth: u32) -> bool {
    growth > PROBE_INTERVAL / 2
}

/// The size of a frame whose body lies below `saved_depth`.
fn whole_size(needs: &FrameNeeds, saved_depth: u32, body: u32) -> u32 {
    let is_aligned = body > 0 || needs.saves_link || needs.is_dynamic;
    (saved_depth + body).next_multiple_of(if is_aligned { STACK_ALIGNMENT } else { 1 })
}

/// What the call itself put on the stack.
pub(crate) fn entry_depth(rules: &FrameRules) -> u32 {
    if matches!(rules.link, Link::Pushed(_)) { WORD } else { 0 }
}

fn link_register(rules: &FrameRules) -> Option<Register> {
    match rules.link {
        Link::Pushed(_) => None,
        Link::Register(link) | Link::SavedInCaller(link, _) => Some(link),
    }
}
