//! `planish cc` as make, CMake and configure scripts use it.

use crate::build::{c_file, check_same};
use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;
use planish_corpus::{Machine, Program, Tool, output_of, test_needing};
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

const MAKE: Tool = Tool::new("make", "make");
const CMAKE: Tool = Tool::new("cmake", "cmake");
const AUTOCONF: Tool = Tool::new("autoconf", "autoconf");
const CXX: Tool = Tool::new("g++", "g++");

const FILES: [(&str, &str); 4] = [
    ("twice.h", "int twice(int);\nextern _Thread_local int calls;\n"),
    (
        "twice.c",
        "#include \"twice.h\"\n_Thread_local int calls;\nint twice(int x) { calls++; return 2 * x; }\n",
    ),
    (
        "main.c",
        r#"#include <stdio.h>
        #include "twice.h"
        int main(void) { int x = twice(21); printf("%d %d\n", x, calls); }"#,
    ),
    ("wrong.c", "int f(void) { return undeclared; }\n"),
];

type Test = fn(&Project) -> Result<()>;
type BoxedTest = Box<dyn Fn(&Project) -> Result<()> + Send>;

pub fn tests(machine: Machine) -> Vec<Trial> {
    let trial = |name: &str, tools: &[Tool], test: BoxedTest| {
        let tools = machine.tools().chain([Tool::CLANG]).chain(tools.iter().copied());
        test_needing(format!("{}::cc::{name}", machine.name), tools, move || {
            let project = Project::new()?;
            test(&project)?;
            ensure!(fs::read_dir(project.scratch.path())?.count() == 0, "temporary files are left");
            Ok(())
        })
    };
    let on_host: [(&str, &[Tool], Test); 9] = [
        ("outputs", &[], outputs),
        ("dependencies", &[], dependencies),
        ("inputs", &[], inputs),
        ("options", &[Tool::OBJDUMP], options),
        ("failures", &[], failures),
        ("coroutines", &[CXX], coroutines),
        ("bzip2", &[MAKE], bzip2),
        ("cmake", &[MAKE, CMAKE, CXX], cmake),
        ("configure", &[AUTOCONF], configure),
    ];
    let on_host = on_host.into_iter().filter(|_| machine.is_host());
    let target = trial("target", &[], Box::new(move |project| target(project, machine)));
    on_host.map(|(name, tools, test)| trial(name, tools, Box::new(test))).chain([target]).collect()
}

/// A directory with [`FILES`], in which the shell finds `planish`.
struct Project {
    directory: TempDir,
    scratch: TempDir,
}

impl Project {
    fn new() -> Result<Project> {
        let project = Project { directory: TempDir::new()?, scratch: TempDir::new()? };
        FILES.iter().try_for_each(|(name, text)| project.write(name, text))?;
        Ok(project)
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.directory.path().join(name), text)?)
    }

    fn has(&self, name: &str) -> bool {
        self.directory.path().join(name).exists()
    }

    fn shell(&self, script: &str) -> Result<Command> {
        let ours = Path::new(env!("CARGO_BIN_EXE_planish")).parent().context("no directory")?;
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(self.directory.path());
        shell.env("PATH", format!("{}:{}", ours.display(), std::env::var("PATH")?));
        shell.env("PLANISH_CLANG", Tool::CLANG.program).env("TMPDIR", self.scratch.path());
        Ok(shell)
    }

    fn run(&self, script: &str) -> Result<String> {
        output_of(&mut self.shell(script)?)
    }

    fn prints(&self, script: &str, expected: &str) -> Result<()> {
        check_same(expected, &self.run(script)?).context(script.to_owned())
    }

    fn mentions(&self, script: &str, expected: &str) -> Result<()> {
        let printed = self.run(script)?;
        ensure!(printed.contains(expected), "`{script}` does not print `{expected}`:\n{printed}");
        Ok(())
    }

    fn fails(&self, script: &str, expected: &str) -> Result<()> {
        let output = self.shell(script)?.output()?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        let is_right = output.status.code() == Some(1) && complaint.contains(expected);
        ensure!(is_right, "`{script}` ends with {}:\n{complaint}", output.status);
        Ok(())
    }

    /// LLVM's back end signs all that it writes.
    fn is_by_planish(&self, name: &str) -> Result<()> {
        let bytes = fs::read(self.directory.path().join(name)).context(name.to_owned())?;
        ensure!(!String::from_utf8_lossy(&bytes).contains("clang version"), "LLVM wrote {name}");
        Ok(())
    }
}

