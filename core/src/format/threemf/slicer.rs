//! What PrusaSlicer, Bambu Studio and OrcaSlicer keep beside the model: names, helper volumes, plates.

use super::package::Package;
use super::xml::{Element, Xml};
use crate::Result;
use crate::scene::Role;
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Default)]
pub(super) struct Project {
    /// By the id of an object in the root part.
    pub objects: FxHashMap<u32, ObjectSettings>,
    pub plates: Vec<String>,
    /// By an object's id and the number of its instance.
    pub plate_of: FxHashMap<(u32, usize), usize>,
}

#[derive(Default)]
pub(super) struct ObjectSettings {
    pub name: String,
    /// PrusaSlicer's: runs of the object's one mesh.
    pub volumes: Vec<(Range<u32>, Volume)>,
    /// Bambu's: by the id of a component's object, in order.
    pub parts: Vec<(u32, Volume)>,
}

#[derive(Clone, Default)]
pub(super) struct Volume {
    pub name: String,
    pub role: Role,
}

const SETTINGS: [&str; 2] = ["Metadata/Slic3r_PE_model.config", "Metadata/model_settings.config"];

impl Project {
    /// A damaged settings part is an error: without it, helper volumes would pass for parts.
    pub fn read(package: &Package) -> Result<Self> {
        let mut project = Self::default();
        for index in SETTINGS.iter().filter_map(|name| package.find(name)) {
            package.parse(index, |xml, root| {
                while let Some(child) = xml.child(root)? {
                    match (child.name(), child.parse("id")) {
                        ("object", Some(id)) => _ = project.objects.insert(id, object(xml, &child)?),
                        ("plate", _) => project.plate(xml, &child)?,
                        _ => {}
                    }
                }
                Ok(())
            })?;
        }
        Ok(project)
    }

    fn plate(&mut self, xml: &mut Xml, plate: &Element) -> Result<()> {
        let index = self.plates.len();
        let settings = settings(xml, plate, |xml, child| {
            let instance = settings(xml, child, |_, _| Ok(()))?;
            let number = |key: &str| instance.get(key)?.parse::<u32>().ok();
            self.plate_of.extend(
                number("object_id")
                    .map(|object| ((object, number("instance_id").unwrap_or(0) as usize), index)),
            );
            Ok(())
        })?;
        let name = settings.get("plater_name").filter(|name| !name.is_empty()).cloned();
        self.plates.push(name.unwrap_or_else(|| {
            format!("Plate {}", settings.get("plater_id").cloned().unwrap_or_else(|| (index + 1).to_string()))
        }));
        Ok(())
    }

    /// The slicer's own data in the package, by name.
    pub fn data_in(package: &Package) -> Vec<String> {
        let has = |test: fn(&str) -> bool| package.names.iter().any(|name| test(&name.to_ascii_lowercase()));
        let kinds = [
            (
                has(|name| {
                    name.starts_with("cura/")
                        || name.ends_with("slic3r_pe.config")
                        || name.ends_with("_settings.config") && !name.ends_with("model_settings.config")
                }),
                "print settings",
            ),
            (SETTINGS.iter().any(|name| package.find(name).is_some()), "object settings"),
            (has(|name| name.ends_with(".gcode")), "sliced G-code"),
        ];
        kinds.iter().filter(|kind| kind.0).map(|kind| kind.1.to_owned()).collect()
    }
}

/// An element's `<metadata key value>` children. `other` gets the rest.
fn settings(
    xml: &mut Xml,
    element: &Element,
    mut other: impl FnMut(&mut Xml, &Element) -> Result<()>,
) -> Result<FxHashMap<String, String>> {
    let mut settings = FxHashMap::default();
    while let Some(child) = xml.child(element)? {
        match child.name() {
            "metadata" => settings.extend(child.get("key").zip(child.get("value"))),
            _ => other(xml, &child)?,
        }
    }
    Ok(settings)
}

fn object(xml: &mut Xml, element: &Element) -> Result<ObjectSettings> {
    let mut object = ObjectSettings::default();
    let mut own = settings(xml, element, |xml, child| {
        let mut settings = settings(xml, child, |_, _| Ok(()))?;
        let kind = child.get("subtype").or(settings.remove("volume_type")).or(settings.remove("part_type"));
        let role = match kind.as_deref() {
            Some("NegativeVolume" | "negative_part") => Role::Negative,
            Some("ParameterModifier" | "modifier_part") => Role::Modifier,
            Some("SupportBlocker" | "support_blocker") => Role::SupportBlocker,
            Some("SupportEnforcer" | "support_enforcer") => Role::SupportEnforcer,
            None if settings.get("modifier").is_some_and(|value| value == "1") => Role::Modifier,
            _ => Role::Printed,
        };
        let volume = Volume { name: settings.remove("name").unwrap_or_default(), role };
        match (child.parse("firstid"), child.parse::<u32>("lastid"), child.parse("id")) {
            (Some(first), Some(last), _) => object.volumes.push((first..last.saturating_add(1), volume)),
            (_, _, Some(id)) => object.parts.push((id, volume)),
            _ => {}
        }
        Ok(())
    })?;
    object.name = own.remove("name").unwrap_or_default();
    Ok(object)
}
