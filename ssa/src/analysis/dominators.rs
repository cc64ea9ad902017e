//! The dominator tree, by the Semi-NCA algorithm over the [`FlowGraph`]'s search tree.
//!
//! A subtree's blocks are consecutive in the tree's preorder, which answers "dominates" in
//! constant time.

use super::FlowGraph;
use super::flow::Visit;
use crate::ir::{Block, Function};
use cranelift_entity::EntityRef;

/// Which blocks lie on every path from the entry to which.
#[derive(Default)]
pub struct Dominators {
    nodes: Vec<Node>,
    preorder: Vec<Block>,
    vertices: Vec<Vertex>,
    path: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: Block,
    /// Its place in the preorder; during the computation, in the search tree.
    place: u32,
    /// The number of blocks that it dominates, itself included; 0 if it is unreachable.
    size: u32,
}

/// A block during the computation. Every field is a place in the search tree.
#[derive(Clone, Copy)]
struct Vertex {
    ancestor: u32,
    /// The least semidominator on the path up to `ancestor`.
    least: u32,
    semidominator: u32,
    dominator: u32,
}

impl Dominators {
    /// Analyses a function whose flow graph is up to date, forgetting the last one.
    pub fn compute(&mut self, function: &Function, flow: &FlowGraph) {
        self.nodes.clear();
        self.nodes
            .resize(function.blocks.len(), Node { parent: function.entry(), place: 0, size: 0 });
        let (nodes, tree) = (self.nodes.as_mut_slice(), flow.search_tree.as_slice());
        self.vertices.clear();
        self.vertices.extend(tree.iter().enumerate().map(
            |(place, &Visit { block, parent, .. })| {
                nodes[block.index()].place = place as u32;
                Vertex { ancestor: parent, least: parent, semidominator: parent, dominator: parent }
            },
        ));
        let vertices = &mut self.vertices[..tree.len()];
        for place in (1..tree.len()).rev() {
            // With one edge into it, a block's semidominator is its parent.
            let predecessors @ [_, _, ..] = flow.predecessors(tree[place].block) else { continue };
            let mut semidominator = tree[place].parent;
            for predecessor in predecessors {
                let from = nodes[predecessor.block.index()].place;
                semidominator =
                    semidominator.min(least_above(vertices, &mut self.path, from, place as u32));
            }
            (vertices[place].semidominator, vertices[place].least) = (semidominator, semidominator);
        }
        for place in 1..tree.len() {
            let Vertex { semidominator, mut dominator, .. } = vertices[place];
            while dominator > semidominator {
                dominator = vertices[dominator as usize].dominator;
            }
            vertices[place].dominator = dominator;
            nodes[tree[place].block.index()].parent = tree[dominator as usize].block;
        }
        self.number(flow.order());
    }

    /// Lays the tree out in preorder, with children in reverse postorder.
    fn number(&mut self, order: &[Block]) {
        self.preorder.clear();
        self.preorder.resize(order.len(), order[0]);
        let (nodes, preorder) = (self.nodes.as_mut_slice(), self.preorder.as_mut_slice());
        for &block in order[1..].iter().rev() {
            let node = &mut nodes[block.index()];
            node.size += 1;
            let Node { parent, size, .. } = *node;
            // For now, the place counts back from the end of the parent's subtree.
            nodes[parent.index()].size += size;
            nodes[block.index()].place = nodes[parent.index()].size;
        }
        nodes[order[0].index()].size += 1;
        for &block in &order[1..] {
            let parent = nodes[nodes[block.index()].parent.index()];
            let node = &mut nodes[block.index()];
            node.place = parent.place + parent.size - node.place;
            preorder[node.place as usize] = block;
        }
    }

    /// The nearest other block that dominates a reachable block. The entry is its own.
    #[inline]
    pub fn parent(&self, block: Block) -> Block {
        self.nodes[block.index()].parent
    }

    /// Whether every path to the reachable block `below` passes `above`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (above, below) = (self.nodes[above.index()], self.nodes[below.index()]);
        below.place.wrapping_sub(above.place) < above.size
    }

    /// The places in the [`preorder`](Self::preorder) of the blocks that a reachable block
    /// dominates. The first is its own.
    #[inline]
    pub fn subtree(&self, block: Block) -> std::ops::Range<u32> {
        let Node { place, size, .. } = self.nodes[block.index()];
        place..place + size
    }

    /// The reachable blocks in the tree's preorder. Siblings are in reverse postorder.
    #[inline]
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }
}

