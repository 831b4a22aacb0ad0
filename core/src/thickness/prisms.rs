//! Measures the wall behind all of one fragment.
//!
//! The opposite faces are clipped to the prism behind the fragment, and what is left of them are their *shadows*.
//! Each shadow that no nearer face hides gives a patch, by projection onto the fragment.

use super::fragment::{Fragment, Patch};
use super::probe::Probe;
use crate::geometry::{Triangle, clip, triangle};
use crate::mesh::fan;
use glam::DVec3;

/// A fragment with more shadows than this is given up, so that the caller halves it. Each shadow is tested against
/// every face, so the cost grows with the square of their number.
const MAX_SHADOWS: usize = 48;
/// A shadow that is thinner than this fraction of its length comes of rounding in the clipping.
const SLIVER_FRACTION: f64 = 1e-9;
/// Shadows tile a fragment if their area differs from its area by no more than this fraction.
const TILING_FRACTION: f64 = 1e-3;
/// A wall whose thickness varies by less than this fraction has one thickness.
const EVEN_FRACTION: f64 = 0.05;
/// A face that a ray hits at less than this fraction of the shadows' least depth lies in front of them all.
const IN_FRONT_FRACTION: f64 = 0.99;
/// A corner is sampled this fraction of the way to the middle, since a ray through the corner itself may miss.
const CORNER_INSET_FRACTION: f64 = 0.1;

/// A triangle of an opposite face that lies within the prism.
#[derive(Clone, Copy)]
struct Shadow {
    /// The index of that face in [`PrismGauge::faces`].
    face: usize,
    corners: Triangle,
}

/// Where a ray leaves a wall.
#[derive(Clone, Copy)]
struct FarSide {
    /// The index of the face in [`PrismGauge::faces`].
    face: usize,
    depth: f64,
}

/// One of the five planes that bound a prism.
struct PrismSide {
    inward: DVec3,
    point: DVec3,
}

/// A face, made ready for many rays of one direction. Each vector gives one measure of where a ray meets it, by a dot
/// product with the way from the face's first corner to the ray's origin.
struct FaceAhead {
    first_corner: DVec3,
    /// These give the barycentric coordinates of the other two corners.
    to_weights: [DVec3; 2],
    to_distance: DVec3,
}

impl FaceAhead {
    /// A face that the rays run along gets infinities or NaN, and is never hit.
    #[inline]
    fn new([a, b, c]: Triangle, direction: DVec3) -> Self {
        let (ab, ac) = (b - a, c - a);
        let across = direction.cross(ac);
        let scale = ab.dot(across).recip();
        Self {
            first_corner: a,
            to_weights: [across * scale, ab.cross(direction) * scale],
            to_distance: ab.cross(ac) * scale,
        }
    }

    /// Returns the distance at which the ray from a point hits it, or infinity.
    #[inline]
    fn distance_from(&self, origin: DVec3) -> f64 {
        let offset = origin - self.first_corner;
        let (u, v) = (
            self.to_weights[0].dot(offset),
            self.to_weights[1].dot(offset),
        );
        if triangle::holds_weights(u, v, 1.0) {
            self.to_distance.dot(offset)
        } else {
            f64::INFINITY
        }
    }
}

/// Measures fragments one after another, and reuses its buffers.
pub struct PrismGauge<'a, 'p> {
    probe: &'a Probe<'p>,
    /// The faces that may lie in the current prism, whichever way they look.
    faces: Vec<Triangle>,
    /// The same faces, for the rays that test which is first.
    ahead: Vec<FaceAhead>,
    shadows: Vec<Shadow>,
    /// The face that is being clipped.
    outline: Vec<DVec3>,
}

impl<'a, 'p> PrismGauge<'a, 'p> {
    pub fn new(probe: &'a Probe<'p>) -> Self {
        Self {
            probe,
            faces: Vec::with_capacity(32),
            ahead: Vec::with_capacity(32),
            shadows: Vec::with_capacity(32),
            outline: Vec::with_capacity(16),
        }
    }

