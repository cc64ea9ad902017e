//! Constant vectors, and the ops on vectors whose type follows from their operands'.

use super::FunctionBuilder;
use crate::{Type, Value};
use planish_ssa::{self as ir, Emit, Marks, Op, lanes};

macro_rules! float_comparisons {
    ($($(#[$doc:meta])* $name:ident = $op:ident;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(&mut self, x: Value, y: Value) -> Value {
            self.op(Op::$op, self.derived_type(x, ir::Type::mask), &[x, y], 0, Marks::NONE)
        }
    )*};
}

/// Vectors. Arithmetic, logic, shifts and conversions between integers and floats take them too, and
/// work on each lane.
///
/// ```
/// # use planish::{Linkage, Module, Signature, Type};
/// # let module = Module::new();
/// # let signature = Signature::new(&[Type::I8X16, Type::I8], &[Type::I32]);
/// # let function = module.declare_function("find", &signature, Linkage::External)?;
/// # let mut body = module.build(function)?;
/// // Which of sixteen bytes is the first to equal another?
/// let (bytes, wanted) = (body.param(0), body.param(1));
/// let wanted = body.splat(Type::I8X16, wanted);
/// let equal = body.lanes_eq(bytes, wanted);
/// let bits = body.sign_bits(equal);
/// let first = body.ctz(bits);
/// # body.ret(&[first]);
/// # body.finish()?;
/// # Ok::<(), planish::Error>(())
/// ```
impl FunctionBuilder<'_> {
    /// The vector that lies in memory as these bytes.
    #[track_caller]
    pub fn vector(&mut self, ty: Type, bytes: [u8; 16]) -> Value {
        self.make_value(|body| match body.open_type(ty)? {
            ty if ty.is_vector() => Ok(body.inner.vector_constant(ty, u128::from_le_bytes(bytes))),
            ty => Err(format!("`vector` makes a vector, not {}", body.describe(ty))),
        })
    }

    /// One lane of a vector. The index is an `I64`, and is taken modulo the number of lanes.
    #[track_caller]
    pub fn extract_lane(&mut self, vector: Value, index: Value) -> Value {
        let ty = self.derived_type(vector, ir::Type::lane);
        self.op(Op::ExtractLane, ty, &[vector, index], 0, Marks::NONE)
    }

    /// The vector of these lanes, which are numbered through those of `x` and then those of `y`.
    #[track_caller]
    pub fn shuffle_lanes(&mut self, x: Value, y: Value, picks: &[u8]) -> Value {
        let indices = self.make_value(|body| {
            let ty = body.inner.type_of(x.open(body.owner)?);
            let count = ty.lane_count() as usize;
            if !ty.is_vector() {
                return Err(format!("`shuffle_lanes` takes vectors, not {}", body.describe(ty)));
            }
            if picks.len() != count || picks.iter().any(|&pick| usize::from(pick) >= 2 * count) {
                return Err(format!(
                    "a shuffle of {ty} picks {count} lanes, each below {}",
                    2 * count
                ));
            }
            let indices = lanes::shuffle_indices(ty, picks.iter().copied().map(u32::from));
            Ok(body.inner.vector_constant(ir::Type::I8X16, indices))
        });
        self.shuffle(x, y, indices)
    }

    float_comparisons! {
        /// The vector of integers that is all ones in each lane where `feq` holds, and else zeros.
        lanes_feq = LanesFeq;
        /// The same for `flt`.
        lanes_flt = LanesFlt;
        /// The same for `fle`.
        lanes_fle = LanesFle;
    }

    fn derived_type(&self, value: Value, derive: fn(ir::Type) -> ir::Type) -> Type {
        let ty = value.open(self.owner).map_or(ir::Type::VOID, |value| self.inner.type_of(value));
        Type::of(self.module.owner, derive(ty))
    }
}
