//! Compilation for every machine and format, with and without debug information.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| planish_generator::properties::compile(bytes).unwrap());
