//! What the window remembers. Every released version's file must keep opening whole.

use super::Preferences;
use crate::gpu::{Shading, Style};
use meshloupe_core::check::{PrintMaterial, Printer};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Raise it, and migrate in `SettingsStore::open`, when a field changes its meaning. A new field needs neither.
pub(super) const VERSION: u64 = 1;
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
    /// The limits in use, which may be a printer's with changes.
    pub printer: Printer,
    pub own_printers: Vec<Printer>,
    pub material: PrintMaterial,
    /// What a later Meshloupe added, kept as it is.
    #[serde(flatten)]
    unknown: serde_json::Map<String, serde_json::Value>,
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
            printer: Printer::default(),
            own_printers: Vec::new(),
            material: PrintMaterial::default(),
            unknown: [("version".to_owned(), VERSION.into())]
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
        Preferences {
            style,
            printer: self.printer.clone().into(),
            project: Default::default(),
            obeys_project: true,
        }
    }

    /// Every setting and every own printer of a damaged file that is sound by itself.
    pub(super) fn salvaged(stored: &serde_json::Value) -> Self {
        let sound =
            |value: &serde_json::Value| Self::deserialize(value).ok().filter(Self::is_sensible);
        let is_sound = |key: &str, value: serde_json::Value| {
            sound(&serde_json::json!({ key: value })).is_some()
        };
        let mut kept = stored.as_object().cloned().unwrap_or_default();
        if let Some(printers) = kept
            .get_mut("own_printers")
            .and_then(|printers| printers.as_array_mut())
        {
            printers.retain(|printer| is_sound("printer", printer.clone()));
        }
        kept.retain(|key, value| is_sound(key, value.clone()));
        kept.insert("version".into(), VERSION.into());
        sound(&kept.into()).unwrap_or_default()
    }

    /// JSON cannot hold a path that is not Unicode, so those are not remembered.
    pub fn remember(&mut self, file: &Path) {
        if let Some(file) = std::path::absolute(file)
            .ok()
            .filter(|file| file.to_str().is_some())
        {
            self.recent.retain(|known| *known != file);
            self.recent.insert(0, file);
            self.recent.truncate(MAX_RECENT);
        }
    }

    pub(super) fn is_sensible(&self) -> bool {
        self.own_printers
            .iter()
            .chain([&self.printer])
            .all(Printer::is_sensible)
    }

    /// `theirs`, with each setting and each own printer that differs between `before` and these.
    pub(super) fn merged(
        &self,
        before: &Self,
        theirs: &Self,
    ) -> serde_json::Result<serde_json::Value> {
        let is_edited = |name: &str| {
            let [mine, old] = [self, before].map(|side| {
                side.own_printers
                    .iter()
                    .find(|printer| printer.name == name)
            });
            mine != old
        };
        let kept = theirs
            .own_printers
            .iter()
            .filter(|printer| !is_edited(&printer.name));
        let printers: Vec<_> = kept
            .chain(
                self.own_printers
                    .iter()
                    .filter(|printer| is_edited(&printer.name)),
            )
            .collect();

        let [mine, before, merged] = [self, before, theirs].map(serde_json::to_value);
        let (mine, before, mut merged) = (mine?, before?, merged?);
        for (key, value) in mine
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, value)| before[key] != **value)
        {
            merged[key] = value.clone();
        }
        merged["own_printers"] = serde_json::to_value(printers)?;
        Ok(merged)
    }
}
