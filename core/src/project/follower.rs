//! Reading files again after each save.

use super::Listing;
use crate::base::{Error, Pool, Progress, Result, lock};
use crate::io::{Sidecars, read_file_with};
use crate::mesh::EdgeTable;
use crate::scene::{Integrity, Scene};
use crate::watch::{GRACE, QUIET, Reply, Rest, Save, WatchEvent, WatchMode, Watcher, WatcherHandle};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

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
    lists_folders: bool,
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
        mode: WatchMode,
        on_event: impl Fn(&Path, FileEvent) + Send + Sync + 'static,
    ) -> Self {
        Self::start(paths, true, mode, Box::new(on_event))
    }

    /// Follows one file.
    pub fn of_file(
        path: PathBuf,
        mode: WatchMode,
        on_event: impl Fn(FileEvent) + Send + Sync + 'static,
    ) -> Self {
        Self::start(vec![path], false, mode, Box::new(move |_, event| on_event(event)))
    }

    fn start(roots: Vec<PathBuf>, lists_folders: bool, mode: WatchMode, on_event: OnEvent) -> Self {
        let following = Arc::new(Following {
            roots,
            lists_folders,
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
            if self.lists_folders { Listing::of(&self.roots) } else { as_files() };
        // What is not there may come as a folder.
        folders.extend(self.roots.iter().filter(|root| self.lists_folders && !root.exists()).cloned());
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
        let (start, sidecars) = (Instant::now(), Sidecars::beside(&save.path));
        let before = lock(&self.files).get(&save.path).copied().flatten();
        let read = Error::catching_panic(|| {
            unless_abandoned(read_file_with(&save.path, &sidecars, &save.progress)?, before)
        });
        let took = start.elapsed();

        let is_refused = read.as_ref().is_err_and(Error::may_pass) || sidecars.was_any_refused();
        let is_retried = is_refused && (!sidecars.was_any_refused() || save.repeats < SIDECAR_RETRIES);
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
        watcher
            .reply(save, Reply { sidecars: sidecars.wanted(), rest, then: Box::new(report), repeat_after });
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
