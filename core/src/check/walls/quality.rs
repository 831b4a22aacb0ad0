//! Slivers, knife edges and non-flat polygons: worth knowing, and never a reason to fail.

use crate::base::{CHUNK_LEN, group_by_shared};
use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefect, MeshDefects, Outcome, Totals, chains,
    outlined_defects,
};
use crate::geometry::{Triangle, triangle};
use crate::mesh::Polygon;
use crate::model::Placement;
use crate::shape::Shape;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

const SLIVER_RATIO: f64 = 1e-3;
const KNIFE_DEGREES: f32 = 20.0;
const WARP_DEGREES: f32 = 20.0;

pub const CHECK: Check = Check {
    group: Group::Walls,
    kinds: &[Kind::Slivers, Kind::SharpEdges, Kind::WarpedPolygons],
    settings: &[],
    run,
};

struct Blemishes {
    slivers: MeshDefects,
    knife_edges: MeshDefects,
    warped: MeshDefects,
}

fn run(&CheckContext { model, .. }: &CheckContext, _: &mut Totals) -> Outcome {
    let found = model.once_per(
        |_, placement| placement.scale_class,
        |index| blemishes(model.shape(index), &model.placements[index]),
    );
    Outcome::found([
        Finding::gather(model, Kind::Slivers, found.each(|found| &found.slivers)),
        Finding::gather(
            model,
            Kind::SharpEdges,
            found.each(|found| &found.knife_edges),
        ),
        Finding::gather(
            model,
            Kind::WarpedPolygons,
            found.each(|found| &found.warped),
        ),
    ])
}

fn blemishes(shape: &Shape, placement: &Placement) -> Blemishes {
    let (mesh, edges) = (&shape.mesh, shape.edges());
    let placed = |id: u32| -> Triangle {
        mesh.points(id)
            .map(|corner| placement.transform.matrix3 * corner)
    };
    // Zero for a sliver, whose normal is mostly rounding.
    let normal = |id: u32| {
        Some(placed(id))
            .filter(|&face| !triangle::is_thinner_than(face, SLIVER_RATIO))
            .map_or(DVec3::ZERO, triangle::normal)
            .as_vec3()
    };
    let normals: Vec<Vec3> = mesh
        .triangle_ids()
        .into_par_iter()
        .with_min_len(CHUNK_LEN)
        .map(normal)
        .collect();
    let slivers = mesh.triangles_where(|id| {
        normals[id as usize] == Vec3::ZERO && !triangle::is_degenerate(mesh.points(id))
    });

    let knife_cosine = -KNIFE_DEGREES.to_radians().cos();
    let is_knife = |&corner: &u32| {
        let other = edges.across(corner);
        other < corner
            && normals[corner as usize / 3].dot(normals[other as usize / 3]) < knife_cosine
            && {
                // A groove as narrow is no edge of the material, and a flipped neighbour is not a fold.
                let is_convex = triangle::cross(mesh.points(corner / 3))
                    .dot(triangle::centroid(mesh.points(other / 3)) - mesh.edge_points(corner)[0])
                    < 0.0;
                is_convex
                    && edges.twin(corner).is_some()
                    && mesh.vertex_at(corner) != mesh.vertex_at(other)
            }
    };
    let knives = (0..3 * mesh.triangles.len() as u32)
        .into_par_iter()
        .with_min_len(CHUNK_LEN)
        .filter(is_knife)
        .collect();

    let is_warped = |polygon: &&Polygon| {
        let mut own = polygon
            .triangles()
            .map(|id| normals[id as usize])
            .filter(|&normal| normal != Vec3::ZERO);
        own.next().is_some_and(|first| {
            own.any(|normal| normal.dot(first) < WARP_DEGREES.to_radians().cos())
        })
    };
    let warped: Vec<_> = shape.attributes.polygons.iter().filter(is_warped).collect();
    let warped = group_by_shared(warped, mesh.positions.len(), |polygon| {
        polygon
            .corners()
            .map(|corner| mesh.vertex_at(corner))
            .collect::<Vec<_>>()
    });
    let warped_defect = |patch: Vec<&Polygon>| {
        MeshDefect::of_triangles(
            mesh,
            patch
                .iter()
                .flat_map(|polygon| polygon.triangles())
                .collect(),
        )
        .counting(patch.len())
    };
    Blemishes {
        slivers: outlined_defects(mesh, slivers),
        knife_edges: chains(mesh, knives)
            .iter()
            .map(|chain| MeshDefect::of_edges(mesh, chain))
            .collect(),
        warped: warped.into_iter().map(warped_defect).collect(),
    }
}
