//! The constrained Delaunay triangulation of a hole and its islands, in the hole's plane.

use super::hole::Hole;
use super::islands::Opening;
use crate::geometry::Triangle;
use glam::DVec3;
use rustc_hash::FxHashSet;
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

/// A directed edge of the triangulation.
type Side = [FixedVertexHandle; 2];

/// Returns the triangles between the loops, on their vertices and on `inner_points`. Returns `None` if the loops cross
/// in that plane, or two vertices fall on one point.
pub fn triangulate(opening: &Opening, inner_points: &[DVec3]) -> Option<Vec<Triangle>> {
    let mut projection = Projection {
        plane: &opening.outer,
        triangulation: ConstrainedDelaunayTriangulation::new(),
        points: Vec::new(),
    };
    let mut boundary = Vec::new();
    for hole in opening.loops() {
        boundary.extend(projection.insert_loop(hole)?);
    }
    for &point in inner_points {
        projection.insert(point)?;
    }
    boundary.sort_unstable();
    boundary.dedup();
    for &[from, to] in &boundary {
        // A side that crosses another gives no edge, and one that runs through a vertex gives several.
        let edges = projection.triangulation.try_add_constraint(from, to);
        if edges.len() != 1 {
            return None;
        }
    }
    projection.triangles_within(&boundary)
}

/// A triangulation of mesh vertices that are projected onto a hole's plane.
struct Projection<'a> {
    plane: &'a Hole,
    triangulation: ConstrainedDelaunayTriangulation<Point2<f64>>,
    /// The point in space for each of the triangulation's vertices.
    points: Vec<DVec3>,
}

impl Projection<'_> {
    /// Adds the vertices of a loop, and returns its sides.
    fn insert_loop(&mut self, hole: &Hole) -> Option<Vec<Side>> {
        let mut handles = Vec::with_capacity(hole.points.len());
        for &point in &hole.points {
            handles.push(self.insert(point)?);
        }
        let count = handles.len();
        Some(
            (0..count)
                .map(|index| [handles[index], handles[(index + 1) % count]])
                .collect(),
        )
    }

    /// Adds a vertex. Returns `None` if its point is out of `spade`'s range, or another vertex is there already.
    fn insert(&mut self, point: DVec3) -> Option<FixedVertexHandle> {
        let local = self.plane.local(point);
        let position = spade::mitigate_underflow(Point2::new(local.x, local.y));
        let handle = self.triangulation.insert(position).ok()?;
        if handle.index() == self.points.len() {
            self.points.push(point);
        }
        (self.points[handle.index()] == point).then_some(handle)
    }

    /// Floods the triangles from the left of each side of `boundary`. Returns `None` if the flood leaks out, or reaches
    /// the right of a side.
    fn triangles_within(&self, boundary: &[Side]) -> Option<Vec<Triangle>> {
        let is_boundary: FxHashSet<Side> = boundary.iter().copied().collect();
        let mut pending = Vec::with_capacity(boundary.len());
        for &[from, to] in boundary {
            pending.push(self.triangulation.get_edge_from_neighbors(from, to)?);
        }
        let mut seen = FxHashSet::default();
        let mut triangles = Vec::new();
        while let Some(entry) = pending.pop() {
            let face = entry.face().as_inner()?;
            if !seen.insert(face.index()) {
                continue;
            }
            triangles.push(face.vertices().map(|corner| self.points[corner.index()]));
            for side in face.adjacent_edges() {
                if is_boundary.contains(&[side.from().fix(), side.to().fix()]) {
                    continue;
                }
                if side.is_constraint_edge() {
                    return None;
                }
                pending.push(side.rev());
            }
        }
        Some(triangles)
    }
}
