//! Vectors as values.
//!
//! Where it has a [`Packing`], a vector is a row of the IR's vectors, and most operations are done piece
//! by piece. Any other is an array. Every operation can be done lane by lane on either, and is if
//! nothing better is known.

mod access;
mod arithmetic;
mod bytes;
mod convert;
mod intrinsic;
mod neon;
mod shuffle;

use super::{Body, Operand};
use crate::Result;
use crate::types::{Packing, Ty};
use planish_ssa::{Emit, FunctionBuilder, Inst, Op, Type, Value, lanes};
use smallvec::SmallVec;

type Pieces = SmallVec<[Value; 4]>;

impl Body<'_, '_> {
    /// The type and number of the lanes of a type that must be a vector.
    pub(super) fn vector_shape(&self, ty: Ty) -> Result<(Ty, u32)> {
        let (lane, count) = self.unit.types.lanes(ty);
        Ok((lane, count.ok_or_else(|| self.wrong_type("a vector", ty))?))
    }

    /// Applies an operation on scalars to each lane, if the first operand is a vector.
    #[inline]
    pub(super) fn lanewise<const N: usize>(
        &mut self,
        operands: [Operand; N],
        mut scalar: impl FnMut(&mut Self, [Operand; N]) -> Result<Operand>,
    ) -> Result<Operand> {
        if operands[0].ty.scalar().is_some() {
            return scalar(self, operands);
        }
        self.map_lanes(&operands, &mut |body, lanes| {
            scalar(body, std::array::from_fn(|i| lanes[i]))
        })
    }

    /// Applies an operation on scalars to each lane of the operands that are vectors, with the other
    /// operands the same for all lanes.
    pub(super) fn map_lanes(
        &mut self,
        operands: &[Operand],
        scalar: &mut dyn FnMut(&mut Self, &[Operand]) -> Result<Operand>,
    ) -> Result<Operand> {
        let mut counts = operands.iter().filter_map(|x| self.unit.types.lanes(x.ty).1);
        let Some(count) = counts.next() else { return scalar(self, operands) };
        if counts.any(|other| other != count) {
            return Err(self.error("the operands are vectors of different lengths"));
        }
        let (mut lanes, mut results, mut ty) = (operands.to_vec(), Vec::new(), Ty::VOID);
        for index in 0..count {
            for (lane, whole) in lanes.iter_mut().zip(operands) {
                if let (ty, Some(_)) = self.unit.types.lanes(whole.ty) {
                    *lane = Operand { value: self.lane_of(*whole, index), ty };
                }
            }
            let result = scalar(self, &lanes)?;
            results.push(result.value);
            ty = result.ty;
        }
        let vector = self.unit.types.vector(ty, count);
        self.make(vector, &results)
    }

    /// One lane of a vector, which has it.
    pub(super) fn lane_of(&mut self, vector: Operand, index: u32) -> Value {
        let Some(packing) = self.unit.types.packing(vector.ty) else {
            return self.member(vector.value, index);
        };
        let (piece, index) = packing.place(index);
        let piece = self.piece(vector.value, piece);
        let lane = lane_of_piece(&mut self.builder, piece, index);
        if packing.is_mask { self.builder.convert(Op::Trunc, Type::BOOL, lane) } else { lane }
    }

    /// The lanes of a vector, or the members of an aggregate.
    pub(super) fn parts_of(&mut self, x: Operand) -> Vec<Value> {
        match self.unit.types.lanes(x.ty).1 {
            Some(count) => (0..count).map(|index| self.lane_of(x, index)).collect(),
            None => self.members(x.value),
        }
    }

    /// The packed vector with these lanes.
    pub(super) fn pack(&mut self, ty: Ty, packing: Packing, lanes: &[Value]) -> Result<Operand> {
        let pieces = lanes.chunks(packing.piece.lane_count() as usize);
        let pieces: Pieces =
            pieces.map(|lanes| piece_of_lanes(&mut self.builder, packing.piece, lanes)).collect();
        self.join_pieces(ty, &pieces)
    }

    fn piece(&mut self, vector: Value, index: u32) -> Value {
        if self.builder.type_of(vector).is_vector() { vector } else { self.member(vector, index) }
    }

    /// The pieces of a packed vector.
    pub(super) fn pieces(&mut self, vector: Value) -> Pieces {
        match self.builder.type_of(vector).is_vector() {
            true => Pieces::from_elem(vector, 1),
            false => self.members(vector).into(),
        }
    }

