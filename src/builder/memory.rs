//! Stack slots, addresses, loads and stores.

use super::FunctionBuilder;
use crate::{Type, Value};
use planish_ssa::{self as ir, Emit, Inst, Marks, Op};

/// What is unusual about a load or a store.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Access {
    marks: Marks,
    class: u32,
}

impl Access {
    /// An access about which nothing is unusual.
    pub fn new() -> Access {
        Access::default()
    }

    /// This, to happen exactly as it is written.
    pub fn volatile(self) -> Access {
        Access { marks: self.marks | Marks::VOLATILE, ..self }
    }

    /// This, in an alias class. Its low 16 bits are a family, such as a type, and its high 16 bits a
    /// member of that, such as a field. A load must never read what was last written under another family, or
    /// another member of its own. Family 0 and member 0 stand for all.
    pub fn class(self, class: u32) -> Access {
        Access { class, ..self }
    }
}

/// Memory. An access may have any alignment.
impl FunctionBuilder<'_> {
    /// The address of new memory in the function's frame. Its bytes are unspecified until written.
    #[track_caller]
    pub fn stack_slot(&mut self, size: u32, align: u32) -> Value {
        self.make_value(|body| match align.is_power_of_two() {
            true => Ok(body.inner.stack_slot(size, align)),
            false => Err(format!("an alignment must be a power of two, but this is {align}")),
        })
    }

    /// Reads memory.
    #[track_caller]
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.load_with(ty, address, Access::new())
    }

    /// Reads memory in an unusual way.
    #[track_caller]
    pub fn load_with(&mut self, ty: Type, address: Value, access: Access) -> Value {
        self.op(Op::Load, ty, &[address], access.class, access.marks)
    }

    /// Writes memory.
    #[track_caller]
    pub fn store(&mut self, address: Value, value: Value) {
        self.store_with(address, value, Access::new());
    }

    /// Writes memory in an unusual way.
    #[track_caller]
    pub fn store_with(&mut self, address: Value, value: Value, access: Access) {
        self.op(Op::Store, Type::VOID, &[address, value], access.class, access.marks);
    }

    /// The address of a member of the aggregate of type `ty` that lies at `base`.
    #[track_caller]
    pub fn field(&mut self, ty: Type, base: Value, index: u32) -> Value {
        self.make_value(|body| {
            let bytes = body.member(body.open_type(ty)?, index)?.offset;
            let bytes = body.inner.constant(ir::Type::I64, bytes.into());
            Ok(body.within(base.open(body.owner)?, bytes))
        })
    }

    /// The address of an element of the array of `ty` that starts at `base`. The `index` is an `i64`,
    /// and must not lead out of the array by more than one element.
    #[track_caller]
    pub fn element(&mut self, ty: Type, base: Value, index: Value) -> Value {
        self.make_value(|body| {
            let size = body.module.read().ir.types.size(body.open_type(ty)?);
            let size = body.inner.constant(ir::Type::I64, size.into());
            let bytes = body.inner.binary(Op::Mul, size, index.open(body.owner)?);
            Ok(body.within(base.open(body.owner)?, bytes))
        })
    }

    /// An address in the same object as `base`.
    pub(super) fn within(&mut self, base: ir::Value, bytes: ir::Value) -> ir::Value {
        let offset = Inst::new(Op::Offset, ir::Type::PTR, &[base, bytes]);
        self.inner.emit(offset.with_marks(Marks::IN_BOUNDS))
    }
}
