//! Calls, and the functions that they call. A function is generated where it is first called, so
//! every one has a caller.

use crate::body::Body;
use crate::kind::{Kind, Life, OBJECT_SIZE, PLAIN_SIZE, RECORD_SIZE};
use crate::world::{RECURSIONS_OFFSET, World, address_at};
use planish_ssa::*;

/// The greatest cost of a function that is called from more than one place.
const MAX_SHARED_COST: u64 = 2000;
const VA_LIST_SIZE: u32 = 32;

#[derive(Clone)]
pub struct Callee {
    symbol: Symbol,
    /// The signature of its calls, which all pass the same unnamed arguments.
    signature: Signature,
    params: Vec<Kind>,
    result: Option<Kind>,
    may_throw: bool,
    /// The most instructions that it runs, once it is finished. Until then a call of it recurses.
    cost: Option<u64>,
}

impl World<'_> {
    /// A parameter or a result that is no copy.
    fn crossing(&mut self) -> (Kind, Param) {
        let kind = self.any_kind();
        let passing = match (kind.ty(), self.dice.below(4)) {
            (Type::I8 | Type::I16 | Type::I32, 1) => Passing::SignExtended,
            (Type::I8 | Type::I16 | Type::I32 | Type::BOOL, 2) => Passing::ZeroExtended,
            (ty, 3) if ty.is_aggregate() => Passing::Group,
            _ => Passing::Natural,
        };
        (kind, Param::new(kind.ty(), passing))
    }

    fn by_value(&self) -> (Kind, Param) {
        let size =
            if self.dice.one_in(3) { OBJECT_SIZE } else { 1 + self.dice.up_to(PLAIN_SIZE - 1) };
        let passing =
            Passing::ByValue { size: size as u32, align: self.dice.pick(&[8, 8, 16, 64]) };
        (Kind::OBJECT, Param::new(Type::PTR, passing))
    }

    /// Declares a function. One that is to be tail called is given its result.
    fn new_callee(&mut self, tail_result: Option<(Option<Kind>, Param)>) -> Callee {
        let dice = self.dice;
        let is_fast = tail_result.is_some() || dice.one_in(3);
        let (result, returned) = tail_result.unwrap_or_else(|| match dice.one_in(5) {
            true => (None, Type::VOID.into()),
            false => {
                let (kind, param) = self.crossing();
                (Some(kind), param)
            }
        });
        let mut params = Vec::new();
        if result.is_none() && dice.one_in(2) {
            params.push((Kind::OBJECT, Param::new(Type::PTR, Passing::ResultPointer)));
        }
        for _ in 0..dice.count(4, 24) {
            let is_copy = tail_result.is_none() && dice.one_in(12);
            params.push(if is_copy { self.by_value() } else { self.crossing() });
        }
        let named = (!is_fast && dice.one_in(5)).then_some(params.len() as u32);
        for _ in 0..named.map_or(0, |_| dice.count(4, 24)) {
            let ty = if dice.one_in(5) {
                self.aggregate_type(2)
            } else {
                self.scalar_type(TypeSet::PROMOTED)
            };
            params.push((Kind::Plain(ty), ty.into()));
        }
        let (params, passed): (Vec<Kind>, Vec<Param>) = params.into_iter().unzip();
        let mut signature = Signature::new(passed, returned);
        signature.variadic_after = named;
        signature.convention = if is_fast { Convention::Fast } else { Convention::C };

        let symbol = self.declare("f");
        let own = &mut self.module[symbol];
        own.linkage = dice.pick(&[
            Linkage::Internal,
            Linkage::Private,
            Linkage::External,
            Linkage::Odr,
            Linkage::Weak,
        ]);
        if !own.is_internal() && (is_fast || dice.one_in(3)) {
            own.visibility = Visibility::Hidden;
        }
        let may_throw = self.exceptions.is_some() && !dice.one_in(4);
        Callee { symbol, signature, params, result, may_throw, cost: None }
    }
}

impl Body<'_, '_> {
    /// Generates a function, which may call itself and those whose generation it interrupts.
    fn define(&mut self, mut callee: Callee) -> Callee {
        let index = self.world.callees.len();
        self.world.callees.push(callee.clone());
        let mut own = callee.signature.clone();
        own.params = own.params
            [..own.variadic_after.map_or(own.params.len(), |named| named as usize)]
            .into();
        let inlining = self.dice.pick(&[Inlining::Allowed, Inlining::Always, Inlining::Never]);

        let mut body = Body::new(self.world, callee.symbol, own, self.nesting + 1);
        (body.result, body.may_throw) = (callee.result, callee.may_throw);
        body.move_position();
        body.receive(&callee);
        body.statements();
        body.throw();
        body.leave();
        callee.cost = Some(body.finish(inlining));
        self.world.callees[index].cost = callee.cost;
        callee
    }

    fn receive(&mut self, callee: &Callee) {
        let named = self.builder.params().to_vec();
        for ((&value, &kind), param) in
            named.iter().zip(&callee.params).zip(callee.signature.params.iter())
        {
            self.builder.function_mut()[value].marks = self.promise(kind);
            match param.passing {
                Passing::ByValue { size, .. } => self.receive_copy(value, size.into()),
                _ => self.keep(value, kind.lasting(Life::Outer)),
            }
        }
        if callee.signature.variadic_after.is_none() {
            return;
        }
        let mut list = self.builder.stack_slot(VA_LIST_SIZE, 8);
        self.builder.op(Op::VaStart, &[list]);
        for &kind in &callee.params[named.len()..] {
            if self.dice.one_in(6) {
                let copy = [self.builder.stack_slot(VA_LIST_SIZE, 8), list];
                self.builder.op(Op::VaCopy, &copy);
                list = self.dice.pick(&copy);
            }
            let value = self.builder.convert(Op::VaArg, kind.ty(), list);
            self.keep(value, kind);
        }
    }

