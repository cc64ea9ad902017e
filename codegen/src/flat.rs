//! Links a module into one run of memory at a known address: code, then constants, then data.
//!
//! Whatever the module imports may lie at any distance. Its code reaches such a symbol through a cell
//! among the constants, and calls it through a stub after the code.

use crate::image::{Field, Image, Place, Referent, Relocation, Section};
use crate::pipeline::image_for_memory;
use crate::worker::Worker;
use crate::{Error, Options};
use cranelift_entity::SecondaryMap;
use planish_arch::{Fixup, Route, STUB_SIZE};
use planish_ssa::{Module, Symbol};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A compiled module with the layout that it will have in memory. Offsets count from its start.
pub struct FlatImage<'a> {
    module: &'a Module,
    options: &'a Options,
    image: Image,
    /// The parts that are to be executable, read-only and writable. Each is whole pages.
    pub segments: [Range<usize>; 3],
    /// The alignment that its start needs.
    pub align: usize,
    section_starts: Vec<usize>,
    commons: SecondaryMap<Symbol, Option<usize>>,
    /// The offset of each symbol's cell and stub.
    detours: FxHashMap<(Symbol, Route), usize>,
}

fn segment_of(section: &Section) -> Result<usize, Error> {
    match (section.access.is_executable, section.access.is_writable) {
        (true, true) => Err(Error::new(format_args!(
            "the section `{}` is both code and writable",
            section.name
        ))),
        (true, false) => Ok(0),
        // Most functions have no other constants, and so need one page and not two.
        (false, false) if section.name == ".eh_frame" => Ok(0),
        (false, is_writable) => Ok(1 + usize::from(is_writable && !section.is_in(".data.rel.ro"))),
    }
}

fn fill<const N: usize>(field: &mut [u8], contents: [u8; N]) -> Option<()> {
    *field.first_chunk_mut()? = contents;
    Some(())
}

impl<'a> FlatImage<'a> {
    /// Compiles a module, and lays it out for pages of the given size.
    pub fn new(module: &'a Module, options: &'a Options, page: usize) -> Result<Self, Error> {
        Self::with_worker(module, options, page, &mut None)
    }

    pub(crate) fn with_worker(
        module: &'a Module,
        options: &'a Options,
        page: usize,
        warm: &mut Option<Worker>,
    ) -> Result<Self, Error> {
        if let Some(symbol) = module.symbols().values().find(|symbol| symbol.thread_local.is_some())
        {
            return Err(Error::in_symbol(
                symbol,
                "thread-local data is not supported in memory, only in object files",
            ));
        }
        let image = image_for_memory(module, options, warm)?;
        let mut flat = FlatImage {
            module,
            options,
            segments: Default::default(),
            align: page,
            section_starts: vec![0; image.sections.len()],
            commons: SecondaryMap::new(),
            detours: FxHashMap::default(),
            image,
        };
        let mut start = 0;
        for segment in 0..flat.segments.len() {
            let end = flat.lay_out(segment, start)?.next_multiple_of(page);
            (flat.segments[segment], start) = (start..end, end);
        }
        Ok(flat)
    }

    /// Places all that belongs in a segment, and yields where that ends.
    fn lay_out(&mut self, segment: usize, mut end: usize) -> Result<usize, Error> {
        let mut take = |size: u64, align: usize| {
            self.align = self.align.max(align);
            end = end.next_multiple_of(align) + size as usize;
            end - size as usize
        };
        for (section, start) in self.image.sections.iter().zip(&mut self.section_starts) {
            if section.access.is_loaded && segment_of(section)? == segment {
                // An unwinder reads the entries of `.eh_frame` up to a zero word.
                *start = take(section.size + 4, section.align as usize);
            }
        }
        let (route, size) = match segment {
            0 => (Route::Call, STUB_SIZE),
            1 => (Route::Cell, 8),
            _ => {
                for (symbol, own) in self.module.symbols() {
                    let common = own
                        .data()
                        .filter(|_| own.is_defined() && self.image.extents[symbol].is_none());
                    self.commons[symbol] = common.map(|data| take(data.size, own.align as usize));
                }
                return Ok(end);
            }
        };
        for relocation in self.image.sections.iter().flat_map(|section| &section.relocations) {
            if let Referent::Symbol(symbol) = relocation.target
                && relocation.field.route(self.image.machine) == route
                && (route == Route::Cell || self.image.extents[symbol].is_none())
            {
                self.detours.entry((symbol, route)).or_insert_with(|| take(size as u64, size));
            }
        }
        Ok(end)
    }

    /// How many bytes it takes.
    pub fn size(&self) -> usize {
        self.segments[2].end
    }

