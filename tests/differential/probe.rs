//! A probe is a small function that reads and changes a record, with the records to try it on.

use crate::expression::identity_name;
use planish_ssa::eval::mask;
use planish_ssa::*;

/// Nine fields of 16 bytes for the operands, and then these. `driver.c` knows the size too.
pub type Record = [u8; 192];
/// Where the result goes.
pub const RESULT: usize = 144;
/// What an access reads or writes.
pub const CELL: usize = 160;
/// Where a kept operand goes.
pub const KEPT: usize = 176;

/// The record that a probe leaves, or nothing if it traps.
pub type Outcome = Option<Record>;

pub struct Probe {
    pub function: Function,
    pub records: Vec<Record>,
    /// The field and type of a result that may be any NaN, if it is one.
    pub loose_nan: Option<(usize, Type)>,
}

pub fn field(record: &Record, offset: usize) -> u128 {
    u128::from_le_bytes(*record[offset..].first_chunk().expect("a field lies in the record"))
}

/// Sets the bits of a field that a type holds, and leaves the others.
pub fn set_field(record: &mut Record, offset: usize, held: u128, bits: u128) {
    let whole = field(record, offset) & !held | bits;
    record[offset..][..16].copy_from_slice(&whole.to_le_bytes());
}

pub fn is_nan(ty: Type, bits: u128) -> bool {
    ty == Type::F32 && f32::from_bits(bits as u32).is_nan()
        || ty == Type::F64 && f64::from_bits(bits as u64).is_nan()
}

impl Probe {
    /// An outcome without what the IR leaves unspecified.
    pub fn settle(&self, mut outcome: Outcome) -> Outcome {
        if let (Some(record), Some((offset, ty))) = (&mut outcome, self.loose_nan)
            && is_nan(ty, field(record, offset))
        {
            set_field(record, offset, mask(ty), mask(ty));
        }
        outcome
    }
}

/// A module with what every probe may call.
pub fn prelude() -> Module {
    let mut module = Module::new();
    for ty in TypeSet::ANY.iter() {
        let mut builder = FunctionBuilder::new(Signature::new([ty], ty));
        builder.ret(Some(builder.params()[0]));
        builder.function_mut().inlining = Inlining::Never;
        define(&mut module, &identity_name(ty), builder.finish());
    }
    module
}

/// The prelude, the probes' functions, and `@probes`, a table of those.
pub fn module_of(probes: &[Probe]) -> (Module, Vec<Symbol>) {
    let mut module = prelude();
    let add = |(index, probe): (usize, &Probe)| {
        define(&mut module, &format!("probe.{index}"), probe.function.clone())
    };
    let symbols: Vec<Symbol> = probes.iter().enumerate().map(add).collect();
    let mut table = Data::new(8 * symbols.len() as u64, Vec::new(), false);
    for (&target, offset) in symbols.iter().zip((0..).step_by(8)) {
        table.references.push(Reference { offset, size: 8, target, addend: 0, minus: None });
    }
    let symbol = module.declare("probes");
    module[symbol].definition = Definition::Data(Box::new(table));
    module[symbol].align = 8;
    (module, symbols)
}

fn define(module: &mut Module, name: &str, function: Function) -> Symbol {
    let symbol = module.declare(name);
    module[symbol].definition = Definition::Function(Box::new(function));
    module[symbol].linkage = Linkage::Internal;
    symbol
}
