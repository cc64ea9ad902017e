//! Markdown tables, each under a heading by which it is found in a page.

use crate::rounds::geometric_mean;
use anyhow::{Context, Result};
use planish_corpus::Program;
use std::fmt::{self, Display};

pub struct Table {
    title: String,
    /// The headings of the columns that name a row.
    keys: &'static [&'static str],
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(
        title: impl Into<String>,
        keys: &'static [&'static str],
        columns: impl IntoIterator<Item = impl Display>,
    ) -> Table {
        Table { title: title.into(), keys, columns: strings(columns).collect(), rows: Vec::new() }
    }

    pub fn add_row(
        &mut self,
        keys: impl IntoIterator<Item = impl Display>,
        cells: impl IntoIterator<Item = impl Display>,
    ) {
        self.rows.push(strings(keys).chain(strings(cells)).collect());
    }

    /// Adds a row for each program and one of their geometric means, all with the second key `group`.
    pub fn add_programs(&mut self, group: impl Display, rows: &[(Program, Vec<f64>)]) {
        let group = group.to_string();
        for (program, figures) in rows {
            self.add_row([program.name, &group], figures.iter().map(|it| format!("{it:.2}")));
        }
        let mean = |column| geometric_mean(rows.iter().map(|(_, figures)| figures[column]));
        let means = (0..self.columns.len()).map(|column: usize| format!("**{:.2}**", mean(column)));
        self.add_row(["Geometric mean", &group], means);
    }

    /// Takes the place of the table that comes right after the same heading in a page.
    pub fn replace_in(&self, page: &mut String) -> Result<()> {
        let heading = format!("### {}\n\n", self.title);
        let start = page.find(&heading).with_context(|| format!("no heading `{}`", self.title))?;
        let lines = page[start + heading.len()..].split_inclusive('\n');
        let length: usize = lines.take_while(|line| line.starts_with('|')).map(str::len).sum();
        page.replace_range(start..start + heading.len() + length, &self.to_string());
        Ok(())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_replaces_only_its_namesake() -> Result<()> {
        let mut table = Table::new("Speed", &["Program", "Form"], ["-O1"]);
        table.add_programs("raw", &[(Program::LUA, vec![2.0]), (Program::LZ4, vec![8.0])]);
        let mut page = "### Speed-up\n\n| a |\n\n### Speed\n\n| b |\n|---|\n\nText.\n".to_owned();
        table.replace_in(&mut page)?;
        let expected = "### Speed-up\n\n| a |\n\n### Speed\n\n| Program | Form | -O1 |\n|---|---|--:|\n\
            | lua | raw | 2.00 |\n| lz4 | raw | 8.00 |\n| Geometric mean | raw | **4.00** |\n\nText.\n";
        assert_eq!(page, expected);
        assert!(table.replace_in(&mut "### Size\n\n".to_owned()).is_err());
        Ok(())
    }
}
