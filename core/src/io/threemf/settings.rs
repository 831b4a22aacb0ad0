//! A project's own settings as keys and values, in which the printer and the print settings are looked up.

use crate::io::package::Package;
use serde_json::Value;
use std::ops::RangeInclusive;

/// Settings by their keys, which are PrusaSlicer's or Bambu Studio's.
pub(super) type Settings = serde_json::Map<String, Value>;

/// The layer heights that make sense. Slicers allow none that is thinner, which also bounds the number of layers.
pub(super) const LAYERS_MM: RangeInclusive<f64> = 0.01..=100.0;
/// The nozzles that make sense, up to those for concrete.
pub(super) const NOZZLES_MM: RangeInclusive<f64> = 0.02..=200.0;

/// Returns the settings of a project of PrusaSlicer's or Bambu Studio's family, if they can be read. `prusa3` is
/// PrusaSlicer 3's project, or null.
pub(super) fn read(package: &Package, prusa3: &Value) -> Option<Settings> {
    if let Ok(Some(text)) = package.text("Metadata/Slic3r_PE.config") {
        Some(of_prusa2(&text))
    } else if let Ok(Some(text)) = package.text("Metadata/project_settings.config") {
        serde_json::from_str(&text).ok()
    } else {
        prusa3["config_containers"].get(0).map(of_prusa3_container)
    }
}

/// Parses PrusaSlicer's lines of `; key = value`.
fn of_prusa2(text: &str) -> Settings {
    let entries = text
        .lines()
        .filter_map(|line| line.trim_start_matches(';').split_once('='));
    entries
        .map(|(key, value)| (key.trim().to_owned(), value.trim().into()))
        .collect()
}

/// Reads one of PrusaSlicer 3's containers. That has the older versions' keys, grouped in sections, but keeps the
/// printer's name and nozzle with the hardware.
pub(super) fn of_prusa3_container(container: &Value) -> Settings {
    /// This section has a list for each setting, whose entries replace the print's value for one tool unless they are
    /// null.
    const TOOLS: &str = "toolprint_settings";
    let sections = &container["configuration"];
    let mut settings = Settings::new();
    for (_, section) in members(sections).filter(|(name, _)| *name != TOOLS) {
        settings.extend(section.as_object().cloned().unwrap_or_default());
    }
    let mut replace = |key: &str, value: &Value| {
        if !value.is_null() {
            settings.insert(key.into(), value.clone());
        }
    };
    for (key, by_tool) in members(&sections[TOOLS]) {
        replace(key, by_tool.get(0).unwrap_or(by_tool));
    }
    let hardware = &container["preset"]["hw_config"];
    replace("printer_settings_id", &hardware["config_name"]);
    replace(
        "nozzle_diameter",
        &hardware["tools"]["0"]["features"]["nozzle_diameter"],
    );
    if sections["sla_printer_settings"].is_object() {
        replace("printer_technology", &"SLA".into());
    }
    settings
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// Returns the numbers in a value in order, however they are nested or written: `0x0,250x0` or `[[0, 0], [250, 0]]`.
pub(super) fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::String(text) => text
            .split([',', 'x'])
            .map_while(|word| word.trim().parse().ok())
            .collect(),
        other => other.as_f64().into_iter().collect(),
    }
}
