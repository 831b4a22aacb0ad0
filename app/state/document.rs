//! The open file: following its saves, the revisions made to it, and what there is to show.

use super::analysis::Analysis;
use super::disk::{Disk, DiskUpdater};
use super::loader::Loader;
use super::{FileState, History, Preferences, Revisions, Sample, Snapshot};
use crate::support::{JobMonitor, wording};
use meshloupe_core::base::lock;
use meshloupe_core::check::Intent;
use meshloupe_core::project::{FileEvent, Follower, Loaded, Pipeline, Project};
use meshloupe_core::watch::WatchMode;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub struct Document {
    pub name: String,
    /// The file's path, or `None` for a sample.
    pub path: Option<PathBuf>,
    /// The options of the command line and `meshloupe.toml`. It has nothing to do with a slicer's project.
    project: Project,
    /// Whether the project's printer, if it has one, is used in place of the user's.
    pub obeys_project: bool,
    /// What the window's switches say that the part must be, once the user has touched them.
    pub intent: Option<Intent>,
    revisions: Revisions,
    disk: Arc<Mutex<Disk>>,
    follower: Option<Follower>,
    loader: Arc<Loader>,
    /// The loader's last result, which stays on show if the next edit fails.
    last_loaded: Option<Snapshot>,
    analysis: Analysis,
    jobs: JobMonitor,
}

impl Document {
    fn new(name: String, preferences: Preferences, jobs: &JobMonitor) -> Self {
        let disk = Disk::new(preferences.project_pipeline.clone());
        let recipe = preferences.project_pipeline.recipe.clone();
        Self {
            name,
            path: None,
            project: Project::default(),
            obeys_project: true,
            intent: None,
            loader: Arc::new(Loader::new(jobs, recipe.clone(), preferences)),
            revisions: Revisions::new(recipe),
            disk: Arc::new(Mutex::new(disk)),
            follower: None,
            last_loaded: None,
            analysis: Analysis::new(jobs),
            jobs: jobs.clone(),
        }
    }

    /// Starts to read a file, and watches it for saves.
    pub fn open(
        path: PathBuf,
        project: Project,
        mut preferences: Preferences,
        jobs: &JobMonitor,
    ) -> Self {
        // An error in the project's options is ignored here, since reading the file reports it.
        preferences.project_pipeline = project
            .setup(&path)
            .map(|setup| setup.pipeline.into())
            .unwrap_or_default();
        let mut document = Self::new(wording::file_name(&path), preferences, jobs);
        document.path = Some(path);
        document.project = project;
        document.set_watching(true);
        document
    }

    pub fn of_sample(sample: &Sample, preferences: Preferences, jobs: &JobMonitor) -> Self {
        let document = Self::new(sample.name.into(), preferences, jobs);
        let event = match sample.scene() {
            Ok(scene) => FileEvent::Loaded(Loaded {
                scene: scene.into(),
                pipeline: Pipeline::default(),
                took: Duration::ZERO,
            }),
            Err(error) => FileEvent::Failed(error),
        };
        document.disk_updater().on_event(event);
        document
    }

    fn disk_updater(&self) -> DiskUpdater {
        DiskUpdater {
            disk: self.disk.clone(),
            loader: Arc::downgrade(&self.loader),
            path: self.path.clone(),
            is_built: self.is_built(),
            jobs: self.jobs.clone(),
        }
    }

    /// Reads the file again, watched or not.
    pub fn reload(&mut self) {
        let Some(path) = self.path.clone() else {
            return;
        };
        self.follower = None;
        lock(&self.disk).awaits_first_result = true;
        let updater = self.disk_updater();
        self.follower = Some(Follower::of_file(
            path,
            self.project.clone(),
            WatchMode::default(),
            move |event| updater.on_event(event),
        ));
    }

    /// Sets how far triangles may be from a STEP file's surfaces, and reads the file again.
    pub fn set_tolerance(&mut self, mm: f64) {
        self.project.set_tolerance(mm);
        self.reload();
    }

    /// Returns whether a program makes the file's mesh.
    pub fn is_built(&self) -> bool {
        self.path
            .as_ref()
            .is_some_and(|path| lock(&self.disk).pipeline.opener.builds(path))
    }

    /// Returns whether the command line gave a command that builds the file's mesh.
    pub fn has_own_build_command(&self) -> bool {
        self.project.command.is_some()
    }

    /// Switches watching on or off. Switching it on reads the file again.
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

    /// Returns the fraction of the file that has been read.
    pub fn reading_fraction(&self) -> f32 {
        lock(&self.disk).reading.state().1
    }

    pub fn revisions(&self) -> &Revisions {
        &self.revisions
    }

    /// Makes a new revision, or undoes or redoes one. This is the one way to change the model.
    pub fn revise(&mut self, change: impl FnOnce(&mut Revisions)) {
        change(&mut self.revisions);
        self.loader.set_recipe(self.revisions.current().clone());
    }

    /// Returns the best that there is to show now, and starts whatever would improve on that.
    pub fn snapshot(&mut self, preferences: &Preferences) -> Option<Snapshot> {
        let preferences = self.adopt_preferences(preferences);
        let snapshot = self
            .loaded()
            .map(|first| self.analysis.poll_jobs(first, &preferences));
        let mut disk = lock(&self.disk);
        if !disk.wants_events() {
            self.follower = None;
        }
        if let Some(snapshot) = &snapshot {
            disk.history.keep(snapshot);
        }
        snapshot
    }

    /// Returns the loader's latest result. An edit that has just failed is undone. One that fails only on a new save
    /// is kept, since the next save may suit it again.
    fn loaded(&mut self) -> Option<Snapshot> {
        if let Some(latest) = self.loader.latest() {
            self.last_loaded = Some(latest);
        } else if self.loader.failure().is_some() {
            let is_of_this_save = |last: &mut Snapshot| self.loader.is_loading(&last.source);
            self.last_loaded = self.last_loaded.take_if(is_of_this_save);
            if self.last_loaded.is_some() && self.revisions.can_undo() {
                self.revise(Revisions::undo);
            } else {
                self.last_loaded = None;
            }
        }
        self.last_loaded.clone()
    }

    /// Joins the user's preferences with this file's project, and gives the result to the loader too. If the project's
    /// recipe has changed, the new one becomes a revision.
    fn adopt_preferences(&mut self, preferences: &Preferences) -> Preferences {
        // The lock is held until the loader has the preferences, so that a save cannot come between.
        let mut disk = lock(&self.disk);
        if let Some(recipe) = disk.new_recipe.take() {
            self.revisions.push(recipe);
        }
        let for_this_file = Preferences {
            project_pipeline: disk.pipeline.clone(),
            obeys_project: self.obeys_project,
            own_intent: self.intent,
            ..preferences.clone()
        };
        self.loader.set_preferences(for_this_file.clone());
        for_this_file
    }

    /// Says why there is nothing to show, if preparing the model failed.
    pub fn failure(&self) -> Option<String> {
        self.loader.failure()
    }
}
