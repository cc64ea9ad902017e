//! One page of HTML about a function: its source, its IR after each pass that changed it, and its code.
//!
//! The function is compiled under an observer, which keeps a [`Column`] for each pass. Values keep their
//! numbers from pass to pass, so the page's script needs only names and lines to tie the columns together.

mod column;
mod graph;
mod html;
mod source;

use crate::pipeline::traced_listing;
use crate::{Error, Options};
use column::Column;
use planish_ssa::passes::observer::{Observer, Remark, Snapshot, view_of};
use planish_ssa::{File, Function, Module, Position, unknown_name};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A page about the function `name`. `read` gives the text of a source file, if it can.
pub fn page(
    module: &Module,
    options: &Options,
    name: &str,
    read: &dyn Fn(&Path) -> Option<String>,
) -> Result<String, Error> {
    let symbol = module.find(name).filter(|&symbol| module[symbol].function().is_some());
    let names = module.functions().map(|(symbol, _)| module[symbol].name());
    let symbol = symbol.ok_or_else(|| Error::new(unknown_name("function", name, names)))?;
    let recorder = Arc::new(Recorder { name: name.into(), record: Mutex::default() });
    let listing = traced_listing(module, &options.clone().observer(recorder.clone()), symbol)?;

    let Record { mut columns, remarks } = std::mem::take(&mut *recorder.record());
    let sources = source::excerpts(module, symbol, &columns, &remarks, read);
    columns.push(Column::of_code(listing.as_ref(), columns.last()));
    let setting = format!("{}, -{:?}", options.target, options.level);
    Ok(html::page(name, &setting, &sources, &columns))
}

/// Gives each value a position with its own number, which lowering hands on to what it makes of it.
pub(crate) fn number_positions_as_values(module: &Module, function: &mut Function) {
    let nowhere = Position::new(File::from_u32(0), 0, 0);
    let positions: Vec<_> = function.values.keys().map(|value| function.position(value)).collect();
    function.positions.clear();
    for (value, position) in function.values.keys().zip(positions) {
        let own = function.positions.push(position.unwrap_or(nowhere));
        // A handler is told of its check's position, so that must stay as it is.
        let inst = &function[value];
        let is_handled = inst.may_trap() && module.trap_handlers.contains_key(&inst.trap_code());
        function.position_of[value] = (position.is_some() || !is_handled).then_some(own).into();
    }
}

struct Recorder {
    name: String,
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    columns: Vec<Column>,
    remarks: Vec<Remark>,
}

impl Recorder {
    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Recorder {
    fn follows(&self, function: &str) -> bool {
        function == self.name
    }

    fn after_pass(&self, snapshot: &Snapshot) {
        let columns = &mut self.record().columns;
        columns.extend(Column::after_pass(&view_of(snapshot), columns.last()));
    }

    fn remark(&self, remark: &Remark) {
        self.record().remarks.push(remark.clone());
    }
}
