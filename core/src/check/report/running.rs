//! Runs the checks, and merges what they find into a report.

use super::{Finding, Report, ReportSettings, Totals};
use crate::base::{Error, Progress, Result};
use crate::check::{CHECKS, CheckContext, Group, Kind, Outcome, Printer, Severity};
use crate::model::Model;
use crate::shape::Shape;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The layers of a larger model are judged after the other checks, which takes less memory.
const MAX_TRIANGLES_SLICED_BESIDE: usize = 500_000;

/// A finding as one check made it. It is kept so that the check need not run again.
#[derive(Clone, Debug)]
pub(super) struct CheckFinding {
    /// The check's index in [`CHECKS`].
    check: usize,
    finding: Arc<Finding>,
}

impl Report {
    /// Runs the checks of `groups`. It fails if it is cancelled, or if none of them can run.
    pub fn of(
        model: &Model,
        printer: &Printer,
        groups: &[Group],
        progress: &Progress,
    ) -> Result<Self> {
        let settings = ReportSettings::plain(model, printer.clone());
        Self::of_totals(model).rechecked(model, settings, groups, progress)
    }

    /// Runs only the topology checks, with the default printer.
    pub fn of_topology(model: &Model) -> Self {
        let mut report = Self::of_totals(model);
        for (index, check) in CHECKS.iter().enumerate() {
            if check.group == Group::Topology {
                report.run_check(index, model, &Printer::default(), &Progress::default());
            }
        }
        report.sum_up(model);
        report
    }

    /// Returns a report in which no check has run yet.
    pub(crate) fn of_totals(model: &Model) -> Self {
        let notes = model.scene.notes.iter();
        Self {
            format: model.scene.format_name().to_lowercase(),
            totals: Totals::of(model),
            findings: Vec::new(),
            objects: Vec::new(),
            groups: Vec::new(),
            skipped: BTreeMap::new(),
            notes: notes.map(|note| note.message.clone()).collect(),
            settings: Some(ReportSettings::plain(model, Printer::default())),
            sliced: None,
            bodies: Arc::default(),
            survey: Arc::default(),
            unexamined: Vec::new(),
            by_check: Vec::new(),
        }
    }

    /// Returns this report of `model` with other settings, or with further groups. A check runs
    /// again only if a setting that it declares has changed.
    pub(crate) fn rechecked(
        &self,
        model: &Model,
        settings: ReportSettings,
        groups: &[Group],
        progress: &Progress,
    ) -> Result<Self> {
        let old_printer = self.printer();
        let printer = settings.printer.clone();
        // A loaded report does not say which check found what, so all of its checks run again.
        let is_loaded = self.by_check.is_empty() && !self.findings.is_empty();
        let mut report = Self {
            settings: Some(settings),
            ..self.clone()
        };
        let mut due = Vec::new();
        for (index, check) in CHECKS.iter().enumerate() {
            let must_run = if self.was_asked(check.group) {
                is_loaded || check.view_of(&old_printer) != check.view_of(&printer)
            } else {
                groups.contains(&check.group)
            };
            due.extend(must_run.then_some(index));
        }
        report.run_checks(&due, model, &printer, progress)?;
        if report.groups.is_empty() {
            return Err(report.nothing_checked_error());
        }
        report.sum_up(model);
        Ok(report)
    }

    fn nothing_checked_error(&self) -> Error {
        let mut message = String::from("nothing was checked");
        for (group, reason) in &self.skipped {
            message += &format!(": {} is skipped, as {reason}", group.name());
        }
        Error::Refused(message)
    }

    /// Runs the checks with these indices, which are in order.
    ///
    /// The others run beside those of intersections and walls, since each has steps that keep only one
    /// processor busy. Those two stay in turn, because walls are measured faster in a mesh that is known to be sound.
    fn run_checks(
        &mut self,
        due: &[usize],
        model: &Model,
        printer: &Printer,
        progress: &Progress,
    ) -> Result<()> {
        let is_due = |group: Group| due.iter().any(|&index| CHECKS[index].group == group);
        if !is_due(Group::Walls) {
            return self.run_in_turn(due, model, printer, progress);
        }
        let is_large = model.triangle_count() > MAX_TRIANGLES_SLICED_BESIDE;
        let (after, due): (Vec<usize>, Vec<usize>) = due
            .iter()
            .partition(|&&index| is_large && CHECKS[index].group == Group::Layers);
        let (in_turn, beside): (Vec<usize>, Vec<usize>) = due.iter().partition(|&&index| {
            let check = &CHECKS[index];
            let measures_walls = check.group == Group::Walls && check.kinds == [Kind::ThinWalls];
            check.group == Group::Intersections || measures_walls
        });
        // Both sides need the trees and the bodies, and would otherwise each find them.
        model.build_bvhs();
        model.per_shape(Shape::body_count);
        let mut totals = self.totals.clone();
        let run_beside = |&index: &usize| outcome_of(index, model, printer, progress, &mut totals);
        let (ran, outcomes) = rayon::join(
            || {
                self.run_in_turn(&in_turn, model, printer, progress)?;
                let last = beside.last();
                last.map_or(Ok(()), |&last| progress.begin(CHECKS[last].group.stage()))
            },
            || beside.iter().map(run_beside).collect::<Vec<_>>(),
        );
        ran?;
        progress.check()?;
        self.totals.overhangs = totals.overhangs;
        self.totals.layers = totals.layers;
        for (index, outcome) in beside.into_iter().zip(outcomes) {
            self.record(index, model, outcome);
        }
        self.run_in_turn(&after, model, printer, progress)
    }

