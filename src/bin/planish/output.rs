//! Writes the result whole or not at all.

use crate::failure::Failure;
use crate::input::Input;
use std::fs;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// Where a result goes.
pub enum Output {
    Standard,
    File(PathBuf),
}

impl Output {
    pub fn new(path: &Path) -> Output {
        if path.as_os_str() == "-" { Output::Standard } else { Output::File(path.into()) }
    }

    /// Where what is not text goes: by default into this directory, as a C compiler's object does.
    pub fn for_bytes(
        path: Option<&Path>,
        input: &Input,
        extension: &str,
    ) -> Result<Output, Failure> {
        let beside =
            Path::new(input.path.file_name().unwrap_or_default()).with_extension(extension);
        let usual = if input.is_standard_input() { Path::new("-") } else { &beside };
        Output::apart_from(path.unwrap_or(usual), input)?.unless_terminal()
    }

    pub fn unless_terminal(self) -> Result<Output, Failure> {
        match self {
            Output::Standard if io::stdout().is_terminal() => Err(Failure::in_call(
                "the output is not text, and so not for a terminal: name a file with -o",
            )),
            output => Ok(output),
        }
    }

    /// An output that must not take the input's place.
    pub fn apart_from(path: &Path, input: &Input) -> Result<Output, Failure> {
        match Output::new(path) {
            Output::File(_)
                if fs::canonicalize(path)
                    .is_ok_and(|path| fs::canonicalize(&input.path).ok() == Some(path)) =>
            {
                Err(Failure::in_call("the output would replace its input: name another with -o"))
            }
            output => Ok(output),
        }
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Failure> {
        let (name, written) = match self {
            Output::Standard => ("<stdout>".into(), print(bytes)),
            Output::File(path) => (path.to_string_lossy(), replace(path, bytes)),
        };
        written.map_err(|error| Failure::in_file(name, format!("cannot write: {error}")))
    }
}

fn print(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Renames a finished file over `path`, so that a full disk or a kill leaves the old one.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device or a pipe is written to, and a symbolic link is followed: neither is replaced.
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let directory = path.parent().unwrap_or(&path);
    let mut file =
        tempfile::Builder::new().make_in(directory, |path| fs::File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}
