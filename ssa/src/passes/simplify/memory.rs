//! Load forwarding: a load becomes what a dominating load or store found or left at its address.
//!
//! Each write makes a new *version* of memory, and so does each meeting of different versions. An
//! address remembers its last contents and the version in which they were seen. Only when a load
//! finds such contents are the versions since then searched for a write that may overlap, so most
//! instructions cost a few stores. A call, an atomic or volatile write and the top of a loop forget
//! everything.

use super::alias::{self, Access};
use super::{Scope, Walk};
use crate::analysis::Predecessor;
use crate::ir::*;
use crate::passes::reset;
use crate::{Edit, Emit};
use cranelift_entity::EntityRef;

/// How many steps back one load may take.
const MAX_STEPS: usize = 64;
/// The absent index.
const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Memory {
    /// How each version came about. Its number is higher than those that it came from.
    versions: Vec<Version>,
    present: Era,
    at_end_of_block: Vec<Era>,
    /// For each address, the last of its `contents`.
    latest: Vec<u32>,
    contents: Vec<Contents>,
    pending: Vec<u32>,
}

/// The state of memory at one point.
#[derive(Clone, Copy, Default)]
struct Era {
    version: u32,
    /// The oldest version of which anything is still known.
    horizon: u32,
}

#[derive(Clone, Copy)]
enum Version {
    Unknown,
    Written { before: u32, access: Access },
    Either(u32, u32),
}

#[derive(Clone, Copy)]
struct Contents {
    value: Value,
    version: u32,
    scope_end: u32,
    /// The contents of the same address that these hide until their scope ends.
    hidden: u32,
}

impl Memory {
    pub fn start(&mut self, function: &Function) {
        reset(&mut self.at_end_of_block, function.blocks.len(), Era::default());
        reset(&mut self.latest, function.values.len(), NONE);
        self.versions.clear();
        self.contents.clear();
    }

    #[inline]
    fn advance(&mut self, version: Version) {
        self.present.version = self.versions.len() as u32;
        self.versions.push(version);
    }

    #[inline]
    pub fn forget(&mut self) {
        self.advance(Version::Unknown);
        self.present.horizon = self.present.version;
    }

    /// Starts a block, given every edge into it, or none if some are not yet visited.
    #[inline]
    pub fn enter(&mut self, incoming: &[Predecessor]) {
        let Some((first, others)) = incoming.split_first() else { return self.forget() };
        self.present = self.at_end_of_block[first.block.index()];
        for other in others {
            let other = self.at_end_of_block[other.block.index()];
            if other.version != self.present.version {
                self.advance(Version::Either(self.present.version, other.version));
                self.present.horizon = self.present.horizon.max(other.horizon);
            }
        }
    }

    #[inline]
    pub fn leave(&mut self, block: Block) {
        self.at_end_of_block[block.index()] = self.present;
    }

    /// The last contents of an address that were seen in a dominating block.
    #[inline]
    fn recall(&mut self, address: Value, scope: Scope) -> Option<Contents> {
        let latest = self.latest.get_mut(address.index())?;
        loop {
            let contents = *self.contents.get(*latest as usize)?;
            if scope.is_within(contents.scope_end) {
                return Some(contents);
            }
            *latest = contents.hidden;
        }
    }

    #[inline]
    fn remember(&mut self, address: Value, value: Value, scope: Scope) {
        if address.index() >= self.latest.len() {
            self.latest.resize(address.index() + 1, NONE);
        }
        let hidden =
            std::mem::replace(&mut self.latest[address.index()], self.contents.len() as u32);
        let version = self.present.version;
        self.contents.push(Contents { value, version, scope_end: scope.end, hidden });
    }

    /// Whether every write since a version, on every path, is harmless.
    fn is_untouched(&mut self, since: u32, is_harmless: impl Fn(Access) -> bool) -> bool {
        if since < self.present.horizon {
            return false;
        }
        self.pending.clear();
        let mut version = self.present.version;
        for _ in 0..MAX_STEPS {
            if version <= since {
                return true;
            }
            match self.versions[version as usize] {
                Version::Written { before, access } if is_harmless(access) => {
                    self.pending.push(before);
                }
                Version::Either(first, second) => self.pending.extend([first, second]),
                _ => return false,
            }
            // Taking the newest next lets paths that have split meet again.
            version = self.pending.iter().copied().max().unwrap_or(since);
            self.pending.retain(|&other| other != version);
        }
        false
    }
}

