//! Whether an export is a sound solid as it was written.

use meshloupe_core::base::{Progress, Result};
use meshloupe_core::export::Export;
use meshloupe_core::project::Pipeline;

/// Returns a phrase for each thing that keeps an export from being a sound solid.
pub fn unsound_as_written(export: &Export, progress: &Progress) -> Result<Vec<String>> {
    let pipeline = Pipeline::default().for_soundness();
    let report = pipeline
        .check(export.read_back.clone(), None, progress)?
        .report;
    Ok(report
        .unsound()
        .iter()
        .map(|finding| finding.summary())
        .collect())
}
