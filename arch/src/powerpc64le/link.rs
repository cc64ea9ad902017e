//! Resolves Power relocations in memory.

use super::encode::FAR;
use crate::link::{code, merge, signed};
use crate::{Fixup, LinkRules, Route};

const CALL: u32 = 10;
const GOT_HIGH: u32 = 17;
const GOT_LOW: u32 = 59;
const TOC_HIGH: u32 = 50;
const TOC_LOW: u32 = 48;
const RELATIVE_HIGH: u32 = 252;
const RELATIVE_LOW: u32 = 250;

const NOP: u32 = 0x6000_0000;
/// `ld 2, 24(1)`
const RESTORE_TOC: u32 = 0xe841_0018;

pub(super) const RULES: LinkRules = LinkRules {
    route: |kind| match kind.0 {
        CALL => Route::Call,
        GOT_HIGH | GOT_LOW => Route::Cell,
        _ => Route::Direct,
    },
    stub,
    patch,
};

/// Saves the TOC pointer, builds the address in r12, and goes there through the count register.
fn stub(address: u64) -> Vec<u8> {
    let [first, second, third, last] =
        [48, 32, 16, 0].map(|shift| u32::from((address >> shift) as u16));
    let (lis, ori, oris, shift_up) = (0x3d80_0000, 0x618c_0000, 0x658c_0000, 0x798c_07c6);
    code(&[
        0xf841_0018,
        lis | first,
        ori | second,
        shift_up,
        oris | third,
        ori | last,
        0x7d89_03a6,
        0x4e80_0420,
    ])
}

fn patch(bytes: &mut [u8], fixup: Fixup) -> Option<()> {
    let high = |number: i64| Some(signed::<16>((number + 0x8000) >> 16)? as u32 & 0xffff);
    let from_toc = fixup.target.wrapping_sub(fixup.toc) as i64;
    let bits = match fixup.kind.0 {
        TOC_HIGH | GOT_HIGH => high(from_toc)?,
        TOC_LOW | GOT_LOW => from_toc as u32 & 0xffff,
        RELATIVE_HIGH => high(fixup.distance())?,
        RELATIVE_LOW => fixup.distance() as u32 & 0xffff,
        CALL if fixup.is_stub => {
            // A call without a `nop` after it counts on its callee having the same TOC.
            let after = bytes.get_mut(4..8).filter(|after| **after == NOP.to_le_bytes())?;
            after.copy_from_slice(&RESTORE_TOC.to_le_bytes());
            FAR(signed::<26>(fixup.distance())?, 0)
        }
        CALL => {
            FAR(signed::<26>(fixup.distance() + i64::from(super::MACHINE.object.local_entry))?, 0)
        }
        _ => return None,
    };
    merge(bytes, bits)
}
