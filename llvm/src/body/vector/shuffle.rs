//! `shufflevector`.

use super::Pieces;
use crate::Result;
use crate::body::{Body, Operand};
use crate::types::{Packing, Ty};
use planish_ssa::{Emit, FunctionBuilder, Value};
use smallvec::SmallVec;

/// The lane that each lane of a result is, or nothing if any will do.
type Picks = SmallVec<[Option<u32>; 16]>;

impl Body<'_, '_> {
    pub(in crate::body) fn shuffle(&mut self) -> Result<Operand> {
        let first = self.first_operand()?;
        let (_, count) = self.vector_shape(first.ty)?;
        self.text.expect(b',')?;
        let sources = [first, Operand { value: self.operand_of(first.ty)?, ..first }];
        let picks = self.picks(2 * count)?;
        self.rearrange(&sources, &picks)
    }

    /// The vector of these lanes, which are numbered through all the sources. Those have one type.
    pub(super) fn rearrange(
        &mut self,
        sources: &[Operand],
        picks: &[Option<u32>],
    ) -> Result<Operand> {
        let (lane, count) = self.vector_shape(sources[0].ty)?;
        let ty = self.unit.types.vector(lane, picks.len() as u32);
        let locate = |pick: u32| (sources[(pick / count) as usize], pick % count);

        let mut needed = picks.iter().flatten();
        let is_splat = needed.clone().count() > 1
            && needed.next().is_some_and(|first| needed.all(|pick| pick == first));
        if is_splat {
            let (source, index) = locate(picks.iter().flatten().next().copied().unwrap_or(0));
            let lane = self.lane_of(source, index);
            return self.make(ty, &vec![lane; picks.len()]);
        }
        match [sources[0].ty, ty].map(|ty| self.unit.types.packing(ty)) {
            [Some(from), Some(to)] if from.piece == to.piece => {
                let pieces = picks.chunks(to.piece.lane_count() as usize);
                let pieces: Pieces =
                    pieces.map(|picks| self.shuffle_piece(picks, from, locate)).collect();
                self.join_pieces(ty, &pieces)
            }
            _ => {
                let places = picks.iter().map(|pick| locate(pick.unwrap_or(0)));
                let lanes: Vec<_> =
                    places.map(|(source, index)| self.lane_of(source, index)).collect();
                self.make(ty, &lanes)
            }
        }
    }

    /// Takes a shuffle's mask, whose numbers must be below `limit`.
    fn picks(&mut self, limit: u32) -> Result<Picks> {
        self.text.expect(b',')?;
        let ty = self.parse_type()?;
        let (_, count) = self.vector_shape(ty)?;
        self.lower(ty)?;
        let mut numbers = Vec::new();
        if self.text.eat(b'<') {
            for index in 0..count {
                self.unit.types.parse_exactly(&mut self.text, Ty::I32)?;
                let is_free = self.text.eat_word("poison") || self.text.eat_word("undef");
                numbers.push(if is_free { None } else { Some(self.value(Ty::I32)?) });
                self.text.expect(if index + 1 < count { b',' } else { b'>' })?;
            }
        } else {
            let mask = Operand { value: self.value(ty)?, ty };
            numbers.extend(self.parts_of(mask).into_iter().map(Some));
        }
        let pick = |number: Value| {
            let pick =
                self.builder.function()[number].as_int().and_then(|pick| u32::try_from(pick).ok());
            pick.filter(|&pick| pick < limit)
                .ok_or_else(|| self.error("a shuffle's mask must be constant, and in range"))
        };
        numbers.into_iter().map(|number| number.map(pick).transpose()).collect()
    }

    /// One piece of a result. Each source after the second takes another `shuffle`.
    fn shuffle_piece(
        &mut self,
        picks: &[Option<u32>],
        from: Packing,
        locate: impl Fn(u32) -> (Operand, u32),
    ) -> Value {
        let width = from.piece.lane_count();
        let mut sources = SmallVec::<[(Value, u32); 2]>::new();
        let mut number = |pick| {
            let (vector, lane) = locate(pick);
            let (piece, lane) = from.place(lane);
            let known = sources.iter().position(|&source| source == (vector.value, piece));
            let position = known.unwrap_or(sources.len());
            sources.extend(known.is_none().then_some((vector.value, piece)));
            position as u32 * width + lane
        };
        let mut picks: Picks = picks.iter().map(|pick| pick.map(&mut number)).collect();
        picks.resize(width as usize, None);
        let sources: Pieces =
            sources.into_iter().map(|(vector, index)| self.piece(vector, index)).collect();
        let mut result = match sources[..] {
            [] => return self.builder.constant(from.piece, 0),
            [only] => return shuffle_freely(&mut self.builder, [only; 2], &picks),
            [first, ..] => first,
        };
        for (position, &source) in (1..).zip(&sources[1..]) {
            let step = (0..).zip(&picks).map(|(lane, pick)| {
                match pick.map(|pick| (pick / width, pick % width))? {
                    (own, index) if own == position => Some(width + index),
                    (own, _) if own > position => None,
                    (_, index) => Some(if position == 1 { index } else { lane }),
                }
            });
            result = shuffle_freely(&mut self.builder, [result, source], &step.collect::<Picks>());
        }
        result
    }
}

/// A `shuffle` whose free lanes are filled, if they can be, to make one that machines have an instruction for.
pub(super) fn shuffle_freely(
    builder: &mut FunctionBuilder,
    [x, y]: [Value; 2],
    picks: &[Option<u32>],
) -> Value {
    let width = picks.len() as u32;
    let half = width / 2;
    // The windows from each lane on; then, of the low and the high halves, their lanes in turn, and one
    // after the other; then the even and the odd lanes.
    let pattern = |number: u32, lane: u32| match number.checked_sub(width) {
        None => lane + number,
        Some(high @ (0 | 1)) => lane / 2 + lane % 2 * width + high * half,
        Some(high @ (2 | 3)) => lane % half + lane / half * width + (high - 2) * half,
        Some(odd) => 2 * lane + (odd - 4),
    };
    let period = if x == y { width } else { 2 * width };
    let fits = |&number: &u32| {
        (0..)
            .zip(picks)
            .all(|(lane, pick)| pick.is_none_or(|pick| pick == pattern(number, lane) % period))
    };
    // Any shuffle of wide lanes of one vector is cheap as it is.
    match (0..width + 6).find(fits).filter(|&number| {
        number == 0 || picks.contains(&None) || builder.type_of(x).lane_bits() < 32
    }) {
        Some(0) => x,
        Some(number) => builder.shuffle(x, y, (0..width).map(|lane| pattern(number, lane))),
        None => builder.shuffle(x, y, (0..).zip(picks).map(|(lane, pick)| pick.unwrap_or(lane))),
    }
}
