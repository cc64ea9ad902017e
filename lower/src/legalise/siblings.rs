//! Sibling calls: a C function that only returns what a call does jumps to the callee instead.
//!
//! The frame is gone by then, so nothing may lie in it, and the arguments must all be in registers.

use super::shapes::with_shape;
use crate::Settings;
use planish_arch::{Assignment, Link, Saving};
use planish_ssa::analysis::FlowGraph;
use planish_ssa::*;
use smallvec::SmallVec;

/// Turns such calls into tail calls, and says whether there were any.
pub(super) fn mark(
    settings: &Settings,
    module: &Module,
    function: &mut Function,
    flow: &FlowGraph,
    assignment: &mut Assignment,
) -> bool {
    // The unwinder of Windows has its own ideas of where an epilogue ends.
    if !is_plain(&function.signature)
        || function.signature.variadic_after.is_some()
        || settings.machine.frame.saving == Saving::PushThenStore
    {
        return false;
    }
    let can_jump = |&block: &Block| {
        last_call(function, block)
            .is_some_and(|call| can_take_over(settings, module, function, call, assignment))
    };
    let blocks: SmallVec<[Block; 4]> = flow.order().iter().copied().filter(can_jump).collect();
    if blocks.is_empty()
        || function.is_returned_to_twice()
        || flow.insts(function).any(|value| needs_frame(function, value))
    {
        return false;
    }
    for block in blocks {
        let mut insts = function.insts(block).to_vec();
        insts.pop();
        function.set_insts(block, &insts);
        let call = function.terminator(block);
        (function[call].op, function[call].ty) = (Op::TailCall, Type::VOID);
    }
    true
}

/// Whether a signature is C's, and needs no memory from either side.
fn is_plain(signature: &Signature) -> bool {
    let is_scalar = |param: &Param| {
        !param.ty.is_compound()
            && !matches!(param.passing, Passing::ByValue { .. } | Passing::ResultPointer)
    };
    signature.convention == Convention::C
        && signature.params.iter().chain([&signature.result]).all(is_scalar)
}

/// The call that a block ends with, if the function then returns its result or nothing.
fn last_call(function: &Function, block: Block) -> Option<&Inst> {
    let &[.., call, terminator] = function.insts(block) else { return None };
    let end = &function[terminator];
    let returned = match end.op {
        _ if function[call].op != Op::Call || function[call].is_guarded() => return None,
        Op::Return => function.list_of(end).first().copied(),
        Op::Jump => {
            let edge = end.edges().at(0);
            let target = function.edges[edge].target;
            let end =
                Some(&function[function.insts(target)[0]]).filter(|it| it.op == Op::Return)?;
            function.list_of(end).first().map(|&value| {
                let index = function.params(target).iter().position(|&param| param == value);
                index.map_or(value, |index| function.edge_args(edge)[index])
            })
        }
        _ => return None,
    };
    let result = function.signatures[function[call].signature()].result;
    returned
        .is_none_or(|value| value == call && result == function.signature.result)
        .then(|| &function[call])
}

fn can_take_over(
    settings: &Settings,
    module: &Module,
    function: &Function,
    call: &Inst,
    assignment: &mut Assignment,
) -> bool {
    let (machine, signature) = (settings.machine, &function.signatures[call.signature()]);
    // Where each module has a TOC, the caller must get its own back.
    let shares_toc = |callee: &SymbolData| callee.is_internal() && callee.function().is_some();
    if !is_plain(signature)
        || matches!(machine.frame.link, Link::SavedInCaller(..))
            && !function.callee(call).is_some_and(|callee| shares_toc(&module[callee]))
    {
        return false;
    }
    assignment.reset(false, signature.variadic_after.is_some(), machine.frame.linkage_area);
    for (index, &param) in (0..).zip(&*signature.params) {
        assignment.is_unnamed = signature.variadic_after.is_some_and(|named| index >= named);
        with_shape(&module.types, param, false, |shape| {
            machine.convention.place_argument(assignment, shape)
        });
    }
    (machine.convention.finish)(assignment);
    assignment.stack <= machine.frame.linkage_area
}

fn needs_frame(function: &Function, value: Value) -> bool {
    let mut needs = matches!(function[value].op, Op::Alloca | Op::FrameAddress | Op::ReturnAddress);
    function.for_each_use(value, |used| needs |= function[used].op == Op::SlotAddress);
    needs
}
