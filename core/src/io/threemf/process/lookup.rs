//! Looking a setting up, however its slicer writes values, and refusing a value that makes no sense.

use crate::io::threemf::settings::Settings;
use serde_json::Value;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// The names that different slicers have for one setting.
pub(super) type Keys = &'static [&'static str];

/// Several sets of settings, of which the first that has a value decides.
pub(super) struct Lookup<'a> {
    pub layers: Vec<&'a Settings>,
    /// The keys whose values were left out.
    pub refused: &'a mut BTreeSet<&'static str>,
}

/// A setting that was found, with the name that it has there.
struct Found {
    key: &'static str,
    text: String,
}

impl Lookup<'_> {
    /// Finds a setting. Of a list, which has an entry for each extruder or filament, it takes entry `index`.
    fn find(&self, keys: Keys, index: usize) -> Option<Found> {
        for layer in &self.layers {
            for &key in keys {
                if let Some(text) = layer.get(key).and_then(|value| entry(value, index)) {
                    return Some(Found { key, text });
                }
            }
        }
        None
    }

    pub fn text(&self, keys: Keys) -> Option<String> {
        self.text_at(keys, 0)
    }

    pub fn text_at(&self, keys: Keys, index: usize) -> Option<String> {
        self.find(keys, index).map(|found| found.text)
    }

    pub fn flag(&self, keys: Keys) -> Option<bool> {
        self.text(keys)
            .map(|text| text == "1" || text.eq_ignore_ascii_case("true"))
    }

    pub fn is_on(&self, keys: Keys) -> bool {
        self.flag(keys) == Some(true)
    }

    /// Returns a number within `range`. A percentage is one of `whole`. Zero means "automatic" where the range does not
    /// allow it, and then gives `None`.
    pub fn share_of(&mut self, keys: Keys, whole: f64, range: RangeInclusive<f64>) -> Option<f64> {
        let found = self.find(keys, 0)?;
        self.parse(&found, whole, range)
    }

    /// As [`Self::share_of`], for a setting whose percent sign is only its unit.
    pub fn number(&mut self, keys: Keys, range: RangeInclusive<f64>) -> Option<f64> {
        self.number_at(keys, 0, range)
    }

    pub fn number_at(
        &mut self,
        keys: Keys,
        index: usize,
        range: RangeInclusive<f64>,
    ) -> Option<f64> {
        let found = self.find(keys, index)?;
        self.parse(&found, 100.0, range)
    }

    pub fn count(&mut self, keys: Keys) -> Option<usize> {
        /// Users ask for thousands of perimeters or bottom layers, to make a part solid.
        const COUNTS: RangeInclusive<f64> = 0.0..=1e6;
        self.number(keys, COUNTS).map(|count| count as usize)
    }

    fn parse(&mut self, found: &Found, whole: f64, range: RangeInclusive<f64>) -> Option<f64> {
        let number = match found.text.strip_suffix('%') {
            Some(percent) => percent.parse().map(|percent: f64| percent * whole / 100.0),
            None => found.text.parse(),
        };
        let number = number.ok();
        let accepted = number.filter(|number| range.contains(number));
        if accepted.is_none() && number != Some(0.0) {
            self.refused.insert(found.key);
        }
        accepted
    }
}

/// Returns entry `index` of a list as text, or its first if it has no such entry. Any other value is a list of one.
fn entry(value: &Value, index: usize) -> Option<String> {
    match value {
        Value::Null => None,
        Value::Array(items) => entry(items.get(index).or(items.first())?, 0),
        Value::String(list) => {
            let items = || list.split([',', ';']);
            let item = items()
                .nth(index)
                .or(items().next())?
                .trim()
                .trim_matches('"');
            (!item.is_empty() && item != "nil").then(|| item.to_owned())
        }
        // PrusaSlicer 3 writes a number that may be a percentage so.
        Value::Object(typed) => {
            let is_percent = typed.get("is_percent") == Some(&Value::Bool(true));
            Some(entry(typed.get("value")?, 0)? + if is_percent { "%" } else { "" })
        }
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
    }
}
