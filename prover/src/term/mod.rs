//! Terms of SMT-LIB, which are printed with each distinct part written once.

mod views;

pub use views::INDEX_WIDTH;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

/// A bit vector, a truth value or a float.
#[derive(Clone)]
pub struct Term(Rc<Application>);

struct Application {
    head: String,
    operands: Vec<Term>,
    /// The width of a bit vector, and 0 for any other sort.
    width: u32,
    kind: Kind,
}

/// What is known of an application beyond its head.
#[derive(Clone, Copy)]
enum Kind {
    /// Its bits, zero-extended.
    Number(i64),
    Extension {
        is_signed: bool,
    },
    Field {
        first: u32,
    },
    /// A shift whose count is below its width.
    Shift,
    Other,
}

/// What the name of every variable starts with.
const VARIABLE: &str = "in_";

impl Term {
    /// A function applied to operands. It yields a bit vector of `width`, unless that is 0.
    pub fn new(head: impl Into<String>, operands: &[&Term], width: u32) -> Term {
        Term::of_kind(Kind::Other, head.into(), operands, width)
    }

    fn of_kind(kind: Kind, head: String, operands: &[&Term], width: u32) -> Term {
        let operands = operands.iter().copied().cloned().collect();
        Term(Rc::new(Application { head, operands, width, kind }))
    }

    /// A variable. Each has 64 bits, of which its users take as many as they need.
    pub fn variable(name: &str) -> Term {
        Term::new(format!("{VARIABLE}{name}"), &[], 64)
    }

    /// A number, wrapped to a width of at most 64.
    pub fn number(value: i64, width: u32) -> Term {
        let bits = value as u64 & u64::MAX >> (64 - width);
        Term::of_kind(Kind::Number(bits as i64), format!("(_ bv{bits} {width})"), &[], width)
    }

    /// `true` or `false`.
    pub fn truth(value: bool) -> Term {
        Term::new(value.to_string(), &[], 0)
    }

    /// The width of a bit vector.
    pub fn width(&self) -> u32 {
        self.0.width
    }

    /// A number of this term's width.
    pub fn like(&self, value: i64) -> Term {
        Term::number(value, self.width())
    }

    /// A function of this term that yields its sort.
    pub fn map(&self, head: &str) -> Term {
        Term::new(head, &[self], self.width())
    }

    /// A function of this term and another that yields their sort.
    pub fn with(&self, head: &str, other: &Term) -> Term {
        Term::new(head, &[self, other], self.width())
    }

    /// A test of this term and another.
    pub fn test(&self, head: &str, other: &Term) -> Term {
        Term::new(head, &[self, other], 0)
    }

    /// Whether it equals this number.
    pub fn is(&self, value: i64) -> Term {
        self.test("=", &self.like(value))
    }

    /// `then` if this holds, else `otherwise`.
    pub fn choose(&self, then: &Term, otherwise: &Term) -> Term {
        Term::new("ite", &[self, then, otherwise], then.width())
    }

    /// A truth value as one bit.
    pub fn to_bit(&self) -> Term {
        self.choose(&Term::number(1, 1), &Term::number(0, 1))
    }

    /// The `width` bits from bit `first` up.
    pub fn field(&self, first: u32, width: u32) -> Term {
        let head = format!("(_ extract {} {first})", first + width - 1);
        Term::of_kind(Kind::Field { first }, head, &[self], width)
    }

    /// It shifted by `bvshl`, `bvlshr` or `bvashr`, with the count taken modulo its width.
    pub fn shift(&self, head: &str, count: &Term) -> Term {
        let count = count.low(self.width().ilog2()).extend(false, self.width());
        Term::of_kind(Kind::Shift, head.into(), &[self, &count], self.width())
    }

    /// It widened, with its sign or with zeros.
    pub fn extend(&self, is_signed: bool, width: u32) -> Term {
        let filler = if is_signed { "sign" } else { "zero" };
        match (width - self.width(), self.0.kind) {
            (0, _) => self.clone(),
            (_, Kind::Number(bits)) if !is_signed && width <= 64 => Term::number(bits, width),
            (more, _) => {
                let head = format!("(_ {filler}_extend {more})");
                Term::of_kind(Kind::Extension { is_signed }, head, &[self], width)
            }
        }
    }

    /// Its text, and the names of the variables in it.
    pub fn print(&self) -> (String, BTreeSet<String>) {
        let mut printer = Printer::default();
        let name = printer.name(self);
        (printer.bindings + &name + &")".repeat(printer.by_text.len()), printer.variables)
    }
}

#[derive(Default)]
struct Printer {
    /// An open `let` for each application so far.
    bindings: String,
    by_text: HashMap<String, String>,
    by_address: HashMap<*const Application, String>,
    variables: BTreeSet<String>,
}

impl Printer {
    fn name(&mut self, Term(term): &Term) -> String {
        if term.operands.is_empty() {
            self.variables.extend(term.head.starts_with(VARIABLE).then(|| term.head.clone()));
            return term.head.clone();
        }
        if let Some(name) = self.by_address.get(&Rc::as_ptr(term)) {
            return name.clone();
        }
        let operands: Vec<String> =
            term.operands.iter().map(|operand| self.name(operand)).collect();
        let count = self.by_text.len();
        let name = self.by_text.entry(format!("({} {})", term.head, operands.join(" ")));
        let name = name.or_insert_with_key(|text| {
            self.bindings += &format!("(let ((t{count} {text})) ");
            format!("t{count}")
        });
        self.by_address.insert(Rc::as_ptr(term), name.clone());
        name.clone()
    }
}
