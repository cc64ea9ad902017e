//! Exceptions, with nothing but libgcc's unwinder.
//!
//! To that, resuming an exception of zeros means running cleanups until one does not resume it. So
//! `resume` serves as a throw, and a cleanup that carries on as a catch.

use crate::body::Body;
use crate::kind::Kind;
use crate::world::World;
use planish_ssa::*;

/// The size of an `_Unwind_Exception`.
const EXCEPTION_SIZE: u64 = 32;

/// What a program that has exceptions needs for them.
#[derive(Clone, Copy)]
pub struct Exceptions {
    personality: Symbol,
    thrown: Symbol,
}

impl World<'_> {
    pub fn add_exceptions(&mut self) {
        let (personality, thrown) =
            (self.module.declare("__gcc_personality_v0"), self.declare("thrown"));
        self.define_data(thrown, Data::new(EXCEPTION_SIZE, Vec::new(), true));
        self.module[thrown].align = 16;
        self.exceptions = Some(Exceptions { personality, thrown });
    }
}

impl Body<'_, '_> {
    /// Throws on some condition, if this function may.
    pub fn throw(&mut self) {
        let Some(Exceptions { thrown, .. }) = self.world.exceptions.filter(|_| self.may_throw)
        else {
            return;
        };
        let condition = self.plain(Type::BOOL);
        self.only_if(condition, |body| {
            body.observe_from(0);
            let exception = body.builder.symbol_address(thrown);
            body.builder.op(Op::Resume, &[exception]);
            false
        });
    }

    /// Guards the call that has just been made, and then goes on as `returned` says.
    pub fn guard(&mut self, call: Value, returned: impl FnOnce(&mut Self)) {
        let exceptions =
            self.world.exceptions.expect("only such programs have functions that throw");
        let before = self.builder.current_block();
        self.builder.split_at_guarded(call);
        let guarded = self.builder.current_block();
        let mut landing = LandingData::new(exceptions.personality);
        landing.is_cleanup = true;
        let landing = self.builder.function_mut().landings.push(landing);

        self.builder.switch_to(before);
        let outer =
            self.targets.last().filter(|outer| !outer.needs_fuel && self.dice.one_in(3)).cloned();
        let pad = outer.clone().unwrap_or_else(|| self.new_target(self.dice.count(1, 8), false));
        let args = self.arguments(&pad);
        self.builder.guard(landing, guarded, (pad.block, &args));

        let (known, mut join) = (self.pool.clone(), None);
        if outer.is_none() {
            self.enter(&pad);
            let exception = self.land(exceptions);
            self.statements();
            self.observe_from(known.len());
            match self.dice.below(3) {
                0 if self.may_throw => _ = self.builder.op(Op::Resume, &[exception]),
                1 if !self.is_entry => self.leave(),
                _ => {
                    let block = *join.insert(self.builder.add_block());
                    self.builder.jump(block, &[]);
                }
            }
            self.pool.clone_from(&known);
        }
        self.builder.switch_to(guarded);
        returned(self);
        if let Some(join) = join {
            self.observe_from(known.len());
            self.builder.jump(join, &[]);
            self.builder.switch_to(join);
        }
    }

    /// Keeps what can be known of the exception that has landed, and yields it.
    fn land(&mut self, Exceptions { thrown, .. }: Exceptions) -> Value {
        let expected = self.builder.symbol_address(thrown);
        if self.dice.one_in(4) {
            return expected;
        }
        let [exception, selector] =
            [Op::Exception, Op::Selector].map(|op| self.builder.op(op, &[]));
        let is_thrown = self.builder.binary(Op::Eq, exception, expected);
        self.keep(is_thrown, Kind::Plain(Type::BOOL));
        self.keep(selector, Kind::Plain(Type::I32));
        let caught = self.builder.selector_of(self.world.table);
        let is_cleanup = self.builder.binary(Op::Slt, selector, caught);
        self.keep(is_cleanup, Kind::Plain(Type::BOOL));
        exception
    }
}
