//! Encodes an allocated function: its prologue, its blocks with the allocator's moves, and the stubs
//! that its checks branch to and that exceptions land at.

mod landings;

use crate::Error;
use crate::assembly::unwind_directive;
use crate::code::{Code, CodeRelocation, TableEntry, TrapSite};
use crate::debug::{self, Emitted, Notes};
use crate::frame::{Frame, Step};
use crate::layout::{Layout, Placement};
use gimli::write::CallFrameInstruction as Unwind;
use landings::{Guard, guarded_call};
use planish_arch::{
    Assembler, Class, FrameStep, Instruction, Label, Listing, Machine, Mark, Move, Operand,
    PROBE_INTERVAL, Relocation, Role,
};
use planish_lower::{Action, MachineFunction, MachineInst, from_preg};
use planish_ssa::PositionId;
use planish_ssa::passes::OptLevel;
use regalloc2::{Allocation, Block, Edit, Function, Inst, InstOrEdit, Output};

pub(crate) struct Emitter {
    machine: &'static Machine,
    asm: Assembler,
    frame: Frame,
    layout: Layout,
    operands: Vec<Operand>,
    unwind: Vec<(Mark, Unwind)>,
    prologue: Vec<(Mark, FrameStep)>,
    /// Where each trap is, with its number.
    traps: Vec<(Label, usize)>,
    guards: Vec<Guard>,
    /// The call that each landing stub is for.
    landed_calls: Vec<Inst>,
    /// If a debugger is to know, where each instruction, move and stub starts.
    starts: Option<Vec<Mark>>,
}

impl Emitter {
    pub fn new(machine: &'static Machine, level: OptLevel, is_debugged: bool) -> Emitter {
        Emitter {
            machine,
            asm: Assembler::new(machine),
            frame: Frame::new(machine),
            layout: Layout::new(level),
            operands: Vec::new(),
            unwind: Vec::new(),
            prologue: Vec::new(),
            traps: Vec::new(),
            guards: Vec::new(),
            landed_calls: Vec::new(),
            starts: is_debugged.then(Vec::new),
        }
    }

    /// Encodes `function`, whose traps have the positions of `source`.
    pub fn emit(
        &mut self,
        module: &planish_ssa::Module,
        source: &planish_ssa::Function,
        function: &MachineFunction,
        allocation: &Output,
        listing: Option<Listing>,
    ) -> Result<Code, Error> {
        self.asm.listing = listing;
        self.frame.plan(&function.frame, allocation)?;
        self.layout.compute(function, allocation, &self.frame);
        self.asm.reset(function.blocks.len() + function.traps.len());
        self.unwind.clear();
        self.prologue.clear();
        self.traps.clear();
        self.landed_calls.clear();
        self.starts.iter_mut().for_each(Vec::clear);

        take_steps(
            self.machine,
            &self.frame.prologue,
            &mut self.asm,
            &mut self.unwind,
            &mut self.prologue,
        );
        for place in 0..self.layout.placements.len() {
            let Placement { block, is_repeat, starts_loop } = self.layout.placements[place];
            let next = self.layout.placements.get(place + 1).map(|next| next.block);
            if starts_loop {
                self.asm.align_loop();
            }
            if !is_repeat {
                self.asm.bind(Label(block.raw_u32()));
            }
            let flow = Flow { successors: function.block_succs(block), next };
            let guarded = guarded_call(function, block);
            for item in self.layout.moves.items(function, allocation, block) {
                self.note_start(|| match item {
                    InstOrEdit::Inst(number) => function.whereabouts.positions[number.index()],
                    InstOrEdit::Edit(_) => None,
                });
                match item {
                    InstOrEdit::Edit(&Edit::Move { from, to }) => {
                        self.emit_move(from, to, function.frame.holds_vectors)
                    }
                    InstOrEdit::Inst(number) => {
                        let start = (Some(number) == guarded).then(|| self.asm.label_here());
                        let inst = &function.insts[number.index()];
                        self.emit_inst(module, function, inst, allocation, flow)?;
                        if let Some(start) = start {
                            let end = self.asm.label_here();
                            self.guards.push(Guard { block, call: number, start, end });
                        }
                    }
                }
            }
        }
        for (number, trap) in function.traps.iter().enumerate().filter(|(_, trap)| trap.is_stub) {
            self.asm.bind(Label((function.blocks.len() + number) as u32));
            self.note_start(|| trap.position);
            self.emit_trap();
            self.traps.push((self.asm.label_last(), number));
        }
        let exceptions = self.emit_landings(module, source, function, allocation)?;
        self.note_start(|| None);
        self.asm.finish().map_err(|_| Error::new("it is longer than the longest branch"))?;
        let notes = self.take_notes(source, function, allocation);
        Ok(Code { notes, exceptions, ..self.collect(source, function) })
    }