/// The least semidominator among `start` and its ancestors after `limit`, compressing the path.
#[inline]
fn least_above(vertices: &mut [Vertex], path: &mut Vec<u32>, start: u32, limit: u32) -> u32 {
    if start <= limit {
        return start;
    }
    let mut top = start;
    while vertices[top as usize].ancestor > limit {
        path.push(top);
        top = vertices[top as usize].ancestor;
    }
    let Vertex { ancestor, mut least, .. } = vertices[top as usize];
    while let Some(place) = path.pop() {
        let vertex = &mut vertices[place as usize];
        least = least.min(vertex.least);
        (vertex.ancestor, vertex.least) = (ancestor, least);
    }
    least
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Predecessor;
    use crate::{Emit, FunctionBuilder, Op, Signature, Type};

    /// A function whose blocks have pseudo-random successors, never the entry.
    fn random_graph(seed: &mut u64, size: usize) -> Function {
        let mut random = |bound: usize| {
            *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (*seed >> 33) as usize % bound
        };
        let mut builder = FunctionBuilder::new(Signature::new([Type::I64], Type::VOID));
        let targets: Vec<Block> = (1..size).map(|_| builder.add_block()).collect();
        for block in (0..size).map(Block::new) {
            builder.switch_to(block);
            let edges: Vec<_> =
                (0..=random(3)).map(|_| (0, targets[random(size - 1)], &[][..])).collect();
            builder.terminate(Op::JumpTable, &[builder.params()[0]], edges);
        }
        builder.finish()
    }

    fn reaches_avoiding(function: &Function, goal: Block, avoided: Block) -> bool {
        let (mut seen, mut stack) = (vec![avoided], vec![function.entry()]);
        while let Some(block) = stack.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                stack.extend(
                    function.edges_from(block).iter().map(|edge| function.edges[edge].target),
                );
            }
        }
        seen[1..].contains(&goal)
    }

    #[test]
    fn the_flow_graph_matches_a_recursive_search_on_random_graphs() {
        fn search(function: &Function, block: Block, seen: &mut Vec<Block>, done: &mut Vec<Block>) {
            if !seen.contains(&block) {
                seen.push(block);
                let edges = function.edges_from(block).iter();
                let mut targets: Vec<_> = edges.map(|edge| function.edges[edge].target).collect();
                targets.sort();
                targets.into_iter().rev().for_each(|target| search(function, target, seen, done));
                done.insert(0, block);
            }
        }
        let (mut seed, mut flow) = (2, FlowGraph::default());
        for round in 0..500 {
            let (function, mut order) = (random_graph(&mut seed, 2 + round % 20), Vec::new());
            flow.compute(&function);
            search(&function, function.entry(), &mut Vec::new(), &mut order);
            assert_eq!(flow.order(), order, "round {round}");
            let leaving = |&block: &Block| {
                function.edges_from(block).iter().map(move |edge| Predecessor { block, edge })
            };
            for &block in &order {
                let edges = order.iter().flat_map(leaving);
                let entering = edges.filter(|from| function.edges[from.edge].target == block);
                assert_eq!(flow.predecessors(block), entering.collect::<Vec<_>>(), "round {round}");
            }
            assert_eq!(flow.has_cycle(), order.iter().any(|&block| flow.is_reentered(block)));
        }
    }

    #[test]
    fn dominance_matches_its_definition_on_random_graphs() {
        let (mut seed, mut flow, mut dominators) = (1, FlowGraph::default(), Dominators::default());
        for round in 0..500 {
            let function = random_graph(&mut seed, 2 + round % 20);
            flow.compute(&function);
            dominators.compute(&function, &flow);
            for &below in flow.order() {
                for above in function.blocks.keys() {
                    let expected = !reaches_avoiding(&function, below, above);
                    assert_eq!(dominators.dominates(above, below), expected, "round {round}");
                }
            }
        }
    }
}
