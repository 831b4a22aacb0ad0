//! Parts that a program builds: OpenSCAD scripts, and `--run`.

use crate::Folder;
use crate::cli::Run;
use crate::cli_on_linux::Running;
use crate::driver::Driver;
use crate::shapes::*;
use serde_json::Value;
use std::time::{Duration, Instant};

fn with_script() -> Folder {
    let folder = Folder::new();
    folder.write("part.scad", "include <my lib/block.scad>\nblock();");
    folder.write(
        "my lib/block.scad",
        "include <size.scad>\nmodule block() cube([10, 10, height]);",
    );
    folder.write("my lib/size.scad", "height = 5;");
    folder
}

#[track_caller]
pub fn wait_until(is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(30));
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn every_command_takes_a_script_and_none_replaces_what_it_imports() {
    let folder = with_script();
    let report = folder.run("check part.scad --json").json();
    assert_eq!(
        (&report["format"], &report["totals"]["volume_mm3"]),
        (&"openscad".into(), &500.0.into())
    );
    for words in [
        "convert part.scad a.stl",
        "repair part.scad b.3mf",
        "weld part.scad",
        "orient part.scad",
        "diff part.scad a.stl",
    ] {
        let run = folder.run(words);
        assert_eq!(run.status, 0, "{words}: {}", run.err);
    }
    folder.write("wrapper.scad", "import(\"a.stl\");");
    assert!(
        folder
            .run("convert wrapper.scad a.stl --force")
            .err
            .contains("is a source")
    );
}

#[test]
fn a_folder_takes_scripts_only_when_asked() {
    let folder = with_script();
    folder.write("sound.stl", stl(cube()));
    assert_eq!(
        [
            folder.run("check . --json"),
            folder.run("check . --json --also scad")
        ]
        .map(|run| run.lines().len()),
        [1, 4]
    );
}

#[test]
fn errors_name_their_file_and_line_and_a_part_with_pieces_missing_is_one() {
    let folder = Folder::new();
    folder.write("bad.scad", "\nmodule m() { cube(1 }");
    for (script, words) in [
        ("use <bad.scad>\ncube(1);", "in file bad.scad, line 2"),
        ("include <gone.scad>\ncube(1);", "gone.scad"),
        ("square(1);", "not a 3D object"),
    ] {
        folder.write("part.scad", script);
        let run = folder.run("check part.scad --json");
        assert!(
            run.status == 2 && run.json()["error"].as_str().unwrap().contains(words),
            "{}",
            run.out
        );
    }
    folder.program("openscad", "echo > ran");
    let run = Run::of(folder.command("check part.scad").env("PATH", "."));
    assert!(
        run.err.contains("apt install openscad") && !folder.path("ran").exists(),
        "{}",
        run.err
    );
}

#[test]
fn whatever_leaves_a_piece_out_is_an_error() {
    let folder = Folder::new();
    folder.write(
        "pointer.stl",
        "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 684\n",
    );
    let long_log = "for (i = [1:3000]) echo([for (j = [1:100]) j]);";
    let cases = [
        ("import(\"gone.stl\");", "gone.stl"),
        ("import(\"gone.3mf\");", "gone.3mf"),
        ("import(\"pointer.stl\");", "pointer.stl"),
        ("surface(\"gone.png\");", "gone.png"),
        ("linear_extrude(1) import(\"gone.dxf\");", "gone.dxf"),
        ("use <gone.scad>", "gone.scad"),
        (&format!("include <gone.scad>\n{long_log}"), "gone.scad"),
        (&format!("{long_log} hoel(); {long_log}"), "hoel"),
        ("cube(sise(1));", "sise"),
        ("cylinder(h = hieght);", "hieght"),
        ("echo(hieght) cylinder(h = hieght);", "hieght"),
        ("cube([1, undef, 1]);", "Unable to convert"),
        ("square(1);", "2D"),
        ("cube(1) sphere(1);", "child modules"),
        (
            "module third() children(2); third() cube(1);",
            "out of bounds",
        ),
    ];
    for (piece, words) in cases {
        folder.write("part.scad", format!("cube(10);\n{piece}\n"));
        let run = folder.run("check part.scad --json");
        assert!(
            run.status == 2 && run.json()["error"].as_str().unwrap().contains(words),
            "{piece}: {}",
            run.out
        );
    }
}

