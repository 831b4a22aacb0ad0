//! What the checks add up to: one verdict, with its reasons and all that it depends on.

use super::json::ReportJson;
use super::{CHECKS, Check, Finding, Group, Kind, Outcome, Printer, Subject, Totals};
use crate::base::{Error, Progress, Result, Unit, Up};
use crate::model::Model;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The answer, which follows the worst finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Nothing that was checked harms the print.
    Pass,
    /// It prints, with care.
    Warn,
    /// It won't print as it is.
    Fail,
}

/// All that a report depends on, besides the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportSettings {
    /// The printer that it was judged by.
    pub printer: Printer,
    /// The unit that the file's numbers were taken in.
    pub unit: Unit,
    /// The axis that was taken as up.
    pub up: Up,
    /// The edits made before checking, in words.
    pub edits: Vec<String>,
}

/// The result of checking a model. Cheap to clone.
///
/// With serde it saves as, and loads from, the JSON of `meshloupe check`. A loaded report has every
/// number and place, and no geometry to draw.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "ReportJson", from = "ReportJson")]
pub struct Report {
    /// The file's format, in lower case.
    pub format: String,
    /// Its numbers.
    pub totals: Totals,
    /// Worst first.
    pub findings: Vec<Arc<Finding>>,
    /// The groups that ran.
    pub groups: Vec<Group>,
    /// The groups that were asked for and could not run, and why.
    pub skipped: BTreeMap<Group, String>,
    /// What reading the file recovered or ignored.
    pub notes: Vec<String>,
    /// `None` only in a loaded report that recorded none.
    pub settings: Option<ReportSettings>,
}

/// A model with its report. Cheap to clone.
#[derive(Clone)]
pub struct Checked {
    /// What was checked.
    pub model: Arc<Model>,
    /// What was found.
    pub report: Arc<Report>,
}

impl Report {
    /// Runs the checks of `groups`. Fails if cancelled, or if none of them can run.
    pub fn of(model: &Model, printer: &Printer, groups: &[Group], progress: &Progress) -> Result<Self> {
        Self::of_totals(model).rechecked(model, printer, groups, progress)
    }

    /// Only the topology checks, which need no printer.
    pub fn of_topology(model: &Model) -> Self {
        let mut report = Self::of_totals(model);
        for check in CHECKS.iter().filter(|check| check.group == Group::Topology) {
            report.run(check, model, &Printer::default(), &Progress::default());
        }
        report
    }

    fn of_totals(model: &Model) -> Self {
        let scene = &model.scene;
        let (unit, up) = model.options.for_scene(scene);
        Self {
            format: scene.format_name().to_lowercase(),
            totals: Totals::of(model),
            findings: Vec::new(),
            groups: Vec::new(),
            skipped: BTreeMap::new(),
            notes: scene.notes.iter().map(|note| note.message.clone()).collect(),
            settings: Some(ReportSettings {
                printer: Printer::default(),
                unit,
                up,
                edits: scene.edits.clone(),
            }),
        }
    }

    /// This report of `model` for another printer, or with further groups. A check runs again only if
    /// a setting that it declares has changed.
    pub(crate) fn rechecked(
        &self,
        model: &Model,
        printer: &Printer,
        groups: &[Group],
        progress: &Progress,
    ) -> Result<Self> {
        let mut report = self.clone();
        let before = report
            .settings
            .as_mut()
            .map(|settings| std::mem::replace(&mut settings.printer, printer.clone()));
        for check in CHECKS {
            let is_unchanged =
                || before.as_ref().is_some_and(|before| check.view_of(before) == check.view_of(printer));
            let is_due =
                if self.was_asked(check.group) { !is_unchanged() } else { groups.contains(&check.group) };
            if is_due {
                progress.begin(check.group.stage())?;
                report.run(check, model, printer, progress);
                progress.check()?;
            }
        }
        if report.groups.is_empty() {
            let reasons = report
                .skipped
                .iter()
                .map(|(group, reason)| format!(": {} is skipped, as {reason}", group.name()));
            return Err(Error::Refused(format!("nothing was checked{}", reasons.collect::<String>())));
        }
        Ok(report)
    }

    fn run(&mut self, check: &Check, model: &Model, printer: &Printer, progress: &Progress) {
        let subject = Subject { model, printer: &check.view_of(printer), progress };
        self.findings.retain(|finding| !check.kinds.contains(&finding.kind));
        self.groups.retain(|&group| group != check.group);
        match (check.run)(&subject, &mut self.totals) {
            Outcome::Ran(findings) => {
                debug_assert!(findings.iter().all(|finding| check.kinds.contains(&finding.kind)));
                self.findings.extend(findings.into_iter().map(Arc::new));
                self.findings.sort_by_key(|finding| (std::cmp::Reverse(finding.severity), finding.kind));
                self.skipped.remove(&check.group);
                self.groups.push(check.group);
                self.groups.sort();
            }
            Outcome::Skipped(reason) => {
                self.skipped.insert(check.group, reason.into());
            }
        }
    }

    fn was_asked(&self, group: Group) -> bool {
        self.groups.contains(&group) || self.skipped.contains_key(&group)
    }

    /// Whether every group ran, or could not. Only then is a pass a word on the whole print.
    pub fn is_complete(&self) -> bool {
        Group::ALL.iter().all(|&group| self.was_asked(group))
    }

    /// The printer that it was judged by, or the default if it recorded none.
    pub fn printer(&self) -> Printer {
        self.settings.as_ref().map(|settings| settings.printer.clone()).unwrap_or_default()
    }

    /// The finding of one kind, if there is one.
    pub fn finding(&self, kind: Kind) -> Option<&Arc<Finding>> {
        self.findings.iter().find(|finding| finding.kind == kind)
    }

    /// By the checks that ran.
    pub fn verdict(&self) -> Verdict {
        self.findings.iter().map(|finding| finding.severity.verdict()).max().unwrap_or(Verdict::Pass)
    }

    /// The verdict in words: `Will print`. It claims no more than the checks that ran: `Passes: topology`.
    pub fn headline(&self) -> String {
        let ran = || self.groups.iter().map(|group| group.name()).collect::<Vec<_>>().join(", ");
        match self.verdict() {
            Verdict::Fail => "Won't print".into(),
            Verdict::Warn if self.is_complete() => "Prints, with care".into(),
            Verdict::Pass if self.is_complete() => "Will print".into(),
            Verdict::Warn => format!("Passes {}, with care", ran()),
            Verdict::Pass => format!("Passes: {}", ran()),
        }
    }

    /// The findings that decide the verdict: `2 holes, 1 flipped patch`. Empty for a pass.
    pub fn reason(&self) -> String {
        let verdict = self.verdict();
        let decides =
            |finding: &&Arc<Finding>| verdict != Verdict::Pass && finding.severity.verdict() == verdict;
        let deciding: Vec<_> =
            self.findings.iter().filter(decides).map(|finding| finding.summary()).collect();
        match deciding.len() {
            ..=3 => deciding.join(", "),
            _ => format!("{} and more", deciding[..2].join(", ")),
        }
    }
}
