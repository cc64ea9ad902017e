//! Each way in which C spells a rotate must become one `rotl` or `rotr` of the right width, with no
//! help from LLVM's optimiser, and each near miss must not. `tests/c/rotates.c` checks their values.

use anyhow::{Result, ensure};
use libtest_mimic::Arguments;
use planish_corpus::{Tool, output_of, test_needing};
use std::fmt::Write;
use std::process::{Command, ExitCode};

/// Expressions in `x` of type `T`, which has `W` bits, and a count `n`. `L` and `R` are the two
/// shifts, and are tried both ways round.
const AT_ANY_WIDTH: &[&str] = &[
    "x L 3 | x R (W - 3)",
    "x L 1 ^ x R (W - 1)",
    "(x L 5) + (x R (W - 5))",
    "(T)(x L 3) | x R (W - 3)",
    "(T)(x L 3) + (T)(x R (W - 3))",
    "(x L 3 & (T)-1) | x R (W - 3)",
    "(x L 3 | x R (W - 3)) & (T)-1",
    "(uint64_t)x L 3 | (uint64_t)x R (W - 3)",
    "(x = x L 1 | x R (W - 1), x L 2 | x R (W - 2))",
    "x L (n & (W - 1)) | x R (-n & (W - 1))",
    "x L (n & (W - 1)) | x R ((W - n) & (W - 1))",
    "x L (n & (W - 1)) | x R ((W - (n & (W - 1))) & (W - 1))",
    "x L (n & (W - 1)) | x R ((~n + 1) & (W - 1))",
    "x L ((unsigned)n % W) | x R (-(unsigned)n % W)",
    "x L (n & (sizeof x * 8 - 1)) | x R (-n & (sizeof x * 8 - 1))",
    "(T)(x L (n & (W - 1))) | (T)(x R (-n & (W - 1)))",
    "x L (n & (W - 1)) | x R (W - (n & (W - 1)))",
    "(n &= W - 1, x L n | x R (-n & (W - 1)))",
    "(n &= W - 1, x L n | x R (W - n))",
    "(n &= W - 1, x L n | x R (sizeof x * 8 - n))",
];

/// A narrow value is shifted as an `int`, so for one of those these depend on the range of `n`.
const UNPROMOTED: &[&str] = &[
    "x L n | x R (W - n)",
    "x L n | x R (sizeof x * 8 - n)",
    "x L n | x R (-n & (W - 1))",
    "x L (n % W) | x R ((W - n) % W)",
    "x L (n + 1) | x R (W - (n + 1))",
    "x L (n * 8) | x R (W - n * 8)",
    "(x >>= 2, x L 7 | x R (W - 7))",
    "(x <<= 2, x L 7 | x R (W - 7))",
    "(x *= 77, x L 7 | x R (W - 7))",
];

const NEAR_MISSES: &[&str] = &[
    "x L 3 | x R (W - 2)",
    "x L 3 | x R (W - 4)",
    "x L 3 | other R (W - 3)",
    "x << 3 | (S)x >> (W - 3)",
    "(x L 3) - (x R (W - 3))",
    "x L (n & (W - 1)) ^ x R (-n & (W - 1))",
    "(x L (n & (W - 1))) + (x R (-n & (W - 1)))",
    "x L (n & (W / 2 - 1)) | x R (-n & (W / 2 - 1))",
    "x L (n & (W - 1)) | x R (~n & (W - 1))",
];

fn main() -> ExitCode {
    let trial = |width| test_needing(format!("i{width}"), [Tool::CLANG], move || check(width));
    libtest_mimic::run(&Arguments::from_args(), [8, 16, 32, 64].map(trial).into()).exit_code()
}

fn check(width: u32) -> Result<()> {
    let idioms = AT_ANY_WIDTH.iter().chain(UNPROMOTED.iter().filter(|_| width >= 32));
    let expressions =
        idioms.map(|idiom| (idiom, 1)).chain(NEAR_MISSES.iter().map(|miss| (miss, 0)));
    let mut source = format!("#include <stdint.h>\n#define W {width}\n");
    writeln!(source, "typedef uint{width}_t T; typedef int{width}_t S;")?;
    let mut cases = Vec::new();
    for (expression, rotates) in expressions {
        for count in ["int", "unsigned", "uint8_t", "uint64_t"] {
            for (left, right) in [("<<", ">>"), (">>", "<<")] {
                let body = expression.replace('L', left).replace('R', right);
                let line =
                    format!("T f{}(T x, T other, {count} n) {{ return {body}; }}", cases.len());
                writeln!(source, "{line}")?;
                cases.push((line, rotates));
            }
        }
    }
    let ir = optimise(&source)?;
    let functions: Vec<_> = ir.split("\nfunction ").skip(1).collect();
    ensure!(functions.len() == cases.len(), "some functions are missing:\n{ir}");
    let mut faults = String::new();
    for (function, (line, rotates)) in functions.into_iter().zip(cases) {
        let count = |op: &str| function.matches(op).count();
        // A rotate of another width, or of the wrong halves, leaves one of these behind.
        let is_whole = ["= or ", "= xor ", "= trunc"].map(count) == [0; 3];
        if count("= rot") != rotates || rotates > 0 && !is_whole {
            writeln!(faults, "{line}\n{function}")?;
        }
    }
    ensure!(faults.is_empty(), "{faults}");
    Ok(())
}

fn optimise(source: &str) -> Result<String> {
    let directory = tempfile::tempdir()?;
    std::fs::write(directory.path().join("idioms.c"), source)?;
    let raw = ["-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "idioms.c"];
    output_of(Tool::CLANG.command().current_dir(&directory).args(raw))?;
    let mut planish = Command::new(env!("CARGO_BIN_EXE_planish"));
    let arguments = ["opt", "idioms.ll", "--passes", "promote,simplify,dce"];
    output_of(planish.current_dir(&directory).args(arguments))
}
