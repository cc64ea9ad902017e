//! How values cross calls.
//!
//! A front end for LLVM has already fitted its types to the C convention, so nothing is classified
//! again: an aggregate is a group of registers. Clang passes a struct of two floats as `<2 x float>`,
//! which is the low half of a vector register, as an `f64` is. Any other vector would take a whole
//! one. It goes as a group too, but only to a function that no other module can call.
//!
//! On Windows a vector of 128 bits crosses a call as C's `__int128` does, and clang uses one for that.

use super::{Body, Operand};
use crate::Result;
use crate::attributes::{Attributes, Crossing};
use crate::cursor::unsupported;
use crate::expand::integer::Sign;
use crate::target::{Machine, System};
use crate::types::{Kind, Ty};
use crate::unit::{Prototype, Unit};
use planish_ssa::{
    Aggregate, Emit, Op, Param, Passing, Signature, SourceError, Symbol, Type, Value,
};

/// The signature of a function that is being defined.
pub fn of_definition(unit: &mut Unit, symbol: Symbol, prototype: &Prototype) -> Result<Signature> {
    let at = unit.globals[symbol].offset;
    let mut call = Crossings { unit, function: Some(symbol), at };
    let params = prototype.params.iter().map(|param| call.param(param.ty, param.attributes));
    let params = params.collect::<Result<Vec<_>>>()?;
    let signature =
        Signature::new(params, call.param(prototype.result.ty, prototype.result.attributes)?);
    let named = prototype.params.len() as u32;
    Ok(if prototype.is_variadic { signature.variadic(named) } else { signature })
}

/// Works out the parameters of one call or definition.
pub struct Crossings<'u, 'a> {
    pub unit: &'u mut Unit<'a>,
    /// The function that is defined, or called directly.
    pub function: Option<Symbol>,
    pub at: usize,
}

impl Crossings<'_, '_> {
    #[inline]
    pub fn param(&mut self, ty: Ty, attributes: Attributes) -> Result<Param> {
        match (attributes.crossing, ty.scalar()) {
            (Crossing::Plain, Some(scalar)) if !scalar.is_compound() => Ok(scalar.into()),
            (Crossing::Plain, None) if ty == Ty::VOID => Ok(Type::VOID.into()),
            _ => self.uncommon_param(ty, attributes),
        }
    }

    fn uncommon_param(&mut self, ty: Ty, attributes: Attributes) -> Result<Param> {
        let is_windows = self.unit.dialect.system == System::Windows;
        if is_windows && ty.scalar() == Some(Type::I128) {
            // LLVM passes it in two registers there, and C by reference.
            self.claim_own_convention("passing an integer of more than 64 bits on Windows")?;
        }
        let is_wide =
            is_windows && self.unit.types.bits(ty) == 128 && self.unit.types.lanes(ty).1.is_some();
        let mut carrier = if is_wide { Type::I128 } else { self.carrier(ty)? };
        let is_narrow = ty.int_bits().is_some_and(|bits| bits <= 32);
        let passing = match attributes.crossing {
            // An array is aligned there as its members are, and clang says no more than that of `fp128`.
            Crossing::StackAligned(_)
                if carrier.is_aggregate() && self.unit.module.types.align(carrier) == 16 =>
            {
                Passing::Group
            }
            Crossing::Unsupported(offset) | Crossing::StackAligned(offset) => {
                let attribute = self.unit.text.at(offset as usize).peek_word();
                return Err(unsupported(
                    offset as usize,
                    format_args!("the attribute `{attribute}`"),
                ));
            }
            Crossing::ByValue(copied) => {
                // There LLVM puts the copy on the stack, whereas C passes its address.
                if self.unit.dialect.machine == Some(Machine::Aarch64) {
                    self.claim_own_convention("`byval` on aarch64 in the C convention")?;
                }
                let layout = self.unit.types.layout(copied, self.at)?;
                let align = if attributes.align > 0 { attributes.align } else { layout.align };
                Passing::ByValue { size: layout.size.try_into().unwrap_or(u32::MAX), align }
            }
            Crossing::ResultPointer => Passing::ResultPointer,
            Crossing::SignExtended if is_narrow => {
                carrier = if ty == Ty::BOOL { Type::I8 } else { carrier };
                Passing::SignExtended
            }
            Crossing::ZeroExtended if is_narrow => Passing::ZeroExtended,
            _ if carrier.is_aggregate() => Passing::Group,
            _ => Passing::Natural,
        };
        Ok(Param::new(carrier, passing))
    }

