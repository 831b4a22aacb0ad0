//! The panel on the left: the answer, the size, the findings and the parts.

use crate::state::{Settings, Snapshot};
use crate::support::wording;
use crate::ui::actions::Action;
use crate::ui::panels::findings::FindingNavigator;
use crate::ui::panels::part_list::PartList;
use crate::ui::panels::{size, verdict};
use crate::ui::widgets::{heading, hint, panel_frame, scrolling};
use egui::{Margin, Panel, Ui};

/// A narrower window has no room for the sidebar beside two pictures.
pub const ROOMY_WIDTH: f32 = 1100.0;

#[derive(Default)]
pub struct Sidebar {
    pub navigator: FindingNavigator,
    pub parts: PartList,
}

impl Sidebar {
    pub fn follow(&mut self, snapshot: &Snapshot) {
        self.parts.follow(&snapshot.parts);
        if let Some(report) = &snapshot.report {
            self.navigator.follow(report, snapshot.model.bounds().diagonal());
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
            verdict::show(ui, snapshot, is_stale, actions);
            size::headline(ui, snapshot, actions);
            if let Some(report) = &snapshot.report {
                self.navigator.show(ui, &snapshot.model, report, actions);
            }
            self.parts.show(ui, actions);
            if let Some(report) = &snapshot.report {
                size::amounts(ui, report, &settings.material);
            }
            if !snapshot.source.notes().is_empty() {
                heading(ui, "Notes from reading");
            }
            for note in snapshot.source.notes() {
                hint(ui, wording::printable(&note.message));
            }
        };
        Panel::left("answer")
            .exact_size(if ui.available_width() < ROOMY_WIDTH { 264.0 } else { 296.0 })
            .resizable(false)
            .frame(panel_frame(Margin::ZERO))
            .show(ui, |ui| scrolling(ui, "answer", contents));
    }
}
