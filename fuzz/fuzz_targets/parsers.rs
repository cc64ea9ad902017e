//! Any bytes, into both readers.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| planish_generator::properties::parsers(bytes).unwrap());

// Half of the changes are to whole words and lines.
libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    match str::from_utf8(&bytes[..size]) {
        Ok(text) if seed.is_multiple_of(2) => {
            let damaged = planish_generator::damage(text, seed.into());
            let size = damaged.len().min(max_size);
            bytes[..size].copy_from_slice(&damaged.as_bytes()[..size]);
            size
        }
        _ => libfuzzer_sys::fuzzer_mutate(bytes, size, max_size),
    }
});
