//! Turns a rule's left-hand side into tests and bindings.
//!
//! A commutative op or a named pattern with alternatives is a choice, and a rule has a variant for
//! each way of making its choices. Everything matched is named by its path from the root, so the
//! tests of different rules can be compared as they stand.

use crate::expression::{Code, Environment, MAX_NESTING, Scope};
use crate::model::{Head, Mask, Node, Path, Tests, TypeTest};
use crate::syntax::{Expr, Form, Prototype, Rule, Shorthand, Term};
use crate::typing::{Class, Typing};
use crate::vocabulary::{Vocabulary, check_count};
use crate::{Checked, Mode};

/// One variant of a rule's left-hand side.
pub struct Matched<'a> {
    pub tests: Tests,
    pub typing: Typing<'a>,
    pub scope: Scope,
    /// The class of the root's type, unless the root is a helper.
    pub root: Option<Class>,
    pub is_swapped: bool,
}

/// Every variant of a rule's left-hand side, as written first.
pub fn variants<'a>(
    vocabulary: &'a Vocabulary,
    mode: Mode,
    rule: &'a Rule,
) -> Checked<Vec<Matched<'a>>> {
    let (mut variants, mut choices) = (Vec::new(), Vec::new());
    loop {
        let mut matcher = Matcher {
            vocabulary,
            mode,
            in_helper: false,
            is_swapped: false,
            choices: &mut choices,
            choices_made: 0,
            typing: Typing::new(vocabulary),
            tests: Tests::default(),
            scopes: vec![Scope::new()],
            typed: Vec::new(),
            restrictions: Vec::new(),
            same_types: Vec::new(),
            conditions: Vec::new(),
        };
        let root = matcher.root(&rule.pattern)?;
        matcher.conditions.extend(rule.guard.iter().map(|guard| (0, None, guard)));
        variants.push(matcher.finish(root)?);
        // Advance the choices as an odometer does.
        while choices.pop_if(|(taken, count)| *taken + 1 == *count).is_some() {}
        let Some((taken, _)) = choices.last_mut() else { return Ok(variants) };
        *taken += 1;
    }
}

struct Matcher<'a, 'c> {
    vocabulary: &'a Vocabulary,
    mode: Mode,
    in_helper: bool,
    is_swapped: bool,
    /// For each choice, the alternative taken and how many there are.
    choices: &'c mut Vec<(usize, usize)>,
    choices_made: usize,
    typing: Typing<'a>,
    tests: Tests,
    /// The rule's variables, then those of each use of a named pattern.
    scopes: Vec<Scope>,
    /// Each thing that has a type, with where that type can be read.
    typed: Vec<(Path, Class, Node)>,
    // What the pattern asks beyond what the op table implies. It is applied last, to tell the two apart.
    restrictions: Vec<(Class, Mask)>,
    same_types: Vec<(Class, Class)>,
    /// A scope and a guard, or an expression that a matched constant must equal.
    conditions: Vec<(usize, Option<Code>, &'a Expr)>,
}

impl<'a> Matcher<'a, '_> {
    fn choose(&mut self, count: usize) -> usize {
        if self.choices_made == self.choices.len() {
            self.choices.push((0, count));
        }
        self.choices_made += 1;
        self.choices[self.choices_made - 1].0
    }

    fn root(&mut self, term: &'a Term) -> Checked<Option<Class>> {
        let Form::Apply(name, operands) = &term.form else {
            unreachable!("a rule starts with `(`")
        };
        let Some(helper) = self.vocabulary.helper(name) else {
            let class = self.typing.fresh(Mask::MAX);
            let subject = Code { kind: "Root".into(), ..self.value(Path::new(), class) };
            return self.term(term, subject, 0).map(|()| Some(class));
        };
        self.in_helper = true;
        check_count(name, &helper.params, operands.len())?;
        for (index, (operand, kind)) in operands.iter().zip(&helper.params).enumerate() {
            let mut subject = Code::new(kind, Head::Parameter(index));
            if kind == "Value" || kind == "Type" {
                let class = self
                    .typing
                    .fresh(self.vocabulary.register_types() & !self.vocabulary.sets["void"]);
                subject = if kind == "Value" {
                    self.value(vec![index], class)
                } else {
                    subject.with_class(class)
                };
                self.typed
                    .extend((kind == "Type").then(|| (vec![index], class, subject.node.clone())));
            }
            self.term(operand, subject, 0)?;
        }
        Ok(None)
    }

    fn value(&mut self, path: Path, class: Class) -> Code {
        let node = Node::value(&path, self.in_helper);
        self.typed.push((path.clone(), class, Head::TypeOf.of([node.clone()])));
        Code { path: Some(path), ..Code::new("Value", node).with_class(class) }
    }

