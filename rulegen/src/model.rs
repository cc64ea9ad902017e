//! What rules come to once they are checked: tests and steps, with every name resolved.
//!
//! The Rust that runs a rule is the `Display` of these trees. The prover and the tests of lowering
//! read the same trees, so what they judge is what runs.

use crate::vocabulary::op_variant;
use std::fmt;

/// The operand numbers that lead from the root to a value. A helper's parameters are the operands
/// of its root.
pub type Path = Vec<usize>;

/// A set of types: bit `n` stands for the `n`th type declared.
pub type Mask = u32;

/// A rule with its choices made: the order of each commutative op's operands, and the alternative
/// of each named pattern.
#[derive(Clone, Debug)]
pub struct Variant {
    /// Its rule's file and line.
    pub place: String,
    /// Its rule on one line, with the `{a|b}` groups decided.
    pub text: String,
    /// What tells it from every other variant. Lowering code passes it to `fired`.
    pub name: String,
    /// The helper that it is a rule of, if its root is not an op.
    pub helper: Option<String>,
    /// Whether it has some op's operands the other way round than they are written.
    pub is_swapped: bool,
    /// The place of an earlier variant that takes all that it matches. If so, it is not compiled.
    pub hidden_by: Option<String>,
    /// What must hold for it to fire.
    pub tests: Tests,
    /// What it then does, in order.
    pub steps: Vec<Node>,
    /// What it yields.
    pub result: Node,
}

/// What must hold for one variant of a rule to fire.
#[derive(Clone, Debug, Default)]
pub struct Tests {
    /// The op at each of some paths, parents first.
    pub ops: Vec<(Path, String)>,
    /// The types allowed, for each class of things that have one type.
    pub types: Vec<TypeTest>,
    /// Conditions.
    pub guards: Vec<Node>,
}

/// A demand on the type of one or more things that the op table gives one type.
#[derive(Clone, Debug)]
pub struct TypeTest {
    /// Where they are, the one nearest to the root first.
    pub paths: Vec<Path>,
    /// The type.
    pub subject: Node,
    /// What it may be.
    pub allowed: Mask,
    /// Whether the ops tested ensure it anyway.
    pub is_implied: bool,
}

impl Tests {
    /// Whether these hold wherever `other`'s do.
    pub(crate) fn subsume(&self, other: &Tests) -> bool {
        let allows = |ours: &TypeTest| {
            let is_within = |theirs: &TypeTest| {
                theirs.paths.contains(&ours.paths[0]) && theirs.allowed & !ours.allowed == 0
            };
            ours.is_implied || other.types.iter().any(is_within)
        };
        self.ops.iter().all(|test| other.ops.contains(test))
            && self.types.iter().all(allows)
            && self.guards.iter().all(|guard| other.guards.contains(guard))
    }
}

/// An expression or a step.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node {
    /// What it does.
    pub head: Head,
    /// What it does that with.
    pub operands: Vec<Node>,
}

/// What a [`Node`] does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Head {
    /// An integer.
    Number(i64),
    /// The type of this name.
    Type(String),
    /// The type of a class, until the end of the rule has decided it. No [`Variant`] holds one.
    Inferred(usize),
    /// A matched value.
    Value(Path),
    /// A helper's parameter, of any kind.
    Parameter(usize),
    /// The bits of a matched constant, sign-extended.
    Bits(Path),
    /// A matched instruction's operand that is not a value, such as a trap code.
    Immediate(Path),
    /// The type of a matched value.
    TypeOf,
    /// The width of a type.
    Width,
    /// One of the functions in [`builtin`](crate::builtin).
    Builtin(&'static str),
    /// Whether two things of one kind are the same.
    Equal,
    /// Whether a condition is false.
    Not,
    /// Whether both conditions hold.
    And,
    /// Whether either does.
    Or,
    /// The second operand if the first holds, and else the third.
    Choice,
    /// Whether the processor has one of these features.
    Feature(i64),
    /// A method of the context that changes nothing.
    Query(String),
    /// What an earlier step yielded.
    Step(usize),
    /// Nothing, which is what a helper without a result yields.
    Unit,
    /// The register of an op that has no result.
    NoRegister,
    /// A new constant, from a type and bits.
    Constant,
    /// A new op, from its type, its values and, if the flag is set, one immediate.
    Op(String, bool),
    /// A new machine instruction, from its size and inputs of these kinds.
    Instruction(String, Vec<String>),
    /// A call of a helper.
    Helper(String),
    /// Any other method of the context.
    Extern(String),
}

