//! Cuts the source into tokens.

use super::Result;
use super::syntax::{At, Name};

/// The longer come first.
const SYMBOLS: &str = "... <<= >>= .. -> == != <= >= && || << >> += -= *= /= %= &= |= ^= \
                       + - * / % & | ^ ! < > = ( ) [ ] { } , : ; .";

/// A token is its text. The last is empty.
pub fn tokens(source: &str) -> Result<Vec<Name<'_>>> {
    let (mut tokens, mut at) = (Vec::new(), At { line: 1, column: 1 });
    for (line, text) in (1..).zip(source.trim_start_matches('\u{feff}').lines()) {
        let mut rest = text.trim_start();
        while !rest.is_empty() && !rest.starts_with("//") {
            at = At { line, column: (text.len() - rest.len()) as u32 + 1 };
            let Some(length) = length_of_token(rest) else { return at.fail("this is no token") };
            tokens.push(Name { text: &rest[..length], at });
            rest = rest[length..].trim_start();
        }
    }
    tokens.push(Name { text: "", at });
    Ok(tokens)
}

fn length_of_token(text: &str) -> Option<usize> {
    let is_number = text.starts_with(|first: char| first.is_ascii_digit());
    let ends_word = |&(index, character): &(usize, char)| match character {
        '.' => !is_number || text[index..].starts_with(".."),
        '-' | '+' => !is_number || text.starts_with("0x") || !text[..index].ends_with('e'),
        _ => !character.is_alphanumeric() && character != '_',
    };
    match text.char_indices().find(ends_word).map_or(text.len(), |(index, _)| index) {
        0 if text.starts_with('"') => Some(text[1..].find('"')? + 2),
        0 => SYMBOLS.split_whitespace().find(|&symbol| text.starts_with(symbol)).map(str::len),
        length => Some(length),
    }
}
