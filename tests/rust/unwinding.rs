//! Panics that unwind through destructors, trait objects, the standard library and threads.

use std::any::Any;
use std::collections::HashMap;
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe, catch_unwind, panic_any, resume_unwind};
use std::sync::{Arc, Mutex};
use std::thread;

struct Noisy(&'static str, u128);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("drop {} {} {}", self.0, self.1, thread::panicking());
    }
}

/// Starts and ends a second panic while the first is under way.
struct Nested;

impl Drop for Nested {
    fn drop(&mut self) {
        attempt("inside a destructor", || descend(1));
    }
}

#[inline(never)]
fn descend(depth: u32) -> u128 {
    let mut guard = Noisy("level", 1 << (100 + depth));
    if depth == 0 {
        panic_any(guard.1 + 7);
    }
    guard.1 += u128::from(depth);
    guard.1 += descend(depth - 1);
    guard.1
}

fn describe(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<&str>().map(ToString::to_string);
    let number = payload.downcast_ref::<u128>().map(ToString::to_string);
    text.or(number).or(payload.downcast_ref::<String>().cloned()).unwrap_or_default()
}

fn attempt<T: std::fmt::Debug>(what: &str, work: impl FnOnce() -> T) {
    let outcome = catch_unwind(AssertUnwindSafe(work));
    println!("{what}: {:?}", outcome.map_err(|payload| describe(&*payload)));
}

fn main() {
    panic::set_hook(Box::new(|info| println!("panic at line {}", info.location().unwrap().line())));

    attempt("no panic", || black_box(6) * 7);
    attempt("recursion", || descend(black_box(3)));
    attempt("rethrown", || catch_unwind(|| descend(0)).unwrap_or_else(|it| resume_unwind(it)));
    attempt("nested", || (Nested, descend(0)).1);

    let words = HashMap::from([("one", 1), ("two", 2)]);
    let jobs: [Box<dyn Fn(usize) -> usize>; 4] = [
        Box::new(|index| [1, 2, 3][index]),
        Box::new(|divisor| 100 / divisor),
        Box::new(|index| words[["one", "three"][index % 2]]),
        Box::new(|value| value.checked_sub(2).expect("too small")),
    ];
    for (job, input) in jobs.iter().flat_map(|job| [(job, 0), (job, 3)]) {
        attempt("job", || job(black_box(input)));
    }

    // What is in registers at the call must be there again in the landing pad.
    let (mut sum, mut product) = (0u64, 1.0f64);
    for round in 1..8u64 {
        let failed = catch_unwind(|| assert!(black_box(round) % 3 != 0, "round {round}")).is_err();
        sum = sum * 31 + round + u64::from(failed);
        product *= round as f64 + 0.5;
    }
    println!("{sum} {product}");

    let item = |index: u128| Noisy("item", 10 / black_box(2 - index));
    attempt("half built", || (0..4).map(item).collect::<Vec<_>>().len());

    let shared = Arc::new(Mutex::new(0));
    let theirs = shared.clone();
    let joined = thread::spawn(move || {
        let mut held = theirs.lock().unwrap();
        *held += descend(2);
    });
    println!("{:?} {}", joined.join().map_err(|payload| describe(&*payload)), shared.is_poisoned());
}
