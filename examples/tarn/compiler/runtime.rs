//! All the runtime that Tarn has: memory from `calloc`, and a message for each way to fail.

use super::Result;
use planish::{Function, Linkage, Module, Signature, TrapCode, Type};

pub const NO_MEMORY: TrapCode = TrapCode(TrapCode::FIRST_USER);
pub const NO_RETURN: TrapCode = TrapCode(TrapCode::FIRST_USER + 1);

const FAILURES: [(TrapCode, &str); 6] = [
    (TrapCode::NIL, "nil pointer"),
    (TrapCode::BOUNDS, "index out of bounds"),
    (TrapCode::OVERFLOW, "overflow"),
    (TrapCode::DIVISION, "division by zero"),
    (NO_MEMORY, "out of memory"),
    (NO_RETURN, "missing return"),
];

/// Makes each failed check print its file and line and exit, and yields `calloc`.
pub fn add(module: &Module) -> Result<Function> {
    let import = |name, signature| module.declare_function(name, &signature, Linkage::External);
    let dprintf =
        import("dprintf", Signature::new(&[Type::I32, Type::PTR], &[Type::I32]).variadic())?;
    let exit = import("exit", Signature::new(&[Type::I32], &[]))?;

    let signature = Signature::new(&[Type::I32, Type::PTR, Type::I32, Type::I32], &[]);
    for (code, message) in FAILURES {
        let handler =
            module.declare_function(&format!("tarn.fail.{code}"), &signature, Linkage::Internal)?;
        module.set_trap_handler(code, handler)?;

        let mut body = module.build(handler)?;
        let (file, line) = (body.param(1), body.param(2));
        let (standard_error, status) = (body.int(Type::I32, 2), body.int(Type::I32, 1));
        let format = body.address(module.string(format!("%s:%u: {message}\n")));
        body.call(dprintf, &[standard_error, format, file, line]);
        body.call(exit, &[status]);
        body.unreachable();
        body.finish()?;
    }
    Ok(import("calloc", Signature::new(&[Type::I64, Type::I64], &[Type::PTR]))?)
}
