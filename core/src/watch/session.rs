//! Deciding when a save is finished, and reading it once.

use super::folders::Folders;
use super::stamp::{Identity, Stamp};
use super::{Event, Mode, Signal};
use crate::format::{Sidecars, read_file_with};
use crate::scene::Integrity;
use crate::{EdgeTable, Error, Progress, Result, Scene};
use notify::EventKind;
use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(200);
/// Lets the events of one save arrive together.
const SETTLE: Duration = Duration::from_millis(4);
/// For a model with sidecars, whose writer goes on to the next file after closing one.
const SETTLE_WITH_SIDECARS: Duration = Duration::from_millis(30);
/// A sidecar, a deletion or an unreadable file is often only the first step of a save.
const GRACE: Duration = Duration::from_millis(400);
/// For a file that cannot prove itself whole, when no close was reported.
const QUIET: Duration = Duration::from_secs(2);

/// A change that has not been reported yet.
struct Change {
    at: Instant,
    /// Whether the system said that it is finished.
    is_finished: bool,
    /// What reading it gave, while that waits to be believed.
    held: Option<(Result<Scene>, Duration)>,
}

struct Session<F> {
    /// The model, then its sidecars.
    files: Vec<PathBuf>,
    stamps: Vec<Option<Stamp>>,
    folders: Folders,
    /// Files that were written to and not yet closed.
    open: BTreeMap<PathBuf, Identity>,
    /// How often each file is open, for those followed since they were last whole.
    handles: BTreeMap<PathBuf, (Identity, u32)>,
    /// The sidecars that the last read looked for, even if it failed.
    wanted: Vec<PathBuf>,
    change: Option<Change>,
    model_changed: bool,
    said_saving: bool,
    /// Of the last scene reported.
    integrity: Option<Integrity>,
    inbox: Receiver<Signal>,
    progress: Progress,
    on_event: F,
}

pub(super) fn run(
    path: PathBuf,
    mode: Mode,
    (signals, inbox): (Sender<Signal>, Receiver<Signal>),
    progress: Progress,
    on_event: impl FnMut(Event),
) {
    let mut session = Session {
        files: vec![std::path::absolute(&path).unwrap_or(path)],
        stamps: Vec::new(),
        folders: Folders::new(mode, signals),
        open: BTreeMap::new(),
        handles: BTreeMap::new(),
        wanted: Vec::new(),
        change: None,
        model_changed: true,
        said_saving: false,
        integrity: None,
        inbox,
        progress,
        on_event,
    };
    session.look();
    // With no earlier model to protect, whatever is there is reported at once.
    session.change = Some(Change {
        at: Instant::now().checked_sub(QUIET).unwrap_or_else(Instant::now),
        is_finished: true,
        held: None,
    });
    while session.step().is_ok() {}
}

impl<F: FnMut(Event)> Session<F> {
    fn step(&mut self) -> Result<()> {
        let wait = self.due().map_or(POLL, |due| due.saturating_duration_since(Instant::now()).min(POLL));
        self.listen(wait)?;
        if self.due().is_some_and(|due| due <= Instant::now()) {
            self.read_or_report()?;
        } else if self
            .change
            .as_ref()
            .is_some_and(|change| !self.open.is_empty() || change.at.elapsed() > GRACE)
            && !std::mem::replace(&mut self.said_saving, true)
        {
            (self.on_event)(Event::Saving);
        }
        Ok(())
    }

    /// When the change is next to be acted on.
    fn due(&self) -> Option<Instant> {
        let change = self.change.as_ref().filter(|_| self.open.is_empty())?;
        let wait = match &change.held {
            None if !self.model_changed || self.stamps[0].is_none() => GRACE,
            None if self.files.len() > 1 => SETTLE_WITH_SIDECARS,
            None => SETTLE,
            Some((Ok(scene), _)) if change.is_finished || scene.integrity == Integrity::Whole => {
                Duration::ZERO
            }
            Some(_) if change.is_finished => GRACE,
            Some(_) => QUIET,
        };
        Some(change.at + wait)
    }

    fn listen(&mut self, wait: Duration) -> Result<()> {
        let first = self.inbox.recv_timeout(wait).ok();
        let mut finished = false;
        for signal in first.into_iter().chain(self.inbox.try_iter()).collect::<Vec<_>>() {
            let Signal::Files(event) = signal else { return Err(Error::Cancelled) };
            finished = self.hear(&event).unwrap_or(finished);
        }
        self.look();
        if let Some(change) = self.change.as_mut().filter(|_| finished) {
            change.is_finished = true;
        }
        self.progress.check()
    }

    fn changed(&mut self, is_model: bool) {
        self.change = Some(Change { at: Instant::now(), is_finished: false, held: None });
        self.model_changed |= is_model;
    }

