//! Cutting closed shells along their intersections, and keeping the outside: a mesh arrangement (Zhou et al. 2016).
//!
//! The triangles are cut, in exact arithmetic, into fragments that meet only at their edges. Those divide space into
//! cells, each with one winding number. The fragments that lie between a filled cell and an empty one are kept.
//!
//! This is the one user of `manifold-rust`. Its stages are called one by one, because its own search for crossings
//! tests every pair whose boxes overlap, which takes minutes on fans of long triangles. It cuts only the triangles that
//! our search finds. A test below compares the result with that of its public call.

use super::surface::Surface;
use crate::base::{Progress, Result, Worker, position_key};
use crate::geometry::{Bounds, Triangle, triangle, triangles_meet};
use crate::mesh::{TriangleId, oriented_identity};
use crate::shape::{Shape, meeting_pairs};
use glam::DVec3;
use manifold_rust::cancel::CancelToken;
use manifold_rust::linalg::Vec3;
use manifold_rust::manifold::Manifold;
use manifold_rust::robust::assemble::assemble_with_refs;
use manifold_rust::robust::cells;
use manifold_rust::robust::intersection_graph::{self, IntersectionGraph, VertInterner};
use manifold_rust::robust::provenance::RefCtx;
use manifold_rust::types::{Error as Status, OpType, Relation, TriRef, WindingRule};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The most triangles that one boolean takes, since it needs about a kilobyte for each. Larger input is left as it is.
const MAX_TRIANGLES: usize = 4_000_000;
/// The boolean's stack, 512 MiB. One of its recursions goes as deep as there are cuts in a triangle.
const STACK_BYTES: usize = 512 << 20;

/// Which winding numbers are material.
#[derive(Clone, Copy, Debug)]
pub enum Fill {
    /// A shell that is inside out is material too.
    NonZero,
    /// A shell that is inside out takes material away.
    Positive,
}

impl Fill {
    fn rule(self) -> WindingRule {
        match self {
            Self::NonZero => WindingRule::Nonzero,
            Self::Positive => WindingRule::Positive,
        }
    }
}

/// Why a boolean gave up. It is only logged.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("there are over {MAX_TRIANGLES}")]
    TooManyTriangles,
    #[error("a shell is open")]
    OpenShell,
    #[error("the stage that {0} gave no result")]
    Stage(&'static str),
    #[error("the shells have no consistent inside")]
    InconsistentWinding,
    #[error("the result could not be assembled: {0:?}")]
    Assembly(Status),
    #[error("the shells fill nothing")]
    Empty,
    #[error("a triangle of the result has no source")]
    LostSource,
    #[error("manifold-rust panicked")]
    Panic,
}

/// Closed shells, as loose triangles.
struct Soup {
    triangles: Vec<[Vec3; 3]>,
    /// The number of triangles, at the start of the list, that may meet others. The rest meet none.
    intersecting_count: usize,
}

/// All or some of a triangle of the soup, facing out of the result.
struct Fragment {
    /// The index of that triangle in the soup.
    source: usize,
    corners: Triangle,
}

/// Replaces `triangles`, which are whole shells, by the surface of what they fill. Returns whether that worked,
/// which it does not for an open shell; if not, nothing has changed.
pub fn rebuild(
    surface: &mut Surface,
    triangles: &[TriangleId],
    fill: Fill,
    progress: &Progress,
) -> Result<bool> {
    let outcome = try_rebuild(surface, triangles, fill, progress)?;
    let count = triangles.len();
    match &outcome {
        Ok(()) => log::debug!("a boolean rebuilt {count} triangles, filling {fill:?}"),
        Err(failure) => log::debug!("a boolean gave up on {count} triangles: {failure}"),
    }
    Ok(outcome.is_ok())
}

