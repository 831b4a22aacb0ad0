//! Whether the triangles are the solid that will be printed. They are not that solid if an object encloses nothing, or
//! if the file has features that the triangles do not show.

use crate::check::{Check, CheckContext, Finding, Group, Kind, MeshDefect, Outcome, Totals};
use crate::mesh::Shell;
use crate::model::Model;
use crate::shape::Shape;

pub const CHECK: Check = Check {
    group: Group::Topology,
    kinds: &[Kind::NoVolume, Kind::UnappliedGeometry],
    settings: &[],
    run,
};

/// Shells cancel out if no more than this fraction of their volume is left, which is only the
/// rounding of a sum.
const CANCELLED_FRACTION: f64 = 1e-12;

fn run(context: &CheckContext, _: &mut Totals) -> Outcome {
    let model = context.model;
    Outcome::found([flat_objects(model), unapplied_features(model)])
}

/// Finds the objects whose parts are all closed and enclose nothing.
fn flat_objects(model: &Model) -> Option<Finding> {
    let mut is_flat = vec![true; model.scene.objects.len()];
    for (index, &is_empty) in model.per_shape(encloses_nothing).iter() {
        let is_closed = model.shape(index).edges().is_closed();
        let is_squashed = model.placements[index].inverse().is_none();
        is_flat[model.object_of(index)] &= is_closed && (is_empty || is_squashed);
    }
    let mut defects = Vec::new();
    for (index, _) in model.counted() {
        let object = model.object_of(index);
        // Loose points or lines beside a solid are no object that anyone meant to print.
        let has_triangles = !model.shape(index).mesh.triangles.is_empty();
        if has_triangles && is_flat[object] {
            defects.push((index, whole_mesh(model, index)));
            // An object is reported once, at its first part.
            is_flat[object] = false;
        }
    }
    Finding::of_single_defects(model, Kind::NoVolume, defects)
}

/// Returns whether no shell has a volume, or the shells' volumes cancel out.
fn encloses_nothing(shape: &Shape) -> bool {
    let shells = shape.shells();
    let unsigned_volume: f64 = shells.list.iter().map(|shell| shell.volume.abs()).sum();
    shells.volume().abs() <= CANCELLED_FRACTION * unsigned_volume
        || !shells.list.iter().any(Shell::has_volume)
}

/// Reports what the reader could not apply. That has no position, so it is put on the first part.
fn unapplied_features(model: &Model) -> Option<Finding> {
    let (first, _) = model.counted().next()?;
    let features = model.scene.unapplied.iter();
    let defects = features.map(|what| (first, whole_mesh(model, first).with_detail(what.clone())));
    Finding::of_single_defects(model, Kind::UnappliedGeometry, defects)
}

fn whole_mesh(model: &Model, index: usize) -> MeshDefect {
    MeshDefect::of_bounds(model.shape(index).bounds(), 1)
}
