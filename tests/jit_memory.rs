//! Freed code gives its memory back. This test is alone in its process, since it measures that.

#![cfg(target_os = "linux")]

use planish::{Jit, Options, Target, text};

/// The process's address space and its resident memory, in pages.
fn pages() -> [usize; 2] {
    let figures = std::fs::read_to_string("/proc/self/statm").unwrap();
    let mut figures = figures.split(' ').map(|figure| figure.parse().unwrap());
    [(); 2].map(|()| figures.next().unwrap())
}

#[test]
fn memory_stays_flat_over_a_hundred_thousand_functions() {
    let mut jit = Jit::new(Options::new(Target::host().unwrap())).unwrap();
    let mut load = |number| {
        let source =
            format!("function @f{number}(x: i64) -> i64 {{\n y = add x, {number}\n return y\n}}");
        jit.load(&text::parse("small.pir", &source).unwrap()).unwrap();
    };
    (0..1000).for_each(&mut load);
    let before = pages();
    (1000..101_000).for_each(&mut load);
    // Even eight bytes kept of each would take two hundred pages.
    let after = pages();
    assert!(
        after.iter().zip(before).all(|(&after, before)| after < before + 64),
        "{before:?}, then {after:?}"
    );
}
