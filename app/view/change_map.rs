//! A comparison as colours on the new surface, with the old one as a ghost that can be seen through.

use super::{Legend, ViewContents, overlays};
use crate::gpu::{ModelPass, Overlay, Ramp, RenderMeshes, Style};
use crate::support::ByIdentity;
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::compare::Comparison;
use meshloupe_core::model::{FieldPatch, ScalarField};
use std::collections::BTreeSet;

/// A ghost of more triangles than this gets levels of detail.
const LARGE_TRIANGLES: usize = 50_000;
/// The legend says "or more" if a distance is over this many times the end of its scale.
const CAPPED_RATIO: f64 = 1.05;

#[derive(Clone)]
pub struct ChangeMap {
    colors: ByIdentity<Overlay>,
    ghost: ModelPass,
    legend: Legend,
}

impl ChangeMap {
    /// Builds the map. Its colours follow the square root of the distance, so that small changes
    /// show beside large ones.
    pub fn new(
        comparison: &Comparison,
        hidden: &BTreeSet<usize>,
        ramp: Ramp,
        progress: &Progress,
    ) -> Result<Self> {
        let distances = comparison.field(progress)?;
        let range_mm = comparison.map_range_mm(&distances);
        let on_ramp = |mm: f32| (mm.abs() / range_mm as f32).sqrt().copysign(mm);
        let field: ScalarField = distances
            .iter()
            .map(|patch| FieldPatch {
                values_mm: patch.values_mm.map(on_ramp),
                ..*patch
            })
            .collect();
        let bounds = field.iter().flat_map(|patch| patch.corners).collect();

        let old = comparison.old_model();
        let is_large = old.triangle_count() > LARGE_TRIANGLES;
        let ghost = RenderMeshes::new(old, Style::BARE, is_large, progress)?;
        Ok(Self {
            colors: overlays::heat_map(&field, bounds, hidden, ramp),
            ghost: ModelPass::new(ByIdentity(old.clone()), ByIdentity::new(ghost)),
            legend: legend(&distances, range_mm, ramp),
        })
    }

    pub fn add_to(self, contents: &mut ViewContents, with_colors: bool, with_ghost: bool) {
        contents.frame.ghost = with_ghost.then_some(self.ghost);
        if with_colors {
            contents.frame.overlays.insert(0, self.colors);
            contents.legend = Some(self.legend);
        }
    }
}

fn legend(distances: &ScalarField, range_mm: f64, ramp: Ramp) -> Legend {
    let is_capped = distances
        .iter()
        .flat_map(|patch| patch.values_mm)
        .any(|mm| f64::from(mm.abs()) > CAPPED_RATIO * range_mm);
    let or_more = if is_capped { " or more" } else { "" };
    // On a scale of square roots, a quarter of the range lies halfway out.
    let [near, far] = [range_mm / 4.0, range_mm].map(|mm| readable::significant(mm, 2));
    Legend::Scale {
        title: format!("Removed and added, mm{or_more}"),
        ramp,
        labels: vec![
            (0.0, format!("−{far}")),
            (0.25, format!("−{near}")),
            (0.5, "0".into()),
            (0.75, format!("+{near}")),
            (1.0, format!("+{far}")),
        ],
    }
}
