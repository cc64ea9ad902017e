//! Each op at each choice of types that its row of the op table allows.

use planish_ssa::eval::mask;
use planish_ssa::{Effect, Op, Operand, Trait, Type, TypeRule, TypeSet, lanes, soft_float};

/// An op with its types chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    /// The op.
    pub op: Op,
    /// The types of its values.
    pub operands: Vec<Type>,
    /// The type of what it yields.
    pub result: Type,
}

impl Form {
    /// Whether it takes or yields a soft float.
    pub fn has_soft_float(&self) -> bool {
        self.operands.iter().chain([&self.result]).any(|ty| ty.is_soft_float())
    }
}

/// Whether `op` reads or writes one scalar in memory.
pub fn is_access(op: Op) -> bool {
    matches!(op, Op::Load | Op::Store) || op.info().has(Trait::Ordered) && op != Op::Fence
}

/// Whether `op` computes with its operands alone.
pub fn is_scalar(op: Op) -> bool {
    let computes = matches!(op.effect(), Effect::Pure | Effect::Partial | Effect::Check);
    computes && op.value_count() > 0 && op != Op::Extract
}

/// Whether `op` leaves the bits of a NaN that it yields unspecified.
pub fn may_change_nan(op: Op) -> bool {
    let moves = [Op::Fneg, Op::Fabs, Op::Fcopysign, Op::Select, Op::Bitcast];
    let lane_moves =
        [Op::FromHalves, Op::Splat, Op::ExtractLane, Op::InsertLane, Op::Shuffle, Op::Blend];
    is_scalar(op) && !moves.contains(&op) && !lane_moves.contains(&op)
}

/// Whether these are the bits of a NaN, or of a vector that holds one.
pub fn is_nan(ty: Type, bits: u128) -> bool {
    if ty.is_vector() {
        return lanes::split(ty, bits).any(|lane| is_nan(ty.lane(), lane));
    }
    ty.is_float() && soft_float::is_nan(ty, bits & mask(ty))
}

/// Whether these bits are a number or a NaN. An `f80` is not unless it states its leading digit rightly.
pub fn is_canonical(ty: Type, bits: u128) -> bool {
    ty != Type::F80 || (bits >> 63 & 1 == 1) == (bits >> 64 & 0x7fff != 0)
}

/// Whether the IR says to the last bit what `op` yields between these types. With `ibm128` it may not.
pub fn is_exact(op: Op, to: Type, from: Type) -> bool {
    let compares = op.info().result == TypeRule::Exact(Type::BOOL);
    to != Type::IBM128 && from != Type::IBM128 || compares || !may_change_nan(op)
}

/// Whether `op`, if it is a conversion, can go between these types.
pub fn widths_agree(op: Op, to: Type, from: Type) -> bool {
    op.info().traits.iter().all(|fact| match fact {
        Trait::Widens => to.bits() > from.bits(),
        Trait::Narrows => to.bits() < from.bits(),
        Trait::Reinterprets => {
            to != from && to.bytes() == from.bytes() && to.is_vector() == from.is_vector()
        }
        Trait::Lanewise => to.lane_count() == from.lane_count(),
        Trait::HasLane => to.lane() == from.lane(),
        _ => true,
    })
}

/// Every form of an op that [is exact](is_exact).
pub fn forms_of(op: Op) -> Vec<Form> {
    let info = op.info();
    let [all_t, all_u] = info.variables.map(|set| match set {
        TypeSet::EMPTY => vec![Type::VOID],
        set => set.iter().collect(),
    });
    let form = |(t, u)| {
        let resolve = |rule| match rule {
            TypeRule::Exact(ty) => ty,
            TypeRule::U => u,
            _ => t,
        };
        let operands = info.operands.iter().filter_map(|&(_, operand)| match operand {
            Operand::Value(rule) => Some(resolve(rule)),
            _ => None,
        });
        // A switch yields the number of the edge that it takes.
        let result = if op == Op::Switch { Type::I32 } else { resolve(info.result) };
        Form { op, operands: operands.collect(), result }
    };
    let pairs = all_t.iter().flat_map(|&t| all_u.iter().map(move |&u| (t, u)));
    pairs.filter(|&(t, u)| widths_agree(op, t, u) && is_exact(op, t, u)).map(form).collect()
}
