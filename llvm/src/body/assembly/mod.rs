//! Inline assembly, and the intrinsics that stand for one instruction of a machine.

mod blank;
mod text;

use super::call::Arguments;
use super::{Body, Operand};
use crate::Result;
use crate::cursor::unsupported;
use crate::literal::unescape;
use crate::types::Ty;
use planish_ssa::{Aggregate, Assembly, Emit, Marks, Op, Type, Value};
use text::Constraint;

/// An operand, with its argument unless it is a direct output, and the type of its value if that is known.
struct Bound {
    constraint: Constraint,
    argument: Option<Operand>,
    ty: Option<Ty>,
}

impl Body<'_, '_> {
    /// Takes what follows the word `asm`, in a call that yields a `ty`.
    pub(super) fn inline_assembly(&mut self, ty: Ty) -> Result<Option<Operand>> {
        self.text.eat_word("sideeffect");
        let (aligns_stack, is_intel) =
            (self.text.eat_word("alignstack"), self.text.eat_word("inteldialect"));
        let start = self.text.offset();
        let may_unwind = self.text.eat_word("unwind");
        let template = text::template(&unescape(self.text.string()?, start)?, is_intel.into());
        self.text.expect(b',')?;
        let constraints = unescape(self.text.string()?, start)?;
        let (constraints, clobbers) = text::constraints(&constraints);
        let mut operands = self.bind_operands(constraints, ty)?;

        let is_blank = template.trim().is_empty();
        if is_blank && !blank::is_plain(&operands) {
            return self.blank_assembly(&operands, ty);
        }
        if may_unwind && !is_blank {
            return Err(unsupported(start, "inline assembly that may unwind"));
        }
        operands.iter_mut().for_each(Bound::settle);
        let constraints = operands.iter().map(|operand| operand.constraint.text());
        let constraints: Vec<_> =
            constraints.chain(clobbers.into_iter().map(String::from)).collect();
        let mut assembly =
            Assembly::new(&template, &constraints.join(",")).map_err(|why| self.error(why))?;
        (assembly.is_intel, assembly.aligns_stack) =
            (is_intel && !is_blank, aligns_stack && !is_blank);
        let results = self.run_assembly(assembly, &operands)?;
        self.gather_outputs(&results, ty)
    }

    /// Takes the arguments, and pairs them and the members of `result` with the constraints.
    fn bind_operands(&mut self, constraints: Vec<Constraint>, result: Ty) -> Result<Vec<Bound>> {
        let mut arguments = Arguments::new();
        self.arguments(&mut arguments)?;
        self.call_suffix()?;
        let direct_count = constraints.iter().filter(|it| it.is_direct_output()).count();
        if constraints.len() != direct_count + arguments.len() {
            return Err(self.error("the constraints do not match the arguments"));
        }
        let (mut operands, mut arguments, mut member) = (Vec::<Bound>::new(), arguments.iter(), 0);
        for constraint in constraints {
            let argument = (!constraint.is_direct_output()).then(|| arguments.next()).flatten();
            let ty = match argument {
                Some(argument) if constraint.is_indirect => argument.attributes.element,
                Some(argument) => Some(argument.operand.ty),
                None if direct_count == 1 => Some(result),
                None => Some(self.unit.types.member(result, member, self.start)?),
            };
            member += u64::from(argument.is_none());
            // An input can be tied only to a register, so such an output is stored afterwards.
            if let Some(output) = constraint.tie().and_then(|tie| operands.get_mut(tie)) {
                output.constraint.is_indirect = false;
                output.ty = output.ty.or(ty);
            }
            operands.push(Bound { constraint, argument: argument.map(|it| it.operand), ty });
        }
        Ok(operands)
    }

