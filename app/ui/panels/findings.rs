//! The sidebar's two lists of findings: those that bear on the print, and those about the mesh.

use super::finding_navigator::{FindingNavigator, was_looked_for};
use super::remedies::{Remedies, Steps};
use crate::support::{Supports, wording};
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::widgets::{Row, STEPPER_WIDTH, command_icon, heading, hint};
use crate::ui::{icons, widgets};
use crate::view::Glyph;
use egui::{Margin, Response, RichText, Ui};
use meshloupe_core::base::readable;
use meshloupe_core::check::{Finding, Kind, Place, Report, Severity, Totals};
use meshloupe_core::geometry::Bounds;
use meshloupe_core::model::Model;

/// A longer list of places has several pages.
const MAX_PLACE_ROWS: usize = 6;
/// The margin around an open finding's details, which indents them under its title.
const DETAILS_MARGIN: Margin = Margin {
    left: 17,
    right: 0,
    top: 3,
    bottom: 8,
};
/// The margin around the details of a finding that is itself a detail of the row for supports.
const NESTED_MARGIN: Margin = Margin {
    left: 0,
    ..DETAILS_MARGIN
};

/// A count that the Mesh list always shows, even when it is zero.
struct MeshCount {
    title: &'static str,
    count: usize,
    /// The kinds of finding that can account for the count. A click goes to the first one found.
    kinds: &'static [Kind],
}

fn mesh_counts(totals: &Totals) -> [MeshCount; 3] {
    [
        MeshCount {
            title: "Boundary edges",
            count: totals.boundary_edges,
            kinds: &[Kind::BoundaryEdges, Kind::HairlineCracks, Kind::OpenByIndex],
        },
        MeshCount {
            title: "Degenerate triangles",
            count: totals.degenerate_triangles,
            kinds: &[Kind::DegenerateTriangles],
        },
        MeshCount {
            title: "Orphan vertices",
            count: totals.orphan_vertices,
            kinds: &[Kind::OrphanVertices],
        },
    ]
}

/// Draws the findings of one report.
pub struct FindingLists<'a> {
    pub navigator: &'a FindingNavigator,
    pub remedies: Remedies<'a>,
    pub model: &'a Model,
    pub report: &'a Report,
    /// The box round the model, or round the chosen plate.
    pub bounds: Bounds,
}

