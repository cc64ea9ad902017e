//! The one call lowerer: both ends of a call and of a return, for every convention.
//!
//! The machine's classifier cuts each value into pieces and places them. `pieces` moves the bytes.
//!
//! In the fast convention a callee pops its stack arguments. That is what lets a tail call have more
//! of them than its caller did: they end where the caller's ended, and the frame leaves room below.
//! In the C convention a tail call has its caller's parameters, and so reuses their memory.

use super::pieces::{Pieces, Sent};
use super::shapes::{class_of, extension, with_shape};
use super::{INCOMING, Legaliser, OUTGOING, Transfer, Values};
use crate::{LowerError, routine_symbol};
use planish_arch::{Assignment, Link, Location, Piece, STACK_ALIGNMENT, Saving};
use planish_ssa::*;

const RESULT_POINTER: Param = Param::new(Type::PTR, Passing::ResultPointer);

/// The size and alignment of the memory that an argument is copied from, or can be stored in.
fn footprint(types: &Types, param: Param) -> (u32, u32) {
    match param.passing {
        Passing::ByValue { size, align } => (size, align),
        _ => (types.size(param.ty), types.align(param.ty)),
    }
}

impl Legaliser<'_, '_> {
    /// Starts to place a signature's values. Sending one may call `memcpy`, which starts anew.
    fn start_assignment(&mut self, signature: &Signature) -> Assignment {
        let mut assignment = std::mem::take(&mut self.state.assignment);
        let (is_fast, stack) = (signature.convention == Convention::Fast, self.linkage_area());
        assignment.reset(is_fast, signature.variadic_after.is_some(), stack);
        assignment
    }

    fn linkage_area(&self) -> u32 {
        self.settings.machine.frame.linkage_area
    }

    /// The pieces of a signature's result, or none if it goes through a hidden pointer.
    fn result_pieces(&mut self, signature: &Signature) -> Option<Pieces> {
        if signature.result.ty == Type::VOID {
            return Some(Pieces::new());
        }
        let mut assignment = self.start_assignment(signature);
        self.require_floats_in(signature.result.ty, assignment.is_fast);
        let fits = with_shape(&self.module.types, signature.result, assignment.is_fast, |shape| {
            self.settings.machine.convention.place_result(&mut assignment, shape)
        });
        self.state.assignment = assignment;
        fits.then(|| self.state.assignment.pieces[..].into())
    }

    /// Whether the halves of a signature's result cross the call in one register.
    fn is_joined(&mut self, signature: &Signature) -> bool {
        signature.result.ty == Type::I128
            && self.result_pieces(signature).is_some()
            && self.state.assignment.is_joined
    }

    fn place_argument(&mut self, param: Param, assignment: &mut Assignment) {
        self.require_floats_in(param.ty, assignment.is_fast);
        with_shape(&self.module.types, param, assignment.is_fast, |shape| {
            self.settings.machine.convention.place_argument(assignment, shape);
        });
    }

    /// The size of the stack arguments that a callee pops.
    fn popped(&mut self, signature: &Signature) -> u32 {
        if signature.convention != Convention::Fast {
            return 0;
        }
        let hidden = self.result_pieces(signature).is_none().then_some(&RESULT_POINTER);
        let mut assignment = self.start_assignment(signature);
        for &param in hidden.into_iter().chain(&*signature.params) {
            self.place_argument(param, &mut assignment);
        }
        self.state.assignment = assignment;
        (self.state.assignment.stack - self.linkage_area()).next_multiple_of(STACK_ALIGNMENT)
    }

    /// Receives the function's parameters.
    pub(super) fn enter(&mut self) {
        let signature = self.function().signature.clone();
        let params = Values::from_slice(self.function().params(self.function().entry()));
        self.frame.popped = self.popped(&signature);
        self.frame.joins_result = self.is_joined(&signature);
        let has_hidden_pointer = self.result_pieces(&signature).is_none();
        let (mut assignment, mut unfinished) = (self.start_assignment(&signature), Vec::new());
        if has_hidden_pointer {
            let pointer = self.receive_argument(RESULT_POINTER, &mut assignment, &mut unfinished);
            self.state.result_pointer = Some(pointer[0]);
        }
        for (&param, value) in signature.params.iter().zip(params) {
            let scalars = self.receive_argument(param, &mut assignment, &mut unfinished);
            match self.define_arrived(value, scalars) {
                Edit::Keep => self.editor.place(value),
                Edit::Replace(scalar) => self.editor.replace(value, scalar),
                Edit::Remove => {}
            }
            if param.passing == Passing::ResultPointer {
                self.state.result_pointer = Some(self.editor.resolve(value));
            }
        }
        if assignment.is_variadic {
            self.save_unnamed_arguments(&assignment);
        }
        self.state.assignment = assignment;
        // Copying may call `memcpy`, so it waits until every register has arrived.
        for (to, from, size) in unfinished {
            self.copy_bytes(to, from, size, 8);
        }
    }

