//! Spares the union those outlines that plainly are pieces already, as the cuts through a field of struts are.

use crate::geometry::{
    Bounds, Region, distance_to_segment, flat_bounds, is_convex, overlapping_pairs, sides,
};
use glam::{DVec2, Vec3Swizzles};

/// An outline is lone if no other comes this near, in mm. No slicer fuses a gap so wide.
pub const LONE_MM: f64 = 0.1;
/// With fewer outlines than this, uniting all of them costs no more than sorting them out.
const MIN_OUTLINES: usize = 16;
/// An outline is large if its box is this many times as wide as the mean one. That box holds many others, so its
/// sides are tested one by one instead.
const LARGE_RATIO: f64 = 4.0;

/// A small convex outline that no other small one comes near.
struct Candidate {
    index: usize,
    /// The circle round it, with the margin.
    centre: DVec2,
    radius_mm: f64,
    /// How often the large outlines wind round it.
    winding: i32,
    is_near_a_side: bool,
}

#[derive(Clone, Copy)]
enum Fate {
    /// It goes through the union with the others.
    United,
    /// It is a piece as it stands.
    Lone,
    /// It lies within other material, and adds nothing.
    Buried,
}

/// Takes out of `outlines` each that is small and convex and has no other within [`LONE_MM`]. Returns as pieces those
/// that are not buried in other material.
pub fn take_lone_pieces(outlines: &mut Region) -> Vec<Region> {
    if outlines.loops.len() < MIN_OUTLINES {
        return Vec::new();
    }
    let fates = fates_of(&outlines.loops);
    let mut lone = Vec::new();
    for (outline, fate) in std::mem::take(&mut outlines.loops).into_iter().zip(fates) {
        match fate {
            Fate::United => outlines.loops.push(outline),
            Fate::Lone => lone.push(Region {
                loops: vec![outline],
            }),
            Fate::Buried => {}
        }
    }
    lone
}

fn fates_of(outlines: &[Vec<DVec2>]) -> Vec<Fate> {
    let box_of = |outline| flat_bounds(outline).grown(LONE_MM / 2.0);
    let mut boxes: Vec<Bounds> = outlines.iter().map(box_of).collect();
    let width_of = |bounds: &Bounds| bounds.size().max_element();
    let large_mm = LARGE_RATIO * boxes.iter().map(width_of).sum::<f64>() / boxes.len() as f64;
    let mut large = Vec::new();
    let mut is_candidate = vec![true; boxes.len()];
    for (index, bounds) in boxes.iter_mut().enumerate() {
        if width_of(bounds) > large_mm {
            large.push(&outlines[index]);
            is_candidate[index] = false;
            *bounds = Bounds::EMPTY;
        }
    }
    overlapping_pairs(&boxes, |a, b| {
        is_candidate[a] = false;
        is_candidate[b] = false;
    });
    let mut candidates: Vec<Candidate> = (0..outlines.len())
        .filter(|&index| is_candidate[index] && is_convex(&outlines[index]))
        .map(|index| Candidate {
            index,
            centre: boxes[index].centre().xy(),
            radius_mm: (boxes[index].size().xy().length() + LONE_MM) / 2.0,
            winding: 0,
            is_near_a_side: false,
        })
        .collect();
    compare_with_large(&mut candidates, &large);

    let mut fates = vec![Fate::United; outlines.len()];
    for candidate in candidates {
        fates[candidate.index] = match candidate.winding {
            _ if candidate.is_near_a_side => Fate::United,
            ..0 => Fate::United,
            0 => Fate::Lone,
            1.. => Fate::Buried,
        };
    }
    fates
}

/// Finds each candidate's winding number, by a ray towards −Y, and whether a side of a large outline comes near it.
fn compare_with_large(candidates: &mut [Candidate], large: &[&Vec<DVec2>]) {
    // The outlines come nearly in this order, which the stable sort makes use of.
    candidates.sort_by(|a, b| a.centre.x.total_cmp(&b.centre.x));
    let radii = candidates.iter().map(|candidate| candidate.radius_mm);
    let reach_mm = radii.fold(0.0, f64::max);
    for side @ [from, to] in large.iter().flat_map(|outline| sides(outline)) {
        let (left, right) = (from.x.min(to.x) - reach_mm, from.x.max(to.x) + reach_mm);
        let first = candidates.partition_point(|candidate| candidate.centre.x < left);
        let over_or_under = candidates[first..].iter_mut();
        for candidate in over_or_under.take_while(|candidate| candidate.centre.x <= right) {
            let centre = candidate.centre;
            let runs_right = to.x > from.x;
            let is_on_the_left = (to - from).perp_dot(centre - from) > 0.0;
            if (from.x > centre.x) != (to.x > centre.x) && is_on_the_left == runs_right {
                candidate.winding += if runs_right { 1 } else { -1 };
            }
            let is_level_with =
                from.y.min(to.y) - reach_mm <= centre.y && centre.y <= from.y.max(to.y) + reach_mm;
            candidate.is_near_a_side |=
                is_level_with && distance_to_segment(side, centre) <= candidate.radius_mm;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn struts_in_and_beside_slabs_unite_as_they_do_with_none_set_aside() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut triangle = |size_mm: f64| {
            let centre = DVec2::new(random.f64(), random.f64()) * 60.0;
            let turn = random.f64() * 7.0;
            [0.0, 2.0, 4.0]
                .map(|angle| centre + DVec2::from_angle(turn + angle) * size_mm)
                .to_vec()
        };
        for _ in 0..20 {
            let mut loops: Vec<_> = (0..300).map(|_| triangle(0.5)).collect();
            loops.extend([triangle(20.0), triangle(25.0), triangle(15.0)]);
            // The last one is a hole where it lies in another, and else inside out.
            loops[302].reverse();
            let mut outlines = Region { loops };
            let expected = outlines.pieces();
            let mut pieces = take_lone_pieces(&mut outlines);
            assert!(outlines.loops.len() < 150);
            pieces.extend(outlines.pieces());
            let [found, expected] = [pieces, expected].map(|pieces| Region::from_iter(&pieces));
            assert_eq!(found.loops.len(), expected.loops.len());
            assert!((found.area() - expected.area()).abs() < 0.01);
        }
    }
}
