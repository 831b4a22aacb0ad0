//! Repair: the least drastic steps that give a sound solid, each only where it is needed.

mod boolean;
mod contacts;
mod cracks;
mod creases;
mod flaps;
mod holes;
mod leftovers;
mod negatives;
mod patch;
mod run;
mod scene;
mod solid;
mod spanning;
mod surface;
mod untangle;

pub(crate) use scene::with_negatives_cut;

use crate::base::{Progress, Result};
use crate::scene::{Options, RepairLog, RepairPlace, RepairStep, Scene};
use std::collections::BTreeSet;
use std::sync::Arc;

/// What a repair may do. The default is everything.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Repair {
    /// The steps that are switched off.
    pub skipped: BTreeSet<RepairStep>,
    /// Holes to leave open, by the keys that the log of a repair gives them.
    pub left_holes: BTreeSet<u64>,
    /// Makes one mesh of each object's parts first, for a format that cannot keep them apart.
    pub(crate) merges_parts: bool,
}

impl Repair {
    /// A mesh that needs nothing stays shared.
    pub(super) fn apply(
        &self,
        scene: Arc<Scene>,
        options: Options,
        progress: &Progress,
    ) -> Result<Scene> {
        progress.begin("Repairing")?;
        scene::repair_scene(
            self,
            Arc::unwrap_or_clone(scene.with_default_weld()),
            options,
            progress,
        )
    }

    fn takes(&self, step: RepairStep) -> bool {
        !self.skipped.contains(&step)
    }
}
