//! The system's events for some files. Their folders are watched, since a watch on a file ends
//! when another is renamed over it.

use super::WatchMode;
use super::stamp::{Identity, identity};
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher, WatcherKind};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub(super) struct Folders {
    /// `None` leaves it all to polling.
    watcher: Option<RecommendedWatcher>,
    watched: BTreeMap<PathBuf, Identity>,
}

impl Folders {
    pub fn new(mode: WatchMode, on_event: impl Fn(notify::Event) + Send + 'static) -> Self {
        let forward = move |event: notify::Result<notify::Event>| {
            if let Ok(event) = event {
                on_event(event);
            }
        };
        let config =
            Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ALL_ACCESS);
        let watcher = (mode == WatchMode::EventsAndPolling)
            .then(|| RecommendedWatcher::new(forward, config).ok())
            .flatten();
        Self {
            watcher,
            watched: BTreeMap::new(),
        }
    }

    pub fn reports_closes() -> bool {
        RecommendedWatcher::kind() == WatcherKind::Inotify
    }

    /// Watches just these, and catches up with those that have come or been replaced.
    pub fn follow(&mut self, folders: BTreeSet<&Path>) {
        let Some(watcher) = &mut self.watcher else {
            return;
        };
        let identified =
            |folder: &Path| Some((folder.to_owned(), identity(&folder.metadata().ok()?)));
        let wanted: BTreeMap<_, _> = folders.into_iter().filter_map(identified).collect();
        // A deleted folder's watch is gone, even if its successor gets the same identity.
        let alive = watcher.watched_paths().ok().map(|all| {
            all.into_iter()
                .map(|watched| watched.path)
                .collect::<BTreeSet<_>>()
        });
        self.watched.retain(|folder, known| {
            let is_current = wanted.get(folder) == Some(known)
                && alive.as_ref().is_none_or(|alive| alive.contains(folder));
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
pub(super) fn names_leading_to(file: &Path) -> impl Iterator<Item = PathBuf> {
    const MAX_LINKS: usize = 16;
    let in_real_folder = |path: &Path| {
        Some(
            dunce::canonicalize(path.parent()?)
                .ok()?
                .join(path.file_name()?),
        )
    };
    std::iter::successors(in_real_folder(file), move |name| {
        in_real_folder(&name.parent()?.join(name.read_link().ok()?))
    })
    .take(MAX_LINKS)
}
