//! Whether the triangles are the solid that will be printed: objects that enclose nothing, and geometry
//! that the triangles do not show.

use crate::check::{Check, CheckContext, Finding, Group, Kind, MeshDefect, Outcome, Totals};
use crate::mesh::Shell;
use crate::model::Model;

pub const CHECK: Check = Check {
    group: Group::Topology,
    kinds: &[Kind::NoVolume, Kind::UnappliedGeometry],
    settings: &[],
    run,
};

/// Shells cancel out if what is left of their volume is only the rounding of a sum.
const CANCELLED: f64 = 1e-12;

fn run(&CheckContext { model, .. }: &CheckContext, _: &mut Totals) -> Outcome {
    Outcome::found([flat_objects(model), unapplied(model)])
}

fn flat_objects(model: &Model) -> Option<Finding> {
    let is_empty_inside = model.per_shape(|shape| {
        let shells = shape.shells();
        let all_volumes: f64 = shells.list.iter().map(|shell| shell.volume.abs()).sum();
        shells.volume().abs() <= CANCELLED * all_volumes
            || !shells.list.iter().any(Shell::has_volume)
    });
    let mut is_flat = vec![true; model.scene.objects.len()];
    for (index, &is_empty_inside) in is_empty_inside.iter() {
        let is_squashed = model.placements[index].inverse().is_none();
        is_flat[model.object_of(index)] &=
            model.shape(index).edges().is_closed() && (is_empty_inside || is_squashed);
    }
    // Loose points or lines beside a solid are no object that anyone meant to print.
    let with_triangles = model
        .counted()
        .map(|(index, _)| index)
        .filter(|&index| !model.shape(index).mesh.triangles.is_empty());
    let first_parts =
        with_triangles.filter(|&index| std::mem::take(&mut is_flat[model.object_of(index)]));
    let defects =
        first_parts.map(|index| (index, MeshDefect::of_bounds(model.shape(index).bounds(), 1)));
    Finding::of_single_defects(model, Kind::NoVolume, defects)
}

fn unapplied(model: &Model) -> Option<Finding> {
    let scene = &model.scene;
    let defect = |index: usize, detail: String| {
        (
            index,
            MeshDefect::of_bounds(model.shape(index).bounds(), 1).with_detail(detail),
        )
    };

    let (first, _) = model.counted().next()?;
    let features = scene
        .unapplied
        .iter()
        .map(|what| defect(first, what.clone()));
    Finding::of_single_defects(model, Kind::UnappliedGeometry, features)
}
