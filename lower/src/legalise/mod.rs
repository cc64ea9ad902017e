//! Rewrites a function until the machine's rules cover every instruction.
//!
//! One walk in reverse postorder looks at each instruction. Calls, switches, copies and the stack
//! are taken apart by the modules below. Anything else that no lowering rule is sure to match goes
//! through `rules/expand.rules`, or becomes a call to the runtime library. Whatever these emit is
//! legalised in turn.
//!
//! The result is no longer valid IR, in these ways:
//!
//! - A `call`, `tail_call` or `return` lists scalars. Its immediate numbers its [`Transfer`].
//! - What arrives in a register is a `param` *instruction*, after its call or in the entry block.
//!   Its immediate is the place of that register in [`Transfers::registers`].
//! - A `try` comes just after its call and what receives the result.
//! - Stack arguments are loads and stores of the slots [`INCOMING`] and [`OUTGOING`].
//! - A `call_runtime` is one instruction of the x87. Its immediate is its row, and it lists any address.

mod assembly;
mod branches;
mod calls;
mod compounds;
pub(crate) mod floats;
mod halves;
mod handlers;
mod memory;
mod pieces;
mod returns_twice;
mod shapes;
mod shuffles;
mod siblings;
mod stack;
mod switch;
mod unwind;
mod variadic;
mod vectors;

mod expand {
    use super::Legaliser;
    use planish_ssa::{Inst, Op, Type, TypeSet, Value};

    include!(concat!(env!("OUT_DIR"), "/expand.rs"));
}

use crate::{FrameNeeds, InlineAssembly, LowerError, Settings};
use planish_arch::{Assignment, Register, VaField};
use planish_ssa::analysis::FlowGraph;
use planish_ssa::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The slot number that stands for the arguments which the function was passed on the stack.
pub(crate) const INCOMING: u32 = u32::MAX - 1;
/// The slot number that stands for the stack arguments of its calls.
pub(crate) const OUTGOING: u32 = u32::MAX - 2;

/// The symbol number that stands for the function's pool of constants.
pub(crate) const POOL: u32 = u32::MAX - 1;

/// No expansion nests this deep unless its rules go round in a circle.
const MAX_EXPANSION_DEPTH: u32 = 16;

type Values = SmallVec<[Value; 8]>;

#[derive(Default)]
pub(crate) struct Buffers {
    edits: EditBuffers,
    state: State,
}

impl Buffers {
    pub fn transfers(&self) -> &Transfers {
        &self.state.transfers
    }

    pub fn take_unwinding(&mut self) -> unwind::Unwinding {
        std::mem::take(&mut self.state.unwinding)
    }

    /// What the function's pool starts with.
    pub fn pool(&self) -> &[u8] {
        &self.state.pool
    }
}

/// What a function's calls, returns and `param` instructions do with registers and the stack.
#[derive(Default)]
pub(crate) struct Transfers {
    pub registers: Vec<Register>,
    each: Vec<Transfer>,
    pub assemblies: Vec<InlineAssembly>,
}

impl Transfers {
    pub fn any_returns_twice(&self) -> bool {
        self.each.iter().any(|transfer| transfer.returns_twice)
    }

    pub fn of(&self, inst: &Inst) -> Transfer {
        self.each[inst.immediate() as usize]
    }
}

/// A call or a return.
#[derive(Clone, Copy, Default)]
pub(crate) struct Transfer {
    /// Where the registers of its listed values start.
    pub first_register: u32,
    /// The size of the stack arguments, if the callee pops them.
    pub popped: u32,
    pub is_fast: bool,
    /// Whether the halves of the result come back in one register.
    pub is_joined: bool,
    pub returns_twice: bool,
}

