//! Writes the text form: here the declarations, and in `body` the insides of functions.
//!
//! A module that does not verify is written as well as it can be, since that is when its text is
//! most wanted. What a foreign handle refers to is written as `?`.

mod body;
mod data;
mod excerpt;
mod source;

pub use excerpt::{Line, Subject, excerpt};

use super::VERSION;
use super::lexer::is_name_character;
use super::literal::{is_visible, write_quoted};
use super::words::{INLININGS, LINKAGES, PASSINGS, THREAD_MODELS, USUAL_PRIORITY, VISIBILITIES};
use crate::ir::*;
use body::Numbering;
use cranelift_entity::SecondaryMap;
use std::fmt::{self, Write};

/// The text form of a module. Values, blocks and slots are numbered afresh, and those that the
/// entry does not reach are left out.
pub fn print(module: &Module) -> String {
    let mut printer = Printer { prototypes: prototypes(module), ..Printer::new(module) };
    printer.declarations().expect("writing to a string cannot fail");
    printer.out
}

struct Printer<'a> {
    module: &'a Module,
    out: String,
    prototypes: SecondaryMap<Symbol, Option<Signature>>,
    numbering: Numbering,
    in_attributes: bool,
    excerpt: Option<excerpt::Excerpt>,
}

/// The signature of each function, and for an import that of its first call.
fn prototypes(module: &Module) -> SecondaryMap<Symbol, Option<Signature>> {
    let (mut prototypes, mut numbering) =
        (SecondaryMap::<_, Option<_>>::new(), Numbering::default());
    for (symbol, function) in module.functions() {
        prototypes[symbol] = Some(function.signature.clone());
        numbering.compute(function);
        for inst in numbering.insts(function) {
            if let Some(callee) = direct_callee(function, inst)
                && let Some(Definition::Import) =
                    module.symbols().get(callee).map(|s| &s.definition)
                && let Some(signature) = function.call_signature(inst)
                && prototypes[callee].is_none()
            {
                let named = signature.variadic_after.map_or(usize::MAX, |named| named as usize);
                let params = signature.params.iter().copied().take(named).collect();
                prototypes[callee] = Some(Signature { params, ..signature.clone() });
            }
        }
    }
    prototypes
}

fn direct_callee(function: &Function, inst: &Inst) -> Option<Symbol> {
    let callee = inst.args().first().filter(|_| inst.op.info().takes(Operand::Signature))?;
    function.values.get(*callee).filter(|callee| callee.op == Op::SymbolAddress).map(Inst::symbol)
}

