//! Finds which slots can be promoted, and divides each into fields.
//!
//! One walk follows slots' addresses through constant offsets and nil checks. Any use of one other
//! than a plain access inside the slot lets the slot escape. Accesses of one *shape* (slot, offset
//! and type) tend to repeat, so only the shapes are sorted to find what overlaps.

use super::{Part, copies, integer_of_size};
use crate::analysis::Dominators;
use crate::ir::*;
use crate::passes::reset;
use cranelift_entity::EntityRef;

/// The absent index.
const NONE: u32 = u32::MAX;

/// A byte of a slot, or its end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub slot: u32,
    pub offset: u32,
}

#[derive(Clone, Copy)]
struct Shape {
    place: Place,
    ty: Type,
    field: u32,
}

/// A load or a store of a slot.
pub(super) struct Access {
    pub inst: Value,
    block: Block,
    shape: u32,
    is_store: bool,
}

/// Bytes of a slot that become one variable.
pub(super) struct Field {
    pub ty: Type,
    /// False if every read follows a write in its own block, or the only writes dominate every read.
    pub may_need_params: bool,
    pub start: Place,
    /// The first block that writes it.
    home: Option<Block>,
    is_read_on_entry: bool,
    has_rival_definitions: bool,
    last_visit: u32,
}

/// What one block does with one field.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub block: Block,
    /// Whether it reads what the field held when the block began.
    pub reads_first: bool,
    pub writes: bool,
    previous: u32,
}

#[derive(Clone, Copy)]
struct SlotState {
    escapes: bool,
    last_shape: u32,
}

#[derive(Default)]
pub(super) struct Survey {
    /// In the dominator tree's preorder.
    pub accesses: Vec<Access>,
    /// The small copies and fills that touch a slot, with their blocks, in the same order.
    pub copies: Vec<(Block, Value)>,
    pub fields: Vec<Field>,
    /// Where each value points, if its slot is not `NONE`.
    places: Vec<Place>,
    slots: Vec<SlotState>,
    escaped_count: usize,
    shapes: Vec<Shape>,
    /// The numbers of the shapes in slots that do not escape, by place.
    sorted_shapes: Vec<u32>,
    visits: Vec<Visit>,
}

impl Survey {
    /// Finds the accesses, the copies and the slots that escape.
    pub fn walk(&mut self, function: &Function, dominators: &Dominators) {
        self.places.clear();
        self.places.extend(function.values.values().map(|inst| Place {
            slot: if inst.op == Op::SlotAddress { inst.fields()[0] } else { NONE },
            offset: 0,
        }));
        reset(
            &mut self.slots,
            function.slots.len(),
            SlotState { escapes: false, last_shape: NONE },
        );
        self.accesses.clear();
        self.copies.clear();
        self.shapes.clear();
        self.escaped_count = 0;
        for &block in dominators.preorder() {
            if self.escaped_count == self.slots.len() {
                break;
            }
            for &value in function.insts(block) {
                self.visit(function, block, value);
            }
        }
        let Survey { shapes, slots, sorted_shapes, .. } = self;
        sorted_shapes.clear();
        let stays = |&shape: &u32| !slots[shapes[shape as usize].place.slot as usize].escapes;
        sorted_shapes.extend((0..shapes.len() as u32).filter(stays));
        sorted_shapes.sort_unstable_by_key(|&shape| (shapes[shape as usize].place, shape));
    }

    /// Where in a slot a value points.
    #[inline]
    pub fn place(&self, value: Value) -> Option<Place> {
        self.places.get(value.index()).copied().filter(|place| place.slot != NONE)
    }

    /// As [`place`](Self::place), if that slot does not escape.
    pub fn private_place(&self, value: Value) -> Option<Place> {
        self.place(value).filter(|place| !self.slots[place.slot as usize].escapes)
    }

    /// The offset and type of the first access that starts at `place` or later in the same slot.
    pub fn next_access(&self, place: Place) -> Option<(u32, Type)> {
        let shape = |&number: &u32| self.shapes[number as usize];
        let index = self.sorted_shapes.partition_point(|number| shape(number).place < place);
        let next = self.sorted_shapes.get(index).map(shape)?;
        (next.place.slot == place.slot).then_some((next.place.offset, next.ty))
    }

    #[inline]
    fn escape(&mut self, value: Value) {
        if let Some(place) = self.place(value) {
            let escapes = &mut self.slots[place.slot as usize].escapes;
            self.escaped_count += usize::from(!std::mem::replace(escapes, true));
        }
    }

