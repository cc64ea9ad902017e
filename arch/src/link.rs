//! What it takes to link a machine's code in memory, where no linker will see it.

use crate::RelocationKind;
use crate::word::is_signed;

/// The room of a stub, which is also its alignment.
pub const STUB_SIZE: usize = 32;

/// How a machine's relocations are resolved.
pub struct LinkRules {
    /// What a relocation of this kind must be given in place of its symbol.
    pub route: fn(RelocationKind) -> Route,
    /// Code that goes on to a function at any address.
    pub stub: fn(u64) -> Vec<u8>,
    /// Fills in a field, given the bytes from its start on. It fails if the target is out of reach.
    pub patch: fn(&mut [u8], Fixup) -> Option<()>,
}

/// How code gets to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    /// By its address.
    Direct,
    /// Through a cell that holds its address.
    Cell,
    /// By a call, which goes through a stub if the symbol is outside the image.
    Call,
}

/// A relocation whose addresses are known.
#[derive(Clone, Copy, Debug)]
pub struct Fixup {
    /// How the field is filled in.
    pub kind: RelocationKind,
    /// The field's own address.
    pub place: u64,
    /// The address that the route leads to, with the addend.
    pub target: u64,
    /// Whether that is a stub.
    pub is_stub: bool,
    /// The image's TOC pointer.
    pub toc: u64,
    /// The [`distance`](Self::distance) of the relocation before this one.
    pub previous_distance: i64,
}

impl Fixup {
    /// From the field to its target.
    pub fn distance(&self) -> i64 {
        self.target.wrapping_sub(self.place) as i64
    }
}

/// A number, if it fits a signed field of `BITS` bits.
pub(crate) fn signed<const BITS: u32>(number: i64) -> Option<i64> {
    is_signed::<BITS>(number, 0).then_some(number)
}

/// Sets bits in the first 32-bit word of `bytes`, whose field is zero so far.
pub(crate) fn merge(bytes: &mut [u8], bits: u32) -> Option<()> {
    let word = bytes.first_chunk_mut()?;
    *word = (u32::from_le_bytes(*word) | bits).to_le_bytes();
    Some(())
}

/// The bytes of some instruction words.
pub(crate) fn code(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
