//! The Weld tab: a trial weld, shown beside the file as it is before anything is changed.

mod panel;
mod plot;
mod table;
mod trial;

use crate::gpu::Style;
use crate::state::Snapshot;
use crate::support::{ByIdentity, IgnoredInKey, Job, JobMonitor};
use crate::ui::actions::{Action, edit_choices};
use crate::ui::commands::{Command, Tab};
use crate::ui::tools::before_after::BeforeAfter;
use crate::ui::tools::tool::{Tool, ToolContext, ToolPictures};
use crate::ui::widgets::panel_frame;
use egui::{Margin, Panel, Ui};
use meshloupe_core::compare::WeldSweep;
use meshloupe_core::edit::{CleanUp, Edit, Recipe, Weld};
use meshloupe_core::model::Model;
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::Scene;
use trial::{Trial, TrialInputs, Untouched};

#[derive(Clone, PartialEq)]
struct WeldChoices {
    /// `None` follows the advice.
    tolerance_mm: Option<f64>,
    boundary_only: bool,
    clean_up: CleanUp,
    /// In the closed seams, the moved vertices and the new defects.
    at: [Option<usize>; 3],
}

/// The snapshot only lends its model, if that is the same.
type UntouchedInputs = (ByIdentity<Scene>, Recipe, Style, IgnoredInKey<Snapshot>);

pub struct WeldTool {
    choices: WeldChoices,
    pictures: BeforeAfter,
    untouched: Job<UntouchedInputs, ByIdentity<Untouched>>,
    /// The table's columns for the file as stored, and with an exact weld.
    columns: Job<(ByIdentity<Scene>, ByIdentity<Untouched>, Pipeline), [table::Column; 2]>,
    sweep: Job<(ByIdentity<Model>, bool), ByIdentity<WeldSweep>>,
    trial: Job<TrialInputs, Trial>,
}

impl WeldTool {
    /// Starts from the weld that is in use.
    pub fn new(jobs: &JobMonitor, recipe: &Recipe) -> Self {
        let mut choices = WeldChoices {
            tolerance_mm: None,
            boundary_only: false,
            clean_up: CleanUp::default(),
            at: [None; 3],
        };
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
            untouched: Job::new(
                jobs,
                "Measuring the file as it is",
                |(_, recipe, style, snapshot), task| {
                    Untouched::measure(
                        snapshot.0.model_by(recipe, task.progress)?,
                        &snapshot.0,
                        *style,
                        task.progress,
                    )
                    .map(ByIdentity::new)
                },
            ),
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

    /// The user's tolerance, or else the advised one, if there is any.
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

    /// A repair in use stays, and follows the weld.
    fn tried(&self, snapshot: &Snapshot) -> Recipe {
        let welded = snapshot
            .recipe
            .with_mesh_edits([self.weld(), Edit::CleanUp(self.choices.clean_up)]);
        welded.with_repair(snapshot.recipe.repair().cloned())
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
        let sides = |trial: Trial| {
            [
                (trial.untouched.side.clone(), "Before".into()),
                (trial.after, format!("After: weld {}", trial.weld)),
            ]
        };
        self.pictures.sides = self.trial.latest().filter(|_| is_open).map(sides);
        if !is_open {
            self.untouched.clear();
            self.columns.clear();
            self.sweep.clear();
            return self.trial.clear();
        }
        let (preferences, recipe) = (&snapshot.preferences, snapshot.recipe.with_mesh_edits([]));
        let pipeline = preferences.pipeline(&recipe);

        let inputs = (
            snapshot.source.clone(),
            recipe,
            preferences.style,
            IgnoredInKey(snapshot.clone()),
        );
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
            self.show(ui, &context.snapshot.model, choices, actions)
        });
    }

    fn footer(&self, ui: &mut Ui, context: ToolContext, actions: &mut Vec<Action>) {
        Panel::bottom("weld buttons")
            .frame(panel_frame(Margin::symmetric(12, 8)))
            .show(ui, |ui| self.buttons(ui, context.snapshot, actions));
    }

    fn pictures(&self) -> Option<&dyn ToolPictures> {
        Some(&self.pictures)
    }

    fn trial_recipe(&self, context: ToolContext) -> Option<Recipe> {
        // Where there is nothing to try, the weld in use stays.
        let tried = self.tried(context.snapshot);
        tried.with_repair(None).mesh_edits().next()?;
        Some(tried)
    }
}
