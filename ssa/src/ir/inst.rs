//! The 16-byte instruction. The op table says what its three fields hold.

use super::*;
use cranelift_entity::EntityRef;
use std::hint::select_unpredictable;

/// An instruction, a block parameter or a constant.
///
/// Unused fields are zero, so two instructions without lists compute the same thing when their
/// op, type and [`fields`](Self::fields) are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// What the front end promised or demanded of it.
    pub marks: Marks,
    /// The type of what it yields.
    pub ty: Type,
    /// Held as values so that the leading ones can be lent as a slice.
    fields: [Value; 3],
}

const _: () = assert!(size_of::<Inst>() == 16);

impl Inst {
    /// An instruction with these leading value operands, of which there are at most three.
    #[inline]
    pub fn new(op: Op, ty: Type, args: &[Value]) -> Inst {
        let field = |index| args.get(index).copied().unwrap_or(Value::from_bits(0));
        Inst { op, marks: Marks::NONE, ty, fields: [field(0), field(1), field(2)] }
    }

    /// An instruction from its raw [`fields`](Self::fields).
    #[inline]
    pub fn from_fields(op: Op, ty: Type, fields: [u32; 3]) -> Inst {
        Inst { op, marks: Marks::NONE, ty, fields: fields.map(Value::from_bits) }
    }

    /// The constant of this type with these bits, which for a float are its IEEE encoding, or for a wide
    /// one that of an equal `f64`. A vector has them in every lane.
    #[inline]
    pub fn constant(ty: Type, bits: i64) -> Inst {
        let scalar = if ty.is_float() { Op::Fconst } else { Op::Iconst };
        Inst::new(if ty.is_vector() { Op::Vconst } else { scalar }, ty, &[])
            .with_bits(ty.wrap(bits))
    }

    /// This with its [`bits`](Self::bits) set.
    #[inline]
    pub(crate) fn with_bits(self, bits: i64) -> Inst {
        Inst { fields: [bits as u32, (bits >> 32) as u32, 0].map(Value::from_bits), ..self }
    }

    /// This with its [`immediate`](Self::immediate) set.
    #[inline]
    pub fn with_immediate(mut self, immediate: u32) -> Inst {
        self.fields[self.op.value_count().min(2)] = Value::from_bits(immediate);
        self
    }

    /// This with its [`list`](Self::list) set.
    #[inline]
    pub fn with_list(mut self, list: List) -> Inst {
        self.fields[2] = Value::from_bits(list.as_u32());
        self
    }

    /// This with its [`edges`](Self::edges) set.
    #[inline]
    pub fn with_edges(mut self, edges: Edges) -> Inst {
        self.fields[1] = Value::from_bits(edges.start);
        self.fields[2] = Value::from_bits(edges.end);
        self
    }

    /// This with its marks replaced.
    #[inline]
    pub fn with_marks(self, marks: Marks) -> Inst {
        Inst { marks, ..self }
    }

    /// The three fields as plain numbers.
    #[inline]
    pub fn fields(&self) -> [u32; 3] {
        self.fields.map(Value::as_bits)
    }

    /// The operands that are single values.
    #[inline]
    pub fn args(&self) -> &[Value] {
        &self.fields[..self.op.value_count()]
    }

    /// The operands that are single values, to change.
    #[inline]
    pub fn args_mut(&mut self) -> &mut [Value] {
        &mut self.fields[..self.op.value_count()]
    }

    /// The [`args`](Self::args), padded with `filler`. A hot loop that can treat the filler as an
    /// operand saves a branch on their number, which no processor predicts.
    #[inline]
    pub fn padded_args(&self, filler: Value) -> [Value; 3] {
        let count = self.op.value_count();
        std::array::from_fn(|index| select_unpredictable(index < count, self.fields[index], filler))
    }

    /// Replaces the [`args`](Self::args), and ignores the padding.
    #[inline]
    pub fn set_padded_args(&mut self, args: [Value; 3]) {
        let count = self.op.value_count();
        for (index, field) in self.fields.iter_mut().enumerate() {
            *field = select_unpredictable(index < count, args[index], *field);
        }
    }

    /// One of the [`args`](Self::args), for a caller that knows the op.
    #[inline]
    pub fn arg(&self, index: usize) -> Value {
        debug_assert!(index < self.op.value_count());
        self.fields[index]
    }

    /// The 32-bit operand that follows the values: a number, an alias class, a code or a handle.
    #[inline]
    pub fn immediate(&self) -> u32 {
        self.fields[self.op.value_count()].as_bits()
    }

    /// The bits of an `iconst`, `fconst` or `vconst`, as [`Type::wrap`] leaves them.
    #[inline]
    pub fn bits(&self) -> i64 {
        let [low, high, _] = self.fields();
        i64::from(high as i32) << 32 | i64::from(low)
    }

