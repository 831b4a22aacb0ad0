//! A change in the number of bodies, and where on the part it happened.

use crate::base::readable;
use crate::check::{Checked, PlacedBody};
use crate::geometry::Bounds;
use crate::measure::Gap;
use crate::spatial::Bvh;
use glam::DVec3;
use std::fmt;

/// A body is the same one if no side of its box has moved by more than this, in mm, which is two usual layers.
const SAME_BOX_MM: f64 = 0.4;

/// A change in the number of bodies.
#[derive(Clone, Debug)]
pub struct BodyChange {
    /// The old and the new number.
    pub counts: [usize; 2],
    /// The boxes round the bodies that are new, or that were fused or split. If there are none, they are those of the
    /// bodies that are gone.
    pub boxes: Vec<Bounds>,
    /// The gap that closed or opened, or else the middle of the first box.
    pub point: DVec3,
}

impl BodyChange {
    /// Returns the change, if both versions' bodies were counted and their numbers differ.
    pub(super) fn between(versions: [&Checked; 2], gaps: [Option<Gap>; 2]) -> Option<Self> {
        let [old, new] = versions.map(|version| &version.report);
        let counts = [old.body_count()?, new.body_count()?];
        if counts[0] == counts[1] {
            return None;
        }
        let mut boxes = unmatched(&new.bodies, &old.bodies);
        if boxes.is_empty() {
            boxes = unmatched(&old.bodies, &new.bodies);
        }
        let is_in_a_box = |point: &DVec3| {
            boxes
                .iter()
                .any(|bounds| bounds.grown(SAME_BOX_MM).distance_squared(*point) == 0.0)
        };
        let of_more_bodies = gaps[usize::from(counts[1] > counts[0])];
        let at_gap = of_more_bodies.map(|gap| gap.centre()).filter(is_in_a_box);
        let point = at_gap.unwrap_or(boxes.first().unwrap_or(&new.totals.bbox_mm).centre());
        Some(Self {
            counts,
            boxes,
            point,
        })
    }
}

impl fmt::Display for BodyChange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [old, new] = self.counts.map(|count| readable::counted(count, "body"));
        write!(out, "{old} → {new}")
    }
}

/// Returns the boxes of the bodies that `others` has no counterpart of.
fn unmatched(bodies: &[PlacedBody], others: &[PlacedBody]) -> Vec<Bounds> {
    let others: Vec<Bounds> = others.iter().map(|body| body.bounds).collect();
    let bvh = Bvh::of_boxes(&others);
    let has_counterpart = |bounds: &Bounds| {
        bvh.overlapping(*bounds)
            .map(|index| others[index as usize])
            .any(|other| {
                other.min.abs_diff_eq(bounds.min, SAME_BOX_MM)
                    && other.max.abs_diff_eq(bounds.max, SAME_BOX_MM)
            })
    };
    bodies
        .iter()
        .map(|body| body.bounds)
        .filter(|bounds| !has_counterpart(bounds))
        .collect()
}
