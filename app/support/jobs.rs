//! Work off the UI thread.
//!
//! On each frame the window tells a [`Job`] which input it wants the result for. The input is also called
//! the key, since the job runs only when it differs from the last one. A newer input cancels the work on
//! the one before, and the same worker then goes on to it, so a job never has two workers at once.

use super::JobMonitor;
use super::job_monitor::RunId;
use meshloupe_core::base::{Error, Pool, Progress, Result, lock};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// A debounce checks this many times during its wait whether it has been cancelled.
const CHECKS_PER_DEBOUNCE: u32 = 30;

/// What a job's function is given besides its input: its progress, and a way to show an early result.
pub struct Task<'a, T> {
    pub progress: &'a Progress,
    /// This shows an early result, which a better one will follow.
    pub publish: &'a dyn Fn(T),
}

impl<T> Task<'_, T> {
    /// Waits, so that work is not begun for an input that is about to change again. It fails if that happens.
    pub fn debounce(&self, wait: Duration) -> Result<()> {
        let start = Instant::now();
        while start.elapsed() < wait {
            std::thread::sleep(wait / CHECKS_PER_DEBOUNCE);
            self.progress.check()?;
        }
        Ok(())
    }
}

type Work<K, T> = fn(&K, &Task<T>) -> Result<T>;

/// A function from `K` to `T` that runs on the core's [`Pool`], and keeps its last result.
pub struct Job<K, T> {
    shared: Arc<Shared<K, T>>,
}

/// What a job and its worker both hold.
struct Shared<K, T> {
    /// What the job is doing, such as "Checking". It is shown with the progress, and if the job fails.
    name: &'static str,
    work: Work<K, T>,
    monitor: JobMonitor,
    state: Mutex<JobState<K, T>>,
}

struct JobState<K, T> {
    /// The input that was last asked for.
    wanted: Option<K>,
    /// Whether no work on that input has begun yet.
    is_waiting: bool,
    /// The worker's progress, for as long as there is a worker.
    running: Option<Progress>,
    outcome: Option<Outcome<K, T>>,
}

struct Outcome<K, T> {
    key: K,
    result: Result<T, String>,
}

impl<K, T> JobState<K, T> {
    fn stop(&mut self) {
        self.is_waiting = false;
        if let Some(running) = &self.running {
            running.cancel();
        }
    }
}

impl<K: Clone + PartialEq + Send + 'static, T: Clone + Send + 'static> Job<K, T> {
    pub fn new(monitor: &JobMonitor, name: &'static str, work: Work<K, T>) -> Self {
        let state = JobState {
            wanted: None,
            is_waiting: false,
            running: None,
            outcome: None,
        };
        let shared = Arc::new(Shared {
            name,
            work,
            monitor: monitor.clone(),
            state: Mutex::new(state),
        });
        Self { shared }
    }

    /// Asks for the result for `key`, and returns it if it is there yet. It may be an early one that the job published.
    pub fn get(&self, key: K) -> Option<T> {
        self.want(key);
        self.outcome()?.ok()
    }

    /// Returns the result or the error for the input that was last asked for.
    pub fn outcome(&self) -> Option<Result<T, String>> {
        let state = lock(&self.shared.state);
        let outcome = state.outcome.as_ref()?;
        let is_current = Some(&outcome.key) == state.wanted.as_ref();
        is_current.then(|| outcome.result.clone())
    }

    /// Returns the newest result, which may be for an earlier input.
    pub fn latest(&self) -> Option<T> {
        let state = lock(&self.shared.state);
        state.outcome.as_ref()?.result.as_ref().ok().cloned()
    }

    /// Stops the job, and lets go of its input and its result.
    pub fn clear(&self) {
        let mut state = lock(&self.shared.state);
        state.wanted = None;
        state.outcome = None;
        state.stop();
    }

    /// Starts the work on `key`, unless that is the input that was last asked for.
    pub fn want(&self, key: K) {
        let mut state = lock(&self.shared.state);
        if state.wanted.as_ref() == Some(&key) {
            return;
        }
        state.wanted = Some(key);
        state.is_waiting = true;
        if let Some(running) = &state.running {
            // The worker goes on to the new input.
            running.cancel();
            return;
        }
        // The job counts as running from now on, though the pool may not start it at once.
        let progress = Progress::default();
        let run = self.shared.monitor.begin(&progress);
        state.running = Some(progress);
        let shared = self.shared.clone();
        Pool::spawn(move || shared.serve(run));
    }
}

impl<K, T> Drop for Job<K, T> {
    fn drop(&mut self) {
        lock(&self.shared.state).stop();
    }
}

impl<K: Clone, T> Shared<K, T> {
    /// Works on one input after another, until none is waiting. This is the worker.
    fn serve(&self, mut run: RunId) {
        while let Some((key, progress)) = self.take_waiting() {
            run = self.monitor.begin_instead_of(run, &progress);
            self.work_on(&key, &progress);
        }
        self.monitor.end(run);
    }

    /// Returns the waiting input with a new progress. If there is none, the job has no worker from now on.
    fn take_waiting(&self) -> Option<(K, Progress)> {
        let mut state = lock(&self.state);
        if !state.is_waiting {
            state.running = None;
            return None;
        }
        state.is_waiting = false;
        let progress = Progress::default();
        state.running = Some(progress.clone());
        Some((state.wanted.clone()?, progress))
    }

    fn work_on(&self, key: &K, progress: &Progress) {
        // If it is cancelled already, the work finds that out.
        let _ = progress.begin(self.name);
        let task = Task {
            progress,
            publish: &|early| self.store(key, Ok(early)),
        };
        let ending = Error::catching_panic(|| {
            let result = (self.work)(key, &task)?;
            self.store(key, Ok(result));
            Ok(())
        });
        match ending {
            Ok(()) | Err(Error::Cancelled) => {}
            Err(error) => {
                self.monitor
                    .add_failure(format!("{} failed: {error}", self.name));
                self.store(key, Err(error.to_string()));
            }
        }
    }

    /// Keeps a result, unless the job has been cleared meanwhile, and wakes the window.
    fn store(&self, key: &K, result: Result<T, String>) {
        let mut state = lock(&self.state);
        if state.wanted.is_some() {
            let key = key.clone();
            state.outcome = Some(Outcome { key, result });
        }
        drop(state);
        self.monitor.wake();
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