impl Printer<'_> {
    fn new(module: &Module) -> Printer<'_> {
        Printer {
            module,
            out: String::new(),
            prototypes: SecondaryMap::new(),
            numbering: Numbering::default(),
            in_attributes: false,
            excerpt: None,
        }
    }

    fn declarations(&mut self) -> fmt::Result {
        let module = self.module;
        writeln!(self.out, "version {VERSION}")?;
        if let Some(triple) = &module.triple {
            self.out.push_str("triple ");
            write_quoted(&mut self.out, triple.as_bytes())?;
            self.out.push('\n');
        }
        self.paragraph();
        for (ty, shape) in module.types.iter() {
            writeln!(self.out, "type {ty} = {}", shape.spell(|member| member.to_string()))?;
        }
        self.source_tables()?;
        self.paragraph();
        module.symbols().keys().try_for_each(|symbol| self.declaration(symbol))?;
        self.paragraph();
        self.initializers("constructor ", &module.constructors)?;
        self.initializers("destructor ", &module.destructors)?;
        for (code, &handler) in &module.trap_handlers {
            self.symbol(&format!("handler {code} = "), handler)?;
            self.out.push('\n');
        }
        self.out.truncate(self.out.trim_end().len() + 1);
        Ok(())
    }

    /// Leaves one blank line.
    fn paragraph(&mut self) {
        if !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    fn initializers(&mut self, keyword: &str, initializers: &[Initializer]) -> fmt::Result {
        for &Initializer { function, priority } in initializers {
            self.symbol(keyword, function)?;
            if priority != USUAL_PRIORITY {
                write!(self.out, " [priority {priority}]")?;
            }
            self.out.push('\n');
        }
        Ok(())
    }

    fn declaration(&mut self, symbol: Symbol) -> fmt::Result {
        let own = &self.module[symbol];
        match &own.definition {
            Definition::Removed => return Ok(()),
            Definition::Import => {
                self.symbol("import ", symbol)?;
                if let Some(prototype) = self.prototypes[symbol].clone() {
                    self.signature(&prototype, None)?;
                }
                self.symbol_attributes(own)?;
            }
            Definition::Function(function) => {
                self.numbering.compute(function);
                self.paragraph();
                self.symbol("function ", symbol)?;
                self.signature(&function.signature, Some(function))?;
                self.symbol_attributes(own)?;
                self.body(function)?;
            }
            Definition::Data(data) => {
                self.symbol("data ", symbol)?;
                self.symbol_attributes(own)?;
                self.contents(data)?;
            }
            &Definition::Alias { target, offset } => {
                self.symbol("alias ", symbol)?;
                self.symbol_attributes(own)?;
                self.symbol(" = ", target)?;
                if offset != 0 {
                    write!(self.out, " + {offset}")?;
                }
            }
            &Definition::Label { function } => {
                self.symbol("label ", symbol)?;
                self.symbol_attributes(own)?;
                self.symbol(" in ", function)?;
            }
        }
        self.out.write_char('\n')
    }

    fn symbol(&mut self, lead: &str, symbol: Symbol) -> fmt::Result {
        write!(self.out, "{lead}@")?;
        let is_plain = |c| is_name_character(c) && is_visible(c);
        match self.module.symbols().get(symbol).map(SymbolData::name) {
            None => self.out.write_char('?'),
            Some(name) if !name.is_empty() && name.chars().all(is_plain) => {
                self.out.write_str(name)
            }
            Some(name) => write_quoted(&mut self.out, name.as_bytes()),
        }
    }

    fn symbol_attributes(&mut self, own: &SymbolData) -> fmt::Result {
        let words = [
            LINKAGES.word(own.linkage),
            VISIBILITIES.word(own.visibility),
            own.resolves_locally.then_some("local"),
            own.is_retained.then_some("retained"),
            own.is_discardable.then_some("discardable"),
            own.data().is_some_and(|data| data.mutable).then_some("mutable"),
        ];
        words.into_iter().flatten().for_each(|word| self.attribute().push_str(word));
        if let Some(model) = own.thread_local.and_then(|model| THREAD_MODELS.word(model)) {
            write!(self.attribute(), "thread_local {model}")?;
        }
        if let Some(word) = own.function().and_then(|function| INLININGS.word(function.inlining)) {
            write!(self.attribute(), "inline {word}")?;
        }
        if let Some(comdat) = &own.comdat {
            self.attribute().push_str("comdat ");
            write_quoted(&mut self.out, comdat.as_bytes())?;
        }
        if let Some(section) = &own.section {
            self.attribute().push_str("section ");
            write_quoted(&mut self.out, section.as_bytes())?;
        }
        if own.align != 1 {
            write!(self.attribute(), "align {}", own.align)?;
        }
        if let Some(Origin { declaration, within }) = &own.origin {
            self.attribute().push_str("source");
            self.source_declaration(declaration)?;
            within.iter().try_for_each(|&function| self.symbol(" in ", function))?;
        }
        self.end_attributes();
        Ok(())
    }

    /// Starts another item of a list in square brackets.
    fn attribute(&mut self) -> &mut String {
        let is_open = std::mem::replace(&mut self.in_attributes, true);
        self.out.push_str(if is_open { ", " } else { " [" });
        &mut self.out
    }

    fn end_attributes(&mut self) {
        if std::mem::take(&mut self.in_attributes) {
            self.out.push(']');
        }
    }

    /// Writes a signature, with the names of the parameters if it is a function's own.
    fn signature(&mut self, signature: &Signature, owner: Option<&Function>) -> fmt::Result {
        let owner = owner.filter(|owner| !owner.blocks.is_empty());
        let mut separator = "";
        self.out.push('(');
        for index in 0..=signature.params.len() {
            if signature.variadic_after == Some(index as u32) {
                write!(self.out, "{}...", std::mem::replace(&mut separator, ", "))?;
            }
            let Some(&param) = signature.params.get(index) else { break };
            self.out.push_str(std::mem::replace(&mut separator, ", "));
            match owner.and_then(|owner| Some((owner, *owner.params(owner.entry()).get(index)?))) {
                Some((owner, value)) => self.named_param(owner, value, param)?,
                None => self.param(param)?,
            }
        }
        self.out.push(')');
        if signature.result != Type::VOID.into() {
            self.out.push_str(" -> ");
            self.param(signature.result)?;
        }
        self.out.push_str(if signature.convention == Convention::Fast { " fast" } else { "" });
        self.out.write_str(if signature.returns_twice { " returns_twice" } else { "" })
    }

    fn param(&mut self, Param { ty, passing }: Param) -> fmt::Result {
        match (passing, PASSINGS.word(passing)) {
            (Passing::ByValue { size, align }, _) => {
                write!(self.out, "{ty} byvalue({size}, {align})")
            }
            (_, Some(word)) => write!(self.out, "{ty} {word}"),
            (_, None) => write!(self.out, "{ty}"),
        }
    }
}
