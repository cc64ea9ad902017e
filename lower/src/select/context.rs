//! What lowering rules call: the methods that `rules/driver.rules` declares, and those that the
//! generated code needs.

use super::Selector;
use crate::function::{Base, Span, to_preg, to_reg_class};
use crate::legalise::{INCOMING, OUTGOING, POOL};
use crate::{Action, Address, Area, MachineInst, Reg, Trap, routine_symbol};
use cranelift_entity::EntityRef;
use planish_arch::{
    Access, Anchor, Class, Constraint, Effect, ObjectFormat, Register, Role, RowId,
};
use planish_ssa::{
    Inst, Linkage, Op, Routine, Symbol, SymbolData, ThreadModel, TrapCode, Type, Value,
};
use regalloc2::{Operand, OperandConstraint, OperandKind, OperandPos, VReg};

/// One input that a rule gives an instruction.
#[derive(Clone, Copy)]
pub(crate) enum Argument {
    Reg(Reg),
    Int(i64),
    Address(Address),
}

impl From<Value> for Reg {
    fn from(value: Value) -> Reg {
        Reg(value.as_u32())
    }
}

impl Reg {
    /// An operand whose virtual register is, until numbering, this.
    #[inline]
    fn operand(self, constraint: Constraint, kind: OperandKind, position: OperandPos) -> Operand {
        let (class, constraint) = match constraint {
            Constraint::Any(class) => (class, OperandConstraint::Reg),
            Constraint::AnyOrSpill(class) => (class, OperandConstraint::Any),
            Constraint::Fixed(at) => (at.class(), OperandConstraint::FixedReg(to_preg(at))),
        };
        Operand::new(VReg::new(self.0 as usize, to_reg_class(class)), constraint, kind, position)
    }

    #[inline]
    fn used(self, constraint: Constraint) -> Operand {
        match self.0.checked_sub(Reg::FIRST_RESERVED) {
            Some(number) => Operand::fixed_nonallocatable(to_preg(Register::int(number as u8))),
            None => self.operand(constraint, OperandKind::Use, OperandPos::Early),
        }
    }

    /// An operand that a calling convention puts in a register.
    pub(super) fn fixed(self, kind: OperandKind, register: Register) -> Operand {
        let position = if kind == OperandKind::Use { OperandPos::Early } else { OperandPos::Late };
        self.operand(Constraint::Fixed(register), kind, position)
    }
}

impl Address {
    pub(super) fn new(base: Base, displacement: i32) -> Address {
        Address { base, index: None, scale: 0, displacement }
    }
}

