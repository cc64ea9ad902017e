//! The blocks in which each value is live.
//!
//! Values that leave their blocks are taken 64 at a time, in the order of their definitions. Such a
//! group has a row of words, one pair for each block between its first definition and the last block
//! from which one of its uses can be reached. So short lives cost little however long the function is.
//!
//! Long lives in a long function would still cost their product. If the rows would exceed a budget,
//! the members of the long groups are taken to be live in all those blocks, which loses only the holes
//! in their lives.

use super::regions::Regions;
use super::reset;
use super::survey::Survey;
use super::values::{Life, Value, Values};
use regalloc2::{Block, Function, RegClass};
use std::ops::Range;

const GROUP_SIZE: usize = u64::BITS as usize;
/// A group whose loops have side entries is seldom swept more often than this.
const USUAL_SWEEPS: usize = 3;

#[derive(Clone, Copy, Default, PartialEq)]
struct Sets {
    on_entry: u64,
    on_exit: u64,
}

#[derive(Default)]
pub(super) struct Liveness {
    /// The rows. The first is empty, and is that of the values which stay in their blocks.
    sets: Vec<Sets>,
    groups: Vec<Group>,
    /// For each block of a loop, how many values of each class are live on entry.
    counts: Vec<[i32; 2]>,
    /// The row that is full, if any value needs it.
    full_row: Option<u32>,
    /// For each block of a group, the members that are defined before it.
    earlier: Vec<u64>,
    /// The last blocks of the outermost loops that start after some block, with their first.
    later_loops: Vec<(u32, u32)>,
}

struct Group {
    /// Its members among the survey's far values.
    members: Range<usize>,
    blocks: Range<usize>,
    /// Where its row starts, unless it has none.
    start: Option<usize>,
}

impl Liveness {
    /// Also tells each loop its pressure and its calls, and each value whether it crosses a call.
    pub fn compute(
        &mut self,
        function: &impl Function,
        survey: &Survey,
        mut budget: usize,
        regions: &mut Regions,
        values: &mut Values,
    ) {
        reset(&mut self.sets, function.num_blocks(), Sets::default());
        reset(&mut self.counts, function.num_blocks(), [0; 2]);
        self.full_row = None;
        self.lengthen_lives(&survey.far_values, regions, values);
        self.form_groups(&survey.far_values, regions, budget, values);
        for &(value, block) in &survey.exposed {
            let life = &values[value];
            self.sets[(life.row + block.raw_u32()) as usize].on_entry |= 1 << life.bit;
        }
        let groups = std::mem::take(&mut self.groups);
        for group in &groups {
            let members = &survey.far_values[group.members.clone()];
            match group
                .start
                .filter(|_| self.solve(function, regions, group, members, values, &mut budget))
            {
                Some(start) => self.tally(survey, regions, group, start, members, values),
                None => self.give_up(function, members, values),
            }
        }
        self.groups = groups;
        if regions.loops.len() > 1 {
            self.weigh_loops(function, survey, regions);
        }
    }

    /// A value that is used in a loop which starts after it is live to that loop's end.
    fn lengthen_lives(&mut self, far_values: &[Value], regions: &Regions, values: &mut Values) {
        self.later_loops.clear();
        let mut loops = regions.loops[1..].iter().peekable();
        for &value in far_values {
            let life = &mut values[value];
            while let Some(later) = loops.next_if(|later| later.first_block > life.first_block) {
                while self.later_loops.pop_if(|inner| inner.0 <= later.last_block).is_some() {}
                self.later_loops.push((later.last_block, later.first_block));
            }
            let beyond = self.later_loops.partition_point(|later| later.1 > life.last_block);
            let around = self.later_loops.get(beyond);
            life.last_block = around.map_or(0, |around| around.0).max(life.last_block);
        }
    }

    fn form_groups(
        &mut self,
        far_values: &[Value],
        regions: &Regions,
        budget: usize,
        values: &mut Values,
    ) {
        self.groups.clear();
        for (index, members) in far_values.chunks(GROUP_SIZE).enumerate() {
            let first = values[members[members.len() - 1]].first_block as usize;
            let last = members.iter().fold(0, |last, &member| values[member].last_block.max(last));
            let members = index * GROUP_SIZE..index * GROUP_SIZE + members.len();
            self.groups.push(Group { members, blocks: first..last as usize + 1, start: None });
        }
        let affordable = budget / if regions.has_side_entries { USUAL_SWEEPS } else { 1 };
        let wanted: usize = self.groups.iter().map(|group| group.blocks.len()).sum();
        let longest_row =
            if wanted <= affordable { wanted } else { affordable / self.groups.len() };
        for index in 0..self.groups.len() {
            let blocks = self.groups[index].blocks.clone();
            let row = if blocks.len() <= longest_row {
                let start = *self.groups[index].start.insert(self.sets.len());
                self.sets.resize(start + blocks.len(), Sets::default());
                (start - blocks.start) as u32
            } else {
                self.full_row(self.counts.len())
            };
            let members = far_values[self.groups[index].members.clone()].iter().rev();
            for (bit, &member) in members.enumerate() {
                (values[member].row, values[member].bit) = (row, bit as u8);
            }
        }
    }

