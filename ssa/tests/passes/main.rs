//! Checks on generated code that the passes change no behaviour. The generators are seeded, and
//! `PLANISH_EFFORT=100` makes them run a hundred times as many cases.

mod differential;
mod division;
mod flow;
mod halves;
mod random;
mod statements;

/// How many cases to run, where an ordinary run has `usual`.
fn cases(usual: u64) -> u64 {
    let effort = std::env::var("PLANISH_EFFORT").map(|effort| effort.parse().expect("a number"));
    usual * effort.unwrap_or(1)
}
