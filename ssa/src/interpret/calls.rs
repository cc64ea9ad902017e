//! Frames: calls and returns, the stack, unnamed arguments, and `setjmp`.
//!
//! LLVM IR reads a `va_list` by its fields, so ours has the x86-64 System V layout. It says that
//! the registers are used up, which leaves every unnamed argument in one area of memory.

use super::code::Code;
use super::fault::{Cause, Outcome, define};
use super::image::Callee;
use super::memory::{Kind, Memory};
use super::{Interpreter, Words};
use crate::ir::*;
use std::fmt::Write;
use std::rc::Rc;

/// The most words in the registers of all frames, with a frame itself counted as [`FRAME_WORDS`].
const MAX_REGISTERS: usize = 1 << 25;
const FRAME_WORDS: usize = 16;

pub const VA_LIST_SIZE: u64 = 24;
/// The offsets into the saved integer and float registers that mean that none is left.
const VA_REGISTERS_USED: u64 = 48 | 176 << 32;
/// Where in a `va_list` the address of the next argument is.
pub const VA_NEXT: u64 = 8;

/// An instruction's place in its function.
#[derive(Clone, Copy, PartialEq)]
pub struct Point {
    pub block: Block,
    pub index: usize,
}

/// A call that has not returned.
pub struct Frame<'a> {
    pub code: Rc<Code<'a>>,
    /// The instruction that is running.
    pub point: Point,
    /// Where its registers start.
    pub base: usize,
    /// An address below all its stack objects, which no other frame has ever had.
    pub address: u64,
    /// An address above its slots and below what `alloca` takes.
    pub floor: u64,
    /// The area that holds its unnamed arguments.
    unnamed: u64,
    /// Each `setjmp` that it has run.
    landings: Vec<Point>,
    /// The trap whose handler it has called.
    failure: Option<TrapCode>,
    /// The last `try` that it has run.
    pub guard: Option<Inst>,
    /// The exception that has landed in it since its last call.
    pub landed: Option<u64>,
}

impl Frame<'_> {
    /// The instruction that is running.
    #[inline]
    pub fn current(&self) -> Value {
        self.code.function.insts(self.point.block)[self.point.index]
    }

    /// One line of a trace.
    pub fn describe(&self, module: &Module) -> String {
        let (function, value) = (self.code.function, self.current());
        let (name, op) = (self.code.name.escape_debug(), function[value].op.name());
        let Point { block, index } = self.point;
        let mut line = format!("in @{name}, block {block}, instruction {} (`{op}`)", index + 1);
        let own = function.position(value);
        let scopes = std::iter::successors(own.and_then(|at| at.scope), |&scope| {
            function.scopes[scope].parent
        });
        let calls = scopes.filter_map(|scope| Some(("inlined at", function.scopes[scope].call?)));
        for (lead, position) in own.map(|own| ("at", own)).into_iter().chain(calls) {
            let file = module.files[position.file].escape_debug();
            _ = write!(line, ", {lead} {file}:{}:{}", position.line, position.column);
        }
        line
    }
}

