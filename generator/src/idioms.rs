//! Statements in the shapes that passes look for, and just beside them: tests of numbers that are
//! related, counted loops, and integers that are put together from bytes.

use crate::body::{Body, MAX_NESTING};
use crate::kind::Kind;
use planish_ssa::eval::evaluate;
use planish_ssa::*;

const COMPARISONS: [Op; 6] = [Op::Slt, Op::Ult, Op::Sle, Op::Ule, Op::Ne, Op::Eq];
/// The most turns of a counted loop.
const MAX_TURNS: usize = 7;

/// A comparison of a first number with a second.
#[derive(Clone, Copy)]
struct Test {
    op: Op,
    is_swapped: bool,
}

impl Test {
    fn holds(self, ty: Type, x: i64, y: i64) -> bool {
        let operands = if self.is_swapped { [y, x] } else { [x, y] };
        evaluate(self.op, Type::BOOL, ty, &operands.map(|bits| ty.unsigned(bits).into())) == Some(1)
    }

    fn emit(self, builder: &mut FunctionBuilder, x: Value, y: Value) -> Value {
        builder.op(self.op, &if self.is_swapped { [y, x] } else { [x, y] })
    }
}

impl Body<'_, '_> {
    fn any_test(&self) -> Test {
        Test { op: self.dice.pick(&COMPARISONS), is_swapped: self.dice.one_in(2) }
    }

    fn small(&self) -> i64 {
        self.dice.pick(&[1, -1, 0, 2, -2, 3, -3, 0])
    }

    /// A number near one at which some reading of the type wraps.
    fn near_an_end(&self, ty: Type) -> i64 {
        let ends = [0, 1 << (ty.bits() - 1), 4, 1 << (ty.bits() / 2 - 1)];
        ty.wrap(self.small().wrapping_add(self.dice.pick(&ends)))
    }

    /// A value with these bits, of which the compiler knows all, something or nothing.
    fn disclosed(&mut self, ty: Type, bits: i64) -> Value {
        let roll = self.dice.below(4);
        if roll == 0 {
            return self.builder.constant(ty, bits);
        }
        let value = self.input(ty, bits.into());
        if roll == 1 {
            let (test, bound) = (self.any_test(), self.near_an_end(ty));
            let limit = self.builder.constant(ty, bound);
            let mut condition = test.emit(&mut self.builder, value, limit);
            if !test.holds(ty, bits, bound) {
                condition = self.builder.unary(Op::Not, condition);
            }
            self.builder.op(Op::Assume, &[condition]);
        }
        value
    }

    /// One of `terms`, or a simple function of them, which joins them.
    fn term(&mut self, terms: &mut Vec<Value>) -> Value {
        let (x, roll) = (self.dice.pick(terms), self.dice.below(16));
        let ty = self.builder.type_of(x);
        let made = match roll {
            0..6 => return x,
            6..9 => self.builder.binary_constant(Op::Add, x, self.small()),
            9 => self.builder.constant(ty, self.near_an_end(ty)),
            10 => {
                let op = self.dice.pick(&[
                    Op::Ushr,
                    Op::Sshr,
                    Op::Shl,
                    Op::Mul,
                    Op::Sdiv,
                    Op::Udiv,
                    Op::Srem,
                    Op::Or,
                ]);
                self.builder.binary_constant(op, x, self.dice.pick(&[1, 2, 3, -1]))
            }
            11 | 12 => {
                let op = self.dice.pick(&[Op::Sub, Op::And, Op::Add, Op::Xor, Op::Mul]);
                self.builder.binary(op, x, self.dice.pick(terms))
            }
            13 => {
                let (y, test) = (self.dice.pick(terms), self.any_test());
                let condition = test.emit(&mut self.builder, x, y);
                self.builder.select(condition, x, y)
            }
            14 if ty != Type::I8 => {
                let narrow = Type::int(ty.bits() / 2).unwrap_or(Type::I8);
                let cut = self.builder.convert(Op::Trunc, narrow, x);
                self.builder.convert(self.dice.pick(&[Op::Zext, Op::Sext]), ty, cut)
            }
            _ => {
                let divisor = self.builder.binary_constant(Op::Or, self.dice.pick(terms), 1);
                terms.push(divisor);
                self.builder.binary(
                    self.dice.pick(&[Op::Urem, Op::Srem, Op::Udiv, Op::Sdiv]),
                    x,
                    divisor,
                )
            }
        };
        *terms.push_mut(made)
    }

