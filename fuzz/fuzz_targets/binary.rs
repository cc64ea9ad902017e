//! Any bytes, into the reader of the binary form.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| planish_generator::properties::binary(bytes).unwrap());
