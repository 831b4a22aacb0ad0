//! A part as its designer knows it: by its bodies, the gap between them, and its holes.

use super::{Checked, Report};
use crate::base::{Progress, Result};
use crate::geometry::Bounds;
use crate::measure::{self, Gap, Hole};
use std::sync::OnceLock;

/// A separate piece that comes off the printer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedBody {
    /// One of the placements of its object.
    pub placement: usize,
    /// The box round its layers.
    pub bounds: Bounds,
}

/// What is measured only once somebody asks. All reports of one model share it, since no printer changes it.
#[derive(Debug, Default)]
pub(super) struct Survey {
    holes: OnceLock<Vec<Hole>>,
    smallest_gap: OnceLock<Option<Gap>>,
}

impl Report {
    /// Returns the number of bodies, if all layers were examined.
    pub fn body_count(&self) -> Option<usize> {
        Some(
            self.totals
                .layers
                .filter(|_| self.has_whole_layers())?
                .bodies,
        )
    }
}

impl Checked {
    /// Returns the holes that were drawn in the model.
    pub fn holes(&self, progress: &Progress) -> Result<&[Hole]> {
        let holes = kept(&self.report.survey.holes, || {
            measure::holes(&self.model, progress)
        })?;
        Ok(holes)
    }

    /// Returns the smallest gap between two bodies, if the layers show several.
    pub fn smallest_gap(&self, progress: &Progress) -> Result<Option<Gap>> {
        if self.report.body_count().is_none_or(|count| count < 2) {
            return Ok(None);
        }
        kept(&self.report.survey.smallest_gap, || {
            measure::smallest_gap(&self.model, progress)
        })
        .copied()
    }
}

/// Returns the value in a cell, and computes it if there is none. A failure is not kept.
fn kept<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = compute()?;
    Ok(cell.get_or_init(|| value))
}
