//! One watched file, the *model*, with its *sidecars*, which are the further files that it needs, such as textures and
//! includes. This decides when a save has begun, and when it is over.
//!
//! A write, or a [`Stamp`] that differs, begins a change. The change then goes through three phases:
//!
//! 1. *Settling*: it waits a moment for the rest of the save, and then emits [`WatchEvent::Saved`].
//! 2. *Being read*: it waits for the reader's [`Reply`].
//! 3. *Debouncing*: it waits for as long as the reply asks, and then lets the reader report its result.
//!
//! A further write in any phase cancels the change and begins a new one. No phase ends while a writer is
//! known to have one of the files open.

use super::folders::{Folders, names_leading_to};
use super::stamp::{Identity, Stamp};
use super::{Save, WatchEvent};
use crate::base::Progress;
use notify::EventKind;
use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A change settles for this long, which lets the events of one save arrive together.
const SETTLE: Duration = Duration::from_millis(4);
/// A model with sidecars settles for longer, since its writer goes on to the next file after closing one.
const SETTLE_WITH_SIDECARS: Duration = Duration::from_millis(30);
/// On Windows a writer cannot open a file for itself, or rename onto it, while we read it. So we keep off
/// until its steps have paused for this long.
const SETTLE_WHERE_READS_LOCK: Duration = Duration::from_millis(150);
/// A changed sidecar, a deletion or an unreadable file is often only the first step of a save. The next
/// step is waited for this long.
pub const GRACE: Duration = Duration::from_millis(400);
/// A file that cannot prove itself whole must stay unchanged for this long, if no close was reported.
pub const QUIET: Duration = Duration::from_secs(2);

/// What the reader of a save tells the watcher. It is dropped if the file changes meanwhile.
pub struct Reply {
    /// The further files whose saves count as this one's from now on.
    pub sidecars: Vec<PathBuf>,
    /// Whether the sidecars are edited one at a time, as a script's includes are. A save of one is then complete, and
    /// no save of the model is waited for.
    pub are_saved_alone: bool,
    pub debounce: Debounce,
    /// This is called on the watcher's thread once the debounce is over.
    pub report: Box<dyn FnOnce() + Send>,
    /// The wait after which the reader wants to be told of the same save again.
    pub repeat_after: Option<Duration>,
}

/// How long a file must stay unchanged before the result of reading it is reported.
#[derive(Clone, Copy)]
pub struct Debounce {
    /// The wait if the system has said that the save is finished.
    pub if_closed: Duration,
    /// The wait if it has not.
    pub otherwise: Duration,
}

impl Debounce {
    /// The file is believed at once.
    pub const NONE: Self = Self {
        if_closed: Duration::ZERO,
        otherwise: Duration::ZERO,
    };
}

/// What one of the system's events says about a save.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hint {
    Unfinished,
    Finished,
}

/// A change of the file whose result has not been reported yet.
struct Change {
    at: Instant,
    /// Whether the system said that the save is finished.
    is_closed: bool,
    phase: Phase,
    /// It is cancelled when the file changes again.
    progress: Progress,
}

enum Phase {
    Settling,
    BeingRead,
    Debouncing(Reply),
}

impl Change {
    fn new(age: Duration, is_closed: bool) -> Self {
        let at = Instant::now().checked_sub(age).unwrap_or_else(Instant::now);
        Self {
            at,
            is_closed,
            phase: Phase::Settling,
            progress: Progress::default(),
        }
    }
}

/// The model, or one of its sidecars.
struct WatchedMember {
    path: PathBuf,
    /// The path of each symbolic link on the way to the file, and last that of the file itself. Links among their
    /// folders are resolved.
    names: Vec<PathBuf>,
    stamp: Option<Stamp>,
}

impl WatchedMember {
    fn new(path: PathBuf) -> Self {
        Self {
            names: names_leading_to(&path).collect(),
            stamp: Stamp::of(&path),
            path,
        }
    }
}

