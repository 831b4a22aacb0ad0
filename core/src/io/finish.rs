//! What every reader's result goes through: the limits, and geometry that is not finite.

use crate::base::{CHUNK_LEN, Classes, Error, Result, invalid, limits, readable};
use crate::mesh::{Mesh, TriangleCopy, retriangulate_concave};
use crate::scene::{Geometry, Instance, Provenance, Role, Scene, stretch_key};
use glam::DVec3;
use rayon::prelude::*;
use std::sync::Arc;

pub(super) fn finish(mut scene: Scene) -> Result<Scene> {
    limits::TRIANGLES.check(
        scene
            .geometries
            .iter()
            .map(|geometry| geometry.mesh.triangles.len())
            .sum::<usize>(),
    )?;
    limits::VERTICES.check(
        scene
            .geometries
            .iter()
            .map(|geometry| geometry.mesh.positions.len())
            .sum::<usize>(),
    )?;
    let (mut vertices, mut triangles) = (0, 0);
    for geometry in &mut scene.geometries {
        let before = (geometry.mesh.positions.len(), geometry.mesh.triangles.len());
        drop_non_finite(geometry);
        vertices += before.0 - geometry.mesh.positions.len();
        triangles += before.1 - geometry.mesh.triangles.len();
        if !geometry.attributes.polygons.is_empty() {
            retriangulate_concave(
                Arc::make_mut(&mut geometry.mesh),
                Arc::make_mut(&mut geometry.attributes),
            )?;
        }
    }
    if vertices > 0 {
        let (vertices, triangles) = (
            readable::counted(vertices, "vertex"),
            readable::counted(triangles, "triangle"),
        );
        scene.recovered(format!(
            "Dropped {vertices} and {triangles} with a coordinate that is not a finite number."
        ));
    }
    let triangles_of = |geometry: usize| scene.geometries[geometry].mesh.triangles.len();
    limits::PLACED_TRIANGLES.check(
        scene
            .instances
            .iter()
            .map(|instance| triangles_of(instance.geometry))
            .sum::<usize>(),
    )?;
    if let Some(instance) = scene.instances.iter().find(|instance| {
        !instance
            .transform
            .to_cols_array_2d()
            .map(DVec3::from)
            .iter()
            .all(limits::is_finite)
    }) {
        return Err(invalid!(
            "the transform of object {} is not finite",
            instance.object + 1
        ));
    }
    if !scene
        .instances
        .iter()
        .any(|instance| instance.role == Role::Printed && triangles_of(instance.geometry) > 0)
    {
        return Err(no_triangles(&scene, triangles));
    }
    limits::POSED_TRIANGLES.check(posed_triangles(&scene))?;
    drop_empty_parts(&mut scene);
    let unbuilt = scene.unbuilt_geometries().len();
    if unbuilt > 0 {
        scene.ignored(format!(
            "Not shown or counted: {} that the file holds but does not place.",
            readable::counted(unbuilt, "mesh")
        ));
    }
    Ok(scene)
}

/// The triangles that the checks work on. Instances that differ only by a move or a turn about the up
/// axis count once.
fn posed_triangles(scene: &Scene) -> usize {
    let pose = |instance: &Instance| {
        let linear = scene.up.to_z_up() * instance.transform.matrix3;
        (
            instance.geometry,
            stretch_key(linear),
            (linear.row(2).normalize_or_zero() * 1e7)
                .round()
                .as_i64vec3(),
        )
    };
    let firsts = Classes::by_key(scene.instances.iter().map(pose)).firsts;
    firsts
        .iter()
        .map(|&first| {
            scene.geometries[scene.instances[first].geometry]
                .mesh
                .triangles
                .len()
        })
        .sum()
}

fn drop_empty_parts(scene: &mut Scene) {
    let (before, geometries) = (scene.instances.len(), &scene.geometries);
    let is_empty = |mesh: &Mesh| mesh.positions.is_empty();
    scene
        .instances
        .retain(|instance| !is_empty(&geometries[instance.geometry].mesh));
    let dropped = before - scene.instances.len();
    if dropped > 0 {
        scene.ignored(format!(
            "Left out {} with no geometry.",
            readable::counted(dropped, "part")
        ));
    }
}

fn drop_non_finite(geometry: &mut Geometry) {
    if geometry
        .mesh
        .positions
        .par_iter()
        .with_min_len(CHUNK_LEN)
        .all(limits::is_finite)
    {
        return;
    }
    let finite: Vec<bool> = geometry
        .mesh
        .positions
        .iter()
        .map(limits::is_finite)
        .collect();
    let is_whole = |&id: &u32| {
        geometry.mesh.triangles[id as usize]
            .iter()
            .all(|&vertex| finite[vertex as usize])
    };
    *geometry = geometry.with_triangles(
        &geometry
            .mesh
            .triangle_ids()
            .filter(is_whole)
            .map(TriangleCopy::plain)
            .collect::<Vec<_>>(),
    );
    Arc::make_mut(&mut geometry.mesh).retain_vertices(&finite);
    // Triangles are counted among those that were read.
    geometry.provenance = Provenance::default();
}

fn no_triangles(scene: &Scene, dropped: usize) -> Error {
    let holds = |count: fn(&Geometry) -> usize| scene.geometries.iter().map(count).sum::<usize>();
    let points = holds(|geometry| geometry.mesh.positions.len());
    Error::NotAMesh(match scene.unapplied.first() {
        Some(what) => format!(
            "the file has no triangles: its geometry is {what}, which Meshloupe cannot build. Export it as a plain mesh"
        ),
        None if dropped > 0 => "the file has no triangles whose corners are all finite numbers".into(),
        None if holds(|geometry| geometry.mesh.triangles.len()) > 0 => {
            "the file holds meshes, but places no part to print. Add one to the build and save again".into()
        }
        None if holds(|geometry| geometry.mesh.lines.len()) > 0 => {
            "the file has only lines, and no triangles. Export surfaces or solids".into()
        }
        None if points > 0 => format!(
            "this is a point cloud: {} and no triangles. Build a surface from it first, for example in MeshLab; or the save has not finished",
            readable::counted(points, "point")
        ),
        None => "the file has no triangles: the model was empty when it was exported".into(),
    })
}
