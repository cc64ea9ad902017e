//! A function's positions and scopes. Each of LLVM's scopes becomes one for every inlined call that
//! it appears in.

use super::Body;
use crate::Result;
use crate::source::{Location, ScopeKind};
use planish_ssa::verify::MAX_SCOPE_DEPTH;
use planish_ssa::{Effect, Emit, File, Position, Scope, ScopeData, Value};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A scope's node, and the location of the call that it was inlined at.
pub type Instance = (usize, Option<usize>);

/// The scopes of one body.
#[derive(Default)]
pub struct Scopes {
    /// An instance has no entry of its own yet while those around it are being found.
    known: FxHashMap<Instance, Option<Known>>,
    /// The variables of each function that appears, with the call that it was inlined at.
    pub retained: Vec<(Rc<[usize]>, Option<usize>)>,
}

#[derive(Clone, Copy, Default)]
struct Known {
    scope: Option<Scope>,
    file: Option<File>,
    depth: u32,
}

impl Scopes {
    pub fn contains(&self, instance: Instance) -> bool {
        self.known.contains_key(&instance)
    }
}

impl Body<'_, '_> {
    /// The `DILocation` at the cursor.
    pub(super) fn location(&mut self) -> Result<Location> {
        let node = self.unit.metadata.follow(self.text)?.offset();
        self.unit.source().location(node)
    }

    /// The position of a location, if it has a file.
    pub(super) fn position(&mut self, location: Location) -> Result<Option<Position>> {
        let Location { line, column, scope: Some(scope), inlined_at } = location else {
            return Ok(None);
        };
        let Known { scope, file, .. } = self.instance((scope, inlined_at))?;
        Ok(file.map(|file| Position::new(file, line, column).within(scope)))
    }

    /// If the text is its own source, gives what each statement has made the place of that statement.
    pub(super) fn point_into_text(&mut self) {
        let Some((file, lines)) = &self.unit.own_source else { return };
        let function = self.builder.function_mut();
        let mut end = function.values.len() as u32;
        for &(first, offset) in self.buffers.origins.iter().rev() {
            let position = function.positions.push(lines.position(*file, offset as usize));
            for value in (first..std::mem::replace(&mut end, first)).map(Value::from_u32) {
                if !matches!(function[value].op.effect(), Effect::Constant | Effect::Parameter) {
                    function.position_of[value] = position.into();
                }
            }
        }
    }

    pub(super) fn source_scope(&mut self, instance: Instance) -> Result<Option<Scope>> {
        Ok(self.instance(instance)?.scope)
    }

    /// Climbs to an instance that is known, and adds the others on the way back down.
    fn instance(&mut self, instance: Instance) -> Result<Known> {
        let (mut next, mut unknown, mut around) = (Some(instance), Vec::new(), Known::default());
        while let Some(instance @ (node, inlined_at)) = next {
            if let Some(known) = self.buffers.scopes.known.get(&instance) {
                around = known.ok_or_else(|| self.error("a scope lies inside itself"))?;
                break;
            }
            self.buffers.scopes.known.insert(instance, None);
            let node = self.unit.source().scope(node)?;
            let call = inlined_at.filter(|_| matches!(node.kind, ScopeKind::Function(..)));
            let call = call.map(|call| self.unit.source().location(call)).transpose()?;
            next = match node.kind {
                ScopeKind::Block { parent } | ScopeKind::Part { parent } => {
                    Some((parent, inlined_at))
                }
                _ => call.and_then(|call| Some((call.scope?, call.inlined_at))),
            };
            unknown.push((instance, node, call));
        }
        while let Some((instance, node, call)) = unknown.pop() {
            let parent = around.scope;
            let data = match node.kind {
                ScopeKind::Block { .. } => Some(ScopeData { parent, ..ScopeData::default() }),
                ScopeKind::Function(callee, variables) => {
                    self.buffers.scopes.retained.push((variables, instance.1));
                    call.map(|Location { line, column, .. }| {
                        let call = around.file.map(|file| Position::new(file, line, column));
                        ScopeData { parent, callee: Some(callee), call }
                    })
                }
                ScopeKind::Part { .. } | ScopeKind::Outer => None,
            };
            // Each `else if` is a level, so a program may well pass the limit.
            if let Some(data) = data.filter(|_| around.depth < MAX_SCOPE_DEPTH) {
                around.scope = Some(self.builder.function_mut().scopes.push(data));
                around.depth += 1;
            }
            around.file = node.file;
            self.buffers.scopes.known.insert(instance, Some(around));
        }
        Ok(around)
    }
}
