//! Chooses what leaves a loop.
//!
//! A forward scan finds what could. A pure instruction can be made anywhere. A load can if the loop
//! cannot write its bytes and is sure to make it; a check, if it also comes before every other effect.
//! A backward scan then takes the checks, and whatever else saves work while registers last.

use crate::analysis::{Loop, Loops};
use crate::ir::*;
use crate::passes::alias::{self, Access, Aliases};
use crate::passes::twins::can_copy;
use crate::passes::{Tuning, reset};
use cranelift_entity::EntityRef;

/// The longest header that is copied as a guard.
const MAX_GUARD_LENGTH: usize = 12;
/// The registers that are left for what a turn computes.
const SCRATCH_REGISTERS: i32 = 3;
/// The most instructions of inner loops that are searched for the values which they keep alive.
const MAX_COUNTED: usize = 400;

/// The most parameters, edges and offsets that are searched for a pointer that steps.
const MAX_SEARCHED: usize = 16;

/// Where an instruction goes. One goes no earlier than its operands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    /// Before the loop.
    Early,
    /// Before the loop, once its first test has passed.
    Guarded,
    Stays,
}

#[derive(Clone, Copy)]
struct Facts {
    /// The place of its block among the loops' order. What lies outside every loop may have 0.
    place: u32,
    fate: Fate,
    /// Whether it is the nil check of a pointer that steps through an object. If the first passes, all do.
    is_stepping: bool,
    /// Whether something that moves uses it.
    is_wanted: bool,
    /// The start of the last loop that was found to keep it alive.
    counted_for: u32,
}

const OUTSIDE: Facts =
    Facts { place: 0, fate: Fate::Stays, is_stepping: false, is_wanted: false, counted_for: 0 };

/// A loop in its surroundings.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub aliases: &'a Aliases,
    pub loops: &'a Loops,
    pub own: &'a Loop,
    /// The edges that go round it.
    pub latches: &'a [Edge],
}

#[derive(Default)]
pub(super) struct Chooser {
    tuning: Tuning,
    facts: Vec<Facts>,
    /// Each with whether every turn makes it.
    candidates: Vec<(Value, bool)>,
}

impl Chooser {
    pub fn start(&mut self, function: &Function, loops: &Loops, tuning: Tuning) {
        self.tuning = tuning;
        reset(&mut self.facts, function.values.len(), OUTSIDE);
        for (place, &block) in (0..).zip(loops.order()).filter(|it| loops.around(*it.1).is_some()) {
            for value in function.params(block).iter().chain(function.insts(block)) {
                self.facts[value.index()].place = place;
            }
        }
    }

    pub fn fate(&self, value: Value) -> Fate {
        self.facts[value.index()].fate
    }

    pub fn is_stepping(&self, value: Value) -> bool {
        self.facts[value.index()].is_stepping
    }

    /// Notes that some values, and all new ones, now lie in the block at `place`.
    pub fn settle(&mut self, function: &Function, moved: &[Value], place: u32) {
        let facts = Facts { place, ..OUTSIDE };
        moved.iter().for_each(|value| self.facts[value.index()] = facts);
        self.facts.resize(function.values.len(), facts);
    }

    /// Decides the fates in a loop's own blocks, and says whether anything moves.
    pub fn choose(&mut self, site: Site) -> bool {
        let Site { function, loops, own, .. } = site;
        self.find_candidates(site);
        if self.candidates.is_empty() {
            return false;
        }
        let (mut free, mut moves_any) = (self.free_registers(function, loops, own), false);
        while let Some((value, is_unavoidable)) = self.candidates.pop() {
            let inst = &function[value];
            let free = &mut free[usize::from(inst.ty.is_float_or_vector())];
            let is_wanted = self.facts[value.index()].is_wanted || inst.may_trap();
            // What is slow repays a spill.
            let is_slow =
                inst.op.effect() == Effect::Partial || matches!(inst.op, Op::Fdiv | Op::Fsqrt);
            if is_wanted || is_unavoidable && !is_free(function, inst) && (*free > 0 || is_slow) {
                *free -= i32::from(!is_wanted);
                inst.args().iter().for_each(|arg| self.facts[arg.index()].is_wanted = true);
                moves_any = true;
            } else {
                self.facts[value.index()].fate = Fate::Stays;
            }
        }
        moves_any
    }

    fn find_candidates(&mut self, Site { module, function, aliases, loops, own, latches }: Site) {
        let writes = alias::writes_in(module, function, loops.blocks(own));
        let is_constant = |load: &Inst| {
            let overlaps =
                |read, &write: &Access| aliases.may_overlap(module, function, read, write);
            let both = Access::read_by(module, function, load).zip(writes.as_ref());
            both.is_some_and(|(read, writes)| !writes.iter().any(|write| overlaps(read, write)))
        };
        // How early what is sure to be reached can go, and whether a check may still pass all before it.
        let (mut certainty, mut is_first_effect) = (Fate::Early, true);
        let (mut furthest, mut next_place) = (0, own.places.start);
        for block in loops.own_blocks(own) {
            let place = loops.place(block);
            if place != std::mem::replace(&mut next_place, place + 1) {
                certainty = Fate::Stays;
            }
            let is_unavoidable = furthest <= place && !function.blocks[block].cold;
            for &value in function.insts(block) {
                let inst = &function[value];
                let if_certain = if is_unavoidable { certainty } else { Fate::Stays };
                let is_stepping =
                    inst.op == Op::Nilcheck && steps_in_bounds(function, own, latches, inst.arg(0));
                let mut fate = inst
                    .args()
                    .iter()
                    .filter(|_| !is_stepping)
                    .map(|&arg| self.availability(function, arg, own))
                    .fold(Fate::Early, Fate::max);
                fate = fate.max(match inst.op.effect() {
                    _ if fate == Fate::Stays || !function.is_scalar(inst) => Fate::Stays,
                    Effect::Pure => Fate::Early,
                    Effect::Partial => if_certain,
                    Effect::Check if is_first_effect => if_certain,
                    Effect::Read if inst.is_observable() || !is_constant(inst) => Fate::Stays,
                    Effect::Read if can_speculate(module, function, inst) => Fate::Early,
                    Effect::Read => if_certain,
                    _ => Fate::Stays,
                });
                self.facts[value.index()] = Facts { place, fate, is_stepping, ..OUTSIDE };
                match inst.op.effect() {
                    _ if fate != Fate::Stays => self.candidates.push((value, is_unavoidable)),
                    Effect::Check | Effect::Barrier => certainty = Fate::Stays,
                    Effect::Terminator => {}
                    _ => is_first_effect &= !inst.is_observable(),
                }
            }
            for edge in function.edges_from(block).iter() {
                let target = loops.place(function.edges[edge].target);
                if own.places.contains(&target) && target > place {
                    furthest = furthest.max(target);
                } else if block == own.header && target != place && can_guard(function, loops, own)
                {
                    // The guard repeats the header's own checks.
                    certainty = Fate::Guarded;
                } else {
                    certainty = Fate::Stays;
                }
            }
        }
    }

