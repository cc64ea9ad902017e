//! Exceptions: `invoke`, `landingpad` and `resume`.
//!
//! An `invoke` is read as a call, and its block is then split in front of that. The `try` between the
//! halves waits with the other exits, since its clauses are those of a pad that may come later.

use super::{Body, Operand};
use crate::Result;
use crate::cursor::unsupported;
use crate::types::Ty;
use planish_ssa::{Clause, Emit, LandingData, Op, Symbol, Value};

impl Body<'_, '_> {
    /// Takes what follows the word `invoke`.
    pub(super) fn invoke(&mut self) -> Result<Option<Operand>> {
        let first = self.builder.function().values.next_key();
        let result = self.call()?;
        let (function, before) = (self.builder.function(), self.builder.current_block());
        // An intrinsic may have become no call at all.
        let mut own = function.insts(before).iter().rev().take_while(|&&value| value >= first);
        let call = own.find(|&&value| function[value].op == Op::Call).copied();
        call.inspect(|&call| self.builder.split_at_guarded(call));
        self.invoke_exits(call.map(|_| before)).map(|()| result)
    }

    /// Takes what follows the word `landingpad`.
    pub(super) fn landing_pad(&mut self) -> Result<Operand> {
        let ty = self.unit.types.pair(Ty::PTR, Ty::I32);
        self.unit.types.parse_exactly(&mut self.text, ty)?;
        let mut landing = LandingData::new(self.personality()?);
        landing.is_cleanup = self.text.eat_word("cleanup");
        loop {
            if self.text.eat_word("catch") {
                let ty = self.operand_of(Ty::PTR)?;
                let is_any = self.builder.function()[ty].as_int() == Some(0);
                let ty = if is_any { None } else { Some(self.exception_type(ty)?) };
                landing.clauses.push(Clause::Catch(ty));
            } else if self.text.eat_word("filter") {
                let array = self.operand()?;
                self.unit.types.element(array.ty, self.start)?;
                let types = self.members(array.value).into_iter().map(|ty| self.exception_type(ty));
                landing.clauses.push(Clause::Filter(types.collect::<Result<_>>()?));
            } else {
                break;
            }
        }
        let landing = self.builder.function_mut().landings.push(landing);
        self.begin_landing(landing);
        let members = [Op::Exception, Op::Selector].map(|op| self.builder.op(op, &[]));
        self.make(ty, &members)
    }

    fn personality(&mut self) -> Result<Symbol> {
        let missing = || self.error("a function with a `landingpad` needs a `personality`");
        let written = self.text.at(self.outline.personality.ok_or_else(missing)?);
        let after = std::mem::replace(&mut self.text, written);
        let routine = self.operand_of(Ty::PTR)?;
        self.text = after;
        self.plain_symbol(routine, "a personality routine")
    }

    pub(super) fn exception_type(&self, address: Value) -> Result<Symbol> {
        self.plain_symbol(address, "an exception's type")
    }

    fn plain_symbol(&self, address: Value, purpose: &str) -> Result<Symbol> {
        let inst = &self.builder.function()[address];
        let refusal = || unsupported(self.start, format_args!("{purpose} that is not a symbol"));
        (inst.op == Op::SymbolAddress).then(|| inst.symbol()).ok_or_else(refusal)
    }

    /// Takes the operand of a `resume`, whose first member is the exception.
    pub(super) fn resume(&mut self) -> Result {
        let caught = self.operand()?;
        let first = self.unit.types.member(caught.ty, 0, self.start)?;
        self.unit.types.check(first, Ty::PTR, self.start)?;
        let exception = self.member(caught.value, 0);
        self.builder.op(Op::Resume, &[exception]);
        Ok(())
    }
}
