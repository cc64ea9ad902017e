//! Alias classes from type-based alias metadata.
//!
//! A tag names a scalar type, and a path to it through structs. The scalar's ancestor just below
//! `char` is the class's family, and the innermost struct's field is the member. Any tag that cannot be
//! read so has class 0, which is always right.

use crate::cursor::Cursor;
use crate::metadata::Metadata;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many types are followed up to a root, or down to a field.
const MAX_DEPTH: usize = 16;

/// Nodes are known by the offsets of their text.
#[derive(Default)]
pub struct Classes {
    of_tag: FxHashMap<u32, u32>,
    /// The members of each type that has been read, with their offsets. A scalar's is its parent.
    members: FxHashMap<usize, Vec<(usize, u64)>>,
    /// Types under different roots may overlap, so only the first root's get classes.
    root: Option<usize>,
    families: FxHashMap<usize, u32>,
    fields: FxHashMap<(usize, u64), u32>,
}

impl Classes {
    /// The class of the tag of this number.
    #[inline]
    pub fn of_tag(&mut self, metadata: &Metadata, number: u32) -> u32 {
        if let Some(&class) = self.of_tag.get(&number) {
            return class;
        }
        let class = self.read_tag(metadata, number).unwrap_or(0);
        self.of_tag.insert(number, class);
        class
    }

    fn read_tag(&mut self, metadata: &Metadata, number: u32) -> Option<u32> {
        let mut text = open(metadata.numbered(number)?)?;
        let base = reference(metadata, &mut text)?;
        let scalar = text.eat(b',').then(|| reference(metadata, &mut text))??;
        let mut offset = offset(&mut text)?;

        let mut ancestors = SmallVec::<[usize; MAX_DEPTH]>::from_elem(scalar, 1);
        while let &[(parent, _)] = self.members(metadata, *ancestors.last()?) {
            (ancestors.len() < MAX_DEPTH).then(|| ancestors.push(parent))?;
        }
        let &[.., family, _char, root] = &ancestors[..] else { return None };
        let family = (*self.root.get_or_insert(root) == root)
            .then(|| number_of(&mut self.families, family))??;

        let mut whole = base;
        for _ in 0..MAX_DEPTH {
            if whole == scalar {
                break;
            }
            let members = self.members(metadata, whole);
            let &(member, start) =
                members[..members.partition_point(|it| it.1 <= offset)].last()?;
            if member == scalar {
                return Some(
                    family | number_of(&mut self.fields, (whole, offset)).unwrap_or(0) << 16,
                );
            }
            (whole, offset) = (member, offset.checked_sub(start)?);
        }
        Some(family)
    }

    fn members(&mut self, metadata: &Metadata, ty: usize) -> &[(usize, u64)] {
        // A node that cannot be read counts as a root of its own.
        self.members.entry(ty).or_insert_with(|| read_members(metadata, ty).unwrap_or_default())
    }
}

/// Reads a `!{!"name", !member, i64 offset, ...}`.
fn read_members(metadata: &Metadata, ty: usize) -> Option<Vec<(usize, u64)>> {
    let (mut text, mut members) = (open(metadata.at(ty))?, Vec::new());
    text.eat(b'!').then(|| text.string().ok())??;
    while text.eat(b',') {
        members.push((reference(metadata, &mut text)?, offset(&mut text)?));
    }
    Some(members)
}

fn open(mut text: Cursor) -> Option<Cursor> {
    (text.eat(b'!') && text.eat(b'{')).then_some(text)
}

fn reference(metadata: &Metadata, text: &mut Cursor) -> Option<usize> {
    Some(metadata.numbered(text.eat_numbered(b'!')?)?.offset())
}

fn offset(text: &mut Cursor) -> Option<u64> {
    (text.eat(b',') && text.eat_word("i64")).then(|| text.word().parse().ok())?
}

/// Numbers keys from 1, while half a class can hold that.
fn number_of<K: std::hash::Hash + Eq>(numbers: &mut FxHashMap<K, u32>, key: K) -> Option<u32> {
    let next = numbers.len() as u32 + 1;
    Some(*numbers.entry(key).or_insert(next)).filter(|&number| number <= u16::MAX.into())
}
