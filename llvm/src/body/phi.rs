//! Phis, which become the parameters of their block and the arguments of the edges to it.
//!
//! A phi's operands are jumped over, and read at the end of the body. By then all values are defined,
//! and a constant that takes instructions can be computed in the block that it comes from.

use super::flow::Label;
use super::{Body, Operand};
use crate::Result;
use crate::types::Ty;
use cranelift_entity::SecondaryMap;
use planish_ssa::{SourceError, Value};

struct Phi {
    label: Label,
    ty: Ty,
    /// The offsets of the statement and of its first operand.
    start: usize,
    operands: usize,
}

/// Where the arguments of one edge lie among [`Phis::values`].
#[derive(Clone, Copy)]
struct Row {
    from: Label,
    to: Label,
    /// The row that was added before it for an edge from the same block.
    earlier: Option<u32>,
    /// Its place among the block's predecessors.
    index: usize,
    table: usize,
}

/// The phis of one block: for each in turn, a value per predecessor.
#[derive(Clone, Copy)]
struct Table {
    start: usize,
    phi_count: usize,
    row_count: usize,
}

/// The phis of one body.
#[derive(Default)]
pub struct Phis {
    unread: Vec<Phi>,
    rows: Vec<Row>,
    /// For each block, the latest row of an edge from it.
    latest_from: SecondaryMap<Label, Option<u32>>,
    /// For each block, the row of the edge to it from the last block that was asked about and has one.
    latest_to: SecondaryMap<Label, Option<u32>>,
    tables: Vec<Table>,
    values: Vec<Option<Value>>,
}

impl Phis {
    pub fn clear(&mut self) {
        self.unread.clear();
        self.rows.clear();
        self.latest_from.clear();
        self.latest_to.clear();
        self.tables.clear();
        self.values.clear();
    }

    /// The row of an edge, which is `index` of `table` if it is new. All the rows of one table must be
    /// asked for before any of the next.
    fn row(&mut self, from: Label, to: Label, table: usize, index: usize) -> Row {
        let earlier = self.latest_from[from];
        let known = earlier.map(|row| self.rows[row as usize]).filter(|row| row.to == to);
        known.unwrap_or_else(|| {
            self.latest_from[from] = Some(self.rows.len() as u32);
            *self.rows.push_mut(Row { from, to, earlier, index, table })
        })
    }

    /// What the phis of `to` take on the way from `from`, if they name it. All the edges from one block
    /// must be asked about before any from the next.
    pub fn arguments(&mut self, from: Label, to: Label) -> Option<impl Iterator<Item = Value>> {
        let mut next = self.latest_from[from].take();
        while let Some(row) = next.map(|row| self.rows[row as usize]) {
            (self.latest_to[row.to], next) = (next, row.earlier);
        }
        let row = Some(self.rows[self.latest_to[to]? as usize]).filter(|row| row.from == from)?;
        let table = self.tables[row.table];
        let column = self.values[table.start + row.index..].iter().step_by(table.row_count);
        Some(column.take(table.phi_count).flatten().copied())
    }
}

impl Body<'_, '_> {
    pub(super) fn phi(&mut self) -> Result<Operand> {
        if self.buffers.flow.is_in_entry() {
            return Err(self.error("the entry block cannot have a phi"));
        }
        let (label, block) = (self.buffers.flow.current(), self.builder.current_block());
        if self.buffers.flow.head(label) != Some(block) {
            return Err(self.error("a phi must be at the top of its block"));
        }
        self.flags()?;
        let ty = self.parse_type()?;
        let lowered = self.lower(ty)?;
        let operands = self.text.offset();
        self.buffers.phis.unread.push(Phi { label, ty, start: self.start, operands });
        // A phi in a block that nothing leads to has no operands.
        while self.text.peek() == b'[' {
            self.text.skip_short_group()?;
            if !self.text.eat_operand_comma() {
                break;
            }
        }
        Ok(Operand { value: self.builder.add_param(block, lowered), ty })
    }

    /// Reads the operands of all phis.
    pub(super) fn read_phis(&mut self) -> Result {
        let phis = std::mem::take(&mut self.buffers.phis.unread);
        for group in phis.chunk_by(|first, second| first.label == second.label) {
            let start = self.buffers.phis.values.len();
            self.buffers.phis.tables.push(Table { start, phi_count: 0, row_count: 0 });
            group.iter().try_for_each(|phi| self.read_phi(phi))?;
        }
        self.buffers.phis.unread = phis;
        Ok(())
    }

    /// Adds a phi to the latest table. The first one of a block says what the rows are.
    fn read_phi(&mut self, phi: &Phi) -> Result {
        let table_index = self.buffers.phis.tables.len() - 1;
        let mut table = self.buffers.phis.tables[table_index];
        let column = self.buffers.phis.values.len();
        self.buffers.phis.values.resize(column + table.row_count, None);
        let differs =
            || SourceError::new(phi.start, "the phis of a block must name the same blocks");

        self.begin_statement(phi.start);
        self.text = self.text.at(phi.operands);
        while self.text.eat(b'[') {
            let (value, from) = self.incoming(phi.ty)?;
            let row = self.buffers.phis.row(from, phi.label, table_index, table.row_count);
            let values = &mut self.buffers.phis.values;
            if row.index < table.row_count {
                values[column + row.index] = Some(value);
            } else if table.phi_count == 0 {
                values.push(Some(value));
                table.row_count += 1;
            } else {
                return Err(differs());
            }
            if !self.text.eat_operand_comma() {
                break;
            }
        }
        table.phi_count += 1;
        self.buffers.phis.tables[table_index] = table;
        if self.buffers.phis.values[column..].contains(&None) { Err(differs()) } else { Ok(()) }
    }

    /// Takes a `value, %block]`.
    fn incoming(&mut self, ty: Ty) -> Result<(Value, Label)> {
        let is_plain = match self.text.peek() {
            b'%' => true,
            b'0'..=b'9' | b'-' => ty.scalar().is_some_and(|scalar| scalar.bits() <= 64),
            _ => false,
        };
        let operand = self.text;
        let value = if is_plain {
            Some(self.value(ty)?)
        } else {
            self.text.skip_operand().map(|()| None)?
        };
        self.text.expect(b',')?;
        let (before, from) = (self.text, self.parse_label()?);
        self.text.expect(b']')?;
        let tail = self.buffers.flow.tail(from);
        let tail = tail.ok_or_else(|| before.expected("a block that leads here"))?;
        if let Some(value) = value {
            return Ok((value, from));
        }
        let after = std::mem::replace(&mut self.text, operand);
        self.builder.switch_to(tail);
        let value = self.value(ty)?;
        self.text.expect(b',')?;
        self.text = after;
        Ok((value, from))
    }
}
