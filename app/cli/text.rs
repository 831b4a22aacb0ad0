//! A report for reading in a terminal.

use super::Status;
use super::gate::Outcome;
use super::terminal::{BAD, BOLD, GOOD, WARN, WEAK, styled};
use crate::support::{Supports, wording};
use anstyle::Style;
use meshloupe_core::base::readable;
use meshloupe_core::check::{
    Checked, Finding, Judgement, Kind, Place, Report, Severity, Totals, Verdict,
};
use meshloupe_core::compare::BaselineCheck;
use meshloupe_core::model::Model;
use std::cmp::Reverse;
use std::path::Path;

/// The text lists this many places of each finding.
pub const LISTED_PLACES: usize = 5;
/// A comparison lists this many new places, and as many fixed ones. The limit is higher, as it covers all kinds.
pub const LISTED_CHANGES: usize = 4 * LISTED_PLACES;
/// The text lists the verdicts of this many objects.
const LISTED_OBJECTS: usize = 24;
/// In `--brief`, a name of more characters than this does not widen the column for all the others.
const MAX_NAME_COLUMN: usize = 60;

/// The kinds whose meaning and remedy have been printed. A run explains each kind only once.
pub type Explained = std::collections::BTreeSet<Kind>;

/// Returns the whole text for one file.
pub fn report(file: &Path, checked: &Checked, explained: &mut Explained) -> String {
    let Checked { model, report } = checked;
    let name = styled(BOLD, &file.to_string_lossy());
    let mut lines = vec![format!("{name}  {}", headline(report))];
    for fact in facts(checked) {
        lines.push(format!("  {}", styled(WEAK, &fact)));
    }
    lines.extend(object_lines(report));
    let findings = || report.findings.iter();
    for problem in findings().filter(|finding| finding.is_prominent()) {
        lines.push(finding_title(problem, &report.totals));
        let details = finding_details(problem, model, explained);
        lines.extend(details.iter().map(|detail| indented(detail)));
    }
    lines.extend(supports_lines(checked, explained));
    for finding in findings().filter(|finding| !finding.is_prominent()) {
        if !Supports::covers(finding) {
            lines.push(finding_title(finding, &report.totals));
        }
    }
    for note in &report.notes {
        lines.push(format!(
            "  {}  {}",
            styled(WEAK, "note"),
            wording::printable(note)
        ));
    }
    lines.join("\n") + "\n"
}

/// Returns the verdict with its reason, in the verdict's colour.
pub fn headline(report: &Report) -> String {
    styled_judgement(&report.judgement())
}

fn styled_judgement(judgement: &Judgement) -> String {
    let style = match judgement.verdict {
        Verdict::Pass => GOOD,
        Verdict::Warn => WARN,
        Verdict::Fail => BAD,
    };
    styled(style, &wording::with_reason(judgement))
}

/// Returns the lines that say what the print takes, what the model is, and what it was judged by.
fn facts(Checked { model, report }: &Checked) -> Vec<String> {
    let measures = wording::measures(&report.totals);
    let mut judged_by = vec![wording::printer(&report.printer())];
    judged_by.extend(wording::config_file(report));
    judged_by.extend(wording::skipped(report));
    let mut facts = Vec::from_iter(wording::layers(report));
    let mut what_it_is = vec![model.scene().format_name().to_owned(), measures];
    what_it_is.extend(wording::bodies(report, None));
    facts.push(what_it_is.join(" · "));
    facts.push(judged_by.join(" · "));
    facts
}

/// Returns a line for each object, worst first. It returns none if all say the same as the whole.
fn object_lines(report: &Report) -> Vec<String> {
    let whole = report.judgement();
    if report
        .objects
        .iter()
        .all(|object| object.judgement == whole)
    {
        return Vec::new();
    }
    let mut objects: Vec<_> = report.objects.iter().collect();
    objects.sort_by_key(|object| Reverse((object.judgement.verdict, object.judgement.supports)));
    let mut lines = Vec::new();
    for object in objects.iter().take(LISTED_OBJECTS) {
        let name = match &object.plate {
            Some(plate) => wording::printable(&format!("{} ({plate})", object.name)),
            None => wording::printable(&object.name),
        };
        lines.push(format!("  {name}  {}", styled_judgement(&object.judgement)));
    }
    if objects.len() > LISTED_OBJECTS {
        lines.push(format!(
            "  and {} more",
            readable::count(objects.len() - LISTED_OBJECTS)
        ));
    }
    lines
}

fn finding_title(finding: &Finding, totals: &Totals) -> String {
    let label = match finding.severity {
        Severity::Info => styled(WEAK, "info"),
        Severity::Warn => styled(WARN, "warn"),
        Severity::Fail => styled(BAD, "fail"),
    };
    let title = styled(BOLD, finding.kind.about().title);
    format!("  {label}  {title}: {}", wording::amounts(finding, totals))
}

