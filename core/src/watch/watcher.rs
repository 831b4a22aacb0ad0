//! The watcher's thread: it hands the system's events to the files that they concern, and polls.

use super::Reply;
use super::file::{Hint, WatchedFile};
use super::folders::Folders;
use super::stamp::Stamp;
use crate::base::Progress;
use notify::EventKind;
use notify::event::ModifyKind;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

/// A few files are polled this often, and so is any file in the middle of a save.
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(200);
/// With many files the interval is this long for each, so that the work per second stays the same.
const POLL_INTERVAL_PER_PATH: Duration = Duration::from_millis(20);
/// Changes to folders are gathered for this long, so that a burst of them is told once.
const FOLDER_SETTLE: Duration = Duration::from_millis(100);

/// How saves are noticed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WatchMode {
    /// The system's events are used, and polling too, since network drives send none.
    #[default]
    EventsAndPolling,
    /// Only polling is used.
    Polling,
}

/// What the watcher has noticed. Its paths are as they were given.
pub enum WatchEvent {
    /// The file is there at the start, or a save has finished. Answer with [`WatcherHandle::reply`].
    Saved(Save),
    /// A save has begun. `Saved` or `Missing` follows when it ends.
    Saving(PathBuf),
    /// The file is not there.
    Missing(PathBuf),
    /// Something came to, or left, one of the listed folders.
    FoldersChanged,
}

/// A finished save, which is to be read.
pub struct Save {
    pub path: PathBuf,
    /// How many times this save was announced before, which happens when a reply asks for a repeat.
    pub repeats: u32,
    /// It is cancelled when the file changes again.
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

/// The watcher's thread. Watching ends when this is dropped.
pub struct Watcher {
    handle: WatcherHandle,
}

/// The way for any thread to talk to a [`Watcher`].
#[derive(Clone)]
pub struct WatcherHandle(Sender<Message>);

impl Watcher {
    /// Starts the thread. `on_event` is called on that thread, and must return quickly.
    pub fn start(
        mode: WatchMode,
        mut on_event: impl FnMut(&WatcherHandle, WatchEvent) + Send + 'static,
    ) -> Self {
        let (sender, inbox) = channel();
        let handle = WatcherHandle(sender);
        let for_thread = handle.clone();
        let for_system = handle.clone();
        std::thread::spawn(move || {
            let folders = Folders::new(mode, move |event| for_system.send(Message::System(event)));
            let mut state = WatchState::new(folders);
            while state.wait_for_events(&inbox).is_continue() {
                state.advance(|event| on_event(&for_thread, event));
            }
            for file in state.files.values() {
                file.cancel();
            }
        });
        Self { handle }
    }

    pub fn handle(&self) -> WatcherHandle {
        self.handle.clone()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.handle.send(Message::Stop);
    }
}

impl WatcherHandle {
    /// Watches just these files for saves, and these folders for files that come and go.
    pub fn watch(&self, files: BTreeSet<PathBuf>, folders: Vec<PathBuf>) {
        self.send(Message::Watch { files, folders });
    }

    /// Answers a [`WatchEvent::Saved`], once the file has been read.
    pub fn reply(&self, save: Save, reply: Reply) {
        self.send(Message::Reply(save, reply));
    }

    fn send(&self, message: Message) {
        // A watcher that has stopped has no use for the message.
        let _ = self.0.send(message);
    }
}

/// The files that one batch of events concerned, each with the last hint that those gave.
type Hints = BTreeMap<PathBuf, Hint>;

/// Everything that the watcher's thread knows.
struct WatchState {
    /// The watched files, by their paths as they were given.
    files: BTreeMap<PathBuf, WatchedFile>,
    /// The files that each name in an event concerns.
    by_name: FxHashMap<PathBuf, Vec<PathBuf>>,
    /// The folders in which files may come and go, by their real paths.
    listed: BTreeMap<PathBuf, Option<Stamp>>,
    /// When to say that those folders have changed.
    listing_due: Option<Instant>,
    folders: Folders,
    next_poll: Instant,
    /// Whether the first files have been given. Any later one has just come, and may be half written.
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
        let first = inbox.recv_timeout(self.time_until_due()).ok();
        let is_timeout = first.is_none();
        let mut hints = Hints::new();
        for message in first.into_iter().chain(inbox.try_iter()) {
            match message {
                Message::Stop => return ControlFlow::Break(()),
                Message::System(event) => self.on_system_event(&event, &mut hints),
                Message::Watch { files, folders } => self.watch(files, folders),
                Message::Reply(save, reply) => {
                    if let Some(file) = self.files.get_mut(&save.path) {
                        file.on_reply(&save, reply);
                    }
                }
            }
        }
        self.poll(&hints, is_timeout);
        ControlFlow::Continue(())
    }