    /// Where a symbol lies, if the module defines it.
    pub fn offset_of(&self, symbol: Symbol) -> Option<usize> {
        self.image.extents[symbol].map(|extent| self.offset(extent.start)).or(self.commons[symbol])
    }

    fn offset(&self, place: Place) -> usize {
        self.section_starts[place.section] + place.offset as usize
    }

    /// Where a section lies, if there is one of that name.
    pub fn section(&self, name: &str) -> Option<Range<usize>> {
        let index = self.image.sections.iter().position(|section| section.name == name)?;
        Some(
            self.section_starts[index]
                ..self.section_starts[index] + self.image.sections[index].size as usize,
        )
    }

    /// Fills zeroed `memory`, which will be at `base`. `resolve` gives the addresses of imports.
    pub fn link(
        &self,
        memory: &mut [u8],
        base: u64,
        mut resolve: impl FnMut(&str) -> Option<u64>,
    ) -> Result<(), Error> {
        let (rules, toc) = (&self.image.machine.link, base + self.segments[1].start as u64);
        let mut imports = FxHashMap::default();
        let mut address_of = |symbol| match self.offset_of(self.own_namesake(symbol)) {
            Some(offset) => Ok(base + offset as u64),
            None => {
                imports.entry(symbol).or_insert_with(|| self.import(symbol, &mut resolve)).clone()
            }
        };
        for (&(symbol, route), &offset) in &self.detours {
            let address = address_of(symbol)?;
            let bytes = if route == Route::Cell {
                address.to_le_bytes().into()
            } else {
                (rules.stub)(address)
            };
            memory[offset..][..bytes.len()].copy_from_slice(&bytes);
        }
        let sections = self.image.sections.iter().zip(&self.section_starts);
        for (section, &start) in sections.filter(|(section, _)| section.access.is_loaded) {
            memory[start..][..section.bytes.len()].copy_from_slice(&section.bytes);
            let mut previous_distance = 0;
            for &Relocation { offset, field, target, addend } in &section.relocations {
                let (offset, route) = (start + offset as usize, field.route(self.image.machine));
                let (address, is_stub) = match target {
                    Referent::Symbol(symbol) => match self.detours.get(&(symbol, route)) {
                        Some(&detour) => (base + detour as u64, route == Route::Call),
                        None => (address_of(symbol)?, false),
                    },
                    Referent::Place(place) | Referent::Instruction(place) => {
                        (base + self.offset(place) as u64, false)
                    }
                    Referent::Linker(_) => (toc, false),
                };
                let (place, address) = (base + offset as u64, address.wrapping_add_signed(addend));
                let distance = address.wrapping_sub(place) as i64;
                let bytes = &mut memory[offset..];
                match field {
                    Field::Instruction(kind) => {
                        let fixup =
                            Fixup { kind, place, target: address, is_stub, toc, previous_distance };
                        (rules.patch)(bytes, fixup)
                    }
                    Field::Address => fill(bytes, address.to_le_bytes()),
                    Field::Distance64 => fill(bytes, distance.to_le_bytes()),
                    Field::Distance32 => i32::try_from(distance)
                        .ok()
                        .and_then(|near| fill(bytes, near.to_le_bytes())),
                    Field::SectionOffset | Field::ImageOffset => {
                        unreachable!("nothing that is loaded on Linux has these")
                    }
                }
                .ok_or_else(|| self.out_of_reach(target))?;
                previous_distance = distance;
            }
        }
        Ok(())
    }

    fn name(&self, symbol: Symbol) -> &str {
        self.options.name_of(self.module, symbol)
    }

    /// For a routine, the module's external symbol of its name if there is one.
    fn own_namesake(&self, symbol: Symbol) -> Symbol {
        let is_routine = !self.module.symbols().is_valid(symbol);
        let namesake = is_routine.then(|| self.module.find(self.name(symbol))).flatten();
        namesake.filter(|&own| !self.module[own].is_internal()).unwrap_or(symbol)
    }

    /// The address of what the module does not define.
    fn import(
        &self,
        symbol: Symbol,
        resolve: &mut impl FnMut(&str) -> Option<u64>,
    ) -> Result<u64, Error> {
        let name = self.name(symbol);
        let may_be_nil = self.module.symbols().get(symbol).is_some_and(|own| own.may_be_nil());
        let address = resolve(name).or(may_be_nil.then_some(0));
        address.ok_or_else(|| Error::new(format_args!("nothing defines @{name}")))
    }

    fn out_of_reach(&self, target: Referent) -> Error {
        match target {
            Referent::Symbol(symbol) => {
                Error::new(format_args!("@{} is too far away to be reached so", self.name(symbol)))
            }
            _ => Error::new("the module is too large to reach all of itself"),
        }
    }
}
