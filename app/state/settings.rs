//! The settings that the window remembers. A file from any released version must still open with nothing lost.

use super::Preferences;
use crate::gpu::{Shading, Style};
use meshloupe_core::check::{PrintMaterial, Printer, PrinterChoice};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// The version of the file's layout. Raise it, and migrate in `SettingsStore::open`, when a field changes
/// its meaning. A new field needs neither.
pub(super) const VERSION: u64 = 1;
pub(super) const VERSION_KEY: &str = "version";
/// The key of [`Settings::saved_printers`] in the file. It must match the field's `rename`.
const USER_PRINTERS_KEY: &str = "own_printers";
/// This many recent files are remembered.
const MAX_RECENT: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    #[default]
    System,
    Dark,
    Light,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub theme: Theme,
    pub recent: Vec<PathBuf>,
    pub shading: Shading,
    pub wireframe: bool,
    pub normals: bool,
    pub bounding_box: bool,
    pub grid: bool,
    pub file_colors: bool,
    pub body_colors: bool,
    pub orthographic: bool,
    /// Whether mesh flaws and all thin walls are warnings.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub strict: bool,
    /// The chosen printer, with any changes that the user has made to its limits.
    pub printer: Printer,
    /// The printers that the user has defined.
    #[serde(rename = "own_printers")]
    pub saved_printers: Vec<Printer>,
    material: PrintMaterial,
    /// Whether the user has picked `material` although it is the default. Any other material counts as picked.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    has_picked_material: bool,
    /// The file's version, and any keys that a later Meshloupe added, which are kept as they are.
    #[serde(flatten)]
    unknown: serde_json::Map<String, Value>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            theme: Theme::System,
            recent: Vec::new(),
            shading: Shading::Crease,
            wireframe: false,
            normals: false,
            bounding_box: false,
            grid: true,
            file_colors: false,
            body_colors: true,
            orthographic: false,
            strict: false,
            printer: Printer::default(),
            saved_printers: Vec::new(),
            material: PrintMaterial::default(),
            has_picked_material: false,
            unknown: [(VERSION_KEY.to_owned(), VERSION.into())]
                .into_iter()
                .collect(),
        }
    }
}

impl Settings {
    pub fn preferences(&self) -> Preferences {
        let style = Style {
            shading: self.shading,
            file_colors: self.file_colors,
            body_colors: self.body_colors,
            wireframe: self.wireframe,
        };
        let mut printer = PrinterChoice::from(self.printer.clone());
        printer.material = self.material().cloned();
        Preferences {
            style,
            printer,
            strict: self.strict,
            own_intent: None,
            project_pipeline: Default::default(),
            obeys_project: true,
        }
    }

    /// Returns the material that the user has picked, or `None` if that is left to each file.
    pub fn material(&self) -> Option<&PrintMaterial> {
        let is_picked = self.has_picked_material || self.material != PrintMaterial::default();
        is_picked.then_some(&self.material)
    }

    pub fn set_material(&mut self, material: Option<PrintMaterial>) {
        self.has_picked_material = material.is_some();
        self.material = material.unwrap_or_default();
    }

    /// Returns the stored settings, if all of them are sound.
    pub(super) fn parse(stored: &Value) -> Option<Self> {
        let mut settings = Self::deserialize(stored).ok().filter(Self::is_sensible)?;
        // Earlier versions stored a printer without its slicer.
        for printer in settings
            .saved_printers
            .iter_mut()
            .chain([&mut settings.printer])
        {
            printer.adopt_slicer_by_name();
        }
        Some(settings)
    }

    fn is_sensible(&self) -> bool {
        self.saved_printers.iter().all(Printer::is_sensible) && self.printer.is_sensible()
    }

    /// Keeps each setting of a damaged file, and each of the user's printers, that is sound by itself.
    pub(super) fn salvaged(stored: &Value) -> Self {
        let mut kept = stored.as_object().cloned().unwrap_or_default();
        if let Some(Value::Array(printers)) = kept.get_mut(USER_PRINTERS_KEY) {
            printers.retain(|printer| is_sound_setting("printer", printer));
        }
        kept.retain(|key, value| is_sound_setting(key, value));
        kept.insert(VERSION_KEY.into(), VERSION.into());
        Self::parse(&kept.into()).unwrap_or_default()
    }

    /// Puts a file first among the recent ones.
    pub fn remember(&mut self, file: &Path) {
        let Ok(file) = std::path::absolute(file) else {
            return;
        };
        // JSON cannot hold a path that is not Unicode.
        if file.to_str().is_none() {
            return;
        }
        self.recent.retain(|known| *known != file);
        self.recent.insert(0, file);
        self.recent.truncate(MAX_RECENT);
    }

    /// Makes a three-way merge: the changes from `before` to these settings are made to `theirs`, which another
    /// window may have saved. Each setting, and each of the user's printers, is merged by itself.
    pub(super) fn merged(&self, before: &Self, theirs: &Self) -> serde_json::Result<Value> {
        let mine = serde_json::to_value(self)?;
        let old = serde_json::to_value(before)?;
        let mut merged = serde_json::to_value(theirs)?;
        for (key, value) in mine.as_object().into_iter().flatten() {
            if old[key] != *value {
                merged[key] = value.clone();
            }
        }
        // A setting that has gone back to its default may be left out.
        if let Some(merged) = merged.as_object_mut() {
            merged.retain(|key, _| mine.get(key).is_some() || old.get(key).is_none());
        }
        merged[USER_PRINTERS_KEY] = serde_json::to_value(self.merged_printers(before, theirs))?;
        Ok(merged)
    }

    /// Returns the printers of `theirs`, with the additions, changes and deletions that this window made since
    /// `before`.
    fn merged_printers<'a>(&'a self, before: &Self, theirs: &'a Self) -> Vec<&'a Printer> {
        let is_edited = |name: &str| self.user_printer(name) != before.user_printer(name);
        let untouched = theirs
            .saved_printers
            .iter()
            .filter(|printer| !is_edited(&printer.name));
        let edited = self
            .saved_printers
            .iter()
            .filter(|printer| is_edited(&printer.name));
        untouched.chain(edited).collect()
    }

    fn user_printer(&self, name: &str) -> Option<&Printer> {
        self.saved_printers
            .iter()
            .find(|printer| printer.name == name)
    }
}

/// Returns whether a file with only this one setting would be sound.
fn is_sound_setting(key: &str, value: &Value) -> bool {
    Settings::parse(&serde_json::json!({ key: value })).is_some()
}
