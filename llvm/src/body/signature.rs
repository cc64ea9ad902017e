//! How values cross calls.
//!
//! A front end for LLVM has already fitted its types to the C convention, so nothing is classified
//! again: an aggregate is a group of registers. A vector of 128 bits crosses as one of the IR's, and
//! one of 64 bits in the low half of a vector register, as an `f64` does. What LLVM would pass in some
//! other way goes only to a function that no other module can call.

use super::{Body, Operand};
use crate::Result;
use crate::attributes::{Attributes, Crossing};
use crate::cursor::unsupported;
use crate::expand::bits;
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
        let mut carrier = self.carrier(ty)?;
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
            Kind::Vector(lane, count) => {
                if let Some(carrier) = self.vector_carrier(ty, lane, count, lowered) {
                    return Ok(carrier);
                }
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

    /// The IR type that takes the same place in a call as a vector does with LLVM.
    fn vector_carrier(&self, ty: Ty, lane: Ty, count: u32, lowered: Type) -> Option<Type> {
        let Unit { dialect, types, .. } = &*self.unit;
        let machine = dialect.machine.unwrap_or(Machine::X86_64);
        let is_windows = dialect.system == System::Windows;
        lane.whole_scalar()
            .filter(|lane| (8..=64).contains(&lane.bits()) && machine != Machine::Riscv64)?;
        match (types.bits(ty), machine) {
            (128, _) => Some(if lowered.is_vector() { lowered } else { Type::I8X16 }),
            (64, Machine::Aarch64) => Some(Type::F64),
            (64, Machine::X86_64) if count == 1 => lane.scalar(),
            (64, Machine::X86_64) if !is_windows => Some(Type::F64),
            // LLVM fills it up to a power of two, and cuts that into registers.
            (bits @ 65.., Machine::X86_64) if !is_windows && types.packing(ty).is_some() => {
                (bits < 128 || count.is_power_of_two() && !self.unit.uses_avx).then_some(lowered)
            }
            _ => None,
        }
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

/// The LLVM type whose bits a vector has when it crosses a call in a `carrier` that is not its own.
fn bits_in(carrier: Type) -> Ty {
    match carrier {
        Type::F64 => Ty::DOUBLE,
        Type::PTR => Ty::PTR,
        _ => Ty::int(carrier.bits()),
    }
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
            _ => self.send_in_parts(x, param.ty),
        }
    }

    fn send_in_parts(&mut self, x: Operand, carrier: Type) -> Result<Value> {
        if !carrier.is_aggregate() {
            let value = self.reinterpret(x, bits_in(carrier))?;
            return Ok(if carrier.is_vector() {
                bits::into_vector(&mut self.builder, value, carrier)
            } else {
                value
            });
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
        let carrier = self.builder.type_of(value);
        if self.unit.types.packing(ty).is_some() && carrier == self.lower(ty)? {
            return Ok(value);
        }
        if !carrier.is_aggregate() {
            let value = if carrier.is_vector() {
                bits::out_of_vector(&mut self.builder, value, 128)
            } else {
                value
            };
            return self.reinterpret(Operand { value, ty: bits_in(carrier) }, ty);
        }
        let mut members = self.members(value);
        for (index, member) in (0..).zip(&mut members) {
            *member = self.receive(*member, self.unit.types.member(ty, index, self.start)?)?;
        }
        Ok(self.make(ty, &members)?.value)
    }
}
