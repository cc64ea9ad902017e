//! How names and strings are written in assembly, so that none can be read as anything else.

use crate::formats::is_nameless;
use crate::{Error, Options};
use planish_ssa::{Module, SymbolData};
use std::sync::Arc;

/// How each symbol is written, followed by each routine.
pub(crate) fn symbol_names(module: &Module, options: &Options) -> Result<Arc<[String]>, Error> {
    let routines = || planish_lower::routine_names().map(|routine| options.routine_name(routine));
    let own = module.symbols().iter().map(|(symbol, data)| match data.name() {
        _ if is_nameless(module, data) => Ok(format!(".L{symbol}")),
        // A call that Planish makes to a routine must not reach an internal namesake.
        name if data.is_internal() && routines().any(|routine| routine == name) => {
            Ok(format!(".L{symbol}"))
        }
        // Nothing outside needs an internal symbol's name, so it can do without one.
        _ if data.is_internal() => own_name(data).or_else(|_| Ok(format!(".L{symbol}"))),
        _ => own_name(data),
    });
    own.chain(routines().map(spelled)).collect()
}

/// The same for people alone, so that no name is refused.
pub(crate) fn plain_names(module: &Module, options: &Options) -> Arc<[String]> {
    let routines = planish_lower::routine_names().map(|routine| options.routine_name(routine));
    let names = module.symbols().values().map(SymbolData::name).chain(routines);
    names.map(|name| name.escape_debug().to_string()).collect()
}

fn own_name(data: &SymbolData) -> Result<String, Error> {
    match data.name() {
        name if name.starts_with('.') => {
            Err(refusal(name, "starts with a dot, as the assembler's own do"))
        }
        name if name.starts_with('%') => Err(refusal(name, "starts as a register does")),
        name if name.contains('@') => Err(refusal(name, "holds an `@`, as a relocation does")),
        // Even within quotes, these end the assembler's search for a relocation's `@` on x86-64.
        name if name.contains([',', ';']) && (!data.is_local() || data.thread_local.is_some()) => {
            Err(refusal(name, "holds a comma or a semicolon, and is not reached directly"))
        }
        name => spelled(name),
    }
}

fn spelled(name: &str) -> Result<String, Error> {
    let is_identifier = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|each| each.is_ascii_alphanumeric() || matches!(each, '_' | '.'));
    if is_identifier { Ok(name.into()) } else { quoted(name) }
}

/// A name in quotes, within which assemblers do not agree on any escape.
pub(super) fn quoted(name: &str) -> Result<String, Error> {
    match name.contains(|each: char| each.is_control() || matches!(each, '"' | '\\')) {
        true => Err(refusal(name, "holds a quote, a backslash or a control character")),
        false => Ok(format!("\"{name}\"")),
    }
}

fn refusal(name: &str, cause: &str) -> Error {
    Error::new(format_args!("the name {name:?} cannot be written in assembly, since it {cause}"))
}

pub(super) fn string(bytes: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        b' '..=b'~' if !matches!(byte, b'"' | b'\\') => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", bytes.iter().map(spell).collect::<String>())
}
