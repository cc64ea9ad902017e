//! Threads, with their locks, channels, atomics and thread-local data.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicI8, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, Condvar, LazyLock, Mutex, RwLock, mpsc};
use std::thread;

static DROPPED: AtomicUsize = AtomicUsize::new(0);
static SQUARES: LazyLock<Vec<u64>> = LazyLock::new(|| (0..1000).map(|x| x * x).collect());

struct Log(Vec<u64>);

impl Drop for Log {
    fn drop(&mut self) {
        DROPPED.fetch_add(self.0.len(), Ordering::Relaxed);
    }
}

thread_local! {
    static SUM: Cell<u128> = const { Cell::new(1 << 100) };
    static LOG: RefCell<Log> = RefCell::new(Log(vec![0]));
}

fn main() {
    let (sender, receiver) = mpsc::sync_channel(2);
    let (barrier, turn) = (Arc::new(Barrier::new(4)), Arc::new((Mutex::new(0), Condvar::new())));
    let spawn = |index: usize| {
        let (sender, barrier, turn) = (sender.clone(), barrier.clone(), turn.clone());
        let work = move || {
            barrier.wait();
            for &square in SQUARES.iter().skip(index).step_by(4) {
                SUM.set(SUM.get() + u128::from(square));
                LOG.with_borrow_mut(|log| log.0.push(square));
            }
            let mut next = turn.1.wait_while(turn.0.lock().unwrap(), |next| *next != index).unwrap();
            sender.send(format!("{:?} {}", thread::current().name(), SUM.get())).unwrap();
            *next += 1;
            turn.1.notify_all();
            index * 10
        };
        thread::Builder::new().name(format!("worker {index}")).spawn(work).unwrap()
    };
    let workers: Vec<_> = (0..4).map(spawn).collect();
    drop(sender);
    receiver.iter().for_each(|line| println!("{line}"));
    let results: Vec<_> = workers.into_iter().map(|worker| worker.join().unwrap()).collect();
    println!("{results:?} {DROPPED:?} {}", SUM.get());

    let (total, least, list) = (AtomicU64::new(0), AtomicI8::new(0), RwLock::new(Vec::new()));
    thread::scope(|scope| {
        for part in SQUARES.chunks(300) {
            scope.spawn(|| {
                for &square in part.iter() {
                    _ = total.fetch_update(Ordering::AcqRel, Ordering::Acquire, |x| Some(x + square));
                    least.fetch_min(square as i8, Ordering::SeqCst);
                }
                list.write().unwrap().push(part.len());
            });
        }
    });
    println!("{total:?} {least:?} {}", list.read().unwrap().iter().sum::<usize>());
}