impl FindingLists<'_> {
    /// Shows the findings that bear on the print, and then the checks that passed.
    pub fn show_findings(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        heading(ui, "Findings");
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let (problems, notes): (Vec<_>, Vec<_>) = (self.report.findings.iter())
                .filter(|finding| !is_about_the_mesh(finding) && !Supports::covers(finding))
                .partition(|finding| finding.is_prominent());
            for finding in problems {
                self.finding(ui, finding, actions);
            }
            self.supports(ui, actions);
            for finding in notes {
                self.finding(ui, finding, actions);
            }
            passed_checks(ui, self.report);
        });
    }

    /// Shows the one row that says whether supports are needed. Opened, it lists the findings that bear on that.
    fn supports(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let supports = Supports::of(self.report);
        let first = supports.findings().next();
        if first.is_none() && supports.are_needed.is_none() {
            return;
        }
        let is_open = (supports.findings()).any(|found| self.navigator.open == Some(found.kind));
        if supports_row(ui, &supports, is_open).clicked() {
            match first {
                Some(_) if is_open => actions.push(Action::CloseFinding),
                Some(&Finding { kind, .. }) => actions.push(Action::GoToPlace { kind, index: 0 }),
                None => {}
            }
        }
        if !is_open {
            return;
        }
        let frame = egui::Frame::new().inner_margin(DETAILS_MARGIN);
        frame.show(ui, |ui| {
            row_text_frame().show(ui, |ui| {
                ui.label(RichText::new(supports.advice()).size(12.0))
            });
            ui.add_space(4.0);
            for finding in supports.findings() {
                self.finding(ui, finding, actions);
            }
        });
    }

    /// Shows the bounding box and three counts, and then the other flaws that change no layer.
    pub fn show_mesh(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        heading(ui, "Mesh");
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            bounding_box_row(ui, self.bounds, actions);
            let counts = mesh_counts(&self.report.totals);
            for count in &counts {
                self.count_row(ui, count, actions);
            }
            for finding in &self.report.findings {
                let title = finding.kind.about().title;
                let is_listed = counts.iter().any(|count| count.title == title);
                if is_about_the_mesh(finding) && !is_listed {
                    self.finding(ui, finding, actions);
                }
            }
            if Row::weak("Format loss", icons::CARET_RIGHT)
                .show(ui)
                .clicked()
            {
                actions.push(Command::Tab(Tab::Export).into());
            }
        });
    }

    /// Shows a count, or in its place the finding that has the same title.
    fn count_row(&self, ui: &mut Ui, count: &MeshCount, actions: &mut Vec<Action>) {
        let found = count
            .kinds
            .iter()
            .find_map(|&kind| self.report.finding(kind));
        if let Some(finding) = found
            && finding.kind.about().title == count.title
        {
            self.finding(ui, finding, actions);
            return;
        }
        let row = Row::weak(count.title, &readable::count(count.count)).show(ui);
        if row.clicked()
            && let Some(finding) = found
        {
            actions.push(Action::GoToPlace {
                kind: finding.kind,
                index: 0,
            });
        }
    }

    /// Shows a finding's row, and its details if it is open.
    fn finding(&self, ui: &mut Ui, finding: &Finding, actions: &mut Vec<Action>) {
        let kind = finding.kind;
        ui.push_id(kind, |ui| {
            let mut chosen = self.finding_row(ui, finding, actions);
            if self.navigator.open == Some(kind) {
                let margin = if Supports::covers(finding) {
                    NESTED_MARGIN
                } else {
                    DETAILS_MARGIN
                };
                let frame = egui::Frame::new().inner_margin(margin);
                let details = frame.show(ui, |ui| self.details(ui, finding, actions));
                chosen = chosen.or(details.inner);
            }
            if let Some(index) = chosen {
                actions.push(Action::GoToPlace { kind, index });
            }
        });
    }

    /// Shows a finding's row. Returns the index of the place that the user chose, by opening the finding or by
    /// stepping.
    fn finding_row(
        &self,
        ui: &mut Ui,
        finding: &Finding,
        actions: &mut Vec<Action>,
    ) -> Option<usize> {
        let about = finding.kind.about();
        let is_open = self.navigator.open == Some(finding.kind);
        let row = Row {
            swatch: Some(Glyph::of(finding.kind)),
            text: about.title,
            detail: &readable::count(finding.number()),
            detail_color: Some(Palette::of(ui).severity(finding.severity)),
            is_selected: is_open,
            is_weak: finding.severity == Severity::Info && !is_open,
            reserved: if is_open { STEPPER_WIDTH } else { 0.0 },
            ..Row::default()
        };
        let (response, step) = row.show_with(ui, |ui| {
            if !is_open {
                return None;
            }
            let previous = Command::PreviousPlace.tooltip(ui.ctx());
            let next = Command::NextPlace.tooltip(ui.ctx());
            widgets::stepper(ui, about.place, [&previous, &next])
        });
        let amounts = wording::amounts(finding, &self.report.totals);
        if response.on_hover_text(amounts).clicked() {
            if !is_open {
                return Some(0);
            }
            actions.push(Action::CloseFinding);
        }
        let current = self.navigator.index_in(finding);
        step.map(|step| widgets::stepped(current, step, finding.places.len()))
    }

    /// Shows what a finding means and where it is. Returns the index of a place that was clicked.
    fn details(&self, ui: &mut Ui, finding: &Finding, actions: &mut Vec<Action>) -> Option<usize> {
        let kind = finding.kind;
        ui.spacing_mut().item_spacing.y = 4.0;
        row_text_frame().show(ui, |ui| {
            ui.label(RichText::new(kind.about().meaning).size(12.0));
            // The row for supports has given the one remedy for all its findings.
            if !Supports::covers(finding) {
                hint(ui, kind.about().remedy);
            }
        });
        let index = self.navigator.index_in(finding).unwrap_or(0);
        row_text_frame().show(ui, |ui| {
            ui.spacing_mut().interact_size.y = 0.0;
            ui.horizontal_wrapped(|ui| {
                self.remedies.offer(
                    &mut Steps {
                        ui,
                        actions,
                        count: 0,
                    },
                    finding,
                    index,
                )
            })
        });
        let chosen = self.place_list(ui, finding);
        if let Some(index) = self.navigator.index_in(finding)
            && let Some(place) = finding.places.get(index)
        {
            ui.horizontal(|ui| self.coordinates(ui, place, actions));
            if place.layers.is_some() && ui.button("Show its layer").clicked() {
                actions.push(Action::ShowLayerOf { kind, index });
            }
        }
        chosen
    }

    /// Lists a finding's places, and returns the index of the one that was clicked.
    fn place_list(&self, ui: &mut Ui, finding: &Finding) -> Option<usize> {
        let current = self.navigator.index_in(finding);
        let reveal = current.filter(|_| self.navigator.take_needs_reveal());
        let count = finding.places.len();
        let mut chosen = None;
        widgets::list(ui, "places", count, MAX_PLACE_ROWS, reveal, |ui, index| {
            let description = wording::describe(&finding.places[index]);
            let row = Row {
                text: &format!("{}.  {description}", index + 1),
                is_selected: current == Some(index),
                ..Row::default()
            };
            if row.show(ui).clicked() {
                chosen = Some(index);
            }
        });
        if count < finding.place_count {
            let count = readable::count(count);
            hint(ui, format!("The first {count} are listed."));
        }
        chosen
    }

    fn coordinates(&self, ui: &mut Ui, place: &Place, actions: &mut Vec<Action>) {
        command_icon(ui, icons::COPY, Command::CopyCoordinates, actions);
        let mut text = format!("{} mm", place.coordinates());
        if let Some(object) = wording::object_of(place, self.model) {
            text += &format!(", in {object}");
        }
        hint(ui, text);
    }
}

