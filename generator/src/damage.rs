//! Changes a text by whole words and lines, which gets further into a parser than changing bytes.

use fastrand::Rng;
use planish_ssa::Op;

const NUMBERS: &str = "0 1 3 7 64 65 128 255 256 4096 65535 65536 2147483647 2147483648 4294967295 \
    4294967296 9223372036854775807 9223372036854775808 18446744073709551615 18446744073709551616";
const TYPES: &str = "void bool i1 i8 i16 i24 i32 i64 i65 i128 i256 ptr f32 f64 float double {}";

/// The text with one change that the seed chooses.
pub fn damage(text: &str, seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let by_lines = random.u8(..4) == 0;
    let mut pieces: Vec<&str> =
        if by_lines { text.split_inclusive('\n').collect() } else { words(text) };
    if pieces.is_empty() {
        return String::new();
    }
    let [here, there] = [(); 2].map(|()| random.usize(..pieces.len()));
    let piece = pieces[here];
    let among =
        |list: &'static str, random: &mut Rng| random.choice(Vec::from_iter(list.split(' ')));
    match random.u8(..if by_lines { 3 } else { 12 }) {
        0 => drop(pieces.remove(here)),
        1 => pieces.insert(here, pieces[there]),
        2 => pieces.swap(here, there),
        _ => {
            let like = if piece.starts_with(|first: char| first.is_ascii_digit()) {
                among(NUMBERS, &mut random)
            } else if TYPES.split(' ').any(|ty| ty == piece) {
                among(TYPES, &mut random)
            } else if Op::from_name(piece).is_some() {
                random.choice(Op::ALL).map(|op| op.name())
            } else {
                pieces[there..].iter().copied().find(|other| other.starts_with(is_in_word))
            };
            pieces[here] = like.unwrap_or_default();
        }
    }
    pieces.concat()
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The words of a text, and the runs of other characters between them.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while !text.is_empty() {
        let is_word = text.starts_with(is_in_word);
        let (word, rest) =
            text.split_at(text.find(|next| is_in_word(next) != is_word).unwrap_or(text.len()));
        words.push(word);
        text = rest;
    }
    words
}
