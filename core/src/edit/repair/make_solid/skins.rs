//! Fills a closed skin that is too thin to print, such as generators and scanners make round an empty inside.
//!
//! The skin's inner side is the surface that cannot be seen from outside. It is removed, and the leaks are stopped. A
//! vessel has an inner side too, but a mouth in place of a leak, and is left alone.

use crate::base::group_by_shared;
use crate::edit::repair::surface::{Descent, Origin, Surface};
use crate::edit::repair::{RepairLog, RepairStep};
use crate::geometry::{Bounds, Ray, triangle};
use crate::mesh::{CornerId, Shell, TriangleId, VertexId};
use crate::shape::Shape;
use glam::DVec3;
use rayon::prelude::*;

/// An opening whose box is smaller than this is a leak, in mm. It is too small even to drain resin.
const MAX_LEAK_MM: f64 = 3.0;
/// The inner side of a skin has nearly half of its area. Less hidden surface than this fraction is a crease or a pocket.
const MIN_INNER_FRACTION: f64 = 0.25;
/// A face looks out along this many rays.
const RAYS: u32 = 16;
/// A face is hidden if no more of its rays than this get out, as one may through a leak.
const MAX_ESCAPING_RAYS: usize = 1;
/// Rays start this fraction of a wall from their face.
const RAY_START_FRACTION: f64 = 1e-4;

/// Fills the skins that are thinner than `wall`, which is in the mesh's unit. Returns whether there were any.
pub fn fill(surface: &mut Surface, wall: f64, mm_per_unit: f64, log: &mut RepairLog) -> bool {
    let shape = &surface.shape;
    let shells = shape.shells();
    // A skin's area counts both of its sides.
    let is_thin = 2.0 * shells.volume() < wall * shells.area();
    if !shape.edges().is_closed() || !shells.list.iter().any(Shell::has_volume) || !is_thin {
        return false;
    }
    let mesh = surface.mesh();
    // The tree is built now, before it is asked for in parallel.
    shape.bvh();
    let hidden: Vec<TriangleId> = mesh
        .par_triangle_ids()
        .filter(|&id| is_hidden(shape, id, triangle::normal(mesh.points(id)), wall))
        .collect();
    let area_of = |triangles: &[TriangleId]| {
        triangles
            .iter()
            .map(|&id| triangle::area(mesh.points(id)))
            .sum::<f64>()
    };
    let mut inner_sides = group_by_shared(hidden, mesh.positions.len(), |&id| mesh.indices()[id]);
    inner_sides.retain(|side| area_of(side) >= MIN_INNER_FRACTION * shells.area());
    let inner = with_specks_between(surface, inner_sides.concat());

    let leaks = borders_of(shape, &inner);
    let box_of = |leak: &Vec<[VertexId; 2]>| {
        leak.iter()
            .map(|&[from, _]| mesh.position(from))
            .collect::<Bounds>()
    };
    let has_outer_side = area_of(&inner) <= (1.0 - MIN_INNER_FRACTION) * shells.area();
    if inner.is_empty()
        || !has_outer_side
        || leaks
            .iter()
            .any(|leak| box_of(leak).size().max_element() * mm_per_unit > MAX_LEAK_MM)
    {
        return false;
    }
    let centres: Vec<DVec3> = leaks.iter().map(|leak| box_of(leak).centre()).collect();
    let places = surface.places_of(inner.clone());
    log.note(RepairStep::FillSkins, places.len(), places);
    let origin = Origin::new(surface.origins[inner[0]].source, Descent::Added);
    for (leak, centre) in leaks.into_iter().zip(centres) {
        let centre = surface.push_vertex(centre);
        for [from, to] in leak {
            surface.push([from, to, centre], origin);
        }
    }
    surface.remove(&inner);
    true
}

/// Returns whether the side of a triangle that looks along `normal` cannot be seen from outside.
pub fn is_hidden(shape: &Shape, id: TriangleId, normal: DVec3, wall: f64) -> bool {
    let face = shape.mesh.points(id);
    let normal = normal.normalize_or(DVec3::Z);
    let (x, y) = normal.any_orthonormal_pair();
    let escapes = |&index: &u32| {
        // The golden angle spreads the rays evenly over the half of a sphere.
        let height = (f64::from(index) + 0.5) / f64::from(RAYS);
        let (sine, cosine) =
            (f64::from(index) * std::f64::consts::PI * (3.0 - 5_f64.sqrt())).sin_cos();
        let ray = Ray {
            origin: triangle::centroid(face),
            direction: normal * height + (x * cosine + y * sine) * (1.0 - height * height).sqrt(),
        };
        let span = RAY_START_FRACTION * wall..f64::INFINITY;
        shape
            .bvh()
            .first_hit(&shape.mesh, &ray, span, |other| other != id)
            .is_none()
    };
    (0..RAYS).filter(escapes).nth(MAX_ESCAPING_RAYS).is_none()
}

/// Adds to the inner side the patches that it surrounds, which only look out through a leak.
fn with_specks_between(surface: &Surface, mut inner: Vec<TriangleId>) -> Vec<TriangleId> {
    let mesh = surface.mesh();
    let shells = surface.shape.shells();
    let mut is_inner = vec![false; mesh.triangles.len()];
    let mut has_inner_side = vec![false; shells.list.len()];
    for &id in &inner {
        is_inner[id] = true;
        has_inner_side[shells.of_triangle[id]] = true;
    }
    let rest = mesh.triangles_where(|id| !is_inner[id] && has_inner_side[shells.of_triangle[id]]);
    for patch in group_by_shared(rest, mesh.positions.len(), |&id| mesh.indices()[id]) {
        let area: f64 = patch
            .iter()
            .map(|&id| triangle::area(mesh.points(id)))
            .sum();
        if area < MIN_INNER_FRACTION * shells.list[shells.of_triangle[patch[0]]].area {
            inner.extend(patch);
        }
    }
    inner
}

/// Returns the edges of some triangles across which there is no other of them, grouped by the vertices that they share.
fn borders_of(shape: &Shape, triangles: &[TriangleId]) -> Vec<Vec<[VertexId; 2]>> {
    let mut is_among = vec![false; shape.mesh.triangles.len()];
    for &id in triangles {
        is_among[id] = true;
    }
    let is_on_border = |&corner: &CornerId| !is_among[shape.edges().across(corner).triangle()];
    let corners = triangles
        .iter()
        .flat_map(|id| id.corners())
        .filter(is_on_border);
    let edges = corners.map(|corner| shape.mesh.edge(corner)).collect();
    group_by_shared(edges, shape.mesh.positions.len(), |edge: &[VertexId; 2]| {
        edge.map(|vertex| vertex.0)
    })
}
