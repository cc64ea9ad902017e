//! Chooses the calls that are worth inlining. It relies on the bodies having been simplified, so that
//! their sizes are near those of their code.
//!
//! A callee is inlined if it is small for what the call would gain, or if this is the only use of it.

use super::{Inliner, body, can_be_copied, fits};
use crate::analysis::FlowGraph;
use crate::ir::*;
use crate::passes::Gate;
use crate::passes::calls::{Call, CallGraph};
use crate::passes::graph::Graph;
use crate::passes::prune::{count_references, is_removable};
use cranelift_entity::{EntitySet, SecondaryMap};

/// How much larger than the call a callee may be.
const ALLOWANCE: u32 = 16;
/// What is added for a call in a loop, and for each argument that is a constant or a slot's address.
const LOOP_BONUS: u32 = 24;
const CONSTANT_BONUS: u32 = 4;
const SLOT_BONUS: u32 = 12;
const MAX_BONUS: u32 = 48;
/// The largest callee that is inlined because nothing else uses it.
const MAX_SOLE_SIZE: u32 = 400;
/// A caller of this size takes only callees that are no larger than their calls.
const MAX_CALLER_SIZE: u32 = 4000;
/// The most bytes of slots that inlining adds to a frame, which bounds what it costs a recursion.
const MAX_ADDED_STACK: u64 = 512;
/// A body may drag along this many dead blocks and scopes for each unit of its size.
const MAX_BALLAST: usize = 16;

/// What a function brings to its caller.
#[derive(Clone, Copy, Default)]
struct Bulk {
    size: u32,
    stack: u64,
}

pub(in crate::passes) fn run(module: &mut Module, gate: &Gate) {
    let calls = CallGraph::new(module, |callee| body(module, callee).inlining != Inlining::Never);
    if calls.order.iter().all(|&caller| calls.calls_in(caller).is_empty()) {
        return;
    }
    let (mut graph, mut inliner) = (Graph::default(), Inliner::default());
    let mut references = count_references(module);
    // Of the functions that are done and may be inlined.
    let mut bulks = SecondaryMap::<Symbol, Option<Bulk>>::new();
    for &caller in &calls.order {
        let function = body(module, caller);
        graph.invalidate();
        let mut own = measure(&module.types, function, graph.flow(function));
        let is_copyable = can_be_copied(&module[caller], graph.flow(function));
        let (mut chosen, mut added_stack) = (Vec::new(), 0);
        for call in if function.is_returned_to_twice() { &[] } else { calls.calls_in(caller) } {
            let Some(callee) = bulks[call.callee] else { continue };
            let (inst, target) = (&function[call.value], &module[call.callee]);
            let growth = callee.size.saturating_sub(size_of(function, inst));
            let is_sole = references[call.callee] == 1 && is_removable(target);
            let is_worth = growth == 0
                || own.size + growth <= MAX_CALLER_SIZE
                    && !is_rare(function, call)
                    && (is_sole && growth <= MAX_SOLE_SIZE
                        || growth <= ALLOWANCE + bonus(function, call, &mut graph));
            if is_worth
                && added_stack + callee.stack <= MAX_ADDED_STACK
                && target.section == module[caller].section
                && fits(module, function, call)
                && gate.permits("inline")
            {
                own.size += growth;
                added_stack += callee.stack;
                references[call.callee] = references[call.callee].saturating_sub(1);
                chosen.push(*call);
            }
        }
        if !chosen.is_empty() {
            inliner.inline(module, caller, &chosen);
            gate.finish_function(module[caller].name());
        }
        own.stack += added_stack;
        let function = body(module, caller);
        let ballast = function.blocks.len() + function.scopes.len();
        bulks[caller] =
            (is_copyable && ballast <= MAX_BALLAST * (own.size as usize + 4)).then_some(own);
    }
}

fn measure(types: &Types, function: &Function, flow: &FlowGraph) -> Bulk {
    let (mut bulk, mut slots, mut count) = (Bulk::default(), EntitySet::new(), 0);
    let mut largest_call = 0;
    for value in flow.insts(function) {
        let inst = &function[value];
        bulk.size += size_of(function, inst);
        count += 1;
        if inst.op == Op::Alloca {
            bulk.stack += MAX_ADDED_STACK + 1;
        }
        if let Some(signature) = function.call_signature(inst) {
            largest_call = largest_call.max(stack_for(types, signature));
        }
        function.for_each_use(value, |used| {
            if function[used].op == Op::SlotAddress && slots.insert(function[used].slot()) {
                let SlotData { size, align } = function.slots[function[used].slot()];
                bulk.stack += u64::from(size) + u64::from(align - 1);
            }
        });
    }
    // Even what takes no code takes time to copy.
    Bulk {
        size: bulk.size.max(count / 4),
        stack: bulk.stack + largest_call + stack_for(types, &function.signature),
    }
}

/// About how much stack a call takes, beyond the arguments that registers hold.
fn stack_for(types: &Types, signature: &Signature) -> u64 {
    const IN_REGISTERS: u64 = 48;
    let bytes = |param: &Param| match param.passing {
        Passing::ByValue { size, align } => IN_REGISTERS + u64::from(size) + u64::from(align),
        _ => types.size(param.ty).max(8).into(),
    };
    signature
        .params
        .iter()
        .chain([&signature.result])
        .map(bytes)
        .sum::<u64>()
        .saturating_sub(IN_REGISTERS)
}

/// Roughly how many machine instructions an instruction becomes.
fn size_of(function: &Function, inst: &Inst) -> u32 {
    match inst.op {
        Op::Jump | Op::Return | Op::Unreachable | Op::Assume | Op::Make | Op::Extract => 0,
        Op::Trunc | Op::Zext | Op::Bitcast | Op::Nilcheck => 0,
        Op::Offset if function[inst.arg(1)].is_constant() => 0,
        Op::Call | Op::CallRuntime => 3 + function.list_of(inst).len() as u32,
        Op::MemCopy | Op::MemMove | Op::MemFill => 4,
        Op::Switch | Op::JumpTable => 2 + inst.edges().len() as u32,
        _ => 1,
    }
}

fn is_rare(function: &Function, call: &Call) -> bool {
    let end = function[function.terminator(call.block)].op;
    function.blocks[call.block].cold || matches!(end, Op::Trap | Op::Unreachable)
}

fn bonus(function: &Function, call: &Call, graph: &mut Graph) -> u32 {
    let of_argument = |&argument: &Value| match function[argument].op {
        Op::SlotAddress => SLOT_BONUS,
        Op::Iconst | Op::Fconst => CONSTANT_BONUS,
        _ => 0,
    };
    let arguments: u32 = function.list_of(&function[call.value]).iter().map(of_argument).sum();
    let is_in_loop = graph.with_loops(function).2.around(call.block).is_some();
    MAX_BONUS.min(arguments + if is_in_loop { LOOP_BONUS } else { 0 })
}
