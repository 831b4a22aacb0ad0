//! Meshing a face cannot be interrupted. So it runs on threads of its own, which a cancel or a face that
//! takes too long leaves behind. They end when their face has used up its budget of triangles. Until then
//! they are counted, and no further file is begun while too many are left.

use super::refusal;
use crate::base::{Error, Progress, Result, limits, lock};
use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

const STACK_BYTES: usize = 64 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// Each takes at least a core. This leaves room for a few slow files in a folder, or a few quick saves.
const MAX_ABANDONED_RUNS: usize = 4;

static ABANDONED: AbandonedRuns = AbandonedRuns::new();

/// The runs that nobody waits for any more. Each holds its watchdog until its last thread has ended.
struct AbandonedRuns(Mutex<Vec<Weak<Watchdog>>>);

impl AbandonedRuns {
    const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    fn add(&self, watchdog: &Arc<Watchdog>) {
        watchdog.own.cancel();
        lock(&self.0).push(Arc::downgrade(watchdog));
    }

    fn count(&self) -> usize {
        let mut runs = lock(&self.0);
        runs.retain(|run| run.strong_count() > 0);
        runs.len()
    }

    fn wait_for_room(&self, patience: Duration, progress: &Progress) -> Result<()> {
        let start = Instant::now();
        while self.count() >= MAX_ABANDONED_RUNS {
            progress.check()?;
            if start.elapsed() >= patience {
                return Err(Error::Refused(format!(
                    "it was not begun, since {MAX_ABANDONED_RUNS} STEP files that took too long are still \
                     being meshed. Try again in a minute, or start Meshloupe anew"
                )));
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        Ok(())
    }
}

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
        progress.advance(
            self.faces_done.load(Relaxed) as f64 / self.face_count.load(Relaxed).max(1) as f64,
        )
    }
}

pub(super) fn run<T: Send + 'static>(
    progress: &Progress,
    work: impl FnOnce(&Watchdog) -> Result<T> + Send + 'static,
) -> Result<T> {
    ABANDONED.wait_for_room(Duration::from_secs(limits::FACE_SECONDS.max), progress)?;
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES)
        .build()
        .map_err(std::io::Error::other)?;
    let ((sender, result), watchdog) = (channel(), Arc::new(Watchdog::default()));
    let shared = watchdog.clone();
    pool.spawn(move || _ = sender.send(Error::catching_panic(|| work(&shared))));
    loop {
        match result.recv_timeout(POLL_INTERVAL) {
            Err(RecvTimeoutError::Timeout) => watchdog
                .check(progress)
                .inspect_err(|_| ABANDONED.add(&watchdog))?,
            Ok(Err(Error::Internal)) | Err(_) => return Err(refusal("the mesher failed on it")),
            Ok(outcome) => return outcome,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_file_is_begun_while_too_many_abandoned_runs_go_on() {
        let abandoned = AbandonedRuns::new();
        let mut running: Vec<Arc<Watchdog>> =
            (0..MAX_ABANDONED_RUNS).map(|_| Arc::default()).collect();
        running.iter().for_each(|run| abandoned.add(run));
        let progress = Progress::default();
        let refusal = abandoned
            .wait_for_room(Duration::ZERO, &progress)
            .unwrap_err();
        assert!(
            refusal.to_string().contains("still being meshed"),
            "{refusal}"
        );
        progress.cancel();
        assert!(matches!(
            abandoned.wait_for_room(Duration::MAX, &progress),
            Err(Error::Cancelled)
        ));
        running.pop();
        assert!(
            abandoned
                .wait_for_room(Duration::ZERO, &Progress::default())
                .is_ok()
        );
    }
}
