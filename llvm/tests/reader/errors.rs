//! What is refused, where, and in what words. A `§` marks the place that the message must point at.

use planish_llvm::{ReadOptions, read};

#[track_caller]
fn refuses(marked: &str, message: &str) {
    let (before, after) = marked.split_once('§').unwrap();
    let source = [before, after].concat();
    let error = read(&source, &ReadOptions::new()).map(drop).expect_err("this was accepted");
    let error = error.locate("test.ll", &source);
    assert!(error.message.contains(message), "{error}");
    let column = 1 + before.rsplit('\n').next().unwrap().chars().count();
    assert_eq!((error.line, error.column), (1 + before.matches('\n').count(), column), "{error}");
}

#[track_caller]
fn refuses_body(body: &str, message: &str) {
    let header = "declare void @g()\ndefine void @f(i32 %x, ptr %p, i1 %c) {\nentry:";
    refuses(&format!("{header}\n{body}\nret void\n}}"), message);
}

#[test]
fn unsupported_instructions_are_named() {
    refuses_body("%y = §cleanuppad within none []", "`cleanuppad` (unwinding on Windows)");
    refuses_body("§musttail call void @g()", "with its function's parameters");
    refuses_body("§%y = load x86_mmx, ptr %p", "a value of type x86_mmx is not supported");
    refuses_body("§%y = sitofp i32 %x to bfloat", "a value of type bfloat is not supported");
    refuses_body("§%y = fadd bfloat 0xR3F80, 0xR3F80", "a value of type bfloat is not supported");
    refuses_body(
        "call void asm §unwind \"nop\", \"\"()",
        "inline assembly that may unwind is not supported",
    );
    refuses_body("call §preserve_mostcc void @g()", "calling convention `preserve_mostcc`");
    refuses_body("call void @g(ptr §nest %p)", "the attribute `nest`");
    refuses_body("call void @g() §[ \"deopt\"() ]", "operand bundle");
    refuses_body("call void §@llvm.x86.xtest()", "`llvm.x86.xtest` is not supported");
    refuses_body("call void §@llvm.memcpy.element.unordered.atomic.p0()", "is not supported");
    refuses_body("§%y = call ptr @llvm.returnaddress(i32 1)", "of a caller");
    refuses_body("§%y = load atomic i24, ptr %p seq_cst, align 4", "atomic access to i24");
    refuses_body("§%y = load atomic i32, ptr %p seq_cst, align 2", "not aligned");
    refuses_body("%y = load i32, ptr §addrspace(1) %p", "`addrspace`");
    refuses_body("%y = load §<vscale x 4 x i32>, ptr %p", "scalable vector");
    refuses_body("§call void @g(<3 x i8> zeroinitializer)", "passing the vector <3 x i8>");
    refuses_body("§%y = load [2000 x i8], ptr %p", "at most 1024");
}

#[test]
fn what_wide_integers_lack_is_named() {
    let lacks = |body| refuses_body(body, "with an integer of more than 128 bits is not supported");
    lacks("§%y = call i136 @llvm.lround.i136.f64(double 1.0)");
    lacks("§call void @llvm.memset.p0.i136(ptr %p, i8 0, i136 1, i1 false)");
    refuses_body("§%y = load atomic i256, ptr %p seq_cst, align 32", "atomic access to i256");
    refuses_body("§call void @g(i136 1)", "passing an integer of more than 128 bits");
    refuses_body("§%y = load <2 x i136>, ptr %p", "a vector of integers of more than 128 bits");
    refuses_body("§%y = zext i32 %x to i4097", "more than 4096 bits");
    refuses("@g = global i4097 §1", "more than 4096 bits");
    refuses_body("§%y = trunc i136 1 to i192", "cannot convert i136 to i192");
    refuses_body("%y = add i136 1, §1.5", "expected a value of type i136");
}

