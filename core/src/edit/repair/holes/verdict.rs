//! Telling two rims that belong together from two that need lids.
//!
//! Two rims can be the ends of one band only if they run opposite ways, and if the band keeps clear of the surface.
//! Beyond that, the simplest account wins. A CAD program loses whole faces, so one band is likelier than two lids, and
//! a patch that only carries on a flat neighbour is no lost face at all. A scanner loses pieces of smooth surface, so
//! two holes that smooth lids can close get those. The kinds of [`Evidence`] are the ways to show a band.

use super::band;
use super::hole::{Hole, PARALLEL_COSINE, SMOOTH_COSINE, Side, view_along};
use super::lids;
use super::obstacles::{Obstacles, edge_key, is_in_sight};
use super::patch::{Patch, area_of};
use super::rim::{MIN_FLARE, MIN_ROUND_CORNERS, Rim, RimKind};
use crate::base::position_key;
use crate::geometry::{Triangle, encloses, sides, triangle};
use crate::shape::Shape;
use glam::{DMat3, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// Rims run opposite ways if the cosine of their normals is under this. A mitre at each end of a bore gives zero.
pub const OPPOSED_COSINE: f64 = 0.2;
/// Outlines are the same if they agree within this fraction of their diagonal. That allows for a circle that is cut
/// into 16 facets at one end, and into more at the other.
const SAME_OUTLINE_FRACTION: f64 = 0.01;
/// Holes with fewer corners than this agree in shape too often by chance, unless one of them wants a partner.
pub const MIN_TELLING_CORNERS: usize = 6;
/// A wall only grazes the surface if the triangles that meet it have under this fraction of its area.
const MAX_GRAZING_FRACTION: f64 = 0.1;
/// A band is narrow if it has under this fraction of the area of the two lids.
const NARROW_FRACTION: f64 = 0.5;
/// A narrow band is even if its greatest width is within this multiple of its least. That allows for a ragged rim.
const MAX_RAGGED_RATIO: f64 = 2.5;
/// The same for the ends of a taper, which allows for the corners of a square.
const MAX_TAPER_RATIO: f64 = 1.5;
/// A rim is the end of a rod if it flares by more than this, which is the sine of 60°.
const ROD_FLARE: f64 = 0.87;
/// The slopes of chamfers, and of the countersinks for screws of 60°, 82°, 90°, 100° and 120°, from their axes.
const CHAMFER_DEGREES: [f64; 5] = [30.0, 41.0, 45.0, 50.0, 60.0];
const SLOPE_TOLERANCE_DEGREES: f64 = 1.0;

/// Why two rims belong together, from the best reason to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// They have the same outline, seen along some direction: a bore, a pin or the side of a plate.
    SameOutline,
    /// They keep the same distance all round: a chamfer, a fillet, a taper or the end of a pipe.
    Parallel,
    /// They touch, and one goes round an island.
    Touching,
    /// A band is merely smaller than two lids.
    Smaller,
}

pub enum Verdict {
    Apart,
    Together(Evidence, Patch),
    /// Something may be missing between them, but they do not show what.
    Doubtful,
}

/// Two rims on trial. It uses the shape's BVH.
pub struct Pair<'a> {
    pub first: &'a Rim<'a>,
    pub second: &'a Rim<'a>,
    pub shape: &'a Shape,
}

