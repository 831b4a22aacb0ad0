//! What a project sets by height: variable layer heights, settings for height ranges, colour changes and pauses.

use super::Entries;
use super::changes::Changes;
use crate::base::{Classes, Result};
use crate::io::package::Package;
use crate::scene::Object;
use glam::DVec3;

/// The ending of the part with the variable layer heights. Each line is `object_id=N|z;height;z;height;…`.
const PROFILE_ENDING: &str = "layer_heights_profile.txt";
/// The endings of the other parts that go by height, each with the tags of what it lists.
const BY_HEIGHT: [(&str, [&str; 2]); 3] = [
    ("layer_config_ranges.xml", ["<range ", "<range>"]),
    ("custom_gcode_per_print_z.xml", ["<code ", "<code>"]),
    ("custom_gcode_per_layer.xml", ["<layer ", "<layer>"]),
];
/// A direction that changes by less than this has only been rounded.
const ROUNDING: f64 = 1e-9;

/// What scaling or turning the objects does to the settings that go by height.
#[derive(Default)]
pub(super) struct HeightChanges {
    /// The package entry with the variable layer heights, if it must be dropped.
    pub dropped_entry: Option<usize>,
    /// A sentence for each thing that the user must see to.
    pub losses: Vec<String>,
}

/// Scales the variable layer heights with their objects, since a slicer discards a profile that does not end at
/// its object's top. No profile fits an object that was tipped.
pub(super) fn rewrite(
    package: &Package,
    changes: &Changes,
    entries: &mut Entries,
) -> Result<HeightChanges> {
    let mut result = HeightChanges::default();
    let is_unmoved = |object: &Object| up_of(object).abs_diff_eq(DVec3::Z, ROUNDING);
    if changes.scene.objects.iter().all(is_unmoved) {
        return Ok(result);
    }
    if let Some(name) = package.first_ending(&[PROFILE_ENDING])
        && let (Some(index), Some(profiles)) = (package.find(name), package.text(name)?)
    {
        let growths = growths_if_upright(changes);
        let lines: Vec<&str> = profiles.trim().lines().collect();
        let kept: Vec<String> = lines
            .iter()
            .filter_map(|line| scaled_profile(line, &growths))
            .collect();
        if kept.len() < lines.len() {
            result.dropped_entry = kept.is_empty().then_some(index);
            result.losses.push(
                "Drops the variable layer heights, which do not fit the turned objects.".into(),
            );
        }
        if !kept.is_empty() {
            entries.insert(index, kept.concat().into_bytes());
        }
    }
    if lists_anything_by_height(package)? {
        let what = "Colour changes, pauses and settings for height ranges";
        result.losses.push(format!(
            "{what} stay at their old heights. Check them in the slicer."
        ));
    }
    Ok(result)
}

/// Returns where edits have taken an object's Z axis.
fn up_of(object: &Object) -> DVec3 {
    object.motion.matrix3.z_axis
}

/// Returns the factor by which each of the project's objects has grown, or `None` if a copy of it was tipped. They are
/// in the order that the profiles count them in.
fn growths_if_upright(changes: &Changes) -> Vec<Option<f64>> {
    let copies = Classes::by_key(changes.source.items.iter().map(|item| item.object_id));
    let mut growths = vec![Some(1.0); copies.firsts.len()];
    for (object, class) in changes.scene.objects.iter().zip(copies.of_item) {
        let up = up_of(object);
        let is_upright = up.normalize().abs_diff_eq(DVec3::Z, ROUNDING);
        growths[class] = growths[class].and(is_upright.then_some(up.z));
    }
    growths
}

/// Returns one line of the profiles with each z scaled as its object is, or `None` if that was tipped. The layer
/// heights between those numbers stay as they are, and so does a line that names no object.
fn scaled_profile(line: &str, growths: &[Option<f64>]) -> Option<String> {
    let Some((object, profile)) = line.split_once('|') else {
        return Some(format!("{line}\n"));
    };
    let number = object.trim_start_matches("object_id=").trim();
    let index = number.parse().unwrap_or(0_usize).checked_sub(1);
    let factor = match index.and_then(|index| growths.get(index)) {
        Some(&growth) => growth?,
        None => 1.0,
    };
    let mut numbers: Vec<String> = profile.split(';').map(str::to_owned).collect();
    for z in numbers.iter_mut().step_by(2) {
        if let Ok(value) = z.trim().parse::<f64>() {
            *z = format!("{:.6}", value * factor);
        }
    }
    Some(format!("{object}|{}\n", numbers.join(";")))
}

fn lists_anything_by_height(package: &Package) -> Result<bool> {
    for (ending, tags) in BY_HEIGHT {
        if let Some(name) = package.first_ending(&[ending])
            && let Some(text) = package.text(name)?
            && tags.iter().any(|tag| text.contains(tag))
        {
            return Ok(true);
        }
    }
    Ok(false)
}
