//! Following a file through every way of saving it.
//!
//! A save is finished at the writer's close, or at a rename onto the name. Where the system reports
//! neither, a file that proves itself whole is taken at once, and any other after a quiet time.

mod folders;
mod session;
mod stamp;

use crate::{Error, Progress, Scene};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

pub enum Event {
    /// The file at the start, and after each finished save.
    Loaded {
        scene: Arc<Scene>,
        took: std::time::Duration,
    },
    /// The same, if it cannot be read.
    Failed(Error),
    Missing,
    /// A save has begun. One of the others follows when it ends.
    Saving,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// The system's events, and polling too, since network drives send none.
    #[default]
    EventsAndPolling,
    Polling,
}

enum Signal {
    Files(notify::Event),
    Stop,
}

/// Watching ends when this is dropped.
pub struct Watch {
    signals: Sender<Signal>,
    progress: Progress,
}

impl Watch {
    /// `on_event` is called on the watch's own thread.
    pub fn start(path: PathBuf, mode: Mode, on_event: impl FnMut(Event) + Send + 'static) -> Self {
        let (signals, inbox) = channel();
        let watch = Self { signals: signals.clone(), progress: Progress::default() };
        let progress = watch.progress.clone();
        std::thread::spawn(move || session::run(path, mode, (signals, inbox), progress, on_event));
        watch
    }

    /// Of the read that is under way.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.progress.cancel();
        let _ = self.signals.send(Signal::Stop);
    }
}
