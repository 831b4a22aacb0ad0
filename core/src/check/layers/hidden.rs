//! Material that is drawn and that slicers fill over or disagree about: shells within shells, and folds.

use super::feature::{FEATURE_MM, Feature, LayerContext, Mark, extent_of, layers_of};
use super::linking::cluster;
use crate::base::readable;
use crate::check::{Kind, MeshDefect, MeshDefects};
use crate::geometry::{Bounds, Region};
use crate::mesh::{Shell, ShellId, TriangleId};
use crate::model::Model;
use crate::shape::Shape;
use crate::thickness::CONTACT_MM;

/// Returns the folds, where a surface passes through itself and is inside out, that are large enough to matter.
pub fn folds(context: &LayerContext) -> Vec<Feature> {
    if !context.stack.slabs.iter().any(|slab| slab.has_folds) {
        return Vec::new();
    }
    let line_mm = context.line_mm();
    let folds = context.stack.map_slabs(context.progress, |_, layer, _| {
        wide_pieces(&layer.folds, line_mm)
    });
    cluster(&folds, line_mm, |slab, item| folds[slab][item].edges())
        .into_iter()
        .filter_map(|group| fold_feature(context, &group))
        .collect()
}

/// Returns the pieces of a region that are wider than one line. A strip's hydraulic diameter is twice its width.
fn wide_pieces(region: &Region, line_mm: f64) -> Vec<Region> {
    if region.is_empty() {
        return Vec::new();
    }
    let mut pieces = region.pieces();
    pieces.retain(|piece| piece.hydraulic_diameter() > 2.0 * line_mm);
    pieces
}

/// Describes one fold, given as its pieces with their slabs. Returns `None` if it is too small to matter.
fn fold_feature(context: &LayerContext, pieces: &[(usize, &Region)]) -> Option<Feature> {
    let marks: Vec<Mark> = pieces
        .iter()
        .map(|&(slab, region)| context.mark(slab, region.clone()))
        .collect();
    let height = context.height_of(&layers_of(&marks));
    let is_large = height >= FEATURE_MM && extent_of(&marks) >= FEATURE_MM;
    let detail = format!(
        "a fold that is inside out, {} tall",
        readable::length(height)
    );
    is_large.then(|| Feature::new(Kind::HiddenShells, marks, detail))
}

/// Finds the outward shells that lie wholly in other material of their mesh. One in a cavity is loose, not hidden.
pub fn shells_within_shells(model: &Model, index: usize) -> MeshDefects {
    let shape = model.shape(index);
    let mm_per_unit = model.placements[index]
        .transform
        .matrix3
        .determinant()
        .abs()
        .cbrt();
    let candidates = shells_that_may_be_hidden(shape, mm_per_unit);
    let hidden = shape.buried_shells(&candidates, Some(CONTACT_MM / mm_per_unit));
    shape
        .shells()
        .triangles_of(&hidden)
        .into_iter()
        .map(|triangles| hidden_shell_defect(shape, triangles, mm_per_unit))
        .collect()
}

/// Returns the closed outward shells that are large enough to report, and could be inside another: each is smaller than
/// the largest, and lies within the box around them all.
fn shells_that_may_be_hidden(shape: &Shape, mm_per_unit: f64) -> Vec<ShellId> {
    let shells = &shape.shells().list;
    let outward = || shells.iter().filter(|shell| shell.volume > 0.0);
    let outer_bounds: Bounds = outward().map(|shell| shell.bounds).collect();
    let interior = outer_bounds.grown(-CONTACT_MM / mm_per_unit);
    let max_volume = outward().map(|shell| shell.volume).fold(0.0, f64::max);
    let is_solid = |shell: &Shell| shell.closed && shell.volume > 0.0 && shell.has_volume();
    shape.shells_where(|shell| {
        shell.volume < max_volume
            && is_solid(shell)
            && interior.contains(&shell.bounds)
            && shell.volume.cbrt() * mm_per_unit >= FEATURE_MM
    })
}

fn hidden_shell_defect(shape: &Shape, triangles: Vec<TriangleId>, mm_per_unit: f64) -> MeshDefect {
    let shells = shape.shells();
    let shell = &shells.list[shells.of_triangle[triangles[0]]];
    let volume = readable::volume(shell.volume * mm_per_unit.powi(3));
    MeshDefect::of_triangles(&shape.mesh, triangles)
        .counting(1)
        .with_detail(format!("a shell of {volume} inside another"))
}