    fn term(&mut self, term: &'a Term, subject: Code, scope: usize) -> Checked<()> {
        for annotation in &term.annotations {
            let (Expr::Name(name), Some(class)) = (annotation, subject.class) else {
                return Err(
                    "in a pattern, a colon gives a value a type, a set or a type variable".into()
                );
            };
            self.annotate(name, class, scope)?;
        }
        if let Some(name) = &term.binding {
            self.bind(name, subject.clone(), scope);
        }
        match &term.form {
            Form::Name(name) if name == "_" => {}
            Form::Name(name) if subject.kind == "Type" => {
                self.annotate(name, subject.class.ok_or("a type was expected")?, scope)?;
            }
            Form::Name(name) => self.bind(name, subject, scope),
            Form::Constant(expr) => self.constant(expr, subject, scope)?,
            Form::Apply(name, operands) => match self.vocabulary.shorthands.get(name) {
                Some(alternatives) => {
                    self.shorthand(name, alternatives, operands, subject, scope)?
                }
                None => self.op(name, operands, subject, scope)?,
            },
        }
        Ok(())
    }

    fn annotate(&mut self, name: &str, class: Class, scope: usize) -> Checked<()> {
        if let Some(&mask) = self.vocabulary.sets.get(name) {
            self.restrictions.push((class, mask));
        } else if let Some(known) = self.scopes[scope].get(name).and_then(|code| code.class) {
            self.same_types.push((known, class));
        } else if name.starts_with(char::is_uppercase) {
            let typed = self.typed.iter().find(|typed| typed.1 == class);
            let ty = typed.expect("a pattern's classes are those of what it matches").2.clone();
            self.scopes[scope].insert(name.into(), Code::new("Type", ty).with_class(class));
        } else {
            return Err(format!(
                "`{name}` is not a type or a set, and type variables are capitals"
            ));
        }
        Ok(())
    }

    /// Binds a variable, or, if it is bound, demands the same thing again.
    fn bind(&mut self, name: &str, subject: Code, scope: usize) {
        let Some(known) = self.scopes[scope].get(name) else {
            self.scopes[scope].insert(name.into(), subject);
            return;
        };
        self.tests.guards.push(Node::same(&known.node, &subject.node));
        if let (Some(known), Some(class), "Value") =
            (known.class, subject.class, subject.kind.as_str())
        {
            self.same_types.push((known, class));
        }
    }

    fn constant(&mut self, expr: &'a Expr, subject: Code, scope: usize) -> Checked<()> {
        let number = match (&subject.path, subject.class) {
            (Some(path), Some(class)) => {
                self.expect_op(path, "iconst", class)?;
                Code::new("Int", Head::Bits(path.clone())).with_class(class)
            }
            _ => Code::new("Int", subject.of_kind("Int")?),
        };
        match expr {
            Expr::Name(name) if name == "_" => {}
            Expr::Name(name) if !self.vocabulary.definitions.contains_key(name) => {
                self.bind(name, number, scope)
            }
            _ => self.conditions.push((scope, Some(number), expr)),
        }
        Ok(())
    }

    fn expect_op(
        &mut self,
        path: &Path,
        name: &str,
        class: Class,
    ) -> Checked<(&'a Prototype, Vec<Class>)> {
        let op = self
            .vocabulary
            .ops
            .get(name)
            .ok_or(format!("`{name}` is not an op, a pattern or a helper"))?;
        let instance = self.typing.instantiate(op)?;
        self.typing.merge(class, instance.result)?;
        self.tests.ops.push((path.clone(), name.into()));
        Ok((op, instance.operands))
    }

    fn op(&mut self, name: &str, operands: &'a [Term], subject: Code, scope: usize) -> Checked<()> {
        let (Some(path), Some(class)) = (&subject.path, subject.class) else {
            return Err(format!("`{name}` matches a Value, not {}", subject.kind));
        };
        let (op, classes) = self.expect_op(path, name, class)?;
        check_count(name, &op.params, operands.len())?;
        if self.mode == Mode::Lower && !path.is_empty() {
            if op.fact("Read").is_some() {
                self.tests.guards.push(Head::Query("can_merge".into()).of([subject.node.clone()]));
            } else if op.fact("Pure").or(op.fact("Constant")).is_none() {
                return Err(format!(
                    "`{name}` has effects, so it cannot be part of another instruction"
                ));
            }
        }
        let is_constant = |term: &Term| matches!(term.form, Form::Constant(_));
        let is_settled = self.vocabulary.is_canonical && operands.get(1).is_some_and(is_constant);
        let swapped = op.fact("Commutative").filter(|_| !is_settled).map_or(0, |_| self.choose(2));
        self.is_swapped |= swapped == 1;
        let subjects = op.params.iter().enumerate().map(|(index, kind)| match kind.as_str() {
            _ if index < classes.len() => {
                Ok(self.value([path, &[index][..]].concat(), classes[index]))
            }
            "Bits" => Ok(Code::new("Int", Head::Bits(path.clone()))),
            "List" | "Edges" => Err(format!("rules cannot match `{name}`, which takes a list")),
            _ => Ok(Code::new("Int", Head::Immediate(path.clone()))),
        });
        let subjects = subjects.collect::<Checked<Vec<Code>>>()?;
        for (index, subject) in subjects.into_iter().enumerate().take(operands.len()) {
            self.term(&operands[if index < 2 { index ^ swapped } else { index }], subject, scope)?;
        }
        Ok(())
    }

