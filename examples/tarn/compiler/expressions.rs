//! Expressions. Every access is checked here, naively: Planish removes the checks that cannot fail.

use super::statements::Body;
use super::syntax::{At, Expr, Form};
use super::types::{INT, Ty};
use super::{Result, runtime};
use planish::{TrapCode, Type, Value, Variable};

pub struct Typed<'s> {
    pub ty: Ty<'s>,
    pub value: Value,
}

/// Where the value of an expression is. The first two can be assigned to.
#[derive(Clone, Copy)]
pub enum Storage {
    Variable(Variable),
    Memory(Value),
    Value(Value),
}

impl<'s> Body<'_, 's> {
    /// The value of an expression that must have a type, or be a pointer that implements it.
    pub fn value_of(&mut self, expr: &Expr<'s>, wanted: &Ty<'s>) -> Result<Value> {
        let Typed { ty, value } = self.evaluate(expr, Some(wanted))?;
        if let (Ty::Pointer(target), Ty::Interface(interface)) = (&ty, wanted)
            && let Ty::Struct(owner) = **target
        {
            let table = self.code.address(self.program.table(owner, interface, expr.at)?);
            return self.make(wanted, &[table, value]);
        }
        if ty == *wanted { Ok(value) } else { expr.at.fail(format!("expected {wanted}, not {ty}")) }
    }

    pub fn values_of(
        &mut self,
        at: At,
        exprs: &[Expr<'s>],
        types: &[Ty<'s>],
    ) -> Result<Vec<Value>> {
        if exprs.len() != types.len() {
            return at.fail(format!("expected {} values, not {}", types.len(), exprs.len()));
        }
        exprs.iter().zip(types).map(|(expr, ty)| self.value_of(expr, ty)).collect()
    }

    /// The `hint` is the type that a literal takes, if it can.
    pub fn evaluate(&mut self, expr: &Expr<'s>, hint: Option<&Ty<'s>>) -> Result<Typed<'s>> {
        let (ty, storage) = self.locate(expr, hint)?;
        Ok(Typed { value: self.fetch(&ty, storage)?, ty })
    }

    pub fn fetch(&mut self, ty: &Ty, storage: Storage) -> Result<Value> {
        Ok(match storage {
            Storage::Variable(variable) => self.code.get(variable),
            Storage::Memory(address) => self.code.load(self.program.types.machine(ty)?, address),
            Storage::Value(value) => value,
        })
    }

    pub fn make(&mut self, ty: &Ty, members: &[Value]) -> Result<Value> {
        Ok(self.code.make(self.program.types.machine(ty)?, members))
    }

    pub fn locate(&mut self, expr: &Expr<'s>, hint: Option<&Ty<'s>>) -> Result<(Ty<'s>, Storage)> {
        let at = expr.at;
        self.move_to(at);
        let Typed { ty, value } = match &*expr.form {
            Form::Name(name) => return self.name(at, name, hint),
            Form::Field(whole, name) => return self.field(at, whole, name),
            Form::Index(whole, index) => return self.index(at, whole, index),
            Form::Unary("*", pointer) => {
                let pointer = self.evaluate(pointer, None)?;
                return self.dereference(at, pointer);
            }
            Form::Int(_) | Form::Float(_) | Form::Text(_) => self.literal(&expr.form, hint)?,
            Form::Unary(operator, operand) => self.unary(at, operator, operand, hint)?,
            Form::Binary(operator, left, right) => self.binary(at, operator, left, right, hint)?,
            Form::Cast(value, ty) => self.cast(value, self.program.types.resolve(ty)?)?,
            Form::Call(callee, arguments) => self.call(at, callee, arguments)?,
            Form::Part(whole, start, end) => self.part(at, whole, start, end)?,
            Form::New(value) => {
                let (Typed { ty, value }, one) =
                    (self.evaluate(value, None)?, self.code.int(Type::I64, 1));
                if let Ty::Results(_) = ty {
                    return at.fail("expected one value");
                }
                let address = self.allocate(at, &ty, one)?;
                self.code.store(address, value);
                Typed { ty: Ty::Pointer(ty.into()), value: address }
            }
            Form::NewSlice(length, element) => {
                let (length, element) =
                    (self.value_of(length, &INT)?, self.program.types.resolve(element)?);
                let (data, ty) = (self.allocate(at, &element, length)?, Ty::Slice(element.into()));
                Typed { value: self.make(&ty, &[data, length])?, ty }
            }
        };
        Ok((ty, Storage::Value(value)))
    }

    fn name(&mut self, at: At, name: &str, hint: Option<&Ty<'s>>) -> Result<(Ty<'s>, Storage)> {
        if let Some((_, ty, variable)) = self.locals.iter().rfind(|local| local.0 == name) {
            return Ok((ty.clone(), Storage::Variable(*variable)));
        }
        let Typed { ty, value } = match (name, hint, self.program.constants.get(name).copied()) {
            (_, _, Some(number)) => self.literal(&number.form, hint)?,
            ("true" | "false", ..) => Typed { ty: Ty::Bool, value: self.code.bool(name == "true") },
            ("nil", Some(ty @ (Ty::Pointer(_) | Ty::Slice(_) | Ty::Interface(_))), _) => {
                Typed { ty: ty.clone(), value: self.code.zero(self.program.types.machine(ty)?) }
            }
            _ => return at.fail(format!("`{name}` means nothing here")),
        };
        Ok((ty, Storage::Value(value)))
    }

    fn literal(&mut self, form: &Form, hint: Option<&Ty<'s>>) -> Result<Typed<'s>> {
        let (ty, value) = match (form, hint) {
            (&Form::Int(number), Some(Ty::Float)) => {
                (Ty::Float, self.code.float(Type::F64, number as f64))
            }
            (&Form::Int(number), _) => {
                let ty = hint.filter(|hint| matches!(hint, Ty::Integer(_))).cloned().unwrap_or(INT);
                let value = self.code.int(self.program.types.machine(&ty)?, number);
                (ty, value)
            }
            (&Form::Float(number), _) => (Ty::Float, self.code.float(Type::F64, number)),
            (Form::Text(text), Some(Ty::CString)) => {
                (Ty::CString, self.code.address(self.program.module.string(text)))
            }
            (Form::Text(text), _) => {
                let data = self.code.address(self.program.module.string(text));
                let length = self.code.int(Type::I64, text.len() as i64);
                (Ty::String, self.make(&Ty::String, &[data, length])?)
            }
            _ => unreachable!("only a literal is given"),
        };
        Ok(Typed { ty, value })
    }

    fn dereference(&mut self, at: At, pointer: Typed<'s>) -> Result<(Ty<'s>, Storage)> {
        let Ty::Pointer(target) = pointer.ty else {
            return at.fail(format!("{} is no pointer", pointer.ty));
        };
        self.move_to(at);
        Ok((*target, Storage::Memory(self.code.nilcheck(pointer.value, TrapCode::NIL))))
    }

    fn field(&mut self, at: At, whole: &Expr<'s>, name: &str) -> Result<(Ty<'s>, Storage)> {
        let (mut ty, mut storage) = self.locate(whole, None)?;
        if let Ty::Pointer(_) = ty {
            let value = self.fetch(&ty, storage)?;
            (ty, storage) = self.dereference(at, Typed { ty, value })?;
        }
        let fields = if let Ty::Struct(owner) = ty {
            &self.program.types.structs[owner].fields[..]
        } else {
            &[]
        };
        let Some((index, (_, field))) = (0..).zip(fields).find(|(_, field)| field.0 == name) else {
            return at.fail(format!("{ty} has no field `{name}`"));
        };
        let base = match storage {
            Storage::Value(whole) => {
                return Ok((field.clone(), Storage::Value(self.code.extract(whole, index))));
            }
            Storage::Variable(variable) => self.code.address_of(variable),
            Storage::Memory(address) => address,
        };
        Ok((
            field.clone(),
            Storage::Memory(self.code.field(self.program.types.machine(&ty)?, base, index)),
        ))
    }

    /// The type, the element's type, the address and the length of a slice or a string.
    pub fn sequence(&mut self, expr: &Expr<'s>) -> Result<(Ty<'s>, Ty<'s>, Value, Value)> {
        let Typed { ty, value } = self.evaluate(expr, None)?;
        let Some(element) = ty.element() else {
            return expr.at.fail(format!("{ty} has no elements"));
        };
        let (data, length) = (self.code.extract(value, 0), self.code.extract(value, 1));
        // No memory is this large. So an index below the length can go up in steps without wrapping.
        let limit = self.code.int(Type::I64, 1i64 << 56);
        let is_sane = self.code.ult(length, limit);
        self.code.assume(is_sane);
        Ok((ty, element, data, length))
    }

    fn index(&mut self, at: At, whole: &Expr<'s>, index: &Expr<'s>) -> Result<(Ty<'s>, Storage)> {
        let (ty, element, data, length) = self.sequence(whole)?;
        let index = self.value_of(index, &INT)?;
        self.move_to(at);
        let index = self.code.boundscheck(index, length, TrapCode::BOUNDS);
        let storage =
            Storage::Memory(self.code.element(self.program.types.machine(&element)?, data, index));
        let storage =
            if ty == Ty::String { Storage::Value(self.fetch(&element, storage)?) } else { storage };
        Ok((element, storage))
    }

    fn part(
        &mut self,
        at: At,
        whole: &Expr<'s>,
        start: &Expr<'s>,
        end: &Expr<'s>,
    ) -> Result<Typed<'s>> {
        let (ty, element, data, length) = self.sequence(whole)?;
        let (start, end) = (self.value_of(start, &INT)?, self.value_of(end, &INT)?);
        self.move_to(at);
        for (index, limit) in [(end, length), (start, end)] {
            let is_beyond = self.code.ugt(index, limit);
            self.code.trap_if(is_beyond, TrapCode::BOUNDS);
        }
        let data = self.code.element(self.program.types.machine(&element)?, data, start);
        let length = self.code.sub(end, start);
        Ok(Typed { value: self.make(&ty, &[data, length])?, ty })
    }

    /// Memory is zeroed and never freed, which is the simplest way to be safe.
    fn allocate(&mut self, at: At, ty: &Ty, count: Value) -> Result<Value> {
        self.move_to(at);
        let size = self.code.int(Type::I64, self.program.types.size(ty)?.max(1));
        let address = self.code.call(self.program.calloc, &[count, size]);
        Ok(self.code.nilcheck(address, runtime::NO_MEMORY))
    }
}
