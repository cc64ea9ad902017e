//! The kinds of argument and result, each as Planish and as C spell it.

use planish_corpus::Machine;
use planish_ssa::{Aggregate, Module, Param, Passing, Type, Types, text};
use std::sync::LazyLock;

/// The room that the driver has for each value.
pub const SLOT_SIZE: usize = 320;

/// Values, as they are written in a signature, between bars.
const VALUES: &str = "
    bool | i8 signext | i8 zeroext | i16 signext | i16 zeroext | i32 signext | i32 zeroext
  | i64 | ptr | f32 | f64 | i128
  | {} | {i8} | {bool, i16} | [3 x i8] | {i32} | [7 x i8] | {i32, i32} | [9 x i8] | {i32, i32, i16}
  | {i8, i64} | {ptr, i64} | [17 x i8] | {i64, i64, i64} | [9 x i64]
  | {f32} | {f32, f32} | [3 x f32] | [2 x {f32, f32}] | [5 x f32] | [6 x f32] | [7 x f32]
  | [8 x f32] | [9 x f32] | {{f64}} | {f64, f64} | {f64, [2 x f64]} | [4 x f64] | [5 x f64]
  | [8 x f64] | [9 x f64] | {f32, {}, f32}
  | {f32, f64} | {f32, i32} | {bool, f32} | {i16, f64} | {{f64}, [1 x i64]} | {f32, ptr}
  | {f32, f32, i8} | {i32, f32, f32} | {f32, {f32, i32}, f32} | {f64, i32, f64}
  | {i128} | {f64, i128} | {i8, [0 x i128]} | {f32, [0 x i64]} | {f32, [0 x f32]}
  | union {f32, i32} | union {f32, f64} | union {f64} | union {f32, [3 x f32]}
  | union {{f64, i8}, [3 x f32]} | {union {f32}, i32} | union {i128, f64} | union {[20 x i8], f64}
  | union {i8, [0 x i128]} | [0 x i128] | [0 x {i32x4}]
  | i8x16 | f64x2 | {f32x4} | {i32x4, f32x4} | [4 x i16x8] | [5 x i64x2] | [8 x f32x4] | [9 x i32x4]
  | {f64, f64x2} | union {i32x4, f32} | union {f64x2, [2 x f64]} | union {i8x16, i32}
  | f16 | [3 x f16] | {f16, f32, f16, i8}
  | f80 | {f80} | {f80, f80} | union {f80, i32} | union {f80, f64} | union {f80, [2 x i64]}
  | f128 | {f128} | [3 x f128] | union {f128, i64} | union {f128, f64} | {f128, i32x4}
  | ibm128 | {ibm128} | [4 x ibm128] | [5 x ibm128] | {ibm128, f64, f64} | union {ibm128, i8}";

/// Structs that stay in memory: `byvalue` as an argument, and behind a `result` pointer.
const IN_MEMORY: &str = "[19 x i8] | {i64, f64, ptr} | {i8, i128} | [75 x i32]";

static MODULE: LazyLock<Module> = LazyLock::new(|| {
    let named = |list: &str, prefix: &str| {
        let each = list.split('|').enumerate();
        each.map(|(n, ty)| format!("{prefix}{n}: {}", ty.trim())).collect::<Vec<_>>().join(", ")
    };
    let (values, in_memory) = (named(VALUES, "v"), named(IN_MEMORY, "m"));
    text::parse(&format!("function @shapes({values}, {in_memory}) {{\nreturn\n}}")).unwrap()
});

/// One of the kinds, by its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape(pub usize);

fn types() -> &'static Types {
    &MODULE.types
}

fn params() -> &'static [Param] {
    let function = MODULE.find("shapes").and_then(|symbol| MODULE[symbol].function());
    &function.unwrap().signature.params
}

impl Shape {
    pub fn all() -> Vec<Shape> {
        (0..params().len()).map(Shape).collect()
    }

    /// Those for which the system's compiler is a reference.
    pub fn all_on(machine: Machine) -> Vec<Shape> {
        let disputed: &[&str] = match machine.name {
            // An empty array must not keep a padded float out of its register, nor align the stack, and in
            // GCC 12 it does both.
            "riscv64" => &["{f32, [0 x i64]}", "[0 x i128]", "[0 x {i32x4}]"],
            // A register that it cannot use must go to the next argument, and in clang 19 it does not.
            "x86_64_macos" => &["i128"],
            _ => &[],
        };
        let disputed: Vec<Shape> = disputed.iter().map(|name| Shape::named(name)).collect();
        let floats: &[Type] = match machine.name {
            "x86_64" => &[Type::F16, Type::F80, Type::F128],
            "x86_64_macos" => &[Type::F80],
            // GCC passes an `f16` as an integer there, where we do as clang and rustc do.
            "x86_64_windows" => &[Type::F80, Type::F128],
            "aarch64" => &[Type::F16, Type::F128],
            "powerpc64le" => &[Type::F128, Type::IBM128],
            "riscv64" => &[Type::F128],
            _ => &[],
        };
        let has = |&(ty, _): &(Type, u32)| !ty.is_soft_float() || floats.contains(&ty);
        let suits =
            |shape: &Shape| !disputed.contains(shape) && scalars(shape.ty(), 0).iter().all(has);
        Shape::all().into_iter().filter(suits).collect()
    }

    pub fn named(name: &str) -> Shape {
        Shape(VALUES.split('|').position(|each| each.trim() == name).unwrap())
    }

    pub fn ty(self) -> Type {
        params()[self.0].ty
    }

