//! Runs programs for Windows under Wine, whose files are kept in the target directory.

use crate::machine::patient;
use crate::{Tool, output_of, target_directory};
use anyhow::{Result, ensure};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

pub const CC: Tool = Tool::new("x86_64-w64-mingw32-gcc-win32", "gcc-mingw-w64-x86-64-win32");
pub const WINE: Tool = Tool::new("/usr/lib/wine/wine64", "wine64");
/// Programs need none of MinGW's DLLs, and have as much stack as on Linux.
pub const LINKER_FLAGS: [&str; 2] = ["-static", "-Wl,--stack,0x800000"];

/// What a program prints, with the line ends of Linux.
pub fn run(executable: &Path) -> Result<String> {
    let directory = target_directory()?.join("corpus");
    let (prefix, ready) = (directory.join("wine"), directory.join("wine/ready"));
    fs::create_dir_all(&prefix)?;
    let lock = File::create(directory.join("wine.lock"))?;
    lock.lock()?;
    if !ready.exists() {
        output_of(wine(&prefix).arg("wineboot"))?;
        File::create(ready)?;
    }
    drop(lock);

    // Wine's services inherit these and outlive the program, so pipes would stay open.
    let [printed, complaint] = ["out", "err"].map(|stream| executable.with_extension(stream));
    let status = wine(&prefix)
        .arg(executable)
        .stdout(File::create(&printed)?)
        .stderr(File::create(&complaint)?)
        .status()?;
    let (printed, complaint) = (fs::read_to_string(printed)?, fs::read_to_string(complaint)?);
    ensure!(status.success(), "the program ended with {status}\n{printed}{complaint}");
    Ok(printed.replace("\r\n", "\n"))
}

fn wine(prefix: &Path) -> Command {
    let mut wine = patient();
    wine.arg(WINE.program).env("WINEPREFIX", prefix).env("WINEDEBUG", "-all");
    // Wine would otherwise offer to download the first two, and start the last after a crash.
    wine.env("WINEDLLOVERRIDES", "mscoree,mshtml,winedbg.exe=");
    wine
}
