//! What follows the first picture: better shading, and the remaining checks.

use super::loader::{INSTANT_TRIANGLES, QUICK_TRIANGLES};
use super::{Preferences, Snapshot};
use crate::gpu::{ModelPass, RenderMeshes, Style};
use crate::support::{ByIdentity, IgnoredInKey, Job, JobMonitor, Task};
use meshloupe_core::base::Result;
use meshloupe_core::check::{Checked, Report};
use meshloupe_core::model::Model;
use meshloupe_core::project::Pipeline;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Findings are shown while the checks go on, no more often than this.
const MIN_PUBLISH_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone, PartialEq)]
struct ShadingInputs {
    model: ByIdentity<Model>,
    style: Style,
}

#[derive(Clone, PartialEq)]
struct CheckInputs {
    model: ByIdentity<Model>,
    pipeline: Pipeline,
    /// The best report so far. Only what it lacks is run.
    earlier: IgnoredInKey<Arc<Report>>,
}

/// The two jobs that improve on the loader's first snapshot of a model.
pub(super) struct Analysis {
    shading: Job<ShadingInputs, ModelPass>,
    checks: Job<CheckInputs, Checked>,
    /// The model that the last frame showed.
    shown: Option<ByIdentity<Model>>,
    jobs: JobMonitor,
}

impl Analysis {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            shading: Job::new(jobs, "Shading", shade),
            checks: Job::new(jobs, "Checking", check),
            shown: None,
            jobs: jobs.clone(),
        }
    }

    /// Adds what the jobs have finished to the loader's snapshot, and starts what it still lacks.
    pub fn poll_jobs(&mut self, mut snapshot: Snapshot, preferences: &Preferences) -> Snapshot {
        snapshot.printer = preferences
            .printer_in_use()
            .for_scene(snapshot.model.scene());
        snapshot.preferences = preferences.clone();
        if self.shown.as_ref() != Some(&snapshot.model) {
            // The jobs begin after this frame, so that the first picture has the processor to itself.
            self.shown = Some(snapshot.model.clone());
            self.shading.clear();
            self.checks.clear();
            self.jobs.wake();
            return snapshot;
        }
        self.poll_shading(&mut snapshot, preferences.style);
        self.poll_checks(&mut snapshot, preferences);
        snapshot
    }

    /// Gives the snapshot the refined meshes if they are ready, and asks for them if they are needed.
    fn poll_shading(&self, snapshot: &mut Snapshot, style: Style) {
        if let Some(shaded) = self.shading.latest()
            && shaded.model == snapshot.model
        {
            snapshot.meshes = shaded.meshes;
        }
        let triangles = snapshot.model.triangle_count();
        // Levels of detail can wait for a verdict that is only a moment away.
        let is_soon_checked = triangles < QUICK_TRIANGLES
            && self.checks.outcome().is_none()
            && snapshot.final_report().is_none();
        let needs_levels_of_detail = triangles >= INSTANT_TRIANGLES && !is_soon_checked;
        // Refined meshes can only have come from this job. Asking for the present style again keeps them, and cancels
        // any work on another style.
        if snapshot.meshes.style != style || snapshot.meshes.is_refined || needs_levels_of_detail {
            let model = snapshot.model.clone();
            self.shading.want(ShadingInputs { model, style });
        }
    }

    /// Gives the snapshot the newest report on its model, and asks for the checks that are missing.
    fn poll_checks(&self, snapshot: &mut Snapshot, preferences: &Preferences) {
        let newer = self
            .checks
            .latest()
            .filter(|checked| Arc::ptr_eq(&checked.model, &snapshot.model.0));
        if let Some(newer) = newer {
            snapshot.report = Some(ByIdentity(newer.report));
        } else if snapshot.final_report().is_some() {
            // The loader has run every check already.
            return;
        }
        // With no report, the loader is still checking the topology, and these checks wait for that.
        let Some(report) = &snapshot.report else {
            return;
        };
        self.checks.want(CheckInputs {
            model: snapshot.model.clone(),
            pipeline: preferences.pipeline(&snapshot.recipe),
            earlier: IgnoredInKey(report.0.clone()),
        });
        snapshot.has_given_up = matches!(self.checks.outcome(), Some(Err(_)));
    }
}

fn shade(inputs: &ShadingInputs, task: &Task<ModelPass>) -> Result<ModelPass> {
    let is_refined = true;
    let meshes = RenderMeshes::new(&inputs.model, inputs.style, is_refined, task.progress)?;
    Ok(ModelPass::new(
        inputs.model.clone(),
        ByIdentity::new(meshes),
    ))
}

/// Runs one group of checks after another, and publishes the report as it grows.
fn check(inputs: &CheckInputs, task: &Task<Checked>) -> Result<Checked> {
    let pipeline = &inputs.pipeline;
    let mut checked = Checked {
        model: inputs.model.0.clone(),
        report: inputs.earlier.0.clone(),
    };
    let mut shown_at = Instant::now();
    for &group in &pipeline.groups {
        let one_more = Pipeline {
            groups: vec![group],
            ..pipeline.clone()
        };
        checked = one_more.check(checked.model, Some(&checked.report), task.progress)?;
        if shown_at.elapsed() > MIN_PUBLISH_INTERVAL {
            (task.publish)(checked.clone());
            shown_at = Instant::now();
        }
    }
    Ok(checked)
}
