//! Work off the UI thread. A job has one input at a time, and a newer one cancels the one it outdates.

use meshloupe_core::base::{Error, Pool, Progress, Result, lock};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// A shorter job shows no progress, since in software the frames for that would only slow it.
const QUIET_FOR: Duration = Duration::from_millis(400);

/// What all jobs share: a way to wake the window, and what to tell the user about them.
#[derive(Clone, Default)]
pub struct JobMonitor(Arc<Mutex<Activity>>);

#[derive(Default)]
struct Activity {
    /// Asks for a frame after a delay.
    waker: Option<Arc<dyn Fn(Duration) + Send + Sync>>,
    /// By a number of their own, with when they began.
    running: Vec<(u64, Progress, Instant)>,
    started: u64,
    /// Since the last time that none ran.
    had_long_job: bool,
    failures: Vec<String>,
}

impl JobMonitor {
    pub fn attach(&self, waker: impl Fn(Duration) + Send + Sync + 'static) {
        lock(&self.0).waker = Some(Arc::new(waker));
    }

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

    /// The oldest job's stage and how far it is, once it has taken long enough to be worth showing.
    pub fn progress(&self) -> Option<(&'static str, f32)> {
        lock(&self.0)
            .running
            .iter()
            .find(|(.., since)| since.elapsed() > QUIET_FOR)
            .map(|(_, progress, _)| progress.state())
    }

    pub fn take_failures(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.0).failures)
    }

    fn begin(&self, progress: &Progress) -> u64 {
        self.wake_after(QUIET_FOR + Duration::from_millis(50));
        let mut activity = lock(&self.0);
        activity.started += 1;
        let entry = (activity.started, progress.clone(), Instant::now());
        activity.running.push(entry);
        activity.started
    }

    fn end(&self, number: u64) {
        let mut activity = lock(&self.0);
        activity.had_long_job |= activity
            .running
            .iter()
            .any(|(.., since)| since.elapsed() > QUIET_FOR);
        let is_last = activity.running.iter().all(|entry| entry.0 == number);
        if is_last && std::mem::take(&mut activity.had_long_job) {
            drop(activity);
            // The allocator returns freed pages only while it is in use, and the window may now rest for hours.
            mimalloc::collect(true);
            activity = lock(&self.0);
        }
        activity.running.retain(|entry| entry.0 != number);
        drop(activity);
        self.wake();
    }
}

/// What a running job can do.
pub struct Task<'a, T> {
    pub progress: &'a Progress,
    /// Shows a result that a better one will follow.
    pub publish: &'a dyn Fn(T),
}

impl<T> Task<'_, T> {
    /// Waits, so that work is not begun for an input that is about to change again (debouncing).
    pub fn debounce(&self, wait: Duration) -> Result<()> {
        let start = Instant::now();
        while start.elapsed() < wait {
            std::thread::sleep(wait / 30);
            self.progress.check()?;
        }
        Ok(())
    }
}

/// An input that helps a job along, and never makes it run again.
#[derive(Clone)]
pub struct IgnoredInKey<T>(pub T);

impl<T> PartialEq for IgnoredInKey<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

type Work<K, T> = fn(&K, &Task<T>) -> Result<T>;

struct JobState<K, T> {
    wanted: Option<K>,
    is_waiting: bool,
    running: Option<Progress>,
    outcome: Option<(K, Result<T, String>)>,
}

/// Runs on the core's one [`Pool`].
pub struct Job<K, T> {
    state: Arc<Mutex<JobState<K, T>>>,
    /// For the message if it fails: "Checking".
    name: &'static str,
    work: Work<K, T>,
    jobs: JobMonitor,
}

impl<K: Clone + PartialEq + Send + 'static, T: Clone + Send + 'static> Job<K, T> {
    pub fn new(jobs: &JobMonitor, name: &'static str, work: Work<K, T>) -> Self {
        Self {
            state: Arc::new(Mutex::new(JobState {
                wanted: None,
                is_waiting: false,
                running: None,
                outcome: None,
            })),
            name,
            work,
            jobs: jobs.clone(),
        }
    }

