//! Calls to intrinsics: checked against their row of the table, then expanded.

use super::call::{Argument, Arguments, in_library};
use super::intrinsic_table::{Lanewise, Meaning, Row, find};
use super::{Body, Operand};
use crate::Result;
use crate::cursor::unsupported;
use crate::expand::float::is_in_classes;
use crate::expand::integer::Sign;
use crate::types::{Kind, Ty};
use planish_ssa::{Emit, Inst, Marks, Op, TrapCode, Type, Value};
use smallvec::SmallVec;

impl<'a> Body<'_, 'a> {
    /// Takes the arguments of `@llvm.name`, which stands at `at` and yields a `ty`.
    pub(super) fn intrinsic(
        &mut self,
        name: &'a str,
        ty: Ty,
        at: usize,
    ) -> Result<Option<Operand>> {
        if let Some(kind) = name.strip_prefix("dbg.") {
            return self.debug_record(kind, true).map(|()| None);
        }
        let row = match self.buffers.intrinsics.get(name) {
            Some(row) => row,
            None => {
                let unknown = || {
                    unsupported(at, format_args!("the intrinsic `llvm.{}`", name.escape_debug()))
                };
                &*self.buffers.intrinsics.entry(name).or_insert(find(name).ok_or_else(unknown)?)
            }
        };
        let row = *row;
        let is_lifetime = matches!(row.meaning, Meaning::Lifetime);
        if ty == Ty::VOID
            && (matches!(row.meaning, Meaning::Hint)
                || is_lifetime && !self.buffers.lifetimes.may_merge())
        {
            self.text.skip_group(b'(', b')')?;
            crate::attributes::Traits::parse(&mut self.text, |_| Default::default())?;
            // The bundles of an `assume`.
            if self.text.peek() == b'[' {
                self.text.skip_group(b'[', b']')?;
            }
            return Ok(None);
        }
        let mut arguments = Arguments::new();
        self.arguments(&mut arguments)?;
        self.call_suffix()?;
        let operands: SmallVec<[_; 4]> =
            arguments.iter().map(|argument| argument.operand).collect();
        if ty != Ty::VOID {
            self.lower(ty)?;
        } else if let Some(pointer) = operands.last().filter(|_| is_lifetime) {
            let (function, block) = (self.builder.function(), self.builder.current_block());
            self.buffers.lifetimes.mark(
                function,
                block,
                pointer.value,
                row.name == "lifetime.start",
            );
            return Ok(None);
        }
        if !self.has_shape(row, ty, &operands) {
            let mut types = operands.iter().map(|operand| operand.ty).chain([ty]);
            if types.any(|ty| self.unit.types.wide_bits(ty).is_some()) {
                return Err(self.too_wide(&format!("`llvm.{}`", row.name)));
            }
            return Err(self.error(format!("`llvm.{}` is called with the wrong types", row.name)));
        }
        if let Meaning::Machine(text) = row.meaning {
            return self.machine_intrinsic(text, ty, &operands);
        }
        if ty == Ty::VOID {
            return self.effect(row, &arguments).map(|()| None);
        }
        let result = self.evaluate(row, ty, &operands)?;
        self.unit.types.check(ty, result.ty, self.start).map(|()| Some(result))
    }

    fn has_shape(&self, row: &Row, result: Ty, operands: &[Operand]) -> bool {
        let takes_vectors = matches!(
            row.meaning,
            Meaning::Lanewise(_) | Meaning::WithOverflow(..) | Meaning::Reduce(_) | Meaning::Expect
        );
        let takes_wide = matches!(row.meaning, Meaning::WithOverflow(..) | Meaning::Lanewise(_));
        let letters = row.shape.bytes().filter(|&letter| letter != b':');
        let types = [result].into_iter().chain(operands.iter().map(|operand| operand.ty));
        let mut variable = None;
        row.shape.len() == 2 + operands.len()
            && letters.zip(types).all(|(letter, ty)| {
                let ty = if takes_vectors { self.unit.types.lanes(ty).0 } else { ty };
                let is_in_class = match letter.to_ascii_lowercase() {
                    b'i' if takes_wide => matches!(self.unit.types.kind(ty), Kind::Int(_)),
                    b'i' => ty.int_bits().is_some(),
                    b'f' => ty.is_float(),
                    b'x' => self.unit.types.dense_packing(ty).is_some(),
                    b'w' => ty == Ty::I32,
                    b'q' => ty == Ty::I64,
                    b'p' => ty == Ty::PTR,
                    b'v' => ty == Ty::VOID,
                    _ => ty != Ty::VOID,
                };
                is_in_class
                    && (letter.is_ascii_lowercase()
                        || letter == b'_'
                        || *variable.get_or_insert(ty) == ty)
            })
    }

    /// Expands an intrinsic that yields nothing.
    fn effect(&mut self, row: &Row, arguments: &[Argument]) -> Result {
        let values: SmallVec<[_; 4]> = arguments.iter().map(|given| given.operand.value).collect();
        match row.meaning {
            Meaning::Bulk(op) => {
                let [to, from, length, is_volatile] = [0, 1, 2, 3].map(|index| arguments[index]);
                let bits = self.int_bits(length.operand.ty)?;
                let length = match self.known(length.operand).filter(|&length| length >= 0) {
                    Some(length) => self.builder.constant(Type::I64, length),
                    None => self.int(bits).resize(Sign::Unsigned, length.operand.value, 64),
                };
                let from = if op == Op::MemFill { to } else { from };
                let mut marks =
                    Marks::aligned(to.attributes.align.min(from.attributes.align).into());
                if self.known(is_volatile.operand) != Some(0) {
                    marks = marks | Marks::VOLATILE;
                }
                let inst = Inst::new(op, Type::VOID, &[values[0], values[1], length]);
                self.builder.emit(inst.with_marks(marks));
            }
            Meaning::Direct(op) => drop(self.builder.op(op, &values)),
            Meaning::StoreInterleaved => {
                let vectors: Vec<_> = arguments.iter().map(|given| given.operand).collect();
                let last = vectors.len() - 1;
                self.store_interleaved(&vectors[..last], values[last])?;
            }
            Meaning::ClearCache => drop(self.call_library("__clear_cache", &values, Type::VOID)),
            _ => {
                self.builder.check(Op::Trap, &[], TrapCode::ABORT);
                let unreached = self.builder.add_block();
                self.builder.switch_to(unreached);
            }
        }
        Ok(())
    }

    /// Expands an intrinsic that yields a `ty`.
    fn evaluate(&mut self, row: &Row, ty: Ty, operands: &[Operand]) -> Result<Operand> {
        let lowered = self.lower(ty)?;
        let is_wide = |ty| self.unit.types.wide_bits(ty).is_some();
        let value = match row.meaning {
            Meaning::Lanewise(function)
                if is_wide(ty) || operands.iter().any(|x| is_wide(x.ty)) =>
            {
                return self.wide_intrinsic(function, row, ty, operands);
            }
            Meaning::Lanewise(function) => {
                if let Some(result) = self.packed_intrinsic(function, ty, operands) {
                    return result;
                }
                let (lane, _) = self.unit.types.lanes(ty);
                return self
                    .map_lanes(operands, &mut |body, lanes| body.lane(function, row, lane, lanes));
            }
            Meaning::WithOverflow(op, sign) => return self.with_overflow(op, sign, operands),
            Meaning::Reduce(function) => return self.reduce(function, row, operands),
            Meaning::MathPair(through_memory) => {
                return self.math_pair(row, through_memory, operands[0]);
            }
            Meaning::MachinePieces(text) => return self.machine_pieces(text, ty, operands),
            Meaning::ShiftOut(op) => return self.shift_out(op, operands[0], operands[1].value),
            Meaning::LoadInterleaved(ways) => {
                return self.load_interleaved(ways, ty, operands[0].value);
            }
            Meaning::LookUp(extends) => {
                let (otherwise, last) = (extends.then_some(operands[0].value), operands.len() - 1);
                return self.look_up(&operands[extends.into()..last], operands[last], otherwise);
            }
            Meaning::ShiftAndInsert(op) => return self.shift_and_insert(op, operands),
            Meaning::LaneSigns => self.lane_signs(operands[0]),
            Meaning::Identity => return Ok(operands[0]),
            Meaning::Expect => {
                let likely = self.builder.function()[operands[1].value].as_int();
                self.expectation = likely.map(|likely| (operands[0].value, likely));
                return Ok(operands[0]);
            }
            Meaning::IsConstant => {
                self.has_answered = true;
                let op = self.builder.function()[operands[0].value].op;
                let bits = self.int_bits(ty)?;
                self.int(bits).constant(matches!(op, Op::Iconst | Op::Fconst).into())
            }
            Meaning::ObjectSize => {
                self.has_answered = true;
                // The size is unknown: as small or as large as can be, whichever bound is asked for.
                let (bits, wants_most) = (self.int_bits(ty)?, self.known(operands[1]) == Some(0));
                self.int(bits).constant(if wants_most { u128::MAX } else { 0 })
            }
            Meaning::OwnFrame(_) if self.known(operands[0]) != Some(0) => {
                return Err(unsupported(
                    self.start,
                    format_args!("`llvm.{}` of a caller", row.name),
                ));
            }
            Meaning::Direct(op) | Meaning::OwnFrame(op) => self.builder.op(op, &[]),
            Meaning::SelectorOf => {
                self.builder.selector_of(self.exception_type(operands[0].value)?)
            }
            Meaning::LoadRelative => {
                let (table, bits) = (operands[0].value, self.int_bits(operands[1].ty)?);
                let offset = self.int(bits).resize(Sign::Signed, operands[1].value, 64);
                let entry = self.builder.binary(Op::Offset, table, offset);
                let distance = self.builder.load(Type::I32, entry, Marks::NONE);
                let distance = self.builder.convert(Op::Sext, Type::I64, distance);
                // The result is in another object than the table, which an `offset` would deny.
                let table = self.builder.convert(Op::Bitcast, Type::I64, table);
                let address = self.builder.binary(Op::Add, table, distance);
                self.builder.convert(Op::Bitcast, Type::PTR, address)
            }
            _ => self.zero(lowered),
        };
        Ok(Operand { value, ty })
    }

    /// One lane, of type `ty`, of a lanewise intrinsic.
    fn lane(
        &mut self,
        function: Lanewise,
        row: &Row,
        ty: Ty,
        operands: &[Operand],
    ) -> Result<Operand> {
        let values: SmallVec<[Value; 3]> = operands.iter().map(|operand| operand.value).collect();
        let [bits, result_bits] = [operands[0].ty, ty].map(|ty| self.unit.types.scalar_bits(ty));
        let x = values[0];
        let value = match function {
            Lanewise::Integer(op) => self.int(bits).binary(op, x, values[1]),
            Lanewise::Abs => self.int(bits).abs(x),
            Lanewise::Min(sign) => self.int(bits).min(sign, x, values[1]),
            Lanewise::Max(sign) => self.int(bits).max(sign, x, values[1]),
            Lanewise::ThreeWay(sign) => self.int(bits).three_way(sign, x, values[1], result_bits),
            Lanewise::Saturating(op, sign) => self.int(bits).saturating(op, sign, x, values[1]),
            Lanewise::Funnel(op) => self.int(bits).funnel_shift(op, x, values[1], values[2]),
            Lanewise::Count(op) => self.int(bits).count_bits(op, x),
            Lanewise::ReverseBytes => self.int(bits).reverse(x, false),
            Lanewise::ReverseBits => self.int(bits).reverse(x, true),
            Lanewise::MaskPointer => {
                let address = self.builder.convert(Op::Bitcast, Type::I64, x);
                let address = self.builder.binary(Op::And, address, values[1]);
                self.builder.convert(Op::Bitcast, Type::PTR, address)
            }
            Lanewise::Float(op) => self.builder.op(op, &values),
            Lanewise::MultiplyAdd => {
                let product = self.builder.binary(Op::Fmul, x, values[1]);
                self.builder.binary(Op::Fadd, product, values[2])
            }
            Lanewise::Canonicalize => {
                let one = self.builder.float_constant(self.builder.type_of(x), 1.0);
                self.builder.binary(Op::Fmul, x, one)
            }
            Lanewise::IsClass => {
                let classes = self.known(operands[1]);
                let classes = classes.ok_or_else(|| self.error("the classes must be constant"))?;
                let value = is_in_classes(&mut self.builder, x, classes);
                return Ok(Operand { value, ty: Ty::BOOL });
            }
            Lanewise::SaturateFloat(sign) => self.int(result_bits).saturate_float(sign, x),
            Lanewise::Math => return self.call_math(row.name, operands, ty),
            Lanewise::MathToLong => {
                let long = self.call_math(row.name, operands, Ty::I64)?;
                self.int(64).resize(Sign::Signed, long.value, result_bits)
            }
        };
        Ok(Operand { value, ty })
    }

    fn with_overflow(&mut self, op: Op, sign: Sign, operands: &[Operand]) -> Result<Operand> {
        let bits = self.unit.types.scalar_bits(self.unit.types.lanes(operands[0].ty).0);
        let result =
            self.map_lanes(operands, &mut |body, x| body.integer_lane(op, [x[0], x[1]]))?;
        let overflows = self.map_lanes(operands, &mut |body, x| {
            let value = match bits {
                ..=Ty::MAX_INT_BITS => body.int(bits).overflows(op, sign, x[0].value, x[1].value),
                _ => body.wide_overflows(op, sign, bits, [x[0], x[1]]),
            };
            Ok(Operand { value, ty: Ty::BOOL })
        })?;
        let ty = self.unit.types.pair(result.ty, overflows.ty);
        self.make(ty, &[result.value, overflows.value])
    }

    fn reduce(&mut self, function: Lanewise, row: &Row, operands: &[Operand]) -> Result<Operand> {
        let vector = operands[operands.len() - 1];
        let (ty, _) = self.vector_shape(vector.ty)?;
        if let Some(value) = self.packed_reduction(function, vector) {
            return Ok(Operand { value, ty });
        }
        let mut lanes: Vec<_> =
            self.parts_of(vector).into_iter().map(|value| Operand { value, ty }).collect();
        if let [start, _] = *operands {
            self.unit.types.check(start.ty, ty, self.start)?;
            lanes.insert(0, start);
        }
        lanes[1..]
            .iter()
            .try_fold(lanes[0], |so_far, &lane| self.lane(function, row, ty, &[so_far, lane]))
    }

    fn math_pair(&mut self, row: &Row, through_memory: usize, x: Operand) -> Result<Operand> {
        let types = [x.ty, if row.name == "frexp" { Ty::I32 } else { x.ty }];
        let mut arguments = vec![x];
        for _ in 0..through_memory {
            arguments.push(Operand { value: self.builder.stack_slot(16, 16), ty: Ty::PTR });
        }
        let returned = if through_memory == 2 { Ty::VOID } else { x.ty };
        let mut members = [self.call_math(row.name, &arguments, returned)?.value; 2];
        for (index, slot) in (2 - through_memory..).zip(&arguments[1..]) {
            let ty = in_library(types[index]);
            let lowered = self.lower(ty)?;
            let value = self.builder.load(lowered, slot.value, Marks::NONE);
            members[index] = self.as_float(Operand { value, ty }, types[index]).value;
        }
        let ty = self.unit.types.pair(types[0], types[1]);
        self.make(ty, &members)
    }
}
