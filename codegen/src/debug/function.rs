//! The entries of one function: its lines, its scopes and inlined calls, and their variables.

use super::expression::{Subject, register};
use super::types::core;
use super::unit::Builder;
use super::{Location, Notes};
use cranelift_entity::SecondaryMap;
use gimli::constants as dw;
use gimli::write::{self, Address, AttributeValue as Attribute, Expression, UnitEntryId as Entry};
use planish_arch::{Base, ObjectFormat};
use planish_ssa::{Declaration, Position, Scope, SourceKind, Symbol, Variable};
use std::ops::Range;
use std::sync::Arc;

/// A function with its place.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub symbol: Symbol,
    pub start: Address,
    pub size: u32,
    pub notes: &'a Notes,
}

impl Builder<'_> {
    pub fn add_function(&mut self, function: Placed) -> Entry {
        let (data, notes) = (&self.module[function.symbol], function.notes);
        let entry = self.add(self.root(), dw::DW_TAG_subprogram);
        let unknown = Declaration { name: data.name().into(), ..Declaration::default() };
        let declaration = data.origin.as_ref().map_or(&unknown, |origin| &origin.declaration);
        self.declare_function(entry, declaration);
        self.link(entry, data, declaration);
        self.set(entry, dw::DW_AT_low_pc, Attribute::Address(function.start));
        self.set_number(entry, dw::DW_AT_high_pc, function.size);
        self.set(entry, dw::DW_AT_frame_base, Attribute::Exprloc(self.frame_base(notes)));
        self.add_lines(function, declaration);

        // A debugger expects parameters first, and in their order.
        let mut variables: Vec<_> = notes.variables.keys().collect();
        variables.sort_by_key(|&variable| notes.variables[variable].parameter.unwrap_or(u16::MAX));
        let scopes = self.add_scopes(entry, function);
        for variable in variables {
            let scope = notes.variables[variable].scope.map_or(Some(entry), |scope| scopes[scope]);
            scope.inspect(|&scope| self.add_variable(scope, function, variable));
        }
        entry
    }

    fn declare_function(&mut self, entry: Entry, declaration: &Declaration) {
        let ty = core(self.module, declaration.ty).filter(|ty| ty.kind == SourceKind::Function);
        self.declare(entry, declaration, ty.and_then(|ty| ty.base));
        ty.inspect(|_| self.set_flag(entry, dw::DW_AT_prototyped));
    }

    /// The top of the frame. The unwind tables know it at every instruction, if they are DWARF's.
    fn frame_base(&self, notes: &Notes) -> Expression {
        let mut expression = Expression::new();
        match (self.format, notes.frame_top.base) {
            (ObjectFormat::Coff, Base::Register(base)) => {
                expression
                    .op_breg(register(self.machine, base), notes.frame_top.displacement.into());
            }
            _ => expression.op(dw::DW_OP_call_frame_cfa),
        }
        expression
    }

    fn add_lines(&mut self, function: Placed, declaration: &Declaration) {
        let runs = &function.notes.runs;
        let declared = declaration.line.map(|(file, line)| Position::new(file, line, 0));
        let Some(opening) = declared.or(runs.first().and_then(|first| first.1)) else { return };
        self.dwarf.unit.line_program.begin_sequence(Some(function.start));
        let mut previous = opening;
        for (index, &(offset, position)) in [(0, Some(opening))].iter().chain(runs).enumerate() {
            // Line 0 is that of code which comes from no one line.
            let position = position.unwrap_or(Position::new(previous.file, 0, 0));
            let file = self.file(position.file);
            let row = self.dwarf.unit.line_program.row();
            (row.address_offset, row.file) = (offset.into(), file);
            (row.line, row.column) = (position.line.into(), position.column.into());
            (row.is_statement, row.prologue_end) = (position.line > 0, index == 1);
            self.dwarf.unit.line_program.generate_row();
            previous = position;
        }
        self.dwarf.unit.line_program.end_sequence(function.size.into());
    }

    /// Yields the entry of each scope that has any code. One with nothing to show is its parent's.
    fn add_scopes(
        &mut self,
        outermost: Entry,
        function: Placed,
    ) -> SecondaryMap<Scope, Option<Entry>> {
        let (notes, extents) = (function.notes, extents_of_scopes(function));
        let mut has_variables = SecondaryMap::<Scope, bool>::new();
        notes
            .variables
            .values()
            .filter_map(|variable| variable.scope)
            .for_each(|scope| has_variables[scope] = true);
        let mut entries = SecondaryMap::<Scope, Option<Entry>>::new();
        for (scope, data) in notes.scopes.iter().filter(|&(scope, _)| !extents[scope].is_empty()) {
            let parent = data.parent.and_then(|parent| entries[parent]).unwrap_or(outermost);
            let entry = match &data.callee {
                Some(callee) => self.add_inlined_call(parent, callee, data.call),
                None if has_variables[scope] => self.add(parent, dw::DW_TAG_lexical_block),
                None => parent,
            };
            if entry != parent {
                self.set_ranges(entry, function.start, &extents[scope]);
            }
            entries[scope] = Some(entry);
        }
        entries
    }

    fn add_inlined_call(
        &mut self,
        parent: Entry,
        callee: &Arc<Declaration>,
        call: Option<Position>,
    ) -> Entry {
        let origin = self.inlined.get(callee).copied().unwrap_or_else(|| {
            let origin = self.add(self.root(), dw::DW_TAG_subprogram);
            self.declare_function(origin, callee);
            self.set(origin, dw::DW_AT_inline, Attribute::Inline(dw::DW_INL_inlined));
            self.inlined.insert(callee.clone(), origin);
            origin
        });
        let entry = self.add(parent, dw::DW_TAG_inlined_subroutine);
        self.set(entry, dw::DW_AT_abstract_origin, Attribute::UnitRef(origin));
        if let Some(call) = call {
            self.set_line(entry, [dw::DW_AT_call_file, dw::DW_AT_call_line], call.file, call.line);
            self.set_number(entry, dw::DW_AT_call_column, call.column);
        }
        entry
    }

    fn add_variable(&mut self, scope: Entry, function: Placed, variable: Variable) {
        let data = &function.notes.variables[variable];
        let tag = if data.parameter.is_some() {
            dw::DW_TAG_formal_parameter
        } else {
            dw::DW_TAG_variable
        };
        let entry = self.add(scope, tag);
        self.declare(entry, &data.declaration, data.declaration.ty);
        let ty = core(self.module, data.declaration.ty);
        let subject = Subject {
            machine: self.machine,
            size: ty.map(|ty| ty.size).filter(|&size| size > 0),
            is_float: ty.is_some_and(|ty| ty.kind == SourceKind::Float),
            is_indirect: data.is_indirect,
        };
        let location = match &function.notes.locations[variable] {
            &Location::Home { offset, rounding } => {
                Attribute::Exprloc(subject.at_home(offset, rounding))
            }
            Location::Stretches(stretches) => {
                let mut list = vec![write::Location::BaseAddress { address: function.start }];
                list.extend(stretches.iter().filter_map(|(bytes, parts)| {
                    let (begin, end) = (bytes.start.into(), bytes.end.into());
                    Some(write::Location::OffsetPair { begin, end, data: subject.in_parts(parts)? })
                }));
                if list.len() == 1 {
                    return;
                }
                Attribute::LocationListRef(self.dwarf.unit.locations.add(write::LocationList(list)))
            }
        };
        self.set(entry, dw::DW_AT_location, location);
    }
}

/// The code of each scope, with that of the scopes in it.
fn extents_of_scopes(Placed { notes, size, .. }: Placed) -> SecondaryMap<Scope, Vec<Range<u32>>> {
    let mut extents = SecondaryMap::<Scope, Vec<Range<u32>>>::new();
    let ends = notes.runs.iter().skip(1).map(|&(start, _)| start).chain([size]);
    for (&(start, position), end) in notes.runs.iter().zip(ends) {
        let innermost = position.and_then(|position| position.scope);
        for scope in std::iter::successors(innermost, |&scope| notes.scopes[scope].parent) {
            match extents[scope].last_mut() {
                Some(last) if last.end == start => last.end = end,
                _ => extents[scope].push(start..end),
            }
        }
    }
    extents
}
