//! What gimli writes a section to.

use gimli::LittleEndian;
use gimli::write::{EndianVec, RelocateWriter, Relocation};

/// The bytes of a section, and the fields in them that the linker must fill in.
#[derive(Clone)]
pub(crate) struct Recorder {
    bytes: EndianVec<LittleEndian>,
    pub relocations: Vec<Relocation>,
}

impl Recorder {
    pub fn new() -> Recorder {
        Recorder { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.slice()
    }
}

impl RelocateWriter for Recorder {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}
