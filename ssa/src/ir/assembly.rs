//! Inline assembly: a template, and the constraints that say where its operands go.
//!
//! This reads only what is the same on every machine. What a letter, a register's name or an
//! instruction means is left to the target.

/// The text of an `asm`. Its template names only operands that its constraints have.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assembly {
    /// Whether the template is in Intel's syntax, which only x86-64 has.
    pub is_intel: bool,
    /// Whether the stack must be fit for a call.
    pub aligns_stack: bool,
    template: String,
    constraints: String,
    parts: Vec<TemplatePart>,
    operands: Vec<AsmOperand>,
    clobbers: Vec<String>,
}

/// A stretch of a template.
#[derive(Clone, Debug)]
pub enum TemplatePart {
    /// Text that stands as it is.
    Text(String),
    /// The operand of this number, perhaps with a letter that says how to write it.
    Operand(usize, Option<char>),
}

/// One operand of an `asm`.
#[derive(Clone, Debug)]
pub struct AsmOperand {
    /// Which way its value goes.
    pub role: AsmRole,
    /// Letters for the places that it may be in, or a register's name in braces.
    pub places: String,
}

/// Which way an operand's value goes. All but outputs take an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsmRole {
    /// A result.
    Output {
        /// Whether it is written while inputs are still to be read.
        is_early: bool,
    },
    /// An argument.
    Input,
    /// An argument that starts in the register of the output of this number.
    Tied(usize),
    /// Memory that is read or written. The argument is its address.
    Memory,
}

impl Assembly {
    /// The most operands, and the most clobbers.
    pub const MAX_OPERANDS: usize = 256;

    /// Reads a template and its constraints, or says what is wrong with them.
    pub fn new(template: &str, constraints: &str) -> Result<Assembly, String> {
        let mut assembly = Assembly {
            is_intel: false,
            aligns_stack: false,
            template: template.into(),
            constraints: constraints.into(),
            parts: Vec::new(),
            operands: Vec::new(),
            clobbers: Vec::new(),
        };
        for constraint in constraints.split(',').filter(|_| !constraints.is_empty()) {
            let added = assembly.add_constraint(constraint);
            added.map_err(|why| format!("the constraint `{}` {why}", constraint.escape_debug()))?;
        }
        assembly.parts = parts_of(template, assembly.operands.len())?;
        Ok(assembly)
    }

    fn add_constraint(&mut self, text: &str) -> Result<(), &'static str> {
        const MALFORMED: &str = "is malformed";
        if self.operands.len().max(self.clobbers.len()) >= Self::MAX_OPERANDS {
            return Err("is one too many");
        }
        if let Some(clobber) = text.strip_prefix('~') {
            self.clobbers.push(in_braces(clobber).ok_or(MALFORMED)?.into());
            return Ok(());
        }
        let (prefix, places) = text.split_at(text.find(|c| !"=&*".contains(c)).ok_or(MALFORMED)?);
        let role = match (prefix, places.parse::<usize>()) {
            ("", Ok(output)) => self.tie(output)?,
            _ if !is_places(places) => return Err(MALFORMED),
            ("", _) => AsmRole::Input,
            ("=" | "=&", _) => AsmRole::Output { is_early: prefix == "=&" },
            ("*" | "=*", _) => AsmRole::Memory,
            _ => return Err(MALFORMED),
        };
        self.operands.push(AsmOperand { role, places: places.into() });
        Ok(())
    }

    fn tie(&self, output: usize) -> Result<AsmRole, &'static str> {
        let tie = AsmRole::Tied(output);
        match self.operands.get(output) {
            _ if self.operands.iter().any(|other| other.role == tie) => Err("is repeated"),
            Some(operand) if operand.is_output() => Ok(tie),
            _ => Err("names no earlier output"),
        }
    }

    /// The template, as it was written.
    pub fn template(&self) -> &str {
        &self.template
    }

    /// The constraints, as they were written.
    pub fn constraints(&self) -> &str {
        &self.constraints
    }

    /// The template, in parts.
    pub fn parts(&self) -> &[TemplatePart] {
        &self.parts
    }

    /// The operands, by their numbers.
    pub fn operands(&self) -> &[AsmOperand] {
        &self.operands
    }

    /// The operands that take an argument, in the order of the arguments.
    pub fn inputs(&self) -> impl Iterator<Item = &AsmOperand> {
        self.operands.iter().filter(|operand| !operand.is_output())
    }

    /// The names of whatever else it changes.
    pub fn clobbers(&self) -> &[String] {
        &self.clobbers
    }
}

impl AsmOperand {
    /// Whether it is a result.
    pub fn is_output(&self) -> bool {
        matches!(self.role, AsmRole::Output { .. })
    }

    /// The name of the one register that it must be in.
    pub fn register_name(&self) -> Option<&str> {
        in_braces(&self.places)
    }
}

fn in_braces(text: &str) -> Option<&str> {
    let name = text.strip_prefix('{')?.strip_suffix('}')?;
    let is_allowed = |byte: u8| byte.is_ascii_graphic() && !b"{}".contains(&byte);
    (!name.is_empty() && name.bytes().all(is_allowed)).then_some(name)
}

fn is_places(text: &str) -> bool {
    in_braces(text).is_some()
        || text.bytes().all(|byte| byte.is_ascii_alphabetic() || b"^<>".contains(&byte))
}

fn parts_of(template: &str, operand_count: usize) -> Result<Vec<TemplatePart>, String> {
    let (mut parts, mut rest) = (Vec::new(), template);
    while let Some((text, after)) = rest.split_once('$') {
        parts.push(TemplatePart::Text(text.into()));
        let (part, length) = reference(after)
            .ok_or("a `$` in a template must start `$$`, or an operand such as `$0` or `${0:k}`")?;
        if let TemplatePart::Operand(number, _) = part
            && number >= operand_count
        {
            return Err(format!("the template names operand {number}, which has no constraint"));
        }
        parts.push(part);
        rest = &after[length..];
    }
    parts.push(TemplatePart::Text(rest.into()));
    Ok(parts)
}

/// What follows a `$`, and its length.
fn reference(text: &str) -> Option<(TemplatePart, usize)> {
    if text.starts_with('$') {
        return Some((TemplatePart::Text("$".into()), 1));
    }
    let Some(braced) = text.strip_prefix('{') else {
        let length = text.bytes().take_while(u8::is_ascii_digit).count();
        return Some((TemplatePart::Operand(text[..length].parse().ok()?, None), length));
    };
    let (inside, _) = braced.split_once('}')?;
    let (number, modifier) = match inside.split_once(':') {
        Some((number, letter)) => (number, Some(letter.parse().ok()?)),
        None => (inside, None),
    };
    Some((TemplatePart::Operand(number.parse().ok()?, modifier), inside.len() + 2))
}
