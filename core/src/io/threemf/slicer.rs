//! What PrusaSlicer, Bambu Studio and OrcaSlicer keep beside the model: names, helper volumes, plates.

use super::process::ListedHeights;
use super::settings::Settings;
use crate::base::Result;
use crate::io::package::Package;
use crate::io::xml::{Element, Xml};
use crate::scene::{Role, SlicerFamily};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use std::ops::Range;

/// What the package's settings files say about its objects and plates. It is empty for a plain model.
#[derive(Default)]
pub(super) struct SlicerProject {
    /// Each object's settings, by its id in the root part.
    pub objects: FxHashMap<u32, ObjectSettings>,
    /// The names of the plates.
    pub plates: Vec<String>,
    /// The print settings that each plate changes, such as vase mode.
    pub plate_overrides: Vec<Settings>,
    /// The index of each instance's plate, by its object's id and its number among that object's instances.
    pub plate_of: FxHashMap<(u32, usize), usize>,
    /// The indices of the build items that PrusaSlicer 3 does not print.
    pub disabled_items: FxHashSet<usize>,
    /// PrusaSlicer 3's project, which also holds its printer and beds.
    pub prusa3: Value,
    /// Whether objects or their parts have more than names and roles.
    has_object_settings: bool,
}

#[derive(Default)]
pub(super) struct ObjectSettings {
    pub name: String,
    /// PrusaSlicer's volumes, each a run of triangles in the object's one mesh.
    pub volumes: Vec<(Range<u32>, Volume)>,
    /// The volumes of Bambu Studio and PrusaSlicer 3 in order, each with the id of its component's object.
    pub parts: Vec<(u32, Volume)>,
    /// The print settings that it changes. If it has only one printed volume, that volume's are among them.
    pub overrides: Settings,
    /// Its layer heights in PrusaSlicer 3. The other slicers keep those in parts of their own.
    pub heights: Option<ListedHeights>,
}

/// What a slicer says of one part of an object.
#[derive(Clone, Default)]
pub(super) struct Volume {
    pub name: String,
    pub role: Role,
    /// Its filament, counted from one. It is zero if neither the volume nor its object names one.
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

/// Returns the role that either slicer spells so. An unknown name means a printed part.
pub fn role_named(name: &str) -> Role {
    ROLES
        .iter()
        .find(|(_, prusa, bambu)| [*prusa, *bambu].contains(&name))
        .map_or(Role::Printed, |row| row.0)
}

/// Returns whether the `Application` of a 3MF is a slicer.
pub(super) fn names_a_slicer(application: &str) -> bool {
    let application = application.to_lowercase();
    ["slic", "bambu", "cura", "qidi", "creality"]
        .iter()
        .any(|word| application.contains(word))
}

impl SlicerProject {
    /// Reads the settings parts. A damaged one is an error, since helper volumes would otherwise pass for printed
    /// parts.
    pub fn read(package: &Package) -> Result<Self> {
        let mut project = Self::default();
        for index in OBJECT_LISTS.iter().filter_map(|name| package.find(name)) {
            package.parse(index, |xml, root| project.read_list(xml, root))?;
        }
        project.prusa3 = package.json(PRUSA3_PROJECT)?;
        project.add_prusa3_objects();
        Ok(project)
    }

