//! Inline assembly is read as `llvm-mc` reads it: the text of every row, and the other spellings.

use crate::{Encoded, assemble, finish};
use anyhow::{Result, anyhow, bail, ensure};
use planish_arch::*;
use std::path::Path;

/// About this many of a row's lines are read back.
const LINES: usize = 60;

fn read(machine: &'static Machine, text: &str) -> Result<Encoded> {
    let mut asm = Assembler::new(machine);
    let symbols = |name: &str| ["symbol", "__tls_get_addr"].iter().position(|&it| it == name);
    inline::assemble(&mut asm, text, false, &|name| symbols(name).map(|number| number as u32))
        .map_err(|cause| anyhow!(cause))?;
    finish(&mut asm)
}

/// Checks that some of a row's cases, each as its listing and its code, read back as that code.
pub fn check_row(
    machine: &'static Machine,
    count: usize,
    case: impl Fn(usize) -> Result<(Encoded, String)>,
) -> Result<()> {
    for index in (0..count).step_by((count / LINES) | 1) {
        let (code, text) = case(index)?;
        // These are a linker's own marks and names, and are not for people to write.
        if ["@tlsgd)", ".tlsdesccall", "-.)@", "_tls_index"].iter().any(|it| text.contains(it)) {
            continue;
        }
        let found = read(machine, &text).map_err(|cause| anyhow!("{text}{cause}"))?;
        ensure!(found == code, "{text}is read as {:02x?}, not {:02x?}", found.bytes, code.bytes);
    }
    Ok(())
}

/// Compares a machine's file of spellings. A difference is narrowed down to the first line that has it.
pub fn check_spellings(machine: &'static Machine) -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/encodings/spellings");
    let text = std::fs::read_to_string(folder.join(machine.name).with_extension("s"))?;
    let (ours, theirs) = (read(machine, &text)?, assemble(machine, &text)?);
    if ours == theirs {
        return Ok(());
    }
    let same = ours.bytes.iter().zip(&theirs.bytes).take_while(|(x, y)| x == y).count();
    let around = |code: &Encoded| {
        code.bytes.iter().skip(same.saturating_sub(4)).take(16).copied().collect::<Vec<_>>()
    };
    let ends = text.match_indices(['\n', ';']).map(|(end, _)| &text[..end]);
    let mut starts =
        ends.filter(|start| read(machine, start).is_ok_and(|it| it.bytes.len() > same));
    let statement = starts.next().and_then(|start| start.rsplit(['\n', ';']).next());
    bail!(
        "at {statement:?}\nours:    {:02x?} {:?}\nllvm-mc: {:02x?} {:?}",
        around(&ours),
        ours.relocations,
        around(&theirs),
        theirs.relocations
    )
}
