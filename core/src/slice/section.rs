//! A cut through a model, perpendicular to an axis.

use super::contour::contours;
use crate::base::{CHUNK_LEN, Progress, Result};
use crate::geometry::{Region, Triangle};
use crate::mesh::{TriangleId, VertexId};
use crate::model::Model;
use glam::{DAffine3, DMat3, DVec2, DVec3};
use rayon::prelude::*;

/// Each placement is scaled to this diagonal, in mm, while its outlines are united, since regions have a fixed
/// precision.
const WORKING_SIZE_MM: f64 = 1000.0;

/// A plane perpendicular to an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// The axis, as 0, 1 or 2 for X, Y or Z.
    pub axis: usize,
    /// Where the plane crosses that axis.
    pub position_mm: f64,
}

/// A flat region in space, in mm, ready to draw.
#[derive(Clone, Debug, Default)]
pub struct Section {
    /// Its edges, in no order.
    pub outline: Vec<[DVec3; 2]>,
    /// Triangles that cover it, and leave its holes open.
    pub caps: Vec<Triangle>,
}

impl Section {
    /// Cuts through the printed triangles for which `accept(placement, triangle)` holds.
    pub fn new(
        model: &Model,
        plane: Plane,
        accept: impl Fn(usize, TriangleId) -> bool + Sync,
        progress: &Progress,
    ) -> Result<Self> {
        let mut section = Self::default();
        for (index, placement) in model.counted() {
            let span = placement.bounds.min[plane.axis]..=placement.bounds.max[plane.axis];
            if span.contains(&plane.position_mm) {
                progress.check()?;
                section.add_cut(model, index, plane, |id| accept(index, id));
            }
        }
        Ok(section)
    }

    /// Adds the cut through the triangles of one placement for which `accept` holds.
    fn add_cut(
        &mut self,
        model: &Model,
        index: usize,
        plane: Plane,
        accept: impl Fn(TriangleId) -> bool + Sync,
    ) {
        let placement = &model.placements[index];
        let mesh = &model.shape(index).mesh;
        // The plane's space has the world's axes in cyclic order, with the plane's normal as its Z.
        let axes = [1, 2, 0].map(|ahead| DVec3::AXES[(plane.axis + ahead) % 3]);
        let mut origin = placement.bounds.centre();
        origin[plane.axis] = plane.position_mm;
        let scale = placement.bounds.diagonal().max(f64::MIN_POSITIVE) / WORKING_SIZE_MM;
        let world_from_plane = DAffine3::from_mat3_translation(
            DMat3::from_cols(axes[0], axes[1], axes[2]) * scale,
            origin,
        );
        let offset =
            |vertex: VertexId| (placement.to_world(mesh.position(vertex)) - origin) / scale;
        let along_axes = |offset: DVec3| DVec3::from(axes.map(|axis| axis.dot(offset)));
        let in_plane_space = |vertex: VertexId| along_axes(offset(vertex));

        let is_above: Vec<bool> = VertexId::par_all(mesh.positions.len())
            .with_min_len(CHUNK_LEN)
            .map(|vertex| in_plane_space(vertex).z >= 0.0)
            .collect();
        let crossing = mesh.triangles_where(|id| {
            let sides = mesh.triangles[id].map(|vertex| is_above[vertex]);
            sides != [sides[0]; 3] && accept(id)
        });
        let outlines = contours(mesh, crossing.into_iter(), in_plane_space).outlines;
        self.add(&outlines.pieces(), world_from_plane);
    }

    /// Adds both the outline and the caps of some connected regions of a plane.
    pub(crate) fn add(&mut self, pieces: &[Region], world_from_plane: DAffine3) {
        self.add_outline(pieces, world_from_plane);
        self.add_caps(pieces, world_from_plane);
    }

    fn add_outline(&mut self, pieces: &[Region], world_from_plane: DAffine3) {
        for ends in pieces.iter().flat_map(Region::edges) {
            self.outline.push(in_space(ends, world_from_plane));
        }
    }

    pub(crate) fn add_caps(&mut self, pieces: &[Region], world_from_plane: DAffine3) {
        for corners in pieces.iter().flat_map(Region::triangles) {
            self.caps.push(in_space(corners, world_from_plane));
        }
    }
}

fn in_space<const N: usize>(points: [DVec2; N], world_from_plane: DAffine3) -> [DVec3; N] {
    points.map(|point| world_from_plane.transform_point3(point.extend(0.0)))
}
