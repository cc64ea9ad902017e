//! Inline assembly.

use super::FunctionBuilder;
use crate::{Type, Value};
use planish_ssa::{self as ir, Aggregate, Emit};

/// Instructions of the target, with the constraints that connect them to values. Both are written as
/// for LLVM: the manual's page on inline assembly has the details.
///
/// ```
/// # use planish::{Assembly, Linkage, Module, Options, Signature, Target, Type};
/// # let module = Module::new();
/// let signature = Signature::new(&[Type::I64], &[Type::I64]);
/// let mut body = module.build(module.declare_function("close", &signature, Linkage::External)?)?;
/// let system_call = Assembly::new("syscall", "={rax},0,{rdi},~{rcx},~{r11}");
/// let arguments = [body.int(Type::I64, 3), body.param(0)];
/// let status = body.assembly(&system_call, &arguments, &[Type::I64]);
/// body.ret(&[status]);
/// body.finish()?;
/// planish::compile(&module, &Options::new(Target::parse("x86_64-linux-gnu")?))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Assembly(Result<ir::Assembly, String>);

impl Assembly {
    /// Assembly in the GNU assembler's syntax, in which `$0` is the operand of the first constraint.
    /// If either text is malformed, that is reported by [`FunctionBuilder::finish`].
    pub fn new(template: &str, constraints: &str) -> Assembly {
        Assembly(ir::Assembly::new(template, constraints))
    }

    /// This, in Intel's syntax for x86-64.
    pub fn intel(mut self) -> Assembly {
        self.0.iter_mut().for_each(|assembly| assembly.is_intel = true);
        self
    }

    /// This, with the stack aligned as a call needs it and the return address saved.
    pub fn aligned_stack(mut self) -> Assembly {
        self.0.iter_mut().for_each(|assembly| assembly.aligns_stack = true);
        self
    }
}

/// Inline assembly.
impl FunctionBuilder<'_> {
    /// Runs inline assembly, with an argument for each input and memory operand and a type for each
    /// output. Several outputs are one aggregate, for [`extract`](Self::extract).
    ///
    /// It may read and write any memory, and is never removed or reordered. What its instructions and
    /// constraints mean is checked only when the module is compiled for a target.
    #[track_caller]
    pub fn assembly(
        &mut self,
        assembly: &Assembly,
        arguments: &[Value],
        outputs: &[Type],
    ) -> Value {
        self.make_value(|body| {
            let outputs =
                outputs.iter().map(|&ty| body.open_type(ty)).collect::<Result<Vec<_>, _>>()?;
            let ty = match outputs[..] {
                [] => ir::Type::VOID,
                [only] => only,
                _ => {
                    let interned = body.module.write().ir.types.intern(Aggregate::Struct(outputs));
                    interned.map_err(|error| error.to_string())?
                }
            };
            Ok(body.inner.assembly(assembly.0.clone()?.into(), ty, &body.open_all(arguments)?))
        })
    }
}
