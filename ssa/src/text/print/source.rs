//! Writes what a module says of its source: its unit, types, scopes, variables and positions.

use super::Printer;
use crate::ir::*;
use crate::text::literal::write_quoted;
use crate::text::words::SOURCE_KINDS;
use cranelift_entity::EntityRef;
use std::fmt::{self, Write};

impl Printer<'_> {
    fn string(&mut self, lead: fmt::Arguments, text: &str) -> fmt::Result {
        self.out.write_fmt(lead)?;
        write_quoted(&mut self.out, text.as_bytes())
    }

    pub(super) fn source_tables(&mut self) -> fmt::Result {
        let module = self.module;
        if let Some(SourceUnit { name, directory, language }) = &module.unit {
            self.string(format_args!("unit "), name)?;
            self.string(format_args!(" [directory "), directory)?;
            writeln!(self.out, ", language {language}]")?;
        }
        for (file, name) in &module.files {
            self.string(format_args!("file f{} = ", file.index()), name)?;
            self.out.push('\n');
        }
        module.source_types.iter().try_for_each(|(ty, data)| self.source_type(ty, data))
    }

    fn source_type(&mut self, ty: SourceType, data: &SourceTypeData) -> fmt::Result {
        write!(self.out, "source_type {ty} = {}", SOURCE_KINDS.word(data.kind).unwrap_or("?"))?;
        if !data.name.is_empty() {
            self.string(format_args!(" "), &data.name)?;
        }
        self.optional("size", Some(data.size).filter(|&size| size > 0))?;
        self.optional("length", data.length)?;
        self.optional("of", data.base)?;
        self.end_attributes();
        for (index, SourceMember { name, ty, value, bits }) in data.members.iter().enumerate() {
            self.string(format_args!("{}\n    ", if index == 0 { " (" } else { "," }), name)?;
            ty.iter().try_for_each(|ty| write!(self.out, ": {ty}"))?;
            if data.kind != SourceKind::Function || *value != 0 {
                write!(self.out, " = {value}")?;
            }
            if *bits > 0 {
                write!(self.out, " bits {bits}")?;
            }
        }
        self.out.write_str(if data.members.is_empty() { "\n" } else { ")\n" })
    }

    fn optional(&mut self, word: &str, value: Option<impl fmt::Display>) -> fmt::Result {
        value.into_iter().try_for_each(|value| write!(self.attribute(), "{word} {value}"))
    }

    pub(super) fn source_declaration(&mut self, declaration: &Declaration) -> fmt::Result {
        self.string(format_args!(" "), &declaration.name)?;
        declaration.ty.iter().try_for_each(|ty| write!(self.out, ": {ty}"))?;
        let mut line = declaration.line.iter();
        line.try_for_each(|(file, line)| write!(self.out, " at f{}:{line}", file.index()))
    }

    pub(super) fn scopes_and_variables(&mut self, function: &Function) -> fmt::Result {
        for (scope, ScopeData { parent, callee, call }) in &function.scopes {
            write!(self.out, "    scope {scope}")?;
            self.optional("in", *parent)?;
            if let Some(callee) = callee {
                self.attribute().push_str("inlined");
                self.source_declaration(callee)?;
            }
            self.position(*call)?;
            self.end_attributes();
            self.out.push('\n');
        }
        for (variable, data) in &function.variables {
            write!(self.out, "    variable {variable} =")?;
            self.source_declaration(&data.declaration)?;
            self.optional("in", data.scope)?;
            self.optional("parameter", data.parameter)?;
            if data.is_indirect {
                self.attribute().push_str("indirect");
            }
            if let Some(home) = data.home {
                self.attribute().push_str("home ");
                self.slot_name(home)?;
            }
            self.end_attributes();
            self.out.push('\n');
        }
        Ok(())
    }

    /// Writes the attribute `at`.
    pub(super) fn position(&mut self, position: Option<Position>) -> fmt::Result {
        let Some(Position { file, line, column, scope }) = position else { return Ok(()) };
        write!(self.attribute(), "at f{}:{line}:{column}", file.index())?;
        scope.iter().try_for_each(|scope| write!(self.out, " in {scope}"))
    }
}
