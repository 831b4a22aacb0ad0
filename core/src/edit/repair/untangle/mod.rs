//! Removing small self-intersections by local search, with no boolean.
//!
//! # Method
//!
//! This is a greedy search. For each vertex of a faulty triangle it tries the standard local edits of a mesh
//! ([`changes`]): collapsing an edge, flipping one, or nudging the vertex. It takes the first that leaves fewer faults
//! round the vertex, moves the surface by less than a tolerance, and keeps the shell's volume. The tolerance starts at
//! the step of single precision and grows, so the smallest move that helps is the one taken. Faults are counted both in
//! the mesh and as a file will hold it ([`face`]).
//!
//! # Why it ends
//!
//! Each change lowers the number of flat triangles, or else of clashes, or else of triangles, so none is ever undone
//! and the mesh never gets worse by that measure. There is also a fixed number of passes, and a budget of work.
//!
//! # Where it fails
//!
//! It stops at a local minimum: a tangle that needs two changes at once, or a move beyond the tolerance, stays. It does
//! not touch a vertex at or beside a boundary or a place that is no manifold, nor one with very many triangles.

mod changes;
mod coarsen;
mod face;
mod graze;

pub use coarsen::coarsen;
pub use graze::is_graze;

use super::surface::Surface;
use crate::base::Progress;
use crate::geometry::Bounds;
use crate::mesh::{Mesh, ShellId, TriangleId, VertexId, is_collapsed};
use crate::shape::Shape;
use changes::Change;
use face::{Face, cone_volume, deviation_within};
use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The most passes at one tolerance. Each pass tries again the vertices round the changes of the pass before.
const PASSES_PER_TOLERANCE: usize = 6;
/// Each later tolerance is this many times the last.
const TOLERANCE_GROWTH: f64 = 4.0;
/// A vertex with more triangles than this is left alone, since each try tests them all.
const MAX_FAN_TRIANGLES: usize = 64;
/// A shell keeps its volume within this fraction, so that a thin one is never eaten or turned inside out.
const MAX_VOLUME_FRACTION: f64 = 0.01;
/// The search stops after about this many tests of two triangles, which take a second or two.
const MAX_WORK: usize = 20_000_000;
/// This many tests of two boxes count as one test of two triangles.
const BOX_TESTS_PER_WORK: usize = 16;

/// The precision that the search works to, and how far it may go.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The transform from the mesh's space to the numbers that a file will hold. It is `None` if single precision
    /// cannot hold the mesh.
    pub placed: Option<DAffine3>,
    /// The step of the grid that moved vertices land on, in the mesh's unit. It is at least that of single precision.
    pub step: f64,
    /// The smallest move that is tried, in the mesh's unit.
    pub first_tolerance: f64,
    pub max_drift: Drift,
}

/// How far a shell's surface may move in all.
#[derive(Clone, Copy)]
pub enum Drift {
    /// This fraction of the shell's diagonal.
    OfDiagonal(f64),
    /// This far, in the mesh's unit.
    Distance(f64),
}

impl Drift {
    fn within(self, bounds: Bounds) -> f64 {
        match self {
            Self::OfDiagonal(fraction) => fraction * bounds.diagonal(),
            Self::Distance(distance) => distance,
        }
    }
}

/// Removes what faults it can round the `faulty` triangles. Returns a bound on how far the surface moved, in the mesh's
/// unit, or `None` if nothing changed.
pub fn untangle(
    surface: &mut Surface,
    faulty: &[TriangleId],
    limits: Limits,
    progress: &Progress,
) -> Option<f64> {
    let mut untangler = Untangler::new(&surface.shape, limits);
    let mut suspects: BTreeSet<VertexId> = faulty
        .iter()
        .flat_map(|&id| surface.mesh().triangles[id])
        .collect();
    let max_tolerance = limits.max_drift.within(surface.shape.bounds());
    let mut tolerance = limits.first_tolerance;
    while tolerance < max_tolerance {
        suspects = untangler.improve_all(suspects, tolerance, progress);
        tolerance *= TOLERANCE_GROWTH;
    }
    suspects = untangler.improve_all(suspects, max_tolerance, progress);

    log::debug!(
        "untangling changed {} triangles, and is stuck at {} vertices",
        untangler.changed.len(),
        suspects.len()
    );
    if untangler.work > MAX_WORK {
        log::debug!("untangling stopped early: it used up its {MAX_WORK} tests");
    }
    untangler.finish().write_to(surface)
}

/// What a search has made of a mesh.
struct Outcome {
    mesh: Mesh,
    changed: FxHashMap<TriangleId, Moved>,
}

impl Outcome {
    /// Gives the surface the new mesh. Returns a bound on how far it moved, or `None` if nothing changed.
    fn write_to(self, surface: &mut Surface) -> Option<f64> {
        let drift = self
            .changed
            .values()
            .map(|moved| moved.drift)
            .reduce(f64::max)?;
        for id in self.changed.into_keys() {
            if self.mesh.triangles[id] != surface.mesh().triangles[id] {
                surface.origins[id] = surface.origins[id].fragment();
            }
        }
        surface.shape = Shape::of_mesh(self.mesh);
        surface.drop_collapsed();
        Some(drift)
    }
}

