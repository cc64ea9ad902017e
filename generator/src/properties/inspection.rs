//! What must hold of users' own pipelines, and of the ways to see inside.

use super::{LEVELS, Outcome, TARGETS, compile_both_ways, jit, options, with_program};
use crate::Threads;
use anyhow::{Context, Result, ensure};
use planish_codegen::{Options, Target, compile, page};
use planish_ssa::passes::observer::{Observer, Snapshot};
use planish_ssa::passes::{Pass, isolate};
use planish_ssa::verify::verify_module;
use planish_ssa::{Module, coverage, text};
use std::hint::black_box;
use std::sync::Arc;

/// Any pipeline that is accepted makes right code, and the same code under an observer or with debug
/// information. Counters change no outcome. Any function has a page, and can be cut out of its module.
pub fn inspect(bytes: &[u8]) -> Result<()> {
    with_program(bytes, Threads::Avoided, |program, dice| {
        let (module, mut random) = (&program.module, dice.random());
        let mut names: Vec<_> = (0..random.usize(..10))
            .map(|_| Pass::ALL[random.usize(..Pass::ALL.len())].name())
            .collect();
        names.extend(random.bool().then_some("O2"));
        let level = dice.pick(&LEVELS);
        let choose = |target| options(target, dice).level(level).passes(&names.join(","));
        let (host, target) = (Target::host()?, dice.pick(&*TARGETS));
        let Ok(native) = choose(host) else { return Ok(()) };

        let expected = Outcome::interpreted(program, module)?;
        if program.suits(&host.to_string()) {
            jit::run(program, native)
                .and_then(|found| expected.require(&found))
                .context(names.join(","))?;
        }
        let mut counted = module.clone();
        if coverage::instrument(&mut counted).is_ok() {
            expected.require(&Outcome::interpreted(program, &counted)?).context("with counters")?;
        }
        let (symbol, _) =
            random.choice(module.functions().collect::<Vec<_>>()).context("it is empty")?;
        let mut alone = module.clone();
        isolate(&mut alone, symbol);
        verify_module(&alone).context("with one function cut out")?;
        ensure!(
            text::parse(&text::print(&alone)).is_ok(),
            "a function that is cut out does not read back"
        );
        if !program.suits(&target.to_string()) {
            return Ok(());
        }
        let options = choose(target)?;
        watch(module, module[symbol].name(), &options).with_context(|| format!("{options:?}"))
    })
}

fn watch(module: &Module, function: &str, options: &Options) -> Result<()> {
    compile_both_ways(module, options)?;
    let observed = compile(module, &options.clone().observer(Arc::new(Onlooker)))?;
    ensure!(observed == compile(module, options)?, "an observer has changed the code");
    ensure!(
        page(module, options, function, &|_| None)?.ends_with("</html>\n"),
        "the page is cut short"
    );
    Ok(())
}

/// Asks all that it can.
struct Onlooker;

impl Observer for Onlooker {
    fn after_pass(&self, snapshot: &Snapshot) {
        let insts = snapshot.blocks().flat_map(|block| block.instructions());
        for value in insts.flat_map(|inst| inst.operands().chain([inst])) {
            black_box((value.place(), value.as_symbol(), value.as_int()));
        }
    }
}
