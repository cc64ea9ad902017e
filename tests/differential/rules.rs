//! Draws the probes of a lowering rule from its pattern and its guards.

use crate::contexts::contexts_of;
use crate::dice::Dice;
use crate::emitter::Use;
use crate::expression::{Expression, Origin, Route, Source, is_address};
use crate::ops::has_probes;
use crate::probe::{ANCHORS, PRELUDE, Probe};
use anyhow::Result;
use planish_lower::Lowerer;
use planish_lower::trace::rules_fired_by;
use planish_prover::forms::Form;
use planish_prover::{Inputs, Instance};
use planish_rulegen::model::{Path, Variant};
use planish_ssa::passes::{OptLevel, Optimizer, pipeline};
use planish_ssa::{Op, Type, lanes};
use std::collections::HashMap;

/// In how many of the places that reach it a helper's rule is tried.
const CONTEXTS: usize = 6;
/// How many choices of constants at the limits of the guards each typing has.
const LIMITS: usize = 6;
/// How often the search starts again for a rule that has not fired.
const ROUNDS: usize = 32;

/// What the search for a variant's probes came to.
pub enum Search {
    /// It fires in some of these, in the part that always runs.
    Found(Vec<Probe>),
    NeverFired,
    /// It is for calls, jumps, frames or symbols, which expressions cannot hold.
    Inexpressible,
}

/// Makes probes for one processor.
pub struct Deriver<'a> {
    pub variants: &'a [Variant],
    pub features: i64,
    pub lowerer: Lowerer,
    pub optimizer: Optimizer,
    pub dice: Dice,
}

impl Deriver<'_> {
    /// Probes at every typing in the first context where the variant fires, and at two in each of
    /// some others.
    pub fn search(&mut self, variant: &Variant) -> Result<Search> {
        let mut contexts = contexts_of(variant, self.variants);
        contexts.retain(is_expressible);
        if contexts.is_empty() {
            return Ok(Search::Inexpressible);
        }
        self.dice.random.shuffle(&mut contexts);
        let (mut probes, mut fruitful) = (Vec::new(), 0);
        for (index, context) in contexts.iter().cycle().take(ROUNDS * contexts.len()).enumerate() {
            if fruitful == CONTEXTS || fruitful > 0 && index >= contexts.len() {
                break;
            }
            let mut instances = Instance::all_of(context)?;
            self.dice.random.shuffle(&mut instances);
            instances.truncate(if fruitful == 0 { usize::MAX } else { 2 });
            let count_before = probes.len();
            for mut instance in instances {
                instance.features = Some(self.features);
                let drawn = self.probes_of(&instance);
                if drawn.iter().any(|probe| self.fires(variant, probe)) {
                    probes.extend(drawn);
                }
            }
            fruitful += usize::from(probes.len() > count_before);
        }
        Ok(if probes.is_empty() { Search::NeverFired } else { Search::Found(probes) })
    }

    fn fires(&mut self, variant: &Variant, probe: &Probe) -> bool {
        let mut function = probe.function.clone();
        self.optimizer.run_all(pipeline(OptLevel::O0), &PRELUDE, &mut function);
        // A probe that cannot be lowered is kept, so that running it reports why.
        let (fails, fired) =
            rules_fired_by(|| self.lowerer.lower(&PRELUDE, &mut function).is_err());
        fails || fired.contains(&variant.name.as_str())
    }

    /// The instance with garbage above every narrow input and its result stored and extended, and then
    /// with constants at the limits of its guards, in any guise and use.
    fn probes_of(&mut self, instance: &Instance) -> Vec<Probe> {
        let (dice, mut probes) = (&mut self.dice, Vec::new());
        let Some(accepted) = instance.draw_constants(&mut dice.random) else { return probes };
        let result = instance.ty(&[]);
        let extensions = [Op::Zext, Op::Sext]
            .into_iter()
            .filter(|_| !result.is_float() && (1..64).contains(&result.bits()));
        let mixed = (result == Type::BOOL).then_some(Use::Mixed);
        for usage in [Use::Stored].into_iter().chain(mixed).chain(extensions.map(Use::Extended)) {
            let constants =
                instance.draw_constants(&mut dice.random).unwrap_or_else(|| accepted.clone());
            probes.extend(dice.probe_of(instance, &constants, Some(Route::Truncated), usage));
        }
        let limits = instance.constants_at_limits(&accepted, &mut dice.random);
        for constants in limits.iter().take(LIMITS).chain([&accepted]) {
            let (route, usage) = (dice.pick(&[None, Some(Route::Truncated)]), dice.usage());
            probes.extend(dice.probe_of(instance, constants, route, usage));
        }
        probes
    }
}

