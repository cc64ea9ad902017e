//! Resolves RISC-V relocations in memory.

use super::encode::{CALL_PLT, I_IMM, PCREL_HI20, PCREL_LO12_I, PCREL_LO12_S, S_IMM, U_IMM, split};
use crate::link::{code, merge, signed};
use crate::{Fixup, LinkRules, RelocationKind, Route};

const GOT_HI20: RelocationKind = RelocationKind(20);

pub(super) const RULES: LinkRules = LinkRules {
    route: |kind| match kind {
        CALL_PLT => Route::Call,
        GOT_HI20 => Route::Cell,
        _ => Route::Direct,
    },
    // auipc t6, 0; ld t6, 16(t6); jr t6; nop
    stub: |address| {
        code(&[0xf97, 0x010f_bf83, 0x000f_8067, 0x13, address as u32, (address >> 32) as u32])
    },
    patch,
};

/// The low part of a pair always comes just after its high part.
fn patch(bytes: &mut [u8], fixup: Fixup) -> Option<()> {
    let high =
        || signed::<32>(fixup.distance() + 0x800).map(|_| U_IMM(split(fixup.distance()).0, 0));
    match fixup.kind {
        RelocationKind(PCREL_HI20) | GOT_HI20 => merge(bytes, high()?),
        PCREL_LO12_I => merge(bytes, I_IMM(fixup.previous_distance, 0)),
        PCREL_LO12_S => merge(bytes, S_IMM(fixup.previous_distance, 0)),
        CALL_PLT => merge(bytes, high()?).and(merge(&mut bytes[4..], I_IMM(fixup.distance(), 0))),
        _ => None,
    }
}
