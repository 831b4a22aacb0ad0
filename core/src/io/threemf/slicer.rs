//! What PrusaSlicer, Bambu Studio and OrcaSlicer keep beside the model: names, helper volumes, plates.

use crate::base::Result;
use crate::io::package::Package;
use crate::io::xml::{Element, Xml};
use crate::scene::{Role, SlicerFamily};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use std::ops::Range;

#[derive(Default)]
pub(super) struct SlicerProject {
    /// By the id of an object in the root part.
    pub objects: FxHashMap<u32, ObjectSettings>,
    pub plates: Vec<String>,
    /// By an object's id and the number of its instance.
    pub plate_of: FxHashMap<(u32, usize), usize>,
    /// PrusaSlicer 3's: the places in the build of the items that are not printed.
    pub disabled_items: FxHashSet<usize>,
    /// PrusaSlicer 3's project, which also holds its printer and beds.
    pub prusa3: Value,
    /// Whether objects or their parts have more than names and roles.
    has_object_settings: bool,
}

#[derive(Default)]
pub(super) struct ObjectSettings {
    pub name: String,
    /// PrusaSlicer's: runs of the object's one mesh.
    pub volumes: Vec<(Range<u32>, Volume)>,
    /// Bambu's and PrusaSlicer 3's: by the id of a component's object, in order.
    pub parts: Vec<(u32, Volume)>,
}

#[derive(Clone, Default)]
pub(super) struct Volume {
    pub name: String,
    pub role: Role,
    /// From one. Its object's, where it has none of its own.
    pub filament: usize,
}

pub(super) const PRUSA_OBJECTS: &str = "Metadata/Slic3r_PE_model.config";
const BAMBU_OBJECTS: &str = "Metadata/model_settings.config";
/// The parts that list objects with their volumes and settings.
pub(super) const OBJECT_LISTS: [&str; 2] = [PRUSA_OBJECTS, BAMBU_OBJECTS];
pub(super) const PRUSA3_PROJECT: &str = "Metadata/PrusaSlicer3_project.json";
/// The name of sliced jobs among a scene's slicer data.
pub(crate) const SLICED_GCODE: &str = "sliced G-code";

/// Each role as PrusaSlicer spells it, and as Bambu Studio does.
const ROLES: [(Role, &str, &str); 5] = [
    (Role::Printed, "ModelPart", "normal_part"),
    (Role::Negative, "NegativeVolume", "negative_part"),
    (Role::Modifier, "ParameterModifier", "modifier_part"),
    (Role::SupportBlocker, "SupportBlocker", "support_blocker"),
    (Role::SupportEnforcer, "SupportEnforcer", "support_enforcer"),
];

pub fn role_named(name: &str) -> Role {
    ROLES
        .iter()
        .find(|(_, prusa, bambu)| [*prusa, *bambu].contains(&name))
        .map_or(Role::Printed, |row| row.0)
}

/// Whether the `Application` of a 3MF is a slicer.
pub(super) fn names_a_slicer(application: &str) -> bool {
    let application = application.to_lowercase();
    ["slic", "bambu", "cura", "qidi", "creality"]
        .iter()
        .any(|word| application.contains(word))
}

impl SlicerProject {
    /// A damaged settings part is an error: without it, helper volumes would pass for parts.
    pub fn read(package: &Package) -> Result<Self> {
        let mut project = Self::default();
        for index in OBJECT_LISTS.iter().filter_map(|name| package.find(name)) {
            package.parse(index, |xml, root| {
                while let Some(child) = xml.child(root)? {
                    match (child.name(), child.parse("id")) {
                        ("object", Some(id)) => {
                            let object = object(xml, &child, &mut project.has_object_settings)?;
                            project.objects.insert(id, object);
                        }
                        ("plate", _) => project.plate(xml, &child)?,
                        _ => {}
                    }
                }
                Ok(())
            })?;
        }
        project.prusa3 = package.json(PRUSA3_PROJECT)?;
        project.add_prusa3_objects();
        Ok(project)
    }

    fn add_prusa3_objects(&mut self) {
        let list = |value: &'_ Value| value.as_array().cloned().unwrap_or_default();
        let id = |value: &Value| u32::try_from(value["id"].as_u64()?).ok();
        for object in list(&self.prusa3["objects"]) {
            let part = |volume: &Value| {
                let role = role_named(volume["type"].as_str().unwrap_or_default());
                Some((
                    id(volume)?,
                    Volume {
                        role,
                        ..Volume::default()
                    },
                ))
            };
            let parts = list(&object["volumes"]).iter().filter_map(part).collect();
            self.objects.extend(id(&object).map(|id| {
                (
                    id,
                    ObjectSettings {
                        parts,
                        ..ObjectSettings::default()
                    },
                )
            }));
            let disabled = list(&object["instances"])
                .into_iter()
                .filter(|instance| instance["printable"] == false);
            self.disabled_items
                .extend(disabled.filter_map(|instance| Some(instance["ord"].as_u64()? as usize)));
        }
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
        let name = settings
            .get("plater_name")
            .filter(|name| !name.is_empty())
            .cloned();
        self.plates.push(name.unwrap_or_else(|| {
            format!(
                "Plate {}",
                settings
                    .get("plater_id")
                    .cloned()
                    .unwrap_or_else(|| (index + 1).to_string())
            )
        }));
        Ok(())
    }

