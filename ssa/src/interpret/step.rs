//! What each instruction does.

use super::calls::{Point, VA_LIST_SIZE, VA_NEXT, check_non_nil, take_argument};
use super::fault::{Cause, Outcome, define};
use super::{Interpreter, Words};
use crate::eval::evaluate;
use crate::ir::*;
use smallvec::smallvec;

impl Interpreter<'_> {
    /// Runs one instruction.
    pub(super) fn step(&mut self) -> Outcome {
        let spent = || Cause::Limit("the program has run out of fuel".into());
        self.fuel = self.fuel.checked_sub(1).ok_or_else(spent)?;
        let function = self.frame().code.function;
        let inst = &function[self.frame().current()];
        let list = self.gather(function.list_of(inst));
        match (inst.op, function.call_signature(inst), inst.op.effect()) {
            (Op::Call, Some(signature), _) => self.call(self.word(inst.arg(0)), signature, &list),
            (Op::TailCall, Some(signature), _) => {
                self.tail_call(self.word(inst.arg(0)), signature, &list)
            }
            (Op::CallRuntime, ..) => self.call_routine(inst, &list),
            (Op::Return, ..) => self.leave(&list),
            (Op::Asm, ..) => self.deliver(&self.blank_assembly(inst)?),
            (Op::Make, ..) => self.deliver(&list),
            (Op::Trap, ..) => self.trap(inst.trap_code()),
            (Op::Try, ..) => self.guard(inst),
            (Op::Resume, ..) => self.resume(self.word(inst.arg(0))),
            (_, _, Effect::Terminator) => self.take_edge(self.choose_edge(inst)?),
            _ => match self.compute(inst) {
                Err(Cause::Trap(code)) => self.trap(code),
                result => self.deliver(&result?),
            },
        }
    }

    #[inline]
    fn words(&self, value: Value) -> &[u64] {
        &self.registers[self.frame().code.place_of(value, self.frame().base)]
    }

    /// The first word of a value, which is all of most.
    #[inline]
    fn word(&self, value: Value) -> u64 {
        self.words(value).first().copied().unwrap_or(0)
    }

    #[inline]
    fn gather(&self, values: &[Value]) -> Words {
        values.iter().flat_map(|&value| self.words(value)).copied().collect()
    }

    #[inline]
    fn type_of(&self, value: Value) -> Type {
        self.frame().code.function[value].ty
    }

    /// What an `asm` without instructions yields: its tied inputs, and zeros. No other can be run.
    fn blank_assembly(&self, inst: &Inst) -> Outcome<Words> {
        let function = self.frame().code.function;
        let assembly = &function.assemblies[inst.assembly()];
        if !assembly.template().trim().is_empty() {
            return Err(Cause::Unsupported("the interpreter cannot run inline assembly".into()));
        }
        let outputs = assembly.operands().iter().enumerate().filter(|(_, it)| it.is_output());
        let mut words = Words::new();
        for ((number, _), leaf) in outputs.zip(self.module.types.leaves(inst.ty)) {
            let mut inputs = assembly.inputs().zip(function.list_of(inst));
            let tied = inputs.find(|(input, _)| input.role == AsmRole::Tied(number));
            let given = tied.map_or(&[][..], |(_, &argument)| self.words(argument));
            let [low, high] = [0, 1].map(|index| given.get(index).copied().unwrap_or(0));
            match leaf.ty.is_vector() {
                true => words.extend([low, high]),
                false => words.push(leaf.ty.unsigned(low as i64)),
            }
        }
        Ok(words)
    }

    /// What an instruction that stays in its block yields.
    fn compute(&mut self, inst: &Inst) -> Outcome<Words> {
        let operand = |index| inst.args().get(index).map_or(0, |&value| self.word(value));
        let (x, y, z) = (operand(0), operand(1), operand(2));
        let word = match inst.op {
            Op::Select => return Ok(self.words(inst.arg(if x != 0 { 1 } else { 2 })).into()),
            Op::Extract => {
                let (types, aggregate) = (&self.module.types, inst.arg(0));
                let member = types.members(self.type_of(aggregate))[inst.immediate() as usize];
                let words = &self.words(aggregate)[member.first_word as usize..];
                return Ok(words[..types.words(member.ty).len()].into());
            }
            Op::Load => return self.load(inst.ty, x),
            Op::Store => self.store(x, inst.arg(1)).map(|()| 0)?,
            Op::MemCopy | Op::MemMove | Op::MemFill => {
                self.fill_range(inst, x, y, z).map(|()| 0)?
            }
            Op::Fence | Op::Bind | Op::Unbind => 0,
            Op::Assume => {
                define!(x != 0, else "an assumption is false");
                0
            }
            _ if inst.op.info().has(Trait::Ordered) => self.atomic(inst, x, y, z)?,

            Op::ThreadAddress => self.image.address_of(inst.symbol()),
            Op::Exception | Op::Selector => self.landed(inst.op)?,
            Op::SelectorOf => u64::from(inst.immediate()) + 1,
            Op::FrameAddress => self.frame().address,
            Op::ReturnAddress => {
                self.frames.iter().nth_back(1).unwrap_or(self.frame()).code.address + 1
            }
            Op::Alloca => self.push_object(x, inst.immediate())?,
            Op::StackSave => self.memory.mark(),
            Op::StackRestore => {
                let is_token = (self.frame().floor..self.memory.mark()).contains(&x);
                define!(is_token, else "the token is not from a `stack_save` of this call");
                self.pop_objects(x);
                0
            }

            Op::VaStart => self.start_list(x).map(|()| 0)?,
            Op::VaCopy => self.memory.copy(x, y, VA_LIST_SIZE).map(|()| 0)?,
            Op::VaArg => return self.next_argument(x, inst.ty),
            _ => return self.scalar(inst).map(split),
        };
        Ok(smallvec![word])
    }

    fn next_argument(&mut self, list: u64, ty: Type) -> Outcome<Words> {
        let field = list.wrapping_add(VA_NEXT);
        let mut next = self.memory.load(field, 8)?;
        next = next.wrapping_add(next.wrapping_neg() % u64::from(ty.bytes().max(8)));
        let leaves = self.module.types.words(ty).iter();
        let words = leaves.map(|leaf| take_argument(&self.memory, &mut next, leaf.ty.bytes()));
        let words = words.collect::<Outcome<Words>>()?;
        self.memory.store(field, 8, next).map(|()| words)
    }

    fn scalar(&self, inst: &Inst) -> Outcome<u128> {
        let mut args = [0; 3];
        args.iter_mut().zip(inst.args()).for_each(|(bits, &arg)| *bits = join(self.words(arg)));
        let (args, ty) = (&args[..inst.args().len()], self.type_of(inst.arg(0)));
        // Any fixed value would do for an unchecked conversion out of range.
        let op = match inst.op {
            Op::FloatToSintUnchecked => Op::FloatToSint,
            Op::FloatToUintUnchecked => Op::FloatToUint,
            op => op,
        };
        evaluate(op, inst.ty, ty, args).ok_or_else(|| match op.effect() {
            Effect::Check => Cause::Trap(inst.trap_code()),
            _ if args.last() == Some(&0) => Cause::undefined("an unchecked division by zero"),
            _ => Cause::undefined("an unchecked division overflows"),
        })
    }

    fn load(&self, ty: Type, address: u64) -> Outcome<Words> {
        let load_leaf = |leaf: &Leaf| {
            let word =
                self.memory.load(address.wrapping_add(leaf.offset.into()), leaf.ty.bytes())?;
            define!(leaf.ty != Type::BOOL || word <= 1, else "a bool in memory is {word}");
            Ok(word)
        };
        self.module.types.words(ty).iter().map(load_leaf).collect()
    }

    fn store(&mut self, address: u64, value: Value) -> Outcome {
        let leaves = self.module.types.words(self.type_of(value));
        leaves.iter().zip(self.gather(&[value])).try_for_each(|(leaf, word)| {
            self.memory.store(address.wrapping_add(leaf.offset.into()), leaf.ty.bytes(), word)
        })
    }

    /// A `mem_copy`, `mem_move` or `mem_fill`, whose `source` is an address or a byte.
    fn fill_range(&mut self, inst: &Inst, to: u64, source: u64, length: u64) -> Outcome {
        if length > 0 {
            let addresses = if inst.op == Op::MemFill { to } else { to | source };
            check_alignment(addresses, inst.marks.alignment())?;
        }
        match inst.op {
            Op::MemCopy => self.memory.copy_apart(to, source, length),
            Op::MemMove => self.memory.copy(to, source, length),
            _ => self.memory.bytes_mut(to, length).map(|bytes| bytes.fill(source as u8)),
        }
    }

    /// With one thread, an atomic access is a plain one that must be aligned.
    fn atomic(&mut self, inst: &Inst, address: u64, value: u64, new: u64) -> Outcome<u64> {
        let size = inst.args().get(1).map_or(inst.ty, |&value| self.type_of(value)).bytes();
        check_alignment(address, size)?;
        let old = self.memory.load(address, size)?;
        let written = match inst.op {
            Op::AtomicLoad => return Ok(old),
            Op::AtomicAdd => old.wrapping_add(value),
            Op::AtomicAnd => old & value,
            Op::AtomicOr => old | value,
            Op::AtomicXor => old ^ value,
            Op::CompareSwap if old == value => new,
            Op::CompareSwap => old,
            _ => value,
        };
        self.memory.store(address, size, written).map(|()| old)
    }

    fn choose_edge(&self, inst: &Inst) -> Outcome<Edge> {
        let (function, edges) = (self.frame().code.function, inst.edges());
        let x = inst.args().first().map_or(0, |&value| self.word(value));
        match inst.op {
            Op::Jump => Ok(edges.at(0)),
            Op::Branch => Ok(edges.at(usize::from(x == 0))),
            Op::Switch => {
                let case = self.type_of(inst.arg(0)).wrap(x as i64);
                let matching = edges.iter().skip(1).find(|&edge| function.edges[edge].case == case);
                Ok(matching.unwrap_or(edges.at(0)))
            }
            Op::JumpTable => {
                define!(x < edges.len() as u64, else "the jump table has no edge {x}");
                Ok(edges.at(x as usize))
            }
            Op::Dispatch => (edges.iter())
                .find(|&edge| self.image.address_of(function.edges[edge].label()) == x)
                .ok_or_else(|| Cause::undefined("the address is none of the dispatch's labels")),
            _ => Err(Cause::undefined("`unreachable` was reached")),
        }
    }

    /// Reads all the arguments before it writes any parameter, since they may be the same values.
    pub(super) fn take_edge(&mut self, edge: Edge) -> Outcome {
        let function = self.frame().code.function;
        let (block, words) = (function.edges[edge].target, self.gather(function.edge_args(edge)));
        let mut rest = words.as_slice();
        for &param in function.params(block) {
            let place = self.frame().code.place_of(param, self.frame().base);
            let own;
            (own, rest) = rest.split_at(place.len());
            check_non_nil(&function[param], own)?;
            self.registers[place].copy_from_slice(own);
        }
        self.frame_mut().point = Point { block, index: 0 };
        Ok(())
    }
}

fn check_alignment(address: u64, align: u32) -> Outcome {
    define!(address.is_multiple_of(align.into()), else "an address is not aligned to {align} bytes");
    Ok(())
}

/// The bits of a scalar of one or two words.
#[inline]
pub fn join(words: &[u64]) -> u128 {
    words.iter().rfold(0, |bits, &word| bits << 64 | u128::from(word))
}

#[inline]
pub fn split(bits: u128) -> Words {
    smallvec![bits as u64, (bits >> 64) as u64]
}
