//! Calling conventions: where each part of each argument and result goes.
//!
//! A machine supplies a classifier, which is shown the [`Shape`] of one value after another and
//! cuts each into [`Piece`]s. The shared call lowerer moves the bytes.

use crate::{Class, Register};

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
    /// Says how a variadic function starts, given the assignment of its named parameters.
    pub variadic_entry: fn(&Assignment) -> VariadicEntry,
    /// What a `va_list` is.
    pub va_list: VaList,
}

/// One register-sized scalar within a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    /// Whether it is an integer or a float.
    pub class: Class,
    /// Its size.
    pub bytes: u32,
    /// Where it lies when the value is in memory.
    pub offset: u32,
}

impl Scalar {
    /// An address, or a 64-bit integer, on its own.
    pub const WORD: Scalar = Scalar { class: Class::Int, bytes: 8, offset: 0 };
}

/// What a convention needs to know of a value.
#[derive(Clone, Copy, Debug)]
pub enum Shape<'a> {
    /// One scalar. An integer that is to be extended has been, to 64 bits.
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
    /// Memory that is copied into the arguments.
    Copy {
        /// Its size.
        size: u32,
        /// Its alignment.
        align: u32,
    },
    /// The pointer to memory for the result.
    ResultPointer,
}

/// Where a piece crosses a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In the low bits of a register, which may be of the other class.
    Register(Register),
    /// This far above the stack pointer at the call.
    Stack(u32),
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
    /// Whether the callee is variadic.
    pub is_variadic: bool,
    /// Whether the argument being placed is one of a variadic callee's unnamed ones.
    pub is_unnamed: bool,
    /// How many registers of each class are taken.
    pub taken: [usize; 2],
    /// Where the stack arguments so far end.
    pub stack: u32,
    /// The pieces of the value being placed.
    pub pieces: Vec<Piece>,
    /// A number that the caller must pass besides the arguments.
    pub extra: Option<(Register, i64)>,
}

impl Assignment {
    /// Starts on the arguments or the result of a signature.
    pub fn reset(&mut self, is_variadic: bool) {
        let mut pieces = std::mem::take(&mut self.pieces);
        pieces.clear();
        *self = Assignment { is_variadic, pieces, ..Assignment::default() };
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

    /// Puts bytes of the value in the next stack words that are aligned to `align`.
    pub fn on_stack(&mut self, offset: u32, bytes: u32, align: u32) {
        let start = self.stack.next_multiple_of(align.max(8));
        self.stack = start + bytes.next_multiple_of(8);
        self.pieces.push(Piece { offset, bytes, location: Location::Stack(start) });
    }
}

impl<'a> Shape<'a> {
    /// The scalars of a value that is not a copy.
    pub fn scalars(&'a self) -> &'a [Scalar] {
        const HALVES: [Scalar; 2] = [Scalar::WORD, Scalar { offset: 8, ..Scalar::WORD }];
        match self {
            Shape::Scalar(scalar) => std::slice::from_ref(scalar),
            Shape::Wide => &HALVES,
            Shape::Group { scalars, .. } => scalars,
            Shape::ResultPointer => &HALVES[..1],
            Shape::Copy { .. } => &[],
        }
    }
}

/// How a variadic function makes its unnamed arguments reachable.
#[derive(Clone, Debug, Default)]
pub struct VariadicEntry {
    /// The size of the save area.
    pub save_area: u32,
    /// The registers that may hold unnamed arguments, and where each is stored.
    pub saves: Vec<(Register, VariadicPlace)>,
    /// What `va_start` writes at each offset of a `va_list`.
    pub fields: Vec<(u32, VaField)>,
}

/// A place that unnamed arguments are found in.
#[derive(Clone, Copy, Debug)]
pub enum VariadicPlace {
    /// This far into the save area.
    Saved(u32),
    /// This far above the stack pointer at the call. The frame keeps the room for one below it.
    Incoming(i32),
}

/// The first value of a field of a `va_list`.
#[derive(Clone, Copy, Debug)]
pub enum VaField {
    /// A 32-bit number.
    Number(i32),
    /// An address.
    Address(VariadicPlace),
}

/// The layout of a `va_list`.
#[derive(Clone, Copy, Debug)]
pub struct VaList {
    /// Its size.
    pub size: u32,
    /// The offset of its pointer to the next argument on the stack.
    pub stack: u32,
    /// For each class, where it finds arguments before it turns to the stack.
    pub banks: Option<[VaBank; 2]>,
}

/// How a `va_list` steps through the saved registers of one class.
#[derive(Clone, Copy, Debug)]
pub struct VaBank {
    /// The offset of the pointer that the counter is added to.
    pub base: u32,
    /// The offset of the signed 32-bit counter.
    pub counter: u32,
    /// The counter's value when no register is left.
    pub limit: i32,
    /// The room that each register takes.
    pub step: i32,
}
