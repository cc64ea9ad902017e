//! The one call lowerer: both ends of a call and of a return, for every convention.
//!
//! The machine's classifier cuts each value into pieces and places them. `pieces` moves the bytes.

use super::pieces::Sent;
use super::{INCOMING, Legaliser, OUTGOING, Values};
use crate::routine_symbol;
use planish_arch::{Assignment, Class, Location, Piece, Scalar, Shape};
use planish_ssa::*;
use smallvec::SmallVec;

const RESULT_POINTER: Param = Param::new(Type::PTR, Passing::ResultPointer);

pub(super) fn class_of(ty: Type) -> Class {
    if ty.is_float() { Class::Float } else { Class::Int }
}

/// The op that widens a value to 64 bits before it is sent, if one does.
fn extension(param: Param) -> Option<Op> {
    match (param.passing, param.ty) {
        (Passing::SignExtended, _) => Some(Op::Sext),
        (Passing::ZeroExtended, _) | (_, Type::BOOL) => Some(Op::Zext),
        _ => None,
    }
}

/// Shows a classifier the shape of a value, and leaves that value's pieces in `assignment`.
fn classify<R>(
    types: &Types,
    param: Param,
    assignment: &mut Assignment,
    classifier: fn(&mut Assignment, Shape) -> R,
) -> R {
    let scalar = |leaf: &Leaf| Scalar {
        class: class_of(leaf.ty),
        bytes: leaf.ty.bytes(),
        offset: leaf.offset,
    };
    let scalars: SmallVec<[Scalar; 4]> = types.leaves(param.ty).iter().map(scalar).collect();
    let shape = match param.passing {
        Passing::ByValue { size, align } => Shape::Copy { size, align },
        Passing::ResultPointer => Shape::ResultPointer,
        _ if extension(param).is_some() => Shape::Scalar(Scalar::WORD),
        _ if param.ty == Type::I128 => Shape::Wide,
        _ if param.ty.is_aggregate() => {
            let is_array = matches!(types.shape(param.ty), Some(Aggregate::Array(..)));
            Shape::Group { scalars: &scalars, is_array, align: types.align(param.ty) }
        }
        _ => Shape::Scalar(scalars[0]),
    };
    assignment.pieces.clear();
    classifier(assignment, shape)
}

impl Legaliser<'_, '_> {
    /// The pieces of a signature's result, or none if it goes through a hidden pointer.
    fn result_pieces(&mut self, signature: &Signature) -> Option<SmallVec<[Piece; 4]>> {
        if signature.result.ty == Type::VOID {
            return Some(SmallVec::new());
        }
        let (assignment, classifier) =
            (&mut self.state.assignment, self.settings.machine.convention.result);
        assignment.reset(false);
        classify(&self.module.types, signature.result, assignment, classifier)
            .then(|| assignment.pieces[..].into())
    }

    /// Starts to place a signature's arguments. Sending one may call `memcpy`, which starts anew.
    fn start_arguments(&mut self, signature: &Signature) -> Assignment {
        let mut assignment = std::mem::take(&mut self.state.assignment);
        assignment.reset(signature.variadic_after.is_some());
        assignment
    }

    fn place_argument(&self, param: Param, assignment: &mut Assignment) {
        classify(&self.module.types, param, assignment, self.settings.machine.convention.argument);
    }

    /// Receives the function's parameters.
    pub(super) fn enter(&mut self) {
        let signature = self.function().signature.clone();
        let params = Values::from_slice(self.function().params(self.function().entry()));
        let has_hidden_pointer = self.result_pieces(&signature).is_none();
        let mut assignment = self.start_arguments(&signature);
        if has_hidden_pointer {
            self.receive_argument(RESULT_POINTER, &mut assignment);
        }
        for (&param, value) in signature.params.iter().zip(params) {
            let scalars = self.receive_argument(param, &mut assignment);
            if let Edit::Replace(scalar) = self.define(value, scalars) {
                self.editor.replace(value, scalar);
            }
        }
        if assignment.is_variadic {
            self.save_unnamed_arguments(&assignment);
        }
        self.state.assignment = assignment;
    }

    fn receive_argument(&mut self, param: Param, assignment: &mut Assignment) -> Values {
        self.place_argument(param, assignment);
        if let Passing::ByValue { .. } = param.passing {
            let offset = copy_offset(&assignment.pieces);
            return Values::from_slice(&[self.argument_address(INCOMING, offset)]);
        }
        let scalars = self.receive(param.ty, &assignment.pieces);
        if param.passing == Passing::ResultPointer {
            self.state.result_pointer = Some(scalars[0]);
        }
        scalars
    }

    /// Sends the function's result, and returns.
    pub(super) fn leave(&mut self, ret: &Inst) {
        let signature = self.function().signature.clone();
        let mut sent = Sent::default();
        if let Some(&result) = self.function().list_of(ret).first() {
            match (self.result_pieces(&signature), self.state.result_pointer) {
                (Some(pieces), _) => self.send_value(signature.result, result, &pieces, &mut sent),
                (None, pointer) => {
                    let pointer = pointer.expect("the entry received the hidden pointer");
                    let places = self.module.types.leaves(signature.result.ty);
                    for (place, scalar) in places.iter().zip(self.scalars_of(result)) {
                        let address = self.field_address(pointer, place.offset.into());
                        self.store(address, scalar, Marks::NONE);
                    }
                }
            }
        }
        let returned_pointer = self.settings.machine.convention.returned_pointer;
        if let Some((register, pointer)) = returned_pointer.zip(self.state.result_pointer) {
            sent.push(register, pointer);
        }
        self.transfer(Inst::new(Op::Return, Type::VOID, &[]), &sent);
    }

