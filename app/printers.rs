//! Printers and materials: the built-in ones in `assets/printers.json`, and the user's own.

use glam::DVec3;
use meshloupe_core::check::Criteria;
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Printer {
    pub name: String,
    /// `None` leaves the fit unchecked.
    pub build_volume_mm: Option<DVec3>,
    pub min_wall_mm: f64,
    pub overhang_degrees: f64,
    /// `None` for resin.
    pub nozzle_mm: Option<f64>,
}

impl Default for Printer {
    fn default() -> Self {
        let Criteria { min_wall_mm, overhang_degrees, build_volume_mm } = Criteria::default();
        Self {
            name: "Any printer".into(),
            build_volume_mm,
            min_wall_mm,
            overhang_degrees,
            nozzle_mm: Some(0.4),
        }
    }
}

impl Printer {
    pub fn criteria(&self) -> Criteria {
        Criteria {
            min_wall_mm: self.min_wall_mm,
            overhang_degrees: self.overhang_degrees,
            build_volume_mm: self.build_volume_mm,
        }
    }

    /// A built-in printer, by its whole name or by a part that only it has. Case and punctuation do not count.
    pub fn find(name: &str) -> Result<Self, String> {
        let plain = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let (wanted, all) = (plain(name), &CATALOGUE.printers);
        let matches: Vec<_> = all.iter().filter(|printer| plain(&printer.name).contains(&wanted)).collect();
        match (matches.iter().find(|printer| plain(&printer.name) == wanted), &matches[..]) {
            (Some(printer), _) | (None, [printer]) => Ok((*printer).clone()),
            _ => Err(format!(
                "expected one of: {}",
                all.iter().map(|printer| printer.name.as_str()).collect::<Vec<_>>().join(", ")
            )),
        }
    }

    /// `, 1.5 nozzle widths`, or nothing without a nozzle.
    pub fn in_nozzle_widths(&self, thickness_mm: f64) -> String {
        self.nozzle_mm
            .map(|nozzle| format!(", {:.1} nozzle widths", thickness_mm / nozzle))
            .unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    pub name: String,
    pub grams_per_cm3: f64,
}

impl Default for Material {
    fn default() -> Self {
        CATALOGUE.materials[0].clone()
    }
}

#[derive(Deserialize)]
pub struct Catalogue {
    pub printers: Vec<Printer>,
    pub materials: Vec<Material>,
}

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../assets/printers.json")).expect("the built-in printers are valid")
});
