//! The README's first example works with only a C compiler to link it.

use crate::build::{Setting, check_same};
use libtest_mimic::Trial;
use planish_corpus::{Machine, Tool, test_needing};
use std::path::Path;

const GREETING: &str = "\
Hello from Planish!
 5! = 120
10! = 3628800
15! = 1307674368000
20! = 2432902008176640000
";

pub fn test() -> Trial {
    test_needing("readme::hello", [Tool::CC], || {
        let directory = tempfile::tempdir()?;
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/hello.pir");
        let objects = Setting::unchecked(2).objects(&[example], directory.path())?;
        let output = Machine::host()?.link_and_run(&objects)?;
        check_same(GREETING, &output)
    })
}
