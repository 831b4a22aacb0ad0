//! Faces of more than three corners, and how they become triangles.

use super::{Attributes, Mesh, TriangleCopy};
use crate::base::{Result, limits};
use crate::geometry::ear_clip;
use glam::{DVec2, DVec3};
use rayon::prelude::*;

/// A run of `sides - 2` triangles that was one face in the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon {
    pub first: u32,
    pub sides: u32,
    /// Corners along the outline, counted from the run's first. `None` for a fan.
    pub outline: Option<Box<[u32]>>,
}

impl Polygon {
    pub fn triangles(&self) -> std::ops::Range<u32> {
        self.first..self.first + self.sides - 2
    }

    /// One mesh corner for each corner of the outline, in order.
    pub fn corners(&self) -> impl Iterator<Item = u32> + Clone {
        (0..self.sides).map(|side| {
            let fan = if side < 2 { side } else { 3 * (side - 2) + 2 };
            3 * self.first
                + self
                    .outline
                    .as_ref()
                    .map_or(fan, |outline| outline[side as usize])
        })
    }

    fn points(&self, mesh: &Mesh) -> Vec<DVec3> {
        self.corners()
            .map(|corner| mesh.position(mesh.vertex_at(corner)))
            .collect()
    }

    /// Whether `copies` begins with this polygon, whole.
    pub(crate) fn survives(&self, copies: &[TriangleCopy]) -> bool {
        let Some(copies) = copies.get(..self.triangles().len()) else {
            return false;
        };
        let flipped = copies[0].flipped;
        let same = |(copy, triangle): (&TriangleCopy, u32)| {
            copy.triangle == triangle && copy.flipped == flipped
        };
        match flipped {
            false => copies.iter().zip(self.triangles()).all(same),
            true => self.outline.is_none() && copies.iter().zip(self.triangles().rev()).all(same),
        }
    }

    /// Whether reading the outline again would give the triangles that it has now.
    pub(crate) fn is_reproducible(&self, mesh: &Mesh) -> bool {
        let vertices: Vec<u32> = self
            .corners()
            .map(|corner| mesh.vertex_at(corner))
            .collect();
        let stored = self
            .triangles()
            .map(|triangle| mesh.triangles[triangle as usize]);
        match triangulate(&self.points(mesh)) {
            Ok(None) => self.outline.is_none(),
            Ok(Some(triangles)) => stored.eq(triangles
                .iter()
                .map(|triangle| triangle.map(|i| vertices[i as usize]))),
            Err(_) => false,
        }
    }
}

/// The outline indices of a fan's triangles.
pub(crate) fn fan(sides: usize) -> impl Iterator<Item = [usize; 3]> + Clone {
    (2..sides).map(|last| [0, last - 1, last])
}

/// Triangles that cover the outline exactly, or `None` where a fan from the first corner does.
pub(crate) fn triangulate(points: &[DVec3]) -> Result<Option<Vec<[u32; 3]>>> {
    let normal: DVec3 = points
        .windows(2)
        .map(|edge| (edge[0] - points[0]).cross(edge[1] - points[0]))
        .sum();
    let Some(normal) = normal.try_normalize() else {
        return Ok(None);
    };
    // Dropping a coordinate rounds nothing, so corners in line stay in line; but it looks at a
    // warped face from the side, so only flat ones are seen that way.
    let size = points
        .iter()
        .map(|point| point.distance(points[0]))
        .fold(0.0, f64::max);
    let is_flat = points
        .iter()
        .all(|&point| normal.dot(point - points[0]).abs() <= size * 1e-9);
    let axis = normal.abs().max_position();
    let (u, v) = match is_flat {
        true => (
            DVec3::AXES[(axis + 1) % 3] * normal[axis].signum(),
            DVec3::AXES[(axis + 2) % 3],
        ),
        false => normal.any_orthonormal_pair(),
    };
    let origin = if is_flat { DVec3::ZERO } else { points[0] };
    let flat: Vec<DVec2> = points
        .iter()
        .map(|&point| DVec2::new(u.dot(point - origin), v.dot(point - origin)))
        .collect();
    if is_strictly_convex(&flat) {
        return Ok(None);
    }
    limits::CONCAVE_CORNERS.check(points.len())?;
    Ok(Some(ear_clip(&flat)))
}

fn is_strictly_convex(points: &[DVec2]) -> bool {
    let side = |index: usize| points[(index + 1) % points.len()] - points[index % points.len()];
    let turns_left = |index| {
        side(index).perp_dot(side(index + 1))
            > 1e-9 * side(index).length() * side(index + 1).length()
    };
    // A star turns left everywhere too, but goes round more than once.
    let laps = (0..points.len())
        .filter(|&index| side(index).y < 0.0 && side(index + 1).y >= 0.0)
        .count();
    laps == 1 && (0..points.len()).all(turns_left)
}

/// Readers store each polygon as a fan; this redoes those that a fan does not cover.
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
        let vertices: Vec<u32> = polygon
            .corners()
            .map(|corner| mesh.vertex_at(corner))
            .collect();
        let mut outline = vec![0; vertices.len()];
        for (corner, &side) in triangles.as_flattened().iter().enumerate() {
            mesh.triangles.as_flattened_mut()[3 * polygon.first as usize + corner] =
                vertices[side as usize];
            outline[side as usize] = corner as u32;
        }
        polygon.outline = Some(outline.into());
    }
    Ok(())
}
