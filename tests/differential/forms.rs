//! Each op at each choice of types that its row of the op table allows.

use planish_ssa::{Effect, Op, Operand, Trait, Type, TypeRule, TypeSet};

/// An op with its types chosen.
#[derive(Clone, Debug)]
pub struct Form {
    pub op: Op,
    /// For an access, the first is the type of what memory holds, and stands for the address.
    pub operands: Vec<Type>,
    pub result: Type,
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
    is_scalar(op) && !moves.contains(&op)
}

pub fn forms_of(op: Op) -> Vec<Form> {
    let info = op.info();
    let [all_t, all_u] = info.variables.map(|set| match set {
        TypeSet::EMPTY => vec![Type::VOID],
        set => set.iter().collect(),
    });
    let is_allowed = |&(t, u): &(Type, Type)| {
        info.traits.iter().all(|fact| match fact {
            Trait::Widens => t.bits() > u.bits(),
            Trait::Narrows => t.bits() < u.bits(),
            Trait::Reinterprets => t != u && t.bits() == u.bits(),
            _ => true,
        })
    };
    let form = |(t, u)| {
        let resolve = |rule| match rule {
            TypeRule::Exact(ty) => ty,
            TypeRule::U => u,
            _ => t,
        };
        let operands = info.operands.iter().filter_map(|&(role, operand)| match operand {
            Operand::Value(_) if role == "address" => Some(t),
            Operand::Value(rule) => Some(resolve(rule)),
            _ => None,
        });
        // A switch yields the number of the edge that it takes.
        let result = if op == Op::Switch { Type::I32 } else { resolve(info.result) };
        Form { op, operands: operands.collect(), result }
    };
    let pairs = all_t.iter().flat_map(|&t| all_u.iter().map(move |&u| (t, u)));
    pairs.filter(is_allowed).map(form).collect()
}
