//! Bringing back edges and corners that went missing with all their faces, by carrying surfaces on until they meet.

use super::hole::{Hole, PARALLEL_COSINE, Side};
use super::{creases, lids};
use crate::geometry::triangle;
use crate::shape::Shape;
use glam::{DMat3, DVec3};

/// Three planes meet in a sure point if the determinant of their normals is over this. It is 1 at a box's corner.
const MIN_DETERMINANT: f64 = 0.1;
/// A loop with more sides than this is not searched, since that takes quadratic time.
const MAX_SIDES: usize = 4000;
/// At most this many planes are tried as the top of missing walls.
const MAX_PLANES: usize = 6;

/// Returns the faces round the edges and corners that the hole shows, if it shows any.
pub fn bring_back(hole: &Hole, shape: &Shape) -> Option<Vec<Hole>> {
    of_neighbours(hole, shape)
        .or_else(|| of_lost_walls(hole, shape))
        .or_else(|| of_three_faces(hole, shape))
}

/// Returns the faces of a hole that is bitten out of two or three flat faces, which are carried on to their edge or
/// corner.
fn of_neighbours(hole: &Hole, shape: &Shape) -> Option<Vec<Hole>> {
    let count = hole.sides.len();
    let facing = |index: usize| hole.side(index).facing;
    let starts: Vec<usize> = (0..count)
        .filter(|&index| facing(index).dot(facing(index + count - 1)) < PARALLEL_COSINE)
        .collect();
    if !(2..=3).contains(&starts.len()) {
        return None;
    }
    let planes: Vec<Side> = starts.iter().map(|&start| hole.side(start)).collect();
    faces_in(&planes, &starts, hole).filter(|faces| are_evident(faces, shape))
}

/// Returns the three flat faces that are gone with the corner where they met.
///
/// Any loop of six sides could be taken for such a hole. So every side must be an edge at which the surface turns, and
/// one face must have a corner to spare.
fn of_three_faces(hole: &Hole, shape: &Shape) -> Option<Vec<Hole>> {
    let count = hole.sides.len();
    if hole.corner_count <= 6 || count > MAX_SIDES {
        return None;
    }
    let end_of_run = |start: usize| start + creases::flat_length(hole, start, hole.rounding()) - 1;
    (0..count).find_map(|first| {
        let starts = [first, end_of_run(first), end_of_run(end_of_run(first))];
        let ends = [starts[1], starts[2], first + count];
        if starts[2] + 2 > ends[2] || end_of_run(starts[2]) < ends[2] {
            return None;
        }
        let runs = [0, 1, 2].map(|run| hole.part(starts[run]..ends[run] + 1));
        let turns = |run: &Hole| {
            run.sides[..run.sides.len() - 1]
                .iter()
                .all(|side| side.facing.dot(run.normal()).abs() < PARALLEL_COSINE)
        };
        if !runs.iter().all(|run| run.corner_count >= 3 && turns(run)) {
            return None;
        }
        let planes = runs.map(|run| Side {
            facing: run.normal(),
            ..run.sides[0]
        });
        faces_in(&planes, &starts, hole).filter(|faces| are_evident(faces, shape))
    })
}

/// Divides a hole into a face in each of two or three planes, which are given as a point and a normal. Each face has
/// the run of the loop from one of `starts` to the next, and the point where three planes meet.
fn faces_in(planes: &[Side], starts: &[usize], hole: &Hole) -> Option<Vec<Hole>> {
    let apex = match *planes {
        [a, b, c] => Some(meeting_point([a, b, c], hole)?),
        _ => None,
    };
    let mut faces = Vec::new();
    for (index, (plane, &start)) in planes.iter().zip(starts).enumerate() {
        let end = starts
            .get(index + 1)
            .copied()
            .unwrap_or(starts[0] + hole.sides.len());
        let mut sides: Vec<Side> = (start..=end).map(|side| hole.side(side)).collect();
        sides.extend(apex.map(|from| Side { from, ..*plane }));
        let face = Hole::new(sides, hole.number);
        if face.normal().dot(plane.facing) < PARALLEL_COSINE || face.depth() > hole.rounding() {
            return None;
        }
        faces.push(face);
    }
    Some(faces)
}

/// Returns the point where the planes beside three sides meet, if it is sure and near the hole.
fn meeting_point(sides: [Side; 3], hole: &Hole) -> Option<DVec3> {
    let origin = hole.centre();
    let normals = DMat3::from_cols(sides[0].facing, sides[1].facing, sides[2].facing).transpose();
    let heights = DVec3::from(sides.map(|side| side.facing.dot(side.from - origin)));
    let offset =
        (normals.determinant().abs() > MIN_DETERMINANT).then(|| normals.inverse() * heights)?;
    (offset.length() <= hole.bounds.diagonal()).then_some(origin + offset)
}