impl Walk<'_, '_> {
    fn access(&self, address: Value, ty: Type, class: u32) -> Access {
        Access { address, size: Some(self.module.types.size(ty)), class }
    }

    #[inline]
    pub(super) fn load(&mut self, value: Value, inst: Inst) -> Edit {
        if inst.marks.contains(Marks::VOLATILE) {
            return Edit::Keep;
        }
        let (module, function, scope) = (self.module, self.editor.function(), self.state.scope);
        let address = alias::unchecked(function, inst.arg(0));
        if let Some(bits) = read_only_bits(module, function, address, inst.ty)
            && self.permits("loads")
        {
            return Edit::Replace(self.constant(Inst::constant(inst.ty, bits)));
        }
        if let Some(contents) = self.state.memory.recall(address, scope) {
            let read = self.access(address, inst.ty, inst.immediate());
            let is_harmless = |write| !alias::may_overlap(module, function, read, write);
            if self.state.memory.is_untouched(contents.version, is_harmless)
                && self.permits("loads")
                && let Some(known) = self.reinterpret(contents.value, inst.ty)
            {
                if inst.marks.contains(Marks::NON_NIL) {
                    self.state.nil.establish(known, known, scope);
                }
                return Edit::Replace(known);
            }
        }
        self.state.memory.remember(address, value, scope);
        Edit::Keep
    }

    /// What a load of type `to` reads where `value` lies, if one instruction can tell.
    fn reinterpret(&mut self, value: Value, to: Type) -> Option<Value> {
        let from = self.inst(value).ty;
        let are_both = |set: TypeSet| set.contains(from) && set.contains(to);
        let op = match from.bits().cmp(&to.bits()) {
            _ if from == to => return Some(value),
            std::cmp::Ordering::Equal if are_both(TypeSet::CASTABLE) => Op::Bitcast,
            std::cmp::Ordering::Greater if are_both(TypeSet::SMALL_INT) => Op::Trunc,
            _ => return None,
        };
        Some(self.build(Inst::new(op, to, &[value])))
    }

    #[inline]
    pub(super) fn write(&mut self, inst: Inst) {
        if inst.marks.contains(Marks::VOLATILE) {
            return self.state.memory.forget();
        }
        let address = alias::unchecked(self.editor.function(), inst.arg(0));
        let access = if inst.op == Op::Store {
            self.access(address, self.inst(inst.arg(1)).ty, inst.immediate())
        } else {
            let length = self.inst(inst.arg(2)).as_int();
            Access { address, size: length.and_then(|length| length.try_into().ok()), class: 0 }
        };
        let memory = &mut self.state.memory;
        memory.advance(Version::Written { before: memory.present.version, access });
        if inst.op == Op::Store {
            memory.remember(address, inst.arg(1), self.state.scope);
        }
    }
}

/// The bits at an address in data that nothing can change, the linker included.
#[inline]
fn read_only_bits(module: &Module, function: &Function, address: Value, ty: Type) -> Option<i64> {
    let (base, start) = alias::split(function, address);
    let base = Some(&function[base]).filter(|base| base.op == Op::SymbolAddress)?;
    let data = alias::final_data(module, base.symbol()).filter(|data| !data.mutable)?;
    let start = u64::try_from(start).ok().filter(|_| !ty.is_compound())?;
    let end = start + u64::from(ty.bytes());
    let earlier = data.references.partition_point(|reference| reference.offset < end);
    let last = data.references[..earlier].last();
    if end > data.size || last.is_some_and(|last| last.offset + u64::from(last.size) > start) {
        return None;
    }
    let byte = |index: u64| data.bytes.get(index as usize).copied().unwrap_or(0);
    Some((start..end).rev().fold(0, |bits, index| bits << 8 | i64::from(byte(index))))
}
