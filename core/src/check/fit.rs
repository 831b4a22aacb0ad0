//! Whether each plate fits the printer, by size: anywhere on the bed, at some turn about Z.

use super::{
    Check, CheckContext, Finding, Group, Kind, MeshDefect, ON_BED_MM, Outcome, Printer, Setting,
    Totals,
};
use crate::base::readable;
use crate::geometry::{Bounds, ConvexOutline, clip, triangle};
use crate::model::{Model, Placement};
use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use std::f64::consts::{FRAC_PI_2, PI, TAU};

pub(super) const CHECK: Check = Check {
    group: Group::Fit,
    kinds: &[Kind::TooLarge],
    settings: &[Setting::Bed],
    run,
};

/// A part drawn at the bed's size fits, whatever rounding did to it.
const SLACK_MM: f64 = 1e-3;
/// Turns are tried a hundredth of a degree apart.
const TURNS: usize = 18_000;
/// Of the turns that fit the bed's box, how many are tried against its outline and excluded areas.
const MAX_SHAPED_TURNS: usize = 720;
/// Directions in which a line is sought between the hull and an excluded area.
const SEPARATING_AXES: usize = 64;
const QUARTER_TURNS: [f64; 4] = [0.0, FRAC_PI_2, PI, PI + FRAC_PI_2];

fn run(&CheckContext { model, printer, .. }: &CheckContext, _: &mut Totals) -> Outcome {
    let Some(volume) = printer.build_volume_mm else {
        return Outcome::skipped("no build volume is set");
    };
    let bed = Bed::of(printer, volume.xy());
    let misfit = |mut members: Vec<usize>| {
        members.retain(|&index| {
            model.placements[index].bounds.max.z > model.placements[index].bed_mm - ON_BED_MM
        });
        let on_bed = |&index: &usize| {
            let Placement {
                bounds: Bounds { min, max },
                bed_mm,
                ..
            } = model.placements[index];
            Bounds {
                min: min.with_z(0.0),
                max: max.with_z(max.z - bed_mm),
            }
        };
        let bounds: Bounds = members.iter().map(on_bed).collect();
        let largest = *members
            .iter()
            .max_by_key(|&&index| model.placements[index].bounds.diagonal().to_bits())?;
        let problem = if bounds.size().z > volume.z + SLACK_MM {
            format!("{} too tall", readable::length(bounds.size().z - volume.z))
        } else {
            bed.problem_with(model, &members, bounds)?
        };
        let plates = &model.scene.plates;
        let plate = model
            .plate_of(largest)
            .filter(|_| plates.len() > 1)
            .map(|plate| format!("{}: ", plates[plate]));
        let detail = format!(
            "{}{}, {problem}",
            plate.unwrap_or_default(),
            readable::size(bounds.size())
        );
        Some((
            largest,
            MeshDefect::of_bounds(model.shape(largest).bounds(), 1).with_detail(detail),
        ))
    };

    Outcome::found([Finding::of_single_defects(
        model,
        Kind::TooLarge,
        model.plates().into_iter().filter_map(misfit),
    )])
}

struct Bed<'a> {
    size: DVec2,
    /// Taken as convex.
    outline: ConvexOutline,
    excluded: &'a [[DVec2; 2]],
    is_plain: bool,
}

/// A plate's content is turned about the origin, then moved.
#[derive(Clone, Copy)]
struct BedPosition {
    angle: f64,
    shift: DVec2,
}

