//! The syntax tree of the rule language.

/// A pure expression over 64-bit integers, truth values and types.
#[derive(Clone, Debug)]
pub enum Expr {
    Number(i64),
    Name(String),
    /// `T.bits`
    Property(String, String),
    Unary(String, Box<Expr>),
    Binary(String, Box<[Expr; 2]>),
    /// `condition ? then : otherwise`
    Choice(Box<[Expr; 3]>),
    Call(String, Vec<Expr>),
}

/// A pattern or a result.
#[derive(Clone, Debug)]
pub struct Term {
    pub form: Form,
    /// What follows each colon: a type, a set of types, a type variable or a size.
    pub annotations: Vec<Expr>,
    /// The `name` of `name @ pattern`.
    pub binding: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Form {
    Name(String),
    /// `[expression]`, or a bare number, `true` or `false`.
    Constant(Expr),
    /// `(name operands...)`
    Apply(String, Vec<Term>),
}

/// `pattern if guard => steps`
#[derive(Clone, Debug)]
pub struct Rule {
    pub pattern: Term,
    pub guard: Option<Expr>,
    /// Each step's result may be named. The last one's is the rule's.
    pub steps: Vec<(Option<String>, Term)>,
}

/// One alternative of a named pattern: `pattern (name outputs...) = body if guard`
#[derive(Clone, Debug)]
pub struct Shorthand {
    pub outputs: Vec<Term>,
    pub body: Term,
    pub guard: Option<Expr>,
}

/// `name(parameters) -> result, fact, fact: words`: the shape of most declarations.
#[derive(Clone, Debug)]
pub struct Prototype {
    /// The kind or type of each parameter.
    pub params: Vec<String>,
    pub result: String,
    pub facts: Vec<(String, Vec<String>)>,
}

impl Prototype {
    /// The words after the fact of this name, if it is stated.
    pub fn fact(&self, name: &str) -> Option<&[String]> {
        self.facts.iter().find(|(fact, _)| fact == name).map(|(_, words)| words.as_slice())
    }
}

/// What a [`Prototype`] declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A generic op.
    Op,
    /// A machine instruction.
    Instruction,
    /// A function defined by rules.
    Helper,
    /// A method of the context that results may call.
    Extern,
    /// A method of the context that changes nothing, which expressions may call.
    Query,
}

/// What a name is declared as.
#[derive(Clone, Debug)]
pub enum Declaration {
    /// `type name bits`
    Type(u32),
    /// `types name = members`
    Types(Vec<String>),
    /// `feature name mask`
    Feature(i64),
    /// `def name = body`, or `def name(parameters) = body`
    Definition(Vec<String>, Expr),
    Shorthand(Shorthand),
    Prototype(Role, Prototype),
}

#[derive(Clone, Debug)]
pub enum Item {
    Declaration(String, Declaration),
    Rule(Rule),
    /// `canonical`: the code that the rules see has the constants of commutative ops on the right.
    Canonical,
}
