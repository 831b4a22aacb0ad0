//! The Weld tab: a weld beside the file as it is. It shows the advised one until the user takes that or sets their own.

mod panel;
mod plot;
mod table;
mod trial;

use crate::state::Snapshot;
use crate::support::{ByIdentity, IgnoredInKey, Job, JobMonitor};
use crate::ui::actions::{Action, edit_choices};
use crate::ui::commands::{Command, Tab};
use crate::ui::tools::before_after::BeforeAfter;
use crate::ui::tools::tool::{Tool, ToolContext, ToolPictures};
use crate::ui::widgets::footer;
use egui::Ui;
use meshloupe_core::compare::WeldSweep;
use meshloupe_core::edit::{CleanUp, Edit, Recipe, Weld};
use meshloupe_core::model::Model;
use trial::{Trial, TrialInputs, Untouched, UntouchedInputs};

#[derive(Clone, Default, PartialEq)]
struct WeldChoices {
    /// The user's tolerance, or `None` to follow the advice.
    tolerance_mm: Option<f64>,
    boundary_only: bool,
    clean_up: CleanUp,
    /// Whether the user has changed the weld, and the document does not have that yet.
    is_pending: bool,
    /// The closed seam that the user went to last.
    at_seam: Option<usize>,
    /// The moved vertex that the user went to last.
    at_vertex: Option<usize>,
    /// The new defect that the user went to last.
    at_defect: Option<usize>,
}

impl WeldChoices {
    fn weld_settings(&self) -> (Option<f64>, bool, CleanUp) {
        (self.tolerance_mm, self.boundary_only, self.clean_up)
    }
}

pub struct WeldTool {
    choices: WeldChoices,
    pictures: BeforeAfter,
    untouched: Job<UntouchedInputs, ByIdentity<Untouched>>,
    /// The table's columns for the file as stored, and with an exact weld.
    columns: Job<table::ColumnInputs, [table::Column; 2]>,
    /// Tries every tolerance on a model. The flag says whether only open edges are welded.
    sweep: Job<(ByIdentity<Model>, bool), ByIdentity<WeldSweep>>,
    trial: Job<TrialInputs, Trial>,
}

impl WeldTool {
    /// Returns the tool, with its choices set to the recipe's weld if that has a tolerance.
    pub fn new(jobs: &JobMonitor, recipe: &Recipe) -> Self {
        let mut choices = WeldChoices::default();
        if let Some(Edit::Weld {
            weld: Weld::Within(mm),
            boundary_only,
        }) = recipe.mesh_edits().next()
        {
            choices.tolerance_mm = Some(mm);
            choices.boundary_only = boundary_only;
        }
        Self {
            choices,
            pictures: BeforeAfter::default(),
            untouched: Job::new(jobs, "Measuring the file as it is", Untouched::measure),
            columns: Job::new(
                jobs,
                "Checking the file as it is",
                table::measure_fixed_columns,
            ),
            sweep: Job::new(jobs, "Trying tolerances", |(model, boundary_only), task| {
                WeldSweep::new(model, *boundary_only, None, task.progress).map(ByIdentity::new)
            }),
            trial: Job::new(jobs, "Welding", Trial::run),
        }
    }

    /// Returns the user's tolerance, or else the advised one, if there is any.
    fn chosen_mm(&self) -> Option<f64> {
        self.choices
            .tolerance_mm
            .or_else(|| self.sweep.latest()?.advice.tolerance_mm())
    }

    fn weld(&self) -> Edit {
        Edit::Weld {
            weld: self.chosen_mm().map_or(Weld::Auto, Weld::from_mm),
            boundary_only: self.choices.boundary_only,
        }
    }

    /// Returns the document's recipe with the trial's weld and clean-up. A repair in use stays, and runs after them.
    fn tried(&self, snapshot: &Snapshot) -> Recipe {
        let welded = snapshot
            .recipe
            .with_mesh_edits([self.weld(), Edit::CleanUp(self.choices.clean_up)]);
        welded.with_repair(snapshot.recipe.repair().cloned())
    }

    /// Stops the jobs, and lets go of their models.
    fn release(&mut self) {
        self.pictures.sides = None;
        self.untouched.clear();
        self.columns.clear();
        self.sweep.clear();
        self.trial.clear();
    }
}

impl Tool for WeldTool {
    fn tab(&self) -> Tab {
        Tab::Weld
    }

    fn act(&mut self, action: &Action) {
        action.update_choices(&mut self.choices);
        self.pictures.act(action);
    }

    fn update(&mut self, ToolContext { snapshot, .. }: ToolContext, is_open: bool) {
        if !is_open {
            self.release();
            return;
        }
        self.pictures.sides = self.trial.latest().map(Trial::into_sides);
        let recipe = snapshot.recipe.short_of_repair().with_mesh_edits([]);
        let pipeline = snapshot.preferences.pipeline(&recipe);
        let inputs = UntouchedInputs {
            scene: snapshot.source.clone(),
            recipe,
            style: snapshot.preferences.style,
            shown: IgnoredInKey(snapshot.clone()),
        };
        if let Some(untouched) = self.untouched.get(inputs) {
            self.columns
                .want((snapshot.source.clone(), untouched.clone(), pipeline.clone()));
            self.sweep.want((
                untouched.side.model_pass.model.clone(),
                self.choices.boundary_only,
            ));
            self.trial.want(TrialInputs {
                untouched,
                weld: self.weld(),
                clean_up: self.choices.clean_up,
                pipeline,
            });
        }
    }

    fn panel(
        &self,
        ui: &mut Ui,
        context: ToolContext,
        _: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        edit_choices(&self.choices, actions, |choices, actions| {
            self.show(ui, &context.snapshot.model, choices, actions);
            // During a drag only the two pictures follow, since all the checks would slow them.
            if choices.weld_settings() != self.choices.weld_settings() {
                choices.is_pending = true;
            } else if choices.is_pending && !ui.input(|input| input.pointer.any_down()) {
                choices.is_pending = false;
                actions.push(Action::Revise(self.tried(context.snapshot)));
            }
        });
    }

    fn footer(&self, ui: &mut Ui, context: ToolContext, actions: &mut Vec<Action>) {
        footer(ui, "weld buttons", |ui| {
            self.buttons(ui, context.snapshot, actions)
        });
    }

    fn pictures(&self) -> Option<&dyn ToolPictures> {
        Some(&self.pictures)
    }
}