#[derive(Default)]
struct State {
    transfers: Transfers,
    assignment: Assignment,
    /// The scalars of each compound value that arrived whole, and of its members.
    arrived: FxHashMap<Value, Values>,
    /// Where the result goes, if not in registers.
    result_pointer: Option<Value>,
    /// The caller's copies of the parameters that came by reference.
    incoming_copies: Vec<Value>,
    /// The save area of a variadic function, and what `va_start` writes.
    va_start: Option<(Value, Vec<(u32, VaField)>)>,
    /// The slot through which values reach the x87.
    x87_scratch: Option<Value>,
    pool: Vec<u8>,
    /// Where in the pool each name that a trap handler is given lies.
    file_names: FxHashMap<File, usize>,
    unwinding: unwind::Unwinding,
    error: Option<LowerError>,
}

/// Legalises a function, and leaves `flow` describing the result.
pub(crate) fn run(
    settings: &Settings,
    module: &Module,
    function: &mut Function,
    flow: &mut FlowGraph,
    buffers: &mut Buffers,
    frame: &mut FrameNeeds,
) -> Result<(), LowerError> {
    let Buffers { edits, state } = buffers;
    state.transfers.registers.clear();
    state.transfers.each.clear();
    state.transfers.assemblies.clear();
    state.arrived.clear();
    state.incoming_copies.clear();
    state.x87_scratch = None;
    state.pool.clear();
    state.file_names.clear();
    state.unwinding = Default::default();
    (state.result_pointer, state.va_start) = (None, None);

    flow.compute(function);
    if settings.demands.makes_sibling_calls
        && siblings::mark(settings, module, function, flow, &mut state.assignment)
    {
        flow.compute(function);
    }
    let (entry, edge_count) = (function.entry(), function.edges.len());
    let splits_vectors = settings.machine.vectors.is_none() && halves::split_params(function, flow);
    let mut editor = Editor::new(function, edits);
    for &block in flow.order() {
        let mut is_first = block == entry;
        editor.rewrite_block(block, |editor, value| {
            let mut legaliser = Legaliser { editor, settings, module, state, frame, depth: 0 };
            if std::mem::take(&mut is_first) {
                legaliser.enter();
                legaliser.align_slots();
                legaliser.editor.update_uses(value);
            }
            legaliser.visit(value)
        });
    }
    function.set_params(entry, &[]);
    if function.edges.len() > edge_count {
        flow.compute(function);
    }
    if splits_vectors {
        halves::split_arguments(&mut Editor::new(function, edits), flow);
    }
    if state.transfers.any_returns_twice() {
        returns_twice::keep_in_slots(function, flow, &state.transfers, edits);
    }
    state.error.take().map_or(Ok(()), Err)
}

/// What a machine's rules may look at to say whether one of them is sure to match.
pub(crate) struct Coverage<'a> {
    function: &'a Function,
    features: u32,
}

impl Coverage<'_> {
    #[inline]
    pub fn inst(&self, value: Value) -> Inst {
        self.function[value]
    }

    #[inline]
    pub fn features(&self) -> i64 {
        self.features.into()
    }
}

/// Emits instructions before the one being visited, legalising each.
struct Legaliser<'a, 'e> {
    editor: &'a mut Editor<'e>,
    settings: &'a Settings,
    module: &'a Module,
    state: &'a mut State,
    frame: &'a mut FrameNeeds,
    depth: u32,
}

impl Legaliser<'_, '_> {
    #[inline]
    fn visit(&mut self, value: Value) -> Edit {
        let inst = self.inst(value);
        match inst.op {
            Op::Call | Op::CallRuntime | Op::TailCall => return self.visit_call(value),
            Op::Asm => return self.visit_assembly(value),
            Op::Extract | Op::High => return self.project(value),
            Op::Trunc if self.type_of(inst.arg(0)) == Type::I128 => return self.project(value),
            Op::Branch => return self.split_branch(&inst),
            Op::Alloca => return Edit::Replace(self.alloca(&inst)),
            Op::Shuffle => return Edit::Replace(self.visit_shuffle(inst)),
            Op::VaArg => {
                let scalars = self.va_arg(inst.arg(0), inst.ty);
                return self.define(value, scalars);
            }
            // The call or return that sends these looks through them.
            Op::Make | Op::Concat => {}
            Op::Assume => {}
            Op::Exception | Op::Selector => return Edit::Replace(self.read_landed(&inst)),
            Op::SelectorOf => return Edit::Replace(self.selector_number(inst.symbol())),
            Op::Try => self.postpone_try(&inst),
            Op::Resume => self.resume(inst.arg(0)),
            Op::Return => self.leave(&inst),
            Op::Switch => self.switch(&inst),
            Op::MemCopy | Op::MemMove | Op::MemFill => self.bulk_memory(inst),
            Op::VaStart => self.va_start(inst.arg(0)),
            Op::VaCopy => self.va_copy(&inst),
            _ if self.is_legal(&inst) => return Edit::Keep,
            _ if self.has_soft_float(&inst) => return self.soft_float(value),
            _ => return Edit::Replace(self.expand(inst)),
        }
        Edit::Remove
    }

