//! One watched file with its sidecars: when a save of it has begun, and when it is over.

use super::folders::{Folders, names_leading_to};
use super::stamp::{Identity, Stamp};
use super::{Save, WatchEvent};
use crate::base::Progress;
use notify::EventKind;
use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Lets the events of one save arrive together.
const SETTLE: Duration = Duration::from_millis(4);
/// For a model with sidecars, whose writer goes on to the next file after closing one.
const SETTLE_WITH_SIDECARS: Duration = Duration::from_millis(30);
/// On Windows a writer cannot open a file for itself, or rename onto it, while we read it. So we keep off
/// until its steps have paused.
const SETTLE_WHERE_READS_LOCK: Duration = Duration::from_millis(150);
/// A sidecar, a deletion or an unreadable file is often only the first step of a save.
pub const GRACE: Duration = Duration::from_millis(400);
/// For a file that cannot prove itself whole, when no close was reported.
pub const QUIET: Duration = Duration::from_secs(2);

/// What the reader of a save tells the watcher. It is dropped if the file changes meanwhile.
pub struct Reply {
    /// The further files whose saves count as this one's from now on.
    pub sidecars: Vec<PathBuf>,
    /// Whether those are edited one at a time, as a script's includes are, so that a save of one is whole.
    pub are_saved_alone: bool,
    pub rest: Debounce,
    /// Called on the watcher's thread once the file has rested.
    pub then: Box<dyn FnOnce() + Send>,
    /// To be told of the same save again, after this long.
    pub repeat_after: Option<Duration>,
}

/// How long after its last change a file is believed.
#[derive(Clone, Copy, Default)]
pub struct Debounce {
    pub if_closed: Duration,
    pub otherwise: Duration,
}

struct Change {
    at: Instant,
    /// Whether the system said that it is finished.
    is_closed: bool,
    phase: Phase,
    /// Cancelled when the file changes again.
    progress: Progress,
}

enum Phase {
    Settling,
    BeingRead,
    Resting(Reply),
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

struct WatchedMember {
    path: PathBuf,
    /// Its own name and that of each link on the way, in their real folders. The last is the file itself.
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

pub(super) struct WatchedFile {
    /// The model, then its sidecars.
    members: Vec<WatchedMember>,
    /// Files that were written to and not yet closed.
    unclosed: BTreeMap<PathBuf, Identity>,
    /// How often each file is open, for those followed since they were last whole.
    handles: BTreeMap<PathBuf, (Identity, u32)>,
    change: Option<Change>,
    has_model_changed: bool,
    are_saved_alone: bool,
    /// Whether a change still has to be announced as a save under way.
    owes_saving: bool,
    repeat_at: Option<Instant>,
    repeats: u32,
    /// Whether its names, or the folders that they are in, may be others than when last asked.
    pub has_moved: bool,
}

impl WatchedFile {
    /// A file that `has_just_come` may be half written. Any other is announced at once, as there is no
    /// earlier model to protect.
    pub fn new(path: &Path, has_just_come: bool) -> Self {
        let model =
            WatchedMember::new(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
        let age = model
            .stamp
            .filter(|_| has_just_come)
            .map_or(QUIET, |stamp| stamp.age().unwrap_or_default().min(QUIET));
        Self {
            members: vec![model],
            unclosed: BTreeMap::new(),
            handles: BTreeMap::new(),
            change: Some(Change::new(age, !has_just_come)),
            has_model_changed: true,
            are_saved_alone: false,
            owes_saving: false,
            repeat_at: None,
            repeats: 0,
            has_moved: true,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &PathBuf> {
        self.members.iter().flat_map(|member| &member.names)
    }

    pub fn is_changing(&self) -> bool {
        self.change.is_some()
    }

    fn note_change(&mut self, is_model: bool) {
        self.owes_saving |= self.change.is_none();
        self.cancel();
        self.change = Some(Change::new(Duration::ZERO, false));
        self.has_model_changed |= is_model || self.are_saved_alone;
        self.repeat_at = None;
        self.repeats = 0;
    }

    pub fn cancel(&self) {
        if let Some(change) = &self.change {
            change.progress.cancel();
        }
    }

    /// After events were lost, nothing is known about who has the files open.
    pub fn forget_handles(&mut self) {
        self.unclosed.clear();
        self.handles.clear();
    }

    /// Takes in an event for one of its names. Returns whether that finishes a save, if it tells.
    pub fn on_event(&mut self, kind: EventKind, name: &Path) -> Option<bool> {
        if let (EventKind::Access(access), Some((_, count))) = (kind, self.handles.get_mut(name)) {
            *count = if matches!(access, AccessKind::Open(_)) {
                *count + 1
            } else {
                count.saturating_sub(1)
            };
            if *count == 0 {
                self.unclosed.remove(name);
            }
        }
        match kind {
            // macOS does not say which end of a rename this is.
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Modify(ModifyKind::Name(
                RenameMode::To | RenameMode::Both | RenameMode::Any,
            )) => {
                self.unclosed.remove(name);
                Some(true)
            }
            EventKind::Modify(ModifyKind::Data(_)) | EventKind::Create(_) => {
                let is_creation = matches!(kind, EventKind::Create(_));
                if let Some(stamp) =
                    Stamp::of(name).filter(|stamp| self.awaits_close(name, stamp, is_creation))
                {
                    self.unclosed.insert(name.to_owned(), stamp.identity);
                }
                // Two saves within one tick of the clock can have the same stamp.
                let model = &self.members[0];
                self.note_change(
                    model.stamp.is_none() || model.names.iter().any(|own| own == name),
                );
                Some(is_creation && name.is_symlink())
            }
            _ => None,
        }
    }

    /// `symlink(2)`, `link(2)`, `truncate(2)` and `utimes(2)` change a file and send no close.
    fn awaits_close(&self, name: &Path, stamp: &Stamp, is_creation: bool) -> bool {
        let was_as_long = |member: &WatchedMember| {
            member.names.last().is_some_and(|own| own == name)
                && member
                    .stamp
                    .is_some_and(|old| (1..=old.length).contains(&stamp.length))
        };
        let is_unopened = self.handles.get(name) == Some(&(stamp.identity, 0))
            && self.members.iter().any(was_as_long);
        Folders::reports_closes()
            && if is_creation {
                stamp.length == 0 && !name.is_symlink()
            } else {
                !is_unopened
            }
    }

    pub fn mark_closed(&mut self) {
        if let Some(change) = &mut self.change {
            change.is_closed = true;
        }
    }

    /// One `stat` a file, unless it has changed.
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
                self.note_change(index == 0);
            }
        }
        let is_own = |name: &PathBuf| {
            self.members
                .iter()
                .any(|member| member.names.contains(name))
        };
        self.unclosed.retain(|name, identity| {
            is_own(name) && Stamp::of(name).is_some_and(|stamp| stamp.identity == *identity)
        });
    }

