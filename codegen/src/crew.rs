//! Shares a module's functions among threads. Each thread takes the next when it is free, and the
//! results go back into the module's order, so nothing depends on which thread did what.

use crate::pipeline::Purpose;
use crate::worker::Worker;
use crate::{Error, Options, Timings};
use planish_ssa::{Module, Symbol};
use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// The workers of one compilation. Each keeps its buffers from one stage to the next.
pub(crate) struct Crew<'a> {
    /// That of the calling thread.
    pub leader: &'a mut Worker,
    others: Vec<Worker>,
}

impl<'a> Crew<'a> {
    /// `warm` is empty, or is what an earlier crew with the same options and purpose left there.
    pub fn new(
        module: &Module,
        options: &Options,
        purpose: Purpose,
        warm: &'a mut Option<Worker>,
    ) -> Crew<'a> {
        let jobs = module.functions().count();
        let threads = match options.threads {
            _ if jobs <= 1 || options.scrutiny.needs_order() => 1,
            0 => thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        };
        let hire = || Worker::new(options, purpose);
        let others = (1..threads.min(jobs)).map(|_| hire()).collect();
        Crew { leader: warm.get_or_insert_with(hire), others }
    }

    /// Has every worker keep time from now on.
    pub fn start_clocks(&mut self) {
        self.leader.start_clock();
        self.others.iter_mut().for_each(Worker::start_clock);
    }

    /// The times of all workers together.
    pub fn timings(&self) -> Timings {
        let mut total = self.leader.timings();
        self.others.iter().for_each(|worker| total.add(&worker.timings()));
        total
    }

    /// Does a job for each of some functions. The results, and the first error, are in their order.
    pub fn map<T: Send>(
        &mut self,
        module: &Module,
        symbols: &[Symbol],
        job: impl Fn(&mut Worker, Symbol) -> Result<T, Error> + Sync,
    ) -> Result<Vec<(Symbol, T)>, Error> {
        let job = |worker: &mut Worker, symbol| job(worker, symbol).map(|result| (symbol, result));
        if self.others.is_empty() {
            return symbols.iter().map(|&symbol| job(self.leader, symbol)).collect();
        }
        // The largest go first, so that no thread is left with one when the others are done.
        let size = |symbol: Symbol| module[symbol].function().map_or(0, |body| body.values.len());
        let mut queue: Vec<usize> = (0..symbols.len()).collect();
        queue.sort_by_cached_key(|&place| Reverse(size(symbols[place])));
        let taken = AtomicUsize::new(0);
        let work = |worker: &mut Worker| -> Vec<_> {
            let places = std::iter::from_fn(|| queue.get(taken.fetch_add(1, Ordering::Relaxed)));
            places.map(|&place| (place, job(worker, symbols[place]))).collect()
        };
        let mut outcomes = thread::scope(|scope| {
            // If the system has no more threads to give, those that there are do it all.
            let spawn = |worker| thread::Builder::new().spawn_scoped(scope, || work(worker)).ok();
            let threads: Vec<_> = self.others.iter_mut().map_while(spawn).collect();
            let mut outcomes = work(self.leader);
            for thread in threads {
                outcomes
                    .extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            outcomes
        });
        outcomes.sort_by_cached_key(|&(place, _)| place);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }
}
