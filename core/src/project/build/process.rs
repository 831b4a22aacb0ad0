//! Waiting for a build's program while reading what it prints.

use super::BuildTimeout;
use super::guard::Guard;
use super::log::read_line;
use crate::base::{Error, Progress, Result};
use std::hash::{BuildHasher, RandomState};
use std::io::{BufReader, PipeReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

/// How often the program is looked at. It is short, since the user waits for each save's build.
const POLL: Duration = Duration::from_millis(3);

#[derive(Clone, Copy)]
pub(super) enum Ending {
    Exited(ExitStatus),
    TimedOut(BuildTimeout),
}

/// Runs the program. Returns once it and all that it started have ended, and `on_line` has had all that they printed.
pub(super) fn run(
    mut command: Command,
    guard: &mut Guard,
    timeout: BuildTimeout,
    progress: &Progress,
    on_line: impl FnMut(String) + Send,
) -> Result<Ending> {
    let (log_reader, mut log_writer) = std::io::pipe()?;
    command
        .stdin(Stdio::null())
        .stdout(log_writer.try_clone()?)
        .stderr(log_writer.try_clone()?);
    let mut child = guard.spawn(command)?;

    // A process that escaped the guard would hold the pipe open, so a line of our own ends the log.
    let end_mark = format!("{:016x}", RandomState::new().hash_one(()));
    std::thread::scope(|scope| {
        scope.spawn(|| read_log(log_reader, &end_mark, on_line));
        let waited = wait(&mut child, timeout, progress);
        guard.end_processes();
        let _ = child.kill();
        let status = child.wait();
        // One short write cannot be interleaved with another's.
        let _ = log_writer.write_all(format!("\n{end_mark}\n").as_bytes());
        match waited? {
            Waited::Exited => Ok(Ending::Exited(status?)),
            Waited::TimedOut => Ok(Ending::TimedOut(timeout)),
            Waited::Cancelled => Err(Error::Cancelled),
        }
    })
}

fn read_log(pipe: PipeReader, end_mark: &str, mut on_line: impl FnMut(String)) {
    let mut stream = BufReader::new(pipe);
    while let Ok(Some(line)) = read_line(&mut stream)
        && line != end_mark
    {
        on_line(line);
    }
}

enum Waited {
    Exited,
    TimedOut,
    Cancelled,
}

fn wait(child: &mut Child, timeout: BuildTimeout, progress: &Progress) -> std::io::Result<Waited> {
    let start = Instant::now();
    loop {
        std::thread::sleep(POLL);
        if progress.is_cancelled() {
            return Ok(Waited::Cancelled);
        }
        if has_exited(child)? {
            return Ok(Waited::Exited);
        }
        if start.elapsed() >= timeout.0 {
            return Ok(Waited::TimedOut);
        }
    }
}

/// Returns whether the child has exited. It leaves the child unreaped, so that no other process can have taken its id
/// by the time that its group is killed.
#[cfg(unix)]
fn has_exited(child: &mut Child) -> std::io::Result<bool> {
    use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    Ok(waitid(WaitId::Pid(Pid::from_child(child)), options)?.is_some())
}

#[cfg(windows)]
fn has_exited(child: &mut Child) -> std::io::Result<bool> {
    Ok(child.try_wait()?.is_some())
}
