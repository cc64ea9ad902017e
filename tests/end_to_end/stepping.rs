//! At every instruction of each shape of frame, the unwind tables lead to the caller, as a profiler
//! or a signal handler needs. gdb steps through them, and unwinds at each step.

use crate::build::Setting;
use crate::gdb;
use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use planish_corpus::{Machine, output_of, test_needing};
use std::fs;

/// How each function gets its `memory`: in one step, page by page, in a loop, aligned, and on the go.
const FRAMES: [&str; 6] = [
    "slot memory [size 24, align 8]",
    "slot memory [size 3000, align 8]",
    "slot memory [size 14000, align 8]",
    "slot memory [size 102400, align 8]",
    "slot memory [size 64, align 256]",
    "memory = alloca size, 16",
];

pub fn tests(machine: Machine) -> Vec<Trial> {
    let test = |level| {
        test_needing(
            format!("{}::stepping::O{level}", machine.name),
            gdb::tools(machine),
            move || check(machine, level),
        )
    };
    [0, 2].map(test).into()
}

fn check(machine: Machine, level: u8) -> Result<()> {
    let (mut functions, mut calls, mut breakpoints) = (String::new(), String::new(), String::new());
    for (number, frame) in FRAMES.iter().enumerate() {
        // Its values outlive a call, so it saves registers, and it has two ways out.
        functions += &format!(
            "data @address{number} [mutable, align 8] = @frame{number}
             function @frame{number}(size: i64, real: f64) -> i64 {{
                 {frame}
                 call @use(memory, real)
                 call @use(memory, real)
                 is_empty = eq size, 0
                 branch is_empty, empty, full
             empty:
                 call @use(nil, real)
                 return 1
             full:
                 return size
             }}\n"
        );
        // A call through a pointer takes the first instruction on every machine.
        for size in [0, 9000] {
            calls += &format!(
                "f{number}_{size} = load.ptr @address{number}\ncall f{number}_{size}({size}, 0.5) as (i64, f64) -> i64\n"
            );
        }
        breakpoints += &format!("break *frame{number}\n");
    }
    let source = format!(
        "{functions}function @use(memory: ptr, real: f64) [inline never] {{\nreturn\n}}\nfunction @main() -> i32 {{\n{calls}return 0\n}}"
    );
    let directory = tempfile::tempdir()?;
    let [input, object] = ["frames.pir", "frames.o"].map(|name| directory.path().join(name));
    fs::write(&input, source)?;
    output_of(
        Setting::unchecked(level).command(&input, &object).args(["--target", machine.triple]),
    )?;

    let walk = r#"
        while $_isvoid($_exitcode)
          up-silently
          set $caller = $pc
          set $top = $sp
          down-silently
          echo ENTERED\n
          while $pc != $caller
            frame level 1
            printf "UNWOUND %d\n", $pc == $caller && $sp == $top
            frame level 0
            nexti
          end
          continue
        end"#;
    let transcript = gdb::transcript(machine, &[object], &breakpoints, walk)?;
    let count = |text| transcript.matches(text).count();
    ensure!(
        count("ENTERED") == 2 * FRAMES.len() && count("UNWOUND 1") > 10 * count("ENTERED"),
        "gdb says:\n{transcript}"
    );
    ensure!(count("UNWOUND 0") == 0, "{} steps do not unwind:\n{transcript}", count("UNWOUND 0"));
    Ok(())
}
