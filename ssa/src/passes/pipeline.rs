//! Lists of passes: those of the levels, and those that users write.

use super::Pass;

/// How hard the compiler works on the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum OptLevel {
    /// Only what correct code needs.
    O0,
    /// The passes that repay their time.
    O1,
    /// Every pass.
    #[default]
    O2,
}

/// The passes of a level, in order.
#[rustfmt::skip]
pub fn pipeline(level: OptLevel) -> &'static [Pass] {
    use Pass::*;
    match level {
        OptLevel::O0 => &[InlineAlways, Decompose, Track],
        OptLevel::O1 => &[InlineAlways, Prune, Decompose, Promote, Track, Tidy],
        OptLevel::O2 => &[
            InlineAlways, Prune,
            Decompose, Promote, Track, Tidy,
            Effects, Inline, Prune,
            Decompose, Branches, Unroll, Thread, Promote, Track, Tidy,
            Prove, Bytes, Hoist, Stores, Selects, Tidy,
            Sink, Counters,
        ],
    }
}

/// Reads a list of passes and levels, such as `O1, prove, tidy`.
pub fn parse_pipeline(text: &str) -> Result<Vec<Pass>, String> {
    let mut passes = Vec::new();
    let names = text.split(|each: char| each == ',' || each.is_whitespace());
    for name in names.filter(|name| !name.is_empty()) {
        match name {
            "O0" => passes.extend(pipeline(OptLevel::O0)),
            "O1" => passes.extend(pipeline(OptLevel::O1)),
            "O2" => passes.extend(pipeline(OptLevel::O2)),
            _ => passes.push(Pass::from_name(name)?),
        }
    }
    let first = |wanted| passes.iter().position(|&pass| pass == wanted);
    match (first(Pass::Track), first(Pass::Decompose)) {
        (Some(track), Some(decompose)) if track < decompose => Err("`track` cannot come before \
            `decompose`: it would bind variables to aggregates, which `decompose` then takes apart"
            .into()),
        _ => Ok(passes),
    }
}

/// Adds to some passes those that lowering and debuggers rely on, and that a level has already.
pub fn complete_for_code(passes: &[Pass]) -> Result<Vec<Pass>, String> {
    use Pass::*;
    let (module_wide, rest) =
        passes.split_at(passes.iter().take_while(|it| it.is_module_wide()).count());
    let last = rest.iter().rfind(|pass| matches!(pass, Inline | InlineAlways | Decompose));
    if let Some(inlining @ (Inline | InlineAlways)) = last {
        return Err(format!(
            "`decompose` must follow `{}`, which leaves whole the aggregates that crossed a call, \
             and no machine can lower those",
            inlining.name()
        ));
    }
    let mut all = Vec::from_iter((!passes.contains(&InlineAlways)).then_some(InlineAlways));
    all.extend(module_wide);
    // Until it is tracked, a `bind` counts as a use, and so `-g` would change the code.
    let (mut has_markers, mut rest) =
        (true, rest.strip_prefix(&[Decompose]).unwrap_or(rest).iter());
    all.push(Decompose);
    loop {
        let next = rest.next().copied();
        all.extend((has_markers && !matches!(next, Some(Promote | Track))).then_some(Track));
        let Some(next) = next else { return Ok(all) };
        all.push(next);
        has_markers = next == Promote;
    }
}

/// Passes in stages: some that are [module-wide](Pass::is_module_wide), then some that are not.
pub fn stages(passes: &[Pass]) -> impl Iterator<Item = (&[Pass], &[Pass])> {
    let stages = passes.chunk_by(|pass, next| pass.is_module_wide() || !next.is_module_wide());
    stages.map(|stage| stage.split_at(stage.partition_point(|pass| pass.is_module_wide())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_is_complete() {
        for level in [OptLevel::O0, OptLevel::O1, OptLevel::O2] {
            assert_eq!(complete_for_code(pipeline(level)).unwrap(), pipeline(level));
        }
    }

    #[test]
    fn what_code_needs_is_added() {
        for (given, complete) in [
            ("", "O0"),
            ("inline dce", "inline-always inline decompose track dce"),
            ("promote,cse,promote", "inline-always decompose promote track cse promote track"),
        ] {
            assert_eq!(
                complete_for_code(&parse_pipeline(given).unwrap()),
                parse_pipeline(complete)
            );
        }
    }
}
