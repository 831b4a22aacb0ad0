//! The two panels beside the view: the answer on the left, and the chosen tool on the right.

use crate::actions::{Action, Command, Tab};
use crate::document::{History, Snapshot};
use crate::jobs::Background;
use crate::panels::findings::Tour;
use crate::panels::objects::Objects;
use crate::panels::widgets::{heading, hint, panel_frame};
use crate::panels::{size, verdict};
use crate::render::Style;
use crate::settings::Settings;
use crate::tools::changes::{Changes, Compared};
use crate::tools::formats::Formats;
use crate::tools::printer;
use crate::tools::weld::WeldTool;
use crate::words;
use egui::{Margin, Panel, ScrollArea, Ui};
use meshloupe_core::Options;

fn scrolling<R>(ui: &mut Ui, id: impl egui::AsIdSalt, contents: impl FnOnce(&mut Ui) -> R) -> R {
    // Sideways too, so that a long value never widens the panel and makes the view redraw.
    ScrollArea::both()
        .id_salt(id)
        .auto_shrink(false)
        .show(ui, |ui| egui::Frame::new().inner_margin(12).show(ui, contents).inner)
        .inner
}

#[derive(Default)]
pub struct Sidebar {
    pub tour: Tour,
    pub objects: Objects,
}

impl Sidebar {
    pub fn follow(&mut self, snapshot: &Snapshot) {
        self.objects.follow(&snapshot.parts);
        snapshot.report.iter().for_each(|report| self.tour.follow(report, snapshot.model.bounds.diagonal()));
    }

    /// Returns whether the user went to a place.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        snapshot: &Snapshot,
        settings: &Settings,
        is_stale: bool,
        actions: &mut Vec<Action>,
    ) -> bool {
        let (model, width) = (&snapshot.model, if ui.available_width() < 1100.0 { 264.0 } else { 296.0 });
        let contents = |ui: &mut Ui| {
            verdict::show(ui, snapshot, is_stale, actions);
            size::headline(ui, model, actions);
            let went = snapshot
                .report
                .as_ref()
                .is_some_and(|report| self.tour.show(ui, model, report, &settings.printer, actions));
            self.objects.show(ui, model, actions);
            snapshot.report.iter().for_each(|report| size::amounts(ui, report, &settings.material));
            if !model.scene.notes.is_empty() {
                heading(ui, "Notes from reading");
                model.scene.notes.iter().for_each(|note| _ = hint(ui, words::printable(&note.message)));
            }
            went
        };
        Panel::left("answer")
            .exact_size(width)
            .resizable(false)
            .frame(panel_frame(Margin::ZERO))
            .show(ui, |ui| scrolling(ui, "answer", contents))
            .inner
    }
}

pub struct Tabs {
    pub open: Option<Tab>,
    pub weld: WeldTool,
    pub formats: Formats,
    pub changes: Changes,
}

impl Tabs {
    pub fn new(background: &Background, options: Options) -> Self {
        Self {
            open: None,
            weld: WeldTool::new(background, options),
            formats: Formats::new(background),
            changes: Changes::new(background),
        }
    }

    /// A closed tab does no work and holds no memory, but for the comparison behind the change line.
    pub fn update(&self, snapshot: &Snapshot, history: &History, style: Style) -> Option<Compared> {
        if self.open == Some(Tab::Weld) {
            self.weld.update(&snapshot.model, style)
        } else {
            self.weld.rest()
        }
        if self.open != Some(Tab::Formats) {
            self.formats.rest();
        }
        if self.open != Some(Tab::Changes) {
            self.changes.rest();
        }
        self.changes.update(snapshot, history)
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        snapshot: &Snapshot,
        (compared, history): (Option<&Compared>, &History),
        settings: &mut Settings,
        is_on: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        let Some(tab) = self.open else { return };
        let model = &snapshot.model;
        Panel::right("tool")
            .exact_size(if ui.available_width() < 800.0 { 296.0 } else { 320.0 })
            .resizable(false)
            .frame(panel_frame(Margin::ZERO))
            .show(ui, |ui| {
                if tab == Tab::Weld {
                    Panel::bottom("weld buttons")
                        .frame(panel_frame(Margin::symmetric(12, 8)))
                        .show(ui, |ui| self.weld.buttons(ui, model, actions));
                }
                scrolling(ui, tab as u8, |ui| match tab {
                    Tab::Printer => printer::show(ui, settings, snapshot.report.as_deref(), is_on, actions),
                    Tab::Weld => {
                        self.weld.show(ui, model, &settings.printer, actions);
                        // A moved slider starts its weld now, and not a frame later.
                        self.weld.update(model, settings.style());
                    }
                    Tab::Formats => self.formats.show(ui, model, actions),
                    Tab::Changes => self.changes.show(ui, compared, history, &settings.printer, actions),
                });
            });
    }
}
