//! The models that the Weld tab compares, and their numbers.

use crate::jobs::Task;
use crate::panels::findings::Tour;
use crate::render::{Drawing, Layer, Style};
use crate::shared::Shared;
use crate::viewport::{Marks, Pin};
use meshloupe_core::check::{Place, Totals, Verdict};
use meshloupe_core::weld::{Effects, Step};
use meshloupe_core::{Model, Options, Progress, Report, Result, Scene, Weld};

/// A larger model is drawn rough while the slider or the camera moves.
const LARGE_TRIANGLES: usize = 50_000;

/// A column of the table.
#[derive(Clone)]
pub struct Column {
    pub totals: Totals,
    pub max_shift_mm: f64,
    pub verdict: Verdict,
}

impl Column {
    fn of(model: &Model, report: &Report) -> Self {
        Self { totals: report.totals.clone(), max_shift_mm: model.max_shift_mm(), verdict: report.verdict() }
    }
}

/// One of the two pictures.
#[derive(Clone)]
pub struct Side {
    pub layer: Layer,
    pub marks: Marks,
}

pub struct Baseline {
    pub stored: Column,
    pub exact: Column,
    pub before: Side,
    report: Report,
    style: Style,
}

fn defects(report: &Report) -> impl Iterator<Item = &[Place]> {
    report.findings.iter().filter(|finding| Tour::is_prominent(finding)).map(|finding| &finding.places[..])
}

impl Baseline {
    pub fn measure(
        (scene, options, style): &(Shared<Scene>, Options, Style),
        task: &Task<Shared<Self>>,
    ) -> Result<Shared<Self>> {
        let column = |weld| {
            let model = Model::new(scene.0.clone(), Options { weld, ..*options });
            task.progress.check().map(|()| Column::of(&model, &Report::of_topology(&model)))
        };
        let model = Shared::new(Model::new(scene.0.clone(), *options));
        let report = Report::of_topology(&model);
        model.build_trees();
        let drawing = Shared::new(Drawing::new(
            &model,
            *style,
            model.triangle_count() > LARGE_TRIANGLES,
            task.progress,
        )?);
        let before = Side {
            marks: Marks::new(&model, defects(&report), &Default::default()),
            layer: Layer::new(model, drawing),
        };
        Ok(Shared::new(Self {
            stored: column(Weld::None)?,
            exact: column(Weld::Exact)?,
            before,
            report,
            style: *style,
        }))
    }
}

#[derive(Clone)]
pub struct Trial {
    pub baseline: Shared<Baseline>,
    pub column: Column,
    /// `None` once repairs have renumbered the triangles.
    pub step: Option<Step>,
    pub effects: Shared<Effects>,
    pub after: Side,
}

impl Trial {
    pub fn run((baseline, options): &(Shared<Baseline>, Options), task: &Task<Self>) -> Result<Self> {
        let before = &baseline.before.layer.model;
        let model = Shared::new(Model::new(before.scene.clone(), *options));
        let is_large = model.triangle_count() > LARGE_TRIANGLES;
        // This much is never cancelled, or a steady drag would show nothing until it stops.
        let ((report, effects), drawing) = rayon::join(
            || {
                let report = Report::of_topology(&model);
                let effects = Effects::new((before, &baseline.report), (&model, &report));
                (report, Shared::new(effects))
            },
            || {
                if is_large {
                    Ok(Drawing::sketch(&model))
                } else {
                    Drawing::new(&model, baseline.style, false, &Progress::default())
                }
            },
        );
        let mut marks = Marks::new(
            &model,
            [&effects.moved_vertices[..], &effects.closed_seams].into_iter().chain(defects(&report)),
            &Default::default(),
        );
        marks.pins = Pin::flagged(marks.pins.iter().filter(|pin| pin.kind.is_check()), &effects.new_defects);
        let step = (options.repairs == Default::default()).then(|| Step::measure(before, &model));
        let after = Side { layer: Layer::new(model.clone(), Shared::new(drawing?)), marks };
        let mut trial =
            Self { baseline: baseline.clone(), column: Column::of(&model, &report), step, effects, after };
        (task.publish)(trial.clone());
        // The rest waits until that has been drawn, and is not wanted if the slider moves on.
        for _ in 0..30 {
            std::thread::sleep(std::time::Duration::from_millis(4));
            task.progress.check()?;
        }
        model.build_trees();
        if is_large {
            trial.after.layer.drawing =
                Shared::new(Drawing::new(&model, baseline.style, true, task.progress)?);
        }
        Ok(trial)
    }
}
