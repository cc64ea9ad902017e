//! Finds constants that an instance's guards accept, and those at the brink of being refused.

use crate::values::{landmarks, shuffle_halves};
use crate::{Inputs, Instance};
use fastrand::Rng;
use planish_rulegen::model::{Head, Node, Path};
use planish_ssa::Op;

/// How often the search starts again before the guards are taken to accept nothing.
const ATTEMPTS: usize = 48;

impl Instance<'_> {
    /// The constants that a guard demands to be one number.
    pub fn fixed_constants(&self) -> Inputs {
        let fixed = |guard: &&Node| match (&guard.head, &guard.operands[..]) {
            (Head::Equal, [Node { head: Head::Bits(path), .. }, wanted]) => {
                Some((path.clone(), self.ty(path).wrap(self.compute(wanted, &Inputs::new())?)))
            }
            _ => None,
        };
        self.guards().iter().filter_map(fixed).collect()
    }

    /// A value for each constant with which the guards may hold, if one is found.
    pub fn draw_constants(&self, random: &mut Rng) -> Option<Inputs> {
        let fixed = self.fixed_constants();
        let mut paths: Vec<&Path> =
            self.constants().filter(|&it| !fixed.contains_key(it)).collect();
        let attempts = if paths.len() > 1 { ATTEMPTS } else { 1 };
        (0..attempts).find_map(|_| {
            let mut inputs = fixed.clone();
            random.shuffle(&mut paths);
            for &path in &paths {
                let mut candidates = self.candidates(path, &inputs);
                // Where constants depend on each other, small ones most often suit the rest.
                let is_modest = paths.len() > 1 && random.bool();
                random.shuffle(&mut candidates);
                candidates.sort_by_key(|bits| is_modest && !(0..=64).contains(bits));
                candidates.into_iter().find(|&bits| self.accepts(&mut inputs, path, bits))?;
            }
            self.may_match(&inputs).then_some(inputs)
        })
    }

    /// Variations on accepted constants, each with one changed: first to the least and the greatest
    /// values that the guards accept, and then, in random order, to each side of every other boundary.
    pub fn constants_at_limits(&self, accepted: &Inputs, random: &mut Rng) -> Vec<Inputs> {
        let (mut ends, mut boundaries) = (Vec::new(), Vec::new());
        for path in self.constants() {
            let (mut inputs, mut candidates) = (accepted.clone(), self.candidates(path, accepted));
            candidates.sort_unstable();
            candidates.dedup();
            let judge = |bits| (bits, self.accepts(&mut inputs, path, bits));
            let verdicts: Vec<(i64, bool)> = candidates.into_iter().map(judge).collect();
            let with = |&(bits, _): &(i64, bool)| {
                accepted.clone().into_iter().chain([(path.clone(), bits)]).collect::<Inputs>()
            };
            let passing = || verdicts.iter().filter(|(_, passes)| *passes);
            ends.extend(passing().next().into_iter().chain(passing().next_back()).map(with));
            let straddling = verdicts.windows(2).filter(|pair| pair[0].1 != pair[1].1);
            boundaries.extend(straddling.flatten().map(with));
        }
        ends.sort_unstable();
        ends.dedup();
        boundaries.retain(|inputs| !ends.contains(inputs));
        random.shuffle(&mut boundaries);
        [ends, boundaries].concat()
    }

    fn accepts(&self, inputs: &mut Inputs, path: &Path, bits: i64) -> bool {
        inputs.insert(path.clone(), bits);
        self.may_match(inputs)
    }

    /// The landmarks of a constant's type, and the neighbours of every number in the guards.
    fn candidates(&self, path: &Path, inputs: &Inputs) -> Vec<i64> {
        let (ty, mut numbers) = (self.ty(path), Vec::new());
        self.guards().iter().for_each(|guard| self.collect_numbers(guard, inputs, &mut numbers));
        if path.split_last().is_some_and(|(_, parent)| self.op(parent) == Some(Op::FromHalves)) {
            numbers.extend(shuffle_halves());
        }
        let neighbours =
            numbers.iter().flat_map(|number| [-1, 0, 1].map(|by| number.wrapping_add(by)));
        neighbours.map(|bits| ty.wrap(bits)).chain(landmarks(ty).iter().copied()).collect()
    }

    fn collect_numbers(&self, node: &Node, inputs: &Inputs, numbers: &mut Vec<i64>) {
        if matches!(node.head, Head::Number(_) | Head::Bits(_) | Head::Builtin(_)) {
            numbers.extend(self.compute(node, inputs));
        }
        node.operands.iter().for_each(|operand| self.collect_numbers(operand, inputs, numbers));
    }
}
