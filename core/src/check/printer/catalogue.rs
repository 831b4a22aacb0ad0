//! The built-in printers, slicers and materials, from `printers.json`.

use super::Printer;
use super::material::MaterialEntry;
use crate::base::{Error, Result, readable};
use crate::scene::PrintSettings;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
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

#[derive(Deserialize)]
pub(super) struct Catalogue {
    printers: Vec<CatalogueEntry>,
    /// The slicers' standard profiles, by the name that a printer's `slicer` gives.
    slicers: BTreeMap<String, StandardProfile>,
    pub materials: Vec<MaterialEntry>,
}

#[derive(Deserialize)]
struct StandardProfile {
    settings: PrintSettings,
}

pub(super) static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    serde_json::from_str(include_str!("printers.json")).expect("the built-in printers are valid")
});

impl Printer {
    /// Returns the built-in printers, in the order of their names.
    pub fn catalogue() -> &'static [CatalogueEntry] {
        &CATALOGUE.printers
    }

    /// Returns the standard profile of its slicer, if that is known.
    pub(super) fn standard_profile(&self) -> Option<&'static PrintSettings> {
        Some(&CATALOGUE.slicers.get(self.slicer.as_ref()?)?.settings)
    }

    /// Gives a filament printer that has no slicer that of the built-in printer that it is named after, as `My Bambu
    /// A1` and `Bambu Lab P1S 0.4 nozzle` are.
    pub fn adopt_slicer_by_name(&mut self) {
        if self.slicer.is_none() && self.nozzle_mm.is_some() {
            let name = simplified(&self.name);
            let entries = Self::catalogue().iter();
            let named = entries.filter_map(|entry| Some((entry.longest_name_in(&name)?, entry)));
            let best = named.max_by_key(|(length, _)| *length);
            self.slicer = best.and_then(|(_, entry)| entry.printer.slicer.clone());
        }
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

    /// Returns the length of its longest name or alias that is `text`, which is already simplified, or is in it. An
    /// alias such as `x1` could be another maker's, so within a longer text it counts only beside its maker's name.
    fn longest_name_in(&self, text: &str) -> Option<usize> {
        let maker = simplified(self.printer.name.split(' ').next()?);
        let names = self
            .aliases
            .iter()
            .chain([&self.printer.name])
            .map(|name| simplified(name));
        let found =
            names.filter(|name| name == text || (text.contains(name) && text.contains(&maker)));
        found.map(|name| name.len()).max()
    }
}

/// Returns the letters and digits of a name, in lower case.
fn simplified(name: &str) -> String {
    name.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}
