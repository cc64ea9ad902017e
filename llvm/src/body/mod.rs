//! The second walk: one function's body, from text straight to instructions.
//!
//! Each LLVM value is one IR value, of the type that [`TypeTable::lower`] gives. The reader checks
//! types as it goes, where it can point at the operand; the verifier then checks what takes a whole
//! function to see, such as dominance, and its complaint is traced back to the instruction's text.
//!
//! [`TypeTable::lower`]: crate::types::TypeTable::lower

mod aggregate;
mod arithmetic;
mod assembly;
mod atomic;
mod call;
mod cast;
mod flow;
mod intrinsic;
mod intrinsic_table;
mod lifetimes;
mod memory;
mod operand;
mod phi;
mod scopes;
mod signature;
mod unwind;
mod variables;
mod vector;
mod wide;

use crate::attributes::Traits;
use crate::classes::Classes;
use crate::cursor::{Cursor, unsupported};
use crate::metadata::skip_node;
use crate::names::{Name, NameTable};
use crate::outline::Outline;
use crate::types::Ty;
use crate::unit::Unit;
use crate::{ReadOptions, Result};
use cranelift_entity::EntityRef;
use operand::{Local, Operand};
use planish_ssa::verify::{MAX_WEIGHT, Verifier, overweight};
use planish_ssa::*;
use rustc_hash::FxHashMap;

/// The usual length of an instruction's text.
const BYTES_PER_INSTRUCTION: usize = 48;

/// The memory that one body after another is read with.
#[derive(Default)]
pub struct Buffers<'a> {
    locals: NameTable<'a, Local>,
    /// The values that were used before their definition, each with the place of that use.
    forward_uses: Vec<(Name<'a>, usize)>,
    /// For each statement, the number of the first value that it made and the offset of its text.
    origins: Vec<(u32, u32)>,
    flow: flow::Flow<'a>,
    phis: phi::Phis,
    lifetimes: lifetimes::Lifetimes,
    scopes: scopes::Scopes,
    variables: variables::Variables,
    derived: FxHashMap<Value, memory::Derived>,
    intrinsics: FxHashMap<&'a str, &'static intrinsic_table::Row>,
    classes: Classes,
    verifier: Verifier,
}

/// Reads and verifies one body, and puts it into the module.
pub fn read<'a>(
    unit: &mut Unit<'a>,
    buffers: &mut Buffers<'a>,
    outline: &Outline<'a>,
    options: &ReadOptions,
) -> Result {
    let symbol = outline.symbol;
    let (start, traits) = (unit.globals[symbol].offset, unit.globals[symbol].traits);
    if traits.contains(Traits::NAKED) {
        return Err(unsupported(start, "a `naked` function"));
    }
    let signature = signature::of_definition(unit, symbol, &outline.prototype)?;
    buffers.locals.reset(outline.body.len());
    buffers.forward_uses.clear();
    buffers.origins.clear();
    buffers.flow.clear();
    buffers.phis.clear();
    buffers.scopes = scopes::Scopes::default();
    buffers.derived = FxHashMap::default();
    let mut body = Body {
        text: unit.text.at(outline.body.start),
        builder: FunctionBuilder::new(signature),
        unit,
        buffers,
        outline,
        start,
        next_number: 0,
        depth: 0,
        expectation: None,
        has_answered: false,
        checks_accesses: options.check_every_access,
        trusts_bounds: !traits.contains(Traits::NULL_IS_VALID),
    };
    body.builder.reserve(outline.body.len() / BYTES_PER_INSTRUCTION);
    body.parameters()?;
    body.blocks()?;
    body.read_phis()?;
    body.check_forward_uses()?;
    body.point_into_text();
    body.finish_flow()?;
    body.finish_variables()?;

    let mut function = body.builder.finish();
    if traits.contains(Traits::NO_INLINE) {
        function.inlining = Inlining::Never;
    } else if traits.contains(Traits::ALWAYS_INLINE) {
        function.inlining = Inlining::Always;
    }
    if let Err(error) = buffers.verifier.function(&unit.module, symbol, &function) {
        let made_by =
            |value: Value| buffers.origins.iter().rfind(|(first, _)| *first <= value.as_u32());
        let offset = error.value.and_then(made_by).map_or(start, |&(_, offset)| offset as usize);
        return Err(SourceError::new(offset, error.cause));
    }
    std::mem::take(&mut buffers.lifetimes).merge(&mut function);
    unit.module[symbol].definition = Definition::Function(function.into());
    Ok(())
}