    /// Emits an `asm`, stores the outputs that have an address, and yields the others.
    fn run_assembly(&mut self, assembly: Assembly, operands: &[Bound]) -> Result<Vec<Operand>> {
        let (outputs, inputs): (Vec<_>, Vec<_>) =
            operands.iter().partition(|it| it.constraint.is_direct_output());
        let mut arguments = Vec::new();
        for input in inputs.iter().filter_map(|input| input.argument) {
            self.register_type(Some(input.ty))?;
            arguments.push(input.value);
        }
        let types = outputs
            .iter()
            .map(|output| self.register_type(output.ty))
            .collect::<Result<Vec<_>>>()?;
        let (values, mut results) = (self.emit_assembly(assembly, &types, &arguments)?, Vec::new());
        for (output, value) in outputs.into_iter().zip(values) {
            let result = Operand { value, ty: output.ty.expect("it has a register's type") };
            match output.argument {
                Some(address) => self.store_in_parts(address.value, result, Marks::NONE)?,
                None => results.push(result),
            }
        }
        Ok(results)
    }

    /// Emits an `asm` with outputs of these types, and yields them.
    fn emit_assembly(
        &mut self,
        assembly: Assembly,
        types: &[Type],
        arguments: &[Value],
    ) -> Result<Vec<Value>> {
        let ty = match *types {
            [] => Type::VOID,
            [only] => only,
            _ => self
                .unit
                .module
                .types
                .intern(Aggregate::Struct(types.into()))
                .map_err(|why| self.error(why.to_string()))?,
        };
        let result = self.builder.assembly(assembly.into(), ty, arguments);
        Ok(if types.len() > 1 { self.members(result) } else { vec![result; types.len()] })
    }

    /// The type in which an operand fills one register.
    fn register_type(&mut self, ty: Option<Ty>) -> Result<Type> {
        let ty = ty.ok_or_else(|| self.error("an indirect output needs an `elementtype`"))?;
        let lowered = self.lower(ty)?;
        if lowered.is_compound() || ty.int_bits().is_some_and(|bits| bits != lowered.bits()) {
            let ty = self.unit.types.describe(ty);
            return Err(unsupported(
                self.start,
                format_args!("an operand of type {ty} in inline assembly"),
            ));
        }
        Ok(lowered)
    }

    fn gather_outputs(&mut self, results: &[Operand], ty: Ty) -> Result<Option<Operand>> {
        let values: Vec<_> = results.iter().map(|result| result.value).collect();
        match *results {
            [] if ty == Ty::VOID => Ok(None),
            [result] => Ok(Some(result)),
            _ if self.unit.types.member_count(ty) == Some(results.len() as u64) => {
                self.make(ty, &values).map(Some)
            }
            _ => Err(self.wrong_type("a value for each output", ty)),
        }
    }

    /// Expands an intrinsic into a template whose operands are its outputs and then its arguments.
    /// Two outputs are the low and the high half of its result.
    pub(super) fn machine_intrinsic(
        &mut self,
        text: [&str; 2],
        ty: Ty,
        operands: &[Operand],
    ) -> Result<Option<Operand>> {
        let arguments: Vec<_> = operands.iter().map(|operand| operand.value).collect();
        let output = if ty == Ty::VOID { Type::VOID } else { self.register_type(Some(ty))? };
        let value = match self.run_template(text, output, &arguments)?[..] {
            [low, high] => {
                let high = self.builder.binary_constant(Op::Shl, high, 32);
                self.builder.binary(Op::Or, low, high)
            }
            [only] => only,
            _ => return Ok(None),
        };
        Ok(Some(Operand { value, ty }))
    }

    /// Emits a template from the table of intrinsics, and yields its outputs, each of type `output`.
    pub(super) fn run_template(
        &mut self,
        [template, constraints]: [&str; 2],
        output: Type,
        arguments: &[Value],
    ) -> Result<Vec<Value>> {
        let assembly =
            Assembly::new(template, constraints).expect("the table's rows are well formed");
        let count = assembly.operands().iter().filter(|operand| operand.is_output()).count();
        self.emit_assembly(assembly, &vec![output; count], arguments)
    }
}

impl Bound {
    /// Makes an indirect output that cannot be memory a direct one.
    fn settle(&mut self) {
        if self.constraint.is_output && !self.constraint.allows_memory() {
            self.constraint.is_indirect = false;
        }
    }
}
