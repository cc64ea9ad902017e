//! The contents of a global.

use crate::Symbol;
use crate::handles::{Owner, Refusal};
use planish_ssa::verify::MAX_DATA_SIZE;
use planish_ssa::{self as ir, Reference};

/// The contents of a global, part after part with no padding. Every target is little-endian.
///
/// ```
/// # use planish::{Data, Linkage, Module};
/// let module = Module::new();
/// let greeting = module.declare_global("greeting", Linkage::External)?;
/// let slice = Data::constant().address(module.string("hello"), 0).bytes(5i64.to_le_bytes());
/// module.define_global(greeting, slice)?;
/// # Ok::<(), planish::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Data {
    is_mutable: bool,
    parts: Vec<Part>,
}

#[derive(Clone, Debug)]
enum Part {
    Bytes(Vec<u8>),
    Zeros(u64),
    Address(Symbol, i64),
    Distance(Symbol, i32),
}

impl Data {
    /// Empty data that the program only reads.
    pub fn constant() -> Data {
        Data { is_mutable: false, parts: Vec::new() }
    }

    /// Empty data that the program may write.
    pub fn mutable() -> Data {
        Data { is_mutable: true, parts: Vec::new() }
    }

    /// Appends bytes.
    pub fn bytes(self, bytes: impl Into<Vec<u8>>) -> Data {
        self.with(Part::Bytes(bytes.into()))
    }

    /// Appends zeros. Mutable data that is all zeros takes no room in the object file.
    pub fn zeros(self, count: u64) -> Data {
        self.with(Part::Zeros(count))
    }

    /// Appends the eight bytes of the address that is `addend` past a function or a global.
    pub fn address(self, target: impl Into<Symbol>, addend: i64) -> Data {
        self.with(Part::Address(target.into(), addend))
    }

    /// Appends four bytes that hold the distance from this global's start to `target`, plus `addend`.
    pub fn distance(self, target: impl Into<Symbol>, addend: i32) -> Data {
        self.with(Part::Distance(target.into(), addend))
    }

    fn with(mut self, part: Part) -> Data {
        self.parts.push(part);
        self
    }

    pub(crate) fn open(self, module: Owner, holder: ir::Symbol) -> Result<ir::Data, Refusal> {
        let mut data = ir::Data::new(0, Vec::new(), self.is_mutable);
        for part in self.parts {
            let offset = data.size;
            let mut refer = |size: u8, target: Symbol, addend, minus| {
                let target = target.open(module)?;
                data.references.push(Reference { offset, size, target, addend, minus });
                Ok::<_, Refusal>(size.into())
            };
            data.size = offset.saturating_add(match &part {
                Part::Bytes(bytes) => bytes.len() as u64,
                Part::Zeros(count) => *count,
                Part::Address(target, addend) => refer(8, *target, *addend, None)?,
                Part::Distance(target, addend) => {
                    refer(4, *target, (*addend).into(), Some(holder))?
                }
            });
            if data.size > MAX_DATA_SIZE {
                return Err(format!("a module holds at most {MAX_DATA_SIZE} bytes of data"));
            }
            match part {
                Part::Bytes(bytes) if offset == 0 => data.bytes = bytes,
                Part::Bytes(bytes) => {
                    data.bytes.resize(offset as usize, 0);
                    data.bytes.extend(bytes);
                }
                _ => {}
            }
        }
        Ok(data)
    }
}
