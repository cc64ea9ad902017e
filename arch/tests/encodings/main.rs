//! Every row of every instruction table, with boundary operands, encodes as `llvm-mc` does.
//!
//! Our printer and our encoder could agree and both be wrong, so LLVM assembles what the printer
//! says, and its bytes and relocations must be the encoder's. As inline assembly, that text must
//! give the same again.

mod reading;
mod samples;

use anyhow::{Context, Result, anyhow, bail, ensure};
use libtest_mimic::Arguments;
use object::{Object, ObjectSection, RelocationFlags};
use planish_arch::*;
use planish_corpus::{Tool, output_of, test_needing};
use samples::Sample;
use std::process::ExitCode;

/// The numbers of bits that some branch reaches with, as far as a test can pad.
const BRANCH_BITS: [u32; 6] = [8, 9, 12, 13, 16, 21];

/// Machine code, with the offset, kind and addend of each relocation.
#[derive(PartialEq)]
struct Encoded {
    bytes: Vec<u8>,
    relocations: Vec<(u64, u32, i64)>,
}

fn main() -> ExitCode {
    let tests = Architecture::ALL.iter().flat_map(|architecture| {
        let machine = architecture.machine();
        (0..).map(RowId).zip(machine.rows).map(move |(id, row)| {
            let name = format!("{}::{}", machine.name, row.name);
            test_needing(name, [Tool::MC], move || check(machine, id))
        })
    });
    let spellings = Architecture::ALL.iter().map(|architecture| {
        let machine = architecture.machine();
        let name = format!("{}::spellings", machine.name);
        test_needing(name, [Tool::MC], move || reading::check_spellings(machine))
    });
    libtest_mimic::run(&Arguments::from_args(), tests.chain(spellings).collect()).exit_code()
}

fn check(machine: &'static Machine, row: RowId) -> Result<()> {
    let samples = samples::of(machine, row);
    ensure!(!samples.is_empty(), "no operands fit the row");
    compare(machine, row, &samples.iter().map(|sample| (sample, 0)).collect::<Vec<_>>())?;
    reading::check_row(machine, samples.len(), |at| encode(machine, row, &[(&samples[at], 0)]))?;
    if matches!(machine.row(row).roles.last(), Some(Role::Label)) {
        // Each gap puts the label just within or just beyond the reach of a form.
        let gaps =
            BRANCH_BITS.iter().flat_map(|bits| [-8, -4, 0, 4].map(|by| (1 << (bits - 1)) + by));
        for sample in [&samples[0], &samples[samples.len() - 1]] {
            compare(
                machine,
                row,
                &gaps.clone().flat_map(|gap| [(sample, gap), (sample, -gap)]).collect::<Vec<_>>(),
            )?;
        }
    }
    Ok(())
}

/// Compares some samples, each with the gap to its label. A difference is narrowed down to one.
fn compare(machine: &'static Machine, row: RowId, cases: &[(&Sample, i32)]) -> Result<()> {
    let (ours, text) = encode(machine, row, cases)?;
    let theirs = assemble(machine, &text);
    if theirs.as_ref().is_ok_and(|theirs| *theirs == ours) {
        return Ok(());
    }
    if cases.len() > 1 {
        cases.chunks(cases.len().div_ceil(2)).try_for_each(|half| compare(machine, row, half))?;
    }
    let show = |code: &Encoded| {
        let bytes = code.bytes.iter().filter(|&&byte| byte != 0 || code.bytes.len() < 64);
        format!("{:02x?} {:?}", bytes.take(64).collect::<Vec<_>>(), code.relocations)
    };
    bail!("{text}ours:    {}\nllvm-mc: {}", show(&ours), show(&theirs.context(text.clone())?))
}

fn encode(
    machine: &'static Machine,
    row: RowId,
    cases: &[(&Sample, i32)],
) -> Result<(Encoded, String)> {
    let mut asm = Assembler::new(machine);
    asm.listing = Some(Listing::new(["symbol".into(), "__tls_get_addr".into()].into(), 0));
    for &(Sample { size, operands }, gap) in cases {
        let (label, mut operands) = (asm.new_label(), operands.clone());
        if let Some(Operand::Label(target)) = operands.last_mut() {
            *target = label;
        }
        if gap < 0 {
            asm.bind(label);
            pad(&mut asm, -gap);
        }
        asm.emit(Instruction { row, size: *size, operands: &operands });
        if gap >= 0 {
            pad(&mut asm, gap);
            asm.bind(label);
        }
    }
    Ok((finish(&mut asm)?, asm.listing.context("the listing is gone")?.text()))
}

fn finish(asm: &mut Assembler) -> Result<Encoded> {
    asm.finish().map_err(|_| anyhow!("a branch does not reach"))?;
    let relocations =
        asm.relocations().iter().map(|each| (asm.offset(each.at).into(), each.kind.0, each.addend));
    Ok(Encoded { bytes: asm.code().into(), relocations: relocations.collect() })
}

fn pad(asm: &mut Assembler, bytes: i32) {
    (0..bytes / 4).for_each(|_| asm.bytes(0, 4));
    if let Some(listing) = asm.listing.as_mut().filter(|_| bytes > 0) {
        listing.line(&format!(".zero {bytes}"));
    }
}

fn assemble(machine: &Machine, text: &str) -> Result<Encoded> {
    let directory = tempfile::tempdir()?;
    let (source, object) = (directory.path().join("row.s"), directory.path().join("row.o"));
    let all_features = (1 << machine.features.len()) - 1;
    std::fs::write(&source, (machine.object.preamble)(all_features) + text)?;
    let flags = ["-filetype=obj", "-triple", &format!("{}-linux-gnu", machine.name), "-o"];
    output_of(Tool::MC.command().args(flags).arg(&object).arg(&source))?;

    let contents = std::fs::read(object)?;
    let file = object::File::parse(&*contents).map_err(|error| anyhow!("{error}"))?;
    let code = file.section_by_name(".text").context("there is no code")?;
    let relocations = code.relocations().map(|(offset, relocation)| match relocation.flags() {
        RelocationFlags::Elf { r_type } => (offset, r_type.0, relocation.addend()),
        _ => unreachable!("the file is ELF"),
    });
    let bytes = code.data().map_err(|error| anyhow!("{error}"))?.into();
    Ok(Encoded { bytes, relocations: relocations.collect() })
}
