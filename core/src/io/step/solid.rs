//! Joins one solid's faces into a mesh, and refuses the solid unless that is closed and faces outward.
//!
//! Neighbouring faces are meshed over the same samples of the edge between them, so their triangles
//! share vertices. Where a face fails or the surface does not close, the edges of the faces at
//! fault are sampled more finely, and the faces along them are meshed again. That ends after
//! [`MAX_ROUNDS`], or sooner if no edge gets finer. Failed planes are then cut into ears, and any
//! fault that is left refuses the solid.

use super::faces::{FaceMeshes, edges_of};
use super::watchdog::Watchdog;
use crate::base::{Result, invalid, position_key};
use crate::mesh::{EdgeTable, Mesh, TriangleId, VertexId, flip_if, is_collapsed};
use rustc_hash::{FxHashMap, FxHashSet};
use stepmesh::internals::{Brep, P3, VRef};

/// The edges of a face that fails are made finer at most this many times.
const MAX_ROUNDS: usize = 4;

pub(super) struct MeshedSolid {
    pub mesh: Mesh,
    /// The coarsest tolerance that any face reached.
    pub tolerance_mm: f64,
}

#[derive(PartialEq, Eq, Hash)]
enum VertexKey {
    /// The end of an edge goes by its position, since the two ends of an edge of no length are one.
    Corner([u64; 3]),
    OnEdge {
        edge: u64,
        sample: usize,
    },
    InFace {
        face: usize,
        sample: usize,
    },
}

#[derive(Default)]
struct Joined {
    mesh: Mesh,
    face_of_triangle: Vec<usize>,
    vertices: FxHashMap<VertexKey, VertexId>,
}

/// Why one round's mesh is not good enough.
struct Fault {
    faces: Vec<usize>,
    reason: String,
}

/// Meshes a solid. An [`crate::base::Error::Invalid`] says which face is at fault.
pub(super) fn mesh(
    brep: &Brep,
    conic_edges: &FxHashSet<u64>,
    tolerance_mm: f64,
    watchdog: &Watchdog,
) -> Result<MeshedSolid> {
    let mut meshes = FaceMeshes::new(brep, conic_edges, tolerance_mm, watchdog)?;
    let mut rounds_left = MAX_ROUNDS;
    loop {
        meshes.update(watchdog)?;
        if rounds_left == 0 {
            meshes.clip_failed_planes();
        }
        let Fault { faces, reason } = match join(brep, &meshes) {
            Ok(mut joined) => {
                joined.settle_sides(brep)?;
                return Ok(MeshedSolid {
                    mesh: joined.mesh,
                    tolerance_mm: meshes.reached_mm(),
                });
            }
            Err(fault) => fault,
        };
        log::debug!(
            "{} faces are at fault, with {rounds_left} rounds left: {reason}",
            faces.len()
        );
        if rounds_left == 0 {
            return Err(invalid!("{reason}"));
        }
        let is_finer = meshes.refine(&faces)?;
        rounds_left = if is_finer { rounds_left - 1 } else { 0 };
    }
}

/// Joins the faces' meshes, if every face has one and they close.
fn join(brep: &Brep, meshes: &FaceMeshes) -> Result<Joined, Fault> {
    if let Some((_, error)) = meshes.failures().next() {
        return Err(Fault {
            faces: meshes.failures().map(|(face, _)| face).collect(),
            reason: error.to_string(),
        });
    }
    let mut joined = Joined::of(brep, meshes);
    let faces = joined.ill_joined_faces(meshes);
    let Some(&first) = faces.first() else {
        return Ok(joined);
    };
    let id = meshes.faces[first].id;
    Err(Fault {
        faces,
        reason: format!("its surface does not close at face #{id}"),
    })
}