    fn receive_argument(
        &mut self,
        param: Param,
        assignment: &mut Assignment,
        unfinished: &mut Vec<(Value, Value, u32)>,
    ) -> Values {
        self.place_argument(param, assignment);
        let pieces = &assignment.pieces[..];
        match (param.passing, assignment.is_by_reference) {
            (Passing::ByValue { size, align }, false) => {
                Values::from_slice(&[self.receive_copy(size, align, pieces, unfinished)])
            }
            (Passing::ByValue { .. }, true) | (_, false) => self.receive(param.ty, pieces),
            (_, true) => {
                let copy = self.receive(Type::PTR, pieces)[0];
                self.state.incoming_copies.push(copy);
                self.load_scalars(param.ty, copy)
            }
        }
    }

    /// Sends the function's result, and returns.
    pub(super) fn leave(&mut self, ret: &Inst) {
        let signature = self.function().signature.clone();
        let mut sent = Sent::new(OUTGOING, 0);
        if let Some(&result) = self.function().list_of(ret).first() {
            match self.result_pieces(&signature) {
                Some(pieces) => self.send_value(signature.result, result, &pieces, &mut sent),
                None => self.store_scalars(self.result_pointer(), result),
            }
        }
        let returned_pointer = self.settings.machine.convention.returned_pointer;
        if let Some((register, pointer)) = returned_pointer.zip(self.state.result_pointer) {
            sent.push(register, pointer);
        }
        self.transfer(Inst::new(Op::Return, Type::VOID, &[]), &sent, Transfer::default());
    }

    fn result_pointer(&self) -> Value {
        self.state.result_pointer.expect("the entry received the hidden pointer")
    }

    pub(super) fn visit_call(&mut self, value: Value) -> Edit {
        let call = self.inst(value);
        let arguments = Values::from_slice(self.function().list_of(&call));
        let scalars = match call.routine().filter(|_| call.op == Op::CallRuntime) {
            Some(routine) => self.call_routine(routine, &arguments),
            None => {
                let signature = self.function().signatures[call.signature()].clone();
                self.call_function(call.op, call.arg(0), &signature, &arguments)
            }
        };
        if call.is_guarded() {
            self.place_try(value);
        }
        self.define_arrived(value, scalars)
    }

    /// Calls a routine, and yields the scalars of its result.
    pub(super) fn call_routine(&mut self, routine: Routine, arguments: &[Value]) -> Values {
        let callee = self.symbol_address(routine_symbol(self.module, routine));
        self.call_function(Op::Call, callee, routine.signature(), arguments)
    }

    pub(super) fn call_function(
        &mut self,
        op: Op,
        callee: Value,
        signature: &Signature,
        arguments: &[Value],
    ) -> Values {
        let (types, result, popped) =
            (&self.module.types, signature.result.ty, self.popped(signature));
        let (is_tail, is_fast) = (op == Op::TailCall, signature.convention == Convention::Fast);
        let result_pieces = self.result_pieces(signature).ok_or_else(|| match is_tail {
            true => self.result_pointer(),
            false => self.stack_slot(types.size(result), types.align(result)),
        });
        let align = signature.params.iter().map(|&param| footprint(types, param).1).max();
        let stack_token =
            align.filter(|&align| align > STACK_ALIGNMENT).map(|align| self.align_stack(align));

        let mut sent = match is_tail {
            true => Sent::new(INCOMING, i64::from(self.frame.popped) - i64::from(popped)),
            false => Sent::new(OUTGOING, 0),
        };
        if is_tail && !is_fast {
            self.check_shares_toc(callee);
            sent.copies.extend(self.state.incoming_copies.iter().rev().copied());
        }
        let stack =
            self.send_arguments(signature, result_pieces.clone().err(), arguments, &mut sent);
        if is_tail {
            let further = popped.saturating_sub(self.frame.popped);
            self.frame.below_incoming = self.frame.below_incoming.max(further);
        } else {
            self.frame.outgoing = self.frame.outgoing.max(stack);
            self.frame.is_dynamic |= popped > 0;
            // The tables of Windows cannot say how a tail call beyond this one moves the stack pointer.
            self.frame.reads_frame_pointer |=
                is_fast && self.settings.machine.frame.saving == Saving::PushThenStore;
        }
        let (is_joined, returns_twice) = (self.is_joined(signature), signature.returns_twice);
        let transfer =
            Transfer { popped, is_fast, is_joined, returns_twice, ..Transfer::default() };
        self.transfer(Inst::new(op, Type::VOID, &[callee]), &sent, transfer);

        let scalars = match result_pieces {
            _ if is_tail => Values::new(),
            Ok(pieces) => self.receive(result, &pieces),
            Err(memory) => self.load_scalars(result, memory),
        };
        stack_token.inspect(|&token| _ = self.unary(Op::StackRestore, token));
        scalars
    }

