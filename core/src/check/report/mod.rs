//! What the checks add up to: one verdict, with its reasons and all that it depends on.

mod defect;
mod finding;
mod json;
mod totals;
mod verdict;

pub use defect::DefectGeometry;
pub(crate) use defect::{
    MeshDefect, MeshDefects, chains, outlined_defects, shell_defects, triangle_defects,
};
pub use finding::{Finding, Place};
pub use totals::{LayerTotals, OverhangTotals, Totals, WallTotals};
pub use verdict::{Judgement, ObjectVerdict, Verdict};

use crate::base::{Error, Progress, Result, Unit, Up};
use crate::check::{CHECKS, CheckContext, Group, Kind, Outcome, Printer, Severity, Sliced};
use crate::model::Model;
use json::ReportJson;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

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
    /// Whether mesh flaws and all thin walls are warnings.
    #[serde(default)]
    pub strict: bool,
    /// Whether the minimum wall was set, so that anything under it is a warning.
    #[serde(default)]
    pub min_wall_is_set: bool,
    /// The `meshloupe.toml` that applied.
    #[serde(default)]
    pub config_file: Option<String>,
}

impl ReportSettings {
    pub(crate) fn plain(model: &Model, printer: Printer) -> Self {
        let (unit, up) = model.options.for_scene(&model.scene);
        Self {
            unit,
            up,
            edits: model.scene.edits.clone(),
            strict: false,
            config_file: None,
            min_wall_is_set: printer.has_firm_min_wall(),
            printer,
        }
    }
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
    /// A verdict for each object, if there are several.
    pub objects: Vec<ObjectVerdict>,
    /// The groups that ran.
    pub groups: Vec<Group>,
    /// The groups that were asked for and could not run, and why.
    pub skipped: BTreeMap<Group, String>,
    /// What reading the file recovered or ignored.
    pub notes: Vec<String>,
    /// `None` only in a loaded report that recorded none.
    pub settings: Option<ReportSettings>,
    pub(crate) sliced: Option<Arc<Sliced>>,
    /// What each check found, by its place in the registry. `findings` is made from these.
    pub(super) by_check: Vec<(usize, Arc<Finding>)>,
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
    pub fn of(
        model: &Model,
        printer: &Printer,
        groups: &[Group],
        progress: &Progress,
    ) -> Result<Self> {
        Self::of_totals(model).rechecked(
            model,
            ReportSettings::plain(model, printer.clone()),
            groups,
            progress,
        )
    }

    /// Only the topology checks, with the default printer.
    pub fn of_topology(model: &Model) -> Self {
        let mut report = Self::of_totals(model);
        for index in (0..CHECKS.len()).filter(|&index| CHECKS[index].group == Group::Topology) {
            report.run(index, model, &Printer::default(), &Progress::default());
        }
        report.sum_up(model);
        report
    }

    /// With no check run yet.
    pub(crate) fn of_totals(model: &Model) -> Self {
        Self {
            format: model.scene.format_name().to_lowercase(),
            totals: Totals::of(model),
            findings: Vec::new(),
            objects: Vec::new(),
            groups: Vec::new(),
            skipped: BTreeMap::new(),
            notes: model
                .scene
                .notes
                .iter()
                .map(|note| note.message.clone())
                .collect(),
            settings: Some(ReportSettings::plain(model, Printer::default())),
            sliced: None,
            by_check: Vec::new(),
        }
    }

    /// This report of `model` with other settings, or with further groups. A check runs again only if
    /// a setting that it declares has changed.
    pub(crate) fn rechecked(
        &self,
        model: &Model,
        settings: ReportSettings,
        groups: &[Group],
        progress: &Progress,
    ) -> Result<Self> {
        let (before, printer) = (self.printer(), settings.printer.clone());
        let is_loaded = self.by_check.is_empty() && !self.findings.is_empty();
        let mut report = Self {
            settings: Some(settings),
            ..self.clone()
        };
        for (index, check) in CHECKS.iter().enumerate() {
            let is_outdated = is_loaded || check.view_of(&before) != check.view_of(&printer);
            if if self.was_asked(check.group) {
                is_outdated
            } else {
                groups.contains(&check.group)
            } {
                progress.begin(check.group.stage())?;
                report.run(index, model, &printer, progress);
                progress.check()?;
            }
        }
        if report.groups.is_empty() {
            let reasons = report
                .skipped
                .iter()
                .map(|(group, reason)| format!(": {} is skipped, as {reason}", group.name()));
            return Err(Error::Refused(format!(
                "nothing was checked{}",
                reasons.collect::<String>()
            )));
        }
        report.sum_up(model);
        Ok(report)
    }