/// How many programs have a file open, going by the system's events.
#[derive(Clone, Copy, PartialEq)]
struct Handles {
    identity: Identity,
    count: u32,
}

impl Handles {
    fn none_on(identity: Identity) -> Self {
        Self { identity, count: 0 }
    }
}

pub(super) struct WatchedFile {
    /// The model comes first, and then its sidecars.
    members: Vec<WatchedMember>,
    /// The files that were written to and not yet closed.
    unclosed: BTreeMap<PathBuf, Identity>,
    /// The open handles of each member, which are counted from the first accepted read that needed it.
    handles: BTreeMap<PathBuf, Handles>,
    change: Option<Change>,
    /// Whether the change is to the model, or counts as that. Otherwise only a sidecar has changed so far.
    has_model_changed: bool,
    /// The last reply's [`Reply::are_saved_alone`].
    are_saved_alone: bool,
    /// Whether [`WatchEvent::Saving`] has yet to be sent for the current change, should that take long.
    owes_saving_event: bool,
    /// When the reader is to be told of the last save again.
    repeat_at: Option<Instant>,
    /// How often it has been told again.
    repeats: u32,
    /// Whether the file's names, or the folders that they are in, may differ from when they were last indexed.
    pub has_moved: bool,
}

impl WatchedFile {
    /// Starts to watch a file. One that `has_just_come` may be half written. Any other is announced at
    /// once, as there is no earlier model to protect.
    pub fn new(path: &Path, has_just_come: bool) -> Self {
        let model =
            WatchedMember::new(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
        // A change that is as old as `QUIET` has no wait left.
        let age = match model.stamp {
            Some(stamp) if has_just_come => stamp.age().unwrap_or_default().min(QUIET),
            _ => QUIET,
        };
        Self {
            members: vec![model],
            unclosed: BTreeMap::new(),
            handles: BTreeMap::new(),
            change: Some(Change::new(age, !has_just_come)),
            has_model_changed: true,
            are_saved_alone: false,
            owes_saving_event: false,
            repeat_at: None,
            repeats: 0,
            has_moved: true,
        }
    }

    fn model(&self) -> &WatchedMember {
        &self.members[0]
    }

    fn is_missing(&self) -> bool {
        self.model().stamp.is_none()
    }

    /// Returns every name under which an event concerns this file.
    pub fn names(&self) -> impl Iterator<Item = &PathBuf> {
        self.members.iter().flat_map(|member| &member.names)
    }

    pub fn is_changing(&self) -> bool {
        self.change.is_some()
    }

    /// Begins a new change, in place of any that is under way.
    fn note_change(&mut self, is_model: bool) {
        self.owes_saving_event |= self.change.is_none();
        self.cancel();
        self.change = Some(Change::new(Duration::ZERO, false));
        self.has_model_changed |= is_model || self.are_saved_alone;
        self.repeat_at = None;
        self.repeats = 0;
    }

    /// Stops the reading of the current change.
    pub fn cancel(&self) {
        if let Some(change) = &self.change {
            change.progress.cancel();
        }
    }

    /// Forgets who has the files open, since that is unknown after events were lost.
    pub fn forget_handles(&mut self) {
        self.unclosed.clear();
        self.handles.clear();
    }

    /// Takes in an event for one of the file's names. Returns what it says about the save, if anything.
    pub fn on_event(&mut self, kind: EventKind, name: &Path) -> Option<Hint> {
        if let EventKind::Access(access) = kind {
            self.count_handles(access, name);
        }
        match kind {
            // `RenameMode::Any` counts because macOS does not say which end of a rename an event is.
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Modify(ModifyKind::Name(
                RenameMode::To | RenameMode::Both | RenameMode::Any,
            )) => {
                self.unclosed.remove(name);
                Some(Hint::Finished)
            }
            EventKind::Modify(ModifyKind::Data(_)) | EventKind::Create(_) => {
                Some(self.on_write(name, matches!(kind, EventKind::Create(_))))
            }
            _ => None,
        }
    }

    fn count_handles(&mut self, access: AccessKind, name: &Path) {
        let Some(handles) = self.handles.get_mut(name) else {
            return;
        };
        handles.count = match access {
            AccessKind::Open(_) => handles.count + 1,
            _ => handles.count.saturating_sub(1),
        };
        if handles.count == 0 {
            self.unclosed.remove(name);
        }
    }

    fn on_write(&mut self, name: &Path, is_creation: bool) -> Hint {
        if let Some(stamp) = Stamp::of(name)
            && self.awaits_close(name, &stamp, is_creation)
        {
            self.unclosed.insert(name.to_owned(), stamp.identity);
        }
        // A write counts as a change without comparing stamps, since two saves within one tick of the clock can have
        // the same stamp.
        let is_model = self.is_missing() || self.model().names.iter().any(|known| known == name);
        self.note_change(is_model);
        // A link is made in one step.
        if is_creation && name.is_symlink() {
            Hint::Finished
        } else {
            Hint::Unfinished
        }
    }

    /// Returns whether a close will follow this write.
    /// `symlink(2)`, `link(2)`, `truncate(2)` and `utimes(2)` change a file and send no close.
    fn awaits_close(&self, name: &Path, stamp: &Stamp, is_creation: bool) -> bool {
        if !Folders::reports_closes() {
            return false;
        }
        if is_creation {
            // A file that is opened starts empty, and a link does not.
            return stamp.length == 0 && !name.is_symlink();
        }
        // A file that nobody has open, and that has not grown, was changed by one of those calls.
        let is_unopened = self.handles.get(name) == Some(&Handles::none_on(stamp.identity));
        !(is_unopened && self.has_not_grown(name, stamp))
    }

    /// Returns whether the file is no longer than at its last stamp, and is not empty.
    fn has_not_grown(&self, name: &Path, stamp: &Stamp) -> bool {
        self.members
            .iter()
            .filter(|member| member.names.last().is_some_and(|last| last == name))
            .filter_map(|member| member.stamp)
            .any(|old| (1..=old.length).contains(&stamp.length))
    }

    /// Notes that the system has said that the save is finished.
    pub fn mark_closed(&mut self) {
        if let Some(change) = &mut self.change {
            change.is_closed = true;
        }
    }

    /// Looks for changes on the disk. It costs one `stat` for each file that is there and unchanged.
    pub fn poll_stamps(&mut self) {
        for index in 0..self.members.len() {
            let member = &mut self.members[index];
            let stamp = Stamp::of(&member.path);
            let has_changed = stamp != member.stamp;
            if has_changed || stamp.is_none() {
                let names: Vec<_> = names_leading_to(&member.path).collect();
                self.has_moved |= has_changed || names != member.names;
                member.names = names;
                member.stamp = stamp;
            }
            if has_changed {
                let is_model = index == 0;
                self.note_change(is_model);
            }
        }
        // A file that has been replaced, or is no member any more, is not waited for.
        self.unclosed.retain(|name, identity| {
            let is_member = self
                .members
                .iter()
                .any(|member| member.names.contains(name));
            is_member && Stamp::of(name).is_some_and(|stamp| stamp.identity == *identity)
        });
    }

    /// Returns when [`Self::advance`] next has a step to take.
    pub fn due(&self) -> Option<Instant> {
        let Some(change) = &self.change else {
            return self.repeat_at;
        };
        if !self.unclosed.is_empty() {
            return None;
        }
        let wait = match &change.phase {
            Phase::Settling => self.settling_time(),
            Phase::BeingRead => return None,
            Phase::Debouncing(reply) if change.is_closed => reply.debounce.if_closed,
            Phase::Debouncing(reply) => reply.debounce.otherwise,
        };
        Some(change.at + wait)
    }

    fn settling_time(&self) -> Duration {
        if !self.has_model_changed || self.is_missing() {
            GRACE
        } else if cfg!(windows) {
            SETTLE_WHERE_READS_LOCK
        } else if self.members.len() > 1 && !self.are_saved_alone {
            SETTLE_WITH_SIDECARS
        } else {
            SETTLE
        }
    }

    /// Takes in the reader's reply, unless the file has changed since that save.
    pub fn on_reply(&mut self, save: &Save, reply: Reply) {
        if let Some(change) = &mut self.change
            && !save.progress.is_cancelled()
        {
            change.phase = Phase::Debouncing(reply);
        }
    }

    /// Takes the step that is due. The stamps must be fresh.
    pub fn advance(&mut self, path: &Path) -> Option<WatchEvent> {
        if self.due().is_none_or(|due| due > Instant::now()) {
            return self.announce_long_save(path);
        }
        if self.repeat_at.take().is_some() {
            self.repeats += 1;
        }
        // A repeat has no change, so it gets one with no wait left.
        let mut change = self
            .change
            .take()
            .unwrap_or_else(|| Change::new(QUIET, true));
        if self.is_missing() {
            log::debug!("{} is not there", path.display());
            self.end_change();
            return Some(WatchEvent::Missing(path.into()));
        }
        if let Phase::Debouncing(reply) = change.phase {
            self.accept(reply);
            self.end_change();
            return None;
        }
        log::debug!("{} has settled, and is to be read", path.display());
        change.phase = Phase::BeingRead;
        let save = Save {
            path: path.into(),
            repeats: self.repeats,
            progress: change.progress.clone(),
        };
        self.change = Some(change);
        Some(WatchEvent::Saved(save))
    }

    /// Returns [`WatchEvent::Saving`], once for each save, if a writer has a file open or the wait goes on.
    fn announce_long_save(&mut self, path: &Path) -> Option<WatchEvent> {
        let has_waited_long = self.change.as_ref().is_some_and(|change| {
            !matches!(change.phase, Phase::BeingRead) && change.at.elapsed() > GRACE
        });
        let is_under_way = has_waited_long || !self.unclosed.is_empty();
        if !is_under_way || !self.owes_saving_event {
            return None;
        }
        self.owes_saving_event = false;
        Some(WatchEvent::Saving(path.into()))
    }

    /// Acts on a reply whose debounce is over.
    fn accept(&mut self, reply: Reply) {
        self.follow_sidecars(reply.sidecars);
        self.restart_handle_counts();
        self.are_saved_alone = reply.are_saved_alone;
        self.repeat_at = reply.repeat_after.map(|wait| Instant::now() + wait);
        (reply.report)();
    }

    fn end_change(&mut self) {
        self.has_model_changed = false;
        self.owes_saving_event = false;
    }

    /// Replaces the sidecars by those that the last read wanted. One that stays keeps its stamp.
    fn follow_sidecars(&mut self, sidecars: Vec<PathBuf>) {
        let mut known = self.members.split_off(1);
        self.has_moved |= !known.iter().map(|member| &member.path).eq(&sidecars);
        for path in sidecars {
            let member = match known.iter().position(|member| member.path == path) {
                Some(index) => known.swap_remove(index),
                None => WatchedMember::new(path),
            };
            self.members.push(member);
        }
    }

    /// Counts handles for just the members. Nothing is writing to them now, so a new one starts at zero.
    fn restart_handle_counts(&mut self) {
        let before = std::mem::take(&mut self.handles);
        for member in &self.members {
            let (Some(name), Some(stamp)) = (member.names.last(), member.stamp) else {
                continue;
            };
            let handles = match before.get(name) {
                Some(&known) if known.identity == stamp.identity => known,
                _ => Handles::none_on(stamp.identity),
            };
            self.handles.insert(name.clone(), handles);
        }
    }
}
