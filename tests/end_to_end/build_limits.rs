//! A build has a time limit and a bounded log, and ends when Meshloupe does.

use crate::cli::Run;
use crate::cli_on_linux::Running;
use crate::scripts::wait_until;
use crate::shapes::*;
use crate::{BINARY, Folder};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

/// Starts a child in the build's group and one that leaves it, and writes the three ids to the file `ids`.
const START_CHILDREN: &str = r#"trap '' TERM HUP
sleep 600 & ids="$$ $!"
setsid sleep 600 & echo "$ids $!" > ids.part; mv ids.part ids"#;

fn with_build(script: &str) -> Folder {
    let folder = Folder::new();
    folder.write("part.txt", stl(cube()));
    folder.program("build", script);
    std::fs::create_dir(folder.path("temporary")).unwrap();
    folder
}

fn check(folder: &Folder, options: &str) -> Command {
    let mut command = folder.command(&format!("check {options} part.txt --run"));
    command
        .arg("./build {in} {out}")
        .env("TMPDIR", folder.path("temporary"));
    command
}

fn is_running(id: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{id}/status"))
        .is_ok_and(|status| !status.contains("zombie"))
}

#[track_caller]
fn assert_nothing_is_left(folder: &Folder) {
    let ids = std::fs::read_to_string(folder.path("ids")).unwrap();
    assert_eq!(ids.split_whitespace().count(), 3);
    wait_until(|| !ids.split_whitespace().any(is_running));
    wait_until(|| folder.path("temporary").read_dir().unwrap().count() == 0);
}

#[test]
fn any_signal_that_ends_us_ends_the_build() {
    for (name, number) in [("HUP", 1), ("ABRT", 6), ("KILL", 9), ("TERM", 15)] {
        let folder = with_build(&format!("{START_CHILDREN}\nwait"));
        let (mut running, mut lines) = Running::start(&mut check(&folder, "--json"));
        wait_until(|| folder.path("ids").exists());
        running.signal(name);
        assert_eq!(
            (running.0.wait().unwrap().signal(), lines.next()),
            (Some(number), None),
            "{name}"
        );
        assert_nothing_is_left(&folder);
    }
}

#[test]
fn under_nohup_a_hangup_ends_nothing() {
    let folder =
        with_build("echo > started; until [ -e go ]; do sleep 0.01; done; cp \"$1\" \"$2\"");
    let mut command = Command::new("nohup");
    command.current_dir(folder.path("")).args([
        BINARY,
        "check",
        "part.txt",
        "--run",
        "./build {in} {out}",
    ]);
    let (mut running, _lines) = Running::start(&mut command);
    wait_until(|| folder.path("started").exists());
    running.signal("HUP");
    folder.write("go", "");
    assert_eq!(running.0.wait().unwrap().code(), Some(0));
}

#[test]
fn a_closed_pipe_ends_the_build() {
    // The first file is reported, into the closed pipe, while the second is being built.
    let folder = with_build(&format!(
        "case $1 in *first.txt) until [ -e ids ]; do sleep 0.01; done; exit 1 ;; esac\n{START_CHILDREN}\nwait"
    ));
    folder.write("first.txt", "");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(
        Run::of(check(&folder, "--json first.txt").stdout(writer)).status,
        141
    );
    assert_nothing_is_left(&folder);
}

#[test]
fn background_children_end_with_a_build_that_succeeds() {
    let folder = with_build(&format!("{START_CHILDREN}\ncp \"$1\" \"$2\""));
    assert_eq!(Run::of(&mut check(&folder, "")).status, 0);
    assert_nothing_is_left(&folder);
}

#[test]
fn a_build_is_stopped_at_a_time_limit_that_the_user_sets() {
    let folder = with_build(&format!("{START_CHILDREN}\nwait"));
    let run = Run::of(&mut check(&folder, "--build-timeout 2"));
    assert!(
        run.status == 2
            && run
                .err
                .contains("limit of 2 s. Raise it with --build-timeout"),
        "{}",
        run.err
    );
    assert_nothing_is_left(&folder);
    for wrong in ["0", "-1", "nan", "inf", "1e300", "soon"] {
        let run = Run::of(&mut check(&folder, &format!("--build-timeout={wrong}")));
        assert!(
            run.status == 2 && run.err.contains("expected a number of seconds"),
            "{wrong}: {}",
            run.err
        );
    }
}

#[test]
fn a_huge_log_is_not_stored_and_its_end_is_still_read() {
    // The limit on a file's size, in blocks of 512 bytes, would kill a writer whose log went to disk.
    let folder = with_build(
        "ulimit -f 2000; head -c 30000000 /dev/zero && yes | head -c 3000000 && echo 'error: at the end'; exit 1",
    );
    let run = Run::of(&mut check(&folder, ""));
    assert!(
        run.err.ends_with("error: at the end\n") && run.err.len() < 200,
        "{}",
        run.err
    );
}

#[test]
fn a_full_or_missing_temporary_folder_is_named() {
    // Every write to /dev/full fails as on a full disk.
    let folder = with_build("head -c 384 \"$1\" > \"$2\"; ln -s /dev/full \"${2%/*}/room\"");
    assert!(
        Run::of(&mut check(&folder, ""))
            .err
            .contains("temporary is full. TMPDIR")
    );
    assert!(
        Run::of(check(&folder, "").env("TMPDIR", "gone"))
            .err
            .contains("folder gone cannot be used")
    );
    folder.program("build", ": > \"$2\"");
    assert!(
        Run::of(&mut check(&folder, ""))
            .err
            .contains("build wrote an empty file")
    );
}
