//! Merging vertices.

use super::step::map_with_progress;
use crate::base::{Classes, Progress, Result, limits, readable};
use crate::geometry::max_stretch;
use crate::mesh::{EdgeTable, Mesh, Welded, weld_exact, weld_within};
use crate::scene::{Geometry, Indexing, Instance, Options, Scene, stretch_key};
use glam::DMat3;
use std::str::FromStr;
use std::sync::Arc;

/// Which vertices become one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Weld {
    /// Welds exactly in formats that split vertices, and not at all in those that store topology.
    #[default]
    Auto,
    /// Keeps the vertices as the file lists them.
    None,
    /// Merges vertices at equal positions.
    Exact,
    /// Merges vertices within a distance in mm, as placed.
    Within(f64),
}

impl Weld {
    /// Returns the weld for a tolerance, where zero means exact.
    pub fn from_mm(tolerance: f64) -> Self {
        if tolerance > 0.0 {
            Self::Within(tolerance)
        } else {
            Self::Exact
        }
    }
}

pub(super) fn apply(
    scene: Arc<Scene>,
    weld: Weld,
    boundary_only: bool,
    options: Options,
    progress: &Progress,
) -> Result<Scene> {
    progress.begin("Welding")?;
    let is_exact_by_default = scene.indexing != Indexing::Topology;
    let scene = if weld == Weld::None {
        scene
    } else {
        scene.with_default_weld()
    };
    let mut scene = Arc::unwrap_or_clone(scene);
    match weld {
        Weld::None if scene.indexing == Indexing::MergedOnReading => unweld(&mut scene, progress)?,
        Weld::Exact if !is_exact_by_default => {
            scene.geometries = map_with_progress(&scene.geometries, progress, |geometry| {
                let eligible = eligible_vertices(geometry, boundary_only);
                Ok(with_weld(
                    geometry,
                    weld_exact(&geometry.mesh, eligible.as_deref()),
                ))
            })?;
        }
        Weld::Within(tolerance) => {
            let scales = match scene.project {
                Some(_) => largest_scales(&scene, options),
                None => separate_by_scale(&mut scene, options),
            };
            let scaled: Vec<_> = scene.geometries.iter().zip(scales).collect();
            scene.geometries = map_with_progress(&scaled, progress, |&(geometry, scale)| {
                let Some(scale) = scale else {
                    return Ok(geometry.clone());
                };
                let eligible = eligible_vertices(geometry, boundary_only);
                Ok(with_weld(
                    geometry,
                    weld_within(&geometry.mesh, tolerance, scale, eligible.as_deref()),
                ))
            })?;
        }
        Weld::Auto | Weld::None | Weld::Exact => {}
    }
    scene.indexing = Indexing::Topology;
    Ok(scene)
}

/// Gives every corner a vertex to itself again, as the file had it before reading merged them.
fn unweld(scene: &mut Scene, progress: &Progress) -> Result<()> {
    let corners = scene
        .geometries
        .iter()
        .map(|geometry| 3 * geometry.mesh.triangles.len());
    limits::VERTICES.check(corners.sum::<usize>())?;
    scene.geometries = map_with_progress(&scene.geometries, progress, |geometry| {
        let mesh = Arc::new(geometry.mesh.unshared());
        Ok(Geometry {
            mesh,
            ..geometry.clone()
        })
    })?;
    Ok(())
}

/// Returns which vertices may be merged, or `None` if all may.
fn eligible_vertices(geometry: &Geometry, boundary_only: bool) -> Option<Vec<bool>> {
    boundary_only.then(|| boundary_vertices(&geometry.mesh))
}

/// Applies the result of a weld, which is `None` if nothing was merged.
fn with_weld(geometry: &Geometry, welded: Option<Welded>) -> Geometry {
    match welded {
        Some(welded) => geometry.with_vertices(welded),
        None => geometry.clone(),
    }
}

/// Copies a geometry for each further size that it is placed at, since a tolerance is in mm as placed. Returns each
/// geometry's scale, or `None` if nothing places it.
fn separate_by_scale(scene: &mut Scene, options: Options) -> Vec<Option<DMat3>> {
    let world_from_file = options.world_from_file(scene).matrix3;
    let scale = |instance: &Instance| world_from_file * instance.transform.matrix3;
    let classes = Classes::by_key(
        scene
            .instances
            .iter()
            .map(|instance| (instance.geometry, stretch_key(scale(instance)))),
    );
    let mut scales = vec![None; scene.geometries.len()];
    let mut geometry_of_class = Vec::new();
    for first in classes.firsts {
        let instance = &scene.instances[first];
        let mut geometry = instance.geometry;
        if scales[geometry].is_some() {
            scene.geometries.push(scene.geometries[geometry].clone());
            scales.push(None);
            geometry = scales.len() - 1;
        }
        scales[geometry] = Some(scale(instance));
        geometry_of_class.push(geometry);
    }
    for (instance, class) in scene.instances.iter_mut().zip(classes.of_item) {
        instance.geometry = geometry_of_class[class];
    }
    scales
}

/// Returns the scale at which to weld each geometry of a slicer's project, or `None` if nothing places it. A project
/// stores one mesh for all of a geometry's sizes, so that mesh is welded at the largest, where a vertex moves farthest.
fn largest_scales(scene: &Scene, options: Options) -> Vec<Option<DMat3>> {
    let world_from_file = options.world_from_file(scene).matrix3;
    let mut scales: Vec<Option<DMat3>> = vec![None; scene.geometries.len()];
    for instance in &scene.instances {
        let scale = world_from_file * instance.transform.matrix3;
        scales[instance.geometry] = match scales[instance.geometry] {
            Some(earlier) if stretch_key(earlier) != stretch_key(scale) => {
                Some(DMat3::IDENTITY * max_stretch(earlier).max(max_stretch(scale)))
            }
            _ => Some(scale),
        };
    }
    scales
}

fn boundary_vertices(mesh: &Mesh) -> Vec<bool> {
    let mut is_on_boundary = vec![false; mesh.positions.len()];
    for vertex in EdgeTable::new(mesh)
        .boundary()
        .flat_map(|corner| mesh.edge(corner))
    {
        is_on_boundary[vertex] = true;
    }
    is_on_boundary
}

impl FromStr for Weld {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "none" => Ok(Self::None),
            "exact" => Ok(Self::Exact),
            number => match number.parse::<f64>() {
                Ok(mm) if mm >= 0.0 && mm.is_finite() => Ok(Self::from_mm(mm)),
                _ => Err("expected auto, none, exact, or a distance in mm such as 0.01".into()),
            },
        }
    }
}

impl std::fmt::Display for Weld {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Auto => formatter.write_str("auto"),
            Self::None => formatter.write_str("none"),
            Self::Exact => formatter.write_str("exact"),
            Self::Within(mm) => formatter.write_str(&readable::length(*mm)),
        }
    }
}
