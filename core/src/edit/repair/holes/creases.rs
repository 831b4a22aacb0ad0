//! Splitting the loop round several missing faces at the edges where they met, so that each flat one is filled flat.
//!
//! A missing flat face shows as a run of the loop's vertices that lie in one plane. The chord between the ends of that
//! run is the crease where it met the next missing face. The largest such face is cut off along its crease, and the
//! search is repeated on the rest of the loop until that is flat too.

use super::hole::Hole;
use super::patch::clear_area;
use crate::geometry::{Bounds, Triangle, triangle};
use crate::mesh::{BoundaryLoop, Mesh, ShellId, TriangleId, VertexId};
use crate::shape::Shape;
use glam::DVec3;
use std::ops::Range;

/// A loop with more sides than this is not split, since the search takes quadratic time for each face.
const MAX_SIDES: usize = 4000;
/// At most this many faces are cut off one loop.
const MAX_FACES: usize = 32;
/// Points are in one plane within this fraction of their coordinates, which allows for a file with six digits.
const PLANE_FRACTION: f64 = 1e-5;
/// Any three points are in a plane, so it takes four to show a face.
const MIN_CORNERS: usize = 4;
/// A face with only this many corners may be flat by chance: the ends of any two parallel edges are in a plane, which
/// may run through the body.
const MAX_CHANCE_CORNERS: usize = 4;
/// Two normals are parallel if they are within about 2.5°.
const PARALLEL_COSINE: f64 = 0.999;
/// A crease is tried against the surface at this many points.
const CREASE_SAMPLES: u32 = 16;

/// One side of a loop.
#[derive(Clone, Copy)]
struct Side {
    from: VertexId,
    beside: TriangleId,
    /// The normal of the surface across this side. At a crease, that is the face that was cut off.
    normal: DVec3,
}

/// A flat face that is missing.
struct MissingFace {
    /// The indices of its vertices in the loop. They may run on past the loop's end.
    run: Range<usize>,
    hole: Hole,
}

/// Returns the flat faces of a hole, largest first, and then what is left of it.
pub fn split(whole: &Hole, shape: &Shape) -> Vec<Hole> {
    let mesh = shape.mesh();
    if whole.vertices.len() > MAX_SIDES {
        log::debug!(
            "a hole of {} sides is too large to be split at creases",
            whole.vertices.len()
        );
        return vec![whole.clone()];
    }
    if !whole.is_jagged(mesh) {
        return vec![whole.clone()];
    }
    let bounds = whole.bounds;
    let splitter = Splitter {
        shape,
        number: whole.number,
        tolerance: PLANE_FRACTION * bounds.max_abs_coordinate().max(bounds.diagonal()),
    };
    let mut rest = sides_of(whole, mesh);
    let mut faces = Vec::new();
    while faces.len() < MAX_FACES && !splitter.hole_of(&rest).is_flat() {
        let Some(face) = splitter.largest_missing_face(&rest) else {
            break;
        };
        rest = without_face(&rest, &face);
        faces.push(face.hole);
    }
    if faces.len() == MAX_FACES {
        log::debug!("stopped splitting a hole at creases after {MAX_FACES} faces");
    }
    faces.push(splitter.hole_of(&rest));
    faces
}

/// Returns whether one patch is better than those of `faces`, which are what [`split`] made of the hole.
///
/// A single patch must keep clear of the shell. It then wins if the faces' patches cannot keep clear, or if it is
/// smaller than their sum and every face may be flat by chance. A hole that was not split gives false.
pub fn is_better_whole(whole: &Hole, faces: &[Hole], shape: &Shape) -> bool {
    let [flat_faces @ .., _rest] = faces else {
        return true;
    };
    if flat_faces.is_empty() {
        return false;
    }
    let Some(whole_area) = clear_area(whole, shape) else {
        return false;
    };
    let split_area: Option<f64> = faces.iter().map(|face| clear_area(face, shape)).sum();
    let may_be_chance = flat_faces
        .iter()
        .all(|face| face.corner_count() <= MAX_CHANCE_CORNERS);
    split_area.is_none_or(|split_area| may_be_chance && whole_area < split_area)
}