    /// Whether a slicer saved the package with its print settings. Without those, slicers import it as
    /// a plain model and stand each object on the bed.
    pub fn has_print_settings(package: &Package) -> bool {
        package.find(PRUSA3_PROJECT).is_some()
            || package
                .names
                .iter()
                .map(|name| name.to_ascii_lowercase())
                .any(|name| {
                    name.starts_with("cura/")
                        || name.ends_with("slic3r_pe.config")
                        || (name.ends_with("_settings.config")
                            && !name.ends_with("model_settings.config"))
                })
    }

    /// The slicers whose own parts the package has, if it has any.
    pub fn family_of(package: &Package) -> Option<SlicerFamily> {
        let has = |name: &str| package.find(name).is_some();
        if package.names.iter().any(|name| name.starts_with("Cura/")) {
            Some(SlicerFamily::Cura)
        } else if has(BAMBU_OBJECTS) || has("Metadata/project_settings.config") {
            Some(SlicerFamily::Bambu)
        } else if has(PRUSA_OBJECTS) || has("Metadata/Slic3r_PE.config") || has(PRUSA3_PROJECT) {
            Some(SlicerFamily::Prusa)
        } else {
            None
        }
    }

    /// Whether a part can leave its object. The connectors of a cut name their volumes by number, and
    /// PrusaSlicer 3 lists each volume in more places.
    pub fn can_remove_parts(&self, package: &Package) -> bool {
        let mut cuts = package
            .names
            .iter()
            .filter(|name| name.ends_with("cut_information.xml"));
        let has_connectors = |name: &String| {
            package
                .text(name)
                .is_ok_and(|text| text.is_some_and(|text| text.contains("<connector")))
        };
        self.prusa3.is_null() && !cuts.any(has_connectors)
    }

    /// The slicer's own data in the package, by name.
    pub fn data_in(&self, package: &Package) -> Vec<String> {
        let kinds = [
            (Self::has_print_settings(package), "print settings"),
            (self.has_object_settings, "object settings"),
            (
                package.first_ending(&["facets_annotation.json"]).is_some(),
                "painting",
            ),
            (package.first_ending(&[".gcode"]).is_some(), SLICED_GCODE),
        ];
        kinds
            .iter()
            .filter(|kind| kind.0)
            .map(|kind| kind.1.to_owned())
            .collect()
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

fn filament(settings: &FxHashMap<String, String>) -> usize {
    settings
        .get("extruder")
        .and_then(|number| number.parse().ok())
        .unwrap_or(0)
}

fn object(xml: &mut Xml, element: &Element, has_more: &mut bool) -> Result<ObjectSettings> {
    let mut object = ObjectSettings::default();
    let mut own = settings(xml, element, |xml, child| {
        let mut settings = settings(xml, child, |_, _| Ok(()))?;
        let kind = child
            .get("subtype")
            .or(settings.remove("volume_type"))
            .or(settings.remove("part_type"));
        let is_old_modifier = settings
            .remove("modifier")
            .is_some_and(|value| value == "1");
        let role = kind.as_deref().map_or(
            if is_old_modifier {
                Role::Modifier
            } else {
                Role::Printed
            },
            role_named,
        );
        let volume = Volume {
            name: settings.remove("name").unwrap_or_default(),
            role,
            filament: filament(&settings),
        };
        *has_more |= !settings.is_empty();
        match (
            child.parse("firstid"),
            child.parse::<u32>("lastid"),
            child.parse("id"),
        ) {
            (Some(first), Some(last), _) => {
                object.volumes.push((first..last.saturating_add(1), volume))
            }
            (_, _, Some(id)) => object.parts.push((id, volume)),
            _ => {}
        }
        Ok(())
    })?;
    object.name = own.remove("name").unwrap_or_default();
    *has_more |= !own.is_empty();
    let volumes = object
        .volumes
        .iter_mut()
        .map(|(_, volume)| volume)
        .chain(object.parts.iter_mut().map(|(_, volume)| volume));
    for volume in volumes.filter(|volume| volume.filament == 0) {
        volume.filament = filament(&own);
    }
    Ok(object)
}
