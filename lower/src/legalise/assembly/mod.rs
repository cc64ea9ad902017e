//! Decides where each operand of an `asm` goes: into the text, into memory or into a register.
//!
//! What is left is like a call. It lists the values that go in registers, its immediate numbers its
//! [`InlineAssembly`], and its outputs arrive as `param` instructions.

mod constraints;
mod registers;

use super::shapes::class_of;
use super::{Legaliser, Values};
use crate::{Carrier, InlineAssembly, LowerError, OperandPlace};
use planish_arch::inline::{Allowed, quoted};
use planish_arch::{Class, Register};
use planish_ssa::*;
use registers::{Choice, Demand, class_allowed};

/// With more operands than this in registers, the allocator is not trusted to find them all one.
const MAX_FREE_OPERANDS: usize = 8;

/// What has been decided of the operands so far.
#[derive(Default)]
struct Plan {
    /// Until the registers are chosen, the carriers that these name are indices of `demands`.
    places: Vec<OperandPlace>,
    demands: Vec<Demand>,
    /// For each demand, the value that it starts with, and the type of the one that it ends with.
    ends: Vec<(Option<Value>, Option<Type>)>,
    /// The slots that operands lie in, which must count as used.
    slots: Values,
}

impl Plan {
    fn demand(
        &mut self,
        allowed: Allowed,
        input: Option<Value>,
        output: Option<(Type, bool)>,
    ) -> usize {
        let is_early = output.is_some_and(|(_, is_early)| is_early);
        self.demands.push(Demand {
            allowed,
            reads: input.is_some(),
            writes: output.is_some(),
            is_early,
        });
        self.ends.push((input, output.map(|(ty, _)| ty)));
        self.demands.len() - 1
    }
}

impl Legaliser<'_, '_> {
    #[cold]
    pub(super) fn visit_assembly(&mut self, value: Value) -> Edit {
        let inst = self.inst(value);
        let outputs = self.assembly_outputs(&inst).unwrap_or_else(|cause| {
            self.state.error = Some(LowerError(format!("in inline assembly, {cause}")));
            let words = self.module.types.words(inst.ty);
            words.iter().map(|leaf| self.arrival(leaf.ty, Register::int(0))).collect()
        });
        self.define(value, outputs)
    }

    fn assembly_outputs(&mut self, inst: &Inst) -> Result<Values, String> {
        let (machine, source) =
            (self.settings.machine, self.function().assemblies[inst.assembly()].clone());
        let plan = self.plan_operands(&source, inst)?;
        let inputs = plan.ends.iter().filter_map(|&(input, _)| Some(self.type_of(input?)));
        let mut types = inputs.chain(plan.ends.iter().filter_map(|&(_, output)| output));
        if !self.has_vector_registers() && types.any(Type::is_vector) {
            return Err(format!("no vector can be in a register on {}", machine.name));
        }
        let clobbers = source.clobbers().iter().map(|name| constraints::named(machine, name));
        let clobbered: Vec<_> = clobbers.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let choices = registers::choose(machine, &plan.demands, &clobbered)?;

        let named = || {
            choices
                .iter()
                .map(|&(own, spare)| spare.unwrap_or(own))
                .chain(clobbered.iter().copied())
        };
        self.frame.saves_link |=
            source.aligns_stack || named().any(|each| Some(each) == constraints::link(machine));
        self.frame.names_frame_pointer |= named().any(|each| each == machine.frame.frame_pointer);

        let mut carriers = carriers_of(&plan, &choices);
        let is_free = is_free(&plan, &clobbered);
        for register in constraints::allocatable(machine).filter(|each| clobbered.contains(each)) {
            if !carriers.iter().any(|other| other.is_output && other.register == register) {
                carriers.push(Carrier {
                    is_output: true,
                    spare: None,
                    register,
                    is_early: false,
                    tied: None,
                });
            }
        }
        let inputs = |is_tied: bool| {
            plan.ends
                .iter()
                .filter_map(move |&(input, output)| input.filter(|_| output.is_some() == is_tied))
        };
        let list: Values =
            inputs(false).chain(inputs(true)).chain(plan.slots.iter().copied()).collect();
        let (number, list) =
            (self.state.transfers.assemblies.len(), self.function_mut().add_list(&list));
        self.state.transfers.assemblies.push(InlineAssembly {
            source,
            places: plan.places,
            carriers,
            is_free,
        });
        self.editor.emit(
            Inst::new(Op::Asm, Type::VOID, &[]).with_immediate(number as u32).with_list(list),
        );

        let outputs = plan
            .ends
            .iter()
            .zip(choices)
            .filter_map(|(&(_, ty), (register, _))| Some((ty?, register)));
        let arrived: Vec<_> = outputs
            .map(|(ty, register)| Ok((self.arrival(carrying(ty, register.class())?, register), ty)))
            .collect::<Result<_, String>>()?;
        let words = arrived.into_iter().flat_map(|(value, ty)| {
            let output = self.recast(value, ty);
            self.scalars_of(output)
        });
        Ok(words.collect())
    }

