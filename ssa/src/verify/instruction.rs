//! Checks one instruction against its row of the op table, and that its operands dominate it.
//!
//! It relies on the walk in `body`, which has checked the handles of lists, edges and blocks.

use super::body::{Place, Verifier};
use super::signature::{check_reach, check_signature, check_tail_call};
use super::symbols::look_up;
use super::{Checked, Fault, MAX_FRAME_SIZE, check_alignment, check_trap_code, require};
use crate::ir::*;
use cranelift_entity::EntityRef;
use std::fmt;

/// What is known of the function that an instruction lies in.
pub(super) struct Context<'a> {
    pub verifier: &'a Verifier,
    pub module: &'a Module,
    pub symbol: Symbol,
    pub function: &'a Function,
    pub slots_size: u64,
}

impl Context<'_> {
    /// Checks the instruction or parameter that lies at `place`.
    pub fn check(&self, value: Value, place: Place) -> Checked {
        let position = self.function.position_of[value].expand();
        require!(
            position.is_none_or(|position| self.function.positions.is_valid(position)),
            "the position is not one of this function's"
        );
        let inst = &self.function[value];
        self.check_row(inst, place)?;
        self.check_declared(inst, place)
    }

    /// Checks all that the op's row says.
    fn check_row(&self, inst: &Inst, place: Place) -> Checked {
        let info = inst.op.info();
        let (name, ty) = (info.name, inst.ty);
        require!(self.module.types.contains(ty), "the type {ty} is not one of this module's");
        let mut bound = [None; 2];
        let mut unused = inst.fields();
        for (index, &(role, operand)) in info.operands.iter().enumerate() {
            match operand {
                Operand::Value(rule) => {
                    let arg = inst.arg(index);
                    let found = self.use_value(arg, place)?;
                    if let Err(expected) = self.unify(info, &mut bound, rule, found) {
                        let what = format_args!("the `{role}` of `{name}`");
                        return Err(self.mismatch(what, &expected, arg));
                    }
                    unused[index] = 0;
                }
                Operand::List => unused[2] = 0,
                Operand::Edges => unused[1..].fill(0),
                Operand::Bits => {
                    require!(ty.wrap(inst.bits()) == inst.bits(), "the constant does not fit {ty}");
                    unused[..2].fill(0);
                }
                _ => {
                    self.check_immediate(inst, operand)?;
                    unused[index] = 0;
                }
            }
        }
        if let Err(expected) = self.unify(info, &mut bound, info.result, ty) {
            let found = self.describe(ty);
            return Err(Fault::new(format_args!(
                "`{name}` must yield {expected}, but yields {found}"
            )));
        }
        require!(unused == [0; 3], "`{name}` has more operands than it takes");
        if let [Some(to), Some(from)] = bound {
            check_conversion(info, to, from)?;
        }
        if inst.marks != Marks::NONE {
            check_marks(inst)?;
        }
        Ok(())
    }

    /// Matches a type with a rule, binding its variable. The error says what was expected.
    #[inline(always)]
    fn unify(
        &self,
        info: &OpInfo,
        bound: &mut [Option<Type>; 2],
        rule: TypeRule,
        found: Type,
    ) -> Result<(), String> {
        let expected = match rule {
            TypeRule::Declared => found,
            TypeRule::Exact(ty) => ty,
            TypeRule::T | TypeRule::U => {
                let variable = usize::from(rule == TypeRule::U);
                let set = info.variables[variable];
                if bound[variable].is_none() && !set.contains(found) {
                    return Err(describe_set(set));
                }
                *bound[variable].get_or_insert(found)
            }
        };
        if expected == found { Ok(()) } else { Err(self.describe(expected)) }
    }

    fn check_immediate(&self, inst: &Inst, operand: Operand) -> Checked {
        let (is_valid, what) = match operand {
            Operand::Symbol => return self.check_symbol(inst),
            Operand::Slot => (self.function.slots.is_valid(inst.slot()), "slot"),
            Operand::Signature => {
                (self.function.signatures.is_valid(inst.signature()), "signature")
            }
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

    /// Checks what a row leaves to a signature, an aggregate's members or a block's parameters.
    fn check_declared(&self, inst: &Inst, place: Place) -> Checked {
        let (function, types) = (self.function, &self.module.types);
        let list = function.list_of(inst);
        if let Some(signature) = function.call_signature(inst) {
            require!(
                self.slots_size + check_signature(types, signature)? <= MAX_FRAME_SIZE,
                "slots and by-value arguments together take at most {MAX_FRAME_SIZE} bytes"
            );
            let params = signature.params.iter().map(|param| param.ty);
            self.use_all("the call", "argument", list, params, place)?;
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
                self.use_all("`make`", "member", list, members, place)?;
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
                self.use_all("`return`", "value", list, result.into_iter(), place)?;
            }
            Op::Bind | Op::Unbind => super::source::check_marker(function, inst)?,
            Op::Alloca => check_alignment(inst.immediate())?,
            Op::VaStart => require!(
                function.signature.variadic_after.is_some(),
                "`va_start` must be in a variadic function"
            ),
            _ => {}
        }
        for (index, edge) in inst.edges().iter().enumerate() {
            let data = &function.edges[edge];
            self.check_case(inst, index, data)?;
            let params = function.params(data.target).iter().map(|&param| function[param].ty);
            self.use_all("the edge", "argument", function.edge_args(edge), params, place)?;
        }
        Ok(())
    }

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

    /// Checks that `values` may be used at `place` and have exactly the `expected` types.
    fn use_all(
        &self,
        user: &str,
        noun: &str,
        values: &[Value],
        expected: impl ExactSizeIterator<Item = Type>,
        place: Place,
    ) -> Checked {
        let (wanted, given) = (expected.len(), values.len());
        let plural = if wanted == 1 { "" } else { "s" };
        require!(wanted == given, "{user} must have {wanted} {noun}{plural}, but has {given}");
        for ((number, &value), ty) in (1..).zip(values).zip(expected) {
            if self.use_value(value, place)? != ty {
                let what = format_args!("{noun} {number} of {user}");
                return Err(self.mismatch(what, &self.describe(ty), value));
            }
        }
        Ok(())
    }

    /// Checks that a value may be used at `place`, and gives its type.
    #[inline(always)]
    fn use_value(&self, value: Value, place: Place) -> Checked<Type> {
        let is_available = match self.verifier.places.get(value.index()) {
            Some(Some(defined)) if defined.block == place.block => defined.index < place.index,
            Some(Some(defined)) => self.verifier.dominators.dominates(defined.block, place.block),
            Some(None) => self.verifier.sound_constants[value.index()].get(),
            None => false,
        };
        if is_available { Ok(self.function[value].ty) } else { self.use_unplaced(value, place) }
    }

    /// Checks a constant at its first use. Any other value that comes here is at fault.
    #[inline(never)]
    fn use_unplaced(&self, value: Value, place: Place) -> Checked<Type> {
        let cause = match self.verifier.places.get(value.index()) {
            Some(Some(_)) => "an operand must be defined on every path to its use",
            Some(None) if self.function[value].is_constant() => {
                let constant = &self.function[value];
                self.check_row(constant, place).map_err(|fault| fault.in_operand(value))?;
                self.verifier.sound_constants[value.index()].set(true);
                return Ok(constant.ty);
            }
            Some(None) => "an operand lies in no reachable block, or is an unresolved placeholder",
            None => "an operand is not one of this function's values",
        };
        Err(Fault::new(format_args!("{cause}")).in_operand(value))
    }

    #[cold]
    fn mismatch(&self, what: fmt::Arguments, expected: &str, operand: Value) -> Box<Fault> {
        let found = self.describe(self.function[operand].ty);
        Fault::new(format_args!("{what} must be {expected}, but is {found}")).in_operand(operand)
    }

    #[cold]
    fn describe(&self, ty: Type) -> String {
        self.module.types.describe(ty)
    }
}

