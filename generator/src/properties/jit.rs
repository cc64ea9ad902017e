//! Runs a program in this process, and gets back out of it when it traps.

#![allow(unsafe_code)]

use super::{Outcome, Trapped};
use crate::{OBSERVED_SIZE, Program};
use anyhow::{Context, Result};
use libc::{
    SA_NODEFER, SA_ONSTACK, SA_SIGINFO, SIG_DFL, SIGILL, SIGSEGV, c_int, c_void, siginfo_t,
};
use planish_codegen::{Jit, Loaded, Options, Target};
use std::cell::Cell;
use std::ptr;
use std::sync::LazyLock;

/// Rust cannot call a function that returns twice, so this does.
const GUARD: &str = "
import @_setjmp(ptr) -> i32 returns_twice
function @guard(entry: ptr, buffer: ptr) {
    answer = call @_setjmp(buffer)
    is_first = eq answer, 0
    branch is_first, run, done
run:
    call entry(nil) as (ptr)
    jump done
done:
    return
}";

type JumpBuffer = [u128; 64];

unsafe extern "C" {
    fn _longjmp(buffer: *mut JumpBuffer, answer: c_int) -> !;
}

thread_local! {
    /// Where to go from a signal, while a program runs.
    static RECOVERY: Cell<*mut JumpBuffer> = const { Cell::new(ptr::null_mut()) };
    /// The instruction that raised the signal.
    static RAISED_AT: Cell<Option<usize>> = const { Cell::new(None) };
}

/// The guard, with the signals' handler in place.
static PREPARED: LazyLock<Loaded> = LazyLock::new(|| {
    for signal in [SIGILL, SIGSEGV] {
        // SAFETY: zeros are a valid action, and `recover` has the signature that `SA_SIGINFO` asks for.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = recover as *const () as usize;
            action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
    let module = planish_ssa::text::parse(GUARD).expect("the guard is valid");
    let jit = Jit::new(Options::new(Target::host().expect("Planish supports the host")));
    jit.and_then(|mut jit| jit.load(&module)).expect("the guard compiles")
});

extern "C" fn recover(signal: c_int, _: *mut siginfo_t, context: *mut c_void) {
    let buffer = RECOVERY.get();
    // SAFETY: the kernel passes a context, and a buffer is set only while `@guard` is on this
    // thread's stack with nothing but generated code above it.
    unsafe {
        if buffer.is_null() {
            // The fault is not a program's. It recurs, and ends the process.
            libc::signal(signal, SIG_DFL);
            return;
        }
        let registers = &(*context.cast::<libc::ucontext_t>()).uc_mcontext;
        RAISED_AT.set(Some(cfg_select! {
            target_arch = "x86_64" => registers.gregs[libc::REG_RIP as usize] as usize,
            target_arch = "aarch64" => registers.pc as usize,
            target_arch = "powerpc64" => registers.gp_regs[32] as usize,
            target_arch = "riscv64" => registers.__gregs[libc::REG_PC] as usize,
        }));
        _longjmp(buffer, 1)
    }
}

pub fn run(program: &Program, options: Options) -> Result<Outcome> {
    let loaded = Jit::new(options)?.load(&program.module)?;
    let address = |symbol| loaded.address(program.module[symbol].name()).expect("it is defined");
    let guard = PREPARED.address("guard").expect("it is defined");
    let mut buffer: JumpBuffer = [0; 64];
    RECOVERY.set(&raw mut buffer);
    // SAFETY: this is the signature of `@guard`. The program keeps to its own memory if it was
    // compiled rightly, and finding out is the point.
    unsafe {
        let guard: extern "C" fn(*const u8, *mut JumpBuffer) = std::mem::transmute(guard);
        guard(address(program.entry), RECOVERY.get());
    }
    RECOVERY.set(ptr::null_mut());

    let trap = RAISED_AT.take().map(|at| {
        let trap =
            loaded.trap_at(ptr::without_provenance(at)).context("it crashed where no check is")?;
        let file = trap.file.unwrap_or_default().into();
        anyhow::Ok(Trapped { code: trap.code.0, file, line: trap.line, column: trap.column })
    });
    // SAFETY: each observed datum has this many bytes, and the program has ended.
    let bytes = |symbol| unsafe { std::slice::from_raw_parts(address(symbol), OBSERVED_SIZE) };
    Ok(Outcome { trap: trap.transpose()?, memory: program.observed.map(bytes).concat() })
}
