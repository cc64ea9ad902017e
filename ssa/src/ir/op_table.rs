//! The op table. The text and binary forms, the verifier, the typing of rules and the op reference
//! in `docs/ir.md` all follow from these rows.
//!
//! The build script includes this file to type the rules, so it relies only on `op` and `scalar`.

use super::{Effect, OpInfo, Operand, Trait, Type, TypeRule, TypeSet};

#[rustfmt::skip]
macro_rules! type_rule {
    (T) => { TypeRule::T };
    (U) => { TypeRule::U };
    (Declared) => { TypeRule::Declared };
    (void) => { TypeRule::Exact(Type::VOID) };
    (bool) => { TypeRule::Exact(Type::BOOL) };
    (i8) => { TypeRule::Exact(Type::I8) };
    (i32) => { TypeRule::Exact(Type::I32) };
    (i64) => { TypeRule::Exact(Type::I64) };
    (i128) => { TypeRule::Exact(Type::I128) };
    (i8x16) => { TypeRule::Exact(Type::I8X16) };
    (ptr) => { TypeRule::Exact(Type::PTR) };
    (f32) => { TypeRule::Exact(Type::F32) };
    (f64) => { TypeRule::Exact(Type::F64) };
}

#[rustfmt::skip]
macro_rules! operand {
    ([$kind:ident]) => { Operand::$kind };
    ($rule:tt) => { Operand::Value(type_rule!($rule)) };
}

#[rustfmt::skip]
macro_rules! variables {
    () => { [TypeSet::EMPTY; 2] };
    ($t:ident) => { [TypeSet::$t, TypeSet::EMPTY] };
    ($t:ident, $u:ident) => { [TypeSet::$t, TypeSet::$u] };
}