impl Selector<'_> {
    /// The step of a loop's pointer is hidden, since an address that merged it would keep the old one alive.
    #[inline]
    pub fn inst(&self, value: Value) -> Inst {
        let inst = self.function[value];
        let is_hidden =
            inst.op == Op::Offset && value != self.root && self.buffers.usage.is_step(value);
        if is_hidden { Inst::new(Op::Param, inst.ty, &[]) } else { inst }
    }

    #[inline]
    pub fn features(&self) -> i64 {
        self.settings.features.into()
    }

    /// The register of a value. A constant is made afresh, so that it is live only briefly.
    #[inline]
    pub fn reg(&mut self, value: Value) -> Reg {
        let inst = &self.function[value];
        match inst.op {
            Op::Iconst | Op::Fconst | Op::Vconst => self.constant(inst.ty, inst.bits()),
            Op::SymbolAddress | Op::SlotAddress => {
                self.in_prelude(inst, |selector| (selector.settings.rules.apply)(selector, inst))
            }
            _ => {
                self.buffers.needed[value.index()] = true;
                value.into()
            }
        }
    }

    pub fn constant(&mut self, ty: Type, bits: i64) -> Reg {
        let inst = Inst::constant(ty, bits);
        if ty.is_vector() {
            self.out.frame.holds_vectors = true;
            return self
                .in_prelude(&inst, |selector| (selector.settings.rules.apply)(selector, &inst));
        }
        self.in_prelude(&inst, |selector| {
            (selector.settings.rules.constant)(selector, ty, inst.bits())
        })
    }

    /// Moves what `make` emits before the root's other instructions, where no flags are live.
    #[inline]
    fn in_prelude(&mut self, constant: &Inst, make: impl FnOnce(&mut Self) -> Option<Reg>) -> Reg {
        let start = self.buffers.pending.len();
        let made = make(self);
        self.buffers.prelude.extend(self.buffers.pending.drain(start..));
        made.unwrap_or_else(|| {
            self.unmade = Some(*constant);
            Reg(0)
        })
    }

    /// Emits a row, given its inputs, and yields its result.
    #[inline]
    pub fn instruction(&mut self, row: impl Into<RowId>, size: u32, inputs: &[Argument]) -> Reg {
        self.push_row(row.into(), size as u8, inputs)
    }

    fn push_row(&mut self, id: RowId, size: u8, inputs: &[Argument]) -> Reg {
        let row = self.settings.machine.row(id);
        debug_assert_eq!(row.features & !self.settings.features, 0, "{} is guarded", row.name);
        let action = if row.effect == Effect::Call { Action::Call } else { Action::Row };
        self.out.frame.saves_link |= action == Action::Call;
        let mut inst = self.new_inst(action, id, size);
        let (mut inputs, mut result) = (inputs.iter(), Reg::NONE);
        let operands = &mut self.buffers.pending_operands;
        for role in row.roles {
            if let &Role::Register(access, constraint) = role
                && access != Access::Use
            {
                let defined = self.buffers.numbering.temporary();
                let is_early = matches!(access, Access::EarlyDef | Access::Temp);
                let position = if is_early { OperandPos::Early } else { OperandPos::Late };
                let mut operand = defined.operand(constraint, OperandKind::Def, position);
                if let (Access::Modify, Constraint::Any(_)) = (access, constraint) {
                    let input = operands.len() + 1 - inst.operands.start as usize;
                    operand = Operand::reg_reuse_def(operand.vreg(), input);
                }
                operands.push(operand);
                if !matches!(access, Access::Temp | Access::Clobber) {
                    result = defined;
                }
                if access != Access::Modify {
                    continue;
                }
            }
            match (role, inputs.next()) {
                (&Role::Register(_, constraint), Some(Argument::Reg(reg))) => {
                    operands.push(reg.used(constraint));
                }
                (_, Some(&Argument::Int(number))) => {
                    if let Role::Immediate(accepts) = role {
                        debug_assert!(accepts(number, size), "{} cannot hold {number}", row.name);
                    }
                    self.out.immediates.push(number);
                }
                (_, Some(Argument::Address(address))) => {
                    let base = if let Base::Reg(base) = address.base { Some(base) } else { None };
                    for reg in [base, address.index].into_iter().flatten() {
                        operands.push(reg.used(Constraint::Any(Class::Int)));
                    }
                    self.out.addresses.push(*address);
                }
                _ => unreachable!("rules are typed against the rows"),
            }
        }
        inst.operands.end = operands.len() as u32;
        self.buffers.pending.push(inst);
        result
    }

    /// An instruction whose operands, immediates and address are the next to be stored.
    pub(super) fn new_inst(&self, action: Action, row: RowId, size: u8) -> MachineInst {
        let operands = &self.buffers.pending_operands;
        MachineInst {
            action,
            row,
            size,
            trap: 0,
            operands: Span::since(operands.len(), operands),
            first_immediate: self.out.immediates.len() as u32,
            address: self.out.addresses.len() as u32,
        }
    }

    /// Records a trap at the root's position, and yields its number.
    pub(super) fn add_trap(&mut self, code: TrapCode, is_stub: bool) -> u32 {
        let position = self.function.position_of[self.root].expand();
        self.out.traps.push(Trap { code, position, is_stub });
        self.out.traps.len() as u32 - 1
    }

    pub fn root(&self) -> Value {
        self.root
    }

    pub fn trap_stub(&mut self, code: i64) -> i64 {
        self.out.blocks.len() as i64 + i64::from(self.add_trap(TrapCode(code as u32), true))
    }

    pub fn thread_routine(&self) -> i64 {
        routine_symbol(self.module, Routine::ThreadAddress).as_u32().into()
    }

    pub fn reserved(&self, number: i64) -> Reg {
        Reg(Reg::FIRST_RESERVED + number as u32)
    }

    pub fn based(&self, base: Reg) -> Address {
        Address::new(Base::Reg(base), 0)
    }

    pub fn indexed(&self, address: Address, index: Reg, scale: i64) -> Address {
        Address { index: Some(index), scale: scale as u8, ..address }
    }

    pub fn displaced(&self, address: Address, bytes: i64) -> Address {
        Address { displacement: address.displacement + bytes as i32, ..address }
    }

    pub fn symbol(&self, number: i64) -> Address {
        let anchor =
            if number as u32 == POOL { Anchor::Pool } else { Anchor::Symbol(number as u32) };
        Address::new(Base::Anchor(anchor), 0)
    }

    pub fn slot(&self, number: i64) -> Address {
        match number as u32 {
            INCOMING => Address::new(Base::Frame(Area::Incoming), 0),
            OUTGOING => self.stack_pointer(),
            slot => Address::new(Base::Frame(Area::Locals), self.buffers.usage.slot_offset(slot)),
        }
    }

    pub fn pooled(&mut self, bits: i64) -> Address {
        let pool = &mut self.out.pool;
        let offset = self.buffers.pool_offsets.entry(bits).or_insert_with(|| {
            pool.extend(bits.to_le_bytes());
            pool.len() as u32 - 8
        });
        Address::new(Base::Anchor(Anchor::Pool), *offset as i32)
    }

    pub fn pooled_vector(&mut self, low: i64, high: i64) -> Address {
        let pool = &mut self.out.pool;
        let offset = self.buffers.pooled_vectors.entry([low, high]).or_insert_with(|| {
            pool.extend([low, high].map(i64::to_le_bytes).as_flattened());
            pool.len() as u32 - 16
        });
        Address::new(Base::Anchor(Anchor::Pool), *offset as i32)
    }

    pub fn stack_pointer(&self) -> Address {
        Address::new(Base::Frame(Area::Outgoing), 0)
    }

    pub fn frame_pointer(&mut self) -> Address {
        self.out.frame.reads_frame_pointer = true;
        Address::new(Base::Frame(Area::FramePointer), 0)
    }

    pub fn stack_top(&self) -> Address {
        Address::new(Base::Frame(Area::AboveOutgoing), 0)
    }

    pub fn return_slot(&mut self) -> Address {
        self.out.frame.saves_link = true;
        Address::new(Base::Frame(Area::ReturnAddress), 0)
    }

    /// The symbol of this number, unless it is a routine's.
    fn symbol_data(&self, number: i64) -> Option<&SymbolData> {
        self.module.symbols().get(Symbol::from_u32(number as u32))
    }

    pub fn is_local(&self, symbol: i64) -> bool {
        let is_near =
            |data: &SymbolData| data.is_defined() || !self.settings.demands.has_distant_imports;
        // Only ELF lets the dynamic linker put another definition in place of an ordinary one.
        let is_bound = |data: &SymbolData| {
            self.format() != ObjectFormat::Elf
                && data.is_defined()
                && data.linkage == Linkage::External
        };
        self.symbol_data(symbol).map_or(symbol as u32 == POOL, |data| {
            data.is_local() && is_near(data) || is_bound(data)
        })
    }

    pub fn may_be_nil(&self, symbol: i64) -> bool {
        self.symbol_data(symbol).is_some_and(|data| data.may_be_nil() && !data.is_defined())
    }

    fn format(&self) -> ObjectFormat {
        self.settings.machine.object.format
    }

    pub fn is_macos(&self) -> bool {
        self.format() == ObjectFormat::MachO
    }

    pub fn is_windows(&self) -> bool {
        self.format() == ObjectFormat::Coff
    }

    pub fn is_final(&self, symbol: i64) -> bool {
        let is_sole = |data: &SymbolData| {
            data.is_defined() && !matches!(data.linkage, Linkage::Weak | Linkage::Odr)
        };
        self.is_local(symbol) && self.symbol_data(symbol).is_some_and(is_sole)
    }

    pub fn is_local_exec(&self, symbol: i64) -> bool {
        self.symbol_data(symbol).and_then(|data| data.thread_local) == Some(ThreadModel::LocalExec)
    }

    pub fn is_initial_exec(&self, symbol: i64) -> bool {
        self.symbol_data(symbol).and_then(|data| data.thread_local)
            == Some(ThreadModel::InitialExec)
    }

    pub fn is_fast_call(&self) -> bool {
        let root = &self.function[self.root];
        matches!(root.op, Op::Call | Op::TailCall) && self.transfers.of(root).is_fast
    }

    pub fn is_joined_call(&self) -> bool {
        let root = &self.function[self.root];
        root.op == Op::Call && self.transfers.of(root).is_joined
    }

    pub fn ordering(&self) -> i64 {
        self.function[self.root].marks.ordering() as i64
    }

    #[inline]
    pub fn is_nearby(&self, value: Value) -> bool {
        self.buffers.usage.is_in_block_of(value, self.root)
    }

    #[inline]
    pub fn is_single(&self, value: Value) -> bool {
        self.is_nearby(value) && self.buffers.usage.is_used_once(value)
    }

    #[inline]
    pub fn can_merge(&self, load: Value) -> bool {
        !self.function[load].is_observable() && self.buffers.usage.can_move_into(load, self.root)
    }
}
