//! What must hold of the stored forms, and of the readers.

use super::{LEVELS, Outcome, TARGETS, options, run_verified, with_program};
use crate::Threads;
use crate::dice::Dice;
use anyhow::{Context, Result, bail, ensure};
use planish_codegen::{Target, with_checked_allocation};
use planish_llvm::ReadOptions;
use planish_ssa::passes::{Optimizer, pipeline};
use planish_ssa::verify::verify_module;
use planish_ssa::{Module, binary, text};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// A module with more data and padding than this is read and not compiled, since its object file
/// would rightly be as large.
const MAX_COMPILED_SIZE: u64 = 1 << 22;

/// A module's text, and then its binary form, read back to a module with the same text and the same
/// behaviour, both as it was generated and after some of the passes.
pub fn round_trip(bytes: &[u8]) -> Result<()> {
    with_program(bytes, Threads::Allowed, |program, dice| {
        let expected = Outcome::interpreted(program, &program.module)?;
        expected.require(&Outcome::interpreted(program, &read_back(&program.module)?)?)?;

        let (mut module, passes) = (program.module.clone(), pipeline(dice.pick(&LEVELS)));
        let passes = &passes[..passes.len() - dice.below(passes.len())];
        run_verified(&mut Optimizer::default(), passes, &mut module)?;
        let found = read_back(&module).and_then(|module| Outcome::interpreted(program, &module));
        found
            .and_then(|found| expected.require(&found))
            .with_context(|| format!("after {passes:?}"))
    })
}

fn read_back(module: &Module) -> Result<Module> {
    let printed = text::print(module);
    let read = text::parse(&printed).map_err(|error| error.locate("the printed text", &printed))?;
    let again = text::print(&read);
    let difference = printed.lines().zip(again.lines()).find(|(before, after)| before != after);
    ensure!(again == printed, "the text has changed in being read back: {difference:#?}");
    let decode = |module| binary::read(&binary::write(module)).context("in the binary form");
    ensure!(text::print(&decode(module)?) == printed, "the binary form has lost something");
    decode(&read)
}

/// Neither reader panics on any text. What one accepts is valid, reads back from its own text, and
/// compiles or is refused.
pub fn parsers(bytes: &[u8]) -> Result<()> {
    let source = String::from_utf8_lossy(bytes);
    let choices = choices_for(bytes);
    let dice = Dice::new(&choices);
    let read_options = ReadOptions::new().check_every_access(dice.one_in(4));
    for read in [text::parse(&source), planish_llvm::read(&source, &read_options)] {
        match read {
            Ok(module) => check_accepted(&module, &dice)?,
            Err(error) => {
                let diagnostic = error.locate("the input", &source);
                ensure!(
                    diagnostic.to_string().contains(&diagnostic.message),
                    "the message is lost"
                );
            }
        }
    }
    Ok(())
}

/// The same of the binary reader. The bytes are given a sound header, which no fuzzer would find.
pub fn binary(bytes: &[u8]) -> Result<()> {
    _ = binary::read(bytes);
    let read = binary::read(&binary::seal(binary::VERSION, bytes));
    read.map_or(Ok(()), |module| check_accepted(&module, &Dice::new(&choices_for(bytes))))
}

fn choices_for(bytes: &[u8]) -> [u8; 8] {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes).to_le_bytes()
}

fn check_accepted(module: &Module, dice: &Dice) -> Result<()> {
    verify_module(module).context("a reader has accepted an invalid module")?;
    let sizes = module
        .symbols()
        .values()
        .map(|own| own.data().map_or(0, |data| data.size) + u64::from(own.align));
    if sizes.sum::<u64>() > MAX_COMPILED_SIZE {
        return Ok(());
    }
    read_back(module)?;
    let own = module.triple.as_deref().and_then(|triple| Target::parse(triple).ok());
    let options = options(own.unwrap_or(dice.pick(&*TARGETS)), dice).level(dice.pick(&LEVELS));
    let options = with_checked_allocation(options);
    let outcome = match dice.below(3) {
        0 => planish_codegen::compile_to_assembly(module, &options).map(drop),
        way => planish_codegen::compile(module, &options.clone().debug_info(way == 1)).map(drop),
    };
    match outcome {
        // These errors are the compiler's own faults, and no refusals.
        Err(error) if error.to_string().contains("register allocation") => {
            bail!("{options:?}: {error}")
        }
        _ => Ok(()),
    }
}
