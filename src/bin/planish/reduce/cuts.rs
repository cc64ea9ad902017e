//! The ways in which a module can be made smaller. A cut need not leave it valid.

use super::Candidate;
use planish_ssa::analysis::FlowGraph;
use planish_ssa::passes::{Optimizer, Pass};
use planish_ssa::*;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub enum Cut {
    /// A definition becomes an import.
    Definition,
    /// A function returns at once, and a datum holds zeros.
    Contents,
    /// A declaration that nothing refers to goes.
    Declaration,
    /// A function forgets its source.
    Source,
    /// A function goes through a pass.
    Pass(Pass),
    /// A terminator jumps along its first edge, or its last.
    Branch { keeps_first: bool },
    /// An instruction goes, and it or a block's parameter becomes zero.
    Value,
    /// An instruction becomes its operand of this number.
    Operand(usize),
}

/// Numbers the places where a cut applies, and says of each whether it is to be made there.
struct Places {
    seen: usize,
    chosen: Range<usize>,
}

impl Places {
    fn take(&mut self) -> bool {
        self.seen += 1;
        self.chosen.contains(&(self.seen - 1))
    }
}

impl Cut {
    /// Those that may remove most come first.
    pub const ALL: [Cut; 14] = [
        Cut::Definition,
        Cut::Contents,
        Cut::Source,
        Cut::Declaration,
        Cut::Branch { keeps_first: true },
        Cut::Branch { keeps_first: false },
        Cut::Pass(Pass::Promote),
        Cut::Pass(Pass::Dce),
        Cut::Value,
        Cut::Operand(0),
        Cut::Operand(1),
        Cut::Operand(2),
        Cut::Pass(Pass::Rules),
        Cut::Pass(Pass::Branches),
    ];

    pub fn count(self, candidate: &Candidate) -> usize {
        let mut places = Places { seen: 0, chosen: 0..0 };
        self.apply(candidate, &mut places);
        places.seen
    }

    /// The text of a module with this cut made at some of its places.
    pub fn make(self, candidate: &Candidate, chosen: Range<usize>) -> String {
        self.apply(candidate, &mut Places { seen: 0, chosen })
    }

    fn apply(self, Candidate { module: old, text }: &Candidate, places: &mut Places) -> String {
        if let Cut::Declaration = self {
            return drop_declarations(text, places);
        }
        let mut module = old.clone();
        for symbol in old.symbols().keys() {
            let data = &mut module[symbol];
            match (self, &mut data.definition) {
                (_, Definition::Import) => {}
                (Cut::Definition, _) if places.take() => {
                    (data.definition, data.linkage, data.section, data.align) =
                        (Definition::Import, Linkage::External, None, 1);
                }
                (Cut::Contents, Definition::Data(own)) if places.take() => {
                    *own = Data::new(own.size, Vec::new(), own.mutable).into();
                }
                (Cut::Source, definition) if places.take() => {
                    data.origin = None;
                    if let Definition::Function(body) = definition {
                        forget_source(old, Arc::make_mut(body));
                    }
                }
                (_, Definition::Function(body)) => {
                    self.apply_to_body(old, Arc::make_mut(body), places)
                }
                _ => {}
            }
        }
        text::print(&module)
    }

    fn apply_to_body(self, module: &Module, body: &mut Function, places: &mut Places) {
        match self {
            Cut::Contents if places.take() => {
                let (mut stub, result) =
                    (FunctionBuilder::new(body.signature.clone()), body.signature.result.ty);
                let zero = (result != Type::VOID).then(|| stub.zero(&module.types, result));
                stub.ret(zero);
                *body = stub.finish();
            }
            Cut::Pass(pass) if places.take() => Optimizer::default().run(pass, module, body),
            Cut::Branch { .. } | Cut::Value | Cut::Operand(_) => {
                let (mut flow, mut buffers) = (FlowGraph::default(), EditBuffers::default());
                flow.compute(body);
                let mut editor = Editor::new(body, &mut buffers);
                for &block in flow.order() {
                    let zero_params = |editor: &mut Editor| {
                        for param in editor.function().params(block).to_vec() {
                            if matches!(self, Cut::Value) && places.take() {
                                let zero = editor.zero(&module.types, editor.function()[param].ty);
                                editor.replace(param, zero);
                            }
                        }
                    };
                    editor.rewrite_block_after(block, zero_params, |_, _| Edit::Keep);
                    editor.rewrite_block(block, |editor, value| {
                        self.edit(module, editor, value, places)
                    });
                }
            }
            _ => {}
        }
    }

    fn edit(self, module: &Module, editor: &mut Editor, value: Value, places: &mut Places) -> Edit {
        let (inst, function) = (editor.function()[value], editor.function_mut());
        match self {
            Cut::Branch { keeps_first } if inst.edges().len() > 1 && places.take() => {
                let edge = inst.edges().at(if keeps_first { 0 } else { inst.edges().len() - 1 });
                if let Some(call) =
                    (inst.op == Op::Try).then(|| function.guarded_call(&inst)).flatten()
                {
                    function[call].marks = Marks::NONE;
                }
                function.edges[edge].case = 0;
                function[value] =
                    Inst::new(Op::Jump, Type::VOID, &[]).with_edges(Edges::single(edge));
                Edit::Keep
            }
            Cut::Value if inst.op.effect() != Effect::Terminator && places.take() => {
                match inst.ty {
                    Type::VOID => Edit::Remove,
                    ty => Edit::Replace(editor.zero(&module.types, ty)),
                }
            }
            Cut::Operand(index) => {
                let mut operands = inst.args().iter().chain(function.list_of(&inst)).copied();
                let alike = operands.nth(index).filter(|&operand| function[operand].ty == inst.ty);
                alike.filter(|_| places.take()).map_or(Edit::Keep, Edit::Replace)
            }
            _ => Edit::Keep,
        }
    }
}

fn forget_source(module: &Module, body: &mut Function) {
    Optimizer::default().run(Pass::Strip, module, body);
    body.position_of.clear();
    body.positions.clear();
    body.scopes.clear();
}

/// Works on the text, since a module cannot lose a symbol or a type. An item is a line and the
/// indented ones after it. One whose name is used elsewhere is not worth a try.
fn drop_declarations(text: &str, places: &mut Places) -> String {
    let mut mentions = HashMap::<&str, usize>::new();
    words(text).for_each(|word| *mentions.entry(word).or_default() += 1);
    let (mut kept, mut is_dropping, mut is_in_function) = (String::new(), false, false);
    for line in text.split_inclusive('\n') {
        let mut own = words(line);
        match (own.next(), own.next()) {
            (Some("function"), _) => (is_in_function, is_dropping) = (true, false),
            (Some("slot"), Some(_)) if is_in_function => is_dropping = places.take(),
            _ if is_in_function => (is_in_function, is_dropping) = (line != "}\n", false),
            _ if line.starts_with(' ') => {}
            (Some("import" | "data" | "alias" | "label" | "type" | "file"), Some(name)) => {
                is_dropping = (name.contains('"') || mentions[name] == 1) && places.take()
            }
            (Some("version") | None, _) => is_dropping = false,
            _ => is_dropping = places.take(),
        }
        kept.extend((!is_dropping).then_some(line));
    }
    kept
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|each: char| each.is_whitespace() || ",:()[]{}".contains(each))
        .filter(|word| !word.is_empty())
}
