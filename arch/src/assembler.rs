//! The code buffer of one function, and the one branch engine.
//!
//! A branch's length depends on the distance to its label, which depends on other branches. So a
//! branch is not encoded where it is emitted: it leaves a *hole* that takes no bytes yet. Whatever
//! refers to the code holds a [`Mark`], an offset together with the number of holes before it.
//!
//! [`Assembler::finish`] starts with every branch in its longest form and shortens those that then
//! reach. Distances only shrink, so the choices are valid after every round, and a fixed number of
//! rounds keeps the cost linear. Padding is a hole too, which counts at its longest until the branches
//! are settled. One copy then merges the bytes and the branches.

use crate::{Anchor, Instruction, Label, Listing, Machine, Operand, RowId};
use std::ops::Range;

/// Further rounds gain less than one byte in a thousand.
const SHORTENING_ROUNDS: usize = 3;

/// The boundary that the padding before a loop leads to, and the most bytes that are spent on it.
const LOOP_ALIGNMENT: u16 = 16;
const MAX_LOOP_PADDING: u16 = 10;

/// A place in the code that stays valid while branches change length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    offset: u32,
    holes_before: u32,
}

/// One form of a branch.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    /// Its length in bytes.
    pub bytes: u8,
    /// The least distance from its first byte to its label.
    pub min: i32,
    /// The greatest.
    pub max: i32,
}

impl Reach {
    /// A form whose signed field spans `bits` bits of distance, counted from `origin` bytes into it.
    pub const fn new(bytes: u8, bits: u32, origin: i32) -> Reach {
        let max = i32::MAX >> (32 - bits);
        Reach { bytes, min: -max - 1 + origin, max: max.saturating_add(origin) }
    }
}

/// How the linker fills in a field. The numbers are those of the machine's ELF supplement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RelocationKind(pub u32);

/// A field of the code that the linker fills in.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    /// Where the field is.
    pub at: Mark,
    /// How it is filled in.
    pub kind: RelocationKind,
    /// What it refers to.
    pub anchor: Anchor,
    /// What is added to that.
    pub addend: i64,
}

/// A function is longer than its machine's longest branch can span.
#[derive(Clone, Copy, Debug)]
pub struct OutOfReach;

#[derive(Clone)]
struct Hole {
    offset: u32,
    row: RowId,
    size: u8,
    operands: Range<u32>,
    label: Label,
    /// The forms from the shortest to the longest, and which is chosen. Padding has none.
    forms: &'static [Reach],
    form: u8,
    length: u16,
    /// For padding, the boundary that it leads to and the most bytes that are spent on it.
    padding: [u16; 2],
}

/// Encodes one function at a time, and keeps its memory for the next.
pub struct Assembler {
    machine: &'static Machine,
    bytes: Vec<u8>,
    spare_bytes: Vec<u8>,
    holes: Vec<Hole>,
    hole_operands: Vec<Operand>,
    /// How many bytes the holes before each one take, and then all of them.
    growth: Vec<u32>,
    labels: Vec<Mark>,
    relocations: Vec<Relocation>,
    last_start: Mark,
    alignment: u32,
    /// If set, it receives the text of every instruction.
    pub listing: Option<Listing>,
}

impl Assembler {
    /// An empty buffer.
    pub fn new(machine: &'static Machine) -> Assembler {
        Assembler {
            machine,
            bytes: Vec::new(),
            spare_bytes: Vec::new(),
            holes: Vec::new(),
            hole_operands: Vec::new(),
            growth: Vec::new(),
            labels: Vec::new(),
            relocations: Vec::new(),
            last_start: Mark::default(),
            alignment: machine.object.function_alignment,
            listing: None,
        }
    }