impl<'a> Bed<'a> {
    fn of(printer: &'a Printer, size: DVec2) -> Self {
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

    fn problem_with(&self, model: &Model, members: &[usize], bounds: Bounds) -> Option<String> {
        let fits_at = |hull: &ConvexOutline, angle: f64| {
            self.poses(hull, angle)
                .chain(self.poses_between_areas(hull, angle))
                .any(|pose| self.is_clear(hull, pose))
        };
        let in_its_box =
            ConvexOutline::around(box_corners([bounds.min.xy(), bounds.max.xy()]).to_vec());
        if QUARTER_TURNS
            .iter()
            .any(|&angle| fits_at(&in_its_box, angle))
        {
            return None;
        }
        let hull = ConvexOutline::around(
            members
                .par_iter()
                .flat_map_iter(|&index| footprint(model, index))
                .collect(),
        );
        // A tight fit is usually flush with a side; the even steps find the diagonal ones.
        let flush = hull
            .side_angles()
            .flat_map(|side| [-side, FRAC_PI_2 - side]);
        let fits_the_box = |&angle: &f64| {
            DVec2::new(hull.width(-angle), hull.width(FRAC_PI_2 - angle))
                .cmple(self.size + SLACK_MM)
                .all()
        };
        let turns: Vec<f64> = flush
            .chain((0..TURNS).map(|step| PI * step as f64 / TURNS as f64))
            .filter(fits_the_box)
            .collect();
        if self.is_plain && !turns.is_empty() {
            return None;
        }
        let some_turns = turns
            .iter()
            .step_by(turns.len() / MAX_SHAPED_TURNS + 1)
            .flat_map(|&angle| [angle, angle + PI]);
        let mut on_the_bed = QUARTER_TURNS
            .into_iter()
            .chain(some_turns)
            .flat_map(|angle| self.poses(&hull, angle))
            .peekable();
        let [width, depth] = self
            .size
            .to_array()
            .map(|side| readable::significant(side, 4));
        if on_the_bed.peek().is_none() {
            return Some(format!("too wide for a {width} × {depth} mm bed"));
        }
        // An excluded area may lie in a notch of the part, or between parts.
        let mut square_poses = QUARTER_TURNS
            .into_iter()
            .flat_map(|angle| self.poses(&hull, angle));
        let fits = on_the_bed.any(|pose| self.is_clear(&hull, pose))
            || square_poses.any(|pose| {
                !members
                    .par_iter()
                    .any(|&index| self.is_covered_by(model, index, pose))
            });
        (!fits).then(|| format!("cannot avoid the excluded area of a {width} × {depth} mm bed"))
    }

    /// The extreme ways to put a turned hull within the outline: the corners of its inner-fit polygon.
    fn poses(&self, hull: &ConvexOutline, angle: f64) -> impl Iterator<Item = BedPosition> + use<> {
        let reach = |direction: f64| hull.support(direction - angle);
        let low = DVec2::new(reach(PI), reach(-FRAC_PI_2)) - SLACK_MM;
        let high = self.size - DVec2::new(reach(0.0), reach(FRAC_PI_2)) + SLACK_MM;
        let mut shifts: Vec<DVec3> = Vec::new();
        if low.cmple(high).all() {
            shifts.extend(box_corners([low, high]).map(|corner| corner.extend(0.0)));
        }
        for [from, to] in self.outline.sides() {
            let outward = -(to - from).perp().normalize_or_zero();
            let room = outward.dot(from) - reach(outward.to_angle()) + SLACK_MM / 2.0;
            clip(&mut shifts, |shift| room - outward.dot(shift.xy()));
        }
        shifts.into_iter().map(move |shift| BedPosition {
            angle,
            shift: shift.xy(),
        })
    }

    /// The ways to put a turned hull with its box against a side of the bed or of an excluded area, in X and in Y.
    /// Where every corner of the bed is taken, a part that fits does so in one of these.
    fn poses_between_areas(
        &self,
        hull: &ConvexOutline,
        angle: f64,
    ) -> impl Iterator<Item = BedPosition> {
        let reach = move |direction: f64| hull.support(direction - angle);
        let behind = DVec2::new(reach(PI), reach(-FRAC_PI_2));
        let stops = |axis: usize| {
            let edges = self
                .excluded
                .iter()
                .map(|[_, high]| high[axis])
                .chain([0.0]);
            let mut stops: Vec<f64> = edges.map(|edge| edge + behind[axis]).collect();
            stops.sort_by(f64::total_cmp);
            stops.dedup();
            stops
        };
        let (columns, rows) = (stops(0), stops(1));
        let shifts = (0..columns.len() * rows.len())
            .map(move |at| DVec2::new(columns[at / rows.len()], rows[at % rows.len()]));
        let is_on_bed = move |shift: &DVec2| {
            self.outline.sides().all(|[from, to]| {
                let outward = -(to - from).perp().normalize_or_zero();
                outward.dot(*shift) + reach(outward.to_angle()) <= outward.dot(from) + SLACK_MM
            })
        };
        shifts
            .filter(is_on_bed)
            .map(move |shift| BedPosition { angle, shift })
    }

    /// Whether a line separates the hull from each excluded area.
    fn is_clear(&self, hull: &ConvexOutline, BedPosition { angle, shift }: BedPosition) -> bool {
        self.excluded.iter().all(|&area| {
            (0..SEPARATING_AXES)
                .map(|step| TAU * step as f64 / SEPARATING_AXES as f64)
                .any(|heading| {
                    let axis = DVec2::from_angle(heading);
                    let reach = hull.support(heading - angle) + axis.dot(shift);
                    box_corners(area)
                        .iter()
                        .all(|corner| axis.dot(*corner) >= reach - SLACK_MM)
                })
        })
    }

    /// Whether a triangle of the placement reaches over an excluded area.
    fn is_covered_by(
        &self,
        model: &Model,
        index: usize,
        BedPosition { angle, shift }: BedPosition,
    ) -> bool {
        let (placement, mesh) = (&model.placements[index], &model.shape(index).mesh);
        let bed_from_world = DAffine3::from_rotation_translation(
            DQuat::from_rotation_z(angle),
            shift.extend(-placement.bed_mm),
        );
        let bed_from_mesh = bed_from_world * placement.transform;
        self.excluded.iter().any(|&[low, high]| {
            let column = Bounds {
                min: (low + SLACK_MM).extend(-ON_BED_MM),
                max: (high - SLACK_MM).extend(f64::MAX),
            };
            let reaches_in = |&corners: &[u32; 3]| {
                let corners = mesh
                    .points_of(corners)
                    .map(|corner| bed_from_mesh.transform_point3(corner));
                Bounds::of_triangle(corners).overlaps(&column) && {
                    let mut outline = corners.to_vec();
                    for axis in 0..2 {
                        clip(&mut outline, |point| point[axis] - column.min[axis]);
                        clip(&mut outline, |point| column.max[axis] - point[axis]);
                    }
                    !outline.is_empty()
                }
            };
            placement
                .bounds
                .transformed(&bed_from_world)
                .overlaps(&column)
                && mesh.triangles.par_iter().any(reaches_in)
        })
    }
}

fn box_corners([low, high]: [DVec2; 2]) -> [DVec2; 4] {
    [low, low.with_x(high.x), high, high.with_x(low.x)]
}

/// The convex hull, from above, of what a placement has above its bed.
fn footprint(model: &Model, index: usize) -> Vec<DVec2> {
    let (placement, mesh) = (&model.placements[index], &model.shape(index).mesh);
    let height = |point: DVec3| point.z - placement.bed_mm + ON_BED_MM;
    let used = mesh
        .positions
        .iter()
        .zip(mesh.used_vertices())
        .filter(|(_, used)| *used);
    let mut points: Vec<DVec3> = used
        .map(|(&position, _)| placement.to_world(position))
        .collect();
    if height(placement.bounds.min) < 0.0 {
        points.retain(|&point| height(point) >= 0.0);
        let placed = mesh
            .triangle_ids()
            .map(|id| mesh.points(id).map(|corner| placement.to_world(corner)));
        points.extend(
            placed
                .filter_map(|corners| triangle::level_segment(corners, corners.map(height)))
                .flatten(),
        );
    }
    ConvexOutline::around(points.iter().map(|point| point.xy()).collect()).corners
}
