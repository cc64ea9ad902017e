//! Adds up records, and writes them as a tracefile of lcov's.

use super::record::{self, Line, Map};
use std::collections::BTreeMap;
use std::fmt;

/// The counts of any number of modules and runs. It displays in lcov's format.
#[derive(Default)]
pub struct Report(BTreeMap<String, FileCounts>);

#[derive(Default)]
struct FileCounts {
    /// The first line of each, and how often it was called.
    functions: BTreeMap<String, (u32, u64)>,
    lines: BTreeMap<u32, u64>,
}

impl Report {
    /// Adds the contents of a file that programs have written.
    pub fn add(&mut self, mut bytes: &[u8]) -> Result<(), &'static str> {
        while !bytes.is_empty() {
            let (map, counts) = record::take(&mut bytes)?;
            self.add_record(map, &counts);
        }
        Ok(())
    }

    fn add_record(&mut self, Map { files, functions }: Map, mut counts: &[u64]) {
        // The format has no escapes: a line's end or a comma would start another field.
        let files: Vec<_> = files.iter().map(|name| name.replace(char::is_control, "?")).collect();
        for function in functions {
            let own = counts.split_off(..function.counters.len()).unwrap_or_default();
            let (name, calls) =
                (function.name.replace(|it: char| it == ',' || it.is_control(), "?"), own.first());
            // A line has run as often as the busiest of its stretches.
            let mut lines = BTreeMap::from([(function.start, calls.copied().unwrap_or(0))]);
            let (file, start): Line = function.start;
            let total =
                &mut self.file(&files[file as usize]).functions.entry(name).or_insert((start, 0)).1;
            *total = total.saturating_add(lines[&function.start]);
            for (stretch, &count) in function.counters.iter().zip(own) {
                for &line in stretch {
                    lines.entry(line).and_modify(|most| *most = count.max(*most)).or_insert(count);
                }
            }
            for ((file, line), count) in lines {
                let total = self.file(&files[file as usize]).lines.entry(line).or_default();
                *total = total.saturating_add(count);
            }
        }
    }

    fn file(&mut self, name: &str) -> &mut FileCounts {
        self.0.entry(name.into()).or_default()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (file, FileCounts { functions, lines }) in &self.0 {
            writeln!(f, "TN:\nSF:{file}")?;
            functions.iter().try_for_each(|(name, (line, _))| writeln!(f, "FN:{line},{name}"))?;
            functions
                .iter()
                .try_for_each(|(name, (_, calls))| writeln!(f, "FNDA:{calls},{name}"))?;
            let called = functions.values().filter(|&&(_, calls)| calls > 0).count();
            writeln!(f, "FNF:{}\nFNH:{called}", functions.len())?;
            lines.iter().try_for_each(|(line, count)| writeln!(f, "DA:{line},{count}"))?;
            let run = lines.values().filter(|&&count| count > 0).count();
            writeln!(f, "LF:{}\nLH:{run}\nend_of_record", lines.len())?;
        }
        Ok(())
    }
}
