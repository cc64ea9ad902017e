//! Checks whose code has a handler. Each becomes a branch to a cold block, which calls the handler
//! and traps if that returns.
//!
//! The name of the check's file lies in the function's pool, so that the module gains no symbol.

use super::{Legaliser, POOL};
use planish_ssa::*;

impl Legaliser<'_, '_> {
    #[inline]
    pub(super) fn is_handled(&self, inst: &Inst) -> bool {
        let handlers = &self.module.trap_handlers;
        !handlers.is_empty() && inst.may_trap() && handlers.contains_key(&inst.trap_code())
    }

    /// Emits what a handled check or `trap` becomes. The rules expand the others into `trap_if`.
    pub(super) fn expand_handled(&mut self, check: &Inst) -> Option<Value> {
        let fails = match check.op {
            Op::Trap => return Some(self.call_handler(check.trap_code())),
            Op::TrapIf => check.arg(0),
            Op::Nilcheck => self.binary_constant(Op::Eq, check.arg(0), 0),
            _ => return None,
        };
        let [failure, rest] = [(); 2].map(|()| self.new_block());
        self.branch(fails, (failure, &[]), (rest, &[]));
        self.editor.continue_in(failure);
        self.call_handler(check.trap_code());
        self.editor.continue_in(rest);
        Some(check.arg(0))
    }

    fn call_handler(&mut self, code: TrapCode) -> Value {
        let position = self.editor.position().map(|id| self.function().positions[id]);
        let (line, column) = position.map_or((0, 0), |at| (at.line, at.column));
        let file = match position {
            Some(position) => self.file_name(position.file),
            None => self.constant(Type::PTR, 0),
        };
        let [number, line, column] =
            [code.0, line, column].map(|n| self.constant(Type::I32, n.into()));
        let handler = self.symbol_address(self.module.trap_handlers[&code]);
        self.call_function(Op::Call, handler, handler_signature(), &[number, file, line, column]);
        self.editor.check(Op::Trap, &[], code)
    }

    fn file_name(&mut self, file: File) -> Value {
        let pool = &mut self.state.pool;
        let offset = *self.state.file_names.entry(file).or_insert_with(|| {
            let start = pool.len();
            pool.extend(self.module.files[file].as_bytes());
            pool.resize((pool.len() + 1).next_multiple_of(8), 0);
            start
        });
        let start = self.symbol_address(Symbol::from_u32(POOL));
        self.field_address(start, offset as i64)
    }
}
