//! Where each value may be used, as a range of blocks in the dominator tree's preorder.
//!
//! It relies on blocks being checked after those that dominate them, and on a value being defined only
//! once it has been checked. So a use before the definition finds nothing, in the same block too.

use crate::ir::{Type, Value};
use cranelift_entity::EntityRef;
use std::ops::Range;

/// The values that have been checked so far.
#[derive(Default)]
pub(super) struct Availability {
    reaches: Vec<Reach>,
}

#[derive(Clone, Copy)]
struct Reach {
    first_block: u32,
    block_count: u32,
    ty: Type,
}

const NOWHERE: Reach = Reach { first_block: 0, block_count: 0, ty: Type::VOID };

impl Availability {
    /// The blocks in which a constant may be used.
    pub const EVERYWHERE: Range<u32> = 0..u32::MAX;

    /// Starts on a function with so many values.
    pub fn reset(&mut self, value_count: usize) {
        self.reaches.clear();
        self.reaches.resize(value_count, NOWHERE);
    }

    /// Lets one of the function's values be used in these blocks.
    #[inline]
    pub fn define(&mut self, value: Value, ty: Type, blocks: Range<u32>) {
        let block_count = blocks.end - blocks.start;
        self.reaches[value.index()] = Reach { first_block: blocks.start, block_count, ty };
    }

    /// Whether one of the function's values has been defined.
    #[inline]
    pub fn is_defined(&self, value: Value) -> bool {
        self.reaches[value.index()].block_count != 0
    }

    /// The type of a value, if it may be used in the block at this place in the preorder.
    #[inline]
    pub fn type_in(&self, block: u32, value: Value) -> Option<Type> {
        let reach = self.reaches.get(value.index())?;
        (block.wrapping_sub(reach.first_block) < reach.block_count).then_some(reach.ty)
    }
}
