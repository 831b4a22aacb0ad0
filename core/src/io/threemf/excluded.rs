//! The parts of the bed that a Bambu Studio or OrcaSlicer project says must stay free.

use crate::geometry::{Bounds, flat_bounds, sides};
use glam::{DVec2, Vec3Swizzles};

/// A rectangle's low and high corner.
type Rectangle = [DVec2; 2];

/// A slanted side of an area is followed in steps of this height, which is about a skirt's distance from a part.
const STEP_MM: f64 = 2.0;
/// The most steps along one side. Only a side longer than any bed reaches this, and its steps are then coarser.
const MAX_STEPS: f64 = 256.0;

/// Returns the rectangles that `bed_exclude_area` covers.
///
/// Bambu Studio takes each four points for a box, and OrcaSlicer after 2.3.0 takes all of them for one polygon. A
/// project does not say which it means. No printer excludes most of its bed, so the points are read as a polygon if a
/// box would cover over half of it, or if they do not come in fours.
pub(super) fn rectangles(points: &[DVec2], bed: &[DVec2]) -> Vec<Rectangle> {
    let area = |bounds: Bounds| bounds.size().xy().element_product();
    let boxes: Vec<Bounds> = points.chunks(4).map(flat_bounds).collect();
    let covers_most = |&bounds: &Bounds| area(bounds) > area(flat_bounds(bed)) / 2.0;
    if !points.len().is_multiple_of(4) || boxes.iter().any(covers_most) {
        return polygon_as_rectangles(points);
    }
    boxes
        .into_iter()
        .filter(|&bounds| area(bounds) > 0.0)
        .map(|bounds| [bounds.min.xy(), bounds.max.xy()])
        .collect()
}

/// Cuts the polygon into level bands, and fills each by the even-odd rule.
fn polygon_as_rectangles(polygon: &[DVec2]) -> Vec<Rectangle> {
    let mut levels: Vec<f64> = polygon.iter().map(|point| point.y).collect();
    for [from, to] in sides(polygon).filter(|[from, to]| from.x != to.x) {
        let steps = ((to.y - from.y).abs() / STEP_MM).ceil().min(MAX_STEPS) as u32;
        levels.extend((1..steps).map(|step| from.lerp(to, f64::from(step) / f64::from(steps)).y));
    }
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    let mut rectangles = Vec::new();
    for &[low, high] in levels.array_windows() {
        for [left, right] in spans_at(polygon, low.midpoint(high)) {
            rectangles.push([DVec2::new(left, low), DVec2::new(right, high)]);
        }
    }
    rectangles
}

/// Returns the spans where a level line runs inside the polygon, from left to right.
fn spans_at(polygon: &[DVec2], y: f64) -> Vec<[f64; 2]> {
    let mut crossings = Vec::new();
    for [from, to] in sides(polygon).filter(|[from, to]| (from.y > y) != (to.y > y)) {
        let [low, high] = if from.y < to.y {
            [from, to]
        } else {
            [to, from]
        };
        crossings.push(low.lerp(high, (y - low.y) / (high.y - low.y)).x);
    }
    crossings.sort_by(f64::total_cmp);
    // A ring is drawn with a side that runs to its inside and back. The two crossings cancel.
    let mut ends: Vec<f64> = Vec::new();
    for crossing in crossings {
        if ends.pop_if(|last| *last == crossing).is_none() {
            ends.push(crossing);
        }
    }
    ends.as_chunks().0.to_vec()
}

/// Shrinks a rectangular bed by each excluded area that runs along a whole side, and drops those areas from the list.
pub(super) fn trim_bed(bed: &mut Vec<DVec2>, excluded: &mut Vec<Rectangle>) {
    let bounds = flat_bounds(bed.iter());
    let mut usable = [bounds.min.xy(), bounds.max.xy()];
    let is_box_corner = |corner: &DVec2| (corner.cmpeq(usable[0]) | corner.cmpeq(usable[1])).all();
    if bed.len() != 4 || !bed.iter().all(is_box_corner) {
        return;
    }
    while let Some((index, rest)) = excluded
        .iter()
        .enumerate()
        .find_map(|(index, &area)| Some((index, without_side(usable, area)?)))
    {
        excluded.remove(index);
        usable = rest;
    }
    let [low, high] = usable;
    *bed = vec![low, low.with_x(high.x), high, high.with_x(low.x)];
}

/// Returns what is left of the bed, if the area covers one whole side of it and not all of it.
fn without_side([low, high]: Rectangle, [from, to]: Rectangle) -> Option<Rectangle> {
    let (reaches_low, reaches_high) = (from.cmple(low), to.cmpge(high));
    for (along, across) in [(0, 1), (1, 0)] {
        if !(reaches_low.test(along) && reaches_high.test(along)) {
            continue;
        }
        let mut rest = [low, high];
        match (reaches_low.test(across), reaches_high.test(across)) {
            (true, false) => rest[0][across] = low[across].max(to[across]),
            (false, true) => rest[1][across] = high[across].min(from[across]),
            _ => continue,
        }
        return Some(rest);
    }
    None
}
