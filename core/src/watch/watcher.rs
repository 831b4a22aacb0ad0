//! The watcher's thread: it shares out the system's events, and polls.

use super::Reply;
use super::file::WatchedFile;
use super::folders::Folders;
use super::stamp::Stamp;
use crate::base::Progress;
use notify::EventKind;
use notify::event::ModifyKind;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

/// How often a few files are polled, and any file in the middle of a save.
const POLL: Duration = Duration::from_millis(200);
/// Many files are polled less often, so that the work a second stays the same.
const POLL_FOR_EACH: Duration = Duration::from_millis(20);
/// A burst of changes to folders is told once.
const FOLDER_SETTLE: Duration = Duration::from_millis(100);

/// How saves are noticed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WatchMode {
    /// By the system's events, and by polling too, since network drives send none.
    #[default]
    EventsAndPolling,
    /// By polling alone.
    Polling,
}

/// Paths are as they were given.
pub enum WatchEvent {
    /// The file at the start, and each finished save. Answer with [`WatcherHandle::reply`].
    Saved(Save),
    /// A save has begun. One of the others follows when it ends.
    Saving(PathBuf),
    Missing(PathBuf),
    /// Something came to, or left, one of the listed folders.
    FoldersChanged,
}

pub struct Save {
    pub path: PathBuf,
    /// How often this save was told before.
    pub repeats: u32,
    /// Cancelled when the file changes again.
    pub progress: Progress,
}

enum Message {
    System(notify::Event),
    Watch {
        files: BTreeSet<PathBuf>,
        folders: Vec<PathBuf>,
    },
    Reply(Save, Reply),
    Stop,
}

/// Watching ends when this is dropped.
pub struct Watcher(pub WatcherHandle);

#[derive(Clone)]
pub struct WatcherHandle(Sender<Message>);

impl Watcher {
    /// `on_event` is called on the watcher's thread, and must not keep it.
    pub fn start(
        mode: WatchMode,
        mut on_event: impl FnMut(&WatcherHandle, WatchEvent) + Send + 'static,
    ) -> Self {
        let (sender, inbox) = channel();
        let (handle, for_system) = (WatcherHandle(sender.clone()), sender.clone());
        std::thread::spawn(move || {
            let mut state = WatchState::new(Folders::new(mode, move |event| {
                _ = for_system.send(Message::System(event))
            }));
            while state.wait_for_events(&inbox).is_continue() {
                state.advance(|event| on_event(&handle, event));
            }
            state.files.values().for_each(WatchedFile::cancel);
        });
        Self(WatcherHandle(sender))
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.0.send(Message::Stop);
    }
}

impl WatcherHandle {
    /// Watches just these files for saves, and these folders for files that come and go.
    pub fn watch(&self, files: BTreeSet<PathBuf>, folders: Vec<PathBuf>) {
        let _ = self.0.send(Message::Watch { files, folders });
    }

    pub fn reply(&self, save: Save, reply: Reply) {
        let _ = self.0.send(Message::Reply(save, reply));
    }
}

struct WatchState {
    files: BTreeMap<PathBuf, WatchedFile>,
    /// The files that each name in an event concerns.
    by_name: FxHashMap<PathBuf, Vec<PathBuf>>,
    /// By their real paths.
    listed: BTreeMap<PathBuf, Option<Stamp>>,
    listing_due: Option<Instant>,
    folders: Folders,
    next_poll: Instant,
    has_started: bool,
}

impl WatchState {
    fn new(folders: Folders) -> Self {
        Self {
            files: BTreeMap::new(),
            by_name: FxHashMap::default(),
            listed: BTreeMap::new(),
            listing_due: None,
            folders,
            next_poll: Instant::now(),
            has_started: false,
        }
    }

