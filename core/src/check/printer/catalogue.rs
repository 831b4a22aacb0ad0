//! The built-in printers and materials, from `printers.json`.

use super::Printer;
use crate::base::{Error, Result, readable};
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

/// One built-in printer, as `printers.json` lists it.
#[derive(Debug, Serialize, Deserialize)]
pub struct CatalogueEntry {
    /// Its name, build volume and limits.
    #[serde(flatten)]
    pub printer: Printer,
    /// The short names that also pick it.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// The document that its figures come from.
    pub source: String,
    /// Whether it is preferred. A partial name picks among the preferred printers first, so that a printer added later
    /// does not break a script that uses that name.
    #[serde(default, skip_serializing)]
    preferred: bool,
}

/// A filament or a resin, which turns a part's volume into its mass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrintMaterial {
    /// A short name, such as `PLA`.
    pub name: String,
    /// Its density when solid, in g/cm³.
    pub grams_per_cm3: f64,
}

#[derive(Deserialize)]
struct Catalogue {
    printers: Vec<CatalogueEntry>,
    materials: Vec<PrintMaterial>,
}

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    serde_json::from_str(include_str!("printers.json")).expect("the built-in printers are valid")
});

impl PrintMaterial {
    /// Returns the built-in materials.
    pub fn catalogue() -> &'static [Self] {
        &CATALOGUE.materials
    }

    /// Returns this material if the printer can use it, or else the first built-in one that it can use.
    pub fn for_printer(self, printer: &Printer) -> Self {
        let uses_resin = printer.nozzle_mm.is_none();
        let suits = |material: &Self| material.is_resin() == uses_resin;
        if suits(&self) {
            return self;
        }
        let usual = Self::catalogue().iter().find(|material| suits(material));
        usual.cloned().unwrap_or(self)
    }

    fn is_resin(&self) -> bool {
        self.name == "Resin"
    }

    /// Returns the mass in grams of a solid volume in mm³.
    pub fn grams(&self, mm3: f64) -> f64 {
        mm3 / 1000.0 * self.grams_per_cm3
    }
}

/// The default is the first material in `printers.json`.
impl Default for PrintMaterial {
    fn default() -> Self {
        CATALOGUE.materials[0].clone()
    }
}

impl Printer {
    /// Returns the built-in printers, in the order of their names.
    pub fn catalogue() -> &'static [CatalogueEntry] {
        &CATALOGUE.printers
    }

    /// Finds a built-in printer by its name or an alias, or else by a fragment that is in only one
    /// preferred printer's name, or in only one name at all. Case and punctuation do not count. The
    /// error lists the candidates.
    pub fn find(name: &str) -> Result<Self> {
        let wanted = simplified(name);
        let entries = || Self::catalogue().iter();
        if let Some(entry) = entries().find(|entry| entry.is_called(&wanted)) {
            return Ok(entry.printer.clone());
        }
        let candidates: Vec<_> = entries()
            .filter(|entry| simplified(&entry.printer.name).contains(&wanted))
            .collect();
        let preferred: Vec<_> = candidates.iter().filter(|entry| entry.preferred).collect();
        if let [entry] = preferred[..] {
            return Ok(entry.printer.clone());
        }
        match candidates[..] {
            [entry] => Ok(entry.printer.clone()),
            [] => Err(Error::Refused(
                "no built-in printer has that name; `meshloupe printers` lists them".into(),
            )),
            _ => {
                let names = candidates.iter().map(|entry| entry.printer.name.as_str());
                let names = readable::alternatives(names);
                Err(Error::Refused(format!("that could be {names}")))
            }
        }
    }
}

impl CatalogueEntry {
    /// Returns whether its name or an alias is `wanted`, which is already simplified.
    fn is_called(&self, wanted: &str) -> bool {
        let mut names = self.aliases.iter().chain([&self.printer.name]);
        names.any(|name| simplified(name) == wanted)
    }
}

/// Returns the letters and digits of a name, in lower case.
fn simplified(name: &str) -> String {
    name.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}
