//! The directives that make sense within a function: data, alignment and the choice of syntax.

use super::cursor::Cursor;
use super::quoted;
use super::statements::{operands_of, split_mnemonic, string_length};
use crate::{Assembler, ObjectFormat};

/// The greatest alignment, which is a page.
const MAX_ALIGNMENT: i64 = 4096;
/// The most bytes of data and padding in one text.
const MAX_DATA: usize = 1 << 20;
/// The one byte that alignment may be asked to pad with, which is the `nop` of x86-64.
const NOP: i64 = 0x90;

/// What directives have done to the text so far.
pub(super) struct State {
    pub is_intel: bool,
    /// The bytes of data, and of padding at its longest.
    total: usize,
    /// The bytes of data since the last alignment that suits an instruction.
    unaligned: usize,
}

impl State {
    pub fn new(is_intel: bool) -> State {
        State { is_intel, total: 0, unaligned: 0 }
    }

    pub fn check_aligned(&self, asm: &Assembler) -> Result<(), String> {
        let unit = asm.machine().syntax.unit;
        match self.unaligned % unit {
            0 => Ok(()),
            _ => Err(format!("its data must leave instructions aligned to {unit} bytes")),
        }
    }

    /// Obeys a statement if it is a directive, and says whether it is. RISC-V's `.insn` is a row.
    pub fn directive(&mut self, asm: &mut Assembler, statement: &str) -> Result<bool, String> {
        let (name, text) = split_mnemonic(statement);
        if !name.starts_with('.') || name == ".insn" {
            return Ok(false);
        }
        let machine = asm.machine();
        let counts_bytes = machine.syntax.unit == 1 && machine.object.format != ObjectFormat::MachO;
        let is_done = match name.to_ascii_lowercase().as_str() {
            ".byte" => self.numbers(asm, text, 1),
            ".2byte" | ".short" | ".hword" | ".half" | ".value" => self.numbers(asm, text, 2),
            ".4byte" | ".long" | ".int" | ".inst" => self.numbers(asm, text, 4),
            ".8byte" | ".quad" | ".dword" | ".xword" => self.numbers(asm, text, 8),
            ".word" => self.numbers(asm, text, machine.syntax.word),
            ".ascii" => string(text).and_then(|bytes| self.data(asm, &bytes)),
            ".asciz" | ".string" => {
                string(text).and_then(|it| self.data(asm, &[it, vec![0]].concat()))
            }
            ".zero" | ".skip" | ".space" => self.space(asm, text),
            ".balign" => self.align(asm, text, Some),
            ".align" if counts_bytes => self.align(asm, text, Some),
            ".p2align" | ".align" => {
                self.align(asm, text, |bits| 1i64.checked_shl(bits.try_into().ok()?))
            }
            ".intel_syntax" => (text == "noprefix").then(|| self.is_intel = true),
            ".att_syntax" => matches!(text, "" | "prefix").then(|| self.is_intel = false),
            // Every row may be used, whatever the processor.
            ".arch" | ".arch_extension" | ".cpu" | ".machine" => Some(()),
            ".option" => (!matches!(text, "norvc" | "exact") && !text.contains("-c")).then_some(()),
            _ => return Err(format!("the directive {} is not supported", quoted(name))),
        };
        match is_done {
            _ if self.total > MAX_DATA => Err(format!("it has more than {MAX_DATA} bytes of data")),
            Some(()) => Ok(true),
            None => Err(format!("{} has operands that are not supported", quoted(statement))),
        }
    }

    fn numbers(&mut self, asm: &mut Assembler, text: &str, size: usize) -> Option<()> {
        let mut bytes = Vec::new();
        for operand in operands_of(text) {
            let fits = |&number: &i64| (-1..=1).contains(&(number >> (8 * size - 1)));
            bytes.extend_from_slice(&number(operand).filter(fits)?.to_le_bytes()[..size]);
        }
        self.data(asm, &bytes)
    }

    fn space(&mut self, asm: &mut Assembler, text: &str) -> Option<()> {
        let (length, fill) = match operands_of(text)[..] {
            [length] => (number(length)?, 0),
            [length, fill] => (number(length)?, number(fill)?.try_into().ok()?),
            _ => return None,
        };
        self.data(asm, &vec![fill; usize::try_from(length).ok()?.min(MAX_DATA + 1)])
    }

    fn data(&mut self, asm: &mut Assembler, bytes: &[u8]) -> Option<()> {
        self.total += bytes.len();
        self.unaligned += bytes.len();
        bytes.iter().for_each(|&byte| asm.byte(byte));
        if let Some(listing) = asm.listing.as_mut().filter(|_| !bytes.is_empty()) {
            let bytes: Vec<_> = bytes.iter().map(|byte| format!("{byte:#04x}")).collect();
            listing.line(&format!(".byte {}", bytes.join(", ")));
        }
        Some(())
    }

    /// Takes an alignment, and perhaps a byte to pad with and the most bytes to spend.
    fn align(
        &mut self,
        asm: &mut Assembler,
        text: &str,
        in_bytes: fn(i64) -> Option<i64>,
    ) -> Option<()> {
        let (operands, unit) = (operands_of(text), asm.machine().syntax.unit);
        let optional = |index: usize, default| match operands.get(index) {
            None | Some(&"") => Some(default),
            Some(text) => number(text),
        };
        let alignment = in_bytes(number(operands.first()?)?)?;
        let is_sound = (1..=MAX_ALIGNMENT).contains(&alignment) && alignment.count_ones() == 1;
        (is_sound && operands.len() <= 3 && optional(1, NOP)? == NOP).then_some(())?;
        let most = optional(2, alignment).filter(|&most| most > 0)?.min(alignment - 1);
        if alignment as usize >= unit && most == alignment - 1 {
            self.unaligned = 0;
        }
        // Padding that may be left out, or is too short, must not decide whether instructions are aligned.
        self.unaligned.is_multiple_of(unit).then_some(())?;
        self.total += most as usize;
        asm.align(alignment as u16, most as u16);
        Some(())
    }
}

fn number(text: &str) -> Option<i64> {
    let text = text.replace('\t', " ");
    let mut cursor = Cursor::plain(&text);
    cursor.number().filter(|_| cursor.rest.is_empty())
}

/// The bytes of one string in quotes.
fn string(text: &str) -> Option<Vec<u8>> {
    let inside =
        text.strip_prefix('"')?.strip_suffix('"').filter(|_| string_length(text) == text.len())?;
    let (mut bytes, mut rest) = (Vec::new(), inside);
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        let (start, radix, most) = if escape.starts_with('x') { (1, 16, 2) } else { (0, 8, 3) };
        let digits = escape[start..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
        bytes.push(match digits {
            0 => b"\n\t\r\\\""["ntr\\\"".find(escape.chars().next()?)?],
            _ => u8::from_str_radix(&escape[start..start + digits], radix).ok()?,
        });
        rest = &escape[start + digits.max(1)..];
    }
    bytes.extend_from_slice(rest.as_bytes());
    Some(bytes)
}
