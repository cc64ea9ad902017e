//! The x86-64 encoder.
//!
//! Nearly every instruction is one format: prefixes, an opcode, a ModRM byte with its address, and
//! an immediate. A row's [`Encoding`] says which operand goes where. Where an instruction has
//! several encodings this picks the one that assemblers do, which is the shortest.

use super::table::Opcode;
use super::{PC32, PLT32, RAX, RSP};
use crate::instruction::emit;
use crate::{Assembler, Base, Instruction, Memory, Operand, Reach, Register, RelocationKind};

pub(super) const EQUAL: i64 = 4;
pub(super) const NOT_EQUAL: i64 = 5;
const PARITY: i64 = 10;
pub(super) const GREATER: i64 = 15;
/// Not a condition code: equal, and no parity. Its negation follows it.
const ORDERED_EQUAL: i64 = 16;
const UNORDERED_OR_NOT_EQUAL: i64 = 17;

const JUMP_FORMS: [Reach; 2] = [Reach::new(2, 8, 2), Reach::new(5, 32, 5)];
const BRANCH_FORMS: [Reach; 2] = [Reach::new(2, 8, 2), Reach::new(6, 32, 6)];

/// How a row is encoded.
#[derive(Clone, Copy)]
pub(super) enum Format {
    General(Encoding),
    /// These bytes.
    Bytes(&'static [u8]),
    /// These bytes, then the distance to a function.
    Call(&'static [u8]),
    Jump,
    Branch,
    /// One instruction with an encoder of its own.
    Special(fn(&mut Assembler, Instruction)),
    /// Other instructions.
    Sequence(fn(&mut Assembler, Instruction)),
}

/// The fields of the general format. Operands are named by their place in the row.
#[derive(Clone, Copy)]
pub(super) struct Encoding {
    sizing: Sizing,
    prefix: u8,
    /// With the escape bytes before it.
    opcode: u32,
    /// An operand whose condition code is added to the opcode.
    plus: Option<u8>,
    reg: Reg,
    rm: Rm,
    /// Whether a register in the `rm` field is one byte wide whatever the size.
    is_byte_rm: bool,
    /// The last operand, if it is an immediate.
    immediate: Immediate,
    /// The opcode, without a ModRM byte, for when the operand is the accumulator.
    accumulator: Option<u8>,
    /// How an address that is a symbol is relocated.
    relocation: RelocationKind,
}

/// How an instruction's size shows in its encoding.
#[derive(Clone, Copy)]
enum Sizing {
    None,
    /// The opcode's lowest bit, the operand-size prefix, or REX.W.
    Int,
    /// The prefix of a scalar single or double.
    Float,
    /// The prefix of a packed double, or none.
    Packed,
    /// VEX.W, in a prefix that also names this operand.
    Vex(u8),
}

#[derive(Clone, Copy)]
enum Reg {
    Operand(u8),
    Digit(u8),
}

#[derive(Clone, Copy)]
enum Rm {
    None,
    Operand(u8),
    StackPointer,
    /// There is no ModRM byte: the opcode's low bits hold this operand.
    InOpcode(u8),
}

#[derive(Clone, Copy, PartialEq)]
enum Immediate {
    None,
    Byte,
    /// As wide as the operands, but at most four bytes.
    Sized,
    /// As `Sized`, or one byte under another opcode if it fits.
    Short,
    /// One byte, or none under another opcode if it is 1.
    Count,
    Quad,
}

const fn general(sizing: Sizing, opcode: u32) -> Format {
    Format::General(Encoding {
        sizing,
        prefix: 0,
        opcode,
        plus: None,
        reg: Reg::Digit(0),
        rm: Rm::None,
        is_byte_rm: false,
        immediate: Immediate::None,
        accumulator: None,
        relocation: PC32,
    })
}

pub(super) const fn plain(opcode: u32) -> Format {
    general(Sizing::None, opcode)
}

pub(super) const fn int(opcode: u32) -> Format {
    general(Sizing::Int, opcode)
}

pub(super) const fn float(opcode: u32) -> Format {
    general(Sizing::Float, opcode)
}

pub(super) const fn packed(opcode: u32) -> Format {
    general(Sizing::Packed, opcode)
}

/// An instruction on vectors of integers, with its first two operands in their usual fields.
pub(super) const fn sse(opcode: u32) -> Format {
    plain(opcode).prefix(0x66).reg(0).rm(1)
}

/// A shift of a vector by an immediate.
pub(super) const fn sse_shift(opcode: u32, digit: u8) -> Format {
    plain(opcode).prefix(0x66).digit(digit).rm(0).imm8()
}

pub(super) const fn vex(prefix: u8, opcode: u32, operand: u8) -> Format {
    general(Sizing::Vex(operand), opcode).prefix(prefix)
}

/// Declares the methods by which a row sets the fields of its [`Encoding`].
macro_rules! setters {
    ($($name:ident($($param:ident: $kind:ty)?) { $($field:ident: $value:expr),* })*) => {
        impl Format {$(
            pub(super) const fn $name(self $(, $param: $kind)?) -> Format {
                let Format::General(encoding) = self else { panic!("not the general format") };
                Format::General(Encoding { $($field: $value,)* ..encoding })
            }
        )*}
    };
}

setters! {
    prefix(byte: u8) { prefix: byte }
    plus(operand: u8) { plus: Some(operand) }
    reg(operand: u8) { reg: Reg::Operand(operand) }
    digit(digit: u8) { reg: Reg::Digit(digit) }
    rm(operand: u8) { rm: Rm::Operand(operand) }
    byte_rm(operand: u8) { rm: Rm::Operand(operand), is_byte_rm: true }
    rm_stack_pointer() { rm: Rm::StackPointer }
    in_opcode(operand: u8) { rm: Rm::InOpcode(operand) }
    imm() { immediate: Immediate::Sized }
    imm8() { immediate: Immediate::Byte }
    imm64() { immediate: Immediate::Quad }
    short_imm() { immediate: Immediate::Short }
    count() { immediate: Immediate::Count }
    or_accumulator(opcode: u8) { accumulator: Some(opcode) }
    through(kind: RelocationKind) { relocation: kind }
}

impl Format {
    /// The opcode, if this operand is the one that the ModRM byte can give an address to.
    pub(super) fn opcode_with_rm(&self, operand: usize) -> Option<u32> {
        match *self {
            Format::General(Encoding { rm: Rm::Operand(own), opcode, .. }) => {
                (usize::from(own) == operand).then_some(opcode)
            }
            _ => None,
        }
    }
}

/// Exchanges two registers, which has a short form if one is the accumulator. For two of those
/// it is `nop`, and so would not clear the upper half.
pub(super) fn exchange(asm: &mut Assembler, exchange: Instruction) {
    let format = match (exchange.register(0), exchange.register(1), exchange.size) {
        (RAX, RAX, 64) => plain(0x90),
        (_, _, 8) | (RAX, RAX, 32) => int(0x87).reg(0).rm(1),
        (RAX, ..) => int(0x90).in_opcode(1),
        (_, RAX, _) => int(0x90).in_opcode(0),
        _ => int(0x87).reg(0).rm(1),
    };
    if let Format::General(encoding) = &format {
        encode_general(asm, encoding, exchange);
    }
}

#[inline(always)]
pub(super) fn encode(format: &Format, asm: &mut Assembler, instruction: Instruction) {
    match format {
        Format::General(encoding) => {
            asm.begin(instruction);
            encode_general(asm, encoding, instruction);
        }
        Format::Bytes(bytes) => {
            asm.begin(instruction);
            bytes.iter().for_each(|&byte| asm.byte(byte));
        }
        Format::Call(bytes) => {
            asm.begin(instruction);
            bytes.iter().for_each(|&byte| asm.byte(byte));
            relative_field(asm, PLT32, &instruction.memory(0), 0);
        }
        Format::Jump => asm.branch(instruction, &JUMP_FORMS),
        Format::Branch => branch(asm, instruction),
        Format::Special(encode) => {
            asm.begin(instruction);
            encode(asm, instruction);
        }
        Format::Sequence(expand) => expand(asm, instruction),
    }
}

fn branch(asm: &mut Assembler, branch: Instruction) {
    let target = branch.label(1);
    match branch.immediate(0) {
        ORDERED_EQUAL => {
            let unordered = asm.new_label();
            emit!(asm, Opcode::jcc, 0; PARITY, unordered);
            emit!(asm, Opcode::jcc, 0; EQUAL, target);
            asm.bind(unordered);
        }
        UNORDERED_OR_NOT_EQUAL => {
            emit!(asm, Opcode::jcc, 0; NOT_EQUAL, target);
            emit!(asm, Opcode::jcc, 0; PARITY, target);
        }
        _ => asm.branch(branch, &BRANCH_FORMS),
    }
}

pub(super) fn encode_branch(asm: &mut Assembler, branch: Instruction, form: usize, distance: i32) {
    asm.begin(branch);
    let (opcode, opcode_length, field_length) = match (branch.operands[0], form) {
        (Operand::Immediate(condition), 0) => (0x70 + condition as u64, 1, 1),
        (Operand::Immediate(condition), _) => (0x800f + ((condition as u64) << 8), 2, 4),
        (_, 0) => (0xeb, 1, 1),
        _ => (0xe9, 1, 4),
    };
    asm.bytes(opcode, opcode_length);
    asm.bytes((distance - (opcode_length + field_length) as i32) as u64, field_length);
}

#[inline(always)]
fn encode_general(asm: &mut Assembler, encoding: &Encoding, instruction: Instruction) {
    let size = instruction.size;
    let number = |operand: u8| instruction.register(operand.into()).number();
    let mut opcode = encoding.opcode;
    let mut rm = match encoding.rm {
        Rm::Operand(operand) => Some(&instruction.operands[usize::from(operand)]),
        Rm::StackPointer => Some(&Operand::Register(RSP)),
        Rm::None | Rm::InOpcode(_) => None,
    };
    let reg = match encoding.reg {
        Reg::Operand(operand) => match (&instruction.operands[usize::from(operand)], rm) {
            // Only `rm` can name a spill, so the two change places, and the direction bit flips.
            (spill @ Operand::Memory(_), Some(Operand::Register(other))) => {
                (rm, opcode) = (Some(spill), opcode ^ 2);
                other.number()
            }
            _ => number(operand),
        },
        Reg::Digit(digit) => digit,
    };

    let mut accumulator = encoding.accumulator;
    let (immediate, immediate_length) = match encoding.immediate {
        Immediate::None => (0, 0),
        kind => {
            let value = instruction.immediate(instruction.operands.len() - 1);
            let length = match kind {
                Immediate::Short if size > 8 && i8::try_from(value).is_ok() => {
                    opcode |= 2;
                    1
                }
                Immediate::Count if value == 1 => {
                    opcode |= 0x10;
                    0
                }
                Immediate::Byte | Immediate::Count => 1,
                Immediate::Quad => 8,
                _ => usize::from(size.min(32) / 8),
            };
            // Each of the eight operations under this opcode has a form for the accumulator.
            accumulator = accumulator.or((opcode == 0x81).then_some(reg << 3 | 5));
            (value, length)
        }
    };
    if let Some(short) = accumulator.filter(|_| matches!(rm, Some(&Operand::Register(RAX)))) {
        (opcode, rm) = (short.into(), None);
    }
    if let Some(operand) = encoding.plus {
        opcode += instruction.immediate(operand.into()) as u32;
    }

    // Without a REX prefix, byte registers 4 to 7 would be ah, ch, dh and bh.
    let is_byte = size == 8;
    let mut needs_rex = is_byte && matches!(encoding.reg, Reg::Operand(_)) && (4..8).contains(&reg);
    let mut rex = (reg & 8) >> 1;
    match (rm, encoding.rm) {
        (Some(Operand::Register(register)), _) => {
            rex |= register.number() >> 3 & 1;
            needs_rex |= (is_byte || encoding.is_byte_rm) && (4..8).contains(&register.number());
        }
        (Some(Operand::Memory(address)), _) => rex |= address_rex(address),
        (_, Rm::InOpcode(operand)) => {
            rex |= number(operand) >> 3 & 1;
            needs_rex |= is_byte && (4..8).contains(&number(operand));
            opcode += u32::from(number(operand) & 7);
        }
        _ => {}
    }

    let mut prefix = encoding.prefix;
    match (encoding.sizing, size) {
        (Sizing::Int, 8) => opcode &= !1,
        (Sizing::Int, 16) | (Sizing::Packed, 64) => asm.byte(0x66),
        (Sizing::Int | Sizing::Vex(_), 64) => rex |= 8,
        (Sizing::Float, _) => prefix = if size == 32 { 0xf3 } else { 0xf2 },
        _ => {}
    }
    if let Sizing::Vex(operand) = encoding.sizing {
        vex_prefix(asm, prefix, opcode, rex, number(operand));
    } else {
        if prefix != 0 {
            asm.byte(prefix);
        }
        asm.bytes((0x40 | rex).into(), usize::from((rex != 0) | needs_rex));
        if opcode > 0xff {
            asm.byte(0x0f);
            if opcode > 0xffff {
                asm.byte((opcode >> 8) as u8);
            }
        }
    }
    asm.byte(opcode as u8);
    match rm {
        Some(Operand::Register(register)) => asm.byte(mod_rm(3, reg, register.number())),
        Some(Operand::Memory(address)) => {
            encode_address(asm, reg, address, encoding.relocation, immediate_length);
        }
        _ => {}
    }
    if encoding.immediate != Immediate::None {
        asm.bytes(immediate as u64, immediate_length);
    }
}

/// The three-byte form, which every opcode outside the first escape map needs.
fn vex_prefix(asm: &mut Assembler, prefix: u8, opcode: u32, rex: u8, extra_register: u8) {
    let map = if opcode >> 8 == 0x0f38 { 2 } else { 3 };
    let implied = [0, 0x66, 0xf3, 0xf2].iter().position(|&byte| byte == prefix).unwrap_or(0);
    asm.byte(0xc4);
    asm.byte(!rex << 5 | map);
    asm.byte((rex >> 3) << 7 | (!extra_register & 15) << 3 | implied as u8);
}

/// A ModRM byte, or a SIB byte, which has the same three fields.
pub(super) fn mod_rm(mode: u8, reg: u8, rm: u8) -> u8 {
    mode << 6 | (reg & 7) << 3 | rm & 7
}

fn address_rex(address: &Memory) -> u8 {
    let index = address.index.map_or(0, |index| (index.number() >> 3) << 1);
    match address.base {
        Base::Register(base) => index | base.number() >> 3,
        _ => index,
    }
}

/// The `rm` value that announces a SIB byte, and the index value that means none.
pub(super) const SIB: u8 = 4;
/// The `rm` value that, without a displacement, means the instruction pointer.
const RELATIVE: u8 = 5;

fn encode_address(
    asm: &mut Assembler,
    reg: u8,
    address: &Memory,
    relocation: RelocationKind,
    bytes_after: usize,
) {
    let Base::Register(base) = address.base else {
        if address.base == Base::Zero {
            return absolute_address(asm, reg, address);
        }
        asm.byte(mod_rm(0, reg, RELATIVE));
        return relative_field(asm, relocation, address, bytes_after);
    };
    let base = base.number() & 7;
    // Addresses vary too much for branches on their shape to be predicted.
    let is_displaced = (address.displacement != 0) | (base == RELATIVE);
    let mode = u8::from(is_displaced) + u8::from(i8::try_from(address.displacement).is_err());
    let has_sib = address.index.is_some() | (base == SIB);
    let first = mod_rm(mode, reg, if has_sib { SIB } else { base });
    let sib = mod_rm(address.scale, address.index.map_or(SIB, Register::number), base);
    asm.bytes(u16::from_le_bytes([first, sib]).into(), 1 + usize::from(has_sib));
    asm.bytes(address.displacement as u64, [0, 1, 4][usize::from(mode)]);
}

/// In a SIB byte, the number that otherwise means the instruction pointer means no base.
#[cold]
fn absolute_address(asm: &mut Assembler, reg: u8, address: &Memory) {
    asm.byte(mod_rm(0, reg, SIB));
    asm.byte(mod_rm(address.scale, address.index.map_or(SIB, Register::number), RELATIVE));
    asm.bytes(address.displacement as u64, 4);
}

/// Four bytes for the distance to an anchor from the end of the instruction.
fn relative_field(asm: &mut Assembler, kind: RelocationKind, to: &Memory, bytes_after: usize) {
    asm.relocate(kind, to.anchor(), i64::from(to.displacement) - 4 - bytes_after as i64);
    asm.bytes(0, 4);
}