    pub(super) fn visit_call(&mut self, value: Value) -> Edit {
        let call = self.inst(value);
        let arguments = Values::from_slice(self.function().list_of(&call));
        let scalars = match call.routine().filter(|_| call.op == Op::CallRuntime) {
            Some(routine) => self.call_routine(routine, &arguments),
            None => {
                let signature = self.function().signatures[call.signature()].clone();
                self.call_function(call.arg(0), &signature, &arguments)
            }
        };
        self.define(value, scalars)
    }

    /// Calls a routine, and yields the scalars of its result.
    pub(super) fn call_routine(&mut self, routine: Routine, arguments: &[Value]) -> Values {
        let callee = self.symbol_address(routine_symbol(self.module, routine));
        self.call_function(callee, routine.signature(), arguments)
    }

    fn call_function(
        &mut self,
        callee: Value,
        signature: &Signature,
        arguments: &[Value],
    ) -> Values {
        let (types, result) = (&self.module.types, signature.result.ty);
        let result_pieces = self
            .result_pieces(signature)
            .ok_or_else(|| self.stack_slot(types.size(result), types.align(result)));
        let saved_stack = self.align_arguments(signature);
        let (mut assignment, mut sent) = (self.start_arguments(signature), Sent::default());
        if let Err(memory) = result_pieces {
            self.send_argument(RESULT_POINTER, memory, &mut assignment, &mut sent);
        }
        for (index, (&param, &argument)) in (0..).zip(signature.params.iter().zip(arguments)) {
            assignment.is_unnamed = signature.variadic_after.is_some_and(|named| index >= named);
            self.send_argument(param, argument, &mut assignment, &mut sent);
        }
        (self.settings.machine.convention.finish)(&mut assignment);
        if let Some((register, number)) = assignment.extra {
            sent.push(register, self.constant(Type::I64, number));
        }
        self.frame.outgoing = self.frame.outgoing.max(assignment.stack);
        self.state.assignment = assignment;

        let marks = if signature.returns_twice { Marks::VOLATILE } else { Marks::NONE };
        self.state.calls_returning_twice |= signature.returns_twice;
        self.transfer(Inst::new(Op::Call, Type::VOID, &[callee]).with_marks(marks), &sent);
        let scalars = match result_pieces {
            Ok(pieces) => self.receive(result, &pieces),
            Err(memory) => {
                types.leaves(result).iter().map(|leaf| self.load_leaf(memory, leaf)).collect()
            }
        };
        if let Some(token) = saved_stack {
            self.unary(Op::StackRestore, token);
        }
        scalars
    }

    fn send_argument(
        &mut self,
        param: Param,
        argument: Value,
        assignment: &mut Assignment,
        sent: &mut Sent,
    ) {
        self.place_argument(param, assignment);
        let Passing::ByValue { size, align } = param.passing else {
            return self.send_value(param, argument, &assignment.pieces, sent);
        };
        let copy = self.argument_address(OUTGOING, copy_offset(&assignment.pieces));
        self.copy_bytes(copy, argument, size, align);
    }

    fn send_value(&mut self, param: Param, value: Value, pieces: &[Piece], sent: &mut Sent) {
        let Some(op) = extension(param) else {
            let scalars = self.scalars_of(value);
            return self.send(param.ty, &scalars, pieces, sent);
        };
        let extended = match self.inst(value).as_int() {
            Some(bits) if op == Op::Sext => self.constant(Type::I64, bits),
            Some(bits) => self.constant(Type::I64, param.ty.unsigned(bits) as i64),
            None => self.convert(op, Type::I64, value),
        };
        self.send(Type::I64, &[extended], pieces, sent);
    }

    /// Emits a call or a return with the registers that it sends.
    fn transfer(&mut self, inst: Inst, sent: &Sent) {
        let first_register = self.state.registers.len() as u32;
        self.state.registers.extend_from_slice(&sent.registers);
        let list = self.function_mut().add_list(&sent.values);
        self.editor.emit(inst.with_immediate(first_register).with_list(list));
    }

    /// Says that `value` is made of these scalars.
    fn define(&mut self, value: Value, scalars: Values) -> Edit {
        match self.type_of(value) {
            Type::VOID => {}
            ty if ty.is_compound() => _ = self.state.arrived.insert(value, scalars),
            _ => return Edit::Replace(scalars[0]),
        }
        Edit::Remove
    }

    /// Takes a member or a half of a value that arrived whole.
    pub(super) fn project(&mut self, value: Value) -> Edit {
        let (inst, types) = (self.inst(value), &self.module.types);
        let first = match inst.op {
            Op::Extract => {
                types.members(self.type_of(inst.arg(0)))[inst.immediate() as usize].first_leaf
            }
            op => u32::from(op == Op::High),
        };
        let whole = &self.state.arrived[&inst.arg(0)];
        let part = whole[first as usize..][..types.leaves(inst.ty).len()].into();
        self.define(value, part)
    }

    /// The scalars of a value that is to be sent.
    fn scalars_of(&mut self, value: Value) -> Values {
        let inst = self.inst(value);
        let parts = match inst.op {
            _ if !inst.ty.is_compound() => return Values::from_slice(&[value]),
            Op::Make => Values::from_slice(self.function().list_of(&inst)),
            Op::Concat => Values::from_slice(inst.args()),
            Op::Iconst => [inst.bits(), inst.bits() >> 63]
                .map(|half| self.constant(Type::I64, half))[..]
                .into(),
            _ => return self.state.arrived[&value].clone(),
        };
        parts.into_iter().flat_map(|part| self.scalars_of(part)).collect()
    }
}

fn copy_offset(pieces: &[Piece]) -> i64 {
    match pieces {
        [Piece { location: Location::Stack(offset), .. }] => (*offset).into(),
        _ => unreachable!("a copy goes on the stack"),
    }
}
