//! Functions whose frames end on either side of each distance that an offset can span.
//!
//! Each has stack arguments, a large slot between two small ones, and more live values than there
//! are registers. All of them go into its result after a call that writes stack of its own.

use crate::Case;

/// Where some machine's loads, stores or stack adjustments need another form.
const RANGES: [u32; 11] =
    [128, 256, 512, 2 << 10, 4 << 10, 8 << 10, 16 << 10, 32 << 10, 64 << 10, 1 << 20, 16 << 20];
/// Past everything that two 12-bit immediates can add up to.
const LARGEST: u32 = 40 << 20;
/// How far below a range the slot ends. The rest of the frame then lies across the range.
const MARGINS: [u32; 3] = [0, 104, 400];
/// Of each class, so that every machine has some on the stack, and spills some.
const ARGUMENTS: usize = 18;
const TYPES: [&str; 6] = ["i8", "i16", "i32", "i64", "f32", "f64"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Plain,
    /// It calls nothing.
    Leaf,
    /// It has an `alloca`, so its spills are found from the frame pointer, beyond the slot.
    Dynamic,
    /// It passes the slot by value, so its spills lie beyond the copy.
    Copying,
    /// It pops its arguments, and ends in a tail call with more.
    Tail,
}

pub fn cases() -> Vec<Case> {
    let near = RANGES.into_iter().flat_map(|range| MARGINS.map(|margin| range.checked_sub(margin)));
    let kinds = [Kind::Plain, Kind::Leaf, Kind::Dynamic, Kind::Copying, Kind::Tail];
    let mut sizes: Vec<_> = near.flatten().filter(|&size| size >= 64).chain([LARGEST]).collect();
    sizes.dedup();
    sizes.into_iter().flat_map(|size| kinds.map(|kind| case(size, kind))).collect()
}

/// The lines that `line` makes of each number below [`ARGUMENTS`].
fn each(line: impl Fn(usize) -> String) -> String {
    (0..ARGUMENTS).map(line).collect()
}

/// Text that folds the `i64` or `f64` values into `hash`, where their order matters.
fn digest(values: &[(String, &str)]) -> String {
    let mut text = String::from("h0 = load.i64 record\n");
    for (n, (value, ty)) in values.iter().enumerate() {
        let widen = match *ty {
            "i64" => format!("w{n} = not {value}"),
            "f64" => format!("w{n} = bitcast.i64 {value}"),
            "f32" => format!("b{n} = bitcast.i32 {value}\nw{n} = zext.i64 b{n}"),
            _ => format!("w{n} = zext.i64 {value}"),
        };
        text += &format!("{widen}\nr{n} = rotl h{n}, 5\nh{} = add r{n}, w{n}\n", n + 1);
    }
    text + &format!("hash = not h{}\n", values.len())
}

fn case(size: u32, kind: Kind) -> Case {
    let name = format!("{kind:?}{size}");
    let params = each(|n| format!(", i{n}: i64, f{n}: f64"));
    let arguments = each(|n| format!(", i{n}, f{n}"));
    let received =
        || (0..ARGUMENTS).flat_map(|n| [(format!("i{n}"), "i64"), (format!("f{n}"), "f64")]);

    // Each type at the start of the slot, at its end, and in the small slots.
    let (mut stores, mut loads, mut values) = (String::new(), String::new(), Vec::new());
    let places = [("large", 0), ("large", size - 32), ("before", 0), ("after", 0)];
    let taken = (kind == Kind::Dynamic).then_some(("taken", size - 32));
    for (base, start) in places.into_iter().chain(taken) {
        for (ty, offset) in TYPES.into_iter().zip([1, 2, 4, 8, 20, 24]) {
            let (n, offset) = (values.len(), start + offset);
            stores +=
                &format!("p{n} = offset {base}, {offset}\nstore p{n}, {}:{ty} [volatile]\n", n + 1);
            loads += &format!("v{n} = load.{ty} p{n} [volatile]\n");
            values.push((format!("v{n}"), ty));
        }
    }
    values.extend(received());
    values.push(("reply".into(), "i64"));

    let alloca =
        if kind == Kind::Dynamic { format!("taken = alloca {size}, 32") } else { String::new() };
    let passing =
        if kind == Kind::Copying { format!(" byvalue({size}, 8)") } else { String::new() };
    let reply = match kind {
        Kind::Leaf => "reply = load.i64 record".into(),
        _ => format!("reply = call @{name}.inner(record, large{arguments})"),
    };
    let (convention, end) = match kind {
        Kind::Tail => (" fast", format!("tail_call @{name}.last(record, hash, 1, 2{arguments})")),
        _ => ("", "return hash".into()),
    };
    let with = |first: &[&str]| {
        digest(
            &first.iter().map(|&name| (name.into(), "i64")).chain(received()).collect::<Vec<_>>(),
        )
    };
    let mut source = format!(
        "function @{name}(record: ptr) {{
             hash = call @{name}.frame(record{constants})
             result = offset record, 8
             store result, hash
             return
         }}
         function @{name}.frame(record: ptr{params}) -> i64{convention} [internal, inline never] {{
             slot before [size 32, align 8]
             slot large [size {size}, align 8]
             slot after [size 32, align 8]
             {alloca}
             {stores}
             {reply}
             {loads}
             {digest}
             {end}
         }}\n",
        constants = each(|n| format!(", {}, {n}.5", 1000 + n)),
        digest = digest(&values),
    );
    if kind != Kind::Leaf {
        source += &format!(
            "function @{name}.inner(record: ptr, large: ptr{passing}{params}) -> i64 [internal, inline never] {{
                 end = offset large, {}
                 last = load.i64 end
                 store end, i17 [volatile]
                 {}
                 return hash
             }}\n",
            size - 24,
            with(&["last"])
        );
    }
    if kind == Kind::Tail {
        source += &format!(
            "function @{name}.last(record: ptr, x: i64, y: i64, z: i64{params}) -> i64 fast [internal, inline never] {{
                 {}
                 return hash
             }}\n",
            with(&["x", "y", "z"])
        );
    }
    Case { name, source, keys: 1 }
}
