//! Locks and lazy values that are safe to use from rayon's workers and after a job's panic.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// Locks a mutex even if a job panicked while holding it: a panic is reported, and ends only that
/// job.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Works like [`OnceLock::get_or_init`], but never waits for another caller's `compute`. That could deadlock, since a
/// rayon worker that is computing the value may steal a task that asks for it. Two callers may both compute the value,
/// so ask for it once before starting parallel work.
pub(crate) fn cached<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}