/// Does the work of [`rebuild`]. The outer error ends the whole repair, as a cancel does. The inner one ends only this
/// boolean.
fn try_rebuild(
    surface: &mut Surface,
    triangles: &[TriangleId],
    fill: Fill,
    progress: &Progress,
) -> Result<Result<(), Failure>> {
    if triangles.len() > MAX_TRIANGLES {
        return Ok(Err(Failure::TooManyTriangles));
    }
    let is_open = |&id: &TriangleId| {
        surface
            .shape
            .shell_of(id)
            .is_some_and(|shell| !shell.closed)
    };
    if triangles.iter().any(is_open) {
        return Ok(Err(Failure::OpenShell));
    }
    let may_intersect = intersecting_triangles(&surface.shape, progress);
    progress.check()?;
    let (intersecting, clear): (Vec<TriangleId>, Vec<TriangleId>) =
        triangles.iter().partition(|&&id| may_intersect[id]);
    let sources = [&intersecting[..], &clear].concat();
    let mesh = surface.mesh();
    let corners = |&id: &TriangleId| mesh.points(id).map(|point| Vec3::from(point.to_array()));
    let soup = Soup {
        triangles: sources.iter().map(corners).collect(),
        intersecting_count: intersecting.len(),
    };
    let fragments = outside_on_worker(soup, fill, progress)?;
    Ok(fragments.map(|fragments| replace(surface, triangles, fragments, &sources)))
}

/// Puts `fragments` in the place of `triangles`. `sources` gives the surface's number for each triangle of the soup.
fn replace(
    surface: &mut Surface,
    triangles: &[TriangleId],
    fragments: Vec<Fragment>,
    sources: &[TriangleId],
) {
    let mesh = surface.mesh();
    let mut vertex_at = FxHashMap::default();
    for vertex in triangles.iter().flat_map(|&id| mesh.triangles[id]) {
        vertex_at
            .entry(position_key(mesh.position(vertex)))
            .or_insert(vertex);
    }
    for fragment in fragments {
        let corners = fragment.corners.map(|point| {
            *vertex_at
                .entry(position_key(point))
                .or_insert_with(|| surface.push_vertex(point))
        });
        let source = sources[fragment.source];
        let before = surface.mesh().triangles[source];
        let origin = surface.origins[source];
        if oriented_identity(corners) == oriented_identity(before) {
            surface.push(before, origin);
        } else {
            surface.push(corners, origin.fragment());
        }
    }
    surface.remove(triangles);
    surface.drop_collapsed();
}

/// Returns, for each triangle, whether it may meet another.
fn intersecting_triangles(shape: &Shape, progress: &Progress) -> Vec<bool> {
    let mut may_intersect = vec![false; shape.mesh.triangles.len()];
    // The search for pairs leaves out degenerate triangles, but most of those have some area, and cut others.
    let degenerate = &shape.shells().degenerate;
    let cut_by_degenerate: Vec<TriangleId> = degenerate
        .par_iter()
        .flat_map_iter(|&id| triangles_met_by(shape, id))
        .collect();
    let pairs = meeting_pairs(shape, progress);
    for &id in pairs
        .iter()
        .flatten()
        .chain(degenerate)
        .chain(&cut_by_degenerate)
    {
        may_intersect[id] = true;
    }
    // The BVH holds only one of several equal triangles.
    for &(kept, copy) in &shape.bvh().copies {
        may_intersect[TriangleId(copy)] |= may_intersect[TriangleId(kept)];
    }
    may_intersect
}

/// Returns the triangles, other than degenerate ones, that meet the given one.
fn triangles_met_by(shape: &Shape, id: TriangleId) -> impl Iterator<Item = TriangleId> {
    let corners = shape.mesh.points(id);
    shape
        .bvh()
        .triangles_overlapping(Bounds::of_triangle(corners))
        .filter(move |&other| {
            let other = shape.mesh.points(other);
            !triangle::is_degenerate(other) && triangles_meet(other, corners)
        })
}

/// Runs the boolean on a thread of its own, so that a panic there is only a failure, and a cancel need not wait for it.
fn outside_on_worker(
    soup: Soup,
    fill: Fill,
    progress: &Progress,
) -> Result<Result<Vec<Fragment>, Failure>> {
    let token = CancelToken::new();
    let workers_token = token.clone();
    let worker = Worker::Thread {
        stack_bytes: STACK_BYTES,
    };
    let keep_waiting = || progress.check().inspect_err(|_| token.cancel());
    let outcome = worker.run(move || soup.outside(fill, &workers_token), keep_waiting)?;
    Ok(outcome.unwrap_or(Err(Failure::Panic)))
}

