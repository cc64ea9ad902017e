//! The assembler of inline assembly, whose grammar is the rows' own assembly text.
//!
//! An instruction is whichever row would be listed as it is written, so a row that is added to a
//! table can be used at once. A machine adds only its [`Syntax`]: how registers and addresses are
//! read, and the other ways in which people spell what its rows say.
//!
//! | Module | Job |
//! |---|---|
//! | `statements` | Cuts text into labels and statements |
//! | `cursor` | Reads names, expressions and symbols |
//! | `rows` | Matches a statement with the text of a row |
//! | `aliases` | Rewrites a statement that no row matches |
//! | `directives` | Data and alignment |
//! | `operands` | What constraints ask for, and what stands in for an operand |

mod aliases;
mod cursor;
mod directives;
mod operands;
mod rows;
mod statements;

pub(crate) use cursor::Cursor;
pub use operands::*;
pub(crate) use statements::{operands_of, split_mnemonic};

use crate::{Anchor, Assembler, Class, Instruction, Memory, Operand, Register, RowId};
use aliases::Resolver;
use rows::Matched;
use statements::{Item, Labels};

/// How one machine's assembly is written, beyond what its rows say.
pub struct Syntax {
    /// What starts a comment that runs to the end of its line.
    pub(crate) comments: &'static [&'static str],
    /// What a number starts with as an operand. A `#` may be left out.
    pub(crate) immediate: &'static str,
    /// The register of a name in lower case. The class is that of a bare number.
    pub(crate) register: fn(&str, Class) -> Option<Register>,
    /// Whether a register may be written in the first way where it is printed in the second.
    pub(crate) is_spelling: fn(&str, &str) -> bool,
    /// The number that a name in lower case stands for, in a field of the given style.
    pub(crate) constant: fn(&str, &str) -> Option<i64>,
    /// Reads an address for a field of this style, in an instruction whose operands are not yet known.
    pub(crate) address: fn(&mut Cursor, &str, Instruction) -> Option<Memory>,
    /// Whether a row's register operand may be an address instead.
    pub takes_memory: fn(RowId, usize) -> bool,
    /// Whether an instruction whose operands each fit can be encoded as a whole.
    pub(crate) permits: fn(Instruction) -> bool,
    /// The text of those sequences that assemblers know as one instruction.
    pub(crate) macros: &'static [(&'static str, RowId)],
    /// Turns a mnemonic and its operands into the usual spelling, which may be several statements.
    pub(crate) respell: fn(&str, &str) -> String,
    /// Statements, each with what it stands for. `{1}` is any text, and `{#1}` a number.
    pub(crate) aliases: &'static [(&'static str, &'static str)],
    /// The endings of a mnemonic that may be left out where only one fits.
    pub(crate) suffixes: &'static [&'static str],
    /// Turns a statement in Intel's syntax into ours, with the suffix that its operands suggest.
    pub(crate) from_intel: Option<FromIntel>,
    /// The directive that lets an assembler take the rows which need a feature.
    pub(crate) all_features: &'static str,
    /// The least size of arithmetic. A row's smaller size is that of its memory, and its numbers do not wrap.
    pub(crate) narrowest: u8,
    /// The size of a `.word`.
    pub(crate) word: usize,
    /// What every instruction is aligned to.
    pub(crate) unit: usize,
    /// How operands are placed and written.
    pub operands: OperandRules,
}

type FromIntel = fn(&str) -> Option<(String, &'static str)>;

/// Finds the number of the symbol that a name stands for.
pub type Symbols<'a> = &'a dyn Fn(&str) -> Option<u32>;

/// Appends the code of `text`, whose labels are its own, or says what is wrong with it.
pub fn assemble(
    asm: &mut Assembler,
    text: &str,
    is_intel: bool,
    symbols: Symbols,
) -> Result<(), String> {
    let machine = asm.machine();
    let lines = statements::without_comments(text, machine.syntax.comments);
    let items = statements::items(&lines);
    let labels = Labels::new(&items, asm)?;
    let mut state = directives::State::new(is_intel);
    for (index, &item) in items.iter().enumerate() {
        let statement = match item {
            Item::Label(_) => {
                asm.bind(labels.at(index));
                continue;
            }
            Item::Statement(statement) if state.directive(asm, statement)? => continue,
            Item::Statement(statement) => statement,
        };
        state.check_aligned(asm)?;
        let here = statements::names_here(statement).then(|| asm.label_here());
        let anchors = |name: &str| {
            let label = if name == "." { here } else { labels.find(name, index) };
            label.map(Anchor::Label).or_else(|| symbols(name).map(Anchor::Symbol))
        };
        for instruction in Resolver::new(machine, &anchors).read(statement, state.is_intel)? {
            if !emit(asm, &instruction) {
                return Err(format!(
                    "no one instruction reaches the address in {}",
                    quoted(statement)
                ));
            }
        }
    }
    state.check_aligned(asm)
}

/// Says whether the encoder did without its own register, which the text around may be using.
fn emit(asm: &mut Assembler, Matched { row, size, operands }: &Matched) -> bool {
    let (machine, start) = (asm.machine(), asm.here());
    if let Some(listing) = &mut asm.listing
        && machine.row(*row).features != 0
        && !machine.syntax.all_features.is_empty()
    {
        listing.line(machine.syntax.all_features);
    }
    asm.emit(Instruction { row: *row, size: *size, operands });
    asm.last_start() == start || !operands.iter().any(|each| matches!(each, Operand::Memory(_)))
}

/// Some of a user's text, for a message.
pub fn quoted(text: &str) -> String {
    const MAX_LENGTH: usize = 80;
    let shown = text.chars().take(MAX_LENGTH).map(|c| if c.is_control() { ' ' } else { c });
    format!("`{}`", shown.collect::<String>())
}

/// The number in a name such as `x12`, if it is below `count`.
pub(crate) fn numbered(name: &str, prefix: &str, count: u8) -> Option<u8> {
    let digits = name.strip_prefix(prefix)?;
    digits.parse().ok().filter(|&number: &u8| number < count && number.to_string() == digits)
}

/// What a table of pairs has for a name.
pub(crate) fn look_up<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(each, _)| *each == name).map(|&(_, meaning)| meaning)
}
