//! What the window knows of all its jobs together.

use meshloupe_core::base::{Progress, lock};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// A job that is shorter than this shows no progress, since with software rendering drawing that would only slow it.
const PROGRESS_DELAY: Duration = Duration::from_millis(400);
/// The frame that first shows progress comes this much later, so that the delay is surely over.
const PROGRESS_FRAME_MARGIN: Duration = Duration::from_millis(50);

/// What all jobs share: a way to wake the window, and what to tell the user about them.
#[derive(Clone, Default)]
pub struct JobMonitor(Arc<Mutex<Activity>>);

#[derive(Default)]
struct Activity {
    /// This asks the window for a frame after a delay.
    waker: Option<Arc<dyn Fn(Duration) + Send + Sync>>,
    /// The runs that are under way, oldest first.
    running: Vec<Run>,
    runs_begun: u64,
    /// Whether there was a long run since the last time that nothing ran.
    had_long_run: bool,
    failures: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct RunId(u64);

/// The work of one job on one input.
struct Run {
    id: RunId,
    progress: Progress,
    began_at: Instant,
}

impl Run {
    fn is_long(&self) -> bool {
        self.began_at.elapsed() > PROGRESS_DELAY
    }
}

impl JobMonitor {
    /// Sets the function that asks the window for a frame after a delay.
    pub fn attach(&self, waker: impl Fn(Duration) + Send + Sync + 'static) {
        lock(&self.0).waker = Some(Arc::new(waker));
    }

    /// Asks the window for a frame now.
    pub fn wake(&self) {
        self.wake_after(Duration::ZERO);
    }

    fn wake_after(&self, delay: Duration) {
        let waker = lock(&self.0).waker.clone();
        if let Some(wake) = waker {
            wake(delay);
        }
    }

    pub fn is_idle(&self) -> bool {
        lock(&self.0).running.is_empty()
    }

    /// Returns the oldest job's stage and how far it is, once it has taken long enough to be worth showing.
    pub fn progress(&self) -> Option<(&'static str, f32)> {
        let activity = lock(&self.0);
        let oldest = activity.running.iter().find(|run| run.is_long())?;
        Some(oldest.progress.state())
    }

    /// Returns the messages of the jobs that have failed since the last call.
    pub fn take_failures(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.0).failures)
    }

    pub(super) fn add_failure(&self, message: String) {
        log::debug!("{message}");
        lock(&self.0).failures.push(message);
    }

    pub(super) fn begin(&self, progress: &Progress) -> RunId {
        self.wake_after(PROGRESS_DELAY + PROGRESS_FRAME_MARGIN);
        let mut activity = lock(&self.0);
        activity.runs_begun += 1;
        let id = RunId(activity.runs_begun);
        activity.running.push(Run {
            id,
            progress: progress.clone(),
            began_at: Instant::now(),
        });
        id
    }

    /// Begins a run in place of `previous`, with no moment between them at which nothing seems to run.
    pub(super) fn begin_instead_of(&self, previous: RunId, progress: &Progress) -> RunId {
        let id = self.begin(progress);
        lock(&self.0).remove(previous);
        id
    }

    /// Ends a run and wakes the window. After a long busy spell it first gives free memory back to the system.
    pub(super) fn end(&self, id: RunId) {
        let mut activity = lock(&self.0);
        if activity.ends_long_spell(id) {
            drop(activity);
            // The allocator returns freed pages only while it is in use, and the window may now be idle for hours.
            mimalloc::collect(true);
            activity = lock(&self.0);
        }
        activity.remove(id);
        drop(activity);
        self.wake();
    }
}

impl Activity {
    /// Returns whether `id` is the last run of a busy spell that had a long run in it. It also keeps `had_long_run`
    /// up to date, so it must be called as each run ends.
    fn ends_long_spell(&mut self, id: RunId) -> bool {
        self.had_long_run |= self.running.iter().any(Run::is_long);
        let is_last = self.running.iter().all(|run| run.id == id);
        is_last && std::mem::take(&mut self.had_long_run)
    }

    fn remove(&mut self, id: RunId) {
        self.running.retain(|run| run.id != id);
    }
}
