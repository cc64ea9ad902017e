//! Checks a block's instructions: where each is listed, that its operands dominate it, and what it names.
//!
//! It relies on the walk in `body`, which has checked the handles of edges and blocks.

use super::availability::Availability;
use super::form::SoundForms;
use super::signature::{check_reach, check_signature, check_tail_call};
use super::symbols::look_up;
use super::{Checked, Fault, MAX_FRAME_SIZE, check_alignment, check_trap_code, require};
use crate::analysis::FlowGraph;
use crate::ir::*;
use cranelift_entity::EntitySet;
use std::ops::Range;

/// What is known of the function that is being checked.
pub(super) struct Context<'a> {
    pub module: &'a Module,
    pub symbol: Symbol,
    pub function: &'a Function,
    pub flow: &'a FlowGraph,
    pub slots_size: u64,
    pub available: &'a mut Availability,
    pub forms: &'a mut SoundForms,
    pub taken_lists: &'a mut EntitySet<List>,
    pub checked_landings: &'a mut EntitySet<Landing>,
    pub guarded_calls: &'a mut EntitySet<Value>,
    /// The present block and those that it dominates, as places in the dominator tree's preorder.
    pub dominated: Range<u32>,
}

impl Context<'_> {
    /// Checks the present block, after all that dominate it.
    #[inline]
    pub fn check_block(&mut self, block: Block) -> Checked {
        for &param in self.function.params(block) {
            self.check_param(param, block).map_err(|fault| fault.at(block, Some(param)))?;
        }
        let insts = self.function.insts(block);
        for (number, &value) in (1..).zip(insts) {
            let checked = self.check_inst(value, number == insts.len());
            checked.map_err(|fault| fault.at(block, Some(value)))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn check_param(&mut self, value: Value, block: Block) -> Checked {
        let inst = listed(self.function, value)?;
        require!(
            inst.op == Op::Param && inst.immediate() == block.as_u32(),
            "a block's parameter must be a `param` that names the block"
        );
        self.check_form(inst, [Type::VOID; 3])?;
        self.define(value, inst.ty)
    }

    #[inline(always)]
    fn check_inst(&mut self, value: Value, is_last: bool) -> Checked {
        let inst = listed(self.function, value)?;
        let op = inst.op;
        require!(
            !matches!(op.effect(), Effect::Constant | Effect::Parameter),
            "`{}` cannot be listed as an instruction",
            op.name()
        );
        if !is_last {
            check_continues(inst)?;
        }
        let mut args = [Type::VOID; 3];
        for (index, ty) in args.iter_mut().enumerate() {
            if index < op.value_count() {
                *ty = self.use_value(inst.arg(index))?;
            }
        }
        self.check_form(inst, args)?;
        if op.has_edges() {
            self.check_edges(inst)?;
        } else if !is_settled_by_form(op) {
            self.check_immediate(inst)?;
            self.check_declared(inst)?;
            if inst.is_guarded() {
                self.check_guarded(value)?;
            }
        }
        self.define(value, inst.ty)
    }

    #[inline(always)]
    fn check_form(&mut self, inst: &Inst, args: [Type; 3]) -> Checked {
        let (types, ty) = (&self.module.types, inst.ty);
        require!(types.contains(ty), "the type {ty} is not one of this module's");
        self.forms.check(types, inst, args)
    }

    /// Makes a parameter or an instruction that has passed available from here on.
    #[inline(always)]
    fn define(&mut self, value: Value, ty: Type) -> Checked {
        require!(
            !self.available.is_defined(value),
            "a value must be listed once, but this is listed again"
        );
        let position = self.function.position_of[value].expand();
        require!(
            position.is_none_or(|position| self.function.positions.is_valid(position)),
            "the position is not one of this function's"
        );
        self.available.define(value, ty, self.dominated.clone());
        Ok(())
    }

    /// Checks the operand that follows the single values, if there is one.
    #[inline(always)]
    fn check_immediate(&self, inst: &Inst) -> Checked {
        let Some(&(_, operand)) = inst.op.info().operands.get(inst.op.value_count()) else {
            return Ok(());
        };
        let (is_valid, what) = match operand {
            Operand::Bits => {
                let fits = inst.ty.wrap(inst.bits()) == inst.bits();
                require!(fits, "the constant does not fit {}", inst.ty);
                return Ok(());
            }
            Operand::Symbol => return self.check_symbol(inst),
            Operand::Slot => (self.function.slots.is_valid(inst.slot()), "slot"),
            Operand::Signature => {
                (self.function.signatures.is_valid(inst.signature()), "signature")
            }
            Operand::Assembly => (self.function.assemblies.is_valid(inst.assembly()), "template"),
            Operand::Variable => (self.function.variables.is_valid(inst.variable()), "variable"),
            Operand::TrapCode => return check_trap_code(inst.trap_code()),
            Operand::Routine => (inst.routine().is_some(), "routine"),
            _ => return Ok(()),
        };
        require!(is_valid, "`{}` names a {what} that does not exist", inst.op.name());
        Ok(())
    }

    fn check_symbol(&self, inst: &Inst) -> Checked {
        let symbol = look_up(self.module, inst.symbol())?;
        let (name, is_thread_local) = (symbol.name(), symbol.thread_local.is_some());
        if inst.op == Op::ThreadAddress {
            require!(is_thread_local, "`thread_address` needs a thread-local symbol, not @{name}");
        } else {
            require!(!is_thread_local, "@{name} is thread-local: use `thread_address`");
        }
        Ok(())
    }

    /// Checks what a row leaves to a signature or to an aggregate's members.
    fn check_declared(&mut self, inst: &Inst) -> Checked {
        let (function, types) = (self.function, &self.module.types);
        if let Some(list) = inst.list() {
            require!(function.has_list(list), "the list of operands is not one of this function's");
            require!(
                function.list_of(inst).is_empty() || self.taken_lists.insert(list),
                "the list of operands belongs to another instruction too"
            );
        }
        let list = function.list_of(inst);
        if let Some(signature) = function.call_signature(inst) {
            require!(
                self.slots_size + check_signature(types, signature)? <= MAX_FRAME_SIZE,
                "slots and by-value arguments together take at most {MAX_FRAME_SIZE} bytes"
            );
            let params = signature.params.iter().map(|param| param.ty);
            self.use_all("the call", "argument", list, params)?;
            if let Some(callee) = inst.args().first().map(|&callee| &function[callee])
                && callee.op == Op::SymbolAddress
            {
                check_reach(&self.module[callee.symbol()], signature)?;
            }
            return match inst.op {
                Op::TailCall => check_tail_call(&function.signature, signature),
                _ => self.check_result(inst, signature.result.ty),
            };
        }
        match inst.op {
            Op::Make => {
                let members = types.members(inst.ty).iter().map(|member| member.ty);
                self.use_all("`make`", "member", list, members)?;
            }
            Op::Extract => {
                let (aggregate, index) = (function[inst.arg(0)].ty, inst.immediate() as usize);
                let members = types.members(aggregate);
                require!(
                    index < members.len(),
                    "{} has no member {index}",
                    self.describe(aggregate)
                );
                self.check_result(inst, members[index].ty)?;
            }
            Op::Return => {
                let result = Some(function.signature.result.ty).filter(|&ty| ty != Type::VOID);
                self.use_all("`return`", "value", list, result.into_iter())?;
            }
            Op::Bind | Op::Unbind => super::source::check_marker(function, inst)?,
            Op::Asm => {
                list.iter().try_for_each(|&argument| self.use_value(argument).map(drop))?;
                super::assembly::check(types, function, inst)?;
            }
            Op::Alloca => check_alignment(inst.immediate())?,
            Op::VaStart => require!(
                function.signature.variadic_after.is_some(),
                "`va_start` must be in a variadic function"
            ),
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn check_edges(&mut self, inst: &Inst) -> Checked {
        let function = self.function;
        for (index, edge) in inst.edges().iter().enumerate() {
            let data = &function.edges[edge];
            self.check_case(inst, index, data)?;
            let params = function.params(data.target).iter().map(|&param| function.type_of(param));
            self.use_all("the edge", "argument", function.edge_args(edge), params)?;
        }
        if inst.op == Op::Try { self.check_try(inst) } else { Ok(()) }
    }

    #[inline]
    fn check_case(&self, inst: &Inst, index: usize, edge: &EdgeData) -> Checked {
        if inst.op == Op::Switch && index > 0 {
            let (case, ty) = (edge.case, self.function[inst.arg(0)].ty);
            require!(ty.wrap(case) == case, "the case {case} is not a sign-extended {ty}");
        } else if inst.op == Op::Dispatch {
            let label = look_up(self.module, edge.label())?;
            require!(
                matches!(label.definition, Definition::Label { function } if function == self.symbol)
                    && u32::try_from(edge.case).is_ok(),
                "`dispatch` must name labels of this function, but @{} is none",
                label.name()
            );
        }
        Ok(())
    }

    fn check_result(&self, inst: &Inst, expected: Type) -> Checked {
        require!(
            inst.ty == expected,
            "`{}` must yield {}, but yields {}",
            inst.op.name(),
            self.describe(expected),
            self.describe(inst.ty)
        );
        Ok(())
    }

    /// Checks that `values` may be used here and have exactly the `expected` types.
    #[inline(always)]
    fn use_all(
        &mut self,
        user: &str,
        noun: &str,
        values: &[Value],
        expected: impl ExactSizeIterator<Item = Type>,
    ) -> Checked {
        let (wanted, given) = (expected.len(), values.len());
        if wanted != given {
            let plural = if wanted == 1 { "" } else { "s" };
            let cause = format_args!("{user} must have {wanted} {noun}{plural}, but has {given}");
            return Err(Fault::new(cause));
        }
        for ((number, &value), ty) in (1..).zip(values).zip(expected) {
            let found = self.use_value(value)?;
            if found != ty {
                let [ty, found] = [ty, found].map(|ty| self.describe(ty));
                let cause = format_args!("{noun} {number} of {user} must be {ty}, but is {found}");
                return Err(Fault::new(cause).in_operand(value));
            }
        }
        Ok(())
    }

    /// Checks that a value may be used here, and gives its type.
    #[inline(always)]
    fn use_value(&mut self, value: Value) -> Checked<Type> {
        match self.available.type_in(self.dominated.start, value) {
            Some(ty) => Ok(ty),
            None => self.use_constant(value).map(|()| self.function[value].ty),
        }
    }

    /// Checks a constant at its first use. Any other value that comes here is at fault.
    #[inline(never)]
    fn use_constant(&mut self, value: Value) -> Checked {
        let Some(constant) = self.function.values.get(value).filter(|it| it.is_constant()) else {
            return Err(self.unavailable(value));
        };
        let checked = self.check_form(constant, [Type::VOID; 3]);
        checked.and_then(|()| self.check_immediate(constant)).map_err(|it| it.in_operand(value))?;
        self.available.define(value, constant.ty, Availability::EVERYWHERE);
        Ok(())
    }

    #[cold]
    fn unavailable(&self, value: Value) -> Box<Fault> {
        let function = self.function;
        let lists = |&block: &Block| {
            function.params(block).contains(&value) || function.insts(block).contains(&value)
        };
        let cause = if !function.values.is_valid(value) {
            "an operand is not one of this function's values"
        } else if self.flow.order().iter().any(lists) {
            "an operand must be defined on every path to its use"
        } else {
            "an operand lies in no reachable block, or is an unresolved placeholder"
        };
        Fault::new(format_args!("{cause}")).in_operand(value)
    }

    #[cold]
    fn describe(&self, ty: Type) -> String {
        self.module.types.describe(ty)
    }
}

/// Whether an op takes only single values and perhaps an alias class, and asks nothing of its function.
#[inline]
fn is_settled_by_form(op: Op) -> bool {
    let rest = &op.info().operands[op.value_count()..];
    matches!(rest, [] | [(_, Operand::AliasClass)]) && op != Op::VaStart
}

/// The instruction or parameter that a block lists.
#[inline]
pub(super) fn listed(function: &Function, value: Value) -> Checked<&Inst> {
    require!(function.values.is_valid(value), "the value is not one of this function's");
    Ok(&function[value])
}

/// Checks an instruction that is not the last of its block.
#[inline]
pub(super) fn check_continues(inst: &Inst) -> Checked {
    require!(
        inst.op.effect() != Effect::Terminator,
        "`{}` must be the last instruction of its block",
        inst.op.name()
    );
    Ok(())
}
