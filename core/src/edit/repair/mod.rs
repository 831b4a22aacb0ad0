//! Repair: the least drastic steps that give a sound solid, each only where it is needed.
//!
//! [`scene`] decides which meshes are mended, and [`run`] takes one mesh through the steps, as a [`surface::Surface`]:
//! [`cracks`], [`leftovers`], turning faces outward, [`holes`], and then [`solid`], which unites and hardens.
//! On request, [`make_solid`] then takes what is still open or faulty.
//! [`write_back`] makes a geometry of the result, and [`negatives`] cuts negative volumes out of it. [`cutting`] uses the same
//! tools to cut a base and to drill.
//!
//! The steps work in the mesh's space and unit, and so does the [`RepairLog`] that they fill. Even its
//! `max_deviation_mm` holds mesh units, until `RepairLog::absorb` adds that log to the scene's, which is in mm.

mod boolean;
mod contacts;
mod cracks;
mod crowds;
mod cutting;
mod flaps;
mod guard;
mod harden;
mod holes;
mod leftovers;
mod make_solid;
mod negatives;
mod offenders;
mod run;
mod scene;
mod solid;
mod surface;
mod turning;
mod two_sided;
mod untangle;
mod write_back;

pub(super) use cutting::{Cutter, Remains};
pub(crate) use scene::with_negatives_cut;

use crate::base::{Progress, Result};
use crate::scene::{Options, RepairLog, RepairPlace, RepairStep, Scene};
use std::collections::BTreeSet;
use std::sync::Arc;

/// What a repair may do. The default is everything that keeps it the same part.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Repair {
    /// The steps that are switched off.
    pub skipped: BTreeSet<RepairStep>,
    /// The holes to leave open, by the keys that the log of a repair gives them.
    pub left_holes: BTreeSet<u64>,
    /// The printer's minimum wall in mm, if whatever the other steps leave unsound is to be made a solid all the same.
    pub solid_wall_mm: Option<f64>,
    /// Whether each object's parts are first made one mesh, for a format that cannot keep them apart.
    pub(crate) merges_parts: bool,
}

impl Repair {
    /// Returns the repair with this [`Self::solid_wall_mm`].
    pub fn with_solid_wall(self, solid_wall_mm: Option<f64>) -> Self {
        Self {
            solid_wall_mm,
            ..self
        }
    }

    /// Returns the repaired scene. A mesh that needs nothing stays shared.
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
