//! From a scene to what the window shows: first the picture, then the topology, then the rest.

use crate::jobs::{Background, Hint, Job, Task, lock};
use crate::render::{Drawing, Layer, Style};
use crate::shared::Shared;
use meshloupe_core::check::{Criteria, Group};
use meshloupe_core::{Model, Options, Part, Report, Result, Scene};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// A larger model is first shown flat and grey, before any check.
const QUICK_TRIANGLES: usize = 300_000;
/// A smaller one gets every check before it is shown, so that its verdict never flickers.
const INSTANT_TRIANGLES: usize = 12_000;

/// One model, with as much as is known of it.
#[derive(Clone)]
pub struct Snapshot {
    pub model: Shared<Model>,
    pub parts: Shared<Vec<Part>>,
    pub drawing: Shared<Drawing>,
    pub report: Option<Shared<Report>>,
    /// What every check was run with, once they all have been.
    pub checked_with: Option<Criteria>,
    /// Whether a check failed, so that no more is to come.
    pub has_given_up: bool,
}

impl Snapshot {
    /// The report, if no check is still to run.
    pub fn final_report(&self) -> Option<&Shared<Report>> {
        self.report.as_ref().filter(|_| self.checked_with.is_some())
    }

    /// Whether no back face can be seen from outside, which lets those be skipped.
    pub fn is_airtight(&self) -> bool {
        self.report.as_ref().map(|report| &report.totals).is_some_and(|totals| {
            totals.closed
                && totals.non_manifold_edges + totals.inverted_shells == 0
                && totals.self_intersecting_triangles == Some(0)
        })
    }
}

type LoadKey = (Shared<Scene>, Options, Hint<(Style, Criteria)>);

/// Fed by the watch with scenes, and by the window with options.
pub(super) struct Loader {
    inputs: Mutex<(Option<Shared<Scene>>, Options, Style, Criteria)>,
    job: Job<LoadKey, Snapshot>,
}

impl Loader {
    pub fn new(background: &Background, options: Options, style: Style, criteria: Criteria) -> Self {
        Self {
            inputs: Mutex::new((None, options, style, criteria)),
            job: Job::new(background, "Preparing", load),
        }
    }

    fn restart(&self, scene: Option<Shared<Scene>>, options: Option<Options>) {
        let mut inputs = lock(&self.inputs);
        (inputs.0, inputs.1) = (scene.or(inputs.0.take()), options.unwrap_or(inputs.1));
        if let (Some(scene), options, style, criteria) = inputs.clone() {
            self.job.want((scene, options, Hint((style, criteria))));
        }
    }

    pub fn load(&self, scene: Shared<Scene>) {
        self.restart(Some(scene), None);
    }

    pub fn set_options(&self, options: Options) {
        self.restart(None, Some(options));
    }

    pub fn options(&self) -> Options {
        lock(&self.inputs).1
    }

    pub fn latest(&self, style: Style, criteria: Criteria) -> Option<Snapshot> {
        let mut inputs = lock(&self.inputs);
        (inputs.2, inputs.3) = (style, criteria);
        self.job.latest()
    }

    pub fn failure(&self) -> Option<String> {
        self.job.outcome()?.err()
    }
}

fn load((scene, options, Hint((style, criteria))): &LoadKey, task: &Task<Snapshot>) -> Result<Snapshot> {
    let model = Shared::new(Model::new(scene.0.clone(), *options));
    let triangles: usize = model.shapes.iter().map(|shape| shape.mesh.triangles.len()).sum();
    let is_large = triangles > QUICK_TRIANGLES;
    let drawing =
        Shared::new(Drawing::new(&model, if is_large { Style::BARE } else { *style }, false, task.progress)?);
    let mut snapshot = Snapshot {
        parts: Shared::new(model.parts()),
        model,
        drawing,
        report: None,
        checked_with: None,
        has_given_up: false,
    };
    if is_large {
        (task.publish)(snapshot.clone());
    }
    snapshot.checked_with = (snapshot.model.triangle_count() < INSTANT_TRIANGLES).then_some(*criteria);
    let groups = if snapshot.checked_with.is_some() { &Group::ALL[..] } else { &[Group::Topology] };
    task.progress.begin("Checking topology")?;
    snapshot.report = Some(Shared::new(Report::of(&snapshot.model, groups, criteria, task.progress)?));
    Ok(snapshot)
}

#[derive(Clone)]
struct Checked {
    model: Shared<Model>,
    report: Shared<Report>,
    with: Option<Criteria>,
}

pub(super) struct Analysis {
    drawing: Job<(Shared<Model>, Style), Layer>,
    checks: Job<(Shared<Model>, Criteria, Hint<Checked>), Checked>,
    /// The model of the frame before.
    shown: Option<Shared<Model>>,
    background: Background,
}

impl Analysis {
    pub fn new(background: &Background) -> Self {
        Self {
            drawing: Job::new(background, "Shading", |(model, style), task| {
                Ok(Layer::new(model.clone(), Shared::new(Drawing::new(model, *style, true, task.progress)?)))
            }),
            checks: Job::new(background, "Checking", |(_, criteria, Hint(earlier)), task| {
                check(earlier.clone(), criteria, task)
            }),
            shown: None,
            background: background.clone(),
        }
    }

    pub fn improve(&mut self, mut snapshot: Snapshot, style: Style, criteria: Criteria) -> Snapshot {
        let model = snapshot.model.clone();
        if self.shown.replace(model.clone()).as_ref() != Some(&model) {
            // The rest begins after this frame, so that the first picture has the processor to itself.
            self.drawing.clear();
            self.checks.clear();
            self.background.wake();
            return snapshot;
        }
        if let Some(drawn) = self.drawing.latest().filter(|drawn| drawn.model == model) {
            snapshot.drawing = drawn.drawing;
        }
        if snapshot.drawing.style != style
            || snapshot.drawing.is_refined
            || model.triangle_count() >= INSTANT_TRIANGLES
        {
            self.drawing.want((model.clone(), style));
        }
        let first = snapshot.report.clone().map(|report| Checked {
            model: model.clone(),
            report,
            with: snapshot.checked_with,
        });
        let further = self.checks.latest().filter(|checked| checked.model == model);
        let needs_job = further.is_some() || snapshot.checked_with != Some(criteria);
        if let Some(checked) = further.or(first).filter(|_| needs_job) {
            self.checks.want((model, criteria, Hint(checked.clone())));
            snapshot.has_given_up = matches!(self.checks.outcome(), Some(Err(_)));
            (snapshot.report, snapshot.checked_with) =
                (Some(checked.report), checked.with.filter(|with| *with == criteria));
        }
        snapshot
    }
}

/// Runs the groups that have not run, or whose limits have changed.
fn check(earlier: Checked, criteria: &Criteria, task: &Task<Checked>) -> Result<Checked> {
    let (mut report, mut shown_at) = ((*earlier.report).clone(), Instant::now());
    for group in Group::ALL {
        let is_current = match (group, earlier.with) {
            (Group::Topology | Group::Intersections, _) => report.groups.contains(&group),
            (Group::Walls, Some(with)) => with.min_wall_mm == criteria.min_wall_mm,
            _ => false,
        };
        if !is_current {
            report.run(group, &earlier.model, criteria, task.progress)?;
        }
        if shown_at.elapsed() > Duration::from_millis(250) {
            (task.publish)(Checked { report: Shared::new(report.clone()), with: None, ..earlier.clone() });
            shown_at = Instant::now();
        }
    }
    Ok(Checked { report: Shared::new(report), with: Some(*criteria), ..earlier })
}
