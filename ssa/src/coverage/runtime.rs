//! Adds a module's record, and the destructor that appends it to the file through the C library.

use super::record::Map;
use super::{FILE_VARIABLE, USUAL_FILE};
use crate::ir::*;
use crate::{Emit, FunctionBuilder};

/// The last that toolchains keep for themselves, so a program's own destructors have run.
const PRIORITY: u16 = 100;

const ROUTINES: [&str; 6] = ["getenv", "fopen", "perror", "setbuf", "fwrite", "fclose"];

/// Gives the record, and where in it the counters start.
pub fn add(module: &mut Module, map: &Map) -> Result<(Symbol, i64), String> {
    let is_taken = |name: &&str| {
        module
            .find(name)
            .is_some_and(|own| module[own].is_internal() || module[own].data().is_some())
    };
    if let Some(name) = ROUTINES.into_iter().find(is_taken) {
        return Err(format!("coverage calls the C library's `{name}`, and the module has its own"));
    }
    let lead = map.lead();
    let (start, size) = (lead.len() as i64, (lead.len() + 8 * map.counter_count()) as u64);
    let record = define(module, Definition::Data(Data::new(size, lead, true).into()));
    module[record].align = 8;
    let writer = writer(module, record, size);
    let function = define(module, Definition::Function(writer.into()));
    module.destructors.push(Initializer { function, priority: PRIORITY });
    Ok((record, start))
}

fn define(module: &mut Module, definition: Definition) -> Symbol {
    let mut names = (module.symbols().len()..).map(|number| format!(".cover.{number}"));
    let symbol =
        module.declare(&names.find(|name| module.find(name).is_none()).unwrap_or_default());
    (module[symbol].linkage, module[symbol].definition) = (Linkage::Private, definition);
    symbol
}

fn writer(module: &mut Module, record: Symbol, size: u64) -> Function {
    let mut body = FunctionBuilder::new(Signature::new([Type::VOID; 0], Type::VOID));
    let [variable, usual, mode] = [FILE_VARIABLE, USUAL_FILE, "ab"].map(|text| {
        let data = Data::new(text.len() as u64 + 1, text.into(), false);
        body.symbol_address(define(module, Definition::Data(data.into())))
    });
    let mut call = |body: &mut FunctionBuilder, name, result: Type, args: &[Value]| {
        let signature = Signature::new(args.iter().map(|&arg| body.type_of(arg)), result);
        let callee = body.symbol_address(module.declare(name));
        body.call(callee, &signature, args)
    };
    let [getenv, fopen, perror, setbuf, fwrite, fclose] = ROUTINES;
    let [opened, failed] = [(); 2].map(|()| body.add_block());

    let chosen = call(&mut body, getenv, Type::PTR, &[variable]);
    let is_chosen = body.binary_constant(Op::Ne, chosen, 0);
    let name = body.select(is_chosen, chosen, usual);
    let file = call(&mut body, fopen, Type::PTR, &[name, mode]);
    let is_open = body.binary_constant(Op::Ne, file, 0);
    body.branch(is_open, (opened, &[]), (failed, &[]));

    body.switch_to(opened);
    // Unbuffered, the record is one write, which those of other processes cannot cut into.
    let [nil, size, one] = [(Type::PTR, 0), (Type::I64, size as i64), (Type::I64, 1)]
        .map(|(ty, bits)| body.constant(ty, bits));
    let record = body.symbol_address(record);
    call(&mut body, setbuf, Type::VOID, &[file, nil]);
    let written = call(&mut body, fwrite, Type::I64, &[record, size, one, file]);
    call(&mut body, fclose, Type::I32, &[file]);
    let (is_written, done) = (body.binary(Op::Eq, written, one), body.add_block());
    body.branch(is_written, (done, &[]), (failed, &[]));

    body.switch_to(failed);
    call(&mut body, perror, Type::VOID, &[name]);
    body.jump(done, &[]);
    body.switch_to(done);
    body.ret(None);
    body.finish()
}
