//! Chooses the signatures for a machine.

use crate::shapes::Shape;
use fastrand::Rng;
use planish_corpus::Machine;
use planish_ssa::Type;
use std::fmt;

/// How many arguments the walk through all pairs puts in one signature.
const WALK_LENGTHS: std::ops::RangeInclusive<usize> = 4..=14;

#[derive(Clone)]
pub struct Signature {
    pub params: Vec<Shape>,
    pub result: Option<Shape>,
    /// If it is variadic, how many of `params` are named.
    pub named: Option<usize>,
}

/// How many integer and float registers a machine has for arguments.
pub fn registers(machine: Machine) -> (usize, usize) {
    match machine.name {
        "x86_64" | "x86_64_macos" => (6, 8),
        "x86_64_windows" => (4, 4),
        "powerpc64le" => (8, 13),
        _ => (8, 8),
    }
}

pub fn signatures(machine: Machine, seed: u64) -> Vec<Signature> {
    let (mut random, shapes) = (Rng::with_seed(seed), Shape::all_on(machine));
    let mut all = Vec::new();
    for params in walk_through_pairs(&shapes, &mut random) {
        all.push(Signature { params, result: random.choice(&shapes).copied(), named: None });
    }
    for &shape in &shapes {
        all.extend(at_each_register(machine, shape, &mut random));
    }
    for _ in 0..100 {
        let named = random.usize(1..10);
        let mut pick = |is_named: bool| loop {
            let shape = shapes[random.usize(..shapes.len())];
            if is_named || shape.may_be_unnamed(machine) {
                break shape;
            }
        };
        // The parameter that `va_start` names must not be one that is promoted either.
        let params = (1..=12).map(|place| pick(place < named)).collect();
        all.push(Signature { params, result: Some(pick(true)), named: Some(named) });
    }
    all
}

/// Lists in which each shape is somewhere followed by each.
fn walk_through_pairs(shapes: &[Shape], random: &mut Rng) -> Vec<Vec<Shape>> {
    let mut followers = vec![shapes.to_vec(); Shape::all().len()];
    followers.iter_mut().for_each(|each| random.shuffle(each));
    let mut lists = Vec::new();
    while let Some(&first) = shapes.iter().max_by_key(|shape| followers[shape.0].len())
        && !followers[first.0].is_empty()
    {
        let (mut list, length) = (vec![first], random.usize(WALK_LENGTHS));
        while list.len() < length
            && let Some(next) = followers[list[list.len() - 1].0].pop()
        {
            list.push(next);
        }
        lists.push(list);
    }
    lists
}

/// Signatures in which `shape` arrives with each number of registers left, and after an odd and an
/// even number of stack words. An integer and a float follow, to show what it used up.
fn at_each_register(machine: Machine, shape: Shape, random: &mut Rng) -> Vec<Signature> {
    let (all_ints, all_floats) = registers(machine);
    let mut taken: Vec<_> = (0..=all_ints + 1).map(|ints| (ints, 0)).collect();
    if shape.has_float() {
        // A float takes at least four bytes, so with more registers left than that nothing changes.
        let first = all_floats.saturating_sub(shape.size().div_ceil(4) as usize).max(1);
        taken.extend((first..=all_floats + 1).map(|floats| (0, floats)));
        taken.extend([0, 1].into_iter().flat_map(|ints_left| {
            [0, 1].map(|floats_left| (all_ints - ints_left, all_floats - floats_left))
        }));
    }
    let (int, float) = (Shape::named("i64"), Shape::named("f64"));
    let mut all = Vec::new();
    for (ints, floats) in taken {
        let params =
            |floats: Vec<Shape>| [vec![int; ints], floats, vec![shape, int, float]].concat();
        // A hidden result pointer would take a register, so only the first has this result.
        let result = all.is_empty().then_some(shape);
        let ordinary = Signature { params: params(vec![float; floats]), result, named: None };
        // Even between its own functions, GCC 12 loses the half of an `ibm128` that finds no float register
        // left but an integer one.
        let loses_half = floats % 2 == 0 && shape.holds(Type::IBM128);
        if machine.name == "powerpc64le" && ints == 0 && floats >= 8 && !loses_half {
            // Only packed floats can use up the float registers and leave integer ones.
            let mut packed = vec![Shape::named("[8 x f32]")];
            packed.extend(vec![Shape::named("{f32, f32}"); (floats - 8) / 2]);
            packed.extend(vec![Shape::named("f32"); floats % 2]);
            all.push(Signature { params: params(packed), ..ordinary.clone() });
        }
        // Only near the last register does an unnamed argument meet anything new.
        let is_telling = ints + floats <= 2 || ints + 2 >= all_ints || floats + 2 >= all_floats;
        if shape.may_be_unnamed(machine) && is_telling && ints + floats > 0 {
            let named = Some(random.usize(1..=ints + floats));
            all.push(Signature { named, ..ordinary.clone() });
        }
        all.push(ordinary);
    }
    all
}

impl Signature {
    /// The parameters that are named, which is all unless it is variadic.
    pub fn named_params(&self) -> &[Shape] {
        &self.params[..self.named.unwrap_or(self.params.len())]
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut params: Vec<_> = self.params.iter().map(|shape| shape.param_text()).collect();
        self.named.inspect(|&named| params.insert(named, "...".into()));
        write!(f, "({})", params.join(", "))?;
        self.result.map_or(Ok(()), |result| write!(f, " -> {}", result.param_text()))
    }
}