    /// How early a value is at hand.
    fn availability(&self, function: &Function, value: Value, own: &Loop) -> Fate {
        let facts = self.facts[value.index()];
        match own.places.contains(&facts.place) && !function[value].is_constant() {
            true if facts.is_stepping => Fate::Stays,
            true => facts.fate,
            false => Fate::Early,
        }
    }

    /// An estimate of the registers that the loop leaves unused, for integers and for floats.
    fn free_registers(&mut self, function: &Function, loops: &Loops, own: &Loop) -> [i32; 2] {
        let (mut taken, mut has_call) = ([0; 2], false);
        let mut take =
            |value: Value| taken[usize::from(function[value].ty.is_float_or_vector())] += 1;
        for &block in
            loops.blocks(own).iter().take(MAX_COUNTED).filter(|&&it| loops.headed_by(it).is_some())
        {
            function.params(block).iter().copied().for_each(&mut take);
        }
        let insts = loops.blocks(own).iter().filter(|&&block| !function.blocks[block].cold);
        for (count, &value) in insts.flat_map(|&block| function.insts(block)).enumerate() {
            if count == MAX_COUNTED {
                return [0; 2];
            }
            has_call |= matches!(function[value].op, Op::Call | Op::CallRuntime);
            if self.facts.get(value.index()).is_some_and(|facts| facts.fate != Fate::Stays) {
                continue;
            }
            function.for_each_use(value, |used| {
                if let Some(facts) = self.facts.get_mut(used.index())
                    && !own.places.contains(&facts.place)
                    && !function[used].is_constant()
                    && std::mem::replace(&mut facts.counted_for, own.places.start)
                        != own.places.start
                {
                    take(used);
                }
            });
        }
        let Tuning { registers, preserved_registers, .. } = self.tuning;
        let room = if has_call {
            preserved_registers
        } else {
            registers.map(|all| all - SCRATCH_REGISTERS)
        };
        [room[0] - taken[0], room[1] - taken[1]]
    }
}

/// Whether a pointer is a parameter of the header, and each turn passes on an in-bounds offset of it.
fn steps_in_bounds(function: &Function, own: &Loop, latches: &[Edge], pointer: Value) -> bool {
    let base_of = |&value: &Value| {
        let inst = &function[value];
        (inst.op == Op::Nilcheck || inst.marks.contains(Marks::IN_BOUNDS)).then(|| inst.arg(0))
    };
    let index =
        function.params(own.header).iter().take(MAX_SEARCHED).position(|&param| param == pointer);
    let steps = |index: usize, latch| {
        let bases = std::iter::successors(Some(function.edge_args(latch)[index]), base_of);
        bases.take(MAX_SEARCHED).any(|base| base == pointer)
    };
    index.is_some_and(|index| {
        latches.len() <= MAX_SEARCHED && latches.iter().all(|&latch| steps(index, latch))
    })
}

/// Whether a load could be made where the program did not make it. Its result must be as harmless.
fn can_speculate(module: &Module, function: &Function, load: &Inst) -> bool {
    load.marks == Marks::NONE
        && load.ty != Type::BOOL
        && Access::read_by(module, function, load)
            .is_some_and(|read| read.is_always_valid(module, function))
}

/// Whether lowering merges an instruction into its users, so that moving it gains nothing.
fn is_free(function: &Function, inst: &Inst) -> bool {
    match inst.op {
        Op::Offset => function[inst.arg(1)].is_constant(),
        Op::Trunc => true,
        Op::Bitcast => inst.ty == Type::PTR || function[inst.arg(0)].ty == Type::PTR,
        _ => inst.ty == Type::BOOL && inst.op != Op::Load,
    }
}

/// Whether the header is a short test, which can be made twice.
fn can_guard(function: &Function, loops: &Loops, own: &Loop) -> bool {
    let (insts, test) = (function.insts(own.header), &function[function.terminator(own.header)]);
    let can_repeat = |&value: &Value| {
        let inst = &function[value];
        can_copy(function, value)
            && (!inst.is_observable() || inst.may_trap() || inst.op == Op::Branch)
    };
    let stays = |edge| loops.place(function.edges[edge].target) == own.places.start + 1;
    test.op == Op::Branch
        && own.places.len() > 1
        && test.edges().iter().any(stays)
        && insts.len() <= MAX_GUARD_LENGTH
        && insts.iter().all(can_repeat)
}
