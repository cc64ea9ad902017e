//! What a module can be compiled to.

use crate::{Error, Module, Options};

/// Compiles a module to the bytes of an object file, for any C compiler to link.
pub fn compile(module: &Module, options: &Options) -> Result<Vec<u8>, Error> {
    planish_codegen::compile(module.read().verified()?, options)
}

/// Compiles a module to text for the GNU assembler, which makes the same program of it.
pub fn compile_to_assembly(module: &Module, options: &Options) -> Result<String, Error> {
    planish_codegen::compile_to_assembly(module.read().verified()?, options)
}

/// Compiles modules into memory, and links each to the host and to those before it.
///
/// An import is looked for among the names given to [`define`](Self::define), then among the external
/// symbols of the [`Loaded`](crate::Loaded) modules that are still alive, and then in the process's
/// shared libraries. Memory is never writable and executable at once.
///
/// ```
/// # use planish::{Jit, Options, Target};
/// let source = "function @square(x: i64) -> i64 {\n y = mul x, x\n return y\n}";
/// let module = planish::text::parse("square.pir", source)?;
///
/// let loaded = Jit::new(Options::new(Target::host()?))?.load(&module)?;
/// let address = loaded.address("square").expect("the module defines it");
/// // SAFETY: `square` has this signature, and `loaded` outlives the call.
/// let square: extern "C" fn(i64) -> i64 = unsafe { std::mem::transmute(address) };
/// assert_eq!(square(12), 144);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[cfg(target_os = "linux")]
pub struct Jit(planish_codegen::Jit);

#[cfg(target_os = "linux")]
impl Jit {
    /// A JIT that compiles with these options, whose target must be this machine.
    pub fn new(options: Options) -> Result<Jit, Error> {
        planish_codegen::Jit::new(options).map(Jit)
    }

    /// Makes imports of `name`, in the modules loaded from now on, mean `address`.
    pub fn define(&mut self, name: &str, address: *const u8) {
        self.0.define(name, address);
    }

    /// Compiles a module into memory. None of its code is run.
    pub fn load(&mut self, module: &Module) -> Result<crate::Loaded, Error> {
        self.0.load(module.read().verified()?)
    }
}
