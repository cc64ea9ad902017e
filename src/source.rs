//! What a front end says of its source, for traps and debuggers. None of it changes the code.

use crate::handles::{Owner, Refusal};
use crate::{Error, File, Module, SourceType, Symbol};
use planish_ssa::{self as ir, Declaration, Origin, SourceKind as Kind, SourceUnit};
use std::sync::Arc;

/// A place in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    file: File,
    line: u32,
    column: u32,
}

impl Position {
    /// A line and a column, which count from 1. The column may be 0 if it is not known.
    pub fn new(file: File, line: u32, column: u32) -> Position {
        Position { file, line, column }
    }

    pub(crate) fn open(self, module: Owner) -> Result<ir::Position, Refusal> {
        Ok(ir::Position::new(self.file.open(module)?, self.line, self.column))
    }
}

/// How a debugger is to show a value. Sizes and offsets are in bytes.
///
/// ```
/// # use planish::{Module, Shape};
/// let module = Module::new();
/// let int = module.describe_type(Shape::signed("int", 8))?;
/// // A type that refers to itself is opaque until it is complete.
/// let node = module.describe_type(Shape::opaque("Node"))?;
/// let link = module.describe_type(Shape::pointer(Some(node)))?;
/// module.complete_type(node, Shape::record("Node", 16).field("key", int, 0).field("next", link, 8))?;
/// # Ok::<(), planish::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Shape {
    kind: Kind,
    name: String,
    /// Unless it follows from the base.
    size: Option<u64>,
    base: Option<SourceType>,
    length: Option<u64>,
    members: Vec<(ir::SourceMember, Option<SourceType>)>,
}

impl Shape {
    fn new(kind: Kind, name: &str, size: Option<u64>, base: Option<SourceType>) -> Shape {
        Shape { kind, name: name.into(), size, base, length: None, members: Vec::new() }
    }

    /// A truth value, of one byte.
    pub fn bool(name: &str) -> Shape {
        Shape::new(Kind::Bool, name, Some(1), None)
    }

    /// A signed integer.
    pub fn signed(name: &str, size: u32) -> Shape {
        Shape::new(Kind::Signed, name, Some(size.into()), None)
    }

    /// An unsigned integer.
    pub fn unsigned(name: &str, size: u32) -> Shape {
        Shape::new(Kind::Unsigned, name, Some(size.into()), None)
    }

    /// A byte of text, or a wider code unit of Unicode.
    pub fn character(name: &str, size: u32) -> Shape {
        let kind = if size == 1 { Kind::UnsignedChar } else { Kind::Unicode };
        Shape::new(kind, name, Some(size.into()), None)
    }

    /// A floating-point number.
    pub fn float(name: &str, size: u32) -> Shape {
        Shape::new(Kind::Float, name, Some(size.into()), None)
    }

    /// A pointer to `target`, or to nothing in particular.
    pub fn pointer(target: Option<SourceType>) -> Shape {
        Shape::new(Kind::Pointer, "", Some(8), target)
    }

    /// Another name for a type.
    pub fn alias(name: &str, ty: SourceType) -> Shape {
        Shape::new(Kind::Alias, name, None, Some(ty))
    }

    /// An array.
    pub fn array(element: SourceType, length: u64) -> Shape {
        Shape { length: Some(length), ..Shape::new(Kind::Array, "", None, Some(element)) }
    }

    /// A struct, which [`field`](Self::field) adds to.
    pub fn record(name: &str, size: u32) -> Shape {
        Shape::new(Kind::Struct, name, Some(size.into()), None)
    }

    /// A union, which [`field`](Self::field) adds to.
    pub fn union(name: &str, size: u32) -> Shape {
        Shape::new(Kind::Union, name, Some(size.into()), None)
    }

    /// An integer whose values have names, which [`case`](Self::case) adds.
    pub fn enumeration(name: &str, stored_as: SourceType) -> Shape {
        Shape::new(Kind::Enum, name, None, Some(stored_as))
    }

    /// The type of a function.
    pub fn function(params: &[SourceType], result: Option<SourceType>) -> Shape {
        let members = params.iter().map(|&ty| (ir::SourceMember::default(), Some(ty))).collect();
        Shape { members, ..Shape::new(Kind::Function, "", Some(0), result) }
    }

