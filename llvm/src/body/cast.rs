//! Conversions between types.

use super::{Body, Operand};
use crate::Result;

use crate::expand::integer::Sign::{self, Signed, Unsigned};
use crate::types::{Kind, Ty};
use planish_ssa::{Emit, Op, Type, Value};

#[derive(Clone, Copy)]
pub(super) enum Cast {
    Truncate,
    Extend(Sign),
    NarrowFloat,
    WidenFloat,
    FromFloat(Sign),
    ToFloat(Sign),
    FromPointer,
    ToPointer,
    Reinterpret,
}

impl Body<'_, '_> {
    /// Takes what follows `opcode`, if it is a cast.
    pub(super) fn cast(&mut self, opcode: &str) -> Result<Option<Operand>> {
        let cast = match opcode {
            "trunc" => Cast::Truncate,
            "zext" => Cast::Extend(Unsigned),
            "sext" => Cast::Extend(Signed),
            "fptrunc" => Cast::NarrowFloat,
            "fpext" => Cast::WidenFloat,
            "fptoui" => Cast::FromFloat(Unsigned),
            "fptosi" => Cast::FromFloat(Signed),
            "uitofp" => Cast::ToFloat(Unsigned),
            "sitofp" => Cast::ToFloat(Signed),
            "ptrtoint" | "ptrtoaddr" => Cast::FromPointer,
            "inttoptr" => Cast::ToPointer,
            "bitcast" | "addrspacecast" => Cast::Reinterpret,
            _ => return Ok(None),
        };
        let x = self.first_operand()?;
        self.text.expect_word("to")?;
        let to = self.parse_type()?;
        self.lower(to)?;
        let refuse = |body: &Self| {
            let [from, to] = [x.ty, to].map(|ty| body.unit.types.describe(ty));
            body.error(format!("`{opcode}` cannot convert {from} to {to}"))
        };
        if let Cast::Reinterpret = cast {
            let types = &self.unit.types;
            let [from_shape, to_shape] =
                [x.ty, to].map(|ty| (types.bits(ty), types.lanes(ty).0 == Ty::PTR));
            if from_shape != to_shape || types.bits(to) == 0 {
                return Err(refuse(self));
            }
            return Ok(Some(Operand { value: self.reinterpret(x, to)?, ty: to }));
        }
        let types = &self.unit.types;
        if types.wide_bits(x.ty).or(types.wide_bits(to)).is_some() {
            let sign = match (cast, types.kind(x.ty), types.kind(to)) {
                (Cast::Truncate, Kind::Int(from), Kind::Int(to)) if to < from => Unsigned,
                (Cast::Extend(sign), Kind::Int(from), Kind::Int(to)) if to > from => sign,
                (Cast::ToFloat(sign), Kind::Int(_), _) => {
                    return self.wide_to_float(sign, x, to).map(Some);
                }
                (Cast::FromFloat(sign), _, Kind::Int(_)) => {
                    return self.float_to_wide(sign, x, to).map(Some);
                }
                (Cast::FromPointer, ..) if x.ty == Ty::PTR => {
                    let value = self.builder.convert(Op::Bitcast, Type::I64, x.value);
                    return self
                        .wide_resize(Unsigned, Operand { value, ty: Ty::I64 }, to)
                        .map(Some);
                }
                (Cast::ToPointer, ..) if to == Ty::PTR => {
                    let address = self.narrow_index(x)?.value;
                    let value = self.builder.convert(Op::Bitcast, Type::PTR, address);
                    return Ok(Some(Operand { value, ty: to }));
                }
                _ => return Err(refuse(self)),
            };
            return self.wide_resize(sign, x, to).map(Some);
        }
        let (lane, count) = types.lanes(to);
        if count.is_some()
            && let Some(result) = self.packed_cast(cast, x, to)
        {
            return result.map(Some);
        }
        let result = self.lanewise([x], |body, [x]| {
            let value = body.convert(cast, x, lane).ok_or_else(|| refuse(body))?;
            Ok(Operand { value, ty: lane })
        })?;
        if result.ty == to { Ok(Some(result)) } else { Err(refuse(self)) }
    }

    /// Converts a scalar, if the cast is for these types.
    fn convert(
        &mut self,
        cast: Cast,
        Operand { value: x, ty: from }: Operand,
        to: Ty,
    ) -> Option<Value> {
        Some(match (cast, from.int_bits(), to.int_bits()) {
            (Cast::Truncate, Some(from), Some(to)) if to < from => {
                self.int(from).resize(Unsigned, x, to)
            }
            (Cast::Extend(sign), Some(from), Some(to)) if to > from => {
                self.int(from).resize(sign, x, to)
            }
            (Cast::NarrowFloat, ..) if (from, to) == (Ty::DOUBLE, Ty::FLOAT) => {
                self.builder.unary(Op::Fdemote, x)
            }
            (Cast::WidenFloat, ..) if (from, to) == (Ty::FLOAT, Ty::DOUBLE) => {
                self.builder.unary(Op::Fpromote, x)
            }
            (Cast::NarrowFloat | Cast::WidenFloat, ..) if from.is_float() && to.is_float() => {
                let (from, to) = (from.scalar()?, to.scalar()?);
                let (narrow, wide) =
                    if let Cast::NarrowFloat = cast { (to, from) } else { (from, to) };
                (narrow.bits() < wide.bits()).then(|| self.builder.convert(Op::Fconvert, to, x))?
            }
            (Cast::FromFloat(sign), _, Some(to)) if from.is_float() => {
                self.int(to).convert_from_float(sign, x)
            }
            (Cast::ToFloat(sign), Some(from), _) if to.is_float() => {
                self.int(from).convert_to_float(sign, x, to.scalar()?)
            }
            (Cast::FromPointer, _, Some(to)) if from == Ty::PTR => {
                let address = self.builder.convert(Op::Bitcast, Type::I64, x);
                self.int(64).resize(Unsigned, address, to)
            }
            (Cast::ToPointer, Some(from), _) if to == Ty::PTR => {
                let address = self.int(from).resize(Unsigned, x, 64);
                self.builder.convert(Op::Bitcast, Type::PTR, address)
            }
            _ => return None,
        })
    }
}
