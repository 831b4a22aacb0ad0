//! Faces of more than three corners, and how they become triangles.

use super::{Attributes, CornerId, Mesh, TriangleCopy, TriangleId, VertexId};
use crate::base::{Result, limits};
use crate::geometry::ear_clip;
use glam::{DVec2, DVec3};
use rayon::prelude::*;

/// A face is flat if no corner is farther from its plane than this fraction of its size.
const FLAT_FRACTION: f64 = 1e-9;
/// A corner is convex only if the sine of its turn is above this.
const MIN_TURN_SINE: f64 = 1e-9;

/// A run of `sides - 2` triangles that was one face in the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon {
    /// The run's first triangle.
    pub first: TriangleId,
    pub sides: u32,
    /// The mesh corners along the outline, counted from the run's first corner. It is `None` for a
    /// fan.
    pub outline: Option<Box<[u32]>>,
}

impl Polygon {
    /// Returns the places of its triangles in the mesh's list.
    pub fn span(&self) -> std::ops::Range<usize> {
        self.first.index()..self.first.index() + self.sides as usize - 2
    }

    pub fn triangles(
        &self,
    ) -> impl DoubleEndedIterator<Item = TriangleId> + ExactSizeIterator + Clone + use<> {
        self.span().map(TriangleId::at)
    }

    /// Returns one mesh corner for each corner of the outline, in order.
    pub fn corners(&self) -> impl Iterator<Item = CornerId> + Clone {
        (0..self.sides).map(|side| {
            let in_run = match &self.outline {
                Some(outline) => outline[side as usize],
                // A fan's first triangle has the first two corners, and each triangle's last is a
                // new one.
                None if side < 2 => side,
                None => 3 * (side - 2) + 2,
            };
            CornerId(self.first.corner(0).0 + in_run)
        })
    }

    /// Returns the vertices along the outline.
    fn vertices(&self, mesh: &Mesh) -> Vec<VertexId> {
        self.corners()
            .map(|corner| mesh.vertex_at(corner))
            .collect()
    }

    fn points(&self, mesh: &Mesh) -> Vec<DVec3> {
        self.corners()
            .map(|corner| mesh.position(mesh.vertex_at(corner)))
            .collect()
    }

    /// Returns whether `copies` begins with this polygon, whole. Only a fan survives being flipped,
    /// with its triangles listed backwards.
    pub(crate) fn survives(&self, copies: &[TriangleCopy]) -> bool {
        let Some(copies) = copies.get(..self.triangles().len()) else {
            return false;
        };
        let flipped = copies[0].flipped;
        let copied = copies.iter().map(|copy| (copy.triangle, copy.flipped));
        let expected = self.triangles().map(|triangle| (triangle, flipped));
        if flipped {
            self.outline.is_none() && copied.eq(expected.rev())
        } else {
            copied.eq(expected)
        }
    }

    /// Returns whether reading the outline again would give the triangles that it has now.
    pub(crate) fn is_reproducible(&self, mesh: &Mesh) -> bool {
        let vertices = self.vertices(mesh);
        let stored = self.triangles().map(|triangle| mesh.triangles[triangle]);
        match triangulate(&self.points(mesh)) {
            Ok(None) => self.outline.is_none(),
            Ok(Some(triangles)) => stored.eq(triangles
                .iter()
                .map(|triangle| triangle.map(|i| vertices[i as usize]))),
            Err(_) => false,
        }
    }
}

/// Returns the triangles of a fan from the first corner, as indices into the outline.
pub(crate) fn fan(sides: usize) -> impl Iterator<Item = [usize; 3]> + Clone {
    (2..sides).map(|last| [0, last - 1, last])
}

/// Returns triangles that cover the outline exactly, as indices into it. Returns `None` where a fan
/// from the first corner does, or the outline has no area. Fails if a concave outline has too many
/// corners.
pub(crate) fn triangulate(points: &[DVec3]) -> Result<Option<Vec<[u32; 3]>>> {
    let area_vector: DVec3 = points
        .windows(2)
        .map(|edge| (edge[0] - points[0]).cross(edge[1] - points[0]))
        .sum();
    let Some(normal) = area_vector.try_normalize() else {
        return Ok(None);
    };
    let outline = projected(points, normal);
    if is_strictly_convex(&outline) {
        return Ok(None);
    }
    limits::CONCAVE_CORNERS.check(points.len())?;
    Ok(Some(ear_clip(&outline)))
}

/// Returns the outline in two dimensions, where it runs counter-clockwise.
fn projected(points: &[DVec3], normal: DVec3) -> Vec<DVec2> {
    let size = points
        .iter()
        .map(|point| point.distance(points[0]))
        .fold(0.0, f64::max);
    let is_flat = points
        .iter()
        .all(|&point| normal.dot(point - points[0]).abs() <= size * FLAT_FRACTION);
    // Dropping a coordinate rounds nothing, so corners in line stay in line. But it looks at a
    // warped face from the side, so only flat ones are seen that way.
    let (origin, (u, v)) = if is_flat {
        let axis = normal.abs().max_position();
        let u = DVec3::AXES[(axis + 1) % 3] * normal[axis].signum();
        (DVec3::ZERO, (u, DVec3::AXES[(axis + 2) % 3]))
    } else {
        (points[0], normal.any_orthonormal_pair())
    };
    points
        .iter()
        .map(|&point| DVec2::new(u.dot(point - origin), v.dot(point - origin)))
        .collect()
}

fn turns_left(before: DVec2, after: DVec2) -> bool {
    before.perp_dot(after) > MIN_TURN_SINE * before.length() * after.length()
}

fn is_strictly_convex(points: &[DVec2]) -> bool {
    let side = |index: usize| points[(index + 1) % points.len()] - points[index % points.len()];
    // A star turns left everywhere too, but goes round more than once.
    let laps = (0..points.len())
        .filter(|&index| side(index).y < 0.0 && side(index + 1).y >= 0.0)
        .count();
    laps == 1 && (0..points.len()).all(|index| turns_left(side(index), side(index + 1)))
}

/// Triangulates again each polygon that a fan does not cover. Readers store every polygon as a fan.
pub(crate) fn retriangulate_concave(mesh: &mut Mesh, attributes: &mut Attributes) -> Result<()> {
    let redone: Vec<_> = (attributes.polygons.par_iter().enumerate())
        .filter_map(|(index, polygon)| {
            triangulate(&polygon.points(mesh))
                .transpose()
                .map(|result| Ok((index, result?)))
        })
        .collect::<Result<_>>()?;
    for (index, triangles) in redone {
        let polygon = &mut attributes.polygons[index];
        attributes.colors.retriangulate(polygon, &triangles);
        attributes.uvs.retriangulate(polygon, &triangles);
        attributes.normals.retriangulate(polygon, &triangles);
        let vertices = polygon.vertices(mesh);
        let mut outline = vec![0; vertices.len()];
        for (corner, &side) in triangles.as_flattened().iter().enumerate() {
            mesh.triangles.as_flattened_mut()[polygon.first.corner(0).index() + corner] =
                vertices[side as usize];
            outline[side as usize] = corner as u32;
        }
        polygon.outline = Some(outline.into());
    }
    Ok(())
}
