//! Moves a value to and from the places that a convention gives its pieces.
//!
//! A piece is some bytes of the value as it lies in memory. One that is a single scalar travels as
//! that scalar, and any other is packed into the 64 bits of its register. Two `i64` fill a vector register.

use super::shapes::class_of;
use super::{INCOMING, Legaliser, Values};
use planish_arch::{Class, Location, Piece, Register};
use planish_ssa::*;
use smallvec::SmallVec;

pub(super) type Pieces = SmallVec<[Piece; 4]>;

/// What a call or a return sends.
pub(super) struct Sent {
    pub registers: SmallVec<[Register; 8]>,
    /// What is in each of those.
    pub values: Values,
    /// The slot, and the offset in it, at which the callee will find the stack pointer.
    stack: (u32, i64),
    /// The memory for the arguments that go by reference, last first, if the frame cannot hold them.
    pub copies: Values,
}

impl Sent {
    pub fn new(slot: u32, offset: i64) -> Sent {
        Sent {
            registers: SmallVec::new(),
            values: Values::new(),
            stack: (slot, offset),
            copies: Values::new(),
        }
    }

    pub fn push(&mut self, register: Register, value: Value) {
        self.registers.push(register);
        self.values.push(value);
    }
}

/// The numbers of the leaves that lie in a piece.
pub(super) fn leaves_in(leaves: &[Leaf], piece: &Piece) -> std::ops::Range<usize> {
    let before = |offset| leaves.partition_point(|leaf| leaf.offset < offset);
    before(piece.offset)..before(piece.offset + piece.bytes)
}

/// The type of a class that has the size of `ty`.
fn twin(ty: Type, class: Class) -> Type {
    match (class, ty.bytes()) {
        _ if class == class_of(ty) => ty,
        (Class::Int, 4) => Type::I32,
        (Class::Int, _) => Type::I64,
        (Class::Float, 4) => Type::F32,
        (Class::Float, _) => Type::F64,
    }
}

impl Legaliser<'_, '_> {
    /// Puts the scalars of a value of type `ty` where its pieces go.
    pub(super) fn send(&mut self, ty: Type, scalars: &[Value], pieces: &[Piece], sent: &mut Sent) {
        let leaves = self.module.types.words(ty);
        for piece in pieces {
            let parts =
                leaves_in(leaves, piece).map(|at| (scalars[at], leaves[at].offset - piece.offset));
            match piece.location {
                Location::Register(register) if piece.bytes == 16 => {
                    let low = leaves_in(leaves, piece).start;
                    sent.push(
                        register,
                        self.join_halves(Type::I64X2, [scalars[low], scalars[low + 1]]),
                    );
                }
                Location::Register(register) => {
                    let whole = match parts.collect::<SmallVec<[_; 8]>>()[..] {
                        // RISC-V wants ones above an `f16`, and no other machine minds them.
                        [(half, 0)]
                            if (self.type_of(half), register.class())
                                == (Type::I16, Class::Float) =>
                        {
                            let word = self.convert(Op::Zext, Type::I64, half);
                            self.binary_constant(Op::Or, word, !0xffff)
                        }
                        [(scalar, 0)] if self.type_of(scalar) != Type::BOOL => scalar,
                        ref parts => self.pack(parts),
                    };
                    let carrier = twin(self.type_of(whole), register.class());
                    sent.push(register, self.reinterpret(whole, carrier));
                }
                Location::Stack(start) => {
                    for (scalar, offset) in parts {
                        let address = self.stack_argument(sent, start + offset);
                        self.store(address, scalar, Marks::NONE);
                    }
                }
                Location::X87 => {}
            }
        }
        for piece in pieces.iter().rev().filter(|piece| piece.location == Location::X87) {
            self.push_on_x87(Type::F80, &scalars[leaves_in(leaves, piece)]);
        }
    }

    /// Puts the memory at `source` where its pieces go.
    pub(super) fn send_copy(
        &mut self,
        source: Value,
        align: u32,
        pieces: &[Piece],
        sent: &mut Sent,
    ) {
        for &Piece { offset, bytes, location } in pieces {
            match location {
                Location::Register(register) => {
                    sent.push(register, self.load_bytes(source, offset, bytes))
                }
                Location::Stack(start) => {
                    let (to, from) = (
                        self.stack_argument(sent, start),
                        self.field_address(source, offset.into()),
                    );
                    self.copy_bytes(to, from, bytes, align);
                }
                Location::X87 => unreachable!("a copy is no result"),
            }
        }
    }

    fn stack_argument(&mut self, sent: &Sent, offset: u32) -> Value {
        self.argument_address(sent.stack.0, sent.stack.1 + i64::from(offset))
    }

