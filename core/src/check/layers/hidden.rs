//! Material that is drawn and that slicers fill over or disagree about: shells within shells, and folds.

use super::feature::{CONTACT_MM, FEATURE_MM, Feature, LayerContext, Mark, extent_of, layers_of};
use super::linking::cluster;
use crate::base::readable;
use crate::check::{Kind, MeshDefect, MeshDefects};
use crate::geometry::{Bounds, Region, triangle};
use crate::mesh::Shell;
use crate::model::Model;
use glam::DVec3;
use rayon::prelude::*;

/// A shell is hidden if there is material just outside this many of its faces, and outside its extremes.
const TRIED_FACES: usize = 32;

pub fn folds(study: &LayerContext) -> Vec<Feature> {
    let folds = study.stack.map_slabs(study.progress, |_, layer, _| {
        let mut pieces = if layer.folds.is_empty() {
            Vec::new()
        } else {
            layer.folds.pieces()
        };
        pieces.retain(|piece| piece.hydraulic_diameter() > 2.0 * study.line_mm());
        pieces
    });
    let feature = |group: Vec<(usize, &Region)>| {
        let marks: Vec<Mark> = group
            .iter()
            .map(|&(slab, region)| study.mark(slab, region.clone()))
            .collect();
        let height = study.height_of(layers_of(&marks).len());
        let detail = format!(
            "a fold that is inside out, {} tall",
            readable::length(height)
        );
        (height >= FEATURE_MM && extent_of(&marks) >= FEATURE_MM)
            .then(|| Feature::new(Kind::HiddenShells, marks, detail))
    };
    cluster(&folds, study.line_mm(), |slab, item| {
        folds[slab][item].edges()
    })
    .into_iter()
    .filter_map(feature)
    .collect()
}

/// Outward shells that lie wholly in other material of their own mesh. One in a cavity is a loose part.
pub fn shells_within_shells(model: &Model, index: usize) -> MeshDefects {
    let (shape, placement) = (model.shape(index), &model.placements[index]);
    let shells = &shape.shells().list;
    let mm_per_unit = placement.transform.matrix3.determinant().abs().cbrt();
    let outward = || shells.iter().filter(|shell| shell.volume > 0.0);
    let room = outward()
        .map(|shell| shell.bounds)
        .collect::<Bounds>()
        .grown(-CONTACT_MM / mm_per_unit);
    let is_candidate = |shell: &Shell| {
        let is_solid = shell.closed && shell.volume > 0.0 && shell.has_volume();
        is_solid && room.contains(&shell.bounds) && shell.volume.cbrt() * mm_per_unit >= FEATURE_MM
    };
    let largest = outward().map(|shell| shell.volume).fold(0.0, f64::max);
    let candidates: Vec<u32> = (0..)
        .zip(shells)
        .filter(|(_, shell)| shell.volume < largest && is_candidate(shell))
        .map(|(id, _)| id)
        .collect();
    let is_hidden = |triangles: &Vec<u32>| {
        let corners = |id: &u32| shape.mesh.points(*id);
        let extreme = |axis: DVec3| {
            triangles
                .iter()
                .flat_map(corners)
                .max_by(|a, b| a.dot(axis).total_cmp(&b.dot(axis)))
                .map(|point| (point, axis))
        };
        let faces = triangles
            .iter()
            .step_by(triangles.len().div_ceil(TRIED_FACES))
            .map(corners);
        let extremes = DVec3::AXES
            .into_iter()
            .flat_map(|axis| [axis, -axis])
            .filter_map(extreme);
        let mut tried = faces
            .map(|face| (triangle::centroid(face), triangle::normal(face)))
            .chain(extremes);
        tried.all(|(point, outward)| shape.contains(point + outward * CONTACT_MM / mm_per_unit))
    };
    let hidden: Vec<_> = shape
        .shells()
        .triangles_of(&candidates)
        .into_par_iter()
        .filter(is_hidden)
        .collect();
    let defect = |triangles: Vec<u32>| {
        let shell = &shells[shape.shells().of_triangle[triangles[0] as usize] as usize];
        let detail = format!(
            "a shell of {} inside another",
            readable::volume(shell.volume * mm_per_unit.powi(3))
        );
        MeshDefect::of_triangles(&shape.mesh, triangles)
            .counting(1)
            .with_detail(detail)
    };
    hidden.into_iter().map(defect).collect()
}
