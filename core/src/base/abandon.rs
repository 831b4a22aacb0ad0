//! Running work that cannot be interrupted, such as a call into another crate, so that its caller can stop waiting.
//!
//! Nothing can kill a thread. Abandoned work runs on until it ends by itself, and its result is then dropped, so the
//! caller should also ask it to stop in whatever way it allows.

use super::{Error, Result};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// How often a waiting caller decides whether to go on. It is short enough for a cancel to feel immediate.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Where the work runs.
#[derive(Clone, Copy)]
pub(crate) enum Worker {
    /// One new thread. The work's parallel loops run on the program's shared pool.
    Thread { stack_bytes: usize },
    /// A new pool of threads, so that abandoned parallel loops cannot hold up the shared pool.
    Pool { stack_bytes: usize },
}

impl Worker {
    /// Runs `work` and waits for its result, which is `None` if it panicked.
    ///
    /// `keep_waiting` is called every [`POLL_INTERVAL`]. If it fails, the work is abandoned and its error is returned.
    pub fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
        mut keep_waiting: impl FnMut() -> Result<()>,
    ) -> Result<Option<T>> {
        let (sender, receiver) = channel();
        self.spawn(move || {
            let result = Error::catching_panic(|| Ok(work())).ok();
            // Sending fails if the work was abandoned.
            _ = sender.send(result);
        })?;
        loop {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => keep_waiting()?,
            }
        }
    }

    fn spawn(self, job: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
        match self {
            Self::Thread { stack_bytes } => {
                std::thread::Builder::new()
                    .stack_size(stack_bytes)
                    .spawn(job)?;
            }
            // A pool that is dropped keeps all its threads until its spawned job has ended.
            Self::Pool { stack_bytes } => rayon::ThreadPoolBuilder::new()
                .stack_size(stack_bytes)
                .build()
                .map_err(std::io::Error::other)?
                .spawn(job),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORKERS: [Worker; 2] = [
        Worker::Thread {
            stack_bytes: 1 << 20,
        },
        Worker::Pool {
            stack_bytes: 1 << 20,
        },
    ];

    #[test]
    fn it_returns_the_result_or_none_after_a_panic() {
        for worker in WORKERS {
            assert!(matches!(worker.run(|| 7, || Ok(())), Ok(Some(7))));
            let panics = || -> u8 { panic!("on purpose") };
            assert!(matches!(worker.run(panics, || Ok(())), Ok(None)));
        }
    }

    #[test]
    fn it_stops_waiting_for_work_that_has_not_ended() {
        for worker in WORKERS {
            let (release, blocked) = channel::<()>();
            let result = worker.run(move || blocked.recv(), || Err(Error::Cancelled));
            assert!(matches!(result, Err(Error::Cancelled)));
            drop(release);
        }
    }
}
