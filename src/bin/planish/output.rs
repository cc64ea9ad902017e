//! Writes the result whole or not at all.

use crate::failure::Failure;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// Where a result goes.
#[derive(Clone, Copy)]
pub enum Output<'a> {
    Standard,
    File(&'a Path),
}

impl<'a> Output<'a> {
    pub fn new(path: &'a Path) -> Output<'a> {
        if path.as_os_str() == "-" { Output::Standard } else { Output::File(path) }
    }

    pub fn write(self, bytes: &[u8]) -> Result<(), Failure> {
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