    #[inline]
    fn is_legal(&self, inst: &Inst) -> bool {
        let coverage = Coverage { function: self.function(), features: self.settings.features };
        let is_covered = matches!(inst.op.effect(), Effect::Constant | Effect::Terminator)
            || (self.settings.rules.covers)(&coverage, inst).is_some();
        is_covered && !self.is_handled(inst)
    }

    fn expand(&mut self, mut inst: Inst) -> Value {
        if self.involves_vectors(&inst) {
            return self.expand_vectors(inst);
        }
        if inst.op == Op::Store && self.type_of(inst.arg(1)) == Type::BOOL {
            inst.args_mut()[1] = self.convert(Op::Zext, Type::I8, inst.arg(1));
            return self.emit(inst);
        }
        if let Some(result) = self.is_handled(&inst).then(|| self.expand_handled(&inst)).flatten() {
            return result;
        }
        self.depth += 1;
        let expanded = (self.depth < MAX_EXPANSION_DEPTH).then(|| expand::apply(self, &inst));
        self.depth -= 1;
        let called = || Some(self.call_routine(routine_for(&inst)?, inst.args())[0]);
        expanded.flatten().or_else(called).unwrap_or_else(|| {
            self.state.error = Some(self.settings.unsupported(&inst));
            self.editor.emit(inst)
        })
    }

    /// The address `offset` bytes into a slot, which may be [`INCOMING`] or [`OUTGOING`].
    fn argument_address(&mut self, slot: u32, offset: i64) -> Value {
        let start = self.emit(Inst::new(Op::SlotAddress, Type::PTR, &[]).with_immediate(slot));
        self.field_address(start, offset)
    }

    // What the expansion rules call.

    /// An expansion cannot be left out, as a rewrite can.
    #[inline]
    fn permits(&self, _rule: &str) -> bool {
        true
    }

    fn inst(&self, value: Value) -> Inst {
        self.function()[value]
    }

    fn build(&mut self, inst: Inst) -> Value {
        self.emit(inst)
    }

    fn division_code(&self) -> i64 {
        TrapCode::DIVISION.0.into()
    }
}

impl Emit for Legaliser<'_, '_> {
    #[inline]
    fn function(&self) -> &Function {
        self.editor.function()
    }

    fn function_mut(&mut self) -> &mut Function {
        self.editor.function_mut()
    }

    fn emit(&mut self, inst: Inst) -> Value {
        if self.is_legal(&inst) { self.editor.emit(inst) } else { self.expand(inst) }
    }
}

fn routine_for(inst: &Inst) -> Option<Routine> {
    let (single, double) = match inst.op {
        Op::Ffloor => (Routine::FloorF32, Routine::FloorF64),
        Op::Fceil => (Routine::CeilF32, Routine::CeilF64),
        Op::Ftrunc => (Routine::TruncF32, Routine::TruncF64),
        Op::Fnearest => (Routine::NearestF32, Routine::NearestF64),
        Op::Fma => (Routine::FmaF32, Routine::FmaF64),
        _ => return None,
    };
    Some(if inst.ty == Type::F32 { single } else { double })
}
