//! The Orient tab: turning one object or all of them, by the rings in the view, by steps, or to their best ways up.

mod poses;
mod rings;

use super::object_choice::ObjectChoice;
use super::tool::{Tool, ToolContext};
use crate::support::{Job, JobMonitor, wording};
use crate::theme::{self, Palette};
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::widgets::{heading, heading_text, hint, run_on_click, working};
use crate::view::ViewContents;
use egui::{Rect, RichText, Ui};
use glam::{DQuat, DVec3};
use meshloupe_core::edit::Recipe;
use poses::{SearchInputs, Suggestions};

const AXIS_NAMES: [&str; 3] = ["X", "Y", "Z"];
/// The turns that the buttons make about each axis, in degrees.
const STEPS_DEGREES: [f64; 4] = [-90.0, -rings::SNAP_DEGREES, rings::SNAP_DEGREES, 90.0];

pub struct OrientTool {
    choice: ObjectChoice,
    suggestions: Job<SearchInputs, Suggestions>,
}

impl OrientTool {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            choice: ObjectChoice::default(),
            suggestions: Job::new(jobs, "Trying poses", poses::suggest),
        }
    }

    /// Returns the action that turns each chosen object about one of the world's axes, from how `from` stands it.
    fn turn(&self, from: &Recipe, axis: usize, degrees: f64, context: ToolContext) -> Action {
        let turn = DQuat::from_axis_angle(DVec3::AXES[axis], degrees.to_radians());
        let objects = self.choice.objects().iter();
        Action::Turn {
            from: from.clone(),
            turns: objects
                .map(|parts| (context.snapshot.model.object_of(parts[0]), turn))
                .collect(),
        }
    }

    fn step_buttons(&self, ui: &mut Ui, context: ToolContext, actions: &mut Vec<Action>) {
        for (axis, name) in AXIS_NAMES.into_iter().enumerate() {
            ui.horizontal(|ui| {
                let letter = RichText::new(name)
                    .font(theme::bold(13.0))
                    .color(theme::AXES[axis]);
                ui.add_sized([14.0, 22.0], egui::Label::new(letter));
                for degrees in STEPS_DEGREES {
                    let text = format!("{degrees:+}°").replace('-', "−");
                    let button = ui.add_sized([60.0, 22.0], egui::Button::new(&text));
                    if button
                        .accessible_name(format!("Turn {text} about {name}"))
                        .clicked()
                    {
                        actions.push(self.turn(context.recipe, axis, degrees, context));
                    }
                }
            });
        }
    }
}

impl Tool for OrientTool {
    fn tab(&self) -> Tab {
        Tab::Orient
    }

    fn update(&mut self, context: ToolContext, is_open: bool) {
        if !is_open {
            return self.suggestions.clear();
        }
        self.choice = ObjectChoice::of(context);
        self.suggestions.want(SearchInputs {
            model: context.snapshot.model.clone(),
            placements: self.choice.objects().iter().map(|parts| parts[0]).collect(),
            printer: context.snapshot.printer.clone(),
        });
    }

    fn panel(
        &self,
        ui: &mut Ui,
        context: ToolContext,
        is_on: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        ui.label(heading_text("Turn"));
        self.choice.selector(ui, "Object to turn", context, actions);
        self.step_buttons(ui, context, actions);
        ui.horizontal_wrapped(|ui| {
            let lay_flat = egui::Button::new("Lay on a face…").selected(is_on(Command::LayFlat));
            run_on_click(ui.add(lay_flat), Command::LayFlat, actions);
            let as_in_file = ui.add_enabled(
                !is_on(Command::StandAsInFile),
                egui::Button::new("As in the file"),
            );
            run_on_click(as_in_file, Command::StandAsInFile, actions);
        });
        hint(ui, "Or drag a ring in the view. It snaps to 15°.");
        heading(ui, "The best ways up");
        match self.suggestions.outcome() {
            None => working(ui, "Trying poses…", context.progress),
            Some(Err(failure)) => {
                _ = ui.colored_label(Palette::of(ui).bad, wording::sentence(&failure))
            }
            Some(Ok(suggestions)) => suggestions.show(ui, context.snapshot, actions),
        }
    }

    fn handles(
        &self,
        ui: &mut Ui,
        view: Rect,
        contents: &ViewContents,
        context: ToolContext,
        actions: &mut Vec<Action>,
    ) {
        let bounds = self.choice.bounds(context);
        if let Some(dragged) = rings::show(ui, view, contents, bounds, context.recipe) {
            actions.push(self.turn(&dragged.from, dragged.axis, dragged.degrees, context));
        }
    }
}
