//! What happened to one file, as JSON, as text and as a picture.

use super::pair::Pair;
use crate::cli::terminal::{BAD, BOLD, GOOD, styled};
use crate::cli::{Failure, WithFile, text};
use crate::gpu::ViewAngle;
use crate::report::ReportImages;
use crate::support::wording;
use crate::theme;
use crate::view::{OffscreenRenderer, SurfaceMap, encode_png};
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::check::{Checked, Place};
use meshloupe_core::compare::Comparison;
use meshloupe_core::model::Model;
use meshloupe_core::project::{Pipeline, Project};
use serde_json::json;
use std::path::Path;

/// The width and height of the picture in pixels. They are the default of `meshloupe render` too.
const PICTURE_SIZE: [u32; 2] = [1280, 800];

pub enum Change {
    Added(Checked),
    Deleted(Checked),
    /// The old version comes first.
    Compared([Checked; 2], Box<Comparison>),
}

impl Change {
    /// Checks both versions and compares them. With `aligns`, the old part is first laid over the new one.
    pub fn of(
        pair: &Pair,
        project: &Project,
        aligns: bool,
        progress: &Progress,
    ) -> Result<Self, Failure> {
        // Both versions get the new file's options, since git keeps the old file outside the project.
        let file = pair.file();
        let pipeline = project.setup(file).with_file(file)?.pipeline;
        match (&pair.old, &pair.new) {
            (Some(old_file), Some(new_file)) => {
                let old = check_side(&pipeline, old_file, new_file, progress)?;
                let new = check_side(&pipeline, new_file, old_file, progress)?;
                let comparison = if aligns {
                    Comparison::aligned(&old, &new, progress)
                } else {
                    Comparison::new(&old, &new, progress)
                };
                Ok(Self::Compared(
                    [old, new],
                    comparison.with_file(new_file)?.into(),
                ))
            }
            (Some(_), None) => check_side(&pipeline, file, file, progress).map(Self::Deleted),
            (None, _) => check_side(&pipeline, file, file, progress).map(Self::Added),
        }
    }

    pub fn is_identical(&self) -> bool {
        matches!(self, Self::Compared(_, comparison) if comparison.identical)
    }

    /// Returns the one or two versions that there are.
    pub fn sides(&self) -> &[Checked] {
        match self {
            Self::Added(only) | Self::Deleted(only) => std::slice::from_ref(only),
            Self::Compared(both, _) => both,
        }
    }

    pub fn word(&self) -> &'static str {
        match self {
            Self::Added(_) => "added",
            Self::Deleted(_) => "deleted",
            Self::Compared(..) if self.is_identical() => "same",
            Self::Compared(..) => "changed",
        }
    }

    pub fn json(&self, pair: &Pair) -> serde_json::Value {
        let mut body = match self {
            Self::Added(new) => json!({ "summary": self.word(), "new_totals": new.report.totals }),
            Self::Deleted(old) => {
                json!({ "summary": self.word(), "old_totals": old.report.totals })
            }
            Self::Compared([old, new], comparison) => json!({
                "summary": comparison.summary(),
                "max_deviation_mm": comparison.max_deviation_mm(),
                "new_from_old_mm": comparison.new_from_old_mm,
                "old_from_new_mm": comparison.old_from_new_mm,
                "farthest_point_mm": comparison.farthest_point,
                "fixed": comparison.places.fixed,
                "new": comparison.places.new,
                "only_moved": comparison.is_only_moved,
                "motion": comparison.motion().map(|motion| motion.to_cols_array_2d()),
                "old_totals": old.report.totals,
                "new_totals": new.report.totals,
            }),
        };
        body["old_file"] = pair.old.as_ref().map(|file| file.to_string_lossy()).into();
        body["identical"] = self.is_identical().into();
        body["change"] = self.word().into();
        body
    }

    /// Returns the lines for a terminal.
    pub fn lines(&self) -> Vec<String> {
        match self {
            Self::Compared([old, new], comparison) => comparison_lines(old, new, comparison),
            Self::Added(only) | Self::Deleted(only) => {
                let headline = text::headline(&only.report);
                let measures = wording::measures(&only.report.totals);
                vec![
                    styled(BOLD, self.word()),
                    format!("  {headline} · {measures}"),
                ]
            }
        }
    }

    /// Draws the change, and returns the bytes of a PNG.
    pub fn picture(&self) -> Result<Vec<u8>, String> {
        let aspect = f64::from(PICTURE_SIZE[0]) / f64::from(PICTURE_SIZE[1]);
        let images_of = |side| ReportImages::new(side, &theme::DARK, aspect);
        let contents = match self {
            Self::Added(only) | Self::Deleted(only) => images_of(only)
                .and_then(|images| images.overview(ViewAngle::Iso, SurfaceMap::Plain, None)),
            Self::Compared([_, new], comparison) => {
                images_of(new).and_then(|images| images.changes(comparison))
            }
        };
        let mut renderer = OffscreenRenderer::new()?;
        let contents = contents.map_err(|error| error.to_string())?;
        encode_png(renderer.picture(&contents, PICTURE_SIZE, 1.0)?)
    }
}

/// Checks `file`, which is being compared with `other`. If `file` is a mesh and `other` has another extension,
/// the build command is taken to be for `other`, and is not run.
fn check_side(
    pipeline: &Pipeline,
    file: &Path,
    other: &Path,
    progress: &Progress,
) -> Result<Checked, Failure> {
    let pipeline = Pipeline {
        opener: pipeline.opener.for_other_file(other, file),
        ..pipeline.clone()
    };
    pipeline.run_on_file(file, progress).with_file(file)
}

fn comparison_lines(old: &Checked, new: &Checked, comparison: &Comparison) -> Vec<String> {
    let mut lines = vec![styled(BOLD, &comparison.summary())];
    if let Some(point) = comparison.farthest_point
        && !comparison.is_only_moved
    {
        let deviation = comparison.max_deviation_mm();
        lines.push(format!(
            "  largest deviation {} at ({})",
            readable::length(deviation),
            readable::point(point, deviation)
        ));
    }
    let places = &comparison.places;
    lines.extend(place_lines(&styled(BAD, "new"), &places.new, &new.model));
    lines.extend(place_lines(
        &styled(GOOD, "fixed"),
        &places.fixed,
        &old.model,
    ));
    if !comparison.identical {
        lines.push(format!("  was: {}", text::headline(&old.report)));
        lines.push(format!("  now: {}", text::headline(&new.report)));
    }
    lines
}

fn place_lines(label: &str, places: &[Place], model: &Model) -> Vec<String> {
    let mut lines = Vec::new();
    for place in places.iter().take(text::LISTED_CHANGES) {
        let kind = place.kind.about().place;
        lines.push(format!("  {label} {kind}: {}", text::place(place, model)));
    }
    lines
}
