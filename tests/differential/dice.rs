//! The random choices that turn an expression into a probe.

use crate::emitter::{self, Use};
use crate::expression::{Expression, Origin, Pointer, Route, Source, accessed_type};
use crate::probe::{Probe, RESULT, Record, set_field};
use fastrand::Rng;
use planish_prover::forms::{Form, is_access, may_change_nan};
use planish_prover::values::draw;
use planish_ssa::eval::mask;
use planish_ssa::*;

const RECORDS: usize = 12;

pub struct Dice {
    pub random: Rng,
    /// How much of the record the present expression has taken.
    taken: usize,
}

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice { random: Rng::with_seed(seed), taken: 0 }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// Frees the record's fields for a new expression.
    pub fn start_expression(&mut self) {
        self.taken = 0;
    }

    pub fn field(&mut self) -> usize {
        assert!(self.taken < RESULT, "an expression needs more fields than a record has");
        self.taken += 16;
        self.taken - 16
    }

    pub fn route(&mut self) -> Route {
        use Route::*;
        self.pick(&[Register, Register, Memory, Memory, Truncated, Truncated, Truncated, Returned])
    }

    /// A pointer for an access of this form, at any alignment that the access allows.
    pub fn pointer(&mut self, origin: Origin, access: &Form) -> Source {
        let bytes = accessed_type(access).bytes() as usize;
        let skew = match access.op {
            op if origin != Origin::Register || !is_access(op) || bytes > 8 => 0,
            op if op.info().has(Trait::Ordered) => self.random.usize(..8) / bytes * bytes,
            _ => self.random.usize(..8),
        };
        Source::Pointer(Pointer { origin, distance: self.field(), cell: self.field() + skew })
    }

    /// An op on these operands, with any ordering that it may have.
    pub fn expression(&mut self, form: Form, operands: Vec<Source>) -> Expression {
        use Ordering::*;
        let ordering = match form.op {
            Op::AtomicLoad => self.pick(&[Relaxed, Acquire, SeqCst]),
            Op::AtomicStore => self.pick(&[Relaxed, Release, SeqCst]),
            op if op.info().has(Trait::Ordered) => self.pick(planish_ssa::ALL_ORDERINGS),
            _ => Relaxed,
        };
        Expression { form, operands, cases: Vec::new(), ordering }
    }

    pub fn usage(&mut self) -> Use {
        let comparison = self.pick(&[Op::Eq, Op::Ne, Op::Slt, Op::Sle]);
        let extended = [Op::Zext, Op::Sext].map(Use::Extended);
        self.pick(&[
            Use::Stored,
            extended[0],
            extended[1],
            Use::Selects(comparison),
            Use::Branches(comparison),
        ])
    }

    /// A probe with drawn records, unless none was found on which the outcome is specified.
    pub fn probe(&mut self, root: &Expression, usage: Use) -> Option<Probe> {
        let keeps = Some(self.random.usize(..8)).filter(|&index| index < 2);
        let records = std::iter::repeat_with(|| self.record(root)).take(3 * RECORDS);
        let records = records.filter(|record| root.is_specified(record)).take(RECORDS).collect();
        probe_on(root, usage, keeps, records)
    }

    pub fn garbage(&mut self) -> Record {
        let mut record = [0; size_of::<Record>()];
        self.random.fill(&mut record);
        record
    }

    pub fn record(&mut self, root: &Expression) -> Record {
        // Operands that are equal or adjacent, to each other or to a constant, are edges too.
        let sources = root.parts().into_iter().flat_map(|part| &part.operands);
        let constants = sources.filter_map(|source| match source {
            Source::Constant(bits) => Some(*bits),
            _ => None,
        });
        let mut landmarks: Vec<u128> = constants.chain(root.cases.iter().copied()).collect();
        let mut record = self.garbage();
        for (offset, ty, route) in root.inputs() {
            let bits = match self.random.u8(..3) {
                0 if !landmarks.is_empty() => {
                    self.pick(&landmarks).wrapping_add(self.pick(&[0, 0, 1, !0])) & mask(ty)
                }
                _ => draw(ty, &mut self.random),
            };
            landmarks.push(bits);
            set_input(&mut record, (offset, ty, route), bits);
        }
        for (address, pointer) in root.addresses() {
            let distance = address.value(Type::PTR, &record).unwrap_or_default();
            set_field(&mut record, pointer.distance, mask(Type::PTR), distance);
        }
        record
    }
}

/// Sets an input, and leaves the garbage above it. In memory, a `bool`'s byte has no garbage.
pub fn set_input(record: &mut Record, (offset, ty, route): (usize, Type, Route), bits: u128) {
    let is_byte = ty == Type::BOOL && route != Route::Truncated;
    set_field(record, offset, if is_byte { 0xff } else { mask(ty) }, bits);
}

/// A probe with these records, if there are any.
pub fn probe_on(
    root: &Expression,
    usage: Use,
    keeps: Option<usize>,
    records: Vec<Record>,
) -> Option<Probe> {
    let loose_nan = may_change_nan(root.form.op).then_some(root.form.result);
    (!records.is_empty()).then(|| Probe {
        function: emitter::function(root, usage, keeps),
        records,
        loose_nan,
    })
}
