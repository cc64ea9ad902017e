//! Tidies the moves that the allocator has inserted. It splits a value's life at single uses and then
//! forgets what its registers hold, so many of its reloads and spills change nothing.
//!
//! 1. The spills are renumbered, most used first, since short offsets encode best.
//! 2. A forward walk drops each move whose destination holds the value already, and takes a value from
//!    a register in preference to a spill.
//! 3. A backward walk drops each move whose destination is not read.

use super::MoveIndex;
use planish_lower::{Action, MachineFunction};
use regalloc2::{
    Allocation, Block, Edit, Function, Inst, OperandKind, Output, PReg, ProgPoint, SpillSlot,
};
use std::cmp::Reverse;
use std::ops::Range;

/// The integer registers and the float ones, 32 of each.
const REGISTERS: usize = 64;
/// The number of no spill.
const NONE: u32 = u32::MAX;
/// Each level of loop nesting takes one more sweep to settle what is live.
const MAX_SWEEPS: usize = 8;

/// A set of registers and of the first spills. The other spills always count as live.
type Places = u128;

#[derive(Default)]
pub(super) struct Buffers {
    ranking: Vec<(Reverse<u32>, usize)>,
    numbers: Vec<usize>,
    index: MoveIndex,
    /// What each instruction reads, and the registers that it writes.
    effects: Vec<(Places, u64)>,
    /// Where in `mirrors` those that hold at each block's end are.
    at_end: Vec<Range<usize>>,
    mirrors: Vec<(u32, u32)>,
    lives: Vec<Life>,
}

#[derive(Clone, Copy, Default)]
struct Life {
    /// What a block reads before it writes, and what it writes.
    read: Places,
    written: Places,
    on_entry: Places,
}

/// What the registers hold at one point.
struct Contents {
    /// Equal for two registers that hold the same.
    values: [u32; REGISTERS],
    next_value: u32,
    /// For each register in `mirroring`, a spill that holds the same.
    spills: [u32; REGISTERS],
    mirroring: u64,
}

/// An edit or an instruction, by its number.
enum Item {
    Edit(usize),
    Inst(Inst),
}

fn number_of(register: PReg) -> usize {
    register.class() as usize * REGISTERS / 2 + register.hw_enc()
}