    fn plan_operands(&mut self, source: &Assembly, inst: &Inst) -> Result<Plan, String> {
        let mut arguments = Values::from_slice(self.function().list_of(inst)).into_iter();
        let (mut results, mut plan) = (self.module.types.leaves(inst.ty).iter(), Plan::default());
        for (number, operand) in source.operands().iter().enumerate() {
            let place = match operand.role {
                AsmRole::Output { is_early } => {
                    let ty = results.next().expect("the verifier counted the outputs").ty;
                    let allowed =
                        constraints::allowed(self.settings.machine, operand, class_of(ty))?;
                    let registers = best_registers(&allowed, ty);
                    registers.map(|it| {
                        OperandPlace::Register(
                            plan.demand(it, None, Some((ty, is_early))),
                            ty.bits(),
                        )
                    })
                }
                _ => self.plan_input(
                    operand,
                    arguments.next().expect("the verifier counted the arguments"),
                    &mut plan,
                )?,
            };
            let unfit = || {
                format!("operand {number} does not meet its constraint {}", quoted(&operand.places))
            };
            plan.places.push(place.ok_or_else(unfit)?);
        }
        Ok(plan)
    }

    /// Where an argument goes, if anywhere suits it.
    fn plan_input(
        &mut self,
        operand: &AsmOperand,
        value: Value,
        plan: &mut Plan,
    ) -> Result<Option<OperandPlace>, String> {
        let ty = self.type_of(value);
        if let AsmRole::Tied(output) = operand.role {
            let OperandPlace::Register(demand, _) = plan.places[output] else { return Ok(None) };
            plan.ends[demand].0 = Some(self.fit_for(value, plan.demands[demand].allowed)?);
            plan.demands[demand].reads = true;
            return Ok(Some(OperandPlace::Register(demand, ty.bits())));
        }
        let allowed = constraints::allowed(self.settings.machine, operand, class_of(ty))?;
        let allows_memory = allowed.iter().any(|each| matches!(each, Allowed::Memory));
        if operand.role == AsmRole::Memory {
            return Ok(allows_memory.then(|| self.plan_memory(value, plan)));
        }
        if let Some(constant) = allowed.iter().find_map(|&each| self.as_text(value, each)) {
            return Ok(Some(constant));
        }
        let is_direct =
            |&registers: &Allowed| !allows_memory || class_allowed(registers) == Some(class_of(ty));
        if let Some(registers) = best_registers(&allowed, ty).filter(is_direct) {
            let demand = plan.demand(registers, Some(self.fit_for(value, registers)?), None);
            return Ok(Some(OperandPlace::Register(demand, ty.bits())));
        }
        Ok(allows_memory.then(|| {
            let copy = self.stack_slot(ty.bytes(), ty.bytes());
            self.store_at(copy, 0, value);
            self.plan_memory(copy, plan)
        }))
    }

    /// A constant as a part of the text, if it is one that is allowed. It may be signed or not.
    fn as_text(&self, value: Value, allowed: Allowed) -> Option<OperandPlace> {
        let ty = self.type_of(value);
        match allowed {
            Allowed::Number(fits) => {
                let bits = self.inst(value).as_int()?;
                let unsigned = ty.unsigned(bits) as i64;
                let forms = [if ty == Type::BOOL { unsigned } else { bits }, unsigned];
                forms.into_iter().find(|&number| fits(number)).map(OperandPlace::Number)
            }
            Allowed::Symbol => {
                let (base, offset) = self.displaced(value);
                let base = self.inst(base);
                (base.op == Op::SymbolAddress).then(|| OperandPlace::Symbol(base.symbol(), offset))
            }
            _ => None,
        }
    }

