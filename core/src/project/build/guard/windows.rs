//! On Windows the supervisor is a job object, whose processes the system kills when its last handle closes.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use win32job::{ExtendedLimitInfo, Job};

/// The process creation flag that keeps a console program from opening a window.
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

pub struct Supervisor {
    /// `None` once the processes are ended.
    job: Option<Job>,
    folder: PathBuf,
}

impl Supervisor {
    pub fn start(folder: &Path) -> io::Result<Self> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        Ok(Self {
            job: Some(job),
            folder: folder.to_owned(),
        })
    }

    pub fn spawn(&mut self, mut command: Command) -> io::Result<Child> {
        let mut child = command.creation_flags(CREATE_NO_WINDOW).spawn()?;
        // A program that has already exited cannot join, and has no need to.
        if let Some(job) = &self.job
            && let Err(error) = job.assign_process(child.as_raw_handle() as isize)
            && child.try_wait()?.is_none()
        {
            child.kill()?;
            return Err(error.into());
        }
        Ok(child)
    }

    pub fn end_processes(&mut self) {
        self.job = None;
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.end_processes();
        let _ = std::fs::remove_dir_all(&self.folder);
    }
}
