//! Searches for a way to lay a plate's content on the bed, as seen from above.
//!
//! The content moves as one, and the cheap tests come first:
//!
//! 1. Its bounding box is tried at the four quarter turns.
//! 2. Its convex hull is tried against the bed's rectangle, flush with each of its sides and at
//!    even steps of angle. On a plain rectangular bed that is the answer.
//! 3. At some of the turns that fit, the hull is pushed into each corner of the bed's outline (the
//!    corners of its inner-fit polygon), and tested against the excluded areas.
//! 4. At the quarter turns, the triangles themselves are tested against the excluded areas.
//!
//! Each step tries a fixed number of poses. A pose that is found is real, but a fit that needs a
//! pose between those tried is missed. The bed's outline is taken as convex.

use super::SLACK_MM;
use crate::check::{ON_BED_MM, Printer};
use crate::geometry::{Bounds, ConvexOutline, Triangle, clip, triangle};
use crate::model::Model;
use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use std::f64::consts::{FRAC_PI_2, PI, TAU};

/// This many turns over 180° are tried, which puts them a hundredth of a degree apart.
const TURNS: usize = 18_000;
/// Of the turns that fit the bed's rectangle, at most this many are tried against its outline and
/// excluded areas.
const MAX_SHAPED_TURNS: usize = 720;
/// A line between the hull and an excluded area is sought in this many directions.
const SEPARATING_AXES: usize = 64;
const QUARTER_TURNS: [f64; 4] = [0.0, FRAC_PI_2, PI, PI + FRAC_PI_2];

pub(super) struct Bed<'a> {
    /// The size in mm of the rectangle round the bed.
    pub size: DVec2,
    outline: ConvexOutline,
    /// The areas that must stay free, each as its low and high corner.
    excluded: &'a [[DVec2; 2]],
    /// Whether the bed is a rectangle with no excluded area.
    is_plain: bool,
}

/// Why a plate's content does not fit the bed.
pub(super) enum Misfit {
    TooWide,
    OverExcludedArea,
}

/// A way to lay a plate's content on the bed: it is turned about the origin by `angle` radians, and then moved by
/// `shift`.
#[derive(Clone, Copy)]
struct Pose {
    angle: f64,
    shift: DVec2,
}

impl<'a> Bed<'a> {
    pub fn of(printer: &'a Printer, size: DVec2) -> Self {
        let is_shaped = printer.bed_outline_mm.len() > 2;
        let corners = if is_shaped {
            printer.bed_outline_mm.clone()
        } else {
            box_corners([DVec2::ZERO, size]).to_vec()
        };
        let excluded = &printer.excluded_areas_mm;
        Self {
            size,
            outline: ConvexOutline::around(corners),
            excluded,
            is_plain: !is_shaped && excluded.is_empty(),
        }
    }

    /// Returns why the placements `members`, which `bounds` encloses, do not fit, or `None` if
    /// they do.
    pub fn misfit(&self, model: &Model, members: &[usize], bounds: Bounds) -> Option<Misfit> {
        if self.fits_box(bounds) {
            return None;
        }
        let footprints = members
            .par_iter()
            .flat_map_iter(|&index| footprint(model, index));
        let hull = ConvexOutline::around(footprints.collect());
        let turns = self.turns_within_rectangle(&hull);
        if self.is_plain && !turns.is_empty() {
            return None;
        }

        let some_turns = turns
            .iter()
            .step_by(turns.len() / MAX_SHAPED_TURNS + 1)
            .flat_map(|&angle| [angle, angle + PI]);
        let mut poses = QUARTER_TURNS
            .into_iter()
            .chain(some_turns)
            .flat_map(|angle| self.corner_poses(&hull, angle))
            .peekable();
        if poses.peek().is_none() {
            return Some(Misfit::TooWide);
        }
        if poses.any(|pose| self.is_clear(&hull, pose)) {
            return None;
        }

        // An excluded area may lie in a notch of the part, or between parts.
        log::debug!("the hull meets an excluded area in every pose, so the triangles are tried");
        for angle in QUARTER_TURNS {
            for pose in self.corner_poses(&hull, angle) {
                let is_in_the_way = |&index: &usize| self.is_over_excluded_area(model, index, pose);
                if !members.par_iter().any(is_in_the_way) {
                    return None;
                }
            }
        }
        Some(Misfit::OverExcludedArea)
    }

