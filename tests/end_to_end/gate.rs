//! A repository of parts: `meshloupe.toml`, baselines, and what CI reads.

use crate::Folder;
use crate::cli::Run;
use crate::shapes::*;
use meshloupe_core::io::Target;
use meshloupe_core::mesh::Mesh;
use serde_json::{Value, json};

fn failing(run: &Run) -> Vec<String> {
    let stopped = run
        .lines()
        .into_iter()
        .filter(|line| line["fails_gate"] == true);
    stopped
        .map(|line| line["file"].as_str().unwrap().replace('\\', "/"))
        .collect()
}

#[test]
fn brief_is_a_line_a_file_worst_first_and_the_full_text_advises_once() {
    let folder = Folder::with_parts();
    folder.write("another.stl", stl(without(cube(), 5)));
    folder.write("web.stl", "<html>");
    let run = folder.run("check . --brief");
    let words: Vec<_> = run
        .out
        .lines()
        .map(|line| line.split_whitespace().next().unwrap())
        .collect();
    assert_eq!(
        (run.status, words),
        (2, vec!["error", "FAIL", "FAIL", "warn", "pass", "5"])
    );
    let remedy = meshloupe_core::check::Kind::BoundaryEdges.about().remedy;
    assert_eq!(folder.run("check .").out.matches(remedy).count(), 1);
}

#[test]
fn json_lists_the_largest_hundred_places_and_counts_them_all() {
    let folder = Folder::new();
    let cubes = (0..150).map(|step| {
        moved(
            without(cuboid([0.0; 3], [1.0 + 0.01 * f64::from(step); 3]), 2),
            [f64::from(step) * 5.0, 0.0, 0.0],
        )
    });
    folder.write("many.stl", stl(joined(cubes)));
    let holes = |flag: &str| {
        folder
            .run(&format!("check many.stl --json --only topology {flag}"))
            .json()["findings"][0]
            .clone()
    };
    let (few, all) = (holes(""), holes("--all-places"));
    assert_eq!(
        (&few["place_count"], all["places"].as_array().unwrap().len()),
        (&json!(150), 150)
    );
    assert_eq!(
        few["places"].as_array().unwrap()[..],
        all["places"].as_array().unwrap()[..100]
    );
}

#[test]
fn the_nearest_config_applies_with_its_overrides_and_flags_win() {
    let folder = Folder::new();
    let config = "printer = 'mk3'\nmin-wall = 2\nexclude = ['old/', '*-test.stl']\n\n[[override]]\nfiles = 'us/*.stl'\nunit = 'cm'\nbed = [50, 50, 50]\n";
    folder.write(
        "meshloupe.toml",
        format!("\u{feff}{}", config.replace('\n', "\r\n")),
    );
    folder.write("own/meshloupe.toml", "nozzle = 0.6");
    for name in [
        "a.stl",
        "us/b.STL",
        "own/c.stl",
        "deep/old/d.stl",
        "e-test.stl",
    ] {
        folder.write(name, stl(cube()));
    }
    let settings = |words: &str| -> Vec<Value> {
        let facts = |line: Value| {
            json!([
                line["settings"]["unit"],
                line["settings"]["printer"]["min_wall_mm"],
                line["settings"]["printer"]["build_volume_mm"][0]
            ])
        };
        folder.run(words).lines().into_iter().map(facts).collect()
    };
    assert_eq!(
        settings("check . --json"),
        [
            json!(["mm", 2.0, 250.0]),
            json!(["mm", 1.2, null]),
            json!(["cm", 2.0, 50.0])
        ]
    );
    assert_eq!(
        settings("check us --json --unit mm --min-wall 1 --printer a1"),
        [json!(["mm", 1.0, 256.0])]
    );
    assert_eq!(
        settings("check us --json --no-config"),
        [json!(["mm", 0.8, null])]
    );
    assert_eq!(
        settings("check . --json --exclude own --exclude us/b.*").len(),
        1
    );
    assert!(
        folder
            .run("check e-test.stl")
            .out
            .contains("set by meshloupe.toml")
    );
    assert!(
        folder.run("check own/c.stl --json").json()["settings"]["config_file"]
            .as_str()
            .unwrap()
            .contains("own")
    );
}