    /// Adds the thin spots of a fragment to `patches`. `faces` must include all that its prism holds.
    ///
    /// Returns false, and adds nothing, if the faces cast too many shadows.
    pub fn measure(
        &mut self,
        fragment: &Fragment,
        faces: impl Iterator<Item = Triangle>,
        patches: &mut Vec<Patch>,
    ) -> bool {
        self.faces.clear();
        self.faces.extend(faces);
        if !self.cast_shadows(fragment) {
            return false;
        }
        if self.shadows.is_empty() {
            return true;
        }
        let faces = self.faces.iter();
        self.ahead.clear();
        self.ahead
            .extend(faces.map(|&face| FaceAhead::new(face, -fragment.normal)));
        if let Some(whole) = self.as_one_patch(fragment) {
            patches.push(whole);
        } else {
            for &shadow in &self.shadows {
                let area = triangle::area(shadow.corners).min(fragment.area);
                self.keep_visible(fragment, shadow, area, patches);
            }
        }
        true
    }

    /// Clips the opposite faces to the prism. Returns false if that gives too many shadows.
    fn cast_shadows(&mut self, fragment: &Fragment) -> bool {
        let sides = self.prism_sides(fragment);
        self.shadows.clear();
        for (face, &corners) in self.faces.iter().enumerate() {
            if !fragment.is_opposite(corners) {
                continue;
            }
            self.outline.clear();
            self.outline.extend(corners);
            for side in &sides {
                clip(&mut self.outline, |point| {
                    side.inward.dot(point - side.point)
                });
            }
            for indices in fan(self.outline.len()) {
                let corners = indices.map(|index| self.outline[index]);
                if !triangle::is_thinner_than(corners, SLIVER_FRACTION) {
                    self.shadows.push(Shadow { face, corners });
                }
            }
            if self.shadows.len() > MAX_SHADOWS {
                return false;
            }
        }
        true
    }

    #[inline]
    fn prism_sides(&self, fragment: &Fragment) -> [PrismSide; 5] {
        let [a, b, c] = fragment.corners;
        let normal = fragment.normal;
        let side = |inward: DVec3, point: DVec3| PrismSide { inward, point };
        [
            side(normal.cross(b - a), a),
            side(normal.cross(c - b), b),
            side(normal.cross(a - c), c),
            side(-normal, a - normal * self.probe.min_depth),
            side(normal, a - normal * self.probe.max_depth),
        ]
    }

    /// Returns the far side of the wall behind a point of the fragment, if the wall is thin there.
    fn wall_behind(&self, fragment: &Fragment, point: DVec3) -> Option<FarSide> {
        self.first_face_behind(point)
            .filter(|&first| self.ends_wall(fragment, point, first))
    }

    fn ends_wall(&self, fragment: &Fragment, point: DVec3, far_side: FarSide) -> bool {
        fragment.is_opposite(self.faces[far_side.face])
            && !self.probe.is_backed(fragment, point, far_side.depth)
    }

    #[inline]
    fn first_face_behind(&self, point: DVec3) -> Option<FarSide> {
        let mut first = FarSide {
            face: 0,
            depth: self.probe.max_depth,
        };
        for (face, ahead) in self.ahead.iter().enumerate() {
            let depth = ahead.distance_from(point);
            if (self.probe.min_depth..first.depth).contains(&depth) {
                first = FarSide { face, depth };
            }
        }
        (first.depth < self.probe.max_depth).then_some(first)
    }

    /// Returns the whole fragment as one patch, if several shadows tile it and make one wall. That holds nearly
    /// everywhere on a hollowed model, where one patch saves many small ones.
    fn as_one_patch(&self, fragment: &Fragment) -> Option<Patch> {
        if !self.shadows_tile(fragment) {
            return None;
        }
        let depths = || self.shadow_corners().map(|point| fragment.depth_of(point));
        let min_depth = depths().fold(f64::MAX, f64::min);
        let max_depth = depths().fold(0.0, f64::max);
        let middle = triangle::centroid(fragment.corners);
        let is_clear = |point: DVec3| self.is_clear_to(fragment, point, min_depth);

        // On a fragment not much larger than a wall is thick, one sample will do, and the depth may vary.
        let is_small = fragment.area <= (2.0 * self.probe.max_depth).powi(2);
        let is_one_wall = if is_small {
            is_clear(middle)
        } else {
            max_depth - min_depth <= EVEN_FRACTION * max_depth
                && is_clear(middle)
                && corner_samples(fragment.corners, middle)
                    .into_iter()
                    .all(is_clear)
        };
        if !is_one_wall {
            return None;
        }
        let mut depths = fragment
            .corners
            .map(|corner| self.depth_near(fragment, corner).unwrap_or(min_depth));
        // The thinnest point may lie between the corners, and its depth must not be lost.
        depths[DVec3::from(depths).min_position()] = min_depth;
        Some(fragment.patch(depths))
    }

