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
    backlog: VecDeque<Work>,
    /// How many of the backlog are running.
    backlog_running: usize,
    threads: usize,
    idle: usize,
}

static POOL: Pool = Pool {
    queue: Mutex::new(Queue {
        waiting: VecDeque::new(),
        backlog: VecDeque::new(),
        backlog_running: 0,
        threads: 0,
        idle: 0,
    }),
    has_work: Condvar::new(),
};

impl Queue {
    /// How many jobs could start now.
    fn ready(&self) -> usize {
        let most_of_backlog = rayon::current_num_threads().min(Pool::THREADS / 2);
        self.waiting.len()
            + self
                .backlog
                .len()
                .min(most_of_backlog.saturating_sub(self.backlog_running))
    }
}

impl Pool {
    /// The most jobs that run at once. Threads start only as they are needed.
    pub const THREADS: usize = 8;

    /// Queues a job. A panic ends only that job.
    pub fn spawn(work: impl FnOnce() + Send + 'static) {
        Self::add(|queue| queue.waiting.push_back(Box::new(work)));
    }

    /// Queues one of many jobs. They leave threads free for the others, and few are in memory at once.
    pub(crate) fn spawn_backlog(work: impl FnOnce() + Send + 'static) {
        Self::add(|queue| queue.backlog.push_back(Box::new(work)));
    }

    fn add(push: impl FnOnce(&mut Queue)) {
        let mut queue = lock(&POOL.queue);
        push(&mut queue);
        if queue.ready() > queue.idle && queue.threads < Self::THREADS {
            queue.threads += 1;
            std::thread::spawn(|| POOL.serve());
        }
        POOL.has_work.notify_one();
    }

    fn serve(&self) {
        let mut queue = lock(&self.queue);
        loop {
            queue.idle += 1;
            queue = self
                .has_work
                .wait_while(queue, |queue| queue.ready() == 0)
                .unwrap_or_else(PoisonError::into_inner);
            queue.idle -= 1;
            let from_backlog = usize::from(queue.waiting.is_empty());
            let Some(work) = queue
                .waiting
                .pop_front()
                .or_else(|| queue.backlog.pop_front())
            else {
                continue;
            };
            queue.backlog_running += from_backlog;
            if queue.ready() > 0 {
                self.has_work.notify_one();
            }
            drop(queue);
            let _ = Error::catching_panic(|| {
                work();
                Ok(())
            });
            queue = lock(&self.queue);
            queue.backlog_running -= from_backlog;
        }
    }
}
