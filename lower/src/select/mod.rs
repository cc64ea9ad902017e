//! Instruction selection: one backward walk over a legalised function.
//!
//! Going backwards, every use of a value is seen before its definition. A rule that wants a value in
//! a register marks it as needed, and one that merges it into a larger instruction does not. So a
//! pure instruction that is reached unmarked is simply skipped.
//!
//! Instructions collect in `pending`, last first. Their operands name values and temporaries, and a
//! value is only later found to be the temporary that its rule yields. `numbering` settles all that
//! as it turns them round.

mod assembly;
mod blocks;
mod context;
mod nil_checks;
mod numbering;
mod order;
mod usage;
pub(crate) mod variables;

pub(crate) use context::Argument;

use crate::function::{Base, Span};
use crate::legalise::Transfers;
use crate::{Action, Address, LowerError, MachineFunction, MachineInst, Reg, Settings, TableEntry};
use blocks::{Plan, Source};
use cranelift_entity::EntityRef;
use numbering::Numbering;
use order::Order;
use planish_arch::{Anchor, Register, RowId, VectorBank};
use planish_ssa::analysis::FlowGraph;
use planish_ssa::{Block, Edge, Edges, Function, Inst, Module, Op, PositionId, Type, Value};
use regalloc2::{Operand, OperandKind};
use rustc_hash::FxHashMap;
use usage::Usage;

#[derive(Default)]
pub(crate) struct Buffers {
    order: Order,
    plan: Plan,
    usage: Usage,
    numbering: Numbering,
    /// Whether each value is wanted in a register.
    needed: Vec<bool>,
    pending: Vec<MachineInst>,
    pending_operands: Vec<Operand>,
    /// Where each pending instruction came from, if a debugger is to know.
    pending_positions: Vec<Option<PositionId>>,
    /// The instructions that make the constants for the root's, in order.
    prelude: Vec<MachineInst>,
    /// For each block from the last, the length of `pending` after it, and its jump's arguments.
    pending_blocks: Vec<(u32, Span)>,
    jump_args: Vec<Reg>,
    /// The needed values that the next call on the walk, or else the function's caller, provides.
    arrivals: Vec<(Register, Value)>,
    sent: Vec<Reg>,
    pool_offsets: FxHashMap<i64, u32>,
    pooled_vectors: FxHashMap<[i64; 2], u32>,
}

impl Buffers {
    /// Where a slot of the last function lies, if it takes any room.
    pub fn place_of(&self, slot: planish_ssa::Slot) -> Option<u32> {
        self.usage.place_of(slot)
    }
}

/// The state of the walk, which is also the context that rules run in.
pub(crate) struct Selector<'a> {
    settings: &'a Settings,
    module: &'a Module,
    function: &'a Function,
    transfers: &'a Transfers,
    buffers: &'a mut Buffers,
    out: &'a mut MachineFunction,
    /// The instruction being lowered.
    root: Value,
    /// The length of `pending` when the root's block was started.
    block_start: usize,
    /// A constant that no rule could make.
    unmade: Option<Inst>,
}

pub(crate) fn run(
    settings: &Settings,
    module: &Module,
    function: &Function,
    flow: &mut FlowGraph,
    transfers: &Transfers,
    buffers: &mut Buffers,
    out: &mut MachineFunction,
) -> Result<(), LowerError> {
    buffers.order.compute(function, flow, settings.demands.is_optimised);
    buffers.plan.compute(function, flow, &buffers.order, out);
    buffers.usage.compute(function, flow, settings.demands.guard_size.is_some());
    out.frame.locals = buffers.usage.lay_out_slots(function)?;
    buffers.numbering.reset(function.values.len());
    crate::reset(&mut buffers.needed, function.values.len(), false);
    buffers.pending.clear();
    buffers.pending_operands.clear();
    buffers.pending_positions.clear();
    buffers.prelude.clear();
    buffers.pending_blocks.clear();
    buffers.jump_args.clear();
    buffers.arrivals.clear();
    buffers.pool_offsets.clear();
    buffers.pooled_vectors.clear();

    let root = Value::new(0);
    let mut selector = Selector {
        settings,
        module,
        function,
        transfers,
        buffers,
        out,
        root,
        block_start: 0,
        unmade: None,
    };
    for index in (0..selector.out.blocks.len()).rev() {
        selector.block_start = selector.buffers.pending.len();
        let first_arg = selector.buffers.jump_args.len();
        match selector.buffers.plan.source(index) {
            Source::Block(block) => selector.block(block)?,
            Source::Edge(edge) => selector.group(|selector| selector.jump(edge)),
        }
        selector.note_position(None);
        let Buffers { pending, jump_args, pending_blocks, .. } = selector.buffers;
        pending_blocks.push((pending.len() as u32, Span::since(first_arg, jump_args)));
    }
    if let Some(constant) = selector.unmade {
        return Err(settings.unsupported(&constant));
    }
    numbering::finish(function, buffers, out);
    Ok(())
}

