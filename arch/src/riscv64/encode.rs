//! The fields and formats of RISC-V instructions, and the encoder of loads and stores.
//!
//! Every instruction is assembled at its full length, and then compressed if it can be, just as an
//! assembler does. So the table and the listing know only full-length instructions.

use super::compress::compress;
use super::table::Opcode;
use super::{SCRATCH, ZERO};
use crate::instruction::emit;
use crate::word::{Format, Place, field, is_signed, sized, word};
use crate::{Anchor, Assembler, Base, Instruction, Memory, Register, RelocationKind};

pub(super) const RD: Place = field::<7, 5>;
pub(super) const RS1: Place = field::<15, 5>;
pub(super) const RS2: Place = field::<20, 5>;
pub(super) const RS3: Place = field::<27, 5>;
pub(super) const BOTH: Place = |number, size| RS1(number, size) | RS2(number, size);
pub(super) const I_IMM: Place = field::<20, 12>;
pub(super) const U_IMM: Place = field::<12, 20>;
pub(super) const FUNCT3: Place = field::<12, 3>;
pub(super) const ORDER: Place = field::<25, 2>;
pub(super) const S_IMM: Place = |offset, size| RD(offset, size) | field::<25, 7>(offset >> 5, size);

pub(super) const LOAD: u32 = 0x03;
pub(super) const LOAD_FP: u32 = 0x07;
pub(super) const OP_IMM: u32 = 0x13;
pub(super) const AUIPC: u32 = 0x17;
pub(super) const OP_IMM_32: u32 = 0x1b;
pub(super) const STORE: u32 = 0x23;
pub(super) const STORE_FP: u32 = 0x27;
pub(super) const OP: u32 = 0x33;
pub(super) const LUI: u32 = 0x37;
pub(super) const OP_32: u32 = 0x3b;
pub(super) const JALR: u32 = 0x67;
pub(super) const SYSTEM: u32 = 0x73;
const AMO: u32 = 0x2f;
const OP_FP: u32 = 0x53;
/// The rounding modes that the float unit is set to, and towards zero.
pub(super) const DYNAMIC: u32 = 7;
pub(super) const TOWARDS_ZERO: u32 = 1;

pub(super) const PCREL_HI20: u32 = 23;
pub(super) const PCREL_LO12_I: RelocationKind = RelocationKind(24);
pub(super) const PCREL_LO12_S: RelocationKind = RelocationKind(25);
pub(super) const CALL_PLT: RelocationKind = RelocationKind(19);

pub(super) const fn bits(opcode: u32, funct3: u32, funct7: u32) -> u32 {
    opcode | funct3 << 12 | funct7 << 25
}

pub(super) const fn r_type(opcode: u32, funct3: u32, funct7: u32) -> Format {
    word(bits(opcode, funct3, funct7), &[RD, RS1, RS2])
}

pub(super) const fn i_type(opcode: u32, funct3: u32) -> Format {
    word(bits(opcode, funct3, 0), &[RD, RS1, I_IMM])
}

/// An R-type instruction that has a word form.
pub(super) const fn r_sized(funct3: u32, funct7: u32) -> Format {
    sized(bits(OP_32, funct3, funct7), bits(OP, funct3, funct7), &[RD, RS1, RS2])
}

/// An I-type instruction that has a word form. `upper` is the fixed part of its immediate.
pub(super) const fn i_sized(funct3: u32, upper: u32) -> Format {
    let function = funct3 << 12 | upper << 20;
    sized(OP_IMM_32 | function, OP_IMM | function, &[RD, RS1, I_IMM])
}

/// An I-type instruction whose immediate is fixed.
pub(super) const fn unary(opcode: u32, funct3: u32, immediate: u32) -> Format {
    word(opcode | funct3 << 12 | immediate << 20, &[RD, RS1])
}

/// A float instruction, in which one bit selects a double. `variant` stands where `rs2` would.
pub(super) const fn float(
    funct5: u32,
    funct3: u32,
    variant: u32,
    places: &'static [Place],
) -> Format {
    let single = bits(OP_FP, funct3, funct5 << 2) | variant << 20;
    sized(single, single | 1 << 25, places)
}

/// An atomic instruction that both acquires and releases.
pub(super) const fn atomic(funct5: u32, places: &'static [Place]) -> Format {
    sized(bits(AMO, 2, funct5 << 2 | 3), bits(AMO, 3, funct5 << 2 | 3), places)
}

/// An atomic instruction whose last operand says whether it acquires and releases.
pub(super) const fn ordered(funct5: u32, places: &'static [Place]) -> Format {
    sized(bits(AMO, 2, funct5 << 2), bits(AMO, 3, funct5 << 2), places)
}

/// An instruction whose operands spell out its fields, and which is never compressed.
pub(super) fn encode_fields(
    asm: &mut Assembler,
    instruction: Instruction,
    places: &'static [Place],
) {
    word(0, places).word().emit(asm, instruction, 0);
}

