//! Spares the union those outlines that plainly are pieces already, as the cuts through a field of struts are.

use crate::geometry::{Bounds, Region, flat_bounds, overlapping_pairs, sides};

/// With fewer outlines than this, uniting all of them costs no more than sorting them out.
const MIN_OUTLINES: usize = 16;

/// Takes out of `outlines` each that is convex and has no other within `margin_mm`, and returns those as pieces.
pub fn take_lone_pieces(outlines: &mut Region, margin_mm: f64) -> Vec<Region> {
    if outlines.loops.len() < MIN_OUTLINES {
        return Vec::new();
    }
    let box_of = |outline| flat_bounds(outline).grown(margin_mm / 2.0);
    let boxes: Vec<Bounds> = outlines.loops.iter().map(box_of).collect();
    let mut has_company = vec![false; boxes.len()];
    overlapping_pairs(&boxes, |a, b| {
        has_company[a] = true;
        has_company[b] = true;
    });
    let mut has_company = has_company.into_iter();
    let lone = outlines.loops.extract_if(.., |outline| {
        has_company.next() == Some(false) && is_convex(outline)
    });
    lone.map(|outline| Region {
        loops: vec![outline],
    })
    .collect()
}

/// Returns whether an outline turns left at every corner, and goes round only once.
fn is_convex(outline: &[glam::DVec2]) -> bool {
    let mut heading = outline[0] - outline[outline.len() - 1];
    let mut laps = 0;
    for [from, to] in sides(outline) {
        let next = to - from;
        if heading.perp_dot(next) <= 0.0 {
            return false;
        }
        laps += u32::from(heading.y < 0.0 && next.y >= 0.0);
        heading = next;
    }
    laps == 1
}
