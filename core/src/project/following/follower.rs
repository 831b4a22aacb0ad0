//! Reading files again after each save.
//!
//! The watcher says when a save is finished, and a job on the pool then reads the file. The job does not
//! report its result. It hands that back to the watcher, which reports it only if the file stays unchanged
//! for as long as `read_policy` asks. So a half-written file never replaces a good model.

use super::read_policy::{ReadAttempt, refuse_abandoned, was_saved_since};
use super::{Listing, UnbuiltScripts};
use crate::base::{Error, Pool, Progress, Result, lock};
use crate::project::opener::Dependencies;
use crate::project::{Pipeline, Project};
use crate::scene::{Integrity, Scene};
use crate::watch::{Reply, Save, WatchEvent, WatchMode, Watcher, WatcherHandle};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

/// A file as it was read.
pub struct Loaded {
    /// What the file holds.
    pub scene: Arc<Scene>,
    /// The options that hold for it.
    pub pipeline: Pipeline,
    /// How long reading took.
    pub took: Duration,
}

/// What happened to a followed file.
pub enum FileEvent<T> {
    /// It is followed from now on.
    Listed,
    /// A save has begun. Another event follows when it ends.
    Saving,
    /// It is being read. The result may be dropped for a later save's.
    Reading(Progress),
    /// It was read, at the start or after a finished save, and this is the result.
    Loaded(T),
    /// It could not be read, at the start or after a finished save.
    Failed(Error),
    /// It is not there, and is waited for. A folder with no mesh in it is missing too.
    Missing,
    /// It has left its folder, and is followed no more.
    Removed,
    /// The list of scripts that were found but may not be built has changed to this. The event's path is empty.
    Unbuilt(UnbuiltScripts),
}

/// Follows any number of files and folders, with one watcher and one bounded pool of jobs. It stops when dropped.
pub struct Follower {
    _watcher: Watcher,
}

/// Turns a file that was read into what the caller keeps of it, such as a report.
type Digest<T> = Box<dyn Fn(Loaded, &Progress) -> Result<T> + Send + Sync>;
type OnEvent<T> = Box<dyn Fn(&Path, FileEvent<T>) + Send + Sync>;

/// The state that the watcher's thread and the jobs share.
struct Following<T> {
    roots: Vec<PathBuf>,
    /// Whether a root that is a folder means the files below it.
    lists_folders: bool,
    project: Project,
    digest: Digest<T>,
    /// The followed files, each with the integrity of the last scene reported for it.
    files: Mutex<BTreeMap<PathBuf, Option<Integrity>>>,
    /// The paths that had an error at the last listing, such as an empty or unreadable folder.
    /// The lock is held for a whole listing, so that two cannot overlap.
    failed_paths: Mutex<BTreeSet<PathBuf>>,
    /// The scripts that were last reported as not built.
    unbuilt: Mutex<UnbuiltScripts>,
    on_event: OnEvent<T>,
}

/// What is kept of a save that was read.
struct Digested<T> {
    value: T,
    integrity: Integrity,
}

impl Follower {
    /// Follows the files that a [`Listing`] of the paths has, as they come and go.
    ///
    /// `digest` runs right after each read, on a few files at a time, so that only its results pile up.
    /// `on_event` is called on other threads, and must return quickly.
    pub fn of_paths<T: Send + 'static>(
        paths: Vec<PathBuf>,
        project: Project,
        mode: WatchMode,
        digest: impl Fn(Loaded, &Progress) -> Result<T> + Send + Sync + 'static,
        on_event: impl Fn(&Path, FileEvent<T>) + Send + Sync + 'static,
    ) -> Self {
        let following = Following {
            lists_folders: true,
            ..Following::of_files(paths, project, Box::new(digest), Box::new(on_event))
        };
        Self::start(Arc::new(following), mode)
    }

    /// Follows one file.
    pub fn of_file(
        path: PathBuf,
        project: Project,
        mode: WatchMode,
        on_event: impl Fn(FileEvent<Loaded>) + Send + Sync + 'static,
    ) -> Self {
        let keep_all = Box::new(|loaded, _: &Progress| Ok(loaded));
        let on_event = Box::new(move |_: &Path, event| on_event(event));
        let following = Following::of_files(vec![path], project, keep_all, on_event);
        Self::start(Arc::new(following), mode)
    }

    fn start<T: Send + 'static>(following: Arc<Following<T>>, mode: WatchMode) -> Self {
        let for_watcher = following.clone();
        let watcher = Watcher::start(mode, move |handle, event| {
            for_watcher.clone().on_watch_event(handle.clone(), event);
        });
        let handle = watcher.handle();
        if following.lists_folders {
            // Listing a large folder takes too long for the caller's thread.
            Pool::spawn(move || following.relist(&handle));
        } else {
            following.relist(&handle);
        }
        Self { _watcher: watcher }
    }
}

