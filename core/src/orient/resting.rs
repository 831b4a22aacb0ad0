//! The directions in which a mesh might be stood on a bed: on its largest flats, and wherever it comes to rest when
//! it is dropped.

use crate::geometry::{ConvexOutline, nearest_on_segment, triangle};
use crate::mesh::Mesh;
use glam::{DVec2, DVec3, DVec4, IVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The number of flats that are tried, largest first. A flat is all the triangles that face one way, in one plane or
/// not.
const MAX_FLATS: usize = 32;
/// Normals are grouped in cells of this size, which is about a tenth of a degree.
const NORMAL_STEP: f64 = 0.002;
/// Two directions are one if their cosine is above this, which is half a degree.
const SAME_COSINE: f64 = 0.99996;
/// Tipping looks at no more vertices than this. It only proposes directions, which are then measured on the whole mesh.
const MAX_POINTS: usize = 30_000;
/// A part that still rolls after this many tips is left as it lies.
const MAX_TIPS: usize = 40;
/// A point touches the bed if it is within this fraction of the part's diagonal from it.
const TOUCH_FRACTION: f64 = 1e-6;

/// Returns distinct directions that could point at the bed. The first is the one that does now. A part that
/// `can_be_raised` on supports need not rest, so it gets tilted directions too.
pub fn directions(mesh: &Mesh, can_be_raised: bool) -> Vec<DVec3> {
    let solid = TippingSolid::new(mesh);
    let all_round: Vec<DVec3> = (0..27).filter_map(direction_to_neighbour_cell).collect();
    let mut found = flat_directions(mesh);
    found.par_extend(all_round.par_iter().map(|&down| solid.come_to_rest(down)));
    if can_be_raised {
        found.extend(all_round);
    }
    let mut distinct = vec![DVec3::NEG_Z];
    for down in found {
        if distinct.iter().all(|kept| kept.dot(down) < SAME_COSINE) {
            // Adding zero turns −0 into 0, which reads better in a report.
            distinct.push(down + 0.0);
        }
    }
    distinct
}

/// Returns the direction from the middle of a 3 × 3 × 3 grid to one of its cells, or `None` for the middle itself.
fn direction_to_neighbour_cell(cell: i32) -> Option<DVec3> {
    let offset = IVec3::new(cell % 3, cell / 3 % 3, cell / 9) - 1;
    offset.as_dvec3().try_normalize()
}

/// Returns the normals of the largest flats, largest first.
fn flat_directions(mesh: &Mesh) -> Vec<DVec3> {
    let mut area_vectors: FxHashMap<IVec3, DVec3> = FxHashMap::default();
    for id in mesh.triangle_ids() {
        let cross = triangle::cross(mesh.points(id));
        let cell = (cross.normalize_or_zero() / NORMAL_STEP).round().as_ivec3();
        *area_vectors.entry(cell).or_default() += cross;
    }
    let mut flats: Vec<DVec3> = area_vectors.into_values().collect();
    flats.par_sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    flats
        .into_iter()
        .take(MAX_FLATS)
        .filter_map(DVec3::try_normalize)
        .collect()
}

/// A part reduced to what decides how it falls.
struct TippingSolid {
    points: Vec<DVec3>,
    centre_of_mass: DVec3,
    /// A point this near to the bed touches it.
    touch_mm: f64,
}

impl TippingSolid {
    fn new(mesh: &Mesh) -> Self {
        let used = mesh
            .positions
            .iter()
            .zip(mesh.used_vertices())
            .filter(|(_, is_used)| *is_used);
        let stride = mesh.positions.len().div_ceil(MAX_POINTS);
        Self {
            points: used.map(|(&point, _)| point).step_by(stride).collect(),
            centre_of_mass: centre_of_surface(mesh),
            touch_mm: mesh.bounds().diagonal() * TOUCH_FRACTION,
        }
    }

    /// Tips the part over until its centre of mass lies above what touches the bed.
    fn come_to_rest(&self, mut down: DVec3) -> DVec3 {
        for _ in 0..MAX_TIPS {
            match self.tip_once(down) {
                Some(tipped) => down = tipped,
                None => break,
            }
        }
        down
    }

    /// Turns the part about its pivot until another point lands, and returns the new way down, or `None` if the part is
    /// stable. The pivot is the point of the footprint's hull that is nearest to the centre of mass, seen from above.
    fn tip_once(&self, down: DVec3) -> Option<DVec3> {
        let (x, y) = down.any_orthonormal_pair();
        let on_bed = |point: &DVec3| {
            let from_centre = point - self.centre_of_mass;
            DVec2::new(x.dot(from_centre), y.dot(from_centre))
        };
        let bed = self
            .points
            .iter()
            .map(|point| point.dot(down))
            .fold(f64::MIN, f64::max);
        let height = |point: &DVec3| bed - point.dot(down);

        let feet = self
            .points
            .iter()
            .filter(|point| height(point) <= self.touch_mm);
        let pivot = nearest_on_hull_to_origin(feet.map(on_bed).collect())?;
        if pivot.length() <= self.touch_mm {
            return None;
        }
        let ahead = -pivot.normalize();
        let slopes = self.points.iter().filter_map(|point| {
            let run = ahead.dot(on_bed(point) - pivot);
            (run > self.touch_mm).then(|| height(point) / run)
        });
        let min_slope = slopes.reduce(f64::min)?;
        Some((down + (x * ahead.x + y * ahead.y) * min_slope).normalize())
    }
}

/// Returns the centroid of the surface. A print is mostly its skin, so this stands for its centre of mass, and it
/// holds for an open mesh too.
fn centre_of_surface(mesh: &Mesh) -> DVec3 {
    let faces = mesh.triangle_ids().map(|id| mesh.points(id));
    let weighted: DVec4 = faces
        .map(|face| triangle::centroid(face).extend(1.0) * triangle::area(face))
        .sum();
    weighted.truncate() / weighted.w
}

/// Returns the point of the points' convex hull that is nearest to the origin, or `None` if the origin is inside it.
fn nearest_on_hull_to_origin(points: Vec<DVec2>) -> Option<DVec2> {
    let first = *points.first()?;
    let hull = ConvexOutline::around(points);
    if hull.corners.len() > 2 && hull.sides().all(|[from, to]| from.perp_dot(to) >= 0.0) {
        return None;
    }
    let on_sides = hull
        .sides()
        .map(|side| nearest_on_segment(side, DVec2::ZERO));
    // A hull of one point has no sides.
    on_sides
        .chain([first])
        .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
}
