//! The syntax of types, with opaque pointers or typed ones.

use super::{KEYWORDS, Kind, Ty, TypeTable};
use crate::Result;
use crate::cursor::{Cursor, unsupported};
use planish_ssa::SourceError;
use smallvec::SmallVec;

/// A type that is told by one look at a table, with no branch on which it is.
#[derive(Clone, Copy)]
struct Common {
    /// Its keyword, the first byte lowest.
    spelling: u32,
    mask: u32,
    length: u8,
    ty: Ty,
}

/// Each lies in its [slot](slot_of). A spare slot holds one that no text which leads there matches.
static COMMON: [Common; 8] = {
    const fn common(keyword: [u8; 3], ty: Ty) -> Common {
        let length = if keyword[2] == 0 { 2 } else { 3 };
        let spelling = u32::from_le_bytes([keyword[0], keyword[1], keyword[2], 0]);
        Common { spelling, mask: (1 << (8 * length)) - 1, length, ty }
    }
    let all = [
        common(*b"ptr", Ty::PTR),
        common(*b"i1\0", Ty::BOOL),
        common(*b"i8\0", Ty::I8),
        common(*b"i16", Ty(16)),
        common(*b"i32", Ty::I32),
        common(*b"i64", Ty::I64),
    ];
    let (mut table, mut index) = ([all[0]; 8], 0);
    while index < all.len() {
        table[slot_of(all[index].spelling)] = all[index];
        index += 1;
    }
    table
};

/// The second byte tells the common types apart, but for `i1` and `i16`.
#[inline(always)]
const fn slot_of(text: u32) -> usize {
    let [_, second, third, _] = text.to_le_bytes();
    (second as usize + (third == b'6') as usize) % 8
}

impl<'a> TypeTable<'a> {
    /// Takes a type.
    #[inline(always)]
    pub fn parse(&mut self, text: &mut Cursor<'a>) -> Result<Ty> {
        let next = text.peek_three();
        let Common { spelling, mask, length, ty } = COMMON[slot_of(next)];
        if next & mask == spelling && text.eat_whole_type(length.into()) {
            return Ok(ty);
        }
        self.parse_nested(text, 0)
    }

    fn parse_nested(&mut self, text: &mut Cursor<'a>, depth: u32) -> Result<Ty> {
        let ty = if text.eat_word("ptr") {
            text.skip_address_space()?;
            Ty::PTR
        } else {
            match text.eat_numbered(b'i') {
                Some(bits @ 1..=Ty::MAX_INT_BITS) => Ty(bits),
                Some(0) => return Err(text.error("an integer has at least one bit")),
                Some(bits) => self.intern(Kind::Int(bits)),
                None => self.parse_uncommon(text, depth)?,
            }
        };
        if matches!(text.peek(), b'*' | b'(') {
            self.parse_suffixes(text, ty, depth)
        } else {
            Ok(ty)
        }
    }

    fn parse_uncommon(&mut self, text: &mut Cursor<'a>, depth: u32) -> Result<Ty> {
        let (start, depth) = (text.offset(), text.nested(depth)?);
        if text.eat_word("void") {
            return Ok(Ty::VOID);
        }
        if text.peek() == b'%' {
            let name = text.name(b'%')?;
            return Ok(self.by_name.get(name).unwrap_or_else(|| {
                let ty = self.add(Kind::Opaque, Some(name));
                *self.by_name.entry(name).insert(ty)
            }));
        }
        let kind = if let Some(kind) = self.eat_struct(text, depth)? {
            kind
        } else if text.eat(b'[') {
            let (count, element) = self.parse_elements(text, b']', depth)?;
            Kind::Array(element, count)
        } else if text.eat(b'<') {
            if text.eat_word("vscale") {
                return Err(unsupported(start, "a scalable vector"));
            }
            let (count, lane) = self.parse_elements(text, b'>', depth)?;
            match u32::try_from(count) {
                Ok(count @ 1..) if self.scalar_bits(lane) > 0 => Kind::Vector(lane, count),
                _ => return Err(SourceError::new(start, "a vector holds one or more scalars")),
            }
        } else {
            let index = KEYWORDS.iter().position(|(word, _)| text.eat_word(word));
            return Ok(Ty(Ty::PTR.0 + index.ok_or_else(|| text.expected("a type"))? as u32));
        };
        Ok(self.intern(kind))
    }

