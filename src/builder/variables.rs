//! Mutable variables, and what a debugger is told of them and of the source around them.
//!
//! A variable is a stack slot. That is where a debugger finds it at `-O0`, and every other level starts
//! by turning slots into SSA, so no block has to be sealed. Its address is an instruction at its
//! declaration, so the verifier refuses a use that the declaration does not dominate.

use super::FunctionBuilder;
use crate::handles::Refusal;
use crate::{Position, SourceType, Value, Variable};
use planish_ssa::verify::MAX_SCOPE_DEPTH;
use planish_ssa::{self as ir, Declaration, Emit, Marks, Op, ScopeData, VariableData};

#[derive(Clone, Copy)]
pub(super) struct Local {
    ty: ir::Type,
    slot: ir::Slot,
    address: ir::Value,
    /// The store of its first value.
    initializer: ir::Value,
}

/// Where in the source the builder is.
#[derive(Default)]
pub(super) struct Source {
    place: Option<ir::Position>,
    scopes: Vec<ir::Scope>,
    parameter_count: u16,
}

impl Source {
    pub fn position(&self) -> Option<ir::Position> {
        self.place.map(|place| place.within(self.scopes.last().copied()))
    }
}

/// Variables.
impl FunctionBuilder<'_> {
    /// Declares a variable of any type, with its first value. It can be used wherever this declaration
    /// is sure to have run. Above `-O0` it lives in registers, unless its address escapes.
    #[track_caller]
    pub fn variable(&mut self, initial: Value) -> Variable {
        self.attempt(|body| {
            let initial = initial.open(body.owner)?;
            let (ty, types) = (body.inner.type_of(initial), &body.module.read().ir.types);
            let start = body.inner.stack_slot(types.size(ty), types.align(ty));
            let zero = body.inner.constant(ir::Type::I64, 0);
            let address = body.within(start, zero);
            let initializer = body.inner.function().values.next_key();
            body.inner.store(address, initial, Marks::NONE);
            let slot = body.inner.function()[start].slot();
            body.variables.push(Local { ty, slot, address, initializer });
            Ok(Variable(body.owner, body.variables.len() as u32 - 1))
        })
        .unwrap_or(Variable(self.owner, u32::MAX))
    }

    /// What a variable holds now.
    #[track_caller]
    pub fn get(&mut self, variable: Variable) -> Value {
        self.make_value(|body| {
            let Local { ty, address, .. } = body.local(variable)?;
            Ok(body.inner.load(ty, address, Marks::NONE))
        })
    }

    /// Gives a variable a new value.
    #[track_caller]
    pub fn set(&mut self, variable: Variable, value: Value) {
        self.attempt(|body| {
            let (Local { ty, address, .. }, value) =
                (body.local(variable)?, value.open(body.owner)?);
            if body.inner.type_of(value) != ty {
                let [own, given] = [ty, body.inner.type_of(value)].map(|ty| body.describe(ty));
                return Err(format!("a variable of type {own} cannot be set to {given}"));
            }
            body.inner.store(address, value, Marks::NONE);
            Ok(())
        });
    }

    /// The address of a variable, through which it or a [`field`](Self::field) of it can be accessed.
    #[track_caller]
    pub fn address_of(&mut self, variable: Variable) -> Value {
        self.make_value(|body| Ok(body.local(variable)?.address))
    }

    fn local(&self, variable: Variable) -> Result<Local, Refusal> {
        let local = self.variables.get(variable.open(self.owner)? as usize);
        Ok(*local.ok_or("the variable could not be declared")?)
    }
}

/// The source, for traps and debuggers. None of this changes the code.
impl FunctionBuilder<'_> {
    /// Says where in the source the instructions from now on come from.
    #[track_caller]
    pub fn set_position(&mut self, position: Position) {
        self.source.place = self.attempt(|body| position.open(body.module.owner));
        self.inner.set_position(self.source.position());
    }

    /// Opens a block of the source. The variables described in it are seen only from its instructions.
    #[track_caller]
    pub fn enter_scope(&mut self) {
        let (parent, scopes) = (self.source.scopes.last().copied(), &mut self.source.scopes);
        // Those that would lie too deep merge with their parents.
        let shared = parent.filter(|_| scopes.len() >= MAX_SCOPE_DEPTH as usize);
        let all = &mut self.inner.function_mut().scopes;
        scopes
            .push(shared.unwrap_or_else(|| all.push(ScopeData { parent, ..ScopeData::default() })));
        self.inner.set_position(self.source.position());
    }

    /// Closes the innermost block of the source.
    #[track_caller]
    pub fn leave_scope(&mut self) {
        self.attempt(|body| Ok(body.source.scopes.pop().ok_or("no scope was entered")?));
        self.inner.set_position(self.source.position());
    }

    /// Shows a variable to debuggers, as declared at the current position.
    #[track_caller]
    pub fn describe_variable(&mut self, variable: Variable, name: &str, ty: SourceType) {
        self.attempt(|body| body.describe_home(body.local(variable)?.slot, name, ty, None));
    }

    /// Shows a variable to debuggers as the function's next parameter.
    #[track_caller]
    pub fn describe_parameter(&mut self, variable: Variable, name: &str, ty: SourceType) {
        self.attempt(|body| {
            let Local { slot, address, initializer, .. } = body.local(variable)?;
            // A breakpoint on the function is at the first position, which must come after this store.
            for inst in [address, initializer] {
                body.inner.function_mut().position_of[inst] = None.into();
            }
            body.source.parameter_count = body.source.parameter_count.saturating_add(1);
            body.describe_home(slot, name, ty, Some(body.source.parameter_count))
        });
    }

    /// Shows a [`stack_slot`](Self::stack_slot) to debuggers as a variable.
    #[track_caller]
    pub fn describe_slot(&mut self, slot: Value, name: &str, ty: SourceType) {
        self.attempt(|body| match body.inner.function()[slot.open(body.owner)?] {
            address if address.op == Op::SlotAddress => {
                body.describe_home(address.slot(), name, ty, None)
            }
            _ => Err("`describe_slot` takes what `stack_slot` gave".into()),
        });
    }

    fn describe_home(
        &mut self,
        slot: ir::Slot,
        name: &str,
        ty: SourceType,
        parameter: Option<u16>,
    ) -> Result<(), Refusal> {
        let (ty, line) =
            (ty.open(self.module.owner)?, self.source.place.map(|at| (at.file, at.line)));
        self.inner.function_mut().variables.push(VariableData {
            declaration: Declaration { name: name.into(), ty: Some(ty), line },
            scope: self.source.scopes.last().copied(),
            parameter,
            is_indirect: false,
            home: Some(slot),
        });
        Ok(())
    }
}
