//! Measures the walls of each placement, for the check of thin walls and for the thickness map.
//! The method is in [`crate::thickness`]; this chooses the space that it works in.

use crate::base::{Progress, Result, limits};
use crate::mesh::{Mesh, flip_if};
use crate::model::{FieldPatch, Model, PerPlacement, Placement, ScalarField};
use crate::shape::Shape;
use crate::thickness::{
    CONTACT_MM, OtherMaterial, Patch, Patches, Probe, Surroundings, thin_patches,
};
use glam::DMat3;
use std::sync::Arc;

/// Two faces are a contact, and not the sides of a wall, if they are closer than both this fraction
/// of the largest thickness sought and this fraction of the mesh's diagonal.
const CONTACT_FRACTION_OF_THICKNESS: f64 = 1e-3;
const CONTACT_FRACTION_OF_DIAGONAL: f64 = 1e-4;

/// The thin patches of one placement, in a space where a unit is `mm_per_unit` long in every direction.
pub(super) struct Measured {
    /// The patches, in one run for each parallel task that found them. That saves copying them into one list.
    pub patches: Vec<Patches>,
    /// The placement's mesh in that space.
    pub mesh: Arc<Mesh>,
    pub mm_per_unit: f64,
    /// The transform from that space to the space of the mesh as it is stored.
    pub to_mesh: DMat3,
}

/// Finds the walls under `max_thickness_mm` and hands them to `finish`, once for all the
/// placements that have the same scale and surroundings.
pub(super) fn measure<T: Send>(
    model: &Model,
    max_thickness_mm: f64,
    progress: &Progress,
    finish: impl Fn(usize, Measured) -> T + Sync,
) -> PerPlacement<T> {
    model.build_bvhs();
    model.once_per(
        |index, placement| (placement.scale_class, Surroundings::of(model, index).key()),
        |index| finish(index, measure_one(model, index, max_thickness_mm, progress)),
    )
}

fn measure_one(
    model: &Model,
    index: usize,
    max_thickness_mm: f64,
    progress: &Progress,
) -> Measured {
    let placement = &model.placements[index];
    let stored: &Shape = model.shape(index);
    let stretched;
    let (shape, mm_per_unit, to_mesh) = if let Some(scale) = placement.uniform_scale() {
        (stored, scale, DMat3::IDENTITY)
    } else if let Some(inverse) = placement.inverse() {
        // An uneven scale changes which way is straight through a wall, so it is applied first.
        stretched = Shape::of_mesh(stretched_mesh(&stored.mesh, placement));
        (&stretched, 1.0, inverse.matrix3)
    } else {
        log::debug!("placement {index} is squashed flat, so its walls are not measured");
        return Measured {
            patches: Vec::new(),
            mesh: stored.mesh.clone(),
            mm_per_unit: 1.0,
            to_mesh: DMat3::IDENTITY,
        };
    };

    let max_thickness = max_thickness_mm / mm_per_unit;
    let min_depth = (max_thickness * CONTACT_FRACTION_OF_THICKNESS)
        .min(shape.bounds().diagonal() * CONTACT_FRACTION_OF_DIAGONAL);
    let surroundings = Surroundings::of(model, index);
    let new_probe = || Probe {
        min_depth,
        max_depth: max_thickness,
        contact_gap: CONTACT_MM / mm_per_unit,
        to_mesh,
        other_material: OtherMaterial::new(&surroundings).into(),
    };
    Measured {
        patches: thin_patches(shape, new_probe, progress),
        mesh: shape.mesh.clone(),
        mm_per_unit,
        to_mesh,
    }
}

/// Returns the mesh as the placement scales and turns it, still facing outward.
fn stretched_mesh(mesh: &Mesh, placement: &Placement) -> Mesh {
    let linear = placement.transform.matrix3;
    let is_mirrored = placement.is_mirrored();
    let positions = mesh.positions.iter().map(|&position| linear * position);
    let triangles = mesh
        .triangles
        .iter()
        .map(|&triangle| flip_if(triangle, is_mirrored));
    Mesh::from_ids(positions.collect(), triangles.collect())
}

/// Returns the wall thickness in mm, wherever it is under `max_thickness_mm`.
pub fn thickness_map(
    model: &Model,
    max_thickness_mm: f64,
    progress: &Progress,
) -> Result<ScalarField> {
    progress.begin("Measuring walls")?;
    let found = measure(model, max_thickness_mm, progress, |_, measured| measured);
    progress.check()?;
    let runs = found.iter().flat_map(|(_, measured)| &measured.patches);
    limits::MAP_PATCHES.check(runs.map(Patches::len).sum::<usize>())?;

    let placed = found.iter().flat_map(|(index, measured)| {
        let patches = measured
            .patches
            .iter()
            .flat_map(|run| run.iter(&measured.mesh));
        patches.map(move |patch| placed_patch(model, index, measured, patch))
    });
    Ok(placed.collect())
}

fn placed_patch(model: &Model, index: usize, measured: &Measured, patch: Patch) -> FieldPatch {
    let placement = &model.placements[index];
    FieldPatch {
        part: model.part_of(index, patch.triangle) as u32,
        corners: patch
            .corners
            .map(|corner| placement.to_world(measured.to_mesh * corner)),
        values_mm: patch
            .depths
            .map(|depth| (depth * measured.mm_per_unit) as f32),
    }
}