    /// For encoders: the machine, as the target's system uses it.
    pub fn machine(&self) -> &'static Machine {
        self.machine
    }

    /// Starts a function whose labels below `label_count` the caller will bind.
    pub fn reset(&mut self, label_count: usize) {
        self.alignment = self.machine.object.function_alignment;
        self.bytes.clear();
        self.holes.clear();
        self.hole_operands.clear();
        self.relocations.clear();
        self.labels.clear();
        self.labels.resize(label_count, Mark::default());
    }

    /// Encodes an instruction, or the sequence that stands for it.
    #[inline]
    pub fn emit(&mut self, instruction: Instruction) {
        self.machine.encoders[instruction.row.index()](self, instruction);
    }

    /// For encoders: says that the bytes which follow are this one machine instruction.
    #[inline]
    pub fn begin(&mut self, instruction: Instruction) {
        self.last_start = self.here();
        if let Some(listing) = &mut self.listing {
            std::hint::cold_path();
            listing.instruction(self.machine, instruction);
        }
    }

    /// For encoders: appends a byte.
    #[inline]
    pub fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    /// For encoders: appends the lowest `count` bytes of `bits`, little-endian.
    #[inline]
    pub fn bytes(&mut self, bits: u64, count: usize) {
        let end = self.bytes.len() + count;
        self.bytes.extend_from_slice(&bits.to_le_bytes());
        self.bytes.truncate(end);
    }

    /// For encoders: has the linker fill in the field that is appended next.
    pub fn relocate(&mut self, kind: RelocationKind, anchor: Anchor, addend: i64) {
        self.relocations.push(Relocation { at: self.here(), kind, anchor, addend });
    }

    /// For encoders: leaves a hole for a branch, whose last operand is its label. The machine's
    /// `encode_branch` fills it with one of `forms`, which go from the shortest to the longest.
    pub fn branch(&mut self, branch: Instruction, forms: &'static [Reach]) {
        let first = self.hole_operands.len() as u32;
        self.hole_operands.extend_from_slice(branch.operands);
        self.leave_hole(Hole {
            offset: self.bytes.len() as u32,
            row: branch.row,
            size: branch.size,
            operands: first..self.hole_operands.len() as u32,
            label: branch.label(branch.operands.len() - 1),
            forms,
            form: forms.len() as u8 - 1,
            length: forms[forms.len() - 1].bytes.into(),
            padding: [0; 2],
        });
    }

    /// Aligns what follows for the top of a loop, on a machine where that pays.
    pub fn align_loop(&mut self) {
        if self.machine.aligns_loops {
            self.align(LOOP_ALIGNMENT, MAX_LOOP_PADDING);
        }
    }

    /// Aligns what follows to a power of two, unless that takes more than `most` bytes.
    pub(crate) fn align(&mut self, alignment: u16, most: u16) {
        self.alignment = self.alignment.max(alignment.into());
        self.leave_hole(Hole {
            offset: self.bytes.len() as u32,
            row: self.machine.jump,
            size: 0,
            operands: 0..0,
            label: Label(0),
            forms: &[],
            form: 0,
            length: most,
            padding: [alignment, most],
        });
    }

    /// What the start of the code must be aligned to.
    pub fn alignment(&self) -> u32 {
        self.alignment
    }

    /// Where the last machine instruction that is not a branch starts.
    pub(crate) fn last_start(&self) -> Mark {
        self.last_start
    }

    fn leave_hole(&mut self, hole: Hole) {
        self.holes.push(hole);
        if let Some(listing) = &mut self.listing {
            listing.leave_hole();
        }
    }

    /// The end of the code so far.
    #[inline]
    pub fn here(&self) -> Mark {
        Mark { offset: self.bytes.len() as u32, holes_before: self.holes.len() as u32 }
    }

    /// A new label for the last machine instruction, which is not a branch.
    pub fn label_last(&mut self) -> Label {
        let label = self.new_label();
        self.labels[label.0 as usize] = self.last_start;
        if let Some(listing) = &mut self.listing {
            listing.label_last(label);
        }
        label
    }

    /// A label that is not bound yet.
    pub fn new_label(&mut self) -> Label {
        self.labels.push(Mark::default());
        Label(self.labels.len() as u32 - 1)
    }

    /// Makes `label` stand for the end of the code so far.
    pub fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.here();
        if let Some(listing) = &mut self.listing {
            listing.label(label);
        }
    }

    /// A new label for the end of the code so far.
    pub fn label_here(&mut self) -> Label {
        let label = self.new_label();
        self.bind(label);
        label
    }

    /// Chooses the form of each branch and encodes it. Marks and labels then have offsets.
    pub fn finish(&mut self) -> Result<(), OutOfReach> {
        let mut holes = std::mem::take(&mut self.holes);
        self.measure(&holes);
        for _ in 0..SHORTENING_ROUNDS {
            if !self.shorten(&mut holes) {
                break;
            }
            self.measure(&holes);
        }
        let mut grown = 0;
        for hole in &mut holes {
            if hole.forms.is_empty() {
                let [alignment, most] = hole.padding;
                let gap = (hole.offset + grown).wrapping_neg() as u16 & (alignment - 1);
                hole.length = if gap <= most { gap } else { 0 };
            }
            grown += u32::from(hole.length);
        }
        self.measure(&holes);
        let outcome = self.fill(&holes);
        self.holes = holes;
        outcome
    }

    fn measure(&mut self, holes: &[Hole]) {
        self.growth.clear();
        self.growth.push(0);
        self.growth.extend(holes.iter().scan(0, |total, hole| {
            *total += u32::from(hole.length);
            Some(*total)
        }));
    }

    fn distance(&self, index: usize, hole: &Hole) -> i64 {
        i64::from(self.label_offset(hole.label)) - i64::from(hole.offset + self.growth[index])
    }

    /// Gives each branch the shortest form that reaches, and says whether any changed.
    fn shorten(&self, holes: &mut [Hole]) -> bool {
        let mut changed = false;
        for (index, hole) in holes.iter_mut().enumerate().filter(|(_, hole)| hole.form > 0) {
            let distance = self.distance(index, hole);
            let shorter = &hole.forms[..hole.form.into()];
            // A label that lies ahead comes nearer by what the branch itself saves.
            let saved =
                |form: &Reach| if distance > 0 { hole.length - u16::from(form.bytes) } else { 0 };
            if let Some(form) =
                shorter.iter().position(|form| reaches(form, distance - i64::from(saved(form))))
            {
                (hole.form, hole.length) = (form as u8, shorter[form].bytes.into());
                changed = true;
            }
        }
        changed
    }

    fn fill(&mut self, holes: &[Hole]) -> Result<(), OutOfReach> {
        self.spare_bytes.clear();
        let unfilled = std::mem::replace(&mut self.bytes, std::mem::take(&mut self.spare_bytes));
        let operands = std::mem::take(&mut self.hole_operands);
        let mut copied = 0;
        for (index, hole) in holes.iter().enumerate() {
            self.bytes.extend_from_slice(&unfilled[copied..hole.offset as usize]);
            copied = hole.offset as usize;
            if let Some(listing) = &mut self.listing {
                listing.fill_hole(index);
            }
            let Some(form) = hole.forms.get(usize::from(hole.form)) else {
                self.pad(hole);
                continue;
            };
            let distance = self.distance(index, hole);
            if !reaches(form, distance) {
                return Err(OutOfReach);
            }
            let operands = &operands[hole.operands.start as usize..hole.operands.end as usize];
            let branch = Instruction { row: hole.row, size: hole.size, operands };
            (self.machine.encode_branch)(self, branch, hole.form.into(), distance as i32);
            debug_assert_eq!(self.bytes.len(), copied + self.growth[index + 1] as usize);
        }
        self.bytes.extend_from_slice(&unfilled[copied..]);
        (self.spare_bytes, self.hole_operands) = (unfilled, operands);
        Ok(())
    }

    fn pad(&mut self, hole: &Hole) {
        let [alignment, most] = hole.padding;
        if let Some(listing) = &mut self.listing {
            listing.line(&format!(".balign {alignment},,{most}"));
        }
        (self.machine.encode_padding)(self, hole.length.into());
    }

    /// The finished code.
    pub fn code(&self) -> &[u8] {
        &self.bytes
    }

    /// The fields of the code that the linker fills in.
    pub fn relocations(&self) -> &[Relocation] {
        &self.relocations
    }

    /// Where a mark lies in the finished code.
    #[inline]
    pub fn offset(&self, mark: Mark) -> u32 {
        mark.offset + self.growth[mark.holes_before as usize]
    }

    /// Where each label lies in the finished code.
    pub fn label_offsets(&self) -> Vec<u32> {
        self.labels.iter().map(|&mark| self.offset(mark)).collect()
    }

    #[inline]
    fn label_offset(&self, label: Label) -> u32 {
        self.offset(self.labels[label.0 as usize])
    }
}

fn reaches(form: &Reach, distance: i64) -> bool {
    (form.min.into()..=form.max.into()).contains(&distance)
}