fn is_expressible(context: &Variant) -> bool {
    context.tests.ops.iter().all(|(path, name)| match Op::from_name(name) {
        Some(Op::SlotAddress | Op::SymbolAddress) => !path.is_empty(),
        Some(Op::Iconst | Op::Fconst | Op::Vconst | Op::Fence) => true,
        op => op.is_some_and(has_probes),
    })
}

impl Dice {
    fn probe_of(
        &mut self,
        instance: &Instance,
        constants: &Inputs,
        route: Option<Route>,
        usage: Use,
    ) -> Option<Probe> {
        self.start_expression();
        let mut translator =
            Translator { instance, constants, route, dice: self, known: HashMap::new() };
        match translator.source(&Path::new(), None) {
            Source::Nested(root) => match root.operands.first() {
                // A branch tests its condition as a check does, but may have it the other way round.
                Some(Source::Nested(condition))
                    if root.form.op == Op::TrapIf && self.random.bool() =>
                {
                    self.probe(condition, Use::Branches(Op::Ne))
                }
                _ => self.probe(&root, usage),
            },
            // As an argument, a constant has to be put in a register.
            constant => {
                let ty = instance.ty(&[]);
                let root = self.expression(
                    Form { op: Op::Call, operands: vec![ty], result: ty },
                    vec![constant],
                );
                self.probe(&root, usage)
            }
        }
    }
}

/// Turns what an instance matches into an expression.
struct Translator<'a> {
    instance: &'a Instance<'a>,
    constants: &'a Inputs,
    /// How every variable arrives, if that is not left to chance.
    route: Option<Route>,
    dice: &'a mut Dice,
    known: HashMap<Path, Source>,
}

impl Translator<'_> {
    /// What is matched at a path, which may be the address of an `access`.
    fn source(&mut self, path: &Path, access: Option<&Form>) -> Source {
        if let Some(known) = self.known.get(path) {
            return known.clone();
        }
        let (instance, ty) = (self.instance, self.instance.ty(path));
        let no_access = Form { op: Op::Offset, operands: Vec::new(), result: ty };
        let source = match (instance.op(path), access) {
            (Some(Op::Iconst | Op::Fconst), _) => {
                Source::Constant(ty.unsigned(self.constants[path]).into())
            }
            (Some(Op::Vconst), _) => {
                Source::Constant(lanes::splat(ty, self.constants[path] as u128))
            }
            (Some(Op::SlotAddress), _) => self.dice.pointer(Origin::Slot, &no_access),
            (Some(Op::SymbolAddress), _) => {
                let name = self.dice.pick(&ANCHORS);
                self.dice.pointer(Origin::Symbol(name), &no_access)
            }
            (None, Some(access)) => self.dice.pointer(Origin::Register, access),
            (None, None) => {
                Source::Input(self.dice.field(), self.route.unwrap_or_else(|| self.dice.route()))
            }
            (Some(op), _) => Source::Nested(self.expression(op, path, access)),
        };
        self.known.insert(path.clone(), source.clone());
        source
    }

    fn expression(&mut self, op: Op, path: &Path, access: Option<&Form>) -> Expression {
        let paths = self.instance.operands(path);
        let types = paths.iter().map(|path| self.instance.ty(path)).collect();
        let form = Form { op, operands: types, result: self.instance.ty(path) };
        let operand = |(index, path)| {
            let inherited = access.filter(|_| op == Op::Offset && index == 0);
            self.source(path, if is_address(op, index) { Some(&form) } else { inherited })
        };
        let operands = paths.iter().enumerate().map(operand).collect();
        self.dice.expression(form, operands)
    }
}
