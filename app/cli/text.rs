//! A report for reading in a terminal.

use super::Status;
use super::gate::Outcome;
use super::terminal::{BAD, BOLD, GOOD, WARN, WEAK, styled};
use crate::support::wording;
use meshloupe_core::base::readable;
use meshloupe_core::check::{
    Checked, Judgement, Kind, ObjectVerdict, Place, Report, Severity, Verdict,
};
use meshloupe_core::compare::BaselineCheck;
use meshloupe_core::model::Model;
use std::path::Path;

pub const LISTED_PLACES: usize = 5;

const LISTED_OBJECTS: usize = 24;

/// The kinds whose meaning and remedy have been given, which is done once.
pub type Explained = std::collections::BTreeSet<Kind>;

pub fn headline(report: &Report) -> String {
    judgement(&report.judgement())
}

fn judgement(judgement: &Judgement) -> String {
    let style = match judgement.verdict {
        Verdict::Pass => GOOD,
        Verdict::Warn => WARN,
        Verdict::Fail => BAD,
    };
    styled(style, &wording::with_reason(judgement))
}

/// Worst first. Nothing if all say the same as the whole.
fn objects(report: &Report) -> Vec<String> {
    let (mut objects, whole): (Vec<_>, _) = (report.objects.iter().collect(), report.judgement());
    if objects.iter().all(|object| object.judgement == whole) {
        return Vec::new();
    }
    objects.sort_by_key(|object| {
        std::cmp::Reverse((object.judgement.verdict, object.judgement.supports))
    });
    let line = |object: &&ObjectVerdict| {
        let plate = object
            .plate
            .as_ref()
            .map(|plate| format!(" ({plate})"))
            .unwrap_or_default();
        format!(
            "  {}  {}",
            wording::printable(&format!("{}{plate}", object.name)),
            judgement(&object.judgement)
        )
    };
    let more = objects.len().saturating_sub(LISTED_OBJECTS);
    objects
        .iter()
        .take(LISTED_OBJECTS)
        .map(line)
        .chain((more > 0).then(|| format!("  and {} more", readable::count(more))))
        .collect()
}

/// `at (3, 3, 3) in Lid`.
pub fn whereabouts(place: &Place, model: &Model) -> String {
    let object = wording::object_of(place, model)
        .map(|object| format!(" in {object}"))
        .unwrap_or_default();
    format!("at ({}){object}", place.coordinates())
}

pub fn place(place: &Place, model: &Model) -> String {
    format!(
        "{} {}",
        wording::describe(place),
        styled(WEAK, &whereabouts(place, model))
    )
}

/// A line a file.
pub fn brief(outcomes: &[Outcome]) -> String {
    let width = outcomes
        .iter()
        .map(|outcome| outcome.name().chars().count())
        .filter(|&width| width <= 60)
        .max()
        .unwrap_or(0);
    let line = |outcome: &Outcome| {
        let (style, word) = match (outcome.status, outcome.standing.verdict()) {
            (_, None) => (BAD, "error"),
            (Status::Finding, _) => (BAD, "FAIL"),
            (_, Some(Verdict::Pass)) => (GOOD, "pass"),
            _ if outcome.problems.is_empty() => (WEAK, "known"),
            _ => (WARN, "warn"),
        };
        let remark = outcome
            .remark
            .as_ref()
            .map(|remark| format!(" · {remark}"))
            .unwrap_or_default();
        format!(
            "{}  {:width$}  {}{remark}\n",
            styled(style, &format!("{word:5}")),
            outcome.name(),
            outcome.headline
        )
    };
    outcomes.iter().map(line).collect()
}

pub fn against_baseline(against: &BaselineCheck, model: &Model) -> String {
    let new = against.new.iter().map(|new| {
        format!(
            "  {}   {}: {}\n",
            styled(BAD, "new"),
            new.kind.about().place,
            place(new, model)
        )
    });
    let fixed = against.fixed.iter().map(|fixed| {
        format!(
            "  {} {} at ({})\n",
            styled(GOOD, "fixed"),
            fixed.kind.about().place,
            readable::point(fixed.centre_mm, model.bounds().diagonal())
        )
    });
    let accepted = (against.accepted > 0).then(|| {
        format!(
            "  {}\n",
            styled(
                WEAK,
                &format!(
                    "{} accepted by the baseline",
                    readable::counted(against.accepted, "place")
                )
            )
        )
    });
    new.take(4 * LISTED_PLACES)
        .chain(fixed.take(4 * LISTED_PLACES))
        .chain(accepted)
        .collect()
}

pub fn report(
    file: &Path,
    Checked { model, report }: &Checked,
    explained: &mut Explained,
) -> String {
    let judged_by: Vec<_> = [wording::printer(&report.printer())]
        .into_iter()
        .chain(wording::config_file(report))
        .chain(wording::skipped(report))
        .collect();
    let mut lines = vec![
        format!(
            "{}  {}",
            styled(BOLD, &file.to_string_lossy()),
            headline(report)
        ),
        format!(
            "  {}",
            styled(
                WEAK,
                &format!(
                    "{} · {}",
                    model.scene().format_name(),
                    wording::measures(&report.totals)
                )
            )
        ),
        format!("  {}", styled(WEAK, &judged_by.join(" · "))),
    ];
    lines.extend(wording::layers(report).map(|layers| format!("  {}", styled(WEAK, &layers))));
    lines.extend(objects(report));
    for finding in &report.findings {
        let about = finding.kind.about();
        let (style, word) = match finding.severity {
            Severity::Info => (WEAK, "info"),
            Severity::Warn => (WARN, "warn"),
            Severity::Fail => (BAD, "fail"),
        };
        lines.push(format!(
            "  {}  {}: {}",
            styled(style, word),
            styled(BOLD, about.title),
            wording::amounts(finding, &report.totals)
        ));
        if finding.severity > Severity::Info {
            if explained.insert(finding.kind) {
                lines.extend(
                    [about.meaning, about.remedy]
                        .map(|text| format!("        {}", styled(WEAK, text))),
                );
            }
            lines.extend(
                (1..)
                    .zip(&finding.places)
                    .take(LISTED_PLACES)
                    .map(|(number, listed)| format!("        {number}. {}", place(listed, model))),
            );
            let more = finding.place_count.saturating_sub(LISTED_PLACES);
            lines.extend((more > 0).then(|| format!("        and {} more", readable::count(more))));
        }
    }
    lines.extend(
        report
            .notes
            .iter()
            .map(|note| format!("  {}  {}", styled(WEAK, "note"), wording::printable(note))),
    );
    lines.join("\n") + "\n"
}
