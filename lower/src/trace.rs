//! Which lowering rules have fired, so that the tests can show that each one is executed.
//! Without the `trace` feature nothing is recorded, and the calls compile to nothing.

#[cfg(feature = "trace")]
thread_local! {
    static FIRED: std::cell::RefCell<Option<Vec<&'static str>>> = const { std::cell::RefCell::new(None) };
}

#[inline(always)]
pub(crate) fn fired(_variant: &'static str) {
    #[cfg(feature = "trace")]
    record(_variant);
}

#[cfg(feature = "trace")]
#[inline(never)]
fn record(variant: &'static str) {
    FIRED.with_borrow_mut(|fired| fired.as_mut().map(|fired| fired.push(variant)));
}

/// What `work` yields, and the names of the variants of rules that it fired on this thread.
#[cfg(feature = "trace")]
pub fn rules_fired_by<R>(work: impl FnOnce() -> R) -> (R, Vec<&'static str>) {
    FIRED.set(Some(Vec::new()));
    (work(), FIRED.take().unwrap_or_default())
}
