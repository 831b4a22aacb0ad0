//! The changes that the search tries at one vertex. Each keeps the surface a manifold.

use super::Untangler;
use super::face::Face;
use crate::edit::repair::harden::on_grid;
use crate::geometry::triangle;
use crate::mesh::VertexId;
use glam::DVec3;
use std::collections::BTreeSet;

/// A nudge moves a vertex by this fraction of the tolerance, which leaves room to round it to a position that a
/// file can store.
const NUDGE_FRACTION: f64 = 0.6;
/// The number of neighbours that the two ends of a tetrahedron's edge have between them, counted for each end.
const TETRAHEDRON_NEIGHBOURS: usize = 2 * 3;

/// What takes the place of a vertex's fan.
pub struct Change {
    /// A triangle for each of the fan's. One that has collapsed stays in this list, and the caller drops it.
    pub triangles: Vec<[VertexId; 3]>,
    /// The vertex's new position.
    pub position: DVec3,
}

impl Change {
    /// Returns the merging of a vertex, which has these `triangles` and this `position`, into `survivor`.
    pub fn collapse(
        mut triangles: Vec<[VertexId; 3]>,
        vertex: VertexId,
        position: DVec3,
        survivor: VertexId,
    ) -> Self {
        for corner in triangles.as_flattened_mut() {
            if *corner == vertex {
                *corner = survivor;
            }
        }
        Self {
            triangles,
            position,
        }
    }
}

/// Returns whether collapsing an edge whose ends have these neighbours keeps the surface a manifold.
pub fn may_collapse(first: &BTreeSet<VertexId>, second: &BTreeSet<VertexId>) -> bool {
    // The ends may have just two neighbours in common, which are the tips of the edge's two triangles. That is the link
    // condition. A tetrahedron meets it too, but would go flat.
    first.intersection(second).count() == 2 && first.len() + second.len() > TETRAHEDRON_NEIGHBOURS
}

/// A vertex and what surrounds it.
struct Star {
    vertex: VertexId,
    position: DVec3,
    triangles: Vec<[VertexId; 3]>,
    neighbours: BTreeSet<VertexId>,
    /// The same neighbours, nearest first.
    by_distance: Vec<Neighbour>,
}

struct Neighbour {
    vertex: VertexId,
    neighbours: BTreeSet<VertexId>,
}

impl Untangler<'_> {
    /// Returns the changes in the order that they are tried: collapses, the shortest first, then flips, then nudges.
    pub(super) fn changes(&self, vertex: VertexId, fan: &[Face], tolerance: f64) -> Vec<Change> {
        let star = self.star(vertex, fan);
        let mut changes = Vec::new();
        star.add_collapses(&mut changes);
        star.add_flips(&mut changes);
        self.add_nudges(&star, fan, tolerance, &mut changes);
        changes
    }

    fn star(&self, vertex: VertexId, fan: &[Face]) -> Star {
        let position = self.mesh.position(vertex);
        let neighbours = self.neighbours(vertex);
        let mut by_distance: Vec<Neighbour> = neighbours
            .iter()
            .map(|&vertex| Neighbour {
                vertex,
                neighbours: self.neighbours(vertex),
            })
            .collect();
        let distance =
            |other: &Neighbour| self.mesh.position(other.vertex).distance_squared(position);
        by_distance.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        Star {
            vertex,
            position,
            triangles: fan.iter().map(|face| face.vertices).collect(),
            neighbours,
            by_distance,
        }
    }

    /// Adds a move each way along the normal, towards the neighbours, and along each axis.
    fn add_nudges(&self, star: &Star, fan: &[Face], tolerance: f64, changes: &mut Vec<Change>) {
        let normal: DVec3 = fan.iter().map(|face| triangle::normal(face.points)).sum();
        let towards =
            |&other: &VertexId| (self.mesh.position(other) - star.position).normalize_or_zero();
        let towards_neighbours: DVec3 = star.neighbours.iter().map(towards).sum();
        let directions = [normal, towards_neighbours, DVec3::X, DVec3::Y, DVec3::Z];
        for direction in directions.into_iter().filter_map(DVec3::try_normalize) {
            for fraction in [-NUDGE_FRACTION, NUDGE_FRACTION] {
                let position = star.position + direction * (fraction * tolerance);
                changes.push(Change {
                    triangles: star.triangles.clone(),
                    position: on_grid(position, self.limits.step),
                });
            }
        }
    }
}

impl Star {
    /// Adds the merging of the vertex into each neighbour.
    fn add_collapses(&self, changes: &mut Vec<Change>) {
        for other in &self.by_distance {
            if may_collapse(&self.neighbours, &other.neighbours) {
                let triangles = self.triangles.clone();
                changes.push(Change::collapse(
                    triangles,
                    self.vertex,
                    self.position,
                    other.vertex,
                ));
            }
        }
    }

    /// Adds the flip of each edge at the vertex, unless the edge that it would make is there already.
    fn add_flips(&self, changes: &mut Vec<Change>) {
        let rotated: Vec<[VertexId; 3]> = self
            .triangles
            .iter()
            .map(|&corners| starting_at(self.vertex, corners))
            .collect();
        // The triangles (vertex, before, shared) and (vertex, shared, after) trade the edge from the vertex to `shared`
        // for one from `before` to `after`.
        for (first, &[_, before, shared]) in rotated.iter().enumerate() {
            let Some(second) = rotated.iter().position(|corners| corners[1] == shared) else {
                continue;
            };
            let after = rotated[second][2];
            let is_new_edge = self
                .by_distance
                .iter()
                .any(|other| other.vertex == before && !other.neighbours.contains(&after));
            if is_new_edge {
                let mut triangles = self.triangles.clone();
                triangles[first] = [self.vertex, before, after];
                triangles[second] = [before, shared, after];
                changes.push(Change {
                    triangles,
                    position: self.position,
                });
            }
        }
    }
}

/// Returns the same triangle with `vertex` as its first corner.
fn starting_at(vertex: VertexId, mut corners: [VertexId; 3]) -> [VertexId; 3] {
    let start = corners.iter().position(|&corner| corner == vertex);
    corners.rotate_left(start.unwrap_or(0));
    corners
}
