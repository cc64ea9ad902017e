//! What one module writes in one run: a header, a [`Map`], and the counters, of 8 bytes each.

use serde::{Deserialize, Serialize};

/// Its last byte is the version. Counts are read by the release that compiled their program.
const MAGIC: &[u8; 8] = b"\x89PCOUNT\x01";

/// What a module's counters stand for.
#[derive(Default, Serialize, Deserialize)]
pub struct Map {
    pub files: Vec<String>,
    pub functions: Vec<MappedFunction>,
}

/// A file by its number, and a line of it.
pub type Line = (u32, u32);

#[derive(Serialize, Deserialize)]
pub struct MappedFunction {
    pub name: String,
    pub start: Line,
    /// The lines of each of its counters. The first counts its calls.
    pub counters: Vec<Vec<Line>>,
}

impl Map {
    pub fn counter_count(&self) -> usize {
        self.functions.iter().map(|function| function.counters.len()).sum()
    }

    /// All that comes before the counters, which that leaves aligned.
    pub fn lead(&self) -> Vec<u8> {
        let mut map = postcard::to_stdvec(self).expect("writing to a vector cannot fail");
        map.resize(map.len().next_multiple_of(8), 0);
        let [length, checksum] = [map.len() as u32, crc32fast::hash(&map)].map(u32::to_le_bytes);
        [&MAGIC[..], &length, &checksum, &map].concat()
    }
}

/// Takes the first record off some bytes.
pub fn take(bytes: &mut &[u8]) -> Result<(Map, Vec<u64>), &'static str> {
    const DAMAGED: &str = "the file of counts is damaged or cut short";
    let rest = bytes.strip_prefix(MAGIC).ok_or(match bytes.get(MAGIC.len() - 1) {
        Some(_) if bytes.starts_with(&MAGIC[..MAGIC.len() - 1]) => {
            "these counts are from a program that another release of Planish compiled"
        }
        _ => "these are not the counts of a program that Planish compiled with coverage",
    })?;
    let (length, rest) = rest.split_first_chunk().ok_or(DAMAGED)?;
    let (checksum, rest) = rest.split_first_chunk().ok_or(DAMAGED)?;
    let (map, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or(DAMAGED)?;
    if crc32fast::hash(map) != u32::from_le_bytes(*checksum) {
        return Err(DAMAGED);
    }
    let map: Map = postcard::from_bytes(map).map_err(|_| DAMAGED)?;
    let lines = map.functions.iter().flat_map(|it| it.counters.iter().flatten().chain([&it.start]));
    if lines.into_iter().any(|&(file, _)| file as usize >= map.files.len()) {
        return Err(DAMAGED);
    }
    let (counters, rest) = rest.split_at_checked(8 * map.counter_count()).ok_or(DAMAGED)?;
    *bytes = rest;
    Ok((map, counters.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()))
}