/// The faults round one vertex. They compare by flat triangles first, since a flat one is not tested for crossings and
/// so may hide some.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Faults {
    flat: usize,
    clashes: usize,
}

/// The faults of a fan, and the faces round it that it clashes with.
struct Inspection {
    faults: Faults,
    partners: Vec<Face>,
}

/// A triangle that the search has changed.
struct Moved {
    bounds: Bounds,
    /// The sum of the deviations of all changes here.
    drift: f64,
}

enum Attempt {
    /// The vertex has no fault, or is one that the search leaves alone.
    Skipped,
    /// No change within the tolerance helps.
    Failed,
    /// A change was made, and these vertices are worth another try.
    Changed(Vec<VertexId>),
}

struct Untangler<'a> {
    /// The shape as it was at the start. Its edge table and BVH still serve wherever nothing has changed.
    shape: &'a Shape,
    /// The mesh as it is now. Its triangles keep their numbers, so collapsed ones stay in it until the end.
    mesh: Mesh,
    limits: Limits,
    /// The triangles at each vertex where they have changed.
    fans: FxHashMap<VertexId, Vec<TriangleId>>,
    /// The triangles that have changed, for which the BVH is out of date.
    changed: FxHashMap<TriangleId, Moved>,
    /// The volume that each shell has gained.
    volume_gains: FxHashMap<ShellId, f64>,
    /// The work done so far, in the unit of [`MAX_WORK`].
    work: usize,
}

impl<'a> Untangler<'a> {
    fn new(shape: &'a Shape, limits: Limits) -> Self {
        Self {
            shape,
            mesh: shape.mesh().clone(),
            limits,
            fans: FxHashMap::default(),
            changed: FxHashMap::default(),
            volume_gains: FxHashMap::default(),
            work: 0,
        }
    }

    fn finish(self) -> Outcome {
        Outcome {
            mesh: self.mesh,
            changed: self.changed,
        }
    }

    /// Makes the passes for one tolerance. Returns the vertices that are worth trying with a larger one.
    fn improve_all(
        &mut self,
        mut suspects: BTreeSet<VertexId>,
        tolerance: f64,
        progress: &Progress,
    ) -> BTreeSet<VertexId> {
        let mut stuck = BTreeSet::new();
        for _ in 0..PASSES_PER_TOLERANCE {
            // The vertices that a boolean made have the highest numbers, and go first.
            for vertex in std::mem::take(&mut suspects).into_iter().rev() {
                if progress.is_cancelled() {
                    break;
                }
                match self.improve(vertex, tolerance) {
                    Attempt::Skipped => {}
                    Attempt::Failed => _ = stuck.insert(vertex),
                    Attempt::Changed(around) => suspects.extend(around),
                }
            }
        }
        suspects.append(&mut stuck);
        suspects
    }

    /// Makes the first change at a vertex that is within the limits and lessens its faults.
    fn improve(&mut self, vertex: VertexId, tolerance: f64) -> Attempt {
        let fan = self.fan(vertex);
        if !self.may_change(vertex, &fan) {
            return Attempt::Skipped;
        }
        let shell_index = self.shape.shells().of_triangle[fan[0]];
        let shell = self.shape.shells().list[shell_index];
        let gained_so_far = self.volume_gains.get(&shell_index).copied().unwrap_or(0.0);
        let drift = self.drift_of(&fan);
        let tolerance = tolerance.min(self.limits.max_drift.within(shell.bounds) - drift);

        let here = self.mesh.position(vertex);
        let old: Vec<Face> = fan.iter().map(|&id| self.face(id)).collect();
        let bounds: Bounds = old.iter().map(|face| face.bounds).collect();
        let near = self.faces_near(&fan, bounds.grown(2.0 * tolerance));
        let before = self.inspect(&old, &near);
        if before.faults == Faults::default() {
            return Attempt::Skipped;
        }
        // With as many faults, fewer triangles are progress too.
        let score_to_beat = (before.faults, old.len());
        for change in self.changes(vertex, &old, tolerance) {
            let new = self.faces_after(&change, vertex);
            let Some(deviation) = deviation_within(&old, &new, tolerance) else {
                continue;
            };
            let gained = gained_so_far + cone_volume(&new, here) - cone_volume(&old, here);
            if gained.abs() > MAX_VOLUME_FRACTION * shell.volume.abs() {
                continue;
            }
            // Most changes fail on the faces that the old ones met, which is quick to see.
            let mut is_better =
                |others| (self.inspect(&new, others).faults, new.len()) < score_to_beat;
            if is_better(&before.partners) && is_better(&near) {
                self.apply(vertex, &fan, change, drift + deviation);
                self.volume_gains.insert(shell_index, gained);
                return Attempt::Changed(old.iter().flat_map(|face| face.vertices).collect());
            }
        }
        Attempt::Failed
    }