pub(super) const fn access(opcode: u32, width: u32) -> Format {
    Format::Custom(encode_access, [bits(opcode, width, 0), 0])
}

/// An `auipc` under the given relocation, and an I-type instruction that completes it.
pub(super) const fn pc_relative(relocation: u32, second: u32) -> Format {
    Format::Custom(
        |asm, pair, [relocation, second]| {
            let to = pair.register(0);
            encode_pair(asm, pair, to, relocation, second | number(RD, to));
        },
        [relocation, second],
    )
}

/// An `auipc` into register `through`, and a `jalr` that links in register `link`.
pub(super) const fn far_call(through: u32, link: u32) -> Format {
    Format::Custom(
        |asm, call, words| {
            asm.begin(call);
            asm.relocate(CALL_PLT, call.memory(0).anchor(), 0);
            words.into_iter().for_each(|word| asm.bytes(word.into(), 4));
        },
        [AUIPC | through << 7, JALR | through << 15 | link << 7],
    )
}

pub(super) fn number(place: Place, register: Register) -> u32 {
    place(register.number().into(), 0)
}

#[inline(always)]
pub(super) fn encode(format: &Format, asm: &mut Assembler, instruction: Instruction) {
    match format {
        Format::Word(word) if word.relocation.is_none() => {
            put(asm, instruction, word.assemble(instruction, 0));
        }
        format => format.encode(asm, instruction),
    }
}

fn put(asm: &mut Assembler, instruction: Instruction, bits: u32) {
    asm.begin(instruction);
    match compress(bits) {
        Some(short) => asm.bytes(short.into(), 2),
        None => asm.bytes(bits.into(), 4),
    }
}

/// Splits a number into the operand of a `lui` or `auipc` and the signed 12 bits that complete it.
pub(super) fn split(number: i64) -> (i64, i64) {
    ((number + 0x800) >> 12 & 0xfffff, (number << 52) >> 52)
}

/// An address has no index.
fn encode_access(asm: &mut Assembler, access: Instruction, [bits, _]: [u32; 2]) {
    let (data, address, opcode) = (access.register(0), access.memory(1), bits & 0x7f);
    let is_store = matches!(opcode, STORE | STORE_FP);
    let (bits, offset) =
        (bits | number(if is_store { RS2 } else { RD }, data), address.displacement.into());
    match address.base {
        Base::Anchor(_) | Base::Zero => {
            encode_pair(asm, access, if opcode == LOAD { data } else { SCRATCH }, PCREL_HI20, bits);
        }
        Base::Register(base) if is_signed::<12>(offset, 0) => {
            let offset = if is_store { S_IMM(offset, 0) } else { I_IMM(offset, 0) };
            put(asm, access, bits | number(RS1, base) | offset);
        }
        Base::Register(base) => {
            let (upper, lower) = split(offset);
            emit!(asm, Opcode::lui, 0; SCRATCH, upper);
            emit!(asm, Opcode::add, 64; SCRATCH, SCRATCH, base);
            emit!(asm, access.row, access.size; data, Memory::at(SCRATCH, lower as i32));
        }
    }
}

/// The second instruction's relocation names the first, from which the linker finds the symbol.
fn encode_pair(
    asm: &mut Assembler,
    pair: Instruction,
    through: Register,
    relocation: u32,
    second: u32,
) {
    let (symbol, first) = (pair.memory(1), asm.label_here());
    asm.begin(pair);
    asm.relocate(RelocationKind(relocation), symbol.anchor(), symbol.displacement.into());
    asm.bytes((AUIPC | number(RD, through)).into(), 4);
    let is_store = matches!(second & 0x7f, STORE | STORE_FP);
    asm.relocate(if is_store { PCREL_LO12_S } else { PCREL_LO12_I }, Anchor::Label(first), 0);
    asm.bytes((second | number(RS1, through)).into(), 4);
}

/// Puts an address in a register, which is written only by the last instruction.
pub(super) fn compute_address(asm: &mut Assembler, to: Register, address: Memory) {
    let offset = i64::from(address.displacement);
    match address.base {
        Base::Anchor(_) | Base::Zero => emit!(asm, Opcode::lla, 0; to, address),
        Base::Register(base) if is_signed::<12>(offset, 0) => {
            emit!(asm, Opcode::addi, 64; to, base, offset)
        }
        Base::Register(base) => {
            load_constant(asm, SCRATCH, offset);
            emit!(asm, Opcode::add, 64; to, base, SCRATCH);
        }
    }
}

/// Makes a signed 32-bit constant.
pub(super) fn load_constant(asm: &mut Assembler, to: Register, constant: i64) {
    let (upper, lower) = split(constant);
    if upper == 0 {
        return emit!(asm, Opcode::addi, 64; to, ZERO, lower);
    }
    emit!(asm, Opcode::lui, 0; to, upper);
    if lower != 0 {
        emit!(asm, Opcode::addi, 32; to, to, lower);
    }
}
