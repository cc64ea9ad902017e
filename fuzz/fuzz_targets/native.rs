//! The interpreter against native code, at each level.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| planish_generator::properties::native(bytes).unwrap());
