//! What Mach-O or COFF cannot express is refused by name, and the nearest thing that it can compiles.

use planish::{Error, Options, Target, compile, compile_to_assembly, text};

const ARM_MACOS: &str = "arm64-apple-macosx";
const MACOS: [&str; 2] = ["x86_64-apple-macosx", ARM_MACOS];
const MINGW: &str = "x86_64-w64-windows-gnu";
const MSVC: &str = "x86_64-pc-windows-msvc";

fn options(triple: &str) -> Options {
    Options::new(Target::parse(triple).unwrap())
}

fn object(triple: &str, source: &str) -> Result<Vec<u8>, Error> {
    compile(&text::parse("the test", source).unwrap(), &options(triple))
}

/// The module that `source` makes of `allowed` compiles, and that of `refused` fails with `cause`.
#[track_caller]
fn limit<T>(triple: &str, source: impl Fn(T) -> String, [allowed, refused]: [T; 2], cause: &str) {
    object(triple, &source(allowed)).unwrap();
    let error = object(triple, &source(refused)).map(drop).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}

fn aligned(align: u32) -> String {
    format!("data @x [align {align}] = 1:i8")
}

fn in_section(name: &str) -> String {
    format!("data @x [section \"{name}\"] = 1:i8")
}

fn sections(count: usize) -> String {
    (0..count).map(|n| format!("data @x{n} [section \"s{n}\"] = 1:i8\n")).collect()
}

#[test]
fn mach_o_has_limits_on_alignment_and_sections() {
    for triple in MACOS {
        limit(triple, aligned, [1 << 15, 1 << 16], "in @x: Mach-O aligns nothing to more than");
        limit(triple, sections, [255, 256], "at most 255 sections, but this module needs 256");
        limit(triple, in_section, ["sixteen_letters_", "seventeen_letters"], "1 to 16 bytes");
        limit(triple, in_section, ["__DATA,x", ",x"], "the section `,x` needs a name");
        let typed = ["__DATA,x,regular", "__DATA,x,interposing"];
        limit(triple, in_section, typed, "is `interposing`, which is not supported");
    }
}

#[test]
fn arm64_code_in_mach_o_reaches_8_mib_into_a_datum() {
    let source = |offset: u32| {
        format!(
            "data @x [private, mutable] = zeros 9000000
             alias @y [private] = @x + {offset}
             function @f() -> ptr {{\n return @y\n}}"
        )
    };
    limit(ARM_MACOS, source, [(8 << 20) - 1, 8 << 20], "8 MiB or more into");
}

#[test]
fn coff_has_limits_on_alignment_and_sections() {
    for triple in [MINGW, MSVC] {
        limit(triple, aligned, [8192, 16384], "to more than 8192 bytes");
    }
    limit(MINGW, sections, [65_279, 65_280], "at most 65279 sections");
    limit(MINGW, in_section, ["a/4", "/4"], "the section `/4` cannot start with `/`");
    let common = |align: u32| format!("data @x [common, mutable, align {align}] = zeros 4");
    limit(MSVC, common, [32, 64], "in @x: Microsoft's linker aligns a common symbol to at most");
    object(MINGW, &common(64)).unwrap();
}

#[test]
fn coff_has_no_wide_differences() {
    let source = |ty| format!("import @y\ndata @x = @y - @x:{ty}");
    limit(MINGW, source, ["i32", "i64"], "in @x: this target has no 64-bit differences");
}

#[test]
fn an_export_from_a_dll_needs_a_name_that_fits_an_option() {
    let source = |name| format!("data @\"{name}\" [protected] = 1:i8");
    limit(MINGW, source, ["a b", "a,b"], "a linker's option cannot name it");
}

#[test]
fn assembly_is_for_linux() {
    for triple in MACOS.into_iter().chain([MINGW, MSVC]) {
        let module = text::parse("the test", &aligned(1)).unwrap();
        let error = compile_to_assembly(&module, &options(triple)).unwrap_err().to_string();
        assert!(error.contains("writing assembly is not supported for"), "{error}");
    }
}

#[test]
fn a_module_for_one_system_is_refused_for_another() {
    let source = |triple| format!("triple \"{triple}\"");
    limit(MINGW, source, [MINGW, "x86_64-linux-gnu"], "was made for `x86_64-linux-gnu`");
}

#[test]
fn only_linux_has_guarded_calls() {
    let source = |body| format!("function @f() {{\n{body}\nb:\nreturn\n}}");
    let guarded = "try a, b [personality @f, cleanup]\na:\ncall @f() [guarded]\nreturn";
    for triple in MACOS.into_iter().chain([MINGW, MSVC]) {
        limit(
            triple,
            source,
            ["resume @f", guarded],
            "in @f: `try` is not supported on this target",
        );
    }
}
