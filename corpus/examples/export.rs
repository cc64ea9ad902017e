//! Writes the real programs' LLVM IR to `DIRECTORY/FORM/PROGRAM/FILE.ll`, to look at or profile.
//!
//! Run as `cargo run -p planish-corpus --example export DIRECTORY`.

use anyhow::{Context, Result};
use planish_corpus::{Form, FrontEnd, Machine, Program};
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<()> {
    let root: PathBuf = env::args_os().nth(1).context("name a directory to write to")?.into();
    let front_end = FrontEnd::new(Machine::host()?);
    for form in Form::MEASURED {
        for program in Program::ALL {
            let directory = root.join(form.to_string()).join(program.name);
            fs::create_dir_all(&directory)?;
            let sources = program.sources()?;
            for (source, ir) in sources.files.iter().zip(front_end.ir_files(&sources, form)?) {
                // The workload may have the name of one of the library's files.
                let is_workload = Some(source) == sources.files.last();
                let name = if is_workload { Some("workload".as_ref()) } else { source.file_name() };
                let name = name.context("a source file has a name")?;
                fs::copy(ir, directory.join(name).with_extension("ll"))?;
            }
        }
    }
    Ok(())
}
