//! From a [`schema`] to a verified module. Handles are taken as they come, since the verifier trusts none.

use super::{BinaryError, code, malformed, schema};
use crate::ir::*;
use crate::verify::{Verifier, verify_symbols};
use std::sync::Arc;

type Read<T> = Result<T, BinaryError>;

pub fn module(payload: &[u8]) -> Read<Module> {
    let (stored, rest) = postcard::take_from_bytes::<schema::Module>(payload).map_err(malformed)?;
    if !rest.is_empty() {
        return Err(malformed("more follows the module"));
    }
    let mut module = Module::new();
    module.triple = stored.triple.map(Into::into);
    for shape in stored.aggregates {
        add_aggregate(&mut module.types, shape)?;
    }
    module.files = stored.files.into_iter().map(String::from).collect();
    module.unit = stored.unit.map(unit);
    module.source_types = stored.source_types.into_iter().map(source_type).collect();
    module.constructors = stored.constructors.into_iter().map(initializer).collect();
    module.destructors = stored.destructors.into_iter().map(initializer).collect();
    let handler = |(code, handler)| (TrapCode(code), Symbol::from_bits(handler));
    module.trap_handlers = stored.trap_handlers.into_iter().map(handler).collect();

    let signatures = stored.signatures.into_iter().map(|each| signature(&module.types, each));
    let signatures = signatures.collect::<Read<Vec<_>>>()?;
    let mut bodies = Vec::new();
    for symbol in stored.symbols {
        bodies.extend(add_symbol(&mut module, symbol)?);
    }
    let mut verifier = Verifier::default();
    for (symbol, stored) in bodies {
        let body = function(&module.types, &signatures, stored)?;
        verifier.function(&module, symbol, &body)?;
        // The verifier has not looked at such a block.
        if verifier.reached_blocks() < body.blocks.len() {
            return Err(malformed("nothing leads to a block"));
        }
        module[symbol].definition = Definition::Function(body.into());
    }
    verify_symbols(&module)?;
    Ok(module)
}

fn add_aggregate(types: &mut Types, shape: schema::Aggregate) -> Read<()> {
    let all =
        |list: Vec<schema::Type>| list.into_iter().map(|ty| ty.open(types)).collect::<Read<_>>();
    let shape = match shape {
        schema::Aggregate::Struct(members) => Aggregate::Struct(all(members)?),
        schema::Aggregate::Array(member, count) => Aggregate::Array(member.open(types)?, count),
        schema::Aggregate::Union(alternatives) => Aggregate::Union(all(alternatives)?),
    };
    let known = types.iter().len();
    types.intern(shape).map_err(malformed)?;
    if types.iter().len() > known { Ok(()) } else { Err(malformed("a type is there twice")) }
}

/// Adds a symbol, and gives back its body, which may name later ones.
fn add_symbol<'a>(
    module: &mut Module,
    stored: schema::Symbol<'a>,
) -> Read<Option<(Symbol, schema::Function<'a>)>> {
    let (next, symbol) = (module.symbols().next_key(), module.declare(stored.name));
    if symbol != next {
        return Err(malformed(format_args!("@{} is there twice", stored.name.escape_debug())));
    }
    let own = &mut module[symbol];
    own.linkage = stored.linkage.open();
    own.visibility = stored.visibility.open();
    own.thread_local = stored.thread_local.map(schema::ThreadModel::open);
    own.resolves_locally = stored.resolves_locally;
    own.is_retained = stored.is_retained;
    own.is_discardable = stored.is_discardable;
    own.comdat = stored.comdat.map(Into::into);
    own.section = stored.section.map(Into::into);
    own.align = stored.align;
    own.origin = stored.origin.map(|(stored, within)| Origin {
        declaration: Arc::new(declaration(stored)),
        within: within.map(Symbol::from_bits),
    });
    own.definition = match stored.definition {
        schema::Definition::Import => Definition::Import,
        schema::Definition::Function(body) => return Ok(Some((symbol, body))),
        schema::Definition::Data { size, bytes, mutable, references } => {
            let references = references.into_iter().map(reference).collect();
            Definition::Data(Data { size, bytes: bytes.into(), mutable, references }.into())
        }
        schema::Definition::Alias { target, offset } => {
            Definition::Alias { target: Symbol::from_bits(target), offset }
        }
        schema::Definition::Label { function } => {
            Definition::Label { function: Symbol::from_bits(function) }
        }
    };
    Ok(None)
}

fn function(types: &Types, signatures: &[Signature], stored: schema::Function) -> Read<Function> {
    let mut function = Function::new(code::signature_at(signatures, stored.signature)?);
    function.inlining = stored.inlining.open();
    function.slots =
        stored.slots.into_iter().map(|(size, align)| SlotData { size, align }).collect();
    function.scopes = stored.scopes.into_iter().map(scope).collect();
    function.variables = stored.variables.into_iter().map(variable).collect();
    code::decode(&stored.code, types, signatures, &mut function)?;
    Ok(function)
}

fn signature(types: &Types, stored: schema::Signature) -> Read<Signature> {
    let param = |schema::Param(ty, passing)| Ok(Param::new(ty.open(types)?, passing.open()));
    Ok(Signature {
        params: stored.params.into_iter().map(param).collect::<Read<_>>()?,
        result: param(stored.result)?,
        variadic_after: stored.variadic_after,
        returns_twice: stored.returns_twice,
        convention: stored.convention.open(),
    })
}

fn initializer((function, priority): (u32, u16)) -> Initializer {
    Initializer { function: Symbol::from_bits(function), priority }
}

fn reference(stored: schema::Reference) -> Reference {
    let schema::Reference { offset, size, target, addend, minus } = stored;
    let (target, minus) = (Symbol::from_bits(target), minus.map(Symbol::from_bits));
    Reference { offset, size, target, addend, minus }
}

fn unit(schema::Unit { name, directory, language }: schema::Unit) -> SourceUnit {
    SourceUnit { name: name.into(), directory: directory.into(), language }
}

fn source_type(stored: schema::SourceType) -> SourceTypeData {
    let member = |schema::SourceMember { name, ty, value, bits }| SourceMember {
        name: name.into(),
        ty: ty.map(SourceType::from_bits),
        value,
        bits,
    };
    SourceTypeData {
        kind: stored.kind.open(),
        name: stored.name.into(),
        size: stored.size,
        base: stored.base.map(SourceType::from_bits),
        length: stored.length,
        members: stored.members.into_iter().map(member).collect(),
    }
}

fn declaration(schema::Declaration { name, ty, line }: schema::Declaration) -> Declaration {
    let line = line.map(|(file, line)| (File::from_bits(file), line));
    Declaration { name: name.into(), ty: ty.map(SourceType::from_bits), line }
}

fn scope(schema::Scope { parent, callee, call }: schema::Scope) -> ScopeData {
    ScopeData {
        parent: parent.map(Scope::from_bits),
        callee: callee.map(declaration).map(Arc::new),
        call: call.map(|(file, line, column)| Position::new(File::from_bits(file), line, column)),
    }
}

fn variable(stored: schema::Variable) -> VariableData {
    VariableData {
        declaration: declaration(stored.declaration),
        scope: stored.scope.map(Scope::from_bits),
        parameter: stored.parameter,
        is_indirect: stored.is_indirect,
        home: stored.home.map(Slot::from_bits),
    }
}
