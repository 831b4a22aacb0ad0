//! When the result of reading a save is believed, and when the file is read again.

use crate::base::{Error, Result};
use crate::mesh::EdgeTable;
use crate::scene::{Integrity, Scene};
use crate::watch::{Debounce, GRACE, QUIET};
use std::path::Path;
use std::time::{Duration, SystemTime};

/// A read that the system refuses is tried again after this long, and then at doubling waits.
const FIRST_RETRY_WAIT: Duration = Duration::from_millis(50);
const MAX_RETRY_WAIT: Duration = Duration::from_secs(2);
/// A virus scanner or a sync client lets go within about this many tries, so they are not reported.
const SILENT_RETRIES: u32 = 3;
/// A sidecar is a file that the model needs, such as a texture. Each try for one reads the whole model again, so there
/// are only this many.
const MAX_SIDECAR_RETRIES: u32 = 10;

/// How one try at reading a save went.
pub(super) struct ReadAttempt {
    /// How often the same save was read before.
    pub repeats: u32,
    /// How far the file proves itself whole. It is `None` if reading failed.
    pub integrity: Option<Integrity>,
    /// Whether the file is there and the system would not let it be read, as when another program has locked it.
    pub is_model_refused: bool,
    /// Whether that happened to a file that it needs, such as a texture.
    pub is_sidecar_refused: bool,
    /// Whether an input of its build was saved while the build ran.
    pub is_outdated: bool,
}

impl ReadAttempt {
    fn is_refused(&self) -> bool {
        self.is_model_refused || self.is_sidecar_refused
    }

    /// Returns whether the result is passed on. A refusal is passed on once, after the silent retries.
    pub fn is_reported(&self) -> bool {
        !self.is_refused() || self.repeats == SILENT_RETRIES
    }

    /// Returns how long the file must stay unchanged before the result is believed.
    pub fn debounce(&self) -> Debounce {
        if self.is_refused() {
            return Debounce::NONE;
        }
        match self.integrity {
            Some(Integrity::Whole) => Debounce::NONE,
            // The file cannot prove itself whole, but its writer's close does.
            Some(_) => Debounce {
                if_closed: Duration::ZERO,
                otherwise: QUIET,
            },
            // An unreadable file is often only the first step of a save.
            None => Debounce {
                if_closed: GRACE,
                otherwise: QUIET,
            },
        }
    }

    /// Returns how long to wait before reading the same save again, if it is read again.
    pub fn retry_wait(&self) -> Option<Duration> {
        let retries_refusal = if self.is_sidecar_refused {
            self.repeats < MAX_SIDECAR_RETRIES
        } else {
            self.is_model_refused
        };
        if !retries_refusal && !self.is_outdated {
            return None;
        }
        let wait = FIRST_RETRY_WAIT.saturating_mul(2_u32.saturating_pow(self.repeats));
        Some(wait.min(MAX_RETRY_WAIT))
    }
}

/// Returns whether `file` was written between `start` and now. A date in the future does not count.
pub(super) fn was_saved_since(file: &Path, start: SystemTime) -> bool {
    let modified = file.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| start < time && time <= SystemTime::now())
}

/// Fails if the file's writer seems to have died. `before` is the integrity of the last scene reported.
///
/// A writer that dies between two records leaves a file that opens, with a note. That must not replace
/// a good model, unless its writer always saves like that or its surface is complete.
pub(super) fn refuse_abandoned(scene: &Scene, before: Option<Integrity>) -> Result<()> {
    let is_newly_short = scene.integrity == Integrity::Short
        && before.is_some_and(|before| before != Integrity::Short);
    if is_newly_short && has_open_surface(scene) {
        return Err(Error::CutShort(
            "it stops after some of its triangles".into(),
        ));
    }
    Ok(())
}

fn has_open_surface(scene: &Scene) -> bool {
    scene
        .geometries
        .iter()
        .any(|geometry| !EdgeTable::new(&geometry.mesh).is_closed())
}
