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
use meshloupe_core::geometry::Bounds;
use meshloupe_core::measure::Feature;
use meshloupe_core::model::{Model, SurfacePoint};

/// The radius of a pin's head, in points.
const PIN_RADIUS: f32 = 11.0;
/// An edge this close to the cursor, in points, takes the click.
const SNAP_DISTANCE: f32 = 6.0;

/// What a click in the view does.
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
    /// The status line's text for the point under the cursor.
    pub under_cursor: Option<String>,
    /// The feature that a click would measure.
    hovered: Option<ByIdentity<Feature>>,
    recognised: Memo<Option<Aim>, Option<ByIdentity<Feature>>>,
    highlight: Memo<OutlineKey, ByIdentity<Overlay>>,
}

/// Identifies a feature's outline, so that the picture is not drawn again while the cursor moves
/// within one feature.
#[derive(PartialEq)]
struct OutlineKey {
    corners: [DVec3; 2],
    segment_count: usize,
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

/// Returns where the cursor is, unless it is dragging.
fn cursor_of(response: &Response) -> Option<Pos2> {
    response.hover_pos().filter(|_| !response.dragged())
}

/// Returns the feature under the cursor, or with `is_exact` the very point.
fn feature_at(
    contents: &ViewContents,
    rect: Rect,
    cursor: Pos2,
    is_exact: bool,
) -> Option<Feature> {
    if is_exact {
        return contents.pick_at(rect, cursor).map(Feature::point);
    }
    // Eight more tries in a ring around the cursor find an edge from just outside the part.
    let ring = (0..8_u8).map(|step| {
        let direction = Vec2::angled(f32::from(step) * std::f32::consts::FRAC_PI_4);
        cursor + direction * SNAP_DISTANCE * 0.7
    });
    let picked = std::iter::once(cursor)
        .chain(ring)
        .find_map(|at| contents.pick_at(rect, at))?;
    let camera = &contents.frame.camera;
    let depth = if camera.orthographic {
        camera.distance
    } else {
        camera.eye().distance(picked.point)
    };
    let snap_mm = depth * Camera::view_height() * f64::from(SNAP_DISTANCE / rect.height());
    Some(Feature::at(&contents.frame.solid.model, picked, snap_mm))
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
        if let Some(highlight) = self.highlight(contents.frame.solid.model.bounds()) {
            contents.frame.overlays.push(highlight);
        }
    }

    /// Returns the overlay for the hovered feature, if that has an outline.
    fn highlight(&mut self, model_bounds: Bounds) -> Option<ByIdentity<Overlay>> {
        let feature = self.hovered.as_deref()?;
        let outline = feature.outline();
        if outline.is_empty() {
            return None;
        }
        let bounds: Bounds = outline.as_flattened().iter().copied().collect();
        let key = OutlineKey {
            corners: [bounds.min, bounds.max],
            segment_count: outline.len(),
        };
        Some(self.highlight.get(key, |_| {
            overlays::features(std::slice::from_ref(feature), model_bounds, theme::HOVERED)
        }))
    }

    /// Updates the status line's text for what is under the cursor.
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
        if text != self.under_cursor && !response.dragged() {
            // The status line has been drawn already, so it needs another frame.
            jobs.wake();
        }
        self.under_cursor = text;
    }

    /// Shows what a click would do, and returns its action if there was one. `is_waiting` is
    /// whether a measurement waits for its second feature.
    pub fn click(
        &self,
        ui: &Ui,
        response: &Response,
        contents: &ViewContents,
        rect: Rect,
        pin_heads: &[(Pos2, Pin)],
        is_waiting: bool,
    ) -> Option<Action> {
        match self.mode {
            PointerMode::Select => select(ui, response, contents, rect, pin_heads),
            PointerMode::Measure => {
                instruct(
                    ui,
                    response,
                    contents,
                    rect,
                    &self.measuring_hint(is_waiting),
                );
                response
                    .clicked()
                    .then(|| Action::Measure(self.hovered.clone()))
            }
            PointerMode::LayFlat => {
                let instruction = "Click the face that should lie on the bed.";
                instruct(ui, response, contents, rect, instruction);
                let face = contents.pick_at(rect, single_click(response)?)?;
                (face.normal != DVec3::ZERO).then_some(Action::LayOn {
                    object: contents.frame.solid.model.object_of(face.placement),
                    normal: face.normal,
                })
            }
        }
    }

    fn measuring_hint(&self, is_waiting: bool) -> String {
        let next = if is_waiting {
            "Click a second one to measure to, or beside the part to start afresh."
        } else {
            "Click a hole, a face, an edge or a corner. Shift picks a point."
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

/// Returns where the user clicked. A double click does not count, since it moves the camera.
fn single_click(response: &Response) -> Option<Pos2> {
    cursor_of(response).filter(|_| response.clicked() && !response.double_clicked())
}

/// Goes to the pin that is clicked, or else selects the part there, or none.
fn select(
    ui: &Ui,
    response: &Response,
    contents: &ViewContents,
    rect: Rect,
    pin_heads: &[(Pos2, Pin)],
) -> Option<Action> {
    let cursor = cursor_of(response)?;
    // The last pin is painted on top.
    let hovered_pin = pin_heads
        .iter()
        .rfind(|(head, _)| head.distance(cursor) <= PIN_RADIUS);
    if let Some((_, pin)) = hovered_pin {
        ui.set_cursor_icon(egui::CursorIcon::PointingHand);
        return single_click(response).map(|_| Action::GoToPlace {
            kind: pin.kind,
            index: pin.index,
        });
    }
    let picked = contents.pick_at(rect, single_click(response)?);
    let model = &contents.frame.solid.model;
    let part = picked.map(|picked| model.part_of(picked.placement, picked.triangle));
    Some(Action::SelectPart(part))
}

/// Shows an instruction at the foot of the view, and makes the cursor a crosshair.
fn instruct(ui: &Ui, response: &Response, contents: &ViewContents, rect: Rect, instruction: &str) {
    if cursor_of(response).is_some() {
        ui.set_cursor_icon(egui::CursorIcon::Crosshair);
    }
    let at = rect.center_bottom() - Vec2::new(0.0, 40.0);
    let label_rect = label(
        &ui.painter_at(rect),
        contents.palette,
        at,
        egui::Align2::CENTER_BOTTOM,
        instruction.to_owned(),
    );
    ui.interact(
        label_rect,
        ui.make_persistent_id("instruction"),
        Sense::hover(),
    )
    .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, instruction));
}

/// Returns a point's position, triangle, object and wall thickness, for the status line.
fn describe_point(picked: &SurfacePoint, model: &Model, printer: &Printer) -> String {
    let position = readable::point(picked.point, model.bounds().diagonal() / 100.0);
    let shape = model.shape(picked.placement);
    let triangle = match shape.triangle_in_file(picked.triangle) {
        Some(number) => format!("triangle {}", readable::count(number)),
        None => "a new triangle".into(),
    };
    let wall = model
        .thickness_at(picked)
        .map(|mm| format!(" · wall {}", printer.describe_wall(mm)))
        .unwrap_or_default();
    let object = wording::printable(&model.name_at(picked.placement, Some(picked.triangle)));
    format!("{position} mm · {triangle} of {object}{wall}")
}
