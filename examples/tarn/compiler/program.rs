//! The top level. Everything is declared before any body is built, so order does not matter, except
//! that a struct comes before those that hold it.

use super::statements::Body;
use super::syntax::{At, Expr, Header, Item, Name, TypeName};
use super::types::{Struct, Ty, Types};
use super::{Result, runtime};
use planish::{Data, File, Function, Global, Linkage, Module, Position, Shape, Signature, Type};
use std::collections::HashMap;

/// What a function takes and returns. A method's `self` is not among the `params`.
#[derive(Clone, PartialEq)]
pub struct Prototype<'s> {
    pub params: Vec<Ty<'s>>,
    pub results: Vec<Ty<'s>>,
    pub is_variadic: bool,
    pub signature: Signature,
}

pub struct Program<'s> {
    pub module: &'s Module,
    pub types: Types<'s>,
    pub constants: HashMap<&'s str, &'s Expr<'s>>,
    /// By the struct that each is a method of, if any, and by name.
    pub functions: HashMap<(Option<&'s str>, &'s str), (Function, Prototype<'s>)>,
    pub interfaces: HashMap<&'s str, Vec<(&'s str, Prototype<'s>)>>,
    pub calloc: Function,
    tables: HashMap<(&'s str, &'s str), Global>,
    file: File,
}

pub fn translate<'s>(module: &'s Module, path: &str, items: &'s [Item<'s>]) -> Result<()> {
    let mut program = Program {
        module,
        types: Types::new(module),
        constants: HashMap::new(),
        functions: HashMap::new(),
        interfaces: HashMap::new(),
        calloc: runtime::add(module)?,
        tables: HashMap::new(),
        file: module.add_file(path),
    };
    for item in items {
        let (name, ty) = match item {
            Item::Struct(name, _) => (name, Ty::Struct(name.text)),
            Item::Interface(name, _) => (name, Ty::Interface(name.text)),
            _ => continue,
        };
        once(*name, program.types.named.insert(name.text, ty))?;
    }
    for item in items {
        if let Item::Struct(name, fields) = item {
            program.define_struct(name.text, fields)?;
        }
    }
    items.iter().try_for_each(|item| program.declare(item))?;
    for item in items {
        if let Item::Function(header, block) = item {
            Body::define(&mut program, header, block)?;
        }
    }
    program.define_entry()
}

/// Refuses a name that has displaced an earlier meaning.
fn once<T>(name: Name, earlier: Option<T>) -> Result<()> {
    earlier.map_or(Ok(()), |_| name.at.fail(format!("`{}` is declared twice", name.text)))
}

impl<'s> Program<'s> {
    pub fn position(&self, at: At) -> Position {
        Position::new(self.file, at.line, at.column)
    }

