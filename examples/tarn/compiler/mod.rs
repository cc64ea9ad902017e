//! From Tarn's text to a Planish module. Types are checked in the same walk that builds the code.

mod calls;
mod expressions;
mod lexer;
mod operators;
mod parser;
mod program;
mod runtime;
mod statements;
mod syntax;
mod types;

use planish::Module;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Translates the text of the file at `path`.
pub fn translate(path: &str, source: &str) -> Result<Module> {
    let module = Module::new();
    module.describe_unit(path, &std::env::current_dir()?.to_string_lossy());
    let items = lexer::tokens(source).and_then(parser::parse);
    let outcome = items.and_then(|items| program::translate(&module, path, &items));
    outcome.map_err(|error| format!("{path}:{error}"))?;
    Ok(module)
}
