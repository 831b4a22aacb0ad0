//! The boolean for regions of very many corners, by iOverlay.
//!
//! Clipper goes through every edge on its sweep line at each corner, and iOverlay does not. Clipper is the quicker on
//! small regions, but takes nine times as long on a lithophane's layer of 130,000 corners.

use clipper2_rust::{Paths64, Point64};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{Overlay, ShapeType};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;

/// The two libraries take about the same time for this many corners.
const MIN_CORNERS: usize = 8192;
/// iOverlay's 32-bit arithmetic holds up to twice this many steps from the origin. This is over 50 m.
const MAX_STEPS: u64 = 1 << 29;

/// Returns the connected pieces of `subject` outside `other`, both filled by the non-zero rule, each with its outer
/// outline first. Returns `None` if they are for Clipper: too few, or too far out.
pub fn pieces_outside(subject: &Paths64, other: &Paths64) -> Option<Vec<Paths64>> {
    let paths = || subject.iter().chain(other);
    let corner_count: usize = paths().map(Vec::len).sum();
    let is_far_out =
        |point: &Point64| point.x.unsigned_abs().max(point.y.unsigned_abs()) > MAX_STEPS;
    if corner_count < MIN_CORNERS || paths().flatten().any(is_far_out) {
        return None;
    }
    let mut overlay = Overlay::new(corner_count);
    for (paths, role) in [(subject, ShapeType::Subject), (other, ShapeType::Clip)] {
        for path in paths {
            let corners = path
                .iter()
                .map(|point| IntPoint::new(point.x as i32, point.y as i32));
            overlay.add_path_iter(corners, role);
        }
    }
    let to_path = |outline: &Vec<IntPoint<i32>>| {
        let corners = outline.iter();
        corners
            .map(|point| Point64::new(point.x.into(), point.y.into()))
            .collect()
    };
    let pieces = overlay.overlay(OverlayRule::Difference, FillRule::NonZero);
    Some(
        pieces
            .iter()
            .map(|piece| piece.iter().map(to_path).collect())
            .collect(),
    )
}