#[test]
fn byval_on_arm64_stays_within_the_module() {
    let triple = "target triple = \"aarch64-unknown-linux-gnu\"\n";
    let call = "define void @f(ptr %p) {\n§call void @g(ptr byval([3 x i64]) %p)\nret void\n}\n";
    refuses(&format!("{triple}{call}declare void @g()"), "`byval` on aarch64");
    let callee = "void §@g(ptr byval([3 x i64]) %p) {\nret void\n}";
    refuses(&format!("{triple}define {callee}"), "`byval` on aarch64");
    let internal = format!("{triple}{call}define internal {callee}").replace('§', "");
    read(&internal, &ReadOptions::new()).unwrap();
}

#[test]
fn a_bare_i128_on_windows_stays_within_the_module() {
    let callee =
        "target triple = \"x86_64-w64-windows-gnu\"\ndefine void §@g(i128 %x) {\nret void\n}";
    refuses(callee, "an integer of more than 64 bits on Windows");
    read(&callee.replace("void §", "internal void "), &ReadOptions::new()).unwrap();
}

#[test]
fn unsupported_items_are_named() {
    refuses("target triple = §\"i686-pc-linux-gnu\"", "the target `i686-pc-linux-gnu`");
    refuses("target triple = §\"aarch64-pc-windows-msvc\"", "is not supported");
    refuses("target datalayout = §\"E-m:e\"", "data layout rule `E`");
    refuses("target datalayout = §\"e-p:32:32\"", "data layout rule `p:32:32`");
    refuses("§module asm \".text\"", "`module asm`");
    refuses("@f = §ifunc void (), ptr @g", "`ifunc`");
    refuses("define void §@f() naked { unreachable }", "`naked`");
    refuses("define void @f() §gc \"shadow\" { ret void }", "`gc`");
    refuses("§@\"\\FF\" = global i8 0", "not UTF-8");
    refuses("@g = global i64 §mul (i64 ptrtoint (ptr @g to i64), i64 2)", "constant `mul`");
    refuses("@g = global [4000000000 x i8] §zeroinitializer", "at most 2147483647 bytes");
    let private = "define internal void §@f(<3 x i8> %v) { ret void }";
    refuses(&format!("{private}\n@p = global ptr @f"), "taking the address of @f");
}

#[test]
fn an_unused_mention_of_an_unsupported_type_is_accepted() {
    let module = super::read_valid(
        "%s = type { i8, x86_fp80, half, i256 }
        @g = global %s { i8 1, x86_fp80 0xK3FFF8000000000000000, half 0xH3C00, i256 0 }
        declare preserve_mostcc fp128 @unused(x86_fp80, ptr nest, <4 x i32>)",
    );
    let data = module[module.find("g").unwrap()].data().unwrap();
    assert_eq!(data.size, 80);
    assert_eq!(data.bytes[16..26], [0, 0, 0, 0, 0, 0, 0, 0x80, 0xff, 0x3f]);
    assert_eq!(data.bytes[32..], [0, 0x3c]);
}

#[test]
fn ill_typed_text() {
    refuses_body("%y = add i64 §%x, 1", "%x has type i32, but is used as i64");
    refuses_body("%y = add i32 %x, §1.5", "expected a value of type i32, but found `1.5`");
    refuses_body("%y = fadd float §0.1, 0.5", "expected a value of type float");
    refuses_body("§%y = add ptr %p, %p", "expected an integer, but found ptr");
    refuses_body("§%y = fneg i32 %x", "expected a float, but found i32");
    refuses_body("§%y = zext i32 %x to i24", "`zext` cannot convert i32 to i24");
    refuses_body("§%y = bitcast ptr %p to i64", "`bitcast` cannot convert ptr to i64");
    refuses_body("store i32 %x, §i32 %x", "expected type ptr, but found i32");
    refuses_body("§%y = store i32 %x, ptr %p", "%y would have no value");
    refuses_body("§%y = getelementptr {i8}, ptr %p, i32 0, i32 1", "{ i8 } has no member 1");
    refuses_body("§%y = getelementptr {i8}, ptr %p, i32 0, i32 %x", "must be constant");
    refuses_body("§%y = alloca %missing", "%missing has no size");
    refuses_body("§%y = call i32 @llvm.smax.i32(i32 %x)", "called with the wrong types");
    refuses_body("%y = load i32, ptr %p, align §3", "power of two");
    refuses_body("ret §i32 0", "expected type void, but found i32");
    refuses("@g = global [2 x i8] §c\"abc\"", "a string of 2 bytes, but this has 3");
    refuses("@g = global [2 x i8] [i8 1§]", "expected `,`");
    refuses("%t = type { %t }\n@g = global §%t zeroinitializer", "holds itself");
}