    /// Returns whether a box fits at one of the quarter turns.
    fn fits_box(&self, bounds: Bounds) -> bool {
        let hull = ConvexOutline::around(box_corners([bounds.min.xy(), bounds.max.xy()]).to_vec());
        QUARTER_TURNS.iter().any(|&angle| {
            let mut poses = self
                .corner_poses(&hull, angle)
                .chain(self.poses_between_areas(&hull, angle));
            poses.any(|pose| self.is_clear(&hull, pose))
        })
    }

    /// Returns the turns at which the hull is no larger than the rectangle round the bed.
    fn turns_within_rectangle(&self, hull: &ConvexOutline) -> Vec<f64> {
        // A tight fit is usually flush with a side; the even steps find the diagonal ones.
        let flush = hull
            .side_angles()
            .flat_map(|side| [-side, FRAC_PI_2 - side]);
        let even_steps = (0..TURNS).map(|step| PI * step as f64 / TURNS as f64);
        let size_at = |angle: f64| DVec2::new(hull.width(-angle), hull.width(FRAC_PI_2 - angle));
        flush
            .chain(even_steps)
            .filter(|&angle| size_at(angle).cmple(self.size + SLACK_MM).all())
            .collect()
    }

    /// Returns the extreme ways to put a turned hull within the outline. They are the corners of
    /// its inner-fit polygon, which is the set of all shifts that keep it inside.
    fn corner_poses(&self, hull: &ConvexOutline, angle: f64) -> impl Iterator<Item = Pose> + use<> {
        let extent = |direction: f64| hull.support(direction - angle);
        let low = DVec2::new(extent(PI), extent(-FRAC_PI_2)) - SLACK_MM;
        let high = self.size - DVec2::new(extent(0.0), extent(FRAC_PI_2)) + SLACK_MM;
        let mut shifts: Vec<DVec3> = Vec::new();
        if low.cmple(high).all() {
            shifts.extend(box_corners([low, high]).map(|corner| corner.extend(0.0)));
        }
        for [from, to] in self.outline.sides() {
            let outward = outward_normal(from, to);
            let room = outward.dot(from) - extent(outward.to_angle()) + SLACK_MM / 2.0;
            clip(&mut shifts, |shift| room - outward.dot(shift.xy()));
        }
        shifts.into_iter().map(move |shift| Pose {
            angle,
            shift: shift.xy(),
        })
    }

    /// Returns the ways to put a turned hull with its box against a side of the bed or of an excluded area, both in X
    /// and in Y. These poses find room for a box even where excluded areas take every corner of the bed.
    fn poses_between_areas(&self, hull: &ConvexOutline, angle: f64) -> impl Iterator<Item = Pose> {
        let columns = self.stops(0, hull.support(PI - angle));
        let rows = self.stops(1, hull.support(-FRAC_PI_2 - angle));
        let shifts = (0..columns.len() * rows.len())
            .map(move |at| DVec2::new(columns[at / rows.len()], rows[at % rows.len()]));
        shifts
            .map(move |shift| Pose { angle, shift })
            .filter(move |&pose| self.is_within_outline(hull, pose))
    }

    /// Returns the shifts along `axis` that put a hull against the bed's low side, or against the
    /// high side of an excluded area. The hull extends `behind` mm below the origin on that axis.
    fn stops(&self, axis: usize, behind: f64) -> Vec<f64> {
        let sides = self
            .excluded
            .iter()
            .map(|[_, high]| high[axis])
            .chain([0.0]);
        let mut stops: Vec<f64> = sides.map(|side| side + behind).collect();
        stops.sort_by(f64::total_cmp);
        stops.dedup();
        stops
    }

