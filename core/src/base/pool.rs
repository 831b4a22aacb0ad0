//! The process's one bounded pool of jobs.

use super::lock;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, PoisonError};

type Work = Box<dyn FnOnce() + Send>;

/// The pool runs jobs in the order given, a few at a time.
///
/// Jobs are not rayon's tasks, for two reasons. A job may wait on a disk. And a rayon worker that stole a whole job
/// would stall the job that it had been helping with.
pub struct Pool {
    queue: Mutex<Queue>,
    has_work: Condvar,
}

struct Queue {
    /// The ordinary jobs, which start before any of the backlog.
    waiting: VecDeque<Work>,
    /// The jobs of a large batch, which may take only some of the threads.
    backlog: VecDeque<Work>,
    /// The number of backlog jobs that are running.
    backlog_running: usize,
    /// The number of threads that have been started.
    threads: usize,
    /// The number of started threads that are waiting for a job.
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
    /// Returns the number of jobs that could start now.
    fn ready(&self) -> usize {
        let max_backlog_running = rayon::current_num_threads().min(Pool::THREADS / 2);
        let backlog_room = max_backlog_running.saturating_sub(self.backlog_running);
        self.waiting.len() + self.backlog.len().min(backlog_room)
    }

    /// Takes the next job, which is from the backlog only if no other is waiting.
    fn pop(&mut self) -> Option<Work> {
        self.waiting
            .pop_front()
            .or_else(|| self.backlog.pop_front())
    }
}

impl Pool {
    /// The maximum number of jobs that run at once. Threads start only as they are needed.
    pub const THREADS: usize = 8;

    /// Queues a job. A panic ends only that job.
    pub fn spawn(work: impl FnOnce() + Send + 'static) {
        Self::add(|queue| queue.waiting.push_back(Box::new(work)));
    }

    /// Queues one job of a large batch. Such jobs leave threads free for the others, and few of
    /// them are in memory at once.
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

    /// Runs jobs on this thread for as long as the process lives.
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
            let Some(work) = queue.pop() else {
                continue;
            };
            queue.backlog_running += from_backlog;
            if queue.ready() > 0 {
                self.has_work.notify_one();
            }
            drop(queue);
            if catch_unwind(AssertUnwindSafe(work)).is_err() {
                log::debug!("a job of the pool panicked, and its thread goes on to the next");
            }
            queue = lock(&self.queue);
            queue.backlog_running -= from_backlog;
        }
    }
}
