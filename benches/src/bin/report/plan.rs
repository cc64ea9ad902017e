//! What the command line chooses to measure, and how often.

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use planish_benches::Shape;
use planish_corpus::{Form, Program};

#[derive(Args)]
pub struct Plan {
    /// Measure only this program
    #[arg(long, value_parser = one_of(Program::ALL, |program| program.name.into()))]
    pub program: Option<Program>,
    /// Measure only this form of the programs
    #[arg(long, value_parser = one_of(Form::MEASURED, Form::to_string))]
    pub form: Option<Form>,
    /// Measure only this shape
    #[arg(long, value_parser = one_of(Shape::ALL, |shape| shape.name.into()))]
    shape: Option<Shape>,
    /// How many times each thing is measured; the tables hold medians
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub rounds: u32,
    /// How long one sample of a shape may take
    #[arg(long, default_value_t = 20, value_name = "SECONDS")]
    pub limit: u64,
}

impl Plan {
    pub fn programs(&self) -> Vec<Program> {
        chosen_or(self.program, &Program::PLAIN)
    }

    /// The form that was chosen, or else those that a comparison usually takes.
    pub fn forms_or(&self, usual: &[Form]) -> Vec<Form> {
        chosen_or(self.form, usual)
    }

    pub fn shapes(&self) -> Vec<Shape> {
        chosen_or(self.shape, &Shape::ALL)
    }

    pub fn for_each_program<T>(
        &self,
        mut measure: impl FnMut(Program) -> Result<T>,
    ) -> Result<Vec<(Program, T)>> {
        self.programs().into_iter().map(|program| Ok((program, measure(program)?))).collect()
    }

    /// The rounds for ratios that are near 1, where noise matters more.
    pub fn close_rounds(&self) -> u32 {
        2 * self.rounds - 1
    }
}

fn chosen_or<T: Copy>(choice: Option<T>, usual: &[T]) -> Vec<T> {
    choice.map_or_else(|| usual.to_vec(), |choice| vec![choice])
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    all: [T; N],
    name_of: fn(&T) -> String,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(name_of))
        .try_map(move |name| all.into_iter().find(|each| name_of(each) == name).ok_or("unknown"))
}
