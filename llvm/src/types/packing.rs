//! How a vector of any length lies in the IR's vectors of 128 bits.

use super::{Ty, TypeTable};
use planish_ssa::Type;

/// A vector as a row of *pieces*. What the last piece holds in its spare lanes is unspecified.
#[derive(Clone, Copy)]
pub struct Packing {
    /// The type of each piece.
    pub piece: Type,
    pub lane_count: u32,
    /// Whether it is a vector of `i1`, each of which fills a lane with its value.
    pub is_mask: bool,
}

impl Packing {
    pub fn piece_count(self) -> u32 {
        self.lane_count.div_ceil(self.piece.lane_count())
    }

    /// The piece that has a lane, and the lane's index there.
    pub fn place(self, lane: u32) -> (u32, u32) {
        (lane / self.piece.lane_count(), lane % self.piece.lane_count())
    }
}

/// The IR's vector of integers of 8, 16, 32 or 64 bits.
pub fn integer_vector(lane_bits: u32) -> Type {
    Type::int(lane_bits).and_then(Type::vector_of).expect("the IR has lanes of this width")
}

impl TypeTable<'_> {
    /// The pieces of a vector whose lanes the machine's vector registers can hold.
    #[inline]
    pub fn packing(&self, ty: Ty) -> Option<Packing> {
        let (lane, Some(lane_count)) = self.lanes(ty) else { return None };
        let piece = match lane {
            // As wide as in the vectors that it is most likely to come from, and to choose between.
            Ty::BOOL => integer_vector((128 / lane_count.clamp(2, 16).next_power_of_two()).max(8)),
            _ => Type::vector_of(lane.whole_scalar()?)?,
        };
        self.packs_vectors.then_some(Packing { piece, lane_count, is_mask: lane == Ty::BOOL })
    }

    /// The packing of a vector that is no mask, and so has the same bytes in its pieces as in memory.
    #[inline]
    pub fn dense_packing(&self, ty: Ty) -> Option<Packing> {
        self.packing(ty).filter(|packing| !packing.is_mask)
    }
}