    #[inline]
    fn note_start(&mut self, position: impl FnOnce() -> Option<PositionId>) {
        if let Some(starts) = &mut self.starts {
            starts.push(self.asm.here());
            if let Some(listing) = &mut self.asm.listing {
                listing.tag(position().map(PositionId::as_u32));
            }
        }
    }

    fn take_notes(
        &self,
        source: &planish_ssa::Function,
        function: &MachineFunction,
        allocation: &Output,
    ) -> Option<Box<Notes>> {
        let Emitter { machine, frame, layout, asm, landed_calls, .. } = self;
        let offsets: Vec<_> = self.starts.as_ref()?.iter().map(|&mark| asm.offset(mark)).collect();
        let code = Emitted { machine, source, function, allocation, frame, layout, landed_calls };
        Some(Box::new(debug::survey(&code, &offsets)))
    }

    fn emit_move(&mut self, from: Allocation, to: Allocation, holds_vectors: bool) {
        let spill = |at| self.frame.locate_spill(at);
        let wanted = match (from.as_reg().map(from_preg), to.as_reg().map(from_preg)) {
            (Some(from), Some(to)) => Move::Copy(to, from),
            (None, Some(to)) => Move::Load(to, spill(from)),
            (Some(from), None) => Move::Store(from, spill(to)),
            (None, None) => unreachable!("the allocator moves between spills through a register"),
        };
        let (Move::Copy(register, _) | Move::Load(register, _) | Move::Store(register, _)) = wanted;
        let encode = match &self.machine.vectors {
            Some(vectors) if holds_vectors && register.class() == Class::Float => {
                vectors.encode_move
            }
            _ => self.machine.encode_move,
        };
        encode(&mut self.asm, wanted);
    }

    #[inline]
    fn emit_inst(
        &mut self,
        module: &planish_ssa::Module,
        function: &MachineFunction,
        inst: &MachineInst,
        allocation: &Output,
        flow: Flow,
    ) -> Result<(), Error> {
        match inst.action {
            Action::Arguments => {}
            Action::Jump | Action::Try => self.go_to(flow.successors[0], flow.next),
            Action::Assembly => {
                let (assembly, places) = (function.assembly(inst), inst.places(allocation));
                crate::inline::emit(&mut self.asm, module, &self.frame, assembly, places)?;
            }
            Action::Trap => self.emit_trap(),
            Action::Return => self.leave(None),
            Action::Regrow => {
                let size = function.stack_arguments(inst);
                for done in (0..size).step_by(PROBE_INTERVAL as usize) {
                    let bytes = PROBE_INTERVAL.min(size - done);
                    (self.machine.frame.encode)(
                        &mut self.asm,
                        FrameStep::Grow { bytes, is_first: false },
                    );
                }
            }
            Action::TailCall => {
                let locate = |area| self.frame.locate(area);
                function.physical_operands(inst, allocation, locate, &mut self.operands);
                self.leave(Some((inst, function.stack_arguments(inst))));
            }
            Action::Row | Action::Call | Action::IndirectJump | Action::Branch => {
                let locate = |area| self.frame.locate(area);
                function.physical_operands(inst, allocation, locate, &mut self.operands);
                let otherwise =
                    (inst.action == Action::Branch).then(|| self.aim_branch(inst, flow));
                self.asm.emit(Instruction {
                    row: inst.row,
                    size: inst.size,
                    operands: &self.operands,
                });
                if let Some(otherwise) = otherwise {
                    self.go_to(otherwise, flow.next);
                }
            }
        }
        if let Some(number) = inst.trap() {
            self.traps.push((self.asm.label_last(), number));
        }
        Ok(())
    }