impl Joined {
    fn of(brep: &Brep, meshes: &FaceMeshes) -> Self {
        let mut joined = Self::default();
        let is_reversed = brep
            .shells
            .iter()
            .flat_map(|shell| shell.faces.iter().map(|_| shell.reversed));
        for (face, is_reversed) in is_reversed.enumerate() {
            let Some(face_mesh) = meshes.mesh(face) else {
                continue;
            };
            for corners in &face_mesh.tris {
                let corners = corners.map(|corner| match corner {
                    VRef::Inner(sample) => {
                        joined.vertex(VertexKey::InFace { face, sample }, face_mesh.inner[sample])
                    }
                    VRef::Edge { edge, i: sample } => joined.vertex_on_edge(meshes, edge, sample),
                });
                if !is_collapsed(corners) {
                    joined.mesh.triangles.push(flip_if(corners, is_reversed));
                    joined.face_of_triangle.push(face);
                }
            }
        }
        joined
    }

    fn vertex(&mut self, key: VertexKey, position: P3) -> VertexId {
        *self.vertices.entry(key).or_insert_with(|| {
            self.mesh.positions.push(position.into());
            VertexId::at(self.mesh.positions.len() - 1)
        })
    }

    fn vertex_on_edge(&mut self, meshes: &FaceMeshes, edge: u64, sample: usize) -> VertexId {
        let polyline = &meshes.polylines[&edge];
        let is_end = sample == 0 || sample + 1 == polyline.len();
        let key = if is_end {
            VertexKey::Corner(position_key(polyline[sample].into()))
        } else {
            VertexKey::OnEdge { edge, sample }
        };
        self.vertex(key, polyline[sample])
    }

    /// Returns the faces along each mesh edge that is not used exactly once in each direction. Equally many uses each
    /// way are not enough: more than two are right only where the solid touches itself, and as many of its faces end
    /// there.
    fn ill_joined_faces(&mut self, meshes: &FaceMeshes) -> Vec<usize> {
        let edges = EdgeTable::new(&self.mesh);
        if edges.irregular.is_empty() {
            return Vec::new();
        }
        let face_ends = self.count_face_ends(meshes);
        let mut faces = Vec::new();
        for edge in edges.irregular.iter() {
            let ending_here = face_ends.get(&sorted(self.mesh.edge(edge.corner)));
            if edge.is_balanced() && ending_here == Some(&(edge.along + edge.against)) {
                continue;
            }
            for corner in edges.around(edge.corner) {
                faces.push(self.face_of_triangle[corner.triangle()]);
            }
        }
        faces.sort_unstable();
        faces.dedup();
        faces
    }

    /// Counts the faces that end at each segment of the solid's edges, by its sorted vertices.
    fn count_face_ends(&mut self, meshes: &FaceMeshes) -> FxHashMap<[VertexId; 2], u32> {
        let mut counts = FxHashMap::default();
        for edge in meshes.faces.iter().flat_map(|face| edges_of(face)) {
            for sample in 1..meshes.polylines[&edge].len() {
                let ends = [sample - 1, sample].map(|end| self.vertex_on_edge(meshes, edge, end));
                *counts.entry(sorted(ends)).or_default() += 1;
            }
        }
        counts
    }

    /// Checks that the outer shell encloses material, and turns each void inward, since programs
    /// differ on which way a void is stored.
    fn settle_sides(&mut self, brep: &Brep) -> Result<()> {
        let origin = self.mesh.positions.first().copied().unwrap_or_default();
        let mut start = 0;
        let mut face_count = 0;
        for shell in &brep.shells {
            face_count += shell.faces.len();
            let end = self
                .face_of_triangle
                .partition_point(|&face| face < face_count);
            let faces = (start..end).map(|id| {
                self.mesh
                    .points(TriangleId::at(id))
                    .map(|corner| corner - origin)
            });
            let is_outward = faces.map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>() > 0.0;
            if shell.void && is_outward {
                for corners in &mut self.mesh.triangles[start..end] {
                    corners.swap(1, 2);
                }
            } else if !shell.void && !is_outward {
                return Err(invalid!("shell #{} comes out inside out or flat", shell.id));
            }
            start = end;
        }
        Ok(())
    }
}

fn sorted([from, to]: [VertexId; 2]) -> [VertexId; 2] {
    [from.min(to), from.max(to)]
}
