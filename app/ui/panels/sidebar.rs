//! The panel on the left. The verdict stays at its head and the edits at its foot. Between them scroll the size, the
//! findings and the parts.

use super::finding_navigator::FindingNavigator;
use super::findings::FindingLists;
use super::measurements::Measurements;
use super::part_list::PartList;
use super::remedies::{LeastCut, Remedies};
use super::size_question::SizeQuestion;
use super::survey::Survey;
use super::{edit_list, intent, size, verdict};
use crate::state::{Revisions, Snapshot};
use crate::support::{ByIdentity, Job, JobMonitor, Memo, wording};
use crate::ui::actions::Action;
use crate::ui::widgets::{heading, hint, panel_frame, scrolling};
use egui::{Margin, Panel, Ui};
use meshloupe_core::check::{Kind, Place, Printer, Report};
use meshloupe_core::model::Model;
use meshloupe_core::orient::{CutGoal, MAX_CUT_FRACTION, least_base_cut};

/// A window that is narrower than this, in points, has no room for the sidebar beside two pictures.
pub const ROOMY_WIDTH: f32 = 1100.0;

const HEAD_MARGIN: Margin = Margin {
    left: 12,
    right: 12,
    top: 12,
    bottom: 0,
};

/// What the sidebar shows in one frame.
pub struct SidebarInputs<'a> {
    pub snapshot: &'a Snapshot,
    pub revisions: &'a Revisions,
    /// The stage of the oldest job and how far it is, once it has taken long enough to be worth showing.
    pub progress: Option<(&'static str, f32)>,
    /// Whether the file has since gone missing or become unreadable.
    pub is_stale: bool,
}

pub struct Sidebar {
    /// Whether the user has said that the model's odd size is right.
    pub keeps_size: bool,
    pub measurements: Measurements,
    pub navigator: FindingNavigator,
    pub parts: PartList,
    pub survey: Survey,
    /// Finds the least cut for the object that a placement is in.
    cut_search: Job<(ByIdentity<Model>, usize, CutGoal, Printer), Option<LeastCut>>,
    /// The report narrowed to one plate. The key is the whole report and that plate's number.
    on_plate: Memo<(ByIdentity<Report>, usize), ByIdentity<Report>>,
}