fn members(set: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

fn as_places(place: Allocation) -> Places {
    let number = place.as_reg().map_or(REGISTERS + place.index(), number_of);
    Places::unbounded_shl(1, number as u32)
}

/// A dropped move stays in the list until the end, as one from a place to itself.
fn drop_move(Edit::Move { from, to }: &mut Edit) {
    *from = *to;
}

impl Buffers {
    pub fn tidy(&mut self, function: &MachineFunction, output: &mut Output) {
        if output.num_spillslots == 0 {
            return;
        }
        self.rank_spills(output);
        self.index.build(function, output);
        self.note_effects(function, output);
        self.drop_repeated(function, output);
        if self.find_live(function, output) {
            self.drop_dead(function, output);
        }
        output.edits.retain(|(_, Edit::Move { from, to })| from != to);
    }

    fn rank_spills(&mut self, output: &mut Output) {
        self.ranking.clear();
        self.ranking.extend((0..output.num_spillslots).map(|spill| (Reverse(0), spill)));
        for_each_spill(output, |spill| self.ranking[spill.index()].0.0 += 1);
        self.ranking.sort_unstable();
        self.numbers.resize(output.num_spillslots, 0);
        for (number, &(_, spill)) in self.ranking.iter().enumerate() {
            self.numbers[spill] = number;
        }
        for_each_spill(output, |spill| {
            *spill = Allocation::stack(SpillSlot::new(self.numbers[spill.index()]))
        });
    }

    fn note_effects(&mut self, function: &MachineFunction, output: &Output) {
        let destroyed = function.destroyed_by_calls().into_iter();
        let destroyed: Places = destroyed.map(|each| 1 << number_of(each)).sum();
        self.effects.clear();
        self.effects.extend((0..).zip(&function.insts).map(|(number, inst)| {
            let mut places = [0, if inst.action == Action::Call { destroyed } else { 0 }];
            for (operand, &place) in
                function.inst_operands(Inst(number)).iter().zip(inst.places(output))
            {
                places[usize::from(operand.kind() == OperandKind::Def)] |= as_places(place);
            }
            // A result is always in a register.
            (places[0], places[1] as u64)
        }));
    }

    /// What an item reads, and what it writes.
    #[inline]
    fn effect_of(&self, output: &Output, item: &Item) -> (Places, Places) {
        match *item {
            Item::Edit(edit) => match output.edits[edit].1 {
                Edit::Move { from, to } if from == to => (0, 0),
                Edit::Move { from, to } => (as_places(from), as_places(to)),
            },
            Item::Inst(inst) => (self.effects[inst.index()].0, self.effects[inst.index()].1.into()),
        }
    }

    fn drop_repeated(&mut self, function: &MachineFunction, output: &mut Output) {
        self.at_end.clear();
        self.mirrors.clear();
        let values = std::array::from_fn(|register| register as u32);
        let mut contents = Contents {
            values,
            next_value: REGISTERS as u32,
            spills: [NONE; REGISTERS],
            mirroring: 0,
        };
        for block in (0..function.num_blocks()).map(Block::new) {
            self.enter(function, block, &mut contents);
            let mut edits = self.index.of(block).peekable();
            for inst in function.block_insns(block).iter() {
                while let Some(edit) =
                    edits.next_if(|&edit| output.edits[edit].0 <= ProgPoint::before(inst))
                {
                    contents.make_move(&mut output.edits[edit].1);
                }
                members(self.effects[inst.index()].1).for_each(|it| contents.overwrite(it));
            }
            edits.for_each(|edit| contents.make_move(&mut output.edits[edit].1));
            let start = self.mirrors.len();
            self.mirrors
                .extend(members(contents.mirroring).map(|it| (it as u32, contents.spills[it])));
            self.at_end.push(start..self.mirrors.len());
        }
    }

    /// Keeps what holds on every edge into a block. Nothing is known of an edge round a loop.
    fn enter(&self, function: &MachineFunction, block: Block, contents: &mut Contents) {
        let sources = function.block_preds(block);
        if matches!(sources, [source] if source.next() == block) {
            return;
        }
        contents.forget();
        for (index, source) in sources.iter().enumerate() {
            let (mut agreed, range) = (0, self.at_end.get(source.index()).cloned());
            for &(register, spill) in &self.mirrors[range.unwrap_or_default()] {
                let known = &mut contents.spills[register as usize];
                if index == 0 {
                    *known = spill;
                }
                agreed |= u64::from(*known == spill) << register;
            }
            contents.mirroring = if index == 0 { agreed } else { contents.mirroring & agreed };
        }
    }

    /// Finds what is live on entry to each block, unless that takes too long.
    fn find_live(&mut self, function: &MachineFunction, output: &Output) -> bool {
        self.lives.clear();
        for block in (0..function.num_blocks()).map(Block::new) {
            let mut life = Life::default();
            let mut items = self.backwards(function, block);
            while let Some(item) = items.next(output) {
                let (read, written) = self.effect_of(output, &item);
                (life.read, life.written) = (life.read & !written | read, life.written | written);
            }
            self.lives.push(life);
        }
        (0..MAX_SWEEPS).any(|_| {
            let mut is_settled = true;
            for block in (0..function.num_blocks()).rev().map(Block::new) {
                let (on_exit, life) =
                    (self.live_on_exit(function, block), &mut self.lives[block.index()]);
                let on_entry = on_exit & !life.written | life.read;
                is_settled &= std::mem::replace(&mut life.on_entry, on_entry) == on_entry;
            }
            is_settled
        })
    }

    fn live_on_exit(&self, function: &MachineFunction, block: Block) -> Places {
        function
            .block_succs(block)
            .iter()
            .fold(0, |live, next| live | self.lives[next.index()].on_entry)
    }

    fn drop_dead(&mut self, function: &MachineFunction, output: &mut Output) {
        for block in (0..function.num_blocks()).rev().map(Block::new) {
            if self.index.of(block).is_empty() {
                continue;
            }
            let (mut live, mut items) =
                (self.live_on_exit(function, block), self.backwards(function, block));
            while let Some(item) = items.next(output) {
                match (self.effect_of(output, &item), item) {
                    ((_, written), Item::Edit(edit)) if written != 0 && written & live == 0 => {
                        drop_move(&mut output.edits[edit].1);
                    }
                    ((read, written), _) => live = live & !written | read,
                }
            }
            self.lives[block.index()].on_entry = live;
        }
    }

    fn backwards(&self, function: &MachineFunction, block: Block) -> Backwards {
        let insts = function.block_insns(block);
        Backwards {
            insts: insts.first().index()..insts.last().index() + 1,
            edits: self.index.of(block),
        }
    }
}

/// A block's instructions and edits from the last. It does not borrow the edits, so they can be changed.
struct Backwards {
    insts: Range<usize>,
    edits: Range<usize>,
}

impl Backwards {
    fn next(&mut self, output: &Output) -> Option<Item> {
        let last_inst =
            self.insts.clone().next_back().map(|inst| ProgPoint::before(Inst::new(inst)));
        match self.edits.clone().next_back() {
            Some(edit) if Some(output.edits[edit].0) > last_inst => {
                self.edits.next_back().map(Item::Edit)
            }
            _ => self.insts.next_back().map(|inst| Item::Inst(Inst::new(inst))),
        }
    }
}

fn for_each_spill(output: &mut Output, visit: impl FnMut(&mut Allocation)) {
    let moved = output.edits.iter_mut().flat_map(|(_, Edit::Move { from, to })| [from, to]);
    output.allocs.iter_mut().chain(moved).filter(|place| place.is_stack()).for_each(visit);
}

impl Contents {
    /// Values below `REGISTERS` are given out only here.
    fn forget(&mut self) {
        (self.values, self.mirroring) = (std::array::from_fn(|register| register as u32), 0);
    }

    fn overwrite(&mut self, register: usize) {
        self.values[register] = self.next_value;
        self.next_value += 1;
        self.mirroring &= !(1 << register);
    }

    fn holders(&self, spill: Allocation) -> u64 {
        let holders = members(self.mirroring).filter(|&it| self.spills[it] == spill.index() as u32);
        holders.fold(0, |set, register| set | 1 << register)
    }

    fn mirror(&mut self, register: usize, spill: Allocation) {
        self.spills[register] = spill.index() as u32;
        self.mirroring |= 1 << register;
    }

    /// Follows a move, and drops it or makes it cheaper if it can.
    fn make_move(&mut self, edit: &mut Edit) {
        let Edit::Move { from, to } = *edit;
        match (from.as_reg().map(number_of), to.as_reg()) {
            (Some(source), Some(target)) => {
                let target = number_of(target);
                if self.values[source] == self.values[target] {
                    return drop_move(edit);
                }
                (self.values[target], self.spills[target]) =
                    (self.values[source], self.spills[source]);
                self.mirroring =
                    self.mirroring & !(1 << target) | (self.mirroring >> source & 1) << target;
            }
            (None, Some(target)) => {
                let (holders, own) = (self.holders(from), number_of(target));
                let is_alike = |&holder: &usize| holder / (REGISTERS / 2) == own / (REGISTERS / 2);
                if holders >> own & 1 == 1 {
                    drop_move(edit);
                } else if let Some(holder) = members(holders).find(is_alike) {
                    let holder = PReg::new(holder % (REGISTERS / 2), target.class());
                    *edit = Edit::Move { from: Allocation::reg(holder), to };
                    self.make_move(edit);
                } else {
                    self.overwrite(own);
                }
                self.mirror(own, from);
            }
            (Some(source), None) => {
                let holders = self.holders(to);
                if members(holders).any(|holder| self.values[holder] == self.values[source]) {
                    return drop_move(edit);
                }
                self.mirroring &= !holders;
                self.mirror(source, to);
            }
            (None, None) => unreachable!("the allocator moves between spills through a register"),
        }
    }
}
