//! Reading files again after each save.

use super::source::Needs;
use super::{Listing, Pipeline, Project, UnbuiltScripts};
use crate::base::{Error, Pool, Progress, Result, lock};

use crate::mesh::EdgeTable;
use crate::scene::{Integrity, Scene};
use crate::watch::{
    Debounce, GRACE, QUIET, Reply, Save, WatchEvent, WatchMode, Watcher, WatcherHandle,
};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

/// A read that the system refuses is tried again after this long, and then at doubling waits.
const FIRST_RETRY: Duration = Duration::from_millis(50);
const LONGEST_RETRY: Duration = Duration::from_secs(2);
/// A virus scanner or a sync client lets go within about this many tries, so they are not reported.
const SILENT_RETRIES: u32 = 3;
/// Each try for a sidecar reads the whole model, so those end.
const SIDECAR_RETRIES: u32 = 10;

/// A file as it was read.
pub struct Loaded {
    /// What it holds.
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
    /// What was made of the file at the start, and after each finished save.
    Loaded(T),
    /// The same, if it cannot be read.
    Failed(Error),
    /// It is not there, and is waited for. A folder with no mesh in it is missing too.
    Missing,
    /// It has left its folder, and is followed no more.
    Removed,
    /// The scripts that are listed and not followed are now these. The event's path is empty.
    Unbuilt(UnbuiltScripts),
}

/// Follows any number of files and folders, with one watcher and one bounded pool of jobs. It stops when dropped.
pub struct Follower {
    _watcher: Watcher,
}

type Digest<T> = Box<dyn Fn(Loaded, &Progress) -> Result<T> + Send + Sync>;
type OnEvent<T> = Box<dyn Fn(&Path, FileEvent<T>) + Send + Sync>;

struct Following<T> {
    roots: Vec<PathBuf>,
    lists_folders: bool,
    project: Project,
    digest: Digest<T>,
    /// Each file, with the integrity of the last scene reported for it.
    files: Mutex<BTreeMap<PathBuf, Option<Integrity>>>,
    /// The folders that were empty or unreadable at the last listing. Held while listing.
    troubled: Mutex<BTreeSet<PathBuf>>,
    /// As last reported.
    unbuilt: Mutex<UnbuiltScripts>,
    on_event: OnEvent<T>,
}

impl Follower {
    /// Follows what the paths mean, as [`Listing`] has it, through files that come and go.
    /// `digest` runs right after each read, on a few files at a time, so that only its results pile up.
    /// `on_event` is called on other threads, and must not keep them.
    pub fn of_paths<T: Send + 'static>(
        paths: Vec<PathBuf>,
        project: Project,
        mode: WatchMode,
        digest: impl Fn(Loaded, &Progress) -> Result<T> + Send + Sync + 'static,
        on_event: impl Fn(&Path, FileEvent<T>) + Send + Sync + 'static,
    ) -> Self {
        Self::start(
            Following::new(paths, true, project, Box::new(digest), Box::new(on_event)),
            mode,
        )
    }

    /// Follows one file.
    pub fn of_file(
        path: PathBuf,
        project: Project,
        mode: WatchMode,
        on_event: impl Fn(FileEvent<Loaded>) + Send + Sync + 'static,
    ) -> Self {
        let (digest, on_event) = (
            Box::new(|loaded, _: &Progress| Ok(loaded)),
            Box::new(move |_: &Path, event| on_event(event)),
        );
        Self::start(
            Following::new(vec![path], false, project, digest, on_event),
            mode,
        )
    }

    fn start<T: Send + 'static>(following: Arc<Following<T>>, mode: WatchMode) -> Self {
        let shared = following.clone();
        let watcher = Watcher::start(mode, move |watcher, event| {
            let (following, watcher) = (shared.clone(), watcher.clone());
            match event {
                WatchEvent::Saved(save) if following.lists_folders => {
                    Pool::spawn_backlog(move || following.read(save, &watcher))
                }
                WatchEvent::Saved(save) => Pool::spawn(move || following.read(save, &watcher)),
                WatchEvent::FoldersChanged => Pool::spawn(move || following.list(&watcher)),
                WatchEvent::Saving(path) => (following.on_event)(&path, FileEvent::Saving),
                WatchEvent::Missing(path) => (following.on_event)(&path, FileEvent::Missing),
            }
        });
        let handle = watcher.0.clone();
        if following.lists_folders {
            Pool::spawn(move || following.list(&handle));
        } else {
            following.list(&handle);
        }
        Self { _watcher: watcher }
    }
}

