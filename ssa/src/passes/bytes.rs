//! Finds integers that are put together from bytes: neighbouring loads become one, and a reversal a
//! `bswap`.
//!
//! Each `or` is asked where its bytes come from. It relies on `simplify` having put addresses in the
//! form of a base and a constant.

use super::Context;
use super::alias::split;
use crate::ir::*;
use crate::{Edit, Editor, Emit};

/// How many instructions are looked at for one `or`, and how many of the latest loads are remembered.
const MAX_STEPS: u32 = 48;
const MAX_LOADS: usize = 32;

/// Each byte from the lowest, as some byte of a value, unless it is zero.
type Bytes = [Option<(Value, u8)>; 8];

pub(super) fn run(context: Context) -> bool {
    let Context { function, graph, edits, gate, tuning, .. } = context;
    let flow = graph.flow(function);
    let (mut editor, mut has_changed) = (Editor::new(function, edits), false);
    // Those since the block's last write, which read what a load here would.
    let mut loads = Vec::new();
    for &block in flow.order() {
        if !editor
            .function()
            .insts(block)
            .iter()
            .any(|&value| editor.function()[value].op == Op::Or)
        {
            continue;
        }
        loads.clear();
        editor.rewrite_block(block, |editor, value| {
            let inst = editor.function()[value];
            match inst.op.effect() {
                Effect::Read if !inst.is_observable() && tuning.has_fast_unaligned_access => {
                    loads.push(value)
                }
                Effect::Read | Effect::Write | Effect::Barrier => loads.clear(),
                _ if inst.op == Op::Or && TypeSet::SMALL_INT.contains(inst.ty) => {
                    let recent = &loads[loads.len().saturating_sub(MAX_LOADS)..];
                    let whole = recognise(editor.function(), value, recent);
                    if let Some(whole) = whole.filter(|_| gate.permits("bytes")) {
                        has_changed = true;
                        return Edit::Replace(whole.emit(editor, inst.ty, &mut loads));
                    }
                }
                _ => {}
            }
            Edit::Keep
        });
    }
    if has_changed {
        editor.update_all_uses();
    }
    has_changed
}

/// What the low bytes of an `or` are, when its others are zero.
struct Whole {
    ty: Type,
    source: Source,
    is_reversed: bool,
}

enum Source {
    Value(Value),
    /// The memory that starts where this load's does.
    Memory(Value),
}

fn recognise(function: &Function, root: Value, loads: &[Value]) -> Option<Whole> {
    let bytes = trace(function, root, &mut { MAX_STEPS })?;
    let count = bytes.iter().take_while(|byte| byte.is_some()).count();
    let ty = Type::int(8 * count as u32)
        .filter(|_| count > 1 && bytes[count..].iter().all(Option::is_none))?;
    let bytes = || bytes.iter().flatten().copied();
    let (first, last) = (bytes().next()?, bytes().next_back()?);
    if bytes().rev().eq((0..count as u8).map(|index| (first.0, index))) {
        return Some(Whole { ty, source: Source::Value(first.0), is_reversed: true });
    }
    let address = |(load, index): (Value, u8)| {
        let (base, start) = split(function, loads.contains(&load).then(|| function[load].arg(0))?);
        Some((base, start.checked_add(index.into())?))
    };
    let is_reversed = address(last)?.1 < address(first)?.1;
    let lowest = Some(if is_reversed { last } else { first }).filter(|byte| byte.1 == 0)?;
    let (base, start) = address(lowest)?;
    let is_in_place = |(place, byte)| {
        let distance = if is_reversed { count - 1 - place } else { place };
        address(byte) == Some((base, start.wrapping_add(distance as i64)))
    };
    bytes().enumerate().all(is_in_place).then_some(Whole {
        ty,
        source: Source::Memory(lowest.0),
        is_reversed,
    })
}

/// Where a value's bytes come from. One that cannot be taken apart is its own source.
fn trace(function: &Function, value: Value, steps: &mut u32) -> Option<Bytes> {
    *steps = steps.checked_sub(1)?;
    let inst = &function[value];
    let size = inst.ty.bytes() as usize;
    let constant = inst.args().get(1).and_then(|&arg| function[arg].as_int());
    let count = constant.filter(|count| count % 8 == 0).map(|count| (count / 8) as usize % size);
    let mask = constant
        .map(i64::to_le_bytes)
        .filter(|mask| mask.iter().all(|byte| matches!(byte, 0 | 0xff)));
    let mut moved = |source: &dyn Fn(usize) -> Option<usize>| {
        let inner = trace(function, inst.arg(0), steps)?;
        Some(std::array::from_fn(|place| *inner.get(source(place).filter(|_| place < size)?)?))
    };
    match (inst.op, count, mask) {
        (Op::Shl, Some(count), _) => moved(&|place| place.checked_sub(count)),
        (Op::Ushr, Some(count), _) => moved(&|place| Some(place + count)),
        (Op::Rotl, Some(count), _) => moved(&|place| Some((place + size - count) % size)),
        (Op::And, _, Some(mask)) => moved(&|place| (mask[place] != 0).then_some(place)),
        (Op::Bswap, ..) => moved(&|place| size.checked_sub(place + 1)),
        (Op::Zext | Op::Trunc, ..) if TypeSet::SMALL_INT.contains(function[inst.arg(0)].ty) => {
            moved(&Some)
        }
        (Op::Or, ..) => {
            let (x, y) =
                (trace(function, inst.arg(0), steps)?, trace(function, inst.arg(1), steps)?);
            let are_apart = x.iter().zip(&y).all(|(x, y)| x.is_none() || y.is_none());
            are_apart.then(|| std::array::from_fn(|place| x[place].or(y[place])))
        }
        _ => Some(std::array::from_fn(|place| (place < size).then_some((value, place as u8)))),
    }
}

impl Whole {
    fn emit(self, editor: &mut Editor, result: Type, loads: &mut Vec<Value>) -> Value {
        let mut value = match self.source {
            Source::Value(value) if editor.type_of(value) == self.ty => value,
            Source::Value(value) => editor.convert(Op::Trunc, self.ty, value),
            Source::Memory(load) => {
                *loads.push_mut(editor.load(self.ty, editor.function()[load].arg(0), Marks::NONE))
            }
        };
        if self.is_reversed {
            value = editor.unary(Op::Bswap, value);
        }
        if self.ty == result { value } else { editor.convert(Op::Zext, result, value) }
    }
}
