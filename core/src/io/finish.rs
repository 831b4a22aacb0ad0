//! The last step of reading any format: enforcing the limits, triangulating concave polygons, and dropping what is
//! empty or not finite.

use crate::base::{CHUNK_LEN, Classes, Error, Result, invalid, limits, readable};
use crate::geometry::PoseKey;
use crate::mesh::{TriangleCopy, retriangulate_concave};
use crate::scene::{Geometry, Instance, Provenance, Role, Scene, stretch_key};
use glam::DVec3;
use rayon::prelude::*;
use std::sync::Arc;

/// Cleans up a scene as a reader made it, or returns why it cannot be used.
pub(super) fn finish(mut scene: Scene) -> Result<Scene> {
    let as_read = Counts::of(&scene);
    limits::TRIANGLES.check(as_read.triangles)?;
    limits::VERTICES.check(as_read.vertices)?;

    let dropped_triangles = clean_geometries(&mut scene)?;
    limits::PLACED_TRIANGLES.check(placed_triangles(&scene))?;
    check_transforms(&scene)?;
    if !has_printed_triangles(&scene) {
        return Err(Error::NotAMesh(why_no_triangles(&scene, dropped_triangles)));
    }
    limits::POSED_TRIANGLES.check(posed_triangles(&scene))?;

    drop_empty_parts(&mut scene);
    note_unplaced_geometries(&mut scene);
    Ok(scene)
}

/// How much a scene's geometries hold together, however often each is placed.
#[derive(Default)]
struct Counts {
    vertices: usize,
    triangles: usize,
    lines: usize,
}

impl Counts {
    fn of(scene: &Scene) -> Self {
        let mut counts = Self::default();
        for geometry in &scene.geometries {
            counts.vertices += geometry.mesh.positions.len();
            counts.triangles += geometry.mesh.triangles.len();
            counts.lines += geometry.mesh.lines.len();
        }
        counts
    }
}

/// Drops what is not finite, and triangulates concave polygons properly. Returns the number of dropped triangles.
fn clean_geometries(scene: &mut Scene) -> Result<usize> {
    let mut dropped_vertices = 0;
    let mut dropped_triangles = 0;
    for geometry in &mut scene.geometries {
        let vertices_before = geometry.mesh.positions.len();
        let triangles_before = geometry.mesh.triangles.len();
        drop_non_finite(geometry);
        dropped_vertices += vertices_before - geometry.mesh.positions.len();
        dropped_triangles += triangles_before - geometry.mesh.triangles.len();
        if !geometry.attributes.polygons.is_empty() {
            retriangulate_concave(
                Arc::make_mut(&mut geometry.mesh),
                Arc::make_mut(&mut geometry.attributes),
            )?;
        }
    }
    if dropped_vertices > 0 {
        let vertices = readable::counted(dropped_vertices, "vertex");
        let triangles = readable::counted(dropped_triangles, "triangle");
        scene.recovered(format!(
            "Dropped {vertices} and {triangles} with a coordinate that is not a finite number."
        ));
    }
    Ok(dropped_triangles)
}

/// Drops each vertex that is not finite, and the triangles that use it.
fn drop_non_finite(geometry: &mut Geometry) {
    let mesh = &geometry.mesh;
    let positions = mesh.positions.par_iter().with_min_len(CHUNK_LEN);
    if positions.all(limits::is_finite) {
        return;
    }
    let is_finite: Vec<bool> = mesh.positions.iter().map(limits::is_finite).collect();
    let mut kept = Vec::new();
    for id in mesh.triangle_ids() {
        let vertices = mesh.triangles[id];
        if vertices.iter().all(|&vertex| is_finite[vertex]) {
            kept.push(TriangleCopy::plain(id));
        }
    }
    *geometry = geometry.with_triangles(&kept);
    Arc::make_mut(&mut geometry.mesh).retain_vertices(&is_finite);
    // From here on, the triangles that were kept count as the ones that were read.
    geometry.provenance = Provenance::default();
}

fn triangle_count(scene: &Scene, instance: &Instance) -> usize {
    scene.geometries[instance.geometry].mesh.triangles.len()
}

/// Returns the number of triangles when each instance counts in full.
fn placed_triangles(scene: &Scene) -> usize {
    scene
        .instances
        .iter()
        .map(|instance| triangle_count(scene, instance))
        .sum()
}

/// Returns the number of triangles that the checks work on. Instances that differ only by a move or a turn about the
/// up axis count once.
fn posed_triangles(scene: &Scene) -> usize {
    let linear = |instance: &Instance| scene.up.to_z_up() * instance.transform.matrix3;
    let scale_key = |instance: &Instance| (instance.geometry, stretch_key(linear(instance)));
    let scale_classes = Classes::by_key(scene.instances.iter().map(scale_key));
    // The bed is not known yet, so every instance is taken to stand on it.
    let poses = scene
        .instances
        .iter()
        .zip(scale_classes.of_item)
        .map(|(instance, scale_class)| PoseKey::new(scale_class, linear(instance), 0.0));
    Classes::by_key(poses)
        .firsts
        .iter()
        .map(|&first| triangle_count(scene, &scene.instances[first]))
        .sum()
}

fn check_transforms(scene: &Scene) -> Result<()> {
    for instance in &scene.instances {
        let columns = instance.transform.to_cols_array_2d().map(DVec3::from);
        if !columns.iter().all(limits::is_finite) {
            return Err(invalid!(
                "the transform of object {} is not finite",
                instance.object + 1
            ));
        }
    }
    Ok(())
}

fn has_printed_triangles(scene: &Scene) -> bool {
    scene
        .instances
        .iter()
        .any(|instance| instance.role == Role::Printed && triangle_count(scene, instance) > 0)
}

/// Tells the user why a file has nothing to print, and what to do about it.
fn why_no_triangles(scene: &Scene, dropped_triangles: usize) -> String {
    let counts = Counts::of(scene);
    if let Some(what) = scene.unapplied.first() {
        format!(
            "the file has no triangles: its geometry is {what}, which Meshloupe cannot build. Export it as a plain mesh"
        )
    } else if dropped_triangles > 0 {
        "the file has no triangles whose corners are all finite numbers".into()
    } else if counts.triangles > 0 {
        "the file holds meshes, but places no part to print. Add one to the build and save again"
            .into()
    } else if counts.lines > 0 {
        "the file has only lines, and no triangles. Export surfaces or solids".into()
    } else if counts.vertices > 0 {
        format!(
            "this is a point cloud: {} and no triangles. Build a surface from it first, for example in MeshLab; or the save has not finished",
            readable::counted(counts.vertices, "point")
        )
    } else {
        "the file has no triangles: the model was empty when it was exported".into()
    }
}

fn drop_empty_parts(scene: &mut Scene) {
    let count_before = scene.instances.len();
    let geometries = &scene.geometries;
    scene
        .instances
        .retain(|instance| !geometries[instance.geometry].mesh.positions.is_empty());
    let dropped = count_before - scene.instances.len();
    if dropped > 0 {
        scene.ignored(format!(
            "Left out {} with no geometry.",
            readable::counted(dropped, "part")
        ));
    }
}

fn note_unplaced_geometries(scene: &mut Scene) {
    let unplaced = scene.unbuilt_geometries().len();
    if unplaced > 0 {
        scene.ignored(format!(
            "Not shown or counted: {} that the file holds but does not place.",
            readable::counted(unplaced, "mesh")
        ));
    }
}
