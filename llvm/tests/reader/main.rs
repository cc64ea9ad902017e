//! The reader's tests. Those that are whole programs are file tests, in `tests/filetests/llvm`.

mod damage;
mod errors;
mod floats;
mod integers;
mod vectors;
mod wide;

use planish_llvm::{ReadOptions, read};
use planish_ssa::Module;
use planish_ssa::interpret::{Interpreter, Streams};
use std::io;

fn read_valid(source: &str) -> Module {
    let module = read(source, &ReadOptions::new());
    module.unwrap_or_else(|error| panic!("{}", error.locate("test.ll", source)))
}

/// Interprets `@f`, which `definitions` define, on each list of arguments. Its result is an integer
/// of `bits` bits.
fn results(definitions: &str, bits: u32, calls: &[String]) -> Vec<u128> {
    let widen = if bits == 128 { "bitcast" } else { "zext" };
    let mut source = format!(
        "{definitions}
        @format = constant [16 x i8] c\"%016llx%016llx\\0A\\00\"
        declare i32 @printf(ptr, ...)
        define void @show(i{bits} %x) {{
            %wide = {widen} i{bits} %x to i128
            %shifted = lshr i128 %wide, 64
            %high = trunc i128 %shifted to i64
            %low = trunc i128 %wide to i64
            call i32 (ptr, ...) @printf(ptr @format, i64 %high, i64 %low)
            ret void
        }}
        define i32 @main() {{\n"
    );
    for (index, arguments) in calls.iter().enumerate() {
        source += &format!("%r{index} = call i{bits} @f({arguments})\n");
        source += &format!("call void @show(i{bits} %r{index})\n");
    }
    let (module, mut output) = (read_valid(&(source + "ret i32 0 }")), Vec::new());
    let streams = Streams { input: &mut io::empty(), output: &mut output, error: &mut io::sink() };
    let status = Interpreter::new(&module, streams).and_then(|mut program| program.run_main(&[]));
    assert_eq!(status.unwrap_or_else(|fault| panic!("{fault}\n{definitions}")), 0);
    let output = String::from_utf8(output).unwrap();
    let results: Vec<_> =
        output.lines().map(|line| u128::from_str_radix(line, 16).unwrap()).collect();
    assert_eq!(results.len(), calls.len());
    results
}
