//! Blocks and the ways out of them.
//!
//! An exit is only noted where it stands, and is emitted once the whole body is read. By then every
//! target has its block, so blocks keep the order of the text, and the phis have said what each
//! edge passes.

mod exits;

use super::{Body, Local, Operand};
use crate::Result;
use crate::expand::integer::Sign;
use crate::names::Name;
use crate::types::Ty;
use cranelift_entity::{PrimaryMap, entity_impl};
use planish_ssa::{Block, Emit, Landing, Op, Position, SourceError, Type, Value};
use std::ops::Range;

/// One of LLVM's blocks. It is usually one block of the IR, but an instruction may split it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Label(u32);
entity_impl!(Label);

struct LabelData<'a> {
    name: Name<'a>,
    first_use: usize,
    /// Where it starts, once it is defined.
    head: Option<Block>,
    /// Where it ends, if that is with an exit.
    tail: Option<Block>,
    /// How many edges lead to it that are not known to be rare.
    likely_entries: u32,
    /// What its `landingpad` stops, if it has one.
    landing: Option<Landing>,
}

/// A terminator that has edges.
struct Exit {
    from: Label,
    block: Block,
    op: Op,
    operand: Option<Value>,
    /// For a `try`, the block of its call. Its only target is its pad.
    guarded: Option<Block>,
    targets: Range<usize>,
    position: Option<Position>,
    offset: usize,
}

#[derive(Clone, Copy)]
struct Target {
    case: i64,
    label: Label,
    is_rare: bool,
}

/// The control flow of one body.
#[derive(Default)]
pub struct Flow<'a> {
    labels: PrimaryMap<Label, LabelData<'a>>,
    exits: Vec<Exit>,
    targets: Vec<Target>,
    current: Label,
    /// The arguments of one terminator's edges, and where each edge's lie among them.
    arguments: Vec<Value>,
    edges: Vec<(i64, Block, Range<usize>)>,
}

impl Flow<'_> {
    pub fn clear(&mut self) {
        self.labels.clear();
        self.exits.clear();
        self.targets.clear();
    }

    pub fn current(&self) -> Label {
        self.current
    }

    pub fn is_in_entry(&self) -> bool {
        self.current == Label(0)
    }

    /// The block that `label` starts with, if it is defined.
    pub fn head(&self, label: Label) -> Option<Block> {
        self.labels[label].head
    }

    /// The block that holds the exit of `label`, if it has one.
    pub fn tail(&self, label: Label) -> Option<Block> {
        self.labels[label].tail
    }

    /// Gives the latest exit a position.
    pub fn locate_exit(&mut self, position: Option<Position>) {
        if let Some(exit) = self.exits.last_mut() {
            exit.position = position;
        }
    }

    fn make_rare(&mut self, target: usize) {
        let target = &mut self.targets[target];
        if !std::mem::replace(&mut target.is_rare, true) {
            self.labels[target.label].likely_entries -= 1;
        }
    }
}

