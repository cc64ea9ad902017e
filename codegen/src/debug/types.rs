//! The entries of the source's types. They refer to each other in circles, so a type gets its entry
//! when it is first mentioned, and is filled in from a queue.

use super::unit::Builder;
use gimli::write::{AttributeValue as Attribute, UnitEntryId as Entry};
use gimli::{DwAte, DwTag, constants as dw};
use planish_ssa::{Module, SourceKind as Kind, SourceMember, SourceType, SourceTypeData};

/// How many aliases and qualifiers are looked through, since they too may form a circle.
const MAX_WRAPPERS: usize = 64;

/// What a type is under its aliases and qualifiers.
pub(super) fn core(module: &Module, ty: Option<SourceType>) -> Option<&SourceTypeData> {
    let data = |ty: Option<SourceType>| Some(&module.source_types[ty?]);
    let mut layers = std::iter::successors(data(ty), |outer| data(outer.base)).take(MAX_WRAPPERS);
    layers.find(|layer| !layer.kind.is_wrapper())
}

impl Builder<'_> {
    /// Gives an entry a type, unless that is `void`.
    pub fn set_type(&mut self, entry: Entry, ty: Option<SourceType>) {
        let Some(ty) = ty else { return };
        let own = self.type_entries[ty].unwrap_or_else(|| {
            let own = self.add(self.root(), spelling(self.module.source_types[ty].kind).0);
            self.unfilled_types.push((ty, own));
            own
        });
        self.type_entries[ty] = Some(own);
        self.set(entry, dw::DW_AT_type, Attribute::UnitRef(own));
    }

    /// Fills in the types that were mentioned, and those that they mention.
    pub fn fill_types(&mut self) {
        let module = self.module;
        while let Some((ty, entry)) = self.unfilled_types.pop() {
            let data = &module.source_types[ty];
            self.set_name(entry, &data.name);
            self.set_type(entry, data.base);
            if let Some(encoding) = spelling(data.kind).1 {
                self.set(entry, dw::DW_AT_encoding, Attribute::Encoding(encoding));
            }
            match data.kind {
                Kind::Opaque => self.set_flag(entry, dw::DW_AT_declaration),
                Kind::Function => self.set_flag(entry, dw::DW_AT_prototyped),
                Kind::Array => {
                    let range = self.add(entry, dw::DW_TAG_subrange_type);
                    data.length.inspect(|&length| self.set_number(range, dw::DW_AT_count, length));
                }
                Kind::Pointer | Kind::Reference => {
                    self.set_number(entry, dw::DW_AT_byte_size, 8u64)
                }
                kind if kind.is_wrapper() => {}
                _ => self.set_number(entry, dw::DW_AT_byte_size, data.size),
            }
            data.members.iter().for_each(|member| self.add_member(entry, data, member));
        }
    }

    fn add_member(&mut self, parent: Entry, whole: &SourceTypeData, member: &SourceMember) {
        let tag = match (whole.kind, member.ty) {
            (Kind::Enum, _) => dw::DW_TAG_enumerator,
            (Kind::Function, Some(_)) => dw::DW_TAG_formal_parameter,
            (Kind::Function, None) => dw::DW_TAG_unspecified_parameters,
            _ => dw::DW_TAG_member,
        };
        let entry = self.add(parent, tag);
        self.set_name(entry, &member.name);
        self.set_type(entry, member.ty);
        let is_unsigned =
            |base: &SourceTypeData| matches!(base.kind, Kind::Unsigned | Kind::UnsignedChar);
        match (whole.kind, member.value as u64) {
            (Kind::Function, _) => {}
            (Kind::Enum, value) if core(self.module, whole.base).is_some_and(is_unsigned) => {
                self.set_number(entry, dw::DW_AT_const_value, value);
            }
            (Kind::Enum, _) => {
                self.set(entry, dw::DW_AT_const_value, Attribute::Sdata(member.value))
            }
            (_, bit) if member.bits == 0 => {
                self.set_number(entry, dw::DW_AT_data_member_location, bit / 8)
            }
            (_, bit) => {
                self.set_number(entry, dw::DW_AT_data_bit_offset, bit);
                self.set_number(entry, dw::DW_AT_bit_size, member.bits);
            }
        }
    }
}

fn spelling(kind: Kind) -> (DwTag, Option<DwAte>) {
    let base = |encoding| (dw::DW_TAG_base_type, Some(encoding));
    match kind {
        Kind::Bool => base(dw::DW_ATE_boolean),
        Kind::Signed => base(dw::DW_ATE_signed),
        Kind::Unsigned => base(dw::DW_ATE_unsigned),
        Kind::SignedChar => base(dw::DW_ATE_signed_char),
        Kind::UnsignedChar => base(dw::DW_ATE_unsigned_char),
        Kind::Unicode => base(dw::DW_ATE_UTF),
        Kind::Float => base(dw::DW_ATE_float),
        Kind::Complex => base(dw::DW_ATE_complex_float),
        Kind::Pointer => (dw::DW_TAG_pointer_type, None),
        Kind::Reference => (dw::DW_TAG_reference_type, None),
        Kind::Const => (dw::DW_TAG_const_type, None),
        Kind::Volatile => (dw::DW_TAG_volatile_type, None),
        Kind::Restrict => (dw::DW_TAG_restrict_type, None),
        Kind::Atomic => (dw::DW_TAG_atomic_type, None),
        Kind::Alias => (dw::DW_TAG_typedef, None),
        Kind::Array => (dw::DW_TAG_array_type, None),
        Kind::Struct | Kind::Opaque => (dw::DW_TAG_structure_type, None),
        Kind::Union => (dw::DW_TAG_union_type, None),
        Kind::Enum => (dw::DW_TAG_enumeration_type, None),
        Kind::Function => (dw::DW_TAG_subroutine_type, None),
    }
}
