//! What the surface round a hole says about whether a lid can be right.

use super::hole::{Hole, MAX_SIDES_OF_LOST_TRIANGLES, PARALLEL_COSINE};
use crate::geometry::triangle;
use crate::mesh::{CornerId, TriangleId};
use crate::shape::Shape;
use glam::DVec3;

/// A convex outline with this many corners is a curve that was cut into facets.
pub const MIN_ROUND_CORNERS: usize = 8;
/// A rim that flares by less than this, which is the sine of 3°, does not flare at all.
pub const MIN_FLARE: f64 = 0.05;
/// The walk round a vertex stops after this many triangles. Those that it has seen by then are evidence enough.
const MAX_FAN_STEPS: usize = 64;

/// A hole with what it calls for.
pub struct Rim<'a> {
    pub hole: &'a Hole,
    pub kind: RimKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RimKind {
    /// An outline that is cut out of a flat face. Only a wall that began there explains its vertices, as at the mouth
    /// of a bore or the foot of a pin.
    Mouth,
    /// The outline of a face that has lost its neighbours, such as the floor of a pocket. A lid would lie back on it.
    Outline,
    /// A lid may well be right.
    Plain,
}

impl<'a> Rim<'a> {
    pub fn new(hole: &'a Hole, shape: &Shape) -> Self {
        let kind = if hole.lies_back() && !is_on_flap(hole, shape) {
            RimKind::Outline
        } else if is_mouth(hole, shape) {
            RimKind::Mouth
        } else {
            RimKind::Plain
        };
        Self { hole, kind }
    }

    /// Returns whether it tells of a missing wall, which must end at some other rim.
    pub fn wants_partner(&self) -> bool {
        self.kind != RimKind::Plain
    }

    /// Returns whether it is a flat curve that the surface runs towards or into, as where a chamfer led to a bore.
    pub fn may_be_end_of_bore(&self) -> bool {
        self.kind != RimKind::Outline
            && self.hole.corner_count > MAX_SIDES_OF_LOST_TRIANGLES
            && self.hole.is_flat()
            && self.hole.flare() < MIN_FLARE
    }
}

/// Returns whether the loop goes round surface that stands off an edge of other surface.
fn is_on_flap(hole: &Hole, shape: &Shape) -> bool {
    let is_shared = |corner: CornerId| shape.edges().around(corner).nth(2).is_some();
    hole.sides
        .iter()
        .any(|side| side.beside.corners().into_iter().any(is_shared))
}

/// Triangles that are lost from a flat face leave a level hole too. But its vertices then lie on the face's border, or
/// the face is a grid, with vertices all over it.
fn is_mouth(hole: &Hole, shape: &Shape) -> bool {
    if hole.corner_count <= 3 || !hole.is_level() {
        return false;
    }
    let normal = hole.normal();
    let is_in_face =
        |id: TriangleId| triangle::normal(shape.mesh.points(id)).dot(normal) > PARALLEL_COSINE;
    let mut within_face = 0;
    let mut beside_grid = 0;
    for side in &hole.sides {
        let Some(corner) = corner_at(side.from, side.beside, shape) else {
            return false;
        };
        within_face += usize::from(open_fan(corner, shape).all(is_in_face));
        let tip = shape.mesh.vertex_at(corner.next());
        let around_tip = shape.edges().fan(tip);
        beside_grid +=
            usize::from(around_tip.is_some_and(|fan| fan.map(CornerId::triangle).all(is_in_face)));
    }
    let is_round = hole.corner_count >= MIN_ROUND_CORNERS && hole.is_convex();
    // A mouth may touch the face's border here and there.
    let is_cut_out = 4 * within_face > 3 * hole.sides.len();
    is_cut_out && (is_round || beside_grid == 0)
}

fn corner_at(point: DVec3, id: TriangleId, shape: &Shape) -> Option<CornerId> {
    let is_there = |&corner: &CornerId| shape.mesh.position(shape.mesh.vertex_at(corner)) == point;
    id.corners().into_iter().find(is_there)
}

/// Returns the triangles round a corner's vertex, from one that has an open edge coming in to that corner.
fn open_fan(corner: CornerId, shape: &Shape) -> impl Iterator<Item = TriangleId> {
    let next = |&corner: &CornerId| shape.edges().twin(corner).map(CornerId::next);
    std::iter::successors(Some(corner), next)
        .take(MAX_FAN_STEPS)
        .map(CornerId::triangle)
}
