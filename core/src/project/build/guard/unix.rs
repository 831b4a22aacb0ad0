//! On Unix the supervisor is a small shell script that waits on a pipe from us.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

const SCRIPT: &str = include_str!("supervisor.sh");
/// Every process of a build inherits this variable, with the name of the build's folder as its value.
const MARK_VARIABLE: &str = "MESHLOUPE_BUILD";
/// Where systems keep `grep`, `xargs` and `rm`. The last is for NixOS.
const TOOLS_PATH: &str = "/usr/bin:/bin:/run/current-system/sw/bin";

pub struct Supervisor {
    shell: Child,
    mark: OsString,
}

impl Supervisor {
    pub fn start(folder: &Path) -> io::Result<Self> {
        let folder: PathBuf = std::path::absolute(folder)?;
        let mark = folder.file_name().unwrap_or_default().to_owned();
        let shell = Command::new("/bin/sh")
            .args(["-c", SCRIPT])
            .env_clear()
            .env("PATH", TOOLS_PATH)
            .env("MARK", format!("{MARK_VARIABLE}={}", mark.display()))
            .env("FOLDER", folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            // A signal to our whole group must not take the supervisor with it.
            .process_group(0)
            .spawn()?;
        Ok(Self { shell, mark })
    }

    pub fn spawn(&mut self, mut command: Command) -> io::Result<Child> {
        let mut child = command
            .env(MARK_VARIABLE, &self.mark)
            .process_group(0)
            .spawn()?;
        if let Err(error) = self.send_line(&child.id().to_string()) {
            child.kill()?;
            child.wait()?;
            return Err(error);
        }
        Ok(child)
    }

    /// Has the script kill the build's processes, and waits for its answer.
    pub fn end_processes(&mut self) {
        if self.send_line("end").is_ok()
            && let Some(replies) = &mut self.shell.stdout
        {
            let _ = BufReader::new(replies).skip_until(b'\n');
        }
    }

    fn send_line(&mut self, line: &str) -> io::Result<()> {
        let pipe = self.shell.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        pipe.write_all(format!("{line}\n").as_bytes())
    }
}

impl Drop for Supervisor {
    /// Waits for the script. `wait` closes the script's input first, which makes it run to its end.
    fn drop(&mut self) {
        let _ = self.shell.wait();
    }
}
