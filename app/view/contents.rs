//! One view, complete: the 3D frame and what is written over it.

use super::{Dimension, Focus, Legend, Markers, Pin, annotations, callback, floor};
use crate::gpu::{Camera, Frame, ModelPass, Quality};
use crate::support::ByIdentity;
use crate::theme::Palette;
use egui::{Painter, Pos2, Rect};
use glam::DVec3;
use meshloupe_core::check::Printer;
use meshloupe_core::geometry::{Bounds, Ray};
use meshloupe_core::mesh::TriangleId;
use meshloupe_core::model::SurfacePoint;
use std::ops::Range;

/// A line of sight starts this fraction of the way from a point to the eye, so that the surface
/// which the point lies on does not hide it.
const SIGHT_START_FRACTION: f64 = 0.004;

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
    /// A box whose sizes are written along its edges.
    pub dimensioned: Option<Bounds>,
    /// The name of each plate, with the point on its front edge where that is written.
    pub plate_names: Vec<(DVec3, String)>,
}

impl ViewContents {
    /// Shows the model alone, with nothing on or around it.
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
            dimensioned: None,
            plate_names: Vec::new(),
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

    /// Stands the model on the printer's plate, or on a grid if the printer has no build volume. It also
    /// turns on the axes and the shadow.
    pub fn with_floor(mut self, printer: &Printer) -> Self {
        let ModelPass { model, hidden, .. } = &self.frame.solid;
        let overlays = &mut self.frame.overlays;
        if let Some(size) = printer.build_volume_mm {
            overlays.extend(floor::plates(model, printer, self.palette));
            self.grid_mm = Some(floor::plate_grid_step(size));
        } else {
            overlays.push(floor::grid(model.bounds(), self.palette));
            self.grid_mm = Some(floor::grid_step(model.bounds()));
        }
        self.plate_names = floor::plate_names(model, printer, |index| !hidden.contains(&index));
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

    /// Paints the view into `rect`, and returns where the pins' heads are. Each view of one window
    /// needs a `slot` to itself.
    pub fn paint(&self, painter: &Painter, rect: Rect, slot: u64) -> Vec<(Pos2, Pin)> {
        painter.add(callback::shape(rect, slot, self.frame.clone()));
        annotations::paint(self, painter, rect)
    }

    /// Returns whether the triangle is printed and its part is not hidden.
    pub(super) fn shows_triangle(&self, placement: usize, triangle: TriangleId) -> bool {
        let ModelPass { model, hidden, .. } = &self.frame.solid;
        model.placements()[placement].counted
            && !hidden.contains(&model.part_of(placement, triangle))
    }

    /// Returns the first visible surface within a span of the ray. It also returns `None` until the model's BVHs
    /// have been built.
    pub fn pick(&self, ray: &Ray, mut span: Range<f64>) -> Option<SurfacePoint> {
        if let Some(cut) = self.frame.cut {
            // Only the stretch on the side of the section that stays is searched.
            let plane = cut.equation();
            let climb = plane.truncate().dot(ray.direction);
            let crossing = -plane.dot(ray.origin.extend(1.0)) / climb;
            // A ray parallel to the section crosses at an infinity, whose sign follows that of the zero.
            if climb.is_sign_positive() {
                span.start = span.start.max(crossing);
            } else {
                span.end = span.end.min(crossing);
            }
        }
        let model = &self.frame.solid.model;
        if !model.has_bvhs() || span.is_empty() {
            return None;
        }
        model.pick(ray, span, |placement, triangle| {
            self.shows_triangle(placement, triangle)
        })
    }

    /// Returns the visible surface at a point of the screen.
    pub fn pick_at(&self, rect: Rect, at: Pos2) -> Option<SurfacePoint> {
        let sight = self.frame.camera.ray(annotations::in_view(rect, at));
        self.pick(&sight.ray, sight.start..f64::INFINITY)
    }

    /// Returns whether a surface more than `depth_mm` in front of the point hides it from the eye.
    pub(super) fn hides_point(&self, point: DVec3, depth_mm: f64) -> bool {
        let sight = self.frame.camera.sight_from(point);
        let start = SIGHT_START_FRACTION + depth_mm / sight.ray.direction.length();
        self.pick(&sight.ray, start..sight.eye_at).is_some()
    }
}
