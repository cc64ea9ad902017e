//! Runs a verified module, and so defines what each op means.
//!
//! Scalar ops are defined in [`eval`](crate::eval) and the others in `step`. Whatever the IR
//! leaves undefined stops the program with a [`Fault`]. A value is held as one 64-bit word for
//! each of its [`leaves`](crate::Types::leaves), zero-extended. Calls use no host stack.

mod calls;
mod code;
mod fault;
mod image;
mod library;
mod memory;
mod step;
mod unwind;

pub use fault::{Cause, Fault};

use crate::ir::*;
use calls::Frame;
use fault::Outcome;
use image::Image;
use memory::Memory;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::io::{Read, Write};

/// The words of a few values.
type Words = SmallVec<[u64; 8]>;

/// The program's standard streams.
pub struct Streams<'a> {
    /// `stdin`.
    pub input: &'a mut dyn Read,
    /// `stdout`.
    pub output: &'a mut dyn Write,
    /// `stderr`.
    pub error: &'a mut dyn Write,
}

/// A loaded program with one thread.
pub struct Interpreter<'a> {
    module: &'a Module,
    image: Image<'a>,
    memory: Memory,
    library: library::State<'a>,
    frames: Vec<Frame<'a>>,
    /// The values of every frame, the innermost last.
    registers: Vec<u64>,
    /// The addresses of the stack's objects, which are in rising order.
    stack: Vec<u64>,
    /// What the outermost call returned.
    result: Words,
    fuel: u64,
}

impl<'a> Interpreter<'a> {
    /// Loads a module, which must have been verified.
    pub fn new(module: &'a Module, streams: Streams<'a>) -> Result<Interpreter<'a>, Fault> {
        let mut memory = Memory::default();
        let library = library::State::new(streams, &mut memory)?;
        let image = Image::load(module, &library, &mut memory)?;
        let (frames, registers, stack, result) = Default::default();
        let fuel = u64::MAX;
        Ok(Interpreter { module, image, memory, library, frames, registers, stack, result, fuel })
    }

    /// Makes the program stop once it has run this many more instructions.
    pub fn set_fuel(&mut self, instructions: u64) {
        self.fuel = instructions;
    }

    /// Calls a function that takes one pointer, with one to `bytes`, which it may change.
    pub fn call_on(&mut self, function: Symbol, bytes: &mut [u8]) -> Result<(), Fault> {
        self.unwind_to(0);
        let (mark, length) = (self.memory.mark(), bytes.len() as u64);
        let object = self.push_object(length, 16)?;
        self.memory.write(object, bytes)?;
        let signature = Signature::new([Type::PTR], Type::VOID);
        let outcome = self.run(self.image.address_of(function), &signature, &[object]);
        let outcome = outcome.map_err(|cause| self.locate(cause));
        bytes.copy_from_slice(self.memory.bytes(object, length)?);
        self.pop_objects(mark);
        outcome
    }

    /// The first bytes of a datum, as the program has left them.
    pub fn bytes_of(&self, datum: Symbol, length: u64) -> Result<&[u8], Fault> {
        Ok(self.memory.bytes(self.image.address_of(datum), length)?)
    }

    /// Runs the constructors, `main` and what runs at exit, and gives the exit status.
    pub fn run_main(&mut self, arguments: &[&[u8]]) -> Result<i32, Fault> {
        let status = match self.start(arguments) {
            Err(Cause::Exit(status)) | Ok(status) => self.finish(status),
            Err(cause) => Err(cause),
        };
        status.or_else(|cause| match cause {
            Cause::Exit(status) | Cause::ExitAtOnce(status) => Ok(status),
            _ => Err(self.locate(cause)),
        })
    }

    fn start(&mut self, arguments: &[&[u8]]) -> Outcome<i32> {
        let module = self.module;
        let main = module.find("main").and_then(|main| Some((main, module[main].function()?)));
        let (main, Function { signature, .. }) =
            main.ok_or_else(|| Cause::Unsupported("there is no function @main".into()))?;
        let expected = [Type::I32, Type::PTR, Type::PTR];
        let taken = expected.get(..signature.params.len()).map(|types| types.iter().copied());
        if taken.is_none_or(|types| !types.eq(signature.params.iter().map(|param| param.ty))) {
            let cause = "@main must take nothing, (i32, ptr) or (i32, ptr, ptr)";
            return Err(Cause::Unsupported(cause.into()));
        }
        let mut pointers = Vec::new();
        for argument in arguments {
            pointers.extend(self.memory.add_static(&[argument, &[0][..]].concat())?.to_le_bytes());
        }
        let list = self.memory.add_static(&[&pointers, &[0; 8][..]].concat())?;
        let no_environment = list + pointers.len() as u64;
        for constructor in by_priority(&module.constructors).into_iter().rev() {
            self.run_procedure(self.image.address_of(constructor))?;
        }
        let words = [arguments.len() as u64, list, no_environment];
        self.run(self.image.address_of(main), signature, &words[..signature.params.len()])?;
        Ok(self.result.first().map_or(0, |&status| status as i32))
    }

    /// Runs the functions given to `atexit`, and then the destructors.
    fn finish(&mut self, status: i32) -> Outcome<i32> {
        while let Some(handler) = self.library.exit_handlers.pop() {
            self.run_procedure(handler)?;
        }
        for destructor in by_priority(&self.module.destructors) {
            self.run_procedure(self.image.address_of(destructor))?;
        }
        Ok(status)
    }

    fn run_procedure(&mut self, address: u64) -> Outcome {
        self.run(address, &Signature::new([Type::VOID; 0], Type::VOID), &[])
    }

    /// Makes a call from outside. The stack of a program that has called `exit` stays readable.
    fn run(&mut self, address: u64, signature: &Signature, arguments: &[u64]) -> Outcome {
        self.frames.clear();
        self.call(address, signature, arguments)?;
        while !self.frames.is_empty() {
            self.step()?;
        }
        Ok(())
    }

    fn locate(&self, cause: Cause) -> Fault {
        let position =
            self.frames.last().and_then(|frame| frame.code.function.position(frame.current()));
        Fault::new(
            cause,
            position,
            self.frames.iter().rev().map(|frame| frame.describe(self.module)),
        )
    }
}

/// The functions in the order in which destructors run, which is the reverse of constructors'.
fn by_priority(initializers: &[Initializer]) -> Vec<Symbol> {
    let mut sorted: Vec<_> = initializers.iter().rev().collect();
    sorted.sort_by_key(|initializer| Reverse(initializer.priority));
    sorted.into_iter().map(|initializer| initializer.function).collect()
}
