//! Turning faces outward.

use super::surface::{Descent, Surface};
use super::{RepairLog, RepairStep};
use crate::geometry::triangle;
use crate::mesh::{ShellId, TriangleId};
use crate::shape::{against_their_neighbours, flipped_triangles};

/// A shell's winding says nothing if at least this fraction of its area was wound each way.
const MIXED_FRACTION: f64 = 0.2;

/// Makes triangles agree with their neighbours. That is all that can be done for an open shell, which has no sure
/// inside: the wall of a bore faces its own axis, and is right.
pub fn agree_with_neighbours(surface: &mut Surface) {
    flip_where(surface, &against_their_neighbours(&surface.shape));
}

/// Turns each shell outward, but for cavities.
pub fn face_outward(surface: &mut Surface) {
    flip_where(surface, &flipped_triangles(&surface.shape));
    // A shell within the material that does not say which way it faces is a cavity. As a solid it would have no use.
    let cavities = surface.shape.buried_shells(&mixed_solids(surface), None);
    surface.flip(&surface.shape.shells().triangles_of(&cavities).concat());
}

fn flip_where(surface: &mut Surface, is_flipped: &[bool]) {
    let triangles = surface.mesh().triangles_where(|id| is_flipped[id]);
    surface.flip(&triangles);
}

/// Returns the closed, outward shells whose triangles were wound both ways in the file.
fn mixed_solids(surface: &Surface) -> Vec<ShellId> {
    let shells = surface.shape.shells();
    let mut turned_areas = vec![0.0; shells.list.len()];
    for id in turned(surface) {
        if let Some(area) = turned_areas.get_mut(shells.of_triangle[id].index()) {
            *area += triangle::area(surface.mesh().points(id));
        }
    }
    let mut solids = surface
        .shape
        .shells_where(|shell| shell.closed && !shell.faces_inward());
    solids.retain(|&id| {
        (MIXED_FRACTION..=1.0 - MIXED_FRACTION).contains(&(turned_areas[id] / shells.list[id].area))
    });
    solids
}

/// Returns the triangles that now face against the file. One that was flipped twice does not count.
fn turned(surface: &Surface) -> Vec<TriangleId> {
    surface
        .mesh()
        .triangles_where(|id| surface.origins[id].descent == Descent::Reversed)
}

pub fn note_turned(surface: &Surface, log: &mut RepairLog) {
    let turned = turned(surface);
    log.note(
        RepairStep::TurnOutward,
        turned.len(),
        surface.places_of(turned),
    );
}
