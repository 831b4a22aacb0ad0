//! Cura keeps settings in *containers*. The machine and each extruder have a *stack*, which lists containers in order,
//! and a setting comes from the first container that has it.

use crate::io::package::Package;
use crate::scene::Filament;
use serde_json::Value;
use std::collections::BTreeMap;

/// Cura's stacks list eight containers.
const MAX_CONTAINERS: usize = 16;
/// Cura's printers have up to sixteen extruders.
const MAX_EXTRUDERS: usize = 16;
/// A formula is followed through this many other settings, which ends one that refers to itself.
const MAX_FORMULA_DEPTH: usize = 8;

/// The texts of some settings, by their keys. A formula begins with `=`.
pub(in crate::io::threemf) type Values = BTreeMap<String, String>;
/// An INI file's values, by section.
type Ini = BTreeMap<String, Values>;

/// All of a project's stacks.
pub(in crate::io::threemf) struct Stacks {
    pub(super) machine_name: Option<String>,
    machine: Stack,
    /// The extruders, by their position as the file writes it.
    extruders: BTreeMap<String, Stack>,
}

#[derive(Default)]
struct Stack {
    /// The value of each setting that any of its containers has.
    values: Values,
    filament: Option<Filament>,
}

/// The settings that hold for one object.
pub(super) struct Scope<'a> {
    /// Its own, its extruder's and the machine's.
    layers: Vec<&'a Values>,
    pub filament: Option<&'a Filament>,
}

impl Stacks {
    /// Returns `None` if the package is no Cura project.
    pub fn read(package: &Package) -> Option<Self> {
        let machine = stack_files(package, ".global.cfg")
            .chain(stack_files(package, ".stack.cfg"))
            .next()?;
        let mut extruders = BTreeMap::new();
        for file in stack_files(package, ".extruder.cfg").take(MAX_EXTRUDERS) {
            if let Some(position) = get(&file, "metadata", "position") {
                extruders.insert(position.to_owned(), Stack::read(package, &file));
            }
        }
        Some(Self {
            machine_name: get(&machine, "general", "name").map(str::to_owned),
            machine: Stack::read(package, &machine),
            extruders,
        })
    }

    pub(super) fn scope<'a>(&'a self, own: &'a Values) -> Scope<'a> {
        let position = own.get("extruder_nr").map_or("0", String::as_str);
        let extruder = self.extruders.get(position).unwrap_or(&self.machine);
        Scope {
            layers: vec![own, &extruder.values, &self.machine.values],
            filament: extruder.filament.as_ref(),
        }
    }
}

impl Stack {
    fn read(package: &Package, file: &Ini) -> Self {
        let mut stack = Self::default();
        let ids =
            (0..MAX_CONTAINERS).filter_map(|place| get(file, "containers", &place.to_string()));
        // The first container is read last, so that its values replace the others'.
        for id in ids.rev() {
            if let Some(mut changes) = ini(package, &format!("Cura/{id}.inst.cfg")) {
                stack
                    .values
                    .extend(changes.remove("values").unwrap_or_default());
            } else if let Ok(Some(text)) = package.text(&format!("Cura/{id}.xml.fdm_material")) {
                stack.filament = filament(&text);
            } else if let Ok(definition) = package.json(&format!("Cura/{id}.def.json")) {
                add_defined(&definition, &mut stack.values);
            }
        }
        stack
    }
}

impl Scope<'_> {
    /// Returns a setting's text. A definition writes even a plain value as a formula, so the marks of one are dropped.
    pub fn text(&self, key: &str) -> Option<&str> {
        let text = self.layers.iter().find_map(|values| values.get(key))?;
        Some(text.trim_start_matches('=').trim_matches(['\'', '"', ' ']))
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.text(key)?.to_lowercase().parse().ok()
    }

    /// Returns a setting's number. Of formulas, it works out only another setting, and that times or over a number.
    pub fn number(&self, key: &str) -> Option<f64> {
        self.number_within(key, MAX_FORMULA_DEPTH)
    }

    fn number_within(&self, key: &str, depth: usize) -> Option<f64> {
        let text = self.text(key)?;
        // Only vase mode takes the first of these two values, and then neither is used.
        let text = text
            .split_once(" if magic_spiralize else ")
            .map_or(text, |(_, usual)| usual);
        let term = |text: &str| {
            let number = text.trim().parse().ok();
            number.or_else(|| self.number_within(text.trim(), depth.checked_sub(1)?))
        };
        if let Some((left, right)) = text.split_once('*') {
            Some(term(left)? * term(right)?)
        } else if let Some((left, right)) = text.split_once('/') {
            Some(term(left)? / term(right)?)
        } else {
            term(text)
        }
    }
}

/// Parses each of Cura's stack files whose name has this ending.
fn stack_files<'a>(package: &'a Package, ending: &'a str) -> impl Iterator<Item = Ini> + 'a {
    let names = package
        .names
        .iter()
        .filter(move |name| name.starts_with("Cura/") && name.ends_with(ending));
    names.filter_map(|name| ini(package, name))
}

fn ini(package: &Package, name: &str) -> Option<Ini> {
    let (mut sections, mut section) = (Ini::new(), "");
    let text = package.text(name).ok().flatten()?;
    for line in text.lines().map(str::trim) {
        if let Some(name) = line
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
        {
            section = name;
        } else if let Some((key, value)) = line.split_once('=') {
            let values = sections.entry(section.to_owned()).or_default();
            values.insert(key.trim().to_owned(), value.trim().to_owned());
        }
    }
    Some(sections)
}

fn get<'a>(ini: &'a Ini, section: &str, key: &str) -> Option<&'a str> {
    ini.get(section)?.get(key).map(String::as_str)
}

/// Adds the settings at every depth of a printer's definition, which nests them in categories.
fn add_defined(definition: &Value, values: &mut Values) {
    for (key, setting) in definition.as_object().into_iter().flatten() {
        match setting.get("value").unwrap_or(&setting["default_value"]) {
            Value::Null => None,
            Value::String(text) => values.insert(key.clone(), text.clone()),
            other => values.insert(key.clone(), other.to_string()),
        };
        add_defined(setting, values);
    }
}

/// Reads the type and the density from a material's XML.
fn filament(xml: &str) -> Option<Filament> {
    let text_of = |tag: &str| Some(xml.split_once(tag)?.1.split_once('<')?.0.trim());
    Some(Filament {
        name: text_of("<material>")?.to_owned(),
        grams_per_cm3: text_of("<density>").and_then(|text| text.parse().ok()),
    })
}
