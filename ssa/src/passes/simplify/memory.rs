//! Load forwarding: a load becomes what a dominating load or store found or left at its address.
//!
//! Each write makes a new *version* of memory, and so does each meeting of different versions. An
//! address remembers its last contents and the version in which they were seen. Only when a load
//! finds such contents are the versions since then searched for a write that may overlap, so most
//! instructions cost a few stores. A call that may write, or an atomic or volatile write, forgets all
//! but the slots that do not escape. The top of a loop counts as all the writes in it.

use super::{Scope, Walk};
use crate::analysis::{FlowGraph, Predecessor};
use crate::ir::*;
use crate::passes::alias::{self, Access, Aliases};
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
    aliases: Aliases,
}

/// The state of memory at one point.
#[derive(Clone, Copy, Default)]
struct Era {
    version: u32,
    /// The oldest version of which anything is still known, outside the slots that do not escape.
    horizon: u32,
}

#[derive(Clone, Copy)]
enum Version {
    Unknown,
    /// Anything that has escaped may have been written.
    Shared {
        before: u32,
    },
    Written {
        before: u32,
        access: Access,
    },
    Either(u32, u32),
}

#[derive(Clone, Copy)]
struct Contents {
    value: Value,
    class: u32,
    version: u32,
    scope_end: u32,
    /// The contents of the same address that these hide until their scope ends.
    hidden: u32,
}

