//! A mesh as it is checked, and the structures derived from it on first use.

mod crossings;
mod solids;
mod winding;

pub(crate) use crossings::meeting_pairs;
pub(crate) use winding::{against_their_neighbours, flipped_triangles};

use crate::base::cached;
use crate::geometry::{Bounds, Ray, triangle};
use crate::mesh::{
    Attributes, EdgeTable, Mesh, Shell, Shells, Welded, close_by_index, close_hairlines,
};
use crate::scene::{Geometry, MeshType, Provenance};
use crate::spatial::Bvh;
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::sync::{Arc, OnceLock};

/// One mesh as a slicer would see it: with the seams closed that are open only by index, or by a hairline.
#[derive(Default)]
pub struct Shape {
    pub(crate) mesh: Arc<Mesh>,
    pub(crate) attributes: Arc<Attributes>,
    pub(crate) mesh_type: MeshType,
    provenance: Provenance,
    /// What was closed, if anything.
    pub(crate) seams: Option<Box<Seams>>,
    bounds: OnceLock<Bounds>,
    edges: OnceLock<EdgeTable>,
    shells: OnceLock<Shells>,
    bvh: OnceLock<Bvh>,
    inverted: OnceLock<Vec<u32>>,
    solids: OnceLock<solids::Solids>,
    /// Set by a search that found no crossing.
    untangled: OnceLock<()>,
}

pub(crate) struct Seams {
    /// The mesh with them open. Its triangles have the same numbers.
    stored: Shape,
    /// Whether it was open by index.
    pub was_unjoined: bool,
    /// The corners whose edges lay on a hairline crack.
    pub hairlines: Vec<u32>,
}

/// Directions that no modeller's edges run along.
const SKEW: [DVec3; 3] = [
    DVec3::new(0.5377, 0.3188, 0.7805),
    DVec3::new(-0.7143, 0.6715, 0.1969),
    DVec3::new(0.2939, -0.7873, -0.5420),
];

impl Shape {
    pub(crate) fn new(geometry: &Geometry) -> Self {
        Self {
            mesh: geometry.mesh.clone(),
            attributes: geometry.attributes.clone(),
            mesh_type: geometry.mesh_type,
            provenance: geometry.provenance.clone(),
            ..Self::default()
        }
    }

    pub(crate) fn of_mesh(mesh: Mesh) -> Self {
        Self {
            mesh: Arc::new(mesh),
            ..Self::default()
        }
    }

    /// What was derived from the mesh is forgotten.
    pub(crate) fn mesh_mut(&mut self) -> &mut Mesh {
        *self = Self {
            mesh: std::mem::take(&mut self.mesh),
            ..Self::default()
        };
        Arc::make_mut(&mut self.mesh)
    }

    /// The geometry with its seams closed.
    pub(crate) fn sealed(geometry: &Geometry) -> Self {
        let over = |welded: Welded| Self {
            mesh: Arc::new(welded.mesh),
            ..Self::new(geometry)
        };
        let stored = Self::new(geometry);
        let joined = close_by_index(&stored.mesh, stored.edges()).map(over);
        let cracked = joined.as_ref().unwrap_or(&stored);
        let mended = close_hairlines(&cracked.mesh, cracked.edges(), || {
            cracked.bounds().diagonal()
        })
        .map(over);
        let mut hairlines = Vec::new();
        if let Some(mended) = &mended {
            let still_open: FxHashSet<u32> = mended.edges().boundary().collect();
            hairlines.extend(
                cracked
                    .edges()
                    .boundary()
                    .filter(|corner| !still_open.contains(corner)),
            );
        }
        let was_unjoined = joined.is_some();
        match mended.or(joined) {
            Some(sealed) => Self {
                seams: Some(Box::new(Seams {
                    stored,
                    was_unjoined,
                    hairlines,
                })),
                ..sealed
            },
            None => stored,
        }
    }

    /// With its seams open. Only what describes the file's own indexing uses this: the topology totals,
    /// and what a weld changes.
    pub(crate) fn as_stored(&self) -> &Self {
        self.seams.as_ref().map_or(self, |seams| &seams.stored)
    }

    /// In its own space.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// Whether the file gives any of its triangles a colour or a material.
    pub fn has_colors(&self) -> bool {
        !(self.attributes.colors.is_empty() && self.attributes.materials.is_empty())
    }

