//! What the window knows: the settings, a folder's files, and the open file with its saves and revisions. There is no
//! egui here.
//!
//! A `document` follows the open file. Its `loader` turns each save into a first `snapshot`, and its
//! `analysis` improves on that. A `gallery` follows many files, and keeps only a summary of each.

mod analysis;
mod disk;
mod document;
mod edit_entry;
mod gallery;
mod history;
mod loader;
mod preferences;
mod revisions;
mod samples;
mod settings;
mod settings_store;
mod snapshot;
mod thumbnails;

pub use disk::FileState;
pub use document::Document;
pub use edit_entry::EditEntry;
pub use gallery::{Gallery, GalleryEntry};
pub use history::{History, KeptCheck, PastSave};
pub use preferences::Preferences;
pub use revisions::Revisions;
pub use samples::{SAMPLES, Sample};
pub use settings::{Settings, Theme};
pub use settings_store::{OpenedSettings, SettingsStore};
pub use snapshot::{ModelSpace, Snapshot};
pub use thumbnails::THUMBNAIL_SIZE;
