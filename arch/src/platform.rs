//! The systems that code is made for.

/// An operating system, with its linker and its C runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Platform {
    /// Linux.
    Linux,
    /// macOS.
    MacOs,
    /// Windows, with the runtime of MinGW-w64.
    MinGw,
    /// Windows, with Microsoft's runtime.
    Msvc,
}

/// A kind of object file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectFormat {
    /// That of Linux.
    Elf,
    /// That of macOS.
    MachO,
    /// That of Windows.
    Coff,
}

impl Platform {
    /// Every platform.
    pub const ALL: &[Platform] = &[Self::Linux, Self::MacOs, Self::MinGw, Self::Msvc];

    /// What its linker reads.
    pub fn format(self) -> ObjectFormat {
        match self {
            Self::Linux => ObjectFormat::Elf,
            Self::MacOs => ObjectFormat::MachO,
            Self::MinGw | Self::Msvc => ObjectFormat::Coff,
        }
    }

    /// What follows the machine in a triple.
    pub(crate) fn spelling(self) -> &'static str {
        match self {
            Self::Linux => "linux-gnu",
            Self::MacOs => "apple-macosx",
            Self::MinGw => "w64-windows-gnu",
            Self::Msvc => "pc-windows-msvc",
        }
    }
}