impl<T: Send + 'static> Following<T> {
    fn new(
        roots: Vec<PathBuf>,
        lists_folders: bool,
        project: Project,
        digest: Digest<T>,
        on_event: OnEvent<T>,
    ) -> Arc<Self> {
        Arc::new(Self {
            roots,
            lists_folders,
            project,
            digest,
            files: Mutex::default(),
            troubled: Mutex::default(),
            unbuilt: Mutex::default(),
            on_event,
        })
    }

    fn list(&self, watcher: &WatcherHandle) {
        let mut troubled = lock(&self.troubled);
        let as_files = || Listing {
            entries: self
                .roots
                .iter()
                .map(|root| (root.clone(), Ok(())))
                .collect(),
            ..Listing::default()
        };
        let Listing {
            entries,
            unbuilt,
            mut folders,
        } = if self.lists_folders {
            Listing::of(&self.roots, &self.project)
        } else {
            as_files()
        };
        let unbuilt_before = std::mem::replace(&mut *lock(&self.unbuilt), unbuilt.clone());
        if unbuilt != unbuilt_before {
            (self.on_event)(Path::new(""), FileEvent::Unbuilt(unbuilt));
        }
        // What is not there may come as a folder.
        folders.extend(
            self.roots
                .iter()
                .filter(|root| self.lists_folders && !root.exists())
                .cloned(),
        );
        let (mut found, was_troubled) = (BTreeSet::new(), std::mem::take(&mut *troubled));
        for (path, listed) in entries {
            let Err(error) = listed else {
                found.insert(path);
                continue;
            };
            if !was_troubled.contains(&path) {
                (self.on_event)(
                    &path,
                    if matches!(error, Error::NotAMesh(_)) {
                        FileEvent::Missing
                    } else {
                        FileEvent::Failed(error)
                    },
                );
            }
            troubled.insert(path);
        }
        for mended in was_troubled.difference(&troubled) {
            (self.on_event)(mended, FileEvent::Removed);
        }
        let mut files = lock(&self.files);
        for (path, _) in files.extract_if(.., |path, _| !found.contains(path)) {
            (self.on_event)(&path, FileEvent::Removed);
        }
        for path in &found {
            files.entry(path.clone()).or_insert_with(|| {
                (self.on_event)(path, FileEvent::Listed);
                None
            });
        }
        watcher.watch(found, folders);
    }

    fn load(&self, save: &Save, needs: &mut Needs) -> Result<(Integrity, T)> {
        let (start, pipeline) = (Instant::now(), self.project.setup(&save.path)?.pipeline);
        let before = lock(&self.files).get(&save.path).copied().flatten();
        let scene = unless_abandoned(
            pipeline.opener.attempt(&save.path, needs, &save.progress)?,
            before,
        )?;
        let integrity = scene.integrity;
        Ok((
            integrity,
            (self.digest)(
                Loaded {
                    scene: scene.into(),
                    pipeline,
                    took: start.elapsed(),
                },
                &save.progress,
            )?,
        ))
    }

    fn read(self: Arc<Self>, save: Save, watcher: &WatcherHandle) {
        if save.progress.is_cancelled() {
            return;
        }
        if save.repeats == 0 {
            (self.on_event)(&save.path, FileEvent::Reading(save.progress.clone()));
        }
        let (started_at, mut needs) = (SystemTime::now(), Needs::default());
        let read = Error::catching_panic(|| self.load(&save, &mut needs));
        let Needs {
            mut inputs,
            was_refused,
            is_built,
        } = needs;
        let are_saved_alone = is_built || inputs.is_empty();
        inputs.extend(self.project.config_of(&save.path));

        let is_refused = read.as_ref().is_err_and(Error::may_pass) || was_refused;
        // A build can be long, and an input that it has only now named was not watched meanwhile.
        let is_newer = |input: &PathBuf| {
            input
                .metadata()
                .and_then(|about| about.modified())
                .is_ok_and(|at| started_at < at && at <= SystemTime::now())
        };
        let is_outdated = is_built && save.repeats == 0 && inputs.iter().any(is_newer);
        let is_retried =
            is_outdated || (is_refused && (!was_refused || save.repeats < SIDECAR_RETRIES));
        let is_reported = !is_refused || save.repeats == SILENT_RETRIES;
        let rest = match &read {
            _ if is_refused => Debounce::default(),
            Ok((Integrity::Whole, _)) => Debounce::default(),
            Ok(_) => Debounce {
                if_closed: Duration::ZERO,
                otherwise: QUIET,
            },
            Err(_) => Debounce {
                if_closed: GRACE,
                otherwise: QUIET,
            },
        };
        let path = save.path.clone();
        let report = move || match read {
            _ if !is_reported => {}
            Ok((integrity, digested)) => {
                if let Some(last) = lock(&self.files).get_mut(&path) {
                    *last = Some(integrity);
                }
                (self.on_event)(&path, FileEvent::Loaded(digested));
            }
            Err(error) => (self.on_event)(&path, FileEvent::Failed(error)),
        };
        let repeat_after = is_retried.then(|| {
            FIRST_RETRY
                .saturating_mul(2_u32.saturating_pow(save.repeats))
                .min(LONGEST_RETRY)
        });
        watcher.reply(
            save,
            Reply {
                sidecars: inputs,
                are_saved_alone,
                rest,
                then: Box::new(report),
                repeat_after,
            },
        );
    }
}

/// A writer that dies between two records leaves a file that opens, with a note. That must not
/// replace a good model, unless its writer always saves like that or its surface is complete.
fn unless_abandoned(scene: Scene, before: Option<Integrity>) -> Result<Scene> {
    let is_newly_short = scene.integrity == Integrity::Short
        && before.is_some_and(|before| before != Integrity::Short);
    if is_newly_short
        && scene
            .geometries
            .iter()
            .any(|geometry| !EdgeTable::new(&geometry.mesh).is_closed())
    {
        return Err(Error::CutShort(
            "it stops after some of its triangles".into(),
        ));
    }
    Ok(scene)
}
