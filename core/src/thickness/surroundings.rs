//! The other material of an object around one of its meshes: further shells, and further parts.
//! A wall or a low point that rests against it is neither thin nor in mid-air.

use crate::geometry::Ray;
use crate::model::Model;
use crate::shape::Shape;
use glam::{DAffine3, DVec3};
use std::cell::Cell;
use std::ops::ControlFlow;

/// A gap narrower than this closes when it is printed.
pub const CONTACT_MM: f64 = 0.02;
const MAX_NEIGHBOURS: usize = 256;

pub type LastPoint = Cell<Option<(DVec3, bool)>>;

pub struct Surroundings<'a> {
    own: &'a Shape,
    /// The object's other parts nearby: their scale class and shape, and the way into their space.
    neighbours: Vec<(usize, &'a Shape, DAffine3)>,
}

impl<'a> Surroundings<'a> {
    pub fn of(model: &'a Model, index: usize) -> Self {
        let (instances, placement) = (&model.scene.instances, &model.placements[index]);
        let mut neighbours = Vec::new();
        // An object's instances are consecutive.
        let is_sibling = |other: usize| {
            other != index
                && instances
                    .get(other)
                    .is_some_and(|other| other.object == instances[index].object)
        };
        if is_sibling(index + 1) || is_sibling(index.wrapping_sub(1)) {
            let reach = placement.bounds.grown(CONTACT_MM);
            model.placement_bvh().visit(
                |branch| branch.bounds().overlaps(&reach),
                |other| {
                    let (other, placed) = (other as usize, &model.placements[other as usize]);
                    if is_sibling(other) && placed.counted && placed.bounds.overlaps(&reach) {
                        neighbours.extend(placed.inverse().map(|inverse| {
                            (
                                placed.scale_class,
                                &**model.shape(other),
                                inverse * placement.transform,
                            )
                        }));
                    }
                    if neighbours.len() < MAX_NEIGHBOURS {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                },
            );
        }
        Self {
            own: model.shape(index),
            neighbours,
        }
    }

    /// Equal for placements of one mesh whose neighbours lie alike.
    pub fn key(&self) -> Vec<(usize, [i64; 12])> {
        let mut key: Vec<_> = self
            .neighbours
            .iter()
            .map(|(scale_class, _, transfer)| {
                (
                    *scale_class,
                    transfer
                        .to_cols_array()
                        .map(|value| (value * 1e6).round() as i64),
                )
            })
            .collect();
        key.sort_unstable();
        key
    }

    /// Whether a point of the mesh's own space, outside the shell that `triangle` is in, is in material.
    pub fn is_in_material(&self, point: DVec3, triangle: u32) -> bool {
        self.is_in_material_after(&Cell::default(), point, triangle)
    }

    /// The same, where `last` is an earlier point nearby and its answer. That stands if no surface lies between them,
    /// which takes one short ray in place of two or three long ones.
    pub fn is_in_material_after(&self, last: &LastPoint, point: DVec3, triangle: u32) -> bool {
        let is_in_own = || {
            let is_in_sight = |&(from, _): &(DVec3, bool)| {
                let ray = Ray {
                    origin: from,
                    direction: point - from,
                };
                self.own
                    .bvh()
                    .first_hit(&self.own.mesh, &ray, -1e-6..1.0 + 1e-6, |_| true)
                    .is_none()
            };
            let is_inside = last
                .get()
                .filter(is_in_sight)
                .map_or_else(|| self.own.contains(point), |(_, known)| known);
            last.set(Some((point, is_inside)));
            is_inside
        };
        (self.own.may_be_in_another_shell(point, triangle) && is_in_own())
            || self
                .neighbours
                .iter()
                .any(|(_, shape, transfer)| shape.contains(transfer.transform_point3(point)))
    }
}
