//! The printer of a Cura project. Cura keeps settings in *containers*. The machine and each extruder have a *stack*,
//! which lists containers in order, and a setting comes from the first container that has it.

use super::printer::length;
use crate::io::package::Package;
use crate::scene::ProjectPrinter;
use glam::DVec2;
use serde_json::Value;
use std::collections::BTreeMap;
use std::f64::consts::TAU;

/// An INI file's values, by section and key.
type Ini = BTreeMap<(String, String), String>;

pub(super) fn printer(package: &Package) -> Option<ProjectPrinter> {
    let machine = stacks(package, ".global.cfg")
        .chain(stacks(package, ".stack.cfg"))
        .next()?;
    let first_extruder = stacks(package, ".extruder.cfg")
        .find(|stack| get(stack, "metadata", "position") == Some("0"));
    let setting = |key: &str| resolve(package, &machine, key);
    let size = length(&setting("machine_width"))
        .zip(length(&setting("machine_depth")))
        .map(DVec2::from);
    let is_round = setting("machine_shape") == "elliptic";
    let nozzle = first_extruder.map(|stack| resolve(package, &stack, "machine_nozzle_size"));
    Some(ProjectPrinter {
        name: get(&machine, "general", "name").map(str::to_owned),
        bed: size.map(|size| outline(size, is_round)).unwrap_or_default(),
        height_mm: length(&setting("machine_height")),
        nozzle_mm: nozzle
            .as_ref()
            .and_then(length)
            .or_else(|| length(&setting("machine_nozzle_size"))),
        layer_height_mm: length(&setting("layer_height")),
        ..ProjectPrinter::default()
    })
}

/// Parses each of Cura's stack files whose name has this ending.
fn stacks<'a>(package: &'a Package, ending: &'a str) -> impl Iterator<Item = Ini> + 'a {
    let names = package
        .names
        .iter()
        .filter(move |name| name.starts_with("Cura/") && name.ends_with(ending));
    names.filter_map(|name| ini(package, name))
}

fn outline(size: DVec2, is_round: bool) -> Vec<DVec2> {
    const ROUND_CORNERS: u32 = 72;
    if is_round {
        let corner = |number| DVec2::from_angle(TAU * f64::from(number) / f64::from(ROUND_CORNERS));
        (0..ROUND_CORNERS)
            .map(|number| (corner(number) + 1.0) * size / 2.0)
            .collect()
    } else {
        vec![DVec2::ZERO, size.with_y(0.0), size, size.with_x(0.0)]
    }
}

fn ini(package: &Package, name: &str) -> Option<Ini> {
    let (mut values, mut section) = (Ini::new(), "");
    let text = package.text(name).ok().flatten()?;
    for line in text.lines().map(str::trim) {
        if let Some(name) = line
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
        {
            section = name;
        } else if let Some((key, value)) = line.split_once('=') {
            values.insert(
                (section.to_owned(), key.trim().to_owned()),
                value.trim().to_owned(),
            );
        }
    }
    Some(values)
}

fn get<'a>(ini: &'a Ini, section: &str, key: &str) -> Option<&'a str> {
    ini.get(&(section.to_owned(), key.to_owned()))
        .map(String::as_str)
}

/// Returns a setting's value, or null if no container has it. A formula comes back as its text, which is no number.
fn resolve(package: &Package, stack: &Ini, key: &str) -> Value {
    /// Cura's stacks list eight containers.
    const MAX_CONTAINERS: usize = 16;
    let mut ids =
        (0..MAX_CONTAINERS).filter_map(|place| get(stack, "containers", &place.to_string()));
    let value = ids.find_map(|id| in_container(package, id, key));
    // A definition writes even a plain number as a formula.
    value.map_or(Value::Null, |value| value.trim_start_matches('=').into())
}

/// Looks a setting up in one container, which is an INI file of changes or a printer's definition in JSON.
fn in_container(package: &Package, id: &str, key: &str) -> Option<String> {
    if let Some(changes) = ini(package, &format!("Cura/{id}.inst.cfg")) {
        return get(&changes, "values", key).map(str::to_owned);
    }
    let definition = package.json(&format!("Cura/{id}.def.json")).ok()?;
    let setting = find(&definition, key)?;
    let value = setting.get("value").unwrap_or(&setting["default_value"]);
    value.as_str().map(str::to_owned)
}

/// Finds a setting at any depth of a definition, which nests its settings in categories.
fn find<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    let members = value.as_object()?;
    members
        .get(key)
        .filter(|setting| setting.is_object())
        .or_else(|| members.values().find_map(|inner| find(inner, key)))
}
