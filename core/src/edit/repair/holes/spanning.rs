//! The triangles of least area on a loop's own vertices, by dynamic programming (Barequet and Sharir 1995).
//!
//! A chord between two vertices cuts off a stretch of the loop. The best way to close that is one triangle on the
//! chord, and the best ways to close what its other two sides cut off. So chords are solved from the shortest stretch
//! up.

use super::hole::{Hole, MAX_SIDES_OF_LOST_TRIANGLES};
use super::obstacles::Obstacles;
use super::patch::has_three_corners;
use crate::geometry::{Triangle, triangle};

/// A loop with more sides than this is not given to the search, which takes cubic time.
pub const MAX_SIDES: usize = 400;
/// The search for a way round obstacles gives up after this many tests, which take about a fifth of a second.
const MAX_TESTS: usize = 2_000_000;
/// A triangle costs its area, and this much of its longest side squared, so that short chords win among equal areas.
const CHORD_WEIGHT: f64 = 1e-4;
/// The weight in place of [`CHORD_WEIGHT`] for a degenerate triangle, which would otherwise be the cheapest.
const DEGENERATE_CHORD_WEIGHT: f64 = 1.0;
/// Among a few lost triangles, one that carries a flat neighbour on costs this share of its area. So a sharp edge comes
/// back, though cutting it off would take less area.
const CARRIED_ON_SHARE: f64 = 0.25;

/// Returns the triangles of least area.
pub fn least_area(hole: &Hole) -> Vec<Triangle> {
    least_area_among(hole, |_| true).unwrap_or_default()
}

/// Returns the triangles of least area that the obstacles allow, or `None` if none are found.
pub fn least_area_clear_of(mut obstacles: Obstacles, hole: &Hole) -> Option<Vec<Triangle>> {
    if hole.points.len() > MAX_SIDES {
        return None;
    }
    let direct = least_area_among(hole, has_three_corners)?;
    if obstacles.allow_all(&direct) {
        return Some(direct);
    }
    let detour = least_area_among(hole, |face| {
        obstacles.tests <= MAX_TESTS && has_three_corners(face) && obstacles.allow(face)
    });
    if obstacles.tests > MAX_TESTS {
        log::debug!("the search for a patch round obstacles used up its {MAX_TESTS} tests");
    }
    detour
}

/// The best way to close what a chord cuts off.
#[derive(Clone, Copy, Default)]
struct Closing {
    cost: f64,
    /// The third vertex of the triangle on the chord.
    tip: usize,
}

/// Returns the triangles of least area among those that `is_allowed`, or `None` if those cannot close the loop.
pub fn least_area_among(
    hole: &Hole,
    mut is_allowed: impl FnMut(Triangle) -> bool,
) -> Option<Vec<Triangle>> {
    let points = &hole.points;
    let count = points.len();
    // `best[from][to]` closes the stretch between those vertices. A side of the loop cuts off nothing, at no cost.
    let mut best = vec![vec![Some(Closing::default()); count]; count];
    for stretch in 2..count {
        for from in 0..count - stretch {
            let to = from + stretch;
            let passes =
                |closing: &Closing| is_allowed([points[from], points[closing.tip], points[to]]);
            best[from][to] = cheapest_that_passes(closings(hole, &best, from, to), passes);
        }
    }
    let mut chords = vec![[0, count - 1]];
    let mut triangles = Vec::new();
    while let Some([from, to]) = chords.pop() {
        if to > from + 1 {
            let tip = best[from][to]?.tip;
            triangles.push([from, tip, to].map(|corner| points[corner]));
            chords.extend([[from, tip], [tip, to]]);
        }
    }
    Some(triangles)
}

/// The test may be slow, so the closings are tried cheapest first. Most often the first passes, with no need to sort.
fn cheapest_that_passes(
    mut closings: Vec<Closing>,
    mut passes: impl FnMut(&Closing) -> bool,
) -> Option<Closing> {
    let by_cost = |a: &Closing, b: &Closing| a.cost.total_cmp(&b.cost);
    let cheapest = closings.iter().copied().min_by(by_cost)?;
    if passes(&cheapest) {
        return Some(cheapest);
    }
    closings.sort_by(by_cost);
    closings.into_iter().skip(1).find(passes)
}

/// Returns each way to close what a chord cuts off. `best` must hold all shorter stretches.
fn closings(hole: &Hole, best: &[Vec<Option<Closing>>], from: usize, to: usize) -> Vec<Closing> {
    let mut closings = Vec::with_capacity(to - from);
    for (tip, from_tip) in best.iter().enumerate().take(to).skip(from + 1) {
        if let Some(before) = best[from][tip]
            && let Some(after) = from_tip[to]
        {
            let cost = before.cost + after.cost + cost_of(hole, [from, tip, to]);
            closings.push(Closing { cost, tip });
        }
    }
    closings
}

fn cost_of(hole: &Hole, corners: [usize; 3]) -> f64 {
    let face = corners.map(|corner| hole.points[corner]);
    let weight = if triangle::is_degenerate(face) {
        DEGENERATE_CHORD_WEIGHT
    } else {
        CHORD_WEIGHT
    };
    let is_small = hole.points.len() <= MAX_SIDES_OF_LOST_TRIANGLES;
    let share = if is_small && hole.carries_on(face) {
        CARRIED_ON_SHARE
    } else {
        1.0
    };
    triangle::area(face) * share + triangle::longest_squared(face) * weight
}
