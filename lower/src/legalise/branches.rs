//! New edges, and branches on the `and` or `or` of comparisons.
//!
//! Such a branch becomes one for each comparison, so that no comparison has to yield a bool.

use super::{Legaliser, Values};
use planish_ssa::*;

/// How many levels of `and` and `or` are taken apart.
const MAX_DEPTH: u32 = 3;

/// Where a new edge leads.
#[derive(Clone, Copy)]
pub(super) enum Way {
    /// Where this edge did, with its arguments.
    Like(Edge),
    To(Block),
}

impl Legaliser<'_, '_> {
    pub(super) fn split_branch(&mut self, branch: &Inst) -> Edit {
        if self.parts(branch.arg(0), 0).is_none() {
            return Edit::Keep;
        }
        let ways = [0, 1].map(|index| self.shared_way(branch.edges().at(index)));
        self.branch_on(branch.arg(0), ways, 0);
        Edit::Remove
    }

    /// The instruction of a condition, if it is an `and` or an `or` with a comparison in it.
    fn parts(&self, condition: Value, depth: u32) -> Option<Inst> {
        let is_test = |&part: &Value| {
            use Op::*;
            matches!(self.inst(part).op, Eq | Ne | Slt | Sle | Ult | Ule | Feq | Fne | Flt | Fle)
                || self.parts(part, depth + 1).is_some()
        };
        let inst = self.inst(condition);
        (matches!(inst.op, Op::And | Op::Or)
            && depth < MAX_DEPTH
            && inst.args().iter().any(is_test))
        .then_some(inst)
    }

    fn branch_on(&mut self, condition: Value, [yes, no]: [Way; 2], depth: u32) {
        let Some(both) = self.parts(condition, depth) else {
            return self.end_block(Op::Branch, &[condition], [yes, no]);
        };
        let rest = self.new_block();
        let first_ways =
            if both.op == Op::And { [Way::To(rest), no] } else { [yes, Way::To(rest)] };
        self.branch_on(both.arg(0), first_ways, depth + 1);
        self.editor.continue_in(rest);
        self.branch_on(both.arg(1), [yes, no], depth + 1);
    }

    /// A way like an edge's that many new edges can take, with its arguments passed in one place.
    pub(super) fn shared_way(&mut self, edge: Edge) -> Way {
        let args = Values::from_slice(self.function().edge_args(edge));
        if args.is_empty() {
            return Way::Like(edge);
        }
        let (block, function) = (self.new_block(), self.function_mut());
        let onward = function.add_edges([(0, function.edges[edge].target, &args[..])]);
        let jump =
            function.add_value(Inst::new(Op::Jump, Type::VOID, &[]).with_edges(onward), None);
        function.push_inst(block, jump);
        Way::To(block)
    }

    /// An empty block that is as cold as the current one.
    pub(super) fn new_block(&mut self) -> Block {
        let current = self.editor.current_block();
        self.function_mut().add_block_like(current)
    }

    pub(super) fn end_block(
        &mut self,
        op: Op,
        args: &[Value],
        ways: impl IntoIterator<Item = Way>,
    ) {
        let function = self.function();
        let edges = ways.into_iter().map(|way| match way {
            Way::Like(edge) => (function.edges[edge].target, function.edge_args(edge).to_vec()),
            Way::To(block) => (block, Vec::new()),
        });
        let edges: Vec<_> = edges.collect();
        self.terminate(op, args, edges.iter().map(|(target, args)| (0, *target, &args[..])));
    }
}
