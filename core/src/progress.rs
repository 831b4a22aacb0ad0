//! How a long job reports where it is, and learns that nobody waits for it any more.

use crate::{Error, Result};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

/// Clones share one state. Pass `&Progress::default()` when nobody is watching.
#[derive(Clone, Default)]
pub struct Progress(Arc<State>);

#[derive(Default)]
struct State {
    cancelled: AtomicBool,
    fraction_bits: AtomicU32,
    stage: Mutex<&'static str>,
}

impl Progress {
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub fn begin(&self, stage: &'static str) -> Result<()> {
        *self.0.stage.lock().unwrap_or_else(PoisonError::into_inner) = stage;
        self.advance(0.0)
    }

    pub fn advance(&self, fraction: f64) -> Result<()> {
        self.0.fraction_bits.store((fraction.clamp(0.0, 1.0) as f32).to_bits(), Relaxed);
        self.check()
    }

    /// The stage's name and how much of it is done.
    pub fn state(&self) -> (&'static str, f32) {
        let stage = *self.0.stage.lock().unwrap_or_else(PoisonError::into_inner);
        (stage, f32::from_bits(self.0.fraction_bits.load(Relaxed)))
    }
}
