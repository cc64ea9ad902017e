//! Writes the C end of each call, and the tables that `driver.c` goes through.
//!
//! A sender takes each value from its slot in `given`, and a receiver puts it in its slot in
//! `found`. Slot 0 is the result's.

use crate::generate::Signature;
use crate::planish_side::ROUTES;
use crate::shapes::{SLOT_SIZE, Shape, c_types};

pub fn source(signatures: &[Signature]) -> String {
    let members: String = Shape::all().iter().map(|Shape(n)| format!("s{n} s{n}; ")).collect();
    let shapes: String = Shape::all().into_iter().map(shape_row).collect();
    let functions: String = signatures.iter().enumerate().map(both_ends).collect();
    let rows: String = signatures.iter().enumerate().map(signature_row).collect();
    format!(
        "#include \"driver.h\"
         {types}
         extern union slot {{ {members} int64_t wide; char room[{SLOT_SIZE}]; }} given[], found[];
         _Static_assert(sizeof(union slot) == SLOT_SIZE, \"slots\");
         {functions}
         const struct shape shapes[] = {{ {shapes} }};
         const struct signature signatures[] = {{ {rows} }};
         const int signature_count = {count};\n",
        types = c_types(),
        count = signatures.len()
    )
}

fn shape_row(shape: Shape) -> String {
    let widening = shape.signedness().map_or("NONE", |signed| if signed { "SIGN" } else { "ZERO" });
    format!("{{\"{}\", {widening}}},\n", shape.pattern())
}

fn signature_row((n, signature): (usize, &Signature)) -> String {
    let routes = ROUTES.iter().filter(|route| route.suits(signature));
    let routes: String = routes.map(|route| format!("{}{n}, ", route.entry)).collect();
    let result = signature.result.unwrap_or(Shape::named("{}"));
    let slots = [&result].into_iter().chain(&signature.params);
    let slots: String = slots.map(|Shape(shape)| format!("\\{shape:03o}")).collect();
    format!("{{{{{routes}}}, {}, \"{slots}\"}},\n", signature.params.len() + 1)
}

/// A narrow integer is widened on arrival, which shows whether C relies on an extension.
fn keep(slot: usize, shape: Shape, value: &str) -> String {
    let member = if shape.signedness().is_some() { "wide".into() } else { format!("s{}", shape.0) };
    let widen =
        if (shape.signedness(), shape.size()) == (Some(false), 4) { "unsigned_word" } else { "" };
    format!("found[{slot}].{member} = {widen}({value});\n")
}

fn both_ends((n, signature): (usize, &Signature)) -> String {
    let given = |slot, Shape(shape)| format!("given[{slot}].s{shape}");
    let named = signature.named_params().len();
    // Unoptimised, GCC trusts an argument's extension only if it can keep it in a register.
    let storage = |shape: Shape| if shape.signedness().is_some() { "register " } else { "" };
    let params = (1..).zip(signature.named_params());
    let params = params.map(|(slot, &shape)| format!("{}s{} a{slot}", storage(shape), shape.0));
    let params = params.chain(signature.named.map(|_| "...".into())).collect::<Vec<_>>().join(", ");

    let mut body = String::new();
    if signature.named.is_some() {
        body += &format!("va_list list; va_start(list, a{named});\n");
    }
    for (slot, &shape) in (1..).zip(&signature.params) {
        let unnamed = format!("va_arg(list, s{})", shape.0);
        body += &keep(slot, shape, &if slot <= named { format!("a{slot}") } else { unnamed });
    }
    let arguments = (1..).zip(&signature.params).map(|(slot, &shape)| given(slot, shape));
    let call = format!("planish_callee{n}({})", arguments.collect::<Vec<_>>().join(", "));
    let (result, reply, call) = match signature.result {
        Some(shape) => (format!("s{}", shape.0), given(0, shape), keep(0, shape, &call)),
        None => ("void".into(), String::new(), call + ";"),
    };
    let entries = ROUTES.map(|route| format!("{}{n}(void)", route.entry)).join(", ");
    format!(
        "void {entries};
         {result} planish_callee{n}({params});
         {result} c_callee{n}({params}) {{ {body} return {reply}; }}
         void c_caller{n}(void) {{ {call} }}\n"
    )
}
