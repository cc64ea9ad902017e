//! The stored blocks of a function: a run of items in postcard's encoding, in which the op table says
//! what follows each op. So a new op needs no edit here.
//!
//! ```text
//! code:      the number of parameters and instructions, the number of blocks, the blocks
//! block:     is cold, the number of parameters, (type, marks) of each, instructions to a terminator
//! inst:      op number * 4 + flags, type, marks if flagged, a new position if flagged, operands
//! value:     0 and a constant, as an inst; 2n + 1 for constant n; 2d for the value d before this one
//! list:      a length, values
//! edges:     a length, then of each: its case in a `switch` or `dispatch`, its block, a list
//! landing:   its number, and the first time, what it stops
//! position:  nothing, or file, lines since the last, column and scope
//! ```
//!
//! Only what the entry reaches is stored. Parameters and instructions are numbered in that order.

mod decode;
mod encode;

pub use decode::{decode, signature_at};
pub use encode::{Encoder, Numbers};

const HAS_MARKS: u32 = 1;
const HAS_NEW_POSITION: u32 = 2;
const FLAG_BITS: u32 = 2;

const NEW_CONSTANT: i64 = 0;

type StoredPosition = Option<(u32, i32, u32, Option<u32>)>;
