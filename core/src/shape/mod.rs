//! A mesh as it is checked, and the structures derived from it on first use.

mod bodies;
mod crossings;
mod nesting;
mod vicinity;
mod winding;

pub(crate) use crossings::meeting_pairs;
pub(crate) use vicinity::{Vicinity, Walk};
pub(crate) use winding::{against_their_neighbours, flipped_triangles};

use crate::base::cached;
use crate::geometry::Bounds;
use crate::mesh::{
    Attributes, CornerId, EdgeTable, Mesh, Shell, ShellId, Shells, TriangleId, Welded,
    close_by_index, close_hairlines,
};
use crate::scene::{Geometry, MeshType, Provenance};
use crate::spatial::Bvh;
use rustc_hash::FxHashSet;
use std::sync::{Arc, OnceLock};

/// One mesh as a slicer would see it: with the seams closed that are open only by index, or by a hairline.
#[derive(Default)]
pub struct Shape {
    pub(crate) mesh: Arc<Mesh>,
    pub(crate) attributes: Arc<Attributes>,
    pub(crate) mesh_type: MeshType,
    provenance: Provenance,
    /// The seams that were closed, if there were any.
    pub(crate) seams: Option<Box<Seams>>,
    bounds: OnceLock<Bounds>,
    edges: OnceLock<EdgeTable>,
    shells: OnceLock<Shells>,
    bvh: OnceLock<Bvh>,
    inverted: OnceLock<Vec<ShellId>>,
    bodies: OnceLock<bodies::Bodies>,
    /// This is set once a search has found that no two triangles cross.
    intersection_free: OnceLock<()>,
    /// This is set once a search has found that triangles cross only where one solid enters another.
    crossing_only_between_solids: OnceLock<()>,
}

/// The seams that [`Shape::sealed`] closed.
pub(crate) struct Seams {
    /// The mesh with its seams open. Its triangles have the same numbers.
    stored: Shape,
    /// Whether the mesh had edges that were open only by index, between vertices at equal positions.
    pub was_unjoined: bool,
    /// The corners whose edges lay on a hairline crack.
    pub hairlines: Vec<CornerId>,
}

impl Shape {
    /// Returns the geometry as it is stored, with no seam closed.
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

    /// Returns the mesh for editing, and forgets everything else about it.
    pub(crate) fn mesh_mut(&mut self) -> &mut Mesh {
        *self = Self {
            mesh: std::mem::take(&mut self.mesh),
            ..Self::default()
        };
        Arc::make_mut(&mut self.mesh)
    }

    /// Returns the geometry with its seams closed.
    pub(crate) fn sealed(geometry: &Geometry) -> Self {
        let stored = Self::new(geometry);
        let joined = close_by_index(&stored.mesh, stored.edges())
            .map(|welded| Self::welded(geometry, welded));
        let cracked = joined.as_ref().unwrap_or(&stored);
        let mended = close_hairlines(&cracked.mesh, cracked.edges(), || {
            cracked.bounds().diagonal()
        })
        .map(|welded| Self::welded(geometry, welded));
        let hairlines = match &mended {
            Some(mended) => closed_corners(cracked, mended),
            None => Vec::new(),
        };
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

    fn welded(geometry: &Geometry, welded: Welded) -> Self {
        Self {
            mesh: Arc::new(welded.mesh),
            ..Self::new(geometry)
        }
    }

    /// Returns the shape with its seams open. Only what describes the file's own indexing uses this: the topology
    /// totals, and what a weld changes.
    pub(crate) fn as_stored(&self) -> &Self {
        self.seams.as_ref().map_or(self, |seams| &seams.stored)
    }

    /// Returns the mesh, in its own space.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// Returns whether the file gives any of its triangles a colour or a material.
    pub fn has_colors(&self) -> bool {
        !(self.attributes.colors.is_empty() && self.attributes.materials.is_empty())
    }

    /// Returns a triangle's number in the file, from zero, or `None` if an edit made it.
    pub fn triangle_in_file(&self, triangle: TriangleId) -> Option<u32> {
        self.provenance.triangle_in_file(triangle)
    }

    /// Returns the box round the triangles, in the mesh's space.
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

    /// Returns whether it is known, without a search, that no two triangles cross.
    pub(crate) fn is_known_intersection_free(&self) -> bool {
        self.intersection_free.get().is_some()
            || self
                .provenance
                .intersection_free
                .as_ref()
                .is_some_and(|known| known.has_triangles_of(&self.mesh))
    }

    /// Returns whether it is known, without a search, that any triangles that cross are on two different solids.
    pub(crate) fn is_each_solid_known_intersection_free(&self) -> bool {
        self.crossing_only_between_solids.get().is_some() || self.is_known_intersection_free()
    }

    /// Returns the shell of a triangle, or `None` if the triangle is collapsed.
    #[inline]
    pub(crate) fn shell_of(&self, triangle: TriangleId) -> Option<&Shell> {
        let shells = self.shells();
        shells.list.get(shells.of_triangle[triangle].index())
    }

    /// Returns the numbers of the shells that pass a test, in rising order.
    pub(crate) fn shells_where(&self, passes: impl Fn(&Shell) -> bool) -> Vec<ShellId> {
        let shells = &self.shells().list;
        ShellId::all(shells.len())
            .zip(shells)
            .filter(|(_, shell)| passes(shell))
            .map(|(id, _)| id)
            .collect()
    }

    /// Returns the shells that are inside out: closed, of negative volume, and in no outward shell.
    pub(crate) fn inverted_shells(&self) -> &[ShellId] {
        cached(&self.inverted, || {
            self.not_enclosed(Shell::faces_inward, |outer| outer.volume > 0.0)
        })
        .as_slice()
    }
}

/// Returns the corners whose edges are on the boundary of `before` and not of `after`.
fn closed_corners(before: &Shape, after: &Shape) -> Vec<CornerId> {
    let still_open: FxHashSet<CornerId> = after.edges().boundary().collect();
    before
        .edges()
        .boundary()
        .filter(|corner| !still_open.contains(corner))
        .collect()
}
