//! Makes one instruction of an `asm`, with a register operand for each of its carriers.

use super::Selector;
use crate::function::{Base, to_preg, to_reg_class};
use crate::{Action, OperandPlace, Reg};
use planish_ssa::Inst;
use regalloc2::{Operand, OperandConstraint, OperandKind, OperandPos, VReg};

impl Selector<'_> {
    #[cold]
    pub(super) fn assembly(&mut self, inst: &Inst) {
        let mut assembly = self.transfers.assemblies[inst.immediate() as usize].clone();
        for place in &mut assembly.places {
            if let OperandPlace::Slot(slot, offset) = *place
                && let address = self.slot(slot.into())
                && let Base::Frame(area) = address.base
            {
                *place = OperandPlace::Frame(area, address.displacement + offset);
            }
        }
        let (mut inputs, arrivals) =
            (self.function.list_of(inst).iter(), std::mem::take(&mut self.buffers.arrivals));
        let mut operands = Vec::new();
        for carrier in &assembly.carriers {
            let (reg, kind) = match (
                carrier.is_output,
                arrivals.iter().find(|(at, _)| *at == carrier.register),
            ) {
                (false, _) => {
                    (self.reg(*inputs.next().expect("each input is listed")), OperandKind::Use)
                }
                (true, Some(&(_, value))) => (Reg::from(value), OperandKind::Def),
                (true, None) => (self.buffers.numbering.temporary(), OperandKind::Def),
            };
            // Chosen registers are apart already, and may be the same on purpose.
            let is_early = !carrier.is_output || carrier.is_early && assembly.is_free;
            let constraint = match carrier.tied {
                _ if !assembly.is_free => OperandConstraint::FixedReg(to_preg(carrier.register)),
                Some(input) => OperandConstraint::Reuse(input),
                None => OperandConstraint::Reg,
            };
            let vreg = VReg::new(reg.0 as usize, to_reg_class(carrier.register.class()));
            operands.push(Operand::new(
                vreg,
                constraint,
                kind,
                if is_early { OperandPos::Early } else { OperandPos::Late },
            ));
        }
        self.push_action(Action::Assembly);
        self.out.immediates.push(self.out.assemblies.len() as i64);
        self.out.assemblies.push(assembly);
        self.buffers.pending_operands.extend(operands);
        self.close_operands();
    }
}
