//! The shape of an instruction table.
//!
//! A machine has one row for each form of each instruction. Its `Opcode` enum, the constructors that
//! lowering rules call, the allocator's operands, the listing and the choice of encoder all follow
//! from the rows.

use crate::{Class, Register};

/// What every stage but the encoder knows of one instruction form.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// Its name in rules.
    pub name: &'static str,
    /// Its assembly text, in which `{1}`, `{1:style}` and `{:style}` are fields that the machine
    /// prints. Empty for a sequence, which is listed as the instructions that it becomes.
    pub syntax: &'static str,
    /// The operand sizes in bits that it comes in, if it has a size.
    pub sizes: &'static [u8],
    /// Its operands.
    pub roles: &'static [Role],
    /// What it does besides yielding its result and setting flags.
    pub effect: Effect,
    /// What it leaves in its result's upper bits.
    pub upper: Upper,
    /// Whether it only extends its input as `upper` says, and so can go if that was done already.
    pub is_extension: bool,
    /// The features that a processor needs for it.
    pub features: u32,
}

impl Row {
    /// A row without effects, promises or demands.
    pub const fn new(
        name: &'static str,
        syntax: &'static str,
        sizes: &'static [u8],
        roles: &'static [Role],
    ) -> Row {
        let (effect, upper) = (Effect::None, Upper::Unknown);
        Row { name, syntax, sizes, roles, effect, upper, is_extension: false, features: 0 }
    }

    /// This with an effect.
    pub const fn effect(self, effect: Effect) -> Row {
        Row { effect, ..self }
    }

    /// This with a promise about its result's upper bits.
    pub const fn upper(self, upper: Upper) -> Row {
        Row { upper, ..self }
    }

    /// This as an instruction that only extends its input.
    pub const fn extends(self, upper: Upper) -> Row {
        Row { upper, is_extension: true, ..self }
    }

    /// This for processors that have `features`.
    pub const fn needs(self, features: u32) -> Row {
        Row { features, ..self }
    }
}

/// What an operand is to its instruction.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// A register.
    Register(Access, Constraint),
    /// A number that passes this test at the instruction's size.
    Immediate(fn(i64, u8) -> bool),
    /// A number below this one that selects a test. Flipping its lowest bit negates the test.
    Condition(u8),
    /// Any address. Where the encoding cannot hold it, the encoder uses a reserved register.
    Address,
    /// An address that is a symbol or a place in the constant pool.
    Symbol,
    /// The number of a second symbol, which a sequence calls.
    Routine,
    /// Where a branch goes.
    Label,
}

/// How an instruction treats a register. At most one operand is its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Read before anything is written.
    Use,
    /// The result, written after everything is read.
    Def,
    /// The result, which a sequence writes while it still needs its inputs.
    EarlyDef,
    /// Read, and then overwritten with the result.
    Modify,
    /// Scratch space for a sequence, apart from every other operand.
    Temp,
    /// Destroyed after everything is read.
    Clobber,
}

/// Which registers an operand may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    /// Any that the allocator has in this class.
    Any(Class),
    /// Any of those, or else the place in the frame that the value was spilled to.
    AnyOrSpill(Class),
    /// Only this one.
    Fixed(Register),
}

/// The short names by which tables give their operands' roles.
pub mod roles {
    use super::{Access, Class, Constraint, Register, Role};

    const fn any(access: Access, class: Class) -> Role {
        Role::Register(access, Constraint::Any(class))
    }

    /// An operand that is always `register`.
    pub const fn fixed(access: Access, register: Register) -> Role {
        Role::Register(access, Constraint::Fixed(register))
    }

    /// An integer input.
    pub const USE: Role = any(Access::Use, Class::Int);
    /// An integer input that may be read from its spill.
    pub const SOURCE: Role = Role::Register(Access::Use, Constraint::AnyOrSpill(Class::Int));
    /// An integer result.
    pub const DEF: Role = any(Access::Def, Class::Int);
    /// An integer result that shares no register with an input.
    pub const EARLY_DEF: Role = any(Access::EarlyDef, Class::Int);
    /// An integer input that becomes the result.
    pub const MOD: Role = any(Access::Modify, Class::Int);
    /// An integer scratch register.
    pub const TEMP: Role = any(Access::Temp, Class::Int);
    /// A float input.
    pub const FUSE: Role = any(Access::Use, Class::Float);
    /// A float input that may be read from its spill.
    pub const FSOURCE: Role = Role::Register(Access::Use, Constraint::AnyOrSpill(Class::Float));
    /// A float result.
    pub const FDEF: Role = any(Access::Def, Class::Float);
    /// A float input that becomes the result.
    pub const FMOD: Role = any(Access::Modify, Class::Float);
    /// A float scratch register.
    pub const FTEMP: Role = any(Access::Temp, Class::Float);
    /// An address.
    pub const MEM: Role = Role::Address;
    /// A symbol, or a place in the constant pool.
    pub const SYMBOL: Role = Role::Symbol;
    /// The number of a second symbol.
    pub const ROUTINE: Role = Role::Routine;
    /// Where a branch goes.
    pub const LABEL: Role = Role::Label;
}