macro_rules! op_table {
    ($(
        $(#[doc = $doc:literal])+
        $number:literal $op:ident $name:literal $(<$($set:ident),+>)? ($($operand:ident: $kind:tt),*) -> $result:tt,
        $effect:ident $(, $trait:ident)*;
    )*) => {
        /// What an instruction does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Op {
            $($(#[doc = $doc])+ $op,)*
        }

        impl Op {
            /// Every op, in the table's order.
            pub const ALL: &[Op] = &[$(Op::$op),*];

            /// The op of this name.
            pub fn from_name(name: &str) -> Option<Op> {
                match name {
                    $($name => Some(Op::$op),)*
                    _ => None,
                }
            }

            /// What stands for it in the binary form.
            pub fn number(self) -> u32 {
                [$($number),*][self as usize]
            }

            /// The op of this number.
            #[deny(unreachable_patterns)]
            pub fn from_number(number: u32) -> Option<Op> {
                match number {
                    $($number => Some(Op::$op),)*
                    _ => None,
                }
            }
        }

        static ROWS: [OpInfo; Op::ALL.len()] = [$(OpInfo {
            name: $name,
            doc: concat!($($doc),+).trim_ascii(),
            operands: &[$((stringify!($operand), operand!($kind))),*],
            result: type_rule!($result),
            variables: variables!($($($set),+)?),
            effect: Effect::$effect,
            traits: &[$(Trait::$trait),*],
        }),*];
    };
}

// A row reads: number Variant "name" <set of T, set of U> (operands) -> result, effect, traits.
// Stored files hold the numbers and the names, so neither ever changes. A new row may stand anywhere.
op_table! {
    /// A parameter of a block. The entry block's are the function's.
    0 Param "param" <ANY> (block: [Block]) -> T, Parameter, NonNil;
    /// An integer, a `bool`, or a fixed address such as nil. An `i128` is sign-extended from 64 bits.
    1 Iconst "iconst" <DISCRETE> (value: [Bits]) -> T, Constant;
    /// The float with these bits. One of more than 64 bits is converted from the `f64` with them.
    2 Fconst "fconst" <FLOAT> (bits: [Bits]) -> T, Constant;
    /// The vector whose every lane has these bits.
    3 Vconst "vconst" <VECTOR> (bits: [Bits]) -> T, Constant;
    /// The address of a symbol that is not thread-local.
    4 SymbolAddress "symbol_address" (symbol: [Symbol]) -> ptr, Constant;
    /// The address of a stack slot.
    5 SlotAddress "slot_address" (slot: [Slot]) -> ptr, Constant;
    /// The address of the running thread's copy of a thread-local symbol.
    6 ThreadAddress "thread_address" (symbol: [Symbol]) -> ptr, Pure;

    /// The wrapping sum.
    7 Add "add" <INTS> (x: T, y: T) -> T, Pure, Commutative;
    /// The wrapping difference.
    8 Sub "sub" <INTS> (x: T, y: T) -> T, Pure;
    /// The wrapping negation.
    9 Neg "neg" <INTS> (x: T) -> T, Pure;
    /// The low half of the product.
    10 Mul "mul" <INTS> (x: T, y: T) -> T, Pure, Commutative;
    /// The high half of the signed product.
    11 Smulhi "smulhi" <SMALL_INT> (x: T, y: T) -> T, Pure, Commutative;
    /// The high half of the unsigned product.
    12 Umulhi "umulhi" <SMALL_INT> (x: T, y: T) -> T, Pure, Commutative;
    /// The signed quotient, rounded towards zero. Traps if `y` is 0; `MIN / -1` is `MIN`.
    13 Sdiv "sdiv" <INT> (x: T, y: T) -> T, Check;
    /// The unsigned quotient. Traps if `y` is 0.
    14 Udiv "udiv" <INT> (x: T, y: T) -> T, Check;
    /// The signed remainder, which has the sign of `x`. Traps if `y` is 0; `MIN % -1` is 0.
    15 Srem "srem" <INT> (x: T, y: T) -> T, Check;
    /// The unsigned remainder. Traps if `y` is 0.
    16 Urem "urem" <INT> (x: T, y: T) -> T, Check;
    /// As `sdiv`, but undefined if `y` is 0 and for `MIN / -1`.
    17 SdivUnchecked "sdiv_unchecked" <INT> (x: T, y: T) -> T, Partial;
    /// As `udiv`, but undefined if `y` is 0.
    18 UdivUnchecked "udiv_unchecked" <INT> (x: T, y: T) -> T, Partial;
    /// As `srem`, but undefined if `y` is 0 and for `MIN % -1`.
    19 SremUnchecked "srem_unchecked" <INT> (x: T, y: T) -> T, Partial;
    /// As `urem`, but undefined if `y` is 0.
    20 UremUnchecked "urem_unchecked" <INT> (x: T, y: T) -> T, Partial;

    /// Bitwise and.
    21 And "and" <LOGICAL> (x: T, y: T) -> T, Pure, Commutative;
    /// Bitwise or.
    22 Or "or" <LOGICAL> (x: T, y: T) -> T, Pure, Commutative;
    /// Bitwise exclusive or.
    23 Xor "xor" <LOGICAL> (x: T, y: T) -> T, Pure, Commutative;
    /// Bitwise complement.
    24 Not "not" <LOGICAL> (x: T) -> T, Pure;
    /// Shifts left. Every shift and rotate takes its count modulo the width of `x`, or of its lanes.
    25 Shl "shl" <INTS, INT> (x: T, count: U) -> T, Pure;
    /// Shifts right, filling with zeros.
    26 Ushr "ushr" <INTS, INT> (x: T, count: U) -> T, Pure;
    /// Shifts right, filling with the sign.
    27 Sshr "sshr" <INTS, INT> (x: T, count: U) -> T, Pure;
    /// Rotates left.
    28 Rotl "rotl" <INT, INT> (x: T, count: U) -> T, Pure;
    /// Rotates right.
    29 Rotr "rotr" <INT, INT> (x: T, count: U) -> T, Pure;
    /// The number of leading zeros; the width if `x` is 0.
    30 Clz "clz" <INT> (x: T) -> T, Pure;
    /// The number of trailing zeros; the width if `x` is 0.
    31 Ctz "ctz" <INT> (x: T) -> T, Pure;
    /// The number of ones.
    32 Popcnt "popcnt" <INT> (x: T) -> T, Pure;
    /// The bytes in reverse order.
    33 Bswap "bswap" <INT> (x: T) -> T, Pure;

    /// Whether `x` equals `y`.
    34 Eq "eq" <DISCRETE> (x: T, y: T) -> bool, Pure, Commutative;
    /// Whether `x` differs from `y`.
    35 Ne "ne" <DISCRETE> (x: T, y: T) -> bool, Pure, Commutative;
    /// Signed `x < y`. Swap the operands for `>`.
    36 Slt "slt" <ORDERED> (x: T, y: T) -> bool, Pure;
    /// Signed `x <= y`.
    37 Sle "sle" <ORDERED> (x: T, y: T) -> bool, Pure;
    /// Unsigned `x < y`.
    38 Ult "ult" <ORDERED> (x: T, y: T) -> bool, Pure;
    /// Unsigned `x <= y`.
    39 Ule "ule" <ORDERED> (x: T, y: T) -> bool, Pure;
    /// Whether the signed sum does not fit.
    40 SaddOverflows "sadd_overflows" <INT> (x: T, y: T) -> bool, Pure, Commutative;
    /// Whether the unsigned sum does not fit.
    41 UaddOverflows "uadd_overflows" <INT> (x: T, y: T) -> bool, Pure, Commutative;
    /// Whether the signed difference does not fit. The unsigned one does not when `ult x, y`.
    42 SsubOverflows "ssub_overflows" <INT> (x: T, y: T) -> bool, Pure;
    /// Whether the signed product does not fit.
    43 SmulOverflows "smul_overflows" <INT> (x: T, y: T) -> bool, Pure, Commutative;
    /// Whether the unsigned product does not fit.
    44 UmulOverflows "umul_overflows" <INT> (x: T, y: T) -> bool, Pure, Commutative;
    /// `x` if the condition holds, else `y`.
    45 Select "select" <ANY> (condition: bool, x: T, y: T) -> T, Pure;

    /// The sum. Float arithmetic rounds to nearest, ties to even, and leaves a NaN's bits unspecified.
    46 Fadd "fadd" <FLOATS> (x: T, y: T) -> T, Pure, Commutative;
    /// The difference.
    47 Fsub "fsub" <FLOATS> (x: T, y: T) -> T, Pure;
    /// The product.
    48 Fmul "fmul" <FLOATS> (x: T, y: T) -> T, Pure, Commutative;
    /// The quotient.
    49 Fdiv "fdiv" <FLOATS> (x: T, y: T) -> T, Pure;
    /// `x * y + z`, rounded once.
    50 Fma "fma" <FLOATS> (x: T, y: T, z: T) -> T, Pure, Commutative;
    /// The square root.
    51 Fsqrt "fsqrt" <FLOATS> (x: T) -> T, Pure;
    /// Flips the sign bit and keeps all others.
    52 Fneg "fneg" <FLOATS> (x: T) -> T, Pure;
    /// Clears the sign bit and keeps all others.
    53 Fabs "fabs" <FLOATS> (x: T) -> T, Pure;
    /// `x` with the sign bit of `y`.
    54 Fcopysign "fcopysign" <FLOATS> (x: T, y: T) -> T, Pure;
    /// The lesser, with -0 below +0. NaN if either is.
    55 Fmin "fmin" <FLOATS> (x: T, y: T) -> T, Pure, Commutative;
    /// The greater, with +0 above -0. NaN if either is.
    56 Fmax "fmax" <FLOATS> (x: T, y: T) -> T, Pure, Commutative;
    /// As `fmin`, but if one operand is a NaN, quiet or signalling, the other.
    57 Fminnum "fminnum" <FLOATS> (x: T, y: T) -> T, Pure, Commutative;
    /// As `fmax`, but if one operand is a NaN, quiet or signalling, the other.
    58 Fmaxnum "fmaxnum" <FLOATS> (x: T, y: T) -> T, Pure, Commutative;
    /// Rounds down to a whole number.
    59 Ffloor "ffloor" <FLOATS> (x: T) -> T, Pure;
    /// Rounds up to a whole number.
    60 Fceil "fceil" <FLOATS> (x: T) -> T, Pure;
    /// Rounds towards zero to a whole number.
    61 Ftrunc "ftrunc" <FLOATS> (x: T) -> T, Pure;
    /// Rounds to the nearest whole number, ties to even.
    62 Fnearest "fnearest" <FLOATS> (x: T) -> T, Pure;
    /// Whether `x` equals `y`. False if either is a NaN.
    63 Feq "feq" <FLOAT> (x: T, y: T) -> bool, Pure, Commutative;
    /// Whether `x` differs from `y`. True if either is a NaN.
    64 Fne "fne" <FLOAT> (x: T, y: T) -> bool, Pure, Commutative;
    /// `x < y`. False if either is a NaN.
    65 Flt "flt" <FLOAT> (x: T, y: T) -> bool, Pure;
    /// `x <= y`. False if either is a NaN.
    66 Fle "fle" <FLOAT> (x: T, y: T) -> bool, Pure;
    /// Whether either is a NaN.
    67 Funordered "funordered" <FLOAT> (x: T, y: T) -> bool, Pure, Commutative;

    /// Widens with zeros.
    68 Zext "zext" <INT, BITS> (x: U) -> T, Pure, Widens;
    /// Widens with the sign.
    69 Sext "sext" <INT, BITS> (x: U) -> T, Pure, Widens;
    /// Keeps the low bits.
    70 Trunc "trunc" <BITS, INT> (x: U) -> T, Pure, Narrows;
    /// The same bits as another type. An `f80` is the low bits of an `i128`, whose others it makes zero.
    71 Bitcast "bitcast" <RECASTABLE, RECASTABLE> (x: U) -> T, Pure, Reinterprets;
    /// Widens a float, exactly.
    72 Fpromote "fpromote" (x: f32) -> f64, Pure;
    /// Rounds to the narrower float.
    73 Fdemote "fdemote" (x: f64) -> f32, Pure;
    /// The nearest float of any type.
    74 Fconvert "fconvert" <FLOAT, FLOAT> (x: U) -> T, Pure;
    /// The float nearest to a signed integer.
    75 SintToFloat "sint_to_float" <FLOATS, INTS> (x: U) -> T, Pure, Lanewise;
    /// The float nearest to an unsigned integer.
    76 UintToFloat "uint_to_float" <FLOATS, INTS> (x: U) -> T, Pure, Lanewise;
    /// Rounds towards zero to a signed integer, saturating. A NaN gives 0.
    77 FloatToSint "float_to_sint" <INTS, FLOATS> (x: U) -> T, Pure, Lanewise;
    /// Rounds towards zero to an unsigned integer, saturating. A NaN gives 0.
    78 FloatToUint "float_to_uint" <INTS, FLOATS> (x: U) -> T, Pure, Lanewise;
    /// As `float_to_sint`, but gives some fixed value for a NaN or out of range.
    79 FloatToSintUnchecked "float_to_sint_unchecked" <INTS, FLOATS> (x: U) -> T, Pure, Lanewise;
    /// As `float_to_uint`, but gives some fixed value for a NaN or out of range.
    80 FloatToUintUnchecked "float_to_uint_unchecked" <INTS, FLOATS> (x: U) -> T, Pure, Lanewise;

    /// The vector with these halves.
    81 FromHalves "from_halves" <VECTOR> (low: i64, high: i64) -> T, Pure;
    /// The vector whose every lane is `x`.
    82 Splat "splat" <VECTOR, LANE> (x: U) -> T, Pure, HasLane;
    /// One lane of a vector. The index is taken modulo the number of lanes.
    83 ExtractLane "extract_lane" <LANE, VECTOR> (x: U, index: i64) -> T, Pure, HasLane;
    /// `x` with one lane replaced. The index is taken modulo the number of lanes.
    84 InsertLane "insert_lane" <VECTOR, LANE> (x: T, lane: U, index: i64) -> T, Pure, HasLane;
    /// Picks each byte from the 16 of `x` and then the 16 of `y`, by its index modulo 32.
    85 Shuffle "shuffle" <VECTOR> (x: T, y: T, indices: i8x16) -> T, Pure;
    /// The bits of `x` where the mask has ones, and those of `y` where it has zeros.
    86 Blend "blend" <VECTOR, INT_VECTOR> (mask: U, x: T, y: T) -> T, Pure, Lanewise;
    /// The number whose bit `n` is the top bit of lane `n`.
    87 SignBits "sign_bits" <INT_VECTOR> (x: T) -> i32, Pure;
    /// A mask: all ones in each lane where `eq` holds, and zeros in the others.
    88 LanesEq "lanes_eq" <INT_VECTOR> (x: T, y: T) -> T, Pure, Commutative;
    /// The mask of the lanes where `slt` holds.
    89 LanesSlt "lanes_slt" <INT_VECTOR> (x: T, y: T) -> T, Pure;
    /// The mask of the lanes where `ult` holds.
    90 LanesUlt "lanes_ult" <INT_VECTOR> (x: T, y: T) -> T, Pure;
    /// The mask of the lanes where `feq` holds.
    91 LanesFeq "lanes_feq" <INT_VECTOR, FLOAT_VECTOR> (x: U, y: U) -> T, Pure, Commutative, Lanewise;
    /// The mask of the lanes where `flt` holds.
    92 LanesFlt "lanes_flt" <INT_VECTOR, FLOAT_VECTOR> (x: U, y: U) -> T, Pure, Lanewise;
    /// The mask of the lanes where `fle` holds.
    93 LanesFle "lanes_fle" <INT_VECTOR, FLOAT_VECTOR> (x: U, y: U) -> T, Pure, Lanewise;
    /// The lesser, signed.
    94 Smin "smin" <INT_VECTOR> (x: T, y: T) -> T, Pure, Commutative;
    /// The greater, signed.
    95 Smax "smax" <INT_VECTOR> (x: T, y: T) -> T, Pure, Commutative;
    /// The lesser, unsigned.
    96 Umin "umin" <INT_VECTOR> (x: T, y: T) -> T, Pure, Commutative;
    /// The greater, unsigned.
    97 Umax "umax" <INT_VECTOR> (x: T, y: T) -> T, Pure, Commutative;
    /// The signed sum, or the nearest number that fits.
    98 SaddSaturating "sadd_saturating" <INT_VECTOR> (x: T, y: T) -> T, Pure, Commutative;
    /// The unsigned sum, or the nearest number that fits.
    99 UaddSaturating "uadd_saturating" <INT_VECTOR> (x: T, y: T) -> T, Pure, Commutative;
    /// The signed difference, or the nearest number that fits.
    100 SsubSaturating "ssub_saturating" <INT_VECTOR> (x: T, y: T) -> T, Pure;
    /// The unsigned difference, or 0 if that is negative.
    101 UsubSaturating "usub_saturating" <INT_VECTOR> (x: T, y: T) -> T, Pure;

    /// The `i128` with these halves.
    102 Concat "concat" (low: i64, high: i64) -> i128, Pure;
    /// The upper half of an `i128`. `trunc` gives the lower.
    103 High "high" (x: i128) -> i64, Pure;
    /// The aggregate with these members.
    104 Make "make" <AGGREGATE> (members: [List]) -> T, Pure;
    /// One member of an aggregate, with that member's type.
    105 Extract "extract" <AGGREGATE> (aggregate: T, index: [Number]) -> Declared, Pure;

    /// The address `bytes` past `base`, wrapping. Marked `inbounds`, it is nil only if `base` is.
    106 Offset "offset" (base: ptr, bytes: i64) -> ptr, Pure, InBounds;
    /// Reads memory, little-endian, at any alignment.
    107 Load "load" <ANY> (address: ptr, class: [AliasClass]) -> T, Read, Volatile, NonNil;
    /// Writes memory. The padding of an aggregate or an `f80` is left as it was.
    108 Store "store" <ANY> (address: ptr, value: T, class: [AliasClass]) -> void, Write, Volatile;
    /// Copies bytes between two ranges that are the same or do not overlap.
    109 MemCopy "mem_copy" (to: ptr, from: ptr, length: i64) -> void, Write, Volatile, Aligned;
    /// Copies bytes between two ranges that may overlap.
    110 MemMove "mem_move" (to: ptr, from: ptr, length: i64) -> void, Write, Volatile, Aligned;
    /// Sets every byte of a range.
    111 MemFill "mem_fill" (to: ptr, byte: i8, length: i64) -> void, Write, Volatile, Aligned;

    /// Reads atomically. Every atomic access must be aligned to its size.
    112 AtomicLoad "atomic_load" <ATOMIC> (address: ptr) -> T, Barrier, Ordered;
    /// Writes atomically.
    113 AtomicStore "atomic_store" <ATOMIC> (address: ptr, value: T) -> void, Barrier, Ordered;
    /// Writes `value` atomically. This and the other updates yield what was there before.
    114 AtomicSwap "atomic_swap" <ATOMIC> (address: ptr, value: T) -> T, Barrier, Ordered;
    /// Adds atomically.
    115 AtomicAdd "atomic_add" <SMALL_INT> (address: ptr, value: T) -> T, Barrier, Ordered;
    /// Ands atomically.
    116 AtomicAnd "atomic_and" <SMALL_INT> (address: ptr, value: T) -> T, Barrier, Ordered;
    /// Ors atomically.
    117 AtomicOr "atomic_or" <SMALL_INT> (address: ptr, value: T) -> T, Barrier, Ordered;
    /// Exclusive-ors atomically.
    118 AtomicXor "atomic_xor" <SMALL_INT> (address: ptr, value: T) -> T, Barrier, Ordered;
    /// Writes `new` if memory holds `expected`, atomically. It never fails spuriously.
    119 CompareSwap "compare_swap" <ATOMIC> (address: ptr, expected: T, new: T) -> T, Barrier, Ordered;
    /// Orders the accesses before it and after it. A `relaxed` one restrains only the compiler.
    120 Fence "fence" () -> void, Barrier, Ordered;

    /// Takes `size` bytes of stack until the function returns, aligned to a power of two.
    121 Alloca "alloca" (size: i64, align: [Number]) -> ptr, Barrier;
    /// A token for the present extent of the stack.
    122 StackSave "stack_save" () -> ptr, Barrier;
    /// Frees what `alloca` took since the `stack_save` that made the token.
    123 StackRestore "stack_restore" (token: ptr) -> void, Barrier;
    /// The address of the running function's frame. It makes the function keep a frame pointer.
    124 FrameAddress "frame_address" () -> ptr, Pure;
    /// The address that the running function returns to.
    125 ReturnAddress "return_address" () -> ptr, Pure;

    /// Calls a function, with the arguments and the result of the signature.
    126 Call "call" (callee: ptr, signature: [Signature], arguments: [List]) -> Declared, Barrier, NonNil, Guarded;
    /// Calls a routine of the runtime library, with its arguments and result.
    127 CallRuntime "call_runtime" (routine: [Routine], arguments: [List]) -> Declared, Barrier;
    /// Points the C `va_list` at `list` to the first unnamed argument. 32 bytes hold one on any machine.
    128 VaStart "va_start" (list: ptr) -> void, Barrier;
    /// The next argument of a `va_list`.
    129 VaArg "va_arg" <PROMOTED> (list: ptr) -> T, Barrier;
    /// Copies a `va_list`.
    130 VaCopy "va_copy" (to: ptr, from: ptr) -> void, Barrier;

    /// The exception that last landed. Undefined if none has, or if a call has been made since.
    131 Exception "exception" () -> ptr, Barrier;
    /// Which clause stopped that exception, and 0 if it landed for a cleanup. Undefined as `exception` is.
    132 Selector "selector" () -> i32, Barrier;
    /// The selector with which this function's clauses catch the type that a symbol stands for.
    133 SelectorOf "selector_of" (symbol: [Symbol]) -> i32, Pure;

    /// Runs inline assembly, and yields its output, or an aggregate of several.
    134 Asm "asm" (assembly: [Assembly], arguments: [List]) -> Declared, Barrier;

    /// Traps if `pointer` is nil, and yields it, so that accesses through the result stay below.
    135 Nilcheck "nilcheck" (pointer: ptr, code: [TrapCode]) -> ptr, Check;
    /// Traps unless `index < length`, unsigned, and yields `index`.
    136 Boundscheck "boundscheck" <INT> (index: T, length: T, code: [TrapCode]) -> T, Check;
    /// The signed sum. Traps if it does not fit.
    137 SaddChecked "sadd_checked" <INT> (x: T, y: T, code: [TrapCode]) -> T, Check, Commutative;
    /// The unsigned sum. Traps if it does not fit.
    138 UaddChecked "uadd_checked" <INT> (x: T, y: T, code: [TrapCode]) -> T, Check, Commutative;
    /// The signed difference. Traps if it does not fit.
    139 SsubChecked "ssub_checked" <INT> (x: T, y: T, code: [TrapCode]) -> T, Check;
    /// The unsigned difference. Traps if it does not fit.
    140 UsubChecked "usub_checked" <INT> (x: T, y: T, code: [TrapCode]) -> T, Check;
    /// The signed product. Traps if it does not fit.
    141 SmulChecked "smul_checked" <INT> (x: T, y: T, code: [TrapCode]) -> T, Check, Commutative;
    /// The unsigned product. Traps if it does not fit.
    142 UmulChecked "umul_checked" <INT> (x: T, y: T, code: [TrapCode]) -> T, Check, Commutative;
    /// Traps if the condition holds.
    143 TrapIf "trap_if" (condition: bool, code: [TrapCode]) -> void, Check;

    /// Undefined unless the condition holds. The optimiser learns from it, and it makes no code.
    144 Assume "assume" (condition: bool) -> void, Barrier;

    /// Tells debuggers that a variable holds `value` from here on, at a constant `offset` in bytes.
    145 Bind "bind" <ANY> (value: T, offset: i64, variable: [Variable]) -> void, Barrier;
    /// Tells debuggers that a constant range of a variable's bytes is unknown from here on.
    146 Unbind "unbind" (offset: i64, size: i64, variable: [Variable]) -> void, Barrier;

    /// Takes its one edge.
    147 Jump "jump" (edges: [Edges]) -> void, Terminator;
    /// Takes its first edge if the condition holds, else its second.
    148 Branch "branch" (condition: bool, edges: [Edges]) -> void, Terminator;
    /// Takes the edge whose case equals `value`, or else the first, which has no case.
    149 Switch "switch" <SMALL_INT> (value: T, edges: [Edges]) -> void, Terminator;
    /// Takes the edge numbered `index`. Undefined if there is none.
    150 JumpTable "jump_table" (index: i64, edges: [Edges]) -> void, Terminator;
    /// Computed goto: takes the edge whose label has this address. A function has at most one.
    151 Dispatch "dispatch" (address: ptr, edges: [Edges]) -> void, Terminator;
    /// Takes its first edge, to a `guarded` call. An exception from that call lands by the second.
    152 Try "try" (landing: [Landing], edges: [Edges]) -> void, Terminator;
    /// Sends an exception that has landed on its way again.
    153 Resume "resume" (exception: ptr) -> void, Terminator;
    /// Returns the value of the signature's result type, or nothing if that is `void`.
    154 Return "return" (value: [List]) -> void, Terminator;
    /// Returns what a call returns, without keeping the caller's frame. Both are of the fast convention, or have one C signature.
    155 TailCall "tail_call" (callee: ptr, signature: [Signature], arguments: [List]) -> void, Terminator;
    /// Stops the program.
    156 Trap "trap" (code: [TrapCode]) -> void, Terminator;
    /// Undefined if reached.
    157 Unreachable "unreachable" () -> void, Terminator;
}

/// What every walk asks of an op, packed so that the whole table takes a few cache lines.
#[derive(Clone, Copy)]
#[repr(align(4))]
struct Summary {
    value_count: u8,
    effect: Effect,
    /// Some of the flags below.
    flags: u8,
}

const COMMUTATIVE: u8 = 1;
const HAS_LIST: u8 = 2;
const HAS_EDGES: u8 = 4;
const HAS_THIRD_VALUE: u8 = 8;

static SUMMARIES: [Summary; Op::ALL.len()] = {
    let blank = Summary { value_count: 0, effect: Effect::Pure, flags: 0 };
    let mut summaries = [blank; Op::ALL.len()];
    let mut index = 0;
    while index < ROWS.len() {
        let row = &ROWS[index];
        let flags = match row.operands {
            [.., (_, Operand::List)] => HAS_LIST,
            [.., (_, Operand::Edges)] => HAS_EDGES,
            _ if row.value_count() > 2 => HAS_THIRD_VALUE,
            _ => 0,
        };
        summaries[index] = Summary {
            value_count: row.value_count() as u8,
            effect: row.effect,
            flags: if row.has(Trait::Commutative) { flags | COMMUTATIVE } else { flags },
        };
        index += 1;
    }
    summaries
};

impl Op {
    /// This op's row of the table.
    #[inline]
    pub fn info(self) -> &'static OpInfo {
        &ROWS[self as usize]
    }

    /// Its name in the text form and in rules.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// What it does besides yielding a value.
    #[inline]
    pub fn effect(self) -> Effect {
        SUMMARIES[self as usize].effect
    }

    /// How many of its leading operands are single values.
    #[inline]
    pub fn value_count(self) -> usize {
        SUMMARIES[self as usize].value_count as usize
    }

    /// Whether its first two operands may be swapped.
    #[inline]
    pub fn is_commutative(self) -> bool {
        self.has_any(COMMUTATIVE)
    }

    /// Whether it ends with a list of values.
    #[inline]
    pub fn has_list(self) -> bool {
        self.has_any(HAS_LIST)
    }

    /// Whether it leads to other blocks.
    #[inline]
    pub fn has_edges(self) -> bool {
        self.has_any(HAS_EDGES)
    }

    /// Whether it may use any value besides those in its first two fields.
    #[inline]
    pub fn may_use_many(self) -> bool {
        self.has_any(HAS_LIST | HAS_EDGES | HAS_THIRD_VALUE)
    }

    #[inline]
    fn has_any(self, flags: u8) -> bool {
        SUMMARIES[self as usize].flags & flags != 0
    }
}

/// The types and the op table as declarations of the rule language, for build scripts.
pub fn rule_declarations() -> String {
    let types = (0..Type::BUILT_IN_COUNT as u16).map(Type::from_index);
    // Rules leave alone what is wider than a register, and must do so with every compound type.
    let width = |ty: Type| if ty.is_compound() { 128 } else { ty.lane_bits() };
    let types = types.map(|ty| format!("type {ty} {}\n", width(ty)));
    let types = types.chain([format!("types vector = {}\n", TypeSet::VECTOR)]);
    types.chain(ROWS.iter().map(|row| format!("op {row}\n"))).collect()
}
