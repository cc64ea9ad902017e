//! What a personality routine reads of a function: the table of GCC's `.gcc_except_table`.
//!
//! It is a header, the call sites, the actions that those refer to, the types that the actions count
//! backwards through, and the filters. Only the call sites and the types need addresses, so objects and
//! assembly text share the rest.

use gimli::constants as dwarf;
use gimli::leb128::write::Leb128;
use planish_arch::Label;
use planish_lower::CaughtTypes;
use planish_ssa::{Clause, LandingData, Symbol};
use rustc_hash::FxHashMap;

pub(crate) const SECTION: &str = ".gcc_except_table";
/// The section of the cells through which the tables name symbols, which may be in another library.
pub(crate) const CELL_SECTION: &str = ".data.rel.ro";

/// How a place is given: by a 32-bit distance to it.
pub(crate) const DISTANCE: u8 = dwarf::DW_EH_PE_pcrel.0 | dwarf::DW_EH_PE_sdata4.0;
/// How a symbol is given: by such a distance to a cell that holds its address.
pub(crate) const DISTANCE_TO_CELL: u8 = DISTANCE | dwarf::DW_EH_PE_indirect.0;

pub(crate) struct ExceptionTable {
    pub personality: Symbol,
    /// In order of address.
    pub guarded_calls: Vec<GuardedCall>,
    pub actions: Vec<u8>,
    /// As they lie in the table, the highest number first.
    pub types: Vec<Option<Symbol>>,
    pub filters: Vec<u8>,
    /// Where each action is, by its selector and the action that is tried next.
    action_numbers: FxHashMap<(i64, u32), u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct GuardedCall {
    pub start: Label,
    pub end: Label,
    pub pad: Label,
    /// One more than the offset of its first action, or 0 if it only cleans up.
    pub action: u32,
}

/// A stretch of code, with `None` for an end of the function.
pub(crate) struct CallSite {
    pub start: Option<Label>,
    pub end: Option<Label>,
    /// Where an exception lands, unless it passes through.
    pub pad: Option<Label>,
    pub action: u32,
}

impl ExceptionTable {
    pub fn new(personality: Symbol, types: &CaughtTypes) -> ExceptionTable {
        ExceptionTable {
            personality,
            guarded_calls: Vec::new(),
            actions: Vec::new(),
            types: types.in_order().iter().rev().copied().collect(),
            filters: Vec::new(),
            action_numbers: FxHashMap::default(),
        }
    }

    /// Adds a landing's actions, last first so that chains share their ends, and numbers the first.
    pub fn add_actions(&mut self, landing: &LandingData, types: &CaughtTypes) -> u32 {
        let ends_in_cleanup = landing.is_cleanup && !landing.clauses.is_empty();
        let last = if ends_in_cleanup { self.add_action(0, 0) } else { 0 };
        landing.clauses.iter().rfold(last, |next, clause| {
            let selector = match clause {
                Clause::Filter(allowed) => {
                    let start = self.filters.len() as i64;
                    for number in allowed.iter().map(|&ty| types.number_of(Some(ty))).chain([0]) {
                        self.filters.extend(Leb128::unsigned(number.into()).bytes());
                    }
                    -1 - start
                }
                &Clause::Catch(ty) => types.number_of(ty).into(),
            };
            self.add_action(selector, next)
        })
    }

    fn add_action(&mut self, selector: i64, next: u32) -> u32 {
        *self.action_numbers.entry((selector, next)).or_insert_with(|| {
            let number = self.actions.len() as u32 + 1;
            self.actions.extend(Leb128::signed(selector).bytes());
            let here = self.actions.len() as i64 + 1;
            let distance = if next == 0 { 0 } else { i64::from(next) - here };
            self.actions.extend(Leb128::signed(distance).bytes());
            number
        })
    }

    /// The whole function, since an exception from a place that is not listed ends the program.
    pub fn call_sites(&self) -> impl Iterator<Item = CallSite> {
        let unguarded = |start, end| CallSite { start, end, pad: None, action: 0 };
        let ends = [None].into_iter().chain(self.guarded_calls.iter().map(|call| Some(call.end)));
        let pairs = self.guarded_calls.iter().zip(ends).flat_map(move |(call, previous)| {
            let (start, end, pad) = (Some(call.start), Some(call.end), Some(call.pad));
            [unguarded(previous, start), CallSite { start, end, pad, action: call.action }]
        });
        pairs.chain([unguarded(self.guarded_calls.last().map(|call| call.end), None)])
    }

    /// What comes before call sites that have this encoding and take this many bytes.
    pub fn header(&self, encoding: gimli::DwEhPe, length: usize) -> Vec<u8> {
        let sites = [&[encoding.0], Leb128::unsigned(length as u64).bytes()].concat();
        let to_end_of_types = sites.len() + length + self.actions.len() + 4 * self.types.len();
        // Pads are counted from the function's start, so no other base is given.
        let start = [dwarf::DW_EH_PE_omit.0, DISTANCE_TO_CELL];
        [&start, Leb128::unsigned(to_end_of_types as u64).bytes(), &sites].concat()
    }

    /// The symbols that need a cell.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.types.iter().flatten().copied().chain([self.personality])
    }
}
