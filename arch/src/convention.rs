//! Calling conventions: where each part of each argument and result goes.
//!
//! A machine supplies a classifier, which is shown the [`Shape`] of one value after another and
//! cuts each into [`Piece`]s. The shared call lowerer moves the bytes.

use crate::{Class, Register, RowId, VaList, VariadicEntry};
use std::borrow::Cow;

/// A machine's calling convention.
pub struct Convention {
    /// Places the next argument.
    pub argument: fn(&mut Assignment, Shape),
    /// Places a result, or says that it goes through a hidden pointer instead.
    pub result: fn(&mut Assignment, Shape) -> bool,
    /// Completes a call's assignment, after its last argument.
    pub finish: fn(&mut Assignment),
    /// Where a function gives its result pointer back, if it does.
    pub returned_pointer: Option<Register>,
    /// Whether a 32-bit integer is sent sign-extended, whatever its C type.
    pub sign_extends_i32: bool,
    /// For each class, the registers that the fast convention has for arguments and for results.
    pub fast: [&'static [Register]; 2],
    /// Where vectors cross calls.
    pub vector_bank: VectorBank,
    /// Says how a variadic function starts, given the assignment of its named parameters.
    pub variadic_entry: fn(&Assignment) -> VariadicEntry,
    /// What a `va_list` is.
    pub va_list: VaList,
}

/// The registers in which vectors cross calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorBank {
    /// The float registers.
    Floats,
    /// The integer registers, a half in each.
    Integers,
    /// Registers that the allocator does not have. Each half of one is named as an integer register
    /// from `first` on, and is reached by a row that takes its distance from that.
    Apart {
        /// The number of the low half of the first.
        first: u8,
        /// The row that writes a half. The low one is written first.
        send: RowId,
        /// The row that reads a half.
        receive: RowId,
    },
}

/// A half of a vector register that is [apart](VectorBank::Apart), and the rows that reach it.
#[derive(Clone, Copy, Debug)]
pub struct VectorHalf {
    /// What the rows call it.
    pub number: i64,
    /// The row that writes it.
    pub send: RowId,
    /// The row that reads it.
    pub receive: RowId,
}

impl VectorBank {
    /// The half of a vector register that `register` stands for, if it is not a real one.
    #[inline]
    pub fn half(self, register: Register) -> Option<VectorHalf> {
        let VectorBank::Apart { first, send, receive } = self else { return None };
        Some(VectorHalf { number: register.number().checked_sub(first)?.into(), send, receive })
    }
}

impl Convention {
    /// Scalars as the fast convention takes them: with each vector in halves, unless it fits a register.
    fn fitted<'a>(&self, scalars: &'a [Scalar]) -> Cow<'a, [Scalar]> {
        if self.vector_bank == VectorBank::Floats || !scalars.iter().any(Scalar::is_vector) {
            return scalars.into();
        }
        scalars.iter().flat_map(|scalar| scalar.in_words()).collect()
    }

    /// Places the next argument, in the convention that `assignment` was started for.
    pub fn place_argument(&self, assignment: &mut Assignment, shape: Shape) {
        (assignment.is_by_reference, assignment.is_packed) = (false, false);
        assignment.pieces.clear();
        match (assignment.is_fast, shape) {
            (false, _) => (self.argument)(assignment, shape),
            (true, Shape::Copy { size, align }) => assignment.on_stack(0, size, align),
            (true, _) => assignment.each_in_turn(&self.fitted(shape.scalars()), self.fast),
        }
    }

    /// Places a result, or says that it goes through a hidden pointer instead.
    pub fn place_result(&self, assignment: &mut Assignment, shape: Shape) -> bool {
        match assignment.is_fast {
            false => (self.result)(assignment, shape),
            true => assignment.all_in_registers(&self.fitted(shape.scalars()), self.fast),
        }
    }
}

/// One register-sized scalar within a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    /// Whether it is an integer or a float. A vector is a float of 16 bytes.
    pub class: Class,
    /// Its size.
    pub bytes: u32,
    /// Where it lies when the value is in memory.
    pub offset: u32,
    /// The wide float that it is. A double-double is two scalars.
    pub wide: Option<WideFloat>,
}

/// A format of floats of more than 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WideFloat {
    /// The x87's, of 10 bytes.
    X87,
    /// IEEE's of 16 bytes, which most conventions treat as a vector.
    Quad,
    /// The sum of two doubles.
    DoubleDouble,
}

