//! The lines of a text, however they end.

use crate::{File, Position};

/// A text, and where each of its lines starts.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    /// Finds the lines. A byte-order mark is no part of the first.
    pub fn new(text: &'a str) -> Lines<'a> {
        let first = text.len() - text.trim_start_matches('\u{feff}').len();
        let ends =
            text.match_indices(['\r', '\n']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        Lines { text, starts: [first].into_iter().chain(ends.map(|(at, _)| at + 1)).collect() }
    }

    /// The line of this number, from 1, without its end.
    pub fn get(&self, number: usize) -> Option<&'a str> {
        self.text[*self.starts.get(number.checked_sub(1)?)?..].split(['\r', '\n']).next()
    }

    /// The number of the line that holds an offset, and what comes before it there.
    pub fn find(&self, offset: usize) -> (usize, &'a str) {
        let offset = self.text.floor_char_boundary(offset).max(self.starts[0]);
        let number = self.starts.partition_point(|&start| start <= offset);
        (number, &self.text[self.starts[number - 1]..offset])
    }

    /// An offset as a position, if the text is `file`.
    pub fn position(&self, file: File, offset: usize) -> Position {
        /// Columns are not counted further, since a whole module may be one line.
        const FAR: usize = 1000;
        let (line, lead) = self.find(offset);
        let column = if lead.len() < FAR { 1 + lead.chars().count() } else { 0 };
        Position::new(file, line as u32, column as u32)
    }
}
