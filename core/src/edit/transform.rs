//! Turning and scaling a whole scene.

use crate::base::{Error, Result, readable};
use crate::model::Model;
use crate::scene::{Options, Scene};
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
        let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| FACTORS.contains(number));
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
            Self::ToHeight(mm) => write!(formatter, "scale to a height of {}", readable::length(mm)),
        }
    }
}

pub(super) fn scaled(scene: Arc<Scene>, scale: Scale, options: Options) -> Result<Scene> {
    let factor = match scale {
        Scale::By(factor) => factor,
        Scale::ToHeight(mm) => mm / Model::unsealed(scene.clone(), options).height_mm(),
    };
    if !FACTORS.contains(&factor) {
        return Err(Error::Refused("it cannot be scaled by more than a million either way".into()));
    }
    Ok(transformed(scene, DMat3::from_diagonal(DVec3::splat(factor))))
}

pub(crate) fn turned(scene: Arc<Scene>, rotation: DQuat, options: Options) -> Result<Scene> {
    if !rotation.is_normalized() {
        return Err(Error::Refused("the turn is not a rotation".into()));
    }
    let world_from_file = options.for_scene(&scene).1.to_z_up();
    // A quarter turn must keep a flat face exactly flat.
    let exact = |entry: f64| if (entry - entry.round()).abs() < 1e-12 { entry.round() } else { entry };
    let turn = DMat3::from_cols_array(&DMat3::from_quat(rotation).to_cols_array().map(exact));
    let scene = transformed(scene, world_from_file.transpose() * turn * world_from_file);
    // The project's bed no longer means anything, so each object comes to rest.
    Ok(Scene { has_bed_at_zero: false, ..scene })
}

fn transformed(scene: Arc<Scene>, linear: DMat3) -> Scene {
    let mut scene = Arc::unwrap_or_clone(scene);
    for instance in &mut scene.instances {
        instance.transform = DAffine3::from_mat3(linear) * instance.transform;
    }
    scene
}
