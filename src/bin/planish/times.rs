//! The table that `--time-passes` prints.

use planish_codegen::{Stage, Timings};
use planish_ssa::passes::Pass;
use std::fmt;
use std::time::Duration;

/// Where the time of one compilation went.
pub struct Times<'a> {
    /// The pipeline.
    pub listed: &'a [Pass],
    pub reading: Duration,
    pub compiling: Timings,
    /// From the start to the end, which on several threads is less than the sum of the parts.
    pub elapsed: Duration,
}

impl Times<'_> {
    /// The passes that the pipeline may run, each once.
    fn passes(&self) -> impl Iterator<Item = Pass> {
        let listed = self.listed;
        Pass::ALL.iter().copied().filter(|pass| match pass {
            Pass::Strip => true,
            Pass::Tidy => false,
            _ => listed.contains(pass) || listed.contains(&Pass::Tidy) && Pass::TIDY.contains(pass),
        })
    }
}

impl fmt::Display for Times<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Times { reading, compiling, elapsed, .. } = *self;
        let total = reading + Stage::ALL.iter().map(|&stage| compiling.of(stage)).sum();
        let mut row = |indent: &str, name: &str, time: Duration| {
            let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
            writeln!(f, "{:>10.3} ms {share:>5.1}%  {indent}{name}", 1e3 * time.as_secs_f64())
        };
        row("", "read", reading)?;
        for stage in Stage::ALL {
            row("", stage.name(), compiling.of(stage))?;
            if stage == Stage::Optimise {
                self.passes()
                    .try_for_each(|pass| row("  ", pass.name(), compiling.of_pass(pass)))?;
                let in_passes = self.passes().map(|pass| compiling.of_pass(pass)).sum();
                row("  ", "(between passes)", compiling.of(stage).saturating_sub(in_passes))?;
            }
        }
        row("", "total", total)?;
        row("", "elapsed", elapsed)
    }
}
