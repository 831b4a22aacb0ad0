//! What the pointer is over in the view, and what a click there does.

use crate::gpu::{Camera, Cut, ModelPass, Overlay};
use crate::support::{ByIdentity, JobMonitor, Memo, wording};
use crate::theme;
use crate::ui::actions::Action;
use crate::view::{Pin, ViewContents, label, overlays};
use egui::{Pos2, Rect, Response, Sense, Ui, Vec2};
use glam::DVec3;
use meshloupe_core::base::readable;
use meshloupe_core::check::Printer;
use meshloupe_core::measure::Feature;
use meshloupe_core::model::{Model, SurfacePoint};

/// Of a pin's head, in points.
const PIN_RADIUS: f32 = 11.0;
/// An edge this close to the cursor, in points, takes the click.
const SNAP: f32 = 6.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum PointerMode {
    #[default]
    Select,
    Measure,
    LayFlat,
}

#[derive(Default)]
pub struct Pointer {
    pub mode: PointerMode,
    /// For the status line.
    pub under_cursor: Option<String>,
    hovered: Option<ByIdentity<Feature>>,
    recognised: Memo<Option<Aim>, Option<ByIdentity<Feature>>>,
    /// By the outline's ends and length, so that the picture is not drawn again within one feature.
    highlight: Memo<([DVec3; 2], usize), ByIdentity<Overlay>>,
}

/// All that decides which feature is under the cursor.
#[derive(PartialEq)]
struct Aim {
    cursor: Pos2,
    rect: Rect,
    is_exact: bool,
    camera: Camera,
    solid: ModelPass,
    cut: Option<Cut>,
}

/// The cursor, unless it is dragging.
fn cursor_of(response: &Response) -> Option<Pos2> {
    response.hover_pos().filter(|_| !response.dragged())
}

/// An edge is found from just outside the part too. With Shift, it is the very point.
fn feature_at(
    contents: &ViewContents,
    rect: Rect,
    cursor: Pos2,
    is_exact: bool,
) -> Option<Feature> {
    let (camera, model) = (&contents.frame.camera, &contents.frame.solid.model);
    if is_exact {
        return contents.pick_at(rect, cursor).map(Feature::point);
    }
    let around = (0..8_u8).map(|step| {
        cursor + Vec2::angled(f32::from(step) * std::f32::consts::FRAC_PI_4) * SNAP * 0.7
    });
    let picked = [cursor]
        .into_iter()
        .chain(around)
        .find_map(|at| contents.pick_at(rect, at))?;
    let depth = if camera.orthographic {
        camera.distance
    } else {
        camera.eye().distance(picked.point)
    };
    Some(Feature::at(
        model,
        picked,
        depth * Camera::view_height() * f64::from(SNAP / rect.height()),
    ))
}

impl Pointer {
    /// While measuring, marks the feature that a click would take.
    pub fn hover(&mut self, response: &Response, contents: &mut ViewContents, rect: Rect) {
        let is_exact = response.ctx.input(|input| input.modifiers.shift);
        let cursor = cursor_of(response).filter(|_| self.mode == PointerMode::Measure);
        let frame = &contents.frame;
        let aim = cursor.map(|cursor| Aim {
            cursor,
            rect,
            is_exact,
            camera: frame.camera,
            solid: frame.solid.clone(),
            cut: frame.cut,
        });
        self.hovered = self.recognised.get(aim, |_| {
            feature_at(contents, rect, cursor?, is_exact).map(ByIdentity::new)
        });
        if let Some(feature) = self
            .hovered
            .as_ref()
            .filter(|feature| !feature.outline().is_empty())
        {
            let bounds: meshloupe_core::geometry::Bounds =
                feature.outline().as_flattened().iter().copied().collect();
            let mark = |_: &_| {
                overlays::features(
                    std::slice::from_ref(&**feature),
                    contents.frame.solid.model.bounds(),
                    theme::HOVERED,
                )
            };
            let highlight = self
                .highlight
                .get(([bounds.min, bounds.max], feature.outline().len()), mark);
            contents.frame.overlays.push(highlight);
        }
    }

