//! Reads the blocks of a function, for the verifier to judge. It makes nothing that no block uses, and
//! takes no memory on the word of a count.

use super::{FLAG_BITS, HAS_MARKS, HAS_NEW_POSITION, NEW_CONSTANT, StoredPosition};
use crate::binary::{BinaryError, malformed, schema};
use crate::ir::*;
use postcard::Deserializer;
use postcard::de_flavors::Slice;
use serde::Deserialize;
use smallvec::SmallVec;

type Read<T = ()> = Result<T, BinaryError>;
type Values = SmallVec<[Value; 8]>;

/// Gives a function without blocks those that `code` holds.
pub fn decode(
    code: &[u8],
    types: &Types,
    signatures: &[Signature],
    function: &mut Function,
) -> Read {
    let mut items = Deserializer::from_bytes(code);
    let (listed, blocks) = <(u32, u32)>::deserialize(&mut items).map_err(malformed)?;
    function.values.reserve(code.len().min(listed as usize));
    let mut input =
        Input { items, types, signatures, function, listed, constants: Vec::new(), position: None };
    (0..blocks).try_for_each(|_| input.block())?;
    let Input { items, constants, function, .. } = input;
    if function.values.len() != listed as usize || !items.finalize().map_err(malformed)?.is_empty()
    {
        return Err(malformed("a function is not as long as it says"));
    }
    constants.into_iter().for_each(|constant| _ = function.values.push(constant));
    Ok(())
}

/// The module's signature of this number.
pub fn signature_at(signatures: &[Signature], number: u32) -> Read<Signature> {
    signatures.get(number as usize).cloned().ok_or_else(|| malformed("a signature does not exist"))
}

struct Input<'a> {
    items: Deserializer<'a, Slice<'a>>,
    types: &'a Types,
    signatures: &'a [Signature],
    function: &'a mut Function,
    /// How many parameters and instructions there will be. The constants follow them.
    listed: u32,
    constants: Vec<Inst>,
    position: Option<PositionId>,
}

impl<'a> Input<'a> {
    #[inline(always)]
    fn take<T: Deserialize<'a>>(&mut self) -> Read<T> {
        T::deserialize(&mut self.items).map_err(malformed)
    }

    #[inline(always)]
    fn ty(&mut self) -> Read<Type> {
        self.take::<schema::Type>()?.open(self.types)
    }

    fn marks(&mut self) -> Read<Marks> {
        Marks::from_bits(self.take()?).ok_or_else(|| malformed("a mark does not exist"))
    }

    fn block(&mut self) -> Read {
        let block = self.function.add_block();
        self.function.blocks[block].cold = self.take()?;
        for _ in 0..self.take::<u32>()? {
            let ty = self.ty()?;
            let param = self.function.add_param(block, ty);
            self.function[param].marks = self.marks()?;
        }
        loop {
            let inst = self.inst(false)?;
            let value = self.function.add_value(inst, self.position);
            self.function.push_inst(block, value);
            if inst.op.effect() == Effect::Terminator {
                return Ok(());
            }
        }
    }

    /// A constant takes no values, so this recurses only once.
    fn inst(&mut self, is_constant: bool) -> Read<Inst> {
        let head: u32 = self.take()?;
        let op = Op::from_number(head >> FLAG_BITS)
            .filter(|op| is_constant == (op.effect() == Effect::Constant))
            .ok_or_else(|| malformed("an op does not exist, or is out of place"))?;
        let mut inst = Inst::new(op, self.ty()?, &[]);
        if head & HAS_MARKS != 0 {
            inst.marks = self.marks()?;
        }
        if head & HAS_NEW_POSITION != 0 {
            self.position = self.next_position()?;
        }
        for arg in inst.args_mut() {
            *arg = self.value()?;
        }
        for &(_, operand) in &op.info().operands[op.value_count()..] {
            inst = match operand {
                Operand::List => {
                    let values = self.list()?;
                    inst.with_list(self.function.add_list(&values))
                }
                Operand::Edges => inst.with_edges(self.edges(op)?),
                Operand::Bits => inst.with_bits(self.take()?),
                Operand::Signature => {
                    let signature = signature_at(self.signatures, self.take()?)?;
                    inst.with_immediate(self.function.signatures.push(signature).as_bits())
                }
                Operand::Landing => inst.with_immediate(self.landing()?),
                Operand::Assembly => inst.with_immediate(self.assembly()?.as_bits()),
                _ => inst.with_immediate(self.take()?),
            };
        }
        Ok(inst)
    }

    fn next_position(&mut self) -> Read<Option<PositionId>> {
        let last = self.position.map_or(0, |last| self.function.positions[last].line);
        Ok(self.take::<StoredPosition>()?.map(|(file, lines, column, scope)| {
            let position =
                Position::new(File::from_bits(file), last.wrapping_add_signed(lines), column);
            self.function.positions.push(position.within(scope.map(Scope::from_bits)))
        }))
    }

    #[inline(always)]
    fn value(&mut self) -> Read<Value> {
        let (listed, user) = (i64::from(self.listed), self.function.values.len() as i64);
        let number = match self.take()? {
            NEW_CONSTANT => {
                let constant = self.inst(true)?;
                self.constants.push(constant);
                listed + self.constants.len() as i64 - 1
            }
            odd if odd & 1 == 1 => listed + (odd >> 1),
            even => user - (even >> 1),
        };
        let number = u32::try_from(number).map_err(|_| malformed("a value does not exist"));
        number.map(Value::from_bits)
    }

    fn list(&mut self) -> Read<Values> {
        let mut values = Values::new();
        for _ in 0..self.take::<u32>()? {
            values.push(self.value()?);
        }
        Ok(values)
    }

    fn edges(&mut self, terminator: Op) -> Read<Edges> {
        let mut edges = SmallVec::<[_; 2]>::new();
        for _ in 0..self.take::<u32>()? {
            let case =
                if matches!(terminator, Op::Switch | Op::Dispatch) { self.take()? } else { 0 };
            edges.push((case, Block::from_bits(self.take()?), self.list()?));
        }
        let edges = edges.iter().map(|(case, target, args)| (*case, *target, &args[..]));
        Ok(self.function.add_edges(edges))
    }

    fn landing(&mut self) -> Read<u32> {
        let number: u32 = self.take()?;
        if number as usize == self.function.landings.len() {
            let schema::Landing { personality, clauses, is_cleanup } = self.take()?;
            let clause = |clause| match clause {
                schema::Clause::Catch(ty) => Clause::Catch(ty.map(Symbol::from_bits)),
                schema::Clause::Filter(all) => {
                    Clause::Filter(all.into_iter().map(Symbol::from_bits).collect())
                }
            };
            let (personality, clauses) =
                (Symbol::from_bits(personality), clauses.into_iter().map(clause).collect());
            self.function.landings.push(LandingData { personality, clauses, is_cleanup });
        }
        Ok(number)
    }

    fn assembly(&mut self) -> Read<AssemblyId> {
        let schema::Assembly { template, constraints, is_intel, aligns_stack } = self.take()?;
        let mut assembly = Assembly::new(template, constraints).map_err(malformed)?;
        (assembly.is_intel, assembly.aligns_stack) = (is_intel, aligns_stack);
        Ok(self.function.assemblies.push(assembly.into()))
    }
}
