//! Resolves x86-64 relocations in memory. Every one in code is a 32-bit distance.

use super::{PLT32, REX_GOTPCRELX};
use crate::link::{merge, signed};
use crate::{LinkRules, Route};

/// A jump through the eight bytes that follow it.
const JUMP: [u8; 6] = [0xff, 0x25, 0, 0, 0, 0];

pub(super) const RULES: LinkRules = LinkRules {
    route: |kind| match kind {
        PLT32 => Route::Call,
        REX_GOTPCRELX => Route::Cell,
        _ => Route::Direct,
    },
    stub: |address| [&JUMP[..], &address.to_le_bytes()].concat(),
    patch: |bytes, fixup| merge(bytes, signed::<32>(fixup.distance())? as u32),
};