    /// Where each module has a TOC, a caller in this one counts on finding its own after the call.
    fn check_shares_toc(&mut self, callee: Value) {
        let (machine, callee) = (self.settings.machine, self.inst(callee));
        let is_near = |own: &SymbolData| {
            own.is_local() && (own.is_defined() || !self.settings.demands.has_distant_imports)
        };
        if matches!(machine.frame.link, Link::SavedInCaller(..))
            && !(callee.op == Op::SymbolAddress && is_near(&self.module[callee.symbol()]))
        {
            self.state.error = Some(LowerError(format!(
                "on {}, a `tail_call` in the C convention must name a function that is in the same \
                 executable or shared library",
                machine.name
            )));
        }
    }

    /// Puts a call's arguments in their places, and yields where those on the stack end.
    fn send_arguments(
        &mut self,
        signature: &Signature,
        result_pointer: Option<Value>,
        arguments: &[Value],
        sent: &mut Sent,
    ) -> u32 {
        let mut assignment = self.start_assignment(signature);
        if let Some(pointer) = result_pointer {
            self.send_argument(RESULT_POINTER, pointer, &mut assignment, sent);
        }
        for (index, (&param, &argument)) in (0..).zip(signature.params.iter().zip(arguments)) {
            assignment.is_unnamed = signature.variadic_after.is_some_and(|named| index >= named);
            self.send_argument(param, argument, &mut assignment, sent);
        }
        if !assignment.is_fast {
            (self.settings.machine.convention.finish)(&mut assignment);
        }
        if let Some((register, number)) = assignment.extra {
            sent.push(register, self.constant(Type::I64, number));
        }
        self.state.assignment = assignment;
        self.state.assignment.stack
    }

    fn send_argument(
        &mut self,
        param: Param,
        argument: Value,
        assignment: &mut Assignment,
        sent: &mut Sent,
    ) {
        self.place_argument(param, assignment);
        let (pieces, is_memory) =
            (&assignment.pieces[..], matches!(param.passing, Passing::ByValue { .. }));
        let (size, align) = footprint(&self.module.types, param);
        if assignment.is_by_reference {
            let copy = sent.copies.pop().unwrap_or_else(|| self.aligned_slot(size, align));
            match is_memory {
                true => self.copy_bytes(copy, argument, size, align),
                false => self.store_scalars(copy, argument),
            }
            self.send(Type::PTR, &[copy], pieces, sent);
        } else if is_memory {
            self.send_copy(argument, align, pieces, sent);
        } else if assignment.is_packed {
            let scalars = self.scalars_of(argument);
            self.send(param.ty, &scalars, pieces, sent);
        } else {
            self.send_value(param, argument, pieces, sent);
        }
    }

    fn send_value(&mut self, param: Param, value: Value, pieces: &[Piece], sent: &mut Sent) {
        let is_signed = param.ty == Type::I32 && self.settings.machine.convention.sign_extends_i32;
        let Some(op) = is_signed.then_some(Op::Sext).or(extension(param)) else {
            if let [Piece { location: Location::Register(register), .. }] = *pieces
                && !param.ty.is_compound()
                && register.class() == class_of(param.ty)
            {
                return sent.push(register, value);
            }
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
    fn transfer(&mut self, inst: Inst, sent: &Sent, transfer: Transfer) {
        let transfers = &mut self.state.transfers;
        let (number, first_register) =
            (transfers.each.len() as u32, transfers.registers.len() as u32);
        transfers.each.push(Transfer { first_register, ..transfer });
        transfers.registers.extend_from_slice(&sent.registers);
        let list = self.function_mut().add_list(&sent.values);
        self.editor.emit(inst.with_immediate(number).with_list(list));
    }
}
