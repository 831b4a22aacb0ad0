//! What the fuzzer and the mutation test do with a file: read, edit, check, compare and write it.

use meshloupe_core::check::Printer;
use meshloupe_core::compare::Comparison;
use meshloupe_core::edit::{CleanUp, Edit, Weld};
use meshloupe_core::export::Export;
use meshloupe_core::io::Target;
use meshloupe_core::project::Pipeline;
use meshloupe_core::{Error, Progress};
use std::sync::Arc;

/// Returns whether it could be read.
pub fn inspect(bytes: &[u8]) -> bool {
    let Ok(scene) = meshloupe_core::read_bytes(bytes).map(Arc::new) else {
        return false;
    };
    let progress = Progress::default();
    let mut pipeline = Pipeline::default();
    pipeline.printer.named = Printer::find("x1")
        .ok()
        .filter(|_| bytes.len().is_multiple_of(2));
    let stored = pipeline
        .run(scene.clone(), &progress)
        .expect("what is read can be checked");
    assert!(stored.report.totals.area_mm2.is_finite() && stored.report.totals.triangles > 0);

    let clean_up = CleanUp {
        drop_collapsed: true,
        drop_duplicates: true,
        fix_winding: true,
        drop_orphans: true,
    };
    pipeline.recipe.edits = vec![
        Edit::Weld {
            weld: Weld::Within(0.5),
            boundary_only: false,
        },
        Edit::CleanUp(clean_up),
    ];
    let edited = pipeline
        .run(scene, &progress)
        .expect("what is read can be edited");
    match Comparison::new(&stored, &edited, &progress) {
        Ok(comparison) => assert!(comparison.identical || comparison.summary() != "no change"),
        Err(error) => assert!(matches!(error, Error::Limit(_)), "{error}"),
    }
    pipeline.recipe.edits = vec![Edit::Repair(Default::default())];
    // A repair takes longer than all the rest, so only some inputs get one.
    if bytes.len().is_multiple_of(7)
        && let Err(error) = pipeline
            .for_soundness()
            .run(stored.model.scene().clone(), &progress)
    {
        assert!(matches!(error, Error::Limit(_)), "repairing: {error}");
    }
    let target = Target::all()
        .cycle()
        .nth(bytes.len() % 60)
        .expect("there are targets");
    // Any other error means that we cannot read our own output.
    if let Err(error) = Export::new(&stored.model, target, "a".as_ref(), &progress) {
        assert!(
            matches!(error, Error::Limit(_) | Error::Refused(_)),
            "as {}: {error}",
            target.name
        );
    }
    true
}
