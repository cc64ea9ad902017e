//! Why a call is inlined or is not, and how remarks put that.

use crate::ir::Symbol;
use crate::passes::Gate;
use crate::passes::digest::Call;

#[derive(Clone, Copy)]
pub(super) enum Reason {
    Always,
    NoLarger,
    SoleUse,
    Small { growth: u32, allowed: u32 },
}

#[derive(Clone, Copy)]
pub(super) enum Refusal {
    Never,
    Replaceable,
    OwnFrame,
    Ballast,
    Cycle,
    Mismatch,
    Unwinding,
    CallerReturnsTwice,
    FullCaller,
    Rare,
    Large { growth: u32, allowed: u32 },
    LargeFrame,
    OtherSection,
}

/// Tells any observer what became of a call.
#[inline]
pub(super) fn note(gate: &Gate, caller: Symbol, call: &Call, verdict: Result<Reason, Refusal>) {
    gate.note(|notes| {
        let verdict = verdict.map(Reason::words).map_err(Refusal::words);
        notes.calls.push((caller, call.value, call.callee, verdict));
    });
}

fn sizes(growth: u32, allowed: u32) -> String {
    format!("it adds {growth} instructions, and this call is allowed {allowed}")
}

impl Reason {
    fn words(self) -> String {
        match self {
            Self::Always => "it is marked `inline always`".into(),
            Self::NoLarger => "it is no larger than the call".into(),
            Self::SoleUse => "nothing else uses it".into(),
            Self::Small { growth, allowed } => sizes(growth, allowed),
        }
    }
}

impl Refusal {
    fn words(self) -> String {
        String::from(match self {
            Self::Never => "it is marked `inline never`",
            Self::Replaceable => "it is weak, so the linker may replace it",
            Self::OwnFrame => "it needs a frame of its own",
            Self::Ballast => "it has too many blocks and scopes for its size",
            Self::Cycle => "the call is recursive",
            Self::Mismatch => "this is not a plain call with the callee's own signature",
            Self::Unwinding => "a copy would not treat exceptions alike",
            Self::CallerReturnsTwice => "the caller makes a call that returns twice",
            Self::FullCaller => "the caller would grow too large",
            Self::Rare => "the call rarely runs",
            Self::Large { growth, allowed } => return sizes(growth, allowed),
            Self::LargeFrame => "the caller's frame would grow too large",
            Self::OtherSection => "it is in another section",
        })
    }
}
