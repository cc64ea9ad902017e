//! Writes a method of `FunctionBuilder` for each op that is listed here, from its row of the op table.

use planish_ssa::{Op, OpInfo, Operand, Trait, Type, TypeRule, TypeSet};
use std::path::PathBuf;

/// What is exported stays for ever, so an op is not exported until it is named here.
const EXPORTED: &str = "
    add sub neg mul smulhi umulhi sdiv udiv srem urem
    sdiv_unchecked udiv_unchecked srem_unchecked urem_unchecked
    and or xor not shl ushr sshr rotl rotr clz ctz popcnt bswap
    eq ne slt sle ult ule select
    sadd_overflows uadd_overflows ssub_overflows smul_overflows umul_overflows
    fadd fsub fmul fdiv fma fsqrt fneg fabs fcopysign fmin fmax fminnum fmaxnum
    ffloor fceil ftrunc fnearest feq fne flt fle funordered
    zext sext trunc bitcast fpromote fdemote fconvert sint_to_float uint_to_float
    float_to_sint float_to_uint float_to_sint_unchecked float_to_uint_unchecked
    splat insert_lane shuffle blend sign_bits lanes_eq lanes_slt lanes_ult smin smax umin umax
    sadd_saturating uadd_saturating ssub_saturating usub_saturating
    offset mem_copy mem_move mem_fill
    atomic_load atomic_store atomic_swap atomic_add atomic_and atomic_or atomic_xor compare_swap fence
    alloca stack_save stack_restore frame_address return_address va_start va_arg va_copy
    nilcheck boundscheck sadd_checked uadd_checked ssub_checked usub_checked smul_checked umul_checked
    exception selector resume
    assume trap_if trap unreachable";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let ops = EXPORTED.split_whitespace().map(|name| Op::from_name(name).ok_or(name));
    let methods: String = ops.map(|op| op.map(method)).collect::<Result<_, _>>()?;
    let path = PathBuf::from(std::env::var("OUT_DIR")?).join("ops.rs");
    Ok(std::fs::write(path, format!("/// The ops.\nimpl FunctionBuilder<'_> {{\n{methods}}}\n"))?)
}

fn method(op: Op) -> String {
    let info = op.info();
    let (mut params, mut values, mut immediate) = (String::new(), Vec::new(), "0".into());
    let alike = info.operands.iter().find(|(_, operand)| *operand == Operand::Value(info.result));
    let ty = match (info.result, alike) {
        (TypeRule::Exact(ty), _) => format!("Type::{}", ty.to_string().to_uppercase()),
        (_, Some((name, _))) => format!("self.type_of({name})"),
        (_, None) => {
            params += ", ty: Type";
            "ty".into()
        }
    };
    for &(name, operand) in info.operands {
        let kind = match operand {
            Operand::Value(_) => {
                values.push(name);
                "Value"
            }
            Operand::TrapCode => {
                immediate = format!("{name}.0");
                "TrapCode"
            }
            _ => {
                immediate = name.into();
                "u32"
            }
        };
        params += &format!(", {name}: {kind}");
    }
    let mut marks = "Marks::NONE";
    if info.has(Trait::Ordered) {
        params += ", ordering: Ordering";
        marks = "Marks::ordered(ordering)";
    }
    let yields = info.result != TypeRule::Exact(Type::VOID);
    let (result, end) = if yields { ("-> Value", "") } else { ("", ";") };
    format!(
        "#[doc = {:?}]\n#[track_caller]\npub fn {}(&mut self{params}) {result} {{\n\
         self.op(Op::{op:?}, {ty}, &[{}], {immediate}, {marks}){end}\n}}\n",
        format!("{}\n\n{}", info.doc, types(info)),
        info.name,
        values.join(", "),
    )
}

/// The types of an op, as a sentence of its documentation.
fn types(info: &OpInfo) -> String {
    let values = info.operands.iter().filter_map(|(name, operand)| match operand {
        Operand::Value(rule) => Some(format!("{name}: {rule}")),
        _ => None,
    });
    let variables = ["T", "U"].iter().zip(info.variables).filter(|(_, set)| *set != TypeSet::EMPTY);
    let sets: String =
        variables.map(|(name, set)| format!(" `{name}` is one of `{set}`.")).collect();
    format!("`({}) -> {}`.{sets}", values.collect::<Vec<_>>().join(", "), info.result)
}
