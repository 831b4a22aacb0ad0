//! Splitting the rim of several missing faces at the edges where they met, so that each flat one is filled flat.

use super::patch::Hole;
use crate::geometry::{Bounds, Triangle, triangle};
use crate::mesh::Mesh;
use crate::shape::Shape;
use glam::DVec3;

/// The search takes quadratic time for each face.
const MAX_SIDES: usize = 4000;
const MAX_FACES: usize = 32;
/// Points are in one plane within this share of their coordinates, which allows for a file with six digits.
const PLANE_FRACTION: f64 = 1e-5;
/// Any three points are in a plane, so it takes four to show a face.
const FEWEST_CORNERS: usize = 4;
/// The ends of any two parallel edges are in a plane too, which may run through the part.
const MAX_CHANCE_CORNERS: usize = 4;
/// Within about 2.5°.
const PARALLEL_COSINE: f64 = 0.999;
const CREASE_SAMPLES: u32 = 16;

#[derive(Clone, Copy)]
struct Side {
    from: u32,
    beside: u32,
    /// Of the surface across it, which may be a face that was split off.
    normal: DVec3,
}

/// The flat faces, largest first, and then what is left.
pub fn split(whole: &Hole, shape: &Shape) -> Vec<Hole> {
    let mesh = shape.mesh();
    if whole.vertices.len() > MAX_SIDES || !whole.is_jagged(mesh) {
        return vec![whole.clone()];
    }
    let side = |(&from, &beside): (&u32, &u32)| Side {
        from,
        beside,
        normal: triangle::normal(mesh.points(beside)),
    };
    let mut rim: Vec<Side> = whole.vertices.iter().zip(&whole.beside).map(side).collect();
    let hole_of = |sides: &[Side]| {
        let (vertices, beside) = sides.iter().map(|side| (side.from, side.beside)).unzip();
        Hole::new(mesh, vertices, beside).part_of(whole)
    };
    let tolerance = PLANE_FRACTION
        * whole
            .bounds
            .max_abs_coordinate()
            .max(whole.bounds.diagonal());
    let mut holes = Vec::new();
    while holes.len() < MAX_FACES && !hole_of(&rim).is_flat() {
        let twice_round = rim.repeat(2);
        let faces = flat_runs(&rim, mesh, tolerance)
            .into_iter()
            .filter_map(|run| {
                let face = hole_of(&twice_round[run.clone()]);
                let is_missing = is_missing_face(&face, &twice_round[run.start..run.end - 1]);
                (is_missing && !crease_lies_on_surface(&face, shape, tolerance))
                    .then_some((run, face))
            });
        let Some((run, face)) = faces.max_by(|a, b| a.1.area().total_cmp(&b.1.area())) else {
            break;
        };
        let crease = Side {
            normal: face.lid.normalize_or_zero(),
            ..rim[run.start]
        };
        rim = [&[crease], &twice_round[run.end - 1..run.start + rim.len()]].concat();
        holes.push(face);
    }
    holes.push(hole_of(&rim));
    holes
}

/// Whether one patch is better than those of `faces`, which are what [`split`] made of it.
pub fn is_better_whole(whole: &Hole, faces: &[Hole], shape: &Shape) -> bool {
    let [flat @ .., _rest] = faces else {
        return true;
    };
    let Some(whole_area) = flat.first().and_then(|_| whole.clear_area(shape)) else {
        return false;
    };
    let split_area: Option<f64> = faces.iter().map(|face| face.clear_area(shape)).sum();
    let may_be_chance = flat
        .iter()
        .all(|face| face.corner_count() <= MAX_CHANCE_CORNERS);
    split_area.is_none_or(|split_area| may_be_chance && whole_area < split_area)
}

/// The stretches of corners that lie in one plane and cannot be made longer. They may run on past the rim's end.
fn flat_runs(rim: &[Side], mesh: &Mesh, tolerance: f64) -> Vec<std::ops::Range<usize>> {
    let count = rim.len();
    let point = |index: usize| mesh.position(rim[index % count].from);
    let length_from = |start: usize| {
        let mut base = [0, 1, 2].map(|ahead| point(start + ahead));
        let stays_flat = |&ahead: &usize| widen(&mut base, point(start + ahead)) <= tolerance;
        3 + (3..count).take_while(stays_flat).count()
    };
    let lengths: Vec<usize> = (0..count).map(length_from).collect();
    let is_longest = |&start: &usize| {
        (FEWEST_CORNERS..count).contains(&lengths[start])
            && lengths[(start + count - 1) % count] <= lengths[start]
    };
    (0..count)
        .filter(is_longest)
        .map(|start| start..start + lengths[start])
        .collect()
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

/// The outline of a face that is still there is flat too, but has that face beside it.
fn is_missing_face(face: &Hole, sides: &[Side]) -> bool {
    let Some(normal) = face.lid.try_normalize() else {
        return false;
    };
    let mut cosines = sides.iter().map(|side| side.normal.dot(normal));
    cosines.clone().all(|cosine| cosine > -PARALLEL_COSINE)
        && cosines.any(|cosine| cosine < PARALLEL_COSINE)
        && face.is_flat()
        && !face.last_side_crosses_another()
}

/// Where two faces are gone, so is the edge between them. Points that are in a plane by chance fail this.
fn crease_lies_on_surface(face: &Hole, shape: &Shape, tolerance: f64) -> bool {
    let [from, to] =
        [0, face.vertices.len() - 1].map(|end| shape.mesh.position(face.vertices[end]));
    let shell = face.shell(shape);
    let is_on_surface = |sample: u32| {
        let point = from.lerp(to, (f64::from(sample) + 0.5) / f64::from(CREASE_SAMPLES));
        let touches = |id: u32| {
            shape.shells().of_triangle[id as usize] == shell
                && triangle::nearest_point(shape.mesh.points(id), point).distance(point)
                    <= tolerance
        };
        shape
            .bvh()
            .items_near(&Bounds::EMPTY.with(point).grown(tolerance))
            .into_iter()
            .any(touches)
    };
    (0..CREASE_SAMPLES).any(is_on_surface)
}
