//! Watches any number of paths on one thread, and says when a save of one is finished. It reads no file.
//!
//! A save is finished at the writer's close, or at a rename onto the name. Where the system reports
//! neither, whoever reads the file says how long it must stay unchanged to be believed.
//!
//! `watcher` is the thread. `file` is the state machine of one file, `folders` gets the system's events, and
//! `stamp` is what polling compares.

mod file;
mod folders;
mod stamp;
mod watcher;

pub(crate) use file::{Debounce, GRACE, QUIET, Reply};
pub use watcher::WatchMode;
pub(crate) use watcher::{Save, WatchEvent, Watcher, WatcherHandle};
