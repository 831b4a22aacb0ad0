//! One solid's faces joined into a mesh, which is given only if it is closed and outward.

use super::faces::{FaceMeshes, edges_of};
use super::watchdog::Watchdog;
use crate::base::{Result, invalid, position_key};
use crate::mesh::{EdgeTable, Mesh, flip_if, is_collapsed};

use rustc_hash::{FxHashMap, FxHashSet};
use stepmesh::internals::{Brep, P3, VRef};

/// How often the edges of a face that fails are made finer.
const ROUNDS: usize = 4;

pub(super) struct MeshedSolid {
    pub mesh: Mesh,
    /// The coarsest that a face has.
    pub tolerance_mm: f64,
}

#[derive(PartialEq, Eq, Hash)]
enum VertexKey {
    /// By position, since the two ends of an edge of no length are one.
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
    vertices: FxHashMap<VertexKey, u32>,
}

/// An [`crate::base::Error::Invalid`] says which face is at fault.
pub(super) fn mesh(
    brep: &Brep,
    conic_edges: &FxHashSet<u64>,
    tolerance_mm: f64,
    watchdog: &Watchdog,
) -> Result<MeshedSolid> {
    let mut meshes = FaceMeshes::new(brep, conic_edges, tolerance_mm, watchdog)?;
    let mut rounds_left = ROUNDS;
    loop {
        meshes.update(watchdog)?;
        if rounds_left == 0 {
            meshes.clip_failed_planes();
        }
        let mut faulty: Vec<usize> = meshes.failures().map(|(face, _)| face).collect();
        let reason = match meshes.failures().next() {
            Some((_, error)) => error.to_string(),
            None => {
                let mut joined = Joined::of(brep, &meshes);
                faulty = joined.ill_joined_faces(&meshes);
                let Some(&first) = faulty.first() else {
                    joined.settle_sides(brep)?;
                    return Ok(MeshedSolid {
                        mesh: joined.mesh,
                        tolerance_mm: meshes.reached_mm(),
                    });
                };
                format!(
                    "its surface does not close at face #{}",
                    meshes.faces[first].id
                )
            }
        };
        if rounds_left == 0 {
            return Err(invalid!("{reason}"));
        }
        rounds_left = if meshes.refine(&faulty)? {
            rounds_left - 1
        } else {
            0
        };
    }
}

impl Joined {
    fn of(brep: &Brep, meshes: &FaceMeshes) -> Self {
        let mut joined = Self::default();
        let is_reversed = brep
            .shells
            .iter()
            .flat_map(|shell| shell.faces.iter().map(|_| shell.reversed));
        for (face, is_reversed) in is_reversed.enumerate() {
            let Some(own) = meshes.mesh(face) else {
                continue;
            };
            for corners in &own.tris {
                let corners = corners.map(|corner| match corner {
                    VRef::Inner(sample) => {
                        joined.vertex(VertexKey::InFace { face, sample }, own.inner[sample])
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

    fn vertex(&mut self, key: VertexKey, position: P3) -> u32 {
        *self.vertices.entry(key).or_insert_with(|| {
            self.mesh.positions.push(position.into());
            self.mesh.positions.len() as u32 - 1
        })
    }

    fn vertex_on_edge(&mut self, meshes: &FaceMeshes, edge: u64, sample: usize) -> u32 {
        let polyline = &meshes.polylines[&edge];
        let is_end = sample == 0 || sample + 1 == polyline.len();
        let key = if is_end {
            VertexKey::Corner(position_key(polyline[sample].into()))
        } else {
            VertexKey::OnEdge { edge, sample }
        };
        self.vertex(key, polyline[sample])
    }

    /// Those with an edge that is not used once in each direction, since a mesh that is merely balanced can be
    /// wrong. More uses are right only where the solid touches itself, and as many faces end there.
    fn ill_joined_faces(&mut self, meshes: &FaceMeshes) -> Vec<usize> {
        let edges = EdgeTable::new(&self.mesh);
        let sorted = |[from, to]: [u32; 2]| [from.min(to), from.max(to)];
        let mut face_ends: FxHashMap<[u32; 2], u32> = FxHashMap::default();
        if !edges.irregular.is_empty() {
            for edge in meshes.faces.iter().flat_map(|face| edges_of(face)) {
                for sample in 1..meshes.polylines[&edge].len() {
                    let segment =
                        [sample - 1, sample].map(|end| self.vertex_on_edge(meshes, edge, end));
                    *face_ends.entry(sorted(segment)).or_default() += 1;
                }
            }
        }
        let wrong = edges.irregular.iter().filter(|edge| {
            !edge.is_balanced()
                || face_ends.get(&sorted(self.mesh.edge(edge.corner)))
                    != Some(&(edge.along + edge.against))
        });
        let mut faces: Vec<usize> = wrong
            .flat_map(|edge| edges.around(edge.corner))
            .map(|corner| self.face_of_triangle[corner as usize / 3])
            .collect();
        faces.sort_unstable();
        faces.dedup();
        faces
    }

    /// The outer shell must enclose material. A void is turned inward, since programs differ on which way it is stored.
    fn settle_sides(&mut self, brep: &Brep) -> Result<()> {
        let origin = self.mesh.positions.first().copied().unwrap_or_default();
        let (mut start, mut face_count) = (0, 0);
        for shell in &brep.shells {
            face_count += shell.faces.len();
            let end = self
                .face_of_triangle
                .partition_point(|&face| face < face_count);
            let faces =
                (start..end).map(|id| self.mesh.points(id as u32).map(|corner| corner - origin));
            let is_outward = faces.map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>() > 0.0;
            if shell.void && is_outward {
                self.mesh.triangles[start..end]
                    .iter_mut()
                    .for_each(|corners| corners.swap(1, 2));
            } else if !shell.void && !is_outward {
                return Err(invalid!("shell #{} comes out inside out or flat", shell.id));
            }
            start = end;
        }
        Ok(())
    }
}
