//! Keeps the meshing of a STEP file from hanging the program.
//!
//! Meshing a face cannot be interrupted. So a file is meshed on a pool of threads of its own, which is abandoned on a
//! cancel or when one face takes too long. Those threads end when their face has used up its budget of triangles.
//! Until then the run is counted, and no further file is begun while too many are left.

use super::refusal;
use crate::base::{Error, POLL_INTERVAL, Progress, Result, Worker, limits, lock};
use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

/// The stack of each meshing thread, 64 MiB.
const STACK_BYTES: usize = 64 << 20;
/// Each abandoned run takes at least a core. This leaves room for a few slow files in a folder, or a few quick saves.
const MAX_ABANDONED_RUNS: usize = 4;

static ABANDONED: AbandonedRuns = AbandonedRuns::new();

/// The runs that nobody waits for any more. Each holds its watchdog until its last thread has ended.
struct AbandonedRuns(Mutex<Vec<Weak<Watchdog>>>);

impl AbandonedRuns {
    const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// Asks a run to stop, and counts it until it has.
    fn add(&self, watchdog: &Arc<Watchdog>) {
        watchdog.progress.cancel();
        lock(&self.0).push(Arc::downgrade(watchdog));
    }

    fn count(&self) -> usize {
        let mut runs = lock(&self.0);
        runs.retain(|run| run.strong_count() > 0);
        runs.len()
    }

    /// Waits until few enough runs are left for another to begin, and fails if that takes longer than `patience`.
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

/// The state that the meshing threads share with the thread that waits for them.
#[derive(Default)]
pub(super) struct Watchdog {
    /// The progress that the meshing threads check. It is cancelled once nobody waits any more.
    pub progress: Progress,
    /// The number of faces that are known so far to need meshing.
    pub face_count: AtomicUsize,
    faces_done: AtomicUsize,
    triangles: AtomicUsize,
    /// The faces under way, each as the time that it began and its number in the file, oldest first.
    under_way: Mutex<BTreeSet<(Instant, u64)>>,
}

impl Watchdog {
    /// Runs the work on one face under the time limit. Fails without running it if the run was abandoned.
    pub fn on_face<T>(&self, face: u64, work: impl FnOnce() -> T) -> Result<T> {
        self.progress.check()?;
        let key = (Instant::now(), face);
        lock(&self.under_way).insert(key);
        let result = work();
        lock(&self.under_way).remove(&key);
        self.faces_done.fetch_add(1, Relaxed);
        Ok(result)
    }

    /// Counts new triangles, and fails once the total is over the limit, so that they cannot fill the memory first.
    pub fn add_triangles(&self, count: usize) -> Result<()> {
        limits::TRIANGLES.check(self.triangles.fetch_add(count, Relaxed) + count)
    }

    /// Reports how far the run is, and fails if it is cancelled or a face has taken too long.
    fn check(&self, caller: &Progress) -> Result<()> {
        if let Some(&(since, face)) = lock(&self.under_way).first()
            && let Err(error) = limits::FACE_SECONDS.check(since.elapsed().as_secs())
        {
            return Err(refusal(format!("face #{face} is {error}")));
        }
        let faces_done = self.faces_done.load(Relaxed);
        let face_count = self.face_count.load(Relaxed).max(1);
        caller.advance(faces_done as f64 / face_count as f64)
    }
}

/// Runs `work` on threads of its own, and abandons it on a cancel or when one face takes too long.
pub(super) fn run<T: Send + 'static>(
    progress: &Progress,
    work: impl FnOnce(&Watchdog) -> Result<T> + Send + 'static,
) -> Result<T> {
    ABANDONED.wait_for_room(Duration::from_secs(limits::FACE_SECONDS.max), progress)?;
    let watchdog = Arc::new(Watchdog::default());
    let shared = watchdog.clone();
    let worker = Worker::Pool {
        stack_bytes: STACK_BYTES,
    };
    let keep_waiting = || {
        watchdog
            .check(progress)
            .inspect_err(|reason| abandon(&watchdog, reason))
    };
    match worker.run(move || work(&shared), keep_waiting)? {
        None | Some(Err(Error::Internal)) => Err(refusal("the mesher failed on it")),
        Some(outcome) => outcome,
    }
}

fn abandon(watchdog: &Arc<Watchdog>, reason: &Error) {
    log::debug!("abandoned the meshing of a STEP file: {reason}");
    ABANDONED.add(watchdog);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_file_is_begun_while_too_many_abandoned_runs_go_on() {
        let abandoned = AbandonedRuns::new();
        let mut running: Vec<Arc<Watchdog>> =
            (0..MAX_ABANDONED_RUNS).map(|_| Arc::default()).collect();
        for run in &running {
            abandoned.add(run);
        }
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
