//! Picks the lines of the source that a function came from, those of inlined calls too.

use super::column::Column;
use planish_ssa::passes::observer::Remark;
use planish_ssa::{File, Lines, Module, Symbol};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The longest run of lines without code that is shown between two with code.
const MAX_GAP: u32 = 12;

pub struct Excerpt<'a> {
    pub file: File,
    pub name: &'a str,
    pub is_readable: bool,
    pub lines: Vec<SourceLine<'a>>,
}

pub struct SourceLine<'a> {
    pub number: u32,
    pub text: String,
    pub remarks: Vec<&'a Remark>,
}

/// One for each file, with the function's own file and lines first.
pub fn excerpts<'a>(
    module: &'a Module,
    symbol: Symbol,
    columns: &[Column],
    remarks: &'a [Remark],
    read: &dyn Fn(&Path) -> Option<String>,
) -> Vec<Excerpt<'a>> {
    let declared = module[symbol].origin.as_ref().and_then(|origin| origin.declaration.line);
    let rows = columns.iter().flat_map(|column| &column.rows);
    let all =
        declared.filter(|&(_, line)| line > 0).into_iter().chain(rows.filter_map(|row| row.line));
    let (start, mut used) = (all.clone().next(), BTreeMap::<_, BTreeSet<_>>::new());
    for (file, line) in all {
        used.entry((start.is_some_and(|(own, _)| own != file), file)).or_default().insert(line);
    }

    let mut by_line = FxHashMap::<_, Vec<_>>::default();
    for (remark, place) in remarks.iter().filter_map(|it| Some((it, it.place.as_ref()?))) {
        by_line.entry((place.file.as_str(), place.line)).or_default().push(remark);
    }
    let excerpt = |((_, file), used): ((bool, File), BTreeSet<u32>)| {
        let (name, text) = (module.files[file].as_str(), read(&module.path_of(file)));
        let (used, lines) = (Vec::from_iter(used), Lines::new(text.as_deref().unwrap_or_default()));
        let gap = if text.is_some() { MAX_GAP } else { 1 };
        let runs = used.chunk_by(|line, next| next - line <= gap);
        let mut runs: Vec<_> = runs.map(|run| run[0]..=run[run.len() - 1]).collect();
        runs.sort_by_key(|run| start.is_some_and(|start| (file, *run.end()) < start));
        let line = |number: u32| SourceLine {
            number,
            text: lines.get(number as usize).unwrap_or_default().into(),
            remarks: by_line.remove(&(name, number)).unwrap_or_default(),
        };
        Excerpt {
            file,
            name,
            is_readable: text.is_some(),
            lines: runs.into_iter().flatten().map(line).collect(),
        }
    };
    used.into_iter().map(excerpt).collect()
}
