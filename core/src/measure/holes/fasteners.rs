//! The metric screws that a hole may be meant for, and the slots that their nuts are pushed into.

use super::wall::{Wall, WallEnd};
use crate::measure::surface::Surface;
use crate::model::SurfacePoint;
use glam::DVec3;
use std::f64::consts::TAU;
use std::ops::RangeInclusive;

/// A diameter that misses a range by less than this, in mm, is only rounded.
const ROUNDING_MM: f64 = 0.02;
/// A nut's slot is at most this much wider than the nut, in mm, and at most this many screw diameters high.
const MAX_PLAY_MM: f64 = 0.8;
const MAX_SLOT_DIAMETERS: f64 = 2.0;
/// A slot is felt for this far beyond the end of a bore, in mm, with this many rays.
const PROBE_MM: f64 = 0.5;
const PROBE_RAYS: u32 = 12;
/// Faces are parallel, or run along the axis, within this sine.
const PARALLEL_SINE: f64 = 0.02;

struct Screw {
    name: &'static str,
    diameter_mm: f64,
    /// From ISO 273's fine hole to its medium one.
    clearance_mm: RangeInclusive<f64>,
    /// The nut's width across its flats. ISO 4032 and DIN 934 differ from M10 on.
    nut_mm: RangeInclusive<f64>,
}

const fn screw(
    name: &'static str,
    diameter_mm: f64,
    clearance_mm: RangeInclusive<f64>,
    nut_mm: RangeInclusive<f64>,
) -> Screw {
    Screw {
        name,
        diameter_mm,
        clearance_mm,
        nut_mm,
    }
}

static SCREWS: [Screw; 9] = [
    screw("M2", 2.0, 2.2..=2.4, 4.0..=4.0),
    screw("M2.5", 2.5, 2.7..=2.9, 5.0..=5.0),
    screw("M3", 3.0, 3.2..=3.4, 5.5..=5.5),
    screw("M4", 4.0, 4.3..=4.5, 7.0..=7.0),
    screw("M5", 5.0, 5.3..=5.5, 8.0..=8.0),
    screw("M6", 6.0, 6.4..=6.6, 10.0..=10.0),
    screw("M8", 8.0, 8.4..=9.0, 13.0..=13.0),
    screw("M10", 10.0, 10.5..=11.0, 16.0..=17.0),
    screw("M12", 12.0, 13.0..=13.5, 18.0..=19.0),
];

fn is_within(mm: f64, range: &RangeInclusive<f64>, play_mm: f64) -> bool {
    (range.start() - ROUNDING_MM..=range.end() + play_mm + ROUNDING_MM).contains(&mm)
}

/// Returns the screw that a hole of this diameter is the standard clearance for.
pub fn cleared_by(diameter_mm: f64) -> Option<&'static str> {
    let screw = SCREWS
        .iter()
        .find(|screw| is_within(diameter_mm, &screw.clearance_mm, 0.0))?;
    Some(screw.name)
}

/// Returns the screw whose nut fits between flats that are this far apart. It prefers the larger nut.
pub fn nut_between(flats_mm: f64) -> Option<&'static str> {
    let screw = SCREWS
        .iter()
        .rfind(|screw| is_within(flats_mm, &screw.nut_mm, MAX_PLAY_MM))?;
    Some(screw.name)
}

/// Returns the nut's slot that a bore runs into at one end, as the hexagon that would be as wide. Such a slot is open
/// at one side, so it is no ring.
pub fn nut_slot_beyond(surface: &Surface, bore: &Wall, end: usize) -> Option<Wall> {
    let WallEnd {
        centre,
        radius,
        is_closed,
    } = bore.ends[end];
    let screw = SCREWS
        .iter()
        .rfind(|screw| screw.diameter_mm <= 2.0 * radius + ROUNDING_MM)?;
    if is_closed || bore.is_cone() {
        return None;
    }
    let outward = if end == 0 { -bore.axis } else { bore.axis };
    let origin = centre + outward * PROBE_MM;
    let (u, v) = outward.any_orthonormal_pair();
    let reach = screw.nut_mm.end() + MAX_PLAY_MM;
    let sides: Vec<SurfacePoint> = (0..PROBE_RAYS)
        .map(|ray| (TAU * f64::from(ray) / f64::from(PROBE_RAYS)).sin_cos())
        .filter_map(|(sin, cos)| {
            surface.first_hit(bore.triangles[0], origin, (u * cos + v * sin) * reach)
        })
        .filter(|side| side.normal.dot(outward).abs() < PARALLEL_SINE)
        .collect();
    let (flats, flats_mm) = flats_for(screw, &sides, origin)?;
    let has_back = sides
        .iter()
        .any(|side| side.normal.cross(flats[0].normal).length() > PARALLEL_SINE);
    let triangles: Vec<_> = flats
        .iter()
        .flat_map(|flat| surface.facet(flat.triangle).triangles)
        .collect();
    let depth = (surface.extremes(&triangles, outward)[1] - centre).dot(outward);
    if !has_back || depth > MAX_SLOT_DIAMETERS * screw.diameter_mm {
        return None;
    }
    let end_at = |centre: DVec3, is_closed: bool| WallEnd {
        centre,
        radius: flats_mm / 3.0_f64.sqrt(),
        is_closed,
    };
    let has_floor = surface
        .first_hit(bore.triangles[0], origin, outward * depth)
        .is_some();
    Some(Wall {
        axis: outward,
        ends: [
            end_at(centre, true),
            end_at(centre + outward * depth, has_floor),
        ],
        is_hexagon: true,
        triangles,
    })
}

/// Returns two of the sides that would hold the screw's nut at a point, and how far apart they are.
fn flats_for(
    screw: &Screw,
    sides: &[SurfacePoint],
    middle: DVec3,
) -> Option<([SurfacePoint; 2], f64)> {
    let distance = |side: &SurfacePoint| side.normal.dot(middle - side.point);
    let is_flat =
        |side: &&SurfacePoint| is_within(2.0 * distance(side), &screw.nut_mm, MAX_PLAY_MM);
    let flats = || sides.iter().filter(is_flat);
    flats().find_map(|first| {
        let second =
            flats().find(|other| (other.normal + first.normal).length() < PARALLEL_SINE)?;
        Some(([*first, *second], distance(first) + distance(second)))
    })
}
