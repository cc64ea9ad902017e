//! A symbol, a section or a source file keeps its name whatever that holds, in an object and through
//! the assembler. Only assembly may refuse one, and then by name.

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;
use planish::{
    Attributes, Data, Linkage, Module, Options, Position, Signature, Target, ThreadModel, TrapCode,
    Type,
};
use planish_corpus::{Machine, output_of, test_needing};
use std::fs;

/// What an assembler could take for the end of a name, a comment, a register, a number or an operator.
#[rustfmt::skip]
const NAMES: [&str; 29] = [
    "two words", "a#b", "a//b", "/*a", "a@plt", "a@b", "%rax", "$1", "1f", "a-b", "a+1", "(a)", "[a]",
    "a:", "a=b", "'a", "größe", "x0", "a{b}", "*a", "a|b", "-",
    "a\n.byte 0", "a\"; nop; \"", "a\\", "a\tb", "a,b", "a;b", ".L0",
];

pub fn tests(machine: Machine) -> Vec<Trial> {
    let test = |(form, is_assembly)| {
        test_needing(format!("{}::names::{form}", machine.name), machine.tools(), move || {
            check(machine, is_assembly)
        })
    };
    [("object", false), ("assembly", true)].map(test).into()
}

fn check(machine: Machine, is_assembly: bool) -> Result<()> {
    let options = Options::new(Target::parse(machine.triple)?).debug_info(!is_assembly);
    let directory = tempfile::tempdir()?;
    let [text, object] = ["names.s", "names.o"].map(|name| directory.path().join(name));
    let compile = |module: &Module| -> Result<Vec<u8>> {
        if is_assembly {
            fs::write(&text, planish::compile_to_assembly(module, &options)?)?;
            output_of(
                machine
                    .cc()
                    .command()
                    .args(["-Wa,--fatal-warnings", "-c", "-o"])
                    .args([&object, &text]),
            )?;
        } else {
            fs::write(&object, planish::compile(module, &options)?)?;
        }
        Ok(fs::read(&object)?)
    };
    for role in
        [Role::Function, Role::Global, Role::ThreadLocal, Role::Internal, Role::Section, Role::File]
    {
        let may_be_refused = is_assembly && !matches!(role, Role::Internal | Role::File);
        let is_refused = |name: &&str| {
            let outcome = module_with(&[name], role)
                .map(|module| planish::compile_to_assembly(&module, &options));
            may_be_refused
                && matches!(outcome, Ok(Err(error)) if error.to_string().contains("cannot be written in assembly"))
        };
        let names: Vec<_> = NAMES.into_iter().filter(|name| !is_refused(name)).collect();
        ensure!(
            2 * names.len() > NAMES.len(),
            "of the names of a {role:?}, only {names:?} are accepted"
        );
        let bytes = compile(&module_with(&names, role)?).with_context(|| format!("{role:?}"))?;
        for name in names.iter().filter(|_| !is_assembly || role != Role::Internal) {
            let is_kept =
                bytes.split(|&byte| byte == 0).any(|each| each.ends_with(name.as_bytes()));
            ensure!(is_kept, "the {role:?} {name:?} is not in the object");
        }
        machine.link_and_run(std::slice::from_ref(&object)).with_context(|| format!("{role:?}"))?;
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Function,
    Global,
    ThreadLocal,
    Internal,
    Section,
    File,
}

/// A program that traps unless it finds each of its parts. Those of one role have the names.
fn module_with(names: &[&str], role: Role) -> Result<Module> {
    let (module, signature, external) =
        (Module::new(), Signature::new(&[], &[Type::I32]), Attributes::new(Linkage::External));
    let mut main =
        module.build(module.declare_function("main", &signature, external.clone())?)?;
    for (number, &name) in (1i32..).zip(names) {
        let (plain, attributes) = (format!("plain{number}"), external.clone());
        let (symbol, attributes) = match role {
            Role::Function | Role::Global => (name, attributes),
            Role::ThreadLocal => (name, attributes.thread_local(ThreadModel::GeneralDynamic)),
            Role::Internal => (name, Linkage::Internal.into()),
            Role::Section => (&*plain, attributes.section(name)),
            Role::File => (&*plain, attributes),
        };
        main.set_position(Position::new(
            module.add_file(if role == Role::File { name } else { "plain" }),
            1,
            1,
        ));
        let found = if role == Role::Function {
            let function = module.declare_function(symbol, &signature, attributes)?;
            let mut body = module.build(function)?;
            let result = body.int(Type::I32, number);
            body.ret(&[result]);
            body.finish()?;
            main.call(function, &[])
        } else {
            let global = module.declare_global(symbol, attributes)?;
            module.define_global(global, Data::mutable().bytes(number.to_le_bytes()))?;
            let address = main.address(global);
            main.load(Type::I32, address)
        };
        let expected = main.int(Type::I32, number);
        let is_wrong = main.ne(found, expected);
        main.trap_if(is_wrong, TrapCode::ABORT);
    }
    let status = main.int(Type::I32, 0);
    main.ret(&[status]);
    main.finish()?;
    Ok(module)
}
