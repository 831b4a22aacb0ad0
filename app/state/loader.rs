//! From a scene and a recipe to the first picture and the first findings.

use super::{Preferences, Snapshot};
use crate::gpu::{RenderMeshes, Style};
use crate::support::{ByIdentity, IgnoredInKey, Job, JobMonitor, Task};
use meshloupe_core::base::{Error, Progress, Result, lock};
use meshloupe_core::check::{Group, Report};
use meshloupe_core::edit::{Edit, Recipe};
use meshloupe_core::model::Model;
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::{Options, Scene};
use std::sync::{Arc, Mutex};

/// A model of more triangles than this is first shown flat and grey, before any check.
pub(super) const QUICK_TRIANGLES: usize = 300_000;
/// A model of more triangles than this is first shown as a simplified sketch.
const SKETCHED_TRIANGLES: usize = 1_000_000;
/// The grid cells of that simplified sketch along its longest side. A cell is two or three pixels in a usual window.
const SKETCH_CELLS: f64 = 200.0;
/// A model of fewer triangles than this gets every check before it is shown, so that its verdict never flickers.
pub(super) const INSTANT_TRIANGLES: usize = 12_000;
/// A model with a longer side than this has too many layers for that, however few triangles it has.
const INSTANT_SIDE_MM: f64 = 300.0;

#[derive(Clone, PartialEq)]
struct LoadInputs {
    /// The file as it was read. There is none until the first read.
    source: Option<ByIdentity<Scene>>,
    recipe: Recipe,
    /// A change of preferences starts no new load, since `Analysis` applies it to the model that is there.
    preferences: IgnoredInKey<Preferences>,
    edited: IgnoredInKey<Arc<Mutex<EditedScenes>>>,
}

/// Makes a first [`Snapshot`] whenever the follower gives it a scene, or the window a recipe.
pub(super) struct Loader {
    inputs: Mutex<LoadInputs>,
    job: Job<LoadInputs, Snapshot>,
}

impl Loader {
    pub fn new(jobs: &JobMonitor, recipe: Recipe, preferences: Preferences) -> Self {
        let inputs = LoadInputs {
            source: None,
            recipe,
            preferences: IgnoredInKey(preferences),
            edited: IgnoredInKey(Arc::default()),
        };
        Self {
            inputs: Mutex::new(inputs),
            job: Job::new(jobs, "Preparing", load),
        }
    }

    /// Changes the inputs, and loads again if the file has been read and the change affects the model.
    fn restart(&self, change: impl FnOnce(&mut LoadInputs)) {
        let mut inputs = lock(&self.inputs);
        change(&mut inputs);
        if inputs.source.is_some() {
            self.job.want(inputs.clone());
        }
    }

    /// Starts on a new save. `recipe` is given if the project now asks for another.
    pub fn set_source(
        &self,
        source: ByIdentity<Scene>,
        project: Arc<Pipeline>,
        recipe: Option<Recipe>,
    ) {
        self.restart(|inputs| {
            inputs.preferences.0.project_pipeline = project;
            if let Some(recipe) = recipe {
                inputs.recipe = recipe;
            }
            inputs.source = Some(source);
            inputs.edited.0 = Arc::default();
        });
    }

    pub fn set_recipe(&self, recipe: Recipe) {
        self.restart(|inputs| inputs.recipe = recipe);
    }

    /// Sets the preferences for the next load, and does not start one.
    pub fn set_preferences(&self, preferences: Preferences) {
        lock(&self.inputs).preferences.0 = preferences;
    }

    pub fn latest(&self) -> Option<Snapshot> {
        self.job.latest()
    }

    pub fn is_loading(&self, source: &ByIdentity<Scene>) -> bool {
        lock(&self.inputs).source.as_ref() == Some(source)
    }

    pub fn failure(&self) -> Option<String> {
        self.job.outcome()?.err()
    }
}

/// The scene after each edit that was last made, so that undo and redo can reuse the edits that their recipe shares.
#[derive(Default)]
struct EditedScenes {
    options: Options,
    steps: Vec<EditStep>,
}

struct EditStep {
    edit: Edit,
    result: Arc<Scene>,
}

impl EditedScenes {
    /// Applies a recipe's edits to `scene`. Only those from the first that differs from last time are made again.
    fn apply(
        &mut self,
        recipe: &Recipe,
        mut scene: Arc<Scene>,
        progress: &Progress,
    ) -> Result<Arc<Scene>> {
        if self.options != recipe.options {
            self.options = recipe.options;
            self.steps.clear();
        }
        for (index, edit) in recipe.edits.iter().enumerate() {
            if self.steps.get(index).is_none_or(|step| step.edit != *edit) {
                self.steps.truncate(index);
                let result = edit.apply(scene, recipe.options, progress)?;
                let edit = edit.clone();
                self.steps.push(EditStep { edit, result });
            }
            scene = self.steps[index].result.clone();
        }
        Ok(scene)
    }
}

/// Applies the recipe, and makes the first meshes and report. A large model is published before it has a report.
fn load(inputs: &LoadInputs, task: &Task<Snapshot>) -> Result<Snapshot> {
    let recipe = &inputs.recipe;
    let preferences = &inputs.preferences.0;
    let source = inputs.source.clone().ok_or(Error::Cancelled)?;
    let scene = lock(&inputs.edited.0).apply(recipe, source.0.clone(), task.progress)?;
    let model = ByIdentity::new(Model::new(scene, recipe.options));
    // A shape counts once here, however often it is placed.
    let triangles: usize = model
        .shapes()
        .iter()
        .map(|shape| shape.mesh().triangles.len())
        .sum();
    log::debug!("preparing the first picture of {triangles} triangles");
    let meshes = first_meshes(&model, triangles, preferences.style, task.progress)?;
    let mut snapshot = Snapshot {
        source,
        recipe: recipe.clone(),
        parts: ByIdentity::new(model.parts()),
        meshes: ByIdentity::new(meshes),
        preferences: preferences.clone(),
        printer: preferences.printer_in_use().for_scene(model.scene()),
        model: model.clone(),
        report: None,
        has_given_up: false,
    };
    if triangles > QUICK_TRIANGLES {
        (task.publish)(snapshot.clone());
    }
    let report = first_report(model.0, preferences.pipeline(recipe), task.progress)?;
    snapshot.report = Some(ByIdentity(report));
    Ok(snapshot)
}

/// Makes the meshes of the first picture, which are plainer the more triangles there are.
fn first_meshes(
    model: &Model,
    triangles: usize,
    style: Style,
    progress: &Progress,
) -> Result<RenderMeshes> {
    if triangles > SKETCHED_TRIANGLES {
        return Ok(RenderMeshes::sketch(model, SKETCH_CELLS));
    }
    let style = if triangles > QUICK_TRIANGLES {
        Style::BARE
    } else {
        style
    };
    let is_refined = false;
    RenderMeshes::new(model, style, is_refined, progress)
}

/// Runs every check on a small model. On a larger one it checks the topology, and leaves the others to the analysis.
fn first_report(
    model: Arc<Model>,
    mut pipeline: Pipeline,
    progress: &Progress,
) -> Result<Arc<Report>> {
    if model.triangle_count() >= INSTANT_TRIANGLES
        || model.bounds().size().max_element() > INSTANT_SIDE_MM
    {
        pipeline.groups = vec![Group::Topology];
    }
    Ok(pipeline.check(model, None, progress)?.report)
}