fn outputs(project: &Project) -> Result<()> {
    project.prints("planish cc main.c twice.c; ./a.out", "42 1\n")?;
    ensure!(!project.has("main.o"));
    project
        .prints("planish cc -O2 -c main.c twice.c; planish cc *.o -o linked; ./linked", "42 1\n")?;
    project
        .prints("planish cc -g -S twice.c; planish cc main.c twice.s -otext; ./text", "42 1\n")?;
    project.prints(
        "planish cc -fPIC -shared twice.c -o libtwice.so
        planish cc main.c -L. -ltwice -Wl,-rpath,'$ORIGIN' -o shared; ./shared",
        "42 1\n",
    )?;
    project.mentions("planish cc -S twice.c -o -", "twice:")?;
    project.mentions("planish cc -E twice.c", "int twice(int);")?;
    project.run("planish cc -c twice.c -o /dev/null; planish cc -O2 -flto -c twice.c -o lto.o")?;
    ["a.out", "main.o", "twice.s", "libtwice.so", "lto.o"]
        .into_iter()
        .try_for_each(|name| project.is_by_planish(name))?;
    project.mentions("planish cc --version", "clang version")?;
    project.mentions("planish cc -print-search-dirs", "libraries: =")?;
    project.mentions("planish cc -v main.c twice.c 2>&1", "\"-lc\"")
}

fn dependencies(project: &Project) -> Result<()> {
    project.run("mkdir out")?;
    project.prints("planish cc -MMD -c twice.c; cat twice.d", "twice.o: twice.c twice.h\n")?;
    project.prints(
        "planish cc -MMD -c twice.c -o out/x.o; cat out/x.d",
        "out/x.o: twice.c twice.h\n",
    )?;
    project.prints(
        "planish cc -MMD -MT all -MF list -c twice.c; cat list",
        "all: twice.c twice.h\n",
    )?;
    project.prints("planish cc -MMD -MF - -c twice.c", "twice.o: twice.c twice.h\n")?;
    project.mentions("planish cc -MD -c main.c; cat main.d", "stdio.h")?;
    project.prints("planish cc -MM main.c", "main.o: main.c twice.h\n")
}

fn inputs(project: &Project) -> Result<()> {
    project.prints("planish cc -x c - -x none twice.c < main.c; ./a.out", "42 1\n")?;
    project.write("words", "-c twice.c -o 'two words.o'")?;
    project.prints("planish cc @words; planish cc main.c two*.o -o words; ./words", "42 1\n")?;
    project.is_by_planish("two words.o")?;

    project.write("text.S", ".data\n.globl text\ntext: .asciz TEXT\n.section .note.GNU-stack")?;
    project.write(
        "show.c",
        "int puts(const char *); extern char text[]; int main() { puts(text); }",
    )?;
    let define = r#"'-DTEXT="a \"$b\" \\"'"#;
    project.prints(&format!("planish cc {define} show.c text.S; ./a.out"), "a \"$b\" \\\n")?;
    project.run(
        "name=$(printf 'a\\n \"\\377.o'); planish cc -c twice.c -o \"$name\"; test -s \"$name\"",
    )?;
    Ok(())
}

fn options(project: &Project) -> Result<()> {
    let code = |flags: &str| {
        let objdump = Tool::OBJDUMP.program;
        project.run(&format!("planish cc {flags} -c count.c; {objdump} -dh count.o"))
    };
    project.write(
        "count.c",
        "static int ones(unsigned x) { return __builtin_popcount(x); }
        int count(unsigned x) { return ones(x); }",
    )?;
    ensure!(code("")?.contains("<ones>") && !code("-O3")?.contains("<ones>"));
    ensure!(code("-O2 -O0")?.contains("<ones>") && !code("-O1 -fllvm-passes")?.contains("<ones>"));
    ensure!(code("-g")?.contains(".debug_line") && !code("-g -g0")?.contains(".debug_line"));
    ensure!(code("-ffunction-sections")?.contains(".text.count"));
    if cfg!(target_arch = "x86_64") {
        ensure!(
            code("-march=haswell")?.contains("popcnt") && !code("-march=core2")?.contains("popcnt")
        );
    }
    Ok(())
}

fn failures(project: &Project) -> Result<()> {
    project.fails("touch wrong.o; planish cc -c wrong.c twice.c", "undeclared identifier")?;
    ensure!(!project.has("wrong.o") && project.has("twice.o"));
    project.fails("planish cc wrong.c main.c twice.c", "undeclared identifier")?;
    project.fails("planish cc main.c", "undefined reference")?;
    ensure!(!project.has("a.out"));
    project.fails("planish cc -c absent.c main.c", "no such file")?;
    project.fails("planish cc -c --no-such-option main.c", "--no-such-option")?;
    project.fails("planish cc -c main.c -o absent/main.o", "cannot write")?;
    project.fails("planish cc", "no input files")?;
    project.fails("planish cc -pg -c main.c", "`-pg` is not supported")?;
    project.fails("planish cc --target=i686-linux-gnu -c twice.c", "is not supported")?;
    project.fails("PLANISH_CLANG=./absent planish cc -c main.c", "cannot run")?;
    project.write("far.c", "int f(int __attribute__((address_space(9))) *p) { return *p; }")?;
    project.fails("planish cc -c far.c", "far.c (as LLVM IR):")?;
    ensure!(!project.has("main.o") && !project.has("far.o"));
    project.mentions("planish cc -c twice.c -lm 2>&1", "warning: -lm: 'linker' input unused")
}

