//! What the window knows: the settings, a folder's files, and the open file with its saves and revisions. No egui here.

mod analysis;
mod document;
mod gallery;
mod history;
mod loader;
mod revisions;
mod samples;
mod settings;
mod settings_store;
mod snapshot;

pub use document::{Document, FileState};
pub use gallery::{Gallery, GalleryEntry, THUMBNAIL_SIZE};
pub use history::{History, KeptCheck, PastSave};
pub use revisions::Revisions;
pub use samples::{SAMPLES, Sample};
pub use settings::{Settings, Theme};
pub use settings_store::SettingsStore;
pub use snapshot::{Preferences, Snapshot};
