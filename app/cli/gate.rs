//! The gate: whether each file passes, with its baseline taken into account, and why.
//!
//! A baseline records the places that have been accepted. A file fails the gate if any other place is at least as
//! bad as `--fail-on`, so the gate can differ from the file's verdict.

use super::{Failure, Status, WithFile, text};
use crate::support::{Standing, wording};
use meshloupe_core::base::readable;
use meshloupe_core::check::{Checked, Finding, Kind, Place, Printer, Severity, Verdict};
use meshloupe_core::compare::{Baseline, BaselineCheck};
use meshloupe_core::model::Model;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The baselines that have been read, by their paths.
#[derive(Default)]
pub struct Baselines(BTreeMap<PathBuf, Baseline>);

impl Baselines {
    /// Returns the baseline at `path`, which is read only the first time.
    pub fn read(&mut self, path: &Path) -> Result<&Baseline, Failure> {
        Ok(match self.0.entry(path.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(Baseline::read(path).with_file(path)?),
        })
    }
}

/// What is kept of a file once it is checked.
pub struct Outcome {
    pub file: PathBuf,
    /// Whether it passes the gate, fails it, or is unreadable.
    pub status: Status,
    /// How bad it is, with no regard to a baseline.
    pub standing: Standing,
    /// The verdict with its reason, or the error.
    pub headline: String,
    /// How the file stands against its baseline.
    pub remark: Option<String>,
    /// What is wrong and not accepted, worst first.
    pub problems: Vec<Problem>,
    /// Whether enough was checked for a pass to mean that the file prints.
    pub is_foretold: bool,
    /// The name of the printer that it was judged by, unless that was the default one.
    pub printer: Option<String>,
}

impl Outcome {
    /// Judges a report. `against` is how it compares with the file's baseline, if there is one.
    pub fn new(
        file: &Path,
        checked: &Checked,
        fail_on: Verdict,
        against: Option<&BaselineCheck>,
    ) -> Self {
        let Checked { model, report } = checked;
        let problems: Vec<Problem> = report
            .findings
            .iter()
            .filter(|finding| finding.is_prominent())
            .filter_map(|finding| Problem::of(finding, model, fail_on, against))
            .collect();
        let fails_gate = problems.iter().any(|problem| problem.fails_gate);
        Self {
            file: file.to_owned(),
            status: if fails_gate {
                Status::Finding
            } else {
                Status::Fine
            },
            standing: Standing::of(report),
            headline: wording::headline(report),
            remark: against.and_then(baseline_remark),
            problems,
            is_foretold: report.foretells_the_print(),
            printer: Some(report.printer())
                .filter(Printer::is_named)
                .map(|printer| printer.name),
        }
    }

    pub fn unreadable(failure: Failure) -> Self {
        Self {
            file: failure.file,
            status: Status::Unusable,
            standing: Standing::UNREADABLE,
            headline: wording::printable(&failure.message),
            remark: None,
            problems: Vec::new(),
            is_foretold: true,
            printer: None,
        }
    }

    /// Returns the file's path, made safe to print.
    pub fn name(&self) -> String {
        wording::printable(&self.file.to_string_lossy())
    }

    /// Returns the remark as it follows a headline, or nothing.
    pub fn remark_suffix(&self) -> String {
        match &self.remark {
            Some(remark) => format!(" · {remark}"),
            None => String::new(),
        }
    }
}

/// The places of one kind that no baseline accepts.
pub struct Problem {
    pub title: &'static str,
    pub fails_gate: bool,
    /// The lines say how many places there are, where the first few are, and what to do.
    pub lines: Vec<String>,
}

impl Problem {
    /// Returns `None` if the baseline accepts every place of the finding.
    fn of(
        finding: &Finding,
        model: &Model,
        fail_on: Verdict,
        against: Option<&BaselineCheck>,
    ) -> Option<Self> {
        let candidates = against.map_or(&finding.places, |against| &against.new);
        let places: Vec<&Place> = candidates
            .iter()
            .filter(|place| place.kind == finding.kind)
            .collect();
        let (prefix, count, severity) = if against.is_some() {
            let worst = places.iter().map(|place| place.severity).max();
            (
                "New or worse: ",
                places.len(),
                worst.unwrap_or(Severity::Info),
            )
        } else {
            ("", finding.place_count, finding.severity)
        };
        if count == 0 {
            return None;
        }

        let about = finding.kind.about();
        let amount = readable::counted(count, about.place);
        let mut lines = vec![format!("{prefix}{amount}. {}", about.meaning)];
        for place in places.iter().take(text::LISTED_PLACES) {
            let whereabouts = text::whereabouts(place, model);
            lines.push(format!("{} {whereabouts}", wording::describe(place)));
        }
        lines.push(about.remedy.to_owned());
        Some(Self {
            title: about.title,
            fails_gate: severity.verdict() >= fail_on,
            lines,
        })
    }
}

