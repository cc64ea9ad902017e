//! Does the work of a linker: gives each symbol an address, and lays data out in memory.

use super::code::Code;
use super::fault::{Cause, Outcome};
use super::library::{self, Builtin};
use super::memory::{Kind, Memory, missing};
use crate::ir::*;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// What a call of some address runs.
#[derive(Clone)]
pub enum Callee<'a> {
    Code(Rc<Code<'a>>),
    Builtin(Builtin),
}

enum Entry<'a> {
    /// A function that has not been called yet.
    Function(&'a str, &'a Function),
    Ready(Callee<'a>),
    Missing(&'a str),
}

#[derive(Default)]
pub struct Image<'a> {
    addresses: SecondaryMap<Symbol, u64>,
    entries: FxHashMap<u64, Entry<'a>>,
}

impl<'a> Image<'a> {
    pub fn load(
        module: &'a Module,
        library: &library::State,
        memory: &mut Memory,
    ) -> Outcome<Self> {
        let mut image = Image::default();
        for (symbol, own) in module.symbols() {
            image.addresses[symbol] = image.place(own, library, memory)?;
        }
        for (symbol, own) in module.symbols() {
            if let Definition::Alias { target, offset } = own.definition {
                image.addresses[symbol] = image.addresses[target] + offset;
            }
        }
        for (symbol, own) in module.symbols() {
            if let Some(data) = own.data() {
                image.fill(image.addresses[symbol], data, memory)?;
            }
        }
        Ok(image)
    }

    fn place(
        &mut self,
        own: &'a SymbolData,
        library: &library::State,
        memory: &mut Memory,
    ) -> Outcome<u64> {
        let (name, align) = (own.name(), own.align.into());
        let (kind, entry) = match &own.definition {
            Definition::Data(data) => return memory.add(Kind::Mutable, data.size, align),
            Definition::Alias { .. } | Definition::Removed => return Ok(0),
            Definition::Label { .. } => return memory.add(Kind::Code, 0, 1),
            Definition::Function(function) => (Kind::Code, Entry::Function(name, function)),
            Definition::Import => {
                if let Some(address) = library.variable(name) {
                    return Ok(address);
                } else if let Some(builtin) = library::builtin(name) {
                    (Kind::Code, Entry::Ready(Callee::Builtin(builtin)))
                } else if let Some(function) = library::function(name) {
                    (Kind::Code, Entry::Function(name, function))
                } else if own.may_be_nil() {
                    return Ok(0);
                } else {
                    (Kind::Missing(name.into()), Entry::Missing(name))
                }
            }
        };
        let address = memory.add(kind, 0, align)?;
        self.entries.insert(address, entry);
        Ok(address)
    }

    fn fill(&self, address: u64, data: &Data, memory: &mut Memory) -> Outcome {
        memory.write(address, &data.bytes)?;
        for &Reference { offset, size, target, addend, minus } in &data.references {
            let base = minus.map_or(0, |minus| self.addresses[minus]);
            let word = self.addresses[target].wrapping_add_signed(addend).wrapping_sub(base);
            if size == 4 && i32::try_from(word as i64).is_err() {
                return Err(Cause::Limit("a difference of addresses does not fit 4 bytes".into()));
            }
            memory.store(address + offset, size.into(), word)?;
        }
        if !data.mutable {
            memory.protect(address);
        }
        Ok(())
    }

    pub fn address_of(&self, symbol: Symbol) -> u64 {
        self.addresses[symbol]
    }

    pub fn callee(&mut self, address: u64, types: &Types) -> Outcome<Callee<'a>> {
        match self.entries.get(&address) {
            Some(Entry::Ready(callee)) => Ok(callee.clone()),
            Some(&Entry::Function(name, function)) => {
                let callee = Callee::Code(Rc::new(Code::new(name, address, function, types, self)));
                self.entries.insert(address, Entry::Ready(callee.clone()));
                Ok(callee)
            }
            Some(Entry::Missing(name)) => Err(missing(name)),
            None if address == 0 => Err(Cause::undefined("a call of nil")),
            None => Err(Cause::undefined("a call of something that is not a function")),
        }
    }
}
