//! The panel on the left: the verdict, the size, the findings and the parts.

use crate::state::Snapshot;
use crate::support::{ByIdentity, JobMonitor, Memo, wording};
use crate::ui::actions::Action;
use crate::ui::panels::finding_navigator::FindingNavigator;
use crate::ui::panels::findings::FindingLists;
use crate::ui::panels::measurements::Measurements;
use crate::ui::panels::part_list::PartList;
use crate::ui::panels::{size, verdict};
use crate::ui::widgets::{heading, hint, panel_frame, scrolling};
use egui::{Margin, Panel, Ui};
use meshloupe_core::check::Report;

/// A window that is narrower than this, in points, has no room for the sidebar beside two pictures.
pub const ROOMY_WIDTH: f32 = 1100.0;

pub struct Sidebar {
    pub measurements: Measurements,
    pub navigator: FindingNavigator,
    pub parts: PartList,
    /// The report narrowed to one plate. The key is the whole report and that plate's number.
    on_plate: Memo<(ByIdentity<Report>, usize), ByIdentity<Report>>,
}

impl Sidebar {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            measurements: Measurements::new(jobs),
            navigator: FindingNavigator::default(),
            parts: PartList::default(),
            on_plate: Memo::default(),
        }
    }

    /// Takes in a new snapshot, and returns it with only the chosen plate's findings.
    pub fn follow(&mut self, snapshot: &Snapshot) -> Snapshot {
        self.measurements.follow(snapshot);
        self.parts.follow(&snapshot.parts, snapshot.report.as_ref());
        let report = self.report_on_plate(snapshot);
        if let Some(report) = &report {
            self.navigator
                .follow(report, snapshot.model.bounds().diagonal());
        }
        Snapshot {
            report,
            ..snapshot.clone()
        }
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

    /// Shows the panel. `is_stale` is whether the file has since gone missing or become unreadable.
    pub fn show(
        &self,
        ui: &mut Ui,
        snapshot: &Snapshot,
        is_stale: bool,
        actions: &mut Vec<Action>,
    ) {
        let is_narrow = ui.available_width() < ROOMY_WIDTH;
        Panel::left("answer")
            .exact_size(if is_narrow { 264.0 } else { 296.0 })
            .resizable(false)
            .frame(panel_frame(Margin::ZERO))
            .show(ui, |ui| {
                scrolling(ui, "answer", |ui| {
                    self.contents(ui, snapshot, is_stale, actions)
                })
            });
    }

    fn contents(
        &self,
        ui: &mut Ui,
        snapshot: &Snapshot,
        is_stale: bool,
        actions: &mut Vec<Action>,
    ) {
        let lists = snapshot.report.as_ref().map(|report| FindingLists {
            navigator: &self.navigator,
            model: &snapshot.model,
            report,
            bounds: self.parts.plate_bounds().unwrap_or(snapshot.model.bounds()),
        });
        self.parts.plate_selector(ui, actions);
        verdict::show(ui, snapshot, is_stale, actions);
        size::headline(ui, snapshot, self.parts.plate_bounds(), actions);
        self.measurements.show(ui, actions);
        if let Some(lists) = &lists {
            lists.show_findings(ui, actions);
        }
        self.parts.show(ui, actions);
        if let Some(lists) = &lists {
            lists.show_mesh(ui, actions);
            size::amounts(ui, lists.report);
        }
        if !snapshot.source.notes().is_empty() {
            heading(ui, "Notes from reading");
        }
        for note in snapshot.source.notes() {
            hint(ui, wording::printable(&note.message));
        }
    }
}