    /// Asks for the result for `key`, and returns it if it is there, whole or in part.
    pub fn get(&self, key: K) -> Option<T> {
        self.want(key);
        self.outcome()?.ok()
    }

    /// For the input last asked for.
    pub fn outcome(&self) -> Option<Result<T, String>> {
        let state = lock(&self.state);
        state
            .outcome
            .as_ref()
            .filter(|outcome| Some(&outcome.0) == state.wanted.as_ref())
            .map(|outcome| outcome.1.clone())
    }

    /// The newest result, which may be for an earlier input.
    pub fn latest(&self) -> Option<T> {
        lock(&self.state).outcome.as_ref()?.1.as_ref().ok().cloned()
    }

    /// Stops it, and lets go of what it holds.
    pub fn clear(&self) {
        let mut state = lock(&self.state);
        (state.wanted, state.is_waiting, state.outcome) = (None, false, None);
        state.running.iter().for_each(Progress::cancel);
    }

    pub fn want(&self, key: K) {
        let mut state = lock(&self.state);
        if state.wanted.as_ref() == Some(&key) {
            return;
        }
        (state.wanted, state.is_waiting) = (Some(key), true);
        if let Some(running) = &state.running {
            // Its worker goes on to the new input, so that there is never more than one at work.
            return running.cancel();
        }
        let progress = state.running.insert(Progress::default()).clone();
        let first = self.jobs.begin(&progress);
        let (shared, name, work, jobs) =
            (self.state.clone(), self.name, self.work, self.jobs.clone());
        Pool::spawn(move || {
            let mut number = first;
            while let Some((key, progress)) = take_waiting(&shared) {
                let previous = std::mem::replace(&mut number, jobs.begin(&progress));
                lock(&jobs.0).running.retain(|entry| entry.0 != previous);
                let store = |outcome| {
                    let mut state = lock(&shared);
                    state.outcome = state.wanted.is_some().then(|| (key.clone(), outcome));
                    drop(state);
                    jobs.wake();
                };
                let _ = progress.begin(name);
                let task = Task {
                    progress: &progress,
                    publish: &|early| store(Ok(early)),
                };
                let failure = match Error::catching_panic(|| {
                    work(&key, &task).map(|result| store(Ok(result)))
                }) {
                    Ok(()) | Err(Error::Cancelled) => continue,
                    Err(error) => error.to_string(),
                };
                lock(&jobs.0)
                    .failures
                    .push(format!("{name} failed: {failure}"));
                store(Err(failure));
            }
            jobs.end(number);
        });
    }
}

fn take_waiting<K: Clone, T>(state: &Mutex<JobState<K, T>>) -> Option<(K, Progress)> {
    let mut state = lock(state);
    state.running = std::mem::take(&mut state.is_waiting).then(Progress::default);
    state.wanted.clone().zip(state.running.clone())
}

impl<K, T> Drop for Job<K, T> {
    fn drop(&mut self) {
        let mut state = lock(&self.state);
        state.is_waiting = false;
        state.running.iter().for_each(Progress::cancel);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(jobs: &JobMonitor) {
        while !jobs.is_idle() {
            std::thread::yield_now();
        }
    }

    #[test]
    fn a_newer_input_cancels_the_older() {
        let jobs = JobMonitor::default();
        let job = Job::new(&jobs, "Counting", |&input: &u32, task| {
            if input == 1 {
                loop {
                    task.progress.check()?;
                }
            }
            Ok(input * 10)
        });
        job.want(1);
        job.want(2);
        wait(&jobs);
        assert_eq!(job.get(2), Some(20));
        assert!(jobs.take_failures().is_empty());
    }

    #[test]
    fn a_panic_becomes_a_message_and_the_job_goes_on() {
        let jobs = JobMonitor::default();
        let job = Job::new(&jobs, "Dividing", |&input: &u32, _| Ok(10 / input));
        job.want(0);
        wait(&jobs);
        assert!(matches!(job.outcome(), Some(Err(_))));
        assert!(jobs.take_failures()[0].starts_with("Dividing failed"));
        job.want(5);
        wait(&jobs);
        assert_eq!(job.latest(), Some(2));
    }
}
