//! Which triangles face the wrong way.

use super::Shape;
use crate::geometry::triangle;
use crate::mesh::{Mesh, Shell, ShellId, TriangleId, flip_if};

/// An open shell has an inside if its volume, divided by its area to the power 1.5, is over this. That ratio is 0.094
/// for a sphere, and zero for a flat sheet.
const MIN_WRAPPED_VOLUME: f64 = 0.005;

/// Returns, for each triangle, whether it must be flipped for its shell to be consistent and outward.
/// Cavities stay cavities, also in a body that is inside out as a whole.
pub fn flipped_triangles(shape: &Shape) -> Vec<bool> {
    let mut flipped = against_their_neighbours(shape);
    let reoriented = flipped
        .contains(&true)
        .then(|| with_flips(shape.mesh(), &flipped));
    flip_inverted_shells(reoriented.as_ref().unwrap_or(shape), &mut flipped);
    flipped
}

fn with_flips(mesh: &Mesh, flipped: &[bool]) -> Shape {
    let triangles = mesh
        .triangles
        .iter()
        .zip(flipped)
        .map(|(&triangle, &flipped)| flip_if(triangle, flipped));
    Shape::of_mesh(Mesh::from_ids(mesh.positions.clone(), triangles.collect()))
}

/// Toggles `flipped` for each shell that is inside out, and for the shells inside it. The triangles of each shell of
/// `consistent` agree with one another.
fn flip_inverted_shells(consistent: &Shape, flipped: &mut [bool]) {
    let shells = consistent.shells();
    let inverted = consistent.not_enclosed(wraps_inward, |outer| outer.volume > 0.0);
    if inverted.is_empty() {
        return;
    }
    // The tests get a `Shell` and not its number, so it is recognised by its first triangle. Shells are numbered in
    // that order, so this list is sorted.
    let first_triangles: Vec<TriangleId> = inverted
        .iter()
        .map(|&shell| shells.list[shell].first_triangle)
        .collect();
    let is_inverted = |shell: &Shell| first_triangles.binary_search(&shell.first_triangle).is_ok();
    let outside_inverted = consistent.not_enclosed(|_| true, is_inverted);
    // An inward shell within an inverted one was its cavity all along. It stays, and shields what lies in it.
    let is_cavity = |shell: &Shell| {
        let id = shells.of_triangle[shell.first_triangle];
        is_inverted(shell) && outside_inverted.binary_search(&id).is_err()
    };
    let outside_cavities = consistent.not_enclosed(|_| true, is_cavity);
    for (flipped, shell) in flipped.iter_mut().zip(&shells.of_triangle) {
        if *shell == ShellId::NONE {
            continue;
        }
        let is_inverted = inverted.binary_search(shell).is_ok();
        let is_within_inverted = outside_inverted.binary_search(shell).is_err()
            && outside_cavities.binary_search(shell).is_ok();
        if is_inverted != is_within_inverted {
            *flipped = !*flipped;
        }
    }
}

/// Returns whether a shell, closed or open, has an inside and faces it.
fn wraps_inward(shell: &Shell) -> bool {
    shell.faces_inward() || shell.volume < -MIN_WRAPPED_VOLUME * shell.area.powf(1.5)
}

/// Returns, for each triangle, whether it faces against the greater area of its sheet. A sheet is a group of triangles
/// that are joined by edges with exactly two.
pub fn against_their_neighbours(shape: &Shape) -> Vec<bool> {
    let mut flipped = vec![false; shape.mesh.triangles.len()];
    let mut reached = flipped.clone();
    for edge in &shape.edges().irregular {
        let seed = edge.corner.triangle();
        if edge.is_misoriented() && !reached[seed] {
            orient_sheet(shape, seed, &mut reached, &mut flipped);
        }
    }
    flipped
}

/// Floods the sheet of `seed`. Its triangles are wound in two ways, and those of the way with less area are marked as
/// `flipped`.
fn orient_sheet(shape: &Shape, seed: TriangleId, reached: &mut [bool], flipped: &mut [bool]) {
    let mesh = shape.mesh();
    let edges = shape.edges();
    reached[seed] = true;
    let mut sheet = vec![seed];
    let mut visited = 0;
    // This is the area that faces against the seed, less the area that faces with it.
    let mut flipped_excess = 0.0;
    while let Some(&here) = sheet.get(visited) {
        visited += 1;
        let area = triangle::area(mesh.points(here));
        flipped_excess += if flipped[here] { area } else { -area };
        for corner in here.corners() {
            if let Some(twin) = edges.twin(corner)
                && !reached[twin.triangle()]
            {
                // Neighbours that agree run opposite ways along their edge.
                let disagrees = mesh.vertex_at(corner) == mesh.vertex_at(twin);
                reached[twin.triangle()] = true;
                flipped[twin.triangle()] = flipped[here] ^ disagrees;
                sheet.push(twin.triangle());
            }
        }
    }
    if flipped_excess > 0.0 {
        for triangle in sheet {
            flipped[triangle] ^= true;
        }
    }
}
