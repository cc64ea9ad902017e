//! LLVM's sixteen float comparisons, and its test of a float's class.

use planish_ssa::{Emit, FunctionBuilder, Op, Type, Value};

/// A float comparison: the set of outcomes for which it holds.
#[derive(Clone, Copy)]
pub struct Predicate(u8);

impl Predicate {
    const EQUAL: u8 = 1;
    const GREATER: u8 = 2;
    const LESS: u8 = 4;
    const UNORDERED: u8 = 8;
    const ANY: u8 = 15;

    pub fn from_name(name: &str) -> Option<Predicate> {
        const NAMES: [&str; 16] = [
            "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge",
            "ult", "ule", "une", "true",
        ];
        NAMES.iter().position(|&known| known == name).map(|outcomes| Predicate(outcomes as u8))
    }

    pub fn compare(self, builder: &mut FunctionBuilder, x: Value, y: Value) -> Value {
        match self.0 {
            0 => builder.constant(Type::BOOL, 0),
            Self::EQUAL => builder.binary(Op::Feq, x, y),
            Self::LESS => builder.binary(Op::Flt, x, y),
            Self::GREATER => builder.binary(Op::Flt, y, x),
            Self::UNORDERED => builder.binary(Op::Funordered, x, y),
            set if set == Self::LESS | Self::EQUAL => builder.binary(Op::Fle, x, y),
            set if set == Self::GREATER | Self::EQUAL => builder.binary(Op::Fle, y, x),
            set if set == Self::ANY ^ Self::EQUAL => builder.binary(Op::Fne, x, y),
            set if set == Self::LESS | Self::GREATER => {
                let (less, greater) =
                    (builder.binary(Op::Flt, x, y), builder.binary(Op::Flt, y, x));
                builder.binary(Op::Or, less, greater)
            }
            set => {
                let opposite = Predicate(Self::ANY ^ set).compare(builder, x, y);
                builder.unary(Op::Not, opposite)
            }
        }
    }

    /// The mask of the lanes of two of the IR's vectors for which it holds.
    pub fn compare_lanes(self, builder: &mut FunctionBuilder, x: Value, y: Value) -> Value {
        if self.0 & Self::UNORDERED != 0 {
            let opposite = Predicate(Self::ANY ^ self.0).compare_lanes(builder, x, y);
            return builder.unary(Op::Not, opposite);
        }
        let has = |outcome| self.0 & outcome != 0;
        let order = if has(Self::EQUAL) { Op::LanesFle } else { Op::LanesFlt };
        match (has(Self::LESS), has(Self::GREATER)) {
            (true, true) => {
                let [less, greater] =
                    [(x, y), (y, x)].map(|(x, y)| builder.compare_lanes(order, x, y));
                builder.binary(Op::Or, less, greater)
            }
            (true, false) => builder.compare_lanes(order, x, y),
            (false, true) => builder.compare_lanes(order, y, x),
            _ if has(Self::EQUAL) => builder.compare_lanes(Op::LanesFeq, x, y),
            _ => builder.constant(builder.type_of(x).mask(), 0),
        }
    }
}

/// Whether `x` is in one of the classes that `llvm.is.fpclass` names by the bits of `classes`.
pub fn is_in_classes(builder: &mut FunctionBuilder, x: Value, classes: i64) -> Value {
    // The larger part of an `ibm128` decides, and has the low bits.
    let float = builder.type_of(x);
    let (sign, normal) = (float.sign_bit(), 1 << float.fraction_bits());
    let infinity = sign - normal;
    let quiet = infinity + normal / 2;
    // Each class is a range of magnitudes, and has a bit for positive and one for negative floats.
    let table = [
        (0..1, 6, 5),
        (1..normal, 7, 4),
        (normal..infinity, 8, 3),
        (infinity..infinity + 1, 9, 2),
        (infinity + 1..quiet, 0, 0),
        (quiet..sign, 1, 1),
    ];
    let mut bits = builder.convert(Op::Bitcast, float.bits_type(), x);
    if float == Type::IBM128 {
        bits = builder.convert(Op::Trunc, Type::I64, bits);
    }
    let with_constant = |builder: &mut FunctionBuilder, op, x, bits| {
        let y = builder.with_bits(builder.type_of(x), bits);
        builder.binary(op, x, y)
    };
    let magnitude = with_constant(builder, Op::And, bits, sign - 1);
    let mut result = None;
    for (range, positive, negative) in table {
        let (tested, start) = match (classes >> positive & 1, classes >> negative & 1) {
            (0, 0) => continue,
            (_, 0) => (bits, range.start),
            (0, _) => (bits, sign + range.start),
            _ => (magnitude, range.start),
        };
        let distance = with_constant(builder, Op::Sub, tested, start);
        let is_in = with_constant(builder, Op::Ult, distance, range.end - range.start);
        result = Some(result.map_or(is_in, |earlier| builder.binary(Op::Or, earlier, is_in)));
    }
    result.unwrap_or_else(|| builder.constant(Type::BOOL, 0))
}
