//! Two ways of looking at part of a bit vector, which are what keeps the proofs quick. The tests have
//! z3 prove that each agrees with plain extraction.

use super::{Kind, Term};

/// The width of a bit's index, which holds the sum of any two.
pub const INDEX_WIDTH: u32 = 8;

impl Term {
    /// Its low bits, computed at that width where they depend on no others. So claims that differ only
    /// in bits that nothing reads come out as the same text, and are proved once.
    pub fn low(&self, width: u32) -> Term {
        let narrowed = |operand: &Term| operand.low(width);
        match (self.0.kind, self.0.head.as_str(), &self.0.operands[..]) {
            _ if width == self.width() => self.clone(),
            (Kind::Number(value), ..) => Term::number(value, width),
            (Kind::Extension { is_signed }, _, [x]) if x.width() < width => {
                x.extend(is_signed, width)
            }
            (Kind::Extension { .. } | Kind::Field { first: 0 }, _, [x]) => narrowed(x),
            (_, head @ ("bvnot" | "bvneg"), [x]) => narrowed(x).map(head),
            (_, head @ ("bvand" | "bvor" | "bvxor" | "bvadd" | "bvsub"), [x, y]) => {
                narrowed(x).with(head, &narrowed(y))
            }
            _ => self.field(0, width),
        }
    }

    /// Its bitwise `and` with another, which for a mask of low bits reads only those.
    pub fn masked(&self, mask: &Term) -> Term {
        match mask.0.kind {
            Kind::Number(ones) if ones > 0 && ones & ones.wrapping_add(1) == 0 => {
                self.low(ones.count_ones()).extend(false, self.width())
            }
            _ => self.with("bvand", mask),
        }
    }

    /// Whether it is made by logic alone from a shift whose count is not known.
    pub fn moves_bits(&self) -> bool {
        match (self.0.kind, self.0.head.as_str(), &self.0.operands[..]) {
            (Kind::Shift, _, [x, count]) => {
                !matches!(count.0.kind, Kind::Number(_)) || x.moves_bits()
            }
            (Kind::Extension { .. } | Kind::Field { .. }, _, operands)
            | (_, "bvnot" | "bvand" | "bvor" | "bvxor", operands) => {
                operands.iter().any(Term::moves_bits)
            }
            _ => false,
        }
    }

    /// The bit at an index below its width. Followed through shifts, that turns a question about
    /// 64-bit shifters into one about sums of indices.
    pub fn bit(&self, index: &Term) -> Term {
        let zero = Term::number(0, 1);
        let bit_or_filler = |x: &Term, index: &Term, is_signed: bool| {
            let last = index.like(i64::from(x.width()) - 1);
            let is_inside = index.test("bvule", &last);
            if is_signed {
                x.bit(&is_inside.choose(index, &last))
            } else {
                is_inside.choose(&x.bit(index), &zero)
            }
        };
        match (self.0.kind, self.0.head.as_str(), &self.0.operands[..]) {
            _ if self.width() == 1 => self.clone(),
            (Kind::Shift, head, [x, count]) => {
                let direction = if head == "bvshl" { "bvsub" } else { "bvadd" };
                bit_or_filler(x, &index.with(direction, &count.low(INDEX_WIDTH)), head == "bvashr")
            }
            (Kind::Extension { is_signed }, _, [x]) => bit_or_filler(x, index, is_signed),
            (Kind::Field { first: 0 }, _, [x]) => x.bit(index),
            (_, "bvnot", [x]) => x.bit(index).map("bvnot"),
            (_, head @ ("bvand" | "bvor" | "bvxor"), [x, y]) => {
                x.bit(index).with(head, &y.bit(index))
            }
            _ => {
                let width = self.width().max(INDEX_WIDTH);
                self.extend(false, width).with("bvlshr", &index.extend(false, width)).field(0, 1)
            }
        }
    }
}
