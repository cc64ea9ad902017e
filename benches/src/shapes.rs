//! Modules of extreme shapes, on which a compiler's cost tends to outgrow its input.
//!
//! Each is made with the public builder, and the IR grows in proportion to the size that is asked for.
//! Everything depends on parameters, memory or imports, so that the optimiser can fold little of it.

use anyhow::Result;
use planish::{
    Access, Data, Function, FunctionBuilder, Linkage, Module, Signature, TrapCode, Type, Value,
    Variable,
};

/// A family of modules, one for each size.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Its name in tables and on the command line.
    pub name: &'static str,
    /// Its full size, in whatever it has many of.
    pub full_size: usize,
    fill: fn(&Module, usize) -> Result<()>,
}

impl Shape {
    /// Each that is measured.
    pub const ALL: [Shape; 9] = [
        Shape { name: "block", full_size: 100_000, fill: huge_block },
        Shape { name: "blocks", full_size: 100_000, fill: many_blocks },
        Shape { name: "switch", full_size: 10_000, fill: wide_switch },
        Shape { name: "loops", full_size: 5_000, fill: loop_nest },
        Shape { name: "chains", full_size: 100_000, fill: dependency_chains },
        Shape { name: "live-blocks", full_size: 10_000, fill: live_across_blocks },
        Shape { name: "live-calls", full_size: 10_000, fill: live_across_calls },
        Shape { name: "functions", full_size: 100_000, fill: tiny_functions },
        Shape { name: "initialiser", full_size: 100_000_000, fill: large_initialiser },
    ];

    /// Builds and verifies the module of a size.
    pub fn build(self, size: usize) -> Result<Module> {
        let module = Module::new();
        (self.fill)(&module, size)?;
        Ok(module)
    }
}

/// One block of statements, each of which loads, computes and then stores or calls.
fn huge_block(module: &Module, statements: usize) -> Result<()> {
    const WINDOW: usize = 24;
    let Start { mut body, memory, seed, opaque } = Start::new(module)?;
    let mut recent = [seed; WINDOW];
    for index in 0..statements {
        let source = cell(&mut body, memory, scatter(index) % statements);
        let loaded = body.load(Type::I64, source);
        let product = body.mul(loaded, recent[scatter(index) % WINDOW]);
        let mut result = body.xor(product, recent[index % WINDOW]);
        if index % 256 == 255 {
            result = body.call(opaque, &[result]);
        } else {
            let target = cell(&mut body, memory, index);
            body.store(target, result);
        }
        recent[index % WINDOW] = result;
    }
    return_digest(body, &recent)
}

/// A row of `if` and `else` that assign variables. Some jump back, and some leave by a shared exit.
fn many_blocks(module: &Module, blocks: usize) -> Result<()> {
    const VARIABLES: usize = 8;
    let Start { mut body, memory, seed, opaque } = Start::new(module)?;
    let variables = [(); VARIABLES].map(|()| body.variable(seed));
    let (exit, mut joins) = (body.add_block(), Vec::new());
    for index in 0..blocks / 3 {
        let [then, otherwise, join] = [(); 3].map(|()| body.add_block());
        let [tested, first, second] = [0, 3, 5].map(|n| variables[(index + n) % VARIABLES]);
        let (address, limit) = (cell(&mut body, memory, index), body.get(tested));
        let loaded = body.load(Type::I64, address);
        let is_less = body.slt(loaded, limit);
        body.branch(is_less, then, otherwise);

        body.switch_to(then);
        let sum = add_to(&mut body, first, loaded);
        body.store(address, sum);
        body.jump(join);

        body.switch_to(otherwise);
        let answer = body.call(opaque, &[loaded]);
        add_to(&mut body, second, answer);
        match index % 16 {
            7 | 15 => {
                let is_equal = body.eq(answer, limit);
                body.branch(is_equal, if index % 16 == 7 { joins[index - 5] } else { exit }, join);
            }
            _ => body.jump(join),
        }
        body.switch_to(*joins.push_mut(join));
    }
    body.jump(exit);
    body.switch_to(exit);
    let results = variables.map(|variable| body.get(variable));
    return_digest(body, &results)
}

