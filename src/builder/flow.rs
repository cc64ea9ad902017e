//! Blocks, the ways out of them, and calls.

use super::{FunctionBuilder, Values};
use crate::handles::Refusal;
use crate::signature::plain;
use crate::{Block, Function, Signature, Type, Value};
use planish_ssa::{self as ir, Effect, Emit, Op};
use std::panic::Location;

/// Blocks and calls.
impl FunctionBuilder<'_> {
    /// Adds an empty block. Where flow allows, code is laid out in the order in which blocks are added.
    #[track_caller]
    pub fn add_block(&mut self) -> Block {
        self.block_callers.push(Location::caller());
        Block(self.owner, self.inner.add_block())
    }

    /// Says that a block rarely runs, which moves it out of the way.
    #[track_caller]
    pub fn set_cold(&mut self, block: Block) {
        self.attempt(|body| {
            body.inner.function_mut().blocks[block.open(body.owner)?].cold = true;
            Ok(())
        });
    }

    /// Adds a parameter to a block, for a front end that makes SSA itself. Each edge to the block then
    /// passes a value for it, as [`jump_with`](Self::jump_with) does.
    #[track_caller]
    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        self.make_value(|body| match block.open(body.owner)? {
            block if block == body.inner.function().entry() => {
                Err("the entry block's parameters are the function's".into())
            }
            block => Ok(body.inner.add_param(block, body.open_type(ty)?)),
        })
    }

    /// The block that instructions go to. At first that is the entry, to which no edge may lead.
    pub fn current_block(&self) -> Block {
        Block(self.owner, self.inner.current_block())
    }

    /// Sends further instructions to the end of `block`.
    #[track_caller]
    pub fn switch_to(&mut self, block: Block) {
        self.attempt(|body| block.open(body.owner).map(|block| body.inner.switch_to(block)));
    }

    /// Whether the current block has been ended, and so takes no more instructions.
    pub fn is_ended(&self) -> bool {
        let function = self.inner.function();
        let last = function.insts(self.inner.current_block()).last();
        last.is_some_and(|&last| function[last].op.effect() == Effect::Terminator)
    }

    /// Ends the block with a jump.
    #[track_caller]
    pub fn jump(&mut self, target: Block) {
        self.jump_with(target, &[]);
    }

    /// Ends the block with a jump to one that has parameters.
    #[track_caller]
    pub fn jump_with(&mut self, target: Block, arguments: &[Value]) {
        self.attempt(|body| {
            Ok(body.inner.jump(target.open(body.owner)?, &body.open_all(arguments)?))
        });
    }

    /// Ends the block by going to `then` if a `bool` holds, and else to `otherwise`.
    #[track_caller]
    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.branch_with(condition, (then, &[]), (otherwise, &[]));
    }

    /// Ends the block with a branch to blocks that have parameters.
    #[track_caller]
    pub fn branch_with(
        &mut self,
        condition: Value,
        then: (Block, &[Value]),
        otherwise: (Block, &[Value]),
    ) {
        self.attempt(|body| {
            let then = (then.0.open(body.owner)?, &body.open_all(then.1)?[..]);
            let otherwise = (otherwise.0.open(body.owner)?, &body.open_all(otherwise.1)?[..]);
            Ok(body.inner.branch(condition.open(body.owner)?, then, otherwise))
        });
    }

    /// Ends the block by going to the case that equals an integer, or else to `default`. Cases are cut
    /// to the integer's width, which is at most 64 bits.
    #[track_caller]
    pub fn switch(&mut self, value: Value, cases: &[(i64, Block)], default: Block) {
        self.attempt(|body| {
            let value = value.open(body.owner)?;
            let ty = body.inner.type_of(value);
            let edge = |&(case, block): &(i64, Block)| {
                Ok((ty.wrap(case), block.open(body.owner)?, &[][..]))
            };
            let edges = [(0, default)]
                .iter()
                .chain(cases)
                .map(edge)
                .collect::<Result<Vec<_>, Refusal>>()?;
            Ok(body.inner.terminate(Op::Switch, &[value], edges))
        });
    }

    /// Ends the block by returning a value for each of the signature's results.
    #[track_caller]
    pub fn ret(&mut self, results: &[Value]) {
        self.attempt(|body| {
            let (results, ty) =
                (body.open_all(results)?, body.inner.function().signature.result.ty);
            let result = match results[..] {
                [_, _, ..] if ty.is_aggregate() => Some(body.inner.make(ty, &results)),
                [_, _, ..] => return Err("`ret` has several values for one result or none".into()),
                _ => results.first().copied(),
            };
            body.inner.ret(result);
            Ok(())
        });
    }

    /// Calls a function, and yields its result. Several results are one aggregate, for
    /// [`extract`](Self::extract).
    ///
    /// A variadic function's further arguments may be of any type but `i8` and `i16`, which the front end
    /// must extend. An `f32` and a `bool` are promoted as in C.
    #[track_caller]
    pub fn call(&mut self, function: Function, arguments: &[Value]) -> Value {
        self.make_value(|body| {
            let (callee, signature) = body.callee(function)?;
            let (signature, arguments) = body.pass(signature, arguments)?;
            Ok(body.inner.call(callee, &signature, &arguments))
        })
    }

    /// Calls the function at an address, as [`call`](Self::call) does.
    #[track_caller]
    pub fn call_indirect(
        &mut self,
        address: Value,
        signature: &Signature,
        arguments: &[Value],
    ) -> Value {
        self.make_value(|body| {
            let signature = body.open_signature(signature)?;
            let (signature, arguments) = body.pass(signature, arguments)?;
            Ok(body.inner.call(address.open(body.owner)?, &signature, &arguments))
        })
    }

    /// Ends the block with a call that takes this function's place on the stack. Both functions must
    /// have the same result and [`Convention::Fast`](crate::Convention::Fast), or else one signature
    /// that is not variadic. On ppc64le, a callee in the C convention must resolve locally.
    #[track_caller]
    pub fn tail_call(&mut self, function: Function, arguments: &[Value]) {
        self.attempt(|body| {
            let (callee, signature) = body.callee(function)?;
            body.open_all(arguments).map(|all| body.inner.tail_call(callee, &signature, &all))
        });
    }

    /// Ends the block with a [`tail_call`](Self::tail_call) of the function at an address.
    #[track_caller]
    pub fn tail_call_indirect(
        &mut self,
        address: Value,
        signature: &Signature,
        arguments: &[Value],
    ) {
        self.attempt(|body| {
            let (callee, signature) = (address.open(body.owner)?, body.open_signature(signature)?);
            body.open_all(arguments).map(|all| body.inner.tail_call(callee, &signature, &all))
        });
    }

    fn callee(&mut self, function: Function) -> Result<(ir::Value, ir::Signature), Refusal> {
        let symbol = function.open(self.module.owner)?;
        let signature = self.module.read().signature(symbol).cloned();
        Ok((self.inner.symbol_address(symbol), signature.ok_or("the callee was not declared")?))
    }

    fn open_signature(&self, signature: &Signature) -> Result<ir::Signature, Refusal> {
        signature.open(self.module.owner, &mut self.module.write().ir.types)
    }

    /// Promotes any unnamed arguments, and adds them to the signature.
    fn pass(
        &mut self,
        mut signature: ir::Signature,
        arguments: &[Value],
    ) -> Result<(ir::Signature, Values), Refusal> {
        let mut arguments = self.open_all(arguments)?;
        if signature.variadic_after.is_some() {
            let mut params = signature.params.to_vec();
            for argument in arguments.iter_mut().skip(params.len()) {
                *argument = match self.inner.type_of(*argument) {
                    ir::Type::F32 => self.inner.unary(Op::Fpromote, *argument),
                    ir::Type::BOOL => self.inner.convert(Op::Zext, ir::Type::I32, *argument),
                    ty @ (ir::Type::I8 | ir::Type::I16) => {
                        return Err(format!(
                            "an unnamed argument cannot be {ty}: use `sext` or `zext`"
                        ));
                    }
                    _ => *argument,
                };
                params.push(plain(self.inner.type_of(*argument), signature.convention));
            }
            signature.params = params.into();
        }
        Ok((signature, arguments))
    }
}
