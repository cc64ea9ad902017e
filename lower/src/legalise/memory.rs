//! Copies and fills: a few loads and stores if the length is a small constant, else a call.

use super::{Legaliser, Values};
use planish_ssa::*;
use smallvec::SmallVec;

/// The most stores that one copy or fill becomes.
const MAX_CHUNKS: usize = 8;
/// A machine that can copy or fill this many bytes at once has a rule for just that length.
const VECTOR_BYTES: u32 = 16;

#[derive(Clone, Copy)]
struct Chunk {
    offset: u32,
    bytes: u32,
}

impl Chunk {
    fn ty(self) -> Type {
        Type::int(8 * self.bytes).expect("a chunk's size is a power of two")
    }
}

type Chunks = SmallVec<[Chunk; MAX_CHUNKS]>;

/// Covers `length` bytes with chunks of at most `widest`, if few enough do.
fn chunks(length: i64, widest: u32, may_overlap: bool) -> Option<Chunks> {
    let length = u32::try_from(length).ok()?;
    let (mut chunks, mut done) = (Chunks::new(), 0);
    while done < length {
        if chunks.len() == MAX_CHUNKS {
            return None;
        }
        let left = (length - done).min(widest);
        let can_round_up = may_overlap && left.next_power_of_two() <= length;
        let bytes = if can_round_up { left.next_power_of_two() } else { 1 << left.ilog2() };
        let offset = done.min(length - bytes);
        chunks.push(Chunk { offset, bytes });
        done = offset + bytes;
    }
    Some(chunks)
}

impl Legaliser<'_, '_> {
    pub(super) fn load_at(&mut self, ty: Type, base: Value, offset: u32) -> Value {
        let address = self.field_address(base, offset.into());
        self.load(ty, address, Marks::NONE)
    }

    pub(super) fn store_at(&mut self, base: Value, offset: u32, value: Value) {
        let address = self.field_address(base, offset.into());
        self.store(address, value, Marks::NONE);
    }

    /// Reads up to 8 bytes, and no others, into the low end of an `i64`.
    pub(super) fn load_bytes(&mut self, base: Value, offset: u32, bytes: u32) -> Value {
        let parts = chunks(bytes.into(), 8, false)
            .unwrap_or_default()
            .into_iter()
            .map(|chunk| (self.load_at(chunk.ty(), base, offset + chunk.offset), chunk.offset));
        let parts: SmallVec<[_; 4]> = parts.collect();
        self.pack(&parts)
    }

    pub(super) fn copy_bytes(&mut self, to: Value, from: Value, size: u32, align: u32) {
        let length = self.constant(Type::I64, size.into());
        let copy = Inst::new(Op::MemCopy, Type::VOID, &[to, from, length]);
        self.bulk_memory(copy.with_marks(Marks::aligned(align.into())));
    }

    pub(super) fn bulk_memory(&mut self, inst: Inst) {
        let (to, source, length) = (inst.arg(0), inst.arg(1), inst.arg(2));
        let mut vector = inst;
        vector.args_mut()[2] = self.constant(Type::I64, VECTOR_BYTES.into());
        let is_fast = self.settings.machine.has_fast_unaligned_access;
        let widest = match is_fast {
            true if !self.settings.demands.avoids_float_registers && self.is_legal(&vector) => {
                VECTOR_BYTES
            }
            true => 8,
            false => inst.marks.alignment(),
        };
        let constant = self.inst(length).as_int().filter(|_| !inst.marks.contains(Marks::VOLATILE));
        let Some(chunks) = constant.and_then(|length| chunks(length, widest, is_fast)) else {
            let (routine, source) = match inst.op {
                Op::MemCopy => (Routine::Memcpy, source),
                Op::MemMove => (Routine::Memmove, source),
                _ => (Routine::Memset, self.spread(source, Type::I32)),
            };
            self.call_routine(routine, &[to, source, length]);
            return;
        };

        // The ranges of a move may overlap, so it reads everything before it writes.
        let moved = chunks.iter().filter(|_| inst.op == Op::MemMove);
        let moved: Values = moved.map(|&chunk| self.contents(&inst, chunk)).collect();
        for (index, &chunk) in chunks.iter().enumerate() {
            let address = self.field_address(to, chunk.offset.into());
            if chunk.bytes == VECTOR_BYTES {
                vector.args_mut()[0] = address;
                if inst.op == Op::MemCopy {
                    vector.args_mut()[1] = self.field_address(source, chunk.offset.into());
                }
                self.editor.emit(vector);
            } else {
                let contents = moved.get(index).copied();
                let contents = contents.unwrap_or_else(|| self.contents(&inst, chunk));
                self.store(address, contents, Marks::NONE);
            }
        }
    }

    /// What a copy, a move or a fill writes in a chunk.
    fn contents(&mut self, inst: &Inst, chunk: Chunk) -> Value {
        let ty = chunk.ty();
        match inst.op {
            Op::MemFill => self.spread(inst.arg(1), ty),
            _ => self.load_at(ty, inst.arg(1), chunk.offset),
        }
    }

    /// The integer of type `ty` whose every byte is `byte`.
    fn spread(&mut self, byte: Value, ty: Type) -> Value {
        const ONES: i64 = 0x0101_0101_0101_0101;
        match self.inst(byte).as_int() {
            _ if ty == Type::I8 => byte,
            Some(bits) => self.constant(ty, (bits & 0xff).wrapping_mul(ONES)),
            None => {
                let wide = self.convert(Op::Zext, ty, byte);
                self.binary_constant(Op::Mul, wide, ONES)
            }
        }
    }
}
