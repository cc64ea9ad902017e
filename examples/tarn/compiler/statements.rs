//! Functions and their statements. Locals are Planish's variables, so there is no SSA to see here.

use super::expressions::{Storage, Typed};
use super::program::Program;
use super::syntax::{At, Block, Expr, Header, Name, Statement, TypeName};
use super::types::{INT, Ty};
use super::{Result, runtime};
use planish::{FunctionBuilder, Type, Variable};

/// A function while it is translated.
pub struct Body<'p, 's> {
    pub program: &'p mut Program<'s>,
    pub code: FunctionBuilder<'s>,
    /// Those in scope, the innermost last.
    pub locals: Vec<(&'s str, Ty<'s>, Variable)>,
    /// Where `continue` and `break` lead in each loop.
    loops: Vec<[planish::Block; 2]>,
    results: Vec<Ty<'s>>,
}

impl<'s> Body<'_, 's> {
    pub fn define(program: &mut Program<'s>, header: &Header<'s>, block: &Block<'s>) -> Result<()> {
        let key = (header.owner.map(|owner| owner.text), header.name.text);
        let (function, prototype) = program.functions[&key].clone();
        let owner = header.owner.map(|owner| program.types.resolve(&TypeName::Named(owner)));
        let receiver = owner.transpose()?.map(|owner| ("self", Ty::Pointer(owner.into())));
        let params = header.params.iter().map(|(name, _)| name.text).zip(prototype.params);

        let code = program.module.build(function)?;
        let mut body = Body {
            program,
            code,
            locals: Vec::new(),
            loops: Vec::new(),
            results: prototype.results,
        };
        body.move_to(header.name.at);
        for (index, (name, ty)) in receiver.into_iter().chain(params).enumerate() {
            let argument = body.code.param(index);
            let variable = body.code.variable(argument);
            body.code.describe_parameter(variable, name, body.program.types.describe(&ty)?);
            body.locals.push((name, ty, variable));
        }
        body.block(block)?;
        body.move_to(block.end);
        if body.results.is_empty() {
            body.code.ret(&[])
        } else {
            body.code.trap(runtime::NO_RETURN)
        }
        Ok(body.code.finish()?)
    }

    /// Says where the code from now on comes from, for failed checks and for debuggers.
    pub fn move_to(&mut self, at: At) {
        self.code.set_position(self.program.position(at));
    }

    fn block(&mut self, block: &Block<'s>) -> Result<()> {
        self.scoped(|body| {
            block.statements.iter().try_for_each(|(at, each)| body.statement(*at, each))
        })
    }

    /// Ends the scope of the locals that `work` declares.
    fn scoped(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = self.locals.len();
        work(self)?;
        self.locals.drain(outer..).for_each(|_| self.code.leave_scope());
        Ok(())
    }

    /// Each local opens a scope, so that a debugger does not show it before it has a value.
    fn declare(&mut self, name: Name<'s>, Typed { ty, value }: Typed<'s>) -> Result<Variable> {
        self.move_to(name.at);
        let variable = self.code.variable(value);
        self.code.enter_scope();
        self.code.describe_variable(variable, name.text, self.program.types.describe(&ty)?);
        self.locals.push((name.text, ty, variable));
        Ok(variable)
    }

    fn statement(&mut self, at: At, statement: &Statement<'s>) -> Result<()> {
        self.move_to(at);
        match statement {
            Statement::Let(names, ty, value) => self.bind(names, ty.as_ref(), value)?,
            Statement::Assign(place, operator, value) => self.assign(at, place, operator, value)?,
            Statement::Evaluate(call) => _ = self.evaluate(call, None)?,
            Statement::If(condition, then, otherwise) => {
                self.choose(condition, then, otherwise.as_ref())?
            }
            Statement::While(condition, block) => {
                self.repeat(at, |body| body.value_of(condition, &Ty::Bool), block, |_| {})?;
            }
            Statement::For(name, start, end, block) => {
                self.scoped(|body| body.count(*name, start, end, block))?
            }
            Statement::Break | Statement::Continue => {
                let Some(&[again, done]) = self.loops.last() else {
                    return at.fail("this is in no loop");
                };
                self.code.jump(if matches!(statement, Statement::Break) { done } else { again });
            }
            Statement::Return(values) => {
                let values = self.values_of(at, values, &self.results.clone())?;
                self.move_to(at);
                self.code.ret(&values);
            }
        }
        if self.code.is_ended() {
            // Whatever follows goes to a block that nothing leads to.
            let unreachable = self.code.add_block();
            self.code.switch_to(unreachable);
        }
        Ok(())
    }

    fn bind(&mut self, names: &[Name<'s>], ty: Option<&TypeName>, value: &Expr<'s>) -> Result<()> {
        let whole = match ty.map(|ty| self.program.types.resolve(ty)).transpose()? {
            Some(ty) => Typed { value: self.value_of(value, &ty)?, ty },
            None => self.evaluate(value, None)?,
        };
        let parts = match whole.ty {
            Ty::Results(all) => {
                let part = |(index, ty)| Typed { ty, value: self.code.extract(whole.value, index) };
                (0..).zip(all).map(part).collect()
            }
            _ => vec![whole],
        };
        if parts.len() != names.len() {
            return value.at.fail(format!("expected {} values, not {}", names.len(), parts.len()));
        }
        names.iter().zip(parts).try_for_each(|(&name, part)| self.declare(name, part).map(drop))
    }

    fn assign(&mut self, at: At, place: &Expr<'s>, operator: &str, value: &Expr<'s>) -> Result<()> {
        let (ty, storage) = self.locate(place, None)?;
        let mut value = self.value_of(value, &ty)?;
        self.move_to(at);
        if !operator.is_empty() {
            let old = self.fetch(&ty, storage)?;
            value = self.arithmetic(at, operator, &ty, old, value)?;
        }
        match storage {
            Storage::Variable(variable) => self.code.set(variable, value),
            Storage::Memory(address) => self.code.store(address, value),
            Storage::Value(_) => return at.fail("this cannot be assigned to"),
        }
        Ok(())
    }

    fn choose(
        &mut self,
        condition: &Expr<'s>,
        then: &Block<'s>,
        otherwise: Option<&Block<'s>>,
    ) -> Result<()> {
        let condition = self.value_of(condition, &Ty::Bool)?;
        let [yes, no, done] = [(); 3].map(|()| self.code.add_block());
        self.code.branch(condition, yes, no);
        for (start, block) in [(yes, Some(then)), (no, otherwise)] {
            self.code.switch_to(start);
            block.map_or(Ok(()), |block| self.block(block))?;
            self.code.jump(done);
        }
        self.code.switch_to(done);
        Ok(())
    }

    fn count(
        &mut self,
        name: Name<'s>,
        start: &Expr<'s>,
        end: &Expr<'s>,
        block: &Block<'s>,
    ) -> Result<()> {
        let (start, end) = (self.value_of(start, &INT)?, self.value_of(end, &INT)?);
        let counter = self.declare(name, Typed { ty: INT, value: start })?;
        let test = |body: &mut Self| {
            let count = body.code.get(counter);
            Ok(body.code.slt(count, end))
        };
        self.repeat(name.at, test, block, |body| {
            let (count, one) = (body.code.get(counter), body.code.int(Type::I64, 1));
            let next = body.code.add(count, one);
            body.code.set(counter, next);
        })
    }

    fn repeat(
        &mut self,
        at: At,
        test: impl FnOnce(&mut Self) -> Result<planish::Value>,
        block: &Block<'s>,
        step: impl FnOnce(&mut Self),
    ) -> Result<()> {
        let [top, inside, again, done] = [(); 4].map(|()| self.code.add_block());
        self.code.jump(top);
        self.code.switch_to(top);
        let goes_on = test(self)?;
        self.code.branch(goes_on, inside, done);

        self.code.switch_to(inside);
        self.loops.push([again, done]);
        self.block(block)?;
        self.loops.pop();
        self.code.jump(again);

        self.code.switch_to(again);
        self.move_to(at);
        step(self);
        self.code.jump(top);
        self.code.switch_to(done);
        Ok(())
    }
}
