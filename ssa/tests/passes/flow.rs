//! Generates whole programs: a random flow graph, irreducible as often as not, filled with
//! statements. Every program ends, and does nothing undefined, though it may trap.

use crate::random::Random;
use crate::statements::{Generator, OBJECT_SIZE, Pool, Theme, World};
use cranelift_entity::EntityRef;
use planish_ssa::analysis::{Dominators, FlowGraph};
use planish_ssa::*;

/// `@main` passes `@f` arguments that depend on `argc`, and prints the result and the data.
const PRELUDE: &str = r#"
version 1
type t0 = {i8, i16}
type t1 = {i32, t0, i128}
import @printf(ptr, ...) -> i32
data @format = "%lx\n\0"
data @first [mutable, align 16] = zeros 128
data @second [mutable, align 16] = zeros 128
data @table [align 8] = "\x80\x01\xff\x7fabcd0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

function @print(value: i64) {
    call @printf(@format, value)
    return
}

function @scribble(object: ptr, value: i64) {
    store object, value
    store @second, value
    return
}

function @f(x: i64, y: i64, zero: i64, p: ptr, q: ptr) -> i64 {
    unreachable
}

function @inlined(x: i64, y: i64, zero: i64, p: ptr, q: ptr) -> i64 [inline always] {
    unreachable
}

function @main(argc: i32, argv: ptr) -> i32 {
start:
    count = zext.i64 argc
    x = mul count, 0x1e3779b97f4a7c15
    y = sub count, 2
    is_odd = trunc.bool count
    p = select is_odd, @first, @second
    is_last = eq count, 3
    q = select is_last, nil, @first
    result = call @f(x, y, 0, p, q)
    call @print(result)
    jump dump(0)
dump(index: i64):
    in_first = offset @first, index
    in_second = offset @second, index
    a = load.i64 in_first
    b = load.i64 in_second
    call @print(a)
    call @print(b)
    next = add index, 8
    more = ult next, 96
    branch more, dump(next), done
done:
    return 0
}
"#;

pub fn program(seed: u64) -> Module {
    let mut module = text::parse(PRELUDE).unwrap_or_else(|error| panic!("{error:?}"));
    let mut random = Random::new(seed);
    for (name, most_blocks) in [("inlined", 4), ("f", 14)] {
        let symbol = module.find(name).unwrap();
        let block_count = 1 + random.below(most_blocks);
        let function = body(&module, symbol, block_count, &mut random);
        module[symbol].definition = Definition::Function(function.into());
    }
    module
}

/// Each block's successors. Only the first of exactly two may lead backwards.
fn shape(block_count: usize, random: &mut Random) -> Vec<Vec<Block>> {
    let successors = |index: usize| {
        let later = block_count - index - 1;
        let count = if later == 0 { 0 } else { random.pick(&[1, 1, 2, 2, 2, 2, 2, 4]) };
        let forward = |_| Block::new(index + 1 + random.below(later.min(3)));
        let mut targets: Vec<Block> = (0..count).map(forward).collect();
        if count == 2 && index > 0 && random.one_in(2) {
            targets[0] = Block::new(1 + random.below(index));
        }
        targets
    };
    (0..block_count).map(successors).collect()
}

fn dominators_of(shape: &[Vec<Block>]) -> Dominators {
    let mut builder = FunctionBuilder::new(Signature::new([Type::I64], Type::VOID));
    (1..shape.len()).for_each(|_| _ = builder.add_block());
    for (index, targets) in shape.iter().enumerate() {
        builder.switch_to(Block::new(index));
        let edges = targets.iter().map(|&target| (0, target, &[][..]));
        builder.terminate(Op::JumpTable, &[builder.params()[0]], edges);
    }
    let (function, mut flow) = (builder.finish(), FlowGraph::default());
    flow.compute(&function);
    let mut dominators = Dominators::default();
    dominators.compute(&function, &flow);
    dominators
}

