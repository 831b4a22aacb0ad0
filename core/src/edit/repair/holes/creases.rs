//! Splitting the loop round several missing faces at the edges where they met, so that each flat one is filled flat.
//!
//! A missing flat face shows as a run of the loop's vertices that lie in one plane, or as several such runs in the
//! plane of an island. The chord from the end of a run to the start of the next is the crease where the face met
//! another missing one. The largest face is cut off along its creases, and the search is repeated on each loop that is
//! left until that is flat too.

use super::delaunay;
use super::hole::{Hole, PARALLEL_COSINE, Side};
use super::islands::Opening;
use crate::geometry::{Bounds, Triangle, triangle};
use crate::mesh::{ShellId, TriangleId};
use crate::shape::Shape;
use glam::DVec3;
use std::ops::Range;

/// A loop with more sides than this is not split, since the search takes quadratic time for each face.
const MAX_SIDES: usize = 4000;
/// At most this many faces are cut off one loop.
const MAX_FACES: usize = 32;
/// Any three points are in a plane, so it takes four to show a face.
const MIN_CORNERS: usize = 4;
/// A crease is tried against the surface at this many points.
const CREASE_SAMPLES: u32 = 16;
/// The planes of at most this many loops nearby are tried.
const MAX_ISLANDS: usize = 8;

/// A flat face that is missing.
struct MissingFace {
    /// The indices of its vertices in the loop, in rising order. They may run on past the loop's end.
    runs: Vec<Range<usize>>,
    hole: Hole,
}

/// Returns the flat faces of a hole, and what is left of it. `near` are flat loops that may be islands in those faces.
pub fn split(whole: &Hole, near: &[&Hole], shape: &Shape) -> Vec<Hole> {
    if whole.sides.len() > MAX_SIDES {
        log::debug!(
            "a hole of {} sides is too large to be split at creases",
            whole.sides.len()
        );
        return vec![whole.clone()];
    }
    if !whole.is_jagged() {
        return vec![whole.clone()];
    }
    let splitter = Splitter {
        shape,
        near: &near[..near.len().min(MAX_ISLANDS)],
        tolerance: whole.rounding(),
    };
    let mut pending = vec![whole.clone()];
    let mut faces = Vec::new();
    while let Some(hole) = pending.pop() {
        let may_split = faces.len() < MAX_FACES && !hole.is_flat();
        match may_split.then(|| splitter.likeliest_face(&hole)).flatten() {
            Some(face) => {
                pending.extend(face.rest_of(&hole));
                faces.push(face.hole);
            }
            None => faces.push(hole),
        }
    }
    faces
}

impl MissingFace {
    /// Returns the loops that lie beyond its creases.
    fn rest_of(&self, whole: &Hole) -> Vec<Hole> {
        let once_round = self.runs[0].start + whole.sides.len();
        let next_starts = self.runs[1..]
            .iter()
            .map(|run| run.start)
            .chain([once_round]);
        let beyond = |(run, next): (&Range<usize>, usize)| {
            let mut sides: Vec<Side> = (run.end - 1..next).map(|index| whole.side(index)).collect();
            sides.push(Side {
                facing: self.hole.normal(),
                ..whole.side(next)
            });
            Hole::new(sides, whole.number)
        };
        self.runs.iter().zip(next_starts).map(beyond).collect()
    }
}

/// The search for the faces of one hole.
struct Splitter<'a> {
    shape: &'a Shape,
    near: &'a [&'a Hole],
    /// How far a point may be from a plane or a triangle and still lie on it, in the mesh's unit.
    tolerance: f64,
}

