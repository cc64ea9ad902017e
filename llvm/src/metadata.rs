//! Metadata. The first walk only notes where each node lies; the few that matter are read on demand.

use crate::Result;
use crate::cursor::Cursor;
use crate::literal::unescape_into;
use crate::names::{Name, NameTable};
use planish_ssa::{File, Module, Position, SourceError};
use rustc_hash::FxHashMap;
use std::num::NonZeroU32;

/// The metadata nodes of one module. A node is known by the offset of its text.
pub struct Metadata<'a> {
    nodes: NameTable<'a, Option<NonZeroU32>>,
    /// The file that a scope, or a `DIFile`, stands for.
    file_of_node: FxHashMap<usize, Option<File>>,
    file_of_name: FxHashMap<&'a str, File>,
    /// What was read from nodes, so that many uses of a long one cost no more than one.
    position_of_node: FxHashMap<usize, Option<Position>>,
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

/// Jumps over the `!kind !7` that is attached to a function or a global.
pub fn skip_attachment(text: &mut Cursor) -> Result {
    text.name(b'!')?;
    skip_node(text)
}

impl<'a> Metadata<'a> {
    pub fn new(source: &str) -> Self {
        let (file_of_node, file_of_name, position_of_node) = Default::default();
        let nodes = NameTable::for_text(source.len());
        Metadata { nodes, file_of_node, file_of_name, position_of_node }
    }

    /// Takes a whole `!7 = ...`.
    pub fn parse_definition(&mut self, text: &mut Cursor<'a>) -> Result {
        let name = text.name(b'!')?;
        text.expect(b'=')?;
        text.eat_word("distinct");
        *self.nodes.entry(name) = NonZeroU32::new(text.offset() as u32);
        skip_node(text)
    }

    /// The text of the node that is next, wherever it is defined.
    fn follow(&self, mut text: Cursor<'a>) -> Result<Cursor<'a>> {
        let start = text.offset();
        let Some(number) = text.eat_numbered(b'!') else { return Ok(text) };
        let offset = self.nodes.get(Name::Number(number));
        let undefined = || SourceError::new(start, format!("!{number} is not defined"));
        Ok(text.at(offset.ok_or_else(undefined)?.get() as usize))
    }

    /// The position that the `DILocation` at `text` gives, if it has a line and a file.
    pub fn position(&mut self, text: Cursor<'a>, module: &mut Module) -> Result<Option<Position>> {
        /// A node up to this long is cheaper to read again than to remember.
        const SHORT: usize = 200;
        let node = self.follow(text)?;
        if let Some(&position) = self.position_of_node.get(&node.offset()) {
            return Ok(position);
        }
        let (mut line, mut column, mut scope) = (0, 0, None);
        let end = for_each_field(node, |field, mut value| match field {
            "line" => line = value.eat_small_number().unwrap_or(0),
            "column" => column = value.eat_small_number().unwrap_or(0),
            "scope" => scope = Some(value),
            _ => {}
        })?;
        let file = match scope {
            Some(scope) if line > 0 => self.file(scope, module, true)?,
            _ => None,
        };
        let position = file.map(|file| Position::new(file, line, column));
        if end - node.offset() > SHORT {
            self.position_of_node.insert(node.offset(), position);
        }
        Ok(position)
    }

    /// The file that a scope lies in, or that a `DIFile` names.
    fn file(
        &mut self,
        text: Cursor<'a>,
        module: &mut Module,
        is_scope: bool,
    ) -> Result<Option<File>> {
        if text.peek() != b'!' {
            return Ok(None);
        }
        let node = self.follow(text)?;
        if let Some(&file) = self.file_of_node.get(&node.offset()) {
            return Ok(file);
        }
        let (wanted, mut found) = (if is_scope { "file" } else { "filename" }, None);
        for_each_field(node, |field, value| found = found.or((field == wanted).then_some(value)))?;
        let file = match found {
            None => None,
            Some(value) if is_scope => self.file(value, module, false)?,
            Some(mut value) => {
                let name = value.string()?;
                Some(*self.file_of_name.entry(name).or_insert_with(|| {
                    let mut bytes = Vec::new();
                    unescape_into(&mut bytes, name);
                    module.files.push(String::from_utf8_lossy(&bytes).into())
                }))
            }
        };
        self.file_of_node.insert(node.offset(), file);
        Ok(file)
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

/// Shows `visit` the name and the value of each field of a node like `!DIFile(filename: "a.c")`,
/// and gives the offset of the node's end.
fn for_each_field<'a>(
    mut node: Cursor<'a>,
    mut visit: impl FnMut(&'a str, Cursor<'a>),
) -> Result<usize> {
    node.name(b'!')?;
    node.expect(b'(')?;
    let mut is_first = true;
    while node.next_item(is_first, b')')? {
        let field = node.word();
        node.expect(b':')?;
        visit(field, node);
        match node.peek() {
            b'!' => skip_node(&mut node)?,
            b'"' => drop(node.string()?),
            _ => while !node.word().is_empty() || node.eat(b'|') {},
        }
        is_first = false;
    }
    Ok(node.offset())
}
