//! What a convention says of variadic functions: how one saves its unnamed arguments, and how a
//! `va_list` steps through them.

use crate::{Layout, Register, Shape};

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
    /// The alignment, among the stack arguments, of an unnamed one that is not passed by reference.
    pub align: fn(Shape) -> u32,
    /// For each class, where it finds arguments before it turns to the stack.
    pub banks: Option<[VaBank; 2]>,
}

impl VaList {
    /// A list that is only a pointer into the stack arguments.
    pub const POINTER: VaList = VaList { size: 8, stack: 0, align: natural_align, banks: None };
}

/// The alignment of the type, unless it has no bytes: then nothing was passed, not even padding.
fn natural_align(shape: Shape) -> u32 {
    if let Shape::Aggregate(Layout { size: 0, .. }) = shape { 1 } else { shape.align() }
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
    /// Whether an argument that is aligned to 16 bytes starts at an even register.
    pub aligns_pairs: bool,
    /// Whether an argument that does not fit the registers which are left uses them up.
    pub is_closed_by_overflow: bool,
}
