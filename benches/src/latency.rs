//! The whole life of one small function in a JIT: it is built, compiled, called and freed.
//!
//! Both backends build the same loop through their public builders, with mutable variables.

#![allow(unsafe_code)]

use crate::{Backend, Effort};
use anyhow::{Context as _, Result, ensure};
use cranelift_codegen::ir::{AbiParam, InstBuilder, condcodes::IntCC, types::I64};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module as _, default_libcall_names};
use planish::{Jit, Linkage, Module, OptLevel, Options, Signature, Target, Type};
use planish_corpus::Machine;
use std::time::{Duration, Instant};

/// The time of each of `count` lives.
pub fn time_jit(backend: Backend, count: u32) -> Result<Vec<Duration>> {
    match backend {
        Backend::Planish(level) => time(count, planish(level)?),
        Backend::Cranelift(effort) => time(count, cranelift(effort)?),
    }
}

/// Each function adds its own number to the squares from its argument down.
fn time(count: u32, mut life: impl FnMut(i64) -> Result<i64>) -> Result<Vec<Duration>> {
    let timed = |number| {
        let start = Instant::now();
        ensure!(life(number)? == number + 9 + 4 + 1, "the function gives a wrong result");
        Ok(start.elapsed())
    };
    (0..count.into()).map(timed).collect()
}

/// # Safety
/// `address` is that of a function which takes and returns an `i64`.
unsafe fn call(address: *const u8) -> i64 {
    // SAFETY: the caller vouches for it.
    unsafe { std::mem::transmute::<*const u8, extern "C" fn(i64) -> i64>(address)(3) }
}

fn planish(level: OptLevel) -> Result<impl FnMut(i64) -> Result<i64>> {
    let mut jit = Jit::new(Options::new(Target::host()?).level(level))?;
    Ok(move |number| {
        let (module, signature) = (Module::new(), Signature::new(&[Type::I64], &[Type::I64]));
        let mut body =
            module.build(module.declare_function("f", &signature, Linkage::External)?)?;
        let (argument, [number, one]) =
            (body.param(0), [number, 1].map(|n| body.int(Type::I64, n)));
        let (counter, sum) = (body.variable(argument), body.variable(number));
        let (step, done) = (body.add_block(), body.add_block());
        body.jump(step);
        body.switch_to(step);
        let (n, so_far) = (body.get(counter), body.get(sum));
        let square = body.mul(n, n);
        let (total, next) = (body.add(so_far, square), body.sub(n, one));
        body.set(sum, total);
        body.set(counter, next);
        let goes_on = body.sgt(n, one);
        body.branch(goes_on, step, done);
        body.switch_to(done);
        body.ret(&[total]);
        body.finish()?;

        let loaded = jit.load(&module)?;
        // SAFETY: that is the signature of `f`.
        Ok(unsafe { call(loaded.address("f").context("it is defined")?) })
    })
}

/// Cranelift frees only whole modules, so each function gets one. Its contexts are kept.
fn cranelift(effort: Effort) -> Result<impl FnMut(i64) -> Result<i64>> {
    let isa = effort.isa(Machine::host()?, false)?;
    let (mut context, mut building) =
        (cranelift_codegen::Context::new(), FunctionBuilderContext::new());
    Ok(move |number| {
        let mut module = JITModule::new(JITBuilder::with_isa(isa.clone(), default_libcall_names()));
        module.clear_context(&mut context);
        context.func.signature.params.push(AbiParam::new(I64));
        context.func.signature.returns.push(AbiParam::new(I64));
        let id = module.declare_function(
            "f",
            cranelift_module::Linkage::Export,
            &context.func.signature,
        )?;

        let mut body = FunctionBuilder::new(&mut context.func, &mut building);
        let [entry, step, done] = [(); 3].map(|()| body.create_block());
        body.append_block_params_for_function_params(entry);
        body.switch_to_block(entry);
        let (argument, [number, one]) =
            (body.block_params(entry)[0], [number, 1].map(|n| body.ins().iconst(I64, n)));
        let (counter, sum) = (body.declare_var(I64), body.declare_var(I64));
        body.def_var(counter, argument);
        body.def_var(sum, number);
        body.ins().jump(step, &[]);
        body.switch_to_block(step);
        let (n, so_far) = (body.use_var(counter), body.use_var(sum));
        let square = body.ins().imul(n, n);
        let (total, next) = (body.ins().iadd(so_far, square), body.ins().isub(n, one));
        body.def_var(sum, total);
        body.def_var(counter, next);
        let goes_on = body.ins().icmp(IntCC::SignedGreaterThan, n, one);
        body.ins().brif(goes_on, step, &[], done, &[]);
        body.switch_to_block(done);
        body.ins().return_(&[total]);
        body.seal_all_blocks();
        body.finalize(isa.frontend_config());

        module.define_function(id, &mut context)?;
        module.finalize_definitions()?;
        // SAFETY: that is the signature of `f`, and it has returned before it is freed.
        unsafe {
            let result = call(module.get_finalized_function(id));
            module.free_memory();
            Ok(result)
        }
    })
}
