//! The settings file: opening it, whatever state it is in, and saving without losing other windows' changes.

use super::Settings;
use super::settings::{VERSION, VERSION_KEY};
use meshloupe_core::base::Result;
use meshloupe_core::export::{Destination, Replace};
use meshloupe_core::io::decode_text;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub struct SettingsStore {
    /// The settings file, or `None` if nothing may be written.
    path: Option<PathBuf>,
    /// The settings that were last read, or given to [`Self::save`].
    saved: Settings,
    /// The settings as they were before the first change that could not be written, if there is one.
    unwritten_since: Option<Settings>,
}

/// The settings as they were found at start-up, with the store that saves them.
pub struct OpenedSettings {
    pub store: SettingsStore,
    /// The settings to start with.
    pub settings: Settings,
    /// A message for the user, if the file was damaged or cannot be used.
    pub trouble: Option<String>,
}

/// What reading the settings file came to.
enum Stored {
    /// The file is sound, or it is not there and these are the defaults.
    Sound(Settings),
    /// The file was damaged and has been moved to `aside`, so its path is free.
    SetAside { salvaged: Settings, aside: PathBuf },
    /// The file must be left as it is: it is unreadable, from a newer version, or damaged and could not be moved.
    Untouchable { settings: Settings, why: String },
}

impl SettingsStore {
    pub fn usual_path() -> Option<PathBuf> {
        Some(dirs::config_dir()?.join("meshloupe").join("settings.json"))
    }

    /// Reads the settings at `path`. With no path, they are the defaults and are never saved.
    pub fn open(path: Option<PathBuf>) -> OpenedSettings {
        let stored = match &path {
            Some(path) => read(path),
            None => Stored::Sound(Settings::default()),
        };
        match stored {
            Stored::Sound(settings) => OpenedSettings {
                store: Self::new(path, settings.clone()),
                settings,
                trouble: None,
            },
            Stored::SetAside { salvaged, aside } => {
                let message = format!(
                    "The settings file was damaged, and has been set aside as {}. What was sound in it is kept.",
                    aside.display()
                );
                // What was salvaged counts as a change, so that the next save writes it.
                OpenedSettings {
                    store: Self::new(path, Settings::default()),
                    settings: salvaged,
                    trouble: Some(message),
                }
            }
            Stored::Untouchable { settings, why } => {
                let message = format!("{why}, so changes will not be kept.");
                OpenedSettings {
                    store: Self::new(None, settings.clone()),
                    settings,
                    trouble: Some(message),
                }
            }
        }
    }

    fn new(path: Option<PathBuf>, saved: Settings) -> Self {
        Self {
            path,
            saved,
            unwritten_since: None,
        }
    }

    /// Writes what has changed, over what another window may have saved meanwhile.
    pub fn save(&mut self, settings: &Settings) -> Result<(), String> {
        let Some(path) = &self.path else {
            return Ok(());
        };
        if *settings == self.saved {
            return Ok(());
        }
        // A failure is reported once, and what it left unwritten goes out with the next change.
        let before = std::mem::replace(&mut self.saved, settings.clone());
        let before = self.unwritten_since.get_or_insert(before);
        let on_disk = match read(path) {
            Stored::Sound(settings) => settings,
            Stored::SetAside { salvaged, .. } => salvaged,
            Stored::Untouchable { why, .. } => {
                log::debug!("{why}, so nothing is saved");
                return Ok(());
            }
        };
        // A file that is gone must not turn the unchanged settings back into the defaults.
        let theirs = if path.exists() { &on_disk } else { &*before };
        write_merged(path, settings, before, theirs)
            .map_err(|error| format!("The settings were not saved: {error}."))?;
        self.unwritten_since = None;
        Ok(())
    }
}

/// Reads the file, and sets it aside if it is damaged.
fn read(path: &Path) -> Stored {
    let value: serde_json::Value = match std::fs::read(path) {
        Ok(bytes) => serde_json::from_str(&decode_text(&bytes)).unwrap_or_default(),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Stored::Sound(Settings::default());
        }
        Err(error) => {
            return Stored::Untouchable {
                settings: Settings::default(),
                why: format!(
                    "The settings in {} cannot be read ({error})",
                    path.display()
                ),
            };
        }
    };
    let version = value[VERSION_KEY].as_u64();
    if version == Some(VERSION)
        && let Some(settings) = Settings::parse(&value)
    {
        return Stored::Sound(settings);
    }
    let salvaged = Settings::salvaged(&value);
    if version.is_some_and(|version| version > VERSION) {
        return Stored::Untouchable {
            settings: salvaged,
            why: "The settings are from a newer Meshloupe and are left as they are".into(),
        };
    }
    match set_aside(path) {
        Some(aside) => Stored::SetAside { salvaged, aside },
        None => Stored::Untouchable {
            settings: salvaged,
            why: format!("The settings in {} are damaged", path.display()),
        },
    }
}

/// Renames the file to the first free name such as `settings.damaged-1.json`, and returns that.
fn set_aside(path: &Path) -> Option<PathBuf> {
    let aside = (1..)
        .map(|number| path.with_extension(format!("damaged-{number}.json")))
        .find(|aside| aside.symlink_metadata().is_err())?;
    std::fs::rename(path, &aside).ok()?;
    Some(aside)
}

fn write_merged(
    path: &Path,
    settings: &Settings,
    before: &Settings,
    theirs: &Settings,
) -> Result<()> {
    let bytes = settings
        .merged(before, theirs)
        .and_then(|merged| serde_json::to_vec_pretty(&merged))
        .map_err(std::io::Error::from)?;
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    let destination = Destination {
        path,
        sources: &[],
        replace: Replace::Anything,
    };
    destination.save(&bytes)
}
