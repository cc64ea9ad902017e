//! Keeps what a C compiler made, so that the many tests of one program compile it once.
//!
//! An entry's name holds a hash of the command, of the source and of the headers beside it. The
//! compiler is identified by its command, whose name carries its version.

use crate::{output_of, workspace};
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The file that `compiler` makes of `source`. Safe to call from many threads and processes.
pub fn compiled(mut compiler: Command, source: &Path, extension: &str) -> Result<PathBuf> {
    compiler.arg(source);
    let mut hasher = DefaultHasher::new();
    format!("{compiler:?}").hash(&mut hasher);
    for input in files_beside(source, "h")?.iter().map(PathBuf::as_path).chain([source]) {
        fs::read(input).with_context(|| input.display().to_string())?.hash(&mut hasher);
    }

    let stem = source.file_stem().unwrap_or_default().display();
    entry(&format!("{stem}-{:016x}.{extension}", hasher.finish()), |file| {
        output_of(compiler.arg("-o").arg(file)).map(drop)
    })
}

/// A file that holds `text`, under a name that follows from it, so that what is made of it is kept too.
pub fn stored(text: &str, extension: &str) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    entry(&format!("text-{:016x}.{extension}", hasher.finish()), |file| Ok(fs::write(file, text)?))
}

/// The entry of this name, which `make` writes if it is missing.
fn entry(name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let directory = workspace::target_directory()?.join("corpus");
    fs::create_dir_all(&directory)?;
    // An entry's path goes into the names of those made from it, however the directory was reached.
    let entry = directory.canonicalize()?.join(name);

    let lock = File::create(entry.with_extension("lock"))?;
    lock.lock()?;
    if !entry.exists() {
        // An interrupted compiler must not leave half a file under the entry's name.
        let partial = entry.with_extension("partial");
        make(&partial)?;
        fs::rename(partial, &entry)?;
    }
    Ok(entry)
}

fn files_beside(file: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    files_in(file.parent().context("a source file lies in a directory")?, extension)
}

/// The files of a directory that have this extension, in order of name.
pub fn files_in(directory: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(directory).with_context(|| directory.display().to_string())?;
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|found| found == extension));
    files.sort();
    Ok(files)
}
