//! The first walk: everything at the top level of the file. Function bodies are only located.

use crate::attributes::{Attributes, Traits, parse_convention};
use crate::cursor::{Cursor, unsupported};
use crate::literal::unescape;
use crate::metadata::attachment;
use crate::names::Name;
use crate::types::Ty;
use crate::unit::{Parameter, Prototype, Unit, reserved};
use crate::{Result, data, target};
use planish_ssa::{Data, Definition, Linkage, SourceError, Symbol, ThreadModel, Visibility};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// A function whose body is still to be read.
pub struct Outline<'a> {
    pub symbol: Symbol,
    pub prototype: Prototype<'a>,
    /// Where its personality routine is named.
    pub personality: Option<usize>,
    /// From the opening brace to past the closing one.
    pub body: Range<usize>,
}

/// Reads all but the bodies, and says where they are.
pub fn read<'a>(unit: &mut Unit<'a>) -> Result<Vec<Outline<'a>>> {
    let (outlines, group_uses, aliases, unmerged) = Default::default();
    let mut walk = Walk { text: unit.text, unit, outlines, group_uses, aliases, unmerged };
    while !walk.text.is_at_end() {
        walk.item()?;
    }
    for &(symbol, group) in &walk.group_uses {
        walk.unit.globals[symbol].traits |= walk.unit.attribute_groups.get(Name::Number(group));
    }
    walk.shorten_aliases()?;
    walk.settle_comdats();
    Ok(walk.outlines)
}

struct Walk<'u, 'a> {
    text: Cursor<'a>,
    unit: &'u mut Unit<'a>,
    outlines: Vec<Outline<'a>>,
    /// The attribute groups that functions name. They are defined at the end of the file.
    group_uses: Vec<(Symbol, u32)>,
    aliases: Vec<Symbol>,
    /// The comdats of which a linker keeps every copy.
    unmerged: FxHashSet<String>,
}

/// What the keywords around a global or a function say about its symbol.
#[derive(Default)]
struct Properties {
    linkage: Linkage,
    /// Whether the linkage is one that says that a variable has no initialiser.
    is_import: bool,
    is_in_dll: bool,
    is_discardable: bool,
    /// The name of its comdat, which is empty if that is the symbol's own.
    comdat: Option<String>,
    visibility: Visibility,
    thread_local: Option<ThreadModel>,
    resolves_locally: bool,
    section: Option<String>,
    align: Option<u32>,
    description: Option<usize>,
}