impl Memory {
    pub fn start(&mut self, function: &Function, flow: &FlowGraph) {
        self.aliases.compute(function, flow);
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
    fn forget(&mut self, version: Version) {
        self.advance(version);
        self.present.horizon = self.present.version;
    }

    #[inline]
    fn forget_shared(&mut self) {
        self.forget(Version::Shared { before: self.present.version });
    }

    /// Allows for the edges that are not yet visited, given their loop if they are round one.
    pub fn repeat(&mut self, module: &Module, function: &Function, body: Option<&[Block]>) {
        match body.and_then(|body| alias::writes_in(module, function, body)) {
            Some(writes) => writes.into_iter().for_each(|access| self.overwrite(access)),
            None => self.forget(Version::Unknown),
        }
    }

    #[inline]
    fn overwrite(&mut self, access: Access) {
        self.advance(Version::Written { before: self.present.version, access });
    }

    /// Starts a block, given the edges into it that have been visited.
    #[inline]
    pub fn enter(&mut self, incoming: &[Predecessor]) {
        let Some((first, others)) = incoming.split_first() else {
            return self.forget(Version::Unknown);
        };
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
    fn remember(&mut self, address: Value, value: Value, class: u32, scope: Scope) {
        if address.index() >= self.latest.len() {
            self.latest.resize(address.index() + 1, NONE);
        }
        let hidden =
            std::mem::replace(&mut self.latest[address.index()], self.contents.len() as u32);
        let version = self.present.version;
        self.contents.push(Contents { value, class, version, scope_end: scope.end, hidden });
    }

    /// Whether every write since a version, on every path, leaves some bytes alone.
    fn is_untouched(
        &mut self,
        module: &Module,
        function: &Function,
        since: u32,
        read: Access,
    ) -> bool {
        if since < self.present.horizon && !self.aliases.is_private(module, function, read.address)
        {
            return false;
        }
        self.pending.clear();
        let mut version = self.present.version;
        for _ in 0..MAX_STEPS {
            if version <= since {
                return true;
            }
            match self.versions[version as usize] {
                Version::Shared { before } => self.pending.push(before),
                Version::Written { before, access }
                    if !self.aliases.may_overlap(module, function, read, access) =>
                {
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
    /// What an access would find at its address, if a dominating one has seen that.
    #[inline]
    fn contents(&mut self, access: Access) -> Option<Value> {
        let (function, memory) = (self.editor.function(), &mut self.state.memory);
        let contents =
            memory.recall(alias::unchecked(function, access.address), self.state.scope)?;
        memory
            .is_untouched(self.module, function, contents.version, access)
            .then_some(contents.value)
    }

    #[inline]
    pub(super) fn load(&mut self, value: Value, inst: Inst) -> Edit {
        if inst.marks.contains(Marks::VOLATILE) {
            return Edit::Keep;
        }
        let (module, function, scope) = (self.module, self.editor.function(), self.state.scope);
        let address = alias::unchecked(function, inst.arg(0));
        if let Some(constant) = read_only_contents(module, function, address, inst.ty)
            && self.permits("loads")
        {
            return Edit::Replace(self.constant(constant));
        }
        if let Some(contents) =
            Access::read_by(module, function, &inst).and_then(|read| self.contents(read))
            && self.permits("loads")
            && let Some(known) = self.reinterpret(contents, inst.ty)
        {
            if inst.marks.contains(Marks::NON_NIL) {
                self.state.nil.establish(known, known, scope);
            }
            return Edit::Replace(known);
        }
        self.state.memory.remember(address, value, inst.immediate(), scope);
        Edit::Keep
    }

    /// What a load of type `to` reads where `value` lies, if one instruction can tell.
    fn reinterpret(&mut self, value: Value, to: Type) -> Option<Value> {
        let from = self.inst(value).ty;
        let are_both = |set: TypeSet| set.contains(from) && set.contains(to);
        let op = match from.bits().cmp(&to.bits()) {
            _ if from == to => return Some(value),
            _ if from.is_compound() || to.is_compound() => return None,
            std::cmp::Ordering::Equal if are_both(TypeSet::CASTABLE) => Op::Bitcast,
            std::cmp::Ordering::Equal if are_both(TypeSet::VECTOR) => Op::Bitcast,
            std::cmp::Ordering::Greater if are_both(TypeSet::SMALL_INT) => Op::Trunc,
            _ => return None,
        };
        Some(self.build(Inst::new(op, to, &[value])))
    }

    #[inline]
    pub(super) fn write(&mut self, inst: Inst) -> Edit {
        if inst.marks.contains(Marks::VOLATILE) {
            self.state.memory.forget(Version::Unknown);
            return Edit::Keep;
        }
        let access = Access::written_by(self.module, self.editor.function(), &inst);
        let address = alias::unchecked(self.editor.function(), access.address);
        let stored = (inst.op == Op::Store).then(|| inst.arg(1));
        // A store changes nothing if the same is there already. Memory may have changed class in between.
        let last = self.state.memory.recall(address, self.state.scope);
        if last.is_some_and(|last| Some(last.value) == stored && last.class == access.class)
            && self.contents(Access { class: 0, ..access }) == stored
            && self.permits("loads")
        {
            return Edit::Remove;
        }
        self.state.memory.overwrite(access);
        if let Some(stored) = stored {
            self.state.memory.remember(address, stored, access.class, self.state.scope);
        }
        Edit::Keep
    }

    #[inline]
    pub(super) fn barrier(&mut self, inst: &Inst) {
        if alias::touch_of_barrier(self.module, self.editor.function(), inst) == Touch::Writes {
            self.state.memory.forget_shared();
        }
    }
}

/// The constant at an address in data that nothing can change, the linker included.
#[inline]
fn read_only_contents(
    module: &Module,
    function: &Function,
    address: Value,
    ty: Type,
) -> Option<Inst> {
    let (base, start) = alias::split(function, address);
    let base = Some(&function[base]).filter(|base| base.op == Op::SymbolAddress)?;
    let data = alias::final_data(module, base.symbol()).filter(|data| !data.mutable)?;
    let start = u64::try_from(start).ok().filter(|_| !ty.is_compound() && !ty.is_vector())?;
    let end = Some(start + u64::from(ty.bytes())).filter(|&end| end <= data.size)?;
    let earlier = data.references.partition_point(|reference| reference.offset < end);
    let overlaps = |last: &&Reference| last.offset + u64::from(last.size) > start;
    if let Some(&Reference { offset, target, addend, minus, .. }) =
        data.references[..earlier].last().filter(overlaps)
    {
        let is_plain = offset == start && ty == Type::PTR && addend == 0 && minus.is_none();
        let is_in_reach = module[target].thread_local.is_none() && module[target].is_local();
        let address = Inst::new(Op::SymbolAddress, ty, &[]).with_immediate(target.as_u32());
        return (is_plain && is_in_reach).then_some(address);
    }
    let byte = |index: u64| data.bytes.get(index as usize).copied().unwrap_or(0);
    let bits = (start..end).rev().fold(0, |bits, index| bits << 8 | i64::from(byte(index)));
    Some(Inst::constant(ty, bits))
}
