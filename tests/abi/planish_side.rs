//! Writes Planish's end of each call, with the slots that `c_side` describes.

use crate::generate::Signature;
use crate::shapes::{SLOT_SIZE, Shape, planish_types};
use fastrand::Rng;

/// One way to make a signature's call.
pub struct Route {
    /// What the name of the function that makes the call starts with.
    pub entry: &'static str,
    pub description: &'static str,
}

pub const ROUTES: [Route; 5] = [
    Route { entry: "c_caller", description: "C calling Planish" },
    Route { entry: "planish_caller", description: "Planish calling C" },
    Route { entry: "fast_caller", description: "a fast call" },
    Route { entry: "tail_caller", description: "a tail call" },
    Route { entry: "sibling_caller", description: "a tail call in the C convention" },
];
const TAIL: &Route = &ROUTES[3];
const C_TAIL: &Route = &ROUTES[4];

impl Route {
    /// A tail call cannot pass a by-value copy, nor be variadic in the C convention.
    pub fn suits(&self, signature: &Signature) -> bool {
        let has_copy = signature.params.iter().any(|shape| shape.is_in_memory());
        match self.entry {
            entry if entry == TAIL.entry => !has_copy,
            entry if entry == C_TAIL.entry => !has_copy && signature.named.is_none(),
            _ => true,
        }
    }
}

/// A parameter, with the number of its slot.
type Slot = (usize, Shape);

pub fn source(signatures: &[Signature], random: &mut Rng) -> String {
    let mut source = planish_types() + "import @given\nimport @found\n";
    for (n, signature) in signatures.iter().enumerate() {
        let params: Vec<Slot> = (1..).zip(signature.params.iter().copied()).collect();
        let (result, named) = (signature.result, signature.named);
        let c = Interface { params: &params, result, named, convention: "" };
        let fast = Interface { named: None, convention: " fast", ..c };
        source += &format!("import @c_callee{n}\n");
        source += &c.callee(&format!("planish_callee{n}"));
        source += &c.caller(&format!("planish_caller{n}"), &format!("c_callee{n}"), random);
        source += &fast.callee(&format!("fast_callee{n}"));
        source += &fast.caller(&format!("fast_caller{n}"), &format!("fast_callee{n}"), random);
        if C_TAIL.suits(signature) {
            source += &c.sibling(n, random);
        }
        if TAIL.suits(signature) {
            source += &fast.relay(n, random);
        }
    }
    source
}

#[derive(Clone, Copy)]
struct Interface<'a> {
    params: &'a [Slot],
    result: Option<Shape>,
    named: Option<usize>,
    convention: &'static str,
}

