//! The findings, and stepping through their places.

use crate::state::Snapshot;
use crate::support::{ByIdentity, wording};
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::widgets::{Row, heading, hint, icon_button};
use crate::ui::{icons, widgets};
use crate::view::{Focus, Glyph};
use egui::{Margin, RichText, Ui};
use meshloupe_core::base::readable;
use meshloupe_core::check::{Finding, Kind, Place, Report, Severity, Totals};
use meshloupe_core::model::Model;
use std::sync::Arc;

/// Which finding is open, and which of its places the user is at.
#[derive(Default)]
pub struct FindingNavigator {
    pub open: Option<Kind>,
    /// The place, and its number in the open finding.
    at: Option<(Place, usize)>,
    followed: Option<ByIdentity<Report>>,
    needs_reveal: std::cell::Cell<bool>,
}

impl FindingNavigator {
    pub fn leave(&mut self) {
        (self.open, self.at) = (None, None);
    }

    pub fn leave_place(&mut self) {
        self.at = None;
    }

    pub fn focus(&self, report: &Report) -> Option<Focus> {
        let (place, index) = self.at.as_ref()?;
        Some(Focus::on(
            place,
            *index,
            report.finding(place.kind)?.place_count,
        ))
    }

    /// The height of the layer that the place is in.
    pub fn layer_z_mm(&self, snapshot: &Snapshot) -> Option<f64> {
        let (place, index) = self.at.as_ref()?;
        let current = snapshot
            .report
            .as_ref()?
            .finding(place.kind)?
            .places
            .get(*index)?;
        Some(current.layer_z_mm(&snapshot.model, snapshot.printer.layer_mm()))
    }

    /// Stays at the same place in a newer report, if that still has it.
    pub fn follow(&mut self, report: &ByIdentity<Report>, size_mm: f64) {
        if self.followed.replace(report.clone()).as_ref() == Some(report) {
            return;
        }
        if let Some((old, _)) = self.at.clone().filter(|(old, _)| {
            old.kind
                .group()
                .is_some_and(|group| report.groups.contains(&group))
        }) {
            let distance = |place: &Place| place.position.distance(old.position);
            let places = report
                .finding(old.kind)
                .into_iter()
                .flat_map(|finding| finding.places.iter().zip(0..));
            let near = places
                .filter(|(place, _)| distance(place) <= old.bounds.diagonal() + size_mm * 0.01);
            self.at = near
                .min_by(|a, b| distance(a.0).total_cmp(&distance(b.0)))
                .map(|(place, index)| (place.clone(), index));
        }
    }

    pub fn go(&mut self, finding: &Finding, index: usize) {
        self.at = finding
            .places
            .get(index)
            .map(|place| (place.clone(), index));
        self.open = Some(finding.kind);
        self.needs_reveal.set(true);
    }

    fn index_in(&self, finding: &Finding) -> Option<usize> {
        self.at
            .as_ref()
            .filter(|(place, _)| place.kind == finding.kind)
            .map(|at| at.1)
    }

    /// To the next place, on into the next finding. Returns whether there is any.
    pub fn step(&mut self, report: &Report, step: isize) -> bool {
        // Where nothing harms the print, it tours the notes.
        let has_prominent = report.findings.iter().any(|finding| finding.is_prominent());
        let open_note = self
            .open
            .and_then(|open| report.finding(open))
            .filter(|open| !open.is_prominent());
        let is_visited = |finding: &&Arc<Finding>| match open_note {
            _ if !has_prominent => true,
            Some(open) => finding.kind == open.kind,
            None => finding.is_prominent(),
        };
        let findings: Vec<_> = report.findings.iter().filter(is_visited).collect();
        let places = || {
            findings
                .iter()
                .flat_map(|finding| (0..finding.places.len()).map(move |index| (*finding, index)))
        };
        let here = places().position(|(finding, index)| self.index_in(finding) == Some(index));
        let start = places()
            .position(|(finding, _)| Some(finding.kind) == self.open)
            .filter(|_| here.is_none() && step > 0);
        let next =
            places().nth(start.unwrap_or_else(|| widgets::stepped(here, step, places().count())));
        if let Some((finding, index)) = next {
            self.go(finding, index);
        }
        next.is_some()
    }

