//! One stretch of a hole: a cylinder, a cone or a hexagonal prism that faces its axis.

use super::ring::Ring;
use crate::geometry::triangle;
use crate::measure::circle::Circle;
use crate::measure::surface::Surface;
use crate::mesh::{CornerId, TriangleId};
use glam::DVec3;

/// A vertex may lie outside the wall by this fraction of its radius, besides rounding.
const SLACK_FRACTION: f64 = 0.001;
/// A wall that is shallower than this, in mm, is less than any printer's layer.
const MIN_DEPTH_MM: f64 = 0.02;
/// A cone's radius grows by at most this much for each mm. That is 65°, which allows for a countersink of 120°.
const MAX_SLOPE: f64 = 2.15;
/// A triangle faces the axis if the cosine between them is over this, which the flattest cone's still is.
const FACING_COSINE: f64 = 0.3;
/// A cylinder has a rim if this fraction of its border is sharp. A cone needs one at each end, or it would be found in
/// every bowl.
const ONE_RIM_FRACTION: f64 = 0.4;
const BOTH_RIMS_FRACTION: f64 = 0.75;
/// A cylinder without a rim is at least this many radii deep, and deeper than this many of its facets are wide. The
/// equator of a round hollow is less.
const MIN_RIMLESS_RADII: f64 = 0.4;
const MIN_RIMLESS_FACETS: f64 = 1.5;
/// The surface beyond a border leans in or out if its normal has more than this along the axis.
const LEANING_COSINE: f64 = 0.02;

/// A ring, and how its radius changes along its axis.
#[derive(Clone, Copy)]
pub struct Profile {
    ring: Ring,
    slope: f64,
}

#[derive(Clone)]
pub struct Wall {
    pub axis: DVec3,
    /// Its two ends, in the direction of the axis.
    pub ends: [WallEnd; 2],
    pub is_hexagon: bool,
    pub triangles: Vec<TriangleId>,
}

#[derive(Clone, Copy)]
pub struct WallEnd {
    pub centre: DVec3,
    pub radius: f64,
    /// Whether the surface turns inward there, as it does at a floor.
    pub is_closed: bool,
}

impl Profile {
    pub fn straight(ring: Ring) -> Self {
        Self { ring, slope: 0.0 }
    }

    pub fn is_straight(&self) -> bool {
        self.slope == 0.0
    }

    /// Returns the profile of the triangles along one side of a rim, unless they lie flat.
    pub fn from_rim(surface: &Surface, ring: Ring, side: &[TriangleId]) -> Option<Self> {
        let circle = ring.circle;
        let points = || side.iter().flat_map(|&id| surface.points(id));
        let reach = |point: DVec3| circle.height_of(point).abs();
        let depth = points().map(reach).fold(0.0, f64::max);
        // A vertex in the middle of a facet lies inside the true surface, so the outermost one gives the slope.
        let flare = |point: &DVec3| circle.miss(*point) / reach(*point);
        let outermost = points()
            .filter(|&point| reach(point) >= MIN_DEPTH_MM.max(depth / 2.0))
            .max_by(|a, b| flare(a).total_cmp(&flare(b)))?;
        let widening = circle.miss(outermost);
        if widening.abs() <= 2.0 * (surface.noise_mm + ring.miss_mm) {
            return Some(Self::straight(ring));
        }
        let slope = widening / circle.height_of(outermost);
        (slope.abs() <= MAX_SLOPE).then_some(Self { ring, slope })
    }

    fn radius_at(&self, point: DVec3) -> f64 {
        let circle = self.ring.circle;
        (circle.radius + self.slope * circle.height_of(point)).max(0.0)
    }

    /// Returns whether a triangle lies between the profile and its facets, and looks towards the axis.
    pub fn holds(&self, surface: &Surface, id: TriangleId) -> bool {
        let Ring {
            circle,
            step,
            miss_mm,
            ..
        } = self.ring;
        let points = surface.points(id);
        let is_on_it = |&point: &DVec3| {
            let radius = self.radius_at(point);
            let slack =
                SLACK_FRACTION * radius.max(circle.radius) + 2.0 * (surface.noise_mm + miss_mm);
            (radius * (step / 2.0).cos() - slack..=radius + slack)
                .contains(&circle.spoke(point).length())
        };
        let inward = -circle.spoke(triangle::centroid(points)).normalize_or_zero();
        // Rounding may have turned a needle any way.
        let facing = surface.normal(id).dot(inward) + 2.0 * surface.wobble(id);
        (facing > FACING_COSINE || triangle::is_degenerate(points)) && points.iter().all(is_on_it)
    }
}

