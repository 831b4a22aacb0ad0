//! The tools, and the panel on the right that shows the open one.

use super::tool::{Tool, ToolContext, ToolPictures};
use super::{changes, cut, export, orient, printer, repair, weld};
use crate::support::JobMonitor;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::widgets::{panel_frame, scrolling};
use egui::{Margin, Panel, Ui};
use meshloupe_core::edit::Recipe;

/// With less width than this available, in points, the panel is narrower.
const ROOMY_WIDTH: f32 = 800.0;

pub struct Toolbox {
    pub open: Option<Tab>,
    /// One tool for each [`Tab`].
    pub tools: Vec<Box<dyn Tool>>,
}

impl Toolbox {
    pub fn new(jobs: &JobMonitor, recipe: &Recipe) -> Self {
        Self {
            open: None,
            tools: vec![
                Box::new(printer::PrinterTool),
                Box::new(orient::OrientTool::new(jobs)),
                Box::new(cut::CutTool::new(jobs)),
                Box::new(repair::RepairTool::new(jobs)),
                Box::new(weld::WeldTool::new(jobs, recipe)),
                Box::new(export::ExportTool::new(jobs)),
                Box::new(changes::ChangesTool::new(jobs)),
            ],
        }
    }

    pub fn open_tool(&self) -> Option<&dyn Tool> {
        self.tools
            .iter()
            .map(Box::as_ref)
            .find(|tool| Some(tool.tab()) == self.open)
    }

    /// Returns the open tool's pictures, if it has any.
    pub fn pictures(&self) -> Option<&dyn ToolPictures> {
        self.open_tool()?.pictures()
    }

    /// Returns the open tool's pictures once they can replace the usual one.
    pub fn ready_pictures(&self) -> Option<&dyn ToolPictures> {
        self.pictures().filter(|pictures| pictures.is_ready())
    }

    pub fn act(&mut self, action: &Action) {
        for tool in &mut self.tools {
            tool.act(action);
        }
    }

    pub fn update(&mut self, context: ToolContext) {
        for tool in &mut self.tools {
            tool.update(context, Some(tool.tab()) == self.open);
        }
    }

    pub fn show(
        &self,
        ui: &mut Ui,
        context: ToolContext,
        is_on: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        let Some(tool) = self.open_tool() else { return };
        let is_narrow = ui.available_width() < ROOMY_WIDTH;
        Panel::right("tool")
            .exact_size(if is_narrow { 296.0 } else { 320.0 })
            .resizable(false)
            .frame(panel_frame(Margin::ZERO))
            .show(ui, |ui| {
                tool.footer(ui, context, actions);
                scrolling(ui, Command::Tab(tool.tab()).label(), |ui| {
                    tool.panel(ui, context, is_on, actions)
                });
            });
    }
}
