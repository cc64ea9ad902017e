//! Turns a statement in Intel's syntax into AT&T's, which is that of the rows.

use super::inline::{PREFIXES, register};
use crate::inline::{Cursor, look_up, operands_of, split_mnemonic};

const WIDTHS: [(&str, u8); 6] =
    [("byte", 8), ("word", 16), ("dword", 32), ("qword", 64), ("tbyte", 80), ("xmmword", 128)];

/// One operand, with its width if it tells that.
struct Translated {
    text: String,
    width: Option<u8>,
    is_memory: bool,
}

/// The statement, and the suffix that the width of its memory suggests.
pub(super) fn translate(statement: &str) -> Option<(String, &'static str)> {
    let (mut prefixes, (mut mnemonic, mut rest)) = (String::new(), split_mnemonic(statement));
    while PREFIXES.contains(&&*mnemonic.to_ascii_lowercase()) && !rest.is_empty() {
        prefixes.extend([mnemonic, " "]);
        (mnemonic, rest) = split_mnemonic(rest);
    }
    let mut mnemonic = mnemonic.to_ascii_lowercase();
    let is_branch = mnemonic.starts_with('j') || mnemonic == "call";
    let operands = operands_of(rest).into_iter().rev().map(|text| operand(text, is_branch));
    let mut operands = operands.collect::<Option<Vec<_>>>()?;
    let memory = operands.iter().find(|operand| operand.is_memory);
    let mut suffix = suffix(&mnemonic, memory.and_then(|memory| memory.width));
    match (mnemonic.as_str(), &operands[..]) {
        ("movzx" | "movsx" | "movsxd", [source, _]) => {
            mnemonic = [&mnemonic[..4], self::suffix("", source.width)].concat();
            suffix = "";
        }
        // The operands of these say only how wide they are.
        ("movs" | "stos" | "lods" | "scas" | "cmps", _) => operands.clear(),
        (
            "movsb" | "stosb" | "lodsb" | "scasb" | "cmpsb" | "movsw" | "stosw" | "movsq" | "stosq",
            _,
        ) => {
            operands.clear();
            suffix = "";
        }
        ("movsd" | "stosd" | "lodsd" | "scasd" | "cmpsd", []) => mnemonic.replace_range(4.., "l"),
        // AT&T's names for these are each other's when the first register is not the destination.
        (name, _) if memory.is_none() && (name.starts_with("fsub") || name.starts_with("fdiv")) => {
            return None;
        }
        _ => {}
    }
    let operands: Vec<_> = operands.into_iter().map(|operand| operand.text).collect();
    Some((format!("{prefixes}{mnemonic} {}", operands.join(", ")), suffix))
}

fn suffix(mnemonic: &str, width: Option<u8>) -> &'static str {
    let suffixes = match mnemonic.as_bytes() {
        [b'f', b'i', ..] => ["", "s", "l", "ll", ""],
        [b'f', ..] => ["", "", "s", "l", "t"],
        _ => ["b", "w", "l", "q", ""],
    };
    [8, 16, 32, 64, 80].iter().position(|&each| Some(each) == width).map_or("", |at| suffixes[at])
}

fn operand(text: &str, is_branch: bool) -> Option<Translated> {
    let (text, star) = (text.replace('\t', " "), if is_branch { "*" } else { "" });
    let lower = text.to_ascii_lowercase();
    if let Some(width) =
        register(&lower).map(|(_, width)| width).or(is_special(&lower).then_some(0))
    {
        return Some(Translated {
            text: format!("{star}%{lower}"),
            width: Some(width),
            is_memory: false,
        });
    }
    let mut cursor = Cursor::plain(&text);
    let width = look_up(&WIDTHS, &cursor.word()).filter(|_| cursor.eat("ptr"));
    if width.is_none() {
        cursor = Cursor::plain(&text);
    }
    let segment = ["cs:", "ds:", "fs:", "gs:"].into_iter().find(|segment| cursor.eat(segment));
    if width.is_none() && segment.is_none() && !text.ends_with(']') {
        let text = if is_branch { text } else { format!("${text}") };
        return Some(Translated { text, width: None, is_memory: false });
    }
    let segment = segment.map_or(String::new(), |segment| format!("%{segment}"));
    Some(Translated {
        text: format!("{star}{segment}{}", address(cursor.rest)?),
        width,
        is_memory: true,
    })
}

/// Whether a name is that of a register which rows spell out.
fn is_special(name: &str) -> bool {
    matches!(name, "cr0" | "cr2" | "cr3" | "cr4" | "st") || name.starts_with("st(")
}

/// Sorts the terms of a sum into a displacement, a base and an index.
fn address(text: &str) -> Option<String> {
    let sum = text.replace(' ', "").replace('[', "+").replace(']', "");
    let (mut displacement, mut base, mut index) = (String::from("0"), None, None);
    let as_register = |text: &str| {
        let name = text.to_ascii_lowercase();
        (name == "rip" || register(&name).is_some()).then(|| format!("%{name}"))
    };
    for (sign, term) in terms(&sum) {
        let scaled = term.split_once('*').and_then(|(x, y)| {
            as_register(x).map(|index| (index, y)).or_else(|| Some((as_register(y)?, x)))
        });
        match (as_register(term), scaled) {
            (None, None) => displacement.extend([sign, term]),
            _ if sign == "-" => return None,
            (Some(name), _) if base.is_none() => base = Some(name),
            _ if index.is_some() => return None,
            // The stack pointer cannot be an index.
            (Some(name), _) if name == "%rsp" => index = base.replace(name),
            (Some(name), _) => index = Some(name),
            (None, Some((name, scale))) => index = Some(format!("{name},{scale}")),
        }
    }
    Some(match (base, index) {
        (None, None) => displacement,
        (Some(base), None) => format!("{displacement}({base})"),
        (base, Some(index)) => format!("{displacement}({},{index})", base.unwrap_or_default()),
    })
}

/// The terms of a sum, each with the sign before it.
fn terms(sum: &str) -> Vec<(&'static str, &str)> {
    let (mut terms, mut start, mut sign, mut depth) = (Vec::new(), 0, "+", 0);
    for (at, character) in sum.char_indices() {
        depth += i64::from(character == '(') - i64::from(character == ')');
        if depth != 0 || !"+-".contains(character) || sum[..at].ends_with(['*', '/']) {
            continue;
        }
        if at > start {
            terms.push((std::mem::replace(&mut sign, "+"), &sum[start..at]));
        }
        start = at + 1;
        sign = if (character == '-') == (sign == "-") { "+" } else { "-" };
    }
    terms.push((sign, &sum[start..]));
    terms
}