    /// Points a two-way branch at the successor that does not come next, and yields the other. If neither
    /// does, the earlier is the likelier.
    fn aim_branch(&mut self, branch: &MachineInst, flow: Flow) -> Block {
        let [first, second] = [0, 1].map(|side| self.layout.destination(flow.successors[side]));
        let is_negated = Some(first) == flow.next || Some(second) != flow.next && second < first;
        let taken = flow.successors[usize::from(is_negated)];
        for (role, operand) in self.machine.row(branch.row).roles.iter().zip(&mut self.operands) {
            match (role, operand) {
                (Role::Condition(_), Operand::Immediate(test)) => *test ^= i64::from(is_negated),
                (_, Operand::Label(label)) => *label = self.layout.label(taken),
                _ => {}
            }
        }
        flow.successors[usize::from(!is_negated)]
    }

    fn go_to(&mut self, target: Block, next: Option<Block>) {
        if Some(self.layout.destination(target)) != next {
            let operands = &[self.layout.label(target).into()];
            self.asm.emit(Instruction { row: self.machine.jump, size: 0, operands });
        }
    }

    fn emit_trap(&mut self) {
        self.asm.emit(Instruction { row: self.machine.trap, size: 0, operands: &[] });
    }

    /// Returns, or makes a tail call whose operands are ready and whose stack arguments are this large.
    fn leave(&mut self, tail_call: Option<(&MachineInst, u32)>) {
        let steps = self.frame.epilogue(tail_call.map(|(_, size)| size));
        // Whatever follows an epilogue runs in the whole frame again.
        let changes_state = steps.iter().any(|step| matches!(step, Step::Describe(_)));
        if changes_state {
            describe(&Unwind::RememberState, &mut self.asm, &mut self.unwind);
        }
        take_steps(self.machine, steps, &mut self.asm, &mut self.unwind, &mut self.prologue);
        if let Some((jump, _)) = tail_call {
            self.asm.emit(Instruction { row: jump.row, size: jump.size, operands: &self.operands });
        }
        if changes_state {
            describe(&Unwind::RestoreState, &mut self.asm, &mut self.unwind);
        }
    }

    /// Copies the finished function out of the buffers, with its marks as offsets.
    fn collect(&mut self, source: &planish_ssa::Function, function: &MachineFunction) -> Code {
        let (asm, layout) = (&mut self.asm, &self.layout);
        let relocations =
            asm.relocations().iter().map(|&Relocation { at, kind, anchor, addend }| {
                CodeRelocation { offset: asm.offset(at), kind, anchor, addend }
            });
        let table_entries = function.table_entries.iter().map(|entry| TableEntry {
            table: entry.table,
            offset: entry.offset,
            target: layout.label(entry.target),
        });
        let traps = self.traps.iter().map(|&(at, number)| TrapSite {
            at,
            code: function.traps[number].code,
            position: function.traps[number].position.map(|position| source.positions[position]),
        });
        let labels = function.label_symbols.iter();
        Code {
            bytes: asm.code().to_vec(),
            align: asm.alignment(),
            labels: asm.label_offsets(),
            relocations: relocations.collect(),
            pool: function.pool.clone(),
            table_entries: table_entries.collect(),
            unwind: self.unwind.drain(..).map(|(mark, fact)| (asm.offset(mark), fact)).collect(),
            prologue: self.prologue.iter().map(|&(end, step)| (asm.offset(end), step)).collect(),
            traps: traps.collect(),
            label_symbols: labels.map(|&(symbol, block)| (symbol, layout.label(block))).collect(),
            exceptions: None,
            notes: None,
            listing: asm.listing.take(),
        }
    }
}

/// Where a block leads, and which block follows it in memory.
#[derive(Clone, Copy)]
struct Flow<'a> {
    successors: &'a [Block],
    next: Option<Block>,
}

fn take_steps(
    machine: &Machine,
    steps: &[Step],
    asm: &mut Assembler,
    unwind: &mut Vec<(Mark, Unwind)>,
    prologue: &mut Vec<(Mark, FrameStep)>,
) {
    for step in steps {
        match step {
            Step::Do(step) => (machine.frame.encode)(asm, *step),
            Step::Describe(fact) => describe(fact, asm, unwind),
            Step::Record(step) => prologue.push((asm.here(), *step)),
        }
    }
}

fn describe(fact: &Unwind, asm: &mut Assembler, unwind: &mut Vec<(Mark, Unwind)>) {
    unwind.push((asm.here(), fact.clone()));
    if let Some(listing) = &mut asm.listing {
        listing.line(&unwind_directive(fact));
    }
}
