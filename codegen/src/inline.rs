//! Fills in the template of an `asm` once its registers are known, and assembles it.

use crate::Error;
use crate::frame::Frame;
use planish_arch::inline::{Filling, assemble};
use planish_arch::{Assembler, Base, Move, Register};
use planish_lower::{InlineAssembly, OperandPlace, from_preg};
use planish_ssa::{Definition, Module, TemplatePart};
use regalloc2::Allocation;

/// With an operand's number, the name by which the text refers to that operand's symbol.
const OPERAND_SYMBOL: &str = ".Loperand.";

/// `places` are those of the carriers.
#[cold]
pub(crate) fn emit(
    asm: &mut Assembler,
    module: &Module,
    frame: &Frame,
    assembly: &InlineAssembly,
    places: &[Allocation],
) -> Result<(), Error> {
    let in_register =
        |place: &Allocation| from_preg(place.as_reg().expect("a carrier is a register"));
    let carried = || assembly.carriers.iter().zip(places.iter().map(in_register));
    let registers: Vec<_> = carried().map(|(carrier, own)| carrier.spare.unwrap_or(own)).collect();
    let spares = |is_output: bool| {
        let going = carried().filter(move |(carrier, _)| carrier.is_output == is_output);
        going.filter_map(|(carrier, own)| Some((carrier.spare?, own)))
    };
    let symbols = |name: &str| match name.strip_prefix(OPERAND_SYMBOL) {
        Some(number) => match *assembly.places.get(number.parse::<usize>().ok()?)? {
            OperandPlace::Symbol(symbol, _) | OperandPlace::MemoryAt(symbol, _) => {
                Some(symbol.as_u32())
            }
            _ => None,
        },
        None => {
            let symbol = module.find(name).filter(|_| !name.is_empty())?;
            (!matches!(module[symbol].definition, Definition::Removed)).then(|| symbol.as_u32())
        }
    };

    let encode_move = asm.machine().encode_move;
    spares(false).for_each(|(spare, own)| encode_move(asm, Move::Copy(spare, own)));
    fill(asm, frame, assembly, &registers)
        .and_then(|text| assemble(asm, &text, assembly.source.is_intel, &symbols))
        .map_err(|cause| Error::new(format_args!("in inline assembly, {cause}")))?;
    spares(true).for_each(|(spare, own)| encode_move(asm, Move::Copy(own, spare)));
    Ok(())
}

/// The template with its operands, followed by what reads any outputs that are flags.
fn fill(
    asm: &Assembler,
    frame: &Frame,
    assembly: &InlineAssembly,
    registers: &[Register],
) -> Result<String, String> {
    let (rules, source) = (&asm.machine().syntax.operands, &assembly.source);
    let filling = |number: usize| {
        let symbol = |offset: i32| match offset {
            0 => format!("{OPERAND_SYMBOL}{number}"),
            _ => format!("{OPERAND_SYMBOL}{number}{offset:+}"),
        };
        match assembly.places[number] {
            OperandPlace::Register(carrier, bits) => Filling::Register(registers[carrier], bits),
            OperandPlace::Number(number) => Filling::Number(number),
            OperandPlace::Symbol(_, offset) => Filling::Symbol(symbol(offset)),
            OperandPlace::Memory(carrier) => Filling::Memory(registers[carrier], 0),
            OperandPlace::MemoryAt(_, offset) => Filling::MemoryAt(symbol(offset)),
            OperandPlace::Frame(area, offset) => {
                let start = frame.locate(area);
                let Base::Register(base) = start.base else {
                    unreachable!("a register points to the frame")
                };
                Filling::Memory(base, start.displacement + offset)
            }
            OperandPlace::Slot(..) => unreachable!("selection laid out the slots"),
        }
    };
    let mut text = String::new();
    for part in source.parts() {
        match *part {
            TemplatePart::Text(ref own) => text += own,
            TemplatePart::Operand(number, modifier) => {
                text += &(rules.write)(&filling(number), modifier, source.is_intel).ok_or_else(
                    || {
                        let modifier =
                            modifier.map_or(String::new(), |it| format!(":{}", it.escape_debug()));
                        format!("operand {number} cannot be written as `${{{number}{modifier}}}`")
                    },
                )?;
            }
        }
    }
    for (operand, &place) in source.operands().iter().zip(&assembly.places) {
        if let Some(condition) = operand.register_name().and_then(|name| name.strip_prefix("@cc"))
            && let (Some(read), OperandPlace::Register(carrier, _)) = (rules.read_flag, place)
        {
            text.extend(["\n.att_syntax\n", &read(condition, registers[carrier])]);
        }
    }
    Ok(text)
}