    /// Returns how long the thread may sleep if no message comes.
    fn time_until_due(&self) -> Duration {
        let now = Instant::now();
        let mut earliest = self.next_poll;
        if self.files.values().any(WatchedFile::is_changing) {
            earliest = earliest.min(now + MIN_POLL_INTERVAL);
        }
        let file_dues = self.files.values().filter_map(WatchedFile::due);
        for due in file_dues.chain(self.listing_due) {
            earliest = earliest.min(due);
        }
        earliest.saturating_duration_since(now)
    }

    /// Refreshes the stamps of the files that need it, or of everything if a full poll is due.
    fn poll(&mut self, hints: &Hints, is_timeout: bool) {
        let now = Instant::now();
        let polls_all = now >= self.next_poll;
        for (path, file) in &mut self.files {
            let hint = hints.get(path);
            let needs_poll = polls_all
                || hint.is_some()
                || (is_timeout && file.is_changing())
                || file.due().is_some_and(|due| due <= now);
            if needs_poll {
                file.poll_stamps();
            }
            if hint == Some(&Hint::Finished) {
                file.mark_closed();
            }
        }
        if polls_all {
            self.poll_folders();
            let path_count = (self.files.len() + self.listed.len()) as u32;
            self.next_poll = now + MIN_POLL_INTERVAL.max(POLL_INTERVAL_PER_PATH * path_count);
        }
    }

    fn on_system_event(&mut self, event: &notify::Event, hints: &mut Hints) {
        if event.need_rescan() {
            log::debug!("the system lost events, so every file is polled");
            for file in self.files.values_mut() {
                file.forget_handles();
            }
            self.next_poll = Instant::now();
        }
        // A rename's new name comes last.
        let Some(name) = event.paths.last() else {
            return;
        };
        if self.changes_listing(event.kind, name) {
            self.listing_due
                .get_or_insert(Instant::now() + FOLDER_SETTLE);
        }
        for path in self.by_name.get(name).into_iter().flatten() {
            let Some(file) = self.files.get_mut(path) else {
                continue;
            };
            let last_hint = hints.entry(path.clone()).or_insert(Hint::Unfinished);
            if let Some(hint) = file.on_event(event.kind, name) {
                *last_hint = hint;
            }
        }
    }

    /// Returns whether an event makes, removes or renames a listed folder, or something in one.
    fn changes_listing(&self, kind: EventKind, name: &Path) -> bool {
        let comes_or_goes = matches!(
            kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        let is_listed = |folder: &Path| self.listed.contains_key(folder);
        comes_or_goes && (is_listed(name) || name.parent().is_some_and(is_listed))
    }

    /// Replaces the files and folders that are watched. A file that stays keeps its state.
    fn watch(&mut self, paths: BTreeSet<PathBuf>, folders: Vec<PathBuf>) {
        for (_, file) in self.files.extract_if(.., |path, _| !paths.contains(path)) {
            file.cancel();
        }
        for path in paths {
            self.files
                .entry(path)
                .or_insert_with_key(|path| WatchedFile::new(path, self.has_started));
        }
        let mut listed = BTreeMap::new();
        for folder in folders {
            let folder = dunce::canonicalize(&folder).unwrap_or(folder);
            let stamp = Stamp::of(&folder);
            listed.insert(folder, stamp);
        }
        let has_new_folder = listed
            .keys()
            .any(|folder| !self.listed.contains_key(folder));
        if has_new_folder {
            // A file may have come between the listing and the start of the new folder's events.
            self.listing_due = Some(Instant::now() + FOLDER_SETTLE);
        }
        self.listed = listed;
        self.has_started = true;
        self.follow_names();
    }

    fn poll_folders(&mut self) {
        for (folder, known) in &mut self.listed {
            let stamp = Stamp::of(folder);
            if stamp != *known {
                *known = stamp;
                self.listing_due.get_or_insert_with(Instant::now);
            }
        }
    }

    /// Indexes the files by their names, and asks the system for the events of the folders that those are in.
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
        let listed = self.listed.keys().map(PathBuf::as_path);
        self.folders.follow(parents.chain(listed).collect());
    }

    fn follow_names_if_moved(&mut self) {
        if self.files.values().any(|file| file.has_moved) {
            self.follow_names();
        }
    }

    /// Takes every step that is due, and emits the events that result.
    fn advance(&mut self, mut emit: impl FnMut(WatchEvent)) {
        // Folders are followed before a save is read, so that no later write goes unheard.
        self.follow_names_if_moved();
        for (path, file) in &mut self.files {
            if let Some(event) = file.advance(path) {
                emit(event);
            }
        }
        // A step may have given a file new sidecars.
        self.follow_names_if_moved();
        if self.listing_due.is_some_and(|due| due <= Instant::now()) {
            self.listing_due = None;
            emit(WatchEvent::FoldersChanged);
        }
    }
}
