//! Scaling a scene, and turning it or single objects of it. In a slicer's project, every object stays on its plate.

use super::plates::{settle_on_one_bed, settle_on_plates};
use super::with_negatives_cut;
use crate::base::{Error, Progress, Result, readable};
use crate::model::Model;
use crate::scene::{Options, Role, Scene};
use glam::{DAffine3, DMat3, DQuat, DVec3};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// The range of scale factors, and of the numbers that are parsed as a factor, a percentage or a height in mm. Past
/// these a part is no longer one that could be printed.
const FACTORS: RangeInclusive<f64> = 1e-6..=1e6;
/// An entry of a rotation matrix that is this near to 0 or ±1 has only been rounded.
const ROUNDING: f64 = 1e-12;

/// A change of size that is the same in every direction. It parses from `2`, `150%` or `40mm`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// Multiplies every length by this factor.
    By(f64),
    /// Makes the tallest object this high, in mm.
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

pub(super) fn scaled(
    scene: Arc<Scene>,
    scale: Scale,
    options: Options,
    progress: &Progress,
) -> Result<Scene> {
    let factor = match scale {
        Scale::By(factor) => factor,
        Scale::ToHeight(mm) => {
            mm / Model::unsealed(as_printed(&scene, options, progress)?, options).height_mm()
        }
    };
    if !FACTORS.contains(&factor) {
        return Err(Error::Refused(
            "it cannot be scaled by more than a million either way".into(),
        ));
    }
    moved(
        scene,
        DMat3::from_diagonal(DVec3::splat(factor)),
        options,
        progress,
    )
}

/// Returns the scene with its negative volumes cut out, for measuring what is printed. A scene that has none is
/// returned as the same `Arc`.
pub(crate) fn as_printed(
    scene: &Arc<Scene>,
    options: Options,
    progress: &Progress,
) -> Result<Arc<Scene>> {
    if scene
        .instances
        .iter()
        .all(|instance| instance.role != Role::Negative)
    {
        return Ok(scene.clone());
    }
    Ok(with_negatives_cut(Scene::clone(scene), options, progress)?.into())
}

/// Returns the scene turned by `rotation`, which is given in the world's axes, where Z is up.
pub(crate) fn turned(
    scene: Arc<Scene>,
    rotation: DQuat,
    options: Options,
    progress: &Progress,
) -> Result<Scene> {
    let linear = in_file_axes(&scene, rotation, options)?;
    moved(scene, linear, options, progress)
}

/// Returns the scene with some objects turned where they stand, each by its own rotation in the world's axes. A turn
/// for an object that the scene lacks is ignored, as a later save may have fewer.
pub(super) fn with_objects_turned(
    before: &Scene,
    turns: &BTreeMap<usize, DQuat>,
    options: Options,
    progress: &Progress,
) -> Result<Scene> {
    let mut motions = vec![DAffine3::IDENTITY; before.objects.len()];
    for (&object, &rotation) in turns.range(..motions.len()) {
        motions[object] = DAffine3::from_mat3(in_file_axes(before, rotation, options)?);
    }
    let mut scene = before.clone();
    scene.move_objects(&motions);
    if scene.project.is_some() {
        settle_on_plates(scene, options, progress)
    } else {
        Ok(settle_on_one_bed(before, scene, options))
    }
}

/// Returns a rotation that is given in the world's axes as a matrix in the file's.
fn in_file_axes(scene: &Scene, rotation: DQuat, options: Options) -> Result<DMat3> {
    if !rotation.is_normalized() {
        return Err(Error::Refused("the turn is not a rotation".into()));
    }
    let (_, up) = options.for_scene(scene);
    let world_from_file = up.to_z_up();
    // A quarter turn must keep a flat face exactly flat.
    let turn = DMat3::from_cols_array(
        &DMat3::from_quat(rotation)
            .to_cols_array()
            .map(whole_if_near),
    );
    Ok(world_from_file.transpose() * turn * world_from_file)
}

fn whole_if_near(entry: f64) -> f64 {
    if (entry - entry.round()).abs() < ROUNDING {
        entry.round()
    } else {
        entry
    }
}

/// Applies a linear map in the file's own axes to every object, and puts a project's objects back on their plates.
fn moved(scene: Arc<Scene>, linear: DMat3, options: Options, progress: &Progress) -> Result<Scene> {
    let mut scene = Arc::unwrap_or_clone(scene);
    scene.move_objects(&vec![DAffine3::from_mat3(linear); scene.objects.len()]);
    settle_on_plates(scene, options, progress)
}
