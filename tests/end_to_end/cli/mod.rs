mod render;
mod writing;

use crate::shapes::*;
use crate::{BINARY, Folder};
use meshloupe_core::io::Target;
use meshloupe_core::mesh::VertexId;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    pub fn lines(&self) -> Vec<Value> {
        self.out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn json(&self) -> Value {
        <[Value; 1]>::try_from(self.lines()).unwrap()[0].clone()
    }
}

impl Folder {
    pub fn with_parts() -> Self {
        let folder = Self::new();
        folder.write("sound.stl", stl(cube()));
        folder.write("holed.stl", stl(without(cube(), 2)));
        folder.write("thin.stl", stl(finned(0.3)));
        folder
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(BINARY);
        command
            .current_dir(self.path(""))
            .args(words.split_whitespace())
            .env("XDG_CONFIG_HOME", self.path("config"));
        ["DISPLAY", "WAYLAND_DISPLAY", "NO_COLOR", "CLICOLOR_FORCE"]
            .iter()
            .for_each(|name| _ = command.env_remove(name));
        command
    }

    pub fn run(&self, words: &str) -> Run {
        Run::of(&mut self.command(words))
    }
}

#[test]
fn the_exit_status_follows_the_verdict_and_the_flags() {
    let folder = Folder::with_parts();
    let expected = [
        ("check sound.stl", 0),
        ("check holed.stl", 1),
        ("check thin.stl", 0),
        ("check thin.stl --fail-on warn", 1),
        ("check thin.stl --fail-on warn --nozzle 0.25 --strict", 1),
        ("check thin.stl --fail-on warn --scale 2", 0),
        ("check thin.stl --fail-on warn --scale 2 --min-wall 0.8", 1),
        ("check thin.stl --fail-on warn --only topology,overhangs", 0),
        ("check sound.stl --bed 5x50x50", 1),
        ("check sound.stl --printer mk3 --unit inch", 1),
        ("check sound.stl --printer mk3", 0),
        ("check sound.stl --printer prusa", 2),
        ("check sound.stl --weld -1", 2),
        ("check gone.stl sound.stl", 2),
        ("check sound.stl --only fit", 2),
        ("check sound.stl --unit cm --printer a1 --only fit", 0),
        ("check thin.stl --fail-on warn --nozzle 0.25", 0),
    ];
    expected
        .into_iter()
        .for_each(|(words, status)| assert_eq!(folder.run(words).status, status, "{words}"));
}

#[test]
fn json_has_the_documented_keys() {
    let report = Folder::with_parts().run("check --json holed.stl").json();
    assert_eq!(
        [
            &report["schema"],
            &report["file"],
            &report["format"],
            &report["verdict"],
            &report["notes"]
        ],
        [
            &json!(1),
            &json!("holed.stl"),
            &json!("stl"),
            &json!("fail"),
            &json!([])
        ]
    );
    assert_eq!(
        [
            &report["totals"]["holes"],
            &report["totals"]["volume_mm3"],
            &report["totals"]["bbox_mm"]["max"]
        ],
        [&json!(1), &Value::Null, &json!([10.0, 10.0, 10.0])]
    );
    let finding = &report["findings"][0];
    assert_eq!(
        [
            &finding["kind"],
            &finding["severity"],
            &finding["count"],
            &finding["places"][0]["object"]
        ],
        [
            &json!("boundary_edges"),
            &json!("fail"),
            &json!(3),
            &json!("Object 1")
        ]
    );
    assert_eq!(finding["places"][0]["position_mm"][2], 10.0);
}

#[test]
fn a_folder_is_checked_in_order_past_an_unreadable_file() {
    let folder = Folder::with_parts();
    ["deep/模型.STL", ".git/skipped.stl"]
        .iter()
        .for_each(|name| _ = folder.write(name, stl(cube())));
    ["notes.txt", "page.obj"]
        .iter()
        .for_each(|name| _ = folder.write(name, "<html>"));
    let run = folder.run("check --json .");
    let seen: Vec<_> = run
        .lines()
        .iter()
        .map(|line| {
            format!(
                "{} {}",
                line["file"].as_str().unwrap().replace('\\', "/"),
                line["verdict"].as_str().unwrap_or("error")
            )
        })
        .collect();
    assert_eq!(
        seen,
        [
            "./deep/模型.STL pass",
            "./holed.stl fail",
            "./page.obj error",
            "./sound.stl pass",
            "./thin.stl warn"
        ]
    );
    assert_eq!(run.status, 2);
}

#[test]
fn names_never_reach_the_terminal_or_the_page_as_anything_but_text() {
    let folder = Folder::new();
    let obj = String::from_utf8(file_of(cube(), Target::OBJ)).unwrap();
    folder.write(
        "a.obj",
        obj.replacen(
            "f 1 3 4",
            "o \x1b]0;owned\x07\u{9b}<script>alert(1)</script>\nf 1 3 4\nf 1 4 3\no rest",
            1,
        ),
    );
    for words in [
        "check a.obj --report a.html",
        "check a.obj --json",
        "convert a.obj a.ply --dry-run",
    ] {
        let out = folder.run(words).out;
        assert!(
            out.contains("owned") && !out.contains(|c: char| c.is_control() && c != '\n'),
            "{out:?}"
        );
    }
    let page = std::fs::read_to_string(folder.path("a.html")).unwrap();
    assert!(
        page.contains("&lt;script&gt;")
            && !page.contains("<script")
            && page.matches("data:image/png").count() >= 2
    );
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let folder = Folder::with_parts();
    let is_coloured = |variables: &[&str]| {
        Run::of(
            folder
                .command("check holed.stl")
                .envs(variables.iter().map(|name| (name, "1"))),
        )
        .out
        .contains('\x1b')
    };
    assert_eq!(
        [
            &[][..],
            &["CLICOLOR_FORCE"],
            &["CLICOLOR_FORCE", "NO_COLOR"]
        ]
        .map(is_coloured),
        [false, true, false]
    );
    assert!(folder.run("completions bash").out.contains("--min-wall"));
}