impl Splitter<'_> {
    /// Returns a face that has an island, or else the largest.
    fn likeliest_face(&self, hole: &Hole) -> Option<MissingFace> {
        let round_island = |island: &&Hole| {
            let face = self.missing_face(hole, self.runs_in(island, hole))?;
            (face.hole.normal().dot(island.normal()) < 0.0 && face.hole.encircles(island))
                .then_some(face)
        };
        self.near.iter().find_map(round_island).or_else(|| {
            let faces = self
                .flat_runs(hole)
                .into_iter()
                .filter_map(|run| self.face_through(hole, run));
            faces.max_by(|a, b| a.hole.area().total_cmp(&b.hole.area()))
        })
    }

    /// Returns the face on a flat run, with any others of some length that lie in its plane.
    fn face_through(&self, hole: &Hole, run: Range<usize>) -> Option<MissingFace> {
        let mut runs = self.runs_in(&hole.part(run.clone()), hole);
        runs.retain(|run| run.len() > 2);
        let on_several = (runs.len() > 1).then(|| self.missing_face(hole, runs));
        on_several
            .flatten()
            .or_else(|| self.missing_face(hole, vec![run]))
    }

    /// Returns the runs of a hole's sides that lie in the plane of another loop.
    fn runs_in(&self, plane: &Hole, hole: &Hole) -> Vec<Range<usize>> {
        let is_in_plane = |index: usize| plane.local(hole.point(index)).z.abs() <= self.tolerance;
        let count = hole.points.len();
        let Some(off_plane) = (0..count).find(|&index| !is_in_plane(index)) else {
            return Vec::new();
        };
        let mut runs: Vec<Range<usize>> = Vec::new();
        for index in (off_plane..off_plane + count).filter(|&index| is_in_plane(index)) {
            match runs.last_mut() {
                Some(run) if run.end == index => run.end += 1,
                _ => runs.push(index..index + 1),
            }
        }
        runs.retain(|run| run.len() > 1);
        runs
    }

    /// Returns the face on some runs of the loop's vertices, if it looks like one that is missing.
    fn missing_face(&self, whole: &Hole, runs: Vec<Range<usize>>) -> Option<MissingFace> {
        let sides: Vec<Side> = runs
            .iter()
            .cloned()
            .flatten()
            .map(|index| whole.side(index))
            .collect();
        if sides.len() < 3 {
            return None;
        }
        let hole = Hole::new(sides, whole.number);
        // A crease takes the place of the side that leaves a run's last vertex.
        let on_rim = runs.iter().flat_map(|run| run.start..run.end - 1);
        let rim: Vec<Side> = on_rim.map(|index| whole.side(index)).collect();
        let next_runs = runs.iter().cycle().skip(1);
        let mut creases = runs
            .iter()
            .zip(next_runs)
            .map(|(run, next)| [whole.point(run.end - 1), whole.point(next.start)]);
        let is_missing = meets_neighbours_as_a_face(&hole, &rim)
            && hole.is_flat()
            && !creases.any(|crease| self.lies_on_surface(crease, hole.shell(self.shape)))
            && delaunay::triangulate(&Opening::alone(hole.clone()), &[]).is_some();
        is_missing.then_some(MissingFace { runs, hole })
    }

    /// Returns the runs of vertices that lie in one plane and cannot be made longer.
    fn flat_runs(&self, hole: &Hole) -> Vec<Range<usize>> {
        let count = hole.sides.len();
        let lengths: Vec<usize> = (0..count)
            .map(|start| flat_length(hole, start, self.tolerance))
            .collect();
        let mut runs = Vec::new();
        for (start, &length) in lengths.iter().enumerate() {
            let is_within_previous = lengths[(start + count - 1) % count] > length;
            if (MIN_CORNERS..count).contains(&length) && !is_within_previous {
                runs.push(start..start + length);
            }
        }
        runs
    }

    /// Returns whether any sampled point of a crease lies on its shell. Where two faces are gone, so is the edge
    /// between them, so a crease on the shell shows that the face is flat only by chance.
    fn lies_on_surface(&self, [from, to]: [DVec3; 2], shell: ShellId) -> bool {
        (0..CREASE_SAMPLES)
            .map(|sample| (f64::from(sample) + 0.5) / f64::from(CREASE_SAMPLES))
            .any(|along| self.lies_on_shell(from.lerp(to, along), shell))
    }

    fn lies_on_shell(&self, point: DVec3, shell: ShellId) -> bool {
        let shape = self.shape;
        let distance_to =
            |id: TriangleId| triangle::nearest_point(shape.mesh.points(id), point).distance(point);
        shape
            .bvh()
            .triangles_overlapping(Bounds::EMPTY.with(point).grown(self.tolerance))
            .any(|id| shape.shells().of_triangle[id] == shell && distance_to(id) <= self.tolerance)
    }
}

/// Returns how many of a loop's vertices in a row, from `start`, lie within `tolerance` of one plane.
pub fn flat_length(hole: &Hole, start: usize, tolerance: f64) -> usize {
    let mut base = [0, 1, 2].map(|ahead| hole.point(start + ahead));
    let mut length = base.len();
    while length < hole.sides.len() && widen(&mut base, hole.point(start + length)) <= tolerance {
        length += 1;
    }
    length
}

/// Makes `base` the largest face of the tetrahedron that it forms with `point`, and returns the height over that face.
/// So a plane is never extrapolated from three points that lie close together.
fn widen(base: &mut Triangle, point: DVec3) -> f64 {
    let [a, b, c] = *base;
    let six_volumes = triangle::cross(*base).dot(point - a).abs();
    for face in [[a, b, point], [b, c, point], [c, a, point]] {
        if triangle::area(face) > triangle::area(*base) {
            *base = face;
        }
    }
    six_volumes / triangle::cross(*base).length().max(f64::MIN_POSITIVE)
}

/// Returns whether a face would meet the surface across `sides` at an angle somewhere, and nowhere lie back on it. The
/// outline of a face that is still there is flat too, but a patch over it would lie back on that face.
fn meets_neighbours_as_a_face(face: &Hole, sides: &[Side]) -> bool {
    let Some(normal) = face.area_vector.try_normalize() else {
        return false;
    };
    let cosines = || sides.iter().map(|side| side.facing.dot(normal));
    cosines().all(|cosine| cosine > -PARALLEL_COSINE)
        && cosines().any(|cosine| cosine < PARALLEL_COSINE)
}