/// An interpreter's loop, whose cases all differ. Half of them are dense, and half are sparse.
fn wide_switch(module: &Module, ways: usize) -> Result<()> {
    const REGISTERS: usize = 8;
    let Start { mut body, memory, seed, opaque } = Start::new(module)?;
    let registers = [(); REGISTERS].map(|()| body.variable(seed));
    let (counter, one) = (body.variable(seed), body.int(Type::I64, 1));
    let (dispatch, exit) = (body.add_block(), body.add_block());
    body.jump(dispatch);

    body.switch_to(dispatch);
    let position = add_to(&mut body, counter, one);
    let address = body.element(Type::I64, memory, position);
    let opcode = body.load(Type::I64, address);
    let key = |way: usize| if way < ways / 2 { way } else { 1000 * way + scatter(way) % 1000 };
    let cases: Vec<_> = (0..ways).map(|way| (key(way) as i64, body.add_block())).collect();
    body.switch(opcode, &cases, exit);

    for (way, &(_, block)) in cases.iter().enumerate() {
        body.switch_to(block);
        let (operand, factor) = (body.get(registers[way % REGISTERS]), odd(&mut body, way));
        let mut result = body.mul(operand, factor);
        if way % 8 == 7 {
            result = body.call(opaque, &[result]);
        }
        add_to(&mut body, registers[scatter(way) % REGISTERS], result);
        body.jump(dispatch);
    }
    body.switch_to(exit);
    let results = registers.map(|register| body.get(register));
    return_digest(body, &results)
}

/// Counted loops, each inside the last. Every counter and bound lives through all the loops within,
/// and each loop computes something that is the same on all turns of all of them.
fn loop_nest(module: &Module, depth: usize) -> Result<()> {
    let Start { mut body, memory, seed, .. } = Start::new(module)?;
    let (total, zero, one) = (body.variable(seed), body.int(Type::I64, 0), body.int(Type::I64, 1));
    let mut open = Vec::new();
    for level in 0..depth {
        let [test, inside, after] = [(); 3].map(|()| body.add_block());
        let address = cell(&mut body, memory, level);
        let (counter, bound) = (body.variable(zero), body.load(Type::I64, address));
        body.jump(test);

        body.switch_to(test);
        let turn = body.get(counter);
        let goes_on = body.slt(turn, bound);
        body.branch(goes_on, inside, after);

        body.switch_to(inside);
        let factor = odd(&mut body, level);
        let invariant = body.mul(seed, factor);
        let term = body.xor(invariant, turn);
        let sum = add_to(&mut body, total, term);
        let target = body.element(Type::I64, memory, turn);
        body.store(target, sum);
        open.push((counter, test, after));
    }
    for (counter, test, after) in open.into_iter().rev() {
        add_to(&mut body, counter, one);
        body.jump(test);
        body.switch_to(after);
    }
    let result = body.get(total);
    return_digest(body, &[result])
}

/// Chains of arithmetic, of selects, of offsets and of checked loads, in which each link needs the
/// last. Only one side of the final branch uses them, which invites moving them there.
fn dependency_chains(module: &Module, links: usize) -> Result<()> {
    let Start { mut body, memory, seed, .. } = Start::new(module)?;
    let mut node = memory;
    for _ in 0..links {
        let checked = body.nilcheck(node, TrapCode::NIL);
        node = body.load(Type::PTR, checked);
    }
    let mut number = seed;
    for link in 0..links {
        let constant = odd(&mut body, link);
        number = match link % 4 {
            0 => body.mul(number, constant),
            1 => body.xor(number, seed),
            2 => body.add(number, constant),
            _ => body.rotl(number, seed),
        };
    }
    for link in 0..links {
        let constant = odd(&mut body, link);
        let is_less = body.ult(number, constant);
        number = body.select(is_less, seed, number);
    }
    for link in 0..links {
        node = body.element(Type::I8, node, if link % 2 == 0 { seed } else { number });
    }
    let (uses, skips, zero) = (body.add_block(), body.add_block(), body.int(Type::I64, 0));
    let is_negative = body.slt(seed, zero);
    body.branch(is_negative, uses, skips);

    body.switch_to(skips);
    body.ret(&[seed]);

    body.switch_to(uses);
    let loaded = body.load(Type::I64, node);
    return_digest(body, &[loaded])
}

/// Values that are all live across as many `if`s, each of which uses two.
fn live_across_blocks(module: &Module, count: usize) -> Result<()> {
    let Start { mut body, memory, .. } = Start::new(module)?;
    let values = volatile_loads(&mut body, memory, count);
    for index in 0..count {
        let (then, join) = (body.add_block(), body.add_block());
        let address = cell(&mut body, memory, index);
        let loaded = body.load(Type::I64, address);
        let is_less = body.slt(loaded, values[index]);
        body.branch(is_less, then, join);

        body.switch_to(then);
        body.store(address, values[scatter(index) % count]);
        body.jump(join);
        body.switch_to(join);
    }
    return_digest(body, &values)
}

