//! Only the user makes a script run, whatever a folder's own `meshloupe.toml` says.

use crate::Folder;
use crate::cli::Run;
use crate::cli_on_linux::Running;
use crate::driver::Driver;
use crate::shapes::*;
use meshloupe::ui::Launch;
use meshloupe_core::io::Target;
use meshloupe_core::project::SetupOption;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

/// The folder `parts` has a mesh, a script and this config. The `openscad` in `bin` leaves the file `ran`.
fn with_config(config: &str) -> Folder {
    let folder = Folder::new();
    folder.write("parts/meshloupe.toml", config);
    folder.write("parts/sound.stl", stl(cube()));
    folder.write("parts/deep/part.SCAD", "cube(7);");
    folder.program(
        "bin/openscad",
        r#"echo > ran; /bin/cp parts/sound.stl "$4""#,
    );
    folder
}

fn command(folder: &Folder, words: &str) -> Command {
    let mut command = folder.command(words);
    command.env("PATH", folder.path("bin"));
    command
}

#[test]
fn no_config_makes_a_script_run_and_the_flag_does() {
    for config in [
        "also = 'scad'",
        "also = 'all'",
        "also = ['step', ' .SCAD']",
        "[[override]]\nfiles = 'deep/'\nalso = 'scad'",
    ] {
        let folder = with_config(config);
        for words in [
            "check parts",
            "check parts --json",
            "check parts --brief",
            "diff parts parts",
            "parts",
        ] {
            let run = Run::of(&mut command(&folder, words));
            assert_eq!(run.status, 0, "{config}, {words}: {}", run.err);
            assert!(
                run.err.contains("part.SCAD") && run.err.contains("add --also scad"),
                "{words}: {}",
                run.err
            );
            assert!(!folder.path("ran").exists(), "{config}, {words}");
        }
        let run = Run::of(&mut command(&folder, "check parts --json --also scad"));
        assert_eq!(
            (
                run.lines().len(),
                run.err.as_str(),
                folder.path("ran").exists()
            ),
            (2, "", true)
        );
    }
}

#[test]
fn a_link_or_a_meshs_name_does_not_make_a_script_run() {
    let folder = with_config("also = 'all'");
    folder.write("parts/named.stl", "cube(7);");
    std::os::unix::fs::symlink("deep/part.SCAD", folder.path("parts/linked.stl")).unwrap();
    std::os::unix::fs::symlink("sound.stl", folder.path("parts/linked.scad")).unwrap();
    let run = Run::of(&mut command(&folder, "check parts --json"));
    assert_eq!((run.lines().len(), folder.path("ran").exists()), (3, false));
}

#[test]
fn a_config_does_not_choose_the_files_that_a_command_runs() {
    let folder = with_config("also = 'py'");
    folder.write("parts/tool.py", "");
    folder.program(
        "bin/build",
        r#"echo "$1" >> built; /bin/cp parts/sound.stl "$2""#,
    );
    let run = Run::of(command(&folder, "check parts --run").arg("build {in} {out}"));
    assert!(run.err.contains("add --also py"), "{}", run.err);
    assert!(
        !std::fs::read_to_string(folder.path("built"))
            .unwrap()
            .contains("tool.py")
    );
}

#[test]
fn allowing_scripts_keeps_the_configs_other_formats() {
    let folder = with_config("also = 'off,scad'");
    folder.write("parts/other.off", file_of(cube(), Target::STL));
    let count = |words: &str| Run::of(&mut command(&folder, words)).lines().len();
    assert_eq!(
        [
            count("check parts --json"),
            count("check parts --json --also scad")
        ],
        [2, 3]
    );
}

#[test]
fn all_that_ci_reads_names_the_unbuilt_scripts_and_only_scripts_is_no_pass() {
    let folder = with_config("also = 'scad'");
    let run = Run::of(&mut command(
        &folder,
        "check parts --github --junit a.xml --markdown a.md --report a.html",
    ));
    assert!(
        run.out
            .lines()
            .any(|line| line.starts_with("::warning") && line.contains("--also scad"))
    );
    for name in ["a.xml", "a.md", "a.html"] {
        let text = std::fs::read_to_string(folder.path(name)).unwrap();
        assert!(
            text.contains("part.SCAD") && text.contains("--also scad"),
            "{name}"
        );
    }
    let run = Run::of(&mut command(&folder, "check parts/deep"));
    assert!(
        run.status == 2 && run.err.contains("has only scripts"),
        "{}",
        run.err
    );
}

#[test]
fn watching_runs_no_script_that_comes_later() {
    let folder = with_config("also = 'scad'");
    let (mut watching, mut lines) =
        Running::start(command(&folder, "check parts --watch --json").stderr(Stdio::piped()));
    let mut warnings = BufReader::new(watching.0.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(
        lines.next().unwrap().contains("sound.stl")
            && warnings.next().unwrap().contains("1 script")
    );
    folder.write("parts/later.scad", "cube(7);");
    assert!(warnings.next().unwrap().contains("later.scad"));
    folder.write("parts/later.stl", stl(cube()));
    assert!(lines.next().unwrap().contains("later.stl") && !folder.path("ran").exists());
}

#[test]
fn the_folder_view_builds_scripts_only_in_the_folder_that_the_flag_came_with() {
    let (own, strangers) = (with_config(""), with_config("also = 'scad'"));
    let mut driver = Driver::with_settings(Some(&strangers.path("parts")), None);
    driver
        .wait_for("1 file · watching")
        .wait_for("add --also scad");

    let mut launch = Launch {
        paths: vec![own.path("parts")],
        ..Launch::default()
    };
    launch
        .project
        .set(SetupOption::named("also").unwrap(), "scad".into());
    let mut driver = Driver::launched(egui_kittest::Harness::builder(), launch, None);
    driver.wait_for("part.SCAD: Will print");
    driver
        .drop_files([strangers.path("parts")])
        .wait_for("1 file · watching")
        .wait_for("1 script not built");
}
