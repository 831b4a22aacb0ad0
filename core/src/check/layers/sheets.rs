//! Finds standing surfaces that have no thickness, such as a cape. Level ones are found by `skins`.

use super::feature::{Feature, LayerContext, Mark, layers_of};
use super::linking::cluster;
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::{Region, Segment};
use crate::slice::{Layer, stretches_where};
use rayon::prelude::*;

/// Lines within this distance are one sheet, in mm. That keeps a sheet together that slopes as gently as 10°.
const ADJOINING_MM: f64 = 1.2;
/// A line this near to material of the layer above or below only grazes a ridge or a keel, in mm.
const GRAZING_MM: f64 = 0.03;
/// A sheet counts from this size each way, in mm. The cusp between two curves has no thickness for a millimetre or so.
const MIN_SIDE_MM: f64 = 2.0;
/// A lower or shorter sheet counts from this area.
const MIN_STRIP_MM2: f64 = 20.0;
/// A sheet is drawn this wide, in mm.
const DRAWN_WIDTH_MM: f64 = 0.1;

/// Returns a lost feature for each sheet that is large enough to matter.
pub fn sheets(context: &LayerContext) -> Vec<Feature> {
    if !context.stack.slabs.iter().any(|slab| slab.has_sheets) {
        return Vec::new();
    }
    let lines_of =
        |slab: usize, here: &Layer, below: &Layer| free_lines(context, slab, here, below);
    let by_slab = context.stack.map_slabs(context.progress, lines_of);
    cluster(&by_slab, ADJOINING_MM, |slab, line| {
        std::iter::once(by_slab[slab][line])
    })
    .iter()
    .filter_map(|lines| feature_of(context, lines))
    .collect()
}

fn free_lines(context: &LayerContext, slab: usize, here: &Layer, below: &Layer) -> Vec<Segment> {
    if here.sheets.is_empty() || context.stack.slabs[slab].layers.len() > 1 {
        return here.sheets.clone();
    }
    let above = context.stack.slab_layer(slab + 1);
    let is_free = |part: Segment| {
        !below.has_material_beside(part, GRAZING_MM) && !above.has_material_beside(part, GRAZING_MM)
    };
    let lines = here.sheets.iter();
    lines
        .flat_map(|&line| stretches_where(line, is_free))
        .collect()
}

/// Describes one sheet, given as its lines with their slabs. Returns `None` if it is too small to matter.
fn feature_of(context: &LayerContext, lines: &[(usize, &Segment)]) -> Option<Feature> {
    let by_slab: Vec<&[(usize, &Segment)]> = lines.chunk_by(|(a, _), (b, _)| a == b).collect();
    let mut longest_mm = 0_f64;
    let mut upright_area_mm2 = 0.0;
    for same_slab in &by_slab {
        let (slab, _) = same_slab[0];
        let length_mm: f64 = same_slab
            .iter()
            .map(|(_, [from, to])| from.distance(*to))
            .sum();
        longest_mm = longest_mm.max(length_mm);
        upright_area_mm2 += length_mm * context.slab_height(slab);
    }
    let mark_of = |same_slab: &&[(usize, &Segment)]| {
        let paths: Vec<_> = same_slab.iter().map(|(_, line)| line.to_vec()).collect();
        context.mark(
            same_slab[0].0,
            Region::around_lines(&paths, DRAWN_WIDTH_MM / 2.0),
        )
    };
    let marks: Vec<Mark> = by_slab.par_iter().map(mark_of).collect();
    let height_mm = context.height_of(&layers_of(&marks));
    if longest_mm.min(height_mm) < MIN_SIDE_MM && upright_area_mm2 < MIN_STRIP_MM2 {
        return None;
    }
    let detail = format!(
        "a surface with no thickness, {} long and {} tall",
        readable::length(longest_mm),
        readable::length(height_mm)
    );
    Some(Feature {
        thickness_mm: Some(0.0),
        ..Feature::new(Kind::LostFeatures, marks, detail)
    })
}
