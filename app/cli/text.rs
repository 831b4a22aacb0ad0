//! A report for reading in a terminal.

use super::Status;
use super::gate::Outcome;
use super::terminal::{BAD, BOLD, GOOD, WARN, WEAK, styled};
use crate::support::wording;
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
    for finding in &report.findings {
        lines.push(finding_title(finding, &report.totals));
        if finding.severity > Severity::Info {
            let details = finding_details(finding, model, explained);
            lines.extend(details.iter().map(|detail| format!("        {detail}")));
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

/// Returns the lines that say what the model is, what it was judged by, and how many layers it has.
fn facts(Checked { model, report }: &Checked) -> Vec<String> {
    let measures = wording::measures(&report.totals);
    let mut judged_by = vec![wording::printer(&report.printer())];
    judged_by.extend(wording::config_file(report));
    judged_by.extend(wording::skipped(report));
    let mut facts = vec![
        format!("{} · {measures}", model.scene().format_name()),
        judged_by.join(" · "),
    ];
    facts.extend(wording::layers(report));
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

/// Returns the finding's meaning and remedy, unless they have been given, and its first places.
fn finding_details(finding: &Finding, model: &Model, explained: &mut Explained) -> Vec<String> {
    let mut lines = Vec::new();
    if explained.insert(finding.kind) {
        let about = finding.kind.about();
        lines.push(styled(WEAK, about.meaning));
        lines.push(styled(WEAK, about.remedy));
    }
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