    /// The scalars of a value of type `ty` that arrives in these pieces, which may overlap.
    pub(super) fn receive(&mut self, ty: Type, pieces: &[Piece]) -> Values {
        let (leaves, mut scalars) = (self.module.types.words(ty), Values::new());
        for piece in pieces {
            let own = &leaves[scalars.len()..leaves_in(leaves, piece).end.max(scalars.len())];
            match (piece.location, own) {
                (Location::Register(register), _) if piece.bytes == 16 => {
                    let whole = self.arrival(Type::I64X2, register);
                    scalars.extend(self.halves(whole));
                }
                (Location::Register(register), [leaf])
                    if leaf.offset == piece.offset
                        && (leaf.ty != Type::I16 || register.class() == Class::Int) =>
                {
                    let whole = self.arrival(twin(leaf.ty, register.class()), register);
                    scalars.push(self.reinterpret(whole, leaf.ty));
                }
                (Location::Register(register), _) => {
                    let whole = self.arrival(twin(Type::I64, register.class()), register);
                    let word = self.reinterpret(whole, Type::I64);
                    scalars.extend(
                        own.iter()
                            .map(|leaf| self.unpack(word, leaf.ty, leaf.offset - piece.offset)),
                    );
                }
                (Location::X87, _) => {
                    let mut words = self.pop_from_x87(Type::F80);
                    // In a union, the last leaf covers the padding too.
                    if own[1].ty == Type::I64 {
                        words[1] = self.convert(Op::Zext, Type::I64, words[1]);
                    }
                    scalars.extend(words);
                }
                (Location::Stack(start), _) => {
                    for leaf in own {
                        let address = self.argument_address(
                            INCOMING,
                            (start + leaf.offset - piece.offset).into(),
                        );
                        scalars.push(self.load(leaf.ty, address, Marks::NONE));
                    }
                }
            }
        }
        self.pad(leaves, scalars)
    }

    /// Adds zeros for the last leaves of a union, if they cover only padding and so were not sent.
    pub(super) fn pad(&mut self, leaves: &[Leaf], mut scalars: Values) -> Values {
        let unsent = &leaves[scalars.len()..];
        scalars.extend(unsent.iter().map(|leaf| self.constant(leaf.ty, 0)));
        scalars
    }

    /// The address of memory that arrives in these pieces. If only some of it is on the stack, that
    /// part is added to `unfinished` as a copy to make: to, from and how many bytes.
    pub(super) fn receive_copy(
        &mut self,
        size: u32,
        align: u32,
        pieces: &[Piece],
        unfinished: &mut Vec<(Value, Value, u32)>,
    ) -> Value {
        if let &[Piece { location: Location::Stack(start), .. }] = pieces {
            return self.argument_address(INCOMING, start.into());
        }
        let copy = self.aligned_slot(size.next_multiple_of(8), align.max(8));
        for &Piece { offset, bytes, location } in pieces {
            match location {
                Location::Register(register) => {
                    let word = self.arrival(Type::I64, register);
                    self.store_at(copy, offset, word);
                }
                Location::Stack(start) => {
                    let from = self.argument_address(INCOMING, start.into());
                    unfinished.push((self.field_address(copy, offset.into()), from, bytes));
                }
                Location::X87 => unreachable!("a copy is no result"),
            }
        }
        copy
    }

    /// The value that the last call, or the function's caller, left in a register.
    pub(super) fn arrival(&mut self, ty: Type, register: Register) -> Value {
        let registers = &mut self.state.transfers.registers;
        registers.push(register);
        self.editor.emit(Inst::new(Op::Param, ty, &[]).with_immediate(registers.len() as u32 - 1))
    }

    /// The `i64` that holds each scalar at its offset in bytes, and zeros elsewhere.
    pub(super) fn pack(&mut self, parts: &[(Value, u32)]) -> Value {
        let mut packed = None;
        for &(scalar, offset) in parts {
            let ty = self.type_of(scalar);
            let mut word = self.reinterpret(scalar, Type::int(ty.bits()).unwrap_or(ty));
            if ty.bits() < 64 {
                word = self.convert(Op::Zext, Type::I64, word);
            }
            if offset > 0 {
                word = self.binary_constant(Op::Shl, word, (8 * offset).into());
            }
            packed = Some(packed.map_or(word, |others| self.binary(Op::Or, others, word)));
        }
        packed.unwrap_or_else(|| self.constant(Type::I64, 0))
    }

    /// The scalar that lies `offset` bytes into an `i64`.
    pub(super) fn unpack(&mut self, mut word: Value, ty: Type, offset: u32) -> Value {
        if offset > 0 {
            word = self.binary_constant(Op::Ushr, word, (8 * offset).into());
        }
        if ty.bits() < 64 {
            word = self.convert(Op::Trunc, twin(ty, Class::Int), word);
        }
        self.reinterpret(word, ty)
    }

    fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.convert(Op::Bitcast, ty, value) }
    }
}
