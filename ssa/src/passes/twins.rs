//! Copies of instructions within one function, for the passes that duplicate code.

use super::Values;
use super::fold::{bits_of, fold};
use crate::ir::*;
use crate::{Editor, Emit};
use rustc_hash::FxHashMap;

/// What stands for each value in the copy. A value without a twin stands for itself.
#[derive(Default)]
pub(super) struct Twins(FxHashMap<Value, Value>);

impl Twins {
    pub fn of(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    pub fn of_all(&self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.of(value)).collect()
    }

    pub fn pair(&mut self, values: &[Value], twins: &[Value]) {
        self.0.extend(values.iter().copied().zip(twins.iter().copied()));
    }

    pub fn pairs(&self) -> impl Iterator<Item = (Value, Value)> {
        self.0.iter().map(|(&value, &twin)| (value, twin))
    }

    /// Emits the twin of a scalar instruction, or its result if its operands' twins are constants.
    pub fn copy(&mut self, editor: &mut Editor, value: Value) -> Value {
        let mut inst = editor.function()[value];
        inst.args_mut().iter_mut().for_each(|arg| *arg = self.of(*arg));
        let function = editor.function_mut();
        let twin = match fold(function, &inst, |arg| bits_of(&function[arg])) {
            Some(bits) if inst.ty != Type::VOID => editor.constant(inst.ty, bits),
            _ => {
                // The variables' state at the original speaks of the original values.
                let position = function.position(value).map(|it| function.positions.push(it));
                editor.set_position(position);
                editor.emit(inst)
            }
        };
        self.0.insert(value, twin);
        twin
    }
}

/// Whether an instruction can be copied by [`Twins::copy`].
pub(super) fn can_copy(function: &Function, value: Value) -> bool {
    let inst = &function[value];
    function.is_scalar(inst) && (inst.op.effect() != Effect::Barrier || inst.op == Op::Assume)
}
