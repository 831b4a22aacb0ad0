//! A mesh under repair, which knows where each of its triangles came from.

use super::two_sided::back_to_back;
use crate::base::{NONE, group_by_shared};
use crate::geometry::Bounds;
use crate::mesh::{Mesh, TriangleId, VertexId, is_collapsed, weld_exact};
use crate::scene::Geometry;
use crate::shape::Shape;
use glam::DVec3;
use rustc_hash::FxHashMap;

/// The rounding of double precision, as a fraction of the largest coordinate. A smaller move counts as zero.
pub const ROUNDING_FRACTION: f64 = 1e-14;

/// How a triangle relates to its source, from the least changed to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Descent {
    /// It is its source, with the corners in their order, though they may have moved.
    Whole,
    /// It is its source, facing the other way.
    Reversed,
    /// It was cut from its source.
    Fragment,
    /// It is new, and takes its attributes, such as colours and material, from its source. For a patch, that is a
    /// triangle beside the hole.
    Added,
}

/// Where a triangle came from.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    /// A triangle of the geometry as it was before the repair.
    pub source: TriangleId,
    pub descent: Descent,
    /// The index of the closure that added it, or [`NONE`].
    closure: u32,
}

impl Origin {
    pub fn new(source: TriangleId, descent: Descent) -> Self {
        Self {
            source,
            descent,
            closure: NONE,
        }
    }

    /// Returns the origin of a triangle that closes a hole beside `source`.
    pub fn in_closure(source: TriangleId, closure: usize) -> Self {
        Self {
            source,
            descent: Descent::Added,
            closure: closure as u32,
        }
    }

    /// Returns the index of the closure that added the triangle, if one did.
    pub fn closure(self) -> Option<usize> {
        (self.closure != NONE).then_some(self.closure as usize)
    }

    /// Returns the origin of a fragment of this triangle. A fragment of added surface is still added.
    pub fn fragment(self) -> Self {
        Self {
            descent: self.descent.max(Descent::Fragment),
            ..self
        }
    }
}

/// A mesh under repair. Whatever adds or removes triangles must keep `origins` in step with them.
pub struct Surface {
    pub shape: Shape,
    /// The origin of each of the mesh's triangles.
    pub origins: Vec<Origin>,
}

/// For each [`undirected`] edge that is to be split, the vertices to split it at, in order from its first end.
pub type Cuts = FxHashMap<[VertexId; 2], Vec<VertexId>>;

/// Returns an edge with its lower vertex first, so that it is the same whichever way it runs.
pub fn undirected([from, to]: [VertexId; 2]) -> [VertexId; 2] {
    [from.min(to), from.max(to)]
}

impl Clone for Surface {
    fn clone(&self) -> Self {
        Self {
            shape: Shape::of_mesh(self.mesh().clone()),
            origins: self.origins.clone(),
        }
    }
}

impl Surface {
    pub fn of(geometry: &Geometry) -> Self {
        // An eighth is left spare for patches, or adding the first would copy the whole list.
        let mut origins = Vec::with_capacity(geometry.mesh.triangles.len() * 9 / 8);
        origins.extend(
            geometry
                .mesh
                .triangle_ids()
                .map(|source| Origin::new(source, Descent::Whole)),
        );
        Self {
            shape: Shape::new(geometry),
            origins,
        }
    }

    pub fn mesh(&self) -> &Mesh {
        &self.shape.mesh
    }

    pub fn push(&mut self, corners: [VertexId; 3], origin: Origin) {
        self.shape.mesh_mut().triangles.push(corners);
        self.origins.push(origin);
    }

    /// Adds a vertex, and returns its number.
    pub fn push_vertex(&mut self, position: DVec3) -> VertexId {
        let positions = &mut self.shape.mesh_mut().positions;
        positions.push(position);
        VertexId::at(positions.len() - 1)
    }

    /// Removes triangles, which renumbers the later ones. Returns how many were listed.
    pub fn remove(&mut self, triangles: &[TriangleId]) -> usize {
        if !triangles.is_empty() {
            let mut is_kept = vec![true; self.origins.len()];
            for &id in triangles {
                is_kept[id] = false;
            }
            let [mut for_corners, mut for_origins] = [is_kept.iter(), is_kept.iter()];
            self.shape
                .mesh_mut()
                .triangles
                .retain(|_| for_corners.next() == Some(&true));
            self.origins.retain(|_| for_origins.next() == Some(&true));
        }
        triangles.len()
    }

