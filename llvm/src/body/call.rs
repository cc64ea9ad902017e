//! Calls to functions: the program's, and those of the C library that stand in for instructions.

use super::signature::Crossings;
use super::{Body, Operand};
use crate::Result;
use crate::attributes::{Attributes, Crossing, Traits, parse_convention};
use crate::cursor::unsupported;
use crate::names::Name;
use crate::target::Machine;
use crate::types::{Kind, Ty};
use crate::unit::reserved;
use cranelift_entity::EntityRef;
use planish_ssa::{Emit, Op, Param, Passing, Signature, Symbol, Type, Value};
use smallvec::SmallVec;

/// An argument of a call.
#[derive(Clone, Copy)]
pub struct Argument {
    pub operand: Operand,
    pub attributes: Attributes,
}

pub type Arguments = SmallVec<[Argument; 8]>;

/// The type in which the C library takes a `ty`. It has nothing for `half`.
pub fn in_library(ty: Ty) -> Ty {
    if ty == Ty::HALF { Ty::FLOAT } else { ty }
}

impl Body<'_, '_> {
    /// Takes what follows the word `call`.
    pub(super) fn call(&mut self) -> Result<Option<Operand>> {
        let mut attributes = Attributes::default();
        self.text.eat_word("fastcc");
        if self.text.peek() != b'v' && !self.text.is_at_common_type() {
            self.flags()?;
            parse_convention(&mut self.text)??;
            attributes = Attributes::parse(&mut self.text, &mut self.unit.types)?;
            self.text.skip_address_space()?;
        }
        let written = self.parse_type()?;
        let (ty, variadic_after) = match *self.unit.types.kind(written) {
            Kind::Function { result, variadic_after } => (result, variadic_after),
            _ => (written, None),
        };
        let (callee, symbol) = if self.text.peek() == b'@' {
            let (start, name) = (self.text.offset(), self.text.name(b'@')?);
            if let Some(intrinsic) = reserved(name) {
                return self.intrinsic(intrinsic, ty, start);
            }
            let symbol = self.unit.symbol(name, start)?;
            (self.address_of(symbol), Some(symbol))
        } else if self.text.eat_word("asm") {
            return self.inline_assembly(ty);
        } else {
            let callee = self.value(Ty::PTR)?;
            let inst = &self.builder.function()[callee];
            (callee, (inst.op == Op::SymbolAddress).then(|| inst.symbol()))
        };
        let mut arguments = Arguments::new();
        self.arguments(&mut arguments)?;
        let mut traits = self.call_suffix()?;
        if let Some(symbol) = symbol {
            traits |= self.unit.globals[symbol].traits;
            self.inherit_attributes(symbol, &mut arguments, (ty, &mut attributes));
        }
        if traits.contains(Traits::COLD) && !self.buffers.flow.is_in_entry() {
            let block = self.builder.current_block();
            self.builder.function_mut().blocks[block].cold = true;
        }

        let (mut params, mut values) =
            (SmallVec::<[Param; 8]>::new(), SmallVec::<[Value; 8]>::new());
        for argument in &arguments {
            let mut crossings = Crossings { unit: self.unit, function: symbol, at: self.start };
            let param = crossings.param(argument.operand.ty, argument.attributes)?;
            values.push(self.send(argument.operand, param)?);
            params.push(param);
        }
        let result = Crossings { unit: self.unit, function: symbol, at: self.start }
            .param(ty, attributes)?;
        // Signatures that are alike share their list of parameters.
        let latest = match symbol {
            Some(symbol) => &mut self.unit.globals[symbol].latest_call,
            None => &mut None,
        };
        latest.take_if(|signature| *signature.params != *params);
        let signature = latest.get_or_insert_with(|| Signature::new(params, result));
        (signature.result, signature.variadic_after) = (result, variadic_after);
        signature.returns_twice = traits.contains(Traits::RETURNS_TWICE);

        let value = self.builder.call(callee, signature, &values);
        if ty == Ty::VOID {
            return Ok(None);
        }
        self.mark_non_nil(value, attributes.is_non_nil());
        Ok(Some(Operand { value: self.receive(value, ty)?, ty }))
    }