impl<'a> Walk<'_, 'a> {
    fn item(&mut self) -> Result {
        let (text, unit) = (&mut self.text, &mut *self.unit);
        match text.peek() {
            b'!' => return unit.metadata.parse_definition(text),
            b'%' => return unit.types.parse_definition(text),
            b'@' => return self.global(),
            b'$' => return self.comdat(),
            _ => {}
        }
        let before = *text;
        match text.word() {
            "define" => self.function(true)?,
            "declare" => self.function(false)?,
            "attributes" => {
                let name = text.name(b'#')?;
                text.expect(b'=')?;
                let traits = Traits::parse_group(text)?;
                unit.uses_avx |= traits.contains(Traits::AVX);
                *unit.attribute_groups.entry(name) = traits;
            }
            "target" => self.target()?,
            "source_filename" => {
                text.expect(b'=')?;
                text.string()?;
            }
            "module" => {
                text.expect_word("asm")?;
                // libstdc++ declares a symbol that nothing uses, so that an older library fails to link.
                let line = text.string()?.trim();
                if !line.is_empty() && line != ".globl _ZSt21ios_base_library_initv" {
                    return Err(unsupported(before.offset(), "`module asm`"));
                }
            }
            "uselistorder" | "uselistorder_bb" => text.skip_line(),
            // A summary for link-time optimisation.
            "" if text.peek() == b'^' => text.skip_line(),
            _ => return Err(before.expected("a global, a function, a type or metadata")),
        }
        Ok(())
    }

    fn target(&mut self) -> Result {
        let is_triple = self.text.eat_word("triple");
        if !is_triple {
            self.text.expect_word("datalayout")?;
        }
        self.text.expect(b'=')?;
        match (self.text.offset(), self.text.string()?) {
            (_, "") => {}
            (start, triple) if is_triple => {
                self.unit.dialect = target::Dialect::of(triple, start)?;
                self.unit.types.packs_vectors = self.unit.dialect.has_vector_registers();
                self.unit.module.triple = Some(triple.into());
            }
            (start, layout) => {
                self.unit.types.wide_align = target::wide_integer_alignment(layout, start)?;
            }
        }
        Ok(())
    }

    /// The kinds that have a linker compare the copies, or choose the largest, are read as `any`.
    fn comdat(&mut self) -> Result {
        let name = comdat_name(&mut self.text, self.unit)?;
        self.text.expect(b'=')?;
        self.text.expect_word("comdat")?;
        if self.text.word() == "nodeduplicate" {
            self.unmerged.insert(name);
        }
        Ok(())
    }

    fn settle_comdats(&mut self) {
        let Unit { module, globals, .. } = &mut *self.unit;
        // LLVM runs each object's copy of a constructor, unless its entry names what it goes with.
        for symbol in module.symbols().keys().filter(|&each| globals[each].is_always_listed) {
            module[symbol].comdat = None;
        }
        // An alias is how Microsoft's ABI names a table of virtual functions that is in a comdat.
        for &alias in &self.aliases {
            let target = &module[module.holder(alias)];
            if target.is_internal()
                && target.comdat.is_some()
                && module[alias].linkage == Linkage::External
            {
                module[alias].linkage = Linkage::Odr;
            }
        }
    }

    /// Takes the keywords that come before a global's or a function's type.
    fn leading_properties(&mut self) -> Result<Properties> {
        let mut properties = Properties::default();
        loop {
            self.text.skip_address_space()?;
            let mut ahead = self.text;
            match ahead.word() {
                "private" => properties.linkage = Linkage::Private,
                "internal" => properties.linkage = Linkage::Internal,
                "available_externally" => properties.linkage = Linkage::Elsewhere,
                "weak" => properties.linkage = Linkage::Weak,
                "weak_odr" => properties.linkage = Linkage::Odr,
                "linkonce" => {
                    (properties.linkage, properties.is_discardable) = (Linkage::Weak, true)
                }
                "linkonce_odr" => {
                    (properties.linkage, properties.is_discardable) = (Linkage::Odr, true)
                }
                "common" => properties.linkage = Linkage::Common,
                "external" => properties.is_import = true,
                "extern_weak" => (properties.linkage, properties.is_import) = (Linkage::Weak, true),
                "dso_local" => properties.resolves_locally = true,
                "hidden" => properties.visibility = Visibility::Hidden,
                "dllimport" => properties.is_in_dll = true,
                "protected" | "dllexport" => properties.visibility = Visibility::Protected,
                "thread_local" => properties.thread_local = Some(thread_model(&mut ahead)?),
                "appending"
                | "dso_preemptable"
                | "default"
                | "unnamed_addr"
                | "local_unnamed_addr"
                | "externally_initialized" => {}
                _ => return Ok(properties),
            }
            self.text = ahead;
        }
    }

    /// Takes one of the keywords that come after an initialiser or a parameter list, if it is next.
    fn eat_trailing_property(&mut self, properties: &mut Properties) -> Result<bool> {
        let (start, mut ahead) = (self.text.offset(), self.text);
        match ahead.word() {
            "align" => properties.align = Some(ahead.alignment()?),
            "section" => properties.section = Some(unescape(ahead.string()?, start)?.into()),
            "comdat" if ahead.eat(b'(') => {
                properties.comdat = Some(comdat_name(&mut ahead, self.unit)?);
                ahead.expect(b')')?;
            }
            "comdat" => properties.comdat = Some(String::new()),
            "code_model" => drop(ahead.string()?),
            "unnamed_addr"
            | "local_unnamed_addr"
            | "no_sanitize_address"
            | "no_sanitize_hwaddress"
            | "sanitize_address_dyninit" => {}
            word @ ("gc" | "prefix" | "prologue" | "partition" | "sanitize_memtag") => {
                return Err(unsupported(start, format_args!("`{word}`")));
            }
            _ => return Ok(false),
        }
        self.text = ahead;
        Ok(true)
    }

    /// Takes the `, section "s", align 8, !dbg !7` after a global.
    fn global_suffix(&mut self, properties: &mut Properties) -> Result {
        while self.text.eat(b',') {
            if self.text.peek() == b'!' {
                properties.description = attachment(&mut self.text)?.or(properties.description);
            } else if !self.eat_trailing_property(properties)? {
                return Err(self.text.expected("a property of a global, such as `align`"));
            }
        }
        Traits::parse(&mut self.text, |_| Traits::default()).map(drop)
    }

    fn global(&mut self) -> Result {
        let (start, name) = (self.text.offset(), self.text.name(b'@')?);
        self.text.expect(b'=')?;
        let mut properties = self.leading_properties()?;
        let before = self.text;
        let keyword = self.text.word();
        match keyword {
            "global" | "constant" | "alias" => {}
            "ifunc" => return Err(unsupported(before.offset(), "`ifunc`")),
            _ => return Err(before.expected("`global`, `constant` or `alias`")),
        }
        let (type_start, ty) = (self.text.offset(), self.unit.types.parse(&mut self.text)?);
        if let Some(purpose) = reserved(name) {
            data::parse_reserved(self.unit, &mut self.text, purpose, ty, start)?;
            return self.global_suffix(&mut properties);
        }
        let symbol = self.unit.symbol(name, start)?;
        let mut natural_align = 1;
        let definition = if keyword == "alias" {
            self.text.expect(b',')?;
            self.aliases.push(symbol);
            data::parse_aliasee(self.unit, &mut self.text)?
        } else if properties.is_import {
            Definition::Import
        } else {
            let layout = self.unit.types.layout(ty, type_start)?;
            natural_align = layout.align;
            let mut data = Data::new(layout.size, Vec::new(), keyword == "global");
            data::parse_initializer(self.unit, &mut self.text, ty, &mut data)?;
            Definition::Data(data.into())
        };
        self.global_suffix(&mut properties)?;
        properties.align.get_or_insert(natural_align);
        let is_import = matches!(definition, Definition::Import);
        if self.declare(symbol, properties, is_import, start)? {
            self.unit.module[symbol].definition = definition;
        }
        Ok(())
    }

    /// Gives a symbol its properties, unless this is a mere declaration of a symbol that has some.
    /// That happens when C's `asm("name")` gives one symbol two spellings.
    fn declare(
        &mut self,
        symbol: Symbol,
        properties: Properties,
        is_import: bool,
        start: usize,
    ) -> Result<bool> {
        let (global, data) = (&mut self.unit.globals[symbol], &mut self.unit.module[symbol]);
        if global.is_declared && is_import {
            return Ok(false);
        }
        if global.is_defined || matches!(data.definition, Definition::Label { .. }) {
            let name = data.name().escape_debug();
            return Err(SourceError::new(start, format!("@{name} is defined twice")));
        }
        (global.offset, global.is_declared, global.is_defined) = (start, true, !is_import);
        global.description = properties.description.filter(|_| !is_import);
        data.linkage = properties.linkage;
        data.is_discardable = properties.is_discardable;
        if let Some(given) = properties.comdat.filter(|_| !is_import) {
            let name = if given.is_empty() { data.name() } else { &given };
            if !self.unmerged.contains(name) && data.linkage != Linkage::Elsewhere {
                data.comdat = Some(name.into());
                // To be in a comdat is enough to be merged.
                if data.linkage == Linkage::External {
                    data.linkage = Linkage::Odr;
                }
            }
        }
        data.visibility = properties.visibility;
        data.thread_local = properties.thread_local;
        data.resolves_locally = properties.resolves_locally;
        data.section = properties.section;
        data.align = properties.align.unwrap_or(1);
        if properties.is_in_dll && self.unit.dialect.system == target::System::Windows {
            let name = format!("__imp_{}", data.name());
            let cell = self.unit.library_function(&name, start);
            self.unit.module[cell].resolves_locally = true;
            self.unit.globals[symbol].import_cell = Some(cell);
        }
        Ok(true)
    }

    fn function(&mut self, has_body: bool) -> Result {
        while self.text.peek() == b'!' {
            attachment(&mut self.text)?;
        }
        let mut properties = self.leading_properties()?;
        let convention = parse_convention(&mut self.text)?;
        let attributes = Attributes::parse(&mut self.text, &mut self.unit.types)?;
        let ty = self.unit.types.parse(&mut self.text)?;
        let (start, name) = (self.text.offset(), self.text.name(b'@')?);
        let prototype = self.prototype(Parameter { ty, attributes, name: None })?;
        let is_intrinsic = reserved(name).is_some() && !has_body;
        let symbol = if is_intrinsic { None } else { Some(self.unit.symbol(name, start)?) };

        let (mut traits, mut personality) = (Traits::default(), None);
        loop {
            self.text.skip_address_space()?;
            traits |= Traits::parse(&mut self.text, |group| {
                self.group_uses.extend(symbol.map(|symbol| (symbol, group)));
                Traits::default()
            })?;
            if has_body && self.text.peek() == b'!' {
                properties.description = attachment(&mut self.text)?.or(properties.description);
            } else if self.text.eat_word("personality") {
                personality = Some(self.text.offset());
                data::skip_pointer(self.unit, &mut self.text)?;
            } else if !self.eat_trailing_property(&mut properties)? {
                break;
            }
        }

        let Some(symbol) = symbol else { return Ok(()) };
        if has_body {
            convention?;
            let open = self.text.offset();
            self.text.skip_group(b'{', b'}')?;
            let (prototype, body) = (prototype.clone(), open..self.text.offset());
            self.outlines.push(Outline { symbol, prototype, personality, body });
        }
        // Without PIC, clang marks every function `dso_local`, counting on an absolute reference to
        // make a PLT entry its address everywhere. GNU ld does not do that for our relative ones.
        properties.resolves_locally &= has_body;
        if self.declare(symbol, properties, !has_body, start)? {
            traits |= Traits::implied_by(self.unit.module[symbol].name());
            self.unit.globals[symbol].traits |= traits;
            self.unit.globals[symbol].prototype = Some(Box::new(prototype));
        }
        Ok(())
    }

    fn prototype(&mut self, result: Parameter<'a>) -> Result<Prototype<'a>> {
        let (text, types) = (&mut self.text, &mut self.unit.types);
        let mut params = Vec::new();
        text.expect(b'(')?;
        while text.next_item(params.is_empty(), b')')? {
            if text.eat_word("...") {
                text.expect(b')')?;
                return Ok(Prototype { result, params, is_variadic: true });
            }
            let (start, ty) = (text.offset(), types.parse(text)?);
            if ty == Ty::VOID {
                return Err(SourceError::new(start, "a parameter cannot be void"));
            }
            let attributes = Attributes::parse(text, types)?;
            let name = if text.peek() == b'%' { Some(text.name(b'%')?) } else { None };
            params.push(Parameter { ty, attributes, name });
        }
        Ok(Prototype { result, params, is_variadic: false })
    }

    /// Makes each alias of an alias name the function or datum at the end of the chain.
    fn shorten_aliases(&mut self) -> Result {
        let module = &mut self.unit.module;
        let mut chain = Vec::new();
        for &alias in &self.aliases {
            let (mut end, mut total) = (alias, 0u64);
            while let Definition::Alias { target, offset } = module[end].definition {
                if chain.len() > self.aliases.len() {
                    let start = self.unit.globals[alias].offset;
                    return Err(SourceError::new(start, "this alias leads round in a circle"));
                }
                chain.push((end, offset));
                end = target;
            }
            while let Some((link, offset)) = chain.pop() {
                total = total.wrapping_add(offset);
                module[link].definition = Definition::Alias { target: end, offset: total };
            }
        }
        Ok(())
    }
}

/// Takes a `$name`, and spells it as a symbol of that name is spelled.
fn comdat_name(text: &mut Cursor, unit: &Unit) -> Result<String> {
    let (start, name) = (text.offset(), text.name(b'$')?);
    Ok(match name {
        Name::Number(number) => number.to_string(),
        Name::Text(name) => unit.dialect.symbol_name(&unescape(name, start)?).into(),
    })
}

/// Takes what follows `thread_local`.
fn thread_model(text: &mut Cursor) -> Result<ThreadModel> {
    if !text.eat(b'(') {
        return Ok(ThreadModel::GeneralDynamic);
    }
    let before = *text;
    let model = match text.word() {
        "localdynamic" => ThreadModel::GeneralDynamic,
        "initialexec" => ThreadModel::InitialExec,
        "localexec" => ThreadModel::LocalExec,
        _ => return Err(before.expected("a thread-local model")),
    };
    text.expect(b')')?;
    Ok(model)
}
