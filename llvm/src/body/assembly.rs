//! Inline assembly that has no instructions, which programs use to restrain the optimiser.

use super::call::Arguments;
use super::{Body, Operand};
use crate::Result;
use crate::cursor::unsupported;
use crate::expand::bits;
use crate::expand::integer::Sign;
use crate::literal::unescape;
use crate::types::Ty;
use planish_ssa::{Emit, Marks, Op, Value};

/// Where an output goes.
enum Output {
    /// Into the result, as this member if there are several.
    Direct(usize),
    /// Into memory.
    Indirect(Value),
}

impl Body<'_, '_> {
    /// Takes what follows the word `asm`, in a call that yields a `ty`. An output that is tied to
    /// an input has that input's value, and any other is unspecified.
    pub(super) fn inline_assembly(&mut self, ty: Ty) -> Result<Option<Operand>> {
        let flags = ["sideeffect", "alignstack", "inteldialect", "unwind"];
        while flags.iter().any(|flag| self.text.eat_word(flag)) {}
        let start = self.text.offset();
        if !unescape(self.text.string()?, start)?.trim().is_empty() {
            return Err(unsupported(start, "inline assembly"));
        }
        self.text.expect(b',')?;
        let (constraints, mut arguments) = (self.text.string()?, Arguments::new());
        self.arguments(&mut arguments)?;
        self.call_suffix()?;

        let is_direct =
            |constraint: &&str| constraint.starts_with('=') && !constraint.contains('*');
        let mut results = Vec::new();
        let direct_count = constraints.split(',').filter(is_direct).count() as u64;
        for index in 0..direct_count {
            let ty =
                if direct_count == 1 { ty } else { self.unit.types.member(ty, index, start)? };
            let lowered = self.lower(ty)?;
            results.push(Operand { value: self.zero(lowered), ty });
        }
        let (mut outputs, mut direct_seen) = (Vec::new(), 0);
        let mut arguments = arguments.iter().map(|argument| argument.operand);
        for constraint in
            constraints.split(',').filter(|text| !text.is_empty() && !text.starts_with('~'))
        {
            if is_direct(&constraint) {
                outputs.push(Output::Direct(direct_seen));
                direct_seen += 1;
                continue;
            }
            let argument =
                arguments.next().ok_or_else(|| self.error("a constraint has no argument"))?;
            let tie =
                constraint.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
            let tie =
                tie.filter(|_| !constraint.contains('{')).and_then(|tie| tie.parse::<usize>().ok());
            match tie.and_then(|tie| outputs.get(tie)) {
                _ if constraint.starts_with('=') => outputs.push(Output::Indirect(argument.value)),
                Some(&Output::Direct(index)) => {
                    results[index].value = self.tied(argument, results[index].ty)?
                }
                Some(&Output::Indirect(address)) => {
                    self.store_in_parts(address, argument, Marks::NONE)?
                }
                None => {}
            }
        }
        self.builder.op(Op::Fence, &[]);

        let values: Vec<_> = results.iter().map(|result| result.value).collect();
        match results[..] {
            [] if ty == Ty::VOID => Ok(None),
            [result] => Ok(Some(result)),
            _ if self.unit.types.member_count(ty) == Some(direct_count) => {
                self.make(ty, &values).map(Some)
            }
            _ => Err(self.wrong_type("a value for each output", ty)),
        }
    }

    /// What a register that held `input` holds as a `ty`.
    fn tied(&mut self, input: Operand, ty: Ty) -> Result<Value> {
        let Some(lowered) = ty.scalar().filter(|_| input.ty != ty && input.ty.scalar().is_some())
        else {
            return self.unit.types.check(input.ty, ty, self.start).map(|()| input.value);
        };
        let [from, to] = [input.ty, ty].map(|ty| self.unit.types.scalar_bits(ty));
        let value = bits::as_integer(&mut self.builder, input.value);
        let value = self.int(from).resize(Sign::Unsigned, value, to);
        Ok(bits::reinterpret(&mut self.builder, value, lowered))
    }
}
