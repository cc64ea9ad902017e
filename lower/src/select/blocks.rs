//! Plans the machine blocks: one for each block, and one for each edge that may need moves.
//!
//! The allocator puts an edge's moves at the end of its source or the start of its target. So an edge
//! out of a branch gets a block of its own if it has arguments or its target has other ways in. Most
//! of these stay empty, and emission then jumps straight past them.

use super::order::Order;
use crate::function::Span;
use crate::{MachineBlock, MachineFunction, reset};
use cranelift_entity::{EntityRef, EntitySet};
use planish_ssa::analysis::{FlowGraph, Predecessor};
use planish_ssa::{Block, Edge, Function, Op};

type Numbered = regalloc2::Block;

/// What a machine block is made from.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Block(Block),
    Edge(Edge),
}

#[derive(Default)]
pub(super) struct Plan {
    sources: Vec<Source>,
    of_block: Vec<Numbered>,
    /// The machine block that each edge leads to: its own, or else its target's.
    of_edge: Vec<Numbered>,
    /// For each block, the last machine block that was made for an edge into it.
    latest_entrance: Vec<Numbered>,
    /// The edges whose blocks wait for their targets.
    exits: EntitySet<Edge>,
}

impl Plan {
    /// Makes the plan, and gives `out` its blocks with their successors and predecessors.
    pub fn compute(
        &mut self,
        function: &Function,
        flow: &FlowGraph,
        order: &Order,
        out: &mut MachineFunction,
    ) {
        self.sources.clear();
        reset(&mut self.of_block, function.blocks.len(), Numbered::invalid());
        reset(&mut self.of_edge, function.edges.len(), Numbered::invalid());
        reset(&mut self.latest_entrance, function.blocks.len(), Numbered::new(0));
        self.exits.clear();
        for &block in &order.blocks {
            self.add_block(function, flow, order, block, out);
        }
        self.link_successors(function, out);
        link_predecessors(out);
    }

    fn add(&mut self, source: Source, block: MachineBlock, out: &mut MachineFunction) -> Numbered {
        self.sources.push(source);
        out.blocks.push(block);
        Numbered::new(self.sources.len() - 1)
    }

    fn add_block(
        &mut self,
        function: &Function,
        flow: &FlowGraph,
        order: &Order,
        block: Block,
        out: &mut MachineFunction,
    ) {
        let like = |block| MachineBlock {
            is_cold: order.is_cold(block),
            is_in_innermost_loop: order.is_in_innermost_loop(block),
            ..MachineBlock::default()
        };
        // An edge that leaves a loop has its block outside it, just before its target.
        for &Predecessor { block: source, edge } in flow.predecessors(block) {
            if self.exits.contains(edge) {
                let is_cold = order.is_cold(source) || order.is_cold(block);
                self.of_edge[edge.index()] =
                    self.add(Source::Edge(edge), MachineBlock { is_cold, ..like(block) }, out);
            }
        }
        let own = self.add(Source::Block(block), like(block), out);
        self.of_block[block.index()] = own;
        let terminator = &function[function.terminator(block)];
        for edge in terminator.edges().iter().filter(|_| terminator.op != Op::Jump) {
            let (target, args) = (function.edges[edge].target, function.edge_args(edge));
            if args.is_empty() && flow.predecessors(target).len() == 1 {
                continue;
            }
            let is_ahead = self.of_block[target.index()].is_invalid();
            if terminator.op == Op::Branch && is_ahead && order.leaves_loop(block, target) {
                self.exits.insert(edge);
                continue;
            }
            // The entries of a table that go the same way share a block.
            let latest = self.latest_entrance[target.index()];
            let is_alike = |other| terminator.op != Op::Branch && function.edge_args(other) == args;
            self.of_edge[edge.index()] = match self.source(latest.index()) {
                Source::Edge(other) if latest > own && is_alike(other) => latest,
                _ => {
                    let is_cold = order.is_cold(block) || order.is_cold(target);
                    self.add(Source::Edge(edge), MachineBlock { is_cold, ..like(block) }, out)
                }
            };
            self.latest_entrance[target.index()] = self.of_edge[edge.index()];
        }
    }

    fn link_successors(&mut self, function: &Function, out: &mut MachineFunction) {
        let target = |edge: Edge| self.of_block[function.edges[edge].target.index()];
        for (index, &source) in self.sources.iter().enumerate() {
            let first = out.neighbours.len();
            match source {
                Source::Edge(edge) => out.neighbours.push(target(edge)),
                Source::Block(block) => {
                    // A table's blocks are numbered in its edges' order, so a shared one is a lower one.
                    let mut newest = Numbered::new(index);
                    let is_branch = function[function.terminator(block)].op == Op::Branch;
                    for edge in function.edges_from(block).iter() {
                        let successor = &mut self.of_edge[edge.index()];
                        if successor.is_invalid() {
                            *successor = target(edge);
                        } else if *successor > newest || is_branch {
                            newest = *successor;
                        } else {
                            continue;
                        }
                        out.neighbours.push(*successor);
                    }
                }
            }
            out.blocks[index].successors = Span::since(first, &out.neighbours);
        }
    }

    pub fn source(&self, index: usize) -> Source {
        self.sources[index]
    }

    pub fn successor(&self, edge: Edge) -> Numbered {
        self.of_edge[edge.index()]
    }
}

fn link_predecessors(out: &mut MachineFunction) {
    let MachineFunction { blocks, neighbours, .. } = out;
    for successor in &*neighbours {
        blocks[successor.index()].predecessors.end += 1;
    }
    let mut start = neighbours.len() as u32;
    for block in blocks.iter_mut() {
        let count = block.predecessors.end;
        block.predecessors = Span { start, end: start };
        start += count;
    }
    neighbours.resize(start as usize, Numbered::invalid());
    for index in 0..blocks.len() {
        for place in blocks[index].successors.range() {
            let filled = &mut blocks[neighbours[place].index()].predecessors.end;
            neighbours[*filled as usize] = Numbered::new(index);
            *filled += 1;
        }
    }
}
