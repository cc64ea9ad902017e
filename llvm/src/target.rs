//! The `target triple` and `target datalayout` lines.

use crate::Result;
use crate::cursor::unsupported;

/// What the reader must know of a triple.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    /// Nothing if the file has no triple.
    pub machine: Option<Machine>,
    pub system: System,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Machine {
    X86_64,
    Aarch64,
    Powerpc64le,
    Riscv64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum System {
    #[default]
    Linux,
    MacOs,
    Windows,
}

impl Dialect {
    /// Whether Planish computes in the machine's vector registers.
    pub fn has_vector_registers(self) -> bool {
        matches!(self.machine, None | Some(Machine::X86_64 | Machine::Aarch64))
    }

    /// Refuses a triple whose IR means something that the reader does not assume.
    pub fn of(triple: &str, offset: usize) -> Result<Dialect> {
        let mut parts = triple.split('-');
        let machine = match parts.next().unwrap_or_default() {
            "x86_64" => Some(Machine::X86_64),
            "aarch64" | "arm64" => Some(Machine::Aarch64),
            "powerpc64le" => Some(Machine::Powerpc64le),
            "riscv64" | "riscv64gc" => Some(Machine::Riscv64),
            _ => None,
        };
        let system = parts.find_map(|part| {
            match part.trim_end_matches(|each: char| !each.is_alphabetic()) {
                "linux" => Some(System::Linux),
                "macosx" | "macos" | "darwin" => Some(System::MacOs),
                "windows" | "mingw" => Some(System::Windows),
                _ => None,
            }
        });
        match (machine, system) {
            (Some(_), Some(system @ System::Linux))
            | (Some(Machine::X86_64), Some(system))
            | (Some(Machine::Aarch64), Some(system @ System::MacOs)) => {
                Ok(Dialect { machine, system })
            }
            _ => Err(unsupported(offset, format_args!("the target `{}`", triple.escape_debug()))),
        }
    }

    /// A global's name in the module. A first byte of 1 asks that it not be mangled, which only macOS
    /// does, by an underscore. The Mach-O writer knows that byte too.
    pub fn symbol_name(self, name: &str) -> &str {
        let unmangled = if self.system == System::MacOs { "\u{1}_" } else { "\u{1}" };
        name.strip_prefix(unmangled).unwrap_or(name)
    }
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