/// What an instruction does besides yielding its result and setting flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing.
    None,
    /// Reads its address, in the last machine instruction that it becomes.
    Load,
    /// Writes its address, and may read it, in the last machine instruction that it becomes.
    Store,
    /// Calls, and so destroys every register that the convention does not preserve.
    Call,
    /// May go elsewhere.
    Branch,
    /// Anything else that must keep its place, such as a fence or a division.
    Other,
}

/// What an instruction leaves in the upper bits of its 64-bit result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Upper {
    /// Anything.
    Unknown,
    /// Zeros above this many bits.
    Zero(u8),
    /// Copies of the sign above this many bits.
    Sign(u8),
    /// Zeros above 32 bits when its size is 32, and otherwise anything.
    ZeroAt32,
    /// Copies of the sign above 32 bits when its size is 32, and otherwise anything.
    SignAt32,
}

impl Upper {
    /// What this means for an instruction of the given size.
    pub fn at_size(self, size: u8) -> Upper {
        match (self, size) {
            (Upper::ZeroAt32, 32) => Upper::Zero(32),
            (Upper::SignAt32, 32) => Upper::Sign(32),
            (Upper::ZeroAt32 | Upper::SignAt32, _) => Upper::Unknown,
            _ => self,
        }
    }

    /// Whether a value of which this holds is left as it is by the extension `wanted`.
    pub fn satisfies(self, wanted: Upper) -> bool {
        match (self, wanted) {
            (Upper::Zero(known), Upper::Zero(bits)) | (Upper::Sign(known), Upper::Sign(bits)) => {
                known <= bits
            }
            (Upper::Zero(known), Upper::Sign(bits)) => known < bits,
            _ => false,
        }
    }
}

/// Declares a machine's `Opcode` enum, its `ROWS`, their `FORMATS` and their `ENCODERS`. Each of those is
/// `encode` with one format built in, so that none has to look at its format as it runs.
///
/// A row reads: `name "syntax" [sizes] (roles) format, fact(...), ...;` where each fact is a
/// method of [`Row`].
macro_rules! instruction_table {
    ($format_type:ty, $encode:path; $(
        $name:ident $syntax:literal [$($size:literal)*] ($($role:expr),*)
        $format:expr $(, $fact:ident($argument:expr))*;
    )*) => {
        /// The rows of the instruction table, named as in rules.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(non_camel_case_types)]
        pub enum Opcode {
            $(#[doc = concat!("`", stringify!($name), "`")] $name,)*
        }

        impl Opcode {
            pub(super) const fn id(self) -> $crate::RowId {
                $crate::RowId(self as u16)
            }
        }

        impl From<Opcode> for $crate::RowId {
            fn from(opcode: Opcode) -> $crate::RowId {
                opcode.id()
            }
        }

        pub(super) const ROWS: &[$crate::Row] = &[$(
            $crate::Row::new(stringify!($name), $syntax, &[$($size),*], &[$($role),*])
                $(.$fact($argument))*
        ),*];

        pub(super) const FORMATS: &[$format_type] = &[$($format),*];

        pub(super) const ENCODERS: &[$crate::Encoder] = &[$(
            |asm, instruction| $encode(&FORMATS[Opcode::$name as usize], asm, instruction)
        ),*];
    };
}

pub(crate) use instruction_table;

/// The number of a row in its machine's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RowId(pub u16);

impl RowId {
    /// The number, for indexing.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// The row as a declaration of the rule language: `add(Reg, Reg) -> Reg, sizes: 32 64`.
impl std::fmt::Display for Row {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let inputs = self.roles.iter().filter_map(|role| match role {
            Role::Register(Access::Use | Access::Modify, _) => Some("Reg"),
            Role::Register(..) => None,
            Role::Immediate(_) | Role::Condition(_) | Role::Routine | Role::Label => Some("Int"),
            Role::Address | Role::Symbol => Some("Address"),
        });
        write!(f, "{}({})", self.name, inputs.collect::<Vec<_>>().join(", "))?;
        let is_result = |role: &Role| {
            matches!(role, Role::Register(Access::Def | Access::EarlyDef | Access::Modify, _))
        };
        if self.roles.iter().any(is_result) {
            f.write_str(" -> Reg")?;
        }
        f.write_str(", sizes:")?;
        self.sizes.iter().try_for_each(|size| write!(f, " {size}"))
    }
}
