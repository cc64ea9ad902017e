//! The fields and formats of Power instructions, and the encoder of loads and stores.
//!
//! The formats have the names that the ISA gives them. Bits are counted from the lowest.

use super::SCRATCH;
use super::table::Opcode;
use crate::instruction::emit;
use crate::word::{Format, Place, by_size, field, sized, word};
use crate::{Assembler, Base, Instruction, Memory, Reach, Register};

pub(super) const JUMP_FORMS: &[Reach] = &[Reach::new(4, 26, 0)];
pub(super) const BRANCH_FORMS: &[Reach] = &[Reach::new(4, 16, 0), Reach::new(8, 26, 4)];

/// A target, or the source of a logical instruction or a store.
pub(super) const T: Place = field::<21, 5>;
pub(super) const A: Place = field::<16, 5>;
pub(super) const B: Place = field::<11, 5>;
pub(super) const C: Place = field::<6, 5>;
pub(super) const T_AND_B: Place = |number, size| T(number, size) | B(number, size);
pub(super) const A_AND_B: Place = |number, size| A(number, size) | B(number, size);
pub(super) const ALL: Place = |number, size| T_AND_B(number, size) | A(number, size);
pub(super) const HALF: Place = field::<0, 16>;
pub(super) const MASK_END: Place = field::<1, 5>;
/// The six-bit fields of a 64-bit rotate keep their top bits apart.
pub(super) const SH6: Place = |count, size| B(count, size) | (count as u32 >> 5) << 1;
pub(super) const MB6: Place = |bit, size| C(bit, size) | (bit as u32 >> 5) << 5;
/// A condition is twice the number of a bit of field 0, plus 1 if that bit is to be clear.
pub(super) const TEST: Place =
    |code, size| T(if code & 1 == 0 { 12 } else { 4 }, size) | A(code >> 1, size);
/// The `BO` fields of branches, each beside its opposite: on a bit, with either hint, and on the counter.
pub(super) const BRANCH_OPTIONS: [i64; 8] = [12, 4, 14, 7, 15, 6, 16, 18];
pub(super) const OPTIONS: Place = |code, size| T(BRANCH_OPTIONS[code as usize], size);
pub(super) const FIELD: Place = field::<23, 3>;
/// The number of a special register has its halves swapped.
pub(super) const SPR: Place = |number, size| A(number, size) | B(number >> 5, size);
pub(super) const FAR: Place = field::<0, 26>;

pub(super) const fn primary(opcode: u32) -> u32 {
    opcode << 26
}

/// The bits of the X and XO formats.
pub(super) const fn extended(opcode: u32) -> u32 {
    primary(31) | opcode << 1
}

pub(super) const fn d_form(opcode: u32, places: &'static [Place]) -> Format {
    word(primary(opcode), places)
}

pub(super) const fn x_form(opcode: u32, places: &'static [Place]) -> Format {
    word(extended(opcode), places)
}

/// An instruction with one opcode for words and another for doublewords.
pub(super) const fn x_sized(narrow: u32, wide: u32, places: &'static [Place]) -> Format {
    sized(extended(narrow), extended(wide), places)
}

/// A comparison into field 0, in which one bit selects doublewords.
pub(super) const fn compare(bits: u32, places: &'static [Place]) -> Format {
    sized(bits, bits | 1 << 21, places)
}

pub(super) const fn md_form(opcode: u32) -> Format {
    word(primary(30) | opcode << 2, &[A, T, SH6, MB6])
}

/// Float arithmetic, which rounds to a single under one primary opcode and to a double under another.
pub(super) const fn a_form(opcode: u32, places: &'static [Place]) -> Format {
    sized(primary(59) | opcode << 1, primary(63) | opcode << 1, places)
}

/// A float instruction that is the same for singles and doubles.
pub(super) const fn float(opcode: u32, places: &'static [Place]) -> Format {
    word(primary(63) | opcode << 1, places)
}

