//! `git difftool` hands over copies outside the project, which must be read as the project's files are.

use crate::cli::Run;
use crate::shapes::*;
use crate::{BINARY, Folder};
use std::process::Command;

fn git(folder: &Folder, words: &[&str]) -> Run {
    let mut command = Command::new("git");
    command
        .current_dir(folder.path(""))
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_CONFIG_NOSYSTEM", "1");
    // A git hook that runs the tests would otherwise aim these commands at its own repository.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    Run::of(
        command
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
            .args(words),
    )
}

fn commit(folder: &Folder) {
    for words in [&["init"][..], &["add", "."], &["commit", "-m", "Save"]] {
        assert_eq!(git(folder, words).status, 0);
    }
}

/// The deviation that the tool reports in each way that git can run it.
fn deviations_mm(folder: &Folder, options: &str) -> Vec<f64> {
    let tool =
        format!("difftool.meshloupe.cmd='{BINARY}' diff --json {options} \"$LOCAL\" \"$REMOTE\"");
    let mut deviations = Vec::new();
    for sides in [
        &["HEAD~"][..],
        &["HEAD~", "HEAD"],
        &["-d", "HEAD~"],
        &["-d", "HEAD~", "HEAD"],
    ] {
        let run = git(
            folder,
            &[&["-c", &tool, "difftool", "-y", "-t", "meshloupe"], sides].concat(),
        );
        let deviation = run.json()["max_deviation_mm"].as_f64();
        deviations.push(
            deviation
                .unwrap_or_else(|| panic!("{sides:?}: {}", run.out))
                .round(),
        );
    }
    deviations
}

#[test]
fn gits_copies_get_the_options_of_their_place_in_the_project() {
    let folder = Folder::new();
    folder.write(
        "meshloupe.toml",
        "[[override]]\nfiles = 'parts/metric/'\nunit = 'cm'",
    );
    for height in [10.0, 12.0] {
        folder.write(
            "parts/metric/part.stl",
            stl(cuboid([0.0; 3], [10.0, 10.0, height])),
        );
        commit(&folder);
    }
    assert_eq!(deviations_mm(&folder, ""), [20.0; 4]);
    assert_eq!(deviations_mm(&folder, "--no-config"), [2.0; 4]);
}

#[test]
fn gits_copy_of_a_script_finds_its_includes() {
    let folder = Folder::new();
    folder.write(
        "lib/block.scad",
        "module block(height) cube([width, 10, height]);",
    );
    folder.write("parts/size.scad", "width = 10;");
    for height in [10, 12] {
        folder.write(
            "parts/part.scad",
            format!("include <size.scad>\ninclude <../lib/block.scad>\nblock({height});"),
        );
        commit(&folder);
    }
    assert_eq!(deviations_mm(&folder, "--also scad"), [2.0; 4]);
}
