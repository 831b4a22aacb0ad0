//! What the fuzzer and the mutation test do with a file: read, edit, check, compare and write it.

use meshloupe_core::check::{Kind, Printer};
use meshloupe_core::compare::Comparison;
use meshloupe_core::edit::{CleanUp, Edit, Repair, Weld};
use meshloupe_core::export::Export;
use meshloupe_core::io::Target;
use meshloupe_core::project::Pipeline;
use meshloupe_core::{Error, Progress, Scene};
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
    // A repair takes longer than all the rest, so only some inputs get one.
    if bytes.len().is_multiple_of(7) {
        inspect_repair(stored.model.scene().clone());
    }
    // Making a solid may end in a wrap, which takes longer still.
    if bytes.len().is_multiple_of(29) {
        inspect_solid(stored.model.scene().clone());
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

/// A repair may leave faults, but it keeps some surface, adds none far from the part, never breaks a sound one,
/// never opens a closed one, and changes nothing without a step.
fn inspect_repair(scene: Arc<Scene>) {
    let progress = Progress::default();
    let mut pipeline = Pipeline::default().for_soundness();
    let before = pipeline
        .run(scene.clone(), &progress)
        .expect("what is read can be checked");
    pipeline.recipe.edits = vec![Edit::Repair(Default::default())];
    let after = match pipeline.run(scene, &progress) {
        Ok(after) => after,
        Err(error) => return assert!(matches!(error, Error::Limit(_)), "repairing: {error}"),
    };
    let (old, new) = (&before.report.totals, &after.report.totals);
    assert!(new.area_mm2.is_finite() && new.triangles > 0, "{new:?}");
    // A patch may bulge to follow a curve, but not by the size of the whole part.
    let margin = old.bbox_mm.diagonal();
    assert!(
        new.bbox_mm.min.cmpge(old.bbox_mm.min - margin).all()
            && new.bbox_mm.max.cmple(old.bbox_mm.max + margin).all(),
        "{old:?} became {new:?}"
    );
    if before.report.unsound().is_empty() {
        assert!(after.report.unsound().is_empty(), "{old:?} became {new:?}");
    }
    let log = after
        .model
        .scene()
        .repair_log()
        .expect("a repair leaves its log");
    assert!(log.max_deviation_mm.is_finite(), "{log:?}");
    assert!(new.closed || !old.closed, "{old:?} was opened: {new:?}");
    if log.counts.is_empty() {
        assert_eq!(old.triangles, new.triangles, "it changed with no step");
    }
}

/// Making a solid leaves no mesh open, unless the file allows it to be.
fn inspect_solid(scene: Arc<Scene>) {
    let repair = Repair::default().with_solid_wall(Some(Printer::default().min_wall_mm));
    let mut pipeline = Pipeline::default().for_soundness();
    pipeline.recipe.edits = vec![Edit::Repair(repair)];
    let report = match pipeline.run(scene, &Progress::default()) {
        Ok(solid) => solid.report,
        Err(error) => return assert!(matches!(error, Error::Limit(_)), "making it solid: {error}"),
    };
    let holes = report.finding(Kind::BoundaryEdges);
    assert!(
        holes.is_none_or(|holes| !holes.is_repairable()),
        "{:?}",
        report.totals
    );
}