#[test]
fn a_wrong_config_is_one_error_with_its_line_and_it_never_names_a_command() {
    let folder = Folder::with_parts();
    for (config, words) in [
        (
            "strict = true\nmin_wall = 1",
            "line 2: the key \"min_wall\" is unknown; did you mean min-wall?",
        ),
        (
            "[[override]]\nfiles = 'none'\nunit = 'yard'",
            "line 3: unit: expected",
        ),
        (
            "\n[[override]]\nunit = 'mm'",
            "line 2: an override needs files",
        ),
        ("printer = mk3", "line 1"),
        (
            "build-timeout = 9000",
            "give --build-timeout on the command line",
        ),
        ("run = 'cp {in} {out}'", "cannot name a command"),
    ] {
        folder.write("meshloupe.toml", config);
        for run in [
            folder.run("check ."),
            folder.run("convert sound.stl out.3mf"),
        ] {
            assert!(
                run.status == 2 && run.err.matches(words).count() == 1,
                "{config}: {}",
                run.err
            );
        }
    }
}

#[test]
fn a_baseline_accepts_what_is_known_through_a_new_export_and_stops_what_is_new_or_worse() {
    let folder = Folder::new();
    let holed = || holed(ring(3000), 3);
    folder.write("parts/ring.stl", stl(holed()));
    folder.write("parts/thin.stl", stl(finned(0.3)));
    folder.write("parts/sound.stl", stl(cube()));
    folder.write(
        "meshloupe.toml",
        "fail-on = 'warn'\nbaseline = 'ci/accepted.json'",
    );
    std::fs::create_dir(folder.path("ci")).unwrap();
    assert_eq!(folder.run("check parts").status, 2);
    assert_eq!(
        folder
            .run("check parts --save-baseline ci/accepted.json")
            .status,
        0
    );
    let saved = || std::fs::read_to_string(folder.path("ci/accepted.json")).unwrap();
    let first = saved();
    assert!(first.contains("\"../parts/ring.stl\""), "{first}");

    let mut shuffled = holed();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled.triangles);
    folder.write("parts/ring.stl", stl(shuffled.clone()));
    folder.run("check parts/ring.stl --save-baseline ci/accepted.json");
    assert_eq!(saved(), first);
    std::fs::remove_file(folder.path("parts/ring.stl")).unwrap();
    folder.write("parts/ring.3mf", file_of(shuffled, Target::THREE_MF));
    assert_eq!(
        Run::of(folder.command("check .").current_dir(folder.path("parts"))).status,
        0
    );

    folder.write("parts/sound.stl", stl(without(cube(), 2)));
    assert_eq!(
        failing(&folder.run("check parts --json")),
        ["parts/sound.stl"]
    );
    folder.write("parts/sound.stl", stl(cube()));
    folder.write("parts/thin.stl", stl(finned(0.15)));
    folder.write("parts/ring.3mf", file_of(ring(3000), Target::THREE_MF));
    assert_eq!(
        failing(&folder.run("check parts --json")),
        ["parts/thin.stl"]
    );
    assert!(
        folder
            .run("check parts --brief")
            .out
            .contains("fixed: 3 holes")
    );
    assert!(
        folder
            .run("check parts --save-baseline meshloupe.toml")
            .err
            .contains("not a Meshloupe baseline")
    );
}

fn holed_with_a_floating_cube() -> Mesh {
    joined([
        without(cube(), 2),
        moved(cube(), [30.0, 0.0, 20.0]),
        moved(finned(0.3), [0.0, 40.0, 0.0]),
    ])
}

