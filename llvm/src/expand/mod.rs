//! What takes LLVM one instruction and Planish several. Nothing here reads text or can fail: the
//! caller has checked the types, and has split vectors into their lanes.

pub mod bits;
pub mod float;
pub mod integer;
pub mod wide;
mod wide_division;
mod wide_floats;
mod wide_intrinsics;