/// Values that are all live across as many calls, each of which uses one.
fn live_across_calls(module: &Module, count: usize) -> Result<()> {
    let Start { mut body, memory, mut seed, opaque } = Start::new(module)?;
    let mut values = volatile_loads(&mut body, memory, count);
    for index in 0..count {
        let argument = body.add(seed, values[scatter(index) % count]);
        seed = body.call(opaque, &[argument]);
    }
    values.push(seed);
    return_digest(body, &values)
}

/// Internal leaves, and exported functions that call a leaf and the function before, so that the call
/// graph is as deep as it is large.
fn tiny_functions(module: &Module, count: usize) -> Result<()> {
    let signature = Signature::new(&[Type::I64], &[Type::I64]);
    let mut previous = module.declare_function("opaque", &signature, Linkage::External)?;
    for index in 0..count / 2 {
        let leaf =
            module.declare_function(&format!("leaf{index}"), &signature, Linkage::Internal)?;
        let mut body = module.build(leaf)?;
        let (x, factor) = (body.param(0), odd(&mut body, index));
        let product = body.mul(x, factor);
        return_digest(body, &[product])?;

        let step =
            module.declare_function(&format!("step{index}"), &signature, Linkage::External)?;
        let mut body = module.build(step)?;
        let x = body.param(0);
        let results = [leaf, previous].map(|callee| body.call(callee, &[x]));
        return_digest(body, &results)?;
        previous = step;
    }
    Ok(())
}

/// One table of records, each of which is the address of another and then bytes with no pattern.
fn large_initialiser(module: &Module, bytes: usize) -> Result<()> {
    const RECORD: usize = 1000;
    let table = module.declare_global("table", Linkage::External)?;
    let (records, mut data) = (bytes / RECORD, Data::constant());
    for record in 0..records {
        let words = (2..RECORD / 4).map(|word| scatter(record * RECORD + word) as u32);
        let payload: Vec<[u8; 4]> = words.map(u32::to_le_bytes).collect();
        let next = scatter(record) % records * RECORD;
        data = data.address(table, next as i64).bytes(payload.into_flattened());
    }
    Ok(module.define_global(table, data)?)
}

/// The start of `shape(memory: ptr, seed: i64) -> i64`.
struct Start<'m> {
    body: FunctionBuilder<'m>,
    memory: Value,
    seed: Value,
    /// An import from `i64` to `i64`.
    opaque: Function,
}

impl Start<'_> {
    fn new(module: &Module) -> Result<Start<'_>> {
        let declare = |name, params: &[Type]| {
            module.declare_function(name, &Signature::new(params, &[Type::I64]), Linkage::External)
        };
        let opaque = declare("opaque", &[Type::I64])?;
        let mut body = module.build(declare("shape", &[Type::PTR, Type::I64])?)?;
        Ok(Start { memory: body.param(0), seed: body.param(1), body, opaque })
    }
}

/// Ends a function by returning something that depends on all of `values`.
fn return_digest(mut body: FunctionBuilder, values: &[Value]) -> Result<()> {
    let mut digest = values[0];
    for (index, &value) in values.iter().enumerate().skip(1) {
        digest = if index % 2 == 0 { body.xor(digest, value) } else { body.mul(digest, value) };
    }
    body.ret(&[digest]);
    Ok(body.finish()?)
}

/// Values that can be neither moved nor made again.
fn volatile_loads(body: &mut FunctionBuilder, memory: Value, count: usize) -> Vec<Value> {
    (0..count).map(|_| body.load_with(Type::I64, memory, Access::new().volatile())).collect()
}

fn cell(body: &mut FunctionBuilder, memory: Value, index: usize) -> Value {
    let bytes = body.int(Type::I64, 8 * index as i64);
    body.element(Type::I8, memory, bytes)
}

fn add_to(body: &mut FunctionBuilder, variable: Variable, term: Value) -> Value {
    let old = body.get(variable);
    let sum = body.add(old, term);
    body.set(variable, sum);
    sum
}

/// An odd constant that differs from one index to the next.
fn odd(body: &mut FunctionBuilder, index: usize) -> Value {
    body.int(Type::I64, (scatter(index) >> 2) as i64 | 1)
}

/// Thirty-two bits that seem to have nothing to do with `index`.
fn scatter(index: usize) -> usize {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let spread = (index as u64 + 1).wrapping_mul(GOLDEN_RATIO);
    ((spread ^ spread >> 29).wrapping_mul(GOLDEN_RATIO) >> 32) as usize
}
