//! Cutting closed shells along their intersections, and keeping the outside: a mesh arrangement (Zhou et al. 2016).
//!
//! The one user of `manifold-rust`. Its stages are called one by one, because its own search for crossings tests
//! every pair whose boxes overlap, which takes minutes on fans of long triangles. It cuts only those that ours finds.

use super::surface::Surface;
use crate::base::{Error, Progress, Result, position_key};
use crate::geometry::{Bounds, Triangle, triangle, triangles_meet};
use crate::mesh::oriented_identity;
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
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// It takes about a kilobyte for each, so shells of more triangles are left as they are.
const MAX_TRIANGLES: usize = 4_000_000;
/// One of its recursions goes as deep as there are cuts in a triangle.
const STACK_BYTES: usize = 512 << 20;

/// Which winding numbers are material.
#[derive(Clone, Copy)]
pub enum Fill {
    NonZero,
    Positive,
}

/// Closed shells, as loose triangles.
struct Soup {
    triangles: Vec<[Vec3; 3]>,
    /// The first so many may meet others. The rest meet none.
    tangled: usize,
}

/// All or part of a triangle of the soup, facing out of the result.
struct Piece {
    source: usize,
    corners: Triangle,
}

/// Replaces `triangles`, which are whole shells, by the surface of what they fill. Returns whether that worked,
/// which it does not for an open shell; if not, nothing has changed.
pub fn rebuild(
    surface: &mut Surface,
    triangles: &[u32],
    fill: Fill,
    progress: &Progress,
) -> Result<bool> {
    let shells = surface.shape.shells();
    let is_open = |&id: &u32| {
        shells
            .list
            .get(shells.of_triangle[id as usize] as usize)
            .is_some_and(|shell| !shell.closed)
    };
    if triangles.len() > MAX_TRIANGLES || triangles.iter().any(is_open) {
        return Ok(false);
    }
    let is_tangled = tangled_triangles(&surface.shape, progress);
    let (tangled, clear): (Vec<u32>, Vec<u32>) =
        triangles.iter().partition(|&&id| is_tangled[id as usize]);
    let (mesh, sources) = (surface.mesh(), [&tangled[..], &clear].concat());
    let corners = |&id: &u32| mesh.points(id).map(|point| Vec3::from(point.to_array()));
    let soup = Soup {
        triangles: sources.iter().map(corners).collect(),
        tangled: tangled.len(),
    };
    let Some(pieces) = run_apart(soup, fill, progress)? else {
        return Ok(false);
    };

    let mut vertices = FxHashMap::default();
    for vertex in triangles.iter().flat_map(|&id| mesh.triangles[id as usize]) {
        vertices
            .entry(position_key(mesh.position(vertex)))
            .or_insert(vertex);
    }
    for piece in pieces {
        let positions = &mut surface.shape.mesh_mut().positions;
        let corners = piece.corners.map(|point| {
            *vertices.entry(position_key(point)).or_insert_with(|| {
                positions.push(point);
                positions.len() as u32 - 1
            })
        });
        let source = sources[piece.source] as usize;
        let (before, origin) = (surface.mesh().triangles[source], surface.origins[source]);
        if oriented_identity(corners) == oriented_identity(before) {
            surface.push(before, origin);
        } else {
            surface.push(corners, origin.piece());
        }
    }
    surface.remove(triangles);
    surface.drop_collapsed();
    Ok(true)
}

/// For each triangle, whether it may meet another.
fn tangled_triangles(shape: &Shape, progress: &Progress) -> Vec<bool> {
    let mesh = shape.mesh();
    let mut is_tangled = vec![false; mesh.triangles.len()];
    // The search leaves out degenerate triangles, but most of those have some area, and cut others.
    let with_those_it_meets = |&thin: &u32| {
        let corners = mesh.points(thin);
        let mut near = shape.bvh().items_near(&Bounds::of_triangle(corners));
        near.retain(|&id| {
            !triangle::is_degenerate(mesh.points(id)) && triangles_meet(mesh.points(id), corners)
        });
        near.into_iter().chain([thin])
    };
    let thin: Vec<u32> = shape
        .shells()
        .degenerate
        .par_iter()
        .flat_map_iter(with_those_it_meets)
        .collect();
    for id in meeting_pairs(shape, progress)
        .into_flattened()
        .into_iter()
        .chain(thin)
    {
        is_tangled[id as usize] = true;
    }
    for &(kept, copy) in &shape.bvh().copies {
        is_tangled[copy as usize] |= is_tangled[kept as usize];
    }
    is_tangled
}

