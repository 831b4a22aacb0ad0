//! The catalogue, and choosing from it.

use crate::support::*;

fn plain(name: &str) -> String {
    name.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}

#[test]
fn every_name_and_alias_picks_its_own_printer() {
    for entry in Printer::catalogue() {
        for name in entry.aliases.iter().chain([&entry.printer.name]) {
            assert_eq!(
                Printer::find(&name.to_uppercase()).unwrap(),
                entry.printer,
                "{name}"
            );
        }
        assert!(entry.printer.build_volume_mm.is_some() && !entry.source.is_empty());
    }
    assert_eq!(
        ["a1", "A1-mini"].map(|name| Printer::find(name).unwrap().name),
        ["Bambu Lab A1", "Bambu Lab A1 mini"]
    );
}

#[test]
fn a_doubtful_name_lists_the_candidates() {
    let message = Printer::find("kobra").unwrap_err().to_string();
    assert!(
        message.contains("Anycubic Kobra 2, Anycubic Kobra 3 or Anycubic Kobra S1"),
        "{message}"
    );
    assert!(Printer::find("").is_err() && Printer::find("nonesuch").is_err());
}

/// Scripts pick these by any part of a name that only one of them has.
const SCRIPTED: [&str; 8] = [
    "Prusa MK3",
    "Prusa MINI",
    "Creality Ender-3 V2",
    "Bambu Lab X1 / P1",
    "Bambu Lab A1 mini",
    "Voron 2 350",
    "Prusa SL1",
    "Prusa SL1S",
];

#[test]
fn a_part_of_a_name_keeps_its_printer_as_the_catalogue_grows() {
    let mut taken_over = Vec::new();
    for name in SCRIPTED {
        let letters = plain(name);
        for part in (0..letters.len())
            .flat_map(|from| (from + 1..=letters.len()).map(move |to| from..to))
            .map(|range| &letters[range])
        {
            let is_unique = SCRIPTED
                .iter()
                .filter(|other| plain(other).contains(part))
                .count()
                == 1;
            if is_unique && Printer::find(part).unwrap().name != name {
                taken_over.push(part.to_owned());
            }
        }
    }
    assert_eq!(taken_over, ["bambulaba1", "a1"]);
}

#[test]
fn the_thinnest_wall_follows_the_nozzle_unless_it_is_set() {
    let wall = |options: &[(&str, f64)]| {
        let mut project = Project::default();
        for (key, value) in options {
            project.set(SetupOption::named(key).unwrap(), value.to_string());
        }
        let printer = project.setup("part.stl".as_ref()).unwrap().pipeline.printer;
        printer.for_scene(&scene_of(cube())).min_wall_mm
    };
    assert_eq!(wall(&[("nozzle", 0.6)]), 1.2);
    assert_eq!(wall(&[("min-wall", 0.8), ("nozzle", 0.6)]), 0.8);
}

#[test]
fn a_stored_printer_is_the_one_that_a_plain_file_is_judged_by() {
    for (nozzle_mm, min_wall_mm) in [
        (Some(0.6), 0.8),
        (Some(0.6), 1.2),
        (Some(0.4), 2.0),
        (None, 0.3),
    ] {
        let stored = Printer {
            nozzle_mm,
            min_wall_mm,
            overhang_degrees: 50.0,
            ..with_bed([9.0; 3])
        };
        assert_eq!(
            PrinterChoice::from(stored.clone()).for_scene(&scene_of(cube())),
            stored
        );
    }
}

#[test]
fn a_printers_own_name_never_gives_a_larger_one() {
    for (name, side_mm) in [
        ("k2", 260.0),
        ("Creality K2", 260.0),
        ("k2 pro", 300.0),
        ("k2 plus", 350.0),
    ] {
        assert_eq!(
            Printer::find(name).unwrap().build_volume_mm,
            Some(DVec3::splat(side_mm)),
            "{name}"
        );
    }
}
