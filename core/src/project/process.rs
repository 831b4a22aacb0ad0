//! Running a program so that it can be ended with all that it has started.

use crate::base::{Error, Progress, Result, lock};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::Mutex;
use std::time::Duration;

const POLL: Duration = Duration::from_millis(3);

/// The builds under way by process id, each with its temporary folder. One leaves this before it is
/// waited for, so an id here is never another process's.
static RUNNING: Mutex<BTreeMap<u32, PathBuf>> = Mutex::new(BTreeMap::new());

/// Ends the builds under way, deletes their files, and lets no other start. For a program that is about to end.
pub fn stop_builds() {
    let running = lock(&RUNNING);
    for (&id, folder) in running.iter() {
        kill_with_children(id);
        let _ = std::fs::remove_dir_all(folder);
    }
    std::mem::forget(running);
}

pub(super) fn run(command: &mut Command, folder: &Path, progress: &Progress) -> Result<ExitStatus> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(command, NO_WINDOW);
    let mut child = {
        let mut running = lock(&RUNNING);
        let child = command.spawn()?;
        running.insert(child.id(), folder.to_owned());
        child
    };
    loop {
        std::thread::sleep(POLL);
        let mut running = lock(&RUNNING);
        if progress.is_cancelled() {
            kill_with_children(child.id());
            running.remove(&child.id());
            drop(running);
            child.wait()?;
            return Err(Error::Cancelled);
        }
        if let Some(outcome) = child.try_wait().transpose() {
            running.remove(&child.id());
            return Ok(outcome?);
        }
    }
}

#[cfg(unix)]
fn kill_with_children(id: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = Pid::from_raw(id as i32) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}

#[cfg(windows)]
const NO_WINDOW: u32 = 0x0800_0000;

#[cfg(windows)]
fn kill_with_children(id: u32) {
    use std::os::windows::process::CommandExt;
    let _ = Command::new("taskkill")
        .args(["/F", "/T", "/PID", &id.to_string()])
        .creation_flags(NO_WINDOW)
        .output();
}
