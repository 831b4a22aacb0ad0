//! Finds raised and sunk marks, such as lettering, that no layer shows.
//!
//! A *mark* here is a level face with another all round it, which looks the same way. It is lost if no cut lies between
//! the two. A bevelled or rounded mark has no such face, and shows as a hole in the face around it that neither of the
//! layers next to that face has.
//!
//! A low raised mark is lost too if its strokes are too narrow for the slicer; `narrow` finds the taller ones.
//!
//! A mark on a sloping or curved face is not looked for. The layers cut across it, so it always changes some outline.

use super::feature::{FEATURE_MM, Feature, LayerContext, extent};
use super::levels::{ADJOINING_MM, Level, LevelFace, LevelPair, region_of};
use super::narrow::RIDGE_LAYERS;
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::{Bounds, Region, outward_of, sides};
use crate::slice::Layer;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A lower step was not drawn to be seen, in mm. Scripts overlap their solids by 0.01 or 0.02 mm.
const MIN_STEP_MM: f64 = 0.025;
/// A face is a mark if the other level runs along this fraction of its outline. Any other is a step or a shoulder.
const MIN_SURROUNDED_FRACTION: f64 = 0.9;
/// A piece has upright sides if its top face has at least this fraction of its area.
const UPRIGHT_AREA_FRACTION: f64 = 0.8;

/// Returns a lost feature for the marks of each pair of levels that no cut parts.
pub fn shallow_marks(context: &LayerContext, pairs: &[LevelPair]) -> Vec<Feature> {
    pairs
        .par_iter()
        .filter_map(|pair| shallow_mark(context, pair))
        .collect()
}

/// Returns a lost feature for the marks on each face that have no level top or floor, and so are not among the `known`.
pub fn rounded_marks(
    context: &LayerContext,
    faces: &[LevelFace],
    known: &[Feature],
) -> Vec<Feature> {
    let known_boxes: Vec<Bounds> = known
        .iter()
        .map(|feature| {
            feature
                .bounds(&context.stack.heights)
                .grown(context.process.layer_mm)
        })
        .collect();
    let mut by_level: BTreeMap<Level, Vec<Region>> = BTreeMap::new();
    let holes: Vec<Vec<Region>> = faces
        .par_iter()
        .map(|face| unseen_holes(context, face))
        .collect();
    for (face, holes) in faces.iter().zip(holes) {
        for hole in holes {
            let centre = hole.bounds().centre().with_z(face.level.z());
            if known_boxes
                .iter()
                .all(|known| known.distance_squared(centre) > 0.0)
            {
                by_level.entry(face.level).or_default().push(hole);
            }
        }
    }
    let levels = by_level.into_par_iter();
    levels
        .filter_map(|(level, holes)| rounded_mark(context, level, holes))
        .collect()
}

/// Returns the holes of a face where the layer on its inner side is solid, and that on its outer side is empty.
fn unseen_holes(context: &LayerContext, face: &LevelFace) -> Vec<Region> {
    let stack = context.stack;
    let layer_above = stack.heights.cuts_below(face.level.z());
    let below = layer_above
        .checked_sub(1)
        .map(|layer| stack.layer(layer))
        .unwrap_or_default();
    let above = stack.layer(layer_above);
    let (inner, outer) = if face.level.faces_up {
        (below, above)
    } else {
        (above, below)
    };
    let mut holes = Vec::new();
    for outline in &face.region().loops {
        let hole = Region {
            loops: vec![outline.iter().rev().copied().collect()],
        };
        let window = hole.bounds().grown(ADJOINING_MM);
        if hole.area() > 0.0
            && is_long_enough(&hole)
            && !inner.has_outline_in(window)
            && !outer.has_outline_in(window)
            && inner.piece_at(outline[0]).is_some()
            && outer.piece_at(outline[0]).is_none()
        {
            holes.push(hole);
        }
    }
    holes
}

/// Describes the holes of one level, if the surface within them rises or sinks enough to have been meant as a mark.
fn rounded_mark(context: &LayerContext, level: Level, holes: Vec<Region>) -> Option<Feature> {
    let heights = &context.stack.heights;
    let holes = Layer::of_pieces(holes);
    let mut rises_mm = vec![0_f64; holes.pieces.len()];
    for vertex in context.stack.printed.vertices() {
        let rise_mm = vertex.z - level.z();
        if (MIN_STEP_MM..context.process.layer_mm).contains(&rise_mm.abs())
            && heights.cuts_below(vertex.z) == heights.cuts_below(level.z())
            && let Some(hole) = holes.piece_at(vertex.truncate())
            && rise_mm.abs() > rises_mm[hole].abs()
        {
            rises_mm[hole] = rise_mm;
        }
    }
    let rise_mm = rises_mm
        .iter()
        .copied()
        .max_by(|a, b| a.abs().total_cmp(&b.abs()))
        .filter(|&mm| mm != 0.0)?;
    let with_rises = holes.pieces.into_iter().zip(rises_mm);
    let marks: Vec<Region> = with_rises
        .filter_map(|(hole, mm)| (mm != 0.0).then_some(hole))
        .collect();
    let is_raised = (rise_mm > 0.0) == level.faces_up;
    Some(lost_marks(
        context,
        &marks,
        level.z(),
        rise_mm.abs(),
        is_raised,
    ))
}

/// Describes marks that stand out of a face at the height `z`, or sink into it, by less than any layer shows.
fn lost_marks(
    context: &LayerContext,
    marks: &[Region],
    z: f64,
    depth_mm: f64,
    is_raised: bool,
) -> Feature {
    let heights = &context.stack.heights;
    let detail = format!(
        "{} {} by {}, within one layer of {}",
        readable::counted(marks.len(), "mark"),
        if is_raised { "raised" } else { "sunk" },
        readable::length(depth_mm),
        readable::length(heights.thickness(heights.layer_at(z)))
    );
    Feature {
        thickness_mm: Some(depth_mm),
        ..Feature::level(context, Kind::LostFeatures, marks, z, detail)
    }
}

