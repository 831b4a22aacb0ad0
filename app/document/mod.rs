//! The open file: watching it, and the jobs that turn each save into something to show.

mod analysis;
mod history;

pub use analysis::Snapshot;
pub use history::{History, Save};

use crate::jobs::Background;
use crate::render::Style;
use crate::samples::Sample;
use crate::shared::Shared;
use crate::words;
use analysis::{Analysis, Loader};
use meshloupe_core::check::Criteria;
use meshloupe_core::watch::{Event, Mode, Watch};
use meshloupe_core::{Options, Progress};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum FileState {
    #[default]
    Reading,
    Current,
    Saving,
    /// The file on disk is not what is shown, for this reason.
    Unreadable(String),
    Missing,
}

/// What the watch's thread keeps up to date, whether or not the window is drawing.
#[derive(Default)]
struct Disk {
    state: FileState,
    history: History,
    /// Of the last save, so that reading it again does not count as another.
    modified: Option<std::time::SystemTime>,
}

pub struct Document {
    pub name: String,
    /// `None` for a sample.
    pub path: Option<PathBuf>,
    disk: Arc<Mutex<Disk>>,
    watch: Option<Watch>,
    loader: Arc<Loader>,
    analysis: Analysis,
    background: Background,
}

impl Document {
    fn new(
        name: String,
        options: Options,
        style: Style,
        criteria: Criteria,
        background: &Background,
    ) -> Self {
        let loader = Arc::new(Loader::new(background, options, style, criteria));
        Self {
            name,
            path: None,
            disk: Arc::default(),
            watch: None,
            loader,
            analysis: Analysis::new(background),
            background: background.clone(),
        }
    }

    pub fn open(
        path: PathBuf,
        options: Options,
        style: Style,
        criteria: Criteria,
        background: &Background,
    ) -> Self {
        let mut document = Self::new(words::file_name(&path), options, style, criteria, background);
        document.path = Some(path);
        document.set_watching(true);
        document
    }

    pub fn of_sample(sample: &Sample, style: Style, criteria: Criteria, background: &Background) -> Self {
        let document = Self::new(sample.name.into(), Options::default(), style, criteria, background);
        let event = sample.scene().map_or_else(Event::Failed, |scene| Event::Loaded {
            scene: scene.into(),
            took: Default::default(),
        });
        document.receiver()(event);
        document
    }

    fn receiver(&self) -> impl FnMut(Event) + Send + use<> {
        let (disk, loader, background) =
            (self.disk.clone(), Arc::downgrade(&self.loader), self.background.clone());
        let (path, mut is_first) = (self.path.clone(), true);
        move |event| {
            let mut disk = crate::jobs::lock(&disk);
            let state = match event {
                Event::Loaded { scene, took } => {
                    let modified = path.as_ref().and_then(|path| path.metadata().ok()?.modified().ok());
                    let is_reread = std::mem::replace(&mut disk.modified, modified) == modified && is_first;
                    match disk.history.saves.last_mut().filter(|_| is_reread) {
                        Some(last) => last.scene = Shared(scene.clone()),
                        None => disk.history.add(Shared(scene.clone()), took),
                    }
                    is_first = false;
                    // Straight to the job, with no frame drawn in between. That wakes the window.
                    loader.upgrade().inspect(|loader| loader.load(Shared(scene)));
                    disk.state = FileState::Current;
                    return;
                }
                Event::Failed(error) => FileState::Unreadable(error.to_string()),
                Event::Missing => FileState::Missing,
                Event::Saving => FileState::Saving,
            };
            disk.state = state;
            drop(disk);
            background.wake();
        }
    }

    /// Starting it reads the file again.
    pub fn set_watching(&mut self, is_watching: bool) {
        self.watch = self
            .path
            .clone()
            .filter(|_| is_watching)
            .map(|path| Watch::start(path, Mode::default(), self.receiver()));
    }

    pub fn is_watching(&self) -> bool {
        self.watch.is_some()
    }

    pub fn state(&self) -> FileState {
        crate::jobs::lock(&self.disk).state.clone()
    }

    pub fn history(&self) -> History {
        crate::jobs::lock(&self.disk).history.clone()
    }

    pub fn reading_progress(&self) -> Option<&Progress> {
        self.watch.as_ref().map(Watch::progress)
    }

    pub fn options(&self) -> Options {
        self.loader.options()
    }

    pub fn set_options(&self, options: Options) {
        self.loader.set_options(options);
    }

    /// The model and the files that it came from, which an export must not replace.
    pub fn sources(&self, snapshot: &Snapshot) -> Vec<PathBuf> {
        self.path.iter().chain(&snapshot.model.scene.sidecars).cloned().collect()
    }

    /// The best that there is to show now. It starts whatever would improve on that.
    pub fn snapshot(&mut self, style: Style, criteria: Criteria) -> Option<Snapshot> {
        Some(self.analysis.improve(self.loader.latest(style, criteria)?, style, criteria))
    }

    /// Why there is nothing to show, if preparing the model failed.
    pub fn failure(&self) -> Option<String> {
        self.loader.failure()
    }
}
