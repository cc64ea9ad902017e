//! What a front end says of its source, for traps and debuggers: positions, scopes, variables and
//! their types. None of it changes the code.

use super::{File, Scope, Slot, SourceType, Symbol};
use std::sync::Arc;

/// A place in the front end's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Position {
    /// The source file.
    pub file: File,
    /// The line, from 1, or 0 for code that comes from no one line.
    pub line: u32,
    /// The column, from 1, or 0 if unknown.
    pub column: u32,
    /// The innermost scope around it, unless that is its function.
    pub scope: Option<Scope>,
}

impl Position {
    /// A position at the top level of its function.
    pub fn new(file: File, line: u32, column: u32) -> Position {
        Position { file, line, column, scope: None }
    }

    /// This place, in another scope.
    pub fn within(self, scope: Option<Scope>) -> Position {
        Position { scope, ..self }
    }
}

/// A block of the source, or the body of an inlined call.
#[derive(Clone, Debug, Default)]
pub struct ScopeData {
    /// The scope around it, which has a lower number, unless that is its function.
    pub parent: Option<Scope>,
    /// If it is an inlined call, what was called.
    pub callee: Option<Arc<Declaration>>,
    /// Where that call was. Its scope is `parent`, and is not repeated here.
    pub call: Option<Position>,
}

/// A function or a variable as the source knows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Declaration {
    /// Its name there.
    pub name: String,
    /// Its type there.
    pub ty: Option<SourceType>,
    /// The file and the line that declare it.
    pub line: Option<(File, u32)>,
}

/// What a function or a datum of a module is in the source.
#[derive(Clone, Debug)]
pub struct Origin {
    /// Its name, type and line.
    pub declaration: Arc<Declaration>,
    /// The function that alone can name it, as with a `static` variable of C.
    pub within: Option<Symbol>,
}

/// A local variable or a parameter. It lives in its home, or else where `bind` last put it.
#[derive(Clone, Debug, Default)]
pub struct VariableData {
    /// Its name, type and line.
    pub declaration: Declaration,
    /// The scope that it belongs to, unless that is its function.
    pub scope: Option<Scope>,
    /// If it is a parameter, which, from 1.
    pub parameter: Option<u16>,
    /// Whether its home or its bound value is only its address.
    pub is_indirect: bool,
    /// The slot that it starts at.
    pub home: Option<Slot>,
}

/// What a module was compiled from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceUnit {
    /// The main file.
    pub name: String,
    /// The directory that the names of files start from.
    pub directory: String,
    /// The language, by its number in DWARF.
    pub language: u16,
}

impl SourceUnit {
    /// C99, whose expressions and way of showing values every debugger knows.
    pub const USUAL_LANGUAGE: u16 = 12;
}

/// A type of the source. Types may refer to each other in any order.
#[derive(Clone, Debug)]
pub struct SourceTypeData {
    /// What kind of type it is.
    pub kind: SourceKind,
    /// Its name, which may be empty.
    pub name: String,
    /// Its size in bytes.
    pub size: u64,
    /// What it points to, qualifies, renames, repeats, is stored as, or returns. Nothing is `void`.
    pub base: Option<SourceType>,
    /// The length of an array, if that is known.
    pub length: Option<u64>,
    /// Its fields, its named values, or its parameters.
    pub members: Vec<SourceMember>,
}

impl SourceTypeData {
    /// A type without a base or members.
    pub fn new(kind: SourceKind, name: impl Into<String>, size: u64) -> SourceTypeData {
        SourceTypeData { kind, name: name.into(), size, base: None, length: None, members: vec![] }
    }
}

/// A field, a named value of an enumeration, or a parameter of a function type.
#[derive(Clone, Debug, Default)]
pub struct SourceMember {
    /// Its name, which may be empty.
    pub name: String,
    /// Its type. A parameter without one stands for a variadic function's further arguments.
    pub ty: Option<SourceType>,
    /// A field's offset in bits, or the value that is named.
    pub value: i64,
    /// The width of a bit field, and 0 for any other.
    pub bits: u32,
}

/// The kinds of source types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum SourceKind {
    Bool,
    Signed,
    Unsigned,
    SignedChar,
    UnsignedChar,
    /// A code unit or a code point of Unicode.
    Unicode,
    Float,
    Complex,
    Pointer,
    Reference,
    Const,
    Volatile,
    Restrict,
    Atomic,
    /// Another name for its base.
    Alias,
    Array,
    Struct,
    Union,
    Enum,
    Function,
    /// A type of which only the name is known.
    Opaque,
}

impl SourceKind {
    /// Whether it is an alias or a qualifier, and so is stored as its base is.
    pub fn is_wrapper(self) -> bool {
        matches!(self, Self::Alias | Self::Const | Self::Volatile | Self::Restrict | Self::Atomic)
    }
}