    /// What bears on the print.
    pub fn show_findings(
        &self,
        ui: &mut Ui,
        model: &Model,
        report: &Report,
        actions: &mut Vec<Action>,
    ) {
        heading(ui, "Findings");
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for finding in report
                .findings
                .iter()
                .filter(|finding| !is_about_the_mesh(finding))
            {
                self.finding(ui, finding, model, report, actions);
            }
            passed(ui, report);
        });
    }

    /// The box and three counts that always show, then the other flaws that change no layer.
    pub fn show_mesh(
        &self,
        ui: &mut Ui,
        model: &Model,
        report: &Report,
        actions: &mut Vec<Action>,
    ) {
        let Totals {
            bbox_mm: bounds,
            boundary_edges,
            degenerate_triangles,
            orphan_vertices,
            ..
        } = report.totals;
        heading(ui, "Mesh");
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let [from, to] =
                [bounds.min, bounds.max].map(|corner| readable::point(corner, bounds.diagonal()));
            let size = Row {
                text: "Bounding box",
                detail: &readable::size(bounds.size()),
                is_weak: true,
                ..Row::default()
            }
            .show(ui);
            actions.extend(
                size.on_hover_text(format!("From {from}\nto {to}"))
                    .clicked()
                    .then_some(Command::BoundingBox.into()),
            );
            let counts = [
                (
                    "Boundary edges",
                    boundary_edges,
                    &[Kind::BoundaryEdges, Kind::HairlineCracks, Kind::OpenByIndex][..],
                ),
                (
                    "Degenerate triangles",
                    degenerate_triangles,
                    &[Kind::DegenerateTriangles],
                ),
                ("Orphan vertices", orphan_vertices, &[Kind::OrphanVertices]),
            ];
            for (text, count, kinds) in counts {
                let found = kinds.iter().find_map(|&kind| report.finding(kind));
                match found.filter(|finding| finding.kind.about().title == text) {
                    Some(finding) => self.finding(ui, finding, model, report, actions),
                    None => {
                        let row = Row {
                            text,
                            detail: &readable::count(count),
                            is_weak: true,
                            ..Row::default()
                        }
                        .show(ui);
                        actions.extend(found.filter(|_| row.clicked()).map(|finding| {
                            Action::GoToPlace {
                                kind: finding.kind,
                                index: 0,
                            }
                        }));
                    }
                }
            }
            let is_listed = |finding: &Finding| {
                counts
                    .iter()
                    .any(|(text, ..)| finding.kind.about().title == *text)
            };
            for finding in report
                .findings
                .iter()
                .filter(|finding| is_about_the_mesh(finding) && !is_listed(finding))
            {
                self.finding(ui, finding, model, report, actions);
            }
            if (Row {
                text: "Format loss",
                detail: icons::CARET_RIGHT,
                is_weak: true,
                ..Row::default()
            })
            .show(ui)
            .clicked()
            {
                actions.push(Command::Tab(Tab::Export).into());
            }
        });
    }

    fn finding(
        &self,
        ui: &mut Ui,
        finding: &Finding,
        model: &Model,
        report: &Report,
        actions: &mut Vec<Action>,
    ) {
        let chosen = ui.push_id(finding.kind, |ui| {
            let from_row = self.finding_row(ui, finding, report, actions);
            let frame = egui::Frame::new().inner_margin(Margin {
                left: 17,
                right: 0,
                top: 3,
                bottom: 8,
            });
            let from_list = (self.open == Some(finding.kind)).then(|| {
                frame
                    .show(ui, |ui| self.details(ui, finding, model, actions))
                    .inner
            });
            from_row.or(from_list.flatten())
        });
        actions.extend(chosen.inner.map(|index| Action::GoToPlace {
            kind: finding.kind,
            index,
        }));
    }

    /// Returns the place that the user chose.
    fn finding_row(
        &self,
        ui: &mut Ui,
        finding: &Finding,
        report: &Report,
        actions: &mut Vec<Action>,
    ) -> Option<usize> {
        let (about, is_open) = (finding.kind.about(), self.open == Some(finding.kind));
        let row = Row {
            swatch: Some(Glyph::of(finding.kind)),
            text: about.title,
            detail: &readable::count(finding.number()),
            detail_color: Some(Palette::of(ui).severity(finding.severity)),
            is_selected: is_open,
            is_weak: finding.severity == Severity::Info && !is_open,
            reserved: if is_open { 44.0 } else { 0.0 },
            ..Row::default()
        };
        let tooltips =
            [Command::PreviousPlace, Command::NextPlace].map(|command| command.tooltip(ui.ctx()));
        let (response, step) = row.show_with(ui, |ui| {
            is_open.then(|| {
                widgets::stepper(ui, about.place, tooltips.each_ref().map(String::as_str))
            })?
        });
        match (
            response
                .on_hover_text(wording::amounts(finding, &report.totals))
                .clicked(),
            is_open,
        ) {
            (true, true) => actions.push(Action::CloseFinding),
            (true, false) => return Some(0),
            _ => {}
        }
        step.map(|step| widgets::stepped(self.index_in(finding), step, finding.places.len()))
    }

    fn details(
        &self,
        ui: &mut Ui,
        finding: &Finding,
        model: &Model,
        actions: &mut Vec<Action>,
    ) -> Option<usize> {
        let (about, current, mut chosen) = (finding.kind.about(), self.index_in(finding), None);
        ui.spacing_mut().item_spacing.y = 4.0;
        egui::Frame::new()
            .inner_margin(Margin::symmetric(6, 0))
            .show(ui, |ui| {
                ui.label(RichText::new(about.meaning).size(12.0));
                hint(ui, about.remedy);
            });
        widgets::list(
            ui,
            "places",
            finding.places.len(),
            6,
            current.filter(|_| self.needs_reveal.take()),
            |ui, index| {
                let place = &finding.places[index];
                let text = format!("{}.  {}", index + 1, wording::describe(place));
                if (Row {
                    text: &text,
                    is_selected: current == Some(index),
                    ..Row::default()
                })
                .show(ui)
                .clicked()
                {
                    chosen = Some(index);
                }
            },
        );
        if finding.places.len() < finding.place_count {
            hint(
                ui,
                format!(
                    "The first {} are listed.",
                    readable::count(finding.places.len())
                ),
            );
        }
        if let Some(place) = current.and_then(|index| finding.places.get(index)) {
            ui.horizontal(|ui| {
                if icon_button(
                    ui,
                    icons::COPY,
                    "Copy coordinates",
                    &Command::CopyCoordinates.tooltip(ui.ctx()),
                )
                .clicked()
                {
                    actions.push(Command::CopyCoordinates.into());
                }
                hint(
                    ui,
                    format!(
                        "{} mm{}",
                        place.coordinates(),
                        wording::object_of(place, model)
                            .map(|object| format!(", in {object}"))
                            .unwrap_or_default()
                    ),
                );
            });
            if place.layers.is_some() && ui.button("Show its layer").clicked() {
                actions.extend(current.map(|index| Action::ShowLayerOf {
                    kind: finding.kind,
                    index,
                }));
            }
        }
        chosen
    }
}

