//! Ending a build with all that it has started, however Meshloupe itself ends.
//!
//! No handler of ours runs on SIGKILL or a crash. So each build has a supervisor outside this process, which
//! acts when the system closes our handle to it.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod supervisor;

use crate::base::lock;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard};
use supervisor::Supervisor;

/// The supervisors of the builds under way, by their folders.
type Supervisors = BTreeMap<PathBuf, Supervisor>;

struct Builds {
    supervisors: Supervisors,
    is_stopped: bool,
}

static BUILDS: Mutex<Builds> = Mutex::new(Builds {
    supervisors: BTreeMap::new(),
    is_stopped: false,
});

/// Ends the builds under way, deletes their files, and lets no other start. Call it only when this process is about to
/// end. It may be called any number of times.
pub fn stop_builds() {
    let mut builds = lock(&BUILDS);
    builds.is_stopped = true;
    builds.supervisors.clear();
}

/// Locks the list of builds. After [`stop_builds`] it never returns, since a thread that went on would report the
/// killed build as a failure, and exit with that status before the signal that stopped us could.
fn builds_unless_stopped() -> MutexGuard<'static, Builds> {
    let builds = lock(&BUILDS);
    if !builds.is_stopped {
        return builds;
    }
    drop(builds);
    loop {
        std::thread::park();
    }
}

/// One build's supervisor. Dropping it ends the build's processes and deletes its folder.
pub(super) struct Guard {
    folder: PathBuf,
}

impl Guard {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let mut builds = builds_unless_stopped();
        builds
            .supervisors
            .insert(folder.to_owned(), Supervisor::start(folder)?);
        Ok(Self {
            folder: folder.to_owned(),
        })
    }

    /// Starts the build's program.
    pub fn spawn(&mut self, command: Command) -> io::Result<Child> {
        match builds_unless_stopped().supervisors.get_mut(&self.folder) {
            Some(supervisor) => supervisor.spawn(command),
            None => Err(io::Error::other("its supervisor is gone")),
        }
    }

    /// Kills the program and all that it has started, and leaves the folder.
    pub fn end_processes(&mut self) {
        if let Some(supervisor) = builds_unless_stopped().supervisors.get_mut(&self.folder) {
            supervisor.end_processes();
        }
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        builds_unless_stopped().supervisors.remove(&self.folder);
    }
}
