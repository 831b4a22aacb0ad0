//! Which printer a model is judged by: the user's, the project's or the default.

use super::{PrintLimit, PrintMaterial, Printer};
use crate::scene::Scene;
use glam::DVec3;

/// What the user said about the printer. Whatever is left open comes from the project, or else from the default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PrinterChoice {
    /// A printer to use in place of the project's.
    pub named: Option<Printer>,
    /// A plain rectangular build volume to use in place of the printer's.
    pub build_volume_mm: Option<DVec3>,
    /// Values that replace single limits. The last one for a limit wins.
    pub(crate) limits: Vec<(&'static PrintLimit, f64)>,
    /// A material to use in place of the project's filament. It holds only for a printer that can use it.
    pub material: Option<PrintMaterial>,
}

impl PrinterChoice {
    /// Returns the printer that a scene is judged by.
    pub fn for_scene(&self, scene: &Scene) -> Printer {
        let mut printer = self
            .named
            .clone()
            .or_else(|| Printer::of_project(scene))
            .unwrap_or_default();
        if self.build_volume_mm.is_some() {
            printer.set_build_volume(self.build_volume_mm);
        }
        for &limit in PrintLimit::ALL {
            if let Some(&(_, value)) = self.limits.iter().rfind(|(given, _)| *given == limit) {
                limit.set(&mut printer, value);
            }
        }
        if let Some(material) = self
            .material
            .as_ref()
            .filter(|material| material.suits(&printer))
        {
            printer.material = Some(material.clone());
        }
        printer
    }

    /// Returns whether it says anything besides the material.
    pub fn has_printer(&self) -> bool {
        self.named.is_some() || self.build_volume_mm.is_some() || !self.limits.is_empty()
    }
}

/// A named or resin printer is taken as it is. Of any other, only what differs from the default
/// counts.
impl From<Printer> for PrinterChoice {
    fn from(printer: Printer) -> Self {
        if printer.is_named() || printer.nozzle_mm.is_none() {
            return Self {
                named: Some(printer),
                ..Self::default()
            };
        }
        // Setting one limit can move a later one, so each is compared after the earlier are set.
        let mut so_far = Printer::default();
        let mut limits = Vec::new();
        for &limit in PrintLimit::ALL {
            if let Some(value) = limit.get(&printer)
                && Some(value) != limit.get(&so_far)
            {
                limit.set(&mut so_far, value);
                limits.push((limit, value));
            }
        }
        Self {
            named: None,
            build_volume_mm: printer.build_volume_mm,
            limits,
            material: printer.material,
        }
    }
}
