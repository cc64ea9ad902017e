//! Finds what selection made of the slots and values that hold the source's variables.

use super::Buffers;
use crate::{Holder, Home, Whereabouts};
use planish_arch::STACK_ALIGNMENT;
use planish_ssa::{Function, Module, Op, Slot};

/// It runs once the virtual registers are numbered.
pub(crate) fn locate(
    module: &Module,
    function: &mut Function,
    buffers: &mut Buffers,
    out: &mut Whereabouts,
) {
    let home = |slot: Slot| {
        let (offset, align) = (buffers.usage.place_of(slot)?, function.slots[slot].align);
        Some(Home { offset, rounding: (align > STACK_ALIGNMENT).then_some(align) })
    };
    let variables = function.variables.iter();
    out.homes.extend(variables.filter_map(|(variable, data)| Some((variable, home(data.home?)?))));
    for index in 0..function.bindings.pieces.len() {
        let value = function.bindings.successor(function.bindings.pieces[index].value);
        out.pieces.push(value.and_then(|value| {
            let inst = &function.values[value];
            match inst.op {
                Op::Iconst | Op::Fconst => Some(Holder::Constant(inst.ty.unsigned(inst.bits()))),
                Op::SymbolAddress => {
                    // The linker may prefer another definition to a weak one.
                    let own = module.symbols().get(inst.symbol())?;
                    (own.is_defined() && own.is_final()).then_some(Holder::Symbol(inst.symbol()))
                }
                Op::SlotAddress => {
                    let home = home(inst.slot()).filter(|home| home.rounding.is_none())?;
                    Some(Holder::Local(home.offset))
                }
                _ => {
                    buffers.numbering.find(value.into()).map(|vreg| Holder::Register(vreg, inst.ty))
                }
            }
        }));
    }
}
