//! Whether each plate fits the build volume, by size, at some turn about Z.

use super::{Finding, Kind, Spot};
use crate::geometry::turn;
use crate::{Bounds, Model, amount};
use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use std::f64::consts::{FRAC_PI_2, PI};

/// A part drawn at the bed's size fits, whatever rounding did to it.
const SLACK_MM: f64 = 1e-3;

pub(super) fn check(model: &Model, volume: DVec3) -> Option<Finding> {
    let plate_of = |index: usize| model.scene.objects[model.object_of(index)].plate;
    let room = volume + SLACK_MM;
    let misfit = |members: &Vec<usize>| {
        let size = members.iter().map(|&index| model.placements[index].bounds).collect::<Bounds>().size();
        let outline = || hull(members.par_iter().flat_map_iter(|&index| footprint(model, index)).collect());
        let problem = match size {
            _ if size.z > room.z => format!("{} too tall", amount::length(size.z - volume.z)),
            _ if size.cmple(room).all() || fits_turned(&outline(), room.xy()) => return None,
            _ => format!(
                "too wide for a {} × {} mm bed",
                amount::significant(volume.x, 4),
                amount::significant(volume.y, 4)
            ),
        };
        let width = |&&index: &&usize| model.placements[index].bounds.diagonal().to_bits();
        let largest = *members.iter().max_by_key(width)?;
        let plate =
            plate_of(largest).map(|plate| format!("{}: ", model.scene.plates[plate])).unwrap_or_default();
        Some((
            largest,
            Spot::of_bounds(model.shape(largest).bounds(), 1)
                .with_detail(format!("{plate}{}, {problem}", amount::size(size))),
        ))
    };
    Finding::of_single_spots(model, Kind::TooLarge, model.plates().iter().filter_map(misfit))
}

fn footprint(model: &Model, index: usize) -> Vec<DVec2> {
    let mesh = &model.shape(index).mesh;
    let used = mesh.positions.iter().zip(mesh.used_vertices()).filter(|(_, used)| *used);
    hull(used.map(|(&position, _)| model.placements[index].place(position).xy()).collect())
}

/// The convex hull, counter-clockwise from the leftmost point.
fn hull(mut points: Vec<DVec2>) -> Vec<DVec2> {
    points.par_sort_unstable_by(|a, b| (a.x + 0.0).total_cmp(&(b.x + 0.0)).then(a.y.total_cmp(&b.y)));
    let half = |points: &mut dyn Iterator<Item = &DVec2>| {
        let mut chain: Vec<DVec2> = Vec::new();
        for &point in points {
            while chain.last_chunk().is_some_and(|&[a, b]| turn(a, b, point) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}

fn fits_turned(hull: &[DVec2], bed: DVec2) -> bool {
    const STEPS: usize = 18_000;
    if hull.is_empty() {
        return true;
    }
    // Sides turn steadily left, so the farthest corner in a direction is a binary search away.
    let mut headings: Vec<(f64, DVec2)> = (0..hull.len())
        .map(|side| ((hull[(side + 1) % hull.len()] - hull[side]).to_angle(), hull[side]))
        .collect();
    headings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let farthest = |angle: f64| {
        let heading = (angle + FRAC_PI_2 + PI).rem_euclid(2.0 * PI) - PI;
        headings[headings.partition_point(|side| side.0 < heading) % headings.len()]
            .1
            .dot(DVec2::from_angle(angle))
    };
    let width = |angle: f64| farthest(angle) + farthest(angle + PI);
    // A tight fit is usually flush with a side; the even steps find the diagonal ones.
    let flush = headings.iter().flat_map(|side| [side.0, side.0 + FRAC_PI_2]);
    flush
        .chain((0..STEPS).map(|step| PI * step as f64 / STEPS as f64))
        .any(|angle| width(angle) <= bed.x && width(angle + FRAC_PI_2) <= bed.y)
}
