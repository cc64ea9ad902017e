//! From a verified module to its [`schema`]. Symbols that were removed are left out.

use super::code::{Encoder, Numbers};
use super::schema;
use crate::ir::*;

pub fn payload(module: &Module) -> Vec<u8> {
    let kept = module.symbols().iter();
    let kept = kept.filter(|(_, own)| !matches!(own.definition, Definition::Removed));
    let kept: Vec<Symbol> = kept.map(|(symbol, _)| symbol).collect();
    let mut writer = Writer { numbers: Numbers::new(&kept), encoder: Encoder::default() };
    let symbols = kept.iter().map(|&symbol| writer.symbol(&module[symbol])).collect();
    let numbers = writer.numbers;
    let initializers = |list: &[Initializer]| {
        list.iter().map(|each| (numbers.symbol(each.function), each.priority)).collect()
    };
    let handlers = module.trap_handlers.iter();
    let stored = schema::Module {
        triple: module.triple.as_deref(),
        aggregates: module.types.iter().map(|(_, shape)| aggregate(shape)).collect(),
        files: module.files.values().map(String::as_str).collect(),
        unit: module.unit.as_ref().map(unit),
        source_types: module.source_types.values().map(source_type).collect(),
        symbols,
        signatures: numbers.signatures().iter().map(signature).collect(),
        constructors: initializers(&module.constructors),
        destructors: initializers(&module.destructors),
        trap_handlers: handlers.map(|(code, &handler)| (code.0, numbers.symbol(handler))).collect(),
    };
    postcard::to_stdvec(&stored).expect("writing to a vector cannot fail")
}

struct Writer {
    numbers: Numbers,
    encoder: Encoder,
}

impl Writer {
    fn symbol<'a>(&mut self, own: &'a SymbolData) -> schema::Symbol<'a> {
        schema::Symbol {
            name: own.name(),
            linkage: own.linkage.into(),
            visibility: own.visibility.into(),
            thread_local: own.thread_local.map(Into::into),
            resolves_locally: own.resolves_locally,
            is_retained: own.is_retained,
            is_discardable: own.is_discardable,
            comdat: own.comdat.as_deref(),
            section: own.section.as_deref(),
            align: own.align,
            origin: own.origin.as_ref().map(|origin| {
                let within = origin.within.map(|function| self.numbers.symbol(function));
                (declaration(&origin.declaration), within)
            }),
            definition: self.definition(&own.definition),
        }
    }

    fn definition<'a>(&mut self, definition: &'a Definition) -> schema::Definition<'a> {
        match definition {
            Definition::Import | Definition::Removed => schema::Definition::Import,
            Definition::Function(function) => schema::Definition::Function(self.function(function)),
            Definition::Data(data) => schema::Definition::Data {
                size: data.size,
                bytes: &data.bytes,
                mutable: data.mutable,
                references: data.references.iter().map(|each| self.reference(each)).collect(),
            },
            &Definition::Alias { target, offset } => {
                schema::Definition::Alias { target: self.numbers.symbol(target), offset }
            }
            &Definition::Label { function } => {
                schema::Definition::Label { function: self.numbers.symbol(function) }
            }
        }
    }

    fn reference(&self, reference: &Reference) -> schema::Reference {
        let &Reference { offset, size, target, addend, minus } = reference;
        let number = |symbol| self.numbers.symbol(symbol);
        schema::Reference { offset, size, target: number(target), addend, minus: minus.map(number) }
    }

    fn function<'a>(&mut self, function: &'a Function) -> schema::Function<'a> {
        schema::Function {
            signature: self.numbers.signature(&function.signature),
            inlining: function.inlining.into(),
            slots: function.slots.values().map(|slot| (slot.size, slot.align)).collect(),
            scopes: function.scopes.values().map(scope).collect(),
            variables: function.variables.values().map(variable).collect(),
            code: self.encoder.encode(function, &mut self.numbers).into(),
        }
    }
}

fn aggregate(shape: &Aggregate) -> schema::Aggregate {
    let all = |types: &[Type]| types.iter().map(|&ty| ty.into()).collect();
    match shape {
        Aggregate::Struct(members) => schema::Aggregate::Struct(all(members)),
        &Aggregate::Array(member, count) => schema::Aggregate::Array(member.into(), count),
        Aggregate::Union(alternatives) => schema::Aggregate::Union(all(alternatives)),
    }
}

fn signature(signature: &Signature) -> schema::Signature {
    let param = |param: &Param| schema::Param(param.ty.into(), param.passing.into());
    schema::Signature {
        params: signature.params.iter().map(param).collect(),
        result: param(&signature.result),
        variadic_after: signature.variadic_after,
        returns_twice: signature.returns_twice,
        convention: signature.convention.into(),
    }
}

fn unit(SourceUnit { name, directory, language }: &SourceUnit) -> schema::Unit<'_> {
    schema::Unit { name, directory, language: *language }
}

fn source_type(ty: &SourceTypeData) -> schema::SourceType<'_> {
    schema::SourceType {
        kind: ty.kind.into(),
        name: &ty.name,
        size: ty.size,
        base: ty.base.map(SourceType::as_bits),
        length: ty.length,
        members: ty.members.iter().map(source_member).collect(),
    }
}

fn source_member(member: &SourceMember) -> schema::SourceMember<'_> {
    let &SourceMember { ref name, ty, value, bits } = member;
    schema::SourceMember { name, ty: ty.map(SourceType::as_bits), value, bits }
}

fn declaration(Declaration { name, ty, line }: &Declaration) -> schema::Declaration<'_> {
    let line = line.map(|(file, line)| (file.as_bits(), line));
    schema::Declaration { name, ty: ty.map(SourceType::as_bits), line }
}

fn scope(scope: &ScopeData) -> schema::Scope<'_> {
    schema::Scope {
        parent: scope.parent.map(Scope::as_bits),
        callee: scope.callee.as_deref().map(declaration),
        call: scope.call.map(|call| (call.file.as_bits(), call.line, call.column)),
    }
}

fn variable(variable: &VariableData) -> schema::Variable<'_> {
    schema::Variable {
        declaration: declaration(&variable.declaration),
        scope: variable.scope.map(Scope::as_bits),
        parameter: variable.parameter,
        is_indirect: variable.is_indirect,
        home: variable.home.map(Slot::as_bits),
    }
}
