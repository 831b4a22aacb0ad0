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
const PUBLISH_EVERY: Duration = Duration::from_millis(250);

#[derive(Clone, PartialEq)]
struct CheckInputs {
    model: ByIdentity<Model>,
    pipeline: Pipeline,
    /// The best report so far. Only what it lacks is run.
    earlier: IgnoredInKey<Arc<Report>>,
}

pub(super) struct Analysis {
    shading: Job<(ByIdentity<Model>, Style), ModelPass>,
    checks: Job<CheckInputs, Checked>,
    /// The model of the frame before.
    shown: Option<ByIdentity<Model>>,
    jobs: JobMonitor,
}

impl Analysis {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            shading: Job::new(jobs, "Shading", |(model, style), task| {
                Ok(ModelPass::new(
                    model.clone(),
                    ByIdentity::new(RenderMeshes::new(model, *style, true, task.progress)?),
                ))
            }),
            checks: Job::new(jobs, "Checking", check),
            shown: None,
            jobs: jobs.clone(),
        }
    }

    /// Adds what the jobs have finished to the loader's snapshot, and starts what it still lacks.
    pub fn poll_jobs(&mut self, mut snapshot: Snapshot, preferences: &Preferences) -> Snapshot {
        let (model, style) = (snapshot.model.clone(), preferences.style);
        snapshot.printer = preferences.printer_in_use().for_scene(model.scene());
        snapshot.preferences = preferences.clone();
        if self.shown.replace(model.clone()).as_ref() != Some(&model) {
            // The rest begins after this frame, so that the first picture has the processor to itself.
            self.shading.clear();
            self.checks.clear();
            self.jobs.wake();
            return snapshot;
        }
        if let Some(shaded) = self.shading.latest().filter(|shaded| shaded.model == model) {
            snapshot.meshes = shaded.meshes;
        }
        // Levels of detail can wait for a verdict that is only a moment away.
        let is_soon_checked = model.triangle_count() < QUICK_TRIANGLES
            && self.checks.outcome().is_none()
            && snapshot.final_report().is_none();
        if snapshot.meshes.style != style
            || snapshot.meshes.is_refined
            || (model.triangle_count() >= INSTANT_TRIANGLES && !is_soon_checked)
        {
            self.shading.want((model.clone(), style));
        }
        let further = self
            .checks
            .latest()
            .filter(|checked| Arc::ptr_eq(&checked.model, &model.0));
        let needs_job = further.is_some() || snapshot.final_report().is_none();
        snapshot.report = further
            .map(|checked| ByIdentity(checked.report))
            .or(snapshot.report);
        if let Some(report) = snapshot.report.as_ref().filter(|_| needs_job) {
            let pipeline = preferences.pipeline(&snapshot.recipe);
            self.checks.want(CheckInputs {
                model,
                pipeline,
                earlier: IgnoredInKey(report.0.clone()),
            });
            snapshot.has_given_up = matches!(self.checks.outcome(), Some(Err(_)));
        }
        snapshot
    }
}

fn check(
    CheckInputs {
        model,
        pipeline,
        earlier,
    }: &CheckInputs,
    task: &Task<Checked>,
) -> Result<Checked> {
    let mut checked = Checked {
        model: model.0.clone(),
        report: earlier.0.clone(),
    };
    let mut shown_at = Instant::now();
    for &group in &pipeline.groups {
        let one_more = Pipeline {
            groups: vec![group],
            ..pipeline.clone()
        };
        checked = one_more.check(checked.model, Some(&checked.report), task.progress)?;
        if shown_at.elapsed() > PUBLISH_EVERY {
            (task.publish)(checked.clone());
            shown_at = Instant::now();
        }
    }
    Ok(checked)
}