/// Lines up a detail with the title above it.
fn indented(detail: &str) -> String {
    format!("        {detail}")
}

/// Returns one title that says whether supports are needed, and under it where. A part with no overhang gets none.
fn supports_lines(Checked { model, report }: &Checked, explained: &mut Explained) -> Vec<String> {
    let supports = Supports::of(report);
    if supports.findings().next().is_none() {
        return Vec::new();
    }
    let label = styled(WEAK, "info");
    let mut title = format!(
        "  {label}  {}: {}",
        styled(BOLD, Supports::TITLE),
        supports.answer()
    );
    if let Some(others) = supports.other_findings() {
        title += &styled(WEAK, &format!(" ({others})"));
    }
    let mut details = Vec::new();
    if let Some(areas) = supports.areas().filter(|areas| Supports::covers(areas)) {
        if supports.are_switched_on() || explained.insert(areas.kind) {
            details.push(styled(WEAK, supports.advice()));
        }
        details.extend(first_places(areas, model));
    }
    let details = details.iter().map(|detail| indented(detail));
    [title].into_iter().chain(details).collect()
}

/// Returns the finding's meaning and remedy, unless they have been given, and its first places.
fn finding_details(finding: &Finding, model: &Model, explained: &mut Explained) -> Vec<String> {
    let mut lines = Vec::new();
    if explained.insert(finding.kind) {
        let about = finding.kind.about();
        lines.push(styled(WEAK, about.meaning));
        lines.push(styled(WEAK, about.remedy));
    }
    lines.extend(first_places(finding, model));
    lines
}

fn first_places(finding: &Finding, model: &Model) -> Vec<String> {
    let mut lines = Vec::new();
    for (number, listed) in (1..).zip(&finding.places).take(LISTED_PLACES) {
        lines.push(format!("{number}. {}", place(listed, model)));
    }
    if finding.place_count > LISTED_PLACES {
        lines.push(format!(
            "and {} more",
            readable::count(finding.place_count - LISTED_PLACES)
        ));
    }
    lines
}

/// Says what is at a place, and where that is.
pub fn place(place: &Place, model: &Model) -> String {
    let whereabouts = styled(WEAK, &whereabouts(place, model));
    format!("{} {whereabouts}", wording::describe(place))
}

/// Returns a phrase such as `at (3, 3, 3) in Lid`.
pub fn whereabouts(place: &Place, model: &Model) -> String {
    let coordinates = place.coordinates();
    match wording::object_of(place, model) {
        Some(object) => format!("at ({coordinates}) in {object}"),
        None => format!("at ({coordinates})"),
    }
}

/// Returns the lines that say which places are new, which are fixed, and how many are accepted.
pub fn against_baseline(against: &BaselineCheck, model: &Model) -> String {
    let mut text = String::new();
    for new in against.new.iter().take(LISTED_CHANGES) {
        let kind = new.kind.about().place;
        text += &format!("  {}   {kind}: {}\n", styled(BAD, "new"), place(new, model));
    }
    for fixed in against.fixed.iter().take(LISTED_CHANGES) {
        let kind = fixed.kind.about().place;
        let centre = readable::point(fixed.centre_mm, model.bounds().diagonal());
        text += &format!("  {} {kind} at ({centre})\n", styled(GOOD, "fixed"));
    }
    if against.accepted > 0 {
        let places = readable::counted(against.accepted, "place");
        let accepted = format!("{places} accepted by the baseline");
        text += &format!("  {}\n", styled(WEAK, &accepted));
    }
    text
}

/// Returns one line for each file, for `--brief`.
pub fn brief(outcomes: &[Outcome]) -> String {
    let width = outcomes
        .iter()
        .map(|outcome| outcome.name().chars().count())
        .filter(|&width| width <= MAX_NAME_COLUMN)
        .max()
        .unwrap_or(0);
    let mut text = String::new();
    for outcome in outcomes {
        let (style, word) = brief_label(outcome);
        text += &format!(
            "{}  {:width$}  {}{}\n",
            styled(style, &format!("{word:5}")),
            outcome.name(),
            outcome.headline,
            outcome.remark_suffix()
        );
    }
    text
}

fn brief_label(outcome: &Outcome) -> (Style, &'static str) {
    match (outcome.status, outcome.standing.verdict()) {
        (_, None) => (BAD, "error"),
        (Status::Finding, _) => (BAD, "FAIL"),
        (_, Some(Verdict::Pass)) => (GOOD, "pass"),
        // The baseline accepts all that is wrong with it.
        _ if outcome.problems.is_empty() => (WEAK, "known"),
        _ => (WARN, "warn"),
    }
}