fn is_about_the_mesh(finding: &Finding) -> bool {
    let is_untidy = matches!(
        finding.kind,
        Kind::OrphanVertices
            | Kind::StrayShells
            | Kind::Slivers
            | Kind::WarpedPolygons
            | Kind::SharpEdges
    );
    !finding.is_prominent() && (finding.kind.is_mesh_flaw() || is_untidy)
}

fn passed(ui: &mut Ui, report: &Report) {
    let has_run = |kind: &Kind| {
        kind.group()
            .is_some_and(|group| report.groups.contains(&group))
    };
    let passed = Kind::ALL
        .iter()
        .filter(|kind| has_run(kind) && report.finding(**kind).is_none());
    let titles: Vec<_> = passed.map(|kind| kind.about().title).collect();
    let text = format!(
        "{}  {} passed",
        icons::CHECK,
        readable::counted(titles.len(), "check")
    );
    Row {
        text: &text,
        is_weak: true,
        ..Row::default()
    }
    .show(ui)
    .on_hover_text(format!("None of these were found:\n{}", titles.join("\n")));
    for phrase in wording::skipped(report) {
        egui::Frame::new()
            .inner_margin(Margin::symmetric(6, 0))
            .show(ui, |ui| hint(ui, wording::sentence(&phrase)));
    }
}