    /// Returns whether there are several shadows, and they project to the fragment's area.
    fn shadows_tile(&self, fragment: &Fragment) -> bool {
        let covered: f64 = self
            .shadows
            .iter()
            .map(|shadow| -fragment.normal.dot(triangle::cross(shadow.corners)) / 2.0)
            .sum();
        let is_mismatched = (covered - fragment.area).abs() > TILING_FRACTION * fragment.area;
        self.shadows.len() >= 2 && !is_mismatched
    }

    fn shadow_corners(&self) -> impl Iterator<Item = DVec3> {
        self.shadows.iter().flat_map(|shadow| shadow.corners)
    }

    /// Returns whether a thin wall lies behind a point, with no face clearly nearer than `min_depth`.
    fn is_clear_to(&self, fragment: &Fragment, point: DVec3, min_depth: f64) -> bool {
        self.wall_behind(fragment, point)
            .is_some_and(|wall| wall.depth >= min_depth * IN_FRONT_FRACTION)
    }

    /// Returns the depth of the shadow's corner that lies most nearly behind a point.
    fn depth_near(&self, fragment: &Fragment, point: DVec3) -> Option<f64> {
        let sideways_squared =
            |corner: DVec3| (corner - point).cross(fragment.normal).length_squared();
        let (_, nearest) = self
            .shadow_corners()
            .map(|corner| (sideways_squared(corner), corner))
            .min_by(|(a, _), (b, _)| a.total_cmp(b))?;
        Some(fragment.depth_of(nearest))
    }

    /// Adds a patch for as much of a shadow as no nearer face hides. A shadow whose samples disagree is halved, until
    /// its `area` is down to the fragment's minimum.
    fn keep_visible(
        &self,
        fragment: &Fragment,
        shadow: Shadow,
        area: f64,
        patches: &mut Vec<Patch>,
    ) {
        // A shadow is wound against the fragment, so two corners swap as it is projected.
        let [a, b, c] = shadow.corners;
        let depths = [a, c, b].map(|corner| fragment.depth_of(corner));
        let corners = [
            a + fragment.normal * depths[0],
            c + fragment.normal * depths[1],
            b + fragment.normal * depths[2],
        ];
        let middle = triangle::centroid(corners);
        let is_middle_visible = self.is_visible(fragment, shadow, middle);
        let disagrees = |point| self.is_visible(fragment, shadow, point) != is_middle_visible;
        if area > fragment.min_area && corner_samples(corners, middle).into_iter().any(disagrees) {
            for corners in triangle::halves(shadow.corners) {
                self.keep_visible(fragment, Shadow { corners, ..shadow }, area / 2.0, patches);
            }
        } else if is_middle_visible {
            patches.push(Patch {
                triangle: fragment.triangle,
                corners,
                depths,
            });
        }
    }

    /// Returns whether it is the shadow's face that ends a thin wall behind a point.
    fn is_visible(&self, fragment: &Fragment, shadow: Shadow, point: DVec3) -> bool {
        self.first_face_behind(point).is_some_and(|first| {
            first.face == shadow.face && self.ends_wall(fragment, point, first)
        })
    }
}

/// Returns a point just inside each corner.
#[inline]
fn corner_samples(corners: Triangle, middle: DVec3) -> [DVec3; 3] {
    corners.map(|corner| corner.lerp(middle, CORNER_INSET_FRACTION))
}
