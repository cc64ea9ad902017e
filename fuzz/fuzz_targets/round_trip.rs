//! Printing a module and reading it back.

#![no_main]

libfuzzer_sys::fuzz_target!(
    |bytes: &[u8]| planish_generator::properties::round_trip(bytes).unwrap()
);
