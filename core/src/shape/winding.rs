//! Which triangles face the wrong way.

use super::Shape;
use crate::base::NONE;
use crate::geometry::triangle;
use crate::mesh::{Mesh, Shell, flip_if};

/// An open shell has an inside if it wraps this much volume for its area to the power 1.5.
/// A sphere has 0.094, and a flat sheet none.
const MIN_WRAPPED_VOLUME: f64 = 0.005;

/// For each triangle, whether it must be flipped for its shell to be consistent and outward.
/// Cavities stay cavities, also in a part that is inside out as a whole.
pub fn flipped_triangles(shape: &Shape) -> Vec<bool> {
    let mut flipped = against_their_neighbours(shape);
    let reordered = flipped.contains(&true).then(|| {
        let triangles = shape
            .mesh
            .triangles
            .iter()
            .zip(&flipped)
            .map(|(&triangle, &flipped)| flip_if(triangle, flipped));
        Shape::of_mesh(Mesh::new(shape.mesh.positions.clone(), triangles.collect()))
    });
    let consistent = reordered.as_ref().unwrap_or(shape);
    let shells = consistent.shells();

    let is_inward = |shell: &Shell| {
        shell.faces_inward() || shell.volume < -MIN_WRAPPED_VOLUME * shell.area.powf(1.5)
    };
    let inverted = consistent.not_enclosed(is_inward, |outer| outer.volume > 0.0);
    if inverted.is_empty() {
        return flipped;
    }
    let inverted_firsts: Vec<u32> = inverted
        .iter()
        .map(|&shell| shells.list[shell as usize].first_triangle)
        .collect();
    let is_inverted = |shell: &Shell| inverted_firsts.binary_search(&shell.first_triangle).is_ok();
    let outside_them = consistent.not_enclosed(|_| true, is_inverted);
    for (flipped, shell) in flipped
        .iter_mut()
        .zip(&shells.of_triangle)
        .filter(|(_, shell)| **shell != NONE)
    {
        // An inward shell within an inverted one was its cavity all along, and stays.
        let is_outermost = outside_them.binary_search(shell).is_ok();
        *flipped ^= is_outermost == inverted.binary_search(shell).is_ok();
    }
    flipped
}

/// Within each sheet joined by two-triangle edges, the smaller side of a disagreement.
pub fn against_their_neighbours(shape: &Shape) -> Vec<bool> {
    let (mesh, edges) = (&shape.mesh, shape.edges());
    let mut flipped = vec![false; mesh.triangles.len()];
    let mut reached = flipped.clone();
    for seed in edges
        .irregular
        .iter()
        .filter(|edge| edge.is_misoriented())
        .map(|edge| edge.corner / 3)
    {
        if std::mem::replace(&mut reached[seed as usize], true) {
            continue;
        }
        let (mut sheet, mut visited, mut flipped_lead) = (vec![seed], 0, 0.0);
        while let Some(&here) = sheet.get(visited) {
            visited += 1;
            flipped_lead +=
                triangle::area(mesh.points(here)) * if flipped[here as usize] { 1.0 } else { -1.0 };
            for corner in 3 * here..3 * here + 3 {
                if let Some(twin) = edges
                    .twin(corner)
                    .filter(|twin| !reached[*twin as usize / 3])
                {
                    reached[twin as usize / 3] = true;
                    flipped[twin as usize / 3] =
                        flipped[here as usize] ^ (mesh.vertex_at(corner) == mesh.vertex_at(twin));
                    sheet.push(twin / 3);
                }
            }
        }
        if flipped_lead > 0.0 {
            sheet
                .iter()
                .for_each(|&triangle| flipped[triangle as usize] ^= true);
        }
    }
    flipped
}
