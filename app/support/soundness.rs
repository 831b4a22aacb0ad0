//! Whether an export is a sound solid as it was written.

use meshloupe_core::base::{Progress, Result};
use meshloupe_core::export::Export;
use meshloupe_core::project::Pipeline;

/// A phrase for each thing that keeps an export from being a sound solid.
pub fn unsound_as_written(export: &Export, progress: &Progress) -> Result<Vec<String>> {
    let checked =
        Pipeline::default()
            .for_soundness()
            .check(export.read_back.clone(), None, progress)?;
    Ok(checked
        .report
        .unsound()
        .iter()
        .map(|finding| finding.summary())
        .collect())
}