#[test]
fn saving_a_baseline_keeps_what_the_run_did_not_look_for() {
    let folder = Folder::new();
    let overlapping = joined([
        cube(),
        moved(cube(), [5.0, 5.0, 0.0]),
        moved(finned(0.6), [0.0, 40.0, 0.0]),
    ]);
    let hollow = joined([cube(), inverted(cuboid([3.0; 3], [7.0; 3]))]);
    let cases = [
        (holed_with_a_floating_cube(), "", "--only topology"),
        (holed_with_a_floating_cube(), "", "--only layers"),
        (holed_with_a_floating_cube(), "", "--only walls"),
        (cube(), "--bed 5x5x5", ""),
        (overlapping, "--strict", ""),
        (finned(1.5), "--min-wall 2", ""),
        (hollow, "--printer sl1s", ""),
    ];
    for (index, (mesh, first_options, later_options)) in cases.into_iter().enumerate() {
        folder.write("part.stl", stl(mesh));
        let save = |options: &str| {
            folder.run(&format!(
                "check part.stl --json --save-baseline {index}.json {options}"
            ))
        };
        let accepted = save(first_options).json()["baseline"]["accepted_count"].clone();
        assert!(accepted.as_u64().unwrap() > 0, "{index}");
        assert_eq!(
            save(later_options).json()["baseline"]["fixed_count"],
            0,
            "{index}"
        );
        let gate = folder.run(&format!(
            "check part.stl --json --fail-on warn --baseline {index}.json {first_options}"
        ));
        assert_eq!(
            (gate.status, &gate.json()["baseline"]["accepted_count"]),
            (0, &accepted),
            "{index}"
        );
    }
}

#[test]
fn a_partial_save_follows_a_moved_part_into_another_format_and_drops_what_is_fixed() {
    let folder = Folder::new();
    folder.write("part.stl", stl(holed_with_a_floating_cube()));
    folder.run("check . --save-baseline accepted.json");
    std::fs::remove_file(folder.path("part.stl")).unwrap();
    let mended = joined([
        cube(),
        moved(cube(), [30.0, 0.0, 20.0]),
        moved(finned(0.3), [0.0, 40.0, 0.0]),
    ]);
    folder.write(
        "part.3mf",
        file_of(moved(mended, [100.0, 50.0, 0.0]), Target::THREE_MF),
    );
    folder.run("check . --only topology --save-baseline accepted.json");
    let saved = std::fs::read_to_string(folder.path("accepted.json")).unwrap();
    assert!(
        saved.contains("floating_parts")
            && !saved.contains("boundary_edges")
            && !saved.contains("part.stl")
    );
    assert_eq!(
        folder
            .run("check . --fail-on warn --baseline accepted.json")
            .status,
        0
    );
}

#[cfg(unix)]
#[test]
fn an_unreadable_file_keeps_its_entry_and_a_deleted_one_loses_it() {
    let folder = Folder::new();
    for name in ["cut.stl", "linked.stl", "exported.stl", "deleted.stl"] {
        folder.write(name, stl(without(cube(), 2)));
    }
    folder.run("check . --save-baseline accepted.json");
    for name in ["linked.stl", "exported.stl", "deleted.stl"] {
        std::fs::remove_file(folder.path(name)).unwrap();
    }
    folder.write("cut.stl", "");
    folder.write("exported.3mf", "");
    std::os::unix::fs::symlink("unmounted/linked.stl", folder.path("linked.stl")).unwrap();
    assert_eq!(
        folder.run("check . --save-baseline accepted.json").status,
        2
    );
    let saved: Value =
        serde_json::from_slice(&std::fs::read(folder.path("accepted.json")).unwrap()).unwrap();
    assert_eq!(
        Vec::from_iter(saved["files"].as_object().unwrap().keys()),
        ["cut.stl", "exported.stl", "linked.stl"]
    );
}

#[test]
fn a_dash_is_standard_output_or_an_error_and_never_a_file() {
    let folder = Folder::with_parts();
    for option in ["--markdown", "--junit"] {
        folder.run(&format!("check . {option} out{option}"));
        let run = folder.run(&format!("check . {option} -"));
        assert_eq!(
            (run.status, run.out),
            (
                1,
                std::fs::read_to_string(folder.path(&format!("out{option}"))).unwrap()
            )
        );
    }
    for words in [
        "check . --markdown - --json",
        "check . --markdown - --junit -",
        "check . --report -",
        "check . --save-baseline -",
        "diff sound.stl holed.stl --report -",
        "render sound.stl -o -",
    ] {
        assert_eq!(folder.run(words).status, 2, "{words}");
    }
    assert!(!folder.path("-").exists());
}

