//! Reviewing what changed: `diff` on folders and missing sides, and `meshloupe OLD NEW`.

use crate::Folder;
use crate::driver::Driver;
use crate::shapes::*;
use egui::Key;
use glam::DAffine3;
use meshloupe::ui::Launch;
use meshloupe_core::io::Target;

#[test]
fn folders_are_paired_by_name_even_across_formats() {
    let folder = Folder::new();
    for name in [
        "old/same.stl",
        "new/same.stl",
        "old/a/taller.stl",
        "old/gone.stl",
        "new/come.stl",
        "old/other.stl",
    ] {
        folder.write(name, stl(cube()));
    }
    folder.write(
        "new/a/taller.stl",
        stl(cuboid([0.0; 3], [10.0, 10.0, 12.0])),
    );
    folder.write("new/other.3mf", file_of(cube(), Target::THREE_MF));
    let run = folder.run("diff old new --json --report review.html");
    let changes: Vec<_> = run
        .lines()
        .iter()
        .map(|line| line["change"].clone())
        .collect();
    assert_eq!(
        (run.status, changes),
        (
            1,
            ["changed", "added", "deleted", "same", "same"]
                .map(Into::into)
                .to_vec()
        )
    );
    let page = std::fs::read_to_string(folder.path("review.html")).unwrap();
    assert!(
        page.contains("2 mm taller") && page.contains("gone.stl") && !page.contains("same.stl")
    );
    assert_eq!(folder.run("diff old old").status, 0);
}

#[test]
fn a_missing_side_is_an_added_or_a_deleted_file_and_a_change_can_be_drawn() {
    let folder = Folder::with_parts();
    for (words, summary) in [
        ("/dev/null sound.stl", "added"),
        ("sound.stl /dev/null", "deleted"),
    ] {
        let run = folder.run(&format!("diff {words} --json"));
        assert_eq!((run.status, &run.json()["summary"]), (1, &summary.into()));
    }
    folder.write("taller.stl", stl(cuboid([0.0; 3], [10.0, 10.0, 12.0])));
    folder.run("diff sound.stl taller.stl -o change.png");
    let picture = image::open(folder.path("change.png")).unwrap().into_rgb8();
    assert!(
        picture
            .pixels()
            .filter(|pixel| u32::from(pixel[2]) > u32::from(pixel[0]) + 80)
            .count()
            > 20_000
    );
    assert!(folder.run("chek sound.stl").err.contains("no such command"));
}

#[test]
fn two_files_open_compared_and_a_button_aligns_them() {
    let folder = Folder::new();
    let part = |depth| {
        joined([
            pocketed_plate(20.0, depth),
            moved(cube(), [110.0, 0.0, 0.0]),
        ])
    };
    let old = folder.write("old.stl", stl(part(3.0)));
    let new = folder.write(
        "new.stl",
        stl(transformed(part(3.5), DAffine3::from_rotation_z(1.0))),
    );
    let mut driver = Driver::launched(
        egui_kittest::Harness::builder(),
        Launch {
            paths: vec![new],
            old: Some(old),
            ..Launch::default()
        },
        None,
    );
    driver
        .wait_for("Since old.stl")
        .click("Align the two")
        .wait_for("turned by 57.3°");
    let aligned = folder.run("diff old.stl new.stl --align --json").json();
    assert!((aligned["max_deviation_mm"].as_f64().unwrap() - 0.5).abs() < 1e-3);
}

#[test]
fn each_save_in_the_list_has_its_own_line() {
    let folder = Folder::new();
    let save = |height: f64| folder.write("part.stl", stl(cuboid([0.0; 3], [10.0, 10.0, height])));
    let mut driver = Driver::open(&save(10.0));
    driver.press(Key::D).click("Save 1, as opened");
    save(11.0);
    driver.wait_for("Save 2");
    save(14.0);
    assert!(
        driver
            .wait_for("4 mm taller")
            .wait_for("3 mm taller")
            .shows("1 mm taller")
    );
}