/// Returns whether a finding goes in the Mesh list, as a flaw that changes no layer.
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

/// Returns a frame that lines text up with the text of a row.
fn row_text_frame() -> egui::Frame {
    egui::Frame::new().inner_margin(Margin::symmetric(6, 0))
}

fn supports_row(ui: &mut Ui, supports: &Supports, is_open: bool) -> Response {
    let palette = Palette::of(ui);
    let glyph = Glyph::of(Kind::Unsupported);
    let are_needed = supports.are_needed == Some(true);
    let row = Row {
        swatch: Some(if are_needed {
            glyph
        } else {
            glyph.with_color(palette.weak)
        }),
        text: Supports::TITLE,
        detail: &supports.answer(),
        detail_color: are_needed.then_some(palette.text),
        is_weak: !are_needed && !is_open,
        ..Row::default()
    };
    row.show(ui)
}

fn bounding_box_row(ui: &mut Ui, bounds: Bounds, actions: &mut Vec<Action>) {
    let from = readable::point(bounds.min, bounds.diagonal());
    let to = readable::point(bounds.max, bounds.diagonal());
    // With spaces, three long numbers would leave no room for the row's name.
    let size = readable::size(bounds.size()).replace(" × ", "×");
    let row = Row::weak("Bounding box", &size).show(ui);
    if row.on_hover_text(format!("From {from}\nto {to}")).clicked() {
        actions.push(Command::BoundingBox.into());
    }
}

/// Shows how many checks found nothing, and which were skipped.
fn passed_checks(ui: &mut Ui, report: &Report) {
    let titles: Vec<_> = Kind::ALL
        .iter()
        .filter(|&&kind| was_looked_for(kind, report) && report.finding(kind).is_none())
        .map(|kind| kind.about().title)
        .collect();
    let checks = readable::counted(titles.len(), "check");
    Row::weak(&format!("{}  {checks} passed", icons::CHECK), "")
        .show(ui)
        .on_hover_text(format!("None of these were found:\n{}", titles.join("\n")));
    for phrase in wording::skipped(report) {
        row_text_frame().show(ui, |ui| hint(ui, wording::sentence(&phrase)));
    }
}
