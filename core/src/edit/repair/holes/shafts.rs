//! Walls that have lost one of their rims, since the flat face in which they ended is missing too.
//!
//! The rim that is left is carried straight on until it meets the plane of that face, where it becomes an island. So a
//! bore stays open through a missing underside, and a pin whose top is all that is left stands on its base again.

use super::delaunay;
use super::hole::{Hole, PARALLEL_COSINE, SMOOTH_COSINE, Side};
use super::islands::Opening;
use super::obstacles::{Obstacles, is_in_sight};
use super::patch::{Patch, has_three_corners};
use super::rim::{MIN_ROUND_CORNERS, Rim, RimKind};
use crate::geometry::{Bounds, Ray, Triangle, encloses, sides};
use crate::shape::Shape;
use crate::spatial::Bvh;
use glam::{DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// A bore that stops this near a missing face has lost its chamfer. Farther off it may as well have lost its floor.
const MAX_CHAMFER_MM: f64 = 1.0;
/// A rim that is not flat is taken to have lost a chamfer if it is within this fraction of its diagonal of the face.
const CHAMFER_FRACTION: f64 = 0.1;
/// A rim is the end of a bore if it flares inward by more than this, which is the sine of 80°.
const BORE_FLARE: f64 = -0.985;

/// What came of carrying rims on.
#[derive(Default)]
pub struct Shafts {
    pub walls: Vec<Patch>,
    /// Pairs of loop numbers, of a bore and a face that it may have gone through.
    pub doubtful: Vec<[usize; 2]>,
}

/// A wall from a rim to a missing face.
struct Shaft {
    /// The wall's lost rim, as an island in that face.
    foot: Hole,
    length: f64,
    wall: Vec<Triangle>,
}

/// Carries on each rim that calls for it, and moves it from `openings` to the islands of the face that it meets.
pub fn sink(openings: &mut Vec<Opening>, shape: &Shape, mm_per_unit: f64) -> Shafts {
    let box_of_face = |opening: &Opening| {
        if opening.outer.is_flat() && !opening.outer.lies_back() {
            opening.outer.bounds
        } else {
            Bounds::EMPTY
        }
    };
    let faces = Bvh::of_boxes(&openings.iter().map(box_of_face).collect::<Vec<_>>());
    let mut faces_of_loop: FxHashMap<usize, usize> = FxHashMap::default();
    for hole in openings.iter().flat_map(Opening::loops) {
        *faces_of_loop.entry(hole.number).or_default() += 1;
    }
    let mut shafts = Shafts::default();
    let mut is_sunk = vec![false; openings.len()];
    for index in 0..openings.len() {
        // A face that was split off a loop has creases among its sides, and no wall can begin at those.
        if !openings[index].islands.is_empty() || faces_of_loop[&openings[index].outer.number] > 1 {
            continue;
        }
        let rim = Rim::new(&openings[index].outer, shape);
        let Some(face) = face_for(&rim, openings, &faces).filter(|&face| !is_sunk[face]) else {
            continue;
        };
        let may_have_floor =
            rim.hole.is_flat() && !rim.wants_partner() && rim.hole.flare() < BORE_FLARE;
        let is_sure =
            |shaft: &Shaft| !may_have_floor || shaft.length * mm_per_unit <= MAX_CHAMFER_MM;
        let shaft = shaft_to(&openings[face], rim.hole, shape);
        let may_be_there = shaft.is_some()
            || !rim.hole.is_flat()
            || is_round_and_in_sight(rim.hole, &openings[face].outer, shape);
        let Some(shaft) = shaft.filter(is_sure) else {
            shafts
                .doubtful
                .extend(may_be_there.then_some([rim.hole.number, openings[face].outer.number]));
            continue;
        };
        log::debug!(
            "the loop {} is carried on by {}",
            rim.hole.number,
            shaft.length
        );
        shafts.walls.push(Patch::evident([rim.hole], shaft.wall));
        openings[face].islands.push(shaft.foot);
        is_sunk[index] = true;
    }
    let mut is_sunk = is_sunk.into_iter();
    openings.retain(|_| is_sunk.next() == Some(false));
    shafts
}

/// Returns the box that a face must reach into for [`rises_from`] to hold.
pub fn reach_of(hole: &Hole) -> Bounds {
    hole.bounds
        .grown(hole.rounding() + CHAMFER_FRACTION * hole.bounds.diagonal())
}

/// Returns whether a rim that is not flat is an island in a flat face, with its walls partly gone. It then lies partly
/// in that face's plane, or is the end of a bore just below it.
pub fn rises_from(hole: &Hole, face: &Hole) -> bool {
    let is_in_plane = |point: &DVec3| face.local(*point).z.abs() <= face.rounding();
    let is_just_below = |point: &DVec3| {
        (0.0..CHAMFER_FRACTION * hole.bounds.diagonal()).contains(&-face.local(*point).z)
    };
    let is_bore = || hole.flare() < -SMOOTH_COSINE && hole.points.iter().all(is_just_below);
    hole.area_vector.dot(face.normal()) < 0.0
        && (hole.edges().any(|ends| ends.iter().all(is_in_plane)) || is_bore())
        && !face.lies_back()
        && (face.encircles(hole) || has_room_for(hole, hole.centre(), face))
}

/// Returns the index of the face that a rim calls for a wall to. `faces` is a tree of the flat openings.
fn face_for(rim: &Rim, openings: &[Opening], faces: &Bvh) -> Option<usize> {
    if rim.hole.is_flat() {
        return nearest_face_in_line(rim, openings, faces);
    }
    let near = faces
        .overlapping(reach_of(rim.hole))
        .map(|face| face as usize);
    near.filter(|&face| rises_from(rim.hole, &openings[face].outer))
        .min()
}

/// Returns the shaft from a rim to a face, if there is room for it.
fn shaft_to(face: &Opening, hole: &Hole, shape: &Shape) -> Option<Shaft> {
    let direction = if hole.is_flat() {
        hole.normal()
    } else {
        face.outer.normal()
    };
    let Opening { outer, islands } = face;
    let feet = feet_of(hole, outer, direction);
    let wall = wall_between(hole, &feet);
    let foot = loop_through(&feet, hole)?;
    let overlaps_foot = |island: &Hole| island.encircles(&foot) || foot.encircles(island);
    let with_foot = Opening {
        outer: outer.clone(),
        islands: vec![foot.clone()],
    };
    let fits =
        delaunay::triangulate(&with_foot, &[]).is_some() && !islands.iter().any(overlaps_foot);
    (fits && Obstacles::around([hole, outer], shape).allow_all(&wall)).then(|| Shaft {
        length: hole.points[0].distance(feet[0]),
        foot,
        wall,
    })
}

/// Returns the index of the nearest face on a flat rim's axis, if the rim calls for a wall that way.
fn nearest_face_in_line(rim: &Rim, openings: &[Opening], faces: &Bvh) -> Option<usize> {
    let hole = rim.hole;
    let directions = if rim.wants_partner() {
        vec![-hole.normal(), hole.normal()]
    } else if hole.corner_count > 3 && hole.is_funnel() {
        vec![-hole.normal()]
    } else {
        return None;
    };
    let origin = hole.centre();
    let mut nearest = None;
    let mut shortest = f64::INFINITY;
    for direction in directions {
        faces.along(
            &Ray { origin, direction },
            0.0..f64::INFINITY,
            |index, _| {
                let face = &openings[index as usize].outer;
                let length = (face.meet_plane(origin, direction) - origin).dot(direction);
                if (hole.rounding()..shortest).contains(&length) && goes_through(rim, face) {
                    nearest = Some(index as usize);
                    shortest = length;
                }
            },
        );
    }
    nearest
}

/// Returns whether a round rim has nothing between its middle and a face. Its wall may then have broken out of the
/// face's side, where no whole shaft fits.
fn is_round_and_in_sight(hole: &Hole, face: &Hole, shape: &Shape) -> bool {
    let centre = hole.centre();
    hole.corner_count >= MIN_ROUND_CORNERS
        && is_in_sight(centre, face.meet_plane(centre, hole.normal()), shape)
}

/// Returns whether a rim's axis goes through a face that is large enough, and faces the right way.
fn goes_through(rim: &Rim, face: &Hole) -> bool {
    let hole = rim.hole;
    // A loose sheet is the top of a pin only if it is parallel to the face.
    let min_cosine = if rim.kind == RimKind::Outline {
        PARALLEL_COSINE
    } else {
        SMOOTH_COSINE
    };
    let on_face = face.meet_plane(hole.centre(), hole.normal());
    -hole.normal().dot(face.normal()) > min_cosine && has_room_for(hole, on_face, face)
}

/// Returns whether a face is larger than a rim, and holds the point over the rim's middle.
fn has_room_for(hole: &Hole, middle: DVec3, face: &Hole) -> bool {
    hole.area() < face.area() && encloses(sides(&face.outline()), face.local(middle).xy())
}

/// Returns where each point of a rim meets a face's plane. A point that is in the plane stays, and is also the foot of
/// a neighbour straight above it.
fn feet_of(hole: &Hole, face: &Hole, direction: DVec3) -> Vec<DVec3> {
    let count = hole.points.len();
    let foot_at = |index: usize| {
        let foot = face.meet_plane(hole.point(index), direction);
        let around = [index, index + 1, index + count - 1].map(|at| hole.point(at));
        around
            .into_iter()
            .find(|point| point.distance(foot) <= face.rounding())
            .unwrap_or(foot)
    };
    (0..count).map(foot_at).collect()
}

/// Returns the loop through the feet of a rim's points, if it has an inside.
fn loop_through(feet: &[DVec3], hole: &Hole) -> Option<Hole> {
    let is_distinct = |&index: &usize| feet[index] != feet[(index + 1) % feet.len()];
    let side = |index: usize| Side {
        from: feet[index],
        ..hole.sides[index]
    };
    let sides: Vec<Side> = (0..feet.len()).filter(is_distinct).map(side).collect();
    (sides.len() >= 3).then(|| Hole::new(sides, hole.number))
}

fn wall_between(hole: &Hole, feet: &[DVec3]) -> Vec<Triangle> {
    let mut wall = Vec::new();
    for (index, [from, to]) in hole.edges().enumerate() {
        let [from_foot, to_foot] = [feet[index], feet[(index + 1) % feet.len()]];
        wall.extend([[from, to, to_foot], [from, to_foot, from_foot]]);
    }
    wall.retain(|&face| has_three_corners(face));
    wall
}
