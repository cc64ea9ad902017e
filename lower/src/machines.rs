//! The code that the build script made from each machine's rules, behind one table of entry points.

use crate::legalise::Coverage;
use crate::select::Selector;
use crate::{Address, Reg};
use planish_arch::Architecture;
use planish_ssa::{Inst, Type, Value};

/// One machine's rules. `rules/driver.rules` says what the helpers do.
pub(crate) struct Rules {
    /// Whether `apply` is sure to match.
    pub covers: fn(&Coverage, &Inst) -> Option<()>,
    pub apply: fn(&mut Selector, &Inst) -> Option<Reg>,
    pub constant: fn(&mut Selector, Type, i64) -> Option<Reg>,
    pub base: fn(&mut Selector, Value) -> Option<Address>,
    pub jump_if: fn(&mut Selector, Value, i64) -> Option<()>,
    pub jump_to: fn(&mut Selector, Reg) -> Option<()>,
    pub jump_through: fn(&mut Selector, Reg, Address) -> Option<()>,
    pub call_to: fn(&mut Selector, Value) -> Option<()>,
    pub tail_call_to: fn(&mut Selector, Value) -> Option<()>,
}

macro_rules! machines {
    ($($architecture:ident $name:ident;)*) => {
        pub(crate) fn rules(architecture: Architecture) -> &'static Rules {
            match architecture {
                $(Architecture::$architecture => &$name::RULES,)*
            }
        }

        $(mod $name {
            use super::{Address, Coverage, Inst, Reg, Rules, Selector, Type, Value};
            use crate::select::Argument;
            use crate::trace::fired;
            use planish_arch::$name::Opcode;
            use planish_ssa::{Op, TypeSet};

            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs"));

            pub static RULES: Rules = Rules {
                covers,
                apply,
                constant: helper_constant,
                base: helper_base,
                jump_if: helper_jump_if,
                jump_to: helper_jump_to,
                jump_through: helper_jump_through,
                call_to: helper_call_to,
                tail_call_to: helper_tail_call_to,
            };
        })*
    };
}

machines! {
    X86_64 x86_64;
    Aarch64 aarch64;
    Powerpc64le powerpc64le;
    Riscv64 riscv64;
}
