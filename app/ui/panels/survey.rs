//! The part as its designer knows it: the line of its bodies, and the table of its holes.

use crate::gpu::Overlay;
use crate::state::Snapshot;
use crate::support::{ByIdentity, Job, JobMonitor, Task, wording};
use crate::theme;
use crate::ui::actions::Action;
use crate::ui::widgets::{self, Row, heading, hint};
use crate::view::{Dimension, Focus, ViewContents, overlays};
use egui::{Margin, Sense, Ui};
use meshloupe_core::base::{Result, readable};
use meshloupe_core::check::{Checked, Report};
use meshloupe_core::measure::{Gap, HoleRow, hole_table};
use meshloupe_core::model::Model;

/// A longer table has several pages.
const MAX_ROWS: usize = 5;
/// This many of a row's holes get a label when they are lit.
const MAX_LABELS: usize = 8;

#[derive(Clone, PartialEq)]
struct Request {
    model: ByIdentity<Model>,
    report: ByIdentity<Report>,
    lit: Option<String>,
}

struct Found {
    gap: Option<Gap>,
    rows: Vec<HoleRow>,
    /// The index of the row that is lit, with the marks on its holes.
    lit: Option<(usize, ByIdentity<Overlay>)>,
}

pub struct Survey {
    /// The [sort](HoleRow::sort) of the holes that are lit. They stay lit through a save.
    pub lit: Option<String>,
    job: Job<Request, ByIdentity<Found>>,
    /// The last result, which stays in the list while a new save is checked.
    found: Option<ByIdentity<Found>>,
    is_current: bool,
}

fn find(request: &Request, task: &Task<ByIdentity<Found>>) -> Result<ByIdentity<Found>> {
    let checked = Checked {
        model: request.model.0.clone(),
        report: request.report.0.clone(),
    };
    let rows = hole_table(checked.holes(task.progress)?);
    let lit = rows.iter().position(|row| Some(row.sort()) == request.lit);
    Ok(ByIdentity::new(Found {
        gap: checked.smallest_gap(task.progress)?,
        lit: lit.map(|index| {
            (
                index,
                overlays::holes(&rows[index].holes, &checked.model, theme::MEASURED),
            )
        }),
        rows,
    }))
}

impl Survey {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            lit: None,
            job: Job::new(jobs, "Measuring", find),
            found: None,
            is_current: false,
        }
    }

    /// Measures a model once its checks are done, so that the verdict never waits for this.
    pub fn follow(&mut self, snapshot: &Snapshot) {
        let found = snapshot.final_report().and_then(|report| {
            self.job.get(Request {
                model: snapshot.model.clone(),
                report: report.clone(),
                lit: self.lit.clone(),
            })
        });
        self.is_current = found.is_some();
        self.found = found.or(self.found.take());
    }

    fn current(&self) -> Option<&Found> {
        self.found.as_deref().filter(|_| self.is_current)
    }

    /// Lights the chosen row's holes in the view.
    pub fn add_to(&self, contents: &mut ViewContents) {
        if let Some(Found {
            rows,
            lit: Some((index, marks)),
            ..
        }) = self.current()
        {
            contents.frame.overlays.push(marks.clone());
            let labelled = rows[*index].holes.iter().take(MAX_LABELS);
            contents.measurements.extend(labelled.map(|hole| Dimension {
                span: [hole.mouth(); 2],
                text: hole.size(),
            }));
        }
    }

    /// Shows the number of bodies and the smallest gap. A click goes to that gap.
    pub fn show_bodies(&self, ui: &mut Ui, report: &Report, actions: &mut Vec<Action>) {
        let gap = self.current().and_then(|found| found.gap);
        let Some(text) = wording::bodies(report, gap) else {
            return;
        };
        let line = ui.add(
            egui::Label::new(text)
                .selectable(false)
                .sense(Sense::click()),
        );
        let Some(gap) = gap else {
            line.on_hover_text("The separate pieces that come off the printer");
            return;
        };
        if line
            .on_hover_cursor(egui::CursorIcon::PointingHand)
            .on_hover_text("Show the smallest gap")
            .clicked()
        {
            let width = readable::length(gap.width_mm());
            actions.push(Action::GoTo(Focus::on_bounds(
                gap.span.into_iter().collect(),
                "Smallest gap",
                width,
                theme::MEASURED,
            )));
        }
    }

    /// Shows the table of holes, unless there are none.
    pub fn show_holes(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let Some(found) = self.found.as_ref().filter(|found| !found.rows.is_empty()) else {
            return;
        };
        heading(ui, "Hole table");
        widgets::list(
            ui,
            "hole table",
            found.rows.len(),
            MAX_ROWS,
            None,
            |ui, index| {
                let holes = &found.rows[index];
                let is_lit = self.lit == Some(holes.sort());
                let row = Row {
                    text: &holes.title(),
                    detail: &holes.fits().unwrap_or_default(),
                    is_selected: is_lit,
                    ..Row::default()
                };
                if row.show(ui).clicked() {
                    actions.push(Action::LightHoles((!is_lit).then(|| holes.sort())));
                }
                // A plain hole's length is seldom wanted, and would double the table's height.
                if is_lit && holes.holes[0].through || !holes.holes[0].recesses.is_empty() {
                    let margin = Margin {
                        left: 6,
                        bottom: 4,
                        ..Margin::ZERO
                    };
                    egui::Frame::new()
                        .inner_margin(margin)
                        .show(ui, |ui| hint(ui, holes.details()));
                }
            },
        );
    }
}
