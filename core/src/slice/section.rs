//! A cut through a model, square to an axis.

use super::contour::contours;
use crate::base::{CHUNK_LEN, Progress, Result};
use crate::geometry::{Bounds, Region, Triangle};
use crate::model::Model;
use glam::{DAffine3, DMat3, DVec2, DVec3};
use rayon::prelude::*;

/// Outlines are united at this size, whatever the model's, since regions have a fixed precision.
const WORKING_SIZE_MM: f64 = 1000.0;

/// A plane square to an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// 0, 1 or 2 for X, Y or Z.
    pub axis: usize,
    /// Along that axis.
    pub position_mm: f64,
}

/// A flat region in space, ready to draw. In mm.
#[derive(Clone, Debug, Default)]
pub struct Section {
    /// Its edges, in no order.
    pub outline: Vec<[DVec3; 2]>,
    /// Covers it, and leaves its holes open.
    pub caps: Vec<Triangle>,
}

impl Section {
    /// Through the printed triangles that `accept` (placement, triangle) lets count.
    pub fn new(
        model: &Model,
        plane: Plane,
        accept: impl Fn(usize, u32) -> bool + Sync,
        progress: &Progress,
    ) -> Result<Self> {
        let mut section = Self::default();
        let spans = |bounds: Bounds| {
            (bounds.min[plane.axis]..=bounds.max[plane.axis]).contains(&plane.position_mm)
        };
        let axes = [1, 2, 0].map(|ahead| DVec3::AXES[(plane.axis + ahead) % 3]);
        for (index, placement) in model
            .counted()
            .filter(|(_, placement)| spans(placement.bounds))
        {
            progress.check()?;
            let mut origin = placement.bounds.centre();
            origin[plane.axis] = plane.position_mm;
            let scale = placement.bounds.diagonal().max(f64::MIN_POSITIVE) / WORKING_SIZE_MM;
            let world_from_plane = DAffine3::from_mat3_translation(
                DMat3::from_cols(axes[0], axes[1], axes[2]) * scale,
                origin,
            );
            let mesh = &model.shape(index).mesh;
            let place = |vertex: u32| {
                let offset = (placement.to_world(mesh.position(vertex)) - origin) / scale;
                DVec3::from(axes.map(|axis| axis.dot(offset)))
            };
            let is_above: Vec<bool> = (0..mesh.positions.len() as u32)
                .into_par_iter()
                .with_min_len(CHUNK_LEN)
                .map(|vertex| place(vertex).z >= 0.0)
                .collect();
            let crossing = mesh.triangles_where(|id| {
                let sides = mesh.triangles[id as usize].map(|vertex| is_above[vertex as usize]);
                sides != [sides[0]; 3] && accept(index, id)
            });
            let cut = contours(
                crossing.iter().map(|&id| &mesh.triangles[id as usize]),
                place,
            );
            section.add(&cut.outlines.pieces(), world_from_plane);
        }
        Ok(section)
    }

    /// Adds connected regions of a plane.
    pub(crate) fn add(&mut self, pieces: &[Region], world_from_plane: DAffine3) {
        self.add_outline(pieces, world_from_plane);
        self.add_caps(pieces, world_from_plane);
    }

    pub(crate) fn add_outline(&mut self, pieces: &[Region], world_from_plane: DAffine3) {
        self.outline.extend(
            pieces
                .iter()
                .flat_map(Region::edges)
                .map(|ends| in_space(ends, world_from_plane)),
        );
    }

    pub(crate) fn add_caps(&mut self, pieces: &[Region], world_from_plane: DAffine3) {
        self.caps.extend(
            pieces
                .iter()
                .flat_map(Region::triangles)
                .map(|corners| in_space(corners, world_from_plane)),
        );
    }
}

fn in_space<const N: usize>(points: [DVec2; N], world_from_plane: DAffine3) -> [DVec3; N] {
    points.map(|point| world_from_plane.transform_point3(point.extend(0.0)))
}
