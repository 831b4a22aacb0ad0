//! The commands that write a mesh, and what they may replace.

use super::*;

#[test]
fn the_advised_weld_converts_a_cracked_part_to_a_sound_one() {
    let folder = Folder::with_parts();
    folder.write("cracked.stl", stl(inverted(cracked(&cube(), 0.002))));
    let sweep = folder.run("weld cracked.stl --json").json();
    assert_eq!(sweep["steps"][0]["boundary_edges"], 36);
    assert_eq!(
        folder
            .run(&format!(
                "convert cracked.stl fixed.3mf --fix-winding --weld {}",
                sweep["recommended_mm"]
            ))
            .status,
        0
    );
    assert_eq!(
        folder.run("check fixed.3mf --json").json()["verdict"],
        "pass"
    );
    assert_eq!(
        folder.run("weld holed.stl --json").json()["recommended_mm"],
        Value::Null
    );
    assert!(
        folder
            .run("weld sound.stl")
            .out
            .contains("No weld is needed")
    );
}

#[test]
fn nothing_that_exists_is_replaced_unasked() {
    let folder = Folder::with_parts();
    let thin = std::fs::read(folder.path("thin.stl")).unwrap();
    for words in [
        "convert sound.stl thin.stl",
        "convert thin.stl ./thin.stl --force --unit cm",
        "render sound.stl -o thin.stl",
        "check sound.stl --report thin.stl",
    ] {
        assert_eq!(
            (
                folder.run(words).status,
                std::fs::read(folder.path("thin.stl")).unwrap()
            ),
            (2, thin.clone()),
            "{words}"
        );
    }
    assert_eq!(
        folder
            .run("convert sound.stl new.obj --dry-run --json --unit cm")
            .json()["losses"][0]["kind"],
        "units"
    );
    assert!(!folder.path("new.obj").exists());
    assert_eq!(
        folder.run("convert sound.stl thin.stl --force").status
            + folder.run("diff sound.stl thin.stl").status,
        0
    );
}

#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_leaves_the_old_file_whole() {
    let folder = Folder::with_parts();
    folder.write("large.stl", stl(ring(4000)));
    // Past a limit on file size a write fails as on a full disk, or else the process is killed in it.
    for (trap, status) in [("trap '' XFSZ;", 2), ("", -1)] {
        let script = format!(
            "{trap} ulimit -c 0; ulimit -f 16; exec \"$0\" convert large.stl sound.stl --force"
        );
        assert_eq!(
            Run::of(
                Command::new("sh")
                    .current_dir(folder.path(""))
                    .args(["-c", &script, BINARY])
            )
            .status,
            status
        );
        assert_eq!(
            std::fs::read(folder.path("sound.stl")).unwrap(),
            stl(cube())
        );
    }
}

#[test]
fn each_clean_up_flag_does_its_own_step() {
    let (folder, mut mesh) = (Folder::new(), cube());
    mesh.positions.push([1.0; 3].into());
    mesh.triangles
        .extend([[1, 1, 2].map(VertexId), mesh.triangles[4]]);
    folder.write("a.obj", file_of(mesh, Target::OBJ));
    for (flag, left) in [
        ("--drop-orphans", [0, 1, 1]),
        ("--drop-collapsed", [1, 0, 1]),
        ("--drop-duplicates", [1, 1, 0]),
    ] {
        assert_eq!(
            folder
                .run(&format!("convert a.obj b.obj --force {flag}"))
                .status,
            0
        );
        let totals = &folder.run("check b.obj --json").json()["totals"];
        assert_eq!(
            [
                "orphan_vertices",
                "collapsed_triangles",
                "duplicate_triangles"
            ]
            .map(|key| totals[key].clone()),
            left,
            "{flag}"
        );
    }
    folder.write(
        "slit.obj",
        file_of(
            joined([cube(), moved(cube(), [10.005, 0.0, 0.0])]),
            Target::OBJ,
        ),
    );
    let shells = |flag: &str| {
        folder
            .run(&format!("check slit.obj --json --weld 0.01 {flag}"))
            .json()["totals"]["shells"]
            .clone()
    };
    assert_eq!(["", "--boundary-only"].map(shells), [1, 2]);
}

#[test]
fn orient_suggests_and_convert_applies_it_with_a_scale() {
    let folder = Folder::new();
    folder.write("table.stl", stl(table(40.0)));
    let first = &folder.run("orient table.stl --json").json()["orientations"][0];
    assert_eq!(
        [&first["down"], &first["supports"], &first["height_mm"]],
        [&json!([0.0, 0.0, 1.0]), &json!(false), &json!(13.0)]
    );
    assert!(
        folder
            .run("orient table.stl")
            .out
            .contains("1. Upside down")
    );
    assert_eq!(
        folder
            .run("convert table.stl out.3mf --orient best --scale 26mm")
            .status,
        0
    );
    let [before, after] =
        ["table.stl", "out.3mf"].map(|file| folder.run(&format!("check --json {file}")).json());
    assert_eq!(
        [&before["headline"], &after["headline"]],
        ["Will print, with supports", "Will print"]
    );
    assert_eq!(after["totals"]["layers"], 130);
}

#[test]
fn repair_mends_a_file_and_fails_on_what_it_cannot() {
    let folder = Folder::with_parts();
    let run = folder.run("repair holed.stl fixed.3mf --json");
    let report = run.json();
    assert_eq!(
        (
            run.status,
            [
                &report["before"]["verdict"],
                &report["after"]["verdict"],
                &report["steps"][0]["description"],
                &report["max_deviation_mm"]
            ]
        ),
        (
            0,
            [
                &json!("fail"),
                &json!("pass"),
                &json!("filled 1 hole"),
                &json!(0.0)
            ]
        )
    );
    assert_eq!(
        folder.run("check fixed.3mf --strict --fail-on warn").status,
        0
    );
    assert_eq!(
        [
            "repair holed.stl fixed.3mf",
            "repair holed.stl holed.stl --force"
        ]
        .map(|words| folder.run(words).status),
        [2, 2]
    );
    assert!(
        folder
            .run("repair sound.stl same.stl --dry-run")
            .out
            .contains("It was sound")
            && !folder.path("same.stl").exists()
    );

    let mut sheet = cube();
    sheet.triangles.truncate(2);
    folder.write("sheet.stl", stl(sheet));
    let run = folder.run("repair sheet.stl out.stl");
    assert!(
        run.status == 1
            && run.out.contains("1 open sheet")
            && run.out.contains("Not mended: 1 hole"),
        "{}",
        run.out
    );
    assert!(
        folder
            .run("convert holed.stl copy.stl")
            .out
            .contains("Still wrong: 1 hole")
    );
}

#[test]
fn a_guess_fails_a_repair_unless_any_solid_will_do() {
    let folder = Folder::with_parts();
    let foil = cuboid([0.0; 3], [8.0, 8.0, 0.2]);
    folder.write("foil.stl", stl(cracked(&foil, 0.02)));
    for (option, status) in [("", 1), (" --solid", 0)] {
        let run = folder.run(&format!("repair foil.stl out.stl --force --json{option}"));
        assert_eq!(run.status, status, "{}", run.out);
        assert!(run.json()["guessed"][0].is_object(), "{}", run.out);
    }
}