#[test]
fn a_closed_pipe_is_quiet() {
    let (folder, (reader, writer)) = (Folder::with_parts(), std::io::pipe().unwrap());
    drop(reader);
    // An error in JSON is printed last of all, after builds have been stopped.
    for words in [
        "check .",
        "weld gone.stl --json",
        "convert gone.stl a.3mf --json",
        "check . --markdown -",
    ] {
        let run = Run::of(folder.command(words).stdout(writer.try_clone().unwrap()));
        assert_eq!((run.status, run.err.as_str()), (141, ""), "{words}");
    }
}

#[test]
fn watching_prints_a_line_for_each_save() {
    let folder = Folder::with_parts();
    let mut child = folder
        .command("check holed.stl --watch --json")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let first = lines.next().unwrap();
    folder.write("holed.stl", "<html>");
    let second = lines.next().unwrap();
    folder.write("holed.stl", stl(cuboid([0.0; 3], [10.0, 10.0, 11.5])));
    let third = lines.next().unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(
        (
            &first["verdict"],
            second["error"].is_string(),
            &third["change"]
        ),
        (&json!("fail"), true, &json!("1 hole fixed · 1.5 mm taller"))
    );
}

#[test]
fn a_watched_folder_picks_up_a_new_file() {
    let folder = Folder::new();
    folder.write("first.stl", stl(cube()));
    let mut child = folder
        .command("check . --watch --json")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let first = lines.next().unwrap();
    std::fs::rename(
        folder.write("new.tmp", stl(inverted(cube()))),
        folder.path("second.stl"),
    )
    .unwrap();
    let second = lines.next().unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(
        first.contains("first.stl")
            && second.contains("second.stl")
            && second.contains("inverted_shells")
    );
}

#[test]
fn a_partial_check_promises_no_print() {
    assert!(
        Folder::with_parts()
            .run("check sound.stl --only topology")
            .out
            .contains("Passes: topology")
    );
}

#[test]
fn diff_tells_what_changed() {
    let folder = Folder::with_parts();
    folder.write("same.obj", file_of(cube(), Target::OBJ));
    assert_eq!(
        (
            folder.run("diff sound.stl same.obj").status,
            folder.run("diff sound.stl same.obj").out.trim()
        ),
        (0, "no change")
    );
    let run = folder.run("diff holed.stl sound.stl --json");
    assert_eq!(
        (
            run.status,
            &run.json()["identical"],
            &run.json()["fixed"][0]["kind"],
            &run.json()["new"]
        ),
        (1, &json!(false), &json!("boundary_edges"), &json!([]))
    );
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_or_no_driver_it_says_so_and_prints_the_report() {
    let (folder, screen) = (Folder::with_parts(), crate::screen::Screen::new());
    let mut driverless = screen.command(BINARY);
    driverless.arg(folder.path("holed.stl")).envs(
        [
            "VK_ICD_FILENAMES",
            "VK_DRIVER_FILES",
            "__EGL_VENDOR_LIBRARY_FILENAMES",
        ]
        .map(|name| (name, folder.path("none.json"))),
    );
    for (run, missing) in [
        (folder.run("holed.stl"), "no display"),
        (Run::of(&mut driverless), "driver"),
    ] {
        assert!(
            run.err.contains(missing)
                && !run.err.contains("panicked")
                && run.out.contains("Needs repair: 1 hole")
                && run.status == 1,
            "{}",
            run.err
        );
    }
}

#[test]
fn reports_name_the_printer_and_the_checks_that_did_not_run() {
    let folder = Folder::with_parts();
    assert!(
        folder
            .run("check sound.stl")
            .out
            .contains("fit not checked: no build volume is set")
    );
    let run = folder.run("check sound.stl --only topology --printer a1 --report a.html");
    assert!(
        run.out.contains("Bambu Lab A1, 256 × 256 × 256 mm"),
        "{}",
        run.out
    );
    let page = std::fs::read_to_string(folder.path("a.html")).unwrap();
    assert!(
        page.contains("Checked: topology. Intersections not checked. Walls not checked.")
            && !page.contains("walls under")
    );
    let report = folder
        .run("check sound.stl --json --weld 0.01 --min-wall 2")
        .json();
    assert_eq!(
        [
            &report["skipped"],
            &report["settings"]["edits"],
            &report["settings"]["printer"]["min_wall_mm"]
        ],
        [
            &json!({ "fit": "no build volume is set" }),
            &json!(["weld at 0.01 mm"]),
            &json!(2.0)
        ]
    );
}

#[test]
fn the_printers_are_listed_with_their_sources() {
    let folder = Folder::new();
    let printers = folder.run("printers --json").lines();
    assert!(printers.len() >= 40 && printers.iter().all(|printer| printer["source"].is_string()));
    let table = folder.run("printers").out;
    assert!(
        printers
            .iter()
            .all(|printer| table.contains(printer["name"].as_str().unwrap()))
    );
}
