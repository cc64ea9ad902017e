//! Checks `CALL` lines, by adding a `@main` that makes the calls.
//!
//! Given no arguments, it makes those that return, and for each result prints a line with its bits
//! and those of the stated one. Given `n` arguments, it makes the `n`th call that must trap.

use crate::command::Scratch;
use crate::engine::Engine;
use anyhow::{Context, Result, bail, ensure};
use planish_corpus::output_of;
use planish_ssa::{Definition, Inlining, Module, Type, eval, soft_float, text};
use std::fmt::Write;

/// What the driver's lines start with, to tell them from those that the calls print.
const MARK: &str = "result: ";

#[derive(Clone)]
pub struct Call {
    /// The callee and its arguments, in the text form.
    call: String,
    outcome: Outcome,
}

#[derive(Clone)]
enum Outcome {
    Returns,
    Yields(String),
    Traps(String),
}

impl Call {
    pub fn parse(line: &str) -> Result<Call> {
        let (call, outcome) = if let Some((call, result)) = line.split_once(" == ") {
            (call, Outcome::Yields(result.into()))
        } else if let Some((call, code)) = line.split_once(" traps ") {
            (call, Outcome::Traps(code.into()))
        } else {
            (line, Outcome::Returns)
        };
        ensure!(call.starts_with('@') && call.ends_with(')'), "`{line}` is not a call");
        Ok(Call { call: call.into(), outcome })
    }

    fn callee(&self) -> &str {
        self.call[1..].split('(').next().unwrap_or_default()
    }

    /// Compares the two halves of one of the driver's lines.
    fn check_result(&self, stated: &str, module: &Module, line: Option<&str>) -> Result<()> {
        let callee = module.find(self.callee()).and_then(|callee| module[callee].function());
        let ty = callee.context("the callee is not defined")?.signature.result.ty;
        let (found, expected) = line.and_then(|line| line.split_once(' ')).context("no result")?;
        let bits = u128::from_str_radix(found, 16)?;
        let shown = match ty {
            Type::F32 => format!("{:?}", f32::from_bits(bits as u32)),
            Type::F64 => format!("{:?}", f64::from_bits(bits as u64)),
            _ if ty.is_soft_float() => {
                format!("{:?}", f64::from_bits(soft_float::convert(Type::F64, ty, bits) as u64))
            }
            _ => eval::signed(ty, bits).to_string(),
        };
        if found != expected && (stated, &*shown) != ("nan", "NaN") {
            bail!("{} is {shown} ({bits:#x}), not {stated}", self.call);
        }
        Ok(())
    }
}

/// Makes the calls into the module in the file `input`, in each of these ways.
pub fn check(calls: &[Call], scratch: &Scratch, input: &str, engines: &[Engine]) -> Result<()> {
    if calls.is_empty() {
        return Ok(());
    }
    let module = with_driver(calls, output_of(&mut scratch.planish("opt", input))?)?;
    let driver = scratch.write("driver.pir", &text::print(&module))?;
    for engine in engines {
        let program = engine.build(scratch, &driver)?;
        let printed = output_of(&mut program.command()).context(engine.to_string())?;
        let mut results = printed.lines().filter_map(|line| Some(line.split_once(MARK)?.1));
        let mut trapping = program.command();
        for call in calls {
            match &call.outcome {
                Outcome::Returns => {}
                Outcome::Yields(stated) => {
                    call.check_result(stated, &module, results.next())
                        .context(engine.to_string())?;
                }
                Outcome::Traps(code) => {
                    let (run, call) = (trapping.arg("next").output()?, &call.call);
                    let has_trapped = program.has_trapped(&run, code);
                    ensure!(has_trapped, "{engine}: {call} does not trap with {code}: {run:?}");
                }
            }
        }
    }
    Ok(())
}

fn with_driver(calls: &[Call], mut source: String) -> Result<Module> {
    if !source.contains("\nimport @printf") {
        source += "import @printf\n";
    }
    let (mut returning, mut trapping, mut cases) = (String::new(), String::new(), String::new());
    let mut argument_count = 1;
    for (n, Call { call, outcome }) in calls.iter().enumerate() {
        match outcome {
            Outcome::Returns => writeln!(returning, "call {call}")?,
            Outcome::Yields(stated) => writeln!(
                returning,
                "result{n} = call {call}
                 stated{n} = select true, {stated}, result{n}
                 mem_fill found, 0, 16
                 mem_fill stated, 0, 16
                 store found, result{n}
                 store stated, stated{n}
                 call @driver.print(found, stated)"
            )?,
            Outcome::Traps(_) => {
                argument_count += 1;
                write!(cases, ", {argument_count} => trap{n}")?;
                writeln!(trapping, "trap{n}:\ncall {call}\nreturn 0")?;
            }
        }
    }
    writeln!(
        source,
        r#"data @driver.format [private] = "{MARK}%016llx%016llx %016llx%016llx\n\0"
        function @driver.print(x: ptr, y: ptr) [internal] {{
            x.rest = offset x, 8
            y.rest = offset y, 8
            x.low = load.i64 x
            y.low = load.i64 y
            x.high = load.i64 x.rest
            y.high = load.i64 y.rest
            call @printf(@driver.format, x.high, x.low, y.high, y.low) as (
                ptr, ..., i64, i64, i64, i64) -> i32
            return
        }}
        function @main(count: i32, arguments: ptr) -> i32 {{
            slot found [size 16, align 16]
            slot stated [size 16, align 16]
            switch count, default => returning{cases}
        {trapping}
        returning:
            {returning}
            return 0
        }}"#
    )?;
    let mut module = text::parse(&source).map_err(|error| error.locate("driver", &source))?;
    // Inlined, a callee would be folded with its constant arguments and never run.
    for call in calls {
        let callee = module.declare(call.callee());
        if let Definition::Function(function) = &mut module[callee].definition {
            std::sync::Arc::make_mut(function).inlining = Inlining::Never;
        }
    }
    Ok(module)
}