    fn read_list(&mut self, xml: &mut Xml, root: &Element) -> Result<()> {
        while let Some(child) = xml.child(root)? {
            match (child.name(), child.parse("id")) {
                ("object", Some(id)) => self.read_object(xml, &child, id)?,
                ("plate", _) => self.read_plate(xml, &child)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn read_object(&mut self, xml: &mut Xml, element: &Element, id: u32) -> Result<()> {
        let mut object = ObjectSettings::default();
        let mut of_printed_volumes = Vec::new();
        let mut settings = read_settings(xml, element, |xml, child| {
            let mut settings = read_settings(xml, child, |_, _| Ok(()))?;
            let volume = self.take_volume(child, &mut settings);
            if volume.role == Role::Printed {
                of_printed_volumes.push(as_overrides(settings));
            }
            if let (Some(first), Some(last)) =
                (child.parse("firstid"), child.parse::<u32>("lastid"))
            {
                object.volumes.push((first..last.saturating_add(1), volume));
            } else if let Some(id) = child.parse("id") {
                object.parts.push((id, volume));
            }
            Ok(())
        })?;
        object.name = settings.remove("name").unwrap_or_default();
        self.has_object_settings |= !settings.is_empty();
        let runs = object.volumes.iter_mut().map(|(_, volume)| volume);
        let parts = object.parts.iter_mut().map(|(_, volume)| volume);
        for volume in runs.chain(parts).filter(|volume| volume.filament == 0) {
            volume.filament = filament(&settings);
        }
        object.overrides = with_only_volume(as_overrides(settings), of_printed_volumes);
        self.objects.insert(id, object);
        Ok(())
    }

    /// Takes a volume's name and role out of its settings.
    fn take_volume(
        &mut self,
        element: &Element,
        settings: &mut FxHashMap<String, String>,
    ) -> Volume {
        // Slicers and their versions spell the role in four ways.
        let volume_type = settings.remove("volume_type");
        let part_type = settings.remove("part_type");
        let is_modifier = settings
            .remove("modifier")
            .is_some_and(|value| value == "1");
        let role = match element.get("subtype").or(volume_type).or(part_type) {
            Some(name) => role_named(&name),
            None if is_modifier => Role::Modifier,
            None => Role::Printed,
        };
        let name = settings.remove("name").unwrap_or_default();
        self.has_object_settings |= !settings.is_empty();
        Volume {
            name,
            role,
            filament: filament(settings),
        }
    }

    fn read_plate(&mut self, xml: &mut Xml, plate: &Element) -> Result<()> {
        let index = self.plates.len();
        let mut settings = read_settings(xml, plate, |xml, child| {
            let instance = read_settings(xml, child, |_, _| Ok(()))?;
            let number = |key: &str| instance.get(key)?.parse::<u32>().ok();
            if let Some(object) = number("object_id") {
                self.plate_of
                    .insert((object, number("instance_id").unwrap_or(0) as usize), index);
            }
            Ok(())
        })?;
        let number = settings
            .remove("plater_id")
            .unwrap_or_else(|| (index + 1).to_string());
        let name = settings
            .remove("plater_name")
            .filter(|name| !name.is_empty());
        self.plates
            .push(name.unwrap_or_else(|| format!("Plate {number}")));
        self.plate_overrides.push(as_overrides(settings));
        Ok(())
    }

    fn add_prusa3_objects(&mut self) {
        for object in json_items(&self.prusa3["objects"]) {
            if let Some(id) = json_id(object) {
                self.objects.insert(id, prusa3_object(object));
            }
            for instance in json_items(&object["instances"]) {
                if let Some(item) = instance["ord"].as_u64()
                    && instance["printable"] == false
                {
                    self.disabled_items.insert(item as usize);
                }
            }
        }
    }

    /// Returns whether a slicer saved the package with its print settings. Without those, slicers import it as
    /// a plain model and stand each object on the bed.
    pub fn has_print_settings(package: &Package) -> bool {
        package.find(PRUSA3_PROJECT).is_some()
            || package.names.iter().any(|name| is_print_settings(name))
    }

    /// Returns the family of slicers whose files the package holds, if it holds any.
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

    /// Returns whether an export may take a volume out of its object. It may not if the project has a cut with
    /// connectors, which name their volumes by number, or is from PrusaSlicer 3, which lists each volume in more
    /// places.
    pub fn can_remove_parts(&self, package: &Package) -> bool {
        let cuts = package
            .names
            .iter()
            .filter(|name| name.ends_with("cut_information.xml"));
        // A list of cuts that cannot be read may have connectors.
        let mut texts = cuts.map(|name| package.text(name).ok().flatten());
        self.prusa3.is_null()
            && texts.all(|text| text.is_some_and(|text| !text.contains("<connector")))
    }

    /// Returns a name for each kind of slicer data in the package.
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
        let present = kinds.into_iter().filter(|(is_present, _)| *is_present);
        present.map(|(_, name)| name.to_owned()).collect()
    }
}

fn is_print_settings(entry_name: &str) -> bool {
    let name = entry_name.to_ascii_lowercase();
    let is_bambus = name.ends_with("_settings.config") && !name.ends_with("model_settings.config");
    is_bambus || name.starts_with("cura/") || name.ends_with("slic3r_pe.config")
}

fn json_items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn json_id(value: &Value) -> Option<u32> {
    u32::try_from(value["id"].as_u64()?).ok()
}

fn prusa3_object(object: &Value) -> ObjectSettings {
    let overrides_in = |settings: &Value| settings.as_object().cloned().unwrap_or_default();
    let filament_in = |settings: &Value| settings["extruder"].as_u64().filter(|&number| number > 0);
    let of_object = &object["object_settings"];
    let mut parts = Vec::new();
    let mut of_printed_volumes = Vec::new();
    for volume in json_items(&object["volumes"]) {
        let of_volume = &volume["volume_settings"];
        let part = Volume {
            name: String::new(),
            role: role_named(volume["type"].as_str().unwrap_or_default()),
            filament: filament_in(of_volume)
                .or(filament_in(of_object))
                .unwrap_or(0) as usize,
        };
        if part.role == Role::Printed {
            of_printed_volumes.push(overrides_in(of_volume));
        }
        parts.extend(json_id(volume).map(|id| (id, part)));
    }
    ObjectSettings {
        parts,
        overrides: with_only_volume(overrides_in(of_object), of_printed_volumes),
        heights: ListedHeights::of_prusa3(object),
        ..ObjectSettings::default()
    }
}

/// Returns an element's `<metadata key value>` children, and passes its other children to `other`.
fn read_settings(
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

fn as_overrides(settings: FxHashMap<String, String>) -> Settings {
    settings
        .into_iter()
        .map(|(key, value)| (key, value.into()))
        .collect()
}

/// Adds the settings of an object's printed volume to the object's own, if it has only one.
fn with_only_volume(mut of_object: Settings, of_printed_volumes: Vec<Settings>) -> Settings {
    if let Ok([only]) = <[Settings; 1]>::try_from(of_printed_volumes) {
        of_object.extend(only);
    }
    of_object
}

fn filament(settings: &FxHashMap<String, String>) -> usize {
    settings
        .get("extruder")
        .and_then(|number| number.parse().ok())
        .unwrap_or(0)
}
