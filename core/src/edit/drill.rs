//! Drilling a drain or a vent from a hollow to the outside.

use super::leave_out::drop_emptied;
use super::repair::{Cutter, Remains};
use crate::base::{Error, Progress, Result};
use crate::geometry::Ray;
use crate::mesh::Mesh;
use crate::model::Model;
use crate::scene::{Options, Scene};
use glam::{DAffine3, DVec2, DVec3};
use std::collections::BTreeSet;
use std::f64::consts::TAU;
use std::sync::Arc;

/// The hole has this many sides, which keeps one of 3 mm within 0.01 mm of round.
const SIDES: u32 = 32;
/// This many level directions are tried for the shortest way out.
const DIRECTIONS: u32 = 48;
/// The way out is measured along this many lines round the hole's wall.
const PROBES: u32 = 8;
/// The axis lies this many radii above the hollow's floor. The hole is then 0.8 of its width at the floor, where it
/// must already let air in, and digs only a little into it.
const RISE_IN_RADII: f64 = 0.6;
/// The drill goes on this far past the last surface, in mm.
const OVERRUN_MM: f64 = 0.2;

/// A round hole in one object. It stays in its place on the object when that is turned or scaled, and keeps its
/// diameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drill {
    object: usize,
    /// The ends of its axis, in the object's own space.
    ends: [DVec3; 2],
    /// Its diameter.
    pub diameter_mm: f64,
}

impl Drill {
    /// Returns the hole that leads out of a hollow by the shortest way, from a point in the world at the foot of its
    /// wall. The hole is level, since one that went down would be stopped by the plate.
    pub fn out_of_hollow(model: &Model, placement: usize, foot: DVec3, diameter_mm: f64) -> Self {
        let object = model.object_of(placement);
        let radius = diameter_mm / 2.0;
        let start = foot + DVec3::Z * RISE_IN_RADII * radius;
        let way_out = |step: u32| {
            let direction = on_circle(step, DIRECTIONS).extend(0.0);
            let depth_at = |probe: u32| {
                let offset = on_circle(probe, PROBES) * radius;
                let origin = start + direction.cross(DVec3::Z) * offset.x + DVec3::Z * offset.y;
                depth_to_outside(model, object, origin, direction)
            };
            (direction, (0..PROBES).map(depth_at).fold(0.0, f64::max))
        };
        let shortest = (0..DIRECTIONS)
            .map(way_out)
            .min_by(|a, b| a.1.total_cmp(&b.1));
        let (direction, depth) = shortest.unwrap_or((DVec3::X, 0.0));
        // It starts a radius back, so that it breaks through a wall that curves or leans.
        let ends = [-radius, depth + OVERRUN_MM].map(|along| start + direction * along);
        let object_from_world = object_from_world(model, object);
        Self {
            object,
            ends: ends.map(|end| object_from_world.transform_point3(end)),
            diameter_mm,
        }
    }

    /// Returns the unit vector in the world that leads out along the hole.
    pub fn way_out(&self, model: &Model) -> DVec3 {
        let world_from_object = object_from_world(model, self.object).inverse();
        world_from_object
            .transform_vector3(self.ends[1] - self.ends[0])
            .normalize_or(DVec3::X)
    }

    /// Drills each printed part that is in the way. An object that a later save lacks is no error.
    pub(super) fn apply(
        self,
        scene: Arc<Scene>,
        options: Options,
        progress: &Progress,
    ) -> Result<Scene> {
        progress.begin("Drilling")?;
        if !(self.diameter_mm.is_finite() && self.diameter_mm > 0.0) {
            return Err(Error::Refused(
                "a hole's diameter must be a positive number".into(),
            ));
        }
        let model = Model::unsealed(scene, options);
        let mut changes = Vec::new();
        let mut emptied = BTreeSet::new();
        for (index, placement) in model
            .counted()
            .filter(|&(index, _)| model.object_of(index) == self.object)
        {
            let world_from_object = object_from_world(&model, self.object).inverse();
            let bit = cylinder(
                self.ends.map(|end| world_from_object.transform_point3(end)),
                self.diameter_mm / 2.0,
            );
            if !bit.bounds().overlaps(&placement.bounds) {
                continue;
            }
            match Cutter::of(&model, index, progress).outside(bit)? {
                Remains::Some(geometry) => changes.push((vec![index], *geometry)),
                Remains::Nothing => _ = emptied.insert(index),
            }
        }
        let mut scene = Scene::clone(&model.scene);
        scene.give_geometries(changes);
        drop_emptied(&mut scene, &emptied, "the hole is larger than the part")?;
        Ok(scene)
    }
}

fn object_from_world(model: &Model, object: usize) -> DAffine3 {
    model.scene.object_from_file(object) * model.options.world_from_file(&model.scene).inverse()
}

fn on_circle(step: u32, steps: u32) -> DVec2 {
    DVec2::from_angle(TAU * f64::from(step) / f64::from(steps))
}

/// Returns how far it is along a unit vector to the last surface of an object, or zero if there is none.
fn depth_to_outside(model: &Model, object: usize, origin: DVec3, direction: DVec3) -> f64 {
    let reach = model.bounds().diagonal();
    let from_outside = Ray {
        origin: origin + direction * reach,
        direction: -direction,
    };
    let is_of_object = |placement: usize, _| {
        model.placements[placement].counted && model.object_of(placement) == object
    };
    let last = model.pick(&from_outside, 0.0..reach, is_of_object);
    last.map_or(0.0, |hit| hit.point.distance(origin))
}

fn cylinder([from, to]: [DVec3; 2], radius: f64) -> Mesh {
    let (right, up) = (to - from).normalize_or(DVec3::X).any_orthonormal_pair();
    let mut positions = Vec::new();
    let mut triangles = Vec::new();
    for side in 0..SIDES {
        let offset = on_circle(side, SIDES) * radius;
        positions.extend([from, to].map(|end| end + right * offset.x + up * offset.y));
        let [here, next] = [2 * side, 2 * ((side + 1) % SIDES)];
        triangles.extend([[here, next, next + 1], [here, next + 1, here + 1]]);
        triangles.extend([[2 * SIDES, next, here], [2 * SIDES + 1, here + 1, next + 1]]);
    }
    positions.extend([from, to]);
    Mesh::new(positions, triangles)
}