    /// The IR type that carries a `ty` across the call.
    fn carrier(&mut self, ty: Ty) -> Result<Type> {
        let lowered = self.unit.lower(ty, self.at)?;
        let shape = match self.unit.types.kind(ty).clone() {
            _ if is_float_pair(self.unit, ty) => return Ok(Type::F64),
            Kind::Vector(..) => {
                let vector = self.unit.types.describe(ty);
                let construct = format!("passing the vector {vector} by the C convention");
                return self.claim_own_convention(&construct).map(|()| lowered);
            }
            Kind::Int(bits) if bits > Ty::MAX_INT_BITS => {
                let construct = "passing an integer of more than 128 bits by the C convention";
                return self.claim_own_convention(construct).map(|()| lowered);
            }
            // LLVM's versions disagree with each other about these two, and with GCC.
            _ if ty == Ty::FP128 && self.unit.dialect.system == System::Windows => {
                return self.claim_own_convention("passing fp128 on Windows").map(|()| lowered);
            }
            _ if ty == Ty::HALF && self.unit.dialect.machine == Some(Machine::Powerpc64le) => {
                return self.claim_own_convention("passing half on powerpc64le").map(|()| lowered);
            }
            Kind::Array(member, count) => Aggregate::Array(self.carrier(member)?, count as u32),
            Kind::Struct { members, .. } => {
                let carriers = members.iter().map(|&member| self.carrier(member));
                Aggregate::Struct(carriers.collect::<Result<_>>()?)
            }
            _ => return Ok(lowered),
        };
        let carrier = self.unit.module.types.intern(shape);
        carrier.map_err(|error| SourceError::new(self.at, error.to_string()))
    }

    /// Refuses `construct` unless only this module's code can be on the other side of the call.
    fn claim_own_convention(&mut self, construct: &str) -> Result {
        let is_private = |&symbol: &Symbol| {
            let prototype = self.unit.globals[symbol].prototype.as_ref();
            self.unit.module[symbol].is_internal() && prototype.is_some_and(|own| !own.is_variadic)
        };
        let Some(symbol) = self.function.filter(is_private) else {
            return Err(unsupported(self.at, construct));
        };
        self.unit.globals[symbol].has_own_convention = true;
        Ok(())
    }
}

/// Whether `ty` is `<2 x float>`, on a machine whose floats lie at the bottom of its vector registers.
fn is_float_pair(unit: &Unit, ty: Ty) -> bool {
    unit.types.lanes(ty) == (Ty::FLOAT, Some(2))
        && matches!(unit.dialect.machine, None | Some(Machine::X86_64 | Machine::Aarch64))
        && unit.dialect.system != System::Windows
}

impl Body<'_, '_> {
    /// An argument or a result, in the form that crosses the call.
    #[inline]
    pub(super) fn send(&mut self, x: Operand, param: Param) -> Result<Value> {
        match x.ty.int_bits() {
            Some(bits)
                if param.passing == Passing::SignExtended
                    && x.ty.whole_scalar() != Some(param.ty) =>
            {
                Ok(self.int(bits).extended(Sign::Signed, x.value))
            }
            _ if self.builder.type_of(x.value) == param.ty => Ok(x.value),
            _ if param.ty == Type::I128 => self.reinterpret(x, Ty::I128),
            _ => self.send_float_pairs(x, param.ty),
        }
    }

    fn send_float_pairs(&mut self, x: Operand, carrier: Type) -> Result<Value> {
        if !carrier.is_aggregate() {
            return self.reinterpret(x, Ty::DOUBLE);
        }
        let mut members = self.members(x.value);
        for (index, value) in members.iter_mut().enumerate() {
            let ty = self.unit.types.member(x.ty, index as u64, self.start)?;
            let carrier = self.unit.module.types.members(carrier)[index].ty;
            *value = self.send(Operand { value: *value, ty }, carrier.into())?;
        }
        Ok(self.builder.make(carrier, &members))
    }

    /// The `ty` that has crossed a call as `value`. The sender need not have cleared spare bits.
    #[inline]
    pub(super) fn receive(&mut self, value: Value, ty: Ty) -> Result<Value> {
        if ty.whole_scalar() == Some(self.builder.type_of(value)) {
            return Ok(value);
        }
        self.receive_in_parts(value, ty)
    }

    fn receive_in_parts(&mut self, value: Value, ty: Ty) -> Result<Value> {
        if ty == Ty::BOOL {
            return Ok(self.builder.convert(Op::Trunc, Type::BOOL, value));
        }
        if let Some(bits) = ty.int_bits() {
            return Ok(self.int(bits).wrap(value));
        }
        if self.unit.types.wide_bits(ty).is_some() {
            // Only this module can have sent it.
            return Ok(value);
        }
        if self.builder.type_of(value) == Type::I128 {
            return self.reinterpret(Operand { value, ty: Ty::I128 }, ty);
        }
        if is_float_pair(self.unit, ty) {
            return self.reinterpret(Operand { value, ty: Ty::DOUBLE }, ty);
        }
        let mut members = self.members(value);
        for (index, member) in (0..).zip(&mut members) {
            *member = self.receive(*member, self.unit.types.member(ty, index, self.start)?)?;
        }
        Ok(self.make(ty, &members)?.value)
    }
}
