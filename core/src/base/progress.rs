//! How a long job reports where it is, and learns that nobody waits for it any more.

use super::{Error, Result, lock};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex};

/// A handle on a job's progress. Clones share one state. Pass `&Progress::default()` when nobody is
/// watching.
#[derive(Clone, Default)]
pub struct Progress(Arc<ProgressState>);

#[derive(Default)]
struct ProgressState {
    cancelled: AtomicBool,
    /// The bits of an `f32`: the fraction of the stage that is done.
    fraction_bits: AtomicU32,
    stage: Mutex<&'static str>,
    /// The number of checks for a cancel that pass before the job cancels itself. It lets a test cancel at an exact
    /// point, with no race.
    #[cfg(test)]
    looks_left: Mutex<Option<usize>>,
}

impl Progress {
    /// Asks the job to stop, which it does with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    #[cfg(test)]
    pub(crate) fn cancelled_after(looks: usize) -> Self {
        Self(Arc::new(ProgressState {
            looks_left: Mutex::new(Some(looks)),
            ..ProgressState::default()
        }))
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        #[cfg(test)]
        match &mut *lock(&self.0.looks_left) {
            Some(0) => self.cancel(),
            Some(left) => *left -= 1,
            None => {}
        }
        self.0.cancelled.load(Relaxed)
    }

    /// Fails once the job is cancelled.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    /// Names the stage that the job is at, and fails once it is cancelled.
    pub fn begin(&self, stage: &'static str) -> Result<()> {
        *lock(&self.0.stage) = stage;
        self.advance(0.0)
    }

    /// Reports the fraction of the stage that is done, and fails once the job is cancelled.
    pub(crate) fn advance(&self, fraction: f64) -> Result<()> {
        self.0
            .fraction_bits
            .store((fraction.clamp(0.0, 1.0) as f32).to_bits(), Relaxed);
        self.check()
    }

    /// Returns the stage's name, and the fraction of it that is done.
    pub fn state(&self) -> (&'static str, f32) {
        let stage = *lock(&self.0.stage);
        (stage, f32::from_bits(self.0.fraction_bits.load(Relaxed)))
    }
}
