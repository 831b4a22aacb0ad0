//! The system's events for some files. Their folders are watched, since a watch on a file ends
//! when another is renamed over it.

use super::stamp::{Identity, identity};
use super::{Mode, Signal};
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher, WatcherKind};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

pub(super) struct Folders {
    /// `None` leaves it all to polling.
    watcher: Option<RecommendedWatcher>,
    watched: BTreeMap<PathBuf, Identity>,
    /// Every name that leads to one of the files.
    pub names: BTreeSet<PathBuf>,
}

impl Folders {
    pub fn new(mode: Mode, signals: Sender<Signal>) -> Self {
        let forward = move |event: notify::Result<notify::Event>| {
            _ = event.map(|event| signals.send(Signal::Files(event)))
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ALL_ACCESS);
        let watcher =
            (mode == Mode::EventsAndPolling).then(|| RecommendedWatcher::new(forward, config).ok()).flatten();
        Self { watcher, watched: BTreeMap::new(), names: BTreeSet::new() }
    }

    pub fn reports_closes() -> bool {
        RecommendedWatcher::kind() == WatcherKind::Inotify
    }

    /// Catches up with folders that have come or been replaced, and links that lead elsewhere now.
    pub fn follow(&mut self, files: &[PathBuf]) {
        self.names = files.iter().flat_map(|file| names_leading_to(file)).collect();
        let Some(watcher) = &mut self.watcher else { return };
        let folders = self.names.iter().filter_map(|name| name.parent());
        let wanted: BTreeMap<_, _> = folders
            .filter_map(|folder| Some((folder.to_owned(), identity(&folder.metadata().ok()?))))
            .collect();
        // A deleted folder's watch is gone, even if its successor gets the same identity.
        let alive = watcher.watched_paths().ok();
        self.watched.retain(|folder, known| {
            let is_current = wanted.get(folder) == Some(known)
                && alive.as_ref().is_none_or(|alive| alive.iter().any(|watched| watched.path == *folder));
            if !is_current {
                let _ = watcher.unwatch(folder);
            }
            is_current
        });
        for (folder, identity) in wanted {
            if !self.watched.contains_key(&folder)
                && watcher.watch(&folder, RecursiveMode::NonRecursive).is_ok()
            {
                self.watched.insert(folder, identity);
            }
        }
    }
}

/// The file's own name and that of each link on the way, in their real folders.
fn names_leading_to(file: &Path) -> impl Iterator<Item = PathBuf> {
    const MOST_LINKS: usize = 16;
    let in_real_folder = |path: &Path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    std::iter::successors(in_real_folder(file), move |name| {
        in_real_folder(&name.parent()?.join(name.read_link().ok()?))
    })
    .take(MOST_LINKS)
}
