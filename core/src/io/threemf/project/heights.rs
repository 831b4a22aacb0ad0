//! What a project sets by height: variable layer heights, settings for height ranges, colour changes and pauses.

use super::Entries;
use super::changes::Changes;
use crate::base::Result;
use crate::io::package::Package;
use crate::io::threemf::process::{PROFILE_ENDING, PRUSA3_PROFILE, listed_numbers};
use crate::io::threemf::slicer::PRUSA3_PROJECT;
use serde_json::Value;
use std::collections::BTreeMap;

/// The endings of the other parts that go by height, each with the tags of what it lists.
const BY_HEIGHT: [(&str, [&str; 2]); 3] = [
    ("layer_config_ranges.xml", ["<range ", "<range>"]),
    ("custom_gcode_per_print_z.xml", ["<code ", "<code>"]),
    ("custom_gcode_per_layer.xml", ["<layer ", "<layer>"]),
];
/// A height that is scaled by a factor this near to one has only been rounded.
const ROUNDING: f64 = 1e-9;

/// The factor by which the heights of each changed object are scaled, or `None` for an object that was tipped.
type Scales<Key> = BTreeMap<Key, Option<f64>>;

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
    let mut by_number = Scales::new();
    let mut by_id = Scales::new();
    for (object, item) in changes.scene.objects.iter().zip(&changes.source.items) {
        let scale = object.height_scale();
        if scale.is_none_or(|scale| (scale - 1.0).abs() > ROUNDING) {
            by_number.insert(item.number, scale);
            by_id.insert(u64::from(item.object_id), scale);
        }
    }
    if by_number.is_empty() {
        return Ok(result);
    }
    let mut has_dropped = rewrite_prusa3(package, &by_id, entries)?;
    if let Some(name) = package.first_ending(&[PROFILE_ENDING])
        && let (Some(index), Some(profiles)) = (package.find(name), package.text(name)?)
    {
        let scaled: Vec<String> = profiles
            .lines()
            .filter_map(|line| scaled_line(line, &by_number))
            .collect();
        has_dropped |= scaled.len() < profiles.lines().count();
        if scaled.is_empty() {
            result.dropped_entry = Some(index);
        } else {
            entries.insert(index, (scaled.join("\n") + "\n").into_bytes());
        }
    }
    if has_dropped {
        result
            .losses
            .push("Drops the variable layer heights, which do not fit the turned objects.".into());
    }
    if lists_anything_by_height(package)? {
        let what = "Colour changes, pauses and settings for height ranges";
        result.losses.push(format!(
            "{what} stay at their old heights. Check them in the slicer."
        ));
    }
    Ok(result)
}

/// Multiplies each z in one object's profile by its scale. The layer heights between those numbers stay as they are.
/// Returns `None` if the object was tipped.
fn scaled_line(line: &str, scales: &Scales<usize>) -> Option<String> {
    let listed = listed_numbers(line).filter(|(object, _)| scales.contains_key(object));
    let Some((object, numbers)) = listed else {
        return Some(line.into());
    };
    let scale = scales[&object]?;
    let mut numbers: Vec<String> = numbers.into_iter().map(str::to_owned).collect();
    for z in numbers.iter_mut().step_by(2) {
        if let Ok(value) = z.trim().parse::<f64>() {
            *z = format!("{:.6}", value * scale);
        }
    }
    Some(format!("object_id={object}|{}", numbers.join(";")))
}

/// Does the same for the profiles in PrusaSlicer 3's project. Returns whether it dropped one.
fn rewrite_prusa3(package: &Package, scales: &Scales<u64>, entries: &mut Entries) -> Result<bool> {
    let Some(index) = package.find(PRUSA3_PROJECT) else {
        return Ok(false);
    };
    let rewritten = entries
        .get(&index)
        .and_then(|bytes| serde_json::from_slice(bytes).ok());
    let mut project: Value = rewritten.map_or_else(|| package.json(PRUSA3_PROJECT), Ok)?;
    let mut has_changed = false;
    let mut has_dropped = false;
    let objects = project.get_mut("objects").and_then(Value::as_array_mut);
    for object in objects
        .into_iter()
        .flatten()
        .filter_map(Value::as_object_mut)
    {
        let id = object.get("id").and_then(Value::as_u64);
        if let Some(&scale) = id.and_then(|id| scales.get(&id))
            && let Some(Value::Array(points)) = object.get_mut(PRUSA3_PROFILE)
        {
            has_changed = true;
            match scale {
                Some(scale) => scale_points(points, scale),
                None => has_dropped |= object.remove(PRUSA3_PROFILE).is_some(),
            }
        }
    }
    if has_changed {
        entries.insert(index, project.to_string().into_bytes());
    }
    Ok(has_dropped)
}

fn scale_points(points: &mut [Value], scale: f64) {
    for z in points.iter_mut().filter_map(|point| point.get_mut(0)) {
        *z = z.as_f64().map(|z| z * scale).into();
    }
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