/// A body that is being read.
struct Body<'b, 'a> {
    text: Cursor<'a>,
    builder: FunctionBuilder,
    unit: &'b mut Unit<'a>,
    buffers: &'b mut Buffers<'a>,
    outline: &'b Outline<'a>,
    /// The offset of the present instruction, which faults without a better place point at.
    start: usize,
    /// What the next value or block without a name is called.
    next_number: u32,
    /// How many constants the cursor is inside.
    depth: u32,
    /// The value that the latest `llvm.expect` was about, and what it is likely to be.
    expectation: Option<(Value, i64)>,
    /// Whether an `llvm.is.constant` or an `llvm.objectsize` has been replaced by its answer.
    has_answered: bool,
    checks_accesses: bool,
    /// Whether `inbounds` means that an address is not nil.
    trusts_bounds: bool,
}

/// What an instruction is, as far as its block and its metadata care.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Load,
    /// `br` or `switch`, whose edges may have weights.
    Choice,
    /// Any other terminator with edges.
    Exit,
    /// A terminator without edges.
    End,
    Other,
}

impl<'a> Body<'_, 'a> {
    fn parameters(&mut self) -> Result {
        for (index, param) in self.outline.prototype.params.iter().enumerate() {
            let passed = self.builder.params()[index];
            self.mark_non_nil(passed, param.attributes.is_non_nil());
            let value = self.receive(passed, param.ty)?;
            self.define(param.name, Operand { value, ty: param.ty })?;
        }
        Ok(())
    }

    fn blocks(&mut self) -> Result {
        self.text.expect(b'{')?;
        loop {
            self.start = self.text.offset();
            let label = self.text.eat_label()?;
            self.begin_block(label)?;
            while !self.statement()? {}
            while self.text.eat_word("uselistorder") {
                self.text.skip_line();
            }
            if self.text.peek() == b'}' {
                return Ok(());
            }
        }
    }

    /// Reads one instruction, and says whether it ended its block.
    #[inline]
    fn statement(&mut self) -> Result<bool> {
        while self.text.eat(b'#') {
            let kind = self.text.word().trim_start_matches("dbg_");
            self.debug_record(kind, false)?;
        }
        let first_value = self.begin_statement(self.text.offset());
        // One short line may make thousands of values, so this cannot wait for the verifier.
        if first_value > MAX_WEIGHT {
            return Err(self.error(overweight()));
        }
        let mut name = None;
        if self.text.peek() == b'%' {
            name = Some(self.text.name(b'%')?);
            if !self.text.eat_exactly("= ") {
                self.text.expect(b'=')?;
            }
        }
        // The commonest opcodes are told by their first letters, without finding where the word ends.
        let text = &mut self.text;
        let (role, result) = match text.peek() {
            b'l' if text.eat_word("load") => (Role::Load, Some(self.load()?)),
            b's' if text.eat_word("store") => self.store().map(|()| (Role::Other, None))?,
            b'g' if text.eat_word("getelementptr") => (Role::Other, Some(self.element_address()?)),
            b'i' if text.eat_word("icmp") => (Role::Other, Some(self.compare_integers()?)),
            b'b' if text.eat_word("br") => self.jump_or_branch().map(|()| (Role::Choice, None))?,
            b'p' if text.eat_word("phi") => (Role::Other, Some(self.phi()?)),
            b'c' if text.eat_word("call") => (Role::Other, self.call()?),
            _ => self.other_instruction()?,
        };
        match (result, name) {
            (Some(result), _) => self.define(name, result)?,
            (None, Some(name)) => return Err(self.error(format!("%{name} would have no value"))),
            (None, None) => {}
        }
        if self.text.peek() == b',' {
            self.attachments(role, first_value, result)?;
        }
        Ok(matches!(role, Role::Choice | Role::Exit | Role::End))
    }

    fn other_instruction(&mut self) -> Result<(Role, Option<Operand>)> {
        let before = self.text;
        let opcode = self.text.word();
        let mut end = |role| self.terminator(opcode).map(|()| (role, None));
        let result = match opcode {
            "switch" => return end(Role::Choice),
            "indirectbr" => return end(Role::Exit),
            "ret" | "resume" | "unreachable" => return end(Role::End),
            "tail" | "notail" => self.text.expect_word("call").and_then(|()| self.call())?,
            "invoke" => return Ok((Role::Exit, self.invoke()?)),
            "landingpad" => Some(self.landing_pad()?),
            "musttail" => self.text.expect_word("call").and_then(|()| self.tail_call())?,
            "alloca" => Some(self.alloca()?),
            "cmpxchg" => Some(self.compare_exchange()?),
            "atomicrmw" => Some(self.atomic_update()?),
            "fence" => self.fence().map(|()| None)?,
            "va_arg" => Some(self.variadic_argument()?),
            _ => Some(self.operation(opcode)?.ok_or_else(|| no_instruction(before))?),
        };
        Ok((Role::Other, result))
    }

    /// Notes that what is emitted next comes from the text at `offset`, and gives its number.
    #[inline]
    fn begin_statement(&mut self, offset: usize) -> usize {
        let first_value = self.builder.function().values.len();
        self.buffers.origins.push((first_value as u32, offset as u32));
        self.start = offset;
        first_value
    }

    /// Reads the `, !dbg !7` and the like that end a statement.
    fn attachments(&mut self, role: Role, first_value: usize, result: Option<Operand>) -> Result {
        let (mut is_non_null, mut is_defined) = (false, false);
        loop {
            if self.text.eat_exactly(", !tbaa ") {
                match self.text.eat_numbered(b'!') {
                    Some(tag) => self.classify(tag, first_value),
                    None => skip_node(&mut self.text)?,
                }
                continue;
            }
            if !self.text.eat(b',') {
                break;
            }
            if !self.text.eat(b'!') {
                return Err(self.text.expected("metadata, such as `!dbg`"));
            }
            match self.text.word() {
                "dbg" => self.locate(first_value, matches!(role, Role::Choice | Role::Exit))?,
                "prof" if role == Role::Choice => self.weigh_exit()?,
                "nonnull" => is_non_null = true,
                "noundef" => is_defined = true,
                _ => {}
            }
            skip_node(&mut self.text)?;
        }
        if let Some(result) = result.filter(|_| is_non_null && is_defined && role == Role::Load) {
            self.mark_non_nil(result.value, self.builder.function()[result.value].op == Op::Load);
        }
        Ok(())
    }

    /// Gives the class of a tag to the statement's access, if that is the last thing that it made.
    #[inline]
    fn classify(&mut self, tag: u32, first_value: usize) {
        let last = self.builder.function_mut().values.last_mut();
        if let Some((value, access @ Inst { op: Op::Load | Op::Store, .. })) = last
            && value.index() >= first_value
        {
            *access = access.with_immediate(self.buffers.classes.of_tag(&self.unit.metadata, tag));
        }
    }

    /// Gives the position at the cursor to all that the statement has emitted, and to its exit.
    fn locate(&mut self, first_value: usize, has_exit: bool) -> Result {
        let location = self.location()?;
        let position = self.position(location)?;
        if has_exit {
            self.buffers.flow.locate_exit(position);
        }
        if let Some(position) = position {
            self.builder.set_position_from(Value::new(first_value), position);
        }
        Ok(())
    }

    fn mark_non_nil(&mut self, value: Value, is_non_nil: bool) {
        if is_non_nil && self.builder.type_of(value) == Type::PTR {
            let inst = &mut self.builder.function_mut()[value];
            inst.marks = inst.marks | Marks::NON_NIL;
        }
    }

    #[inline(always)]
    fn parse_type(&mut self) -> Result<Ty> {
        self.unit.types.parse(&mut self.text)
    }

    #[inline]
    fn lower(&mut self, ty: Ty) -> Result<Type> {
        self.unit.lower(ty, self.start)
    }

    #[cold]
    fn error(&self, message: impl Into<String>) -> SourceError {
        SourceError::new(self.start, message)
    }

    /// The complaint that the instruction needs `what` and has a `ty`.
    #[cold]
    fn wrong_type(&self, what: &str, ty: Ty) -> SourceError {
        self.error(format!("expected {what}, but found {}", self.unit.types.describe(ty)))
    }
}

#[cold]
fn no_instruction(mut text: Cursor) -> SourceError {
    match text.peek_word() {
        word @ ("catchswitch" | "catchpad" | "catchret" | "cleanuppad" | "cleanupret") => {
            unsupported(text.offset(), format_args!("`{word}` (unwinding on Windows)"))
        }
        "callbr" => unsupported(text.offset(), "`callbr` (`asm goto`)"),
        _ => {
            let before = text;
            if text.peek() == b'}' || matches!(text.eat_label(), Ok(Some(_))) {
                return before.error("a block must end with a terminator, such as `br` or `ret`");
            }
            before.expected("an instruction")
        }
    }
}
