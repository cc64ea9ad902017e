//! The construct programs and Lua, built for Windows and for macOS, print what the builds of those
//! systems' compilers print. The first run under Wine, and the second in a loader on Linux.

mod macos;
mod windows;

use crate::build::{
    Checks, Setting, check_same, clang_output, exhaustive_unless, planish_output, single,
};
use crate::constructs::programs;
use anyhow::Result;
use libtest_mimic::Trial;
use planish::{Options, Target, text};
use planish_corpus::{Form, FrontEnd, Machine, Program, System, test_needing};
use std::fs;
use std::path::Path;

pub fn tests(machine: Machine) -> Result<Vec<Trial>> {
    let front_end = FrontEnd::new(machine);
    let cases = [
        (Form::Raw, Setting::unchecked(0)),
        (Form::Vectorised, Setting::unchecked(2)),
        (Form::Raw, Setting::checked(1, Checks::Faulting)),
    ];
    let mut tests = match machine.system {
        System::Windows => windows::tests(),
        _ => macos::tests(machine),
    };
    let name = format!("{}::merging", machine.name);
    tests.push(test_needing(name, machine.tools(), move || merging(machine)));
    for (form, setting) in cases {
        let name = |program: &str| format!("{}::{program}::{form}::{setting}", machine.name);
        for file in programs()? {
            let name =
                name(&format!("constructs::{}", file.file_stem().unwrap_or_default().display()));
            let test = test_needing(name, front_end.tools(), move || {
                construct(&file, front_end, form, setting)
            });
            tests.push(exhaustive_unless(form == Form::Vectorised, test));
        }
        let test = test_needing(name("programs::lua"), front_end.tools(), move || {
            lua(front_end, form, setting)
        });
        let is_default = form == Form::Vectorised && machine.system == System::Windows;
        tests.push(exhaustive_unless(is_default, test));
    }
    Ok(tests)
}

fn construct(file: &Path, front_end: FrontEnd, form: Form, setting: Setting) -> Result<()> {
    let (machine, mut sources, peer) =
        (front_end.machine, single(file.into()), file.with_extension("peer.c"));
    // MinGW's `sqrt` rounds twice. With this flag neither compiler calls it.
    sources.flags.extend((machine.system == System::Windows).then(|| "-fno-math-errno".into()));
    let peers = |machine: Machine| match peer.exists() {
        // GCC for Windows emulates thread-local data, in a way that no other compiler shares.
        true if file.ends_with("thread_locals.c") => {
            FrontEnd::new(machine).reference_objects(&single(peer.clone()))
        }
        true => Ok(vec![machine.object_of(&peer)?]),
        false => Ok(Vec::new()),
    };
    let expected = match (machine.system, file.file_stem().and_then(|stem| stem.to_str())) {
        // As on Linux, the calls are judged by the compiler that they must agree with.
        (System::Windows, Some("calls")) => {
            machine.link_and_run(&[vec![machine.object_of(file)?], peers(machine)?].concat())?
        }
        // The unwinder of Linux cannot read the compact tables that clang writes for most frames.
        (System::MacOs, Some("unwinding")) => {
            clang_output(Machine::host()?, &sources, &peers(Machine::host()?)?)?
        }
        _ => clang_output(machine, &sources, &peers(machine)?)?,
    };
    check_same(&expected, &planish_output(front_end, form, setting, &sources, &peers(machine)?)?)
}

fn lua(front_end: FrontEnd, form: Form, setting: Setting) -> Result<()> {
    let mut sources = Program::LUA.sources()?;
    let expected = clang_output(Machine::host()?, &sources, &[])?;
    if front_end.machine.system == System::Windows {
        sources.flags.retain(|flag| flag != "-DLUA_USE_POSIX");
    }
    check_same(&expected, &planish_output(front_end, form, setting, &sources, &[])?)
}

/// Two objects define the same `odr` symbols. One of each survives, and the tables still link.
fn merging(machine: Machine) -> Result<()> {
    let shared = "data @count [odr, mutable, align 4] = zeros 4
        function @next() -> i32 [odr, inline never] {
            old = load.i32 @count
            is_negative = slt old, 0
            trap_if is_negative, bounds
            new = add old, 1
            store @count, new
            return new
        }";
    let other = "function @other() -> ptr {\n n = call @next()\n return @next\n}";
    let main = r#"import @other() -> ptr
        import @printf(ptr, ...) -> i32
        data @format [private] = "%d %d\0"
        function @main() -> i32 {
            theirs = call @other()
            is_same = eq theirs, @next
            same = zext.i32 is_same
            n = call @next()
            call @printf(@format, same, n)
            return 0
        }"#;
    let (directory, options) = (tempfile::tempdir()?, Options::new(Target::parse(machine.triple)?));
    let objects = ["other.o", "main.o"].map(|name| directory.path().join(name));
    for (own, object) in [other, main].into_iter().zip(&objects) {
        let source = format!("{shared}\n{own}");
        let module = text::parse("the module", &source)?;
        fs::write(object, planish::compile(&module, &options)?)?;
    }
    check_same("1 2", &machine.link_and_run(&objects)?)
}
