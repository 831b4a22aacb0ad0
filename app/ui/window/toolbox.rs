//! The tools, and the panel on the right that shows the open one.

use crate::support::JobMonitor;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::tools::all_tools;
use crate::ui::tools::tool::{Tool, ToolContext, ToolPictures};
use crate::ui::widgets::{panel_frame, scrolling};
use egui::{Margin, Panel, Ui};
use meshloupe_core::edit::Recipe;

pub struct Toolbox {
    pub open: Option<Tab>,
    pub tools: Vec<Box<dyn Tool>>,
}

impl Toolbox {
    pub fn new(jobs: &JobMonitor, recipe: &Recipe) -> Self {
        Self {
            open: None,
            tools: all_tools(jobs, recipe),
        }
    }

    pub fn open_tool(&self) -> Option<&dyn Tool> {
        self.tools
            .iter()
            .map(Box::as_ref)
            .find(|tool| Some(tool.tab()) == self.open)
    }

    pub fn pictures(&self) -> Option<&dyn ToolPictures> {
        self.open_tool()?.pictures()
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
        Panel::right("tool")
            .exact_size(if ui.available_width() < 800.0 {
                296.0
            } else {
                320.0
            })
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
