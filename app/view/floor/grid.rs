//! The round grid under a model whose printer has no build volume.

use crate::gpu::{DepthMode, Overlay, OverlayBuilder};
use crate::support::ByIdentity;
use crate::theme::{self, Palette};
use glam::{DVec2, Vec3Swizzles};
use meshloupe_core::geometry::Bounds;

/// Each line is drawn in this many segments of one colour each, so that it can fade outwards.
const SEGMENTS: usize = 12;
/// The grid's radius is at least these fractions of the model's footprint and of its height.
const FOOTPRINT_FRACTION: f64 = 0.8;
const HEIGHT_FRACTION: f64 = 0.55;
/// The grid extends this many squares beyond that.
const MARGIN_SQUARES: f64 = 1.5;
/// Lines fade in from the grid's edge, and reach their full strength at `1 / FADE_RATE` of the radius from it.
const FADE_RATE: f64 = 2.2;
/// These say how far a line's colour stands out from the background, from zero to one.
const AXIS_STRENGTH: f64 = 0.6;
const TENTH_LINE_STRENGTH: f64 = 0.38;
const LINE_STRENGTH: f64 = 0.2;

/// Returns the power of ten, in mm, that gives the model between 3 and 30 squares.
pub fn grid_step(bounds: Bounds) -> f64 {
    // An empty model still needs a finite logarithm.
    let size = bounds.size().max_element().max(1e-9);
    10_f64.powf((size / 3.0).log10().floor())
}

/// Draws a grid under the box that fades outwards, with the X and Y axes in their colours.
pub fn grid(bounds: Bounds, palette: &Palette) -> ByIdentity<Overlay> {
    let step = grid_step(bounds);
    let size = bounds.size();
    let covered = (size.xy().length() * FOOTPRINT_FRACTION).max(size.z * HEIGHT_FRACTION);
    let grid = Grid {
        centre: bounds.centre().xy(),
        radius: covered + MARGIN_SQUARES * step,
        step,
        z: bounds.min.z,
        palette,
    };
    let mut lines = OverlayBuilder::around(bounds);
    for axis in 0..2 {
        let first = ((grid.centre[axis] - grid.radius) / step).ceil();
        for line in 0..(2.0 * grid.radius / step).ceil() as usize {
            grid.add_line(&mut lines, axis, first + line as f64);
        }
    }
    lines.finish(DepthMode::Floor, None)
}

/// A disc that is ruled in squares. Its lengths are in mm.
struct Grid<'a> {
    centre: DVec2,
    radius: f64,
    step: f64,
    z: f64,
    palette: &'a Palette,
}

impl Grid<'_> {
    /// Adds the line that crosses `axis` at `number` steps from the origin.
    fn add_line(&self, lines: &mut OverlayBuilder, axis: usize, number: f64) {
        let (color, strength) = if number == 0.0 {
            (theme::AXES[1 - axis], AXIS_STRENGTH)
        } else if number % 10.0 == 0.0 {
            (self.palette.weak, TENTH_LINE_STRENGTH)
        } else {
            (self.palette.weak, LINE_STRENGTH)
        };
        let offset = number * self.step - self.centre[axis];
        let point = |segments: f64| self.along_chord(axis, offset, segments);
        for segment in 0..SEGMENTS {
            let start = segment as f64;
            let outwards = point(start + 0.5).length() / self.radius;
            let fade = (FADE_RATE * (1.0 - outwards)).clamp(0.0, 1.0);
            let blended = self
                .palette
                .viewport
                .lerp_to_gamma(color, (strength * fade) as f32);
            let ends = [start, start + 1.0].map(|end| (self.centre + point(end)).extend(self.z));
            lines.line(ends, blended.to_array(), 1.0);
        }
    }

    /// Returns the point so many `segments` along the chord at `offset`, relative to the centre.
    fn along_chord(&self, axis: usize, offset: f64, segments: f64) -> DVec2 {
        let half_length = (self.radius * self.radius - offset * offset)
            .max(0.0)
            .sqrt();
        let along = half_length * (2.0 * segments / SEGMENTS as f64 - 1.0);
        if axis == 0 {
            DVec2::new(offset, along)
        } else {
            DVec2::new(along, offset)
        }
    }
}