impl Sidebar {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            measurements: Measurements::new(jobs),
            navigator: FindingNavigator::default(),
            parts: PartList::default(),
            survey: Survey::new(jobs),
            keeps_size: false,
            cut_search: Job::new(
                jobs,
                "Finding the least cut",
                |&(ref model, placement, goal, ref printer), task| {
                    let found = least_base_cut(model, placement, goal, printer, task.progress)?;
                    Ok(found.map(|more_mm| LeastCut {
                        placement,
                        goal,
                        more_mm,
                    }))
                },
            ),
            on_plate: Memo::default(),
        }
    }

    /// Takes in a new snapshot, and returns it with only the chosen plate's findings.
    pub fn follow(&mut self, snapshot: &Snapshot) -> Snapshot {
        self.measurements.follow(snapshot);
        self.survey.follow(snapshot);
        self.parts.follow(&snapshot.parts, snapshot.report.as_ref());
        let report = self.report_on_plate(snapshot);
        if let Some(report) = &report {
            self.navigator
                .follow(report, snapshot.model.bounds().diagonal());
        }
        let viewed = Snapshot {
            report,
            ..snapshot.clone()
        };
        self.search_for_cut(&viewed);
        viewed
    }

    fn search_for_cut(&self, snapshot: &Snapshot) {
        match self.wanted_cut(snapshot) {
            Some((placement, goal)) => self.cut_search.want((
                snapshot.model.clone(),
                placement,
                goal,
                snapshot.printer.clone(),
            )),
            None => self.cut_search.clear(),
        }
    }

    /// Returns what a cut could mend, unless worse is wrong: the current poor foothold, or else supports that are all
    /// under a rounded base.
    fn wanted_cut(&self, snapshot: &Snapshot) -> Option<(usize, CutGoal)> {
        let report = snapshot.final_report().filter(|report| {
            report
                .unsound()
                .iter()
                .all(|finding| !finding.is_prominent())
        })?;
        if let Some(finding) = report.finding(Kind::PoorBedContact) {
            let place = finding
                .places
                .get(self.navigator.index_in(finding).unwrap_or(0))?;
            return Some((place.placement(), CutGoal::Stands));
        }
        let areas = &report.finding(Kind::Unsupported)?.places;
        let is_at_the_base = |place: &Place| {
            let part = &snapshot.model.placements()[place.placement()];
            place.bounds.max.z - part.bed_mm <= MAX_CUT_FRACTION * (part.bounds.max.z - part.bed_mm)
        };
        areas
            .iter()
            .all(is_at_the_base)
            .then_some((areas.first()?.placement(), CutGoal::NeedsNoSupports))
    }

    pub fn least_cut(&self) -> Option<LeastCut> {
        self.cut_search.outcome()?.ok()?
    }

    fn report_on_plate(&mut self, snapshot: &Snapshot) -> Option<ByIdentity<Report>> {
        let report = snapshot.report.clone()?;
        let Some(plate) = self.parts.plate else {
            return Some(report);
        };
        Some(self.on_plate.get((report, plate), |(report, _)| {
            let narrowed =
                report.narrowed(|placement| snapshot.parts[placement].is_on_plate(plate));
            ByIdentity::new(narrowed)
        }))
    }

    /// Shows the panel. `news` adds whatever else belongs under the verdict.
    pub fn show(
        &self,
        ui: &mut Ui,
        inputs: &SidebarInputs,
        actions: &mut Vec<Action>,
        news: impl FnOnce(&mut Ui, &mut Vec<Action>),
    ) {
        let is_narrow = ui.available_width() < ROOMY_WIDTH;
        let remedies = Remedies {
            snapshot: inputs.snapshot,
            least_cut: self.least_cut(),
        };
        let question = SizeQuestion::of(inputs.snapshot).filter(|_| !self.keeps_size);
        let panel = Panel::left("answer")
            .exact_size(if is_narrow { 264.0 } else { 296.0 })
            .resizable(false);
        panel.frame(panel_frame(Margin::ZERO)).show(ui, |ui| {
            edit_list::show(ui, inputs.revisions, actions);
            panel_frame(HEAD_MARGIN).show(ui, |ui| {
                self.parts.plate_selector(ui, actions);
                verdict::show(ui, inputs, remedies, question.is_some(), actions);
                if let Some(question) = &question {
                    question.show(ui, actions);
                }
                news(ui, actions);
            });
            scrolling(ui, "answer", |ui| self.contents(ui, remedies, actions));
        });
    }

    fn contents(&self, ui: &mut Ui, remedies: Remedies, actions: &mut Vec<Action>) {
        let snapshot = remedies.snapshot;
        let lists = snapshot.report.as_ref().map(|report| FindingLists {
            navigator: &self.navigator,
            remedies,
            model: &snapshot.model,
            report,
            bounds: self.parts.plate_bounds().unwrap_or(snapshot.model.bounds()),
        });
        size::headline(
            ui,
            snapshot,
            self.parts.plate_bounds(),
            &self.survey,
            actions,
        );
        intent::show(ui, snapshot, actions);
        if let Some(lists) = &lists {
            lists.show_findings(ui, actions);
        }
        self.measurements.show(ui, actions);
        self.survey.show_holes(ui, actions);
        self.parts.show(ui, snapshot, actions);
        if let Some(lists) = &lists {
            lists.show_mesh(ui, actions);
            size::amounts(ui, lists.report);
        }
        if !snapshot.model.scene().notes().is_empty() {
            heading(ui, "Notes from reading");
        }
        for note in snapshot.model.scene().notes() {
            hint(ui, wording::printable(&note.message));
        }
    }
}