    pub fn size(self) -> u32 {
        types().size(self.ty())
    }

    pub fn is_in_memory(self) -> bool {
        static FIRST: LazyLock<usize> = LazyLock::new(|| VALUES.split('|').count());
        self.0 >= *FIRST
    }

    /// Whether it is a narrow integer, and if so whether it is signed.
    pub fn signedness(self) -> Option<bool> {
        let Param { ty, passing, .. } = params()[self.0];
        (ty == Type::BOOL || passing != Passing::Natural).then(|| passing == Passing::SignExtended)
    }

    /// Whether the system's compiler passes it unchanged as an unnamed argument.
    pub fn may_be_unnamed(self, machine: Machine) -> bool {
        let is_of_vectors = self.ty().is_aggregate()
            && (16..=64).contains(&self.size())
            && scalars(self.ty(), 0).iter().all(|(ty, _)| ty.is_vector());
        // There clang 19 aligns such an aggregate in `va_arg`, as we do, but not when it passes one.
        let is_disputed = machine.name == "aarch64_macos" && is_of_vectors;
        !is_disputed && ![Type::BOOL, Type::I8, Type::I16, Type::F32].contains(&self.ty())
    }

    pub fn holds(self, scalar: Type) -> bool {
        scalars(self.ty(), 0).iter().any(|&(ty, _)| ty == scalar)
    }

    pub fn has_float(self) -> bool {
        scalars(self.ty(), 0).iter().any(|(ty, _)| ty.is_float_or_vector())
    }

    /// Its type in the text form.
    pub fn type_text(self) -> String {
        types().describe(self.ty())
    }

    /// The same, by the name that [`planish_types`] gives an aggregate.
    pub fn type_name(self) -> String {
        if self.ty().is_aggregate() { format!("s{}", self.0) } else { self.type_text() }
    }

    /// It as a parameter in the text form.
    pub fn param_text(self) -> String {
        match self.signedness() {
            _ if self.is_in_memory() => {
                format!("ptr byvalue({}, {})", self.size(), types().align(self.ty()))
            }
            Some(true) => self.type_text() + " signext",
            Some(false) if self.ty() != Type::BOOL => self.type_text() + " zeroext",
            _ => self.type_text(),
        }
    }

    /// A letter for each of its bytes: `b` in a `bool`, `x` in another scalar, and `.` in padding.
    pub fn pattern(self) -> String {
        let mut letters = vec!['.'; self.size() as usize];
        for (ty, offset) in scalars(self.ty(), 0) {
            let letter = if ty == Type::BOOL { 'b' } else { 'x' };
            letters[offset as usize..][..ty.bits().div_ceil(8) as usize].fill(letter);
        }
        letters.into_iter().collect()
    }
}

/// Every scalar of a type with its offset, through all the alternatives of a union.
fn scalars(ty: Type, start: u32) -> Vec<(Type, u32)> {
    match types().shape(ty) {
        None => vec![(ty, start)],
        Some(Aggregate::Union(all)) => all.iter().flat_map(|&ty| scalars(ty, start)).collect(),
        Some(_) => {
            let members = types().members(ty).iter();
            members.flat_map(|member| scalars(member.ty, start + member.offset)).collect()
        }
    }
}

/// The text that names each aggregate.
pub fn planish_types() -> String {
    let aggregates = Shape::all().into_iter().filter(|shape| shape.ty().is_aggregate());
    aggregates
        .map(|shape| format!("type {} = {}\n", shape.type_name(), shape.type_text()))
        .collect()
}

/// C that defines the type `sN` for each shape, and checks its size and alignment against ours.
pub fn c_types() -> String {
    let define = |shape: Shape| {
        let (ty, name) = (shape.ty(), format!("s{}", shape.0));
        let declaration = match types().shape(ty) {
            // C passes an array only inside a struct.
            Some(Aggregate::Array(..)) => format!("struct {{ {}; }} {name}", declare(ty, "all")),
            _ if shape.signedness() == Some(false) && ty != Type::BOOL => {
                format!("uint{}_t {name}", ty.bits())
            }
            _ => declare(ty, &name),
        };
        let (size, align) = (shape.size(), types().align(ty));
        assert!(size as usize <= SLOT_SIZE);
        format!(
            "typedef {declaration};
             _Static_assert(sizeof({name}) == {size} && _Alignof({name}) == {align}, \"layout\");\n"
        )
    };
    Shape::all().into_iter().map(define).collect()
}

fn declare(ty: Type, name: &str) -> String {
    let fields = |members: &[Type]| -> String {
        members.iter().enumerate().map(|(n, &ty)| declare(ty, &format!("m{n}")) + "; ").collect()
    };
    match (types().shape(ty), ty) {
        (Some(Aggregate::Array(member, count)), _) => declare(*member, &format!("{name}[{count}]")),
        (Some(Aggregate::Struct(members)), _) => format!("struct {{ {}}} {name}", fields(members)),
        (Some(Aggregate::Union(members)), _) => format!("union {{ {}}} {name}", fields(members)),
        (_, Type::BOOL) => format!("_Bool {name}"),
        (_, Type::PTR) => format!("void *{name}"),
        (_, Type::F32) => format!("float {name}"),
        (_, Type::F64) => format!("double {name}"),
        _ if ty.is_soft_float() => format!("c_{ty} {name}"),
        (_, Type::I128) => format!("__int128 {name}"),
        _ if ty.is_vector() => {
            declare(ty.lane(), &format!("__attribute__((vector_size(16))) {name}"))
        }
        _ => format!("int{}_t {name}", ty.bits()),
    }
}