    fn run(&mut self, index: usize, model: &Model, printer: &Printer, progress: &Progress) {
        let check = &CHECKS[index];
        let Outcome {
            findings,
            skipped,
            sliced,
        } = (check.run)(
            &CheckContext {
                model,
                printer: &check.view_of(printer),
                progress,
            },
            &mut self.totals,
        );
        debug_assert!(
            findings
                .iter()
                .all(|finding| check.kinds.contains(&finding.kind))
        );
        self.by_check.retain(|(earlier, _)| *earlier != index);
        let is_ours = |finding: &Finding| {
            model.scene.tolerance_mm.is_some() && finding.kind.is_flaw_of_meshing()
        };
        self.by_check.extend(
            findings
                .into_iter()
                .filter(|finding| !is_ours(finding))
                .map(|finding| (index, Arc::new(finding))),
        );
        if check.group == Group::Layers {
            self.sliced = sliced.or(self.sliced.take()).filter(|_| skipped.is_none());
        }
        self.groups.retain(|&group| group != check.group);
        if let Some(reason) = skipped {
            self.skipped.insert(check.group, reason.into());
        } else {
            self.skipped.remove(&check.group);
            self.groups.push(check.group);
            self.groups.sort();
        }
    }

    /// One finding for each kind, as severe as the settings make it, and each object's verdict.
    fn sum_up(&mut self, model: &Model) {
        let (strict, min_wall_is_set) = self.settings.as_ref().map_or((false, false), |settings| {
            (settings.strict, settings.min_wall_is_set)
        });
        let raised = |finding: &Arc<Finding>| {
            let is_raised = if finding.kind == Kind::ThinWalls {
                strict || min_wall_is_set
            } else {
                strict && finding.kind.is_mesh_flaw()
            };
            if is_raised && finding.severity == Severity::Info {
                Arc::new(finding.at_least(Severity::Warn))
            } else {
                finding.clone()
            }
        };
        let mut found: Vec<(usize, Arc<Finding>)> = self
            .by_check
            .iter()
            .map(|(index, finding)| (*index, raised(finding)))
            .collect();
        found.sort_by_key(|(index, finding)| (finding.kind, Reverse(finding.severity), *index));
        let merged = |same: &[(usize, Arc<Finding>)]| {
            let equals = same[1..]
                .iter()
                .filter(|(_, other)| other.severity == same[0].1.severity);
            equals.fold(same[0].1.clone(), |first, (_, other)| {
                Arc::new(first.joined(other))
            })
        };
        self.findings = found
            .chunk_by(|a, b| a.1.kind == b.1.kind)
            .map(merged)
            .collect();
        self.findings
            .sort_by_key(|finding| (Reverse(finding.severity), finding.kind));
        self.objects = self.object_verdicts(model);
    }

    /// Whether every check that can find this kind has run.
    pub(crate) fn has_looked_for(&self, kind: Kind) -> bool {
        CHECKS
            .iter()
            .filter(|check| check.kinds.contains(&kind))
            .all(|check| self.groups.contains(&check.group))
    }

    fn was_asked(&self, group: Group) -> bool {
        self.groups.contains(&group) || self.skipped.contains_key(&group)
    }

    /// Whether every group ran, or could not.
    pub fn is_complete(&self) -> bool {
        Group::ALL.iter().all(|&group| self.was_asked(group))
    }

    /// The printer that it was judged by, or the default if it recorded none.
    pub fn printer(&self) -> Printer {
        self.settings
            .as_ref()
            .map(|settings| settings.printer.clone())
            .unwrap_or_default()
    }

    /// Without [`Self::sliced`], which is most of its memory.
    pub fn without_layers(&self) -> Self {
        Self {
            sliced: None,
            ..self.clone()
        }
    }

    /// With only so many places of each finding, the worst and largest, in their order. All are still counted.
    pub fn with_max_places(&self, most: usize) -> Self {
        let cut = |finding: &Arc<Finding>| {
            if finding.places.len() <= most {
                return finding.clone();
            }
            let mut kept: Vec<_> = finding.places.iter().enumerate().collect();
            kept.sort_by_key(|(_, place)| {
                Reverse((
                    place.severity,
                    [place.area_mm2, place.length_mm].map(|size| (size as f32).to_bits()),
                ))
            });
            kept.truncate(most);
            kept.sort_by_key(|&(index, _)| index);
            Arc::new(Finding {
                places: kept.into_iter().map(|(_, place)| place.clone()).collect(),
                ..**finding
            })
        };
        Self {
            findings: self.findings.iter().map(cut).collect(),
            by_check: Vec::new(),
            ..self.without_layers()
        }
    }

    /// The finding of one kind, if there is one.
    pub fn finding(&self, kind: Kind) -> Option<&Arc<Finding>> {
        self.findings.iter().find(|finding| finding.kind == kind)
    }

    /// The layers, if they were checked and the report was not loaded.
    pub fn sliced(&self) -> Option<&Arc<Sliced>> {
        self.sliced.as_ref()
    }
}
