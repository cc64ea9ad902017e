//! The `target triple` and `target datalayout` lines.

use crate::Result;
use crate::cursor::unsupported;

/// Refuses a triple whose IR means something that the reader does not assume.
pub fn check_triple(triple: &str, offset: usize) -> Result {
    let mut parts = triple.split('-');
    let machine = parts.next().unwrap_or_default();
    let is_known =
        matches!(machine, "x86_64" | "aarch64" | "powerpc64le" | "riscv64" | "riscv64gc");
    if is_known && parts.any(|part| part == "linux") {
        return Ok(());
    }
    Err(unsupported(offset, format_args!("the target `{}`", triple.escape_debug())))
}

/// The alignment of `i128` in a data layout. It is all that differs among the layouts of the
/// supported targets: on x86-64 it was 8 until LLVM 18, and on POWER until LLVM 20.
pub fn wide_integer_alignment(layout: &str, offset: usize) -> Result<u32> {
    let mut wide_align = 8;
    for rule in layout.split('-') {
        let mut fields = rule.split(':');
        let (subject, first) = (fields.next().unwrap_or_default(), fields.next());
        let is_usual = match subject {
            "E" => false,
            "p" | "p0" => first == Some("64") && fields.next() == Some("64"),
            "i128" => {
                wide_align = if first == Some("128") { 16 } else { 8 };
                matches!(first, Some("64" | "128"))
            }
            "i8" | "i16" | "i32" | "i64" | "f32" | "f64" => first == Some(&subject[1..]),
            _ => true,
        };
        if !is_usual {
            let rule = rule.escape_debug();
            return Err(unsupported(offset, format_args!("the data layout rule `{rule}`")));
        }
    }
    Ok(wide_align)
}