impl Scalar {
    /// An address, or a 64-bit integer, on its own.
    pub const WORD: Scalar = Scalar { class: Class::Int, bytes: 8, offset: 0, wide: None };

    /// Whether it takes a whole vector register.
    pub fn is_vector(&self) -> bool {
        self.class == Class::Float && self.bytes == 16
    }

    /// The two integers that cover a vector, or else this alone.
    pub fn in_words(self) -> impl Iterator<Item = Scalar> {
        let half = |offset| Scalar { offset: self.offset + offset, ..Scalar::WORD };
        let first = if self.is_vector() { half(0) } else { self };
        [first].into_iter().chain(self.is_vector().then(|| half(8)))
    }
}

/// What a convention needs to know of a value.
#[derive(Clone, Copy, Debug)]
pub enum Shape<'a> {
    /// One scalar. An integer that is to be extended fills its register or its stack word.
    Scalar(Scalar),
    /// A 128-bit integer.
    Wide,
    /// Scalars that the front end has already fitted to the convention.
    Group {
        /// The scalars, in order of offset.
        scalars: &'a [Scalar],
        /// Whether they are an array, which some conventions keep together.
        is_array: bool,
        /// Their alignment as a whole.
        align: u32,
    },
    /// A C struct, array or union, for the convention to classify.
    Aggregate(Layout<'a>),
    /// Memory that is passed as a C struct is when it is too large for any special treatment.
    Copy {
        /// Its size.
        size: u32,
        /// Its alignment.
        align: u32,
    },
    /// The pointer to memory for the result.
    ResultPointer,
}

/// The layout of a C aggregate.
#[derive(Clone, Copy, Debug)]
pub struct Layout<'a> {
    /// Every scalar in it, with an `i128` as two. Those of a union's alternatives overlap.
    pub fields: &'a [Scalar],
    /// Its size, with padding.
    pub size: u32,
    /// Its alignment.
    pub align: u32,
    /// Whether it is or holds a union.
    pub has_union: bool,
    /// Whether any of its integers is a pointer.
    pub has_pointer: bool,
    /// Whether it holds an array of no members, which alone can put padding between like floats.
    pub has_empty_array: bool,
}

impl Layout<'_> {
    /// Its members, if it is nothing but from one to `most` floats of one type. An empty array rules
    /// out all but a single float.
    pub fn homogeneous_floats(&self, most: u32) -> Option<impl ExactSizeIterator<Item = Scalar>> {
        let first = *self.fields.first()?;
        let is_alike = |field: &Scalar| {
            field.class == Class::Float && (field.bytes, field.wide) == (first.bytes, first.wide)
        };
        let count = self.size / first.bytes;
        let member = move |index| Scalar { offset: index * first.bytes, ..first };
        let most = if self.has_empty_array {
            1 + u32::from(first.wide == Some(WideFloat::DoubleDouble))
        } else {
            most
        };
        (count <= most && self.fields.iter().all(is_alike)).then(|| (0..count).map(member))
    }
}

/// The integers that cover `size` bytes: whole words, and what is left.
pub fn words(size: u32) -> impl ExactSizeIterator<Item = Scalar> + Clone {
    let word = move |offset: u32| Scalar { bytes: (size - offset).min(8), offset, ..Scalar::WORD };
    (0..size).step_by(8).map(word)
}

/// Where a piece crosses a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In the low bits of a register, which may be of the other class.
    Register(Register),
    /// This far above the stack pointer at the call.
    Stack(u32),
    /// On the x87's stack, below the pieces before it. Only a result goes there.
    X87,
}

/// Some bytes of a value, as it lies in memory, and where they cross the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// The first of them.
    pub offset: u32,
    /// How many there are.
    pub bytes: u32,
    /// Where they go.
    pub location: Location,
}

