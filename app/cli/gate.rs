//! Whether each file passes, with its baseline taken into account, and why.

use super::{Failure, Status, WithFile, text};
use crate::support::{Standing, wording};
use meshloupe_core::base::readable;
use meshloupe_core::check::{Checked, Kind, Place, Printer, Severity, Verdict};
use meshloupe_core::compare::{Baseline, BaselineCheck};
use meshloupe_core::project::Setup;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// What is kept of a file once it is checked.
pub struct Outcome {
    pub file: PathBuf,
    pub status: Status,
    pub standing: Standing,
    /// The verdict with its reason, or the error.
    pub headline: String,
    /// How it stands against its baseline.
    pub remark: Option<String>,
    /// What is wrong and not accepted, worst first.
    pub problems: Vec<Problem>,
    /// Whether a pass says that it prints.
    pub is_foretold: bool,
    /// The name of the printer that it was judged by, if that was a particular one.
    pub printer: Option<String>,
}

/// The places of one kind.
pub struct Problem {
    pub title: &'static str,
    pub fails_gate: bool,
    /// How many, the first few, and what to do.
    pub lines: Vec<String>,
}

/// The baselines that have been read, by their paths.
#[derive(Default)]
pub struct Gate(BTreeMap<PathBuf, Baseline>);

/// `2 holes, 1 thin wall`.
pub fn count_kinds(kinds: impl Iterator<Item = Kind>) -> String {
    let mut counts: BTreeMap<Kind, usize> = BTreeMap::new();
    kinds.for_each(|kind| *counts.entry(kind).or_default() += 1);
    counts
        .into_iter()
        .map(|(kind, count)| readable::counted(count, kind.about().place))
        .collect::<Vec<_>>()
        .join(", ")
}

fn remark(against: &BaselineCheck) -> Option<String> {
    let phrases = [
        (!against.new.is_empty()).then(|| {
            format!(
                "new or worse: {}",
                count_kinds(against.new.iter().map(|place| place.kind))
            )
        }),
        (!against.fixed.is_empty()).then(|| {
            format!(
                "fixed: {}",
                count_kinds(against.fixed.iter().map(|place| place.kind))
            )
        }),
        (against.accepted > 0).then(|| format!("{} accepted", readable::count(against.accepted))),
    ];
    Some(
        phrases
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" · "),
    )
    .filter(|remark| !remark.is_empty())
}

impl Gate {
    /// `None` if the file has no baseline.
    pub fn against_baseline(
        &mut self,
        file: &Path,
        setup: &Setup,
        checked: &Checked,
    ) -> Result<Option<BaselineCheck>, Failure> {
        let Some(path) = &setup.baseline else {
            return Ok(None);
        };
        Ok(Some(self.baseline(path)?.check(file, &checked.report)))
    }

    pub fn baseline(&mut self, path: &Path) -> Result<&Baseline, Failure> {
        Ok(match self.0.entry(path.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(Baseline::read(path).with_file(path)?),
        })
    }
}

impl Outcome {
    pub fn unreadable(failure: Failure) -> Self {
        let (file, headline) = (failure.file, wording::printable(&failure.message));
        Self {
            file,
            status: Status::Unusable,
            standing: Standing::UNREADABLE,
            headline,
            remark: None,
            problems: Vec::new(),
            is_foretold: true,
            printer: None,
        }
    }

    pub fn new(
        file: &Path,
        Checked { model, report }: &Checked,
        fail_on: Verdict,
        against: Option<&BaselineCheck>,
    ) -> Self {
        let mut problems = Vec::new();
        for finding in report
            .findings
            .iter()
            .filter(|finding| finding.is_prominent())
        {
            let candidates = against.map_or(&finding.places, |against| &against.new);
            let places: Vec<&Place> = candidates
                .iter()
                .filter(|place| place.kind == finding.kind)
                .collect();
            let (count, severity) = match against {
                Some(_) => (
                    places.len(),
                    places
                        .iter()
                        .map(|place| place.severity)
                        .max()
                        .unwrap_or(Severity::Info),
                ),
                None => (finding.place_count, finding.severity),
            };
            let about = finding.kind.about();
            let heading = format!(
                "{}{}. {}",
                if against.is_some() {
                    "New or worse: "
                } else {
                    ""
                },
                readable::counted(count, about.place),
                about.meaning
            );
            let listed = places.iter().take(text::LISTED_PLACES).map(|place| {
                format!(
                    "{} {}",
                    wording::describe(place),
                    text::whereabouts(place, model)
                )
            });
            let lines = [heading]
                .into_iter()
                .chain(listed)
                .chain([about.remedy.to_owned()])
                .collect();
            problems.extend((count > 0).then_some(Problem {
                title: about.title,
                fails_gate: severity.verdict() >= fail_on,
                lines,
            }));
        }
        Self {
            file: file.to_owned(),
            status: if problems.iter().any(|problem| problem.fails_gate) {
                Status::Finding
            } else {
                Status::Fine
            },
            standing: Standing::of(report),
            headline: wording::headline(report),
            remark: against.and_then(remark),
            problems,
            is_foretold: report.foretells_the_print(),
            printer: Some(report.printer())
                .filter(Printer::is_named)
                .map(|printer| printer.name),
        }
    }

    pub fn name(&self) -> String {
        wording::printable(&self.file.to_string_lossy())
    }
}

/// What fails the gate comes first.
pub fn sort_worst_first(outcomes: &mut [Outcome]) {
    outcomes.sort_by_key(|outcome| std::cmp::Reverse((outcome.status, outcome.standing)));
}

/// `58 files: 40 will print, 17 with care, 1 failing, 0 unreadable`, and what the gate makes of that, if it differs.
pub fn tally(outcomes: &[Outcome]) -> String {
    let count = |is_counted: &dyn Fn(&Outcome) -> bool| {
        outcomes
            .iter()
            .filter(|outcome| is_counted(outcome))
            .count()
    };
    let [pass, warn, fail, unreadable] = [
        Some(Verdict::Pass),
        Some(Verdict::Warn),
        Some(Verdict::Fail),
        None,
    ]
    .map(|verdict| count(&|outcome| outcome.standing.verdict() == verdict));
    let passes = |outcome: &Outcome| outcome.standing.verdict() == Some(Verdict::Pass);
    let passing = match count(&|outcome| passes(outcome) && outcome.is_foretold) {
        foretold if foretold == pass => format!("{pass} will print"),
        0 => format!("{pass} pass these checks"),
        foretold => format!(
            "{foretold} will print, {} pass these checks",
            pass - foretold
        ),
    };
    let printers: BTreeSet<_> = outcomes
        .iter()
        .filter(|outcome| outcome.standing.verdict().is_some())
        .map(|outcome| &outcome.printer)
        .collect();
    let printer = match printers.first() {
        Some(Some(name)) if printers.len() == 1 => format!(" for {}", wording::printable(name)),
        _ => String::new(),
    };
    let gate = match count(&|outcome| outcome.status == Status::Finding) {
        stopped if stopped == fail && outcomes.iter().all(|outcome| outcome.remark.is_none()) => {
            String::new()
        }
        0 => ". None fails the gate".into(),
        1 => ". 1 fails the gate".into(),
        stopped => format!(". {stopped} fail the gate"),
    };
    format!(
        "{}{printer}: {passing}, {warn} with care, {fail} failing, {unreadable} unreadable{gate}",
        readable::counted(outcomes.len(), "file")
    )
}
