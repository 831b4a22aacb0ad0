//! The registry, and what a report claims, records and reuses.

use crate::support::*;
use std::sync::Arc;

fn flawed() -> Scene {
    scene_of(joined([
        without(cube(), 2),
        cuboid([20.0, 0.0, 5.0], [50.0, 30.0, 5.5]),
    ]))
}

#[test]
fn every_kind_but_those_of_a_weld_has_its_check() {
    let unchecked: Vec<_> = Kind::ALL
        .iter()
        .filter(|kind| kind.group().is_none())
        .collect();
    assert_eq!(unchecked, [&Kind::ClosedSeams, &Kind::MovedVertices]);
}

#[test]
fn a_check_that_could_not_run_says_so_and_claims_nothing() {
    let huge = model(cuboid([0.0; 3], [5000.0; 3]));
    let only =
        |groups: &[Group]| Report::of(&huge, &Printer::default(), groups, &Progress::default());
    assert_eq!(
        only(&[Group::Fit]).unwrap_err().to_string(),
        "nothing was checked: fit is skipped, as no build volume is set"
    );
    let report = only(&[Group::Topology, Group::Fit]).unwrap();
    assert_eq!(
        (report.judgement().headline.as_str(), &report.groups[..]),
        ("Passes: topology", &[Group::Topology][..])
    );
    assert!(report.skipped.contains_key(&Group::Fit));
    assert_eq!(
        only(Group::ALL).unwrap().judgement().headline,
        "Passes: topology, intersections, walls, overhangs"
    );
}

#[test]
fn a_saved_report_loads_whole_with_its_settings() {
    let pipeline = Pipeline {
        recipe: Recipe {
            options: Options {
                unit: Some(Unit::Millimetre),
                up: Some(Up::Y),
            },
            edits: vec![weld(Weld::Within(0.01))],
        },
        printer: Printer::find("x1").unwrap().into(),
        ..Pipeline::default()
    };
    let report = pipeline
        .run(flawed().into(), &Progress::default())
        .unwrap()
        .report;
    let saved = serde_json::to_value(&report).unwrap();
    let loaded: Report = serde_json::from_value(saved.clone()).unwrap();
    assert_eq!(
        (serde_json::to_value(&loaded).unwrap(), &loaded.totals),
        (saved, &report.totals)
    );
    let settings = loaded.settings.clone().unwrap();
    assert_eq!(
        (settings.printer, settings.up, settings.edits),
        (
            Printer::find("x1").unwrap(),
            Up::Y,
            vec!["weld at 0.01 mm".into()]
        )
    );
    assert!(PlaceChanges::between(&loaded, &report).new.is_empty());
    assert_eq!(
        PlaceChanges::between(&loaded, &piped(scene_of(cube())).report).fixed[0].kind,
        Kind::BoundaryEdges
    );
}

#[test]
fn only_the_checks_whose_settings_changed_run_again() {
    let first = piped(flawed());
    let printer = Printer {
        overhang_degrees: 30.0,
        ..with_bed([40.0; 3])
    };
    let pipeline = Pipeline {
        printer: printer.clone().into(),
        ..Pipeline::default()
    };
    let second = pipeline
        .check(
            first.model.clone(),
            Some(&first.report),
            &Progress::default(),
        )
        .unwrap()
        .report;
    let is_reused = |kind| {
        Arc::ptr_eq(
            first.report.finding(kind).unwrap(),
            second.finding(kind).unwrap(),
        )
    };
    assert_eq!(
        [Kind::BoundaryEdges, Kind::ThinWalls, Kind::Overhangs].map(is_reused),
        [true, true, false]
    );
    assert_eq!(
        serde_json::to_value(&second).unwrap(),
        serde_json::to_value(checked_with(&first.model, printer)).unwrap()
    );
}

#[test]
fn nothing_is_said_to_print_without_its_layers() {
    for (side_mm, verdict) in [(20_000.0, Verdict::Warn), (3000.0, Verdict::Pass)] {
        let report = checked(&model(cuboid([0.0; 3], [side_mm; 3])));
        assert_eq!(
            (report.verdict(), report.foretells_the_print()),
            (verdict, false)
        );
        assert!(
            report.judgement().headline.starts_with("Passes"),
            "{:?}",
            report.judgement()
        );
    }
}