    fn shorthand(
        &mut self,
        name: &str,
        alternatives: &'a [Shorthand],
        operands: &'a [Term],
        subject: Code,
        scope: usize,
    ) -> Checked<()> {
        let Shorthand { outputs, body, guard } = &alternatives[self.choose(alternatives.len())];
        if outputs.len() != operands.len() {
            return Err(format!(
                "`{name}` takes {} operands, not {}",
                outputs.len(),
                operands.len()
            ));
        }
        let inner = self.scopes.len();
        if inner > MAX_NESTING {
            return Err(format!("`{name}` is defined by itself"));
        }
        self.scopes.push(Scope::new());
        self.term(body, subject, inner)?;
        self.conditions.extend(guard.iter().map(|guard| (inner, None, guard)));
        for &(_, class, ref witness) in &self.typed {
            self.typing.fix(class, witness.clone());
        }
        for (output, operand) in outputs.iter().zip(operands) {
            let output = match &output.form {
                Form::Name(name) => self.environment(inner).name(name)?,
                Form::Constant(expr) => self.environment(inner).compile(expr)?,
                Form::Apply(..) => {
                    return Err("a named pattern yields variables and constants".into());
                }
            };
            self.term(operand, output, scope)?;
        }
        Ok(())
    }

    fn environment(&self, scope: usize) -> Environment<'_> {
        Environment {
            vocabulary: self.vocabulary,
            typing: &self.typing,
            scope: &self.scopes[scope],
            nesting: 0,
        }
    }

    fn finish(mut self, root: Option<Class>) -> Checked<Matched<'a>> {
        self.test_types()?;
        for (scope, constant, expr) in std::mem::take(&mut self.conditions) {
            let environment = self.environment(scope);
            let guards = match constant {
                None => conjuncts(expr)
                    .into_iter()
                    .map(|part| environment.expect(part, "Bool"))
                    .collect::<Checked<_>>()?,
                Some(Code { node, class, .. }) => {
                    let mut wanted = environment.expect(expr, "Int")?;
                    if let Some(ty) = class.and_then(|class| self.typing.type_of(class))
                        && !matches!(expr, Expr::Number(0 | -1))
                    {
                        wanted = Head::Builtin("sext").of([wanted, Head::Width.of([ty])]);
                    }
                    vec![Head::Equal.of([node, wanted])]
                }
            };
            self.tests.guards.extend(guards);
        }
        Ok(Matched {
            tests: self.tests,
            typing: self.typing,
            scope: self.scopes.swap_remove(0),
            root,
            is_swapped: self.is_swapped,
        })
    }

    /// Applies what the pattern asks of types, and tests each class where it first appears.
    fn test_types(&mut self) -> Checked<()> {
        self.typed.sort_by(|a, b| (a.0.len(), &a.0).cmp(&(b.0.len(), &b.0)));
        let mut classes: Vec<(Class, TypeTest)> = Vec::new();
        for (path, class, subject) in std::mem::take(&mut self.typed) {
            let class = self.typing.find(class);
            self.typing.fix(class, subject.clone());
            let allowed = self.typing.possible(class);
            match classes.iter_mut().find(|(known, _)| *known == class) {
                Some((_, test)) => test.paths.push(path),
                None => classes.push((
                    class,
                    TypeTest { paths: vec![path], subject, allowed, is_implied: true },
                )),
            }
        }
        let type_of = |class| {
            classes
                .iter()
                .find(|(known, _)| *known == self.typing.find(class))
                .map(|(_, test)| &test.subject)
        };
        for &(a, b) in &self.same_types {
            if let (Some(a), Some(b)) = (type_of(a), type_of(b))
                && a != b
            {
                self.tests.guards.push(Node::same(a, b));
            }
        }
        for &(a, b) in &self.same_types {
            self.typing.merge(a, b)?;
        }
        // A rule is for vectors only where it allows no scalar.
        let (scalars, vectors) = (self.vocabulary.register_types(), self.vocabulary.vector_types());
        for &(class, _) in &classes {
            let own = |other| self.typing.find(other) == self.typing.find(class);
            let asked = self.restrictions.iter().filter(|&&(other, _)| own(other));
            let left = asked.fold(self.typing.possible(class), |left, (_, mask)| left & mask);
            let is_vector = left & scalars == 0 && left & vectors != 0;
            self.typing.narrow(class, if is_vector { vectors } else { scalars })?;
        }
        for &(class, mask) in &self.restrictions {
            self.typing.narrow(class, mask)?;
        }
        for (class, test) in classes {
            let allowed = self.typing.possible(class);
            self.tests.types.push(TypeTest {
                allowed,
                is_implied: allowed == test.allowed,
                ..test
            });
        }
        Ok(())
    }
}

/// The parts of a condition that `&&` joins.
fn conjuncts(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Binary(sign, parts) if sign == "&&" => parts.iter().flat_map(conjuncts).collect(),
        _ => vec![expr],
    }
}
