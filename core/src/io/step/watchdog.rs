//! Meshing a face cannot be interrupted. So it runs on threads of its own, which a cancel or a face that
//! takes too long leaves behind to end by themselves.

use super::refusal;
use crate::base::{Error, Progress, Result, limits, lock};
use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const STACK_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(super) struct Watchdog {
    /// Cancelled once nobody waits any more.
    pub own: Progress,
    pub face_count: AtomicUsize,
    faces_done: AtomicUsize,
    triangles: AtomicUsize,
    /// The faces under way, by when they began.
    under_way: Mutex<BTreeSet<(Instant, u64)>>,
}

impl Watchdog {
    pub fn on_face<T>(&self, face: u64, work: impl FnOnce() -> T) -> Result<T> {
        self.own.check()?;
        let key = (Instant::now(), face);
        lock(&self.under_way).insert(key);
        let result = work();
        lock(&self.under_way).remove(&key);
        self.faces_done.fetch_add(1, Relaxed);
        Ok(result)
    }

    /// Fails once all that were made are over the limit, so that they cannot fill the memory first.
    pub fn add_triangles(&self, count: usize) -> Result<()> {
        limits::TRIANGLES.check(self.triangles.fetch_add(count, Relaxed) + count)
    }

    fn check(&self, progress: &Progress) -> Result<()> {
        if let Some(&(since, face)) = lock(&self.under_way).first()
            && let Err(error) = limits::FACE_SECONDS.check(since.elapsed().as_secs())
        {
            return Err(refusal(format!("face #{face} is {error}")));
        }
        progress.advance(self.faces_done.load(Relaxed) as f64 / self.face_count.load(Relaxed).max(1) as f64)
    }
}

pub(super) fn run<T: Send + 'static>(
    progress: &Progress,
    work: impl FnOnce(&Watchdog) -> Result<T> + Send + 'static,
) -> Result<T> {
    let pool =
        rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().map_err(std::io::Error::other)?;
    let ((sender, result), watchdog) = (channel(), Arc::new(Watchdog::default()));
    let shared = watchdog.clone();
    pool.spawn(move || _ = sender.send(Error::catching_panic(|| work(&shared))));
    loop {
        match result.recv_timeout(Duration::from_millis(20)) {
            Err(RecvTimeoutError::Timeout) => {
                watchdog.check(progress).inspect_err(|_| watchdog.own.cancel())?
            }
            Ok(Err(Error::Internal)) | Err(_) => return Err(refusal("the mesher failed on it")),
            Ok(outcome) => return outcome,
        }
    }
}
