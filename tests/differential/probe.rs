//! A probe is a small function that reads and changes a record, with the records to try it on.

use crate::dice::Dice;
use planish_prover::forms::is_nan;
use planish_ssa::eval::mask;
use planish_ssa::*;
use std::sync::LazyLock;

/// Nine fields of 16 bytes for the operands, then these, and room for the longest copy.
/// `driver.c` knows the size too.
pub type Record = [u8; 192];
/// Where the result goes.
pub const RESULT: usize = 144;
/// Where a kept operand goes.
pub const KEPT: usize = 160;

/// The symbols in `control.pir` that addresses may start from: one that is local, and one that is not.
pub const ANCHORS: [&str; 2] = ["near", "far"];
/// The size of each of those, and of a slot that an address starts from. It is past a 16-bit offset.
pub const ANCHORED_SIZE: u32 = 40_000;

/// The record that a probe leaves, or nothing if it traps.
pub type Outcome = Option<Record>;

#[derive(Clone)]
pub struct Probe {
    pub function: Function,
    pub records: Vec<Record>,
    /// The type of a result that may be any NaN, if it is one.
    pub loose_nan: Option<Type>,
}

pub fn field(record: &Record, offset: usize) -> u128 {
    u128::from_le_bytes(*record[offset..].first_chunk().expect("a field lies in the record"))
}

/// Sets the bits of a field that a type holds, and leaves the others.
pub fn set_field(record: &mut Record, offset: usize, held: u128, bits: u128) {
    let whole = field(record, offset) & !held | bits;
    record[offset..][..16].copy_from_slice(&whole.to_le_bytes());
}

impl Probe {
    /// An outcome without what the IR leaves unspecified.
    pub fn settle(&self, mut outcome: Outcome) -> Outcome {
        if let (Some(record), Some(ty)) = (&mut outcome, self.loose_nan)
            && is_nan(ty, field(record, RESULT))
        {
            let settle = |lane| if is_nan(ty.lane(), lane) { !0 } else { lane };
            let settled = lanes::join(ty, lanes::split(ty, field(record, RESULT)).map(settle));
            set_field(record, RESULT, mask(ty), settled);
        }
        outcome
    }
}

/// `control.pir`, and for each type a function that returns its argument.
pub static PRELUDE: LazyLock<Module> = LazyLock::new(|| {
    let mut module = text::parse(include_str!("control.pir")).expect("it is valid");
    for ty in TypeSet::ANY.iter() {
        let mut builder = FunctionBuilder::new(identity_signature(ty));
        builder.ret(Some(builder.params()[0]));
        builder.function_mut().inlining = Inlining::Never;
        define(&mut module, &identity_name(ty), builder.finish());
    }
    module
});

/// The prelude is for every machine, and C's convention has no place for another machine's float.
pub fn identity_signature(ty: Type) -> Signature {
    let is_portable = !matches!(ty, Type::F80 | Type::IBM128);
    Signature::new([ty], ty).with_convention(if is_portable {
        Convention::C
    } else {
        Convention::Fast
    })
}

pub fn identity_name(ty: Type) -> String {
    format!("identity.{ty}")
}

/// A symbol of the prelude.
pub fn symbol(name: &str) -> Symbol {
    PRELUDE.find(name).expect("the prelude has it")
}

/// The probes that are written out in `control.pir`.
pub fn control_probes(seed: u64) -> Vec<Probe> {
    let mut dice = Dice::new(seed);
    let written =
        PRELUDE.functions().filter(|&(symbol, _)| PRELUDE[symbol].name().starts_with("control."));
    let probe = |(_, function): (Symbol, &Function)| {
        let records = std::iter::repeat_with(|| dice.garbage()).take(64).collect();
        Probe { function: function.clone(), records, loose_nan: None }
    };
    written.map(probe).collect()
}

/// The prelude, the probes' functions, and `@probes`, a table of those.
pub fn module_of(probes: &[Probe]) -> (Module, Vec<Symbol>) {
    let mut module = PRELUDE.clone();
    let add = |(index, probe): (usize, &Probe)| {
        define(&mut module, &format!("probe.{index}"), probe.function.clone())
    };
    let symbols: Vec<Symbol> = probes.iter().enumerate().map(add).collect();
    let mut table = Data::new(8 * symbols.len() as u64, Vec::new(), false);
    for (&target, offset) in symbols.iter().zip((0..).step_by(8)) {
        table.references.push(Reference { offset, size: 8, target, addend: 0, minus: None });
    }
    let symbol = module.declare("probes");
    module[symbol].definition = Definition::Data(table.into());
    module[symbol].align = 8;
    (module, symbols)
}

fn define(module: &mut Module, name: &str, function: Function) -> Symbol {
    let symbol = module.declare(name);
    module[symbol].definition = Definition::Function(function.into());
    module[symbol].linkage = Linkage::Internal;
    symbol
}
