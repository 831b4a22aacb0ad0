//! The command line when the system misbehaves, by strace's fault injection, and under load.

use crate::cli::Run;
use crate::shapes::*;
use crate::{BINARY, Folder};
use std::io::{BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};

fn traced(folder: &Folder, strace_words: &str, words: &str) -> Command {
    let mut command = Command::new("strace");
    command
        .current_dir(folder.path(""))
        .args(["-f", "-o", "/dev/null"])
        .args(strace_words.split_whitespace());
    command.arg(BINARY).args(words.split_whitespace());
    command
}

fn names_in(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("")).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// Ends the child's whole process group, which the test made for it.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> (Self, impl Iterator<Item = String> + use<>) {
        let mut child = command
            .process_group(0)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .map(Result::unwrap);
        (Self(child), lines)
    }

    pub fn signal(&self, name: &str) {
        let _ = Command::new("sh")
            .args(["-c", &format!("kill -{name} -{}", self.0.id())])
            .output();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            self.signal("KILL");
            let _ = self.0.wait();
        }
    }
}

#[test]
fn a_file_system_without_syncing_modes_or_links_takes_an_export() {
    for (faults, flags) in [
        ("-e inject=fsync:error=EOPNOTSUPP", ""),
        ("-e inject=renameat2:error=EOPNOTSUPP:when=1", ""),
        (
            "-e inject=renameat2:error=EINVAL:when=1 -e inject=link,linkat:error=EPERM",
            "",
        ),
        ("-e inject=fchmod:error=EPERM", "--force"),
    ] {
        let folder = Folder::new();
        folder.write("in.stl", stl(cube()));
        if flags == "--force" {
            folder.write("out.stl", "old");
        }
        let run = Run::of(&mut traced(
            &folder,
            faults,
            &format!("convert in.stl out.stl {flags}"),
        ));
        assert_eq!(
            (run.status, names_in(&folder)),
            (0, vec!["in.stl".into(), "out.stl".into()]),
            "{faults}: {}",
            run.err
        );
        assert_eq!(std::fs::read(folder.path("out.stl")).unwrap(), stl(cube()));
    }
}

#[test]
fn a_failing_disk_is_still_an_error() {
    let folder = Folder::new();
    folder.write("in.stl", stl(cube()));
    let run = Run::of(&mut traced(
        &folder,
        "-e inject=fsync:error=EIO",
        "convert in.stl out.stl",
    ));
    assert_eq!((run.status, names_in(&folder)), (2, vec!["in.stl".into()]));
}

#[test]
fn an_interrupt_in_the_middle_of_a_save_leaves_no_hidden_file() {
    let folder = Folder::new();
    folder.write("in.stl", stl(cube()));
    // The save is held at its sync, with the temporary file in place.
    let (mut running, _) = Running::start(&mut traced(
        &folder,
        "-e inject=fsync:delay_enter=3000000",
        "convert in.stl out.stl",
    ));
    while !names_in(&folder)[0].starts_with(".meshloupe-") {
        assert!(running.0.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    running.signal("INT");
    assert_eq!(
        (running.0.wait().unwrap().signal(), names_in(&folder)),
        (Some(2), vec!["in.stl".into()])
    );
}

#[test]
fn a_read_that_the_system_refuses_is_tried_again() {
    let folder = Folder::new();
    let file = dunce::canonicalize(folder.write("part.stl", stl(cube()))).unwrap();
    // Counted for each thread, so up to eight tries fail.
    let faults = format!("-P {} -e inject=openat:error=EACCES:when=1", file.display());
    let (_running, mut lines) = Running::start(&mut traced(
        &folder,
        &faults,
        &format!("check {} --watch --json", file.display()),
    ));
    assert!(lines.any(|line| line.contains(r#""verdict":"pass""#)));
}

#[test]
fn five_hundred_watched_files_take_a_few_threads() {
    let folder = Folder::new();
    for number in 0..500 {
        folder.write(&format!("{}/{number}.stl", number % 10), stl(cube()));
    }
    let (running, mut lines) = Running::start(
        folder
            .command("check . --watch --json")
            .env("RAYON_NUM_THREADS", "4"),
    );
    assert_eq!(
        lines
            .by_ref()
            .take(500)
            .filter(|line| line.contains(r#""verdict":"pass""#))
            .count(),
        500
    );
    assert!(
        std::fs::read_dir(format!("/proc/{}/task", running.0.id()))
            .unwrap()
            .count()
            <= 16
    );
    folder.write("9/499.stl", stl(without(cube(), 0)));
    assert!(lines.next().unwrap().contains("1 new hole"));
}

#[test]
fn drawing_with_no_desktop_is_quiet() {
    let folder = Folder::with_parts();
    for words in [
        "render sound.stl -o part.png --size 64x64",
        "check sound.stl --report part.html",
    ] {
        let run = Run::of(folder.command(words).env_remove("XDG_RUNTIME_DIR"));
        assert_eq!((run.status, run.err.as_str()), (0, ""), "{words}");
    }
}