    /// The value of an `iconst`.
    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        (self.op == Op::Iconst).then(|| self.bits())
    }

    /// The immediate, as a symbol.
    #[inline]
    pub fn symbol(&self) -> Symbol {
        Symbol::from_bits(self.immediate())
    }

    /// The immediate, as a slot.
    #[inline]
    pub fn slot(&self) -> Slot {
        Slot::from_bits(self.immediate())
    }

    /// The immediate, as a signature.
    #[inline]
    pub fn signature(&self) -> SignatureId {
        SignatureId::from_bits(self.immediate())
    }

    /// The immediate, as a piece of inline assembly.
    pub fn assembly(&self) -> AssemblyId {
        AssemblyId::from_bits(self.immediate())
    }

    /// The immediate, as a variable.
    #[inline]
    pub fn variable(&self) -> Variable {
        Variable::from_bits(self.immediate())
    }

    /// The code with which a check or a `trap` stops the program.
    #[inline]
    pub fn trap_code(&self) -> TrapCode {
        match self.op {
            Op::Sdiv | Op::Udiv | Op::Srem | Op::Urem => TrapCode::DIVISION,
            _ => TrapCode(self.immediate()),
        }
    }

    /// Whether this is a check or a `trap`.
    #[inline]
    pub fn may_trap(&self) -> bool {
        self.op.effect() == Effect::Check || self.op == Op::Trap
    }

    /// Whether this only says where a variable is.
    #[inline]
    pub fn is_marker(&self) -> bool {
        matches!(self.op, Op::Bind | Op::Unbind)
    }

    /// The immediate, as a runtime routine, if it names one.
    pub fn routine(&self) -> Option<Routine> {
        Routine::ALL.get(self.immediate() as usize).copied()
    }

    /// The list of operands, if the op has one.
    #[inline]
    pub fn list(&self) -> Option<List> {
        self.op.has_list().then(|| List::from_bits(self.fields[2].as_bits()))
    }

    /// The edges, of which only a terminator has any.
    #[inline]
    pub fn edges(&self) -> Edges {
        let [_, start, end] = self.fields();
        if self.op.has_edges() { Edges { start, end } } else { Edges::default() }
    }

    /// Whether this is a constant, and so lies in no block.
    #[inline]
    pub fn is_constant(&self) -> bool {
        self.op.effect() == Effect::Constant
    }

    /// Whether this must run although nothing uses its value.
    #[inline]
    pub fn is_observable(&self) -> bool {
        self.op.effect().is_observable() | self.marks.contains(Marks::VOLATILE)
    }
}

/// The edges of one terminator, which are numbered consecutively.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Edges {
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Edges {
    /// Each edge in order.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Edge> + ExactSizeIterator + Clone {
        (self.start..self.end).map(Edge::from_bits)
    }

    /// The edge at this place.
    #[inline]
    pub fn at(self, index: usize) -> Edge {
        debug_assert!(index < self.len());
        Edge::new(self.start as usize + index)
    }

    /// How many there are.
    #[inline]
    pub fn len(self) -> usize {
        self.iter().len()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Just this edge.
    pub fn single(edge: Edge) -> Edges {
        Edges { start: edge.as_u32(), end: edge.as_u32() + 1 }
    }
}

/// Promises and demands on an instruction. The op's traits say which it may carry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks(u8);

impl Marks {
    /// No marks.
    pub const NONE: Marks = Marks(0);
    /// The access happens exactly as written.
    pub const VOLATILE: Marks = Marks(1);
    /// The pointer that it yields is not nil.
    pub const NON_NIL: Marks = Marks(2);
    /// The offset stays within the object that its base points into.
    pub const IN_BOUNDS: Marks = Marks(4);
    /// The call is that of a `try`. No call has an ordering, so this takes a number that no ordering has.
    pub const GUARDED: Marks = Marks(5 << Self::ORDERING_SHIFT);

    const ORDERING_SHIFT: u8 = 3;
    const ALIGNMENT_SHIFT: u8 = 6;

    /// The mark of an atomic ordering. No mark means [`Ordering::Relaxed`].
    pub const fn ordered(ordering: Ordering) -> Marks {
        Marks((ordering as u8) << Self::ORDERING_SHIFT)
    }

    /// The mark that pointers are aligned to `bytes`, of which at most 8 is recorded.
    pub fn aligned(bytes: u64) -> Marks {
        Marks((bytes.max(1).trailing_zeros().min(3) as u8) << Self::ALIGNMENT_SHIFT)
    }

    /// What stands for them in the binary form.
    pub(crate) fn bits(self) -> u8 {
        self.0
    }

    /// The marks with these [`bits`](Self::bits), unless they mean nothing.
    pub(crate) fn from_bits(bits: u8) -> Option<Marks> {
        let ordering = |bits: u8| bits >> Self::ORDERING_SHIFT & 7;
        (ordering(bits) <= ordering(Self::GUARDED.0)).then_some(Marks(bits))
    }

    /// Whether all of `marks` are set.
    #[inline]
    pub const fn contains(self, marks: Marks) -> bool {
        self.0 & marks.0 == marks.0
    }

    /// The atomic ordering.
    pub fn ordering(self) -> Ordering {
        let index = usize::from(self.0 >> Self::ORDERING_SHIFT & 7);
        ALL_ORDERINGS.get(index).copied().unwrap_or(Ordering::Relaxed)
    }

    /// The stated alignment in bytes.
    pub fn alignment(self) -> u32 {
        1 << (self.0 >> Self::ALIGNMENT_SHIFT)
    }
}

impl std::ops::BitOr for Marks {
    type Output = Marks;
    #[inline]
    fn bitor(self, other: Marks) -> Marks {
        Marks(self.0 | other.0)
    }
}

impl std::ops::BitAnd for Marks {
    type Output = Marks;
    #[inline]
    fn bitand(self, other: Marks) -> Marks {
        Marks(self.0 & other.0)
    }
}

/// An atomic ordering, as in C11.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ordering {
    /// Atomic, but not ordered with other accesses.
    Relaxed,
    /// Later accesses stay later.
    Acquire,
    /// Earlier accesses stay earlier.
    Release,
    /// Both.
    AcqRel,
    /// Both, and in one total order with all other such accesses.
    SeqCst,
}

/// Every ordering, by number.
pub const ALL_ORDERINGS: &[Ordering] =
    &[Ordering::Relaxed, Ordering::Acquire, Ordering::Release, Ordering::AcqRel, Ordering::SeqCst];
