//! The map that colours the new surface by its distance from the old.

use super::Comparison;
use crate::base::{Progress, Result};
use crate::compare::deviation::{DeviationSampler, Fragment, Wanted};
use crate::geometry::triangle;
use crate::mesh::TriangleId;
use crate::model::{FieldPatch, Model, ScalarField};
use glam::Vec3;

/// The map's colours end at this many times the median deviation, if the largest is beyond that.
const OUTLIER_RATIO: f64 = 8.0;
/// Only deviations of more than this many times the comparison's `change_threshold_mm` count towards that median.
const CHANGED_RATIO: f64 = 4.0;

/// Where one placement's triangles start in the flattened surface.
struct Start {
    triangle: TriangleId,
    placement: usize,
}

/// A patch of the map, reduced to its area and its largest unsigned deviation.
struct Change {
    deviation_mm: f64,
    area_mm2: f64,
}

impl Comparison {
    /// Returns the new surface's distance from the old, wherever the two differ. It is positive where material was
    /// added, and negative where it was removed.
    pub fn field(&self, progress: &Progress) -> Result<ScalarField> {
        let [old, new] = &self.surfaces;
        let sampler = DeviationSampler::new(
            &new.mesh,
            &self.only_new,
            old,
            self.match_tolerance_mm,
            Wanted::Everywhere,
            progress,
        )?;
        let model = &self.new_model;
        let starts = placement_starts(model);
        let fragments = sampler.fragments.iter();
        Ok(fragments
            .map(|fragment| field_patch(model, &starts, fragment))
            .filter_map(|patch| without_faceting(patch, self.faceting_mm as f32))
            .collect())
    }

    /// Returns the deviation at which the colours of a map of [`Self::field`] should end. That is
    /// the largest one, unless it is an outlier by area.
    pub fn map_range_mm(&self, field: &ScalarField) -> f64 {
        let mut changes = Vec::new();
        for patch in field.iter() {
            let deviation_mm = f64::from(Vec3::from(patch.values_mm).abs().max_element());
            if deviation_mm > CHANGED_RATIO * self.change_threshold_mm {
                changes.push(Change {
                    deviation_mm,
                    area_mm2: triangle::area(patch.corners),
                });
            }
        }
        changes.sort_by(|a, b| a.deviation_mm.total_cmp(&b.deviation_mm));
        match (median_by_area(&changes), changes.last()) {
            (Some(median_mm), Some(largest)) => largest.deviation_mm.min(OUTLIER_RATIO * median_mm),
            _ => self.max_deviation_mm(),
        }
    }
}

fn placement_starts(model: &Model) -> Vec<Start> {
    let mut starts = Vec::new();
    let mut earlier = 0;
    for (placement, _) in model.counted() {
        starts.push(Start {
            triangle: TriangleId::at(earlier),
            placement,
        });
        earlier += model.shape(placement).mesh.triangles.len();
    }
    starts
}

fn field_patch(model: &Model, starts: &[Start], fragment: &Fragment) -> FieldPatch {
    let next = starts.partition_point(|start| start.triangle <= fragment.triangle);
    let start = &starts[next - 1];
    let in_placement = TriangleId(fragment.triangle.0 - start.triangle.0);
    FieldPatch {
        part: model.part_of(start.placement, in_placement) as u32,
        corners: fragment.corners,
        values_mm: fragment.distances.map(|distance| distance as f32),
    }
}

/// Takes the distances that faceting explains for zero, and returns `None` if all of them are.
fn without_faceting(patch: FieldPatch, faceting_mm: f32) -> Option<FieldPatch> {
    let is_faceting = |mm: f32| mm.abs() < faceting_mm;
    let values_mm = patch
        .values_mm
        .map(|mm| if is_faceting(mm) { 0.0 } else { mm });
    (!patch.values_mm.into_iter().all(is_faceting)).then_some(FieldPatch { values_mm, ..patch })
}

/// Returns the deviation that half of the area stays within. The changes must be sorted.
fn median_by_area(changes: &[Change]) -> Option<f64> {
    let mut area_left = changes.iter().map(|change| change.area_mm2).sum::<f64>() / 2.0;
    for change in changes {
        area_left -= change.area_mm2;
        if area_left <= 0.0 {
            return Some(change.deviation_mm);
        }
    }
    None
}
