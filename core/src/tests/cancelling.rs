//! Cancelled work ends with an error, and never with half an answer.

use crate::tests::support::*;
use std::sync::Arc;

/// Runs `work`, and cancels it as soon as it has named `stage`.
fn cancelled_at<T>(stage: &str, work: impl FnOnce(&Progress) -> Result<T>) -> Result<T> {
    let (progress, finished) = (Progress::default(), Progress::default());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while progress.state().0 != stage && !finished.is_cancelled() {
                std::thread::yield_now();
            }
            progress.cancel();
        });
        let result = work(&progress);
        finished.cancel();
        result
    })
}

#[test]
fn every_long_operation_stops_when_cancelled_beforehand() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("part.stl");
    std::fs::write(&file, stl(cube())).unwrap();
    let (part, progress) = (piped(scene_of(cube())), Progress::default());
    let model = &part.model;
    progress.cancel();
    let edit = |edit: Edit| {
        edit.apply(model.scene.clone(), Options::default(), &progress)
            .err()
    };
    let errors = [
        read_file(&file, &progress).err(),
        edit(weld(Weld::Within(0.1))),
        edit(Edit::CleanUp(CleanUp {
            fix_winding: true,
            ..CleanUp::default()
        })),
        edit(Edit::Turn(DQuat::from_rotation_x(1.0))),
        Report::of(model, &Printer::default(), Group::ALL, &progress).err(),
        thickness_map(model, 1.0, &progress).err(),
        Section::new(
            model,
            Plane {
                axis: 2,
                position_mm: 5.0,
            },
            |_, _| true,
            &progress,
        )
        .err(),
        Comparison::new(&part, &part, &progress).err(),
        WeldSweep::new(model, false, None, &progress).err(),
        Export::new(model, Target::STL, &file, &progress).err(),
    ];
    for (index, error) in errors.into_iter().enumerate() {
        assert!(matches!(error, Some(Error::Cancelled)), "operation {index}");
    }
}

#[test]
fn a_check_cancelled_midway_gives_no_answer_and_spoils_no_later_one() {
    let model = Arc::new(model(joined([
        ring(150_000),
        moved(ring(150_000), [3.0, 0.0, 0.0]),
    ])));
    let check = |progress: &Progress| {
        Pipeline::default()
            .check(model.clone(), None, progress)
            .map(|checked| checked.report.totals.clone())
    };
    let cut_short =
        ["Checking intersections", "Checking walls"].map(|stage| cancelled_at(stage, check));
    let whole = checked(&placed((*model.scene).clone())).totals;
    assert!(matches!(cut_short[0], Err(Error::Cancelled)));
    assert!(cut_short.iter().flatten().all(|totals| *totals == whole));
    assert_eq!(check(&Progress::default()).unwrap(), whole);
}
