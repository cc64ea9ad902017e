//! Control flow. Statements nest, but any may go to the start or the end of one around it, or to
//! another arm of it, which gives loops of several entries.

use crate::body::Body;
use crate::kind::Kind;
use crate::world::address_at;
use planish_ssa::*;

/// A block that edges may lead to.
#[derive(Clone)]
pub struct Target {
    pub block: Block,
    params: Vec<Kind>,
    /// Whether an edge from within its statement may close a cycle.
    pub needs_fuel: bool,
}

/// The size of a `jmp_buf` on any machine.
const JUMP_BUFFER_SIZE: u32 = 1024;

impl Body<'_, '_> {
    pub fn new_target(&mut self, param_count: usize, needs_fuel: bool) -> Target {
        let block = self.builder.add_block();
        self.builder.function_mut().blocks[block].cold = self.dice.one_in(10);
        let mut params = Vec::new();
        for _ in 0..param_count {
            // Parameters of one kind are those that edges permute.
            let kind = match params.last() {
                Some(&last) if self.dice.one_in(2) => last,
                _ => self.world.any_kind(),
            };
            self.builder.add_param(block, kind.ty());
            params.push(kind);
        }
        Target { block, params, needs_fuel }
    }

    pub fn enter(&mut self, target: &Target) {
        self.builder.switch_to(target.block);
        for (index, &kind) in target.params.iter().enumerate() {
            self.keep(self.builder.function().params(target.block)[index], kind);
        }
    }

    pub fn arguments(&mut self, target: &Target) -> Vec<Value> {
        target.params.iter().map(|&kind| self.value(kind)).collect()
    }

    /// Goes to a target if the condition holds, and otherwise on in a new block.
    fn leave_if(&mut self, mut condition: Value, target: &Target) {
        if target.needs_fuel {
            let has_fuel = self.has_fuel();
            condition = self.builder.binary(Op::And, condition, has_fuel);
        }
        let (args, next) = (self.arguments(target), self.builder.add_block());
        if self.dice.one_in(3) {
            let stays = self.builder.unary(Op::Not, condition);
            self.builder.branch(stays, (next, &[]), (target.block, &args));
        } else {
            self.builder.branch(condition, (target.block, &args), (next, &[]));
        }
        self.builder.switch_to(next);
    }

    /// Runs `then` only if the condition holds. It says whether its last block is still open.
    pub fn only_if(&mut self, condition: Value, then: impl FnOnce(&mut Self) -> bool) {
        let (inside, after) = (self.new_target(0, false).block, self.builder.add_block());
        self.builder.branch(condition, (inside, &[]), (after, &[]));
        self.builder.switch_to(inside);
        let known = self.pool.clone();
        if then(self) {
            self.observe_from(known.len());
            self.builder.jump(after, &[]);
        }
        self.pool = known;
        self.builder.switch_to(after);
    }

    /// A `break`, a `continue`, a `goto`, or an early end of the function or the program.
    pub fn side_exit(&mut self) {
        let condition = match self.dice.below(8) {
            0..=4 if !self.targets.is_empty() => {
                let target = self.targets
                    [self.targets.len() - 1 - self.dice.below(self.targets.len().min(256))]
                .clone();
                let condition = self.plain(Type::BOOL);
                return self.leave_if(condition, &target);
            }
            6 => {
                let fails = self.unlikely();
                return self.only_if(fails, |body| {
                    body.builder.check(Op::Trap, &[], body.trap_code());
                    false
                });
            }
            7 => {
                let never = self.input(Type::BOOL, 0);
                return self.only_if(never, |body| {
                    body.builder.op(Op::Unreachable, &[]);
                    false
                });
            }
            _ if self.result.is_some() => self.plain(Type::BOOL),
            _ => self.unlikely(),
        };
        self.only_if(condition, |body| {
            body.leave();
            false
        });
    }

    /// A loop whose test comes last, so that its values are at hand after it.
    pub fn repeat(&mut self) {
        let header = self.new_target(self.dice.count(3, 24), true);
        let args = self.arguments(&header);
        self.builder.jump(header.block, &args);
        self.enter(&header);
        self.targets.push(header.clone());
        self.statements();
        self.targets.pop();
        let again = match self.dice.below(2) {
            0 => self.builder.constant(Type::BOOL, 1),
            _ => self.plain(Type::BOOL),
        };
        self.leave_if(again, &header);
    }

    /// A terminator that leads to some arms, and the block where those meet.
    pub fn fork(&mut self) {
        let arm_count = 1 + self.dice.count(2, 6);
        let arms: Vec<Target> =
            (0..arm_count).map(|_| self.new_target(self.dice.count(0, 4), true)).collect();
        let join = self.new_target(self.dice.count(2, 24), false);
        let outer_targets = self.targets.len();
        self.targets.push(join.clone());

        let forward: Vec<&Target> =
            self.targets.iter().filter(|target| !target.needs_fuel).chain(&arms).collect();
        let extra_count = self.dice.count(1, 24).max(usize::from(arm_count == 1));
        let extras = (0..extra_count).map(|_| self.dice.pick(&forward).clone());
        let mut edges: Vec<Target> = arms.iter().cloned().chain(extras).collect();
        let turn = self.dice.below(edges.len());
        edges.rotate_left(turn);
        self.choose_among(&edges);

        let is_tangled = self.dice.one_in(3);
        if is_tangled {
            self.targets.extend(arms.iter().cloned());
        }
        let (known, scope) = (self.pool.clone(), self.scope);
        for (index, arm) in arms.iter().enumerate() {
            self.enter(arm);
            self.open_scope();
            if is_tangled && index > 0 && self.dice.one_in(2) {
                let condition = self.plain(Type::BOOL);
                self.leave_if(condition, &arms[index - 1]);
            }
            self.statements();
            let next = arms
                .get(index + 1)
                .filter(|_| self.dice.one_in(if is_tangled { 2 } else { 4 }))
                .unwrap_or(&join);
            let args = self.arguments(next);
            self.observe_from(known.len());
            self.builder.jump(next.block, &args);
            (self.pool, self.scope) = (known.clone(), scope);
        }
        self.targets.truncate(outer_targets);
        self.enter(&join);
    }

