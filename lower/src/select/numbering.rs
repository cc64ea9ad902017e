//! Turns the pending instructions round, and gives their values and temporaries dense numbers.
//!
//! Going forwards, every definition is seen before its uses. That is also when it is known which
//! instruction made a value, so an extension that its input already satisfies is dropped here.

use super::Buffers;
use super::blocks::Source;
use crate::function::Span;
use crate::{Action, MachineFunction, MachineInst, Reg, reset};
use planish_arch::Upper;
use planish_ssa::{Function, Type};
use regalloc2::{Operand, OperandKind, RegClass, VReg};

#[derive(Clone, Copy)]
enum Meaning {
    /// The same as another, or `Reg::NONE` while nothing is known.
    Alias(Reg),
    Numbered(VReg, Upper),
}

/// What each value and temporary stands for.
#[derive(Default)]
pub(super) struct Numbering {
    meanings: Vec<Meaning>,
    count: usize,
}

impl Numbering {
    pub fn reset(&mut self, value_count: usize) {
        reset(&mut self.meanings, value_count, Meaning::Alias(Reg::NONE));
        self.count = 0;
    }

    #[inline]
    pub fn temporary(&mut self) -> Reg {
        self.meanings.push(Meaning::Alias(Reg::NONE));
        Reg(self.meanings.len() as u32 - 1)
    }

    #[inline]
    pub fn alias(&mut self, reg: Reg, other: Reg) {
        self.meanings[reg.0 as usize] = Meaning::Alias(other);
    }

    #[inline]
    fn define(&mut self, reg: Reg, class: RegClass, upper: Upper) -> VReg {
        let vreg = VReg::new(self.count, class);
        self.count += 1;
        self.meanings[reg.0 as usize] = Meaning::Numbered(vreg, upper);
        vreg
    }

    /// The register of a value, if it got one.
    pub fn find(&mut self, reg: Reg) -> Option<VReg> {
        let mut end = reg;
        while let Meaning::Alias(next) = *self.meanings.get(end.0 as usize)? {
            end = next;
        }
        Some(self.resolve(reg).0)
    }

    /// Follows aliases to a definition, and shortens the way for the next time.
    #[inline]
    fn resolve(&mut self, mut reg: Reg) -> (VReg, Upper) {
        let mut end = reg;
        let (vreg, upper) = loop {
            match self.meanings[end.0 as usize] {
                Meaning::Alias(next) => end = next,
                Meaning::Numbered(vreg, upper) => break (vreg, upper),
            }
        };
        while let Meaning::Alias(next) = self.meanings[reg.0 as usize] {
            self.meanings[reg.0 as usize] = Meaning::Numbered(vreg, upper);
            reg = next;
        }
        (vreg, upper)
    }

    #[inline]
    fn append(&mut self, inst: &MachineInst, operands: &[Operand], out: &mut MachineFunction) {
        let reg = |operand: &Operand| Reg(operand.vreg().vreg() as u32);
        let mut upper = Upper::Unknown;
        if inst.action == Action::Row {
            let row = out.machine.row(inst.row);
            upper = row.upper.at_size(inst.size);
            if let (true, [result, input]) = (row.is_extension, operands)
                && self.resolve(reg(input)).1.satisfies(upper)
            {
                return self.alias(reg(result), reg(input));
            }
        }
        let first = out.operands.len();
        for operand in operands {
            let vreg = match operand.kind() {
                _ if operand.as_fixed_nonallocatable().is_some() => operand.vreg(),
                OperandKind::Def => self.define(reg(operand), operand.class(), upper),
                OperandKind::Use => self.resolve(reg(operand)).0,
            };
            debug_assert_eq!(vreg.class(), operand.class(), "a rule keeps to its row's classes");
            out.operands.push(renumbered(*operand, vreg));
        }
        out.insts.push(MachineInst { operands: Span::since(first, &out.operands), ..*inst });
    }
}

/// Swaps an operand's number, wherever its bits keep that. Taking the rest apart would cost far more.
#[inline]
fn renumbered(operand: Operand, vreg: VReg) -> Operand {
    let bits = |vreg: VReg| Operand::reg_use(VReg::new(vreg.vreg(), RegClass::Int)).bits();
    Operand::from_bits(operand.bits() ^ bits(operand.vreg()) ^ bits(vreg))
}

pub(super) fn finish(function: &Function, buffers: &mut Buffers, out: &mut MachineFunction) {
    let Buffers { plan, numbering, pending, pending_operands, pending_blocks, jump_args, .. } =
        buffers;
    let positions = &mut buffers.pending_positions;
    let mut index = 0;
    while let Some((end, args)) = pending_blocks.pop() {
        let first_param = out.passed.len();
        if let Source::Block(block) = plan.source(index) {
            out.passed.extend(function.params(block).iter().map(|&param| {
                let class = if function[param].ty.is_float_or_vector() {
                    RegClass::Float
                } else {
                    RegClass::Int
                };
                let extension =
                    out.machine.word_extension.filter(|_| function[param].ty == Type::I32);
                numbering.define(
                    param.into(),
                    class,
                    extension.map_or(Upper::Unknown, |row| out.machine.row(row).upper),
                )
            }));
        }
        out.blocks[index].params = Span::since(first_param, &out.passed);

        let (first_inst, start) = (out.insts.len(), pending_blocks.last().map_or(0, |next| next.0));
        for inst in pending[Span { start, end }.range()].iter().rev() {
            numbering.append(inst, &pending_operands[inst.operands.range()], out);
            if let Some(position) = positions.pop() {
                out.whereabouts.positions.resize(out.insts.len(), position);
            }
        }
        out.blocks[index].insts = Span::since(first_inst, &out.insts);

        let first_arg = out.passed.len();
        out.passed.extend(jump_args[args.range()].iter().map(|&arg| numbering.resolve(arg).0));
        out.blocks[index].jump_args = Span::since(first_arg, &out.passed);
        index += 1;
    }
    out.vreg_count = numbering.count;
}
