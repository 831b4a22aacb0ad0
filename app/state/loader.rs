//! From a scene and a recipe to the first picture and the first findings.

use super::{Preferences, Snapshot};
use crate::gpu::{RenderMeshes, Style};
use crate::support::{ByIdentity, IgnoredInKey, Job, JobMonitor, Task};
use meshloupe_core::base::{Error, Progress, Result, lock};
use meshloupe_core::check::Group;
use meshloupe_core::edit::{Edit, Recipe};
use meshloupe_core::model::Model;
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::{Options, Scene};
use std::sync::{Arc, Mutex};

/// A larger model is first shown flat and grey, before any check.
pub(super) const QUICK_TRIANGLES: usize = 300_000;
/// And one larger than this simplified, to cells of two or three pixels in a usual window.
const SKETCHED_TRIANGLES: usize = 1_000_000;
const SKETCH_CELLS: f64 = 200.0;
/// A smaller one gets every check before it is shown, so that its verdict never flickers.
pub(super) const INSTANT_TRIANGLES: usize = 12_000;

#[derive(Clone, PartialEq)]
struct LoadInputs {
    source: Option<ByIdentity<Scene>>,
    recipe: Recipe,
    /// A change of these is caught up with by the analysis, on the same model.
    preferences: IgnoredInKey<Preferences>,
    edited: IgnoredInKey<Arc<Mutex<EditedScenes>>>,
}

/// Fed by the follower with scenes, and by the window with recipes.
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

    fn restart(&self, change: impl FnOnce(&mut LoadInputs)) {
        let mut inputs = lock(&self.inputs);
        change(&mut inputs);
        if inputs.source.is_some() {
            self.job.want(inputs.clone());
        }
    }

    /// With a `recipe` if the project now asks for another.
    pub fn set_source(
        &self,
        source: ByIdentity<Scene>,
        project: Arc<Pipeline>,
        recipe: Option<Recipe>,
    ) {
        self.restart(|inputs| {
            inputs.preferences.0.project = project;
            inputs.recipe = recipe.unwrap_or_else(|| inputs.recipe.clone());
            inputs.source = Some(source);
            inputs.edited.0 = Arc::default();
        });
    }

    pub fn set_recipe(&self, recipe: Recipe) {
        self.restart(|inputs| inputs.recipe = recipe);
    }

    pub fn set_preferences(&self, preferences: Preferences) {
        lock(&self.inputs).preferences.0 = preferences;
    }

    pub fn latest(&self) -> Option<Snapshot> {
        self.job.latest()
    }

    pub fn failure(&self) -> Option<String> {
        self.job.outcome()?.err()
    }
}

/// The scene after each edit of the last recipes, so that undo and redo make no edit again.
#[derive(Default)]
struct EditedScenes {
    options: Options,
    steps: Vec<(Edit, Arc<Scene>)>,
}

impl EditedScenes {
    fn by(
        &mut self,
        recipe: &Recipe,
        mut scene: Arc<Scene>,
        progress: &Progress,
    ) -> Result<Arc<Scene>> {
        if std::mem::replace(&mut self.options, recipe.options) != recipe.options {
            self.steps.clear();
        }
        for (index, edit) in recipe.edits.iter().enumerate() {
            if self.steps.get(index).is_none_or(|(known, _)| known != edit) {
                self.steps.truncate(index);
                self.steps
                    .push((edit.clone(), edit.apply(scene, recipe.options, progress)?));
            }
            scene = self.steps[index].1.clone();
        }
        Ok(scene)
    }
}

fn load(inputs: &LoadInputs, task: &Task<Snapshot>) -> Result<Snapshot> {
    let LoadInputs {
        source,
        recipe,
        preferences: IgnoredInKey(preferences),
        edited,
    } = inputs;
    let source = source.clone().ok_or(Error::Cancelled)?;
    let scene = lock(&edited.0).by(recipe, source.0.clone(), task.progress)?;
    let model = ByIdentity::new(Model::new(scene, recipe.options));
    let triangles: usize = model
        .shapes()
        .iter()
        .map(|shape| shape.mesh().triangles.len())
        .sum();
    let is_large = triangles > QUICK_TRIANGLES;
    let meshes = if triangles > SKETCHED_TRIANGLES {
        RenderMeshes::sketch(&model, SKETCH_CELLS)
    } else {
        RenderMeshes::new(
            &model,
            if is_large {
                Style::BARE
            } else {
                preferences.style
            },
            false,
            task.progress,
        )?
    };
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
    if is_large {
        (task.publish)(snapshot.clone());
    }
    let mut pipeline = preferences.pipeline(recipe);
    if model.triangle_count() >= INSTANT_TRIANGLES {
        pipeline.groups = vec![Group::Topology];
    }
    snapshot.report = Some(ByIdentity(
        pipeline.check(model.0, None, task.progress)?.report,
    ));
    Ok(snapshot)
}
