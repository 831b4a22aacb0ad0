//! The triangles of least area on a rim's own vertices, by dynamic programming (Barequet and Sharir 1995).

use crate::geometry::{Bounds, Triangle, triangle, triangles_meet};
use glam::DVec3;

/// It takes cubic time.
pub const MAX_SIDES: usize = 250;
/// The search for a way round obstacles gives up after so many tests, which take about a tenth of a second.
const MAX_TESTS: usize = 2_000_000;

/// As indices into `rim`.
pub fn least_area(rim: &[DVec3]) -> Vec<[usize; 3]> {
    least_area_of(rim, |_| true).unwrap_or_default()
}

/// The same, of triangles that neither cross nor cover any of `obstacles`. `None` if none are found.
pub fn least_area_clear_of(obstacles: &[Triangle], rim: &[DVec3]) -> Option<Vec<[usize; 3]>> {
    let boxes: Vec<Bounds> = obstacles
        .iter()
        .map(|&obstacle| Bounds::of_triangle(obstacle))
        .collect();
    let mut tests = 0;
    let mut is_clear = |face: Triangle| {
        let bounds = Bounds::of_triangle(face);
        let is_apart = |(&obstacle, other): (&Triangle, &Bounds)| {
            tests += 1;
            let covers = || obstacle.iter().all(|corner| face.contains(corner));
            tests <= MAX_TESTS
                && !(other.overlaps(&bounds) && (covers() || triangles_meet(obstacle, face)))
        };
        obstacles.iter().zip(&boxes).all(is_apart)
    };
    let direct = least_area(rim);
    if direct
        .iter()
        .all(|corners| is_clear(corners.map(|corner| rim[corner])))
    {
        return Some(direct);
    }
    least_area_of(rim, is_clear)
}

/// The best way to close what a chord cuts off.
#[derive(Clone, Copy, Default)]
struct Closing {
    cost: f64,
    /// Of the triangle on the chord.
    tip: usize,
}

/// `None` if the triangles that are allowed cannot close it.
fn least_area_of(
    rim: &[DVec3],
    mut is_allowed: impl FnMut(Triangle) -> bool,
) -> Option<Vec<[usize; 3]>> {
    let count = rim.len();
    let mut best = vec![vec![Some(Closing::default()); count]; count];
    for (from, to) in
        (2..count).flat_map(|span| (0..count - span).map(move |from| (from, from + span)))
    {
        let face = |tip: usize| [rim[from], rim[tip], rim[to]];
        let with_tip = |tip: usize| {
            Some(Closing {
                cost: best[from][tip]?.cost + best[tip][to]?.cost + cost_of(face(tip)),
                tip,
            })
        };
        let mut options: Vec<Closing> = (from + 1..to).filter_map(with_tip).collect();
        options.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        best[from][to] = options
            .into_iter()
            .find(|option| is_allowed(face(option.tip)));
    }
    let (mut chords, mut triangles) = (vec![(0, count - 1)], Vec::new());
    while let Some((from, to)) = chords.pop() {
        if to > from + 1 {
            let tip = best[from][to]?.tip;
            triangles.push([from, tip, to]);
            chords.extend([(from, tip), (tip, to)]);
        }
    }
    Some(triangles)
}

/// Among equal areas, short chords win, and a triangle with no area loses.
fn cost_of(face: Triangle) -> f64 {
    let weight = if triangle::is_degenerate(face) {
        1.0
    } else {
        1e-4
    };
    triangle::area(face) + triangle::longest_squared(face) * weight
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_goes_round_an_obstacle_if_it_can() {
        // The diagonal from 0 to 2 gives less area, and passes below the other.
        let rim = [
            [-1.0, 0.0, 0.0],
            [0.0, -4.0, 2.0],
            [1.0, 0.0, 0.0],
            [0.0, 4.0, 2.0],
        ]
        .map(DVec3::from);
        let post =
            |top: f64| [[0.1, 0.1, -1.0], [0.2, 0.1, -1.0], [0.1, 0.1, top]].map(DVec3::from);
        let (low, high) = ([[0, 2, 3], [0, 1, 2]], [[0, 1, 3], [1, 2, 3]]);
        assert_eq!(least_area(&rim), low);
        assert_eq!(least_area_clear_of(&[post(1.0)], &rim).unwrap(), high);
        assert_eq!(
            least_area_clear_of(&[[rim[2], rim[1], rim[0]]], &rim).unwrap(),
            high
        );
        assert_eq!(least_area_clear_of(&[post(3.0)], &rim), None);
    }
}
