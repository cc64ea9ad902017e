//! The attributes of parameters and functions, and calling conventions.
//!
//! Most attributes are promises that may be dropped. Those that change how a call works are kept,
//! or refused by name.

use crate::Result;
use crate::cursor::{Cursor, unsupported};
use crate::types::{Ty, TypeTable};
use std::ops::BitOrAssign;

/// What attributes say about how a parameter or a result crosses a call.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Crossing {
    #[default]
    Plain,
    SignExtended,
    ZeroExtended,
    ByValue(Ty),
    ResultPointer,
    /// It is aligned to 16 bytes on the stack, by the attribute at this offset.
    StackAligned(u32),
    /// The attribute at this offset is refused, if the function is defined or called.
    Unsupported(u32),
}

/// The attributes of a parameter, an argument or a result.
#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub crossing: Crossing,
    /// The alignment of what it points to, or 0 if none is given.
    pub align: u32,
    /// The type of what it points to, which only operands of inline assembly tell.
    pub element: Option<Ty>,
    is_non_null: bool,
    is_defined: bool,
}

impl Attributes {
    /// Whether nil would be undefined behaviour. `nonnull` alone only makes it poison.
    pub fn is_non_nil(&self) -> bool {
        self.is_non_null && self.is_defined
    }

    /// Takes all the attributes that are next.
    #[inline]
    pub fn parse<'a>(text: &mut Cursor<'a>, types: &mut TypeTable<'a>) -> Result<Attributes> {
        let mut attributes = Attributes { is_defined: text.eat_word("noundef"), ..Self::default() };
        while matches!(text.peek(), b'a'..=b'z' | b'"') && attributes.eat_one(text, types)? {}
        Ok(attributes)
    }

    fn eat_one<'a>(&mut self, text: &mut Cursor<'a>, types: &mut TypeTable<'a>) -> Result<bool> {
        let (refusal, mut ahead) = (Crossing::Unsupported(text.offset() as u32), *text);
        match ahead.word() {
            "" => skip_string_attribute(&mut ahead)?,
            "noundef" => self.is_defined = true,
            "nonnull" => self.is_non_null = true,
            "signext" => self.cross(Crossing::SignExtended),
            "zeroext" => self.cross(Crossing::ZeroExtended),
            "sret" => self.cross(Crossing::ResultPointer),
            "align" => self.align = ahead.alignment()?,
            "byval" => {
                ahead.expect(b'(')?;
                self.cross(Crossing::ByValue(types.parse(&mut ahead)?));
                ahead.expect(b')')?;
            }
            "elementtype" => {
                ahead.expect(b'(')?;
                self.element = Some(types.parse(&mut ahead)?);
                ahead.expect(b')')?;
            }
            "alignstack" => {
                ahead.expect(b'(')?;
                // Stack arguments are aligned to 8 anyway.
                match ahead.alignment()? {
                    ..=8 => {}
                    16 if self.crossing == Crossing::Plain => {
                        self.cross(Crossing::StackAligned(text.offset() as u32));
                    }
                    _ => self.cross(refusal),
                }
                ahead.expect(b')')?;
            }
            "nest" | "inalloca" | "preallocated" | "byref" | "swiftself" | "swifterror"
            | "swiftasync" => self.cross(refusal),
            "allocalign"
            | "allocptr"
            | "captures"
            | "dead_on_return"
            | "dead_on_unwind"
            | "dereferenceable"
            | "dereferenceable_or_null"
            | "immarg"
            | "initializes"
            | "inreg"
            | "noalias"
            | "nocapture"
            | "noext"
            | "nofpclass"
            | "nofree"
            | "range"
            | "readnone"
            | "readonly"
            | "returned"
            | "writable"
            | "writeonly" => {}
            _ => return Ok(false),
        }
        ahead.skip_arguments()?;
        *text = ahead;
        Ok(true)
    }

    fn cross(&mut self, crossing: Crossing) {
        self.crossing = match self.crossing {
            Crossing::Unsupported(offset) | Crossing::StackAligned(offset) => {
                Crossing::Unsupported(offset)
            }
            _ => crossing,
        };
    }
}

/// Takes a `"key"` or a `"key"="value"`.
fn skip_string_attribute(text: &mut Cursor) -> Result {
    string_attribute(text).map(drop)
}

/// Takes a `"key"` or a `"key"="value"`, and gives both.
fn string_attribute<'a>(text: &mut Cursor<'a>) -> Result<[&'a str; 2]> {
    Ok([text.string()?, if text.eat(b'=') { text.string()? } else { "" }])
}