impl<'a> Body<'_, 'a> {
    /// The block of this name, whether or not it is defined yet.
    #[inline(always)]
    fn label(&mut self, name: Name<'a>, at: usize) -> Result<Label> {
        match self.buffers.locals.entry(name) {
            Local::Label(label) => Ok(*label),
            local @ Local::Unseen => {
                let data = LabelData {
                    name,
                    first_use: at,
                    head: None,
                    tail: None,
                    likely_entries: 0,
                    landing: None,
                };
                let label = self.buffers.flow.labels.push(data);
                *local = Local::Label(label);
                Ok(label)
            }
            _ => Err(not_a_block(name, at)),
        }
    }

    /// Takes the `%name` of a block.
    #[inline]
    pub(super) fn parse_label(&mut self) -> Result<Label> {
        let (start, name) = (self.text.offset(), self.text.name(b'%')?);
        self.label(name, start)
    }

    pub(super) fn begin_block(&mut self, name: Option<Name<'a>>) -> Result {
        let name = self.name_or_number(name);
        let label = self.label(name, self.start)?;
        self.buffers.flow.current = label;
        if !self.buffers.flow.is_in_entry() {
            let block = self.builder.add_block();
            self.builder.switch_to(block);
        }
        match self.buffers.flow.labels[label].head.replace(self.builder.current_block()) {
            Some(_) => Err(self.error(format!("%{name} is defined twice"))),
            None => Ok(()),
        }
    }

    /// Takes a `label %name`, as the next target of the present exit.
    #[inline]
    fn target(&mut self, case: i64) -> Result {
        if !self.text.eat_exactly("label ") {
            self.text.expect_word("label")?;
        }
        let label = self.parse_label()?;
        self.buffers.flow.labels[label].likely_entries += 1;
        self.buffers.flow.targets.push(Target { case, label, is_rare: false });
        Ok(())
    }

    /// Takes what follows `br`.
    #[inline]
    pub(super) fn jump_or_branch(&mut self) -> Result {
        match self.text.peek() {
            b'l' => self.exit(Op::Jump, |body| body.target(0).map(|()| None)),
            _ => self.exit(Op::Branch, |body| body.branch().map(Some)),
        }
    }

    /// Takes what follows the opcode of any other terminator.
    pub(super) fn terminator(&mut self, opcode: &str) -> Result {
        match opcode {
            "switch" => self.exit(Op::Switch, |body| body.switch().map(Some)),
            "indirectbr" => self.exit(Op::Dispatch, |body| body.indirect_branch().map(Some)),
            "ret" => self.ret(),
            "resume" => self.resume(),
            _ => {
                self.builder.op(Op::Unreachable, &[]);
                Ok(())
            }
        }
    }

    /// Notes an exit. `read` takes its targets, and gives its operand.
    #[inline(always)]
    fn exit(&mut self, op: Op, read: impl FnOnce(&mut Self) -> Result<Option<Value>>) -> Result {
        let first_target = self.buffers.flow.targets.len();
        let operand = read(self)?;
        let (flow, block) = (&mut self.buffers.flow, self.builder.current_block());
        let (from, targets) = (flow.current, first_target..flow.targets.len());
        flow.labels[from].tail = Some(block);
        flow.exits.push(Exit {
            from,
            block,
            op,
            operand,
            guarded: None,
            targets,
            position: None,
            offset: self.start,
        });
        Ok(())
    }

    fn ret(&mut self) -> Result {
        let result = self.outline.prototype.result;
        self.unit.types.parse_exactly(&mut self.text, result.ty)?;
        let mut returned = None;
        if result.ty != Ty::VOID {
            let operand = Operand { value: self.value(result.ty)?, ty: result.ty };
            returned = Some(self.send(operand, self.builder.function().signature.result)?);
        }
        self.builder.ret(returned);
        Ok(())
    }

    /// Takes the targets of an `invoke`. If it made a call, that was split from the block `before`.
    pub(super) fn invoke_exits(&mut self, before: Option<Block>) -> Result {
        let call_block = self.builder.current_block();
        self.text.expect_word("to")?;
        self.exit(Op::Jump, |body| body.target(0).map(|()| None))?;
        self.text.expect_word("unwind")?;
        let Some(before) = before else { return self.target(0) };
        self.builder.switch_to(before);
        self.exit(Op::Try, |body| body.target(0).map(|()| None))?;
        let exits = &mut self.buffers.flow.exits;
        exits.last_mut().expect("it has just been noted").guarded = Some(call_block);
        Ok(())
    }

    /// Says that the present block is a landing pad.
    pub(super) fn begin_landing(&mut self, landing: Landing) {
        let flow = &mut self.buffers.flow;
        flow.labels[flow.current].landing = Some(landing);
        let block = self.builder.current_block();
        self.builder.function_mut().blocks[block].cold = !flow.is_in_entry();
    }

    fn branch(&mut self) -> Result<Value> {
        let condition = self.operand_of(Ty::BOOL)?;
        for _ in 0..2 {
            self.text.expect(b',')?;
            self.target(0)?;
        }
        if let Some(is_likely) = self.expected_outcome(condition) {
            let first = self.buffers.flow.targets.len() - 2;
            self.buffers.flow.make_rare(first + usize::from(is_likely));
        }
        Ok(condition)
    }

    /// What the latest `llvm.expect` says of a condition: its own result, or a test of that.
    #[inline]
    fn expected_outcome(&mut self, condition: Value) -> Option<bool> {
        let (subject, likely) = self.expectation.take()?;
        let function = self.builder.function();
        let test = &function[condition];
        match test.op {
            _ if condition == subject => Some(likely != 0),
            Op::Eq | Op::Ne if test.arg(0) == subject => {
                Some((function[test.arg(1)].as_int()? == likely) == (test.op == Op::Eq))
            }
            _ => None,
        }
    }

    /// Applies the `branch_weights` at the cursor to the latest exit.
    pub(super) fn weigh_exit(&mut self) -> Result {
        /// `__builtin_expect` gives odds of 2000 to 1.
        const RARE: u64 = 1000;
        let flow = &mut self.buffers.flow;
        let targets = flow.exits.last().map_or(0..0, |exit| exit.targets.clone());
        let weights = self.unit.metadata.branch_weights(self.text, targets.len())?;
        let heaviest = weights.iter().copied().max().unwrap_or(0);
        for (target, weight) in targets.zip(weights) {
            if u64::from(weight) * RARE < heaviest.into() {
                flow.make_rare(target);
            }
        }
        Ok(())
    }

    fn switch(&mut self) -> Result<Value> {
        let subject = self.operand()?;
        let bits =
            self.unit.types.wide_bits(subject.ty).map_or_else(|| self.int_bits(subject.ty), Ok)?;
        self.text.expect(b',')?;
        self.target(0)?;
        self.text.expect(b'[')?;
        // The IR switches on at most 64 bits, so a wider value first finds the number of its case.
        let mut selector = match bits {
            ..=64 => self.int(bits).extended(Sign::Unsigned, subject.value),
            _ => self.builder.constant(Type::I64, -1),
        };
        let (ty, mut number) = (self.builder.type_of(selector), 0);
        while !self.text.eat(b']') {
            self.unit.types.parse_exactly(&mut self.text, subject.ty)?;
            let mut case = number;
            if bits > 64 {
                let (is_case, index) = (self.is_wide_case(subject)?, self.int(64).constant(number));
                (selector, number) = (self.builder.select(is_case, index, selector), number + 1);
            } else {
                let given =
                    crate::literal::eat_scalar(&mut self.text, &self.unit.types, subject.ty)?;
                case = given.ok_or_else(|| self.text.expected("a number"))?;
            }
            self.text.expect(b',')?;
            self.target(ty.wrap(case as i64))?;
        }
        Ok(selector)
    }

    fn indirect_branch(&mut self) -> Result<Value> {
        let address = self.operand_of(Ty::PTR)?;
        self.text.expect(b',')?;
        self.text.expect(b'[')?;
        let mut is_first = true;
        while self.text.next_item(std::mem::take(&mut is_first), b']')? {
            self.target(0)?;
        }
        Ok(address)
    }
}

#[cold]
fn not_a_block(name: Name, at: usize) -> SourceError {
    SourceError::new(at, format!("%{name} is a value, but is used as a block"))
}
