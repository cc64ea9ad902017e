//! Writes a command's output into the text of a case, each function's right below its source.

use crate::case::{Case, RECORD_MARK};

/// The text of a case with this output recorded in it.
///
/// IR is recorded without its heading, and for a `.pir` case only its functions are, since the rest
/// repeats the input.
pub fn record(case: &Case, output: &str) -> String {
    let mut paragraphs: Vec<&str> = output.split("\n\n").collect();
    if output.starts_with("version ") {
        paragraphs.remove(0);
        paragraphs.retain(|text| case.file_name.ends_with(".ll") || function_name(text).is_some());
    }
    let (mut text, mut function) = (String::new(), None);
    for line in case.source.trim_end().lines() {
        text.extend([line, "\n"]);
        function = function_name(line).or(function);
        if line == "}" && function.is_some() {
            let own = paragraphs.extract_if(.., |paragraph| function_name(paragraph) == function);
            text.extend(own.map(marked));
        }
    }
    text += &marked(&paragraphs.join("\n\n"));
    text + case.source[case.source.trim_end().len()..].split_once('\n').map_or("", |(_, gap)| gap)
}

fn marked(text: &str) -> String {
    text.lines().map(|line| format!("{RECORD_MARK} {line}").trim_end().to_owned() + "\n").collect()
}

/// The name of the function that a text starts with, in our IR, in LLVM's or in a disassembly.
fn function_name(text: &str) -> Option<&str> {
    let line = text.lines().next()?;
    if line.starts_with("function ") || line.starts_with("define ") {
        return line.split_once('@')?.1.split('(').next();
    }
    line.strip_prefix('<')?.strip_suffix(">:")
}