    /// Takes the `4 x i32]` of an array or a vector.
    fn parse_elements(
        &mut self,
        text: &mut Cursor<'a>,
        close: u8,
        depth: u32,
    ) -> Result<(u64, Ty)> {
        let count = text.number()?;
        text.expect_word("x")?;
        let element = self.parse_nested(text, depth)?;
        text.expect(close)?;
        Ok((count, element))
    }

    fn eat_struct(&mut self, text: &mut Cursor<'a>, depth: u32) -> Result<Option<Kind>> {
        let mut ahead = *text;
        let is_packed = ahead.eat(b'<');
        if !ahead.eat(b'{') {
            return Ok(None);
        }
        *text = ahead;
        let mut members = SmallVec::<[Ty; 16]>::new();
        while text.next_item(members.is_empty(), b'}')? {
            members.push(self.parse_nested(text, depth)?);
        }
        if is_packed {
            text.expect(b'>')?;
        }
        Ok(Some(Kind::Struct { members: members[..].into(), is_packed }))
    }

    /// Takes the stars and parameter lists that make pointers and functions of `ty`.
    fn parse_suffixes(&mut self, text: &mut Cursor<'a>, mut ty: Ty, depth: u32) -> Result<Ty> {
        loop {
            if text.eat(b'*') {
                ty = Ty::PTR;
            } else if text.eat(b'(') {
                let (mut named, mut variadic_after) = (0, None);
                while text.next_item(named == 0, b')')? {
                    if text.eat_word("...") {
                        variadic_after = Some(named);
                        text.expect(b')')?;
                        break;
                    }
                    self.parse_nested(text, text.nested(depth)?)?;
                    named += 1;
                }
                ty = self.intern(Kind::Function { result: ty, variadic_after });
            } else {
                return Ok(ty);
            }
        }
    }

    /// Takes a whole `%name = type ...`.
    pub fn parse_definition(&mut self, text: &mut Cursor<'a>) -> Result {
        let (start, name) = (text.offset(), text.name(b'%')?);
        text.expect(b'=')?;
        text.expect_word("type")?;
        if text.eat_word("opaque") {
            return Ok(());
        }
        let ty = match (self.eat_struct(text, 0)?, self.by_name.get(name)) {
            (Some(kind), None) => self.add(kind, Some(name)),
            (Some(kind), Some(ty)) if *self.kind(ty) == Kind::Opaque => {
                self.entries[ty.0 as usize].kind = kind;
                ty
            }
            (None, None) => self.parse(text)?,
            (_, Some(_)) => {
                let fault = "is defined twice, or is no struct and is used before its definition";
                return Err(SourceError::new(start, format!("the type %{name} {fault}")));
            }
        };
        *self.by_name.entry(name) = Some(ty);
        Ok(())
    }

    /// Takes the bracket that opens a constant of type `ty`, and gives the ones that close it.
    pub fn eat_opening(&self, text: &mut Cursor<'a>, ty: Ty) -> Option<&'static [u8]> {
        let (open, close): (&[u8], &[u8]) = match self.kind(ty) {
            Kind::Array(..) => (b"[", b"]"),
            Kind::Vector(..) => (b"<", b">"),
            Kind::Struct { is_packed: false, .. } => (b"{", b"}"),
            Kind::Struct { is_packed: true, .. } => (b"<{", b"}>"),
            _ => return None,
        };
        let mut ahead = *text;
        open.iter().all(|&mark| ahead.eat(mark)).then(|| *text = ahead).map(|()| close)
    }

    /// Takes a type that must be `expected`.
    #[inline(always)]
    pub fn parse_exactly(&mut self, text: &mut Cursor<'a>, expected: Ty) -> Result {
        let (start, found) = (text.offset(), self.parse(text)?);
        self.check(found, expected, start)
    }
}