    /// Ends the block with a terminator that has these edges.
    fn choose_among(&mut self, edges: &[Target]) {
        let args: Vec<Vec<Value>> = edges.iter().map(|edge| self.arguments(edge)).collect();
        let (count, mut cases) = (edges.len(), vec![0; edges.len()]);
        let (op, operand) = match self.dice.below(8) {
            0..7 if count == 2 => (Op::Branch, self.plain(Type::BOOL)),
            0 => (Op::JumpTable, self.index(count as i64 - 1)),
            1 | 7 if !self.has_dispatch => (Op::Dispatch, self.label_address(&mut cases)),
            _ => (Op::Switch, self.switch_operand(&mut cases[1..])),
        };
        let edges = (0..count).map(|index| (cases[index], edges[index].block, &args[index][..]));
        self.builder.terminate(op, &[operand], edges);
    }

    /// Fills in distinct cases, in runs and apart, and yields a value that may well be one.
    fn switch_operand(&mut self, cases: &mut [i64]) -> Value {
        let ty = self.world.scalar_type(TypeSet::SMALL_INT);
        let mut case = self.dice.bits(ty) as i64;
        for index in 0..cases.len() {
            case = match self.dice.below(8) {
                7 => self.dice.bits(ty) as i64,
                6 => case.wrapping_add(self.dice.up_to(9)),
                _ => case,
            };
            while cases[..index].contains(&ty.wrap(case)) {
                case = case.wrapping_add(1);
            }
            cases[index] = ty.wrap(case);
        }
        let near = self.dice.pick(cases).wrapping_add(self.dice.pick(&[0, 0, 1, -1]));
        if self.dice.one_in(3) { self.plain(ty) } else { self.input(ty, near.into()) }
    }

    /// Declares a label for each case, and yields the address of one, from a table of addresses or
    /// of differences.
    fn label_address(&mut self, cases: &mut [i64]) -> Value {
        self.has_dispatch = true;
        let mut references = Vec::new();
        for (case, offset) in cases.iter_mut().zip((0..).step_by(8)) {
            let label = self.world.declare("label");
            self.world.module[label].linkage = Linkage::Private;
            self.world.module[label].definition = Definition::Label { function: self.symbol };
            *case = label.as_u32().into();
            references.push(address_at(offset, label));
        }
        let origin = Some(references[0].target).filter(|_| self.dice.one_in(2));
        references.iter_mut().for_each(|reference| reference.minus = origin);
        let table = self.builder.symbol_address(self.world.add_references(references));
        let index = self.index(cases.len() as i64 - 1);
        let bytes = self.builder.binary_constant(Op::Shl, index, 3);
        let entry = self.builder.binary(Op::Offset, table, bytes);
        let Some(origin) = origin else { return self.builder.load(Type::PTR, entry, Marks::NONE) };
        let sum =
            [self.builder.symbol_address(origin), self.builder.load(Type::I64, entry, Marks::NONE)];
        self.builder.op(Op::Offset, &sum)
    }

    /// Uses a pointer or a divisor where only a branch has made that safe.
    pub fn guarded_use(&mut self) {
        if self.dice.one_in(3) {
            let ty = self.world.scalar_type(TypeSet::INT);
            let (dividend, divisor) = (self.plain(ty), self.plain(ty));
            let is_safe = self.builder.binary_constant(Op::Ne, divisor, 0);
            return self.only_if(is_safe, |body| {
                let op =
                    body.dice.pick(&[Op::UdivUnchecked, Op::UremUnchecked, Op::Sdiv, Op::Urem]);
                let result = body.builder.binary(op, dividend, divisor);
                body.keep(result, Kind::Plain(ty));
                true
            });
        }
        let pointer = self.value(Kind::OBJECT_OR_NIL);
        let is_safe = self.builder.binary_constant(Op::Ne, pointer, 0);
        self.only_if(is_safe, |body| {
            body.keep(pointer, Kind::OBJECT);
            body.statements();
            true
        });
    }

    /// Runs statements between a `setjmp` and the `longjmp` that makes it return again.
    pub fn jump_back(&mut self) {
        let [set, long] = ["_setjmp", "_longjmp"]
            .map(|name| self.builder.symbol_address(self.world.module.declare(name)));
        let buffer = self.builder.stack_slot(JUMP_BUFFER_SIZE, 16);
        let signature = Signature::new([Type::PTR], Type::I32).returning_twice();
        let answer = self.builder.call(set, &signature, &[buffer]);
        let is_first = self.builder.binary_constant(Op::Eq, answer, 0);
        let was_borrowed = std::mem::replace(&mut self.is_stack_borrowed, true);
        self.only_if(is_first, |body| {
            let known = body.pool.len();
            body.statements();
            let args = [buffer, body.plain(Type::I32)];
            body.observe_from(known);
            let params = [Type::PTR.into(), Param::new(Type::I32, Passing::SignExtended)];
            body.builder.call(long, &Signature::new(params, Type::VOID), &args);
            body.builder.op(Op::Unreachable, &[]);
            false
        });
        self.is_stack_borrowed = was_borrowed;
        self.keep(answer, Kind::Plain(Type::I32));
    }
}
