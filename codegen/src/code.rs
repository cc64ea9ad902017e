//! A compiled function, before it has a place. Offsets count from its start.

use crate::debug::Notes;
use crate::exceptions::ExceptionTable;
use gimli::write::CallFrameInstruction as Unwind;
use planish_arch::{Anchor, FrameStep, Label, Listing, RelocationKind};
use planish_ssa::{Position, Symbol, TrapCode};

pub(crate) struct Code {
    pub bytes: Vec<u8>,
    /// What its start must be aligned to.
    pub align: u32,
    /// The offset of each label.
    pub labels: Vec<u32>,
    pub relocations: Vec<CodeRelocation>,
    /// Its read-only constants, with room for its jump tables.
    pub pool: Vec<u8>,
    pub table_entries: Vec<TableEntry>,
    pub unwind: Vec<(u32, Unwind)>,
    /// On Windows, the steps that the unwinder must undo, each with where it ends.
    pub prologue: Vec<(u32, FrameStep)>,
    pub exceptions: Option<Box<ExceptionTable>>,
    pub traps: Vec<TrapSite>,
    pub label_symbols: Vec<(Symbol, Label)>,
    /// What a debugger is to know, if that was asked for.
    pub notes: Option<Box<Notes>>,
    /// Its instructions as text, if that was asked for.
    pub listing: Option<Listing>,
}

impl Code {
    pub fn offset_of(&self, label: Label) -> u32 {
        self.labels[label.0 as usize]
    }
}

pub(crate) struct CodeRelocation {
    pub offset: u32,
    pub kind: RelocationKind,
    pub anchor: Anchor,
    pub addend: i64,
}

/// Four bytes at `offset` in the pool, which hold the distance from `table` there to `target`.
pub(crate) struct TableEntry {
    pub table: u32,
    pub offset: u32,
    pub target: Label,
}

/// An instruction that raises a signal when a check fails.
pub(crate) struct TrapSite {
    pub at: Label,
    pub code: TrapCode,
    pub position: Option<Position>,
}
