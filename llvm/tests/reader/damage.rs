//! The file tests, saved in other ways and damaged at random.

use super::read_valid;
use planish_llvm::{ReadOptions, read};
use planish_ssa::text::print;
use planish_ssa::verify::verify_module;
use std::fs;

/// The modules of the file tests.
fn samples() -> Vec<String> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/filetests/llvm"));
    let mut paths: Vec<_> = folder.unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let text: Vec<_> = paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    text.iter().flat_map(|text| text.split("\n; ---\n")).map(String::from).collect()
}

#[test]
fn how_a_file_is_saved_changes_nothing() {
    for source in samples() {
        let expected = print(&read_valid(&source));
        for variant in [
            source.replace('\n', "\r\n"),
            source.replace('\n', "\r"),
            source.replace('\n', " ; a \"comment } ] ) é\n"),
            source.replace("\n  ", "\n\t").replace(" = ", "\t=\t"),
            source.replace("%x", "%größe"),
            source.trim_end().into(),
            format!("\u{feff}{source}"),
        ] {
            assert_eq!(print(&read_valid(&variant)), expected);
        }
    }
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % limit
    }

    fn pick<'a>(&mut self, items: &[&'a str]) -> &'a str {
        items[self.below(items.len())]
    }
}

/// Words and the single characters between them, without comments.
fn tokens(source: &str) -> Vec<&str> {
    let is_mark = |c: char| " \n,()[]{}<>".contains(c);
    let code = source.split_inclusive('\n').filter(|line| !line.starts_with(';'));
    let pieces = code.flat_map(move |line| line.split_inclusive(is_mark));
    let halves = pieces.map(move |piece| piece.split_at(piece.trim_end_matches(is_mark).len()));
    halves.flat_map(|(word, mark)| [word, mark]).filter(|token| !token.is_empty()).collect()
}

#[test]
fn damaged_text_is_refused_or_gives_a_valid_module() {
    #[rustfmt::skip]
    const ODD: &[&str] = &[
        "i1", "i7", "i64", "i128", "i129", "ptr", "float", "void", "label", "half", "{}", "[0 x i8]",
        "<2 x i1>", "<2 x float>", "<3 x ptr>", "{i1, <1 x i9>}", "void ()", "0", "-1", "999999999",
        "18446744073709551615", "undef", "null", "%0", "@0", "!0", "\"", "é", "\0", ";", "\\",
    ];
    let rounds = std::env::var("PLANISH_MUTATIONS").map_or(1000, |count| count.parse().unwrap());
    let (samples, mut random, mut accepted) = (samples(), Random(1), 0);
    let vocabulary: Vec<_> = samples.iter().flat_map(|source| tokens(source)).collect();
    for original in samples.iter().map(|source| tokens(source)) {
        for round in 0..rounds {
            let mut tokens = original.clone();
            for _ in 0..=random.below(2) {
                let (place, other) = (random.below(tokens.len()), random.below(tokens.len()));
                let (old, odd) = (tokens[place], random.pick(ODD));
                match random.below(8) {
                    0 => tokens[place] = "",
                    1 => tokens.swap(place, other),
                    2 => tokens[place] = random.pick(&vocabulary),
                    3 => tokens[place] = odd,
                    4 => tokens.truncate(place + 1),
                    // Changing a type everywhere gets past the first checks of types.
                    5 | 6 => tokens
                        .iter_mut()
                        .filter(|token| **token == old)
                        .for_each(|token| *token = odd),
                    _ => {
                        let alike = |token: &&str| token.chars().next() == old.chars().next();
                        tokens[place] = tokens[other..].iter().copied().find(alike).unwrap_or(odd);
                    }
                }
            }
            let source = tokens.concat();
            let options = ReadOptions::new().check_every_access(round % 2 == 1);
            let outcome = std::panic::catch_unwind(|| match read(&source, &options) {
                Ok(module) => verify_module(&module).map(|()| 1).unwrap(),
                Err(error) => {
                    assert!(error.locate("test.ll", &source).to_string().starts_with("test.ll:"));
                    0
                }
            });
            accepted += outcome.unwrap_or_else(|_| panic!("this text caused a panic:\n{source}"));
        }
    }
    assert!(accepted > rounds / 10, "the damage is too coarse to reach past the syntax");
}