    /// Sleeps until a message comes or something is due, then brings the files concerned up to date.
    fn wait_for_events(&mut self, inbox: &Receiver<Message>) -> ControlFlow<()> {
        let now = Instant::now();
        let changing = self
            .files
            .values()
            .any(WatchedFile::is_changing)
            .then_some(now + POLL);
        let dues = self
            .files
            .values()
            .filter_map(WatchedFile::due)
            .chain(changing)
            .chain(self.listing_due);
        let first = inbox
            .recv_timeout(
                dues.fold(self.next_poll, Instant::min)
                    .saturating_duration_since(now),
            )
            .ok();
        let is_timeout = first.is_none();
        // The files that were heard of, and whether the last word on each was that its save is finished.
        let mut heard: BTreeMap<PathBuf, bool> = BTreeMap::new();
        for message in first.into_iter().chain(inbox.try_iter()) {
            match message {
                Message::Stop => return ControlFlow::Break(()),
                Message::System(event) => self.on_system_event(&event, &mut heard),
                Message::Watch { files, folders } => self.watch(files, folders),
                Message::Reply(save, reply) => {
                    if let Some(file) = self.files.get_mut(&save.path) {
                        file.on_reply(&save, reply);
                    }
                }
            }
        }
        let now = Instant::now();
        let polls_all = now >= self.next_poll;
        for (path, file) in &mut self.files {
            let is_closed = heard.get(path);
            if polls_all
                || is_closed.is_some()
                || (is_timeout && file.is_changing())
                || file.due().is_some_and(|due| due <= now)
            {
                file.poll_stamps();
            }
            if is_closed == Some(&true) {
                file.mark_closed();
            }
        }
        if polls_all {
            self.poll_folders();
            self.next_poll =
                now + POLL.max(POLL_FOR_EACH * (self.files.len() + self.listed.len()) as u32);
        }
        ControlFlow::Continue(())
    }

    fn on_system_event(&mut self, event: &notify::Event, heard: &mut BTreeMap<PathBuf, bool>) {
        if event.need_rescan() {
            self.files
                .values_mut()
                .for_each(WatchedFile::forget_handles);
            self.next_poll = Instant::now();
        }
        let Some(name) = event.paths.last() else {
            return;
        };
        if matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        ) && name
            .ancestors()
            .take(2)
            .any(|folder| self.listed.contains_key(folder))
        {
            self.listing_due
                .get_or_insert(Instant::now() + FOLDER_SETTLE);
        }
        for path in self.by_name.get(name).into_iter().flatten() {
            let Some(file) = self.files.get_mut(path) else {
                continue;
            };
            let is_closed = heard.entry(path.clone()).or_default();
            *is_closed = file.on_event(event.kind, name).unwrap_or(*is_closed);
        }
    }

    fn watch(&mut self, paths: BTreeSet<PathBuf>, folders: Vec<PathBuf>) {
        for (_, file) in self.files.extract_if(.., |path, _| !paths.contains(path)) {
            file.cancel();
        }
        for path in paths {
            self.files
                .entry(path)
                .or_insert_with_key(|path| WatchedFile::new(path, self.has_started));
        }
        let stamped = |folder: PathBuf| {
            let folder = dunce::canonicalize(&folder).unwrap_or(folder);
            let stamp = Stamp::of(&folder);
            (folder, stamp)
        };
        let listed: BTreeMap<_, _> = folders.into_iter().map(stamped).collect();
        // A file may have come between the listing and the start of a new folder's events.
        if listed
            .keys()
            .any(|folder| !self.listed.contains_key(folder))
        {
            self.listing_due = Some(Instant::now() + FOLDER_SETTLE);
        }
        self.listed = listed;
        self.has_started = true;
        self.follow_names();
    }

    fn poll_folders(&mut self) {
        for (folder, known) in &mut self.listed {
            let stamp = Stamp::of(folder);
            if std::mem::replace(known, stamp) != stamp {
                self.listing_due.get_or_insert_with(Instant::now);
            }
        }
    }

    fn follow_names(&mut self) {
        self.by_name.clear();
        for (path, file) in &mut self.files {
            file.has_moved = false;
            for name in file.names() {
                self.by_name
                    .entry(name.clone())
                    .or_default()
                    .push(path.clone());
            }
        }
        let parents = self.by_name.keys().filter_map(|name| name.parent());
        self.folders.follow(
            parents
                .chain(self.listed.keys().map(PathBuf::as_path))
                .collect(),
        );
    }

    fn advance(&mut self, mut emit: impl FnMut(WatchEvent)) {
        // Folders are followed before a save is read, so that no later write goes unheard.
        if self.files.values().any(|file| file.has_moved) {
            self.follow_names();
        }
        self.files
            .iter_mut()
            .filter_map(|(path, file)| file.advance(path))
            .for_each(&mut emit);
        if self.files.values().any(|file| file.has_moved) {
            self.follow_names();
        }
        if self
            .listing_due
            .take_if(|due| *due <= Instant::now())
            .is_some()
        {
            emit(WatchEvent::FoldersChanged);
        }
    }
}