fn body(module: &Module, symbol: Symbol, block_count: usize, random: &mut Random) -> Function {
    let declared = module[symbol].function().unwrap();
    let shape = shape(block_count, random);
    let dominators = dominators_of(&shape);
    let mut builder = FunctionBuilder::new(declared.signature.clone());
    let world = World::new(module, &mut builder, random, declared.inlining != Inlining::Always);
    let fuel = builder.stack_slot(4, 4);
    let rounds = builder.constant(Type::I32, 9);
    builder.store(fuel, rounds, Marks::NONE);
    for object in world.local_objects {
        let (byte, length) =
            (builder.constant(Type::I8, 7), builder.constant(Type::I64, OBJECT_SIZE));
        builder.op(Op::MemFill, &[object, byte, length]);
    }
    let mut generator = Generator { builder, random, world: &world, pool: Pool::default() };
    for _ in 1..block_count {
        let block = generator.builder.add_block();
        for _ in 0..generator.random.below(4) {
            let ty = if world.theme == Theme::Pointers || generator.random.one_in(3) {
                Type::PTR
            } else {
                generator.any_type()
            };
            generator.builder.add_param(block, ty);
        }
    }

    let mut pools = vec![Pool::default(); block_count];
    for &block in dominators.preorder() {
        generator.builder.switch_to(block);
        generator.pool = pools[dominators.parent(block).index()].clone();
        if world.theme == Theme::Pointers && generator.random.one_in(2) {
            // This leaves the block's own parameters as the likeliest values to be passed on.
            generator.pool.values.clear();
        }
        generator.pool.values.extend(generator.builder.function().params(block));
        // Blocks that hold only a terminator are the ones that edges skip.
        let is_bare = generator.random.one_in(4);
        for _ in 0..if is_bare { 0 } else { generator.random.below(8) } {
            generator.statement();
        }
        terminate(&mut generator, &shape[block.index()], fuel, if is_bare { 0 } else { 2 });
        pools[block.index()] = std::mem::take(&mut generator.pool);
    }
    let mut function = generator.builder.finish();
    function.inlining = declared.inlining;
    function
}

fn terminate(generator: &mut Generator, targets: &[Block], fuel: Value, depth: u32) {
    let mut args = Vec::new();
    for &target in targets {
        let function = generator.builder.function();
        let types: Vec<_> = function.params(target).iter().map(|&it| function[it].ty).collect();
        args.push(types.into_iter().map(|ty| generator.value(ty, depth / 2)).collect::<Vec<_>>());
    }
    let (op, operand) = match targets.len() {
        0 => {
            let digest = generator.builder.load(Type::I64, generator.world.digest, Marks::NONE);
            return generator.builder.ret(Some(digest));
        }
        1 => (Op::Jump, None),
        2 => (Op::Branch, Some(condition(generator, targets[0], &args[0], fuel, depth))),
        _ => {
            let value = generator.value(Type::I64, depth);
            let op = generator.random.pick(&[Op::Switch, Op::JumpTable]);
            let is_raw = op == Op::Switch && depth == 0;
            (
                op,
                Some(if is_raw {
                    value
                } else {
                    generator.builder.binary_constant(Op::And, value, 3)
                }),
            )
        }
    };
    let case = |index: usize| if op == Op::Switch { index.saturating_sub(1) as i64 } else { 0 };
    let edges = (0..targets.len()).map(|index| (case(index), targets[index], &args[index][..]));
    generator.builder.terminate(op, operand.as_slice(), edges);
}

/// The condition for taking an edge. One that leads backwards also needs fuel.
fn condition(
    generator: &mut Generator,
    target: Block,
    args: &[Value],
    fuel: Value,
    depth: u32,
) -> Value {
    let pointer = args.iter().find(|&&arg| generator.builder.type_of(arg) == Type::PTR);
    let condition = match pointer.filter(|_| depth > 0 && generator.random.one_in(2)) {
        Some(&pointer) => generator.builder.binary_constant(Op::Ne, pointer, 0),
        None => generator.value(Type::BOOL, depth),
    };
    let builder = &mut generator.builder;
    if target > builder.current_block() {
        return condition;
    }
    let left = builder.load(Type::I32, fuel, Marks::NONE);
    let left = builder.binary_constant(Op::Sub, left, 1);
    builder.store(fuel, left, Marks::NONE);
    let is_spent = builder.binary_constant(Op::Slt, left, 0);
    let has_fuel = builder.unary(Op::Not, is_spent);
    builder.binary(Op::And, condition, has_fuel)
}
