//! What clang's driver would do for a command line, as its option `-###` prints it.
//!
//! A job is a line that starts with a space and a quote. Each of its words is in quotes, with a
//! backslash before any `"`, `\` or `$`, and may hold line ends. Other lines are for people.

use super::cannot_run;
use crate::failure::Failure;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, Stdio};

pub struct Plan {
    pub jobs: Vec<Job>,
    /// Whether the driver found an error in the line.
    pub is_refused: bool,
    /// All that the driver printed, and the warnings and errors in that.
    transcript: Vec<u8>,
    diagnostics: Vec<u8>,
}

/// One run of one program.
pub struct Job {
    pub program: OsString,
    pub arguments: Vec<OsString>,
}

/// The forms in which code is generated.
#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    Object,
    Assembly,
}

impl Plan {
    /// The jobs name their intermediate files in `scratch`.
    pub fn of(clang: &Path, words: &[OsString], scratch: &Path) -> Result<Plan, Failure> {
        let mut driver = Command::new(clang);
        driver.arg("-###").args(words).stdin(Stdio::null());
        driver.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, scratch)));
        let output = driver.output().map_err(|error| cannot_run(clang.as_os_str(), error))?;
        if output.status.code().is_none() {
            return Err(Failure::in_file(clang.display(), output.status));
        }
        let mut plan = Plan::parse(output.stderr);
        plan.is_refused |= !output.status.success();
        Ok(plan)
    }

    fn parse(transcript: Vec<u8>) -> Plan {
        let (mut jobs, mut diagnostics, mut is_refused) = (Vec::new(), Vec::new(), false);
        let mut rest = &transcript[..];
        while !rest.is_empty() {
            let mut words = std::iter::from_fn(|| take_word(&mut rest));
            if let Some(program) = words.next() {
                jobs.push(Job { program, arguments: words.collect() });
            }
            let line = rest.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
            // Older versions exit with 0 whatever they print. A colour may come before the kind.
            let text = String::from_utf8_lossy(line);
            let mut parts = text.split(": ").take(2);
            let kinds = |part: &str| {
                ["error", "warning", "note"].into_iter().find(|kind| part.ends_with(kind))
            };
            if let Some(kind) = parts.find_map(kinds) {
                diagnostics.extend(line);
                is_refused |= kind == "error";
            }
            rest = &rest[line.len()..];
        }
        Plan { jobs, is_refused, transcript, diagnostics }
    }

    /// What the driver would have printed. Under `-v`, build systems read the linker's line in it.
    pub fn remarks(&self) -> &[u8] {
        let is_verbose = self.jobs.iter().any(|job| job.is_front_end() && job.has("-v"));
        if is_verbose { &self.transcript } else { &self.diagnostics }
    }
}

fn take_word(text: &mut &[u8]) -> Option<OsString> {
    let (mut bytes, mut word) = (text.strip_prefix(b" \"")?.iter(), Vec::new());
    loop {
        match *bytes.next()? {
            b'"' => break,
            b'\\' => word.push(*bytes.next()?),
            byte => word.push(byte),
        }
    }
    *text = bytes.as_slice();
    #[cfg(unix)]
    return Some(std::os::unix::ffi::OsStringExt::from_vec(word));
    #[cfg(not(unix))]
    return Some(String::from_utf8_lossy(&word).into_owned().into());
}

impl Job {
    fn is_front_end(&self) -> bool {
        self.arguments.first().is_some_and(|first| first == "-cc1")
    }

    /// Where among its arguments the front end is told to generate code, and in which form.
    pub fn product(&self) -> Option<(usize, Product)> {
        let actions = ["-emit-obj", "-S", "-E", "-emit-llvm", "-emit-llvm-bc", "-fsyntax-only"];
        let is_action = |word: &OsString| actions.iter().any(|action| word == action);
        let index = self.arguments.iter().position(is_action).filter(|_| self.is_front_end())?;
        match self.arguments[index].to_str()? {
            "-emit-obj" => Some((index, Product::Object)),
            "-S" => Some((index, Product::Assembly)),
            _ => None,
        }
    }

    pub fn defers_to_linker(&self) -> bool {
        self.is_front_end() && self.joined("-flto=").is_some()
    }

    pub fn has(&self, option: &str) -> bool {
        self.arguments.iter().any(|word| word == option)
    }

    /// The rest of the last argument that starts with `prefix`.
    pub fn joined(&self, prefix: &str) -> Option<&str> {
        self.arguments.iter().rev().find_map(|word| word.to_str()?.strip_prefix(prefix))
    }

    /// The argument after each `option`.
    pub fn values<'j>(&'j self, option: &'j str) -> impl Iterator<Item = &'j OsStr> {
        self.arguments.windows(2).filter(move |pair| pair[0] == option).map(|pair| &*pair[1])
    }

    pub fn output(&self) -> Option<&OsStr> {
        self.values("-o").last()
    }
}
