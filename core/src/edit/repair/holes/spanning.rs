//! The triangles of least area on a loop's own vertices, by dynamic programming (Barequet and Sharir 1995).
//!
//! A chord between two vertices cuts off a stretch of the loop. The best way to close that is one triangle on the
//! chord, and the best ways to close what its other two sides cut off. So chords are solved from the shortest stretch
//! up.

use crate::geometry::{Bounds, Triangle, triangle, triangles_meet};
use glam::DVec3;

/// A loop with more sides than this is not given to the search, which takes cubic time.
pub const MAX_SIDES: usize = 250;
/// The search for a way round obstacles gives up after this many tests, which take about a tenth of a second.
const MAX_TESTS: usize = 2_000_000;
/// A triangle costs its area, and this much of its longest side squared, so that short chords win among equal areas.
const CHORD_WEIGHT: f64 = 1e-4;
/// The weight in place of [`CHORD_WEIGHT`] for a degenerate triangle, which would otherwise be the cheapest.
const DEGENERATE_CHORD_WEIGHT: f64 = 1.0;

/// Returns the triangles of least area, as indices into `points`.
pub fn least_area(points: &[DVec3]) -> Vec<[usize; 3]> {
    least_area_of(points, |_| true).unwrap_or_default()
}

/// Returns the triangles of least area that neither cross nor cover any of `obstacles`, or `None` if none are found.
pub fn least_area_clear_of(obstacles: &[Triangle], points: &[DVec3]) -> Option<Vec<[usize; 3]>> {
    let mut obstacles = Obstacles {
        triangles: obstacles,
        boxes: obstacles
            .iter()
            .map(|&obstacle| Bounds::of_triangle(obstacle))
            .collect(),
        tests: 0,
    };
    let direct = least_area(points);
    if direct
        .iter()
        .all(|corners| obstacles.allow(corners.map(|corner| points[corner])))
    {
        return Some(direct);
    }
    let detour = least_area_of(points, |face| obstacles.allow(face));
    if obstacles.tests > MAX_TESTS {
        log::debug!("the search for a patch round obstacles used up its {MAX_TESTS} tests");
    }
    detour
}

struct Obstacles<'a> {
    triangles: &'a [Triangle],
    boxes: Vec<Bounds>,
    /// The number of tests so far.
    tests: usize,
}

impl Obstacles<'_> {
    /// Returns whether a face keeps clear of all the obstacles. Once the tests are used up, no face does.
    fn allow(&mut self, face: Triangle) -> bool {
        let bounds = Bounds::of_triangle(face);
        for (&obstacle, obstacle_bounds) in self.triangles.iter().zip(&self.boxes) {
            self.tests += 1;
            if self.tests > MAX_TESTS {
                return false;
            }
            let is_covered = || obstacle.iter().all(|corner| face.contains(corner));
            if obstacle_bounds.overlaps(&bounds) && (is_covered() || triangles_meet(obstacle, face))
            {
                return false;
            }
        }
        true
    }
}

/// The best way to close what a chord cuts off.
#[derive(Clone, Copy, Default)]
struct Closing {
    cost: f64,
    /// The third vertex of the triangle on the chord.
    tip: usize,
}

/// Returns the triangles of least area among those that `is_allowed`, or `None` if those cannot close the loop.
fn least_area_of(
    points: &[DVec3],
    mut is_allowed: impl FnMut(Triangle) -> bool,
) -> Option<Vec<[usize; 3]>> {
    let count = points.len();
    // `best[from][to]` closes the stretch between those vertices. A side of the loop cuts off nothing, at no cost.
    let mut best = vec![vec![Some(Closing::default()); count]; count];
    for stretch in 2..count {
        for from in 0..count - stretch {
            let to = from + stretch;
            // `is_allowed` is slow, so the closings are tried cheapest first, and only until one passes.
            best[from][to] = closings_by_cost(points, &best, from, to)
                .into_iter()
                .find(|closing| is_allowed([points[from], points[closing.tip], points[to]]));
        }
    }
    let mut chords = vec![[0, count - 1]];
    let mut triangles = Vec::new();
    while let Some([from, to]) = chords.pop() {
        if to > from + 1 {
            let tip = best[from][to]?.tip;
            triangles.push([from, tip, to]);
            chords.extend([[from, tip], [tip, to]]);
        }
    }
    Some(triangles)
}

/// Returns each way to close what a chord cuts off, the cheapest first. `best` must hold all shorter stretches.
fn closings_by_cost(
    points: &[DVec3],
    best: &[Vec<Option<Closing>>],
    from: usize,
    to: usize,
) -> Vec<Closing> {
    let mut closings = Vec::with_capacity(to - from);
    for tip in from + 1..to {
        if let Some(before) = best[from][tip]
            && let Some(after) = best[tip][to]
        {
            let cost = before.cost + after.cost + cost_of([points[from], points[tip], points[to]]);
            closings.push(Closing { cost, tip });
        }
    }
    closings.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    closings
}

fn cost_of(face: Triangle) -> f64 {
    let weight = if triangle::is_degenerate(face) {
        DEGENERATE_CHORD_WEIGHT
    } else {
        CHORD_WEIGHT
    };
    triangle::area(face) + triangle::longest_squared(face) * weight
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_goes_round_an_obstacle_if_it_can() {
        // The diagonal from 0 to 2 gives less area, and passes below the other.
        let points = [
            [-1.0, 0.0, 0.0],
            [0.0, -4.0, 2.0],
            [1.0, 0.0, 0.0],
            [0.0, 4.0, 2.0],
        ]
        .map(DVec3::from);
        let post =
            |top: f64| [[0.1, 0.1, -1.0], [0.2, 0.1, -1.0], [0.1, 0.1, top]].map(DVec3::from);
        let low = [[0, 2, 3], [0, 1, 2]];
        let high = [[0, 1, 3], [1, 2, 3]];
        assert_eq!(least_area(&points), low);
        assert_eq!(least_area_clear_of(&[post(1.0)], &points).unwrap(), high);
        assert_eq!(
            least_area_clear_of(&[[points[2], points[1], points[0]]], &points).unwrap(),
            high
        );
        assert_eq!(least_area_clear_of(&[post(3.0)], &points), None);
    }
}
