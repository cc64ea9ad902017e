//! Reduces LLVM's templates and constraints to the part of their language that the IR has.

/// One constraint, with one of its alternatives.
pub struct Constraint {
    pub is_output: bool,
    pub is_early: bool,
    /// Whether its argument is the address of the operand.
    pub is_indirect: bool,
    /// Its letters, its register in braces, or the number of the output that it is tied to.
    pub places: String,
}

impl Constraint {
    pub fn tie(&self) -> Option<usize> {
        self.places.parse().ok()
    }

    pub fn is_direct_output(&self) -> bool {
        self.is_output && !self.is_indirect
    }

    /// Whether it names a register, or has a letter for one of the commonest classes.
    pub fn allows_register(&self) -> bool {
        self.places.starts_with('{') || self.places.contains(['r', 'g', 'X', 'q', 'x', 'w', 'f'])
    }

    pub fn allows_memory(&self) -> bool {
        !self.places.starts_with('{')
            && (!self.allows_register() || self.places.contains(['m', 'o', 'g', 'X']))
    }

    pub fn text(&self) -> String {
        let prefix = match (self.is_indirect, self.is_output, self.is_early) {
            (true, ..) => "*",
            (_, true, true) => "=&",
            (_, true, _) => "=",
            _ => "",
        };
        [prefix, &self.places].concat()
    }
}

/// The operands' constraints and the clobbers. Of several alternatives, this takes the first in which
/// no operand has to be a constant.
pub fn constraints(text: &str) -> (Vec<Constraint>, Vec<&str>) {
    // These say nothing, since an `asm` is always taken to change the flags and memory.
    const IMPLIED: [&str; 6] = ["", "~{dirflag}", "~{fpsr}", "~{flags}", "~{cc}", "~{memory}"];
    let each = text.split(',').filter(|constraint| !IMPLIED.contains(constraint));
    let (clobbers, operands): (Vec<_>, Vec<_>) =
        each.partition(|constraint| constraint.starts_with('~'));
    let all = |alternative| operands.iter().map(move |text| constraint(text, alternative));
    let is_general = |it: Constraint| it.is_indirect || it.tie().is_some() || it.allows_register();
    /// As many as GCC allows.
    const MAX_ALTERNATIVES: usize = 35;
    let count = operands.first().map_or(0, |first| first.split('|').count().min(MAX_ALTERNATIVES));
    let chosen = (0..count).find(|&alternative| all(alternative).all(is_general));
    (all(chosen.unwrap_or(0)).collect(), clobbers)
}

fn constraint(text: &str, alternative: usize) -> Constraint {
    let (prefix, rest) = text.split_at(text.find(|c| !"=&*%".contains(c)).unwrap_or(text.len()));
    let places = rest.split('|').nth(alternative).unwrap_or(rest);
    let digits = places.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
    let is_tie = !prefix.contains('=') && !places.contains(['{', '^', '@']);
    Constraint {
        is_output: prefix.contains('='),
        is_early: prefix.contains('&') || places.starts_with('&'),
        is_indirect: prefix.contains('*'),
        places: digits.filter(|_| is_tie).unwrap_or(places).replace(['&', '%', '?', '!'], ""),
    }
}

/// A template with one dialect's side of each `$(att$|intel$)`, and without LLVM's special operands.
pub fn template(text: &str, dialect: usize) -> String {
    // Labels belong to their own `asm`, so one number makes them all unique.
    const SPECIAL: [(&str, &str); 4] =
        [("$", "$$"), ("{:uid}", "0"), ("{:private}", ".L"), ("{:comment}", "//")];
    let (mut reduced, mut rest, mut side) = (String::new(), text, None);
    while let Some((before, after)) = rest.split_once('$') {
        let is_kept = side.is_none_or(|side| side == dialect);
        let special = SPECIAL.iter().find(|(name, _)| after.starts_with(name));
        let (length, meaning) = match (special, after.as_bytes().first(), side) {
            (Some(&(name, meaning)), ..) => (name.len(), meaning),
            (_, Some(b'|'), None) => (1, "|"),
            (_, Some(&mark @ (b'(' | b'|' | b')')), _) => {
                side = (mark != b')').then(|| side.map_or(0, |side| side + 1));
                (1, "")
            }
            _ => (0, "$"),
        };
        reduced.extend([before, meaning].into_iter().filter(|_| is_kept));
        rest = &after[length..];
    }
    reduced + rest
}
