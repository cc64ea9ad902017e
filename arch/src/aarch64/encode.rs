//! The fields of arm64 instructions, and the encoder of loads and stores.

use super::table::Opcode;
use super::{SCRATCH, ZR};
use crate::instruction::emit;
use crate::word::{Format, Place, by_size, field, sized};
use crate::{Assembler, Base, Instruction, Memory, Reach, Register};

/// An extension is `option << 3 | shift`, in an operand and in the scale of an address alike.
pub(super) const UXTX: i64 = 3 << 3;

pub(super) const JUMP_FORMS: &[Reach] = &[Reach::new(4, 28, 0)];
pub(super) const BRANCH_FORMS: &[Reach] = &[Reach::new(4, 21, 0), Reach::new(8, 28, 4)];
pub(super) const TEST_FORMS: &[Reach] = &[Reach::new(4, 16, 0), Reach::new(8, 28, 4)];

fn register<const AT: u32>(number: i64, _: u8) -> u32 {
    (number as u32).min(31) << AT
}

pub(super) const D: Place = register::<0>;
pub(super) const N: Place = register::<5>;
pub(super) const A: Place = register::<10>;
pub(super) const M: Place = register::<16>;
pub(super) const N_AND_M: Place = |number, size| N(number, size) | M(number, size);
pub(super) const COND: Place = field::<12, 4>;
pub(super) const NEGATED: Place = |code, size| COND(code ^ 1, size);
pub(super) const IMMR: Place = field::<16, 6>;
pub(super) const IMMS: Place = field::<10, 6>;
pub(super) const HALF: Place = field::<5, 16>;
pub(super) const HALF_AT: Place = |shift, _| (shift as u32 / 16) << 21;
/// A shift is `kind << 6 | count`.
pub(super) const SHIFTED: Place = |shift, _| (shift as u32 >> 6) << 22 | (shift as u32 & 63) << 10;
pub(super) const EXTENDED: Place = |way, _| (way as u32 >> 3) << 13 | (way as u32 & 7) << 10;
pub(super) const TWELVE: Place =
    |number, _| if number < 4096 { (number as u32) << 10 } else { 1 << 22 | number as u32 >> 2 };
pub(super) const BITMASK: Place = |number, size| bitmask(number, size).unwrap_or(0) << 10;
pub(super) const TESTED: Place = |bit, _| (bit as u32 >> 5) << 31 | (bit as u32 & 31) << 19;
/// Releasing is 1 and acquiring 2, whose bits differ between `cas` and the other atomic instructions.
pub(super) const ORDER: Place = field::<22, 2>;
pub(super) const CAS_ORDER: Place = |order, _| (order as u32 & 1) << 15 | (order as u32 >> 1) << 22;
pub(super) const PAIR_OFFSET: Place =
    |offset, size| field::<15, 7>(offset / i64::from(size / 8), size);
pub(super) const NEAR: Place = |distance, size| field::<5, 14>(distance >> 2, size);
pub(super) const FAR: Place = |distance, size| field::<5, 19>(distance >> 2, size);
pub(super) const FARTHEST: Place = |distance, size| field::<0, 26>(distance >> 2, size);
/// A lane's number stands above a one, whose place gives the lane's size.
pub(super) const ELEMENT: Place =
    |index, size| ((2 * index as u32 + 1) * u32::from(size / 8)) << 16;
pub(super) const LEFT: Place = |count, size| (u32::from(size) + count as u32) << 16;
pub(super) const RIGHT: Place = |count, size| (2 * u32::from(size) - count as u32) << 16;
pub(super) const BYTE: Place = |byte, _| (byte as u32 >> 5) << 16 | (byte as u32 & 31) << 5;

/// An instruction on a vector of integers, which has the size of its lanes in bits 22 and 23.
pub(super) const fn lanes(bits: u32, places: &'static [Place]) -> Format {
    by_size([bits, bits | 1 << 22, bits | 2 << 22, bits | 3 << 22], places)
}

/// An instruction that names lane 0, as [`ELEMENT`] would.
pub(super) const fn first_element(bits: u32, places: &'static [Place]) -> Format {
    by_size([bits | 1 << 16, bits | 2 << 16, bits | 4 << 16, bits | 8 << 16], places)
}

/// An integer instruction, whose top bit selects 64 bits.
pub(super) const fn int(bits: u32, places: &'static [Place]) -> Format {
    sized(bits, bits | 1 << 31, places)
}

/// A float instruction, in which bit 22 selects a double.
pub(super) const fn float(bits: u32, places: &'static [Place]) -> Format {
    sized(bits, bits | 1 << 22, places)
}

/// An instruction that has both of those bits.
pub(super) const fn both(bits: u32, places: &'static [Place]) -> Format {
    sized(bits, bits | 1 << 31 | 1 << 22, places)
}

/// An ordered or exclusive access, whose top two bits are its size.
pub(super) const fn ordered(bits: u32, places: &'static [Place]) -> Format {
    by_size([bits, bits | 1 << 30, bits | 2 << 30, bits | 3 << 30], places)
}

