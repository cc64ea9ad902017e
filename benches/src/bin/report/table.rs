//! Markdown tables with a row for each program and form.

use planish_corpus::{Form, Program};
use std::fmt::{self, Display};

pub struct Table {
    title: &'static str,
    columns: Vec<String>,
    rows: Vec<String>,
}

impl Table {
    pub fn new(title: &'static str, columns: impl IntoIterator<Item = impl Display>) -> Table {
        let columns = columns.into_iter().map(|column| column.to_string()).collect();
        Table { title, columns, rows: Vec::new() }
    }

    pub fn add_row(
        &mut self,
        (program, form): (Program, Form),
        cells: impl IntoIterator<Item = impl Display>,
    ) {
        let cells: String = cells.into_iter().map(|cell| format!(" {cell} |")).collect();
        self.rows.push(format!("| {} | {form} |{cells}", program.name));
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "### {}\n\n| Program | Form | {} |", self.title, self.columns.join(" | "))?;
        writeln!(f, "|---|---|{}", "--:|".repeat(self.columns.len()))?;
        self.rows.iter().try_for_each(|row| writeln!(f, "{row}"))
    }
}

/// The middle one of at least one sample.
pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples: Vec<f64> = samples.into_iter().collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
