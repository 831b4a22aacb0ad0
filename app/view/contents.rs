//! One view, complete: the 3D frame and what is written over it.

use super::{Dimension, Markers, Pin, annotations, callback, floor};
use crate::gpu::{Camera, Frame, ModelPass, Quality, Ramp, ViewAngle};
use crate::support::{ByIdentity, wording};
use crate::theme;
use crate::theme::Palette;
use egui::{Color32, Painter, Pos2, Rect};
use glam::DVec3;
use meshloupe_core::base::readable;
use meshloupe_core::check::{Kind, Place, Printer};
use meshloupe_core::geometry::{Bounds, Ray};
use meshloupe_core::model::SurfacePoint;

/// However small a place is, this share of its part's size shows on each side of it.
const MIN_CONTEXT: f64 = 0.08;

#[derive(Clone)]
pub struct ViewContents {
    pub frame: Frame,
    pub palette: &'static Palette,
    pub pins: ByIdentity<Vec<Pin>>,
    pub focus: Option<Focus>,
    pub legend: Option<Legend>,
    pub measurements: Vec<Dimension>,
    /// The side of the floor's squares, if it has any.
    pub grid_mm: Option<f64>,
    pub has_axes: bool,
    /// Writes the box's sizes along its edges.
    pub has_dimensions: bool,
}

/// The one place that the user has gone to.
#[derive(Clone, Debug, PartialEq)]
pub struct Focus {
    pub position: DVec3,
    pub bounds: Bounds,
    /// The side from which it is likely to be seen best, or zero.
    pub facing: DVec3,
    /// As [`Pin::depth_mm`].
    pub depth_mm: f64,
    pub title: String,
    pub detail: String,
    pub color: Color32,
}

impl Focus {
    pub fn on(place: &Place, index: usize, of: usize) -> Self {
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
                readable::count(of)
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
}

#[derive(Clone, PartialEq)]
pub enum Legend {
    /// With a label for its low end, its high end and any point between, by fraction.
    Scale {
        title: String,
        ramp: Ramp,
        labels: Vec<(f32, String)>,
    },
    Swatches(Vec<(Color32, String)>),
    /// Each with the shape and colour of its pins.
    Kinds(Vec<(Kind, String)>),
}

impl Legend {
    pub fn of_thickness(min_wall_mm: f64) -> Self {
        let labels = vec![
            (0.0, "0".into()),
            (
                0.25,
                format!("{} limit", readable::significant(min_wall_mm, 3)),
            ),
            (1.0, readable::length(4.0 * min_wall_mm)),
        ];
        Self::Scale {
            title: "Wall thickness; grey is thicker".into(),
            ramp: theme::thickness_ramp(min_wall_mm),
            labels,
        }
    }

    pub fn of_overhangs(limit_degrees: f64, palette: &Palette) -> Self {
        let [bed, near, _, past, flat] = palette
            .frame_colors()
            .overhang
            .map(|[r, g, b, _]| Color32::from_rgb(r, g, b));
        let limit = readable::significant(limit_degrees, 3);
        Self::Swatches(vec![
            (flat, "Flat underside".into()),
            (past, format!("Leans past {limit}°")),
            (near, format!("Leans up to {limit}°")),
            (bed, "On the bed".into()),
        ])
    }
}

impl ViewContents {
    /// The model alone, with nothing on or around it.
    pub fn new(solid: ModelPass, camera: Camera, palette: &'static Palette) -> Self {
        let frame = Frame {
            camera,
            colors: palette.frame_colors(),
            solid,
            ghost: None,
            overlays: Vec::new(),
            cut: None,
            is_see_through: false,
            overhang_descent: None,
            quality: Quality::BEST,
        };
        Self {
            frame,
            palette,
            pins: ByIdentity::default(),
            focus: None,
            legend: None,
            measurements: Vec::new(),
            grid_mm: None,
            has_axes: false,
            has_dimensions: false,
        }
    }

    pub fn with_markers(mut self, markers: &Markers) -> Self {
        self.frame.overlays.extend(markers.overlays.iter().cloned());
        self.pins = markers.pins.clone();
        self
    }

    /// Shades faces by how far they lean, with a legend.
    pub fn show_overhangs(&mut self, printer: &Printer) {
        self.frame.overhang_descent = Some(printer.overhang_descent());
        self.legend = Some(Legend::of_overhangs(printer.overhang_degrees, self.palette));
    }

