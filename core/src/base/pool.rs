//! The process's one bounded pool of jobs.

use super::{Error, lock};
use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};

type Work = Box<dyn FnOnce() + Send>;

/// Runs jobs in the order given, a few at a time. They are not rayon's tasks, since a job may wait on a
/// disk, and since a worker that stole a whole job would stall the one that it was helping with.
pub struct Pool {
    queue: Mutex<Queue>,
    has_work: Condvar,
}

struct Queue {
    waiting: VecDeque<Work>,
    threads: usize,
    idle: usize,
}

static POOL: Pool = Pool {
    queue: Mutex::new(Queue { waiting: VecDeque::new(), threads: 0, idle: 0 }),
    has_work: Condvar::new(),
};

impl Pool {
    /// The most jobs that run at once. Threads start only as they are needed.
    pub const THREADS: usize = 8;

    /// Queues a job. A panic ends only that job.
    pub fn spawn(work: impl FnOnce() + Send + 'static) {
        let mut queue = lock(&POOL.queue);
        queue.waiting.push_back(Box::new(work));
        if queue.waiting.len() > queue.idle && queue.threads < Self::THREADS {
            queue.threads += 1;
            std::thread::spawn(|| POOL.serve());
        }
        POOL.has_work.notify_one();
    }

    fn serve(&self) {
        loop {
            let mut queue = lock(&self.queue);
            queue.idle += 1;
            let mut queue = (self.has_work.wait_while(queue, |queue| queue.waiting.is_empty()))
                .unwrap_or_else(PoisonError::into_inner);
            queue.idle -= 1;
            let Some(work) = queue.waiting.pop_front() else { continue };
            drop(queue);
            let _ = Error::catching_panic(|| {
                work();
                Ok(())
            });
        }
    }
}
