//! The intrinsics that the reader knows: a row each, with its type and what it becomes.

use crate::expand::integer::Sign::{self, Signed, Unsigned};
use planish_ssa::Op;

/// One intrinsic.
pub struct Row {
    /// Its name, between `llvm.` and the types that follow.
    pub name: &'static str,
    /// A letter for its result, a colon, and one for each argument. `I` is one integer type
    /// throughout, `F` one float type, `X` one packed vector and `T` one of any type; `i` is any integer,
    /// `x` any packed vector, `w` is `i32`, `q` is `i64`, `p` is `ptr`, `v` is `void`, and `_` is anything.
    /// Vectors count as their lanes where that makes sense.
    pub shape: &'static str,
    pub meaning: Meaning,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    /// Nothing, so that its arguments are not even read.
    Hint,
    /// The start or the end of the lifetime of its last argument's slot.
    Lifetime,
    /// A function of each lane of its arguments.
    Lanewise(Lanewise),
    /// `add`, `sub` or `mul`, and whether it overflowed.
    WithOverflow(Op, Sign),
    /// A lanewise function folded over a vector, after a starting value if there is one.
    Reduce(Lanewise),
    /// Its first argument.
    Identity,
    Expect,
    /// A number that no one can depend on.
    Zero,
    IsConstant,
    ObjectSize,
    /// An op that takes the arguments as they are.
    Direct(Op),
    /// `mem_copy`, `mem_move` or `mem_fill`.
    Bulk(Op),
    /// `frame_address` or `return_address`.
    OwnFrame(Op),
    Trap,
    SelectorOf,
    LoadRelative,
    ClearCache,
    /// A template of inline assembly, and its constraints.
    Machine([&'static str; 2]),
    /// The same for an instruction on one vector register, which is run on each piece of a longer vector.
    MachinePieces([&'static str; 2]),
    /// A shift of every lane by one count, which may shift all its bits out.
    ShiftOut(Op),
    /// The number whose bits are the signs of the lanes.
    LaneSigns,
    /// A load of so many vectors, whose lanes lie in turn.
    LoadInterleaved(u32),
    /// A store of all but the last argument in that way.
    StoreInterleaved,
    /// Bytes from tables, by the last argument. With `true`, the first stands in for those that are not there.
    LookUp(bool),
    /// A shift of the second argument by a constant, which is filled up from the first.
    ShiftAndInsert(Op),
    /// A function of `math.h` that gives the last so many of its two results through pointers.
    MathPair(usize),
}

#[derive(Clone, Copy)]
pub enum Lanewise {
    Integer(Op),
    Abs,
    Min(Sign),
    Max(Sign),
    ThreeWay(Sign),
    Saturating(Op, Sign),
    Funnel(Op),
    Count(Op),
    ReverseBytes,
    ReverseBits,
    MaskPointer,
    Float(Op),
    MultiplyAdd,
    Canonicalize,
    IsClass,
    SaturateFloat(Sign),
    /// The function of `math.h` of the same name, or libgcc's for `powi`.
    Math,
    /// A function of `math.h` that returns a `long`.
    MathToLong,
}

/// The row for the intrinsic whose name, after `llvm.`, is this.
pub fn find(name: &str) -> Option<&'static Row> {
    let is_type = |suffix: &str| {
        let digits =
            ["i", "f", "p", "v", "bf", "ppcf", "nxv"].map(|kind| suffix.strip_prefix(kind));
        digits.iter().flatten().any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    ROWS.iter().find(|row| {
        let rest = name.strip_prefix(row.name);
        rest.is_some_and(|rest| rest.is_empty() || rest.strip_prefix('.').is_some_and(is_type))
    })
}

macro_rules! rows {
    ($($($name:literal)+: $shape:literal $meaning:expr;)*) => {{
        use {self::Lanewise::*, Meaning::*};
        &[$($(Row { name: $name, shape: $shape, meaning: $meaning },)+)*]
    }};
}

static ROWS: &[Row] = rows! {
    "lifetime.start" "lifetime.end": "v:" Lifetime;
    "invariant.end" "assume" "prefetch" "va_end": "v:" Hint;
    "donothing" "sideeffect" "fake.use" "pseudoprobe" "var.annotation": "v:" Hint;
    "experimental.noalias.scope.decl": "v:" Hint;

    "threadlocal.address" "launder.invariant.group" "strip.invariant.group": "p:p" Identity;
    "ssa.copy" "arithmetic.fence": "T:T" Identity;
    "annotation": "T:T___" Identity;
    "ptr.annotation": "T:T____" Identity;
    "expect": "I:II" Expect;
    "expect.with.probability": "I:II_" Identity;
    "invariant.start": "p:ip" Zero;
    "is.constant": "i:_" IsConstant;
    "objectsize": "i:piii" ObjectSize;

    "memcpy" "memcpy.inline": "v:ppii" Bulk(Op::MemCopy);
    "memmove": "v:ppii" Bulk(Op::MemMove);
    "memset" "memset.inline": "v:piii" Bulk(Op::MemFill);
    "load.relative": "p:pi" LoadRelative;
    "ptrmask": "p:pi" Lanewise(MaskPointer);
    "clear_cache": "v:pp" ClearCache;
    "eh.typeid.for": "w:p" SelectorOf;
    "va_start": "v:p" Direct(Op::VaStart);
    "va_copy": "v:pp" Direct(Op::VaCopy);
    "stacksave": "p:" Direct(Op::StackSave);
    "stackrestore": "v:p" Direct(Op::StackRestore);
    "frameaddress": "p:w" OwnFrame(Op::FrameAddress);
    "returnaddress": "p:w" OwnFrame(Op::ReturnAddress);
    "trap": "v:" Trap;
    "ubsantrap": "v:i" Trap;

    "x86.sse2.pause": "v:" Machine(["pause", ""]);
    "x86.sse2.lfence": "v:" Machine(["lfence", ""]);
    "x86.sse2.mfence": "v:" Machine(["mfence", ""]);
    "x86.sse.sfence": "v:" Machine(["sfence", ""]);
    "x86.sse2.clflush": "v:p" Machine(["clflush $0", "*m"]);
    "x86.sse.ldmxcsr": "v:p" Machine(["ldmxcsr $0", "*m"]);
    "x86.sse.stmxcsr": "v:p" Machine(["stmxcsr $0", "*m"]);
    "x86.rdtsc": "q:" Machine(["rdtsc", "={ax},={dx}"]);
    "x86.xgetbv": "q:w" Machine(["xgetbv", "={ax},={dx},{cx}"]);
    "x86.sse42.crc32.32.8" "x86.sse42.crc32.32.16" "x86.sse42.crc32.32.32": "w:wi" Machine(["crc32 $2, $0", "=r,0,r"]);
    "x86.sse42.crc32.64.64": "q:qq" Machine(["crc32 $2, $0", "=r,0,r"]);
    "x86.bmi.pdep.32" "x86.bmi.pdep.64": "I:II" Machine(["pdep $2, $1, $0", "=r,r,r"]);
    "x86.bmi.pext.32" "x86.bmi.pext.64": "I:II" Machine(["pext $2, $1, $0", "=r,r,r"]);
    "x86.bmi.bzhi.32" "x86.bmi.bzhi.64": "I:II" Machine(["bzhi $2, $1, $0", "=r,r,r"]);
    "aarch64.hint": "v:w" Machine(["hint $0", "n"]);
    "aarch64.isb": "v:w" Machine(["isb $0", "n"]);
    "aarch64.dmb": "v:w" Machine(["dmb $0", "n"]);
    "aarch64.dsb": "v:w" Machine(["dsb $0", "n"]);
    "riscv.pause": "v:" Machine(["pause", ""]);
    "ppc.sync": "v:" Machine(["sync", ""]);
    "ppc.lwsync": "v:" Machine(["lwsync", ""]);
    "ppc.isync": "v:" Machine(["isync", ""]);

    "x86.sse2.packsswb.128" "x86.avx2.packsswb": "x:xx" MachinePieces(["packsswb $2, $0", "=x,0,x"]);
    "x86.sse2.packssdw.128" "x86.avx2.packssdw": "x:xx" MachinePieces(["packssdw $2, $0", "=x,0,x"]);
    "x86.sse2.packuswb.128" "x86.avx2.packuswb": "x:xx" MachinePieces(["packuswb $2, $0", "=x,0,x"]);
    "x86.sse41.packusdw" "x86.avx2.packusdw": "x:xx" MachinePieces(["packusdw $2, $0", "=x,0,x"]);
    "x86.ssse3.pshuf.b.128" "x86.avx2.pshuf.b": "x:xx" MachinePieces(["pshufb $2, $0", "=x,0,x"]);
    "x86.sse2.pmadd.wd" "x86.avx2.pmadd.wd": "x:xx" MachinePieces(["pmaddwd $2, $0", "=x,0,x"]);
    "x86.ssse3.pmadd.ub.sw.128" "x86.avx2.pmadd.ub.sw": "x:xx" MachinePieces(["pmaddubsw $2, $0", "=x,0,x"]);
    "x86.sse2.psad.bw" "x86.avx2.psad.bw": "x:xx" MachinePieces(["psadbw $2, $0", "=x,0,x"]);
    "x86.sse2.pmulh.w" "x86.avx2.pmulh.w": "x:xx" MachinePieces(["pmulhw $2, $0", "=x,0,x"]);
    "x86.sse2.pmulhu.w" "x86.avx2.pmulhu.w": "x:xx" MachinePieces(["pmulhuw $2, $0", "=x,0,x"]);
    "x86.ssse3.pmul.hr.sw.128" "x86.avx2.pmul.hr.sw": "x:xx" MachinePieces(["pmulhrsw $2, $0", "=x,0,x"]);
    "x86.sse2.pavg.b" "x86.avx2.pavg.b": "x:xx" MachinePieces(["pavgb $2, $0", "=x,0,x"]);
    "x86.sse2.pavg.w" "x86.avx2.pavg.w": "x:xx" MachinePieces(["pavgw $2, $0", "=x,0,x"]);
    "x86.sse2.psll.w" "x86.avx2.psll.w": "x:xx" MachinePieces(["psllw $2, $0", "=x,0,x"]);
    "x86.sse2.psll.d" "x86.avx2.psll.d": "x:xx" MachinePieces(["pslld $2, $0", "=x,0,x"]);
    "x86.sse2.psll.q" "x86.avx2.psll.q": "x:xx" MachinePieces(["psllq $2, $0", "=x,0,x"]);
    "x86.sse2.psrl.w" "x86.avx2.psrl.w": "x:xx" MachinePieces(["psrlw $2, $0", "=x,0,x"]);
    "x86.sse2.psrl.d" "x86.avx2.psrl.d": "x:xx" MachinePieces(["psrld $2, $0", "=x,0,x"]);
    "x86.sse2.psrl.q" "x86.avx2.psrl.q": "x:xx" MachinePieces(["psrlq $2, $0", "=x,0,x"]);
    "x86.sse2.psra.w" "x86.avx2.psra.w": "x:xx" MachinePieces(["psraw $2, $0", "=x,0,x"]);
    "x86.sse2.psra.d" "x86.avx2.psra.d": "x:xx" MachinePieces(["psrad $2, $0", "=x,0,x"]);
    "x86.sse.min.ps" "x86.avx.min.ps.256": "x:xx" MachinePieces(["minps $2, $0", "=x,0,x"]);
    "x86.sse.max.ps" "x86.avx.max.ps.256": "x:xx" MachinePieces(["maxps $2, $0", "=x,0,x"]);
    "x86.sse2.min.pd" "x86.avx.min.pd.256": "x:xx" MachinePieces(["minpd $2, $0", "=x,0,x"]);
    "x86.sse2.max.pd" "x86.avx.max.pd.256": "x:xx" MachinePieces(["maxpd $2, $0", "=x,0,x"]);
    "x86.aesni.aesenc": "x:xx" MachinePieces(["aesenc $2, $0", "=x,0,x"]);
    "x86.aesni.aesenclast": "x:xx" MachinePieces(["aesenclast $2, $0", "=x,0,x"]);
    "x86.aesni.aesdec": "x:xx" MachinePieces(["aesdec $2, $0", "=x,0,x"]);
    "x86.aesni.aesdeclast": "x:xx" MachinePieces(["aesdeclast $2, $0", "=x,0,x"]);
    "x86.sse2.cvtps2dq" "x86.avx.cvt.ps2dq.256": "x:x" MachinePieces(["cvtps2dq $1, $0", "=x,x"]);
    "x86.sse2.cvttps2dq" "x86.avx.cvtt.ps2dq.256": "x:x" MachinePieces(["cvttps2dq $1, $0", "=x,x"]);
    "x86.sse.rcp.ps" "x86.avx.rcp.ps.256": "x:x" MachinePieces(["rcpps $1, $0", "=x,x"]);
    "x86.sse.rsqrt.ps" "x86.avx.rsqrt.ps.256": "x:x" MachinePieces(["rsqrtps $1, $0", "=x,x"]);
    "x86.aesni.aesimc": "x:x" MachinePieces(["aesimc $1, $0", "=x,x"]);
    "x86.pclmulqdq": "x:xxi" MachinePieces(["pclmulqdq $3, $2, $0", "=x,0,x,n"]);
    "x86.aesni.aeskeygenassist": "x:xi" MachinePieces(["aeskeygenassist $2, $1, $0", "=x,x,n"]);
    "x86.sse2.pslli.w" "x86.sse2.pslli.d" "x86.sse2.pslli.q": "X:Xw" ShiftOut(Op::Shl);
    "x86.avx2.pslli.w" "x86.avx2.pslli.d" "x86.avx2.pslli.q": "X:Xw" ShiftOut(Op::Shl);
    "x86.sse2.psrli.w" "x86.sse2.psrli.d" "x86.sse2.psrli.q": "X:Xw" ShiftOut(Op::Ushr);
    "x86.avx2.psrli.w" "x86.avx2.psrli.d" "x86.avx2.psrli.q": "X:Xw" ShiftOut(Op::Ushr);
    "x86.sse2.psrai.w" "x86.sse2.psrai.d": "X:Xw" ShiftOut(Op::Sshr);
    "x86.avx2.psrai.w" "x86.avx2.psrai.d": "X:Xw" ShiftOut(Op::Sshr);
    "x86.sse2.pmovmskb.128" "x86.sse.movmsk.ps" "x86.sse2.movmsk.pd": "w:x" LaneSigns;
    "x86.avx2.pmovmskb" "x86.avx.movmsk.ps.256" "x86.avx.movmsk.pd.256": "w:x" LaneSigns;

    "aarch64.neon.ld2": "_:p" LoadInterleaved(2);
    "aarch64.neon.ld3": "_:p" LoadInterleaved(3);
    "aarch64.neon.ld4": "_:p" LoadInterleaved(4);
    "aarch64.neon.st2": "v:XXp" StoreInterleaved;
    "aarch64.neon.st3": "v:XXXp" StoreInterleaved;
    "aarch64.neon.st4": "v:XXXXp" StoreInterleaved;
    "aarch64.neon.tbl1": "X:xX" LookUp(false);
    "aarch64.neon.tbl2": "X:xxX" LookUp(false);
    "aarch64.neon.tbl3": "X:xxxX" LookUp(false);
    "aarch64.neon.tbl4": "X:xxxxX" LookUp(false);
    "aarch64.neon.tbx1": "X:XxX" LookUp(true);
    "aarch64.neon.tbx2": "X:XxxX" LookUp(true);
    "aarch64.neon.tbx3": "X:XxxxX" LookUp(true);
    "aarch64.neon.tbx4": "X:XxxxxX" LookUp(true);
    "aarch64.neon.vsli": "X:XXw" ShiftAndInsert(Op::Shl);
    "aarch64.neon.vsri": "X:XXw" ShiftAndInsert(Op::Ushr);
    "aarch64.neon.abs": "I:I" Lanewise(Abs);
    "aarch64.neon.smin": "I:II" Lanewise(Min(Signed));
    "aarch64.neon.smax": "I:II" Lanewise(Max(Signed));
    "aarch64.neon.umin": "I:II" Lanewise(Min(Unsigned));
    "aarch64.neon.umax": "I:II" Lanewise(Max(Unsigned));
    "aarch64.neon.sqadd": "I:II" Lanewise(Saturating(Op::Add, Signed));
    "aarch64.neon.uqadd": "I:II" Lanewise(Saturating(Op::Add, Unsigned));
    "aarch64.neon.sqsub": "I:II" Lanewise(Saturating(Op::Sub, Signed));
    "aarch64.neon.uqsub": "I:II" Lanewise(Saturating(Op::Sub, Unsigned));
    "aarch64.neon.fmin": "F:FF" Lanewise(Float(Op::Fmin));
    "aarch64.neon.fmax": "F:FF" Lanewise(Float(Op::Fmax));

    "abs": "I:Ii" Lanewise(Abs);
    "smin": "I:II" Lanewise(Min(Signed));
    "smax": "I:II" Lanewise(Max(Signed));
    "umin": "I:II" Lanewise(Min(Unsigned));
    "umax": "I:II" Lanewise(Max(Unsigned));
    "scmp": "i:II" Lanewise(ThreeWay(Signed));
    "ucmp": "i:II" Lanewise(ThreeWay(Unsigned));
    "fshl": "I:III" Lanewise(Funnel(Op::Rotl));
    "fshr": "I:III" Lanewise(Funnel(Op::Rotr));
    "ctlz": "I:Ii" Lanewise(Count(Op::Clz));
    "cttz": "I:Ii" Lanewise(Count(Op::Ctz));
    "ctpop": "I:I" Lanewise(Count(Op::Popcnt));
    "bswap": "I:I" Lanewise(ReverseBytes);
    "bitreverse": "I:I" Lanewise(ReverseBits);
    "sadd.sat": "I:II" Lanewise(Saturating(Op::Add, Signed));
    "uadd.sat": "I:II" Lanewise(Saturating(Op::Add, Unsigned));
    "ssub.sat": "I:II" Lanewise(Saturating(Op::Sub, Signed));
    "usub.sat": "I:II" Lanewise(Saturating(Op::Sub, Unsigned));
    "sshl.sat": "I:II" Lanewise(Saturating(Op::Shl, Signed));
    "ushl.sat": "I:II" Lanewise(Saturating(Op::Shl, Unsigned));
    "sadd.with.overflow": "_:II" WithOverflow(Op::Add, Signed);
    "uadd.with.overflow": "_:II" WithOverflow(Op::Add, Unsigned);
    "ssub.with.overflow": "_:II" WithOverflow(Op::Sub, Signed);
    "usub.with.overflow": "_:II" WithOverflow(Op::Sub, Unsigned);
    "smul.with.overflow": "_:II" WithOverflow(Op::Mul, Signed);
    "umul.with.overflow": "_:II" WithOverflow(Op::Mul, Unsigned);

    "sqrt": "F:F" Lanewise(Float(Op::Fsqrt));
    "fabs": "F:F" Lanewise(Float(Op::Fabs));
    "floor": "F:F" Lanewise(Float(Op::Ffloor));
    "ceil": "F:F" Lanewise(Float(Op::Fceil));
    "trunc": "F:F" Lanewise(Float(Op::Ftrunc));
    "rint" "nearbyint" "roundeven": "F:F" Lanewise(Float(Op::Fnearest));
    "copysign": "F:FF" Lanewise(Float(Op::Fcopysign));
    "minimum": "F:FF" Lanewise(Float(Op::Fmin));
    "maximum": "F:FF" Lanewise(Float(Op::Fmax));
    "minnum" "minimumnum": "F:FF" Lanewise(Float(Op::Fminnum));
    "maxnum" "maximumnum": "F:FF" Lanewise(Float(Op::Fmaxnum));
    "fma": "F:FFF" Lanewise(Float(Op::Fma));
    "fmuladd": "F:FFF" Lanewise(MultiplyAdd);
    "canonicalize": "F:F" Lanewise(Canonicalize);
    "is.fpclass": "i:Fw" Lanewise(IsClass);
    "fptosi.sat": "i:F" Lanewise(SaturateFloat(Signed));
    "fptoui.sat": "i:F" Lanewise(SaturateFloat(Unsigned));
    "powi": "F:Fw" Lanewise(Math);
    "sin" "cos" "tan" "asin" "acos" "atan" "sinh" "cosh" "tanh" "round": "F:F" Lanewise(Math);
    "exp" "exp2" "exp10" "log" "log2" "log10": "F:F" Lanewise(Math);
    "pow" "atan2": "F:FF" Lanewise(Math);
    "ldexp": "F:Fw" Lanewise(Math);
    "lround" "llround" "lrint" "llrint": "i:F" Lanewise(MathToLong);
    "frexp" "modf": "_:F" MathPair(1);
    "sincos": "_:F" MathPair(2);

    "vector.reduce.add": "I:I" Reduce(Integer(Op::Add));
    "vector.reduce.mul": "I:I" Reduce(Integer(Op::Mul));
    "vector.reduce.and": "I:I" Reduce(Integer(Op::And));
    "vector.reduce.or": "I:I" Reduce(Integer(Op::Or));
    "vector.reduce.xor": "I:I" Reduce(Integer(Op::Xor));
    "vector.reduce.smin": "I:I" Reduce(Min(Signed));
    "vector.reduce.smax": "I:I" Reduce(Max(Signed));
    "vector.reduce.umin": "I:I" Reduce(Min(Unsigned));
    "vector.reduce.umax": "I:I" Reduce(Max(Unsigned));
    "vector.reduce.fadd": "F:FF" Reduce(Float(Op::Fadd));
    "vector.reduce.fmul": "F:FF" Reduce(Float(Op::Fmul));
    "vector.reduce.fmin": "F:F" Reduce(Float(Op::Fminnum));
    "vector.reduce.fmax": "F:F" Reduce(Float(Op::Fmaxnum));
    "vector.reduce.fminimum": "F:F" Reduce(Float(Op::Fmin));
    "vector.reduce.fmaximum": "F:F" Reduce(Float(Op::Fmax));
};
