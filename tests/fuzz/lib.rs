//! What every target does with a file: read it, run each check, and write it out again.

use meshloupe_core::check::{Criteria, Group};
use meshloupe_core::export::{Export, Target};
use meshloupe_core::glam::DVec3;
use meshloupe_core::{Model, Options, Progress, Report};

pub fn inspect(bytes: &[u8]) {
    let Ok(scene) = meshloupe_core::read_bytes(bytes) else { return };
    let (model, progress) = (Model::new(scene.into(), Options::default()), Progress::default());
    let criteria = Criteria { build_volume_mm: Some(DVec3::splat(100.0)), ..Criteria::default() };
    let report = Report::of(&model, &Group::ALL, &criteria, &progress).expect("nothing cancels it");
    assert!(report.totals.area_mm2.is_finite() && report.totals.triangles > 0);
    let _ = Export::new(&model, Target::ALL[bytes.len() % Target::ALL.len()], "a".as_ref(), &progress);
}
