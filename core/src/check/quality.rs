//! Slivers, knife edges and non-flat polygons: worth knowing, and never a reason to fail.

use super::{Finding, Kind, Spot, Spots, chains, outlined_spots};
use crate::disjoint::group_by_shared;
use crate::geometry::triangle::{self, Triangle};
use crate::mesh::RUN;
use crate::model::Placement;
use crate::polygon::Polygon;
use crate::{Model, Shape};
use glam::{DVec3, Vec3};
use rayon::prelude::*;

const SLIVER_RATIO: f64 = 1e-3;
const KNIFE_DEGREES: f32 = 20.0;
const WARP_DEGREES: f32 = 20.0;

pub(super) fn check(model: &Model) -> Vec<Finding> {
    let found = model.once_per(
        |_, placement| placement.sizing,
        |index| spots(model.shape(index).as_printed(), &model.placements[index]),
    );
    let finding = |(which, kind): (usize, Kind)| {
        Finding::gather(model, kind, found.iter().map(|(index, spots)| (index, &spots[which])))
    };
    [Kind::Slivers, Kind::SharpEdges, Kind::WarpedPolygons]
        .into_iter()
        .enumerate()
        .filter_map(finding)
        .collect()
}

fn spots(shape: &Shape, placement: &Placement) -> [Spots; 3] {
    let (mesh, edges) = (&shape.mesh, shape.edges());
    let placed = |id: u32| -> Triangle { mesh.points(id).map(|corner| placement.transform.matrix3 * corner) };
    // Zero for a sliver, whose normal is mostly rounding.
    let normal = |id: u32| {
        Some(placed(id))
            .filter(|&face| !triangle::is_thinner_than(face, SLIVER_RATIO))
            .map_or(DVec3::ZERO, triangle::normal)
            .as_vec3()
    };
    let normals: Vec<Vec3> = mesh.triangle_ids().into_par_iter().with_min_len(RUN).map(normal).collect();
    let slivers = mesh.triangles_where(|id| {
        normals[id as usize] == Vec3::ZERO && !triangle::is_degenerate(mesh.points(id))
    });

    let knife_cosine = -KNIFE_DEGREES.to_radians().cos();
    let is_knife = |&corner: &u32| {
        let other = edges.across(corner);
        other < corner && normals[corner as usize / 3].dot(normals[other as usize / 3]) < knife_cosine && {
            // A groove as narrow is no edge of the material, and a flipped neighbour is not a fold.
            let is_convex = triangle::cross(mesh.points(corner / 3))
                .dot(triangle::centroid(mesh.points(other / 3)) - mesh.edge_points(corner)[0])
                < 0.0;
            is_convex && edges.twin(corner).is_some() && mesh.vertex_at(corner) != mesh.vertex_at(other)
        }
    };
    let knives =
        (0..3 * mesh.triangles.len() as u32).into_par_iter().with_min_len(RUN).filter(is_knife).collect();

    let is_warped = |polygon: &&Polygon| {
        let mut own =
            polygon.triangles().map(|id| normals[id as usize]).filter(|&normal| normal != Vec3::ZERO);
        own.next().is_some_and(|first| own.any(|normal| normal.dot(first) < WARP_DEGREES.to_radians().cos()))
    };
    let warped: Vec<_> = shape.attributes.polygons.iter().filter(is_warped).collect();
    let warped = group_by_shared(warped, mesh.positions.len(), |polygon| {
        polygon.corners().map(|corner| mesh.vertex_at(corner)).collect::<Vec<_>>()
    });
    let warped_spot = |patch: Vec<&Polygon>| {
        Spot::of_triangles(mesh, patch.iter().flat_map(|polygon| polygon.triangles()).collect())
            .counting(patch.len())
    };
    [
        outlined_spots(mesh, slivers),
        chains(mesh, knives).iter().map(|chain| Spot::of_edges(mesh, chain)).collect(),
        warped.into_iter().map(warped_spot).collect(),
    ]
}
