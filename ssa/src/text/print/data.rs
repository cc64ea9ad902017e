//! Writes the contents of a datum. The text does not depend on how many of its zeros are stored.

use super::Printer;
use crate::ir::{Data, Reference};
use crate::text::literal::write_quoted;
use std::fmt::{self, Write};

/// The shortest run of zeros that interrupts a string.
const LONG_RUN: u64 = 16;
/// The bytes in a line, unless a character needs a few more.
const LINE: usize = 64;

enum Item<'a> {
    Bytes(&'a [u8], usize),
    Zeros(u64),
    Reference(&'a Reference),
}

impl Printer<'_> {
    pub(super) fn contents(&mut self, data: &Data) -> fmt::Result {
        let (mut items, mut start) = (Vec::new(), 0);
        for reference in &data.references {
            split_range(data, start, reference.offset, &mut items);
            items.push(Item::Reference(reference));
            start = reference.offset.saturating_add(reference.size.into());
        }
        split_range(data, start, data.size, &mut items);
        if items.is_empty() {
            items.push(Item::Zeros(0));
        }
        let gap = if items.len() > 1 { "\n    " } else { " " };
        for (index, item) in items.into_iter().enumerate() {
            write!(self.out, "{}{gap}", if index == 0 { " =" } else { "," })?;
            match item {
                Item::Bytes(bytes, zeros) => {
                    write_quoted(
                        &mut self.out,
                        &[bytes, &[0; LONG_RUN as usize][..zeros]].concat(),
                    )?;
                }
                Item::Zeros(count) => write!(self.out, "zeros {count}")?,
                Item::Reference(reference) => self.reference(reference)?,
            }
        }
        Ok(())
    }

    fn reference(&mut self, reference: &Reference) -> fmt::Result {
        self.symbol("", reference.target)?;
        reference.minus.into_iter().try_for_each(|minus| self.symbol(" - ", minus))?;
        if reference.addend != 0 {
            let sign = if reference.addend < 0 { '-' } else { '+' };
            write!(self.out, " {sign} {}", reference.addend.unsigned_abs())?;
        }
        if reference.size != 8 {
            write!(self.out, ":i{}", 8 * u32::from(reference.size))?;
        }
        Ok(())
    }
}

/// Splits the bytes from `start` to `end` into lines and runs of zeros.
fn split_range<'a>(data: &'a Data, mut start: u64, end: u64, items: &mut Vec<Item<'a>>) {
    let stored_end = end.min(data.bytes.len() as u64) as usize;
    let stored_from = |start: u64| data.bytes.get(start as usize..stored_end).unwrap_or_default();
    let zeros_from = |start: u64| {
        let nonzero = stored_from(start).iter().position(|&byte| byte != 0);
        nonzero.map_or(end - start, |count| count as u64)
    };
    while start < end {
        let zeros = zeros_from(start);
        if zeros >= LONG_RUN || zeros == end - start {
            items.push(Item::Zeros(zeros));
            start += zeros;
            continue;
        }
        // A line ends with a byte that is not zero, and takes a short run of zeros along.
        let (stored, mut length) = (stored_from(start), zeros as usize + 1);
        let trailing = loop {
            let zeros = zeros_from(start + length as u64);
            let next = length + zeros as usize;
            let is_within_character = zeros == 0 && stored.get(next).is_some_and(|b| b >> 6 == 2);
            let room = if is_within_character { LINE + 3 } else { LINE };
            if zeros >= LONG_RUN {
                break 0;
            } else if next >= room || start + next as u64 == end {
                break zeros as usize;
            }
            length = next + 1;
        };
        items.push(Item::Bytes(&stored[..length], trailing));
        start += (length + trailing) as u64;
    }
}
