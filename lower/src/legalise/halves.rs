//! A vector as two `i64`: at calls on every machine, and everywhere on one without vector registers.
//!
//! There each vector becomes a `vconst`, or a `from_halves` that lies in no block. Whatever uses one
//! looks through it, so no vector reaches selection.

use super::{Legaliser, Values};
use planish_ssa::analysis::FlowGraph;
use planish_ssa::*;

/// Gives each block two parameters for each that is a vector. It says whether there are any vectors.
pub(super) fn split_params(function: &mut Function, flow: &FlowGraph) -> bool {
    if !function.values.values().fold(false, |any, inst| any | inst.ty.is_vector()) {
        return false;
    }
    for &block in &flow.order()[1..] {
        let mut params = Values::new();
        for param in Values::from_slice(function.params(block)) {
            let ty = function[param].ty;
            if ty.is_vector() {
                let halves = [(); 2].map(|()| function.add_param(block, Type::I64));
                function[param] = Inst::new(Op::FromHalves, ty, &halves);
                params.extend(halves);
            } else {
                params.push(param);
            }
        }
        function.set_params(block, &params);
    }
    true
}

/// Gives the edges the arguments that [`split_params`] has left them wanting, once all else is legal.
pub(super) fn split_arguments(editor: &mut Editor, flow: &FlowGraph) {
    for edge in flow
        .order()
        .iter()
        .flat_map(|&block| editor.function().edges_from(block).iter())
        .collect::<Vec<_>>()
    {
        let mut arguments = Values::new();
        for argument in Values::from_slice(editor.function().edge_args(edge)) {
            match known_halves(editor, argument) {
                Some(halves) => arguments.extend(halves),
                None => arguments.push(argument),
            }
        }
        editor.function_mut().set_edge_args(edge, &arguments);
    }
}

/// The halves of a vector that is a constant, or was made from them.
fn known_halves(emitter: &mut impl Emit, vector: Value) -> Option<[Value; 2]> {
    let inst = emitter.function()[vector];
    match inst.op {
        Op::FromHalves => Some([inst.arg(0), inst.arg(1)]),
        Op::Vconst => {
            let half = lanes::splat(inst.ty, inst.bits() as u128) as i64;
            Some([emitter.constant(Type::I64, half); 2])
        }
        _ => None,
    }
}

impl Legaliser<'_, '_> {
    pub(super) fn has_vector_registers(&self) -> bool {
        self.settings.machine.vectors.is_some()
    }

    /// The low half of a vector, and the high one.
    pub(super) fn halves(&mut self, vector: Value) -> [Value; 2] {
        known_halves(self, vector).unwrap_or_else(|| {
            let pair = self.recast(vector, Type::I64X2);
            [0, 1].map(|index| self.extract_lane(pair, index))
        })
    }

    /// The vector with these halves. If they were taken from one, that is used again.
    pub(super) fn join_halves(&mut self, ty: Type, halves: [Value; 2]) -> Value {
        let joined = Inst::new(Op::FromHalves, ty, &halves);
        if !self.has_vector_registers() {
            return self.function_mut().add_value(joined, None);
        }
        let source = |index: usize| {
            let half = Some(self.inst(halves[index])).filter(|half| half.op == Op::ExtractLane)?;
            (self.inst(half.arg(1)).as_int() == Some(index as i64)).then(|| half.arg(0))
        };
        match source(0).filter(|&low| Some(low) == source(1)) {
            Some(whole) => self.recast(whole, ty),
            None => self.emit(joined),
        }
    }

    /// Expands an op that does the same to each half, or that only moves vectors.
    pub(super) fn expand_by_halves(&mut self, inst: Inst) -> Value {
        let mut operands = [inst; 2];
        for (index, &arg) in inst.args().iter().enumerate() {
            let halves = match self.type_of(arg) {
                Type::PTR => [arg, self.field_address(arg, 8)],
                ty if ty.is_vector() => self.halves(arg),
                _ => continue,
            };
            (operands[0].args_mut()[index], operands[1].args_mut()[index]) = halves.into();
        }
        let halves = operands.map(|mut half| {
            half.ty = if inst.op == Op::Store { Type::VOID } else { Type::I64 };
            if inst.op == Op::Bitcast { half.arg(0) } else { self.emit(half) }
        });
        if inst.op == Op::Store { halves[1] } else { self.join_halves(inst.ty, halves) }
    }

    /// Expands an `extract_lane` or an `insert_lane` into shifts of the half that the lane is in.
    pub(super) fn expand_lane_access(&mut self, inst: Inst) -> Value {
        let (vector, index) = (inst.arg(0), inst.arg(inst.args().len() - 1));
        let (ty, [low, high]) = (self.type_of(vector), self.halves(vector));
        let width = i64::from(ty.lane_bits());
        // A shift takes its count modulo 64, and the next bit tells the half.
        let (start, is_high) =
            match self.inst(index).as_int().map(|index| index.wrapping_mul(width)) {
                Some(start) => (self.constant(Type::I64, start & 63), Ok(start & 64 != 0)),
                None => {
                    let start = self.binary_constant(Op::Shl, index, width.ilog2().into());
                    let half = self.binary_constant(Op::And, start, 64);
                    (start, Err(self.binary_constant(Op::Ne, half, 0)))
                }
            };
        let choose = |this: &mut Self, if_high, if_low| match is_high {
            Ok(true) => if_high,
            Ok(false) => if_low,
            Err(is_high) => this.select(is_high, if_high, if_low),
        };
        let half = choose(self, high, low);
        if inst.op == Op::ExtractLane {
            let lowered = self.binary(Op::Ushr, half, start);
            return self.unpack(lowered, inst.ty, 0);
        }
        let (lane, ones) = (self.pack(&[(inst.arg(1), 0)]), ty.unsigned(-1) as i64);
        let ones = self.constant(Type::I64, ones);
        let [lane, place] = [lane, ones].map(|bits| self.binary(Op::Shl, bits, start));
        let elsewhere = self.unary(Op::Not, place);
        let rest = self.binary(Op::And, half, elsewhere);
        let changed = self.binary(Op::Or, rest, lane);
        let halves = [choose(self, low, changed), choose(self, changed, high)];
        self.join_halves(ty, halves)
    }

    /// Every lane of a vector.
    pub(super) fn lanes_of(&mut self, vector: Value) -> Values {
        let ty = self.type_of(vector);
        if self.has_vector_registers() {
            return (0..ty.lane_count()).map(|index| self.extract_lane(vector, index)).collect();
        }
        let (halves, offsets) = (self.halves(vector), (0..16).step_by(ty.lane().bytes() as usize));
        offsets.map(|at: u32| self.unpack(halves[at as usize / 8], ty.lane(), at % 8)).collect()
    }

    /// The vector with these lanes.
    pub(super) fn gather(&mut self, ty: Type, lanes: &[Value]) -> Value {
        if self.has_vector_registers() && ty != Type::I8X16 {
            let first = self.convert(Op::Splat, ty, lanes[0]);
            return lanes.iter().zip(0..).skip(1).fold(first, |vector, (&lane, index)| {
                let index = self.constant(Type::I64, index);
                self.op(Op::InsertLane, &[vector, lane, index])
            });
        }
        let halves = <[_; 2]>::from(lanes.split_at(lanes.len() / 2)).map(|half| {
            let offsets = (0..).step_by(ty.lane().bytes() as usize);
            self.pack(&half.iter().copied().zip(offsets).collect::<Vec<_>>())
        });
        self.join_halves(ty, halves)
    }
}
