//! What the arguments of clang's front end ask of a back end.

use super::plan::{Job, Product};
use planish::{OptLevel, Options, Target};
use planish_ssa::{Module, ThreadModel};

/// Options that only a back end can honour, and without which the program would be another.
const REFUSED: [&str; 12] = [
    "-pg",
    "-femulated-tls",
    "-fsplit-stack",
    "-fxray-instrument",
    "-fpatchable-function-entry=",
    "-mstackrealign",
    "-mstack-alignment=",
    "-msoft-float",
    "-mcmodel=large",
    "-mcmodel=kernel",
    "-fsanitize=safe-stack",
    "-fsanitize=shadow-call-stack",
];
/// The calling conventions that our targets have, by clang's names.
const CONVENTIONS: [&str; 4] = ["aapcs", "darwinpcs", "elfv2", "lp64d"];
/// Each processor above a baseline with the features that it stands for, a machine's richest first.
const PROCESSORS: [(&str, &[&str]); 5] = [
    ("x86-64-v3", &["+cx16", "+popcnt", "+avx2", "+bmi", "+bmi2", "+f16c", "+fma", "+lzcnt"]),
    ("x86-64-v2", &["+cx16", "+popcnt", "+sse4.2"]),
    ("rv64gc_zba_zbb", &["+zba", "+zbb"]),
    ("rv64gc_zba", &["+zba"]),
    ("rv64gc_zbb", &["+zbb"]),
];

/// Refuses what cannot be honoured, before the front end spends time on it.
pub fn check(job: &Job) -> Result<(), String> {
    let is_given = |option: &&str| match option.ends_with('=') {
        true => job.joined(option).is_some(),
        false => job.has(option),
    };
    if let Some(option) = REFUSED.into_iter().find(is_given) {
        return Err(format!("the option `{}` is not supported", option.trim_end_matches('=')));
    }
    target(job)?;
    match job.values("-target-abi").find(|name| !CONVENTIONS.iter().any(|known| name == known)) {
        Some(name) => Err(format!("the ABI `{}` is not supported", name.display())),
        None => Ok(()),
    }
}

fn target(job: &Job) -> Result<Target, String> {
    let triple = job.values("-triple").last().unwrap_or_default();
    Target::parse(&triple.to_string_lossy()).map_err(|error| error.to_string())
}

/// The options for the job's LLVM IR, which is `source`.
pub fn options(job: &Job, product: Product, source: &str) -> Result<Options, String> {
    let level = match job.joined("-O") {
        None | Some("0") => OptLevel::O0,
        Some("" | "1" | "g") => OptLevel::O1,
        Some(_) => OptLevel::O2,
    };
    let has_debug_info = job.joined("-debug-info-kind=").is_some();
    let mut features = job.values("-target-feature");
    Ok(Options::new(with_processor(target(job)?, source))
        .level(level)
        .debug_info(has_debug_info && product == Product::Object)
        .frame_pointers(job.joined("-mframe-pointer=").is_some_and(|kept| kept != "none"))
        .function_sections(job.has("-ffunction-sections"))
        .float_registers(!features.any(|feature| feature == "-sse" || feature == "-fp-armv8")))
}

/// The richest processor whose features every function may use. The front end has listed them in the
/// functions' attributes, so its many names of processors need not be known here.
fn with_processor(baseline: Target, source: &str) -> Target {
    let groups = source.lines().filter(|line| line.starts_with("attributes #"));
    let lists = groups.filter_map(|group| group.split_once(r#""target-features"=""#));
    let lists: Vec<_> = lists.filter_map(|(_, rest)| rest.split('"').next()).collect();
    let is_common =
        |&feature: &&str| lists.iter().all(|list| list.split(',').any(|own| own == feature));
    let allowed =
        PROCESSORS.iter().filter(|(_, needs)| !lists.is_empty() && needs.iter().all(is_common));
    allowed.filter_map(|(name, _)| baseline.with_cpu(name).ok()).next().unwrap_or(baseline)
}

/// Clang leaves it to the back end to find an executable's thread-local data in the shorter ways.
pub fn choose_thread_models(job: &Job, module: &mut Module) {
    if job.has("-pic-level") && !job.has("-pic-is-pie") {
        return;
    }
    for symbol in module.symbols().keys() {
        let own = &mut module[symbol];
        if own.thread_local.is_some_and(|model| model != ThreadModel::LocalExec) {
            let is_own = own.is_defined() && own.is_local();
            own.thread_local =
                Some(if is_own { ThreadModel::LocalExec } else { ThreadModel::InitialExec });
        }
    }
}
