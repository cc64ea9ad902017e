//! Operands: the function's own values, which may be used before they are defined, and constants.
//!
//! A constant that the IR has no single value for is computed by instructions where it is used.

use super::Body;
use super::flow::Label;
use crate::Result;
use crate::expand::integer::Int;
use crate::literal::{self, not_a_constant};
use crate::names::Name;
use crate::types::{Kind, Ty};
use planish_ssa::{Emit, SourceError, Symbol, Type, Value};

/// A value with its LLVM type.
#[derive(Clone, Copy)]
pub struct Operand {
    pub value: Value,
    pub ty: Ty,
}

/// What a `%name` stands for.
#[derive(Clone, Copy, Default)]
pub enum Local {
    #[default]
    Unseen,
    Defined(Operand),
    /// A placeholder, with the type that its first use gave it.
    Forward(Operand),
    Label(Label),
}

impl<'a> Body<'_, 'a> {
    /// The name of a value or block that is being defined. LLVM numbers those that have none.
    #[inline]
    pub(super) fn name_or_number(&mut self, name: Option<Name<'a>>) -> Name<'a> {
        let name = name.unwrap_or(Name::Number(self.next_number));
        if let Name::Number(number) = name {
            self.next_number = number + 1;
        }
        name
    }

    #[inline(always)]
    pub(super) fn define(&mut self, name: Option<Name<'a>>, operand: Operand) -> Result {
        let name = self.name_or_number(name);
        match std::mem::replace(self.buffers.locals.entry(name), Local::Defined(operand)) {
            Local::Unseen => Ok(()),
            earlier => self.define_again(name, earlier, operand),
        }
    }

    #[cold]
    fn define_again(&mut self, name: Name, earlier: Local, operand: Operand) -> Result {
        match earlier {
            Local::Forward(placeholder) if placeholder.ty == operand.ty => {
                self.builder.resolve(placeholder.value, operand.value);
                self.resolve_base(placeholder.value, operand.value);
                Ok(())
            }
            Local::Forward(placeholder) => {
                let [used, given] = [placeholder, operand].map(|x| self.unit.types.describe(x.ty));
                Err(self.error(format!("%{name} has type {given}, but was used above as {used}")))
            }
            Local::Label(_) => Err(self.error(format!("%{name} is already the name of a block"))),
            _ => Err(self.error(format!("%{name} is defined twice"))),
        }
    }

    /// Insists that every value that was used has been defined.
    pub(super) fn check_forward_uses(&self) -> Result {
        let is_open = |(name, _): &&_| matches!(self.buffers.locals.get(*name), Local::Forward(_));
        match self.buffers.forward_uses.iter().find(is_open) {
            Some(&(name, at)) => Err(SourceError::new(at, format!("%{name} is not defined"))),
            None => Ok(()),
        }
    }

    /// Takes a type and a value.
    #[inline(always)]
    pub(super) fn operand(&mut self) -> Result<Operand> {
        let ty = self.parse_type()?;
        Ok(Operand { value: self.value(ty)?, ty })
    }

    /// Takes a type, which must be `ty`, and a value.
    #[inline(always)]
    pub(super) fn operand_of(&mut self, ty: Ty) -> Result<Value> {
        self.unit.types.parse_exactly(&mut self.text, ty)?;
        self.value(ty)
    }

    /// Takes a value of type `ty`.
    #[inline(always)]
    pub(super) fn value(&mut self, ty: Ty) -> Result<Value> {
        self.eat_plain_value(ty).map_or_else(|| self.any_value(ty), Ok)
    }

    /// Takes a value of type `ty` if it is a numbered one that is defined, a small integer or `null`.
    #[inline(never)]
    fn eat_plain_value(&mut self, ty: Ty) -> Option<Value> {
        let mut ahead = self.text;
        let value = if ahead.peek() == b'%' {
            match self.buffers.locals.in_array(ahead.eat_numbered(b'%')?)? {
                Local::Defined(operand) if operand.ty == ty => operand.value,
                _ => return None,
            }
        } else if ty == Ty::PTR {
            ahead.eat_word("null").then(|| self.builder.constant(Type::PTR, 0))?
        } else {
            let scalar = ty.whole_scalar().filter(|scalar| scalar.is_int())?;
            self.builder.constant(scalar, ahead.eat_small_number()?.into())
        };
        self.text = ahead;
        Some(value)
    }

    fn any_value(&mut self, ty: Ty) -> Result<Value> {
        if self.text.peek() != b'%' {
            return self.constant(ty);
        }
        let (start, name) = (self.text.offset(), self.text.name(b'%')?);
        match self.buffers.locals.get(name) {
            Local::Defined(operand) if operand.ty == ty => Ok(operand.value),
            local => self.undefined_value(name, local, ty, start),
        }
    }

    #[cold]
    fn undefined_value(
        &mut self,
        name: Name<'a>,
        local: Local,
        ty: Ty,
        at: usize,
    ) -> Result<Value> {
        let fault = match local {
            Local::Unseen => {
                let lowered = self.lower(ty)?;
                let value = self.builder.placeholder(lowered);
                *self.buffers.locals.entry(name) = Local::Forward(Operand { value, ty });
                self.buffers.forward_uses.push((name, at));
                self.postpone_base(value);
                return Ok(value);
            }
            Local::Forward(operand) if operand.ty == ty => return Ok(operand.value),
            Local::Forward(operand) | Local::Defined(operand) => {
                let [found, expected] = [operand.ty, ty].map(|ty| self.unit.types.describe(ty));
                format!("%{name} has type {found}, but is used as {expected}")
            }
            Local::Label(_) => format!("%{name} is a block, but is used as a value"),
        };
        Err(SourceError::new(at, fault))
    }

    fn constant(&mut self, ty: Ty) -> Result<Value> {
        if self.text.peek() == b'@' {
            self.unit.types.check(Ty::PTR, ty, self.text.offset())?;
            let symbol = self.unit.parse_address(&mut self.text)?;
            return Ok(self.address_of(symbol));
        }
        let lowered = self.lower(ty)?;
        if lowered.is_aggregate()
            && let Some(limbs) = literal::eat_wide(&mut self.text, &self.unit.types, ty)?
        {
            let limbs: Vec<_> =
                limbs.iter().map(|&limb| self.int(64).constant(limb.into())).collect();
            return Ok(self.builder.make(lowered, &limbs));
        }
        if let Some(bits) = literal::eat_scalar(&mut self.text, &self.unit.types, ty)? {
            return Ok(self.builder.with_bits(lowered, bits));
        }
        self.depth = self.text.nested(self.depth)?;
        let value = self.compound_constant(ty, lowered)?;
        self.depth -= 1;
        Ok(value)
    }

    fn compound_constant(&mut self, ty: Ty, lowered: Type) -> Result<Value> {
        let before = self.text;
        let count = self.unit.types.member_count(ty).unwrap_or(0);
        let mut members = Vec::new();
        if let Some(close) = self.unit.types.eat_opening(&mut self.text, ty) {
            for index in 0..count {
                if index > 0 {
                    self.text.expect(b',')?;
                }
                members.push(self.operand_of(self.unit.types.member(ty, index, self.start)?)?);
            }
            close.iter().try_for_each(|&mark| self.text.expect(mark))?;
            return Ok(self.make(ty, &members)?.value);
        }
        match (self.text.word(), self.unit.types.kind(ty)) {
            (word, _) if literal::is_zero(word) => return Ok(self.zero(lowered)),
            ("dso_local_equivalent" | "no_cfi", _) => return self.constant(ty),
            ("blockaddress", _) if ty == Ty::PTR => {
                let label = self.unit.parse_block_address(&mut self.text)?;
                return Ok(self.builder.symbol_address(label));
            }
            ("splat", &Kind::Vector(lane, _)) => {
                self.text.expect(b'(')?;
                members.resize(count as usize, self.operand_of(lane)?);
                self.text.expect(b')')?;
            }
            ("c", Kind::Array(Ty::I8, _)) => {
                let mut bytes = Vec::new();
                literal::unescape_into(&mut bytes, self.text.string()?);
                if bytes.len() as u64 != count {
                    return Err(before.error(format!("expected a string of {count} bytes")));
                }
                members.extend(bytes.iter().map(|&byte| self.int(8).constant(byte.into())));
            }
            (opcode, _) => {
                let result = self.operation(opcode)?;
                let result = result.ok_or_else(|| not_a_constant(&before, &self.unit.types, ty))?;
                self.text.expect(b')')?;
                self.unit.types.check(result.ty, ty, before.offset())?;
                return Ok(result.value);
            }
        }
        Ok(self.make(ty, &members)?.value)
    }

    #[inline]
    pub(super) fn address_of(&mut self, symbol: Symbol) -> Value {
        if let Some(cell) = self.unit.globals[symbol].import_cell {
            let cell = self.builder.symbol_address(cell);
            return self.builder.load(Type::PTR, cell, planish_ssa::Marks::NONE);
        }
        match self.unit.module[symbol].thread_local {
            Some(_) => self.builder.thread_address(symbol),
            None => self.builder.symbol_address(symbol),
        }
    }

    /// The value whose bits are all zero.
    pub(super) fn zero(&mut self, ty: Type) -> Value {
        self.builder.zero(&self.unit.module.types, ty)
    }

    /// Operations on integers of this width.
    #[inline]
    pub(super) fn int(&mut self, bits: u32) -> Int<'_> {
        Int::new(&mut self.builder, bits)
    }

    /// The width of a type that must be an integer of up to 128 bits.
    #[inline]
    pub(super) fn int_bits(&self, ty: Ty) -> Result<u32> {
        ty.int_bits().ok_or_else(|| match self.unit.types.wide_bits(ty) {
            Some(_) => self.too_wide("this operation"),
            None => self.wrong_type("an integer", ty),
        })
    }

    /// The IR type of a type that must be a float.
    #[inline]
    pub(super) fn float_type(&mut self, ty: Ty) -> Result<Type> {
        let lowered = self.lower(ty)?;
        if lowered.is_float() { Ok(lowered) } else { Err(self.wrong_type("a float", ty)) }
    }

    /// The value of an operand that is a constant of at most 64 bits, sign-extended.
    #[inline]
    pub(super) fn known(&self, operand: Operand) -> Option<i64> {
        let bits = operand.ty.int_bits().filter(|&bits| bits <= 64)?;
        let value = self.builder.function()[operand.value].as_int()?;
        Some(value << (64 - bits) >> (64 - bits))
    }
}