    /// When [`Self::advance`] next has something to do.
    pub fn due(&self) -> Option<Instant> {
        let Some(change) = &self.change else {
            return self.repeat_at;
        };
        let wait = match &change.phase {
            _ if !self.unclosed.is_empty() => return None,
            Phase::BeingRead => return None,
            Phase::Settling if !self.has_model_changed || self.members[0].stamp.is_none() => GRACE,
            Phase::Settling if cfg!(windows) => SETTLE_WHERE_READS_LOCK,
            Phase::Settling if self.members.len() > 1 && !self.are_saved_alone => {
                SETTLE_WITH_SIDECARS
            }
            Phase::Settling => SETTLE,
            Phase::Resting(reply) if change.is_closed => reply.rest.if_closed,
            Phase::Resting(reply) => reply.rest.otherwise,
        };
        Some(change.at + wait)
    }

    pub fn on_reply(&mut self, save: &Save, reply: Reply) {
        if let Some(change) = self
            .change
            .as_mut()
            .filter(|_| !save.progress.is_cancelled())
        {
            change.phase = Phase::Resting(reply);
        }
    }

    /// Takes the step that is due. The stamps must be fresh.
    pub fn advance(&mut self, path: &Path) -> Option<WatchEvent> {
        if self.due().is_none_or(|due| due > Instant::now()) {
            let is_lasting = |change: &Change| {
                !matches!(change.phase, Phase::BeingRead) && change.at.elapsed() > GRACE
            };
            let is_under_way =
                !self.unclosed.is_empty() || self.change.as_ref().is_some_and(is_lasting);
            return (is_under_way && std::mem::take(&mut self.owes_saving))
                .then(|| WatchEvent::Saving(path.into()));
        }
        if self.repeat_at.take().is_some() {
            self.repeats += 1;
        }
        let mut change = self
            .change
            .take()
            .unwrap_or_else(|| Change::new(QUIET, true));
        let event = match std::mem::replace(&mut change.phase, Phase::BeingRead) {
            _ if self.members[0].stamp.is_none() => Some(WatchEvent::Missing(path.into())),
            Phase::Resting(reply) => {
                self.follow(reply.sidecars);
                self.are_saved_alone = reply.are_saved_alone;
                self.repeat_at = reply.repeat_after.map(|wait| Instant::now() + wait);
                (reply.then)();
                None
            }
            Phase::Settling | Phase::BeingRead => {
                let save = Save {
                    path: path.into(),
                    repeats: self.repeats,
                    progress: change.progress.clone(),
                };
                self.change = Some(change);
                return Some(WatchEvent::Saved(save));
            }
        };
        self.has_model_changed = false;
        self.owes_saving = false;
        event
    }

    /// Turns to the sidecars that the last read wanted, which nothing is writing to now.
    fn follow(&mut self, sidecars: Vec<PathBuf>) {
        let mut known = self.members.split_off(1);
        self.has_moved |= !known.iter().map(|member| &member.path).eq(&sidecars);
        for path in sidecars {
            let kept = known
                .iter()
                .position(|member| member.path == path)
                .map(|index| known.swap_remove(index));
            self.members
                .push(kept.unwrap_or_else(|| WatchedMember::new(path)));
        }
        let handle = |member: &WatchedMember| {
            let (name, identity) = (member.names.last()?, member.stamp?.identity);
            let known = self.handles.get(name).filter(|known| known.0 == identity);
            Some((name.clone(), known.copied().unwrap_or((identity, 0))))
        };
        self.handles = self.members.iter().filter_map(handle).collect();
    }
}
