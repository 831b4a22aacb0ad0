//! What is known of the open file on the disk. A `Follower`, which reads the file again at each save, keeps this up to
//! date whether or not the window is drawing.

use super::History;
use super::loader::Loader;
use crate::support::{ByIdentity, JobMonitor};
use meshloupe_core::base::{Progress, lock};
use meshloupe_core::edit::Recipe;
use meshloupe_core::project::{FileEvent, Loaded, Pipeline};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::time::SystemTime;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum FileState {
    #[default]
    Reading,
    /// What was read last is what the file holds.
    Current,
    /// Another program is writing the file.
    Saving,
    /// A program is making the mesh from the file.
    Building,
    /// The file could not be read or built, for this reason. Any model that is shown is an earlier save's.
    Unreadable(String),
    Missing,
}

#[derive(Default)]
pub(super) struct Disk {
    pub state: FileState,
    /// The progress of the latest reading.
    pub reading: Progress,
    pub history: History,
    /// The file's date at the last save, so that reading it again does not count as another save.
    modified: Option<SystemTime>,
    /// Whether the follower has yet to give its first result.
    pub awaits_first_result: bool,
    pub is_watching: bool,
    /// What the command line and `meshloupe.toml` said at the last reading.
    pub pipeline: Arc<Pipeline>,
    /// The recipe of `pipeline`, if that has changed and has not yet been made a revision.
    pub new_recipe: Option<Recipe>,
}

impl Disk {
    pub fn new(pipeline: Arc<Pipeline>) -> Self {
        Self {
            awaits_first_result: true,
            pipeline,
            ..Self::default()
        }
    }

    /// Returns whether the follower's events are wanted. A file that is not watched is still read once.
    pub fn wants_events(&self) -> bool {
        self.is_watching || self.awaits_first_result
    }
}

/// Takes in the follower's events, on the follower's threads.
pub(super) struct DiskUpdater {
    pub disk: Arc<Mutex<Disk>>,
    /// The link is weak, so that closing the document stops the loader.
    pub loader: Weak<Loader>,
    pub path: Option<PathBuf>,
    /// Whether a program makes the file's mesh.
    pub is_built: bool,
    pub jobs: JobMonitor,
}

impl DiskUpdater {
    pub fn on_event(&self, event: FileEvent<Loaded>) {
        let mut disk = lock(&self.disk);
        if !disk.wants_events() {
            return;
        }
        let is_result = !matches!(
            event,
            FileEvent::Listed | FileEvent::Reading(_) | FileEvent::Saving
        );
        let is_first_result = is_result && disk.awaits_first_result;
        if is_result {
            disk.awaits_first_result = false;
        }
        disk.state = match event {
            FileEvent::Reading(_) if self.is_built => FileState::Building,
            FileEvent::Failed(error) => FileState::Unreadable(error.to_string()),
            FileEvent::Missing | FileEvent::Removed => FileState::Missing,
            FileEvent::Saving => FileState::Saving,
            // The remaining arms return early, since none of them has to wake the window.
            FileEvent::Reading(progress) => {
                disk.reading = progress;
                return;
            }
            FileEvent::Loaded(loaded) => {
                self.on_loaded(&mut disk, loaded, is_first_result);
                return;
            }
            FileEvent::Listed | FileEvent::Unbuilt(_) => return,
        };
        drop(disk);
        self.jobs.wake();
    }

    /// Records a scene that was read in the history, and hands it to the loader.
    fn on_loaded(&self, disk: &mut Disk, loaded: Loaded, is_first_result: bool) {
        let mut changed_recipe = None;
        if loaded.pipeline.recipe != disk.pipeline.recipe {
            changed_recipe = Some(loaded.pipeline.recipe.clone());
            disk.new_recipe.clone_from(&changed_recipe);
        }
        disk.pipeline = loaded.pipeline.into();

        // A new follower starts by reading the file, whether or not that has been saved meanwhile.
        let modified = self.modified();
        let is_same_save = is_first_result && modified == disk.modified;
        disk.modified = modified;
        let scene = ByIdentity(loaded.scene);
        match disk.history.saves.last_mut() {
            Some(last) if is_same_save => {
                last.scene = scene.clone();
                last.kept.0 = None;
            }
            _ => disk.history.add(scene.clone(), loaded.took),
        }

        // The scene goes straight to the loader, with no frame drawn in between. Its job wakes the window.
        if let Some(loader) = self.loader.upgrade() {
            loader.set_source(scene, disk.pipeline.clone(), changed_recipe);
        }
        disk.state = FileState::Current;
    }

    fn modified(&self) -> Option<SystemTime> {
        self.path.as_ref()?.metadata().ok()?.modified().ok()
    }
}