#[cold]
fn describe_set(set: TypeSet) -> String {
    format!("one of {}", set.to_string().replace(' ', ", "))
}

fn check_conversion(info: &OpInfo, to: Type, from: Type) -> Checked {
    for fact in info.traits {
        let (holds, expected) = match fact {
            Trait::Widens => (to.bits() > from.bits(), "a wider type"),
            Trait::Narrows => (to.bits() < from.bits(), "a narrower type"),
            Trait::Reinterprets => {
                (to != from && to.bits() == from.bits(), "another type of the same size")
            }
            _ => continue,
        };
        require!(holds, "`{}` must convert to {expected}, not from {from} to {to}", info.name);
    }
    Ok(())
}

fn check_marks(inst: &Inst) -> Checked {
    let (info, marks) = (inst.op.info(), inst.marks);
    let ordering = marks.ordering();
    let claims = [
        (marks.contains(Marks::VOLATILE), Trait::Volatile, "volatile"),
        (marks.contains(Marks::NON_NIL), Trait::NonNil, "nonnil"),
        (marks.contains(Marks::IN_BOUNDS), Trait::InBounds, "inbounds"),
        (ordering != Ordering::Relaxed, Trait::Ordered, "with an ordering"),
        (marks.alignment() > 1, Trait::Aligned, "with an alignment"),
    ];
    for (is_claimed, fact, mark) in claims {
        require!(!is_claimed || info.has(fact), "`{}` cannot be marked {mark}", info.name);
    }
    require!(
        !marks.contains(Marks::NON_NIL) || inst.ty == Type::PTR,
        "only a ptr can be marked nonnil"
    );
    match (inst.op, ordering) {
        (Op::AtomicLoad, Ordering::Release | Ordering::AcqRel) => {
            Err(Fault::new(format_args!("`atomic_load` must be relaxed, acquire or seq_cst")))
        }
        (Op::AtomicStore, Ordering::Acquire | Ordering::AcqRel) => {
            Err(Fault::new(format_args!("`atomic_store` must be relaxed, release or seq_cst")))
        }
        _ => Ok(()),
    }
}
