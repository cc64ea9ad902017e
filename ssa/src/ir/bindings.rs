//! Which values hold the source's variables at each instruction, in a form that is no use of them.
//!
//! The pass `track` turns `bind` and `unbind` into a tree. Each node gives one variable new
//! contents, so a path from the root is the state of them all, and a position names the node at
//! which it stands. An instruction keeps its position wherever it is moved, and so its state stays
//! true. Passes need do nothing for that, beyond editing through the editor, with one exception: one
//! that lets control go past a block must [`forget`](Bindings::forget) that block's parameters.

use super::{Binding, PositionId, Value, Variable};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use std::ops::Range;

/// The most pieces that are known of a variable at once. The oldest give way.
const MAX_PIECES: usize = 32;
/// How many replacements of a value are followed when its function is inlined.
const MAX_REPLACEMENTS: usize = 16;

/// The states of one function's variables.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    /// The state at each position.
    pub at: SecondaryMap<PositionId, PackedOption<Binding>>,
    /// The pieces of every node.
    pub pieces: Vec<Piece>,
    nodes: PrimaryMap<Binding, Node>,
    fates: SecondaryMap<Value, Fate>,
}

/// Some bytes of a variable, and the value that they hold.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// Where in the variable they start.
    pub offset: u32,
    /// How many there are.
    pub size: u32,
    /// The value, which may since have been [replaced](Bindings::successor).
    pub value: Value,
}

#[derive(Clone, Debug)]
struct Node {
    /// It has a lower number.
    parent: Option<Binding>,
    variable: Variable,
    /// The nearest node above for the same variable.
    shadowed: Option<Binding>,
    pieces: Range<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Fate {
    #[default]
    Stands,
    Became(Value),
    Forgotten,
}

impl Bindings {
    /// Whether no variable is ever bound.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Notes that `new` takes the place of `old`, which it equals.
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        if !self.is_empty() && old != new && self.fates[old] == Fate::Stands {
            self.fates[old] = Fate::Became(new);
        }
    }

    /// Notes that a value may be stale where a variable is bound to it.
    #[inline]
    pub fn forget(&mut self, value: Value) {
        if !self.is_empty() {
            self.fates[value] = Fate::Forgotten;
        }
    }

    /// How many states there are, which is also the number of the next.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Appends the states of an inlined function below `site`. Its variables are numbered from
    /// `first_variable`, and `twin` gives what became of its values.
    pub fn graft(
        &mut self,
        callee: &Bindings,
        site: Option<Binding>,
        first_variable: usize,
        mut twin: impl FnMut(Value) -> Option<Value>,
    ) {
        let first_node = self.len();
        let moved = |node: Option<Binding>| Some(Binding::new(first_node + node?.index()));
        for node in callee.nodes.values() {
            let start = self.pieces.len();
            for &piece in &callee.pieces[node.pieces.clone()] {
                let next = |&value: &Value| {
                    if let Fate::Became(next) = callee.fates[value] { Some(next) } else { None }
                };
                let last =
                    std::iter::successors(Some(piece.value), next).take(MAX_REPLACEMENTS).last();
                let value =
                    last.filter(|&last| callee.fates[last] == Fate::Stands).and_then(&mut twin);
                self.pieces.extend(value.map(|value| Piece { value, ..piece }));
            }
            self.nodes.push(Node {
                parent: moved(node.parent).or(site),
                variable: Variable::new(first_variable + node.variable.index()),
                shadowed: moved(node.shadowed),
                pieces: start..self.pieces.len(),
            });
        }
    }

    /// The value that now stands for one that was bound. It shortens the way for the next time.
    pub fn successor(&mut self, mut value: Value) -> Option<Value> {
        while let Fate::Became(next) = self.fates[value] {
            if self.fates[next] != Fate::Stands {
                self.fates[value] = self.fates[next];
            }
            value = next;
        }
        (self.fates[value] == Fate::Stands).then_some(value)
    }
}

/// A place in the tree, from which every variable's contents are at hand.
#[derive(Default)]
pub struct BindingCursor {
    node: Option<Binding>,
    latest: SecondaryMap<Variable, Option<Binding>>,
    descent: Vec<Binding>,
}

impl BindingCursor {
    /// The node that it stands at, unless that is the root.
    pub fn node(&self) -> Option<Binding> {
        self.node
    }

    /// Where in [`Bindings::pieces`] those of a variable are.
    pub fn pieces(&self, bindings: &Bindings, variable: Variable) -> Range<usize> {
        self.latest[variable].map_or(0..0, |node| bindings.nodes[node].pieces.clone())
    }

    /// Goes to another node, and reports each variable that this may change.
    pub fn move_to(
        &mut self,
        bindings: &Bindings,
        target: Option<Binding>,
        mut report: impl FnMut(Variable),
    ) {
        let (mut own, mut other) = (std::mem::replace(&mut self.node, target), target);
        while let Some(deeper) = own.max(other).filter(|_| own != other) {
            let node = &bindings.nodes[deeper];
            report(node.variable);
            if own == Some(deeper) {
                (self.latest[node.variable], own) = (node.shadowed, node.parent);
            } else {
                self.descent.push(deeper);
                other = node.parent;
            }
        }
        while let Some(node) = self.descent.pop() {
            self.latest[bindings.nodes[node].variable] = Some(node);
        }
    }

    /// Goes to a new node, in which some bytes of a variable hold a value or are unknown.
    pub fn bind(
        &mut self,
        bindings: &mut Bindings,
        variable: Variable,
        bytes: Range<u32>,
        value: Option<Value>,
    ) {
        let (old, start) = (self.pieces(bindings, variable), bindings.pieces.len());
        let is_apart =
            |piece: &Piece| piece.offset >= bytes.end || piece.offset + piece.size <= bytes.start;
        if value.is_none() && bindings.pieces[old.clone()].iter().all(is_apart) {
            return;
        }
        for index in old.rev().take(MAX_PIECES - 1).rev() {
            let piece = bindings.pieces[index];
            bindings.pieces.extend(Some(piece).filter(is_apart));
        }
        let (offset, size) = (bytes.start, bytes.len() as u32);
        bindings.pieces.extend(value.map(|value| Piece { offset, size, value }));
        let shadowed = self.latest[variable].replace(Binding::new(bindings.nodes.len()));
        let pieces = start..bindings.pieces.len();
        self.node =
            Some(bindings.nodes.push(Node { parent: self.node, variable, shadowed, pieces }));
    }
}
