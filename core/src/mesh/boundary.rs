//! Where a surface is open: its open edges, as connected groups for the check and as loops for the repair.

use super::{CornerId, EdgeTable, IrregularEdge, Mesh, TriangleId, VertexId};
use crate::base::group_by_shared;
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Two directions are back to back if their cosine is below this, which is within about 25°.
const SHEET_COSINE: f64 = -0.9;
/// The walk round a vertex stops after this many triangles, since it would never end in a closed fan.
const MAX_FAN_STEPS: usize = 64;

/// Returns whether a boundary is the edge of a sheet and not of a hole: a patch over it would lie back on the
/// triangles beside it.
///
/// `area_vector` is the patch's, and `facing` is the mean of those triangles' unit normals. That mean is short where
/// they disagree, so unless the caller normalises it, they must also agree with one another.
pub(crate) fn is_edge_of_sheet(area_vector: DVec3, facing: DVec3) -> bool {
    area_vector.normalize_or_zero().dot(facing) < SHEET_COSINE
}

/// The open edges of a mesh: those on which more triangles run one way than the other.
pub(crate) struct Boundary<'a> {
    mesh: &'a Mesh,
    edges: &'a EdgeTable,
}

/// A closed path of open edges that passes no vertex twice. It runs as its patch will, against the mesh's triangles.
pub(crate) struct BoundaryLoop {
    pub vertices: Vec<VertexId>,
    /// For each vertex, the triangle on the edge that leaves it.
    pub beside: Vec<TriangleId>,
}

/// An edge that a patch must have.
#[derive(Clone, Copy)]
struct PatchEdge {
    from: VertexId,
    to: VertexId,
    /// The corner of the mesh whose edge runs the other way.
    corner: CornerId,
}

/// The patch edges that are in no loop yet, by the vertex that they leave.
type UnusedEdges = BTreeMap<VertexId, Vec<PatchEdge>>;

impl<'a> Boundary<'a> {
    pub fn new(mesh: &'a Mesh, edges: &'a EdgeTable) -> Self {
        Self { mesh, edges }
    }

    /// Returns each connected group of the edges that have only one triangle, as the corners that they leave. These
    /// are the holes that a report counts, so two loops that touch are one.
    pub fn groups(&self) -> Vec<Vec<CornerId>> {
        let is_alone_on_edge = |&corner: &CornerId| self.edges.across(corner) == corner;
        let corners = self.open_corners().filter(is_alone_on_edge).collect();
        group_by_shared(corners, self.mesh.positions.len(), |&corner| {
            self.mesh.edge(corner).map(|vertex| vertex.0)
        })
    }

    /// Returns loops whose patches together would close the mesh.
    ///
    /// As many open edges leave each vertex as reach it, so a walk along unused ones can only end where it began.
    pub fn loops(&self) -> Vec<BoundaryLoop> {
        let mut unused = UnusedEdges::new();
        for corner in self.open_corners() {
            let [to, from] = self.mesh.edge(corner);
            unused
                .entry(from)
                .or_default()
                .push(PatchEdge { from, to, corner });
        }
        let mut loops = Vec::new();
        while let Some((&start, _)) = unused.first_key_value() {
            self.walk_from(start, &mut unused, &mut loops);
        }
        loops
    }

    /// Returns the corners whose edges no triangle runs back along.
    fn open_corners(&self) -> impl Iterator<Item = CornerId> {
        self.edges
            .irregular
            .iter()
            .flat_map(|edge| self.surplus_corners(*edge))
    }

    /// Returns the corners that are left on an edge once those that run opposite ways have paired off.
    fn surplus_corners(&self, edge: IrregularEdge) -> impl Iterator<Item = CornerId> {
        let start = self.mesh.vertex_at(edge.corner);
        let surplus_runs_along = edge.along > edge.against;
        self.edges
            .around(edge.corner)
            .filter(move |&corner| (self.mesh.vertex_at(corner) == start) == surplus_runs_along)
            .take(edge.along.abs_diff(edge.against) as usize)
    }

    /// Follows unused edges as far as they lead, and cuts off a loop whenever the path meets itself.
    fn walk_from(&self, start: VertexId, unused: &mut UnusedEdges, loops: &mut Vec<BoundaryLoop>) {
        let mut path: Vec<PatchEdge> = Vec::new();
        let mut place_in_path = FxHashMap::default();
        let mut here = start;
        while let Some(choices) = unused.get_mut(&here) {
            let edge = choices.swap_remove(self.choose(choices, path.last()));
            if choices.is_empty() {
                unused.remove(&here);
            }
            place_in_path.insert(here, path.len());
            path.push(edge);
            here = edge.to;
            if let Some(&first) = place_in_path.get(&here) {
                let (vertices, beside): (Vec<_>, Vec<_>) = path
                    .drain(first..)
                    .map(|edge| (edge.from, edge.corner.triangle()))
                    .unzip();
                for vertex in &vertices {
                    place_in_path.remove(vertex);
                }
                loops.push(BoundaryLoop { vertices, beside });
            }
        }
    }

    /// Returns the index in `choices` of the edge to follow next. Where holes touch at a vertex, each hole lies between
    /// two fans of triangles, so a loop does not leave along the fan that it arrived by.
    fn choose(&self, choices: &[PatchEdge], arrival: Option<&PatchEdge>) -> usize {
        let avoided = match arrival {
            Some(arrival) if choices.len() > 1 => self.far_side_of_fan(arrival.corner),
            _ => None,
        };
        choices
            .iter()
            .position(|edge| Some(edge.corner) != avoided)
            .unwrap_or(0)
    }

    /// Turns about a corner's vertex from triangle to triangle, and returns the corner of the edge where the fan ends,
    /// or where [`MAX_FAN_STEPS`] runs out.
    fn far_side_of_fan(&self, corner: CornerId) -> Option<CornerId> {
        let next = |&side: &CornerId| self.edges.twin(side).map(CornerId::previous);
        std::iter::successors(Some(corner.previous()), next)
            .take(MAX_FAN_STEPS)
            .last()
    }
}