    /// Completes a row that holds the uses, unless the budget runs out.
    fn solve(
        &mut self,
        function: &impl Function,
        regions: &Regions,
        group: &Group,
        members: &[Value],
        values: &Values,
        budget: &mut usize,
    ) -> bool {
        let (first, start) = (group.blocks.start, group.start.unwrap_or_default());
        self.earlier.clear();
        for (bit, &member) in members.iter().rev().enumerate() {
            self.earlier.resize(values[member].first_block as usize + 1 - first, (1 << bit) - 1);
        }
        self.earlier.resize(group.blocks.len(), u64::MAX);

        let row = &mut self.sets[start..][..group.blocks.len()];
        loop {
            let mut has_changed = false;
            for (index, &earlier) in self.earlier.iter().enumerate().rev() {
                let successors = function.block_succs(Block::new(first + index)).iter();
                let on_entry = |next: &Block| row.get(next.index().wrapping_sub(first));
                let on_exit =
                    successors.filter_map(on_entry).fold(0, |live, next| live | next.on_entry);
                let sets = Sets { on_entry: row[index].on_entry | on_exit & earlier, on_exit };
                has_changed |= std::mem::replace(&mut row[index], sets) != sets;
            }
            if !(regions.has_side_entries && has_changed) {
                break;
            }
            match budget.checked_sub(row.len()) {
                Some(left) => *budget = left,
                None => return false,
            }
        }
        // Without side entries, what is live at the start of a loop is so in all of it, and that is all
        // that one sweep misses.
        if !regions.has_side_entries && regions.loops.len() > 1 {
            for index in 0..row.len() {
                let block = Block::new(first + index);
                let own = regions.around(block);
                let outer = regions.headed_by(block).map_or(own, |_| &regions.loops[own.parent]);
                let [own, outer] =
                    [own, outer].map(|it| (it.first_block as usize).wrapping_sub(first));
                row[index].on_entry |= row.get(outer).map_or(0, |header| header.on_entry);
                row[index].on_exit |= row.get(own).map_or(0, |header| header.on_entry);
            }
        }
        true
    }

    fn tally(
        &mut self,
        survey: &Survey,
        regions: &Regions,
        group: &Group,
        start: usize,
        members: &[Value],
        values: &mut Values,
    ) {
        let row = &self.sets[start..][..group.blocks.len()];
        let facts = row.iter().zip(&survey.blocks[group.blocks.clone()]);
        let across = facts.fold(0, |across, (sets, block)| {
            across | sets.on_entry & sets.on_exit & u64::from(block.has_call).wrapping_neg()
        });
        let mut floats = 0;
        for &member in members {
            let life = &mut values[member];
            life.crosses_call |= across >> life.bit & 1 == 1;
            floats |= u64::from(life.class == RegClass::Float) << life.bit;
        }
        if regions.loops.len() > 1 {
            for (block, sets) in group.blocks.clone().zip(row) {
                if sets.on_entry != 0 && regions.innermost(Block::new(block)) > 0 {
                    let [ints, others] = &mut self.counts[block];
                    *ints += (sets.on_entry & !floats).count_ones() as i32;
                    *others += (sets.on_entry & floats).count_ones() as i32;
                }
            }
        }
    }

    fn give_up(&mut self, function: &impl Function, members: &[Value], values: &mut Values) {
        let row = self.full_row(function.num_blocks());
        members.iter().for_each(|&member| values[member].row = row);
    }

    fn full_row(&mut self, length: usize) -> u32 {
        *self.full_row.get_or_insert_with(|| {
            self.sets
                .resize(self.sets.len() + length, Sets { on_entry: u64::MAX, on_exit: u64::MAX });
            (self.sets.len() - length) as u32
        })
    }

    fn weigh_loops(&self, function: &impl Function, survey: &Survey, regions: &mut Regions) {
        for (index, (counts, facts)) in self.counts.iter().zip(&survey.blocks).enumerate() {
            let block = Block::new(index);
            let (around, frequency) = (regions.innermost(block), regions.frequency(block));
            if around > 0 && !function.is_block_cold(block) {
                let own = &mut regions.loops[around];
                own.calls += if facts.has_call { frequency } else { 0.0 };
                own.pressure = [0, 1].map(|it| own.pressure[it].max(counts[it] + facts.growth[it]));
            }
        }
        for index in 1..regions.loops.len() {
            let inner = regions.loops[index];
            let outer = &mut regions.loops[inner.parent];
            outer.calls += inner.calls;
            outer.pressure = [0, 1].map(|it| outer.pressure[it].max(inner.pressure[it]));
        }
    }

    /// The sum over all blocks of the number of values that are live on entry.
    pub fn volume(&self, survey: &Survey, values: &Values) -> usize {
        let volume = |group: &Group| {
            let members = &survey.far_values[group.members.clone()];
            match group.start.filter(|_| self.is_exact(&values[members[0]])) {
                Some(start) => {
                    let row = &self.sets[start..][..group.blocks.len()];
                    row.iter().map(|sets| sets.on_entry.count_ones() as usize).sum::<usize>()
                }
                None => {
                    let lives = members.iter().map(|&member| &values[member]);
                    lives.map(|life| (life.last_block - life.first_block) as usize).sum()
                }
            }
        };
        self.groups.iter().map(volume).sum()
    }

    /// How many values of each class are live on entry to a block of a loop.
    pub fn count_on_entry(&self, block: Block) -> [i32; 2] {
        self.counts[block.index()]
    }

    /// Whether the holes in a value's life are known.
    pub fn is_exact(&self, life: &Life) -> bool {
        Some(life.row) != self.full_row
    }

    #[inline]
    pub fn is_live_on_entry(&self, life: &Life, block: Block) -> bool {
        let is_within = (life.first_block < block.raw_u32()) & (block.raw_u32() <= life.last_block);
        let place = std::hint::select_unpredictable(is_within, life.row + block.raw_u32(), 0);
        self.sets[place as usize].on_entry >> life.bit & 1 == 1
    }

    /// It relies on the value being used in the block.
    #[inline]
    pub fn is_live_on_exit(&self, life: &Life, block: Block) -> bool {
        self.sets[(life.row + block.raw_u32()) as usize].on_exit >> life.bit & 1 == 1
    }
}
