//! A function made ready to run: each value that it uses has a place in its frame's registers.

use super::image::Image;
use crate::analysis::FlowGraph;
use crate::ir::*;
use crate::lanes;
use cranelift_entity::SecondaryMap;
use std::collections::BTreeMap;
use std::ops::Range;

pub struct Code<'a> {
    pub name: &'a str,
    pub address: u64,
    pub function: &'a Function,
    /// What the registers of a new frame hold: the constants, and zeros.
    pub registers: Vec<u64>,
    /// The slots that are in use, each with the registers that hold its address.
    pub slots: BTreeMap<Slot, Vec<usize>>,
    places: SecondaryMap<Value, Option<Range<usize>>>,
}

impl<'a> Code<'a> {
    pub fn new(
        name: &'a str,
        address: u64,
        function: &'a Function,
        types: &Types,
        image: &Image,
    ) -> Code<'a> {
        let (registers, slots, places) = Default::default();
        let mut code = Code { name, address, function, registers, slots, places };
        let mut flow = FlowGraph::default();
        flow.compute(function);
        for &block in flow.order() {
            for &value in function.params(block).iter().chain(function.insts(block)) {
                code.place(value, types, image);
                function.for_each_use(value, |used| code.place(used, types, image));
            }
        }
        code
    }

    fn place(&mut self, value: Value, types: &Types, image: &Image) {
        if self.places[value].is_some() {
            return;
        }
        let (inst, start) = (&self.function[value], self.registers.len());
        let end = start + types.words(inst.ty).len();
        match inst.op {
            Op::Iconst | Op::Fconst => {
                self.registers.extend(super::step::split(crate::soft_float::constant_bits(inst)));
            }
            Op::Vconst => {
                self.registers.extend([lanes::splat(inst.ty, inst.bits() as u128) as u64; 2]);
            }
            Op::SymbolAddress => self.registers.push(image.address_of(inst.symbol())),
            Op::SlotAddress => self.slots.entry(inst.slot()).or_default().push(start),
            _ => {}
        }
        self.registers.resize(end, 0);
        self.places[value] = Some(start..end);
    }

    /// Where a value lies, in a frame whose registers start at `base`.
    #[inline]
    pub fn place_of(&self, value: Value, base: usize) -> Range<usize> {
        let place = self.places[value].as_ref().expect("a reachable block uses it");
        base + place.start..base + place.end
    }
}
