//! One view, complete: the 3D frame and what is written over it.

use super::{Markers, Palette, Pin, annotations, callback, overlays, theme};
use crate::render::{Camera, Frame, ModelPass, Quality, Ramp, ViewAngle};
use crate::support::{ByIdentity, wording};
use egui::{Color32, Painter, Pos2, Rect};
use glam::DVec3;
use meshloupe_core::base::readable;
use meshloupe_core::check::{Place, Printer};
use meshloupe_core::geometry::{Bounds, Ray};
use meshloupe_core::model::SurfacePoint;

#[derive(Clone)]
pub struct ViewContents {
    pub frame: Frame,
    pub palette: &'static Palette,
    pub pins: ByIdentity<Vec<Pin>>,
    pub focus: Option<Focus>,
    pub legend: Option<Legend>,
    pub has_grid: bool,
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
            facing: place.facing,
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
        Self { position: bounds.centre(), bounds, facing: DVec3::ZERO, title: title.into(), detail, color }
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
}

impl Legend {
    pub fn of_thickness(min_wall_mm: f64) -> Self {
        let labels = vec![
            (0.0, "0".into()),
            (0.25, format!("{} limit", readable::significant(min_wall_mm, 3))),
            (1.0, readable::length(4.0 * min_wall_mm)),
        ];
        Self::Scale {
            title: "Wall thickness; grey is thicker".into(),
            ramp: theme::thickness_ramp(min_wall_mm),
            labels,
        }
    }

    pub fn of_overhangs(limit_degrees: f64, palette: &Palette) -> Self {
        let [bed, near, _, past, flat] =
            palette.frame_colors().overhang.map(|[r, g, b, _]| Color32::from_rgb(r, g, b));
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
            overhang_descent: None,
            quality: Quality::BEST,
        };
        Self {
            frame,
            palette,
            pins: ByIdentity::default(),
            focus: None,
            legend: None,
            has_grid: false,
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

    pub fn with_grid(mut self) -> Self {
        self.frame.overlays.push(overlays::grid(self.frame.solid.model.bounds(), self.palette));
        (self.has_grid, self.has_axes) = (true, true);
        self
    }

    /// Paints it into `rect`. Each view of one window needs its own `slot`. Returns where the pins' heads are.
    pub fn paint(&self, painter: &Painter, rect: Rect, slot: u64) -> Vec<(Pos2, Pin)> {
        painter.add(callback::shape(rect, slot, self.frame.clone()));
        annotations::paint(self, painter, rect)
    }

    fn accepts(&self, placement: usize, triangle: u32) -> bool {
        let ModelPass { model, hidden, .. } = &self.frame.solid;
        model.placements()[placement].counted && !hidden.contains(&model.part_of(placement, triangle))
    }

    /// The first visible surface along the ray. `None` too while the model cannot be searched yet.
    pub fn pick(&self, ray: &Ray, mut span: std::ops::Range<f64>) -> Option<SurfacePoint> {
        if let Some(plane) = self.frame.cut.map(|cut| cut.equation()) {
            let (height, climb) = (plane.dot(ray.origin.extend(1.0)), plane.truncate().dot(ray.direction));
            span = if climb >= 0.0 {
                span.start.max(-height / climb)..span.end
            } else {
                span.start..span.end.min(-height / climb)
            };
        }
        let model = &self.frame.solid.model;
        (model.has_bvhs() && !span.is_empty())
            .then(|| model.pick(ray, span, |placement, triangle| self.accepts(placement, triangle)))?
    }

    /// A camera that shows the place with some surface round it, from a side where nothing hides it.
    pub fn camera_for(&self, focus: &Focus, aspect: f64) -> Camera {
        let (camera, model) = (self.frame.camera, &self.frame.solid.model);
        let (whole, own) = (model.bounds().diagonal(), focus.bounds.diagonal());
        let radius = if own > whole * 1e-9 {
            (own * 2.5).min(own * 0.4 + whole * 0.12).max(own * 0.35).max(whole * 0.012)
        } else {
            whole * 0.08
        };
        let around = Bounds::EMPTY.with(focus.position).grown(radius * 0.6).union(focus.bounds);
        if self.frame.cut.is_some_and(|cut| cut.plane.axis == 2 && !cut.keeps_high_side) {
            // What would hide it from above is cut away.
            return Camera { yaw: camera.yaw, ..camera.seen_from(ViewAngle::Above) }.framing(around, aspect);
        }
        let current = camera.axes().z_axis;
        // A little from the side, since a face seen square-on shows no depth.
        let mut direction =
            (focus.facing + current.reject_from_normalized(focus.facing) * 0.4 + DVec3::Z * 0.15)
                .normalize_or(current);
        let mut room = f64::INFINITY;
        if model.has_bvhs() && own < whole * 0.9 {
            let accept = |placement, triangle| self.accepts(placement, triangle);
            direction = model.clear_view(focus.position, radius, direction, accept);
            let ahead =
                model.pick(&Ray { origin: focus.position, direction }, radius * 0.01..f64::INFINITY, accept);
            room = ahead
                .filter(|hit| hit.normal.dot(direction) < 0.0)
                .map_or(room, |hit| hit.point.distance(focus.position) * 0.9);
        }
        let framed = camera.looking_back_along(direction).framing(around, aspect);
        // In a cavity the camera goes inside; with no room even for that, it looks through the wall.
        if room < framed.distance && room > own { Camera { distance: room, ..framed } } else { framed }
    }
}