    /// Whether the event finishes a save, if it is about our files at all.
    fn hear(&mut self, event: &notify::Event) -> Option<bool> {
        if event.need_rescan() {
            self.open.clear();
        }
        let path = event.paths.last().filter(|path| self.folders.names.contains(*path))?;
        let is_model = self.stamps[0].as_ref().is_none_or(|model| model.target == *path);
        if let (EventKind::Access(access), Some((_, count))) = (event.kind, self.handles.get_mut(path)) {
            *count = if matches!(access, AccessKind::Open(_)) { *count + 1 } else { count.saturating_sub(1) };
            if *count == 0 {
                self.open.remove(path);
            }
        }
        match event.kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Modify(ModifyKind::Name(RenameMode::To | RenameMode::Both)) => {
                self.open.remove(path);
                Some(true)
            }
            EventKind::Modify(ModifyKind::Data(_)) | EventKind::Create(_) => {
                // A link is made whole, with no close to follow.
                let is_write = |stamp: &Stamp| {
                    // Nor does one follow when a file is truncated or dated by its name.
                    let was_as_long =
                        |old: &Stamp| old.target == *path && (1..=old.length).contains(&stamp.length);
                    let is_unopened = self.handles.get(path) == Some(&(stamp.identity, 0))
                        && self.stamps.iter().flatten().any(was_as_long);
                    match event.kind {
                        EventKind::Modify(_) => !is_unopened,
                        _ => stamp.length == 0 && stamp.target == *path,
                    }
                };
                if let Some(stamp) =
                    Stamp::of(path).filter(|stamp| is_write(stamp) && Folders::reports_closes())
                {
                    self.open.insert(path.clone(), stamp.identity);
                }
                // Two saves within one tick of the clock can have the same stamp.
                self.changed(is_model);
                Some(matches!(event.kind, EventKind::Create(_)) && path.is_symlink())
            }
            _ => None,
        }
    }

    /// Polls the files.
    fn look(&mut self) {
        self.folders.follow(&self.files);
        self.open.retain(|path, identity| {
            self.folders.names.contains(path)
                && Stamp::of(path).is_some_and(|stamp| stamp.identity == *identity)
        });
        let stamps: Vec<_> = self.files.iter().map(|file| Stamp::of(file)).collect();
        if stamps != self.stamps {
            self.changed(stamps.first() != self.stamps.first());
            self.stamps = stamps;
        }
    }

    /// Turns to the files that the last read wanted, which nothing is writing to now.
    fn follow_sidecars(&mut self) {
        let stamp_of = |file: &PathBuf| {
            self.files
                .iter()
                .position(|known| known == file)
                .map_or_else(|| Stamp::of(file), |index| self.stamps[index].clone())
        };
        let files: Vec<_> = self.files[..1].iter().chain(&self.wanted).cloned().collect();
        (self.stamps, self.files) = (files.iter().map(stamp_of).collect(), files);
        self.folders.follow(&self.files);
        let handles = self.stamps.iter().flatten().map(|stamp| {
            let known = self.handles.get(&stamp.target).filter(|(identity, _)| *identity == stamp.identity);
            (stamp.target.clone(), known.copied().unwrap_or((stamp.identity, 0)))
        });
        self.handles = handles.collect();
    }

    fn read_or_report(&mut self) -> Result<()> {
        let Some(change) = &mut self.change else { return Ok(()) };
        let event = match change.held.take() {
            _ if self.stamps[0].is_none() => Event::Missing,
            None => {
                // It is reported after the next look, unless that finds it changed again.
                let start = Instant::now();
                let sidecars = Sidecars::beside(&self.files[0]);
                let read = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                    read_file_with(&self.files[0], &sidecars, &self.progress)
                }));
                self.wanted = sidecars.into_wanted();
                let read =
                    read.unwrap_or_else(|_| Err(Error::Invalid("reading it failed unexpectedly".into())));
                change.held =
                    Some((read.and_then(|scene| unless_abandoned(scene, self.integrity)), start.elapsed()));
                return self.progress.check();
            }
            Some((Err(error), _)) => {
                self.follow_sidecars();
                Event::Failed(error)
            }
            Some((Ok(scene), took)) => {
                self.integrity = Some(scene.integrity);
                self.follow_sidecars();
                Event::Loaded { scene: scene.into(), took }
            }
        };
        (self.change, self.model_changed, self.said_saving) = (None, false, false);
        (self.on_event)(event);
        Ok(())
    }
}

/// A writer that dies between two records leaves a file that opens, with a note. That must not
/// replace a good model, unless its writer always saves like that or its surface is complete.
fn unless_abandoned(scene: Scene, before: Option<Integrity>) -> Result<Scene> {
    let is_newly_short =
        scene.integrity == Integrity::Short && before.is_some_and(|before| before != Integrity::Short);
    match is_newly_short && scene.bodies.iter().any(|body| !EdgeTable::new(&body.mesh).is_closed()) {
        true => Err(Error::CutShort("it stops after some of its triangles".into())),
        false => Ok(scene),
    }
}