    fn is_within_outline(&self, hull: &ConvexOutline, pose: Pose) -> bool {
        self.outline.sides().all(|[from, to]| {
            let outward = outward_normal(from, to);
            let extent = hull.support(outward.to_angle() - pose.angle);
            outward.dot(pose.shift) + extent <= outward.dot(from) + SLACK_MM
        })
    }

    /// Returns whether the hull is clear of every excluded area.
    fn is_clear(&self, hull: &ConvexOutline, pose: Pose) -> bool {
        self.excluded
            .iter()
            .all(|&area| is_separated(hull, pose, area))
    }

    /// Returns whether a triangle of the placement `index` lies over an excluded area.
    fn is_over_excluded_area(&self, model: &Model, index: usize, pose: Pose) -> bool {
        let placement = &model.placements[index];
        let mesh = &model.shape(index).mesh;
        let bed_from_world = DAffine3::from_rotation_translation(
            DQuat::from_rotation_z(pose.angle),
            pose.shift.extend(-placement.bed_mm),
        );
        let bed_from_mesh = bed_from_world * placement.transform;
        let to_bed = |point: DVec3| bed_from_mesh.transform_point3(point);
        let bounds = placement.bounds.transformed(&bed_from_world);
        self.excluded.iter().any(|&[low, high]| {
            let column = Bounds {
                min: (low + SLACK_MM).extend(-ON_BED_MM),
                max: (high - SLACK_MM).extend(f64::MAX),
            };
            let triangles = mesh.triangles.par_iter();
            bounds.overlaps(&column)
                && triangles
                    .any(|&corners| enters_column(mesh.points_of(corners).map(to_bed), &column))
        })
    }
}

/// Returns whether some line has the hull on one side and the rectangle `area` on the other.
fn is_separated(hull: &ConvexOutline, pose: Pose, area: [DVec2; 2]) -> bool {
    (0..SEPARATING_AXES).any(|step| {
        let heading = TAU * step as f64 / SEPARATING_AXES as f64;
        let axis = DVec2::from_angle(heading);
        let extent = hull.support(heading - pose.angle) + axis.dot(pose.shift);
        box_corners(area)
            .iter()
            .all(|corner| axis.dot(*corner) >= extent - SLACK_MM)
    })
}

/// Returns whether some of a triangle is within the upright `column`, as seen from above.
fn enters_column(face: Triangle, column: &Bounds) -> bool {
    if !Bounds::of_triangle(face).overlaps(column) {
        return false;
    }
    let mut outline = face.to_vec();
    for axis in 0..2 {
        clip(&mut outline, |point| point[axis] - column.min[axis]);
        clip(&mut outline, |point| column.max[axis] - point[axis]);
    }
    !outline.is_empty()
}

/// Returns the unit normal that points out of a counter-clockwise outline at one of its sides.
fn outward_normal(from: DVec2, to: DVec2) -> DVec2 {
    -(to - from).perp().normalize_or_zero()
}

fn box_corners([low, high]: [DVec2; 2]) -> [DVec2; 4] {
    [low, low.with_x(high.x), high, high.with_x(low.x)]
}

/// Returns the convex hull, from above, of what a placement has above its bed.
fn footprint(model: &Model, index: usize) -> Vec<DVec2> {
    let placement = &model.placements[index];
    let mesh = &model.shape(index).mesh;
    let height = |point: DVec3| point.z - placement.bed_mm + ON_BED_MM;
    let mut points = Vec::new();
    for (&position, is_used) in mesh.positions.iter().zip(mesh.used_vertices()) {
        if is_used {
            points.push(placement.to_world(position));
        }
    }
    if height(placement.bounds.min) < 0.0 {
        // What is sunk into the bed is replaced by the line where the bed cuts the surface.
        points.retain(|&point| height(point) >= 0.0);
        for id in mesh.triangle_ids() {
            let face = mesh.points(id).map(|corner| placement.to_world(corner));
            if let Some(cut) = triangle::level_segment(face, face.map(height)) {
                points.extend(cut);
            }
        }
    }
    ConvexOutline::around(points.iter().map(|point| point.xy()).collect()).corners
}
