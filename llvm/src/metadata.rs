//! Metadata. The first walk only notes where each node lies; those that matter are read on demand.

use crate::Result;
use crate::cursor::Cursor;
use crate::literal::unescape_into;
use crate::names::{Name, NameTable};
use planish_ssa::SourceError;
use smallvec::SmallVec;
use std::num::NonZeroU32;

/// The metadata nodes of one module. A node is known by the offset of its text.
pub struct Metadata<'a> {
    start: Cursor<'a>,
    nodes: NameTable<'a, Option<NonZeroU32>>,
    /// The first `DICompileUnit`.
    pub compile_unit: Option<usize>,
}

/// Jumps over a reference, a string, a tuple or a specialised node.
#[inline]
pub fn skip_node(text: &mut Cursor) -> Result {
    if text.eat_numbered(b'!').is_some() {
        return Ok(());
    }
    text.expect(b'!')?;
    match text.peek() {
        b'{' => text.skip_group(b'{', b'}'),
        b'"' => text.string().map(drop),
        _ => {
            text.word();
            text.skip_group(b'(', b')')
        }
    }
}

/// Takes the `!kind !7` that is attached to a function or a global. If the kind is `dbg`, it gives
/// the offset of the reference.
pub fn attachment(text: &mut Cursor) -> Result<Option<usize>> {
    let reference = (text.name(b'!')? == Name::Text("dbg")).then_some(text.offset());
    skip_node(text).map(|()| reference)
}

/// A specialised node, such as `!DIFile(filename: "a.c")`.
pub struct Node<'a> {
    /// The word after the `!`.
    pub kind: &'a str,
    /// The length of its text.
    pub length: usize,
    fields: SmallVec<[(&'a str, Cursor<'a>); 8]>,
}

impl<'a> Node<'a> {
    /// The text of a field's value.
    pub fn field(&self, name: &str) -> Option<Cursor<'a>> {
        self.fields.iter().find(|field| field.0 == name).map(|field| field.1)
    }

    /// A field that is a keyword, or else nothing.
    pub fn word(&self, name: &str) -> &'a str {
        self.field(name).map_or("", |value| value.peek_word())
    }

    /// A field that is a number which fits `T`.
    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.word(name).parse().ok()
    }

    /// Whether a field such as `flags: A | B` has this flag.
    pub fn has_flag(&self, name: &str, flag: &str) -> bool {
        let Some(mut flags) = self.field(name) else { return false };
        std::iter::from_fn(|| Some((flags.word(), flags.eat(b'|')).0).filter(|w| !w.is_empty()))
            .any(|word| word == flag)
    }

    /// A field that is a string, or else nothing.
    pub fn string(&self, name: &str) -> String {
        let mut bytes = Vec::new();
        if let Some(Ok(escaped)) = self.field(name).map(|mut value| value.string()) {
            unescape_into(&mut bytes, escaped);
        }
        String::from_utf8_lossy(&bytes).replace('\0', "\u{fffd}")
    }
}

impl<'a> Metadata<'a> {
    pub fn new(source: &'a str) -> Self {
        let nodes = NameTable::for_text(source.len());
        Metadata { start: Cursor::new(source), nodes, compile_unit: None }
    }

    /// Takes a whole `!7 = ...`.
    pub fn parse_definition(&mut self, text: &mut Cursor<'a>) -> Result {
        let name = text.name(b'!')?;
        text.expect(b'=')?;
        if text.eat_word("distinct") && { *text }.eat_word("!DICompileUnit") {
            self.compile_unit.get_or_insert(text.offset());
        }
        *self.nodes.entry(name) = NonZeroU32::new(text.offset() as u32);
        skip_node(text)
    }

    /// The text at an offset.
    pub fn at(&self, offset: usize) -> Cursor<'a> {
        self.start.at(offset)
    }

    /// The text of the node of this number, if it is defined.
    pub fn numbered(&self, number: u32) -> Option<Cursor<'a>> {
        Some(self.at(self.nodes.get(Name::Number(number))?.get() as usize))
    }

    /// The text of the node that is next, wherever it is defined.
    pub fn follow(&self, mut text: Cursor<'a>) -> Result<Cursor<'a>> {
        let start = text.offset();
        let Some(number) = text.eat_numbered(b'!') else { return Ok(text) };
        self.numbered(number)
            .ok_or_else(|| SourceError::new(start, format!("!{number} is not defined")))
    }

    /// The node that a field refers to, unless it is absent, `null` or a string.
    pub fn link(&self, node: &Node<'a>, name: &str) -> Result<Option<usize>> {
        node.field(name).map_or(Ok(None), |value| self.referent(value))
    }

    /// The node that is next, unless that is `null`, a value or a string.
    pub fn referent(&self, text: Cursor<'a>) -> Result<Option<usize>> {
        let mut ahead = text;
        let is_node = ahead.eat(b'!') && ahead.peek() != b'"';
        is_node.then(|| Ok(self.follow(text)?.offset())).transpose()
    }

    /// The items of the tuple that a field refers to.
    pub fn list(&self, node: &Node<'a>, name: &str) -> Result<Vec<Option<usize>>> {
        let mut items = Vec::new();
        let Some(mut text) = self.link(node, name)?.map(|tuple| self.start.at(tuple)) else {
            return Ok(items);
        };
        text.expect(b'!')?;
        text.expect(b'{')?;
        while text.next_item(items.is_empty(), b'}')? {
            items.push(self.referent(text)?);
            skip_value(&mut text)?;
        }
        Ok(items)
    }

    /// Reads the specialised node at an offset.
    pub fn node(&self, offset: usize) -> Result<Node<'a>> {
        let (mut text, mut fields) = (self.start.at(offset), SmallVec::<[_; 8]>::new());
        text.expect(b'!')?;
        let kind = text.word();
        text.expect(b'(')?;
        while text.next_item(fields.is_empty(), b')')? {
            let name = text.word();
            text.expect(b':')?;
            fields.push((name, text));
            skip_value(&mut text)?;
        }
        Ok(Node { kind, length: text.offset() - offset, fields })
    }

    /// The first `count` weights of the `branch_weights` at `text`. Another node has none.
    pub fn branch_weights(&self, text: Cursor<'a>, count: usize) -> Result<Vec<u32>> {
        let (mut node, mut weights) = (self.follow(text)?, Vec::new());
        if node.eat(b'!') && node.eat(b'{') && node.eat(b'!') && node.string()? == "branch_weights"
        {
            if node.eat(b',') && node.peek() == b'!' {
                skip_node(&mut node)?;
                node.eat(b',');
            }
            while weights.len() < count && node.eat_word("i32") {
                // They are unsigned, but written as signed.
                weights.extend(node.word().parse::<i64>().map(|weight| weight as u32));
                node.eat(b',');
            }
        }
        Ok(weights)
    }
}

/// Jumps over a field's value, a tuple's item or a debug record's operand.
pub fn skip_value(text: &mut Cursor) -> Result {
    loop {
        match text.peek() {
            b'!' => skip_node(text)?,
            b'"' => drop(text.string()?),
            sigil @ (b'%' | b'@') => drop(text.name(sigil)?),
            mark @ (b'|' | b'*') => drop(text.eat(mark)),
            b'(' => text.skip_group(b'(', b')')?,
            b'[' => text.skip_group(b'[', b']')?,
            b'{' => text.skip_group(b'{', b'}')?,
            b'<' => text.skip_group(b'<', b'>')?,
            _ if text.signed_word().is_empty() => return Ok(()),
            _ => {}
        }
    }
}