/// Returns a remark such as `new or worse: 1 hole · 3 accepted`, if there is anything to say.
fn baseline_remark(against: &BaselineCheck) -> Option<String> {
    let mut phrases = Vec::new();
    if !against.new.is_empty() {
        let kinds = against.new.iter().map(|place| place.kind);
        phrases.push(format!("new or worse: {}", count_kinds(kinds)));
    }
    if !against.fixed.is_empty() {
        let kinds = against.fixed.iter().map(|place| place.kind);
        phrases.push(format!("fixed: {}", count_kinds(kinds)));
    }
    if against.accepted > 0 {
        phrases.push(format!("{} accepted", readable::count(against.accepted)));
    }
    (!phrases.is_empty()).then(|| phrases.join(" · "))
}

/// Returns a phrase such as `2 holes, 1 thin wall`.
fn count_kinds(kinds: impl Iterator<Item = Kind>) -> String {
    let mut counts: BTreeMap<Kind, usize> = BTreeMap::new();
    for kind in kinds {
        *counts.entry(kind).or_default() += 1;
    }
    let phrases: Vec<String> = counts
        .into_iter()
        .map(|(kind, count)| readable::counted(count, kind.about().place))
        .collect();
    phrases.join(", ")
}

/// Sorts what fails the gate to the front.
pub fn sort_worst_first(outcomes: &mut [Outcome]) {
    outcomes.sort_by_key(|outcome| std::cmp::Reverse((outcome.status, outcome.standing)));
}

/// How many files got each verdict, and how many fail the gate.
#[derive(Default)]
struct Counts {
    /// The files that pass, with enough checked to say that they print.
    will_print: usize,
    /// The other files that pass.
    pass_only: usize,
    warn: usize,
    fail: usize,
    unreadable: usize,
    /// The files, of whatever verdict, that fail the gate.
    fail_gate: usize,
}

impl Counts {
    fn of(outcomes: &[Outcome]) -> Self {
        let mut counts = Self::default();
        for outcome in outcomes {
            match outcome.standing.verdict() {
                Some(Verdict::Pass) if outcome.is_foretold => counts.will_print += 1,
                Some(Verdict::Pass) => counts.pass_only += 1,
                Some(Verdict::Warn) => counts.warn += 1,
                Some(Verdict::Fail) => counts.fail += 1,
                None => counts.unreadable += 1,
            }
            if outcome.status == Status::Finding {
                counts.fail_gate += 1;
            }
        }
        counts
    }

    fn passing_phrase(&self) -> String {
        match (self.will_print, self.pass_only) {
            (will_print, 0) => format!("{will_print} will print"),
            (0, pass_only) => format!("{pass_only} pass these checks"),
            (will_print, pass_only) => {
                format!("{will_print} will print, {pass_only} pass these checks")
            }
        }
    }

    fn gate_sentence(&self) -> String {
        match self.fail_gate {
            0 => "None fails the gate".into(),
            1 => "1 fails the gate".into(),
            count => format!("{count} fail the gate"),
        }
    }
}

/// Returns a line such as `58 files: 40 will print, 17 with care, 1 failing, 0 unreadable`.
/// It also says what the gate makes of that, if a baseline or `--fail-on` may make a difference.
pub fn tally(outcomes: &[Outcome]) -> String {
    let counts = Counts::of(outcomes);
    let mut line = readable::counted(outcomes.len(), "file");
    if let Some(name) = common_printer(outcomes) {
        line += &format!(" for {}", wording::printable(name));
    }
    line += &format!(
        ": {}, {} with care, {} failing, {} unreadable",
        counts.passing_phrase(),
        counts.warn,
        counts.fail,
        counts.unreadable
    );
    let has_remarks = outcomes.iter().any(|outcome| outcome.remark.is_some());
    if has_remarks || counts.fail_gate != counts.fail {
        line += &format!(". {}", counts.gate_sentence());
    }
    line
}

/// Returns the printer's name, if every readable file was judged by the same particular printer.
fn common_printer(outcomes: &[Outcome]) -> Option<&str> {
    let printers: BTreeSet<Option<&str>> = outcomes
        .iter()
        .filter(|outcome| outcome.standing.verdict().is_some())
        .map(|outcome| outcome.printer.as_deref())
        .collect();
    if printers.len() != 1 {
        return None;
    }
    printers.first().copied().flatten()
}