    /// A test of two terms, at their own width or a greater.
    fn relation(&mut self, terms: &mut Vec<Value>) -> Value {
        let mut pair = [self.term(terms), self.term(terms)];
        if self.builder.type_of(pair[0]) != Type::I64 && self.dice.one_in(6) {
            pair = pair.map(|term| {
                self.builder.convert(self.dice.pick(&[Op::Zext, Op::Sext]), Type::I64, term)
            });
        }
        match self.dice.below(8) {
            7 => {
                let ops =
                    [Op::SaddOverflows, Op::UaddOverflows, Op::SsubOverflows, Op::SmulOverflows];
                self.builder.op(self.dice.pick(&ops), &pair)
            }
            _ => self.any_test().emit(&mut self.builder, pair[0], pair[1]),
        }
    }

    /// Looks at relations between terms, some of them only where others hold.
    fn probe(&mut self, terms: &mut Vec<Value>, depth: u32) {
        for _ in 0..1 + self.dice.below(3) {
            let relation = self.relation(terms);
            if depth < 3 && self.dice.one_in(2) {
                let mut terms = terms.clone();
                self.only_if(relation, |body| {
                    body.probe(&mut terms, depth + 1);
                    true
                });
            } else if self.dice.one_in(4) && self.takes_risk() {
                let op = self.dice.pick(&[
                    Op::Boundscheck,
                    Op::SaddChecked,
                    Op::UsubChecked,
                    Op::UaddChecked,
                    Op::SsubChecked,
                ]);
                let pair = [self.term(terms), self.term(terms)];
                terms.push(self.builder.check(op, &pair, self.trap_code()));
            } else {
                self.keep(relation, Kind::Plain(Type::BOOL));
            }
        }
        let last = terms[terms.len() - 1];
        self.keep(last, Kind::Plain(self.builder.type_of(last)));
    }

    pub fn related_numbers(&mut self) {
        let ty = self.world.scalar_type(TypeSet::SMALL_INT);
        let first = self.near_an_end(ty);
        let others = [first.wrapping_add(self.small()), self.near_an_end(ty)];
        let numbers = [first].into_iter().chain(others.into_iter().take(1 + self.dice.below(2)));
        let mut terms = numbers.map(|bits| self.disclosed(ty, ty.wrap(bits))).collect();
        self.probe(&mut terms, 0);
    }

    /// A loop whose counter may wrap, and which is tested before or after the body.
    pub fn counted_loop(&mut self) {
        let ty = self.world.scalar_type(TypeSet::SMALL_INT);
        let (start, step) = (
            self.near_an_end(ty),
            self.dice.pick(&[1i64, -1, 1, 2, -2, 3, -1, 1 << (ty.bits() - 2)]),
        );
        let limit = ty.wrap(
            start
                .wrapping_add(step.wrapping_mul(self.dice.up_to(5)))
                .wrapping_add(self.small() / 2),
        );
        let (is_tested_first, lead) =
            (self.dice.one_in(2), self.dice.pick(&[0, step, 0, step.signum()]));
        let tested =
            |turn: usize| start.wrapping_add(step.wrapping_mul(turn as i64)).wrapping_add(lead);
        let usual = Test { op: self.dice.pick(&COMPARISONS[..5]), is_swapped: step < 0 };
        let ends = |test: &Test| (0..MAX_TURNS).any(|turn| !test.holds(ty, tested(turn), limit));
        let Some(test) = [usual, Test { is_swapped: step > 0, ..usual }].into_iter().find(ends)
        else {
            return;
        };

        let mut terms = vec![self.disclosed(ty, start), self.disclosed(ty, limit)];
        let [header, inside, after] = [(); 3].map(|()| self.builder.add_block());
        let counter = self.builder.add_param(header, ty);
        self.builder.jump(header, &terms[..1]);
        self.builder.switch_to(header);
        let ahead =
            if lead == 0 { counter } else { self.builder.binary_constant(Op::Add, counter, lead) };
        let goes_on = test.emit(&mut self.builder, ahead, terms[1]);
        match is_tested_first {
            true => self.builder.branch(goes_on, (inside, &[]), (after, &[])),
            false => self.builder.jump(inside, &[]),
        };

        self.builder.switch_to(inside);
        let (known, nesting) =
            (self.pool.clone(), std::mem::replace(&mut self.nesting, MAX_NESTING));
        self.statements();
        terms.extend([counter, counter]);
        if self.dice.one_in(3) {
            self.leap(&mut terms, counter, [header, after]);
        }
        self.probe(&mut terms, 2 + self.dice.below(2) as u32);
        self.observe_from(known.len());
        (self.pool, self.nesting) = (known, nesting);
        let next = self.builder.binary_constant(Op::Add, counter, step);
        match is_tested_first {
            true => self.builder.jump(header, &[next]),
            false => self.builder.branch(goes_on, (header, &[next]), (after, &[])),
        };
        self.builder.switch_to(after);
        self.keep(counter, Kind::Plain(ty));
    }

