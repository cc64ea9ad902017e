//! The README's first example works with only a C compiler to link it.

use crate::build::Setting;
use anyhow::ensure;
use libtest_mimic::Trial;
use planish_corpus::{Machine, Tool, test_needing};
use std::path::Path;

pub fn test() -> Trial {
    test_needing("readme::hello", [Tool::CC], || {
        let directory = tempfile::tempdir()?;
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/hello.pir");
        let objects = Setting::unchecked(2).objects(&[example], directory.path())?;
        let output = Machine::host()?.link_and_run(&objects)?;
        ensure!(output == "Hello from Planish!\n", "it prints {output:?}");
        Ok(())
    })
}
