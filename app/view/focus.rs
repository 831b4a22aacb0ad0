//! The one place that the user has gone to, and how a view gets a good look at it.

use super::{Pin, ViewContents};
use crate::gpu::{Camera, ViewAngle};
use crate::support::wording;
use crate::theme;
use egui::Color32;
use glam::DVec3;
use meshloupe_core::base::readable;
use meshloupe_core::check::Place;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::model::Model;

/// A place of this fraction of the model's size is most of the model, and nothing can hide it.
const WHOLE_MODEL_FRACTION: f64 = 0.9;
/// Material within this fraction of a place's size from its position belongs to the place, and
/// does not hide it.
const NEARBY_FRACTION_OF_PLACE: f64 = 0.3;
/// That distance is at most this fraction of the model's size.
const MAX_NEARBY_FRACTION_OF_MODEL: f64 = 0.05;

/// A close-up shows the surroundings of a small place to a radius of this many times the place's size.
const MAX_CONTEXT_PER_PLACE: f64 = 2.5;
/// For a large place, the radius is the sum of these fractions of its size and of its part's.
const CONTEXT_FRACTION_OF_PLACE: f64 = 0.4;
const CONTEXT_FRACTION_OF_PART: f64 = 0.12;
/// However small the place is, the radius is at least this fraction of its part's size.
const MIN_CONTEXT_FRACTION_OF_PART: f64 = 0.08;
/// The cube that is framed has its faces at this fraction of the radius, which puts its corners at about the radius.
const FRAMED_FRACTION: f64 = 0.6;
/// The camera seeks a clear view of a ball round the place. Its radius is at least this fraction of the part's size.
const MIN_CLEAR_FRACTION_OF_PART: f64 = 0.012;
/// A face that is seen square-on shows no depth. So the view leans by these weights towards the
/// side that the camera is on, and upwards.
const SIDEWAYS_LEAN: f64 = 0.7;
const UPWARD_LEAN: f64 = 0.15;

/// The one place that the user has gone to.
#[derive(Clone, Debug, PartialEq)]
pub struct Focus {
    pub position: DVec3,
    pub bounds: Bounds,
    /// The unit direction from which the place is likely to be seen best, or zero if there is none.
    pub facing: DVec3,
    /// The place still counts as in view behind this much material, as with [`Pin::depth_mm`].
    pub depth_mm: f64,
    pub title: String,
    pub detail: String,
    pub color: Color32,
}

impl Focus {
    /// Focuses on the place with this `index` among the `count` places of its finding.
    pub fn on(place: &Place, index: usize, count: usize) -> Self {
        let noun = wording::sentence(place.kind.about().place);
        Self {
            position: place.position,
            bounds: place.bounds,
            facing: place.facing(),
            depth_mm: Pin::depth_of(place),
            title: format!(
                "{} {} of {}",
                noun.trim_end_matches('.'),
                readable::count(index + 1),
                readable::count(count)
            ),
            detail: wording::describe(place),
            color: theme::kind_color(place.kind),
        }
    }

    pub fn on_bounds(bounds: Bounds, title: &str, detail: String, color: Color32) -> Self {
        Self {
            position: bounds.centre(),
            bounds,
            facing: DVec3::ZERO,
            depth_mm: 0.0,
            title: title.into(),
            detail,
            color,
        }
    }

    fn can_be_hidden_by(&self, model: &Model) -> bool {
        self.bounds.diagonal() < model.bounds().diagonal() * WHOLE_MODEL_FRACTION
    }
}

impl ViewContents {
    /// Fades the model if it hides the place in focus.
    pub fn reveal_focus(&mut self) {
        self.frame.is_see_through = self
            .focus
            .as_ref()
            .is_some_and(|focus| self.hides_focus(focus));
    }

    fn hides_focus(&self, focus: &Focus) -> bool {
        let model = &self.frame.solid.model;
        let nearby_mm = (focus.bounds.diagonal() * NEARBY_FRACTION_OF_PLACE)
            .min(model.bounds().diagonal() * MAX_NEARBY_FRACTION_OF_MODEL)
            .max(focus.depth_mm);
        focus.can_be_hidden_by(model) && self.hides_point(focus.position, nearby_mm)
    }

    /// Returns a camera that shows the place with enough of the part to know where it is, from a
    /// side where nothing hides it, if there is one.
    pub fn camera_for(&self, focus: &Focus, aspect: f64) -> Camera {
        let camera = self.frame.camera;
        let model = &self.frame.solid.model;
        let place_mm = focus.bounds.diagonal();
        let part_mm = size_of_part_at(model, focus.position);
        let radius = context_radius(place_mm, part_mm);
        let framed = Bounds::EMPTY
            .with(focus.position)
            .grown(radius * FRAMED_FRACTION)
            .union(focus.bounds);

        let is_top_cut_away = self
            .frame
            .cut
            .is_some_and(|cut| cut.plane.axis == 2 && !cut.keeps_high_side);
        if is_top_cut_away {
            let from_above = Camera {
                yaw: camera.yaw,
                ..camera.seen_from(ViewAngle::Above)
            };
            return from_above.framing(framed, aspect);
        }

        let current = camera.axes().z_axis;
        let sideways = current.reject_from_normalized(focus.facing) * SIDEWAYS_LEAN;
        let mut direction =
            (focus.facing + sideways + DVec3::Z * UPWARD_LEAN).normalize_or(current);
        if model.has_bvhs() && focus.can_be_hidden_by(model) {
            let clear_radius = radius
                .min(place_mm * MAX_CONTEXT_PER_PLACE)
                .max(part_mm * MIN_CLEAR_FRACTION_OF_PART);
            let is_shown = |placement, triangle| self.shows_triangle(placement, triangle);
            direction = model.clear_view(focus.position, clear_radius, direction, is_shown);
        }
        camera.looking_back_along(direction).framing(framed, aspect)
    }
}

/// Returns the diagonal of the smallest printed part whose box holds the point, or else the
/// model's.
fn size_of_part_at(model: &Model, point: DVec3) -> f64 {
    model
        .counted()
        .map(|(_, placement)| placement.bounds)
        .filter(|bounds| bounds.distance_squared(point) == 0.0)
        .map(|bounds| bounds.diagonal())
        .fold(model.bounds().diagonal(), f64::min)
}

/// Returns the radius of the surroundings that a close-up shows, in mm.
fn context_radius(place_mm: f64, part_mm: f64) -> f64 {
    let if_small = place_mm * MAX_CONTEXT_PER_PLACE;
    let if_large = place_mm * CONTEXT_FRACTION_OF_PLACE + part_mm * CONTEXT_FRACTION_OF_PART;
    if_small
        .min(if_large)
        .max(part_mm * MIN_CONTEXT_FRACTION_OF_PART)
}