    pub fn flip(&mut self, triangles: &[TriangleId]) {
        for &id in triangles {
            self.shape.mesh_mut().triangles[id].swap(1, 2);
            let descent = &mut self.origins[id].descent;
            *descent = match *descent {
                Descent::Whole => Descent::Reversed,
                Descent::Reversed => Descent::Whole,
                other => other,
            };
        }
    }

    /// Drops the triangles that use a vertex twice.
    pub fn drop_collapsed(&mut self) {
        let mesh = self.mesh();
        let collapsed = mesh.triangles_where(|id| is_collapsed(mesh.triangles[id]));
        self.remove(&collapsed);
    }

    /// Replaces vertices by others, and drops the triangles that this collapses.
    pub fn merge(&mut self, survivors: &FxHashMap<VertexId, VertexId>) {
        if survivors.is_empty() {
            return;
        }
        let mesh = self.shape.mesh_mut();
        let corners = mesh.triangles.as_flattened_mut().iter_mut();
        for vertex in corners.chain(mesh.lines.as_flattened_mut()) {
            *vertex = survivors.get(vertex).copied().unwrap_or(*vertex);
        }
        self.drop_collapsed();
    }

    /// Merges equal positions, as an STL does.
    pub fn weld(&mut self) {
        if let Some(welded) = weld_exact(self.mesh(), None) {
            *self.shape.mesh_mut() = welded.mesh;
        }
        self.drop_collapsed();
    }

    /// Splits every triangle that has an edge among `cuts`.
    pub fn split(&mut self, cuts: &Cuts) {
        let mesh = self.mesh();
        let is_cut = |edge: [VertexId; 2]| cuts.contains_key(&undirected(edge));
        let to_split =
            mesh.triangles_where(|id| sides_of(mesh.triangles[id]).into_iter().any(is_cut));
        for &id in &to_split {
            let origin = self.origins[id].fragment();
            for fragment in split_triangle(self.mesh().triangles[id], cuts) {
                if !is_collapsed(fragment) {
                    self.push(fragment, origin);
                }
            }
        }
        self.remove(&to_split);
    }

    /// Drops pairs of triangles that lie back to back, which opens nothing.
    pub fn cancel_opposites(&mut self) {
        self.remove(back_to_back(&self.shape).as_flattened());
    }

    /// Returns the box round each connected group of some triangles.
    pub fn places_of(&self, triangles: Vec<TriangleId>) -> Vec<Bounds> {
        let mesh = self.mesh();
        let groups = group_by_shared(triangles, mesh.positions.len(), |&id| mesh.indices()[id]);
        groups
            .iter()
            .map(|group| group.iter().flat_map(|&id| mesh.points(id)).collect())
            .collect()
    }
}

/// Returns the edges of a triangle, each in its direction.
fn sides_of([a, b, c]: [VertexId; 3]) -> [[VertexId; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// Returns the fragments of a triangle once each of its edges that is among `cuts` has been split.
fn split_triangle(corners: [VertexId; 3], cuts: &Cuts) -> Vec<[VertexId; 3]> {
    let mut fragments = vec![corners];
    for edge @ [from, to] in sides_of(corners) {
        let Some(between) = cuts.get(&undirected(edge)) else {
            continue;
        };
        let Some(tip) = take_fragment_on(edge, &mut fragments) else {
            continue;
        };
        let mut chain = [&[from][..], between, &[to]].concat();
        if from > to {
            chain[1..=between.len()].reverse();
        }
        fragments.extend(chain.windows(2).map(|ends| [ends[0], ends[1], tip]));
    }
    fragments
}

/// Removes the first fragment that has the edge, and returns its third vertex.
fn take_fragment_on(edge: [VertexId; 2], fragments: &mut Vec<[VertexId; 3]>) -> Option<VertexId> {
    for index in 0..fragments.len() {
        if let Some(side) = sides_of(fragments[index])
            .iter()
            .position(|&side| side == edge)
        {
            return Some(fragments.swap_remove(index)[(side + 2) % 3]);
        }
    }
    None
}
