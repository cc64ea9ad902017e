//! Inputs for the readers: the cases of the file tests, a little damaged.

use planish_generator::damage;
use planish_ssa::{binary, text};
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

/// What follows the header in the binary form of a case.
pub fn damaged_payload(seed: u64) -> Vec<u8> {
    static PAYLOADS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
        let read = |case: &String| {
            text::parse(case).or_else(|_| planish_llvm::read(case, &Default::default())).ok()
        };
        let files = CASES.iter().filter_map(read).map(|module| binary::write(&module));
        files.map(|file| binary::unseal(&file).expect("it is whole").1.to_vec()).collect()
    });
    let mut random = fastrand::Rng::with_seed(seed);
    let mut bytes = PAYLOADS[seed as usize % PAYLOADS.len()].clone();
    for _ in 0..random.usize(1..4) {
        let place = random.usize(..bytes.len());
        match random.u8(..8) {
            0 => _ = bytes.remove(place),
            1 => bytes.insert(place, random.u8(..)),
            2 => _ = bytes.splice(place..=place, [0xff, 0xff, 0xff, 0xff, 0x0f]),
            3 => bytes[place] = random.u8(..),
            _ => bytes[place] = bytes[place].wrapping_add_signed(random.i8(-4..5)),
        }
    }
    bytes
}