    fn plan_memory(&mut self, address: Value, plan: &mut Plan) -> OperandPlace {
        let (start, offset) = self.displaced(address);
        let (base, is_reached) =
            (self.inst(start), self.settings.machine.syntax.operands.has_long_addresses);
        let is_near = |data: &SymbolData| data.is_local() && data.is_defined();
        match base.op {
            Op::SlotAddress if is_reached => {
                plan.slots.push(start);
                OperandPlace::Slot(base.immediate(), offset)
            }
            Op::SymbolAddress if is_reached && is_near(&self.module[base.symbol()]) => {
                OperandPlace::MemoryAt(base.symbol(), offset)
            }
            _ => {
                let is_same = |place: &&OperandPlace| matches!(**place, OperandPlace::Memory(demand) if plan.ends[demand].0 == Some(address));
                let known = plan.places.iter().find(is_same).copied();
                known.unwrap_or_else(|| {
                    OperandPlace::Memory(plan.demand(
                        Allowed::Class(Class::Int),
                        Some(address),
                        None,
                    ))
                })
            }
        }
    }

    /// An address as another plus a short constant.
    fn displaced(&self, address: Value) -> (Value, i32) {
        let inst = self.inst(address);
        let offset = (inst.op == Op::Offset).then(|| self.inst(inst.arg(1)).as_int()).flatten();
        match offset.filter(|offset| offset.unsigned_abs() < 1 << 24) {
            Some(offset) => (inst.arg(0), offset as i32),
            None => (address, 0),
        }
    }

    /// A value as it goes into one of some registers. It is extended where an argument would be.
    fn fit_for(&mut self, value: Value, registers: Allowed) -> Result<Value, String> {
        let class = class_allowed(registers).expect("these are registers");
        let value = self.recast(value, carrying(self.type_of(value), class)?);
        Ok(match self.type_of(value) {
            Type::BOOL => self.convert(Op::Zext, Type::I64, value),
            Type::I32 if self.settings.machine.convention.sign_extends_i32 => {
                self.convert(Op::Sext, Type::I64, value)
            }
            _ => value,
        })
    }
}

/// The type that a value has in a register of some class.
fn carrying(ty: Type, class: Class) -> Result<Type, String> {
    match (class, ty.bits()) {
        _ if class == class_of(ty) => Ok(ty),
        (Class::Int, 32) => Ok(Type::I32),
        (Class::Int, 64) => Ok(Type::I64),
        (Class::Float, 32) => Ok(Type::F32),
        (Class::Float, 64) => Ok(Type::F64),
        _ => Err(format!(
            "a value of type {ty} cannot be in the registers that its constraint allows"
        )),
    }
}

/// Of the registers that are allowed, those of a type's own class if there are any.
fn best_registers(allowed: &[Allowed], ty: Type) -> Option<Allowed> {
    let registers = allowed.iter().copied().filter(|&each| class_allowed(each).is_some());
    registers.min_by_key(|&each| class_allowed(each) != Some(class_of(ty)))
}

/// A carrier for each demand, and then one for each tied input.
fn carriers_of(plan: &Plan, choices: &[Choice]) -> Vec<Carrier> {
    let own = |(demand, &(register, spare)): (&Demand, &Choice)| Carrier {
        is_output: demand.writes,
        spare,
        register,
        is_early: demand.is_early,
        tied: None,
    };
    let mut carriers: Vec<_> = plan.demands.iter().zip(choices).map(own).collect();
    for (index, _) in plan.demands.iter().enumerate().filter(|(_, it)| it.reads && it.writes) {
        carriers[index].tied = Some(carriers.len());
        carriers.push(Carrier { is_output: false, is_early: false, tied: None, ..carriers[index] });
    }
    carriers
}

/// Whether the operands are such as a row could have, so that both allocators are known to place them.
fn is_free(plan: &Plan, clobbered: &[Register]) -> bool {
    let outputs = plan.demands.iter().filter(|demand| demand.writes).count();
    let is_ordinary = |demand: &Demand| {
        let is_tied = demand.reads && demand.writes;
        matches!(demand.allowed, Allowed::Class(_))
            && (!is_tied || outputs == 1 && !demand.is_early)
    };
    clobbered.is_empty()
        && plan.demands.len() <= MAX_FREE_OPERANDS
        && plan.demands.iter().all(is_ordinary)
}
