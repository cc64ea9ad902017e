//! What a program says of its source: files, positions, scopes, variables and their types.

use crate::body::Body;
use crate::dice::Dice;
use crate::world::World;
use planish_ssa::*;
use std::sync::Arc;

/// Their first letters differ, since that is all that a trap handler notes.
const FILES: [&str; 3] = ["main.c", "größe/a \"b\".h", "/usr/include/c.h"];

pub fn describe_module(module: &mut Module, dice: &Dice) {
    use SourceKind::*;
    module.files.extend(FILES.map(String::from));
    if !dice.one_in(3) {
        return;
    }
    let (name, directory) = (FILES[0].into(), "/src".into());
    module.unit = Some(SourceUnit { name, directory, language: SourceUnit::USUAL_LANGUAGE });
    let (mut random, count) = (dice.random(), 1 + dice.below(8) as u32);
    for _ in 0..count {
        let kinds = [
            Signed, Float, Bool, Pointer, Const, Alias, Array, Struct, Union, Enum, Function,
            Opaque,
        ];
        let kind = kinds[random.usize(..kinds.len())];
        let mut ty =
            SourceTypeData::new(kind, ["", "name"][random.usize(..2)], 1 << random.u32(..6));
        ty.base = random.bool().then(|| SourceType::from_u32(random.u32(..count)));
        ty.length = (kind == Array).then(|| random.u64(..5));
        let has_members = matches!(kind, Struct | Union | Enum | Function);
        for index in 0..if has_members { random.i64(0..4) } else { 0 } {
            let (name, own) = (format!("member{index}"), SourceType::from_u32(random.u32(..count)));
            let bits = if kind == Struct { random.u32(..4) } else { 0 };
            ty.members.push(SourceMember { name, ty: Some(own), value: 8 * index, bits });
        }
        module.source_types.push(ty);
    }
}

pub fn describe_function(world: &mut World, symbol: Symbol) {
    if world.module.unit.is_some() {
        world.module[symbol].origin =
            Some(Origin { declaration: Arc::new(world.declaration()), within: None });
    }
}

impl World<'_> {
    /// A position that no other instruction has had.
    fn new_position(&mut self) -> Position {
        self.line += 1;
        Position::new(File::from_u32(self.line / 4 % FILES.len() as u32), self.line, self.line % 7)
    }

    fn declaration(&mut self) -> Declaration {
        let Position { file, line, .. } = self.new_position();
        let types = self.module.source_types.len() as u32;
        let ty = line.checked_rem(types).map(SourceType::from_u32);
        Declaration { name: format!("name{line}"), ty, line: Some((file, line)) }
    }
}

impl Body<'_, '_> {
    /// Only the entry function has code without a position, since inlining would give that the call's.
    pub fn move_position(&mut self) {
        let position = self.world.new_position().within(self.scope);
        let is_dropped = self.is_entry && position.line.is_multiple_of(11);
        self.builder.set_position((!is_dropped).then_some(position));
    }

    /// At times, puts what follows in a block or an inlined call of the source.
    pub fn open_scope(&mut self) {
        let mut scope = ScopeData { parent: self.scope, ..ScopeData::default() };
        match self.dice.below(4) {
            0 | 1 => return,
            2 => {}
            _ => {
                scope.callee = Some(Arc::new(self.world.declaration()));
                scope.call = Some(self.world.new_position());
            }
        }
        self.scope = Some(self.builder.function_mut().scopes.push(scope));
    }

    fn new_variable(&mut self, home: Option<Slot>) -> Variable {
        let declaration = self.world.declaration();
        let (parameter, is_indirect) =
            self.dice.pick(&[(None, false), (None, false), (Some(1), false), (None, true)]);
        let variable =
            VariableData { declaration, scope: self.scope, parameter, is_indirect, home };
        self.builder.function_mut().variables.push(variable)
    }

    /// At times, makes the slot at an address the home of a variable.
    pub fn name_slot(&mut self, address: Value) {
        if self.dice.one_in(2) {
            self.new_variable(Some(self.builder.function()[address].slot()));
        }
    }

    /// A `bind` or an `unbind`.
    pub fn mark_variable(&mut self) {
        let count = self.builder.function().variables.len();
        let variable = match count > 0 && !self.dice.one_in(3) {
            true => Variable::from_u32(self.dice.below(count) as u32),
            false => self.new_variable(None),
        };
        let offset = self.dice.pick(&[0, 0, 4, 8]);
        if self.dice.one_in(4) {
            self.builder.unbind(variable, offset, self.dice.below(17) as u32);
        } else {
            let kind = self.world.any_kind();
            let value = self.value(kind);
            self.builder.bind(variable, offset, value);
        }
    }
}