    #[inline]
    fn visit(&mut self, function: &Function, block: Block, value: Value) {
        let inst = &function[value];
        let [x, y, _] = inst.padded_args(value);
        let [x, y] = [self.places[x.index()].slot, self.places[y.index()].slot];
        if (x == NONE) & (y == NONE) & !inst.op.may_use_many() {
            return;
        }
        // The place `bytes` further on, if that is still in the slot.
        let advance = |place: Place, bytes: i64| {
            let offset = u32::try_from(bytes.checked_add(place.offset.into())?).ok()?;
            (offset <= function.slots[Slot::from_u32(place.slot)].size)
                .then_some(Place { offset, ..place })
        };
        match inst.op {
            Op::Load | Op::Store => {
                let is_store = inst.op == Op::Store;
                if is_store {
                    self.escape(inst.arg(1));
                }
                let Some(place) = self.place(inst.arg(0)) else { return };
                let ty = if is_store { function[inst.arg(1)].ty } else { inst.ty };
                let is_plain = !ty.is_compound() && !inst.marks.contains(Marks::VOLATILE);
                if !is_plain || advance(place, ty.bytes().into()).is_none() {
                    return self.escape(inst.arg(0));
                }
                let shape = self.shape(place, ty);
                self.accesses.push(Access { inst: value, block, shape, is_store });
            }
            Op::Offset => {
                let Some(base) = self.place(inst.arg(0)) else { return };
                match function[inst.arg(1)].as_int().and_then(|bytes| advance(base, bytes)) {
                    Some(place) => self.places[value.index()] = place,
                    None => self.escape(inst.arg(0)),
                }
            }
            Op::Bind => {}
            Op::Nilcheck => self.places[value.index()] = self.places[inst.arg(0).index()],
            Op::MemCopy | Op::MemFill => {
                let length = copies::small_length(function, inst);
                let mut touches_slot = false;
                for &address in &inst.args()[..2] {
                    let end = |place| advance(place, length?.into());
                    match self.place(address).and_then(end) {
                        Some(_) => touches_slot = true,
                        None => self.escape(address),
                    }
                }
                if touches_slot {
                    self.copies.push((block, value));
                }
            }
            op if op.has_list() | op.has_edges() => {
                function.for_each_use(value, |used| self.escape(used));
            }
            _ => inst.padded_args(value).into_iter().for_each(|used| self.escape(used)),
        }
    }

    fn shape(&mut self, place: Place, ty: Type) -> u32 {
        let last = &mut self.slots[place.slot as usize].last_shape;
        if self.shapes.get(*last as usize).is_none_or(|last| (last.place, last.ty) != (place, ty)) {
            *last = self.shapes.len() as u32;
            self.shapes.push(Shape { place, ty, field: NONE });
        }
        *last
    }

    /// Makes a field of each cluster of overlapping accesses that has the size of a register.
    pub fn form_fields(&mut self, dominators: &Dominators) {
        self.fields.clear();
        let mut rest = self.sorted_shapes.as_slice();
        while let Some(&first) = rest.first() {
            let Shape { place: start, mut ty, .. } = self.shapes[first as usize];
            let (mut end, mut count, mut is_uniform) = (start.offset + ty.bytes(), 0, true);
            for shape in rest.iter().map(|&number| self.shapes[number as usize]) {
                if shape.place.slot != start.slot || shape.place.offset >= end {
                    break;
                }
                end = end.max(shape.place.offset + shape.ty.bytes());
                is_uniform &= (shape.place, shape.ty) == (start, ty);
                count += 1;
            }
            let (cluster, size) = (rest.split_off(..count).unwrap_or_default(), end - start.offset);
            let is_vector = |&number: &u32| self.shapes[number as usize].ty.is_vector();
            let is_one_vector = size == 16 && cluster.iter().all(is_vector);
            if !matches!(size, 1 | 2 | 4 | 8) && !is_one_vector {
                continue;
            }
            if !is_uniform && !is_one_vector {
                ty = integer_of_size(size);
            }
            for &number in cluster {
                self.shapes[number as usize].field = self.fields.len() as u32;
            }
            self.fields.push(Field {
                ty,
                may_need_params: false,
                start,
                home: None,
                is_read_on_entry: false,
                has_rival_definitions: false,
                last_visit: NONE,
            });
        }
        self.record_visits(dominators);
    }

    fn record_visits(&mut self, dominators: &Dominators) {
        self.visits.clear();
        for &Access { block, shape, is_store, .. } in &self.accesses {
            let shape = self.shapes[shape as usize];
            let Some(field) = self.fields.get_mut(shape.field as usize) else { continue };
            if self.visits.get(field.last_visit as usize).is_none_or(|last| last.block != block) {
                // A write of a part keeps the rest, and so reads the field.
                let reads_first = !is_store || shape.ty.bytes() < field.ty.bytes();
                let previous = std::mem::replace(&mut field.last_visit, self.visits.len() as u32);
                self.visits.push(Visit { block, reads_first, writes: false, previous });
                if reads_first {
                    field.is_read_on_entry = true;
                    field.has_rival_definitions |=
                        field.home.is_none_or(|home| !dominators.dominates(home, block));
                }
            }
            if is_store {
                self.visits[field.last_visit as usize].writes = true;
                field.has_rival_definitions |= *field.home.get_or_insert(block) != block;
            }
            field.may_need_params = field.is_read_on_entry && field.has_rival_definitions;
        }
    }

    /// The blocks that touch a field, in reverse preorder.
    pub fn visits(&self, field: &Field) -> impl Iterator<Item = Visit> + Clone {
        let visit = |number: u32| self.visits.get(number as usize).copied();
        std::iter::successors(visit(field.last_visit), move |later| visit(later.previous))
    }

    /// The field that an access touches, and where, unless those bytes stay in memory.
    #[inline]
    pub fn part_of_field(&self, access: &Access) -> Option<(u32, Part)> {
        let Shape { place, ty, field } = self.shapes[access.shape as usize];
        let start = self.fields.get(field as usize)?.start.offset;
        Some((field, Part { offset: place.offset - start, ty }))
    }
}
