//! The routines of libgcc and of the C library that compute with wide floats.
//!
//! These are no [`Routine`]s, since what one takes depends on the machine: `sqrtl` is for its `long
//! double`, and `tf` in a name means `ibm128` on a machine that has that, and `f128` on the others.

use super::format_of;
use crate::legalise::{Legaliser, Values};
use planish_arch::{ObjectFormat, WideFloat};
use planish_ssa::*;

/// Their names, in the order of their symbols' numbers.
#[rustfmt::skip]
pub(crate) const NAMES: &[&str] = &[
    "__addtf3", "__subtf3", "__multf3", "__divtf3",
    "__addkf3", "__subkf3", "__mulkf3", "__divkf3",
    "__gcc_qadd", "__gcc_qsub", "__gcc_qmul", "__gcc_qdiv",
    "__eqtf2", "__netf2", "__lttf2", "__letf2", "__unordtf2",
    "__eqkf2", "__nekf2", "__ltkf2", "__lekf2", "__unordkf2",
    "__extenddftf2", "__extendxftf2", "__trunctfsf2", "__trunctfdf2", "__trunctfxf2",
    "__extenddfkf2", "__extendkftf2", "__trunckfsf2", "__trunckfdf2", "__trunctfkf2",
    "__floatditf", "__floatunditf", "__floattitf", "__floatuntitf",
    "__floatdikf", "__floatundikf", "__floattikf", "__floatuntikf",
    "__floattixf", "__floatuntixf",
    "__fixtfdi", "__fixunstfdi", "__fixtfti", "__fixunstfti",
    "__fixkfdi", "__fixunskfdi", "__fixkfti", "__fixunskfti",
    "__fixunsxfdi", "__fixxfti", "__fixunsxfti",
    "sqrtl", "fmal", "floorl", "ceill", "truncl", "nearbyintl",
    "sqrtf128", "fmaf128", "floorf128", "ceilf128", "truncf128", "nearbyintf128",
];

impl Legaliser<'_, '_> {
    /// The scalars of an instruction's result, unless the machine has no routine for it.
    pub(super) fn in_library(&mut self, inst: &Inst) -> Option<Values> {
        let name = self.routine_name(inst.op, inst.ty, self.type_of(inst.arg(0)))?;
        let number = Routine::ALL.len() + NAMES.iter().position(|&known| known == name)?;
        let callee = self.symbol_address(crate::symbol_beyond(self.module, number));
        let result = if inst.ty == Type::BOOL { Type::I32 } else { inst.ty };
        let signature = Signature::new(inst.args().iter().map(|&arg| self.type_of(arg)), result);
        let mut scalars = self.call_function(Op::Call, callee, &signature, inst.args());
        // A comparison's routine yields a number that compares with zero as its operands do.
        let test = match inst.op {
            Op::Feq => Op::Eq,
            Op::Fne | Op::Funordered => Op::Ne,
            Op::Flt => Op::Slt,
            Op::Fle => Op::Sle,
            _ => return Some(scalars),
        };
        scalars[0] = self.binary_constant(test, scalars[0], 0);
        Some(scalars)
    }

    fn routine_name(&self, op: Op, result: Type, operand: Type) -> Option<String> {
        let machine = self.settings.machine;
        let [to, from] = [result, operand].map(|ty| match ty {
            Type::I64 => "di",
            Type::I128 => "ti",
            Type::F32 => "sf",
            Type::F64 => "df",
            Type::F80 => "xf",
            Type::F128 if machine.long_double == Some(WideFloat::DoubleDouble) => "kf",
            _ => "tf",
        });
        let math = |stem| match format_of(operand) == machine.long_double {
            true => Some(format!("{stem}l")),
            false => (machine.object.format == ObjectFormat::Elf).then(|| format!("{stem}f128")),
        };
        let stem = &op.name()[1..];
        Some(match op {
            Op::Fadd | Op::Fsub | Op::Fmul | Op::Fdiv if operand == Type::IBM128 => {
                format!("__gcc_q{stem}")
            }
            Op::Fadd | Op::Fsub | Op::Fmul | Op::Fdiv => format!("__{stem}{from}3"),
            Op::Feq | Op::Fne | Op::Flt | Op::Fle => format!("__{stem}{from}2"),
            Op::Funordered => format!("__unord{from}2"),
            // The float types are numbered in the order that libgcc ranks them in.
            Op::Fconvert if result > operand => format!("__extend{from}{to}2"),
            Op::Fconvert => format!("__trunc{from}{to}2"),
            Op::SintToFloat => format!("__float{from}{to}"),
            Op::UintToFloat => format!("__floatun{from}{to}"),
            Op::FloatToSintUnchecked => format!("__fix{from}{to}"),
            Op::FloatToUintUnchecked => format!("__fixuns{from}{to}"),
            Op::Fma => math("fma")?,
            Op::Fnearest => math("nearbyint")?,
            _ => math(stem)?,
        })
    }
}
