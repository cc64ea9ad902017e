//! Initialisers, which are written straight into a datum's bytes and references.
//!
//! A constant expression here must come down to what a linker can compute: a number, plus perhaps
//! one address, minus perhaps another.

use crate::Result;
use crate::cursor::{Cursor, unsupported};
use crate::literal::{self, low_bits, not_a_constant, sign_extend};
use crate::types::{Kind, Ty};
use crate::unit::Unit;
use planish_ssa::verify::MAX_DATA_SIZE;
use planish_ssa::{Data, Definition, Initializer, Reference, SourceError, Symbol};

/// Takes a constant of type `ty` into `data`.
pub fn parse_initializer<'a>(
    unit: &mut Unit<'a>,
    text: &mut Cursor<'a>,
    ty: Ty,
    data: &mut Data,
) -> Result {
    unit.data_size = unit.data_size.saturating_add(data.size);
    if unit.data_size > MAX_DATA_SIZE {
        return Err(text.error(format!("a module holds at most {MAX_DATA_SIZE} bytes of data")));
    }
    Evaluator { unit, text }.write(ty, data, 0, 0)
}

/// Takes what an alias stands for.
pub fn parse_aliasee<'a>(unit: &mut Unit<'a>, text: &mut Cursor<'a>) -> Result<Definition> {
    let start = text.offset();
    // LLVM leaves the type out before an expression.
    if !matches!(text.peek_word(), "getelementptr" | "bitcast" | "addrspacecast" | "inttoptr") {
        unit.types.parse_exactly(text, Ty::PTR)?;
    }
    match (Evaluator { unit, text }).scalar(Ty::PTR, 0)? {
        Sum { plus: Some(target), minus: None, number } => {
            Ok(Definition::Alias { target, offset: number as u64 })
        }
        _ => Err(SourceError::new(start, "an alias must name a place in a function or a global")),
    }
}

/// Takes a constant pointer, with its type, that nothing needs.
pub fn skip_pointer<'a>(unit: &mut Unit<'a>, text: &mut Cursor<'a>) -> Result {
    Evaluator { unit, text }.typed(0).map(drop)
}

/// Takes the initialiser of the global `@llvm.purpose`, which is a message to the compiler.
pub fn parse_reserved<'a>(
    unit: &mut Unit<'a>,
    text: &mut Cursor<'a>,
    purpose: &str,
    ty: Ty,
    start: usize,
) -> Result {
    let mut data = Data::default();
    Evaluator { unit, text }.write(ty, &mut data, 0, 0)?;
    let list = match purpose {
        "global_ctors" => &mut unit.module.constructors,
        "global_dtors" => &mut unit.module.destructors,
        "used" | "compiler.used" => {
            data.references.iter().for_each(|used| unit.module[used.target].is_retained = true);
            return Ok(());
        }
        "global.annotations" => return Ok(()),
        _ => return Err(unsupported(start, format_args!("the global @llvm.{purpose}"))),
    };
    // An entry is an `i32` priority, the function, and perhaps a datum that it belongs with.
    let entry = unit.types.element(ty, start)?;
    unit.types.check(unit.types.member(entry, 0, start)?, Ty::I32, start)?;
    let (_, function_offset) = unit.types.place(entry, 1, start)?;
    let entry_size = unit.types.layout(entry, start)?.size;
    for (index, reference) in data.references.iter().enumerate() {
        if reference.offset % entry_size == function_offset {
            let entry = (reference.offset - function_offset) as usize;
            let byte = |index| data.bytes.get(entry + index).copied().unwrap_or(0);
            let priority = u16::try_from(u32::from_le_bytes(std::array::from_fn(byte)));
            let priority = priority.map_err(|_| unsupported(start, "a priority above 65535"))?;
            list.push(Initializer { function: reference.target, priority });
            let key =
                data.references.get(index + 1).filter(|key| key.offset < entry as u64 + entry_size);
            unit.globals[reference.target].is_always_listed |= key.is_none();
        }
    }
    Ok(())
}

/// `plus - minus + number`. Bits of the number above the width of its type mean nothing.
#[derive(Clone, Copy, Default)]
struct Sum {
    plus: Option<Symbol>,
    minus: Option<Symbol>,
    number: u128,
}

impl Sum {
    fn of_number(number: u128) -> Sum {
        Sum { number, ..Sum::default() }
    }

    fn of_symbol(symbol: Symbol) -> Sum {
        Sum { plus: Some(symbol), ..Sum::default() }
    }

