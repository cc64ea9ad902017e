//! Tarn's types, with what each is to Planish and to a debugger.

use super::Result;
use super::syntax::TypeName;
use planish::{Module, Shape, SourceType, Type};
use std::collections::HashMap;
use std::fmt;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Ty<'s> {
    Bool,
    /// By its name: `int`, `i32`, `u8`, `u32` or `u64`.
    Integer(&'s str),
    Float,
    /// An address and a length, like a slice, but read-only.
    String,
    /// Text for C, which only a literal or C can give.
    CString,
    Pointer(Box<Ty<'s>>),
    Slice(Box<Ty<'s>>),
    Struct(&'s str),
    /// A table of methods, and a pointer to pass them.
    Interface(&'s str),
    /// What a call yields, unless that is one value.
    Results(Vec<Ty<'s>>),
}

pub const INT: Ty = Ty::Integer("int");
const BYTE: Ty = Ty::Integer("u8");

impl<'s> Ty<'s> {
    pub fn is_signed(&self) -> bool {
        matches!(self, Ty::Integer(name) if name.starts_with('i'))
    }

    pub fn element(&self) -> Option<Ty<'s>> {
        match self {
            Ty::String => Some(BYTE),
            Ty::Slice(element) => Some((**element).clone()),
            _ => None,
        }
    }
}

impl fmt::Display for Ty<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ty::Bool => f.write_str("bool"),
            Ty::Float => f.write_str("f64"),
            Ty::String => f.write_str("string"),
            Ty::CString => f.write_str("cstring"),
            Ty::Integer(name) | Ty::Struct(name) | Ty::Interface(name) => f.write_str(name),
            Ty::Pointer(target) => write!(f, "*{target}"),
            Ty::Slice(element) => write!(f, "[]{element}"),
            Ty::Results(all) => write!(f, "{} values", all.len()),
        }
    }
}

pub struct Struct<'s> {
    pub fields: Vec<(&'s str, Ty<'s>)>,
    pub machine: Type,
}

pub struct Types<'s> {
    module: &'s Module,
    pub named: HashMap<&'s str, Ty<'s>>,
    pub structs: HashMap<&'s str, Struct<'s>>,
    described: HashMap<Ty<'s>, SourceType>,
}

impl<'s> Types<'s> {
    pub fn new(module: &'s Module) -> Types<'s> {
        let integers = ["int", "i32", "u8", "u32", "u64"].map(|name| (name, Ty::Integer(name)));
        let others = [
            ("bool", Ty::Bool),
            ("f64", Ty::Float),
            ("string", Ty::String),
            ("cstring", Ty::CString),
        ];
        let named = integers.into_iter().chain(others).collect();
        Types { module, named, structs: HashMap::new(), described: HashMap::new() }
    }

    pub fn resolve(&self, ty: &TypeName) -> Result<Ty<'s>> {
        match ty {
            TypeName::Pointer(target) => Ok(Ty::Pointer(self.resolve(target)?.into())),
            TypeName::Slice(element) => Ok(Ty::Slice(self.resolve(element)?.into())),
            TypeName::Named(name) => match self.named.get(name.text) {
                Some(ty) => Ok(ty.clone()),
                None => name.at.fail(format!("there is no type `{}`", name.text)),
            },
        }
    }

    /// The type of its values in Planish.
    pub fn machine(&self, ty: &Ty) -> Result<Type> {
        Ok(match ty {
            Ty::Bool => Type::BOOL,
            Ty::Integer("u8") => Type::I8,
            Ty::Integer("i32" | "u32") => Type::I32,
            Ty::Integer(_) => Type::I64,
            Ty::Float => Type::F64,
            Ty::CString | Ty::Pointer(_) => Type::PTR,
            Ty::String | Ty::Slice(_) => self.module.struct_type(&[Type::PTR, Type::I64])?,
            Ty::Interface(_) => self.module.struct_type(&[Type::PTR, Type::PTR])?,
            Ty::Struct(name) => self.structs[name].machine,
            Ty::Results(all) => self.module.struct_type(&self.machines(all)?)?,
        })
    }

    pub fn machines(&self, types: &[Ty]) -> Result<Vec<Type>> {
        types.iter().map(|ty| self.machine(ty)).collect()
    }

    pub fn size(&self, ty: &Ty) -> Result<u32> {
        Ok(self.module.layout(self.machine(ty)?)?.size)
    }

    /// The type as a debugger shows it.
    pub fn describe(&mut self, ty: &Ty<'s>) -> Result<SourceType> {
        if let Some(&known) = self.described.get(ty) {
            return Ok(known);
        }
        // It gets its handle first, since its parts may refer to it.
        let (name, size) = (&ty.to_string(), self.size(ty)?);
        let handle = self.module.describe_type(Shape::opaque(name))?;
        self.described.insert(ty.clone(), handle);
        let shape = match ty {
            Ty::Bool => Shape::bool(name),
            Ty::Integer(_) if ty.is_signed() => Shape::signed(name, size),
            Ty::Integer("u8") => Shape::character(name, size),
            Ty::Integer(_) => Shape::unsigned(name, size),
            Ty::Float => Shape::float(name, size),
            Ty::CString => Shape::pointer(Some(self.describe(&BYTE)?)),
            Ty::Pointer(target) => Shape::pointer(Some(self.describe(target)?)),
            Ty::String => self.record(ty, &[("data", Ty::CString), ("length", INT)])?,
            Ty::Slice(element) => {
                self.record(ty, &[("data", Ty::Pointer(element.clone())), ("length", INT)])?
            }
            Ty::Interface(_) => {
                self.record(ty, &["methods", "self"].map(|name| (name, Ty::Integer("u64"))))?
            }
            Ty::Struct(name) => self.record(ty, &self.structs[name].fields.clone())?,
            Ty::Results(all) => {
                self.record(ty, &Vec::from_iter(all.iter().map(|each| ("result", each.clone()))))?
            }
        };
        self.module.complete_type(handle, shape)?;
        Ok(handle)
    }

    fn record(&mut self, ty: &Ty, fields: &[(&str, Ty<'s>)]) -> Result<Shape> {
        let layout = self.module.layout(self.machine(ty)?)?;
        let mut shape = Shape::record(&ty.to_string(), layout.size);
        for ((name, ty), offset) in fields.iter().zip(layout.offsets) {
            shape = shape.field(name, self.describe(ty)?, offset);
        }
        Ok(shape)
    }
}
