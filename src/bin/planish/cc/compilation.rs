//! One source file's way to code: clang's front end writes LLVM IR, and Planish compiles that.

use super::plan::{Job, Product};
use super::{run, settings};
use crate::failure::Failure;
use crate::output::Output;
use planish_llvm::ReadOptions;
use std::fs;
use std::path::Path;
use std::process::Command;

/// Options whose work is done by LLVM's passes.
const INSTRUMENTATION: [&str; 6] = [
    "-fsanitize=",
    "-fsanitize-coverage",
    "-fprofile-instrument=",
    "-coverage-data-file",
    "-coverage-notes-file",
    "-finstrument-function",
];

pub struct Compilation<'a> {
    pub job: &'a Job,
    /// The number of the job's argument that asks for code, and what it asks for.
    pub product: (usize, Product),
    pub scratch: &'a Path,
    pub wants_llvm_passes: bool,
}

impl Compilation<'_> {
    pub fn run(&self) -> Result<(), Failure> {
        let (job, (_, product)) = (self.job, self.product);
        let name = job.arguments.last().map(|source| source.display().to_string());
        let name = name.unwrap_or_default();
        let failure = |cause: &dyn std::fmt::Display| Failure::in_file(&name, cause);
        settings::check(job).map_err(|cause| failure(&cause))?;

        let source = self.llvm_ir()?;
        let options = settings::options(job, product, &source).map_err(|cause| failure(&cause))?;
        let mut module = planish_llvm::read(&source, &ReadOptions::new())
            .map_err(|error| error.locate(&format!("{name} (as LLVM IR)"), &source))?;
        settings::choose_thread_models(job, &mut module);
        let bytes = match product {
            Product::Object => planish_codegen::compile(&module, &options),
            Product::Assembly => {
                planish_codegen::compile_to_assembly(&module, &options).map(String::into_bytes)
            }
        };
        let output = Output::new(job.output().unwrap_or("-".as_ref()).as_ref());
        output.write(&bytes.map_err(|cause| failure(&cause))?)
    }

    fn llvm_ir(&self) -> Result<String, Failure> {
        let (job, file) = (self.job, self.scratch.join("unit.ll"));
        let read = || {
            fs::read_to_string(&file).map_err(|error| {
                Failure::in_file(file.display(), format_args!("cannot read: {error}"))
            })
        };
        let has_passes = self.wants_llvm_passes
            || INSTRUMENTATION.iter().any(|option| job.joined(option).is_some());
        let mut arguments = job.arguments.clone();
        arguments[self.product.0] = "-emit-llvm".into();
        // The last `-o` counts, and the driver has already named the dependency file and its target.
        let mut front_end = Command::new(&job.program);
        front_end.args(arguments).arg("-o").arg(&file);
        run(front_end.args((!has_passes).then_some("-disable-llvm-passes")))?;
        let source = read()?;
        if has_passes || !source.contains("\ndeclare token @llvm.coro.id(") {
            return Ok(source);
        }
        // Only LLVM's passes turn a coroutine into functions, which they do even at `-O0`.
        let mut splitter = Command::new(&job.program);
        splitter.args(["-cc1", "-emit-llvm", "-triple"]).args(job.values("-triple").last());
        run(splitter.arg(&file).arg("-o").arg(&file))?;
        read()
    }
}
