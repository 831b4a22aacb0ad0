//! The open file: following its saves, the revisions made to it, and what there is to show.

use super::analysis::Analysis;
use super::loader::Loader;
use super::{History, Preferences, Revisions, Sample, Snapshot};
use crate::support::{ByIdentity, JobMonitor, wording};
use meshloupe_core::base::{Progress, lock};
use meshloupe_core::edit::Recipe;
use meshloupe_core::project::{FileEvent, Follower, Loaded, Pipeline, Project, SetupOption};
use meshloupe_core::scene::Scene;
use meshloupe_core::watch::WatchMode;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum FileState {
    #[default]
    Reading,
    Current,
    Saving,
    /// A program is making its mesh.
    Building,
    /// The file on disk is not what is shown, for this reason.
    Unreadable(String),
    Missing,
}

/// What the follower keeps up to date, whether or not the window is drawing.
#[derive(Default)]
struct Disk {
    state: FileState,
    reading: Progress,
    history: History,
    /// Of the last save, so that reading it again does not count as another.
    modified: Option<SystemTime>,
    /// Whether the follower has yet to give its first result.
    is_rereading: bool,
    is_watching: bool,
    /// What the command line and `meshloupe.toml` said at the last reading.
    project: Arc<Pipeline>,
    /// What they ask for now, if that has changed and is not yet a revision.
    new_recipe: Option<Recipe>,
}

pub struct Document {
    pub name: String,
    /// `None` for a sample.
    pub path: Option<PathBuf>,
    project: Project,
    pub obeys_project: bool,
    revisions: Revisions,
    disk: Arc<Mutex<Disk>>,
    follower: Option<Follower>,
    loader: Arc<Loader>,
    analysis: Analysis,
    jobs: JobMonitor,
}

impl Document {
    fn new(name: String, preferences: Preferences, jobs: &JobMonitor) -> Self {
        let (project, recipe) = (
            preferences.project.clone(),
            preferences.project.recipe.clone(),
        );
        Self {
            name,
            path: None,
            project: Project::default(),
            obeys_project: true,
            loader: Arc::new(Loader::new(jobs, recipe.clone(), preferences)),
            revisions: Revisions::new(recipe),
            disk: Arc::new(Mutex::new(Disk {
                is_rereading: true,
                project,
                ..Disk::default()
            })),
            follower: None,
            analysis: Analysis::new(jobs),
            jobs: jobs.clone(),
        }
    }

    pub fn open(
        path: PathBuf,
        project: Project,
        mut preferences: Preferences,
        jobs: &JobMonitor,
    ) -> Self {
        // If the project is wrong, reading the file says so.
        preferences.project = project
            .setup(&path)
            .map(|setup| setup.pipeline.into())
            .unwrap_or_default();
        let mut document = Self::new(wording::file_name(&path), preferences, jobs);
        (document.path, document.project) = (Some(path), project);
        document.set_watching(true);
        document
    }

    pub fn of_sample(sample: &Sample, preferences: Preferences, jobs: &JobMonitor) -> Self {
        let document = Self::new(sample.name.into(), preferences, jobs);
        let loaded = |scene: Scene| {
            FileEvent::Loaded(Loaded {
                scene: scene.into(),
                pipeline: Pipeline::default(),
                took: Duration::ZERO,
            })
        };
        document.receiver()(sample.scene().map_or_else(FileEvent::Failed, loaded));
        document
    }

