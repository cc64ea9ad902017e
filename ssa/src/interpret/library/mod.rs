//! A small C library, enough for programs that compute and print.
//!
//! It behaves as glibc does in the "C" locale, down to the names that glibc's headers expand to.
//! Functions that call back into the program are written in the IR, in `callbacks.pir`.

mod format;
mod math;
mod stdio;
mod stdlib;
mod string;

use super::fault::{Cause, Outcome};
use super::memory::Memory;
use super::step::{join, split};
use super::{Interpreter, Streams};
use crate::eval::evaluate;
use crate::ir::*;
use std::sync::LazyLock;

/// A function of the library. It takes and gives words, and may leave garbage in a narrow result.
pub type Builtin = fn(&mut Interpreter, Arguments) -> Outcome<u64>;

/// The first named arguments, zero-extended, with zeros for those that are missing.
pub type Arguments = [u64; 4];

pub struct State<'a> {
    streams: Streams<'a>,
    /// The variables `stdin`, `stdout` and `stderr`. Each is its own `FILE`, and points to itself.
    files: [u64; 3],
    errno: u64,
    /// The variables that point into the tables of `<ctype.h>`: classes, lower case, upper case.
    character_tables: [u64; 3],
    /// The unnamed arguments of the builtin that is running.
    unnamed: u64,
    pub exit_handlers: Vec<u64>,
}

impl<'a> State<'a> {
    pub fn new(streams: Streams<'a>, memory: &mut Memory) -> Outcome<State<'a>> {
        let mut files = [0; 3];
        for file in &mut files {
            *file = memory.add_static(&[0; 8])?;
            memory.store(*file, 8, *file)?;
        }
        let (errno, character_tables) = (memory.add_static(&[0; 4])?, string::add_tables(memory)?);
        Ok(State { streams, files, errno, character_tables, unnamed: 0, exit_handlers: Vec::new() })
    }

    /// The address of one of the library's variables.
    pub fn variable(&self, name: &str) -> Option<u64> {
        let index = ["stdin", "stdout", "stderr"].iter().position(|&known| known == name)?;
        Some(self.files[index])
    }
}

pub fn builtin(name: &str) -> Option<Builtin> {
    let headers = [stdio::builtin, stdlib::builtin, string::builtin, math::builtin];
    headers.iter().find_map(|header| header(name))
}

/// A function that is written in the IR. It uses no symbol and no aggregate, so it fits any module.
pub fn function(name: &str) -> Option<&'static Function> {
    static CALLBACKS: LazyLock<Module> = LazyLock::new(|| {
        crate::text::parse(include_str!("callbacks.pir")).expect("the library is valid IR")
    });
    CALLBACKS[CALLBACKS.find(name)?].function()
}

impl Interpreter<'_> {
    pub(super) fn call_builtin(
        &mut self,
        builtin: Builtin,
        signature: &Signature,
        words: &[u64],
    ) -> Outcome {
        let count = signature.variadic_after.map_or(signature.params.len(), |count| count as usize);
        let (named, unnamed) = signature.params.split_at(count);
        let length = named.iter().map(|param| self.module.types.words(param.ty).len()).sum();
        let mark = self.memory.mark();
        self.library.unnamed = self.push_unnamed(unnamed, &words[length..])?;
        let result = builtin(self, std::array::from_fn(|i| words.get(i).copied().unwrap_or(0)))?;
        self.pop_objects(mark);
        // After a `longjmp`, the call that takes the result is not the one with this signature.
        let ty =
            self.frames.last().map_or(Type::VOID, |call| call.code.function[call.current()].ty);
        let first = self.module.types.words(ty).first();
        self.deliver(first.map(|leaf| leaf.ty.unsigned(result as i64)).as_slice())
    }

    /// A `call_runtime`. A routine that stands in for an op on `i128` is that op.
    pub(super) fn call_routine(&mut self, inst: &Inst, words: &[u64]) -> Outcome {
        use Routine::*;
        let routine = inst.routine().expect("the verifier has checked it");
        let (name, signature) = (routine.name(), routine.signature());
        let op = match routine {
            SdivI128 => Op::Sdiv,
            UdivI128 => Op::Udiv,
            SremI128 => Op::Srem,
            UremI128 => Op::Urem,
            SintI128ToF32 | SintI128ToF64 => Op::SintToFloat,
            UintI128ToF32 | UintI128ToF64 => Op::UintToFloat,
            F32ToSintI128 | F64ToSintI128 => Op::FloatToSint,
            F32ToUintI128 | F64ToUintI128 => Op::FloatToUint,
            _ => {
                let builtin = builtin(name).ok_or_else(|| super::memory::missing(name))?;
                return self.call_builtin(builtin, signature, words);
            }
        };
        let args: Vec<u128> = words.chunks(2).map(join).collect();
        let result = evaluate(op, inst.ty, signature.params[0].ty, &args);
        self.deliver(&split(result.ok_or_else(|| Cause::undefined(format!("`{name}` by zero")))?))
    }
}
