//! The receiving side of variadic calls, from the convention's description of a `va_list`.

use super::pieces::leaves_in;
use super::shapes::with_shape;
use super::{INCOMING, Legaliser, Values};
use planish_arch::{Assignment, Class, Location, STACK_ALIGNMENT, VaBank, VaField, VariadicPlace};
use planish_ssa::*;

impl Legaliser<'_, '_> {
    /// Stores the registers that may hold unnamed arguments, if the function reads any.
    pub(super) fn save_unnamed_arguments(&mut self, named: &Assignment) {
        if !self.function().values.values().any(|inst| inst.op == Op::VaStart) {
            return;
        }
        let entry = (self.settings.machine.convention.variadic_entry)(named);
        let save_area = self.stack_slot(entry.save_area, STACK_ALIGNMENT);
        let may_use = |class| class == Class::Int || !self.settings.demands.avoids_float_registers;
        let saves = entry.saves.into_iter().filter(|(register, _)| may_use(register.class()));
        for (register, place) in saves.collect::<Vec<_>>() {
            if let VariadicPlace::Incoming(offset @ ..0) = place {
                self.frame.below_incoming = self.frame.below_incoming.max(offset.unsigned_abs());
            }
            let ty = if register.class() == Class::Int { Type::I64 } else { Type::I64X2 };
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
            self.store_at(list, offset, value);
        }
    }

    pub(super) fn va_copy(&mut self, copy: &Inst) {
        let size = self.settings.machine.convention.va_list.size;
        self.copy_bytes(copy.arg(0), copy.arg(1), size, 8);
    }

    /// Takes the next argument, from the saved registers while they last, without a branch.
    pub(super) fn va_arg(&mut self, list: Value, ty: Type) -> Values {
        self.require_floats_in(ty, false);
        let (types, convention) = (&self.module.types, &self.settings.machine.convention);
        let stack = self.settings.machine.frame.linkage_area;
        let mut first =
            Assignment { is_variadic: true, is_unnamed: true, stack, ..Assignment::default() };
        let align = with_shape(types, ty.into(), false, |shape| {
            convention.place_argument(&mut first, shape);
            (convention.va_list.align)(shape)
        });
        if first.is_by_reference {
            let copy = self.va_arg(list, Type::PTR)[0];
            return self.load_scalars(ty, copy);
        }

        let stack_field = self.field_address(list, convention.va_list.stack.into());
        let stack = self.load(Type::PTR, stack_field, Marks::NONE);
        let on_stack = if align > 8 { self.align_address(stack, align) } else { stack };
        let beyond = self.field_address(on_stack, types.size(ty).next_multiple_of(8).into());
        let Some(banks) = convention.va_list.banks.filter(|_| first.taken != [0, 0]) else {
            self.store(stack_field, beyond, Marks::NONE);
            return self.load_scalars(ty, on_stack);
        };

        let (is_saved, mut saved) = self.take_registers(list, banks, first.taken, align);
        let next_stack = self.select(is_saved, stack, beyond);
        self.store(stack_field, next_stack, Marks::NONE);
        let (leaves, mut scalars) = (types.words(ty), Values::new());
        for piece in &first.pieces {
            let Location::Register(register) = piece.location else { continue };
            let class = register.class() as usize;
            let unsaved = self.field_address(on_stack, piece.offset.into());
            let address = self.select(is_saved, saved[class], unsaved);
            saved[class] = self.field_address(saved[class], banks[class].step.into());
            for leaf in &leaves[leaves_in(leaves, piece)] {
                scalars.push(self.load_at(leaf.ty, address, leaf.offset - piece.offset));
            }
        }
        self.pad(leaves, scalars)
    }

    /// Steps past `counts` saved registers of each class if there are so many. Yields whether there
    /// were, and the address of the first of each class.
    fn take_registers(
        &mut self,
        list: Value,
        banks: [VaBank; 2],
        counts: [usize; 2],
        align: u32,
    ) -> (Value, [Value; 2]) {
        let (mut all_fit, mut saved, mut updates) = (None, [list; 2], Vec::new());
        for (class, bank) in banks.iter().enumerate().filter(|&(class, _)| counts[class] > 0) {
            let mut counter = self.load_at(Type::I32, list, bank.counter);
            if bank.aligns_pairs && align > 8 {
                let beyond = self.binary_constant(Op::Add, counter, 15);
                counter = self.binary_constant(Op::And, beyond, -16);
            }
            let room = counts[class] as i64 * i64::from(bank.step);
            let next = self.binary_constant(Op::Add, counter, room);
            let fits = self.binary_constant(Op::Sle, next, bank.limit.into());
            all_fit = Some(all_fit.map_or(fits, |others| self.binary(Op::And, others, fits)));

            let base = self.load_at(Type::PTR, list, bank.base);
            let distance = self.convert(Op::Sext, Type::I64, counter);
            saved[class] = self.binary(Op::Offset, base, distance);
            let closed =
                bank.is_closed_by_overflow.then(|| self.constant(Type::I32, bank.limit.into()));
            updates.push((bank.counter, next, closed.unwrap_or(counter)));
        }
        let all_fit = all_fit.expect("the argument takes a register");
        for (offset, next, otherwise) in updates {
            let counter = self.select(all_fit, next, otherwise);
            self.store_at(list, offset, counter);
        }
        (all_fit, saved)
    }
}