    /// Takes what follows `musttail call`. The `ret` after it is left in a block that nothing reaches.
    pub(super) fn tail_call(&mut self) -> Result<Option<Operand>> {
        let (block, first) = (self.builder.current_block(), self.builder.function().values.len());
        let result = self.call()?;
        let function = self.builder.function_mut();
        let mut insts = function.insts(block).to_vec();
        let is_call = |&value: &Value| value.index() >= first && function[value].op == Op::Call;
        let Some(index) = insts.iter().rposition(is_call) else {
            return Err(unsupported(self.start, "`musttail` on anything but a function"));
        };
        insts.truncate(index + 1);
        function.set_insts(block, &insts);
        (function[insts[index]].op, function[insts[index]].ty) = (Op::TailCall, Type::VOID);
        let unreached = self.builder.add_block();
        self.builder.switch_to(unreached);
        let Some(Operand { ty, .. }) = result else { return Ok(None) };
        let lowered = self.lower(ty)?;
        Ok(Some(Operand { value: self.zero(lowered), ty }))
    }

    /// Takes a parenthesised list of arguments.
    #[inline]
    pub(super) fn arguments(&mut self, arguments: &mut Arguments) -> Result {
        self.text.expect(b'(')?;
        while self.text.next_item(arguments.is_empty(), b')')? {
            let ty = self.parse_type()?;
            let attributes = Attributes::parse(&mut self.text, &mut self.unit.types)?;
            arguments
                .push(Argument { operand: Operand { value: self.value(ty)?, ty }, attributes });
        }
        Ok(())
    }

    /// Takes the attributes that follow the arguments.
    #[inline]
    pub(super) fn call_suffix(&mut self) -> Result<Traits> {
        let groups = &self.unit.attribute_groups;
        let traits = Traits::parse(&mut self.text, |group| groups.get(Name::Number(group)))?;
        if self.text.peek() == b'[' {
            return Err(unsupported(self.text.offset(), "an operand bundle"));
        }
        Ok(traits)
    }

    /// Adds what a function's declaration says about crossing a call. LLVM's optimiser does not
    /// repeat that on the calls that it makes up.
    fn inherit_attributes(
        &self,
        callee: Symbol,
        arguments: &mut [Argument],
        result: (Ty, &mut Attributes),
    ) {
        let Some(prototype) = &self.unit.globals[callee].prototype else { return };
        let given = arguments.iter_mut().map(|given| (given.operand.ty, &mut given.attributes));
        for (declared, (ty, given)) in
            prototype.params.iter().zip(given).chain([(&prototype.result, result)])
        {
            if given.crossing == Crossing::Plain
                && declared.attributes.crossing != Crossing::Plain
                && declared.ty == ty
            {
                *given = declared.attributes;
            }
        }
    }

    /// Calls a function of the C library, whose only narrow parameters are `int`s.
    pub(super) fn call_library(&mut self, name: &str, arguments: &[Value], result: Type) -> Value {
        let params = arguments.iter().map(|&argument| match self.builder.type_of(argument) {
            Type::I32 => Param::new(Type::I32, Passing::SignExtended),
            ty => ty.into(),
        });
        let signature = Signature::new(params, result);
        let symbol = self.unit.library_function(name, self.start);
        let callee = self.address_of(symbol);
        self.builder.call(callee, &signature, arguments)
    }

    /// Calls the function of `math.h` that is `name` for `double`s, in its form for the first argument.
    pub(super) fn call_math(
        &mut self,
        name: &str,
        arguments: &[Operand],
        ty: Ty,
    ) -> Result<Operand> {
        let machine = self.unit.dialect.machine;
        let is_long_double = matches!(machine, Some(Machine::Aarch64 | Machine::Riscv64));
        let name = match (name, self.float_type(arguments[0].ty)?) {
            ("powi", Type::F16 | Type::F32) => "__powisf2".into(),
            ("powi", Type::F64) => "__powidf2".into(),
            ("powi", Type::F80) => "__powixf2".into(),
            ("powi", Type::F128) if machine == Some(Machine::Powerpc64le) => "__powikf2".into(),
            ("powi", _) => "__powitf2".into(),
            (_, Type::F16 | Type::F32) => format!("{name}f"),
            (_, Type::F64) => name.into(),
            (_, Type::F128) if !is_long_double => format!("{name}f128"),
            _ => format!("{name}l"),
        };
        let values: Vec<_> =
            arguments.iter().map(|&x| self.as_float(x, in_library(x.ty)).value).collect();
        let returned = in_library(ty);
        let result = if ty == Ty::VOID { Type::VOID } else { self.lower(returned)? };
        let value = self.call_library(&name, &values, result);
        Ok(self.as_float(Operand { value, ty: returned }, ty))
    }

    /// `x` as a `ty`, which is its own type or else another float.
    pub(super) fn as_float(&mut self, x: Operand, ty: Ty) -> Operand {
        match ty.scalar().filter(|_| ty != x.ty) {
            Some(float) => {
                Operand { value: self.builder.convert(Op::Fconvert, float, x.value), ty }
            }
            None => x,
        }
    }
}