fn sides_of(hole: &Hole, mesh: &Mesh) -> Vec<Side> {
    let normal_of = |id: TriangleId| triangle::normal(mesh.points(id));
    hole.vertices
        .iter()
        .zip(&hole.beside)
        .map(|(&from, &beside)| Side {
            from,
            beside,
            normal: normal_of(beside),
        })
        .collect()
}

/// Returns the loop with the sides of a face replaced by its crease.
fn without_face(sides: &[Side], face: &MissingFace) -> Vec<Side> {
    let crease = Side {
        normal: face.hole.area_vector.normalize_or_zero(),
        ..sides[face.run.start]
    };
    let others = face.run.end - 1..face.run.start + sides.len();
    let mut rest = vec![crease];
    rest.extend(others.map(|index| sides[index % sides.len()]));
    rest
}

/// The search for the faces of one hole.
struct Splitter<'a> {
    shape: &'a Shape,
    /// The hole's number, which its faces keep.
    number: usize,
    /// How far a point may be from a plane or a triangle and still lie on it, in the mesh's unit.
    tolerance: f64,
}

impl Splitter<'_> {
    fn hole_of(&self, sides: &[Side]) -> Hole {
        let (vertices, beside) = sides.iter().map(|side| (side.from, side.beside)).unzip();
        Hole::new(
            self.shape.mesh(),
            BoundaryLoop { vertices, beside },
            self.number,
        )
    }

    fn largest_missing_face(&self, sides: &[Side]) -> Option<MissingFace> {
        let twice_round = sides.repeat(2);
        self.flat_runs(sides)
            .into_iter()
            .filter_map(|run| self.missing_face(&twice_round, run))
            .max_by(|a, b| a.hole.area().total_cmp(&b.hole.area()))
    }

    /// Returns the face on a flat run of the loop's vertices, if it looks like one that is missing.
    fn missing_face(&self, twice_round: &[Side], run: Range<usize>) -> Option<MissingFace> {
        let hole = self.hole_of(&twice_round[run.clone()]);
        // The crease takes the place of the side that leaves the last vertex.
        let sides = &twice_round[run.start..run.end - 1];
        let is_missing = meets_neighbours_as_a_face(&hole, sides)
            && hole.is_flat()
            && !hole.last_side_crosses_another()
            && !self.crease_lies_on_surface(&hole);
        is_missing.then_some(MissingFace { run, hole })
    }

    /// Returns the runs of vertices that lie in one plane and cannot be made longer.
    fn flat_runs(&self, sides: &[Side]) -> Vec<Range<usize>> {
        let count = sides.len();
        let lengths: Vec<usize> = (0..count)
            .map(|start| self.flat_length(sides, start))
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

    /// Returns how many vertices in a row, from `start`, lie in one plane.
    fn flat_length(&self, sides: &[Side], start: usize) -> usize {
        let point = |ahead: usize| {
            self.shape
                .mesh
                .position(sides[(start + ahead) % sides.len()].from)
        };
        let mut base = [0, 1, 2].map(point);
        let mut length = base.len();
        while length < sides.len() && widen(&mut base, point(length)) <= self.tolerance {
            length += 1;
        }
        length
    }

    /// Returns whether any sampled point of the face's crease lies on its shell. Where two faces are gone, so is the
    /// edge between them, so a crease on the shell shows that the face is flat only by chance.
    fn crease_lies_on_surface(&self, face: &Hole) -> bool {
        let from = face.points[0];
        let to = face.points[face.points.len() - 1];
        let shell = face.shell(self.shape);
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
    let cosines = || sides.iter().map(|side| side.normal.dot(normal));
    cosines().all(|cosine| cosine > -PARALLEL_COSINE)
        && cosines().any(|cosine| cosine < PARALLEL_COSINE)
}
