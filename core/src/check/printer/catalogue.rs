//! The built-in printers and materials, from `printers.json`.

use super::Printer;
use crate::base::{Error, Result, readable};
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

/// A built-in printer.
#[derive(Debug, Serialize, Deserialize)]
pub struct CatalogueEntry {
    /// Its name and limits.
    #[serde(flatten)]
    pub printer: Printer,
    /// Short names that pick it.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Where its figures come from.
    pub source: String,
    /// Part of a name picks among these first, so that a printer added later takes no script's name away.
    #[serde(default, skip_serializing)]
    preferred: bool,
}

/// What a part is printed in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrintMaterial {
    /// `PLA`.
    pub name: String,
    /// Its density.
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
    /// The built-in ones.
    pub fn catalogue() -> &'static [Self] {
        &CATALOGUE.materials
    }

    /// This one if the printer takes its kind, or else the usual one that it does.
    pub fn for_printer(self, printer: &Printer) -> Self {
        let suits = |material: &Self| (material.name == "Resin") == printer.nozzle_mm.is_none();
        if suits(&self) {
            self
        } else {
            Self::catalogue()
                .iter()
                .find(|material| suits(material))
                .cloned()
                .unwrap_or(self)
        }
    }

    /// The mass of a solid volume.
    pub fn grams(&self, mm3: f64) -> f64 {
        mm3 / 1000.0 * self.grams_per_cm3
    }
}

impl Default for PrintMaterial {
    fn default() -> Self {
        CATALOGUE.materials[0].clone()
    }
}

impl Printer {
    /// The built-in ones, by name.
    pub fn catalogue() -> &'static [CatalogueEntry] {
        &CATALOGUE.printers
    }

    /// A built-in printer by its name or an alias, or else by a part of its name that leaves no doubt.
    /// Case and punctuation do not count. The error lists the candidates.
    pub fn find(name: &str) -> Result<Self> {
        let plain = |name: &str| {
            name.to_lowercase()
                .replace(|c: char| !c.is_alphanumeric(), "")
        };
        let wanted = plain(name);
        let is_exact = |entry: &&CatalogueEntry| {
            entry
                .aliases
                .iter()
                .chain([&entry.printer.name])
                .any(|name| plain(name) == wanted)
        };
        let partial: Vec<_> = Self::catalogue()
            .iter()
            .filter(|entry| plain(&entry.printer.name).contains(&wanted))
            .collect();
        let preferred: Vec<_> = partial
            .iter()
            .copied()
            .filter(|entry| entry.preferred)
            .collect();
        match (
            Self::catalogue().iter().find(is_exact),
            &preferred[..],
            &partial[..],
        ) {
            (Some(entry), ..) | (None, &[entry], _) | (None, _, &[entry]) => {
                Ok(entry.printer.clone())
            }
            (None, _, []) => Err(Error::Refused(
                "no built-in printer has that name; `meshloupe printers` lists them".into(),
            )),
            _ => {
                let names =
                    readable::alternatives(partial.iter().map(|entry| entry.printer.name.as_str()));
                Err(Error::Refused(format!("that could be {names}")))
            }
        }
    }
}