    pub(super) fn join_pieces(&mut self, ty: Ty, pieces: &[Value]) -> Result<Operand> {
        let lowered = self.lower(ty)?;
        let value =
            if lowered.is_vector() { pieces[0] } else { self.builder.make(lowered, pieces) };
        Ok(Operand { value, ty })
    }

    /// Applies an operation on the IR's vectors to each piece of vectors that have as many.
    fn map_pieces<const N: usize>(
        &mut self,
        vectors: [Operand; N],
        mut each: impl FnMut(&mut FunctionBuilder, [Value; N]) -> Value,
    ) -> Pieces {
        let all = vectors.map(|vector| self.pieces(vector.value));
        let apply = |index| each(&mut self.builder, all.each_ref().map(|pieces| pieces[index]));
        (0..all[0].len()).map(apply).collect()
    }

    /// As [`map_pieces`](Self::map_pieces), for an operation that yields the type of its first operand.
    fn piecewise<const N: usize>(
        &mut self,
        vectors: [Operand; N],
        each: impl FnMut(&mut FunctionBuilder, [Value; N]) -> Value,
    ) -> Result<Operand> {
        let pieces = self.map_pieces(vectors, each);
        self.join_pieces(vectors[0].ty, &pieces)
    }
}

/// One lane of one of the IR's vectors: the scalar that was put there, if that is plain to see.
fn lane_of_piece(builder: &mut FunctionBuilder, mut piece: Value, index: u32) -> Value {
    let ty = builder.type_of(piece);
    for _ in 0..=ty.lane_count() {
        let (function, inst) = (builder.function(), builder.function()[piece]);
        if let Some(bits) = lanes::known(function, piece) {
            return builder.constant(ty.lane(), (bits >> (index * ty.lane_bits())) as i64);
        }
        let written = (inst.op == Op::InsertLane).then(|| function[inst.arg(2)].as_int()).flatten();
        match (inst.op, written) {
            (Op::Splat, _) => return inst.arg(0),
            (_, Some(written)) if written == index.into() => return inst.arg(1),
            (_, Some(_)) => piece = inst.arg(0),
            _ => break,
        }
    }
    builder.extract_lane(piece, index)
}

/// The IR's vector of type `ty` that starts with these lanes. Constants are repeated to fill it.
fn piece_of_lanes(builder: &mut FunctionBuilder, ty: Type, given: &[Value]) -> Value {
    let known: SmallVec<[_; 16]> = given.iter().map(|&lane| known_bits(builder, lane)).collect();
    let constants = lanes::join(ty, known.iter().map(|bits| bits.unwrap_or(0)).cycle());
    let is_uniform = given.len() > 1 && given.iter().all(|&lane| lane == given[0]);
    // A float is in a vector register already.
    let is_splat = (is_uniform || ty.lane().is_float()) && known.iter().all(Option::is_none);
    let mut piece = if is_splat {
        let lane = filling(builder, ty, given[0]);
        builder.convert(Op::Splat, ty, lane)
    } else {
        builder.vector_constant(ty, constants)
    };
    for ((index, &lane), known) in (0..).zip(given).zip(known) {
        if known.is_none() && !(is_splat && lane == given[0]) {
            let index = builder.constant(Type::I64, index);
            piece = with_lane(builder, piece, lane, index);
        }
    }
    piece
}

fn with_lane(builder: &mut FunctionBuilder, piece: Value, lane: Value, index: Value) -> Value {
    let ty = builder.type_of(piece);
    let lane = filling(builder, ty, lane);
    builder.emit(Inst::new(Op::InsertLane, ty, &[piece, lane, index]))
}

/// What a scalar is as a lane of a `piece`.
fn filling(builder: &mut FunctionBuilder, piece: Type, x: Value) -> Value {
    if builder.type_of(x) == Type::BOOL { builder.convert(Op::Sext, piece.lane(), x) } else { x }
}

/// The bits with which a constant fills a lane.
fn known_bits(builder: &FunctionBuilder, x: Value) -> Option<u128> {
    let inst = &builder.function()[x];
    let bits = matches!(inst.op, Op::Iconst | Op::Fconst).then(|| inst.bits() as u128)?;
    Some(if inst.ty == Type::BOOL { (bits & 1).wrapping_neg() } else { bits })
}
