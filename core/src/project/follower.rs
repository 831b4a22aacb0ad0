//! Reading files again after each save.

use super::source::Opened;
use super::{Listing, Opener};
use crate::base::{Error, Pool, Progress, Result, lock};

use crate::mesh::EdgeTable;
use crate::scene::{Integrity, Scene};
use crate::watch::{GRACE, QUIET, Reply, Rest, Save, WatchEvent, WatchMode, Watcher, WatcherHandle};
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

/// What happened to a followed file.
pub enum FileEvent {
    /// A save has begun. Another event follows when it ends.
    Saving,
    /// It is being read. The result may be dropped for a later save's.
    Reading(Progress),
    /// The file at the start, and after each finished save.
    Loaded {
        /// What it holds.
        scene: Arc<Scene>,
        /// How long reading took.
        took: Duration,
    },
    /// The same, if it cannot be read.
    Failed(Error),
    /// It is not there, and is waited for. A folder with no mesh in it is missing too.
    Missing,
    /// It has left its folder, and is followed no more.
    Removed,
}

/// Follows any number of files and folders, with one watcher and the [`Pool`]. It stops when dropped.
pub struct Follower {
    _watcher: Watcher,
}

type OnEvent = Box<dyn Fn(&Path, FileEvent) + Send + Sync>;

struct Following {
    roots: Vec<PathBuf>,
    /// What a folder means besides the usual formats. `None` if the roots are all files.
    also: Option<Vec<String>>,
    opener: Opener,
    /// Each file, with the integrity of the last scene reported for it.
    files: Mutex<BTreeMap<PathBuf, Option<Integrity>>>,
    /// The folders that were empty or unreadable at the last listing. Held while listing.
    troubled: Mutex<BTreeSet<PathBuf>>,
    on_event: OnEvent,
}

impl Follower {
    /// Follows what the paths mean, as [`Listing`] has it, through files that come and go.
    /// `on_event` is called on other threads, and must not keep them.
    pub fn of_paths(
        paths: Vec<PathBuf>,
        also: Vec<String>,
        opener: Opener,
        mode: WatchMode,
        on_event: impl Fn(&Path, FileEvent) + Send + Sync + 'static,
    ) -> Self {
        Self::start(paths, Some(also), opener, mode, Box::new(on_event))
    }

    /// Follows one file.
    pub fn of_file(
        path: PathBuf,
        opener: Opener,
        mode: WatchMode,
        on_event: impl Fn(FileEvent) + Send + Sync + 'static,
    ) -> Self {
        Self::start(vec![path], None, opener, mode, Box::new(move |_, event| on_event(event)))
    }

    fn start(
        roots: Vec<PathBuf>,
        also: Option<Vec<String>>,
        opener: Opener,
        mode: WatchMode,
        on_event: OnEvent,
    ) -> Self {
        let following = Arc::new(Following {
            roots,
            also,
            opener,
            files: Mutex::default(),
            troubled: Mutex::default(),
            on_event,
        });
        let shared = following.clone();
        let watcher = Watcher::start(mode, move |watcher, event| {
            let (following, watcher) = (shared.clone(), watcher.clone());
            match event {
                WatchEvent::Saved(save) => Pool::spawn(move || following.read(save, &watcher)),
                WatchEvent::FoldersChanged => Pool::spawn(move || following.list(&watcher)),
                WatchEvent::Saving(path) => (following.on_event)(&path, FileEvent::Saving),
                WatchEvent::Missing(path) => (following.on_event)(&path, FileEvent::Missing),
            }
        });
        following.list(&watcher.0);
        Self { _watcher: watcher }
    }
}

impl Following {
    fn list(&self, watcher: &WatcherHandle) {
        let mut troubled = lock(&self.troubled);
        let as_files = || Listing {
            entries: self.roots.iter().map(|root| (root.clone(), Ok(()))).collect(),
            folders: Vec::new(),
        };
        let Listing { entries, mut folders } =
            self.also.as_ref().map_or_else(as_files, |also| Listing::of(&self.roots, also));
        // What is not there may come as a folder.
        folders.extend(self.roots.iter().filter(|root| self.also.is_some() && !root.exists()).cloned());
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
        let mut files = lock(&self.files);
        for (path, _) in files.extract_if(.., |path, _| !found.contains(path)) {
            (self.on_event)(&path, FileEvent::Removed);
        }
        for path in &found {
            files.entry(path.clone()).or_default();
        }
        watcher.watch(found, folders);
    }

    fn read(self: Arc<Self>, save: Save, watcher: &WatcherHandle) {
        if save.repeats == 0 {
            (self.on_event)(&save.path, FileEvent::Reading(save.progress.clone()));
        }
        let (start, started_at) = (Instant::now(), SystemTime::now());
        let before = lock(&self.files).get(&save.path).copied().flatten();
        let Opened { scene, inputs, was_refused } =
            Error::catching_panic(|| Ok(self.opener.attempt(&save.path, &save.progress)))
                .unwrap_or_else(|error| Opened { scene: Err(error), inputs: Vec::new(), was_refused: false });
        let read = scene.and_then(|scene| unless_abandoned(scene, before));
        let (took, is_built) = (start.elapsed(), self.opener.builds(&save.path));

        let is_refused = read.as_ref().is_err_and(Error::may_pass) || was_refused;
        // A build can be long, and an input that it has only now named was not watched meanwhile.
        let is_newer = |input: &PathBuf| {
            input
                .metadata()
                .and_then(|about| about.modified())
                .is_ok_and(|at| started_at < at && at <= SystemTime::now())
        };
        let is_outdated = is_built && save.repeats == 0 && inputs.iter().any(is_newer);
        let is_retried = is_outdated || (is_refused && (!was_refused || save.repeats < SIDECAR_RETRIES));
        let is_reported = !is_refused || save.repeats == SILENT_RETRIES;
        let rest = match &read {
            _ if is_refused => Rest::default(),
            Ok(scene) if scene.integrity == Integrity::Whole => Rest::default(),
            Ok(_) => Rest { if_closed: Duration::ZERO, otherwise: QUIET },
            Err(_) => Rest { if_closed: GRACE, otherwise: QUIET },
        };
        let path = save.path.clone();
        let report = move || match read {
            _ if !is_reported => {}
            Ok(scene) => {
                if let Some(last) = lock(&self.files).get_mut(&path) {
                    *last = Some(scene.integrity);
                }
                (self.on_event)(&path, FileEvent::Loaded { scene: scene.into(), took });
            }
            Err(error) => (self.on_event)(&path, FileEvent::Failed(error)),
        };
        let repeat_after = is_retried
            .then(|| FIRST_RETRY.saturating_mul(2_u32.saturating_pow(save.repeats)).min(LONGEST_RETRY));
        watcher.reply(
            save,
            Reply { sidecars: inputs, are_saved_alone: is_built, rest, then: Box::new(report), repeat_after },
        );
    }
}

/// A writer that dies between two records leaves a file that opens, with a note. That must not
/// replace a good model, unless its writer always saves like that or its surface is complete.
fn unless_abandoned(scene: Scene, before: Option<Integrity>) -> Result<Scene> {
    let is_newly_short =
        scene.integrity == Integrity::Short && before.is_some_and(|before| before != Integrity::Short);
    if is_newly_short && scene.bodies.iter().any(|body| !EdgeTable::new(&body.mesh).is_closed()) {
        return Err(Error::CutShort("it stops after some of its triangles".into()));
    }
    Ok(scene)
}
