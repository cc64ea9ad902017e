//! The interpreter before and after each pass.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| planish_generator::properties::passes(bytes).unwrap());