#[test]
fn a_warning_that_changes_no_shape_is_a_note() {
    let folder = Folder::new();
    for script in [
        "a = 1;\na = 10;\ncube(a);",
        "echo(\"size\", old_name); cube(10);",
        "cube($size == undef ? 10 : $size);",
        "module block(at) translate(at) cube(10, colour = 1); block();",
        "color(\"no such\") cube(10);",
    ] {
        folder.write("part.scad", script);
        let report = folder.run("check part.scad --json").json();
        assert_eq!(report["totals"]["volume_mm3"], 1000.0, "{script}: {report}");
        assert!(
            report["notes"][0]
                .as_str()
                .unwrap()
                .starts_with("OpenSCAD: "),
            "{script}"
        );
    }
}

#[test]
fn a_snap_builds_in_a_folder_that_it_may_write_to() {
    let folder = Folder::new();
    folder.write("part.scad", stl(cube()));
    // As the confined program does, it fails to write anywhere else.
    folder.program(
        "snap/bin/openscad-nightly",
        r#"case $4 in "$HOME"/snap/openscad-nightly/*) /bin/cp "$5" "$4" ;; esac"#,
    );
    let mut command = folder.command("check part.scad");
    let run = Run::of(
        command
            .env("PATH", folder.path("snap/bin"))
            .env("HOME", folder.path("home")),
    );
    assert_eq!(run.status, 0, "{}", run.err);
}

#[test]
fn the_window_follows_includes_and_keeps_the_last_good_part_through_an_error() {
    let folder = with_script();
    folder.write("my lib/size.scad", "height = ;");
    let mut driver = Driver::with_settings(Some(&folder.path("part.scad")), None);
    driver.wait_for("cannot be built");
    folder.write("my lib/size.scad", "height = 5;");
    driver.wait_for("10 × 10 × 5 mm");
    folder.write("my lib/size.scad", "\nheight = 7 7;");
    assert!(driver.wait_for("size.scad, line 2").shows("10 × 10 × 5 mm"));
    folder.write("my lib/size.scad", "height = 7;");
    assert!(!driver.wait_for("2 mm taller").shows("line 2"));
}

#[test]
fn a_name_is_only_ever_an_argument() {
    let folder = Folder::new();
    let name = "-a $(touch ran); {out}.txt";
    folder.write(name, stl(cube()));
    let check = |line: &str| {
        Run::of(
            folder
                .command("check --json --run")
                .args([line, "--", name]),
        )
    };
    assert_eq!(check("cp {in} {out}").json()["totals"]["triangles"], 12);
    assert_eq!(check("cp {in} {out}.obj").status, 0);
    assert!(
        check("sh -c 'cp {in} {out}'")
            .err
            .contains("an argument of its own")
    );
    assert!(
        check("no-such-program {out}")
            .out
            .contains("no-such-program was not found")
    );
    assert!(check("true {out}").out.contains("true wrote no mesh"));
    assert!(!folder.path("ran").exists());
}

#[test]
fn a_python_error_gives_the_line_of_the_script() {
    let folder = Folder::new();
    folder.write("part.py", "import json\n\njson.loads('{')");
    let error = Run::of(
        folder
            .command("check part.py --run")
            .arg("python3 {in} {out}"),
    )
    .err;
    assert!(
        error.contains("JSONDecodeError") && error.contains("in file part.py, line 3"),
        "{error}"
    );
}

#[test]
fn a_newer_save_and_an_interrupt_each_end_the_build_with_its_children() {
    let folder = Folder::new();
    // An empty source makes a build that never ends, by a child that says who it is.
    folder.program(
        "build",
        "[ -s \"$1\" ] && exec cp \"$1\" \"$2\"\nsleep 600 &\necho $! > id.part; mv id.part id\nwait",
    );
    std::fs::create_dir(folder.path("temporary")).unwrap();
    let stuck_child = || {
        folder.write("part.txt", "");
        wait_until(|| folder.path("id").exists());
        let id = std::fs::read_to_string(folder.path("id")).unwrap();
        std::fs::remove_file(folder.path("id")).unwrap();
        move || {
            !std::fs::read_to_string(format!("/proc/{}/status", id.trim()))
                .is_ok_and(|status| !status.contains("zombie"))
        }
    };
    let mut command = folder.command("check part.txt --watch --json --run");
    let (mut watching, mut lines) = Running::start(
        command
            .arg("./build {in} {out}")
            .env("TMPDIR", folder.path("temporary")),
    );

    let has_ended = stuck_child();
    folder.write("part.txt", stl(cube()));
    assert_eq!(
        serde_json::from_str::<Value>(&lines.next().unwrap()).unwrap()["verdict"],
        "pass"
    );
    wait_until(has_ended);

    let has_ended = stuck_child();
    watching.signal("INT");
    watching.0.wait().unwrap();
    wait_until(has_ended);
    assert_eq!(folder.path("temporary").read_dir().unwrap().count(), 0);
}
