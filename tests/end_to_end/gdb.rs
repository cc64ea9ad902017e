//! Runs a program under gdb, and reads the stack at each hit of a breakpoint.

use anyhow::{Context, Result, ensure};
use planish_corpus::{Machine, Tool, output_of};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

const GDB: Tool = Tool::new("gdb-multiarch", "gdb-multiarch");
pub const DWARFDUMP: Tool = Tool::new("llvm-dwarfdump-19", "llvm-19");
pub const OPTIMISED_OUT: &str = "<optimized out>";

/// Addresses differ between builds, so they are left out.
const SETTINGS: &str = "
    set width unlimited
    set print address off
    set print symbol off
    set print frame-arguments none
    set print repeats unlimited
    set print elements 12
    set filename-display basename";

/// One call that is under way.
#[derive(Debug)]
pub struct Frame {
    pub function: String,
    pub file: String,
    pub line: u32,
    /// Each parameter and then each local, as gdb prints it.
    pub variables: Vec<(String, String)>,
}

impl Frame {
    /// As in `main at tour.tarn:12`.
    pub fn place(&self) -> String {
        format!("{} at {}:{}", self.function, self.file, self.line)
    }

    /// The value of the only variable of this name.
    pub fn value(&self, name: &str) -> Option<&str> {
        let mut named = self.variables.iter().filter(|(own, _)| own == name);
        named.next().filter(|_| named.next().is_none()).map(|(_, value)| &**value)
    }
}

pub fn tools(machine: Machine) -> impl Iterator<Item = Tool> {
    machine.tools().chain([GDB, DWARFDUMP])
}

/// Whether `shown` is `truth`, except for any parts of it that are optimised out.
pub fn agrees(shown: &str, truth: &str) -> bool {
    let [first, ref between @ .., last] = shown.split(OPTIMISED_OUT).collect::<Vec<_>>()[..] else {
        return shown == truth;
    };
    let middle = truth.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let after = |rest, piece: &&str| Some(str::split_once(rest, piece)?.1);
    middle.and_then(|middle| between.iter().try_fold(middle, after)).is_some()
}

/// Fails unless LLVM finds no fault in the debug information of objects.
pub fn verify(objects: &[PathBuf]) -> Result<()> {
    let report = DWARFDUMP.command().arg("--verify").args(objects).output()?;
    let text = String::from_utf8([report.stdout, report.stderr].concat())?;
    ensure!(report.status.success() && !text.contains("warning"), "{text}");
    ensure!(text.contains("Verifying unit"), "there is no debug information:\n{text}");
    Ok(())
}

/// The last line that declares a local, by the names of its function and of itself.
pub fn declarations(objects: &[PathBuf]) -> Result<HashMap<(String, String), u32>> {
    let (dump, mut lines, mut function) =
        (output_of(DWARFDUMP.command().args(objects))?, HashMap::new(), "");
    for entry in dump.split("DW_TAG_") {
        let attribute = |name| {
            Some(entry.split_once(name)?.1.split_once(')')?.0.trim_matches(['\t', '(', '"']))
        };
        let (Some(name), Some(line)) = (attribute("DW_AT_name"), attribute("DW_AT_decl_line"))
        else {
            continue;
        };
        if entry.starts_with("subprogram") {
            function = name;
        } else if entry.starts_with("variable") {
            let last = lines.entry((function.into(), name.into())).or_insert(0);
            *last = line.parse::<u32>()?.max(*last);
        }
    }
    Ok(lines)
}

/// Links objects, and yields the stack, innermost call first, at each hit of a breakpoint.
pub fn stacks(machine: Machine, objects: &[PathBuf], breakpoint: &str) -> Result<Vec<Vec<Frame>>> {
    let setup = format!(
        r"break {breakpoint}
          commands
            silent
            frame apply all info args
            echo LOCALS\n
            frame apply all info locals
            echo END\n
            continue
          end"
    );
    let transcript = transcript(machine, objects, &setup, "")?;
    let stops = transcript.split_inclusive("END\n").filter_map(|stop| stop.strip_suffix("END\n"));
    let stacks: Vec<_> = stops.map(read_stack).collect::<Result<_>>()?;
    ensure!(!stacks.is_empty(), "gdb says:\n{transcript}");
    Ok(stacks)
}

/// Links objects, and yields what gdb prints when it has commands to run before starting the program
/// and once that first stops. They must take it to its end.
pub fn transcript(
    machine: Machine,
    objects: &[PathBuf],
    before: &str,
    after: &str,
) -> Result<String> {
    let directory = tempfile::tempdir()?;
    let [program, script, socket] =
        ["program", "script", "socket"].map(|name| directory.path().join(name));
    output_of(&mut machine.linker(objects, &program))?;
    let (connect, start) = match machine.is_host() {
        true => (String::new(), "run > /dev/null"),
        false => (
            format!("set sysroot /usr/{}\ntarget remote {}", machine.triple, socket.display()),
            "continue",
        ),
    };
    fs::write(&script, [SETTINGS, &connect, before, start, after, ""].join("\n"))?;

    let mut gdb = GDB.command();
    gdb.args(["-batch", "-nx", "-x"]).arg(&script).arg(&program);
    let transcript = match machine.is_host() {
        true => output_of(&mut gdb)?,
        false => attach(gdb, machine.runner(&program), &socket)?,
    };
    ensure!(transcript.contains("exited normally"), "gdb says:\n{transcript}");
    Ok(transcript)
}

/// Runs gdb once an emulator is waiting for it.
fn attach(mut gdb: Command, mut emulator: Command, socket: &Path) -> Result<String> {
    let mut emulator = emulator.env("QEMU_GDB", socket).stdout(Stdio::null()).spawn()?;
    while !socket.exists() && emulator.try_wait()?.is_none() {
        thread::sleep(Duration::from_millis(20));
    }
    let transcript = output_of(&mut gdb);
    emulator.wait()?;
    transcript
}

fn read_stack(text: &str) -> Result<Vec<Frame>> {
    let (params, locals) = text.split_once("LOCALS\n").context("gdb stopped short")?;
    let mut frames = read_frames(params);
    for (frame, more) in frames.iter_mut().zip(read_frames(locals)) {
        frame.variables.extend(more.variables);
    }
    Ok(frames)
}

fn read_frames(text: &str) -> Vec<Frame> {
    let mut frames = Vec::<Frame>::new();
    for line in text.lines() {
        if let Some(header) = line.strip_prefix('#') {
            let words: Vec<_> = header.split_whitespace().collect();
            let (file, line) = words[words.len() - 1].split_once(':').unwrap_or_default();
            let (function, file, line) = (words[1].into(), file.into(), line.parse().unwrap_or(0));
            frames.push(Frame { function, file, line, variables: Vec::new() });
        } else if let (Some((name, value)), Some(frame)) =
            (line.split_once(" = "), frames.last_mut())
        {
            frame.variables.push((name.into(), value.into()));
        }
    }
    frames
}
