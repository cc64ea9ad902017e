//! Splits a test file into cases, and reads the directives of each.

use crate::calls::Call;
use crate::checks::Check;
use crate::marks::{self, Mark};
use anyhow::{Result, bail, ensure};
use planish_corpus::Tool;
use std::path::Path;

/// What a line of recorded output starts with.
pub const RECORD_MARK: &str = ";>";
/// What the line that opens another case starts with.
const CASE_MARK: &str = "; ---";

/// One input to the command, and what is expected of it.
#[derive(Clone, Default)]
pub struct Case {
    /// Where it starts in its file, from 1.
    pub line: usize,
    /// What the command is to call it.
    pub file_name: String,
    /// Its text, without recorded output.
    pub source: String,
    pub runs: Vec<Run>,
    pub checks: Vec<Check>,
    pub marks: Vec<Mark>,
    pub calls: Vec<Call>,
    /// Whether the whole output is recorded in the file.
    pub is_recorded: bool,
}

/// A `RUN` line.
#[derive(Clone)]
pub struct Run {
    pub must_fail: bool,
    pub subcommand: String,
    pub options: Vec<String>,
}

impl Run {
    fn parse(text: &str) -> Run {
        let mut words = text.split_whitespace().map(String::from).peekable();
        let must_fail = words.next_if_eq("not").is_some();
        Run { must_fail, subcommand: words.next().unwrap_or_default(), options: words.collect() }
    }

    /// Whether it makes an object file, whose disassembly is then its output.
    pub fn makes_object(&self) -> bool {
        let emits_text = self.options.iter().any(|option| option.starts_with("--emit"));
        self.subcommand == "compile" && !emits_text && !self.must_fail && !self.remarks()
    }

    /// Whether it asks for remarks, which are then its output.
    pub fn remarks(&self) -> bool {
        self.options.iter().any(|option| option.starts_with("--remarks"))
    }

    /// Whether it runs `@main` to its end.
    pub fn runs_main(&self) -> bool {
        self.subcommand == "run" && !self.must_fail
    }

    /// What it passes to `@main`.
    pub fn program_arguments(&self) -> &[String] {
        self.options.splitn(2, |option| option == "--").nth(1).unwrap_or_default()
    }

    pub fn tools(&self) -> Option<Tool> {
        self.makes_object().then_some(Tool::OBJDUMP)
    }
}

pub fn read(path: &Path) -> Result<Vec<Case>> {
    let text = std::fs::read_to_string(path)?;
    let lines: Vec<&str> = text.lines().collect();
    let file_name = format!("case.{}", path.extension().unwrap_or_default().display());
    let (mut cases, mut line) = (Vec::<Case>::new(), 1);
    for lines in lines.chunk_by(|_, next| !next.starts_with(CASE_MARK)) {
        let mut case = Case { line, file_name: file_name.clone(), ..Case::default() };
        lines.iter().try_for_each(|line| case.add_line(line))?;
        if case.runs.is_empty() {
            case.runs = cases.last().map(|previous| previous.runs.clone()).unwrap_or_default();
        }
        case.is_recorded |= case.checks.is_empty() && case.marks.is_empty();
        let only_calls = !case.calls.is_empty() && case.checks.is_empty() && case.marks.is_empty();
        ensure!(!case.runs.is_empty() || only_calls, "the case at line {line} needs a RUN line");
        line += lines.len();
        cases.push(case);
    }
    ensure!(!cases.is_empty(), "the file is empty");
    Ok(cases)
}

impl Case {
    pub fn name(&self) -> String {
        format!("the case at line {}", self.line)
    }

    /// Whether it says what its code must do when it runs.
    pub fn has_behaviour(&self) -> bool {
        !self.calls.is_empty() || self.runs.iter().any(Run::runs_main)
    }

    fn add_line(&mut self, line: &str) -> Result<()> {
        if line.starts_with(RECORD_MARK) {
            self.is_recorded = true;
            return Ok(());
        }
        self.source.extend([line, "\n"]);
        self.marks.extend(marks::on_line(self.source.lines().count(), line));
        let comment = line.trim_start().strip_prefix(';').unwrap_or_default();
        let Some((keyword, text)) = comment.split_once(':') else { return Ok(()) };
        let text = text.trim();
        match keyword.trim() {
            "RUN" => self.runs.push(Run::parse(text)),
            "CALL" => self.calls.push(Call::parse(text)?),
            "CHECK" => self.checks.push(Check::Later(text.into())),
            "CHECK-NEXT" => self.checks.push(Check::Next(text.into())),
            "CHECK-NOT" => self.checks.push(Check::Not(text.into())),
            unknown if unknown.starts_with("CHECK") => bail!("there is no directive {unknown}"),
            _ => return Ok(()),
        }
        ensure!(!text.is_empty(), "`{line}` is empty");
        Ok(())
    }
}