impl Head {
    /// A node with this head.
    pub fn of(self, operands: impl IntoIterator<Item = Node>) -> Node {
        Node { head: self, operands: operands.into_iter().collect() }
    }
}

impl From<Head> for Node {
    fn from(head: Head) -> Node {
        head.of([])
    }
}

impl Node {
    /// Where it is, if it is a matched value or a parameter.
    pub fn path(&self) -> Option<Path> {
        match &self.head {
            Head::Value(path) => Some(path.clone()),
            Head::Parameter(index) => Some(vec![*index]),
            _ => None,
        }
    }

    /// Whether it or any node below it has such a head.
    pub fn mentions(&self, is_wanted: &impl Fn(&Head) -> bool) -> bool {
        is_wanted(&self.head) || self.operands.iter().any(|operand| operand.mentions(is_wanted))
    }

    /// A copy in which each outermost node that `replacement` knows is replaced.
    pub fn replacing(&self, replacement: &impl Fn(&Head) -> Option<Node>) -> Node {
        let operands = self.operands.iter().map(|operand| operand.replacing(replacement));
        replacement(&self.head).unwrap_or_else(|| self.head.clone().of(operands))
    }

    /// The matched value at a path.
    pub(crate) fn value(path: &[usize], in_helper: bool) -> Node {
        match path {
            &[index] if in_helper => Head::Parameter(index).into(),
            _ => Head::Value(path.into()).into(),
        }
    }

    /// The test that two things are the same, which reads alike whichever is given first.
    pub(crate) fn same(a: &Node, b: &Node) -> Node {
        Head::Equal.of([a.min(b).clone(), a.max(b).clone()])
    }
}

/// The Rust variable that holds the instruction at a path.
pub(crate) fn inst_variable(path: &[usize]) -> String {
    path.iter().fold("root".into(), |name, index| format!("{name}_{index}"))
}

/// The node as a Rust expression.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts: Vec<String> = self.operands.iter().map(Node::to_string).collect();
        let list = parts.join(", ");
        match &self.head {
            Head::Number(number) => write!(f, "({number}_i64)"),
            Head::Type(name) => write!(f, "Type::{}", name.to_uppercase()),
            Head::Inferred(_) => unreachable!("types are settled before code is written"),
            Head::Value(path) => match path.split_last() {
                Some((index, parent)) => write!(f, "{}.arg({index})", inst_variable(parent)),
                None => write!(f, "root"),
            },
            Head::Parameter(index) => write!(f, "param_{index}"),
            Head::Bits(path) => write!(f, "{}.bits()", inst_variable(path)),
            Head::Immediate(path) => write!(f, "i64::from({}.immediate())", inst_variable(path)),
            Head::TypeOf if list == "root" => write!(f, "root.ty"),
            Head::TypeOf => write!(f, "cx.inst({list}).ty"),
            Head::Width => write!(f, "i64::from({list}.lane_bits())"),
            Head::Builtin(name) => write!(f, "builtin::{name}({list})"),
            Head::Equal => write!(f, "({})", parts.join(" == ")),
            Head::Not => write!(f, "(!{list})"),
            Head::And => write!(f, "({})", parts.join(" && ")),
            Head::Or => write!(f, "({})", parts.join(" || ")),
            Head::Choice => {
                write!(f, "(if {} {{ {} }} else {{ {} }})", parts[0], parts[1], parts[2])
            }
            Head::Feature(mask) => write!(f, "(cx.features() & {mask} != 0)"),
            Head::Query(name) | Head::Extern(name) => write!(f, "cx.{name}({list})"),
            Head::Step(index) => write!(f, "step_{index}"),
            Head::Unit => write!(f, "()"),
            Head::NoRegister => write!(f, "Reg::NONE"),
            Head::Constant => write!(f, "cx.build(Inst::constant({list}))"),
            Head::Op(name, has_immediate) => {
                let (values, rest) = parts[1..].split_at(parts.len() - 1 - *has_immediate as usize);
                let (op, ty, values) = (op_variant(name), &parts[0], values.join(", "));
                write!(f, "cx.build(Inst::new({op}, {ty}, &[{values}])")?;
                rest.iter().try_for_each(|number| write!(f, ".with_immediate({number} as u32)"))?;
                write!(f, ")")
            }
            Head::Instruction(name, kinds) => {
                write!(f, "cx.instruction(Opcode::{name}, {} as u32, &[", parts[0])?;
                for (kind, input) in kinds.iter().zip(&parts[1..]) {
                    write!(f, "Argument::{kind}({input}), ")?;
                }
                write!(f, "])")
            }
            Head::Helper(name) => write!(f, "helper_{name}(cx, {list})?"),
        }
    }
}