    fn run_in_turn(
        &mut self,
        due: &[usize],
        model: &Model,
        printer: &Printer,
        progress: &Progress,
    ) -> Result<()> {
        for &index in due {
            progress.begin(CHECKS[index].group.stage())?;
            self.run_check(index, model, printer, progress);
            progress.check()?;
        }
        Ok(())
    }

    fn run_check(&mut self, index: usize, model: &Model, printer: &Printer, progress: &Progress) {
        let outcome = outcome_of(index, model, printer, progress, &mut self.totals);
        self.record(index, model, outcome);
    }

    /// Replaces whatever `CHECKS[index]` found before.
    fn record(&mut self, index: usize, model: &Model, outcome: Outcome) {
        let check = &CHECKS[index];
        log::debug!(
            "the check for {:?} made {} findings",
            check.kinds,
            outcome.findings.len()
        );

        self.by_check.retain(|earlier| earlier.check != index);
        let was_meshed_by_us = model.scene.tolerance_mm.is_some();
        for finding in outcome.findings {
            debug_assert!(check.kinds.contains(&finding.kind));
            if was_meshed_by_us && finding.kind.policy().can_come_from_meshing {
                log::debug!(
                    "dropped {:?}, which our meshing may have caused",
                    finding.kind
                );
                continue;
            }
            self.by_check.push(CheckFinding {
                check: index,
                finding: Arc::new(finding),
            });
        }

        if check.group == Group::Layers {
            self.unexamined.clone_from(&outcome.unexamined);
            self.bodies = outcome.bodies.into();
            self.sliced = match outcome.skipped {
                Some(_) => None,
                None => outcome.sliced.or(self.sliced.take()),
            };
        }
        self.groups.retain(|&group| group != check.group);
        if let Some(reason) = outcome.skipped {
            log::debug!("skipped {}, as {reason}", check.group.name());
            self.skipped.insert(check.group, reason.into());
        } else {
            match outcome.unexamined.first() {
                Some(first) => self.skipped.insert(check.group, first.reason.into()),
                None => self.skipped.remove(&check.group),
            };
            self.groups.push(check.group);
            self.groups.sort();
        }
    }

    /// Makes one finding for each kind, as severe as the settings make it, and judges each object.
    fn sum_up(&mut self, model: &Model) {
        let mut found = self.by_check.clone();
        if let Some(settings) = &self.settings {
            for CheckFinding { finding, .. } in &mut found {
                let has_info = finding.severity == Severity::Info
                    || finding
                        .places
                        .iter()
                        .any(|place| place.severity == Severity::Info);
                if has_info && settings.raises(finding.kind) {
                    *finding = Arc::new(finding.at_least(Severity::Warn));
                }
                if settings.intent.forbids(finding.kind) {
                    *finding = Arc::new(finding.at_least(Severity::Fail));
                }
            }
        }
        found.sort_by_key(|CheckFinding { check, finding }| {
            (finding.kind, Reverse(finding.severity), *check)
        });
        self.findings = found
            .chunk_by(|a, b| a.finding.kind == b.finding.kind)
            .map(merge_worst)
            .collect();
        self.sort_findings();
        // The number of bodies is that of the whole file, so no single object is to blame for it.
        self.objects = self.object_verdicts(model);
        self.findings
            .extend(self.against_intent(model).map(Arc::new));
        self.sort_findings();
    }

    /// Puts the worst findings first, and those of one severity in the order of their kinds.
    pub(super) fn sort_findings(&mut self) {
        self.findings
            .sort_by_key(|finding| (Reverse(finding.severity), finding.kind));
    }
}

/// Runs `CHECKS[index]`, which sets its own part of `totals`.
fn outcome_of(
    index: usize,
    model: &Model,
    printer: &Printer,
    progress: &Progress,
    totals: &mut Totals,
) -> Outcome {
    let check = &CHECKS[index];
    let context = CheckContext {
        model,
        printer: &check.view_of(printer),
        progress,
    };
    (check.run)(&context, totals)
}

/// Takes the findings of one kind, worst first, and joins those that are as bad as the first. The others are dropped.
fn merge_worst(of_one_kind: &[CheckFinding]) -> Arc<Finding> {
    let worst = &of_one_kind[0].finding;
    let mut merged = worst.clone();
    for other in &of_one_kind[1..] {
        if other.finding.severity == worst.severity {
            merged = Arc::new(merged.joined(&other.finding));
        }
    }
    merged
}
