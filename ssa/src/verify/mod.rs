//! Checks that a module is well formed, so that nothing after it has to.
//!
//! The verifier trusts no handle and no field. It looks only at blocks that the entry reaches:
//! the others are garbage that passes leave behind.

mod assembly;
mod availability;
mod body;
mod form;
mod instruction;
mod landing;
mod signature;
mod source;
mod symbols;

pub use body::Verifier;
pub use symbols::{check_handler_signature, verify_symbols};

use crate::ir::{Block, Module, Symbol, TrapCode, Value, is_reserved};
use std::fmt;

/// The greatest alignment of a symbol, a slot, an `alloca` or an argument, in bytes.
pub const MAX_ALIGNMENT: u32 = 1 << 29;
/// The most bytes in one function's slots and the by-value arguments of any one of its calls.
pub const MAX_FRAME_SIZE: u64 = 1 << 30;
/// The most bytes in all the data of a module, which code reaches by 32-bit distances.
pub const MAX_DATA_SIZE: u64 = (1 << 31) - 1;
/// The most parameters of a signature, with a compound one counted as its scalars.
pub const MAX_PARAMETERS: usize = 4096;
/// The greatest [weight](crate::Function::weight) of a function, which keeps a short input from
/// asking for more memory than a machine has.
pub const MAX_WEIGHT: usize = 1 << 23;
/// The deepest nesting of a function's scopes, with inlined calls counted.
pub const MAX_SCOPE_DEPTH: u32 = 500;
/// The greatest offset and size that `bind` and `unbind` take.
pub const MAX_VARIABLE_SIZE: u32 = 1 << 30;

/// Why a function that is past [`MAX_WEIGHT`] is refused.
pub fn overweight() -> String {
    format!(
        "a function has at most {MAX_WEIGHT} values, blocks and edges, with an aggregate counted as its scalars at each use"
    )
}

/// Checks a whole module, and reports the first fault.
pub fn verify_module(module: &Module) -> Result<(), VerifyError> {
    verify_symbols(module)?;
    let mut verifier = Verifier::default();
    module.functions().try_for_each(|(symbol, body)| verifier.function(module, symbol, body))
}

/// What is wrong with a module, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VerifyError {
    /// The function or other symbol at fault, unless the module's own tables are.
    pub symbol: Option<Symbol>,
    /// That symbol's name.
    pub name: String,
    /// The block at fault, or the one that holds `value`.
    pub block: Option<Block>,
    /// The instruction or parameter at fault.
    pub value: Option<Value>,
    /// The operand of that instruction, if the fault is in one.
    pub operand: Option<Value>,
    /// What was expected. It names no block or value, so a reader can add its own names for them.
    pub cause: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.symbol {
            Some(_) => write!(f, "in @{}", self.name.escape_debug())?,
            None => f.write_str("in the module")?,
        }
        self.block.iter().try_for_each(|block| write!(f, ", block {block}"))?;
        self.value.iter().try_for_each(|value| write!(f, ", value {value}"))?;
        self.operand.iter().try_for_each(|operand| write!(f, ", operand {operand}"))?;
        write!(f, ": {}", self.cause)
    }
}

impl std::error::Error for VerifyError {}

/// A [`VerifyError`] on its way up: each caller adds the part of the place that it knows.
#[derive(Default)]
struct Fault {
    block: Option<Block>,
    value: Option<Value>,
    operand: Option<Value>,
    cause: String,
}

type Checked<T = ()> = Result<T, Box<Fault>>;

impl Fault {
    #[cold]
    fn new(cause: fmt::Arguments) -> Box<Fault> {
        Box::new(Fault { cause: cause.to_string(), ..Fault::default() })
    }

    fn at(mut self: Box<Self>, block: Block, value: Option<Value>) -> Box<Fault> {
        (self.block, self.value) = (Some(block), value);
        self
    }

    fn in_operand(mut self: Box<Self>, operand: Value) -> Box<Fault> {
        self.operand = Some(operand);
        self
    }

    fn in_symbol(self, module: &Module, symbol: Symbol) -> VerifyError {
        let name = module.symbols().get(symbol).map_or("?", |data| data.name()).into();
        VerifyError { symbol: Some(symbol), name, ..self.in_module() }
    }

    fn in_module(self) -> VerifyError {
        let Fault { block, value, operand, cause } = self;
        VerifyError { symbol: None, name: String::new(), block, value, operand, cause }
    }
}

/// Returns a [`Fault`] with this cause unless the condition holds.
macro_rules! require {
    ($condition:expr, $($cause:tt)+) => {
        if !$condition {
            return Err(super::Fault::new(format_args!($($cause)+)));
        }
    };
}
use require;

fn check_trap_code(code: TrapCode) -> Checked {
    if !is_reserved(code) {
        return Ok(());
    }
    let first = TrapCode::FIRST_USER;
    Err(Fault::new(format_args!(
        "the trap code {code} is reserved; a front end's own start at {first}"
    )))
}

fn check_alignment(align: u32) -> Checked {
    if align.is_power_of_two() && align <= MAX_ALIGNMENT {
        return Ok(());
    }
    Err(Fault::new(format_args!(
        "an alignment must be a power of two up to {MAX_ALIGNMENT}, but this is {align}"
    )))
}

#[cfg(test)]
mod tests;
