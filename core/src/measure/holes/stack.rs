//! Joins the walls that follow each other along one axis into holes.

use super::fasteners::nut_slot_beyond;
use super::hole::{Hole, Outline, Recess, RecessKind};
use super::wall::Wall;
use crate::base::DisjointSets;
use crate::geometry::Bounds;
use crate::measure::surface::Surface;
use crate::spatial::Bvh;

/// Two walls share an axis if they are parallel within this sine, and off centre by under this fraction of the
/// narrower one's radius.
const PARALLEL_SINE: f64 = 0.02;
const OFF_CENTRE_FRACTION: f64 = 0.1;
/// Lengths that are this near, in mm, are the same.
const SAME_MM: f64 = 0.05;
/// A step that widens a hole by more than this factor is a hole of its own, as a cup is beside the hole in its floor.
const MAX_WIDENING: f64 = 3.5;
/// A cone that widens a bore by this factor is a countersink, and a smaller one a chamfer. A screw's head is 1.7 times
/// as wide as its clearance, or more.
const COUNTERSINK_WIDENING: f64 = 1.5;
/// OpenSCAD gives a round hole of up to this diameter six sides. The smallest nut is larger.
const MAX_ROUND_HEXAGON_MM: f64 = 3.85;

/// Returns the holes that some walls make.
pub fn holes_of(surface: &Surface, walls: Vec<Wall>) -> Vec<Hole> {
    let mut with_slots = Vec::new();
    for stack in stacks(surface, walls) {
        with_slots.extend(nut_slot_beyond(surface, &stack[0], 0));
        with_slots.extend(nut_slot_beyond(surface, &stack[stack.len() - 1], 1));
        with_slots.extend(stack);
    }
    let holes = stacks(surface, with_slots).into_iter();
    holes.map(|stack| hole_of(surface, stack)).collect()
}

/// Groups the walls by their hole. Those of one hole point the same way, and are in that order.
fn stacks(surface: &Surface, walls: Vec<Wall>) -> Vec<Vec<Wall>> {
    let reach = |wall: &Wall| {
        let axis: Bounds = wall.ends.iter().map(|end| end.centre).collect();
        axis.grown(wall.widest())
    };
    let boxes: Vec<Bounds> = walls.iter().map(reach).collect();
    let bvh = Bvh::of_boxes(&boxes);
    let mut sets = DisjointSets::new(walls.len());
    for (index, wall) in (0..).zip(&walls) {
        for other in bvh.overlapping(boxes[index as usize]) {
            if other > index && runs_into(surface, wall, &walls[other as usize]) {
                sets.join(index, other);
            }
        }
    }
    let mut stacks = sets.into_groups(walls);
    for stack in &mut stacks {
        let axis = stack[0].axis;
        stack.iter_mut().for_each(|wall| wall.point_along(axis));
        stack.sort_by(|a, b| a.middle().dot(axis).total_cmp(&b.middle().dot(axis)));
        // A nut's slot is found from the bore on each side of it.
        stack.dedup_by(|a, b| {
            a.middle().distance(b.middle()) < SAME_MM && a.is_hexagon && b.is_hexagon
        });
    }
    stacks
}

/// Returns whether two walls are of one hole: they share an axis, and meet with nothing between them.
fn runs_into(surface: &Surface, first: &Wall, second: &Wall) -> bool {
    let between = second.middle() - first.middle();
    let near_end =
        |wall: &Wall, sign: f64| wall.ends[usize::from(sign * wall.axis.dot(between) > 0.0)];
    let radii = [near_end(first, 1.0).radius, near_end(second, -1.0).radius];
    let (narrow, wide) = (radii[0].min(radii[1]), radii[0].max(radii[1]));
    let gap = between.dot(first.axis).abs() - first.depth().midpoint(second.depth());
    // A fillet between the two can be no higher than the step is wide.
    first.axis.cross(second.axis).length() <= PARALLEL_SINE
        && between.cross(first.axis).length() <= OFF_CENTRE_FRACTION * narrow
        && wide <= MAX_WIDENING * narrow
        && gap <= wide - narrow + SAME_MM
        && surface.are_of_one_body(first.triangles[0], second.triangles[0])
        && surface
            .first_hit(first.triangles[0], first.middle(), between)
            .is_none()
}

