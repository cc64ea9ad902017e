//! The binary form of a module, `.pirb`, which holds what the text form does.
//!
//! A header that is the same in every version is followed by a `schema::Module`, in the encoding of
//! the `postcard` crate. The bodies of functions are byte strings within that, which `code` describes.
//!
//! Stored files must stay readable. So the schema is apart from the IR's own types, and any change to
//! it, or a new op or type, takes a higher [`VERSION`] and a new sample in `tests/samples`.

mod code;
mod read;
mod schema;
mod write;

use crate::Module;
use crate::verify::VerifyError;
use std::fmt;

/// The version of the binary form that this release writes, and the newest that it reads.
pub const VERSION: u32 = 1;

/// As PNG's does, it shows when a file has been handled as text.
const MAGIC: &[u8] = b"\x89PIR\r\n\x1a\n";
/// As much of it as such handling leaves.
const SIGNATURE: &[u8] = b"\x89PIR";

/// Why bytes are not a module.
#[derive(Debug)]
pub enum BinaryError {
    /// They do not start as the binary form does.
    Foreign,
    /// The line ends in the header have been changed.
    TakenForText,
    /// There are fewer than the header says.
    CutShort,
    /// They are not those that were written.
    Damaged,
    /// They are in this version.
    Newer(u32),
    /// They are those that were written, and make no sense.
    Malformed(String),
    /// They are a module that does not verify.
    Invalid(Box<VerifyError>),
}

/// The binary form of a verified module.
pub fn write(module: &Module) -> Vec<u8> {
    seal(VERSION, &write::payload(module))
}

/// Reads and verifies a module in the binary form.
pub fn read(bytes: &[u8]) -> Result<Module, BinaryError> {
    match unseal(bytes)? {
        (1..=VERSION, payload) => read::module(payload),
        (0, _) => Err(malformed("versions start at 1")),
        (newer, _) => Err(BinaryError::Newer(newer)),
    }
}

/// Whether some bytes were meant to be the binary form. No UTF-8 text starts so.
pub fn is_binary_form(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE)
}

/// Puts the header before a payload: the magic, a CRC-32 of all that follows it, the version, and the
/// payload's length. The numbers are little-endian.
pub fn seal(version: u32, payload: &[u8]) -> Vec<u8> {
    let summed =
        [&version.to_le_bytes()[..], &(payload.len() as u64).to_le_bytes(), payload].concat();
    [MAGIC, &crc32fast::hash(&summed).to_le_bytes(), &summed].concat()
}

/// The version and the payload of a file that is whole.
pub fn unseal(bytes: &[u8]) -> Result<(u32, &[u8]), BinaryError> {
    let rest = bytes.strip_prefix(MAGIC).ok_or(match bytes {
        _ if MAGIC.starts_with(bytes) => BinaryError::CutShort,
        _ if is_binary_form(bytes) => BinaryError::TakenForText,
        _ => BinaryError::Foreign,
    })?;
    let (checksum, summed) = rest.split_first_chunk().ok_or(BinaryError::CutShort)?;
    let (version, rest) = summed.split_first_chunk().ok_or(BinaryError::CutShort)?;
    let (length, payload) = rest.split_first_chunk().ok_or(BinaryError::CutShort)?;
    if (payload.len() as u64) < u64::from_le_bytes(*length) {
        return Err(BinaryError::CutShort);
    }
    if crc32fast::hash(summed) != u32::from_le_bytes(*checksum) {
        return Err(BinaryError::Damaged);
    }
    Ok((u32::from_le_bytes(*version), payload))
}

#[cold]
fn malformed(cause: impl fmt::Display) -> BinaryError {
    BinaryError::Malformed(cause.to_string())
}

impl From<VerifyError> for BinaryError {
    fn from(cause: VerifyError) -> BinaryError {
        BinaryError::Invalid(cause.into())
    }
}

impl fmt::Display for BinaryError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Foreign => f.write_str("this is not the binary form of Planish IR"),
            Self::TakenForText => {
                f.write_str("the file is damaged: its line ends were converted, as if it were text")
            }
            Self::CutShort => f.write_str("the file is damaged: it is cut short"),
            Self::Damaged => f.write_str("the file is damaged: its checksum is wrong"),
            Self::Newer(version) => write!(
                f,
                "this file is in version {version} of the binary form, and this release of Planish \
                 reads up to version {VERSION}: use a newer release"
            ),
            Self::Malformed(cause) => write!(f, "the file is malformed: {cause}"),
            Self::Invalid(cause) => cause.fmt(f),
        }
    }
}

impl std::error::Error for BinaryError {}
