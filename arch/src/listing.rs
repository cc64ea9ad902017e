//! The assembly text of a function, in the GNU assembler's syntax.
//!
//! It is written as the bytes are encoded, from the rows' templates, so the two cannot drift apart.

use crate::{Anchor, Instruction, Label, Machine, Memory, Operand};
use std::sync::Arc;

/// Collects the text of one function.
pub struct Listing {
    /// How each symbol is written, by its number.
    symbols: Arc<[String]>,
    /// What tells this function's labels from those of others.
    function: usize,
    /// The text, cut at the holes that branches left and where its [tag](Self::tag) changes.
    pieces: Vec<(Option<u32>, String)>,
    /// The piece that each hole ends.
    holes: Vec<usize>,
    current: usize,
    /// Where in the current piece the last instruction starts.
    last_start: usize,
}

/// One `{index:style}` of a row's syntax, for its machine to print.
pub struct Field<'a> {
    /// The instruction that it is part of.
    pub instruction: Instruction<'a>,
    /// The operand that it names, if it names one.
    pub operand: Option<Operand>,
    /// What follows the colon.
    pub style: &'a str,
    /// What knows the names of anchors.
    pub listing: &'a Listing,
}

impl Listing {
    /// An empty listing for the function of this number.
    pub fn new(symbols: Arc<[String]>, function: usize) -> Listing {
        let (pieces, holes) = (vec![Default::default()], Vec::new());
        Listing { symbols, function, pieces, holes, current: 0, last_start: 0 }
    }

    /// How an anchor is written.
    pub fn name(&self, anchor: Anchor) -> String {
        match anchor {
            Anchor::Symbol(number) => self.symbols[number as usize].clone(),
            Anchor::Pool => format!(".Lpool{}", self.function),
            Anchor::Label(label) => format!(".L{}_{}", self.function, label.0),
            Anchor::Linker(name) => name.to_string(),
        }
    }

    /// How an address that is an anchor is written, with `suffix` between the name and the addend.
    pub fn expression(&self, address: &Memory, suffix: &str) -> String {
        let name = self.name(address.anchor());
        match address.displacement {
            0 => format!("{name}{suffix}"),
            displacement => format!("{name}{suffix}{displacement:+}"),
        }
    }

    /// Adds a line, such as a directive.
    pub fn line(&mut self, line: &str) {
        self.pieces[self.current].1.extend(["\t", line, "\n"]);
    }

    /// All the text, once the assembler has finished.
    pub fn text(&self) -> String {
        self.pieces.iter().map(|(_, text)| text.as_str()).collect()
    }

    /// Gives the lines that follow a number of the caller's choice.
    pub fn tag(&mut self, tag: Option<u32>) {
        self.current = self.pieces.len();
        self.pieces.push((tag, String::new()));
    }

    /// Each line with its tag, once the assembler has finished.
    pub fn tagged_lines(&self) -> impl Iterator<Item = (Option<u32>, &str)> {
        self.pieces.iter().flat_map(|(tag, text)| text.lines().map(|line| (*tag, line)))
    }

    pub(crate) fn label(&mut self, label: Label) {
        let name = self.name(Anchor::Label(label));
        self.pieces[self.current].1.extend([&name, ":\n"]);
    }

    pub(crate) fn label_last(&mut self, label: Label) {
        let line = self.name(Anchor::Label(label)) + ":\n";
        self.pieces[self.current].1.insert_str(self.last_start, &line);
    }

    pub(crate) fn leave_hole(&mut self) {
        self.holes.push(self.current);
        self.tag(self.pieces[self.current].0);
    }

    pub(crate) fn fill_hole(&mut self, hole: usize) {
        self.current = self.holes[hole];
    }

    #[cold]
    pub(crate) fn instruction(&mut self, machine: &Machine, instruction: Instruction) {
        let mut parts = machine.row(instruction.row).syntax.split(['{', '}']);
        let mut line = String::new();
        while let Some(literal) = parts.next() {
            line += literal;
            let Some(field) = parts.next() else { break };
            let (index, style) = field.split_once(':').unwrap_or((field, ""));
            line += &match index.parse().ok().map(|index: usize| instruction.operands[index]) {
                Some(Operand::Label(label)) => self.name(Anchor::Label(label)),
                Some(Operand::Distance(bytes)) => format!(".{bytes:+}"),
                operand => (machine.print)(Field { instruction, operand, style, listing: self }),
            };
        }
        self.last_start = self.pieces[self.current].1.len();
        self.line(&line);
    }
}
