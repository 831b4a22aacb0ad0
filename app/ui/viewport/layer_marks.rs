//! The marks on the Layers slider, one for each problem. Their sizes are in points.

use crate::support::wording;
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::view::{Glyph, LayerScale, Markers};
use egui::style::HandleShape;
use egui::{Pos2, Rangef, Rect, Role, Sense, Stroke, Ui, Vec2, WidgetInfo, pos2};
use meshloupe_core::base::readable;
use meshloupe_core::check::{Finding, Place, Report};
use meshloupe_core::model::Model;
use std::collections::BTreeSet;
use std::sync::Arc;

const RADIUS: f32 = 3.6;
const HOVERED_RADIUS: f32 = 4.8;
/// The side of the square that a mark can be clicked in. Marks of one kind that are nearer than this merge.
const SPACING: f32 = 10.0;
/// The two rows of marks lie this far under and over the rail, which leaves that free to be dragged.
const ROW_OFFSETS: [f32; 2] = [9.5, -9.5];
/// The radius of egui's handle is the slider's height over this.
const HEIGHTS_PER_HANDLE: f32 = 2.5;

/// The layers that the problems of a report are in.
pub struct LayerMarks {
    /// The worst finding is first.
    findings: Vec<MarkedFinding>,
}

struct MarkedFinding {
    finding: Arc<Finding>,
    /// Its places, from the bed up.
    marks: Vec<Mark>,
}

/// One place, or several that are too near on the slider to tell apart.
#[derive(Clone, Copy)]
struct Mark {
    layer: usize,
    /// The index in its finding of the lowest place, which a click goes to.
    place: usize,
    place_count: usize,
}

impl LayerMarks {
    pub fn new(
        model: &Model,
        report: &Report,
        scale: &LayerScale,
        hidden: &BTreeSet<usize>,
    ) -> Self {
        let is_hidden =
            |place: &Place| place.part(model).is_some_and(|part| hidden.contains(&part));
        let mut findings = Vec::new();
        for finding in &report.findings {
            if !Markers::shows_unasked(finding) {
                continue;
            }
            let mut marks = Vec::new();
            for (index, place) in finding.places.iter().enumerate() {
                let has_a_layer = place.layers.is_some() || place.thickness_mm().is_some();
                if has_a_layer && !is_hidden(place) {
                    marks.push(Mark {
                        layer: scale.layer_of(place),
                        place: index,
                        place_count: 1,
                    });
                }
            }
            marks.sort_by_key(|mark| mark.layer);
            findings.push(MarkedFinding {
                finding: finding.clone(),
                marks: merged(&marks, 1.0),
            });
        }
        Self { findings }
    }

    /// Shows the marks along a slider of `layer_count` layers that takes up `rail`.
    pub fn show(&self, ui: &Ui, rail: Rect, layer_count: usize, actions: &mut Vec<Action>) {
        let travel = travel_of_handle(ui, rail);
        let points_per_layer = travel.span() / (layer_count - 1).max(1) as f32;
        let mut taken: Vec<Pos2> = Vec::new();
        for MarkedFinding { finding, marks } in &self.findings {
            for mark in merged(marks, SPACING / points_per_layer) {
                let x = travel.min + points_per_layer * mark.layer as f32;
                let centre = free_spot(pos2(x, rail.center().y), &taken);
                taken.push(centre);
                if mark.show(ui, centre, finding) {
                    actions.push(Action::GoToPlace {
                        kind: finding.kind,
                        index: mark.place,
                    });
                }
            }
        }
    }
}

/// Merges each mark into the one before it, if they are fewer than `min_layers` apart.
fn merged(marks: &[Mark], min_layers: f32) -> Vec<Mark> {
    let mut merged: Vec<Mark> = Vec::new();
    for &mark in marks {
        match merged.last_mut() {
            Some(last) if ((mark.layer - last.layer) as f32) < min_layers => {
                last.place_count += mark.place_count;
            }
            _ => merged.push(mark),
        }
    }
    merged
}

/// Returns the stretch that the middle of a slider's handle moves along.
fn travel_of_handle(ui: &Ui, rail: Rect) -> Rangef {
    let radius = rail.height() / HEIGHTS_PER_HANDLE;
    let half_width = match ui.visuals().handle_shape {
        HandleShape::Circle => radius,
        HandleShape::Rect { aspect_ratio } => radius * aspect_ratio,
    };
    rail.x_range().shrink(half_width)
}

/// Returns a spot by a point of the rail where no mark is yet: under it, over it, or else a little to its right. In a
/// crowd, marks overlap rather than stray from their layer.
fn free_spot(on_rail: Pos2, taken: &[Pos2]) -> Pos2 {
    let in_rows = |nudge: f32| ROW_OFFSETS.map(|offset| on_rail + Vec2::new(nudge, offset));
    let spots = [in_rows(0.0), in_rows(SPACING)].concat();
    let is_free = |spot: &Pos2| {
        taken
            .iter()
            .all(|other| other.distance(*spot) > 2.0 * RADIUS)
    };
    spots.iter().copied().find(is_free).unwrap_or(spots[1])
}

impl Mark {
    /// Paints the mark, and returns whether it was clicked.
    fn show(&self, ui: &Ui, centre: Pos2, finding: &Finding) -> bool {
        let rect = Rect::from_center_size(centre, Vec2::splat(SPACING));
        let id = ui.make_persistent_id((finding.kind, self.place));
        let response = ui.interact(rect, id, Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, self.title(finding)));
        let radius = if response.hovered() {
            HOVERED_RADIUS
        } else {
            RADIUS
        };
        let edge = Stroke::new(0.6, Palette::of(ui).text.gamma_multiply(0.5));
        Glyph::of(finding.kind).paint(ui.painter(), centre, radius, edge);
        response
            .on_hover_cursor(egui::CursorIcon::PointingHand)
            .on_hover_ui(|ui| self.tooltip(ui, finding))
            .clicked()
    }

    fn tooltip(&self, ui: &mut Ui, finding: &Finding) {
        ui.label(self.title(finding));
        ui.weak(wording::describe(&finding.places[self.place]));
    }

    /// Names it, as in `1 thin wall at layer 12` or `3 thin walls from layer 12`.
    fn title(&self, finding: &Finding) -> String {
        let places = readable::counted(self.place_count, finding.kind.about().place);
        let preposition = if self.place_count == 1 { "at" } else { "from" };
        let number = readable::count(self.layer + 1);
        format!("{places} {preposition} layer {number}")
    }
}