    fn receive_copy(&mut self, address: Value, size: i64) {
        let end = self.builder.field_address(address, size - 1);
        let last = if size == OBJECT_SIZE { address } else { end };
        let byte = self.builder.load(Type::I8, last, Marks::NONE);
        self.keep(byte, Kind::Plain(Type::I8));
        match size {
            OBJECT_SIZE => self.keep(address, Kind::OBJECT),
            RECORD_SIZE.. => self.keep(address, Kind::Record),
            _ => {}
        }
    }

    /// An earlier function that passes a test and is cheap enough, if the dice want one.
    fn earlier_callee(&self, test: impl Fn(&Callee) -> bool) -> Option<Callee> {
        let is_cheap = |callee: &&Callee| callee.cost.is_none_or(|cost| cost <= MAX_SHARED_COST);
        let fitting: Vec<&Callee> =
            self.world.callees.iter().filter(is_cheap).filter(|callee| test(callee)).collect();
        (!fitting.is_empty() && self.dice.one_in(2)).then(|| self.dice.pick(&fitting).clone())
    }

    fn may_recurse(&mut self) -> Value {
        let journal = self.builder.symbol_address(self.world.journal);
        let counter = self.builder.field_address(journal, RECURSIONS_OFFSET);
        self.count_down(counter)
    }

    /// The address and the arguments of a call.
    fn operands(&mut self, callee: &Callee, life: Life) -> (Value, Vec<Value>) {
        self.cost_of_calls += callee.cost.unwrap_or(0);
        let args = callee.params.iter().map(|kind| self.value(kind.lasting(life))).collect();
        if !self.dice.one_in(4) {
            return (self.builder.symbol_address(callee.symbol), args);
        }
        let cell = self
            .builder
            .symbol_address(self.world.add_references(vec![address_at(0, callee.symbol)]));
        (self.builder.load(Type::PTR, cell, Marks::NONE), args)
    }

    pub fn call(&mut self) {
        let callee = self.earlier_callee(|_| true).unwrap_or_else(|| {
            let callee = self.world.new_callee(None);
            self.define(callee)
        });
        let call = |body: &mut Self| {
            let (address, args) = body.operands(&callee, Life::Local);
            let value = body.builder.call(address, &callee.signature, &args);
            if let Some(kind) = callee.result {
                body.builder.function_mut()[value].marks = body.promise(kind);
            }
            let returned =
                |body: &mut Self| callee.result.into_iter().for_each(|kind| body.keep(value, kind));
            match callee.may_throw && (!body.may_throw || body.dice.one_in(2)) {
                true => body.guard(value, returned),
                false => returned(body),
            }
            true
        };
        if callee.cost.is_some() {
            call(self);
        } else {
            let may_recurse = self.may_recurse();
            self.only_if(may_recurse, call);
        }
    }

    /// Ends the block with a `return` or a `tail_call`.
    pub fn leave(&mut self) {
        let own = self.builder.function().signature.clone();
        if own.convention == Convention::Fast && self.may_nest() && self.dice.one_in(2) {
            let is_copy = |param: &Param| matches!(param.passing, Passing::ByValue { .. });
            let fits = |Callee { signature, result, may_throw, .. }: &Callee| {
                (signature.convention, signature.result, *result)
                    == (own.convention, own.result, self.result)
                    && !signature.params.iter().any(is_copy)
                    && (self.may_throw || !may_throw)
            };
            let callee = self.earlier_callee(fits).unwrap_or_else(|| {
                let callee = self.world.new_callee(Some((self.result, own.result)));
                self.define(Callee { may_throw: self.may_throw, ..callee })
            });
            let tail_call = |body: &mut Self| {
                let (address, args) = body.operands(&callee, Life::Outer);
                body.observe_from(0);
                body.builder.tail_call(address, &callee.signature, &args);
                false
            };
            if callee.cost.is_some() {
                tail_call(self);
                return;
            }
            let may_recurse = self.may_recurse();
            self.only_if(may_recurse, tail_call);
        }
        let result = self.result.map(|kind| self.value(kind.lasting(Life::Outer)));
        self.observe_from(0);
        self.builder.ret(result);
    }

    /// Calls a routine that takes and gives only numbers.
    pub fn call_routine(&mut self) {
        let computes = |routine: &Routine| routine.signature().params[0].ty != Type::PTR;
        let routine =
            self.dice.pick(&Vec::from_iter(Routine::ALL.iter().copied().filter(computes)));
        let Signature { params, result: Param { ty, .. }, .. } = routine.signature();
        let mut args: Vec<Value> = params.iter().map(|param| self.plain(param.ty)).collect();
        match (*ty, params[0].ty) {
            (Type::I128, Type::I128) => self.make_safe(Op::SdivUnchecked, *ty, &mut args),
            (Type::I128, _) => self.make_safe(Op::FloatToUintUnchecked, Type::I64, &mut args),
            _ => {}
        }
        let value = self.builder.call_runtime(routine, &args);
        self.keep(value, if ty.is_float() { Kind::Loose(*ty) } else { Kind::Plain(*ty) });
    }
}
