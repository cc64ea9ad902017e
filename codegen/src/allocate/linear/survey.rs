//! One backward pass over the instructions, which finds what the forward walk cannot see ahead of it.

use super::regions::Regions;
use super::registers::Regs;
use super::reset;
use super::values::{Life, NEVER, NOWHERE, Position, Value, Values};
use regalloc2::{
    Block, Function, Inst, Operand, OperandConstraint, OperandKind, OperandPos, PRegSet, VReg,
};

/// What passing a value to a parameter weighs beside a use, since it mostly costs no move.
const ARGUMENT_WEIGHT: f32 = 0.25;
/// How many sets of clobbers are remembered. Calls differ only in the registers of their results.
const KNOWN_CLOBBERS: usize = 8;

#[derive(Default)]
pub(super) struct Survey {
    /// For each operand and each argument of a jump that uses a value, from the last, the value's next
    /// use. From outside their own block, cold uses are not seen.
    pub next_uses: Vec<Position>,
    /// The instructions that are not plain, from the last, with what they clobber. A plain one has no
    /// fixed register, no clobber, and at most one result, which is written late.
    pub constrained: Vec<(Position, Regs)>,
    /// Each value and block such that the block uses the value but does not define it.
    pub exposed: Vec<(Value, Block)>,
    /// The values that are used outside their blocks, from the last.
    pub far_values: Vec<Value>,
    pub blocks: Vec<BlockFacts>,
    pub operand_count: usize,
    sightings: Vec<Sighting>,
    known_clobbers: Vec<(PRegSet, Regs)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct BlockFacts {
    /// The first call that is not cold, from the block's start on.
    pub next_call: Position,
    pub has_call: bool,
    /// About how many more values of each class are live at once in it than on entry.
    pub growth: [i32; 2],
}

/// The block in which the pass last saw a value used.
#[derive(Clone, Copy)]
struct Sighting {
    block: u32,
    /// The first call after its last use there, and its first use there.
    call_after: Position,
    first_use: Position,
}

impl Survey {
    pub fn take(&mut self, function: &impl Function, regions: &Regions, values: &mut Values) {
        values.clear();
        values.extend((0..function.num_vregs() as u32).map(|own| Life::new(Value::from_u32(own))));
        let unseen = Sighting { block: NOWHERE, call_after: NEVER, first_use: NEVER };
        reset(&mut self.sightings, function.num_vregs(), unseen);
        reset(&mut self.blocks, function.num_blocks(), BlockFacts::default());
        self.next_uses.clear();
        self.constrained.clear();
        self.exposed.clear();
        self.far_values.clear();
        self.operand_count = 0;

        let mut next_call = NEVER;
        for block in (0..function.num_blocks()).rev().map(Block::new) {
            let mut pass = Pass {
                survey: self,
                values,
                block,
                frequency: regions.frequency(block),
                is_cold: function.is_block_cold(block),
                call_after_block: next_call,
                next_call,
                open: [0; 2],
                most_open: [0; 2],
            };
            pass.block(function);
            next_call = pass.next_call;
        }
    }

    fn regs_of(&mut self, clobbers: PRegSet) -> Regs {
        let known = self.known_clobbers.iter().find(|known| known.0 == clobbers);
        known.map(|known| known.1).unwrap_or_else(|| {
            self.known_clobbers.truncate(KNOWN_CLOBBERS - 1);
            self.known_clobbers.insert(0, (clobbers, clobbers.into()));
            self.known_clobbers[0].1
        })
    }
}

/// The pass over one block.
struct Pass<'a> {
    survey: &'a mut Survey,
    values: &'a mut Values,
    block: Block,
    frequency: f32,
    is_cold: bool,
    call_after_block: Position,
    next_call: Position,
    /// How many more lives of each class are open than at the block's end, and the most that were.
    open: [i32; 2],
    most_open: [i32; 2],
}

