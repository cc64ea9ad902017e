//! Calls of functions, of methods and of C, and the two things that look like calls: `len`, and
//! making a struct.

use super::Result;
use super::expressions::Typed;
use super::program::Prototype;
use super::statements::Body;
use super::syntax::{At, Expr, Form};
use super::types::{INT, Ty};
use planish::{TrapCode, Type, Value};

impl<'s> Body<'_, 's> {
    pub fn call(&mut self, at: At, callee: &Expr<'s>, arguments: &[Expr<'s>]) -> Result<Typed<'s>> {
        match (&*callee.form, arguments) {
            (Form::Name("len"), [whole]) => Ok(Typed { ty: INT, value: self.sequence(whole)?.3 }),
            (&Form::Name(name), _) => match self.program.types.structs.get(name) {
                Some(definition) => {
                    let types: Vec<_> =
                        definition.fields.iter().map(|(_, ty)| ty.clone()).collect();
                    let (ty, fields) = (Ty::Struct(name), self.values_of(at, arguments, &types)?);
                    Ok(Typed { value: self.make(&ty, &fields)?, ty })
                }
                None => self.call_directly(at, None, name, arguments),
            },
            (Form::Field(receiver, name), _) => {
                let Typed { ty, value } = self.evaluate(receiver, None)?;
                match ty {
                    Ty::Interface(interface) => {
                        self.dispatch(at, (interface, value), name, arguments)
                    }
                    Ty::Pointer(target) if let Ty::Struct(owner) = *target => {
                        self.call_directly(at, Some((owner, value)), name, arguments)
                    }
                    _ => at.fail(format!("{ty} has no methods")),
                }
            }
            _ => at.fail("this cannot be called"),
        }
    }

    fn call_directly(
        &mut self,
        at: At,
        receiver: Option<(&'s str, Value)>,
        name: &'s str,
        arguments: &[Expr<'s>],
    ) -> Result<Typed<'s>> {
        let (owner, receiver) = receiver.unzip();
        let Some((function, prototype)) = self.program.functions.get(&(owner, name)).cloned()
        else {
            return at.fail(format!("there is no function `{name}`"));
        };
        let arguments = self.arguments(at, &prototype, receiver, arguments)?;
        Ok(Typed { ty: prototype.yields(), value: self.code.call(function, &arguments) })
    }

    fn dispatch(
        &mut self,
        at: At,
        (interface, value): (&str, Value),
        name: &str,
        arguments: &[Expr<'s>],
    ) -> Result<Typed<'s>> {
        let mut methods = (0..).zip(self.program.interfaces[interface].iter().cloned());
        let Some((index, (_, prototype))) = methods.find(|(_, method)| method.0 == name) else {
            return at.fail(format!("{interface} has no method `{name}`"));
        };
        let (table, receiver) = (self.code.extract(value, 0), self.code.extract(value, 1));
        let arguments = self.arguments(at, &prototype, Some(receiver), arguments)?;

        let (table, index) =
            (self.code.nilcheck(table, TrapCode::NIL), self.code.int(Type::I64, index));
        let entry = self.code.element(Type::PTR, table, index);
        let method = self.code.load(Type::PTR, entry);
        let value = self.code.call_indirect(method, &prototype.signature, &arguments);
        Ok(Typed { ty: prototype.yields(), value })
    }

    fn arguments(
        &mut self,
        at: At,
        prototype: &Prototype<'s>,
        receiver: Option<Value>,
        written: &[Expr<'s>],
    ) -> Result<Vec<Value>> {
        let most = if prototype.is_variadic { prototype.params.len() } else { usize::MAX };
        let (named, further) = written.split_at(written.len().min(most));
        let mut values = Vec::from_iter(receiver);
        values.extend(self.values_of(at, named, &prototype.params)?);
        for argument in further {
            match self.evaluate(argument, None)? {
                Typed { ty: Ty::Results(_), .. } => return argument.at.fail("expected one value"),
                Typed { ty: Ty::Integer("u8"), value } => {
                    values.push(self.code.zext(Type::I32, value))
                }
                // A string crosses as printf's `%.*s` expects.
                Typed { ty: Ty::String, value } => {
                    let length = self.code.extract(value, 1);
                    values
                        .extend([self.code.trunc(Type::I32, length), self.code.extract(value, 0)]);
                }
                Typed { value, .. } => values.push(value),
            }
        }
        self.move_to(at);
        Ok(values)
    }
}