#[test]
fn faulty_names() {
    refuses_body("%y = add i32 §%z, 1", "%z is not defined");
    refuses_body("§%x = add i32 1, 1", "%x is defined twice");
    refuses_body("%y = add i32 %z, 1\n§%z = add i64 1, 1", "was used above as i32");
    refuses_body("br label §%nowhere\nnext:", "the block %nowhere is not defined");
    refuses_body("br label §%x\nnext:", "%x is a value");
    refuses_body("call void §@h()", "@h is not declared");
    refuses_body("store ptr blockaddress(@f, §%x), ptr %p", "the block %x is not defined");
    refuses_body("call void @g(), !dbg §!7", "!7 is not defined");
    refuses("@g = global i8 0\n§@g = global i8 1", "@g is defined twice");
    refuses("§@a = alias i8, ptr @b\n@b = alias i8, ptr @a", "circle");
}

#[test]
fn faulty_flow() {
    refuses_body("%y = add i32 %x, 1\n§next:", "must end with a terminator");
    let fork = "br i1 %c, label %a, label %b\na:";
    refuses_body(&format!("§{fork}\nbr label %b\nb:\n%y = phi i8 [0, %a]"), "no value for %entry");
    let phis = "%y = phi i8 [0, %a], [1, %entry]\n§%z = phi i8 [0, %a]";
    refuses_body(&format!("{fork}\nbr label %b\nb:\n{phis}"), "must name the same blocks");
    refuses_body("§%y = phi i8 [0, %entry]", "entry block cannot have a phi");
}

#[test]
fn the_verifiers_complaints_have_a_line() {
    let fork = "br i1 %c, label %a, label %b\na:\n%y = add i32 %x, 1\nbr label %b\nb:";
    refuses_body(&format!("{fork}\n§store i32 %y, ptr %p"), "defined on every path");
    refuses_body("§br label %entry\nnext:", "entry block");
    refuses_body("§switch i32 %x, label %a [i32 1, label %a i32 1, label %a]\na:", "case 1 twice");
    refuses_body("§call void @llvm.va_start(ptr %p)", "variadic");
    refuses("@t = thread_local global i8 0\n§@g = global ptr @t", "thread-local");
}

#[test]
fn malformed_text() {
    refuses("§int main() {}", "expected a global, a function, a type or metadata, but found `int`");
    refuses("define void @f() §{\n  ret void\n", "never closed");
    refuses("@g = global [1 x i8] c§\"a", "has no end");
    refuses("@g = global i32§", "but the file ends");
    refuses_body("%é = §frobnicate i32 %x", "expected an instruction, but found `frobnicate`");
}

#[test]
fn deep_nesting_is_refused_before_the_stack_overflows() {
    let deep = |open: &str| open.repeat(100_000);
    let chain: String = (0..100_000).map(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)).collect();
    for source in [
        format!("@g = global {}", deep("[1 x ")),
        format!("@g = global {}", deep("void (")),
        format!("@g = global ptr {}", deep("bitcast (ptr ")),
        format!("define i8 @f() {{ ret i8 {} }}", deep("add (i8 ")),
        format!("{chain}@g = global %t0 zeroinitializer"),
        format!("{chain}define %t0 @f() {{ unreachable }}"),
    ] {
        let error = read(&source, &ReadOptions::new()).map(drop).unwrap_err();
        assert!(error.locate("test.ll", &source).message.contains(" deep"));
    }
}

#[test]
fn an_invoke_needs_a_pad_and_a_pad_needs_symbols() {
    refuses_body("§invoke void @g() to label %a unwind label %a\na:", "%a has no `landingpad`");
    refuses_body("§%y = landingpad { ptr, i32 } cleanup", "needs a `personality`");
    refuses(
        "define void @f(ptr %p) personality ptr @f {\n\
         §%y = landingpad { ptr, i32 } catch ptr %p\nret void\n}",
        "an exception's type that is not a symbol is not supported",
    );
}