    fn receiver(&self) -> impl Fn(FileEvent<Loaded>) + Send + Sync + use<> {
        let (disk, loader) = (self.disk.clone(), Arc::downgrade(&self.loader));
        let (path, jobs, is_built) = (self.path.clone(), self.jobs.clone(), self.is_built());
        move |event| {
            let mut disk = lock(&disk);
            if !disk.is_watching && !disk.is_rereading {
                return;
            }
            let is_under_way = matches!(
                event,
                FileEvent::Listed | FileEvent::Reading(_) | FileEvent::Saving
            );
            let is_reread = !is_under_way && std::mem::take(&mut disk.is_rereading);
            disk.state = match event {
                FileEvent::Reading(_) if is_built => FileState::Building,
                FileEvent::Reading(progress) => return disk.reading = progress,
                FileEvent::Listed | FileEvent::Unbuilt(_) => return,
                FileEvent::Loaded(Loaded {
                    scene,
                    pipeline,
                    took,
                }) => {
                    let recipe = Some(pipeline.recipe.clone())
                        .filter(|recipe| *recipe != disk.project.recipe);
                    disk.new_recipe = recipe.clone().or(disk.new_recipe.take());
                    disk.project = pipeline.into();
                    let modified = path
                        .as_ref()
                        .and_then(|path| path.metadata().ok()?.modified().ok());
                    let is_same_save =
                        std::mem::replace(&mut disk.modified, modified) == modified && is_reread;
                    match disk.history.saves.last_mut().filter(|_| is_same_save) {
                        Some(last) => {
                            last.scene = ByIdentity(scene.clone());
                            last.kept.0 = None;
                        }
                        None => disk.history.add(ByIdentity(scene.clone()), took),
                    }
                    // Straight to the job, with no frame drawn in between. That wakes the window.
                    if let Some(loader) = loader.upgrade() {
                        loader.set_source(ByIdentity(scene), disk.project.clone(), recipe);
                    }
                    return disk.state = FileState::Current;
                }
                FileEvent::Failed(error) => FileState::Unreadable(error.to_string()),
                FileEvent::Missing | FileEvent::Removed => FileState::Missing,
                FileEvent::Saving => FileState::Saving,
            };
            drop(disk);
            jobs.wake();
        }
    }

    /// Reads the file again, watched or not.
    pub fn reload(&mut self) {
        let Some(path) = self.path.clone() else {
            return;
        };
        self.follower = None;
        lock(&self.disk).is_rereading = true;
        self.follower = Some(Follower::of_file(
            path,
            self.project.clone(),
            WatchMode::default(),
            self.receiver(),
        ));
    }

    pub fn set_tolerance(&mut self, mm: f64) {
        if let Some(option) = SetupOption::named("tolerance") {
            self.project.set(option, mm.to_string());
        }
        self.reload();
    }

    /// Whether a program makes its mesh.
    pub fn is_built(&self) -> bool {
        self.path
            .as_ref()
            .is_some_and(|path| lock(&self.disk).project.opener.builds(path))
    }

    /// Switching it on reads the file again.
    pub fn set_watching(&mut self, is_watching: bool) {
        lock(&self.disk).is_watching = is_watching && self.path.is_some();
        if is_watching {
            self.reload();
        }
    }

    pub fn is_watching(&self) -> bool {
        lock(&self.disk).is_watching
    }

    pub fn state(&self) -> FileState {
        lock(&self.disk).state.clone()
    }

    pub fn history(&self) -> History {
        lock(&self.disk).history.clone()
    }

    /// How much of the file has been read.
    pub fn reading_fraction(&self) -> f32 {
        lock(&self.disk).reading.state().1
    }

    pub fn revisions(&self) -> &Revisions {
        &self.revisions
    }

    /// The one way to change the model: a new revision, undo or redo.
    pub fn revise(&mut self, change: impl FnOnce(&mut Revisions)) {
        change(&mut self.revisions);
        self.loader.set_recipe(self.revisions.current().clone());
    }

    /// The best that there is to show now. It starts whatever would improve on that.
    pub fn snapshot(&mut self, preferences: &Preferences) -> Option<Snapshot> {
        let preferences = &{
            // Held until the loader has them, so that a save cannot come between.
            let mut disk = lock(&self.disk);
            if let Some(recipe) = disk.new_recipe.take() {
                self.revisions.push(recipe);
            }
            let own = Preferences {
                project: disk.project.clone(),
                obeys_project: self.obeys_project,
                ..preferences.clone()
            };
            self.loader.set_preferences(own.clone());
            own
        };
        let snapshot = self
            .loader
            .latest()
            .map(|first| self.analysis.poll_jobs(first, preferences));
        let mut disk = lock(&self.disk);
        if !disk.is_watching && !disk.is_rereading {
            self.follower = None;
        }
        disk.history.keep(snapshot.as_ref()?);
        snapshot
    }

    /// Why there is nothing to show, if preparing the model failed.
    pub fn failure(&self) -> Option<String> {
        self.loader.failure()
    }
}
