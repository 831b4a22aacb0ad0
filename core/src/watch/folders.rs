//! The system's events for some files. Their folders are watched, since a watch on a file ends
//! when another is renamed over it.

use super::WatchMode;
use super::stamp::{Identity, identity};
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher, WatcherKind};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// A chain of links is followed through at most this many names, so that a circle of links ends.
const MAX_LINKS: usize = 16;

/// The folders whose events the system reports.
pub(super) struct Folders {
    /// Without the system's watcher, everything is left to polling.
    watcher: Option<RecommendedWatcher>,
    watched: BTreeMap<PathBuf, Identity>,
}

impl Folders {
    pub fn new(mode: WatchMode, on_event: impl Fn(notify::Event) + Send + 'static) -> Self {
        let watcher = match mode {
            WatchMode::EventsAndPolling => system_watcher(on_event),
            WatchMode::Polling => None,
        };
        Self {
            watcher,
            watched: BTreeMap::new(),
        }
    }

    /// Returns whether this system says when a writer closes a file.
    pub fn reports_closes() -> bool {
        RecommendedWatcher::kind() == WatcherKind::Inotify
    }

    /// Watches just these folders. A folder that has appeared or been replaced since the last call gets a new watch.
    pub fn follow(&mut self, folders: BTreeSet<&Path>) {
        let Some(watcher) = &mut self.watcher else {
            return;
        };
        let mut wanted = BTreeMap::new();
        for folder in folders {
            if let Ok(metadata) = folder.metadata() {
                wanted.insert(folder.to_owned(), identity(&metadata));
            }
        }
        // A deleted folder's watch is gone, even if its successor gets the same identity.
        let alive = live_watches(watcher);
        self.watched.retain(|folder, known| {
            let is_current = wanted.get(folder) == Some(known)
                && alive.as_ref().is_none_or(|alive| alive.contains(folder));
            if !is_current {
                let _ = watcher.unwatch(folder);
            }
            is_current
        });
        for (folder, identity) in wanted {
            if self.watched.contains_key(&folder) {
                continue;
            }
            match watcher.watch(&folder, RecursiveMode::NonRecursive) {
                Ok(()) => {
                    self.watched.insert(folder, identity);
                }
                Err(error) => log::debug!("{} is only polled: {error}", folder.display()),
            }
        }
    }
}

fn system_watcher(on_event: impl Fn(notify::Event) + Send + 'static) -> Option<RecommendedWatcher> {
    let config =
        Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ALL_ACCESS);
    let watcher = RecommendedWatcher::new(
        move |event: notify::Result<notify::Event>| {
            if let Ok(event) = event {
                on_event(event);
            }
        },
        config,
    );
    watcher
        .inspect_err(|error| {
            log::debug!("the system gives no events, so files are only polled: {error}")
        })
        .ok()
}

/// Returns the folders that the system is still watching, if it can tell.
fn live_watches(watcher: &RecommendedWatcher) -> Option<BTreeSet<PathBuf>> {
    let watches = watcher.watched_paths().ok()?;
    Some(watches.into_iter().map(|watch| watch.path).collect())
}

/// Returns `file` and, while that is a link, each name that it leads to. All are in their real folders,
/// as the system's events name them.
pub(super) fn names_leading_to(file: &Path) -> impl Iterator<Item = PathBuf> {
    std::iter::successors(in_real_folder(file), |name| link_target(name)).take(MAX_LINKS)
}

fn link_target(link: &Path) -> Option<PathBuf> {
    let folder = link.parent()?;
    in_real_folder(&folder.join(link.read_link().ok()?))
}

/// Resolves the links in a path, except in its last name.
fn in_real_folder(path: &Path) -> Option<PathBuf> {
    let folder = dunce::canonicalize(path.parent()?).ok()?;
    Some(folder.join(path.file_name()?))
}