    /// Where a triangle came from: its number in the file, from zero. `None` if an edit made it.
    pub fn triangle_in_file(&self, triangle: u32) -> Option<u32> {
        self.provenance.triangle_in_file(triangle)
    }

    /// In its own space.
    pub fn bounds(&self) -> Bounds {
        *cached(&self.bounds, || match self.edges.get() {
            Some(edges) if edges.orphans.is_empty() => self.mesh.vertex_bounds(),
            _ => self.mesh.bounds(),
        })
    }

    pub(crate) fn edges(&self) -> &EdgeTable {
        cached(&self.edges, || EdgeTable::new(&self.mesh))
    }

    pub(crate) fn shells(&self) -> &Shells {
        cached(&self.shells, || {
            Shells::new(&self.mesh, self.edges(), || self.bounds())
        })
    }

    pub(crate) fn bvh(&self) -> &Bvh {
        cached(&self.bvh, || Bvh::of_mesh(&self.mesh, self.bounds()))
    }

    /// Whether it is known, without a search, that no two triangles cross.
    pub(crate) fn is_known_intersection_free(&self) -> bool {
        self.untangled.get().is_some()
            || self
                .provenance
                .intersection_free
                .as_ref()
                .is_some_and(|known| known.has_triangles_of(&self.mesh))
    }

    /// Closed shells of negative volume that lie in no outward shell.
    pub(crate) fn inverted_shells(&self) -> &[u32] {
        cached(&self.inverted, || {
            self.not_enclosed(Shell::faces_inward, |outer| outer.volume > 0.0)
        })
        .as_slice()
    }

    /// The shells that pass `inner` and lie in no other shell that passes `outer`.
    pub(crate) fn not_enclosed(
        &self,
        inner: impl Fn(&Shell) -> bool,
        outer: impl Fn(&Shell) -> bool + Sync,
    ) -> Vec<u32> {
        let shells = self.shells();
        let candidates: Vec<u32> = (0..)
            .zip(&shells.list)
            .filter(|(_, shell)| inner(shell))
            .map(|(index, _)| index)
            .collect();
        if candidates.is_empty() || !shells.list.iter().any(&outer) {
            return candidates;
        }
        // A ray among many cavities would spend its time on those, so a few outer shells get a tree of their own.
        let outer_triangles = self.mesh.triangles_where(|id| {
            shells
                .list
                .get(shells.of_triangle[id as usize] as usize)
                .is_some_and(&outer)
        });
        let own_tree = (2 * outer_triangles.len() < self.mesh.triangles.len())
            .then(|| Bvh::of_triangles(&self.mesh, outer_triangles, self.bounds()));
        let bvh = own_tree.as_ref().unwrap_or_else(|| self.bvh());
        let is_enclosed = |index: u32, triangles: &[u32]| {
            let shell = &shells.list[index as usize];
            let slack = shell.bounds.diagonal() * 1e-6;
            let sample_is_enclosed = |sample: &usize| {
                let points = self
                    .mesh
                    .points(triangles[sample * (triangles.len() - 1) / 2]);
                let inward = triangle::normal(points) * -shell.volume.signum();
                let ray = Ray {
                    origin: triangle::centroid(points) + inward * slack,
                    direction: SKEW[*sample],
                };
                let mut crossings = Vec::new();
                bvh.all_hits(&self.mesh, &ray, f64::INFINITY, |hit| {
                    crossings.push((shells.of_triangle[hit.triangle as usize], hit.from_front))
                });
                crossings.sort_unstable();
                crossings.chunk_by(|a, b| a.0 == b.0).any(|through| {
                    let surrounds = |other: &Shell| {
                        outer(other) && other.bounds.grown(slack).contains(&shell.bounds)
                    };
                    let entries = through.iter().filter(|crossing| crossing.1).count();
                    through[0].0 != index
                        && 2 * entries != through.len()
                        && shells
                            .list
                            .get(through[0].0 as usize)
                            .is_some_and(surrounds)
                })
            };
            (0..3).filter(sample_is_enclosed).nth(1).is_some()
        };
        let triangles = shells.triangles_of(&candidates);
        candidates
            .par_iter()
            .zip(&triangles)
            .filter(|(index, triangles)| !is_enclosed(**index, triangles))
            .map(|(&index, _)| index)
            .collect()
    }
}