fn hole_of(surface: &Surface, mut stack: Vec<Wall>) -> Hole {
    let triangles = stack
        .iter()
        .flat_map(|wall| &wall.triangles)
        .copied()
        .collect();
    if has_its_mouth_last(&stack) {
        let axis = -stack[0].axis;
        stack.reverse();
        stack.iter_mut().for_each(|wall| wall.point_along(axis));
    }
    let is_sealed = stack[0].ends[0].is_closed;
    let through = !stack[stack.len() - 1].ends[1].is_closed;
    // As on a drawing, the point that a drill leaves does not count in the depth.
    if let [.., _, point] = &stack[..]
        && !through
        && point.ends[1].radius < point.ends[0].radius
    {
        stack.pop();
    }
    let bore = bore_of(&stack);
    let (diameter_mm, outline) = outline_of(&stack[bore], through);
    let ends = [
        stack[0].ends[0].centre,
        stack[stack.len() - 1].ends[1].centre,
    ];
    Hole {
        diameter_mm,
        outline,
        depth_mm: ends[0].distance(ends[1]),
        bore_depth_mm: stack[bore].depth(),
        through,
        is_sealed,
        centre_mm: ends[0].midpoint(ends[1]),
        axis: -stack[bore].axis,
        recesses: (0..stack.len())
            .filter_map(|index| recess_of(&stack, index, bore))
            .collect(),
        placement: surface.index,
        triangles,
    }
}

/// A hole's mouth is its open end, or else its wider one, or else its upper one.
fn has_its_mouth_last(stack: &[Wall]) -> bool {
    let (first, last) = (stack[0].ends[0], stack[stack.len() - 1].ends[1]);
    if first.is_closed != last.is_closed {
        first.is_closed
    } else if (first.radius - last.radius).abs() > SAME_MM {
        last.radius > first.radius
    } else {
        last.centre.z > first.centre.z
    }
}

/// Returns the index of the wall that gives the hole its diameter: the narrowest, and a cone only if all are.
fn bore_of(stack: &[Wall]) -> usize {
    let order = |&a: &usize, &b: &usize| {
        let (a, b) = (&stack[a], &stack[b]);
        a.is_cone()
            .cmp(&b.is_cone())
            .then(a.narrowest().total_cmp(&b.narrowest()))
    };
    (0..stack.len()).min_by(order).unwrap_or(0)
}

fn outline_of(wall: &Wall, through: bool) -> (f64, Outline) {
    let (narrow_mm, wide_mm) = (2.0 * wall.narrowest(), 2.0 * wall.widest());
    if wall.is_cone() {
        // What matters is what passes through a hole, or what fits into a pit.
        let diameter_mm = if through { narrow_mm } else { wide_mm };
        (diameter_mm, Outline::Cone { narrow_mm, wide_mm })
    } else if wall.is_hexagon && wide_mm > MAX_ROUND_HEXAGON_MM {
        let across_flats_mm = wall.widest() * 3.0_f64.sqrt();
        (wide_mm, Outline::Hexagon { across_flats_mm })
    } else {
        (wide_mm, Outline::Round)
    }
}

/// Returns the recess that a wall is. The bore itself and a chamfer are none.
fn recess_of(stack: &[Wall], index: usize, bore: usize) -> Option<Recess> {
    let wall = &stack[index];
    if index == bore || wall.widest() < stack[bore].narrowest() + SAME_MM / 2.0 {
        return None;
    }
    let farther_out = if index < bore {
        &stack[..index]
    } else {
        &stack[index + 1..]
    };
    let is_hidden = farther_out
        .iter()
        .any(|other| other.narrowest() < wall.narrowest() - SAME_MM);
    let (diameter_mm, outline) = outline_of(wall, false);
    let kind = match outline {
        Outline::Cone { narrow_mm, wide_mm } if wide_mm < COUNTERSINK_WIDENING * narrow_mm => {
            return None;
        }
        Outline::Cone { .. } => RecessKind::Countersink {
            angle_degrees: 2.0
                * (wall.widest() - wall.narrowest())
                    .atan2(wall.depth())
                    .to_degrees(),
        },
        Outline::Hexagon { across_flats_mm } => RecessKind::NutTrap { across_flats_mm },
        Outline::Round if is_hidden => RecessKind::Groove,
        Outline::Round => RecessKind::Counterbore,
    };
    Some(Recess {
        kind,
        diameter_mm,
        depth_mm: wall.depth(),
    })
}
