//! What any release has stored opens in this one. The files of `samples/` are never changed: each version of
//! either form has one, and `version-N.pirb` holds what `version-N.pir` does.

use planish_ssa::{Effect, Op, Routine, binary, text};
use std::fs;

fn sample(version: u32, extension: &str) -> Vec<u8> {
    let path =
        format!("{}/tests/samples/version-{version}.{extension}", env!("CARGO_MANIFEST_DIR"));
    fs::read(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
}

fn text_sample(version: u32) -> String {
    String::from_utf8(sample(version, "pir")).unwrap()
}

#[test]
fn every_version_opens_whole() {
    assert_eq!(
        text::VERSION,
        binary::VERSION,
        "the two forms hold the same, and so change together"
    );
    for version in 1..=text::VERSION {
        let stored = text_sample(version);
        let from_text = planish::text::print(&planish::text::parse("the sample", &stored).unwrap());
        let from_binary = planish::binary::read(&sample(version, "pirb")).unwrap();
        assert_eq!(planish::text::print(&from_binary), from_text);
        assert!(
            from_text.lines().skip(1).eq(stored.lines().skip(1)),
            "version {version} has changed"
        );
    }
}

#[test]
fn this_release_writes_its_sample() {
    let module = planish::text::parse("the sample", &text_sample(text::VERSION)).unwrap();
    assert!(planish::binary::write(&module).unwrap() == sample(binary::VERSION, "pirb"));
}

#[test]
fn the_latest_sample_has_every_op_and_routine() {
    let module = text::parse(&text_sample(text::VERSION)).unwrap();
    let insts: Vec<_> = module.functions().flat_map(|(_, body)| body.values.values()).collect();
    for &op in Op::ALL.iter().filter(|op| op.effect() != Effect::Parameter) {
        assert!(insts.iter().any(|inst| inst.op == op), "`{}` needs a new version", op.name());
    }
    for &routine in Routine::ALL {
        assert!(
            insts.iter().any(|inst| inst.op == Op::CallRuntime && inst.routine() == Some(routine))
        );
    }
}

#[test]
fn no_flipped_bit_goes_unseen() {
    let mut bytes = sample(binary::VERSION, "pirb");
    for bit in 0..8 * bytes.len() {
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(planish::binary::read(&bytes).is_err());
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
}
