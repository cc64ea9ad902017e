//! The tables that `--stats` prints.

use crate::terminal::{STRONG, painted};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Mutex, PoisonError};

/// The groups that are the columns of each table, and what its rows are.
const TABLES: [(&[&str], &str); 3] =
    [(&["before", "after"], "op"), (&["rewrites"], "by"), (&["code"], "")];

/// Each count, by its group and its name.
#[derive(Default)]
pub struct Stats(Mutex<BTreeMap<(&'static str, &'static str), u64>>);

impl Stats {
    pub fn add(&self, group: &'static str, name: &'static str, amount: u64) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner).entry((group, name)).or_default() +=
            amount;
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for (groups, subject) in TABLES {
            let mut rows = BTreeMap::<&str, Vec<u64>>::new();
            for (&(group, name), &count) in &*counts {
                let Some(column) = groups.iter().position(|&own| own == group) else { continue };
                for name in [name].into_iter().chain((!subject.is_empty()).then_some("(all)")) {
                    rows.entry(name).or_insert_with(|| vec![0; groups.len()])[column] += count;
                }
            }
            let mut rows = Vec::from_iter(rows);
            rows.sort_by_key(|(_, counts)| Reverse(counts.clone()));
            if !rows.is_empty() {
                let heading: String = groups.iter().map(|group| format!("{group:>10}")).collect();
                writeln!(f, "{}", painted(STRONG, format!("{heading}  {subject}").trim_end()))?;
            }
            for (name, counts) in rows {
                counts.iter().try_for_each(|count| write!(f, "{count:>10}"))?;
                writeln!(f, "  {name}")?;
            }
        }
        Ok(())
    }
}
