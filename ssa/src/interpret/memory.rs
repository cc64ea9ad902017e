//! Memory as separate objects in a 64-bit address space.
//!
//! No address is used twice and a gap follows every object, so an access that is stale, or a
//! little out of bounds, finds no object. Pointers are plain numbers and carry no provenance.

use super::fault::{Cause, Outcome, define};
use std::collections::BTreeMap;

/// The most bytes in all live objects, each with its [`OVERHEAD`].
const MAX_SIZE: u64 = 1 << 31;
const OVERHEAD: u64 = 64;
const GAP: u64 = 256;
/// Far from nil and from any `i32`, so that neither passes for an address.
const FIRST_ADDRESS: u64 = 1 << 32;
/// What memory holds until it is written. It is not zero, which would hide a missing store.
const UNWRITTEN: u8 = 0xaa;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Mutable,
    Constant,
    Stack,
    Heap,
    /// A function or a label, which has an address and no bytes.
    Code,
    /// An import, of this name, that the library lacks.
    Missing(Box<str>),
}

struct Object {
    kind: Kind,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Memory {
    objects: BTreeMap<u64, Object>,
    /// How much of the address space has been given out, a multiple of 16.
    extent: u64,
    size: u64,
}

impl Memory {
    /// An address above every object so far and below every later one.
    pub fn mark(&mut self) -> u64 {
        self.extent += 16;
        FIRST_ADDRESS + self.extent - 16
    }

    /// Adds an object, whose `align` is a power of two. Only static ones start as zeros.
    pub fn add(&mut self, kind: Kind, size: u64, align: u64) -> Outcome<u64> {
        let start = self.extent.checked_next_multiple_of(align.max(16));
        let start = start.filter(|&start| start < 1 << 62 && align <= FIRST_ADDRESS);
        let is_room = size.saturating_add(self.size + OVERHEAD) <= MAX_SIZE;
        let Some(start) = start.filter(|_| is_room) else {
            return Err(Cause::Limit(format!("the program needs over {MAX_SIZE} bytes of memory")));
        };
        let fill = if matches!(kind, Kind::Stack | Kind::Heap) { UNWRITTEN } else { 0 };
        let object = Object { kind, bytes: vec![fill; size as usize] };
        self.objects.insert(FIRST_ADDRESS + start, object);
        self.extent = (start + size + GAP).next_multiple_of(16);
        self.size += size + OVERHEAD;
        Ok(FIRST_ADDRESS + start)
    }

    /// Adds a mutable object that holds these bytes.
    pub fn add_static(&mut self, bytes: &[u8]) -> Outcome<u64> {
        let address = self.add(Kind::Mutable, bytes.len() as u64, 1)?;
        self.write(address, bytes).map(|()| address)
    }

    /// Forbids further writes to the object that starts at `address`.
    pub fn protect(&mut self, address: u64) {
        self.objects.entry(address).and_modify(|object| object.kind = Kind::Constant);
    }

    /// The size of the object of this kind that starts at `address`, if there is one.
    pub fn size_of(&self, kind: Kind, address: u64) -> Option<u64> {
        let object = self.objects.get(&address).filter(|object| object.kind == kind);
        object.map(|object| object.bytes.len() as u64)
    }

    pub fn remove(&mut self, address: u64) {
        if let Some(object) = self.objects.remove(&address) {
            self.size -= object.bytes.len() as u64 + OVERHEAD;
        }
    }

    /// The bytes from `address` to the end of its object, of which there must be `length`.
    pub fn rest(&self, address: u64, length: u64) -> Outcome<&[u8]> {
        let nearest = self.objects.range(..=address).next_back();
        let rest = nearest.and_then(|(start, own)| own.bytes.get((address - start) as usize..));
        rest.filter(|rest| rest.len() as u64 >= length)
            .ok_or_else(|| self.invalid("read", address, length))
    }

    /// Any address will do for no bytes, here and in [`bytes_mut`](Self::bytes_mut).
    pub fn bytes(&self, address: u64, length: u64) -> Outcome<&[u8]> {
        if length == 0 { Ok(&[]) } else { Ok(&self.rest(address, length)?[..length as usize]) }
    }

    pub fn bytes_mut(&mut self, address: u64, length: u64) -> Outcome<&mut [u8]> {
        if length == 0 {
            return Ok(&mut []);
        }
        self.rest(address, length).map_err(|_| self.invalid("write", address, length))?;
        let (start, object) = self.objects.range_mut(..=address).next_back().expect("just read");
        define!(object.kind != Kind::Constant, else "a write to constant data");
        Ok(&mut object.bytes[(address - start) as usize..][..length as usize])
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Outcome {
        self.bytes_mut(address, bytes.len() as u64).map(|place| place.copy_from_slice(bytes))
    }

    /// Reads a number of at most eight bytes.
    pub fn load(&self, address: u64, size: u32) -> Outcome<u64> {
        let mut word = [0; 8];
        word[..size as usize].copy_from_slice(self.bytes(address, size.into())?);
        Ok(u64::from_le_bytes(word))
    }

    /// Writes the low bytes of a number.
    pub fn store(&mut self, address: u64, size: u32, word: u64) -> Outcome {
        self.write(address, &word.to_le_bytes()[..size as usize])
    }

    /// Copies between ranges that may overlap.
    pub fn copy(&mut self, to: u64, from: u64, length: u64) -> Outcome {
        let bytes = self.bytes(from, length)?.to_vec();
        self.write(to, &bytes)
    }

    /// Copies between ranges that must be the same or apart.
    pub fn copy_apart(&mut self, to: u64, from: u64, length: u64) -> Outcome {
        self.copy(to, from, length)?;
        define!(to == from || to.abs_diff(from) >= length, else "a copy between ranges that overlap");
        Ok(())
    }

    #[cold]
    fn invalid(&self, access: &str, address: u64, length: u64) -> Cause {
        let access = format!("a {length}-byte {access}");
        let reach = address.saturating_add(GAP / 2);
        let nearest = self.objects.range(..=reach).next_back().map(|(&start, object)| {
            (address.wrapping_sub(start) as i64, object.bytes.len() as i64, &object.kind)
        });
        Cause::Undefined(
            match nearest.filter(|(offset, size, _)| *offset < size + GAP as i64 / 2) {
                Some((_, _, Kind::Missing(name))) => return missing(name),
                Some((_, _, Kind::Code)) => format!("{access} of code"),
                Some((offset, size, _)) => {
                    format!("{access} at offset {offset} of an object of {size} bytes")
                }
                None if address == 0 => format!("{access} at nil"),
                None if address < FIRST_ADDRESS => format!("{access} at nil + {address}"),
                None => format!("{access} outside every live object"),
            },
        )
    }
}

/// The program has used an import that the library lacks.
pub fn missing(name: &str) -> Cause {
    Cause::Unsupported(format!("the interpreter does not provide @{}", name.escape_debug()))
}
