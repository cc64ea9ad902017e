//! A function between two passes, to read.

use super::Place;
use crate::analysis::FlowGraph;
use crate::ir::*;
use crate::passes::Rewrite;
use crate::text;
use std::fmt;

/// A function as a pass has left it. It displays as text, in which each value and block keeps its number
/// from pass to pass.
#[derive(Clone, Copy)]
pub struct Snapshot<'a>(pub(in crate::passes) View<'a>);

/// What is behind a [`Snapshot`].
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// The function's module, whose own body for it may be older.
    pub module: &'a Module,
    /// Its symbol.
    pub symbol: Symbol,
    /// Its body.
    pub function: &'a Function,
    /// What has just run.
    pub pass: &'a str,
    /// What that has told the gate, in order.
    pub rewrites: &'a [Rewrite],
}

/// What is behind a snapshot.
pub fn view_of<'a>(snapshot: &Snapshot<'a>) -> View<'a> {
    snapshot.0
}

impl View<'_> {
    /// Its reachable blocks, in reverse postorder.
    pub fn blocks(&self) -> Vec<Block> {
        let mut flow = FlowGraph::default();
        flow.compute(self.function);
        flow.order().to_vec()
    }

    /// The instructions of those blocks.
    pub fn insts(&self) -> impl Iterator<Item = (Block, Value)> {
        let in_block = |block| self.function.insts(block).iter().map(move |&value| (block, value));
        self.blocks().into_iter().flat_map(in_block)
    }

    /// The rewrite that has made a value which the pass has added, if that is told.
    pub fn maker_of(&self, value: Value) -> Option<&Rewrite> {
        let is_earlier = |it: &Rewrite| it.site.is_some_and(|(_, first)| first <= value);
        self.rewrites[..self.rewrites.partition_point(is_earlier)].last()
    }
}

/// A block of a [`Snapshot`].
#[derive(Clone, Copy)]
pub struct BlockView<'a>(View<'a>, Block);

/// An instruction, a parameter or a constant of a [`Snapshot`].
#[derive(Clone, Copy)]
pub struct ValueView<'a>(View<'a>, Value);

impl<'a> Snapshot<'a> {
    /// The name of the pass, or `input` before any. Passes that share a walk are joined by commas.
    pub fn pass(&self) -> &'a str {
        self.0.pass
    }

    /// The function's symbol.
    pub fn function(&self) -> &'a str {
        self.0.module[self.0.symbol].name()
    }

    /// The blocks that can be reached, each after those that dominate it.
    pub fn blocks(&self) -> impl Iterator<Item = BlockView<'a>> + use<'a> {
        let view = self.0;
        view.blocks().into_iter().map(move |block| BlockView(view, block))
    }
}

impl fmt::Display for Snapshot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines = text::excerpt(self.0.module, self.0.symbol, self.0.function);
        lines.iter().try_for_each(|line| f.write_str(&line.text))?;
        f.write_str("}")
    }
}

impl<'a> BlockView<'a> {
    /// Its number.
    pub fn number(self) -> u32 {
        self.1.as_u32()
    }

    /// Its parameters.
    pub fn params(self) -> impl Iterator<Item = ValueView<'a>> {
        self.0.function.params(self.1).iter().map(move |&value| ValueView(self.0, value))
    }

    /// Its instructions in order, the terminator last.
    pub fn instructions(self) -> impl Iterator<Item = ValueView<'a>> {
        self.0.function.insts(self.1).iter().map(move |&value| ValueView(self.0, value))
    }

    /// Where each of its edges leads.
    pub fn successors(self) -> impl Iterator<Item = BlockView<'a>> {
        let function = self.0.function;
        function
            .edges_from(self.1)
            .iter()
            .map(move |edge| BlockView(self.0, function.edges[edge].target))
    }
}

impl<'a> ValueView<'a> {
    /// Its number.
    pub fn number(self) -> u32 {
        self.1.as_u32()
    }

    /// The name of its op, such as `nilcheck`, `param` or `iconst`.
    pub fn op(self) -> &'static str {
        self.0.function[self.1].op.name()
    }

    /// Its type, as the text form spells it.
    pub fn type_name(self) -> String {
        self.0.module.types.describe(self.0.function[self.1].ty)
    }

    /// The values that it uses, and then those that its edges pass.
    pub fn operands(self) -> impl Iterator<Item = ValueView<'a>> {
        let mut operands = Vec::new();
        self.0.function.for_each_use(self.1, |value| operands.push(ValueView(self.0, value)));
        operands.into_iter()
    }

    /// What it equals, if it is an `iconst`.
    pub fn as_int(self) -> Option<i64> {
        self.0.function[self.1].as_int()
    }

    /// The symbol that it names, if it is the address of one.
    pub fn as_symbol(self) -> Option<&'a str> {
        let inst = &self.0.function[self.1];
        matches!(inst.op, Op::SymbolAddress | Op::ThreadAddress)
            .then(|| self.0.module[inst.symbol()].name())
    }

    /// Where in the source it came from.
    pub fn place(self) -> Option<Place> {
        Place::of(self.0.module, self.0.function.position(self.1))
    }
}
