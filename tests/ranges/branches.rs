//! Functions in which a ladder of branches, of every kind in turn, leads over a long filler.
//!
//! The filler is a little shorter than a range and the ladder makes up the difference, so the nearer
//! rungs just reach and the further ones just do not. The key says which rung is taken.

use crate::{Build, Case, module_of};
use anyhow::{Context, Result, ensure};
use planish::OptLevel;
use planish_corpus::{Tool, output_of};

const MEGABYTE: usize = 1 << 20;
const RUNGS: u64 = 42;
/// How much shorter than the range the filler is. The ladder is over twice as long everywhere.
const MARGIN: usize = 160;
/// The cases of the `switch` that ends a ladder, which are enough for a jump table.
const TABLE_CASES: u64 = 12;

/// The distances at which one of the machine's branches needs a longer form.
pub fn ranges(build: Build) -> Vec<usize> {
    let mut ranges = match build.machine.name {
        "x86_64" => vec![128],
        "riscv64" => vec![256, 2 << 10, 4 << 10],
        _ => vec![32 << 10],
    };
    ranges.extend((build.level == OptLevel::O0).then_some(MEGABYTE));
    ranges
}

pub fn test(build: Build, range: usize) -> Result<()> {
    let steps = steps_for(build, range.saturating_sub(MARGIN))?;
    // Each shift moves the ladder by one short instruction, so that each kind meets the limit.
    let shifts = if range < MEGABYTE { 0..24 } else { 0..1 };
    let cases: Vec<_> =
        shifts.flat_map(|shift| [forwards(steps, shift), backwards(steps, shift)]).collect();
    let size = code_size(&build.check(&cases)?)?;
    ensure!(size > cases.len() * range, "the functions take only {size} bytes");
    Ok(())
}

/// How many steps of filler take about so many bytes.
fn steps_for(build: Build, bytes: usize) -> Result<usize> {
    let mut steps = 64;
    // The second round measures nearly the whole length, which makes it right to within a step.
    for _ in 0..2 {
        let alone = case("filler".into(), filler(steps, 0) + "return");
        steps = steps * bytes / code_size(&build.compile(&module_of(&[alone])?)?)?;
    }
    Ok(steps)
}

/// The size of an object file's `.text`, which leaves out constants and relocations.
fn code_size(object: &[u8]) -> Result<usize> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, object)?;
    let headers = output_of(Tool::OBJDUMP.command().arg("-h").arg(file.path()))?;
    let size = headers.split_whitespace().skip_while(|&word| word != ".text").nth(1);
    Ok(usize::from_str_radix(size.context("there is no code")?, 16)?)
}

/// Code that changes the result, and gives another if any of it is left out.
fn filler(steps: usize, shift: usize) -> String {
    let mut text = String::from("x0 = load.i64 result [volatile]\n");
    for step in 0..steps {
        // A wide constant makes much code of one op. Each is new, so that none is shared.
        let constant =
            0x1357_9bdf_2468_ace1 + ((step as u64 % 0x100) << 2) + ((step as u64 / 0x100) << 33);
        text += &format!("y{step} = xor x{step}, {constant}\nx{} = rotl y{step}, 7\n", step + 1);
    }
    text + &format!("store result, x{steps} [volatile]\n").repeat(1 + shift)
}

/// Blocks from `rung0` on, which go to `far` or trap if `key` names one, and else go to `past`.
fn ladder() -> String {
    let mut text = String::from(
        "bit = shl 1:i64, key
         real = sint_to_float.f64 key
         store spare, key [volatile]
         jump rung0\n",
    );
    for n in 0..RUNGS {
        let (next, take) = (n + 1, format!("branch c{n}, far, rung{}", n + 1));
        let test = match n % 7 {
            0 => format!("c{n} = eq key, {n}\n{take}"),
            1 => format!(
                "d{n} = xor key, {n}\nstore spare, d{n} [volatile]\nc{n} = eq d{n}, 0\n{take}"
            ),
            2 => format!("d{n} = and bit, {}\nc{n} = ne d{n}, 0\n{take}", 1u64 << n),
            3 => format!("c{n} = feq real, {n}.0\n{take}"),
            4 => format!("c{n} = eq key, {n}\ntrap_if c{n}, bounds\njump rung{next}"),
            5 => format!("c{n} = ult {n}, key\nbranch c{n}, rung{next}, far"),
            _ => format!(
                "c{n} = ne key, {n}
                 branch c{n}, rung{next}, side{n}
                 side{n}:
                 store result, key [volatile]
                 jump far"
            ),
        };
        text += &format!("rung{n}:\n{test}\n");
    }
    let target = |n| ["far", "past", "near"][n as usize % 3];
    let cases: String =
        (0..TABLE_CASES).map(|n| format!(", {} => {}", RUNGS + n, target(n))).collect();
    text + &format!(
        "rung{RUNGS}:
         switch key, default => past{cases}
         near:
         store result, bit [volatile]
         jump past\n"
    )
}

fn case(name: String, body: String) -> Case {
    let source = format!(
        "function @{name}(record: ptr) {{
             result = offset record, 8
             spare = offset record, 16
             {body}
         }}\n"
    );
    Case { name, source, keys: RUNGS + TABLE_CASES + 1 }
}

fn forwards(steps: usize, shift: usize) -> Case {
    let (ladder, filler) = (ladder(), filler(steps, shift));
    let body = format!(
        "key = load.i64 record
         {ladder}
         past:
             {filler}
             jump far
         far:
             before = load.i64 result [volatile]
             after = add before, 1
             store result, after [volatile]
             return"
    );
    case(format!("forwards{shift}"), body)
}

/// On its second round the key names no rung.
fn backwards(steps: usize, shift: usize) -> Case {
    let (ladder, filler) = (ladder(), filler(steps, shift));
    let body = format!(
        "jump far
         far:
             {filler}
             key = load.i64 record [volatile]
             store record, 63:i64 [volatile]
             {ladder}
         past:
             return"
    );
    case(format!("backwards{shift}"), body)
}
