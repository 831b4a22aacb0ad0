//! The panel on the left: the answer, the size, the findings and the parts.

use crate::state::{Settings, Snapshot};
use crate::support::{ByIdentity, JobMonitor, Memo, wording};
use crate::ui::actions::Action;
use crate::ui::panels::findings::FindingNavigator;
use crate::ui::panels::measurements::Measurements;
use crate::ui::panels::part_list::PartList;
use crate::ui::panels::{size, verdict};
use crate::ui::widgets::{heading, hint, panel_frame, scrolling};
use egui::{Margin, Panel, Ui};
use meshloupe_core::check::Report;

/// A narrower window has no room for the sidebar beside two pictures.
pub const ROOMY_WIDTH: f32 = 1100.0;

pub struct Sidebar {
    pub measurements: Measurements,
    pub navigator: FindingNavigator,
    pub parts: PartList,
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

    /// Returns the snapshot with only the chosen plate's findings.
    pub fn follow(&mut self, snapshot: &Snapshot) -> Snapshot {
        self.measurements.follow(snapshot);
        self.parts.follow(&snapshot.parts, snapshot.report.as_ref());
        let on_plate = |(report, plate): &(ByIdentity<Report>, usize)| {
            ByIdentity::new(
                report.narrowed(|placement| snapshot.parts[placement].is_on_plate(*plate)),
            )
        };
        let narrowed = snapshot
            .report
            .clone()
            .zip(self.parts.plate)
            .map(|key| self.on_plate.get(key, on_plate));
        let report = narrowed.or(snapshot.report.clone());
        if let Some(report) = &report {
            self.navigator
                .follow(report, snapshot.model.bounds().diagonal());
        }
        Snapshot {
            report,
            ..snapshot.clone()
        }
    }

    pub fn show(
        &self,
        ui: &mut Ui,
        snapshot: &Snapshot,
        settings: &Settings,
        is_stale: bool,
        actions: &mut Vec<Action>,
    ) {
        let contents = |ui: &mut Ui| {
            self.parts.plate_selector(ui, actions);
            verdict::show(ui, snapshot, is_stale, actions);
            size::headline(ui, snapshot, self.parts.plate_bounds(), actions);
            self.measurements.show(ui, actions);
            if let Some(report) = &snapshot.report {
                self.navigator
                    .show_findings(ui, &snapshot.model, report, actions);
            }
            self.parts.show(ui, actions);
            if let Some(report) = &snapshot.report {
                self.navigator
                    .show_mesh(ui, &snapshot.model, report, actions);
                size::amounts(
                    ui,
                    report,
                    &settings.material.clone().for_printer(&snapshot.printer),
                );
            }
            if !snapshot.source.notes().is_empty() {
                heading(ui, "Notes from reading");
            }
            for note in snapshot.source.notes() {
                hint(ui, wording::printable(&note.message));
            }
        };
        Panel::left("answer")
            .exact_size(if ui.available_width() < ROOMY_WIDTH {
                264.0
            } else {
                296.0
            })
            .resizable(false)
            .frame(panel_frame(Margin::ZERO))
            .show(ui, |ui| scrolling(ui, "answer", contents));
    }
}
