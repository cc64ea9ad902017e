//! The binary form, as the command writes and reads it.

use crate::{Desk, HELLO};
use planish_ssa::binary::{VERSION, seal, unseal};

fn binary() -> Vec<u8> {
    Desk::with(&[("a.pir", HELLO.as_bytes())]).succeeds("opt a.pir --emit bin")
}

#[test]
fn it_stands_in_for_the_text() {
    let desk =
        Desk::with(&[("a.pir", HELLO.as_bytes()), ("b.pirb", &binary()), ("nameless", &binary())]);
    for input in ["b.pirb", "nameless", "- < b.pirb"] {
        assert_eq!(desk.succeeds(&format!("opt {input}")), desk.succeeds("opt a.pir"));
    }
    assert_eq!(desk.succeeds("compile b.pirb -o -"), desk.succeeds("compile a.pir -o -"));
    desk.succeeds("compile a.pir --emit bin");
    assert_eq!(desk.succeeds("opt a.pirb"), desk.succeeds("compile a.pir --emit ir"));
    desk.fails("compile b.pirb --emit bin", 2, "replace its input");
}

#[test]
fn damage_is_named() {
    let whole = binary();
    let payload = unseal(&whole).unwrap().1;
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    let without_returns = whole.iter().copied().filter(|&byte| byte != b'\r').collect();
    for (bytes, message) in [
        (flipped, "its checksum is wrong"),
        ([&whole[..], b"\n"].concat(), "its checksum is wrong"),
        (whole[..whole.len() - 1].into(), "it is cut short"),
        (Vec::new(), "it is cut short"),
        (without_returns, "its line ends were converted"),
        (HELLO.into(), "not the binary form"),
        (seal(VERSION + 1, payload), "use a newer release"),
        (seal(VERSION, &payload[..payload.len() - 1]), "malformed"),
    ] {
        Desk::with(&[("a.pirb", &bytes)]).fails("compile a.pirb", 1, message);
    }
}
