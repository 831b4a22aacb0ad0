//! Work that is cancelled midway ends with an error, and spoils no later run.

use crate::tests::support::step::StepFile;
use crate::tests::support::*;
use std::fmt::Debug;
use std::sync::Arc;

/// Cancels `work` at its first look at its progress, then at its second, fourth, eighth and so on, until it has time to
/// finish. Every run must end in [`Error::Cancelled`] or in the answer of an undisturbed one.
#[track_caller]
fn assert_cancels_cleanly<T: PartialEq + Debug>(whole: &T, work: impl Fn(&Progress) -> Result<T>) {
    let mut cancelled_runs = 0;
    for looks in (0..).map(|power| (1 << power) - 1) {
        match work(&Progress::cancelled_after(looks)) {
            Ok(answer) => {
                assert_eq!(&answer, whole, "after {looks} looks");
                break;
            }
            Err(error) => assert!(matches!(error, Error::Cancelled), "{error}"),
        }
        cancelled_runs += 1;
    }
    assert!(
        cancelled_runs > 1,
        "it was cancelled only {cancelled_runs} times"
    );
}

fn crossing_rings() -> Mesh {
    joined([ring(4_000), moved(holed(ring(4_000), 2), [3.0, 0.0, 0.0])])
}

#[test]
fn a_check() {
    // The runs share one model, and so whatever a cancelled one has cached in it.
    let shared = Arc::new(model(crossing_rings()));
    assert_cancels_cleanly(&checked(&model(crossing_rings())).totals, |progress| {
        let checked = Pipeline::default().check(shared.clone(), None, progress)?;
        Ok(checked.report.totals.clone())
    });
}

#[test]
fn a_repair() {
    let scene = Arc::new(scene_of(crossing_rings()));
    let repair = |progress: &Progress| {
        let repaired =
            Edit::Repair(Repair::default()).apply(scene.clone(), Options::default(), progress)?;
        Ok(repaired.geometries[0].mesh.clone())
    };
    assert_cancels_cleanly(&repair(&Progress::default()).unwrap(), repair);
}

#[test]
fn a_search_for_poses() {
    let table = model(table(12.0));
    let search =
        |progress: &Progress| WaysUp::of_each_object(&table, &Printer::default(), progress);
    assert_cancels_cleanly(&search(&Progress::default()).unwrap(), search);
}

#[test]
fn reading_a_step_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rod.step");
    std::fs::write(&path, StepFile::of_shell(|file| file.half_rod(2.0))).unwrap();
    let read = |progress: &Progress| Ok(read_file(&path, progress)?.geometries[0].mesh.clone());
    assert_cancels_cleanly(&read(&Progress::default()).unwrap(), read);
}
