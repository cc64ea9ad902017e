//! Moves a value's scalars to and from the places that a convention gives its pieces.

use super::calls::class_of;
use super::{INCOMING, Legaliser, OUTGOING, Values};
use planish_arch::{Location, Piece, Register};
use planish_ssa::*;
use smallvec::SmallVec;

/// The registers that a call or a return sends, and what is in them.
#[derive(Default)]
pub(super) struct Sent {
    pub registers: SmallVec<[Register; 8]>,
    pub values: Values,
}

impl Sent {
    pub fn push(&mut self, register: Register, value: Value) {
        self.registers.push(register);
        self.values.push(value);
    }
}

/// The numbers of the leaves that lie in a piece.
fn leaves_in(leaves: &[Leaf], piece: &Piece) -> std::ops::Range<usize> {
    let before = |offset| leaves.partition_point(|leaf| leaf.offset < offset);
    before(piece.offset)..before(piece.offset + piece.bytes)
}

impl Legaliser<'_, '_> {
    /// Puts the scalars of a value of type `ty` where its pieces go.
    pub(super) fn send(&mut self, ty: Type, scalars: &[Value], pieces: &[Piece], sent: &mut Sent) {
        let leaves = self.module.types.leaves(ty);
        for piece in pieces {
            for index in leaves_in(leaves, piece) {
                match piece.location {
                    Location::Register(register) => {
                        debug_assert_eq!(register.class(), class_of(leaves[index].ty));
                        sent.push(register, self.in_memory_form(scalars[index]));
                    }
                    Location::Stack(start) => {
                        let offset = start + leaves[index].offset - piece.offset;
                        let address = self.argument_address(OUTGOING, offset.into());
                        self.store(address, scalars[index], Marks::NONE);
                    }
                }
            }
        }
    }

    /// A bool as the byte that it is in memory, and any other scalar as it is.
    fn in_memory_form(&mut self, scalar: Value) -> Value {
        match self.type_of(scalar) {
            Type::BOOL => self.convert(Op::Zext, Type::I8, scalar),
            _ => scalar,
        }
    }

    /// The scalars of a value of type `ty` that arrives in these pieces.
    pub(super) fn receive(&mut self, ty: Type, pieces: &[Piece]) -> Values {
        let (leaves, mut scalars) = (self.module.types.leaves(ty), Values::new());
        for piece in pieces {
            for leaf in &leaves[leaves_in(leaves, piece)] {
                scalars.push(match piece.location {
                    Location::Register(register) => self.arrival(leaf.ty, register),
                    Location::Stack(start) => {
                        let offset = start + leaf.offset - piece.offset;
                        let address = self.argument_address(INCOMING, offset.into());
                        self.load(leaf.ty, address, Marks::NONE)
                    }
                });
            }
        }
        scalars
    }

    /// The value that the last call, or the function's caller, left in a register.
    pub(super) fn arrival(&mut self, ty: Type, register: Register) -> Value {
        let place = self.state.registers.len() as u32;
        self.state.registers.push(register);
        self.editor.emit(Inst::new(Op::Param, ty, &[]).with_immediate(place))
    }

    /// Reads one scalar of the value at `address`.
    pub(super) fn load_leaf(&mut self, address: Value, leaf: &Leaf) -> Value {
        let address = self.field_address(address, leaf.offset.into());
        self.load(leaf.ty, address, Marks::NONE)
    }
}