    /// A second way round a loop, by another step. The loop's own test may then never fail, so fuel ends it.
    fn leap(&mut self, terms: &mut Vec<Value>, counter: Value, [header, after]: [Block; 2]) {
        let ([fuelled, rest], has_fuel) =
            ([(); 2].map(|()| self.builder.add_block()), self.has_fuel());
        self.builder.branch(has_fuel, (fuelled, &[]), (after, &[]));
        self.builder.switch_to(fuelled);
        let bound = self.term(terms);
        let leaps = self.any_test().emit(&mut self.builder, counter, bound);
        let next = self.builder.binary_constant(Op::Add, counter, self.small());
        self.builder.branch(leaps, (header, &[next]), (rest, &[]));
        self.builder.switch_to(rest);
    }

    /// The rotate of a narrow value, computed at a greater width. Its value or its count may be too large.
    pub fn wide_rotate(&mut self) {
        let (narrow, wide) =
            (self.dice.pick(&[Type::I8, Type::I16]), self.dice.pick(&[Type::I32, Type::I64]));
        let (width, mask) = (i64::from(narrow.bits()), narrow.unsigned(-1) as i64);
        let [value, count] = [mask, width].map(|most| {
            let any = self.plain(wide);
            self.builder.binary_constant(Op::Urem, any, most + self.dice.pick(&[1, 0, 1, 2]))
        });
        let whole = self.builder.constant(wide, width);
        let mut counts = [count, self.builder.binary(Op::Sub, whole, count)];
        counts.rotate_left(self.dice.below(2));
        let halves = [(Op::Shl, counts[0]), (Op::Ushr, counts[1])]
            .map(|(op, count)| self.builder.binary(op, value, count));
        let both = self.builder.op(Op::Or, &halves);
        let kept = match self.dice.one_in(2) {
            true => self.builder.convert(Op::Trunc, narrow, both),
            false => self.builder.binary_constant(Op::And, both, mask),
        };
        self.keep(kept, Kind::Plain(self.builder.type_of(kept)));
    }

    /// The bytes of some memory or of a value, in either order, and now and then with one astray.
    pub fn gather_bytes(&mut self) {
        let ty = self.dice.pick(&[Type::I32, Type::I16, Type::I64]);
        let count = (ty.bytes() >> self.dice.below(2)).max(2).into();
        let (is_reversed, stray) = (self.dice.one_in(2), self.dice.up_to(4 * count));
        let source = if self.dice.one_in(3) { self.plain(ty) } else { self.value(Kind::OBJECT) };
        let mut whole = self.builder.constant(ty, 0);
        for place in 0..count {
            let index = if is_reversed { count - 1 - place } else { place };
            let index = index ^ i64::from(place == stray);
            let byte = if self.builder.type_of(source) == Type::PTR {
                if place + count == stray {
                    let value = self.plain(Type::I8);
                    self.builder.store(source, value, Marks::NONE);
                }
                let address = self.builder.field_address(source, index);
                let byte = self.builder.load(Type::I8, address, Marks::NONE);
                self.builder.convert(Op::Zext, ty, byte)
            } else {
                let shifted = self.builder.binary_constant(Op::Ushr, source, 8 * index);
                self.builder.binary_constant(Op::And, shifted, 0xff)
            };
            let placed = self.builder.binary_constant(Op::Shl, byte, 8 * place);
            whole = self.builder.binary(Op::Or, whole, placed);
        }
        self.keep(whole, Kind::Plain(ty));
    }
}