    pub fn describe(
        &mut self,
        response: &Response,
        contents: &ViewContents,
        rect: Rect,
        printer: &Printer,
        jobs: &JobMonitor,
    ) {
        let picked = cursor_of(response).and_then(|cursor| contents.pick_at(rect, cursor));
        let text =
            picked.map(|picked| describe_point(&picked, &contents.frame.solid.model, printer));
        if std::mem::replace(&mut self.under_cursor, text) != self.under_cursor
            && !response.dragged()
        {
            // The status line was drawn before this.
            jobs.wake();
        }
    }

    /// `is_waiting` is whether a measurement waits for its second feature.
    pub fn click(
        &self,
        ui: &Ui,
        response: &Response,
        (contents, rect): (&ViewContents, Rect),
        heads: &[(Pos2, Pin)],
        is_waiting: bool,
    ) -> Option<Action> {
        let cursor = cursor_of(response);
        let click = cursor.filter(|_| response.clicked() && !response.double_clicked());
        let picked = click.and_then(|click| contents.pick_at(rect, click));
        let (instruction, action) = match self.mode {
            PointerMode::Select => {
                if let Some((_, pin)) = cursor.and_then(|cursor| {
                    heads
                        .iter()
                        .rfind(|(head, _)| head.distance(cursor) <= PIN_RADIUS)
                }) {
                    ui.set_cursor_icon(egui::CursorIcon::PointingHand);
                    return click.map(|_| Action::GoToPlace {
                        kind: pin.kind,
                        index: pin.index,
                    });
                }
                let part = picked.map(|picked| {
                    contents
                        .frame
                        .solid
                        .model
                        .part_of(picked.placement, picked.triangle)
                });
                return click.map(|_| Action::SelectPart(part));
            }
            PointerMode::Measure => (
                self.measuring_hint(is_waiting),
                response
                    .clicked()
                    .then(|| Action::Measure(self.hovered.clone())),
            ),
            PointerMode::LayFlat => (
                "Click the face that should lie on the bed.".into(),
                picked
                    .filter(|picked| picked.normal != DVec3::ZERO)
                    .map(|face| Action::LayOn(face.normal)),
            ),
        };
        if cursor.is_some() {
            ui.set_cursor_icon(egui::CursorIcon::Crosshair);
        }
        let at = rect.center_bottom() - Vec2::new(0.0, 40.0);
        let plate = label(
            &ui.painter_at(rect),
            contents.palette,
            at,
            egui::Align2::CENTER_BOTTOM,
            instruction.clone(),
        );
        ui.interact(plate, ui.make_persistent_id("instruction"), Sense::hover())
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, &instruction));
        action
    }

    fn measuring_hint(&self, is_waiting: bool) -> String {
        let next = match is_waiting {
            true => "Click a second one to measure to, or beside the part to start afresh.",
            false => "Click a hole, a face, an edge or a corner. Shift picks a point.",
        };
        let Some(feature) = &self.hovered else {
            return next.into();
        };
        let size = feature
            .readings()
            .first()
            .map(|size| format!(", {} {}", size.name.to_lowercase(), size.quantity));
        format!("{next}\n{}{}", feature.name(), size.unwrap_or_default())
    }
}

/// Position, triangle, object and wall thickness, for the status line.
fn describe_point(picked: &SurfacePoint, model: &Model, printer: &Printer) -> String {
    let triangle = model
        .shape(picked.placement)
        .triangle_in_file(picked.triangle);
    let wall = model
        .thickness_at(picked)
        .map(|mm| format!(" · wall {}", printer.describe_wall(mm)))
        .unwrap_or_default();
    let object = wording::printable(&model.name_at(picked.placement, Some(picked.triangle)));
    format!(
        "{} mm · {} of {object}{wall}",
        readable::point(picked.point, model.bounds().diagonal() / 100.0),
        triangle.map_or("a new triangle".into(), |number| format!(
            "triangle {}",
            readable::count(number)
        ))
    )
}
