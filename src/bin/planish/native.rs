//! Runs a module's `main` in this process, as the C library's start-up would.

#![allow(unsafe_code)]

use planish_codegen::{Jit, Options};
use planish_ssa::{Definition, Module, Type};
use std::error::Error;
use std::ffi::{CString, c_char, c_int};
use std::mem::transmute;

type Hook = unsafe extern "C" fn();
type Main = unsafe extern "C" fn(c_int, *const *mut c_char, *const *const c_char) -> c_int;

unsafe extern "C" {
    static environ: *const *const c_char;
}

/// Ends the process with the program's status, unless the module cannot be loaded.
pub fn run(
    module: &Module,
    options: Options,
    arguments: &[&[u8]],
) -> Result<std::convert::Infallible, Box<dyn Error>> {
    let Some(Definition::Function(main)) = module.find("main").map(|main| &module[main].definition)
    else {
        return Err("the module defines no function @main".into());
    };
    let mut jit = Jit::new(options)?;
    // The C library links this one statically, so the dynamic linker does not know it.
    jit.define("atexit", libc::atexit as *const u8);
    let loaded = jit.load(module)?;
    let entry = loaded.address("main").ok_or("@main is only a copy of a definition elsewhere")?;
    let words = arguments.iter().map(|&word| CString::new(word).map(CString::into_raw));
    let words = words.chain([Ok(std::ptr::null_mut())]).collect::<Result<Vec<_>, _>>()?;

    // SAFETY: running the program is what was asked for. Its code is never freed, since `exit` does
    // not return, and the C convention lets a function ignore arguments that it does not take.
    unsafe {
        // Rust's start-up changed these, and a C program expects the defaults.
        for signal in [libc::SIGPIPE, libc::SIGSEGV, libc::SIGBUS] {
            libc::signal(signal, libc::SIG_DFL);
        }
        for destructor in loaded.destructors().collect::<Vec<_>>().into_iter().rev() {
            libc::atexit(transmute::<*const u8, extern "C" fn()>(destructor));
        }
        loaded.constructors().for_each(|constructor| transmute::<*const u8, Hook>(constructor)());
        let status =
            transmute::<*const u8, Main>(entry)(arguments.len() as c_int, words.as_ptr(), environ);
        libc::exit(if main.signature.result.ty == Type::VOID { 0 } else { status })
    }
}