    fn may_change(&self, vertex: VertexId, fan: &[TriangleId]) -> bool {
        // Where the surface is no manifold, only a boolean helps.
        let is_regular = |other: VertexId| self.shape.edges().fan(other).is_some();
        self.work <= MAX_WORK
            && (3..=MAX_FAN_TRIANGLES).contains(&fan.len())
            && self.neighbours(vertex).into_iter().all(is_regular)
    }

    /// Returns the triangles at a vertex, or none unless they are one closed fan.
    fn fan(&self, vertex: VertexId) -> Vec<TriangleId> {
        if let Some(changed) = self.fans.get(&vertex) {
            return changed.clone();
        }
        let corners = self.shape.edges().fan(vertex).into_iter().flatten();
        corners.map(|corner| corner.triangle()).collect()
    }

    fn neighbours(&self, vertex: VertexId) -> BTreeSet<VertexId> {
        self.fan(vertex)
            .into_iter()
            .flat_map(|id| self.mesh.triangles[id])
            .filter(|&other| other != vertex)
            .collect()
    }

    /// Returns how far any of the triangles has moved so far.
    fn drift_of(&self, triangles: &[TriangleId]) -> f64 {
        triangles
            .iter()
            .filter_map(|id| self.changed.get(id))
            .fold(0.0, |max, moved| moved.drift.max(max))
    }

    fn face(&self, id: TriangleId) -> Face {
        self.face_with_move(self.mesh.triangles[id], VertexId::NONE, DVec3::ZERO)
    }

    /// Returns the face on `vertices` as it would be with the vertex `moved` at `position`.
    fn face_with_move(&self, vertices: [VertexId; 3], moved: VertexId, position: DVec3) -> Face {
        let points = vertices.map(|vertex| {
            if vertex == moved {
                position
            } else {
                self.mesh.position(vertex)
            }
        });
        Face::new(vertices, points, &self.limits)
    }

    /// Returns the faces that a change would leave in the place of a vertex's fan.
    fn faces_after(&self, change: &Change, vertex: VertexId) -> Vec<Face> {
        change
            .triangles
            .iter()
            .filter(|&&corners| !is_collapsed(corners))
            .map(|&corners| self.face_with_move(corners, vertex, change.position))
            .collect()
    }

    /// Returns the faces whose boxes meet `bounds`, other than those of `fan`.
    fn faces_near(&mut self, fan: &[TriangleId], bounds: Bounds) -> Vec<Face> {
        let mut ids: Vec<TriangleId> = self
            .shape
            .bvh()
            .triangles_overlapping(bounds.grown(self.limits.step))
            .collect();
        ids.retain(|id| !self.changed.contains_key(id));
        for (&id, moved) in &self.changed {
            if moved.bounds.overlaps(&bounds) {
                ids.push(id);
            }
        }
        self.work += self.changed.len() / BOX_TESTS_PER_WORK + ids.len();
        ids.into_iter()
            .filter(|id| !fan.contains(id))
            .map(|id| self.face(id))
            .filter(|face| face.bounds.overlaps(&bounds))
            .collect()
    }

    /// Counts the faults of `faces`, among themselves and with `others`.
    fn inspect(&mut self, faces: &[Face], others: &[Face]) -> Inspection {
        let mut faults = Faults {
            flat: faces.iter().filter(|face| face.is_flat).count(),
            clashes: 0,
        };
        for (index, face) in faces.iter().enumerate() {
            faults.clashes += self.count_clashes(&faces[..index], face);
        }
        let mut partners = Vec::new();
        for other in others {
            let count = self.count_clashes(faces, other);
            faults.clashes += count;
            if count > 0 {
                partners.push(*other);
            }
        }
        Inspection { faults, partners }
    }

    fn count_clashes(&mut self, faces: &[Face], other: &Face) -> usize {
        let mut count = 0;
        for face in faces {
            if face.bounds.overlaps(&other.bounds) {
                self.work += 1;
                count += usize::from(face.clashes_with(other));
            }
        }
        count
    }

    /// Replaces a vertex's fan, and records that its triangles have now moved by `drift` in all.
    fn apply(&mut self, vertex: VertexId, fan: &[TriangleId], change: Change, drift: f64) {
        self.mesh.positions[vertex] = change.position;
        for (&id, corners) in fan.iter().zip(change.triangles) {
            let before = self.mesh.triangles[id];
            let is_kept = !is_collapsed(corners);
            for affected in before.into_iter().chain(corners) {
                let mut triangles = self.fan(affected);
                triangles.retain(|&other| other != id);
                if is_kept && corners.contains(&affected) {
                    triangles.push(id);
                }
                self.fans.insert(affected, triangles);
            }
            self.mesh.triangles[id] = corners;
            let bounds = if is_kept {
                Bounds::of_triangle(self.mesh.points(id)).grown(self.limits.step)
            } else {
                Bounds::EMPTY
            };
            self.changed.insert(id, Moved { bounds, drift });
        }
    }
}