    fn as_number(self) -> Option<u128> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.number)
    }

    fn negated(self) -> Sum {
        Sum { plus: self.minus, minus: self.plus, number: self.number.wrapping_neg() }
    }

    fn add(self, other: Sum) -> Option<Sum> {
        let either = |x: Option<Symbol>, y| x.and(y).is_none().then_some(x.or(y));
        let (plus, minus) = (either(self.plus, other.plus)?, either(self.minus, other.minus)?);
        let number = self.number.wrapping_add(other.number);
        Some(if plus == minus { Sum::of_number(number) } else { Sum { plus, minus, number } })
    }
}

struct Evaluator<'e, 'a> {
    unit: &'e mut Unit<'a>,
    text: &'e mut Cursor<'a>,
}

impl Evaluator<'_, '_> {
    /// Takes a constant of type `ty`, and writes it at `offset`, which is past all that is written.
    fn write(&mut self, ty: Ty, data: &mut Data, offset: u64, depth: u32) -> Result {
        let (start, types) = (self.text.offset(), &mut self.unit.types);
        if offset > MAX_DATA_SIZE {
            return Err(self.text.error(format!("a global holds at most {MAX_DATA_SIZE} bytes")));
        }
        if let Some(limbs) = literal::eat_wide(self.text, types, ty)? {
            let mut places = (offset..).step_by(8).zip(limbs);
            return places.try_for_each(|(offset, limb)| {
                let significant_bits = u64::BITS - limb.leading_zeros();
                put(data, offset, significant_bits, Sum::of_number(limb.into()), start)
            });
        }
        let Some(count) = types.member_count(ty) else {
            let sum = self.scalar(ty, depth)?;
            return put(data, offset, self.unit.types.scalar_bits(ty), sum, start);
        };
        if literal::is_zero(self.text.peek_word()) {
            self.text.word();
            return Ok(());
        }
        if matches!(types.kind(ty), Kind::Array(Ty::I8, _)) && self.text.eat_word("c") {
            data.bytes.resize(offset as usize, 0);
            literal::unescape_into(&mut data.bytes, self.text.string()?);
            let length = data.bytes.len() as u64 - offset;
            let fault = || format!("expected a string of {count} bytes, but this has {length}");
            return if length == count { Ok(()) } else { Err(SourceError::new(start, fault())) };
        }
        let (lane, lane_count) = types.lanes(ty);
        if lane_count.is_some() && !types.scalar_bits(lane).is_multiple_of(8) {
            return Err(unsupported(start, "a vector in data whose lanes are not whole bytes"));
        }
        let depth = self.text.nested(depth)?;
        if lane_count.is_some() && self.text.eat_word("splat") {
            self.unit.lower(ty, start)?;
            self.text.expect(b'(')?;
            self.unit.types.parse_exactly(self.text, lane)?;
            let (sum, bits) = (self.scalar(lane, depth)?, self.unit.types.scalar_bits(lane));
            for index in 0..count {
                put(data, offset + index * u64::from(bits / 8), bits, sum, start)?;
            }
            return self.text.expect(b')');
        }
        let close = types.eat_opening(self.text, ty);
        let close = close.ok_or_else(|| not_a_constant(self.text, types, ty))?;
        for index in 0..count {
            if index > 0 {
                self.text.expect(b',')?;
            }
            let (member, distance) = self.unit.types.place(ty, index, start)?;
            self.unit.types.parse_exactly(self.text, member)?;
            self.write(member, data, offset + distance, depth)?;
        }
        close.iter().try_for_each(|&mark| self.text.expect(mark))
    }

    fn typed(&mut self, depth: u32) -> Result<(Ty, Sum)> {
        let ty = self.unit.types.parse(self.text)?;
        Ok((ty, self.scalar(ty, depth)?))
    }

    fn scalar(&mut self, ty: Ty, depth: u32) -> Result<Sum> {
        if let Some(number) = literal::eat_scalar(self.text, &self.unit.types, ty)? {
            return Ok(Sum::of_number(number));
        }
        let (before, depth) = (*self.text, self.text.nested(depth)?);
        let (found, sum) = match self.text.word() {
            "" if before.peek() == b'@' => (Ty::PTR, self.address()?),
            "dso_local_equivalent" | "no_cfi" => (Ty::PTR, self.address()?),
            "blockaddress" => (Ty::PTR, Sum::of_symbol(self.unit.parse_block_address(self.text)?)),
            word if literal::is_zero(word) => (ty, Sum::default()),
            word => {
                while ["inbounds", "nuw", "nsw", "nusw"].iter().any(|flag| self.text.eat_word(flag))
                {
                }
                if self.text.eat_word("inrange") {
                    self.text.skip_arguments()?;
                }
                if word.is_empty() || !self.text.eat(b'(') {
                    return Err(not_a_constant(&before, &self.unit.types, ty));
                }
                let construct = format_args!("this constant `{word}` in an initialiser");
                let result = self.expression(word, depth)?;
                let result = result.ok_or_else(|| unsupported(before.offset(), construct))?;
                self.text.expect(b')')?;
                result
            }
        };
        self.unit.types.check(found, ty, before.offset())?;
        Ok(sum)
    }