/// On a thread of its own, so that a panic there is only a failure, and a cancel need not wait for it.
fn run_apart(soup: Soup, fill: Fill, progress: &Progress) -> Result<Option<Vec<Piece>>> {
    let ((sender, result), token) = (channel(), CancelToken::new());
    let own_token = token.clone();
    let work = move || _ = sender.send(soup.outside(fill, &own_token));
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(work)?;
    while !progress.is_cancelled() {
        match result.recv_timeout(Duration::from_millis(20)) {
            Err(RecvTimeoutError::Timeout) => {}
            received => return Ok(received.ok().flatten()),
        }
    }
    token.cancel();
    Err(Error::Cancelled)
}

impl Soup {
    /// `None` if it is cancelled, fills nothing, or has no consistent inside.
    fn outside(&self, fill: Fill, token: &CancelToken) -> Option<Vec<Piece>> {
        let rule = match fill {
            Fill::NonZero => WindingRule::Nonzero,
            Fill::Positive => WindingRule::Positive,
        };
        let graph = self.cut(token)?;
        let complex = cells::build_cells_with_token(&graph, Some(token))?;
        let windings = cells::windings(&graph, &complex, [&self.triangles, &[]])?;
        if !cells::inconsistent_walls(&complex, &windings).is_empty() {
            return None;
        }
        self.simplified(
            &graph,
            &cells::extract(&graph, &complex, &windings, OpType::Add, rule),
        )
    }

    /// Without the vertices that only cuts by buried triangles made.
    fn simplified(
        &self,
        graph: &IntersectionGraph,
        kept: &[intersection_graph::Piece],
    ) -> Option<Vec<Piece>> {
        // Each triangle is a face of its own, so that pieces of two are never merged.
        let mesh_id = Manifold::reserve_ids(1) as i32;
        let face = |id: i32| TriRef {
            mesh_id,
            original_id: mesh_id,
            face_id: id,
            coplanar_id: id,
        };
        let faces = RefCtx {
            tri_ref: [
                (0..self.triangles.len() as i32).map(face).collect(),
                Vec::new(),
            ],
            relations: [(
                mesh_id,
                Relation {
                    original_id: mesh_id,
                    ..Relation::default()
                },
            )]
            .into(),
            expect_flip: [false; 2],
        };
        let solid = assemble_with_refs(
            kept,
            &graph.verts,
            &graph.verts_f64,
            |_| true,
            None,
            Some(&faces),
        );
        if solid.status() != Status::NoError || solid.is_empty() {
            return None;
        }
        let mesh = solid.get_mesh_gl64(-1);
        let point = |vertex: u64| {
            DVec3::from_slice(&mesh.vert_properties[(vertex * mesh.num_prop) as usize..])
        };
        let piece = |(index, corners): (usize, &[u64; 3])| {
            let source = *mesh.face_id.get(index)? as usize;
            (source < self.triangles.len()).then(|| Piece {
                source,
                corners: corners.map(point),
            })
        };
        mesh.tri_verts
            .as_chunks()
            .0
            .iter()
            .enumerate()
            .map(piece)
            .collect()
    }

    /// Into pieces that meet only at their edges.
    fn cut(&self, token: &CancelToken) -> Option<IntersectionGraph> {
        let mut graph = intersection_graph::build_graph_with_token(
            &self.triangles[..self.tangled],
            &[],
            Some(token),
        )?;
        let mut numbers = VertInterner::default();
        // They are all different, and so keep their numbers.
        for vertex in &graph.verts {
            numbers.intern(vertex);
        }
        for (tri, corners) in self.triangles.iter().enumerate().skip(self.tangled) {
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
}
