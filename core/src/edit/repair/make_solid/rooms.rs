//! Fills the room behind a flat sheet, such as a roof that was laid over the top of a tower.
//!
//! A slit beside the sheet keeps that room from being a closed cavity. It would stay hollow, with supports trapped in it.

use super::skins::is_hidden;
use crate::geometry::{Ray, triangle};
use crate::mesh::TriangleId;
use crate::shape::Shape;
use glam::DVec3;

/// A sheet is flat if all its normals are within this of the first.
const FLAT_RADIANS: f64 = 0.01;
/// The back of a filling lies this many walls into the floor of the room.
const SUNK_WALLS: f64 = 0.5;
/// A corner's ray starts this fraction of the way to the middle, since one through an edge of the floor may miss.
const CORNER_INSET_FRACTION: f64 = 1e-3;

/// Sets the depth of the wall behind each flat sheet that shuts a room, so that it reaches the floor. `sheets` has the
/// triangles of each shell together, and `depths` has a depth for each.
pub fn deepen_over_shut_rooms(shape: &Shape, sheets: &[TriangleId], wall: f64, depths: &mut [f64]) {
    let shell_of = &shape.shells().of_triangle;
    let mut first = 0;
    for sheet in sheets.chunk_by(|&a, &b| shell_of[a] == shell_of[b]) {
        if let Some(depth) = depth_to_floor(shape, sheet, wall).filter(|&depth| depth > wall) {
            depths[first..first + sheet.len()].fill(depth);
        }
        first += sheet.len();
    }
}

/// Returns how deep a wall must be to fill the room behind a sheet, if such a wall would show nowhere.
fn depth_to_floor(shape: &Shape, sheet: &[TriangleId], wall: f64) -> Option<f64> {
    let mesh = shape.mesh();
    let back = -triangle::normal(mesh.points(sheet[0]));
    let is_flat =
        |&id: &TriangleId| (triangle::normal(mesh.points(id)) + back).length() < FLAT_RADIANS;
    if !sheet.iter().all(is_flat) || !sheet.iter().all(|&id| is_hidden(shape, id, back, wall)) {
        return None;
    }
    let shell_of = &shape.shells().of_triangle;
    // This gives the distance to the first face of another shell by which a ray enters material, or else leaves it.
    let first_face = |origin: DVec3, enters: bool| {
        let counts = |id: TriangleId| {
            let along = triangle::normal(mesh.points(id)).dot(back);
            // A ray from the sheet's border runs along the room's wall, and neither enters nor leaves by that.
            shell_of[id] != shell_of[sheet[0]]
                && along.abs() > FLAT_RADIANS
                && (along < 0.0) == enters
        };
        let hit = shape.bvh().first_hit(
            mesh,
            &Ray {
                origin,
                direction: back,
            },
            0.0..f64::INFINITY,
            counts,
        )?;
        Some(hit.distance)
    };
    let middles = || sheet.iter().map(|&id| triangle::centroid(mesh.points(id)));
    let floor = middles()
        .filter_map(|middle| first_face(middle, true))
        .reduce(f64::max)?;
    let depth = floor + SUNK_WALLS * wall;
    let corners = sheet.iter().flat_map(|&id| {
        let face = mesh.points(id);
        face.map(|corner| corner.lerp(triangle::centroid(face), CORNER_INSET_FRACTION))
    });
    let mut points = middles().chain(corners);
    points
        .all(|point| first_face(point, false).is_some_and(|exit| exit > depth))
        .then_some(depth)
}
