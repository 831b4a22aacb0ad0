//! Slivers, knife edges and non-flat polygons: worth knowing, and never a reason to fail.

use crate::base::{CHUNK_LEN, group_by_shared};
use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefect, MeshDefects, Outcome, Totals,
    chain_defects, outlined_defects,
};
use crate::geometry::triangle;
use crate::mesh::{CornerId, EdgeTable, Mesh, Polygon, TriangleId};
use crate::model::Placement;
use crate::shape::Shape;
use glam::Vec3;
use rayon::prelude::*;

/// A sliver is no higher than this fraction of its longest edge.
const SLIVER_RATIO: f64 = 1e-3;
/// The two faces of a knife edge enclose less than this angle.
const KNIFE_DEGREES: f32 = 20.0;
/// A polygon is not flat if one of its triangles leans by more than this from its first.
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

fn run(context: &CheckContext, _: &mut Totals) -> Outcome {
    let model = context.model;
    let found = model.once_per(
        |_, placement| placement.scale_class,
        |index| blemishes(model.shape(index), &model.placements[index]),
    );
    let slivers = found.each(|found| &found.slivers);
    let knife_edges = found.each(|found| &found.knife_edges);
    let warped = found.each(|found| &found.warped);
    Outcome::found([
        Finding::gather(model, Kind::Slivers, slivers),
        Finding::gather(model, Kind::SharpEdges, knife_edges),
        Finding::gather(model, Kind::WarpedPolygons, warped),
    ])
}

fn blemishes(shape: &Shape, placement: &Placement) -> Blemishes {
    let mesh = &shape.mesh;
    let normals: Vec<Vec3> = mesh
        .par_triangle_ids()
        .with_min_len(CHUNK_LEN)
        .map(|id| placed_normal(mesh, placement, id))
        .collect();
    let slivers = mesh.triangles_where(|id| {
        normals[id] == Vec3::ZERO && !triangle::is_degenerate(mesh.points(id))
    });
    Blemishes {
        slivers: outlined_defects(mesh, slivers),
        knife_edges: knife_edges(shape, &normals),
        warped: warped_patches(shape, &normals),
    }
}

/// Returns a triangle's unit normal in the world, or zero for a sliver, whose normal is mostly
/// rounding.
#[inline]
fn placed_normal(mesh: &Mesh, placement: &Placement, id: TriangleId) -> Vec3 {
    let face = mesh
        .points(id)
        .map(|corner| placement.transform.matrix3 * corner);
    if triangle::is_thinner_than(face, SLIVER_RATIO) {
        Vec3::ZERO
    } else {
        triangle::normal(face).as_vec3()
    }
}

fn knife_edges(shape: &Shape, normals: &[Vec3]) -> MeshDefects {
    let mesh = &shape.mesh;
    let edges = shape.edges();
    let corners = CornerId::par_all(3 * mesh.triangles.len())
        .with_min_len(CHUNK_LEN)
        .filter(|&corner| is_knife_edge(mesh, edges, normals, corner));
    chain_defects(mesh, corners.collect())
}

/// Returns whether the edge that leaves `corner` is a knife edge. That holds for only one of an edge's two corners, so
/// that the edge is listed once.
#[inline]
fn is_knife_edge(mesh: &Mesh, edges: &EdgeTable, normals: &[Vec3], corner: CornerId) -> bool {
    let other = edges.across(corner);
    if other >= corner {
        return false;
    }
    let cosine = normals[corner.triangle()].dot(normals[other.triangle()]);
    let is_sharp = cosine < -KNIFE_DEGREES.to_radians().cos();
    if !is_sharp {
        return false;
    }
    // A narrow groove has the same angle between its faces, but is concave.
    let to_neighbour =
        triangle::centroid(mesh.points(other.triangle())) - mesh.edge_points(corner)[0];
    let is_convex = triangle::cross(mesh.points(corner.triangle())).dot(to_neighbour) < 0.0;
    // A flipped neighbour also has the opposite normal, but is no fold.
    let is_neighbour_flipped = mesh.vertex_at(corner) == mesh.vertex_at(other);
    is_convex && edges.twin(corner).is_some() && !is_neighbour_flipped
}

/// Makes a defect of each group of non-flat polygons that share vertices.
fn warped_patches(shape: &Shape, normals: &[Vec3]) -> MeshDefects {
    let mesh = &shape.mesh;
    let polygons = shape.attributes.polygons.iter();
    let warped: Vec<_> = polygons
        .filter(|polygon| is_warped(polygon, normals))
        .collect();
    let patches = group_by_shared(warped, mesh.positions.len(), |polygon| {
        let vertices = polygon.corners().map(|corner| mesh.vertex_at(corner).0);
        vertices.collect::<Vec<_>>()
    });
    let defects = patches.iter().map(|patch| {
        let triangles = patch.iter().flat_map(|polygon| polygon.triangles());
        MeshDefect::of_triangles(mesh, triangles.collect()).counting(patch.len())
    });
    defects.collect()
}

fn is_warped(polygon: &Polygon, normals: &[Vec3]) -> bool {
    let mut reliable = polygon
        .triangles()
        .map(|id| normals[id])
        .filter(|&normal| normal != Vec3::ZERO);
    let Some(first) = reliable.next() else {
        return false;
    };
    reliable.any(|normal| normal.dot(first) < WARP_DEGREES.to_radians().cos())
}