impl<'a> Interpreter<'a> {
    #[inline]
    pub(super) fn frame(&self) -> &Frame<'a> {
        self.frames.last().expect("an instruction runs in a frame")
    }

    #[inline]
    pub(super) fn frame_mut(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("an instruction runs in a frame")
    }

    /// Starts a call. The caller stays at its instruction until a result is delivered.
    pub(super) fn call(&mut self, address: u64, signature: &Signature, words: &[u64]) -> Outcome {
        self.frames.last_mut().into_iter().for_each(|caller| caller.landed = None);
        match self.image.callee(address, &self.module.types)? {
            Callee::Code(code) => self.enter(code, signature, words),
            Callee::Builtin(builtin) => self.call_builtin(builtin, signature, words),
        }
    }

    /// Calls the handler of the running instruction's trap. If that returns, the program stops.
    pub(super) fn trap(&mut self, code: TrapCode) -> Outcome {
        let &handler = self.module.trap_handlers.get(&code).ok_or(Cause::Trap(code))?;
        let mut words = [code.0.into(), 0, 0, 0];
        if let Some(position) = self.frame().code.function.position(self.frame().current()) {
            let name = [self.module.files[position.file].as_bytes(), &[0]].concat();
            let address = self.push_object(name.len() as u64, 1)?;
            self.memory.write(address, &name)?;
            words[1..].copy_from_slice(&[address, position.line.into(), position.column.into()]);
        }
        self.frame_mut().failure = Some(code);
        self.call(self.image.address_of(handler), handler_signature(), &words)
    }

    /// Leaves the innermost frame for a call, whose result then goes to that frame's caller.
    pub(super) fn tail_call(
        &mut self,
        address: u64,
        signature: &Signature,
        words: &[u64],
    ) -> Outcome {
        match self.image.callee(address, &self.module.types)? {
            Callee::Code(code) => {
                self.check_call(code.name, signature, &code.function.signature)?
            }
            // The C library works in its caller's frame.
            Callee::Builtin(_) if self.frames.len() == 1 => {
                let cause = "the outermost function cannot tail-call the interpreter's C library";
                return Err(Cause::Unsupported(cause.into()));
            }
            Callee::Builtin(_) => {}
        }
        self.unwind_to(self.frames.len() - 1);
        self.call(address, signature, words)
    }

    fn enter(&mut self, code: Rc<Code<'a>>, signature: &Signature, words: &[u64]) -> Outcome {
        let function = code.function;
        self.check_call(code.name, signature, &function.signature)?;
        let base = self.registers.len();
        if base + code.registers.len() + FRAME_WORDS * self.frames.len() > MAX_REGISTERS {
            return Err(Cause::Limit("the calls are nested too deeply".into()));
        }
        let address = self.memory.mark();
        self.registers.extend(&code.registers);
        let (named, unnamed) = signature.params.split_at(function.signature.params.len());
        let mut rest = words;
        for (param, &value) in named.iter().zip(function.params(function.entry())) {
            let place = code.place_of(value, base);
            let own;
            (own, rest) = rest.split_at(place.len());
            self.registers[place.clone()].copy_from_slice(own);
            if let Passing::ByValue { size, align } = param.passing {
                self.registers[place.start] = self.push_object(size.into(), align)?;
                self.memory.copy(self.registers[place.start], own[0], size.into())?;
            }
            check_non_nil(&function[value], own)?;
        }
        let is_variadic = function.signature.variadic_after.is_some();
        let unnamed = if is_variadic { self.push_unnamed(unnamed, rest)? } else { 0 };
        for (&slot, holders) in &code.slots {
            let SlotData { size, align } = function.slots[slot];
            let address = self.push_object(size.into(), align)?;
            holders.iter().for_each(|holder| self.registers[base + holder] = address);
        }
        let (point, floor) = (Point { block: function.entry(), index: 0 }, self.memory.mark());
        let landings = Vec::new();
        self.frames.push(Frame {
            code,
            point,
            base,
            address,
            floor,
            unnamed,
            landings,
            failure: None,
            guard: None,
            landed: None,
        });
        Ok(())
    }

    /// A call may ignore a result, and may be variadic where its callee is not, as C's calls
    /// without a prototype are. An extension is no part of a value, so those need not agree.
    fn check_call(&self, name: &str, call: &Signature, callee: &Signature) -> Outcome {
        let essence = |param: &Param| match param.passing {
            Passing::ByValue { size, .. } => (param.ty, Some(size)),
            _ => (param.ty, None),
        };
        let named = match (call.variadic_after, callee.variadic_after) {
            (Some(_), Some(_)) => call.params.get(..callee.params.len()),
            (None, Some(_)) => None,
            (_, None) => Some(&call.params[..]),
        };
        define!(
            named.is_some_and(|named| named.iter().map(essence).eq(callee.params.iter().map(essence)))
                && [Type::VOID, callee.result.ty].contains(&call.result.ty)
                && call.convention == callee.convention,
            else "a call of @{} through a signature that is not its own", name.escape_debug()
        );
        Ok(())
    }

    /// Leaves the innermost frame.
    pub(super) fn leave(&mut self, result: &[u64]) -> Outcome {
        self.unwind_to(self.frames.len() - 1);
        self.deliver(result)
    }

    /// Leaves all but the outermost `depth` frames.
    pub(super) fn unwind_to(&mut self, depth: usize) {
        if let Some(&Frame { base, address, .. }) = self.frames.get(depth) {
            self.frames.truncate(depth);
            self.registers.truncate(base);
            self.pop_objects(address);
        }
    }

    /// Makes `result` what the running instruction yields, and moves on to the next.
    #[inline]
    pub(super) fn deliver(&mut self, result: &[u64]) -> Outcome {
        let Some(frame) = self.frames.last_mut() else {
            self.result = Words::from_slice(result);
            return Ok(());
        };
        if let Some(code) = frame.failure {
            return Err(Cause::Trap(code));
        }
        let value = frame.current();
        check_non_nil(&frame.code.function[value], result)?;
        let place = &mut self.registers[frame.code.place_of(value, frame.base)];
        place.iter_mut().zip(result).for_each(|(register, &word)| *register = word);
        frame.point.index += 1;
        Ok(())
    }

    pub(super) fn push_object(&mut self, size: u64, align: u32) -> Outcome<u64> {
        self.memory.add(Kind::Stack, size, align.into()).inspect(|&object| self.stack.push(object))
    }

    /// Frees the stack's objects from a [`Memory::mark`] on.
    pub(super) fn pop_objects(&mut self, mark: u64) {
        while let Some(object) = self.stack.pop_if(|&mut object| object >= mark) {
            self.memory.remove(object);
        }
    }

    /// Lays unnamed arguments out in a new stack object.
    pub(super) fn push_unnamed(&mut self, params: &[Param], mut words: &[u64]) -> Outcome<u64> {
        let (mut area, mut area_align) = (Vec::new(), 8);
        for param in params {
            let own;
            (own, words) = words.split_at(self.module.types.words(param.ty).len());
            let align = match param.passing {
                Passing::ByValue { align, .. } => align.max(8),
                _ => param.ty.bytes().max(8),
            };
            area_align = area_align.max(align);
            area.resize(area.len().next_multiple_of(align as usize), 0);
            match param.passing {
                Passing::ByValue { size, .. } => {
                    area.extend(self.memory.bytes(own[0], size.into())?)
                }
                Passing::SignExtended => area.extend(param.ty.wrap(own[0] as i64).to_le_bytes()),
                _ => area.extend(own.iter().flat_map(|word| word.to_le_bytes())),
            }
        }
        let address = self.push_object(area.len() as u64, area_align)?;
        self.memory.write(address, &area).map(|()| address)
    }

    pub(super) fn start_list(&mut self, list: u64) -> Outcome {
        let fields = [VA_REGISTERS_USED, self.frame().unnamed, 0].map(u64::to_le_bytes);
        self.memory.write(list, fields.as_flattened())
    }

    /// Records in `buffer` which frame this is, where in it, and how much stack it has.
    pub(super) fn set_jump(&mut self, buffer: u64) -> Outcome {
        let mark = self.memory.mark();
        let Frame { landings, point, address, .. } = self.frame_mut();
        let landing = landings.iter().position(|known| known == point).unwrap_or_else(|| {
            landings.push(*point);
            landings.len() - 1
        });
        let fields = [*address, landing as u64, mark].map(u64::to_le_bytes);
        self.memory.write(buffer, fields.as_flattened())
    }

    /// Goes back to the `setjmp` that filled `buffer`, which is then the running instruction.
    pub(super) fn long_jump(&mut self, buffer: u64) -> Outcome {
        let field = |index: u64| self.memory.load(buffer.wrapping_add(8 * index), 8);
        let (address, landing, mark) = (field(0)?, field(1)?, field(2)?);
        let depth = self.frames.binary_search_by_key(&address, |frame| frame.address).ok();
        let target = depth
            .and_then(|depth| Some((depth, *self.frames[depth].landings.get(landing as usize)?)));
        let stale = || Cause::undefined("a `longjmp` to a call that is not running");
        let (depth, point) = target.ok_or_else(stale)?;
        self.unwind_to(depth + 1);
        self.pop_objects(mark.max(self.frame().floor));
        let frame = self.frame_mut();
        (frame.point, frame.failure) = (point, None);
        Ok(())
    }
}

/// Reads the unnamed argument at `next`, and moves `next` past it.
pub fn take_argument(memory: &Memory, next: &mut u64, size: u32) -> Outcome<u64> {
    let absent = |_| Cause::undefined("a read of an unnamed argument that was not passed");
    memory.load(*next, size).map_err(absent).inspect(|_| *next += 8)
}

#[inline]
pub fn check_non_nil(inst: &Inst, words: &[u64]) -> Outcome {
    define!(!inst.marks.contains(Marks::NON_NIL) || words != [0], else "a `nonnil` pointer is nil");
    Ok(())
}
