//! The real programs. Each is a library, driven by the file of its name in `workloads/`.

use crate::{files_in, workspace};
use anyhow::Result;
use std::path::{Path, PathBuf};

/// C files, and the flags that they are compiled with.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// The files.
    pub files: Vec<PathBuf>,
    /// Flags for the C compiler.
    pub flags: Vec<String>,
}

/// A real program whose sources come with a crate.
#[derive(Clone, Copy, Debug)]
pub struct Program {
    /// Its name in tests and tables.
    pub name: &'static str,
    package: &'static str,
    directory: &'static str,
    /// The directories below that one that hold more of the library.
    parts: &'static [&'static str],
    /// The C files there that are not part of the library.
    left_out: &'static [&'static str],
    flags: &'static [&'static str],
}

impl Program {
    /// All of them.
    pub const ALL: [Program; 6] =
        [Self::SQLITE, Self::LUA, Self::ZLIB, Self::BZIP2, Self::LZ4, Self::ZSTD];
    /// Those without inline assembly, nearly all of which Cranelift can compile too.
    pub const PLAIN: [Program; 5] = [Self::SQLITE, Self::LUA, Self::ZLIB, Self::BZIP2, Self::LZ4];

    /// Whether it is one of [`PLAIN`](Self::PLAIN).
    pub fn is_plain(self) -> bool {
        Self::PLAIN.iter().any(|plain| plain.name == self.name)
    }

    /// The database, as one large file.
    pub const SQLITE: Program = Program {
        name: "sqlite",
        package: "libsqlite3-sys",
        directory: "sqlite3",
        parts: &[],
        left_out: &["wasm32-wasi-vfs.c"],
        flags: &[],
    };
    /// The interpreter, version 5.4.
    pub const LUA: Program = Program {
        name: "lua",
        package: "lua-src",
        directory: "lua-5.4.7",
        parts: &[],
        left_out: &[],
        flags: &["-DLUA_USE_POSIX"],
    };
    /// The compressor behind gzip.
    pub const ZLIB: Program = Program {
        name: "zlib",
        package: "libz-sys",
        directory: "src/zlib",
        parts: &[],
        left_out: &[],
        flags: &["-DHAVE_UNISTD_H"],
    };
    /// The block-sorting compressor.
    pub const BZIP2: Program = Program {
        name: "bzip2",
        package: "bzip2-sys",
        directory: "bzip2-1.0.8",
        parts: &[],
        left_out: &["bzip2.c", "bzip2recover.c", "dlltest.c", "mk251.c", "spewG.c", "unzcrash.c"],
        flags: &[],
    };
    /// The fast compressor, which relies on always-inlining.
    pub const LZ4: Program = Program {
        name: "lz4",
        package: "lz4-sys",
        directory: "liblz4/lib",
        parts: &[],
        left_out: &[],
        flags: &[],
    };

    /// The compressor that has inline assembly and vector intrinsics.
    pub const ZSTD: Program = Program {
        name: "zstd",
        package: "zstd-sys",
        directory: "zstd/lib",
        parts: &["common", "compress", "decompress"],
        left_out: &[],
        // This leaves out its one file of assembly, which has a twin in C.
        flags: &["-DZSTD_DISABLE_ASM"],
    };

    /// Where the library's sources are.
    pub fn directory(self) -> Result<PathBuf> {
        Ok(workspace::package_directory(self.package)?.join(self.directory))
    }

    /// The library's files, then the workload's.
    pub fn sources(self) -> Result<Sources> {
        let directory = self.directory()?;
        let workloads = Path::new(env!("CARGO_MANIFEST_DIR")).join("workloads");

        let mut files = files_in(&directory, "c")?;
        for part in self.parts {
            files.extend(files_in(&directory.join(part), "c")?);
        }
        files.retain(|file| !self.left_out.iter().any(|name| file.ends_with(name)));
        files.push(workloads.join(format!("{}.c", self.name)));

        let mut flags = vec![format!("-I{}", directory.display())];
        flags.extend(self.flags.iter().map(|flag| flag.to_string()));
        Ok(Sources { files, flags })
    }
}
