//! Reading variable layer heights, and height ranges that have a layer height of their own.

use crate::base::Result;
use crate::io::package::Package;
use crate::io::threemf::settings::{LAYERS_MM, numbers};
use crate::io::xml::{Element, Xml};
use crate::scene::{HeightRange, ProfilePoint, VariableLayers};
use rustc_hash::FxHashMap;
use serde_json::Value;
use std::collections::BTreeSet;

/// The ending of the part with the variable layer heights. Each line is `object_id=N|z;height;z;height;…`.
pub(in crate::io::threemf) const PROFILE_ENDING: &str = "layer_heights_profile.txt";
/// The key under which PrusaSlicer 3 keeps an object's variable layer heights, as pairs of a z and a height.
pub(in crate::io::threemf) const PRUSA3_PROFILE: &str = "layerHeightProfile";
const RANGES_ENDING: &str = "layer_config_ranges.xml";

/// One object's heights as the file lists them, which may make no sense.
#[derive(Default)]
pub(in crate::io::threemf) struct ListedHeights {
    /// A z and a layer height for each point.
    profile: Vec<f64>,
    ranges: Vec<HeightRange>,
}

/// The heights of objects, by their number in the build, counted from one.
type HeightsByObject = FxHashMap<usize, ListedHeights>;

/// Reads the two parts. One that is damaged is added to `refused`.
pub(super) fn read(package: &Package, refused: &mut BTreeSet<&'static str>) -> HeightsByObject {
    let mut heights = HeightsByObject::default();
    if read_profiles(package, &mut heights).is_err() {
        refused.insert(PROFILE_ENDING);
    }
    let ranges = package
        .first_ending(&[RANGES_ENDING])
        .and_then(|name| package.find(name));
    if let Some(index) = ranges
        && package
            .parse(index, |xml, root| read_ranges(xml, root, &mut heights))
            .is_err()
    {
        refused.insert(RANGES_ENDING);
    }
    heights
}

fn read_profiles(package: &Package, heights: &mut HeightsByObject) -> Result<()> {
    let Some(name) = package.first_ending(&[PROFILE_ENDING]) else {
        return Ok(());
    };
    for line in package.text(name)?.unwrap_or_default().lines() {
        if let Some((object, profile)) = listed_numbers(line) {
            let parse = |number: &str| number.trim().parse().unwrap_or(f64::NAN);
            heights.entry(object).or_default().profile = profile.into_iter().map(parse).collect();
        }
    }
    Ok(())
}

/// Splits a line of the profiles into its object's number and the texts of its numbers.
pub(in crate::io::threemf) fn listed_numbers(line: &str) -> Option<(usize, Vec<&str>)> {
    let (object, profile) = line.trim().strip_prefix("object_id=")?.split_once('|')?;
    Some((
        object.parse().ok()?,
        profile.split_terminator(';').collect(),
    ))
}

fn read_ranges(xml: &mut Xml, root: &Element, heights: &mut HeightsByObject) -> Result<()> {
    while let Some(object) = xml.child(root)? {
        while let Some(range) = xml.child(&object)? {
            if let (Some(number), Some(range)) = (object.parse("id"), read_range(xml, &range)?) {
                heights.entry(number).or_default().ranges.push(range);
            }
        }
    }
    Ok(())
}

/// Reads a range, or returns `None` if it sets no layer height.
fn read_range(xml: &mut Xml, range: &Element) -> Result<Option<HeightRange>> {
    let mut layer_mm = None;
    while let Some(option) = xml.child(range)? {
        if option.get("opt_key").as_deref() == Some("layer_height") {
            layer_mm = Some(xml.text(&option)?.trim().parse().unwrap_or(f64::NAN));
        }
    }
    Ok(layer_mm.map(|layer_mm| HeightRange {
        bottom_mm: range.parse("min_z").unwrap_or(f64::NAN),
        top_mm: range.parse("max_z").unwrap_or(f64::NAN),
        layer_mm,
    }))
}

impl ListedHeights {
    /// Reads the heights of one of the objects in PrusaSlicer 3's project, if it has any.
    pub fn of_prusa3(object: &Value) -> Option<Self> {
        let mut ranges = Vec::new();
        for range in object["ranges"].as_array().into_iter().flatten() {
            let ends = numbers(&range["zRange"]);
            let layer = numbers(&range["configuration"]["layer_height"]);
            if let (&[bottom_mm, top_mm], &[layer_mm]) = (&ends[..], &layer[..]) {
                ranges.push(HeightRange {
                    bottom_mm,
                    top_mm,
                    layer_mm,
                });
            }
        }
        let profile = numbers(&object[PRUSA3_PROFILE]);
        (!profile.is_empty() || !ranges.is_empty()).then_some(Self { profile, ranges })
    }

    /// Returns those of the heights that make sense, and adds the others to `refused`.
    pub(super) fn layers(
        &self,
        min_layer_mm: f64,
        refused: &mut BTreeSet<&'static str>,
    ) -> VariableLayers {
        let profile = self.sensible_profile();
        if profile.is_none() {
            refused.insert("variable layer heights");
        }
        let mut ranges = self.ranges.clone();
        ranges
            .retain(|range| range.bottom_mm <= range.top_mm && LAYERS_MM.contains(&range.layer_mm));
        if ranges.len() < self.ranges.len() {
            refused.insert("height ranges");
        }
        VariableLayers {
            profile: profile.unwrap_or_default(),
            ranges: without_overlaps(ranges),
            min_layer_mm,
        }
    }

    fn sensible_profile(&self) -> Option<Vec<ProfilePoint>> {
        let (pairs, rest) = self.profile.as_chunks();
        let is_sensible = rest.is_empty()
            && pairs
                .iter()
                .all(|[z, layer]| z.is_finite() && LAYERS_MM.contains(layer))
            && pairs.is_sorted_by_key(|[z, _]| *z);
        let points = pairs
            .iter()
            .map(|&[z_mm, layer_mm]| ProfilePoint { z_mm, layer_mm });
        is_sensible.then(|| points.collect())
    }
}

/// Sorts ranges from the bed up. Where two overlap, the one that starts lower keeps the heights, as in the slicers.
fn without_overlaps(mut ranges: Vec<HeightRange>) -> Vec<HeightRange> {
    ranges.sort_by(|a, b| {
        a.bottom_mm
            .total_cmp(&b.bottom_mm)
            .then(a.top_mm.total_cmp(&b.top_mm))
    });
    let mut covered_mm = 0_f64;
    for range in &mut ranges {
        range.bottom_mm = range.bottom_mm.max(covered_mm);
        covered_mm = covered_mm.max(range.top_mm);
    }
    ranges.retain(|range| range.bottom_mm < range.top_mm);
    ranges
}