/// A CRC, whose data has the instruction's size.
pub(super) const fn checksum(bits: u32) -> Format {
    by_size([bits, bits | 1 << 10, bits | 2 << 10, bits | 3 << 10 | 1 << 31], &[D, N, M])
}

/// A load or store of `bytes` bytes, by its form with a scaled offset.
pub(super) const fn access(bits: u32, bytes: u32) -> Format {
    Format::Custom(encode_access, [bits, bytes.ilog2()])
}

/// Whether `add` can hold a number: twelve bits, which may be shifted by twelve.
pub(super) fn is_arithmetic(number: i64, _: u8) -> bool {
    number & !0xfff == 0 || number & !0xfff000 == 0
}

/// The `N:immr:imms` fields of a logical immediate: a rotated run of ones, repeated.
pub(super) fn bitmask(number: i64, size: u8) -> Option<u32> {
    let bits = if size == 64 { number as u64 } else { u64::from(number as u32) * 0x1_0000_0001 };
    // This rotation brings the start of a run to bit 0.
    let rotation = (bits & bits.wrapping_add(1)).trailing_zeros();
    let aligned = bits.rotate_right(rotation);
    let period = aligned.leading_zeros() + aligned.trailing_ones();
    (bits != 0 && bits != u64::MAX && bits.rotate_right(period) == bits).then(|| {
        let ones = ((2 * period).wrapping_neg() | (aligned.trailing_ones() - 1)) & 63;
        (period >> 6) << 12 | (rotation.wrapping_neg() & (period - 1)) << 6 | ones
    })
}

fn encode_access(asm: &mut Assembler, access: Instruction, [scaled, log_size]: [u32; 2]) {
    let (data, address) = (access.register(0), access.memory(1));
    let Base::Register(base) = address.base else { unreachable!("rules put symbols in registers") };
    let (offset, shift, unscaled) = (address.displacement, address.scale & 7, scaled & !(1 << 24));
    let bits = match address.index {
        None if offset & !(0xfff << log_size) == 0 => scaled | (offset as u32 >> log_size) << 10,
        None if (-256..256).contains(&offset) => unscaled | field::<12, 9>(offset.into(), 0),
        Some(index) if offset == 0 && (shift == 0 || u32::from(shift) == log_size) => {
            let option = (extension(&address) >> 3) as u32;
            unscaled
                | 0x0020_0800
                | M(index.number().into(), 0)
                | option << 13
                | u32::from(shift > 0) << 12
        }
        _ => {
            compute_address(asm, SCRATCH, address);
            return emit!(asm, access.row, access.size; data, Memory::at(SCRATCH, 0));
        }
    };
    asm.begin(access);
    asm.bytes((bits | N(base.number().into(), 0) | D(data.number().into(), 0)).into(), 4);
}

/// How an address's index is extended and shifted.
pub(super) fn extension(address: &Memory) -> i64 {
    if address.scale < 8 { UXTX | i64::from(address.scale) } else { address.scale.into() }
}

/// Puts an address in a register, which is written only by the last instruction.
pub(super) fn compute_address(asm: &mut Assembler, to: Register, address: Memory) {
    let Base::Register(mut base) = address.base else {
        unreachable!("rules put symbols in registers")
    };
    let offset = i64::from(address.displacement);
    if let Some(index) = address.index {
        if offset != 0 {
            compute_address(asm, SCRATCH, Memory { index: None, ..address });
            base = SCRATCH;
        }
        return emit!(asm, Opcode::add_x, 64; to, base, index, extension(&address));
    }
    if is_arithmetic(offset.abs(), 64) {
        emit!(asm, if offset < 0 { Opcode::sub_i } else { Opcode::add_i }, 64; to, base, offset.abs());
    } else {
        move_constant(asm, SCRATCH, 64, offset);
        emit!(asm, Opcode::add_x, 64; to, base, SCRATCH, UXTX);
    }
}

/// Makes any constant, from zeros or from ones, whichever leaves fewer halfwords to insert.
pub(super) fn move_constant(asm: &mut Assembler, to: Register, size: u8, number: i64) {
    let halves =
        || (0..size.into()).step_by(16).map(|shift: i64| (number >> shift & 0xffff, shift));
    let unlike = |background| halves().filter(move |&(half, _)| half != background);
    let background = if unlike(0xffff).count() < unlike(0).count() { 0xffff } else { 0 };
    if unlike(background).count() > 1 && bitmask(number, size).is_some() {
        return emit!(asm, Opcode::orr_i, size; to, ZR, number);
    }
    let mut remaining = unlike(background);
    let (first, shift) = remaining.next().unwrap_or((background, 0));
    emit!(asm, if background == 0 { Opcode::movz } else { Opcode::movn }, size; to, first ^ background, shift);
    for (half, shift) in remaining {
        emit!(asm, Opcode::movk, size; to, half, shift);
    }
}