impl Pair<'_> {
    fn holes(&self) -> [&Hole; 2] {
        [self.first.hole, self.second.hole]
    }

    fn both(&self, holds: impl Fn(&Hole) -> bool) -> bool {
        self.holes().into_iter().all(holds)
    }

    fn is_wanted(&self) -> bool {
        self.first.wants_partner() || self.second.wants_partner()
    }

    /// Judges them, and takes no evidence that is weaker than `weakest`.
    pub fn verdict(&self, weakest: Evidence) -> Verdict {
        let [first, second] = self.holes();
        if first.points.len() * second.points.len() > band::MAX_RUNGS {
            return if self.is_wanted() {
                Verdict::Doubtful
            } else {
                Verdict::Apart
            };
        }
        if let Some(axis) = self.common_axis()
            && let Some(verdict) = self.verdict_on_wall(axis)
        {
            return verdict;
        }
        if weakest >= Evidence::Touching
            && let Some(patch) = self.round_touching_island()
        {
            return Verdict::Together(Evidence::Touching, patch);
        }
        match self.band_of_other_shape() {
            Some((evidence, patch)) if evidence <= weakest => Verdict::Together(evidence, patch),
            _ if self.may_be_ends_of_passage() => Verdict::Doubtful,
            _ => Verdict::Apart,
        }
    }

    /// Returns a direction along which the two are seen to have the same outline.
    fn common_axis(&self) -> Option<DVec3> {
        let [first, second] = self.holes();
        let axes = [
            first.normal(),
            second.normal(),
            second.centre() - first.centre(),
            second.bounds.centre() - first.bounds.centre(),
        ];
        let tolerance =
            SAME_OUTLINE_FRACTION * first.bounds.diagonal().min(second.bounds.diagonal());
        let is_common = |&axis: &DVec3| {
            let view = view_along(axis);
            let lies_on = |rim: &Hole, other: &Hole| {
                rim.points
                    .iter()
                    .all(|&point| other.distance_in(view, point) <= tolerance)
            };
            // Seen edge on, any two flat rims are only lines.
            let is_seen_open = self.both(|hole| hole.normal().dot(axis).abs() > OPPOSED_COSINE);
            is_seen_open && lies_on(first, second) && lies_on(second, first)
        };
        axes.into_iter()
            .filter_map(DVec3::try_normalize)
            .find(is_common)
    }

    /// Judges the wall that runs along `axis` from one rim to the other. Returns `None` if there can be no such wall.
    fn verdict_on_wall(&self, axis: DVec3) -> Option<Verdict> {
        let [first, second] = self.holes();
        let is_round = self.both(|hole| hole.corner_count >= MIN_ROUND_CORNERS);
        // Two small holes on opposite sides of a regular mesh are often alike by chance.
        if !self.is_wanted() && !is_round && !self.both(Hole::is_funnel) {
            return None;
        }
        let Some(wall) = self.wall_along(axis) else {
            let is_bore =
                is_round && self.both(|hole| hole.flare() < MIN_FLARE && !hole.lies_back());
            return (is_bore && is_in_sight(first.centre(), second.centre(), self.shape))
                .then_some(Verdict::Doubtful);
        };
        if self.may_be_copies() && !self.is_straight_and_free(axis, &wall) {
            return Some(Verdict::Apart);
        }
        if !self.is_wanted() {
            if self.has_two_lost_faces(&wall) {
                return Some(Verdict::Apart);
            }
            // The wall would bore through a body whose two ends may just as well be flat: a bead, or a barrel.
            let runs_through_body = first.local(second.centre()).z < 0.0;
            if runs_through_body && self.both(|hole| hole.is_flat() && hole.flare() > MIN_FLARE) {
                let is_barrel = self.holes().iter().any(|hole| hole.flare() > ROD_FLARE);
                return Some(if is_barrel {
                    Verdict::Apart
                } else {
                    Verdict::Doubtful
                });
            }
        }
        Some(Verdict::Together(
            Evidence::SameOutline,
            Patch::evident(self.holes(), wall),
        ))
    }

    /// Returns whether the rims may be alike only because their shells are copies, as the bricks on a game's wall are.
    fn may_be_copies(&self) -> bool {
        let [first, second] = self.holes().map(|hole| hole.shell(self.shape));
        first != second && !self.has_mouth() && self.both(|hole| hole.flare() > -MIN_FLARE)
    }

    /// Returns whether a wall stands square on a rim, and meets no shell at all.
    fn is_straight_and_free(&self, axis: DVec3, wall: &[Triangle]) -> bool {
        let is_square = |hole: &&Hole| hole.normal().dot(axis).abs() > PARALLEL_COSINE;
        self.holes().iter().any(is_square)
            && Obstacles::around(self.holes(), self.shape)
                .of_all_shells()
                .allow_all(wall)
    }

    /// Returns a band that is no straight wall, with the evidence for it.
    fn band_of_other_shape(&self) -> Option<(Evidence, Patch)> {
        let [first, second] = self.holes();
        if !self.is_wanted() && self.both(Hole::is_smooth) {
            return None;
        }
        if self.is_taper()
            && let Some(band) = self.clear_band(view_along(first.normal()))
            && (!self.may_be_copies() || self.is_straight_and_free(first.normal(), &band))
            && (self.is_wanted()
                || (area_of(&band) < self.area_of_lids() && !self.has_two_lost_faces(&band)))
        {
            let patch = Patch {
                volume_at_stake: self.volume_of_possible_step(),
                ..Patch::evident(self.holes(), band)
            };
            return Some((Evidence::Parallel, patch));
        }
        let widths = self.widths(DMat3::IDENTITY);
        if widths.least * first.perimeter().min(second.perimeter()) > self.area_of_lids() {
            return None;
        }
        let band = self.clear_band(DMat3::IDENTITY)?;
        let share = area_of(&band) / self.area_of_lids();
        if !self.is_wanted() && self.has_two_lost_faces(&band) {
            None
        } else if share < NARROW_FRACTION && widths.greatest <= MAX_RAGGED_RATIO * widths.least {
            Some((Evidence::Parallel, Patch::evident(self.holes(), band)))
        } else if share < 1.0
            && (self.has_mouth() || self.both(|hole| hole.corner_count >= MIN_TELLING_CORNERS))
        {
            Some((
                Evidence::Smaller,
                Patch::guessed(&self.holes(), band, widths.least),
            ))
        } else {
            None
        }
    }

    /// Returns the volume between a taper and a step, if the two rims may as well have had a step between them. That is
    /// so from a mouth to a bore, unless they slope as a chamfer or a countersink does.
    fn volume_of_possible_step(&self) -> f64 {
        let [first, second] = self.holes();
        let depth = first.local(second.centre()).z.abs();
        let width = self.widths(view_along(first.normal())).least;
        let slope = width.atan2(depth).to_degrees();
        let is_usual = |usual: &f64| (slope - usual).abs() <= SLOPE_TOLERANCE_DEGREES;
        let ends_in_bore = self.holes().iter().any(|hole| hole.flare() < -ROD_FLARE);
        if self.has_mouth() && ends_in_bore && !CHAMFER_DEGREES.iter().any(is_usual) {
            (first.area() - second.area()).abs() * depth / 2.0
        } else {
            0.0
        }
    }

    fn area_of_lids(&self) -> f64 {
        self.first.hole.area() + self.second.hole.area()
    }

    fn has_mouth(&self) -> bool {
        self.first.kind == RimKind::Mouth || self.second.kind == RimKind::Mouth
    }

    /// Returns whether the two are flat, alike and on one axis, as the ends of a cone are.
    fn is_taper(&self) -> bool {
        let [first, second] = self.holes();
        let is_alike = first.corner_count == second.corner_count
            || self.both(|hole| hole.corner_count >= MIN_ROUND_CORNERS);
        let is_parallel = first.normal().dot(second.normal()) < -PARALLEL_COSINE;
        let is_nested = first.encircles(second) || second.encircles(first);
        // A cone from a mouth out to the end of a rod would leave a knife's edge. A bore and a flat end are likelier.
        let is_knife = self.has_mouth() && self.holes().iter().any(|hole| hole.flare() > ROD_FLARE);
        if !(is_alike && is_parallel && is_nested && !is_knife && self.both(Hole::is_flat)) {
            return false;
        }
        let widths = self.widths(view_along(first.normal()));
        widths.greatest <= MAX_TAPER_RATIO * widths.least
    }

    /// Returns the range of the distances from each rim's points to the other rim, in a view.
    fn widths(&self, view: DMat3) -> Widths {
        let [first, second] = self.holes();
        let mut widths = Widths {
            least: f64::INFINITY,
            greatest: 0.0,
        };
        for [rim, other] in [[first, second], [second, first]] {
            for &point in &rim.points {
                let width = other.distance_in(view, point);
                widths.least = widths.least.min(width);
                widths.greatest = widths.greatest.max(width);
            }
        }
        widths
    }

    /// Returns the wall between the rims, unless more than a little of it meets the surface. Where the rims are cut
    /// into different facets it may graze a step in one of them, which the guard then judges.
    fn wall_along(&self, axis: DVec3) -> Option<Vec<Triangle>> {
        let wall = band::between(self.first.hole, self.second.hole, view_along(axis))?;
        let clashing = Obstacles::around(self.holes(), self.shape).area_clashing(&wall);
        (clashing <= MAX_GRAZING_FRACTION * area_of(&wall)).then_some(wall)
    }

    fn clear_band(&self, view: DMat3) -> Option<Vec<Triangle>> {
        let band = band::between(self.first.hole, self.second.hole, view)?;
        Obstacles::around(self.holes(), self.shape)
            .allow_all(&band)
            .then_some(band)
    }

    /// Returns whether the band would only carry on the faces beside both rims, while each lid is a face of its own.
    /// That is so for two bodies that stand end to end.
    fn has_two_lost_faces(&self, band: &[Triangle]) -> bool {
        let mut normal_on = FxHashMap::default();
        for &face in band {
            normal_on
                .extend(triangle::edges(face).map(|edge| (edge_key(edge), triangle::normal(face))));
        }
        let is_carried_on = |(edge, side): ([DVec3; 2], &Side)| {
            normal_on
                .get(&edge_key(edge))
                .is_some_and(|normal| normal.dot(side.facing) > PARALLEL_COSINE)
        };
        self.both(|hole| hole.is_flat() && hole.edges().zip(&hole.sides).all(is_carried_on))
    }

    /// Returns the patch for an island that hangs on to the hole's rim by a vertex. The two loops are then one.
    fn round_touching_island(&self) -> Option<Patch> {
        if self.first.kind != RimKind::Outline && self.second.kind != RimKind::Outline {
            return None;
        }
        let [first, second] = self.holes();
        let index_in_second: FxHashMap<_, usize> = second
            .points
            .iter()
            .map(|&point| position_key(point))
            .zip(0..)
            .collect();
        let shared = |(index, &point): (usize, &DVec3)| {
            Some([index, *index_in_second.get(&position_key(point))?])
        };
        let [in_first, in_second] = first.points.iter().enumerate().find_map(shared)?;
        let sides = [
            &first.sides[..in_first],
            &second.sides[in_second..],
            &second.sides[..in_second],
            &first.sides[in_first..],
        ];
        let mut patch = lids::clear_patch(&Hole::new(sides.concat(), first.number), self.shape)?;
        patch.loops.push(second.number);
        Some(patch)
    }

    /// Returns whether a bore seems to lead from one hole to the other.
    fn may_be_ends_of_passage(&self) -> bool {
        let opens_into = |rim: &Rim, other: &Hole| {
            let hole = rim.hole;
            if other.corner_count <= 3 || other.normal().dot(hole.normal()) > -SMOOTH_COSINE {
                return false;
            }
            let distance = hole.local(other.centre()).z;
            let short_of_other =
                hole.centre() + hole.normal() * (distance - other.depth().copysign(distance));
            let is_way_clear = || is_in_sight(hole.centre(), short_of_other, self.shape);
            if rim.kind == RimKind::Mouth {
                return (hole.encircles(other) || other.encircles(hole)) && is_way_clear();
            }
            // A bore that ends amid a jagged hole came up through one of its missing faces.
            let is_amid = other.bounds.grown(other.rounding()).contains(&hole.bounds);
            if hole.is_funnel() && is_amid && !other.is_flat() && other.encircles(hole) {
                return true;
            }
            // The rim of a flat end is left out, since a lost floor and a lost end are as likely as a bore.
            let is_flat_end = other.is_flat() && other.flare() > MIN_FLARE;
            rim.may_be_end_of_bore()
                && !is_flat_end
                && encloses(
                    sides(&hole.outline_of(other)),
                    hole.local(hole.centre()).xy(),
                )
                && is_way_clear()
        };
        opens_into(self.first, self.second.hole) || opens_into(self.second, self.first.hole)
    }
}

/// The range of a band's width.
struct Widths {
    least: f64,
    greatest: f64,
}
