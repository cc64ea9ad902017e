//! The rows of a column, and how each differs from the column before.

use super::graph::Graph;
use planish_arch::Listing;
use planish_ssa::passes::observer::View;
use planish_ssa::text::{Line, Subject, excerpt};
use planish_ssa::{Block, File, Value};
use rustc_hash::FxHashMap;
use std::ops::Range;

pub struct Column {
    pub title: String,
    pub rows: Vec<Row>,
    /// Only IR has one.
    pub graph: Option<Graph>,
    /// Whether that differs from the one before.
    pub has_new_graph: bool,
}

#[derive(Clone)]
pub struct Row {
    pub subject: Option<Subject>,
    pub text: String,
    /// Where in the text the names of values and blocks are.
    pub names: Vec<Range<usize>>,
    /// The line of the source that it came from.
    pub line: Option<(File, u32)>,
    pub change: Option<Change>,
    /// The rules that made or removed it.
    pub rules: Vec<&'static str>,
    /// The value that those made it for.
    pub replaces: Option<Value>,
    block: Option<Block>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Added,
    /// Its text or its block is another.
    Altered,
    Removed,
}

impl Row {
    fn new(subject: Option<Subject>, text: &str) -> Row {
        let (text, names, rules) = (text.trim_end().into(), Vec::new(), Vec::new());
        Row { subject, text, names, line: None, change: None, rules, replaces: None, block: None }
    }
}

impl Column {
    /// The function after a pass, unless that has changed nothing.
    pub fn after_pass(view: &View, last: Option<&Column>) -> Option<Column> {
        let (mut rows, graph) = (rows_of(view), Some(Graph::of(view)));
        if let Some(last) = last {
            let old: Vec<&Row> = last.standing_rows().collect();
            if old.iter().map(|row| &row.text).eq(rows.iter().map(|row| &row.text)) {
                return None;
            }
            rows = mark_changes(&old, rows);
            name_rules(view, &mut rows);
        }
        let has_new_graph = last.is_none_or(|last| last.graph != graph);
        Some(Column { title: view.pass.into(), rows, graph, has_new_graph })
    }

    /// The machine code, whose listing is tagged with the values of the last column.
    pub fn of_code(listing: Option<&Listing>, last: Option<&Column>) -> Column {
        let values = last.into_iter().flat_map(Column::standing_rows);
        let lines: FxHashMap<_, _> = values.map(|row| (row.subject, row.line)).collect();
        let row = |(tag, text): (Option<u32>, &str)| {
            let value = tag.filter(|_| text.starts_with('\t')).map(Value::from_u32);
            let row = Row::new(value.map(Subject::Value), &text.replace('\t', "    "));
            Row { line: lines.get(&row.subject).copied().flatten(), ..row }
        };
        let rows = match listing {
            Some(listing) => listing
                .tagged_lines()
                .filter(|(_, text)| !text.starts_with("\t.cfi_"))
                .map(row)
                .collect(),
            None => {
                vec![Row::new(None, "None: every call was inlined, or nothing uses the function.")]
            }
        };
        Column { title: "machine code".into(), rows, graph: None, has_new_graph: false }
    }

    fn standing_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.change != Some(Change::Removed))
    }
}

/// The function's text, without what is there only for debuggers.
fn rows_of(view: &View) -> Vec<Row> {
    let mut bare = view.function.clone();
    bare.position_of.clear();
    bare.scopes.clear();
    bare.variables.clear();
    for block in view.blocks() {
        bare.retain_insts(block, |value| !view.function[value].is_marker());
    }
    let mut block = None;
    let row = |Line { subject, text, names }| {
        let position = match subject {
            Subject::Value(value) => view.function.position(value).filter(|at| at.line > 0),
            Subject::Block(own) => {
                block = Some(own);
                None
            }
            Subject::Heading | Subject::Declarations => None,
        };
        let line = position.map(|position| (position.file, position.line));
        Row { names, line, block, ..Row::new(Some(subject), text.trim_end_matches(" {\n")) }
    };
    let lines = excerpt(view.module, view.symbol, &bare).into_iter();
    lines.filter(|line| !line.text.is_empty()).map(row).collect()
}

/// Marks the new rows, and puts each that is gone after the last before it that has stayed in its block.
fn mark_changes(old: &[&Row], mut new: Vec<Row>) -> Vec<Row> {
    let places: FxHashMap<_, _> = new.iter().map(|row| row.subject).zip(0..).collect();
    new.iter_mut().for_each(|row| row.change = Some(Change::Added));
    let (mut gone, mut anchor) = (vec![Vec::new(); new.len()], 0);
    for &row in old {
        let Some(&place) = places.get(&row.subject) else {
            let change = Some(Change::Removed);
            gone[anchor].push(Row { change, rules: Vec::new(), replaces: None, ..row.clone() });
            continue;
        };
        let has_stayed = new[place].block == row.block;
        new[place].change = (!has_stayed || new[place].text != row.text).then_some(Change::Altered);
        anchor = if has_stayed { place } else { anchor };
    }
    new.into_iter().zip(gone).flat_map(|(row, gone)| [row].into_iter().chain(gone)).collect()
}

fn name_rules(view: &View, rows: &mut [Row]) {
    let mut rules = FxHashMap::<Value, Vec<_>>::default();
    for (name, (subject, _)) in view.rewrites.iter().filter_map(|it| Some((it.name, it.site?))) {
        let names = rules.entry(subject).or_default();
        names.extend((!names.contains(&name)).then_some(name));
    }
    for row in rows {
        let (Some(Subject::Value(value)), Some(change)) = (row.subject, row.change) else {
            continue;
        };
        if change == Change::Added {
            row.replaces = view.maker_of(value).and_then(|rewrite| Some(rewrite.site?.0));
        }
        row.rules = rules.get(&row.replaces.unwrap_or(value)).cloned().unwrap_or_default();
    }
}