impl Soup {
    /// Returns the surface of what the shells fill.
    fn outside(&self, fill: Fill, token: &CancelToken) -> Result<Vec<Fragment>, Failure> {
        let graph = self
            .cut(token)
            .ok_or(Failure::Stage("cuts the triangles"))?;
        let complex = cells::build_cells_with_token(&graph, Some(token))
            .ok_or(Failure::Stage("finds the cells"))?;
        let windings = cells::windings(&graph, &complex, [&self.triangles, &[]])
            .ok_or(Failure::Stage("counts windings"))?;
        if !cells::inconsistent_walls(&complex, &windings).is_empty() {
            return Err(Failure::InconsistentWinding);
        }
        let kept = cells::extract(&graph, &complex, &windings, OpType::Add, fill.rule());
        // Assembling also removes the vertices that are left over from cuts by triangles that were not kept.
        let faces = self.one_face_for_each_triangle();
        let solid = assemble_with_refs(
            &kept,
            &graph.verts,
            &graph.verts_f64,
            |_| true,
            None,
            Some(&faces),
        );
        if solid.status() != Status::NoError {
            return Err(Failure::Assembly(solid.status()));
        }
        if solid.is_empty() {
            return Err(Failure::Empty);
        }
        self.fragments_of(&solid)
    }

    /// Cuts the triangles into fragments that meet only at their edges. Those that meet nothing are added whole.
    fn cut(&self, token: &CancelToken) -> Option<IntersectionGraph> {
        let intersecting = &self.triangles[..self.intersecting_count];
        let mut graph = intersection_graph::build_graph_with_token(intersecting, &[], Some(token))?;
        let mut numbers = VertInterner::default();
        // The graph's vertices are interned first. They are all different, and so keep their numbers.
        for vertex in &graph.verts {
            numbers.intern(vertex);
        }
        for (tri, corners) in self
            .triangles
            .iter()
            .enumerate()
            .skip(self.intersecting_count)
        {
            let vi = corners.map(|corner| numbers.intern_f64(corner));
            graph.pieces.push(intersection_graph::Piece {
                mesh: 0,
                tri,
                vi,
                flipped: false,
            });
        }
        Some(IntersectionGraph {
            verts: numbers.verts,
            verts_f64: numbers.verts_f64,
            ..graph
        })
    }

    /// Labels each triangle as a face of its own, so that fragments of two are never merged and each knows its source.
    fn one_face_for_each_triangle(&self) -> RefCtx {
        let mesh_id = Manifold::reserve_ids(1) as i32;
        let faces = (0..self.triangles.len() as i32)
            .map(|id| TriRef {
                mesh_id,
                original_id: mesh_id,
                face_id: id,
                coplanar_id: id,
            })
            .collect();
        let relation = Relation {
            original_id: mesh_id,
            ..Relation::default()
        };
        RefCtx {
            tri_ref: [faces, Vec::new()],
            relations: [(mesh_id, relation)].into(),
            expect_flip: [false; 2],
        }
    }