/// The state of a classifier as it goes through one signature.
#[derive(Clone, Debug, Default)]
pub struct Assignment {
    /// Whether the convention is the fast one, which no machine's classifier sees.
    pub is_fast: bool,
    /// Whether the callee is variadic.
    pub is_variadic: bool,
    /// Whether the argument being placed is one of a variadic callee's unnamed ones.
    pub is_unnamed: bool,
    /// How many registers of each class are taken.
    pub taken: [usize; 2],
    /// How many vector registers are taken, if they are [apart](VectorBank::Apart).
    pub taken_vectors: u8,
    /// Where the stack arguments so far end. They start after the frame's linkage area.
    pub stack: u32,
    /// Whether an argument of no size has found no register left, so that it counts as on the stack.
    pub has_empty_on_stack: bool,
    /// The pieces of the value being placed.
    pub pieces: Vec<Piece>,
    /// Whether the caller makes a copy of that value, and the one piece is the copy's address.
    pub is_by_reference: bool,
    /// Whether that value takes only its own bytes of the stack, which leaves no room to extend it.
    pub is_packed: bool,
    /// Whether the two pieces of the result cross the call as the halves of the first's register.
    pub is_joined: bool,
    /// A number that the caller must pass besides the arguments.
    pub extra: Option<(Register, i64)>,
}

impl Assignment {
    /// Starts on the arguments or the result of a signature.
    pub fn reset(&mut self, is_fast: bool, is_variadic: bool, stack: u32) {
        let mut pieces = std::mem::take(&mut self.pieces);
        pieces.clear();
        *self = Assignment { is_fast, is_variadic, stack, pieces, ..Assignment::default() };
    }

    /// Whether `count` more of these registers, which are of one class, are free.
    pub fn has(&self, count: usize, registers: &[Register]) -> bool {
        self.taken[registers[0].class() as usize] + count <= registers.len()
    }

    /// Puts a scalar in the next of these registers, if one is free.
    pub fn in_register(&mut self, scalar: Scalar, registers: &[Register]) -> bool {
        let taken = &mut self.taken[registers[0].class() as usize];
        let Some(&register) = registers.get(*taken) else { return false };
        *taken += 1;
        let (offset, bytes) = (scalar.offset, scalar.bytes);
        self.pieces.push(Piece { offset, bytes, location: Location::Register(register) });
        true
    }

    /// Puts each scalar in the next register of its class, and says whether there were enough.
    pub fn all_in_registers(&mut self, scalars: &[Scalar], registers: [&[Register]; 2]) -> bool {
        scalars.iter().all(|&scalar| self.in_register(scalar, registers[scalar.class as usize]))
    }

    /// Puts each scalar in the next register of its class, or else in a stack word of its own.
    pub fn each_in_turn(&mut self, scalars: &[Scalar], registers: [&[Register]; 2]) {
        for &scalar in scalars {
            if !self.in_register(scalar, registers[scalar.class as usize]) {
                self.on_stack(scalar.offset, scalar.bytes, if scalar.is_vector() { 16 } else { 8 });
            }
        }
    }

    /// Places the address of a copy of the value, as `place` would a pointer.
    pub fn by_reference(&mut self, place: fn(&mut Assignment, Shape)) {
        place(self, Shape::Scalar(Scalar::WORD));
        self.is_by_reference = true;
    }

    /// Puts bytes of the value in the next stack words that are aligned to `align`.
    pub fn on_stack(&mut self, offset: u32, bytes: u32, align: u32) {
        let start = self.stack.next_multiple_of(align.max(8));
        self.stack = start + bytes.next_multiple_of(8);
        self.pieces.push(Piece { offset, bytes, location: Location::Stack(start) });
    }

    /// Puts bytes of the value in the next stack bytes that are aligned to `align`.
    pub fn packed_on_stack(&mut self, offset: u32, bytes: u32, align: u32) {
        let start = self.stack.next_multiple_of(align);
        (self.stack, self.is_packed) = (start + bytes, true);
        self.pieces.push(Piece { offset, bytes, location: Location::Stack(start) });
    }
}

impl<'a> Shape<'a> {
    /// The alignment of the value's type.
    pub fn align(&self) -> u32 {
        match *self {
            Shape::Scalar(scalar) => scalar.bytes,
            Shape::Wide => 16,
            Shape::Aggregate(layout) => layout.align,
            Shape::Group { align, .. } | Shape::Copy { align, .. } => align,
            Shape::ResultPointer => 8,
        }
    }

    /// The scalars of a value that the front end has fitted to the convention.
    pub fn scalars(&'a self) -> &'a [Scalar] {
        const HALVES: [Scalar; 2] = [Scalar::WORD, Scalar { offset: 8, ..Scalar::WORD }];
        match self {
            Shape::Scalar(scalar) => std::slice::from_ref(scalar),
            Shape::Wide => &HALVES,
            Shape::Group { scalars, .. } => scalars,
            Shape::ResultPointer => &HALVES[..1],
            Shape::Aggregate(_) | Shape::Copy { .. } => &[],
        }
    }
}