    /// On the printer's plate, or on a grid if it has none.
    pub fn with_floor(mut self, printer: &Printer) -> Self {
        let model = self.frame.solid.model.clone();
        self.frame
            .overlays
            .extend(floor::plates(&model, printer, self.palette));
        if printer.build_volume_mm.is_none() {
            self.frame
                .overlays
                .push(floor::grid(model.bounds(), self.palette));
        }
        self.grid_mm = Some(
            printer
                .build_volume_mm
                .map_or(floor::grid_step(model.bounds()), floor::plate_grid_step),
        );
        self.has_axes = true;
        self.with_shadow()
    }

    pub fn with_shadow(mut self) -> Self {
        let ModelPass { model, hidden, .. } = &self.frame.solid;
        self.frame
            .overlays
            .push(floor::shadow(model, hidden, self.palette.shadow));
        self
    }

    /// Fades the part if it hides the place in focus.
    pub fn reveal_focus(&mut self) {
        let whole = self.frame.solid.model.bounds().diagonal();
        let is_hidden = |focus: &Focus| {
            let (sight, eye) = self.frame.camera.sight_from(focus.position);
            let own = (focus.bounds.diagonal() * 0.3)
                .min(whole * 0.05)
                .max(focus.depth_mm);
            focus.bounds.diagonal() < whole * 0.9
                && self
                    .pick(&sight, 0.004 + own / sight.direction.length()..eye)
                    .is_some()
        };
        self.frame.is_see_through = self.focus.as_ref().is_some_and(is_hidden);
    }

    /// Paints it into `rect`. Each view of one window needs its own `slot`. Returns where the pins' heads are.
    pub fn paint(&self, painter: &Painter, rect: Rect, slot: u64) -> Vec<(Pos2, Pin)> {
        painter.add(callback::shape(rect, slot, self.frame.clone()));
        annotations::paint(self, painter, rect)
    }

    fn accepts(&self, placement: usize, triangle: u32) -> bool {
        let ModelPass { model, hidden, .. } = &self.frame.solid;
        model.placements()[placement].counted
            && !hidden.contains(&model.part_of(placement, triangle))
    }

    /// The first visible surface along the ray. `None` too while the model cannot be searched yet.
    pub fn pick(&self, ray: &Ray, mut span: std::ops::Range<f64>) -> Option<SurfacePoint> {
        if let Some(plane) = self.frame.cut.map(|cut| cut.equation()) {
            let (height, climb) = (
                plane.dot(ray.origin.extend(1.0)),
                plane.truncate().dot(ray.direction),
            );
            span = if climb >= 0.0 {
                span.start.max(-height / climb)..span.end
            } else {
                span.start..span.end.min(-height / climb)
            };
        }
        let model = &self.frame.solid.model;
        (model.has_bvhs() && !span.is_empty()).then(|| {
            model.pick(ray, span, |placement, triangle| {
                self.accepts(placement, triangle)
            })
        })?
    }

    pub fn pick_at(&self, rect: Rect, at: Pos2) -> Option<SurfacePoint> {
        let (ray, start) = self.frame.camera.ray(annotations::in_view(rect, at));
        self.pick(&ray, start..f64::INFINITY)
    }

    /// A camera that shows the place with enough of the part to know where it is, from a side where
    /// nothing hides it, if there is one.
    pub fn camera_for(&self, focus: &Focus, aspect: f64) -> Camera {
        let (camera, model) = (self.frame.camera, &self.frame.solid.model);
        let (whole, own) = (model.bounds().diagonal(), focus.bounds.diagonal());
        let part = model
            .counted()
            .map(|(_, placement)| placement.bounds)
            .filter(|bounds| bounds.distance_squared(focus.position) == 0.0)
            .map(|bounds| bounds.diagonal())
            .fold(whole, f64::min);
        let radius = (own * 2.5)
            .min(own * 0.4 + part * 0.12)
            .max(own * 0.35)
            .max(part * MIN_CONTEXT);
        let around = Bounds::EMPTY
            .with(focus.position)
            .grown(radius * 0.6)
            .union(focus.bounds);
        if self
            .frame
            .cut
            .is_some_and(|cut| cut.plane.axis == 2 && !cut.keeps_high_side)
        {
            // What would hide it from above is cut away.
            return Camera {
                yaw: camera.yaw,
                ..camera.seen_from(ViewAngle::Above)
            }
            .framing(around, aspect);
        }
        let current = camera.axes().z_axis;
        // A little from the side, since a face seen square-on shows no depth.
        let mut direction =
            (focus.facing + current.reject_from_normalized(focus.facing) * 0.7 + DVec3::Z * 0.15)
                .normalize_or(current);
        if model.has_bvhs() && own < whole * 0.9 {
            let accept = |placement, triangle| self.accepts(placement, triangle);
            direction = model.clear_view(
                focus.position,
                radius.min(own * 2.5).max(part * 0.012),
                direction,
                accept,
            );
        }
        camera.looking_back_along(direction).framing(around, aspect)
    }
}
