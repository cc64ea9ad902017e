//! The routines of the C library and of libgcc that compiled code may call on its own account.

use super::{Signature, Type};
use std::sync::LazyLock;

macro_rules! routines {
    ($($routine:ident $name:literal ($($param:ident),*) -> $result:ident;)*) => {
        /// A routine that stands in for an op that a machine lacks.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Routine {
            $(#[doc = concat!("`", $name, "`")] $routine,)*
        }

        impl Routine {
            /// Every routine, by number.
            pub const ALL: &[Routine] = &[$(Routine::$routine),*];

            /// Its symbol.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            /// What it takes and returns.
            pub fn signature(self) -> &'static Signature {
                static SIGNATURES: LazyLock<Vec<Signature>> =
                    LazyLock::new(|| vec![$(Signature::new([$(Type::$param),*], Type::$result)),*]);
                &SIGNATURES[self as usize]
            }
        }
    };
}

// The binary form holds their places in this list, so a new one goes last.
routines! {
    Memcpy "memcpy" (PTR, PTR, I64) -> VOID;
    Memmove "memmove" (PTR, PTR, I64) -> VOID;
    Memset "memset" (PTR, I32, I64) -> VOID;
    SdivI128 "__divti3" (I128, I128) -> I128;
    UdivI128 "__udivti3" (I128, I128) -> I128;
    SremI128 "__modti3" (I128, I128) -> I128;
    UremI128 "__umodti3" (I128, I128) -> I128;
    SintI128ToF32 "__floattisf" (I128) -> F32;
    SintI128ToF64 "__floattidf" (I128) -> F64;
    UintI128ToF32 "__floatuntisf" (I128) -> F32;
    UintI128ToF64 "__floatuntidf" (I128) -> F64;
    F32ToSintI128 "__fixsfti" (F32) -> I128;
    F64ToSintI128 "__fixdfti" (F64) -> I128;
    F32ToUintI128 "__fixunssfti" (F32) -> I128;
    F64ToUintI128 "__fixunsdfti" (F64) -> I128;
    FloorF32 "floorf" (F32) -> F32;
    FloorF64 "floor" (F64) -> F64;
    CeilF32 "ceilf" (F32) -> F32;
    CeilF64 "ceil" (F64) -> F64;
    TruncF32 "truncf" (F32) -> F32;
    TruncF64 "trunc" (F64) -> F64;
    NearestF32 "nearbyintf" (F32) -> F32;
    NearestF64 "nearbyint" (F64) -> F64;
    FmaF32 "fmaf" (F32, F32, F32) -> F32;
    FmaF64 "fma" (F64, F64, F64) -> F64;
    Resume "_Unwind_Resume" (PTR) -> VOID;
    ThreadAddress "__tls_get_addr" (PTR) -> PTR;
}

impl Routine {
    /// The routine with this symbol.
    pub fn from_name(name: &str) -> Option<Routine> {
        Self::ALL.iter().copied().find(|routine| routine.name() == name)
    }
}
