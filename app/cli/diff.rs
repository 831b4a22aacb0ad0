//! `meshloupe diff`.

use super::args::Diff;
use super::terminal::{self, BAD, BOLD, GOOD, styled};
use super::{Blame, Failure, Status, json, load, text};
use meshloupe_core::compare::Comparison;
use meshloupe_core::{Progress, Report, amount};

pub fn run(args: &Diff) -> Result<Status, Failure> {
    let (printer, progress) = (args.checks.printer(), Progress::default());
    let checked = |file| {
        let model = load(file, args.reading.options())?;
        Report::of(&model, args.checks.groups(), &printer.criteria(), &progress)
            .map(|report| (model, report))
            .blame(file)
    };
    let ((old, old_report), (new, new_report)) = (checked(&args.old)?, checked(&args.new)?);
    let comparison = Comparison::new((&old, &old_report), (&new, &new_report), &progress).blame(&args.new)?;
    if args.json {
        json::print(&args.new, json::comparison(&comparison, &args.old, &old, &new));
    } else {
        let mut lines = vec![styled(BOLD, &comparison.summary())];
        if let Some(point) = comparison.farthest_point {
            let deviation = comparison.max_deviation_mm();
            lines.push(format!(
                "  largest deviation {} at ({})",
                amount::length(deviation),
                amount::point(point, deviation)
            ));
        }
        for (places, model, style, word) in
            [(&comparison.places.new, &new, BAD, "new"), (&comparison.places.fixed, &old, GOOD, "fixed")]
        {
            let line = |place: &meshloupe_core::check::Place| {
                format!(
                    "  {} {}: {}",
                    styled(style, word),
                    place.kind.about().place,
                    text::place(place, model, &printer)
                )
            };
            lines.extend(places.iter().take(4 * text::LISTED_PLACES).map(line));
        }
        if !comparison.identical {
            lines.push(format!(
                "  was: {}\n  now: {}",
                text::headline(&old_report),
                text::headline(&new_report)
            ));
        }
        terminal::print(&(lines.join("\n") + "\n"));
    }
    Ok(if comparison.identical { Status::Fine } else { Status::Finding })
}
