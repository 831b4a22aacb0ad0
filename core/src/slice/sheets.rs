//! Finds where a cut passes through a surface that has no thickness.
//!
//! Both sides of such a surface give the same line, so its outline encloses nothing, and uniting the layer leaves
//! at most a hairline of it.

use super::Layer;
use crate::geometry::{Bounds, Region, Segment, flat_bounds, outward_of, overlapping_pairs, sides};
use glam::DVec2;

/// An outline bounds nothing if its two sides are on average nearer than this, in mm.
const MAX_THICKNESS_MM: f64 = 0.012;
/// An outline turns back on itself at a corner whose sides meet at under 0.1°.
const TURNS_BACK_COSINE: f64 = -0.999_998;
/// A face leans if it is over 6° from upright. Both faces of a blade that tapers by less may look the same way.
const LEANING_SINE: f64 = 0.1;
/// A line is outside the material if there is none this far to either side, in mm.
const CLEAR_MM: f64 = 0.03;
/// A longer side is tested in parts, since it may run into the material. This is their length in mm.
const PART_MM: f64 = 0.5;

/// Returns the stretches of the `outlines`, as they were cut, that have no material of the `layer` beside them and are not
/// in what negative volumes have `removed`. `normal_z` takes the number of a side, counted through all the outlines, and
/// gives the Z of its face's unit normal, or zero if that is not known.
pub fn sheets_of(
    outlines: &Region,
    normal_z: impl Fn(usize) -> f64,
    layer: &Layer,
    removed: &Region,
) -> Vec<Segment> {
    let is_sheet = |part: Segment| {
        !layer.has_material_beside(part, CLEAR_MM) && !removed.contains(part[0].midpoint(part[1]))
    };
    let mut sheets = Vec::new();
    for side in one_face_of_each_sheet(outlines, normal_z) {
        if !is_plainly_backed(side, layer) {
            sheets.extend(stretches_where(side, is_sheet));
        }
    }
    sheets
}

/// Returns some sides of the outlines, among which is one of the two faces of each sheet.
///
/// If a sheet leans, one face looks up and the other down, so the fewer of those kinds will do. That leaves out the
/// countless ridges that a cut grazes in a relief, whose faces all look up.
fn one_face_of_each_sheet(outlines: &Region, normal_z: impl Fn(usize) -> f64) -> Vec<Segment> {
    let (mut looking_up, mut looking_down, mut upright) = (Vec::new(), Vec::new(), Vec::new());
    let mut first_side = 0;
    for outline in &outlines.loops {
        if may_hold_a_sheet(outline) {
            for (number, side) in (first_side..).zip(sides(outline)) {
                if normal_z(number) > LEANING_SINE {
                    looking_up.push(side);
                } else if normal_z(number) < -LEANING_SINE {
                    looking_down.push(side);
                } else {
                    upright.push(side);
                }
            }
        }
        first_side += outline.len();
    }
    let mut faces = one_of_each_back_to_back(&upright);
    faces.extend(std::cmp::min_by_key(looking_up, looking_down, Vec::len));
    faces
}

/// Returns the sides that run towards +X and have one that runs the other way close by.
fn one_of_each_back_to_back(sides: &[Segment]) -> Vec<Segment> {
    let boxes: Vec<Bounds> = sides
        .iter()
        .map(|side| flat_bounds(side).grown(CLEAR_MM))
        .collect();
    let mut has_partner = vec![false; sides.len()];
    overlapping_pairs(&boxes, |a, b| {
        let [first, second] = [sides[a], sides[b]].map(|[from, to]| to - from);
        if first.dot(second) < 0.0 {
            has_partner[a] = true;
            has_partner[b] = true;
        }
    });
    let paired = sides
        .iter()
        .zip(has_partner)
        .filter(|&(_, has_partner)| has_partner);
    paired
        .map(|(&side, _)| side)
        .filter(|[from, to]| (from.x, from.y) < (to.x, to.y))
        .collect()
}

/// Returns whether a long side has material on its inner side all the way, which spares testing each part of it.
fn is_plainly_backed([from, to]: Segment, layer: &Layer) -> bool {
    let inward = outward_of([from, to]) * -CLEAR_MM;
    let middles =
        [[from, to], [to, from]].map(|[end, other]| end.move_towards(other, PART_MM / 4.0));
    from.distance(to) > 2.0 * PART_MM && layer.has_material_along(middles.map(|end| end + inward))
}