    fn address(&mut self) -> Result<Sum> {
        self.unit.parse_address(self.text).map(Sum::of_symbol)
    }

    /// Takes the operands of an expression. It has no value if a linker could not compute it.
    fn expression(&mut self, opcode: &str, depth: u32) -> Result<Option<(Ty, Sum)>> {
        Ok(match opcode {
            "getelementptr" => self.element_address(depth)?.map(|sum| (Ty::PTR, sum)),
            "bitcast" | "addrspacecast" | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "trunc" => {
                let (from, sum) = self.typed(depth)?;
                self.text.expect_word("to")?;
                let to = self.unit.types.parse(self.text)?;
                let [from_bits, to_bits] = [from, to].map(|ty| self.unit.types.scalar_bits(ty));
                match sum.as_number() {
                    _ if from.scalar().is_none() || to.scalar().is_none() => None,
                    Some(number) => Some((to, Sum::of_number(number & low_bits(from_bits)))),
                    None => (to_bits <= from_bits).then_some((to, sum)),
                }
            }
            "add" | "sub" | "mul" | "xor" => {
                let (ty, x) = self.typed(depth)?;
                self.text.expect(b',')?;
                self.unit.types.parse_exactly(self.text, ty)?;
                let y = self.scalar(ty, depth)?;
                let numbers = x.as_number().zip(y.as_number());
                let sum = match opcode {
                    "add" => x.add(y),
                    "sub" => x.add(y.negated()),
                    "mul" => numbers.map(|(x, y)| Sum::of_number(x.wrapping_mul(y))),
                    _ => numbers.map(|(x, y)| Sum::of_number(x ^ y)),
                };
                ty.int_bits().and(sum).map(|sum| (ty, sum))
            }
            _ => None,
        })
    }

    fn element_address(&mut self, depth: u32) -> Result<Option<Sum>> {
        let mut ty = self.unit.types.parse(self.text)?;
        self.text.expect(b',')?;
        self.unit.types.parse_exactly(self.text, Ty::PTR)?;
        let (mut sum, mut is_first) = (self.scalar(Ty::PTR, depth)?, true);
        while self.text.eat(b',') {
            self.text.eat_word("inrange");
            let (start, (index_type, index)) = (self.text.offset(), self.typed(depth)?);
            let Some((index, bits)) = index.as_number().zip(index_type.int_bits()) else {
                return Ok(None);
            };
            let (index, types) = (sign_extend(index, bits) as u64, &mut self.unit.types);
            let distance;
            if !is_first && matches!(types.kind(ty), Kind::Struct { .. }) {
                (ty, distance) = types.place(ty, index, start)?;
            } else {
                ty = if is_first { ty } else { types.element(ty, start)? };
                distance = index.wrapping_mul(types.layout(ty, start)?.size);
            }
            sum.number = sum.number.wrapping_add(distance.into());
            is_first = false;
        }
        Ok(Some(sum))
    }
}

/// Writes a scalar of so many bits. Zeros are left for later writes to fill in, or for no one.
fn put(data: &mut Data, offset: u64, bits: u32, sum: Sum, at: usize) -> Result {
    match sum {
        Sum { plus: None, minus: None, number: 0 } => {}
        Sum { plus: None, minus: None, number } => {
            data.bytes.resize(offset as usize, 0);
            let bytes = (number & low_bits(bits)).to_le_bytes();
            data.bytes.extend_from_slice(&bytes[..bits.div_ceil(8) as usize]);
        }
        Sum { plus: Some(target), minus, number } if bits == 64 || bits == 32 => {
            let (size, addend) = (bits as u8 / 8, sign_extend(number, bits) as i64);
            data.references.push(Reference { offset, size, target, addend, minus });
        }
        _ => return Err(unsupported(at, "a negated address, or one of other than 32 or 64 bits,")),
    }
    Ok(())
}
