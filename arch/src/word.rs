//! The encoding that machines with 32-bit instructions share: fixed bits, and a field for each operand.
//!
//! A machine's formats are lists of such fields. Loads and stores have an encoder of their own on
//! each machine, because an address may first have to be brought within reach.

use crate::{Assembler, Instruction, Operand, Reach, RelocationKind, RowId};

/// Puts an operand's number in its place, given the instruction's size.
pub(crate) type Place = fn(i64, u8) -> u32;

/// The field of `WIDTH` bits that starts at bit `AT`.
pub(crate) fn field<const AT: u32, const WIDTH: u32>(number: i64, _: u8) -> u32 {
    (number as u32 & ((1 << WIDTH) - 1)) << AT
}

/// For an operand that the linker fills in, or that the opcode implies.
pub(crate) const UNSEEN: Place = |_, _| 0;

/// Whether a number is a signed immediate of `BITS` bits.
pub(crate) fn is_signed<const BITS: u32>(number: i64, _: u8) -> bool {
    number >> (BITS - 1) == number >> 63
}

/// Whether a number is an unsigned immediate of `BITS` bits.
pub(crate) fn is_unsigned<const BITS: u32>(number: i64, _: u8) -> bool {
    number >> BITS == 0
}

/// Whether a number is that of a bit in an operand of the instruction's size.
pub(crate) fn is_bit_number(number: i64, size: u8) -> bool {
    (0..size.into()).contains(&number)
}

/// One instruction word.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    /// Its bits with every field zero, at the sizes 8, 16, 32 and 64.
    pub bits: [u32; 4],
    pub places: &'static [Place],
    /// How the linker fills in its symbol, if it has one.
    pub relocation: Option<RelocationKind>,
}

impl Word {
    /// The bits of an instruction whose label, if it has one, is `distance` bytes away.
    #[inline(always)]
    pub fn assemble(&self, instruction: Instruction, distance: i32) -> u32 {
        let fixed = self.bits[instruction.size.max(8).ilog2() as usize - 3];
        self.places.iter().zip(instruction.operands).fold(fixed, |bits, (place, operand)| {
            let number = match *operand {
                Operand::Register(register) => register.number().into(),
                Operand::Immediate(number) => number,
                Operand::Memory(_) => 0,
                Operand::Label(_) => distance.into(),
                Operand::Distance(distance) => distance.into(),
            };
            bits | place(number, instruction.size)
        })
    }

    #[inline(always)]
    pub fn emit(&self, asm: &mut Assembler, instruction: Instruction, distance: i32) {
        asm.begin(instruction);
        if let Some(kind) = self.relocation {
            let symbol = instruction.memory(instruction.operands.len() - 1);
            asm.relocate(kind, symbol.anchor(), symbol.displacement.into());
        }
        asm.bytes(self.assemble(instruction, distance).into(), 4);
    }
}

/// How a row is encoded.
#[derive(Clone, Copy)]
pub(crate) enum Format {
    Word(Word),
    /// A word whose last operand is a label, with the forms that it can take.
    Branch(Word, &'static [Reach]),
    /// An encoder, and two numbers that tell it which instruction this is.
    Custom(fn(&mut Assembler, Instruction, [u32; 2]), [u32; 2]),
    /// Other instructions.
    Sequence(fn(&mut Assembler, Instruction)),
}

/// A word that has no sizes.
pub(crate) const fn word(bits: u32, places: &'static [Place]) -> Format {
    sized(bits, bits, places)
}

/// A word with its bits at size 32 and at size 64.
pub(crate) const fn sized(narrow: u32, wide: u32, places: &'static [Place]) -> Format {
    by_size([narrow, narrow, narrow, wide], places)
}

pub(crate) const fn by_size(bits: [u32; 4], places: &'static [Place]) -> Format {
    Format::Word(Word { bits, places, relocation: None })
}

impl Format {
    pub const fn word(self) -> Word {
        let (Format::Word(word) | Format::Branch(word, _)) = self else { panic!("not one word") };
        word
    }

    /// This word, whose last operand is a symbol that the relocation of this number fills in.
    pub const fn relocated(self, kind: u32) -> Format {
        Format::Word(Word { relocation: Some(RelocationKind(kind)), ..self.word() })
    }

    /// This word, as a branch.
    pub const fn reaching(self, forms: &'static [Reach]) -> Format {
        Format::Branch(self.word(), forms)
    }

    #[inline(always)]
    pub fn encode(&self, asm: &mut Assembler, instruction: Instruction) {
        match self {
            Format::Word(word) => word.emit(asm, instruction, 0),
            Format::Branch(_, forms) => asm.branch(instruction, forms),
            Format::Custom(encode, bits) => encode(asm, instruction, *bits),
            Format::Sequence(expand) => expand(asm, instruction),
        }
    }
}

/// The operands of the opposite of a branch whose condition comes first, going `distance` bytes on.
pub(crate) fn opposite(branch: Instruction, distance: i32) -> Vec<Operand> {
    let mut operands = branch.operands.to_vec();
    operands[0] = Operand::Immediate(branch.immediate(0) ^ 1);
    operands[branch.operands.len() - 1] = Operand::Distance(distance);
    operands
}

/// Encodes a branch in form 0, as it is, or in form 1, as its opposite over a `jump`.
pub(crate) fn encode_branch(
    asm: &mut Assembler,
    (formats, jump): (&[Format], RowId),
    branch: Instruction,
    form: usize,
    distance: i32,
) {
    let word = formats[branch.row.index()].word();
    if form == 0 {
        return word.emit(asm, branch, distance);
    }
    word.emit(asm, Instruction { operands: &opposite(branch, 8), ..branch }, 0);
    let label = &branch.operands[branch.operands.len() - 1..];
    formats[jump.index()].word().emit(
        asm,
        Instruction { row: jump, size: 0, operands: label },
        distance - 4,
    );
}

/// Pads with zeros up to the next instruction, and then with a `nop` of `size` bytes.
pub(crate) fn pad(asm: &mut Assembler, length: usize, nop: u64, size: usize) {
    asm.bytes(0, length % size);
    (0..length / size).for_each(|_| asm.bytes(nop, size));
}