impl Selector<'_> {
    fn block(&mut self, block: Block) -> Result<(), LowerError> {
        for &value in self.function.insts(block).iter().rev() {
            let inst = &self.function[value];
            if self.buffers.needed[value.index()] || inst.is_observable() {
                self.root = value;
                self.out.frame.holds_vectors |= inst.ty.is_vector();
                let lowered = self.group(|selector| selector.lower(inst));
                lowered.ok_or_else(|| self.settings.unsupported(inst))?;
                self.note_position(Some(value));
            }
        }
        if block == self.function.entry() {
            self.push_action(Action::Arguments);
            self.add_arrivals();
        }
        Ok(())
    }

    /// Notes what the latest instructions were made from.
    #[inline]
    fn note_position(&mut self, origin: Option<Value>) {
        if self.settings.demands.is_debugged {
            let position = origin.and_then(|value| self.function.position_of[value].expand());
            self.buffers.pending_positions.resize(self.buffers.pending.len(), position);
        }
    }

    /// Puts what `emit` emits, with its constants first, before all that is pending.
    #[inline]
    fn group<R>(&mut self, emit: impl FnOnce(&mut Self) -> R) -> R {
        let start = self.buffers.pending.len();
        let outcome = emit(self);
        let Buffers { pending, prelude, .. } = self.buffers;
        pending[start..].reverse();
        pending.extend(prelude.drain(..).rev());
        outcome
    }

    fn lower(&mut self, inst: &Inst) -> Option<()> {
        let rules = self.settings.rules;
        match inst.op {
            Op::Param => {
                let register = self.transfers.registers[inst.immediate() as usize];
                match self.settings.machine.convention.vector_bank.half(register) {
                    Some(half) => {
                        let read = self.instruction(half.receive, 0, &[Argument::Int(half.number)]);
                        self.buffers.numbering.alias(self.root.into(), read);
                    }
                    None => self.buffers.arrivals.push((register, self.root)),
                }
            }
            Op::Call => {
                self.prepare_to_send(inst);
                (rules.call_to)(self, inst.arg(0))?;
                self.add_sent(inst);
                self.add_arrivals();
                if self.transfers.of(inst).popped > 0 {
                    self.push_action(Action::Regrow);
                    self.note_stack_arguments(inst);
                }
            }
            Op::TailCall => {
                self.prepare_to_send(inst);
                (rules.tail_call_to)(self, inst.arg(0))?;
                self.add_sent(inst);
                self.last_inst().action = Action::TailCall;
                self.note_stack_arguments(inst);
            }
            Op::Asm => self.assembly(inst),
            Op::Return => {
                self.prepare_to_send(inst);
                self.push_action(Action::Return);
                self.add_sent(inst);
            }
            Op::CallRuntime => {
                let address = match self.function.list_of(inst).first() {
                    Some(&address) => Some(Argument::Address((rules.base)(self, address)?)),
                    None => None,
                };
                self.instruction(RowId(inst.immediate() as u16), 0, address.as_slice());
            }
            Op::Jump => self.jump(inst.edges().at(0)),
            Op::Branch => {
                let taken = self.buffers.plan.successor(inst.edges().at(0));
                (rules.jump_if)(self, inst.arg(0), taken.raw_u32().into())?;
                self.last_inst().action = Action::Branch;
            }
            Op::Try => {
                self.push_action(Action::Try);
                self.out.immediates.push(inst.immediate().into());
            }
            Op::JumpTable | Op::Dispatch if !inst.edges().is_empty() => self.indirect_jump(inst)?,
            // What cannot be reached traps, so that a call's return address stays in its function.
            Op::JumpTable | Op::Dispatch | Op::Unreachable => self.push_action(Action::Trap),
            Op::Trap => {
                self.push_action(Action::Trap);
                self.last_inst().trap = self.add_trap(inst.trap_code(), false) + 1;
            }
            Op::Nilcheck if self.fold_nil_check(inst) => {
                let pointer = self.reg(inst.arg(0));
                self.buffers.numbering.alias(self.root.into(), pointer);
            }
            op => {
                self.out.frame.is_dynamic |= matches!(op, Op::Alloca | Op::StackRestore);
                let result = (rules.apply)(self, inst)?;
                self.buffers.numbering.alias(self.root.into(), result);
            }
        }
        Some(())
    }

    fn jump(&mut self, edge: Edge) {
        for &argument in self.function.edge_args(edge) {
            let mut reg = self.reg(argument);
            if let (Type::I32, Some(row)) =
                (self.function[argument].ty, self.settings.machine.word_extension)
            {
                reg = self.instruction(row, 0, &[Argument::Reg(reg)]);
            }
            self.buffers.jump_args.push(reg);
        }
        self.push_action(Action::Jump);
    }

    fn indirect_jump(&mut self, inst: &Inst) -> Option<()> {
        let (rules, selector) = (self.settings.rules, self.reg(inst.arg(0)));
        if inst.op == Op::JumpTable {
            let table = self.add_table(inst.edges());
            (rules.jump_through)(self, selector, table)?;
        } else {
            let labels = inst
                .edges()
                .iter()
                .map(|edge| (self.function.edges[edge].label(), self.buffers.plan.successor(edge)));
            self.out.label_symbols.extend(labels);
            (rules.jump_to)(self, selector)?;
        }
        self.last_inst().action = Action::IndirectJump;
        Some(())
    }

    fn add_table(&mut self, edges: Edges) -> Address {
        let table = self.out.pool.len() as u32;
        let entries = (table..).step_by(4).zip(edges.iter()).map(|(offset, edge)| TableEntry {
            table,
            offset,
            target: self.buffers.plan.successor(edge),
        });
        self.out.table_entries.extend(entries);
        self.out.pool.resize(table as usize + (4 * edges.len()).next_multiple_of(8), 0);
        Address::new(Base::Anchor(Anchor::Pool), table as i32)
    }

    /// Puts what a call or return sends in registers, before its own operands are started.
    fn prepare_to_send(&mut self, inst: &Inst) {
        self.buffers.sent.clear();
        for &value in self.function.list_of(inst) {
            let reg = self.reg(value);
            self.buffers.sent.push(reg);
        }
        let bank = self.settings.machine.convention.vector_bank;
        if let VectorBank::Apart { .. } = bank {
            self.send_halves(inst, bank);
        }
    }

    /// Fills the vector registers that the allocator does not have, which leaves it nothing to do for them.
    fn send_halves(&mut self, inst: &Inst, bank: VectorBank) {
        let registers =
            &self.transfers.registers[self.transfers.of(inst).first_register as usize..];
        for (index, &register) in registers.iter().enumerate().take(self.buffers.sent.len()) {
            if let Some(half) = bank.half(register) {
                let reg = std::mem::replace(&mut self.buffers.sent[index], Reg::NONE);
                self.instruction(half.send, 0, &[Argument::Int(half.number), Argument::Reg(reg)]);
            }
        }
    }

    fn add_sent(&mut self, inst: &Inst) {
        let Buffers { sent, pending_operands, .. } = self.buffers;
        let pairs = sent
            .iter()
            .zip(&self.transfers.registers[self.transfers.of(inst).first_register as usize..]);
        let pairs = pairs.filter(|&(&reg, _)| reg != Reg::NONE);
        pending_operands.extend(pairs.map(|(reg, &at)| reg.fixed(OperandKind::Use, at)));
        self.close_operands();
    }

    /// Stores the size of a call's stack arguments just before the last instruction's immediates.
    fn note_stack_arguments(&mut self, call: &Inst) {
        let first = self.last_inst().first_immediate as usize;
        self.out.immediates.insert(first, self.transfers.of(call).popped.into());
        self.last_inst().first_immediate += 1;
    }

    fn add_arrivals(&mut self) {
        let Buffers { arrivals, pending_operands, .. } = self.buffers;
        let defined = |(at, value)| Reg::from(value).fixed(OperandKind::Def, at);
        pending_operands.extend(arrivals.drain(..).map(defined));
        self.close_operands();
    }

    /// Gives the last instruction the operands that were pushed after its own.
    fn close_operands(&mut self) {
        self.last_inst().operands.end = self.buffers.pending_operands.len() as u32;
    }

    fn last_inst(&mut self) -> &mut MachineInst {
        self.buffers.pending.last_mut().expect("an instruction was just emitted")
    }

    fn push_action(&mut self, action: Action) {
        let inst = self.new_inst(action, self.settings.machine.trap, 0);
        self.buffers.pending.push(inst);
    }
}