/// A scalar instruction of the vector unit, on the registers that it shares with the float unit.
pub(super) const fn xx2_form(opcode: u32) -> Format {
    word(primary(60) | opcode << 2, &[T, B])
}

/// A reserving load or a conditional store, by its opcode at each size.
pub(super) const fn reserved(opcodes: [u32; 4], record: u32, places: &'static [Place]) -> Format {
    let [byte, half, single, double] = opcodes;
    by_size(
        [
            extended(byte) | record,
            extended(half) | record,
            extended(single) | record,
            extended(double) | record,
        ],
        places,
    )
}

/// A load or a store, by the bits of its form with a displacement and the opcode of its indexed form.
pub(super) const fn access(displaced: u32, indexed: u32) -> Format {
    Format::Custom(encode_access, [displaced, extended(indexed)])
}

fn base_of(address: &Memory) -> Register {
    match address.base {
        Base::Register(base) => base,
        _ => unreachable!("rules put symbols in registers"),
    }
}

/// An index is never scaled, and never comes with a displacement.
fn encode_access(asm: &mut Assembler, access: Instruction, [displaced, indexed]: [u32; 2]) {
    let (data, address) = (access.register(0), access.memory(1));
    let offset = i64::from(address.displacement);
    // In the DS format the displacement's two low bits are part of the opcode.
    let is_ds_form = matches!(displaced >> 26, 58 | 62);
    let bits = match address.index {
        Some(index) => indexed | B(index.number().into(), 0),
        None if i16::try_from(offset).is_ok() && !(is_ds_form && offset % 4 != 0) => {
            displaced | HALF(offset, 0)
        }
        None => {
            load_constant(asm, SCRATCH, offset);
            let address = Memory { index: Some(SCRATCH), displacement: 0, ..address };
            return emit!(asm, access.row, access.size; data, address);
        }
    };
    asm.begin(access);
    asm.bytes(
        (bits | T(data.number().into(), 0) | A(base_of(&address).number().into(), 0)).into(),
        4,
    );
}

/// Puts an address in a register, which is written only by the last instruction.
pub(super) fn compute_address(asm: &mut Assembler, to: Register, address: Memory) {
    let (base, offset) = (base_of(&address), i64::from(address.displacement));
    match address.index {
        Some(index) => emit!(asm, Opcode::add, 0; to, base, index),
        None if i16::try_from(offset).is_ok() => emit!(asm, Opcode::addi, 0; to, base, offset),
        None => {
            load_constant(asm, SCRATCH, offset);
            emit!(asm, Opcode::add, 0; to, base, SCRATCH);
        }
    }
}

/// Makes any constant, in at most five instructions.
pub(super) fn load_constant(asm: &mut Assembler, to: Register, number: i64) {
    let (zeros, low) = (i64::from(number.trailing_zeros()), number & 0xffff);
    let ones_above = (number << number.leading_zeros().min(63)) >> number.leading_zeros().min(63);
    if i16::try_from(number).is_ok() {
        return emit!(asm, Opcode::li, 0; to, number);
    } else if i32::try_from(number).is_ok() {
        emit!(asm, Opcode::lis, 0; to, number >> 16);
    } else if i32::try_from(number >> zeros).is_ok() {
        load_constant(asm, to, number >> zeros);
        return emit!(asm, Opcode::rldicr, 64; to, to, zeros, 63 - zeros);
    } else if i32::try_from(ones_above).is_ok() {
        load_constant(asm, to, ones_above);
        return emit!(asm, Opcode::rldicl, 64; to, to, 0, i64::from(number.leading_zeros()));
    } else {
        load_constant(asm, to, number >> 32);
        emit!(asm, Opcode::rldicr, 64; to, to, 32, 31);
        emit!(asm, Opcode::oris, 0; to, to, number >> 16 & 0xffff);
    }
    if low != 0 {
        emit!(asm, Opcode::ori, 0; to, to, low);
    }
}