impl Interface<'_> {
    fn has_result_pointer(&self) -> bool {
        self.result.is_some_and(Shape::is_in_memory)
    }

    /// The signature, for a definition or else for a call.
    fn text(&self, is_definition: bool) -> String {
        let name = |slot| if is_definition { format!("a{slot}: ") } else { String::new() };
        let each = self.params.iter().map(|&(slot, shape)| name(slot) + &shape.param_text());
        let mut params: Vec<_> = each.collect();
        if let Some(named) = self.named {
            params.insert(named, "...".into());
            params.truncate(if is_definition { named + 1 } else { usize::MAX });
        }
        let mut result = String::new();
        match self.result {
            Some(shape) if shape.is_in_memory() => params.insert(0, name(0) + "ptr result"),
            Some(shape) => result = format!(" -> {}", shape.param_text()),
            None => {}
        }
        format!("({}){result}{}", params.join(", "), self.convention)
    }

    fn definition(&self, name: &str, body: &str) -> String {
        let linkage = if self.convention.is_empty() { "local, " } else { "internal, " };
        format!("function @{name}{} [{linkage}inline never] {{\n{body}\n}}\n", self.text(true))
    }

    fn callee(&self, name: &str) -> String {
        let mut body = String::new();
        if self.named.is_some() {
            body += "slot list [size 32, align 8]\nva_start list\n";
        }
        for (index, &(slot, shape)) in self.params.iter().enumerate() {
            let is_named = self.named.is_none_or(|named| index < named);
            if !is_named {
                body += &format!("a{slot} = va_arg.{} list\n", shape.type_name());
            }
            body += &if is_named && shape.is_in_memory() {
                // The copy is the callee's own, so spoiling it must not show in `given`.
                let size = shape.size();
                address("found", slot)
                    + &format!("mem_copy found{slot}, a{slot}, {size}\n")
                    + &format!("mem_fill a{slot}, 0, {size} [volatile]\n")
            } else {
                keep(slot, shape)
            };
        }
        body += &match self.result {
            Some(shape) if shape.is_in_memory() => {
                address("given", 0) + &format!("mem_copy a0, given0, {}\nreturn", shape.size())
            }
            Some(shape) => fetch(0, shape) + "return a0",
            None => "return".into(),
        };
        self.definition(name, &body)
    }

    /// What follows the callee in a call.
    fn arguments(&self) -> String {
        let slots = self.params.iter().map(|&(slot, _)| slot);
        let slots = self.has_result_pointer().then_some(0).into_iter().chain(slots);
        let arguments = slots.map(|slot| format!("a{slot}")).collect::<Vec<_>>().join(", ");
        format!("({arguments}) as {}\n", self.text(false))
    }

    /// The line that makes the call with `op`, directly or now and then not.
    fn call(&self, op: &str, callee: &str, random: &mut Rng) -> String {
        let rest = self.arguments();
        if random.u8(..4) > 0 {
            return format!("{op} @{callee}{rest}");
        }
        // The last bytes of the result's slot are spare.
        format!(
            "cell = offset @found, {}
             store cell, @{callee} [volatile]
             target = load.ptr cell [volatile]
             {op} target{rest}",
            SLOT_SIZE - 8
        )
    }

    fn caller(&self, name: &str, callee: &str, random: &mut Rng) -> String {
        let arguments: String = self.params.iter().map(|&(n, shape)| fetch(n, shape)).collect();
        let call = match self.result {
            Some(shape) if !shape.is_in_memory() => {
                self.call("a0 = call", callee, random) + &keep(0, shape)
            }
            _ => "a0 = offset @found, 0\n".to_owned() + &self.call("call", callee, random),
        };
        format!("function @{name}() {{\n{arguments}{call}return\n}}\n")
    }

    /// A function that ends in a tail call in the C convention, and its caller. That passes what `found`
    /// starts with, which is wrong in every bit, so each argument must be overwritten.
    fn sibling(&self, n: usize, random: &mut Rng) -> String {
        let unused: Vec<Slot> =
            self.params.iter().map(|&(slot, shape)| (slot + 100, shape)).collect();
        let body: String = self.params.iter().map(|&(slot, shape)| fetch(slot, shape)).collect();
        let body = body + &format!("tail_call @planish_callee{n}{}", self.arguments());
        let caller = self.caller(&format!("sibling_caller{n}"), &format!("sibling{n}"), random);
        Interface { params: &unused, ..*self }.definition(&format!("sibling{n}"), &body)
            + &caller.replace("@given", "@found")
    }

    /// A function that ends in a tail call of the fast callee, and its caller. It gets some of the
    /// arguments, in another order and among others, so the two overlap on the stack in every way.
    fn relay(&self, n: usize, random: &mut Rng) -> String {
        let mut params = self.params.to_vec();
        random.shuffle(&mut params);
        let missing = params.split_off(params.len().min(random.usize(..2 * params.len())));
        if random.u8(..4) == 0 {
            let unused = (self.params.len() + 1, Shape::named("[9 x i64]"));
            params.insert(random.usize(..=params.len()), unused);
        }
        let relay = Interface { params: &params, ..*self };
        let body: String = missing.iter().map(|&(slot, shape)| fetch(slot, shape)).collect();
        let body = body + &self.call("tail_call", &format!("fast_callee{n}"), random);
        relay.definition(&format!("relay{n}"), &body)
            + &relay.caller(&format!("tail_caller{n}"), &format!("relay{n}"), random)
    }
}

fn address(array: &str, slot: usize) -> String {
    format!("{array}{slot} = offset @{array}, {}\n", slot * SLOT_SIZE)
}

/// Defines `aN` from `given`. A narrow integer has other bits above it in its register.
fn fetch(slot: usize, shape: Shape) -> String {
    let ty = shape.type_name();
    if shape.is_in_memory() {
        return format!("a{slot} = offset @given, {}\n", slot * SLOT_SIZE);
    }
    address("given", slot)
        + &match shape.signedness() {
            Some(_) => format!(
                "dirty{slot} = load.i64 given{slot} [volatile]\na{slot} = trunc.{ty} dirty{slot}\n"
            ),
            None => format!("a{slot} = load.{ty} given{slot}\n"),
        }
}

/// Puts `aN` in `found`.
fn keep(slot: usize, shape: Shape) -> String {
    address("found", slot)
        + &match shape.signedness().map(|signed| if signed { "sext" } else { "zext" }) {
            Some(op) => format!("wide{slot} = {op}.i64 a{slot}\nstore found{slot}, wide{slot}\n"),
            None => format!("store found{slot}, a{slot}\n"),
        }
}
