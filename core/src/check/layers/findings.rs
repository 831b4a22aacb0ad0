//! Turns the features that the layers show into findings, which are placed on the meshes.

use super::feature::Feature;
use super::hidden;
use super::sliced::SlicedClass;
use crate::check::{DefectMarks, Finding, Kind, MeshDefect, MeshDefects};
use crate::mesh::TriangleId;
use crate::model::Model;
use crate::slice::LayerHeights;
use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A feature is drawn with about this many outline edges at most. Past that, only some of its marks are drawn.
const MAX_DRAWN_EDGES: usize = 4000;
/// A feature can belong only to a part whose box is within this distance of it, in mm.
const NEAR_PART_MM: f64 = 1.0;

/// The defects of one kind on one part. They hold for every object of a class.
struct PartDefects {
    kind: Kind,
    /// The part's index among its object's printed parts.
    slot: usize,
    defects: MeshDefects,
}

/// The triangle of an object that is nearest to some point.
#[derive(Clone, Copy)]
struct NearestTriangle {
    /// Its part's index among the object's printed parts.
    slot: usize,
    triangle: TriangleId,
    distance_mm: f64,
}

/// Returns one finding for each of the `kinds` that was found, in that order.
pub fn findings_of(model: &Model, classes: &[SlicedClass], kinds: &[Kind]) -> Vec<Finding> {
    let defects_by_class: Vec<Vec<PartDefects>> = classes
        .par_iter()
        .map(|class| defects_of(model, class))
        .collect();
    // Hidden shells are found in the meshes, since the layers unite them with what surrounds them.
    let hidden_shells = model.once_per(
        |_, placement| placement.scale_class,
        |index| hidden::shells_within_shells(model, index),
    );

    let mut findings = Vec::new();
    for &kind in kinds {
        let mut placed: Vec<(usize, &MeshDefects)> = Vec::new();
        if kind == Kind::HiddenShells {
            placed.extend(hidden_shells.iter());
        }
        for (class, defects) in classes.iter().zip(&defects_by_class) {
            for part in defects.iter().filter(|part| part.kind == kind) {
                for member in &class.members {
                    placed.push((member.parts[part.slot], &part.defects));
                }
            }
        }
        findings.extend(Finding::gather(model, kind, placed.into_iter()));
    }
    findings
}

/// Groups a class's features by their kind, and by the part that they are nearest to.
fn defects_of(model: &Model, class: &SlicedClass) -> Vec<PartDefects> {
    let mut grouped: BTreeMap<(Kind, usize), Vec<MeshDefect>> = BTreeMap::new();
    for feature in &class.features {
        let (slot, defect) = defect_of(model, class, feature);
        grouped
            .entry((feature.kind, slot))
            .or_default()
            .push(defect);
    }
    grouped
        .into_iter()
        .map(|((kind, slot), defects)| PartDefects {
            kind,
            slot,
            defects: defects.into_iter().collect(),
        })
        .collect()
}

/// Returns the slot of the part nearest to a feature, and the feature as a defect in that part's space.
fn defect_of(model: &Model, class: &SlicedClass, feature: &Feature) -> (usize, MeshDefect) {
    let member = &class.members[0];
    let heights = &class.stack.heights;
    let pin = feature.point.unwrap_or(feature.bounds(heights).centre());
    let pin = member.world_from_stack.transform_point3(pin);
    let nearest = (0..member.parts.len())
        .filter_map(|slot| nearest_triangle(model, &member.parts, slot, pin))
        .min_by(|a, b| a.distance_mm.total_cmp(&b.distance_mm));
    let slot = nearest.map_or(0, |nearest| nearest.slot);
    let part = member.parts[slot];

    let mesh_from_stack = model.placements[part].transform.inverse() * member.world_from_stack;
    let mut defect = MeshDefect::new(
        &model.shape(part).mesh,
        drawing_of(feature, mesh_from_stack, heights),
        1,
        nearest.map(|nearest| nearest.triangle),
    );
    if let Some(&point) = defect.marks.points.first() {
        defect.point = point;
    }
    defect.layers = Some(feature.layers()).filter(|layers| !layers.is_empty());
    defect.thickness_mm = feature.thickness_mm;
    defect.severity = feature.severity;
    defect.volume_mm3 = feature.volume_mm3;
    (slot, defect.with_detail(feature.detail.clone()))
}

/// Returns the triangle of the part in `slot` that is nearest to a point of the world, unless the part is far away.
fn nearest_triangle(
    model: &Model,
    parts: &[usize],
    slot: usize,
    point: DVec3,
) -> Option<NearestTriangle> {
    let placement = &model.placements[parts[slot]];
    let is_near = placement.bounds.distance_squared(point) <= NEAR_PART_MM * NEAR_PART_MM;
    if !is_near {
        return None;
    }
    let shape = model.shape(parts[slot]);
    let in_mesh = placement.inverse()?.transform_point3(point);
    let nearest = shape.bvh().nearest(&shape.mesh, in_mesh)?;
    Some(NearestTriangle {
        slot,
        triangle: nearest.triangle,
        distance_mm: placement.to_world(nearest.point).distance(point),
    })
}

/// Returns what is drawn for a feature: its patches or else its outlines, and its pin.
fn drawing_of(feature: &Feature, mesh_from_stack: DAffine3, heights: &LayerHeights) -> DefectMarks {
    let to_mesh = |point: DVec3| mesh_from_stack.transform_point3(point);
    let mut drawing = DefectMarks::default();
    for corners in &feature.patches {
        drawing.patches.push(corners.map(to_mesh));
    }
    if let Some(point) = feature.point {
        drawing.points.push(to_mesh(point));
    }
    if !feature.patches.is_empty() || feature.is_gap_between_bodies() {
        return drawing;
    }

    let marks = &feature.marks;
    let edge_count: usize = marks.iter().map(|mark| mark.region.point_count()).sum();
    for mark in marks.iter().step_by(edge_count / MAX_DRAWN_EDGES + 1) {
        // A mark of one layer is outlined at its bottom only.
        let bottom_and_top = [mark.layers.start, mark.layers.end];
        for layer in bottom_and_top.into_iter().take(mark.layers.len()) {
            let z = heights.bottom(layer);
            for ends in mark.region.edges() {
                drawing
                    .segments
                    .push(ends.map(|end| to_mesh(end.extend(z))));
            }
        }
    }
    drawing
}
