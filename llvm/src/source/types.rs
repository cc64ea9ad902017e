//! The types of debug metadata. They refer to each other in circles, so each gets its number when it
//! is first mentioned, and is read from a queue.

use super::Reader;
use crate::Result;
use crate::metadata::Node;
use planish_ssa::{SourceKind as Kind, SourceMember, SourceType, SourceTypeData};

/// How many aliases and qualifiers are looked through to find a size.
const MAX_WRAPPERS: usize = 64;

impl<'a> Reader<'_, 'a> {
    /// The type at an offset, with all that it refers to.
    pub(super) fn source_type(&mut self, at: Option<usize>) -> Result<Option<SourceType>> {
        let (ty, mut wrappers) = (self.mention(at), Vec::new());
        while let Some((ty, at)) = self.source.unread_types.pop() {
            let data = self.read_type(&self.metadata.node(at)?)?;
            wrappers.extend(data.kind.is_wrapper().then_some(ty));
            self.module.source_types[ty] = data;
        }
        let types = &mut self.module.source_types;
        for ty in wrappers {
            let bases = std::iter::successors(Some(&types[ty]), |data| Some(&types[data.base?]));
            let core = bases.take(MAX_WRAPPERS).find(|data| !data.kind.is_wrapper());
            types[ty].size = core.map_or(0, |core| core.size);
        }
        Ok(ty)
    }

    fn mention(&mut self, at: Option<usize>) -> Option<SourceType> {
        Some(*self.source.types.entry(at?).or_insert_with_key(|&at| {
            let ty = self.module.source_types.push(SourceTypeData::new(Kind::Opaque, "", 0));
            self.source.unread_types.push((ty, at));
            ty
        }))
    }

    fn base(&mut self, node: &Node<'a>) -> Result<Option<SourceType>> {
        Ok(self.mention(self.metadata.link(node, "baseType")?))
    }

    fn read_type(&mut self, node: &Node<'a>) -> Result<SourceTypeData> {
        let (kind, bits) = (kind_of(node), node.number::<u64>("size").unwrap_or(0));
        let mut data = SourceTypeData::new(kind, node.string("name"), bits.div_ceil(8));
        match kind {
            Kind::Opaque => {}
            Kind::Function => {
                let mut types = self.metadata.list(node, "types")?.into_iter();
                data.base = self.mention(types.next().flatten());
                let param = |at| SourceMember { ty: self.mention(at), ..SourceMember::default() };
                data.members = types.map(param).collect();
            }
            Kind::Array => {
                data.base = self.base(node)?;
                let ranges = self.metadata.list(node, "elements")?.into_iter().flatten();
                for (index, range) in ranges.rev().enumerate() {
                    // Each dimension but the first is an array of its own.
                    if index > 0 {
                        let row = SourceTypeData { name: String::new(), size: 0, ..data.clone() };
                        data.base = Some(self.module.source_types.push(row));
                    }
                    data.length = self.metadata.node(range)?.number("count");
                }
            }
            _ => {
                data.base = self.base(node)?;
                for member in self.metadata.list(node, "elements")?.into_iter().flatten() {
                    data.members.extend(self.member(&self.metadata.node(member)?)?);
                }
            }
        }
        Ok(data)
    }

    /// A field, a base class or a named value. Methods and the like are none.
    fn member(&mut self, node: &Node<'a>) -> Result<Option<SourceMember>> {
        let name = node.string("name");
        if node.kind == "DIEnumerator" {
            let value = node.number::<i128>("value").unwrap_or(0) as i64;
            return Ok(Some(SourceMember { name, value, ..SourceMember::default() }));
        }
        let is_stored = matches!(node.word("tag"), "DW_TAG_member" | "DW_TAG_inheritance")
            && !node.has_flag("flags", "DIFlagStaticMember")
            && !node.has_flag("flags", "DIFlagVirtual");
        if !is_stored {
            return Ok(None);
        }
        let bits = node.number("size").filter(|_| node.has_flag("flags", "DIFlagBitField"));
        let value = node.number("offset").unwrap_or(0);
        Ok(Some(SourceMember { name, ty: self.base(node)?, value, bits: bits.unwrap_or(0) }))
    }
}

fn kind_of(node: &Node) -> Kind {
    let word = match node.kind {
        _ if node.has_flag("flags", "DIFlagFwdDecl") => "",
        "DISubroutineType" => return Kind::Function,
        "DIBasicType" => node.word("encoding"),
        _ => node.word("tag"),
    };
    match word {
        "DW_ATE_boolean" => Kind::Bool,
        "DW_ATE_signed" => Kind::Signed,
        "DW_ATE_unsigned" => Kind::Unsigned,
        "DW_ATE_signed_char" => Kind::SignedChar,
        "DW_ATE_unsigned_char" => Kind::UnsignedChar,
        "DW_ATE_UTF" => Kind::Unicode,
        "DW_ATE_float" => Kind::Float,
        "DW_ATE_complex_float" => Kind::Complex,
        "DW_TAG_pointer_type" => Kind::Pointer,
        "DW_TAG_reference_type" | "DW_TAG_rvalue_reference_type" => Kind::Reference,
        "DW_TAG_const_type" => Kind::Const,
        "DW_TAG_volatile_type" => Kind::Volatile,
        "DW_TAG_restrict_type" => Kind::Restrict,
        "DW_TAG_atomic_type" => Kind::Atomic,
        "DW_TAG_typedef" => Kind::Alias,
        "DW_TAG_array_type" => Kind::Array,
        "DW_TAG_structure_type" | "DW_TAG_class_type" => Kind::Struct,
        "DW_TAG_union_type" => Kind::Union,
        "DW_TAG_enumeration_type" => Kind::Enum,
        _ => Kind::Opaque,
    }
}
