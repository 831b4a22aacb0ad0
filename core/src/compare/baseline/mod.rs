//! Findings that the user has accepted, so that the gate (the exit status of `check`) fails only on what is new or
//! worse. A baseline that any released version wrote must stay readable, with nothing lost.

mod entry;

pub use entry::{AcceptedPlace, BaselineCheck};

use crate::base::{Error, Result, invalid, real_path};
use crate::check::Report;
use crate::io::{Format, decode_text};
use entry::Entry;
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const VERSION: u64 = 1;
const VERSION_KEY: &str = "meshloupe_baseline";

/// The accepted findings of many files, which are saved together in one JSON file.
pub struct Baseline {
    /// The folder of the baseline's file. The keys of `files` are paths from there.
    folder: PathBuf,
    files: BTreeMap<String, Entry>,
}

impl Baseline {
    /// Returns a baseline with nothing accepted, which is to be saved at `path`.
    pub fn new(path: &Path) -> Self {
        Self {
            folder: real_path(path).with_file_name(""),
            files: BTreeMap::new(),
        }
    }

    /// Reads a baseline. It fails if the file is no baseline, or is from a later release.
    pub fn read(path: &Path) -> Result<Self> {
        crate::io::require_regular_file(path)?;
        let broken = |error| invalid!("it is not a Meshloupe baseline, or is damaged: {error}");
        let mut stored: Value =
            serde_json::from_str(&decode_text(&std::fs::read(path)?)).map_err(broken)?;
        match stored.get(VERSION_KEY).and_then(Value::as_u64) {
            Some(VERSION) => Ok(Self {
                files: serde_json::from_value(stored["files"].take()).map_err(broken)?,
                ..Self::new(path)
            }),
            Some(_) => Err(Error::Refused(
                "this baseline is from a later Meshloupe".into(),
            )),
            None => Err(invalid!("it is not a Meshloupe baseline")),
        }
    }

    /// Returns how a file's findings stand against those that are accepted.
    pub fn check(&self, file: &Path, report: &Report) -> BaselineCheck {
        match self.entry_for(&self.key(file)) {
            Some((_, entry)) => entry.check(report),
            None => BaselineCheck::all_new(report),
        }
    }

    /// Accepts a file's findings, in place of its earlier ones. Those that the run did not look for
    /// stay.
    pub fn record(&mut self, file: &Path, report: &Report) {
        let key = self.key(file);
        let earlier = self.entry_for(&key);
        let entry = Entry::of(report, earlier.map(|(_, entry)| entry));
        // The earlier entry may be that of an export in another format, which this file replaces.
        if let Some((earlier_key, _)) = earlier
            && self.is_gone(earlier_key)
        {
            let earlier_key = earlier_key.clone();
            self.files.remove(&earlier_key);
        }
        if entry.places.is_empty() {
            self.files.remove(&key);
        } else {
            self.files.insert(key, entry);
        }
    }

    /// Returns the text to save. It is sorted, has a line for each place, and leaves out the files
    /// that are gone.
    pub fn to_text(&self) -> String {
        let entries: Vec<_> = self
            .files
            .iter()
            .filter(|(key, _)| self.is_entry_needed(key))
            .map(|(key, entry)| entry_text(key, entry))
            .collect();
        let entries = entries.join(",");
        format!("{{\"{VERSION_KEY}\": {VERSION}, \"files\": {{{entries}\n}}}}\n")
    }

    /// Returns the file's path from the baseline's folder, written alike on every system.
    fn key(&self, file: &Path) -> String {
        let file = real_path(file);
        let side_by_side = self.folder.iter().zip(&file);
        let common = side_by_side.take_while(|(a, b)| a == b).count();
        let up = self.folder.iter().skip(common).map(|_| "..".into());
        let down = file.iter().skip(common).map(|name| name.to_string_lossy());
        up.chain(down).collect::<Vec<_>>().join("/")
    }

    /// Returns a file's entry with its key. A file that has none takes the entry of one whose path differs only in the
    /// extension, which is taken for the same model in another format.
    fn entry_for(&self, key: &str) -> Option<(&String, &Entry)> {
        if let Some(exact) = self.files.get_key_value(key) {
            return Some(exact);
        }
        let stem = without_extension(key);
        let prefix = stem.to_string_lossy().into_owned();
        let mut alike = self
            .files
            .range(prefix.clone()..)
            .take_while(|(other, _)| other.starts_with(&prefix));
        alike.find(|(other, _)| without_extension(other) == stem)
    }

    /// Returns whether the entry's file is still there, or else an export in another format that
    /// has no entry yet.
    fn is_entry_needed(&self, key: &str) -> bool {
        if !self.is_gone(key) {
            return true;
        }
        let extensions = Format::all().flat_map(|format| format.extensions);
        let exports = extensions.map(|extension| Path::new(key).with_extension(extension));
        let mut export_keys = exports.map(|export| export.to_string_lossy().into_owned());
        export_keys.any(|export| !self.files.contains_key(&export) && !self.is_gone(&export))
    }

    /// Returns whether the file surely no longer exists. One that cannot be looked at, or a link
    /// that leads nowhere, is unreadable and not gone.
    fn is_gone(&self, key: &str) -> bool {
        use std::io::ErrorKind::{NotADirectory, NotFound};
        // A name that is not Unicode cannot be looked for.
        if key.contains(char::REPLACEMENT_CHARACTER) {
            return false;
        }
        let metadata = self.folder.join(key).symlink_metadata();
        metadata.is_err_and(|error| matches!(error.kind(), NotFound | NotADirectory))
    }
}

fn entry_text(key: &str, entry: &Entry) -> String {
    let lines: Vec<_> = entry
        .places
        .iter()
        .map(|place| format!("    {}", json(place)))
        .collect();
    format!(
        "\n  {}: {{\"bbox_mm\": {}, \"places\": [\n{}\n  ]}}",
        json(&key),
        json(&entry.bbox_mm),
        lines.join(",\n")
    )
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn without_extension(key: &str) -> PathBuf {
    Path::new(key).with_extension("")
}
