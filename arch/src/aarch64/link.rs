//! Resolves arm64 relocations in memory.

use super::encode::FARTHEST;
use crate::link::{code, merge, signed};
use crate::{Fixup, LinkRules, Route};

const NEARBY: u32 = 274;
const PAGE: u32 = 275;
const LOW: u32 = 277;
const JUMP: u32 = 282;
const CALL: u32 = 283;
const GOT_PAGE: u32 = 311;
const GOT_LOW: u32 = 312;

pub(super) const RULES: LinkRules = LinkRules {
    route: |kind| match kind.0 {
        JUMP | CALL => Route::Call,
        GOT_PAGE | GOT_LOW => Route::Cell,
        _ => Route::Direct,
    },
    // ldr x16, .+8; br x16
    stub: |address| code(&[0x5800_0050, 0xd61f_0200, address as u32, (address >> 32) as u32]),
    patch,
};

fn patch(bytes: &mut [u8], fixup: Fixup) -> Option<()> {
    let within_page = fixup.target as u32 & 0xfff;
    let bits = match fixup.kind.0 {
        PAGE | GOT_PAGE => {
            let pages =
                signed::<21>((fixup.target >> 12).wrapping_sub(fixup.place >> 12) as i64)? as u32;
            (pages & 3) << 29 | (pages >> 2 & 0x7_ffff) << 5
        }
        NEARBY => {
            let bytes = signed::<21>(fixup.distance())? as u32;
            (bytes & 3) << 29 | (bytes >> 2 & 0x7_ffff) << 5
        }
        LOW => within_page << 10,
        GOT_LOW => (within_page / 8) << 10,
        JUMP | CALL => FARTHEST(signed::<28>(fixup.distance())?, 0),
        _ => return None,
    };
    merge(bytes, bits)
}