    fn define_struct(&mut self, name: &'s str, written: &[(Name<'s>, TypeName)]) -> Result<()> {
        let (mut fields, mut members) = (Vec::new(), Vec::new());
        for (field, ty) in written {
            let ty = self.types.resolve(ty)?;
            if matches!(ty, Ty::Struct(inner) if !self.types.structs.contains_key(inner)) {
                return field.at.fail(format!("`{ty}` must be declared before a struct holds it"));
            }
            members.push(self.types.machine(&ty)?);
            fields.push((field.text, ty));
        }
        let machine = self.module.struct_type(&members)?;
        self.types.structs.insert(name, Struct { fields, machine });
        Ok(())
    }

    fn declare(&mut self, item: &'s Item<'s>) -> Result<()> {
        match item {
            Item::Struct(..) => Ok(()),
            Item::Constant(name, value) if value.is_number() => {
                once(*name, self.constants.insert(name.text, value))
            }
            Item::Constant(_, value) => value.at.fail("a constant must be a number"),
            Item::Interface(name, headers) => {
                let method =
                    |header: &Header<'s>| Ok((header.name.text, self.prototype(header, true)?));
                let methods = headers.iter().map(method).collect::<Result<_>>()?;
                self.interfaces.insert(name.text, methods);
                Ok(())
            }
            Item::Extern(header) => {
                self.declare_function(header, header.name.text, Linkage::External)
            }
            Item::Function(header, _) => {
                let owner = header.owner.map_or("", |owner| owner.text);
                self.declare_function(
                    header,
                    &format!("tarn.{owner}.{}", header.name.text),
                    Linkage::Internal,
                )
            }
        }
    }

    fn declare_function(
        &mut self,
        header: &Header<'s>,
        symbol: &str,
        linkage: Linkage,
    ) -> Result<()> {
        let Header { owner, name, .. } = *header;
        let prototype = self.prototype(header, owner.is_some())?;
        let function = self
            .module
            .declare_function(symbol, &prototype.signature, linkage)
            .or_else(|error| name.at.fail(error))?;

        let result = (!prototype.results.is_empty())
            .then(|| self.types.describe(&prototype.yields()))
            .transpose()?;
        let params = prototype
            .params
            .iter()
            .map(|ty| self.types.describe(ty))
            .collect::<Result<Vec<_>>>()?;
        let ty = self.module.describe_type(Shape::function(&params, result))?;
        self.module.describe_symbol(function, name.text, ty, self.position(name.at))?;
        once(
            name,
            self.functions
                .insert((owner.map(|owner| owner.text), name.text), (function, prototype)),
        )
    }

    fn prototype(&self, header: &Header, is_method: bool) -> Result<Prototype<'s>> {
        let params: Vec<_> =
            header.params.iter().map(|(_, ty)| self.types.resolve(ty)).collect::<Result<_>>()?;
        let results: Vec<_> =
            header.results.iter().map(|ty| self.types.resolve(ty)).collect::<Result<_>>()?;

        // This is all that Planish needs to call C: it knows how each type crosses on each machine.
        let receiver = is_method.then_some(Type::PTR).into_iter();
        let taken: Vec<_> = receiver.chain(self.types.machines(&params)?).collect();
        let mut signature = Signature::new(&taken, &self.types.machines(&results)?);
        let is_narrow_unsigned = |ty: &Ty| matches!(ty, Ty::Integer("u8" | "u32"));
        for index in (0..params.len()).filter(|&index| is_narrow_unsigned(&params[index])) {
            signature = signature.unsigned_param(index + usize::from(is_method));
        }
        if matches!(&results[..], [only] if is_narrow_unsigned(only)) {
            signature = signature.unsigned_result();
        }
        if header.is_variadic {
            signature = signature.variadic();
        }
        Ok(Prototype { params, results, is_variadic: header.is_variadic, signature })
    }

    /// The addresses of a struct's methods, in the order of an interface.
    pub fn table(&mut self, owner: &'s str, interface: &'s str, at: At) -> Result<Global> {
        if let Some(&table) = self.tables.get(&(owner, interface)) {
            return Ok(table);
        }
        let mut data = Data::constant();
        for (name, wanted) in &self.interfaces[interface] {
            match self.functions.get(&(Some(owner), name)) {
                Some((method, prototype)) if prototype == wanted => data = data.address(*method, 0),
                _ => {
                    return at
                        .fail(format!("`{owner}` has no `{name}` like that of `{interface}`"));
                }
            }
        }
        let table = self
            .module
            .declare_global(&format!("tarn.{owner} as {interface}"), Linkage::Internal)?;
        self.module.define_global(table, data)?;
        self.tables.insert((owner, interface), table);
        Ok(table)
    }

    /// Defines C's `main`, which calls Tarn's.
    fn define_entry(&self) -> Result<()> {
        let own = self.functions.get(&(None, "main")).filter(|(_, own)| own.params.is_empty());
        let Some(&(own, _)) = own else {
            return At { line: 1, column: 1 }.fail("there is no `main()`");
        };
        let signature = Signature::new(&[], &[Type::I32]);
        let mut body = self.module.build(self.module.declare_function(
            "main",
            &signature,
            Linkage::External,
        )?)?;
        body.call(own, &[]);
        let status = body.int(Type::I32, 0);
        body.ret(&[status]);
        Ok(body.finish()?)
    }
}

impl<'s> Prototype<'s> {
    pub fn yields(&self) -> Ty<'s> {
        match &self.results[..] {
            [only] => only.clone(),
            several => Ty::Results(several.into()),
        }
    }
}