/// Tests a line in short parts, and returns the unbroken stretches of those that pass.
pub fn stretches_where(line: Segment, passes: impl Fn(Segment) -> bool) -> Vec<Segment> {
    let mut stretches: Vec<Segment> = Vec::new();
    for [from, to] in parts_of(line).filter(|&part| passes(part)) {
        match stretches.last_mut() {
            Some([_, end]) if *end == from => *end = to,
            _ => stretches.push([from, to]),
        }
    }
    stretches
}

fn parts_of([from, to]: Segment) -> impl Iterator<Item = Segment> {
    let parts = (from.distance(to) / PART_MM).ceil();
    (0..parts as u32)
        .map(move |part| [part, part + 1].map(|end| from.lerp(to, f64::from(end) / parts)))
}

/// Returns a layer without the hairlines that rounding left of its sheets, which must not pass for material that holds
/// something up. Simplifying has moved them by at most `tolerance_mm`.
pub fn without_remains_of(sheets: &[Segment], layer: Layer, tolerance_mm: f64) -> Layer {
    let mut has_remains = vec![false; layer.pieces.len()];
    for [from, to] in sheets.iter().copied().flat_map(parts_of) {
        for piece in layer.pieces_with_outline_within(from.midpoint(to), 2.0 * tolerance_mm) {
            has_remains[piece] = true;
        }
    }
    if !has_remains.contains(&true) {
        return layer;
    }
    let mut pieces = Vec::with_capacity(layer.pieces.len());
    for (piece, has_remains) in layer.pieces.into_iter().zip(has_remains) {
        if has_remains {
            pieces.extend(piece.grown(-tolerance_mm).grown(tolerance_mm).pieces());
        } else {
            pieces.push(piece);
        }
    }
    Layer::of_pieces(pieces)
}

/// Returns whether an outline encloses next to nothing, or has a spike.
pub fn may_hold_a_sheet(outline: &[DVec2]) -> bool {
    let mut twice_area = 0.0;
    let mut length = 0.0;
    let mut heading = DVec2::ZERO;
    // The first side comes again at the end, to close the round of corners.
    for (index, [from, to]) in sides(outline).chain(sides(outline).take(1)).enumerate() {
        let side_length = from.distance(to);
        if index < outline.len() {
            twice_area += from.perp_dot(to);
            length += side_length;
        }
        if side_length > MAX_THICKNESS_MM {
            let next_heading = (to - from) / side_length;
            if heading.dot(next_heading) < TURNS_BACK_COSINE {
                return true;
            }
            heading = next_heading;
        }
    }
    twice_area.abs() <= MAX_THICKNESS_MM * length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hairline_is_a_sheet_if_its_faces_look_opposite_ways_and_not_if_it_is_a_ridge() {
        let hairline = Region {
            loops: vec![vec![DVec2::ZERO, DVec2::new(5.0, 0.0)]],
        };
        let count_with = |normals_z: [f64; 2]| {
            let nothing = Region::default();
            sheets_of(
                &hairline,
                |side| normals_z[side],
                &Layer::default(),
                &nothing,
            )
            .len()
        };
        let normals_z = [[0.0, 0.0], [0.6, -0.6], [-0.6, 0.6], [0.6, 0.6], [0.0, 0.6]];
        assert_eq!(normals_z.map(count_with), [1, 1, 1, 0, 0]);
    }

    #[test]
    fn a_long_sheet_that_runs_through_a_post_is_one_line_on_each_side_of_it() {
        let point = DVec2::new;
        let cape = vec![point(0.0, 0.0), point(1000.0, 0.0)];
        let post = [[400.0, -5.0], [410.0, -5.0], [410.0, 5.0], [400.0, 5.0]];
        let layer = Layer::of_pieces(vec![Region {
            loops: vec![post.map(DVec2::from).to_vec()],
        }]);
        let sheets = sheets_of(
            &Region { loops: vec![cape] },
            |_| 0.0,
            &layer,
            &Region::default(),
        );
        let ends: Vec<f64> = sheets
            .as_flattened()
            .iter()
            .map(|end| end.x.round())
            .collect();
        assert_eq!(ends, [0.0, 400.0, 410.0, 1000.0]);
    }
}
