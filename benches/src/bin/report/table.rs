//! Markdown tables, and the averages that fill them.

use std::fmt::{self, Display};

pub struct Table {
    title: &'static str,
    /// The headings of the columns that name a row.
    keys: &'static [&'static str],
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(
        title: &'static str,
        keys: &'static [&'static str],
        columns: impl IntoIterator<Item = impl Display>,
    ) -> Table {
        Table { title, keys, columns: strings(columns).collect(), rows: Vec::new() }
    }

    pub fn add_row(
        &mut self,
        keys: impl IntoIterator<Item = impl Display>,
        cells: impl IntoIterator<Item = impl Display>,
    ) {
        self.rows.push(strings(keys).chain(strings(cells)).collect());
    }
}

fn strings(items: impl IntoIterator<Item = impl Display>) -> impl Iterator<Item = String> {
    items.into_iter().map(|item| item.to_string())
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Table { title, keys, columns, rows } = self;
        writeln!(f, "### {title}\n\n| {} | {} |", keys.join(" | "), columns.join(" | "))?;
        writeln!(f, "|{}{}", "---|".repeat(keys.len()), "--:|".repeat(columns.len()))?;
        rows.iter().try_for_each(|row| writeln!(f, "| {} |", row.join(" | ")))
    }
}

/// The middle one of at least one sample.
pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples: Vec<f64> = samples.into_iter().collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
