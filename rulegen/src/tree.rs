//! Writes the variants of one function's rules as a decision tree.
//!
//! Neighbouring variants that look at the op in the same place share one `match`. What no arm
//! takes falls through to the variants below, so file order is priority and nothing is duplicated.

use crate::model::{Node, Path, Tests, inst_variable};
use crate::vocabulary::op_variant;

/// One variant of a rule, ready to be written.
pub struct Leaf<'a> {
    /// Its file and line.
    pub place: &'a str,
    pub tests: &'a Tests,
    /// A further condition, which is asked only if all the tests hold.
    pub consent: Option<String>,
    pub statements: Vec<String>,
}

/// The statements that run the first leaf whose tests hold.
pub fn write(leaves: &[Leaf], in_helper: bool) -> String {
    let mut writer = Writer { text: String::new(), in_helper, known: Vec::new() };
    writer.sequence(&leaves.iter().collect::<Vec<_>>());
    writer.text
}

struct Writer {
    text: String,
    in_helper: bool,
    /// The paths whose ops the enclosing arms have matched.
    known: Vec<Path>,
}

fn op_at<'a>(leaf: &'a Leaf, path: &Path) -> Option<&'a str> {
    leaf.tests.ops.iter().find(|(at, _)| at == path).map(|(_, op)| op.as_str())
}

impl Writer {
    fn line(&mut self, extra_depth: usize, line: &str) {
        let indent = "    ".repeat(1 + 2 * self.known.len() + extra_depth);
        self.text.extend([&indent, line, "\n"]);
    }

    fn sequence(&mut self, mut leaves: &[&Leaf]) {
        while let Some(first) = leaves.first() {
            let untested = first
                .tests
                .ops
                .iter()
                .map(|(path, _)| path)
                .filter(|path| !self.known.contains(path));
            let run = |path| leaves.iter().take_while(|leaf| op_at(leaf, path).is_some()).count();
            let is_reachable = |path: &&Path| match path.split_last() {
                Some((_, parent)) => {
                    parent.is_empty() && self.in_helper || self.known.contains(&parent.to_vec())
                }
                None => true,
            };
            let taken = match untested.filter(is_reachable).max_by_key(|path| run(path)) {
                Some(path) => {
                    let run = run(path);
                    self.switch(path, &leaves[..run]);
                    run
                }
                None => {
                    self.leaf(first);
                    1
                }
            };
            leaves = &leaves[taken..];
        }
    }

    fn switch(&mut self, path: &Path, leaves: &[&Leaf]) {
        let inst = inst_variable(path);
        if !path.is_empty() {
            self.line(0, &format!("let {inst} = cx.inst({});", Node::value(path, self.in_helper)));
        }
        self.line(0, &format!("match {inst}.op {{"));
        let mut sorted = leaves.to_vec();
        sorted.sort_by_key(|leaf| op_at(leaf, path));
        for arm in sorted.chunk_by(|a, b| op_at(a, path) == op_at(b, path)) {
            self.line(1, &format!("{} => {{", op_variant(op_at(arm[0], path).unwrap_or_default())));
            self.known.push(path.clone());
            self.sequence(arm);
            self.known.pop();
            self.line(1, "}");
        }
        self.line(1, "_ => {}");
        self.line(0, "}");
    }

    fn leaf(&mut self, leaf: &Leaf) {
        let types = leaf.tests.types.iter().filter(|test| !test.is_implied);
        let types = types.map(|test| {
            format!("TypeSet::from_bits({:#x}).contains({})", test.allowed, test.subject)
        });
        let conditions: Vec<String> = types
            .chain(leaf.tests.guards.iter().map(Node::to_string))
            .chain(leaf.consent.clone())
            .collect();
        self.line(0, &format!("// {}", leaf.place));
        self.line(
            0,
            &if conditions.is_empty() {
                "{".into()
            } else {
                format!("if {} {{", conditions.join(" && "))
            },
        );
        leaf.statements.iter().for_each(|statement| self.line(1, statement));
        self.line(0, "}");
    }
}
