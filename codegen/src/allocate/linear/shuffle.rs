//! Puts in order the moves that an edge makes all at once.
//!
//! A move is made once nothing more reads its destination. What is then left is cycles, each of which is
//! opened by setting one value aside. That, and a move between slots, borrow a register that is free, and
//! else use a slot beyond the others.

use super::registers::{Bank, Reg, Regs};
use regalloc2::{Allocation, Function, RegClass, SpillSlot};

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub from: Allocation,
    pub to: Allocation,
    pub class: RegClass,
}

/// What the pending moves do with one register or slot.
#[derive(Clone, Copy, Default)]
struct Traffic {
    readers: u32,
    writer: Option<u32>,
}

/// What a slot beyond the others is for.
#[derive(Clone, Copy)]
enum Spare {
    OpensCycle,
    FreesRegister,
}

#[derive(Default)]
pub(super) struct Shuffler {
    moves: Vec<Move>,
    /// For the registers and then the slots. It is blank between edges.
    traffic: Vec<Traffic>,
    spares: [[Option<Allocation>; 2]; 2],
    area: usize,
}

fn number_of(place: Allocation) -> usize {
    place.as_reg().map_or(Reg::COUNT + place.index(), |register| Reg::from(register).index())
}

fn regs_of(place: Allocation) -> Regs {
    place.as_reg().map(Reg::from).into()
}

impl Shuffler {
    /// Starts on a function whose slots take this much room.
    pub fn start(&mut self, area: usize) {
        self.traffic.resize(Reg::COUNT + area, Traffic::default());
        (self.spares, self.area) = (Default::default(), area);
    }

    /// The room that the slots take, with those that were borrowed.
    pub fn area(&self) -> usize {
        self.area
    }

    /// No two moves have one destination. Of the `scratch` registers, those that are not `occupied`
    /// afterwards may be overwritten.
    pub fn order(
        &mut self,
        function: &impl Function,
        bank: &Bank,
        moves: impl Iterator<Item = Move>,
        scratch: Regs,
        occupied: Regs,
        emit: impl FnMut(Allocation, Allocation),
    ) {
        self.moves.clear();
        self.moves.extend(moves);
        let (mut read, mut written) = (Regs::NONE, Regs::NONE);
        for (index, &Move { from, to, .. }) in self.moves.iter().enumerate() {
            self.traffic[number_of(from)].readers += 1;
            self.traffic[number_of(to)].writer = Some(index as u32);
            (read, written) = (read | regs_of(from), written | regs_of(to));
        }
        let settled = occupied - written;
        let mut shuffle = Shuffle { shuffler: self, function, bank, scratch, read, settled, emit };
        // Stores go first, while the registers that are yet to be written can serve them.
        for is_store in [true, false] {
            for index in 0..shuffle.shuffler.moves.len() {
                let to = shuffle.shuffler.moves[index].to;
                if to.is_stack() == is_store {
                    shuffle.unwind(to);
                }
            }
        }
        (0..shuffle.shuffler.moves.len()).for_each(|index| shuffle.open_cycle(index));
    }
}

struct Shuffle<'a, F, E> {
    shuffler: &'a mut Shuffler,
    function: &'a F,
    bank: &'a Bank,
    scratch: Regs,
    /// The registers that are yet to be read, and those that hold what they will in the end.
    read: Regs,
    settled: Regs,
    emit: E,
}

impl<F: Function, E: FnMut(Allocation, Allocation)> Shuffle<'_, F, E> {
    /// Writes a place if nothing more reads it, and then in turn the place that it was written from.
    fn unwind(&mut self, mut place: Allocation) {
        while let traffic @ Traffic { readers: 0, writer: Some(_) } =
            &mut self.shuffler.traffic[number_of(place)]
        {
            let next = self.shuffler.moves[traffic.writer.take().unwrap_or_default() as usize];
            self.make(next);
            self.settled |= regs_of(next.to);
            self.finish_reading(next.from);
            place = next.from;
        }
    }

    fn finish_reading(&mut self, place: Allocation) {
        let readers = &mut self.shuffler.traffic[number_of(place)].readers;
        *readers -= 1;
        self.read -= regs_of(place).when(*readers == 0);
    }

    /// If a move is still pending, makes all those of its cycle.
    fn open_cycle(&mut self, index: usize) {
        let Move { from, to, class } = self.shuffler.moves[index];
        if self.shuffler.traffic[number_of(to)].writer.take().is_none() {
            return;
        }
        let aside = self
            .free_register(class)
            .map_or_else(|| self.spare(Spare::OpensCycle, class), Allocation::from);
        self.make(Move { from, to: aside, class });
        self.read |= regs_of(aside);
        self.finish_reading(from);
        self.unwind(from);
        self.make(Move { from: aside, to, class });
        self.read -= regs_of(aside);
        self.settled |= regs_of(to);
    }

    fn make(&mut self, Move { from, to, class }: Move) {
        if from.is_reg() || to.is_reg() {
            return (self.emit)(from, to);
        }
        let (free, any) =
            (self.free_register(class), self.bank.of(class).prefer(self.scratch).first());
        let through = Allocation::from(free.or(any).expect("a class has registers"));
        let saved = free.is_none().then(|| self.spare(Spare::FreesRegister, class));
        saved.inspect(|&saved| (self.emit)(through, saved));
        (self.emit)(from, through);
        (self.emit)(through, to);
        saved.inspect(|&saved| (self.emit)(saved, through));
    }

    fn free_register(&self, class: RegClass) -> Option<Reg> {
        ((self.bank.of(class) & self.scratch) - self.read - self.settled).first()
    }

    fn spare(&mut self, purpose: Spare, class: RegClass) -> Allocation {
        let (Shuffler { spares, area, .. }, size) =
            (&mut *self.shuffler, self.function.spillslot_size(class));
        *spares[purpose as usize][class as usize].get_or_insert_with(|| {
            *area = area.next_multiple_of(size) + size;
            Allocation::stack(SpillSlot::new(*area - size))
        })
    }
}