fn coroutines(project: &Project) -> Result<()> {
    project.write(
        "task.cpp",
        r#"#include <coroutine>
        #include <cstdio>
        struct Task : std::coroutine_handle<> {
          struct promise_type {
            Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
            std::suspend_never initial_suspend() { return {}; }
            std::suspend_never final_suspend() noexcept { return {}; }
            void return_void() {}
            void unhandled_exception() {}
          };
        };
        Task count() { for (int i = 0; i < 2; i++) { printf("%d ", i); co_await std::suspend_always(); } }
        int main() { Task task = count(); printf("and "); task(); task(); }"#,
    )?;
    project.prints("planish c++ -std=c++20 -O2 -fno-exceptions task.cpp; ./a.out", "0 and 1 ")
}

fn target(project: &Project, machine: Machine) -> Result<()> {
    project.run(&format!("planish cc --target={} -O2 main.c twice.c", machine.triple))?;
    project.is_by_planish("a.out")?;
    let program = project.directory.path().join("a.out");
    check_same("42 1\n", &machine.run(&program)?)?;

    // These need a library, or a clang, that the other C programs do without.
    let mut cc =
        project.shell(&format!("planish cc --target={} -w -O2 \"$0\" -latomic", machine.triple))?;
    output_of(cc.arg(c_file("compiler/widest.c")))?;
    // QEMU 7.2 never completes a store-conditional of 128 bits for it, whichever compiler's.
    if machine.name == "powerpc64le" {
        return project.is_by_planish("a.out");
    }
    let arithmetic =
        if machine.name == "x86_64" { "717897987691852588770249 0 159 5.15e+47\n" } else { "" };
    check_same(&format!("2 5 0 1 7\n{arithmetic}"), &machine.run(&program)?)
}

/// The default goal ends with the self-test, which compares what the program packs and unpacks.
fn bzip2(project: &Project) -> Result<()> {
    let mut make = project.shell("cp -r \"$0\" bzip2; cd bzip2; make CC='planish cc'")?;
    let printed = output_of(make.arg(Program::BZIP2.directory()?))?;
    ensure!(printed.contains("cmp sample3.tst sample3.ref"), "{printed}");
    project.is_by_planish("bzip2/bzip2")
}

fn cmake(project: &Project) -> Result<()> {
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.13)
        project(sample C CXX)
        message(STATUS \"found ${CMAKE_SIZEOF_VOID_P} ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES}\")
        add_library(twice SHARED twice.c)
        add_executable(main main.c early.cpp)
        target_link_libraries(main twice)",
    )?;
    project.write("early.cpp", "#include <cstdio>\nint early = printf(\"%d \", *new int(7));")?;
    project.mentions(
        "CC='planish cc' CXX='planish c++' cmake -B out -DCMAKE_BUILD_TYPE=RelWithDebInfo",
        "found 8 stdc++;",
    )?;
    project.prints("make -C out >&2; out/main", "7 42 1\n")?;
    project.is_by_planish("out/main")?;
    let rebuilt = project.run("touch twice.h; make -C out")?;
    ensure!(rebuilt.contains("main.c.o") && !rebuilt.contains("early.cpp.o"), "{rebuilt}");
    Ok(())
}

fn configure(project: &Project) -> Result<()> {
    project.write(
        "configure.ac",
        "AC_INIT([sample], [1])
AC_PROG_CC
AC_PROG_CPP
AC_CHECK_FUNCS([qsort no_such_function])
AC_CHECK_HEADERS([no_such_header.h])
AC_SEARCH_LIBS([cbrt], [no_such_library m])
AC_CHECK_SIZEOF([long])
AC_CONFIG_FILES([found])
AC_OUTPUT",
    )?;
    project.write("found.in", "@CFLAGS@ @CPP@ @LIBS@ @OBJEXT@ @DEFS@")?;
    let found_by = |cc| project.run(&format!("./configure CC='{cc}' >&2; sed 's/{cc}/CC/' found"));
    project.run("autoconf")?;
    let found = found_by("planish cc")?;
    ensure!(found.contains("-DHAVE_QSORT=1") && found.contains("-DSIZEOF_LONG=8"), "{found}");
    check_same(&found_by(Tool::CLANG.program)?, &found)
}