/// Returns the faces of a hole where a flat face is gone with some of the walls that led up to it.
///
/// The loop then runs in that face's plane, goes down a wall's edge, along its foot, and up again. Each foot is carried
/// up along those edges to the plane. The faces are the walls, and then the flat one.
fn of_lost_walls(hole: &Hole, shape: &Shape) -> Option<Vec<Hole>> {
    if hole.sides.len() > MAX_SIDES {
        return None;
    }
    let mut tops = tops_of(hole);
    tops.sort_by(|a, b| b.plane.area().total_cmp(&a.plane.area()));
    tops.iter().take(MAX_PLANES).find_map(|top| {
        let faces = top.faces_of(hole)?;
        are_evident(&faces, shape).then_some(faces)
    })
}

/// A plane that walls may have led up to.
struct Top {
    /// A stretch of the loop that lies in it.
    plane: Hole,
    /// The index in the loop of that stretch's first point.
    start: usize,
    /// The direction of the walls' edges.
    up: DVec3,
}

/// Returns the flat stretches of the loop that lie between a side that comes up, and one that goes down the same way.
fn tops_of(hole: &Hole) -> Vec<Top> {
    let count = hole.points.len();
    let direction = |side: usize| (hole.point(side + 1) - hole.point(side)).normalize_or_zero();
    let mut tops = Vec::new();
    for rising in 0..count {
        let up = direction(rising);
        let is_along = |side: &usize| direction(*side).dot(up).abs() > PARALLEL_COSINE;
        let Some(falling) = (rising + 1..rising + count).find(is_along) else {
            continue;
        };
        if falling < rising + 3 || direction(falling).dot(up) > 0.0 {
            continue;
        }
        let plane = hole.part(rising + 1..falling + 1);
        let crosses_walls = plane.normal().dot(up).abs() > MIN_DETERMINANT;
        if plane.corner_count >= 3 && plane.depth() <= hole.rounding() && crosses_walls {
            tops.push(Top {
                plane,
                start: rising + 1,
                up,
            });
        }
    }
    tops
}

impl Top {
    /// Returns the walls and the flat face, if every side that leaves the plane goes straight down from it.
    fn faces_of(&self, hole: &Hole) -> Option<Vec<Hole>> {
        let count = hole.sides.len();
        let is_in_plane = |side: &Side| self.plane.local(side.from).z.abs() <= hole.rounding();
        // The first side comes again at the end, so that every foot has a side of the plane before and after it.
        let sides: Vec<Side> = (self.start..=self.start + count)
            .map(|side| hole.side(side))
            .collect();
        let stretches: Vec<&[Side]> = sides
            .chunk_by(|a, b| is_in_plane(a) == is_in_plane(b))
            .collect();
        let mut faces = Vec::new();
        let mut top = Vec::new();
        for (index, stretch) in stretches.iter().enumerate() {
            if index % 2 == 0 {
                top.extend_from_slice(stretch);
                continue;
            }
            let down = *stretches[index - 1].last()?;
            let arrival = *stretches.get(index + 1)?.first()?;
            let edge = self.top_edge(stretch, [down.from, arrival.from], hole.rounding())?;
            let wall = [down]
                .iter()
                .chain(*stretch)
                .chain([&arrival])
                .chain(edge.iter().rev())
                .copied()
                .collect();
            faces.push(Hole::new(wall, hole.number));
            top.extend(edge);
        }
        top.pop();
        faces.push(Hole::new(top, hole.number));
        Some(faces)
    }

    /// Returns the points above a wall's foot, but for its `ends`, which the loop has already.
    fn top_edge(&self, foot: &[Side], ends: [DVec3; 2], rounding: f64) -> Option<Vec<Side>> {
        let raised = |side: &Side| Side {
            from: self.plane.meet_plane(side.from, self.up),
            ..*side
        };
        let is_below = |side: &Side| (raised(side).from - side.from).dot(self.up) > 0.0;
        let mut edge: Vec<Side> = foot.iter().map(raised).collect();
        edge.dedup_by(|a, b| a.from.distance(b.from) <= rounding);
        let [first, between @ .., last] = &edge[..] else {
            return None;
        };
        let meets_ends =
            first.from.distance(ends[0]) <= rounding && last.from.distance(ends[1]) <= rounding;
        // A point on a straight stretch would only make slivers.
        let is_corner =
            |at: &usize| !triangle::is_degenerate([0, 1, 2].map(|ahead| edge[at + ahead].from));
        let corners = (0..between.len()).filter(is_corner).map(|at| between[at]);
        (meets_ends && foot.iter().all(is_below)).then(|| corners.collect())
    }
}

/// Returns whether each face is flat or a wall, and keeps clear of the surface.
fn are_evident(faces: &[Hole], shape: &Shape) -> bool {
    faces.iter().all(|face| {
        face.corner_count >= 3
            && lids::clear_patch(face, shape).is_some_and(|patch| patch.is_evident())
    })
}
