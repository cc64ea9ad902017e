//! The receiving side of variadic calls, from the convention's description of a `va_list`.

use super::calls::class_of;
use super::{INCOMING, Legaliser};
use planish_arch::{Assignment, Class, STACK_ALIGNMENT, VaField, VariadicPlace};
use planish_ssa::*;

impl Legaliser<'_, '_> {
    /// Stores the registers that may hold unnamed arguments, if the function reads any.
    pub(super) fn save_unnamed_arguments(&mut self, named: &Assignment) {
        if !self.function().values.values().any(|inst| inst.op == Op::VaStart) {
            return;
        }
        let entry = (self.settings.machine.convention.variadic_entry)(named);
        let save_area = self.stack_slot(entry.save_area, STACK_ALIGNMENT);
        for (register, place) in entry.saves {
            if let VariadicPlace::Incoming(offset @ ..0) = place {
                self.frame.below_incoming = self.frame.below_incoming.max(offset.unsigned_abs());
            }
            let ty = if register.class() == Class::Int { Type::I64 } else { Type::F64 };
            let (argument, address) = (self.arrival(ty, register), self.locate(save_area, place));
            self.store(address, argument, Marks::NONE);
        }
        self.state.va_start = Some((save_area, entry.fields));
    }

    fn locate(&mut self, save_area: Value, place: VariadicPlace) -> Value {
        match place {
            VariadicPlace::Saved(offset) => self.field_address(save_area, offset.into()),
            VariadicPlace::Incoming(offset) => self.argument_address(INCOMING, offset.into()),
        }
    }

    pub(super) fn va_start(&mut self, list: Value) {
        let (save_area, fields) =
            self.state.va_start.clone().expect("only a variadic function has a `va_start`");
        for (offset, field) in fields {
            let value = match field {
                VaField::Number(number) => self.constant(Type::I32, number.into()),
                VaField::Address(place) => self.locate(save_area, place),
            };
            let address = self.field_address(list, offset.into());
            self.store(address, value, Marks::NONE);
        }
    }

    pub(super) fn va_copy(&mut self, copy: &Inst) {
        let size = self.settings.machine.convention.va_list.size;
        self.copy_bytes(copy.arg(0), copy.arg(1), size, 8);
    }

    /// Takes the next argument, from the saved registers while they last, without a branch.
    pub(super) fn va_arg(&mut self, inst: &Inst) -> Value {
        let (layout, list) = (self.settings.machine.convention.va_list, inst.arg(0));
        let stack_field = self.field_address(list, layout.stack.into());
        let on_stack = self.load(Type::PTR, stack_field, Marks::NONE);
        let (mut address, mut next_on_stack) = (on_stack, self.field_address(on_stack, 8));
        if let Some(banks) = layout.banks {
            let bank = banks[class_of(inst.ty) as usize];
            let counter_field = self.field_address(list, bank.counter.into());
            let counter = self.load(Type::I32, counter_field, Marks::NONE);
            let is_saved = self.binary_constant(Op::Slt, counter, bank.limit.into());

            let base = self.load_leaf(list, &Leaf { ty: Type::PTR, offset: bank.base });
            let distance = self.convert(Op::Sext, Type::I64, counter);
            let saved = self.binary(Op::Offset, base, distance);
            address = self.select(is_saved, saved, on_stack);
            next_on_stack = self.select(is_saved, on_stack, next_on_stack);

            let stepped = self.binary_constant(Op::Add, counter, bank.step.into());
            let next_counter = self.select(is_saved, stepped, counter);
            self.store(counter_field, next_counter, Marks::NONE);
        }
        self.store(stack_field, next_on_stack, Marks::NONE);
        self.load(inst.ty, address, Marks::NONE)
    }
}
