//! Any pipeline, observers, pages and counters.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| planish_generator::properties::inspect(bytes).unwrap());
