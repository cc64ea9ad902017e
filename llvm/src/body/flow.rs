//! Blocks and the ways out of them.
//!
//! An exit is only noted where it stands, and is emitted once the whole body is read. By then every
//! target has its block, so blocks keep the order of the text, and the phis have said what each
//! edge passes.

use super::{Body, Local, Operand};
use crate::Result;
use crate::expand::integer::Sign;
use crate::names::Name;
use crate::types::Ty;
use cranelift_entity::{PrimaryMap, entity_impl};
use planish_ssa::eval::{evaluate, mask};
use planish_ssa::{Block, Emit, Landing, Op, Position, SourceError, Type, Value};
use rustc_hash::FxHashSet;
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

    /// Emits every exit, now that the whole body is read.
    pub(super) fn finish_flow(&mut self) -> Result {
        self.check_labels()?;
        let mut exits = std::mem::take(&mut self.buffers.flow.exits);
        let indirect: Vec<_> = exits.extract_if(.., |exit| exit.op == Op::Dispatch).collect();
        for exit in &exits {
            self.begin_exit(exit);
            for index in exit.targets.clone() {
                let Target { case, label, is_rare } = self.buffers.flow.targets[index];
                let arguments = self.push_arguments(exit.from, label)?;
                let block = self.head(label);
                self.buffers.flow.edges.push((case, block, arguments));
                if is_rare && self.buffers.flow.labels[label].likely_entries == 0 {
                    self.builder.function_mut().blocks[block].cold = true;
                }
            }
            if let Some(call) = exit.guarded {
                self.emit_try(exit, call)?;
                continue;
            }
            match self.decided_edge(exit) {
                Some(taken) => {
                    self.buffers.flow.edges.remove(1 - taken);
                    self.emit_exit(Op::Jump, None);
                }
                None => self.emit_exit(exit.op, exit.operand),
            }
        }
        self.buffers.flow.exits = exits;
        self.emit_dispatch(&indirect)
    }

    /// The edge that a branch takes if it is on a literal, or on the answer of `llvm.is.constant` or
    /// `llvm.objectsize`. C may call a function that does not exist on the other, even at `-O0`.
    fn decided_edge(&self, exit: &Exit) -> Option<usize> {
        let condition = exit.operand.filter(|_| exit.op == Op::Branch)?;
        let depth = if self.has_answered { 6 } else { 0 };
        Some(usize::from(self.folded(condition, depth)? == 0))
    }

    /// The bits of an integer that is at most `depth` operations away from constants.
    fn folded(&self, value: Value, depth: u32) -> Option<u128> {
        let function = self.builder.function();
        let inst = &function[value];
        if let Some(number) = inst.as_int() {
            return Some(number as u128 & mask(inst.ty));
        }
        let operands = inst.args().iter().map(|&x| self.folded(x, depth.checked_sub(1)?));
        let operands: Vec<_> = operands.collect::<Option<_>>()?;
        evaluate(inst.op, inst.ty, function[*inst.args().first()?].ty, &operands)
    }

    fn check_labels(&self) -> Result {
        let labels = self.buffers.flow.labels.values();
        let unseen = labels.filter(|label| label.head.is_none()).map(|l| (l.name, l.first_use));
        let taken = self.unit.globals[self.outline.symbol].labels.iter().copied();
        let is_no_block =
            |(name, _): &_| !matches!(self.buffers.locals.get(*name), Local::Label(_));
        match unseen.chain(taken.filter(is_no_block)).next() {
            Some((name, at)) => {
                Err(SourceError::new(at, format!("the block %{name} is not defined")))
            }
            None => Ok(()),
        }
    }

    fn head(&self, label: Label) -> Block {
        self.buffers.flow.head(label).expect("every label was checked")
    }

    fn begin_exit(&mut self, exit: &Exit) {
        self.begin_statement(exit.offset);
        self.builder.switch_to(exit.block);
        self.builder.set_position(exit.position);
        self.buffers.flow.arguments.clear();
        self.buffers.flow.edges.clear();
    }

    /// Adds what an edge passes to the phis of `to`, and says where that lies.
    #[inline]
    fn push_arguments(&mut self, from: Label, to: Label) -> Result<Range<usize>> {
        let (head, flow) = (self.head(to), &mut self.buffers.flow);
        let start = flow.arguments.len();
        if !self.builder.function().params(head).is_empty() && to != Label(0) {
            let Some(arguments) = self.buffers.phis.arguments(from, to) else {
                let [from, to] = [from, to].map(|label| flow.labels[label].name);
                return Err(self.error(format!("the phis of %{to} have no value for %{from}")));
            };
            flow.arguments.extend(arguments);
        }
        Ok(start..flow.arguments.len())
    }

    fn emit_try(&mut self, exit: &Exit, call: Block) -> Result {
        let flow = &self.buffers.flow;
        let pad = flow.targets[exit.targets.start].label;
        let LabelData { name, landing, .. } = flow.labels[pad];
        let landing = landing.ok_or_else(|| self.error(format!("%{name} has no `landingpad`")))?;
        self.builder.guard(landing, call, (self.head(pad), &flow.arguments));
        Ok(())
    }

    fn emit_exit(&mut self, op: Op, operand: Option<Value>) {
        let Flow { arguments, edges, .. } = &self.buffers.flow;
        let edges =
            edges.iter().map(|(case, block, range)| (*case, *block, &arguments[range.clone()]));
        self.builder.terminate(op, operand.as_slice(), edges);
    }

    /// Emits the function's one `dispatch`. If there are several `indirectbr`s they jump to it, with
    /// their address and with a value for every phi that it can lead to.
    fn emit_dispatch(&mut self, exits: &[Exit]) -> Result {
        let targets_of = |body: &Self, exit: &Exit| -> Vec<Label> {
            body.buffers.flow.targets[exit.targets.clone()].iter().map(|to| to.label).collect()
        };
        let mut labels: Vec<_> = exits.iter().flat_map(|exit| targets_of(self, exit)).collect();
        let mut seen = FxHashSet::default();
        labels.retain(|&label| seen.insert(label));
        let has_phis =
            |&label: &Label| !self.builder.function().params(self.head(label)).is_empty();
        let with_phis: Vec<_> = labels.iter().copied().filter(has_phis).collect();
        let shared = (exits.len() > 1).then(|| self.builder.add_block());
        let mut address = None;
        for exit in exits {
            self.begin_exit(exit);
            self.buffers.flow.arguments.extend(exit.operand);
            let own: FxHashSet<_> = targets_of(self, exit).into_iter().collect();
            for &label in &with_phis {
                if own.contains(&label) {
                    self.push_arguments(exit.from, label)?;
                    continue;
                }
                for param in self.builder.function().params(self.head(label)).to_vec() {
                    let unused = self.zero(self.builder.type_of(param));
                    self.buffers.flow.arguments.push(unused);
                }
            }
            if let Some(shared) = shared {
                self.builder.jump(shared, &self.buffers.flow.arguments);
            }
            address = exit.operand;
        }
        if let Some(shared) = shared {
            for argument in &mut self.buffers.flow.arguments {
                *argument = self.builder.add_param(shared, self.builder.type_of(*argument));
            }
            address = Some(self.buffers.flow.arguments[0]);
            self.builder.switch_to(shared);
        }
        let mut end = 1;
        for &label in &labels {
            let (block, name) = (self.head(label), self.buffers.flow.labels[label].name);
            if label == Label(0) {
                return Err(self.error("no edge may lead to the entry block"));
            }
            let symbol = self.unit.label(self.outline.symbol, name, self.start);
            let arguments = end..end + self.builder.function().params(block).len();
            end = arguments.end;
            self.buffers.flow.edges.push((symbol.as_u32().into(), block, arguments));
        }
        if !labels.is_empty() {
            self.emit_exit(Op::Dispatch, address);
        } else if address.is_some() {
            self.builder.op(Op::Unreachable, &[]);
        }
        Ok(())
    }
}

#[cold]
fn not_a_block(name: Name, at: usize) -> SourceError {
    SourceError::new(at, format!("%{name} is a value, but is used as a block"))
}
