//! Filaments and resin: how heavy each is, and how it behaves on the bed.

use super::Printer;
use super::catalogue::CATALOGUE;
use crate::base::{Error, Result, readable};
use crate::scene::{Filament, Scene};
use serde::{Deserialize, Serialize};

/// A filament or a resin, which turns a part's volume into its mass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrintMaterial {
    /// A short name, such as `PLA`.
    pub name: String,
    /// Its density when solid, in g/cm³.
    pub grams_per_cm3: f64,
}

/// One built-in material, as `printers.json` lists it.
#[derive(Deserialize)]
pub(super) struct MaterialEntry {
    #[serde(flatten)]
    material: PrintMaterial,
    /// The other names that slicers have for it, and for materials that behave like it.
    #[serde(default)]
    aliases: Vec<String>,
    /// The length of base by which OrcaSlicer measures the risk of warping. The shorter it is, the sooner corners lift.
    thermal_length_mm: Option<f64>,
    /// The factor on the width of an automatic brim, if that is not one.
    brim_factor: Option<f64>,
}

impl MaterialEntry {
    fn called(name: &str) -> Option<&'static Self> {
        CATALOGUE.materials.iter().find(|entry| {
            let mut names = entry.aliases.iter().chain([&entry.material.name]);
            names.any(|known| known.eq_ignore_ascii_case(name))
        })
    }

    /// Finds the built-in material that a filament such as `PETG-CF`, `PA12` or `Tough PLA` is a kind of.
    fn family_of(name: &str) -> Option<&'static Self> {
        name.split(|c: char| !c.is_alphabetic())
            .find_map(Self::called)
    }
}

impl PrintMaterial {
    /// Returns the built-in materials.
    pub fn catalogue() -> impl Iterator<Item = &'static Self> {
        CATALOGUE.materials.iter().map(|entry| &entry.material)
    }

    /// Finds a built-in material by its name, in any case. The error lists the names.
    pub fn find(name: &str) -> Result<Self> {
        let entry = MaterialEntry::called(name.trim());
        let material = entry.map(|entry| entry.material.clone());
        material.ok_or_else(|| Error::Refused(format!("expected {}", Self::names())))
    }

    /// Lists the names of the built-in materials.
    pub(crate) fn names() -> String {
        readable::alternatives(Self::catalogue().map(|material| material.name.as_str()))
    }

    /// Returns what one of a scene's objects is made of: the printer's material, else the project's filament, else PLA
    /// or resin.
    pub(crate) fn of_object(printer: &Printer, scene: &Scene, object: usize) -> Self {
        let settings = scene.objects[object].settings.as_ref();
        let of_project = || settings?.filament.as_ref().map(Self::of_filament);
        let material = printer.material.clone().or_else(of_project);
        material.unwrap_or_default().for_printer(printer)
    }

    fn of_filament(filament: &Filament) -> Self {
        let family = MaterialEntry::family_of(&filament.name).unwrap_or(&CATALOGUE.materials[0]);
        Self {
            name: filament.name.clone(),
            grams_per_cm3: filament
                .grams_per_cm3
                .unwrap_or(family.material.grams_per_cm3),
        }
    }

    /// Names what a scene's printed objects are made of, as in `PLA` or `PLA and PETG`.
    pub(crate) fn name_in(printer: &Printer, scene: &Scene) -> String {
        /// More materials than this are not named one by one.
        const MAX_NAMED: usize = 3;
        let mut names = Vec::new();
        for (object, is_printed) in scene.printed_objects().into_iter().enumerate() {
            let name = Self::of_object(printer, scene, object).name;
            if is_printed && !names.contains(&name) {
                names.push(name);
            }
            if names.len() > MAX_NAMED {
                return "several filaments".into();
            }
        }
        names.join(" and ")
    }

    /// Returns this material if the printer can use it, or else the first built-in one that it can use.
    pub fn for_printer(self, printer: &Printer) -> Self {
        if self.suits(printer) {
            return self;
        }
        let usual = Self::catalogue().find(|material| material.suits(printer));
        usual.cloned().unwrap_or(self)
    }

    /// Returns whether both are for resin, or both for filament.
    pub fn suits(&self, printer: &Printer) -> bool {
        (self.name == "Resin") == printer.nozzle_mm.is_none()
    }

    /// Returns the mass in grams of a solid volume in mm³.
    pub fn grams(&self, mm3: f64) -> f64 {
        mm3 / 1000.0 * self.grams_per_cm3
    }

    /// Returns the length by which its risk of warping is measured, or `None` for resin and an unknown filament.
    pub(crate) fn thermal_length_mm(&self) -> Option<f64> {
        MaterialEntry::family_of(&self.name)?.thermal_length_mm
    }

    /// Returns the factor by which a slicer widens an automatic brim for it.
    pub(crate) fn brim_factor(&self) -> f64 {
        let family = MaterialEntry::family_of(&self.name);
        family.and_then(|family| family.brim_factor).unwrap_or(1.0)
    }
}

/// The default is the first material in `printers.json`.
impl Default for PrintMaterial {
    fn default() -> Self {
        CATALOGUE.materials[0].material.clone()
    }
}
