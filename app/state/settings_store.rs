//! The settings file: opening it, whatever state it is in, and saving beside other windows.

use super::Settings;
use super::settings::VERSION;
use meshloupe_core::base::Result;
use meshloupe_core::export::{Destination, Replace};
use meshloupe_core::io::decode_text;
use serde::Deserialize;
use std::path::PathBuf;

pub struct SettingsStore {
    /// `None` where nothing may be written.
    path: Option<PathBuf>,
    saved: Settings,
    /// The settings before a change that could not be written.
    unwritten_since: Option<Settings>,
}

impl SettingsStore {
    pub fn usual_path() -> Option<PathBuf> {
        Some(dirs::config_dir()?.join("meshloupe").join("settings.json"))
    }

    /// Also returns what the user should be told.
    pub fn open(path: Option<PathBuf>) -> (Self, Settings, Option<String>) {
        let store = |path, saved| Self {
            path,
            saved,
            unwritten_since: None,
        };
        let Some(path) = path else {
            return (store(None, Settings::default()), Settings::default(), None);
        };
        let unkept = |settings: Settings, why: String| {
            (
                store(None, settings.clone()),
                settings,
                Some(format!("{why}, so changes will not be kept.")),
            )
        };
        let value: serde_json::Value = match std::fs::read(&path) {
            Ok(bytes) => serde_json::from_str(&decode_text(&bytes)).unwrap_or_default(),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return (
                    store(Some(path), Settings::default()),
                    Settings::default(),
                    None,
                );
            }
            Err(error) => {
                return unkept(
                    Settings::default(),
                    format!(
                        "The settings in {} cannot be read ({error})",
                        path.display()
                    ),
                );
            }
        };
        match (
            value["version"].as_u64(),
            Settings::deserialize(&value)
                .ok()
                .filter(Settings::is_sensible),
        ) {
            (Some(VERSION), Some(settings)) => {
                (store(Some(path), settings.clone()), settings, None)
            }
            (Some(version), _) if version > VERSION => unkept(
                Settings::salvaged(&value),
                "The settings are from a newer Meshloupe and are left as they are".into(),
            ),
            _ => {
                let names =
                    (1..).map(|number| path.with_extension(format!("damaged-{number}.json")));
                let free = names
                    .into_iter()
                    .find(|aside| aside.symlink_metadata().is_err());
                let Some(aside) = free.filter(|aside| std::fs::rename(&path, aside).is_ok()) else {
                    return unkept(
                        Settings::salvaged(&value),
                        format!("The settings in {} are damaged", path.display()),
                    );
                };
                let message = format!(
                    "The settings file was damaged, and has been set aside as {}. What was sound in it is kept.",
                    aside.display()
                );
                (
                    store(Some(path), Settings::default()),
                    Settings::salvaged(&value),
                    Some(message),
                )
            }
        }
    }

    /// Writes what has changed, over what another window may have saved meanwhile.
    pub fn save(&mut self, settings: &Settings) -> Result<(), String> {
        let Some(path) = self.path.clone().filter(|_| *settings != self.saved) else {
            return Ok(());
        };
        // A failure is reported once, and what it left unwritten goes out with the next change.
        let before = std::mem::replace(&mut self.saved, settings.clone());
        let before = self.unwritten_since.get_or_insert(before);
        let (on_disk, theirs, _) = Self::open(Some(path.clone()));
        if on_disk.path.is_none() {
            return Ok(());
        }
        let write = || {
            let merged = settings.merged(before, if path.exists() { &theirs } else { before });
            let bytes = merged
                .and_then(|merged| serde_json::to_vec_pretty(&merged))
                .map_err(std::io::Error::from)?;
            path.parent()
                .into_iter()
                .try_for_each(std::fs::create_dir_all)?;
            Destination {
                path: &path,
                sources: &[],
                replace: Replace::Anything,
            }
            .save(&bytes)
        };
        write().map_err(|error| format!("The settings were not saved: {error}."))?;
        self.unwritten_since = None;
        Ok(())
    }
}