impl Pass<'_> {
    #[inline]
    fn block(&mut self, function: &impl Function) {
        let (block, insts) = (self.block, function.block_insns(self.block));
        if let [next] = *function.block_succs(block) {
            let arguments = function.branch_blockparams(block, insts.last(), 0);
            for (&argument, &param) in arguments.iter().zip(function.block_params(next)).rev() {
                self.bequeath(argument.into(), param.into());
                self.used(argument, insts.last(), ARGUMENT_WEIGHT);
            }
        }
        for inst in insts.iter().rev() {
            self.instruction(inst, function.inst_operands(inst), function.inst_clobbers(inst));
        }
        for &param in function.block_params(block) {
            self.defined(param, insts.first()).is_param = true;
        }
        self.survey.blocks[block.index()] = BlockFacts {
            next_call: self.next_call,
            has_call: self.next_call != self.call_after_block,
            growth: [0, 1].map(|class| self.most_open[class] - self.open[class]),
        };
    }

    #[inline]
    fn instruction(&mut self, inst: Inst, operands: &[Operand], clobbers: PRegSet) {
        let is_call = clobbers != PRegSet::empty();
        let (call_after, mut results, mut is_plain) = (self.next_call, 0, !is_call);
        let call_here = if is_call && !self.is_cold { inst.raw_u32() } else { call_after };
        for &operand in operands.iter().rev() {
            let constraint = operand.constraint();
            if operand.kind() == OperandKind::Def {
                self.next_call = call_after;
                self.defined(operand.vreg(), inst);
                results += 1;
                is_plain &= operand.pos() == OperandPos::Late
                    && !matches!(constraint, OperandConstraint::FixedReg(_));
                if let OperandConstraint::Reuse(input) = constraint {
                    self.bequeath(operands[input].into(), operand.into());
                }
            } else if operand.as_fixed_nonallocatable().is_none() {
                self.next_call = call_here;
                self.used(operand.vreg(), inst, 1.0);
                if let OperandConstraint::FixedReg(register) = constraint {
                    is_plain = false;
                    let heir = self.values[operand.into()].heir;
                    self.values[heir].hint = Some(register.into());
                }
            }
        }
        self.next_call = call_here;
        self.most_open = [0, 1].map(|class| self.most_open[class].max(self.open[class]));
        self.survey.operand_count += operands.len();
        if !is_plain || results > 1 {
            let clobbers = if is_call { self.survey.regs_of(clobbers) } else { Regs::NONE };
            self.survey.constrained.push((inst.raw_u32(), clobbers));
        }
    }

    /// Notes that `value` lives on as `successor`, unless it has an heir already.
    #[inline]
    fn bequeath(&mut self, value: Value, successor: Value) {
        let heir = self.values[successor].heir;
        let life = &mut self.values[value];
        if life.heir == value && (!life.is_used() || life.hint.is_none()) {
            life.heir = heir;
        }
    }

    #[inline(always)]
    fn used(&mut self, vreg: VReg, inst: Inst, weight: f32) {
        let (life, sighting) =
            (&mut self.values[vreg.into()], &mut self.survey.sightings[vreg.vreg()]);
        if sighting.block == self.block.raw_u32() {
            self.survey.next_uses.push(sighting.first_use);
        } else {
            self.survey.next_uses.push(life.next_use);
            if life.is_used() {
                expose(vreg.into(), life, sighting, &self.survey.blocks, &mut self.survey.exposed);
            } else {
                (life.last_use, life.last_block) = (inst.raw_u32(), self.block.raw_u32());
                self.open[vreg.class() as usize % 2] += 1;
            }
            (sighting.block, sighting.call_after) = (self.block.raw_u32(), self.next_call);
        }
        sighting.first_use = inst.raw_u32();
        if !self.is_cold {
            life.next_use = inst.raw_u32();
        }
        life.weight += weight * self.frequency;
    }

    #[inline(always)]
    fn defined(&mut self, vreg: VReg, inst: Inst) -> &mut Life {
        let (life, sighting) = (&mut self.values[vreg.into()], &self.survey.sightings[vreg.vreg()]);
        let block = self.block.raw_u32();
        (life.class, life.born, life.first_block) = (vreg.class(), inst.raw_u32(), block);
        if !life.is_used() {
            life.last_block = block;
            return life;
        }
        self.open[vreg.class() as usize % 2] -= 1;
        if sighting.block == block {
            life.next_use = sighting.first_use;
            life.crosses_call |= self.next_call != sighting.call_after;
        } else {
            expose(vreg.into(), life, sighting, &self.survey.blocks, &mut self.survey.exposed);
        }
        if life.last_block != block {
            life.crosses_call |= self.next_call != self.call_after_block;
            self.survey.far_values.push(vreg.into());
        }
        life
    }
}

/// Notes that a value was live on entry to the block in which it was last seen.
#[inline]
fn expose(
    value: Value,
    life: &mut Life,
    sighting: &Sighting,
    blocks: &[BlockFacts],
    exposed: &mut Vec<(Value, Block)>,
) {
    life.crosses_call |= blocks[sighting.block as usize].next_call != sighting.call_after;
    exposed.push((value, Block(sighting.block)));
}
