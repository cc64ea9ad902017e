//! The words of the text form that stand for the members of an enum, for both directions.

use crate::ir::*;

/// Words and their meanings. A default that is never written has no row.
pub struct Words<T: 'static>(&'static [(&'static str, T)]);

impl<T: Copy + PartialEq> Words<T> {
    pub fn meaning(&self, word: &str) -> Option<T> {
        self.iter().find(|row| row.0 == word).map(|row| row.1)
    }

    pub fn word(&self, meaning: T) -> Option<&'static str> {
        self.iter().find(|row| row.1 == meaning).map(|row| row.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, T)> {
        self.0.iter().copied()
    }

    /// All the words, for a message.
    pub fn choices(&self) -> String {
        self.iter().map(|row| format!("`{}`", row.0)).collect::<Vec<_>>().join(", ")
    }
}

pub const LINKAGES: Words<Linkage> = Words(&[
    ("internal", Linkage::Internal),
    ("private", Linkage::Private),
    ("weak", Linkage::Weak),
    ("odr", Linkage::Odr),
    ("common", Linkage::Common),
    ("elsewhere", Linkage::Elsewhere),
]);

pub const VISIBILITIES: Words<Visibility> =
    Words(&[("protected", Visibility::Protected), ("hidden", Visibility::Hidden)]);

pub const THREAD_MODELS: Words<ThreadModel> = Words(&[
    ("general_dynamic", ThreadModel::GeneralDynamic),
    ("initial_exec", ThreadModel::InitialExec),
    ("local_exec", ThreadModel::LocalExec),
]);

pub const INLININGS: Words<Inlining> =
    Words(&[("always", Inlining::Always), ("never", Inlining::Never)]);

pub const FLAGS: Words<Marks> = Words(&[
    ("volatile", Marks::VOLATILE),
    ("nonnil", Marks::NON_NIL),
    ("inbounds", Marks::IN_BOUNDS),
    ("guarded", Marks::GUARDED),
]);

pub const ORDERINGS: Words<Ordering> = Words(&[
    ("relaxed", Ordering::Relaxed),
    ("acquire", Ordering::Acquire),
    ("release", Ordering::Release),
    ("acq_rel", Ordering::AcqRel),
    ("seq_cst", Ordering::SeqCst),
]);

/// The ways of passing that take no operands.
pub const PASSINGS: Words<Passing> = Words(&[
    ("signext", Passing::SignExtended),
    ("zeroext", Passing::ZeroExtended),
    ("group", Passing::Group),
    ("result", Passing::ResultPointer),
]);

pub const SOURCE_KINDS: Words<SourceKind> = Words(&[
    ("bool", SourceKind::Bool),
    ("signed", SourceKind::Signed),
    ("unsigned", SourceKind::Unsigned),
    ("signed_char", SourceKind::SignedChar),
    ("unsigned_char", SourceKind::UnsignedChar),
    ("unicode", SourceKind::Unicode),
    ("float", SourceKind::Float),
    ("complex", SourceKind::Complex),
    ("pointer", SourceKind::Pointer),
    ("reference", SourceKind::Reference),
    ("const", SourceKind::Const),
    ("volatile", SourceKind::Volatile),
    ("restrict", SourceKind::Restrict),
    ("atomic", SourceKind::Atomic),
    ("alias", SourceKind::Alias),
    ("array", SourceKind::Array),
    ("struct", SourceKind::Struct),
    ("union", SourceKind::Union),
    ("enum", SourceKind::Enum),
    ("function", SourceKind::Function),
    ("opaque", SourceKind::Opaque),
]);

/// The priority of a constructor or destructor that states none.
pub const USUAL_PRIORITY: u16 = u16::MAX;