/// Takes a calling convention if one is next. The inner error is for one that is not C's.
#[inline]
pub fn parse_convention(text: &mut Cursor) -> Result<Result> {
    let (start, word) = (text.offset(), text.peek_word());
    let is_numbered = word.strip_prefix("cc").is_some_and(|rest| rest.parse::<u32>().is_ok());
    if !(word.ends_with("cc") || word.ends_with("_pcs") || is_numbered) {
        return Ok(Ok(()));
    }
    text.skip_word(word);
    if word == "cc" {
        text.number()?;
    }
    // LLVM gives `fastcc` and `coldcc` to functions all of whose callers it sees.
    Ok(match word {
        "ccc" | "fastcc" | "coldcc" => Ok(()),
        _ => Err(unsupported(start, format_args!("the calling convention `{word}`"))),
    })
}

/// The attributes of a function that matter.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Traits(u8);

impl Traits {
    pub const RETURNS_TWICE: Traits = Traits(1);
    pub const ALWAYS_INLINE: Traits = Traits(2);
    pub const NO_INLINE: Traits = Traits(4);
    pub const COLD: Traits = Traits(8);
    pub const NAKED: Traits = Traits(16);
    pub const NULL_IS_VALID: Traits = Traits(32);
    pub const AVX: Traits = Traits(64);

    pub fn contains(self, traits: Traits) -> bool {
        self.0 & traits.0 != 0
    }

    /// What a function's name says, for a front end that left the attribute out.
    pub fn implied_by(name: &str) -> Traits {
        match name {
            "setjmp" | "_setjmp" | "sigsetjmp" | "__sigsetjmp" | "savectx" | "vfork"
            | "getcontext" => Traits::RETURNS_TWICE,
            _ => Traits::default(),
        }
    }

    fn of_attribute(word: &str) -> Traits {
        match word {
            "returns_twice" => Traits::RETURNS_TWICE,
            "alwaysinline" => Traits::ALWAYS_INLINE,
            "noinline" => Traits::NO_INLINE,
            "cold" => Traits::COLD,
            "naked" => Traits::NAKED,
            "null_pointer_is_valid" => Traits::NULL_IS_VALID,
            _ => Traits::default(),
        }
    }

    /// Takes the attributes that follow a parameter list. `group` says what a `#7` stands for.
    #[inline]
    pub fn parse(text: &mut Cursor, mut group: impl FnMut(u32) -> Traits) -> Result<Traits> {
        let mut traits = Traits::default();
        loop {
            if let Some(number) = text.eat_numbered(b'#') {
                traits |= group(number);
            } else if text.peek() == b'"' {
                skip_string_attribute(text)?;
            } else if text.peek().is_ascii_lowercase() && is_function_attribute(text.peek_word()) {
                traits |= Traits::of_attribute(text.word());
                text.skip_arguments()?;
            } else {
                return Ok(traits);
            }
        }
    }

    /// Takes the braces of an `attributes #7 = { ... }`.
    pub fn parse_group(text: &mut Cursor) -> Result<Traits> {
        let mut traits = Traits::default();
        text.expect(b'{')?;
        while !text.eat(b'}') {
            if text.peek() == b'"' {
                if let ["target-features", features] = string_attribute(text)?
                    && features.contains("+avx")
                {
                    traits |= Traits::AVX;
                }
                continue;
            }
            match text.word() {
                "" => return Err(text.expected("an attribute or `}`")),
                word => traits |= Traits::of_attribute(word),
            }
            if text.eat(b'=') {
                text.number()?;
            }
            text.skip_arguments()?;
        }
        Ok(traits)
    }
}

impl BitOrAssign for Traits {
    fn bitor_assign(&mut self, other: Traits) {
        self.0 |= other.0;
    }
}

/// Whether a word after a parameter list is an attribute, and not the start of what comes next.
/// LLVM itself writes attributes only in groups, where any word is one.
#[rustfmt::skip]
fn is_function_attribute(word: &str) -> bool {
    word.starts_with("no") || word.starts_with("sanitize_") || matches!(word,
        "alignstack" | "allockind" | "allocsize" | "alwaysinline" | "argmemonly" | "builtin"
        | "cold" | "convergent" | "hot" | "inaccessiblemem_or_argmemonly" | "inaccessiblememonly"
        | "inlinehint" | "memory" | "minsize" | "mustprogress" | "naked" | "null_pointer_is_valid"
        | "optdebug" | "optnone" | "optsize" | "readnone" | "readonly" | "returns_twice"
        | "speculatable" | "ssp" | "sspreq" | "sspstrong" | "strictfp" | "uwtable" | "vscale_range"
        | "willreturn" | "writeonly")
}