    /// A type of which only the name is known, so far.
    pub fn opaque(name: &str) -> Shape {
        Shape::new(Kind::Opaque, name, Some(0), None)
    }

    /// Adds a field.
    pub fn field(self, name: &str, ty: SourceType, offset: u32) -> Shape {
        self.member(name, Some(ty), 8 * i64::from(offset), 0)
    }

    /// Adds a field that is `width` bits from the one numbered `first_bit`.
    pub fn bit_field(self, name: &str, ty: SourceType, first_bit: u32, width: u32) -> Shape {
        self.member(name, Some(ty), first_bit.into(), width)
    }

    /// Adds a named value.
    pub fn case(self, name: &str, value: i64) -> Shape {
        self.member(name, None, value, 0)
    }

    fn member(mut self, name: &str, ty: Option<SourceType>, value: i64, bits: u32) -> Shape {
        self.members.push((ir::SourceMember { name: name.into(), ty: None, value, bits }, ty));
        self
    }

    fn open(self, owner: Owner, module: &ir::Module) -> Result<ir::SourceTypeData, Refusal> {
        let open = |ty: Option<SourceType>| ty.map(|ty| ty.open(owner)).transpose();
        let Shape { kind, name, length, .. } = self;
        let base = open(self.base)?;
        let each = base.map_or(0, |base| module.source_types[base].size);
        let size = self.size.unwrap_or(each.saturating_mul(length.unwrap_or(1)));
        let members = self.members.into_iter().map(|(member, ty)| match (kind, ty) {
            (Kind::Struct | Kind::Union | Kind::Function, Some(_)) | (Kind::Enum, None) => {
                Ok(ir::SourceMember { ty: open(ty)?, ..member })
            }
            _ => {
                Err("only a record or a union has fields, and only an enumeration has cases".into())
            }
        });
        let members = members.collect::<Result<_, Refusal>>()?;
        Ok(ir::SourceTypeData { kind, name, size, base, length, members })
    }
}

/// The source. Positions reach traps and their handlers; all of it reaches debuggers if
/// [`Options::debug_info`](crate::Options::debug_info) asks.
impl Module {
    /// Adds a source file, by the name that messages are to show.
    pub fn add_file(&self, name: &str) -> File {
        File(self.owner, self.write().ir.files.push(name.into()))
    }

    /// Says which file was compiled, and from which directory a debugger is to look for files.
    /// Otherwise that is the first file, and the debugger's own directory.
    pub fn describe_unit(&self, main_file: &str, directory: &str) {
        let (name, directory) = (main_file.into(), directory.into());
        let language = SourceUnit::USUAL_LANGUAGE;
        self.write().ir.unit = Some(SourceUnit { name, directory, language });
    }

    /// Adds a type for debuggers.
    #[track_caller]
    pub fn describe_type(&self, shape: Shape) -> Result<SourceType, Error> {
        self.edit(|contents| {
            let data = shape.open(self.owner, &contents.ir)?;
            Ok(SourceType(self.owner, contents.ir.source_types.push(data)))
        })
    }

    /// Gives a shape to a type that was [opaque](Shape::opaque).
    #[track_caller]
    pub fn complete_type(&self, ty: SourceType, shape: Shape) -> Result<(), Error> {
        self.edit(|contents| {
            let (ty, data) = (ty.open(self.owner)?, shape.open(self.owner, &contents.ir)?);
            let old = &mut contents.ir.source_types[ty];
            if old.kind != Kind::Opaque {
                return Err(format!(
                    "the source type `{}` is complete already",
                    old.name.escape_debug()
                ));
            }
            *old = data;
            Ok(())
        })
    }

    /// Says what a function or a global is called in the source, what type it has, and where it is.
    #[track_caller]
    pub fn describe_symbol(
        &self,
        symbol: impl Into<Symbol>,
        name: &str,
        ty: SourceType,
        position: Position,
    ) -> Result<(), Error> {
        let symbol: Symbol = symbol.into();
        self.edit(|contents| {
            let (ty, at) = (Some(ty.open(self.owner)?), position.open(self.owner)?);
            let declaration = Declaration { name: name.into(), ty, line: Some((at.file, at.line)) };
            let origin = Origin { declaration: Arc::new(declaration), within: None };
            contents.ir[symbol.open(self.owner)?].origin = Some(origin);
            Ok(())
        })
    }
}
