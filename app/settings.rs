//! What the window remembers. Every released version's file must keep opening whole.

use crate::printers::{Material, Printer};
use crate::render::{Shading, Style};
use meshloupe_core::export::write_atomically;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Raise it, and migrate in [`Store::open`], when a field changes its meaning. A new field needs neither.
const VERSION: u64 = 1;
const MOST_RECENT: usize = 8;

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
    pub orthographic: bool,
    /// The limits in use, which may be a printer's with changes.
    pub printer: Printer,
    pub own_printers: Vec<Printer>,
    pub material: Material,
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
            orthographic: false,
            printer: Printer::default(),
            own_printers: Vec::new(),
            material: Material::default(),
            unknown: [("version".to_owned(), VERSION.into())].into_iter().collect(),
        }
    }
}

impl Settings {
    pub fn style(&self) -> Style {
        Style { shading: self.shading, file_colors: self.file_colors, wireframe: self.wireframe }
    }

    /// JSON cannot hold a path that is not Unicode, so those are not remembered.
    pub fn remember(&mut self, file: &Path) {
        if let Some(file) = std::path::absolute(file).ok().filter(|file| file.to_str().is_some()) {
            self.recent.retain(|known| *known != file);
            self.recent.insert(0, file);
            self.recent.truncate(MOST_RECENT);
        }
    }

    fn is_sensible(&self) -> bool {
        let is_sensible = |printer: &Printer| {
            let sizes = printer
                .build_volume_mm
                .iter()
                .flat_map(|size| size.to_array())
                .chain(printer.nozzle_mm)
                .chain([printer.min_wall_mm]);
            sizes.into_iter().all(|size| size > 0.0) && (0.0..=90.0).contains(&printer.overhang_degrees)
        };
        self.own_printers.iter().chain([&self.printer]).all(is_sensible)
    }
}

pub struct Store {
    /// `None` where nothing may be written.
    path: Option<PathBuf>,
    saved: Settings,
    /// The settings before a change that could not be written.
    unwritten_since: Option<Settings>,
}

impl Store {
    pub fn usual_path() -> Option<PathBuf> {
        Some(dirs::config_dir()?.join("meshloupe").join("settings.json"))
    }

    /// Also returns what the user should be told.
    pub fn open(path: Option<PathBuf>) -> (Self, Settings, Option<String>) {
        let (path, settings, message) = match path.map(|path| (std::fs::read(&path), path)) {
            None => (None, Settings::default(), None),
            Some((Err(error), path)) if error.kind() == std::io::ErrorKind::NotFound => {
                (Some(path), Settings::default(), None)
            }
            Some((Err(error), path)) => (
                None,
                Settings::default(),
                Some(format!(
                    "The settings in {} cannot be read ({error}), so changes will not be kept.",
                    path.display()
                )),
            ),
            Some((Ok(bytes), path)) => Self::parse(&bytes, path),
        };
        (Self { path, saved: settings.clone(), unwritten_since: None }, settings, message)
    }

    fn parse(bytes: &[u8], path: PathBuf) -> (Option<PathBuf>, Settings, Option<String>) {
        let value: serde_json::Value =
            serde_json::from_slice(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)).unwrap_or_default();
        match (value["version"].as_u64(), Settings::deserialize(&value).ok().filter(Settings::is_sensible)) {
            (Some(VERSION), Some(settings)) => (Some(path), settings, None),
            (Some(version), settings) if version > VERSION => {
                (None, settings.unwrap_or_default(), Some("The settings are from a newer Meshloupe. They are left as they are, and changes will not be kept.".into()))
            }
            _ => {
                let free = (1..).map(|number| path.with_extension(format!("damaged-{number}.json"))).find(|aside| aside.symlink_metadata().is_err());
                match free.filter(|aside| std::fs::rename(&path, aside).is_ok()) {
                    Some(aside) => (Some(path), Settings::default(), Some(format!("The settings file was damaged, and has been set aside as {}.", aside.display()))),
                    None => (None, Settings::default(), Some(format!("The settings in {} are damaged, so changes will not be kept.", path.display()))),
                }
            }
        }
    }

    /// Writes what has changed, over what another window may have saved meanwhile.
    pub fn save(&mut self, settings: &Settings) -> Result<(), String> {
        let Some(path) = self.path.clone().filter(|_| *settings != self.saved) else { return Ok(()) };
        // A failure is reported once, and what it left unwritten goes out with the next change.
        let before = std::mem::replace(&mut self.saved, settings.clone());
        let before = self.unwritten_since.get_or_insert(before);
        let (on_disk, theirs, _) = Self::open(Some(path.clone()));
        if on_disk.path.is_none() {
            return Ok(());
        }
        let write = || {
            let merged = settings.merged(before, if path.exists() { &theirs } else { before });
            let bytes =
                merged.and_then(|merged| serde_json::to_vec_pretty(&merged)).map_err(std::io::Error::from)?;
            path.parent().into_iter().try_for_each(std::fs::create_dir_all)?;
            write_atomically(&path, &bytes, true)
        };
        write().map_err(|error| format!("The settings were not saved: {error}."))?;
        self.unwritten_since = None;
        Ok(())
    }
}

impl Settings {
    /// `theirs`, with each setting and each own printer that differs between `before` and these.
    fn merged(&self, before: &Self, theirs: &Self) -> serde_json::Result<serde_json::Value> {
        let is_edited = |name: &str| {
            let [mine, old] =
                [self, before].map(|side| side.own_printers.iter().find(|printer| printer.name == name));
            mine != old
        };
        let kept = theirs.own_printers.iter().filter(|printer| !is_edited(&printer.name));
        let printers: Vec<_> =
            kept.chain(self.own_printers.iter().filter(|printer| is_edited(&printer.name))).collect();

        let [mine, before, merged] = [self, before, theirs].map(serde_json::to_value);
        let (mine, before, mut merged) = (mine?, before?, merged?);
        for (key, value) in
            mine.as_object().into_iter().flatten().filter(|(key, value)| before[key] != **value)
        {
            merged[key] = value.clone();
        }
        merged["own_printers"] = serde_json::to_value(printers)?;
        Ok(merged)
    }
}
