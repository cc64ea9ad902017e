//! Faults that only the builder can make. Those that text can express are file tests.

use super::*;
use crate::*;
use cranelift_entity::EntityRef;

fn verdict(build: impl FnOnce(&mut FunctionBuilder, Value)) -> String {
    let mut builder = FunctionBuilder::new(Signature::new([Type::I32], Type::I32));
    let x = builder.params()[0];
    build(&mut builder, x);
    let mut module = Module::new();
    let symbol = module.declare("f");
    module[symbol].definition = Definition::Function(builder.finish().into());
    verify_module(&module).map_or_else(|error| error.to_string(), |()| "accepted".into())
}

#[test]
fn an_error_names_the_function_block_value_and_expectation() {
    let found = verdict(|builder, x| {
        let wide = builder.constant(Type::I64, 1);
        let sum = builder.binary(Op::Add, x, wide);
        builder.ret(Some(sum));
    });
    let expected =
        "in @f, block b0, value v2, operand v1: the `y` of `add` must be i32, but is i64";
    assert_eq!(found, expected);
}

#[test]
fn foreign_handles_and_placeholders_are_refused() {
    let found = verdict(|builder, _| builder.ret(Some(Value::new(99))));
    assert!(found.ends_with("not one of this function's values"), "{found}");
    let found = verdict(|builder, _| _ = builder.jump(Block::new(7), &[]));
    assert!(found.ends_with("leads to no block of this function"), "{found}");
    let found = verdict(|builder, _| {
        let placeholder = builder.placeholder(Type::I32);
        builder.ret(Some(placeholder));
    });
    assert!(found.ends_with("unresolved placeholder"), "{found}");
}

#[test]
fn unreachable_blocks_may_hold_anything() {
    let found = verdict(|builder, x| {
        builder.ret(Some(x));
        builder.add_block();
        let stale = builder.add_block();
        builder.switch_to(stale);
        builder.jump(Block::new(70), &[Value::new(99)]);
    });
    assert_eq!(found, "accepted");
}

#[test]
fn no_op_with_any_fields_panics() {
    let fields = [0, 1, 2, u32::MAX];
    let types = [Type::VOID, Type::I32, Type::PTR, Type::from_index(500)];
    let mut accepted = 0;
    for (&op, ty) in Op::ALL.iter().flat_map(|op| types.map(|ty| (op, ty))) {
        for pick in 0..64 {
            let inst = Inst::from_fields(op, ty, [0, 2, 4].map(|shift| fields[pick >> shift & 3]));
            let found = verdict(|builder, x| {
                let value = builder.emit(inst);
                if op.effect() != Effect::Terminator {
                    builder.ret(Some(if inst.is_constant() { value } else { x }));
                }
            });
            assert!(found != "accepted" || ty.index() != 500, "{inst:?}");
            accepted += usize::from(found == "accepted");
        }
    }
    assert!(accepted > 50, "only {accepted} were accepted");
}

#[test]
fn a_form_that_has_passed_vouches_for_no_other() {
    let faults: [fn(Inst, Value) -> Inst; 4] = [
        |sound, _| Inst::new(sound.op, Type::I64, sound.args()),
        |sound, _| sound.with_marks(Marks::VOLATILE),
        |sound, _| sound.with_immediate(7),
        |sound, wide| Inst::new(sound.op, sound.ty, &[sound.arg(0), wide]),
    ];
    for fault in faults {
        let found = verdict(|builder, x| {
            let (one, wide) = (builder.constant(Type::I32, 1), builder.constant(Type::I64, 1));
            let sound = Inst::new(Op::Add, Type::I32, &[x, one]);
            builder.emit(sound);
            builder.emit(fault(sound, wide));
            builder.ret(Some(x));
        });
        assert!(found.contains("value v4"), "{found}");
    }
}

#[test]
fn a_value_is_listed_once_and_used_only_after_that() {
    let found = verdict(|builder, x| {
        let (sum, block) = (builder.binary(Op::Add, x, x), builder.current_block());
        builder.function_mut().push_inst(block, sum);
        builder.ret(Some(sum));
    });
    assert!(found.ends_with("listed again"), "{found}");
    let found = verdict(|builder, x| {
        let itself = builder.function().values.next_key();
        builder.binary(Op::Add, x, itself);
        builder.ret(Some(x));
    });
    assert!(found.ends_with("defined on every path to its use"), "{found}");
}