impl<T: Send + 'static> Following<T> {
    fn of_files(
        roots: Vec<PathBuf>,
        project: Project,
        digest: Digest<T>,
        on_event: OnEvent<T>,
    ) -> Self {
        Self {
            roots,
            lists_folders: false,
            project,
            digest,
            files: Mutex::default(),
            failed_paths: Mutex::default(),
            unbuilt: Mutex::default(),
            on_event,
        }
    }

    fn emit(&self, path: &Path, event: FileEvent<T>) {
        (self.on_event)(path, event);
    }

    /// Runs on the watcher's thread, and so leaves all reading and listing to the pool.
    fn on_watch_event(self: Arc<Self>, watcher: WatcherHandle, event: WatchEvent) {
        match event {
            WatchEvent::Saved(save) if self.lists_folders => {
                Pool::spawn_backlog(move || self.read(save, &watcher));
            }
            WatchEvent::Saved(save) => Pool::spawn(move || self.read(save, &watcher)),
            WatchEvent::FoldersChanged => Pool::spawn(move || self.relist(&watcher)),
            WatchEvent::Saving(path) => self.emit(&path, FileEvent::Saving),
            WatchEvent::Missing(path) => self.emit(&path, FileEvent::Missing),
        }
    }

    /// Lists the roots, reports how that differs from the last listing, and tells the watcher what to watch.
    fn relist(&self, watcher: &WatcherHandle) {
        let mut failed_paths = lock(&self.failed_paths);
        let listing = if self.lists_folders {
            Listing::of(&self.roots, &self.project)
        } else {
            Listing::of_files(&self.roots)
        };
        self.report_unbuilt(listing.unbuilt);

        let mut folders = listing.folders;
        if self.lists_folders {
            // A root that is not there may still come as a folder.
            folders.extend(self.roots.iter().filter(|root| !root.exists()).cloned());
        }
        let found = self.report_failed_paths(listing.entries, &mut failed_paths);

        let mut files = lock(&self.files);
        for (path, _) in files.extract_if(.., |path, _| !found.contains(path)) {
            self.emit(&path, FileEvent::Removed);
        }
        for path in &found {
            if !files.contains_key(path) {
                self.emit(path, FileEvent::Listed);
                files.insert(path.clone(), None);
            }
        }
        watcher.watch(found, folders);
    }

    fn report_unbuilt(&self, unbuilt: UnbuiltScripts) {
        let before = std::mem::replace(&mut *lock(&self.unbuilt), unbuilt.clone());
        if unbuilt != before {
            self.emit(Path::new(""), FileEvent::Unbuilt(unbuilt));
        }
    }

    /// Reports the entries that newly fail and those that fail no more. Returns the files that were found.
    fn report_failed_paths(
        &self,
        entries: Vec<(PathBuf, Result<()>)>,
        failed_paths: &mut BTreeSet<PathBuf>,
    ) -> BTreeSet<PathBuf> {
        let failed_before = std::mem::take(failed_paths);
        let mut found = BTreeSet::new();
        for (path, listed) in entries {
            let Err(error) = listed else {
                found.insert(path);
                continue;
            };
            if !failed_before.contains(&path) {
                let event = match error {
                    Error::NotAMesh(_) => FileEvent::Missing,
                    error => FileEvent::Failed(error),
                };
                self.emit(&path, event);
            }
            failed_paths.insert(path);
        }
        for mended in failed_before.difference(failed_paths) {
            self.emit(mended, FileEvent::Removed);
        }
        found
    }

    /// Reads one save, and tells the watcher when to report the result and whether to ask again.
    fn read(self: Arc<Self>, save: Save, watcher: &WatcherHandle) {
        if save.progress.is_cancelled() {
            return;
        }
        let is_first_try = save.repeats == 0;
        if is_first_try {
            self.emit(&save.path, FileEvent::Reading(save.progress.clone()));
        }
        let started_at = SystemTime::now();
        let mut dependencies = Dependencies::default();
        let result = Error::catching_panic(|| self.load(&save, &mut dependencies));

        let mut inputs = dependencies.inputs;
        let are_saved_alone = dependencies.is_built || inputs.is_empty();
        inputs.extend(self.project.config_of(&save.path));
        // A build can be long, and an input that it has only now named was not watched meanwhile.
        let is_outdated = dependencies.is_built
            && is_first_try
            && inputs
                .iter()
                .any(|input| was_saved_since(input, started_at));
        let attempt = ReadAttempt {
            repeats: save.repeats,
            integrity: result.as_ref().ok().map(|digested| digested.integrity),
            is_model_refused: result.as_ref().is_err_and(Error::is_transient),
            is_sidecar_refused: dependencies.is_any_refused,
            is_outdated,
        };

        let path = save.path.clone();
        let repeat_after = attempt.retry_wait();
        if let Some(wait) = repeat_after {
            let why = if is_outdated {
                "an input changed"
            } else {
                "a read was refused"
            };
            log::debug!("{}: {why}, so it is read again in {wait:?}", path.display());
        }
        let reply = Reply {
            sidecars: inputs,
            are_saved_alone,
            debounce: attempt.debounce(),
            report: Box::new(move || {
                if attempt.is_reported() {
                    self.report(&path, result);
                }
            }),
            repeat_after,
        };
        watcher.reply(save, reply);
    }

    /// Opens the file and digests it. `dependencies` is filled in even if that fails.
    fn load(&self, save: &Save, dependencies: &mut Dependencies) -> Result<Digested<T>> {
        let start = Instant::now();
        let pipeline = self.project.setup(&save.path)?.pipeline;
        let integrity_before = lock(&self.files).get(&save.path).copied().flatten();
        let scene = pipeline
            .opener
            .open_noting(&save.path, dependencies, &save.progress)?;
        refuse_abandoned(&scene, integrity_before)?;
        let integrity = scene.integrity;
        let loaded = Loaded {
            scene: scene.into(),
            pipeline,
            took: start.elapsed(),
        };
        let value = (self.digest)(loaded, &save.progress)?;
        Ok(Digested { value, integrity })
    }

    fn report(&self, path: &Path, result: Result<Digested<T>>) {
        match result {
            Ok(Digested { value, integrity }) => {
                if let Some(last) = lock(&self.files).get_mut(path) {
                    *last = Some(integrity);
                }
                self.emit(path, FileEvent::Loaded(value));
            }
            Err(error) => self.emit(path, FileEvent::Failed(error)),
        }
    }
}
