//! Inputs for the readers: the cases of the file tests, a little damaged.

use planish_generator::damage;
use std::sync::LazyLock;
use walkdir::WalkDir;

static CASES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut cases = Vec::new();
    for entry in
        WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/filetests")).sort_by_file_name()
    {
        let path = entry.expect("the file tests can be listed").into_path();
        if path.extension().is_some_and(|extension| extension == "pir" || extension == "ll") {
            let file = std::fs::read_to_string(path).expect("a file test can be read");
            let code = |case: &str| {
                case.split_inclusive('\n').filter(|line| !line.starts_with(';')).collect()
            };
            cases.extend(file.split("\n; ---").map(code));
        }
    }
    cases
});

pub fn damaged_case(seed: u64) -> Vec<u8> {
    let count = CASES.len() as u64;
    let changes = (0..=seed / count % 2).map(|change| 2 * seed + change);
    changes.fold(CASES[(seed % count) as usize].clone(), |text, seed| damage(&text, seed)).into()
}
