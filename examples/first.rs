//! Writes `first.o`, a program that prints some factorials. Link it with `cc first.o -o first`.

use planish::{Linkage, Module, Options, Signature, Target, Type};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let module = Module::new();
    let signature = Signature::new(&[Type::PTR], &[Type::I32]).variadic();
    let printf = module.declare_function("printf", &signature, Linkage::External)?;
    let signature = Signature::new(&[], &[Type::I32]);
    let main = module.declare_function("main", &signature, Linkage::External)?;

    let mut body = module.build(main)?;
    let (one, last) = (body.int(Type::I32, 1), body.int(Type::I32, 10));
    let (counter, product) = (body.variable(one), body.variable(one));
    let (step, done) = (body.add_block(), body.add_block());
    body.jump(step);

    body.switch_to(step);
    let (n, so_far) = (body.get(counter), body.get(product));
    let (factorial, next) = (body.mul(so_far, n), body.add(n, one));
    let format = body.address(module.string("%d! = %d\n"));
    body.call(printf, &[format, n, factorial]);
    body.set(product, factorial);
    body.set(counter, next);
    let goes_on = body.slt(n, last);
    body.branch(goes_on, step, done);

    body.switch_to(done);
    let status = body.int(Type::I32, 0);
    body.ret(&[status]);
    body.finish()?;

    let object = planish::compile(&module, &Options::new(Target::host()?))?;
    Ok(std::fs::write("first.o", object)?)
}
