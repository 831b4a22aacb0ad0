//! Turning and scaling a whole scene. In a slicer's project, every object stays on its plate.

use crate::base::{Classes, Error, Result, readable};
use crate::geometry::Bounds;
use crate::model::Model;
use crate::scene::{ObjectState, Options, Role, Scene};
use glam::{DAffine3, DMat3, DQuat, DVec3};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// Past these a part is no longer one that could be printed.
const FACTORS: RangeInclusive<f64> = 1e-6..=1e6;

/// The same in every direction. It parses from `2`, `150%` or `40mm`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// By this factor.
    By(f64),
    /// To this height in mm.
    ToHeight(f64),
}

impl std::str::FromStr for Scale {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| {
            text.trim()
                .parse()
                .ok()
                .filter(|number: &f64| FACTORS.contains(number))
        };
        let text = text.trim().to_lowercase();
        let scale = match (text.strip_suffix("mm"), text.strip_suffix('%')) {
            (Some(height), _) => number(height).map(Self::ToHeight),
            (_, Some(percent)) => number(percent).map(|percent| Self::By(percent / 100.0)),
            _ => number(&text).map(Self::By),
        };
        scale.ok_or("expected a factor such as 2 or 150%, or a height such as 40mm")
    }
}

impl std::fmt::Display for Scale {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::By(factor) => write!(formatter, "scale by {factor}"),
            Self::ToHeight(mm) => {
                write!(formatter, "scale to a height of {}", readable::length(mm))
            }
        }
    }
}

pub(super) fn scaled(scene: Arc<Scene>, scale: Scale, options: Options) -> Result<Scene> {
    let factor = match scale {
        Scale::By(factor) => factor,
        Scale::ToHeight(mm) => mm / Model::unsealed(scene.clone(), options).height_mm(),
    };
    if !FACTORS.contains(&factor) {
        return Err(Error::Refused(
            "it cannot be scaled by more than a million either way".into(),
        ));
    }
    let growth = DAffine3::from_scale(DVec3::splat(factor));
    if scene.project.is_none() {
        return Ok(moved_as_one(scene, growth));
    }
    // A plate's objects grow as one, so that they keep clear of each other.
    let plates = Classes::by_key(scene.objects.iter().enumerate().map(|(index, object)| {
        let is_on_its_own = object.state == ObjectState::Parked;
        (object.plate, is_on_its_own.then_some(index))
    }));
    let mut plate_bounds = vec![Bounds::EMPTY; plates.firsts.len()];
    for (bounds, &plate) in object_bounds(&scene, options)
        .into_iter()
        .zip(&plates.of_item)
    {
        plate_bounds[plate] = plate_bounds[plate].union(bounds);
    }
    let shifts = plates
        .of_item
        .iter()
        .map(|&plate| middle_on_bed(plate_bounds[plate]) * (1.0 - factor))
        .collect();
    Ok(shifted(moved_as_one(scene, growth), shifts, options))
}

pub(crate) fn turned(scene: Arc<Scene>, rotation: DQuat, options: Options) -> Result<Scene> {
    if !rotation.is_normalized() {
        return Err(Error::Refused("the turn is not a rotation".into()));
    }
    let world_from_file = options.for_scene(&scene).1.to_z_up();
    // A quarter turn must keep a flat face exactly flat.
    let exact = |entry: f64| {
        if (entry - entry.round()).abs() < 1e-12 {
            entry.round()
        } else {
            entry
        }
    };
    let turn = DMat3::from_cols_array(&DMat3::from_quat(rotation).to_cols_array().map(exact));
    let turn_in_file = DAffine3::from_mat3(world_from_file.transpose() * turn * world_from_file);
    if scene.project.is_none() {
        return Ok(moved_as_one(scene, turn_in_file));
    }
    let before = object_bounds(&scene, options);
    let scene = Arc::new(moved_as_one(scene, turn_in_file));
    // An object that is tipped comes to rest on the bed. One that only spins stays as deep in it as it was.
    let is_tipped = turn.z_axis != DVec3::Z;
    let shift = |(before, after): (Bounds, Bounds)| {
        let drop = if is_tipped && !after.is_empty() {
            after.min.z
        } else {
            0.0
        };
        middle_on_bed(before) - middle_on_bed(after) - DVec3::Z * drop
    };
    let shifts = before
        .into_iter()
        .zip(object_bounds(&scene, options))
        .map(shift)
        .collect();
    Ok(shifted(Arc::unwrap_or_clone(scene), shifts, options))
}

/// `motion` is in the file's own unit and axes.
fn moved_as_one(scene: Arc<Scene>, motion: DAffine3) -> Scene {
    let mut scene = Arc::unwrap_or_clone(scene);
    scene.move_objects(&vec![motion; scene.objects.len()]);
    scene
}

/// Each object is moved by its entry of `shifts`, which are in mm with Z up.
fn shifted(mut scene: Scene, shifts: Vec<DVec3>, options: Options) -> Scene {
    let file_from_world = options.world_from_file(&scene).inverse();
    let in_file =
        |shift: DVec3| DAffine3::from_translation(file_from_world.transform_vector3(shift));
    scene.move_objects(&shifts.into_iter().map(in_file).collect::<Vec<_>>());
    scene
}

/// The box round each object's printed parts, in mm with Z up.
fn object_bounds(scene: &Arc<Scene>, options: Options) -> Vec<Bounds> {
    let model = Model::unsealed(scene.clone(), options);
    let mut bounds = vec![Bounds::EMPTY; scene.objects.len()];
    for (instance, placement) in scene.instances.iter().zip(&model.placements) {
        if instance.role == Role::Printed && !placement.bounds.is_empty() {
            bounds[instance.object] = bounds[instance.object].union(placement.bounds);
        }
    }
    bounds
}

fn middle_on_bed(bounds: Bounds) -> DVec3 {
    if bounds.is_empty() {
        DVec3::ZERO
    } else {
        bounds.centre().with_z(0.0)
    }
}
