//! A comparison as colours on the new surface, with the old one as a ghost.

use super::{Legend, ViewContents, overlays};
use crate::gpu::{ModelPass, Overlay, Ramp, RenderMeshes, Style};
use crate::support::ByIdentity;
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::compare::Comparison;
use meshloupe_core::model::{FieldPatch, ScalarField};
use std::collections::BTreeSet;

/// A larger ghost gets levels of detail.
const LARGE_TRIANGLES: usize = 50_000;

#[derive(Clone)]
pub struct ChangeMap {
    colors: ByIdentity<Overlay>,
    ghost: ModelPass,
    legend: Legend,
}

impl ChangeMap {
    /// The colours follow the square root of the distance, so that small changes show beside large ones.
    pub fn new(
        comparison: &Comparison,
        hidden: &BTreeSet<usize>,
        ramp: Ramp,
        progress: &Progress,
    ) -> Result<Self> {
        let distances = comparison.field(progress)?;
        let (old, range) = (comparison.old_model(), comparison.map_range_mm(&distances));
        let share = |mm: f32| (mm.abs() / range as f32).sqrt().copysign(mm);
        let field: ScalarField = distances
            .iter()
            .map(|patch| FieldPatch {
                values_mm: patch.values_mm.map(share),
                ..*patch
            })
            .collect();
        let bounds = field.iter().flat_map(|patch| patch.corners).collect();
        let ghost = RenderMeshes::new(
            old,
            Style::BARE,
            old.triangle_count() > LARGE_TRIANGLES,
            progress,
        )?;
        let [near, far] = [range / 4.0, range].map(|mm| readable::significant(mm, 2));
        let labels = [
            format!("−{far}"),
            format!("−{near}"),
            "0".into(),
            format!("+{near}"),
            format!("+{far}"),
        ];
        let is_capped = distances
            .iter()
            .flat_map(|patch| patch.values_mm)
            .any(|mm| f64::from(mm.abs()) > 1.05 * range);
        let title = format!(
            "Removed and added, mm{}",
            if is_capped { " or more" } else { "" }
        );
        Ok(Self {
            colors: overlays::heat_map(&field, bounds, hidden, ramp),
            ghost: ModelPass::new(ByIdentity(old.clone()), ByIdentity::new(ghost)),
            legend: Legend::Scale {
                title,
                ramp,
                labels: [0.0, 0.25, 0.5, 0.75, 1.0]
                    .into_iter()
                    .zip(labels)
                    .collect(),
            },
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