#[test]
fn a_baseline_of_version_1_opens_and_a_later_one_is_left_alone() {
    let folder = Folder::with_parts();
    let stored = r#"{"meshloupe_baseline": 1, "files": {"holed.stl": {"bbox_mm": {"min":[0,0,0],"max":[10,10,10]}, "places": [
        {"kind":"boundary_edges","severity":"fail","centre_mm":[6.67,3.33,10.0],"size_mm":14.14}]}}}"#;
    folder.write("accepted.json", stored);
    assert_eq!(
        folder
            .run("check holed.stl --json --baseline accepted.json")
            .json()["baseline"]["accepted_count"],
        1
    );
    folder.write("accepted.json", stored.replace(": 1,", ": 2,"));
    assert!(
        folder
            .run("check holed.stl --save-baseline accepted.json")
            .err
            .contains("later Meshloupe")
    );
}

#[cfg(unix)]
#[test]
fn names_stay_text_in_all_that_ci_reads() {
    let (folder, name) = (Folder::with_parts(), "::error::<a>&\"|[x](y) @z,%\n.stl");
    folder.write(name, stl(without(cube(), 2)));
    let mut command =
        folder.command("check thin.stl sound.stl --github --junit out.xml --markdown out.md");
    let run = Run::of(
        command
            .arg(name)
            .env("GITHUB_STEP_SUMMARY", folder.path("summary")),
    );
    let read = |name: &str| std::fs::read_to_string(folder.path(name)).unwrap();

    let token = run
        .out
        .lines()
        .next()
        .unwrap()
        .strip_prefix("::stop-commands::")
        .unwrap();
    let commands: Vec<_> = run
        .out
        .split_once(&format!("\n::{token}::\n"))
        .unwrap()
        .1
        .lines()
        .collect();
    assert!(
        commands[0].starts_with(
            "::error file=%3A%3Aerror%3A%3A<a>&\"|[x](y) @z%2C%25 .stl,title=Holes::1 hole."
        ),
        "{commands:?}"
    );
    assert!(
        commands.len() == 2 && commands[1].starts_with("::warning file=thin.stl,"),
        "{commands:?}"
    );

    assert_eq!(read("summary").trim(), read("out.md").trim());
    assert!(
        read("out.md")
            .lines()
            .filter(|line| line.starts_with('|'))
            .all(|row| row.matches('|').count() == 4 && !row.contains(['[', '@']))
    );

    let xml = read("out.xml");
    let (mut reader, mut names) = (quick_xml::Reader::from_str(&xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Start(tag) if tag.name().into_inner() == "testcase" => {
                names.push(
                    tag.try_get_attribute("name")
                        .unwrap()
                        .unwrap()
                        .normalized_value(quick_xml::XmlVersion::Implicit1_0)
                        .unwrap()
                        .into_owned(),
                );
            }
            quick_xml::events::Event::Eof => break,
            _ => {}
        }
    }
    assert_eq!(names, [&name.replace('\n', " "), "thin.stl", "sound.stl"]);
    assert!(xml.contains(r#"tests="3" failures="1" errors="0""#));
}

#[test]
fn the_page_of_a_folder_is_worst_first() {
    let folder = Folder::with_parts();
    folder.run("check . --report all.html");
    let page = std::fs::read_to_string(folder.path("all.html")).unwrap();
    assert!(
        ["holed.stl", "thin.stl", "sound.stl"]
            .map(|name| page.rfind(name).unwrap())
            .is_sorted()
    );
    assert!(
        page.matches("data:image/jpeg").count() >= 3 && page.len() < 3 * 80_000,
        "{}",
        page.len()
    );
}

#[test]
fn the_tally_names_its_printer_and_says_will_print_only_of_what_was_sliced() {
    let folder = Folder::new();
    folder.write("small.stl", stl(cube()));
    assert!(
        folder
            .run("check . --brief --printer k2")
            .out
            .contains("1 file for Creality K2: 1 will print,")
    );
    folder.write("huge.stl", stl(cuboid([0.0; 3], [3000.0; 3])));
    assert!(
        folder
            .run("check . --brief")
            .out
            .contains("2 files: 1 will print, 1 pass these checks,")
    );
}
