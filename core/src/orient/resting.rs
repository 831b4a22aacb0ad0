//! The directions in which a mesh might be stood on a bed.

use crate::geometry::{ConvexOutline, nearest_on_segment, triangle};
use crate::mesh::Mesh;
use glam::{DVec2, DVec3, IVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The directions that most of the surface faces.
const FLAT_DIRECTIONS: usize = 32;
/// Normals are grouped in cells of this size, about a tenth of a degree.
const NORMAL_STEP: f64 = 0.002;
/// Directions whose cosine is above this, half a degree, are one.
const SAME_COSINE: f64 = 0.99996;
/// Tipping looks at no more vertices than this, and gives up on a part that keeps rolling.
const MAX_POINTS: usize = 30_000;
const MAX_TIPS: usize = 40;

/// As it stands, which comes first; on each of its largest flats; and as it falls from all round.
pub fn directions(mesh: &Mesh) -> Vec<DVec3> {
    let used = mesh
        .positions
        .iter()
        .zip(mesh.used_vertices())
        .filter(|(_, is_used)| *is_used);
    let points: Vec<DVec3> = used
        .map(|(&point, _)| point)
        .step_by(mesh.positions.len().div_ceil(MAX_POINTS))
        .collect();
    let (centre, touch) = (centre_of_surface(mesh), mesh.bounds().diagonal() * 1e-6);
    let all_round = (0..27).into_par_iter().filter_map(|cell| {
        (IVec3::new(cell % 3, cell / 3 % 3, cell / 9) - 1)
            .as_dvec3()
            .try_normalize()
    });
    let fallen: Vec<DVec3> = all_round
        .map(|down| come_to_rest(&points, centre, touch, down))
        .collect();
    let mut distinct = vec![DVec3::NEG_Z];
    for down in flat_directions(mesh).into_iter().chain(fallen) {
        if distinct.iter().all(|kept| kept.dot(down) < SAME_COSINE) {
            distinct.push(down + 0.0);
        }
    }
    distinct
}

fn flat_directions(mesh: &Mesh) -> Vec<DVec3> {
    let mut sums: FxHashMap<IVec3, DVec3> = FxHashMap::default();
    for cross in mesh
        .triangle_ids()
        .map(|id| triangle::cross(mesh.points(id)))
    {
        *sums
            .entry((cross.normalize_or_zero() / NORMAL_STEP).round().as_ivec3())
            .or_default() += cross;
    }
    let mut sums: Vec<DVec3> = sums.into_values().collect();
    sums.par_sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    sums.into_iter()
        .take(FLAT_DIRECTIONS)
        .filter_map(DVec3::try_normalize)
        .collect()
}

/// A print is mostly its skin, so this stands for its centre of mass. It holds for an open mesh too.
fn centre_of_surface(mesh: &Mesh) -> DVec3 {
    let faces = mesh.triangle_ids().map(|id| mesh.points(id));
    let sum: glam::DVec4 = faces
        .map(|face| triangle::centroid(face).extend(1.0) * triangle::area(face))
        .sum();
    sum.truncate() / sum.w
}

/// Tips the points over until their centre lies above what touches the bed.
fn come_to_rest(points: &[DVec3], centre: DVec3, touch: f64, mut down: DVec3) -> DVec3 {
    for _ in 0..MAX_TIPS {
        let (x, y) = down.any_orthonormal_pair();
        let from_centre = |point: &DVec3| DVec2::new(x.dot(point - centre), y.dot(point - centre));
        let bed = points
            .iter()
            .map(|point| point.dot(down))
            .fold(f64::MIN, f64::max);
        let feet: Vec<DVec2> = points
            .iter()
            .filter(|point| bed - point.dot(down) <= touch)
            .map(from_centre)
            .collect();
        let Some(pivot) = nearest_to_origin(feet).filter(|pivot| pivot.length() > touch) else {
            break;
        };
        let ahead = -pivot.normalize();
        let slope = |point: &DVec3| {
            let run = ahead.dot(from_centre(point) - pivot);
            (run > touch).then(|| (bed - point.dot(down)) / run)
        };
        let Some(least_slope) = points.iter().filter_map(slope).reduce(f64::min) else {
            break;
        };
        down = (down + (x * ahead.x + y * ahead.y) * least_slope).normalize();
    }
    down
}

/// On the points' convex hull. `None` if the origin is inside it.
fn nearest_to_origin(points: Vec<DVec2>) -> Option<DVec2> {
    let first = *points.first()?;
    let hull = ConvexOutline::around(points);
    if hull.corners.len() > 2 && hull.sides().all(|[from, to]| from.perp_dot(to) >= 0.0) {
        return None;
    }
    let on_sides = hull
        .sides()
        .map(|side| nearest_on_segment(side, DVec2::ZERO));
    on_sides
        .chain([first])
        .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
}
