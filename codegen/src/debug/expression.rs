//! The DWARF expressions that lead a debugger to a variable.

use super::{Form, Part, Place};
use gimli::write::Expression;
use planish_arch::{Machine, Register};

/// What an expression must know of its variable.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub machine: &'a Machine,
    /// Its size, if its type says.
    pub size: Option<u64>,
    pub is_float: bool,
    /// Whether what is located is only its address.
    pub is_indirect: bool,
}

pub(super) fn register(machine: &Machine, register: Register) -> gimli::Register {
    gimli::Register((machine.frame.dwarf_number)(register))
}

impl Subject<'_> {
    pub fn at_home(self, offset: i32, rounding: Option<u32>) -> Expression {
        let mut expression = Expression::new();
        expression.op_fbreg(i64::from(offset) + rounding.map_or(0, |align| i64::from(align) - 1));
        if let Some(align) = rounding {
            expression.op_consts(-i64::from(align));
            expression.op(gimli::DW_OP_and);
        }
        if self.is_indirect {
            expression.op_deref();
        }
        expression
    }

    /// The expression for parts that are in order, unless none of them can be shown.
    pub fn in_parts(self, parts: &[Part]) -> Option<Expression> {
        let mut expression = Expression::new();
        let size = if self.is_indirect { 8 } else { self.size? };
        let whole = parts.first().filter(|part| part.offset == 0 && u64::from(part.size) >= size);
        match whole {
            Some(address) if self.is_indirect => self.push_value(address.place, &mut expression),
            None if self.is_indirect => return None,
            // A debugger narrows a register's contents only if they are a whole float.
            Some(part) if part.form != Form::Widened || self.is_float => {
                self.locate(part, &mut expression)
            }
            _ => {
                let mut end = 0;
                for part in parts
                    .iter()
                    .filter(|part| part.form != Form::Widened && u64::from(part.offset) < size)
                {
                    let start = u64::from(part.offset);
                    skip(start - end, &mut expression);
                    end = size.min(start + u64::from(part.size));
                    self.locate(part, &mut expression);
                    expression.op_piece(end - start);
                }
                if end == 0 {
                    return None;
                }
                skip(size - end, &mut expression);
            }
        }
        Some(expression)
    }

    fn locate(self, part: &Part, expression: &mut Expression) {
        match (part.place, part.form) {
            (Place::Register(own), Form::Plain | Form::Widened) => {
                expression.op_reg(register(self.machine, own))
            }
            (Place::Spill(offset), Form::Plain) => expression.op_fbreg(offset.into()),
            (place, form) => {
                self.push_value(place, expression);
                if form == Form::Bit {
                    expression.op_constu(1);
                    expression.op(gimli::DW_OP_and);
                }
                expression.op(gimli::DW_OP_stack_value);
            }
        }
    }

    fn push_value(self, place: Place, expression: &mut Expression) {
        match place {
            Place::Register(own) => expression.op_breg(register(self.machine, own), 0),
            Place::Constant(bits) => expression.op_constu(bits),
            Place::Symbol(symbol) => expression.op_addr(super::unit::address_of(symbol)),
            Place::Address(offset) => expression.op_fbreg(offset.into()),
            Place::Spill(offset) => {
                expression.op_fbreg(offset.into());
                expression.op_deref();
            }
        }
    }
}

/// Says that some bytes are optimised out.
fn skip(bytes: u64, expression: &mut Expression) {
    if bytes > 0 {
        expression.op_piece(bytes);
    }
}
