//! Follows each variable through the code, in the order of its addresses.
//!
//! A variable's bindings say which values it holds, and the holdings say where those are. It is looked
//! at again only when one of the two changes for it, so the cost is that of the result.

use super::holdings::{Analysis, Holdings};
use super::{Emitted, Form, Location, Part, Place};
use cranelift_entity::SecondaryMap;
use planish_arch::Memory;
use planish_lower::{Area, Holder, Home, from_preg};
use planish_ssa::{BindingCursor, PositionId, Type, Variable};
use regalloc2::{Allocation, Block, InstOrEdit, VReg};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

pub(super) struct Locator<'a> {
    code: &'a Emitted<'a>,
    analysis: Analysis<'a>,
    holdings: Holdings,
    cursor: BindingCursor,
    changes: Changes,
    /// What each variable is now, and since which offset.
    current: SecondaryMap<Variable, (u32, Vec<Part>)>,
    /// The variables of which something may be known, some perhaps twice.
    shown: Vec<Variable>,
    locations: SecondaryMap<Variable, Location>,
}

/// What may have changed since the variables were last settled. The lists may hold repeats.
#[derive(Default)]
struct Changes {
    stale: Vec<Variable>,
    moved: Vec<VReg>,
    /// Where each virtual register was, and the variables that were found to be bound to it.
    watchers: FxHashMap<VReg, (Seat, Vec<Variable>)>,
}

/// The place that has held a virtual register longest, and the register that has.
#[derive(Clone, Copy, PartialEq)]
struct Seat {
    anywhere: Option<Allocation>,
    in_register: Option<Allocation>,
}

impl Seat {
    fn of(vreg: VReg, holdings: &Holdings) -> Seat {
        let places = || holdings.places_of(vreg);
        Seat { anywhere: places().next(), in_register: places().find(|place| place.is_reg()) }
    }
}

impl<'a> Locator<'a> {
    pub fn new(code: &'a Emitted<'a>) -> Locator<'a> {
        let mut locator = Locator {
            code,
            analysis: Analysis::new(code),
            holdings: Holdings::default(),
            cursor: BindingCursor::default(),
            changes: Changes::default(),
            current: SecondaryMap::new(),
            shown: Vec::new(),
            locations: SecondaryMap::new(),
        };
        for &(variable, Home { offset, rounding }) in &code.function.whereabouts.homes {
            locator.locations[variable] =
                Location::Home { offset: locator.local(offset), rounding };
        }
        locator
    }

    pub fn enter(&mut self, block: Block) {
        let before = std::mem::replace(&mut self.holdings, self.analysis.at_start(block));
        let changed = before.beyond(&self.holdings).chain(self.holdings.beyond(&before));
        self.changes.moved.extend(changed);
    }

    /// Goes past an item that was encoded as `bytes`.
    pub fn pass(&mut self, item: &InstOrEdit, bytes: Range<u32>, position: Option<PositionId>) {
        match position {
            _ if bytes.is_empty() => {}
            Some(position) => {
                let bindings = &self.code.source.bindings;
                self.cursor.move_to(bindings, bindings.at[position].expand(), |variable| {
                    self.changes.stale.push(variable)
                });
                self.settle(bytes.start);
            }
            None => self.hide_all(bytes.start),
        }
        // What it overwrites is gone from its second byte on. It may be several instructions, and a
        // debugger looks at the last byte of a call to see the caller's variables.
        self.analysis.begin(&mut self.holdings, item, |vreg| self.changes.moved.push(vreg));
        if bytes.len() > 1 && position.is_some() {
            self.settle(bytes.start + 1);
        }
        self.analysis.complete(&mut self.holdings, item, |vreg| self.changes.moved.push(vreg));
    }

    /// The location of each variable, given where the blocks end.
    pub fn finish(mut self, end: u32) -> SecondaryMap<Variable, Location> {
        self.hide_all(end);
        self.locations
    }

    /// Nothing is known until the next position. The cursor stays, since that is likely to be near.
    fn hide_all(&mut self, offset: u32) {
        for variable in std::mem::take(&mut self.shown) {
            self.change(variable, offset, Vec::new());
            self.changes.stale.push(variable);
        }
    }

    fn settle(&mut self, offset: u32) {
        let Changes { stale, moved, watchers } = &mut self.changes;
        for vreg in moved.drain(..) {
            if let Entry::Occupied(entry) = watchers.entry(vreg)
                && entry.get().0 != Seat::of(vreg, &self.holdings)
            {
                stale.extend(entry.remove().1);
            }
        }
        let mut stale = std::mem::take(stale);
        stale.sort_unstable();
        stale.dedup();
        for variable in stale {
            let pieces = self.cursor.pieces(&self.code.source.bindings, variable);
            let mut parts: Vec<_> = pieces.filter_map(|piece| self.part(variable, piece)).collect();
            parts.sort_unstable_by_key(|part| part.offset);
            if parts != self.current[variable].1 {
                self.shown.push(variable);
                self.change(variable, offset, parts);
            }
        }
    }

    fn change(&mut self, variable: Variable, offset: u32, parts: Vec<Part>) {
        let (start, old) = std::mem::replace(&mut self.current[variable], (offset, parts));
        if let Location::Stretches(stretches) = &mut self.locations[variable]
            && !old.is_empty()
            && start < offset
        {
            stretches.push((start..offset, old));
        }
    }

    fn part(&mut self, variable: Variable, piece: usize) -> Option<Part> {
        let (place, form) = match self.code.function.whereabouts.pieces[piece]? {
            Holder::Constant(bits) => (Place::Constant(bits), Form::Plain),
            Holder::Symbol(symbol) => (Place::Symbol(symbol), Form::Plain),
            Holder::Local(offset) => (Place::Address(self.local(offset)), Form::Plain),
            Holder::Register(vreg, ty) => {
                let seat = Seat::of(vreg, &self.holdings);
                self.changes.watchers.entry(vreg).or_insert((seat, Vec::new())).1.push(variable);
                let form = match ty {
                    Type::BOOL => Form::Bit,
                    Type::F32 if self.code.machine.widens_singles => Form::Widened,
                    _ => Form::Plain,
                };
                // Between the two returns of a call, a spill that is dead may have been reused.
                let shuns_spills =
                    form == Form::Widened || self.code.function.whereabouts.is_returned_to_twice;
                let place = if shuns_spills { seat.in_register } else { seat.anywhere }?;
                (self.place(place), form)
            }
        };
        let piece = self.code.source.bindings.pieces[piece];
        Some(Part { offset: piece.offset, size: piece.size, place, form })
    }

    fn place(&self, allocation: Allocation) -> Place {
        match allocation.as_reg() {
            Some(register) => Place::Register(from_preg(register)),
            None => Place::Spill(self.in_frame(self.code.frame.locate_spill(allocation))),
        }
    }

    fn local(&self, offset: u32) -> i32 {
        self.in_frame(self.code.frame.locate(Area::Locals)) + offset as i32
    }

    fn in_frame(&self, address: Memory) -> i32 {
        address.displacement - self.code.frame.top().displacement
    }
}
