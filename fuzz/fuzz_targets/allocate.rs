//! The linear scan, on arbitrary flow graphs and constraints.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| planish_generator::properties::allocate(bytes).unwrap());