    /// Returns the triangles of the assembled solid, each with the triangle of the soup that it came from.
    fn fragments_of(&self, solid: &Manifold) -> Result<Vec<Fragment>, Failure> {
        // The −1 asks for no normals.
        let mesh = solid.get_mesh_gl64(-1);
        let point = |vertex: u64| {
            DVec3::from_slice(&mesh.vert_properties[(vertex * mesh.num_prop) as usize..])
        };
        let triangles = mesh.tri_verts.as_chunks::<3>().0;
        let mut fragments = Vec::with_capacity(triangles.len());
        for (index, corners) in triangles.iter().enumerate() {
            let source = mesh.face_id.get(index).map(|&face| face as usize);
            let source = source
                .filter(|&source| source < self.triangles.len())
                .ok_or(Failure::LostSource)?;
            fragments.push(Fragment {
                source,
                corners: corners.map(point),
            });
        }
        Ok(fragments)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::{Mesh, flip_if};
    use crate::scene::Geometry;
    use glam::DQuat;
    use manifold_rust::types::MeshGL64;

    /// A cube, which is turned about its centre by `turn` radians.
    #[derive(Clone, Copy)]
    struct Cube {
        centre: [f64; 3],
        size: f64,
        turn: f64,
        is_inside_out: bool,
    }

    fn cube(centre: [f64; 3], size: f64) -> Cube {
        Cube {
            centre,
            size,
            turn: 0.0,
            is_inside_out: false,
        }
    }

    fn inside_out(cube: Cube) -> Cube {
        Cube {
            is_inside_out: true,
            ..cube
        }
    }

    fn mesh_of(cubes: &[Cube]) -> Mesh {
        // The bits of a corner's number are its X, Y and Z.
        const FACES: [[u32; 4]; 6] = [
            [0, 2, 3, 1],
            [4, 5, 7, 6],
            [0, 1, 5, 4],
            [2, 6, 7, 3],
            [0, 4, 6, 2],
            [1, 3, 7, 5],
        ];
        let mut positions = Vec::new();
        let mut triangles = Vec::new();
        for cube in cubes {
            let first = positions.len() as u32;
            let turn = DQuat::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), cube.turn);
            for corner in 0..8 {
                let unit = DVec3::from([0, 1, 2].map(|axis| f64::from(corner >> axis & 1) - 0.5));
                positions.push(DVec3::from(cube.centre) + turn * (unit * cube.size));
            }
            for face in FACES {
                let [a, b, c, d] = face.map(|corner| first + corner);
                triangles
                    .extend([[a, b, c], [a, c, d]].map(|half| flip_if(half, cube.is_inside_out)));
            }
        }
        Mesh::new(positions, triangles)
    }

    fn by_public_call(mesh: &Mesh, fill: Fill) -> Manifold {
        let input = MeshGL64 {
            num_prop: 3,
            vert_properties: mesh.positions.iter().flat_map(DVec3::to_array).collect(),
            tri_verts: mesh
                .triangles
                .iter()
                .flatten()
                .map(|&vertex| u64::from(vertex.0))
                .collect(),
            ..MeshGL64::default()
        };
        Manifold::from_mesh_gl64_robust(&input).rebuild_solid(fill.rule())
    }

    fn by_stages(mesh: Mesh, fill: Fill) -> Option<Shape> {
        let all: Vec<TriangleId> = mesh.triangle_ids().collect();
        let mut surface = Surface::of(&Geometry {
            mesh: mesh.into(),
            ..Geometry::default()
        });
        let is_rebuilt = rebuild(&mut surface, &all, fill, &Progress::default()).unwrap();
        is_rebuilt.then_some(surface.shape)
    }

    #[test]
    fn the_stages_give_the_same_solid_as_the_public_call() {
        let large = cube([0.0; 3], 4.0);
        let small = cube([0.25; 3], 1.0);
        let overlapping = cube([2.0, 1.0, 0.5], 4.0);
        let cases = [
            ("overlapping", vec![large, overlapping]),
            (
                "overlapping askew",
                vec![
                    large,
                    Cube {
                        turn: 0.7,
                        ..overlapping
                    },
                ],
            ),
            (
                "with faces in one plane",
                vec![large, cube([2.0, 0.0, 0.0], 4.0)],
            ),
            (
                "overlapping, and one apart",
                vec![cube([20.0; 3], 2.0), large, overlapping],
            ),
            ("nested", vec![large, small]),
            ("a cavity", vec![large, inside_out(small)]),
            (
                "a body in a cavity",
                vec![large, inside_out(cube([0.0; 3], 3.0)), small],
            ),
            (
                "overlapping, one inside out",
                vec![large, inside_out(overlapping)],
            ),
            ("inside out", vec![inside_out(large)]),
        ];
        for (name, cubes) in cases {
            for fill in [Fill::NonZero, Fill::Positive] {
                let case = format!("{name}, {fill:?}");
                let expected = by_public_call(&mesh_of(&cubes), fill);
                assert_eq!(expected.status(), Status::NoError, "{case}");
                let ours = by_stages(mesh_of(&cubes), fill);
                assert_eq!(ours.is_none(), expected.is_empty(), "{case}");
                let Some(ours) = ours else { continue };
                assert!(ours.edges().is_closed(), "{case}");
                assert!(
                    (ours.shells().volume() - expected.volume()).abs() < 1e-9,
                    "{case}"
                );
                assert!(
                    (ours.shells().area() - expected.surface_area()).abs() < 1e-9,
                    "{case}"
                );
            }
        }
    }
}
