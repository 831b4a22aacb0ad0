//! `meshloupe diff`.

use super::args::DiffArgs;
use super::terminal::{BAD, BOLD, GOOD, styled};
use super::{Failure, Status, WithFile, json, terminal, text};
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::check::Place;
use meshloupe_core::compare::Comparison;
use meshloupe_core::project::Pipeline;
use std::path::Path;

pub fn run(args: &DiffArgs) -> Result<Status, Failure> {
    let (pipeline, progress) = (args.checks.pipeline(&args.reading), Progress::default());
    let checked = |file: &Path, other: &Path| {
        let opener = pipeline.opener.for_other_file(other, file);
        Pipeline { opener, ..pipeline.clone() }.run_on_file(file, &progress).with_file(file)
    };
    let (old, new) = (checked(&args.old, &args.new)?, checked(&args.new, &args.old)?);
    let comparison = Comparison::new(&old, &new, &progress).with_file(&args.new)?;
    if args.json {
        let body = serde_json::json!({
            "old_file": args.old.to_string_lossy(),
            "identical": comparison.identical,
            "summary": comparison.summary(),
            "max_deviation_mm": comparison.max_deviation_mm(),
            "new_from_old_mm": comparison.deviations_mm[0],
            "old_from_new_mm": comparison.deviations_mm[1],
            "farthest_point_mm": comparison.farthest_point,
            "fixed": comparison.places.fixed,
            "new": comparison.places.new,
            "old_totals": old.report.totals,
            "new_totals": new.report.totals,
        });
        json::print(&args.new, body);
    } else {
        let mut lines = vec![styled(BOLD, &comparison.summary())];
        if let Some(point) = comparison.farthest_point {
            let deviation = comparison.max_deviation_mm();
            lines.push(format!(
                "  largest deviation {} at ({})",
                readable::length(deviation),
                readable::point(point, deviation)
            ));
        }
        for (places, model, style, word) in [
            (&comparison.places.new, &new.model, BAD, "new"),
            (&comparison.places.fixed, &old.model, GOOD, "fixed"),
        ] {
            let line = |place: &Place| {
                format!(
                    "  {} {}: {}",
                    styled(style, word),
                    place.kind.about().place,
                    text::place(place, model)
                )
            };
            lines.extend(places.iter().take(4 * text::LISTED_PLACES).map(line));
        }
        if !comparison.identical {
            lines.push(format!(
                "  was: {}\n  now: {}",
                text::headline(&old.report),
                text::headline(&new.report)
            ));
        }
        terminal::print(&(lines.join("\n") + "\n"));
    }
    Ok(if comparison.identical { Status::Fine } else { Status::Finding })
}
