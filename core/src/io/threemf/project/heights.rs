//! What a project sets by height: variable layer heights, settings for height ranges, colour changes and pauses.

use super::Entries;
use super::changes::Changes;
use crate::base::Result;
use crate::io::package::Package;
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
    // Edits scale and turn all objects alike.
    let up = changes
        .scene
        .objects
        .first()
        .map_or(DVec3::Z, |object| object.motion.matrix3.z_axis);
    if up.abs_diff_eq(DVec3::Z, ROUNDING) {
        return Ok(result);
    }
    if let Some(name) = package.first_ending(&[PROFILE_ENDING])
        && let (Some(index), Some(profiles)) = (package.find(name), package.text(name)?)
        && !profiles.trim().is_empty()
    {
        if up.normalize().abs_diff_eq(DVec3::Z, ROUNDING) {
            entries.insert(index, scaled_profiles(&profiles, up.z).into_bytes());
        } else {
            result.dropped_entry = Some(index);
            result.losses.push(
                "Drops the variable layer heights, which do not fit the turned objects.".into(),
            );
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

/// Multiplies each z in the profiles by `factor`. The layer heights between those numbers stay as they are.
fn scaled_profiles(profiles: &str, factor: f64) -> String {
    let mut scaled = String::new();
    for line in profiles.lines() {
        let Some((object, profile)) = line.split_once('|') else {
            scaled += &format!("{line}\n");
            continue;
        };
        let mut numbers: Vec<String> = profile.split(';').map(str::to_owned).collect();
        for z in numbers.iter_mut().step_by(2) {
            if let Ok(value) = z.trim().parse::<f64>() {
                *z = format!("{:.6}", value * factor);
            }
        }
        scaled += &format!("{object}|{}\n", numbers.join(";"));
    }
    scaled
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