fn shallow_mark(context: &LayerContext, pair: &LevelPair) -> Option<Feature> {
    let heights = &context.stack.heights;
    let faces_up = pair.lower.faces_up;
    let layer_above = heights.cuts_below(pair.upper.z());
    if faces_up != pair.upper.faces_up
        || pair.thickness_mm() < MIN_STEP_MM
        || heights.cuts_below(pair.lower.z()) != layer_above
        || context.progress.is_cancelled()
    {
        return None;
    }
    // The counter of a letter O is surrounded too, by the letter, but is the smaller.
    let upper_marks = surrounded(&pair.upper_faces, &pair.lower_faces);
    let lower_marks = surrounded(&pair.lower_faces, &pair.upper_faces);
    let is_upper = Region::from_iter(&upper_marks).area() >= Region::from_iter(&lower_marks).area();
    let marks = Region::from_iter(if is_upper { &upper_marks } else { &lower_marks });
    if marks.is_empty() {
        return None;
    }

    // It shows only where there is material on its inner side, and air on its outer.
    let window = marks.bounds().grown(FEATURE_MM);
    let below = layer_above
        .checked_sub(1)
        .map(|layer| context.stack.layer(layer).within(window));
    let mut inner_and_outer = [
        below.unwrap_or_default(),
        context.stack.layer(layer_above).within(window),
    ];
    if !faces_up {
        inner_and_outer.reverse();
    }
    let [inner, outer] = inner_and_outer;
    let mut shown = marks.intersection(&inner).pieces_outside(&outer);
    shown.retain(is_long_enough);
    if shown.is_empty() {
        return None;
    }

    let z = if faces_up {
        pair.upper.z()
    } else {
        pair.lower.z()
    };
    Some(lost_marks(
        context,
        &shown,
        z,
        pair.thickness_mm(),
        is_upper == faces_up,
    ))
}

fn is_long_enough(piece: &Region) -> bool {
    piece.hydraulic_diameter() > ADJOINING_MM
        && extent(piece.loops[0].iter().copied()) >= FEATURE_MM
}

/// Returns the connected regions of some faces around which the faces of another level run.
fn surrounded(faces: &[&LevelFace], others: &[&LevelFace]) -> Vec<Region> {
    let outer_box = others.iter().map(|face| face.footprint).collect::<Bounds>();
    let inside: Vec<&LevelFace> = faces
        .iter()
        .copied()
        .filter(|face| outer_box.contains(&face.footprint))
        .collect();
    if inside.is_empty() {
        return Vec::new();
    }
    let around = Layer::of_pieces(region_of(others).pieces());
    let mut pieces = region_of(&inside).pieces();
    pieces.retain(|piece| is_long_enough(piece) && is_surrounded(piece, &around));
    pieces
}

fn is_surrounded(piece: &Region, around: &Layer) -> bool {
    let mut length_mm = 0.0;
    let mut surrounded_mm = 0.0;
    for [from, to] in sides(&piece.loops[0]) {
        let outward = outward_of([from, to]);
        length_mm += from.distance(to);
        if around
            .piece_at(from.midpoint(to) + outward * ADJOINING_MM)
            .is_some()
        {
            surrounded_mm += from.distance(to);
        }
    }
    surrounded_mm >= MIN_SURROUNDED_FRACTION * length_mm
}

/// Returns a lost feature for the raised marks of each level that are low, and too narrow to get a line.
pub fn narrow_marks(context: &LayerContext, faces: &[LevelFace]) -> Vec<Feature> {
    let lost: Vec<(Level, Region)> = faces
        .par_iter()
        .filter_map(|face| Some((face.level, narrow_mark(context, face)?)))
        .collect();
    let mut by_level: BTreeMap<Level, Vec<Region>> = BTreeMap::new();
    for (level, piece) in lost {
        by_level.entry(level).or_default().push(piece);
    }
    let mut features = Vec::new();
    for (level, pieces) in by_level {
        let width_mm = Region::from_iter(&pieces).hydraulic_diameter() / 2.0;
        let marks = readable::counted(pieces.len(), "raised mark");
        let detail = format!(
            "{marks} with strokes of {}",
            context.printer.describe_wall(width_mm)
        );
        features.push(Feature {
            thickness_mm: Some(width_mm),
            ..Feature::level(context, Kind::LostFeatures, &pieces, level.z(), detail)
        });
    }
    features
}

/// Returns the piece that a face is the top of, if that gets no extrusion and stands low on something that does.
fn narrow_mark(context: &LayerContext, face: &LevelFace) -> Option<Region> {
    if !face.level.faces_up {
        return None;
    }
    let stack = context.stack;
    let top_layer = stack.heights.cuts_below(face.level.z()).checked_sub(1)?;
    let point = face.inner_point();
    let layer = stack.layer(top_layer);
    let piece = &layer.pieces[layer.piece_at(point)?];
    if face.area_mm2 < UPRIGHT_AREA_FRACTION * piece.area()
        || context.is_extruded(piece)
        || extent(piece.loops[0].iter().copied()) < FEATURE_MM
        || stack.layer(top_layer + 1).piece_at(point).is_some()
    {
        return None;
    }
    let is_base = |index: usize| {
        let layer = stack.layer(index);
        layer
            .piece_at(point)
            .is_some_and(|base| context.is_extruded(&layer.pieces[base]))
    };
    (top_layer.saturating_sub(RIDGE_LAYERS)..top_layer)
        .any(is_base)
        .then(|| piece.clone())
}