impl Wall {
    /// Returns the wall that some triangles on a profile make, if it was drawn as a hole's.
    pub fn new(surface: &Surface, profile: Profile, triangles: &[TriangleId]) -> Option<Self> {
        let Ring {
            circle,
            step,
            is_hexagon,
            ..
        } = profile.ring;
        let extremes = surface.extremes(triangles, circle.axis);
        let centres = extremes.map(|point| point - circle.spoke(point));
        let depth = centres[0].distance(centres[1]);
        let border = surface.border(triangles);
        let sharp_fraction = sharp_fraction(surface, &border);
        let is_drawn = if profile.is_straight() {
            sharp_fraction >= ONE_RIM_FRACTION
                || depth >= circle.radius * MIN_RIMLESS_RADII.max(MIN_RIMLESS_FACETS * step)
        } else {
            sharp_fraction >= BOTH_RIMS_FRACTION
        };
        if !is_drawn || depth < MIN_DEPTH_MM || !looks_onto_air(surface, circle, triangles) {
            return None;
        }
        let middle = centres[0].midpoint(centres[1]);
        let end = |index: usize, outward: DVec3| WallEnd {
            centre: centres[index],
            radius: profile.radius_at(extremes[index]),
            is_closed: is_closed_towards(surface, &border, middle, outward),
        };
        Some(Self {
            axis: circle.axis,
            ends: [end(0, -circle.axis), end(1, circle.axis)],
            is_hexagon,
            triangles: triangles.to_vec(),
        })
    }

    pub fn middle(&self) -> DVec3 {
        self.ends[0].centre.midpoint(self.ends[1].centre)
    }

    pub fn depth(&self) -> f64 {
        self.ends[0].centre.distance(self.ends[1].centre)
    }

    pub fn narrowest(&self) -> f64 {
        self.ends[0].radius.min(self.ends[1].radius)
    }

    pub fn widest(&self) -> f64 {
        self.ends[0].radius.max(self.ends[1].radius)
    }

    pub fn is_cone(&self) -> bool {
        self.ends[0].radius != self.ends[1].radius
    }

    /// Turns it end for end, if its axis runs against this direction.
    pub fn point_along(&mut self, direction: DVec3) {
        if self.axis.dot(direction) < 0.0 {
            self.axis = -self.axis;
            self.ends.reverse();
        }
    }
}

fn sharp_fraction(surface: &Surface, border: &[CornerId]) -> f64 {
    let length = |&corner: &CornerId| {
        let [from, to] = surface.edge(corner);
        from.distance(to)
    };
    let sharp = border.iter().filter(|&&corner| surface.is_sharp(corner));
    sharp.map(length).sum::<f64>() / border.iter().map(length).sum::<f64>()
}

/// Returns whether the axis can be seen from the wall. The outer wall of a round groove looks onto its inner one.
fn looks_onto_air(surface: &Surface, circle: Circle, triangles: &[TriangleId]) -> bool {
    triangles.iter().any(|&id| {
        let point = triangle::centroid(surface.points(id));
        let spoke = circle.spoke(point);
        // The line starts a little off the wall, so that it cannot meet that.
        surface
            .first_hit(id, point - spoke * 0.01, -spoke * 0.99)
            .is_none()
    })
}

/// Returns whether the surface mostly turns inward at the end of a wall that lies `outward` of its middle. A cone that
/// runs to a point has no border there, and is closed too.
fn is_closed_towards(
    surface: &Surface,
    border: &[CornerId],
    middle: DVec3,
    outward: DVec3,
) -> bool {
    let mut opening = 0.0;
    for &corner in border {
        let [from, to] = surface.edge(corner);
        let inner = triangle::centroid(surface.points(corner.triangle()));
        let across = (from - inner).reject_from(to - from);
        // The lower edge of a window in the wall is no end of it.
        if (from.midpoint(to) - middle).dot(outward) <= 0.0 || across.dot(outward) <= 0.0 {
            continue;
        }
        let lean = surface
            .beyond(corner)
            .map_or(1.0, |id| surface.normal(id).dot(outward));
        if lean.abs() > LEANING_COSINE {
            opening += (to - from).cross(outward).length().copysign(lean);
        }
    }
    opening <= 0.0
}
