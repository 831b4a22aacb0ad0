//! AP242 may store triangles beside an exact body, for viewers. They are dropped only if they
//! repeat one.

use super::assembly::Occurrence;
use super::entities::{EntityRef, number};
use super::items::{BodyKind, body_kind};
use super::schema;
use crate::geometry::Bounds;
use glam::DVec3;
use rustc_hash::FxHashSet;
use stepmesh::p21::Value;

/// How far a copy's bounds may be from its solid's on each axis, as a fraction of the solid's size
/// there. A circle that is cut into eight segments falls short by 4% of its diameter on a side.
const BOUNDS_SLACK_FRACTION: f64 = 0.05;

/// Returns the ids of the tessellations that name the exact body, or the shell of one, that they
/// were made from.
pub(super) fn linked_copies(bodies: &[EntityRef]) -> FxHashSet<u64> {
    let (tessellations, others): (Vec<EntityRef>, Vec<EntityRef>) = bodies
        .iter()
        .partition(|&&body| body_kind(body) == Some(BodyKind::Tessellation));
    let shells = others.iter().flat_map(|body| {
        body.reference(schema::SHELLS)
            .into_iter()
            .chain(body.references(schema::SHELLS))
    });
    let exact: FxHashSet<u64> = shells
        .chain(others.iter().copied())
        .map(|entity| entity.id)
        .collect();
    let mut copies = FxHashSet::default();
    for copy in tessellations {
        if copy
            .reference(schema::EXACT_ORIGINAL)
            .is_some_and(|link| exact.contains(&link.id))
        {
            copies.insert(copy.id);
        }
    }
    copies
}

/// Returns whether a tessellation fills the same box as one of the solids of its part, or as all of
/// them together.
pub(super) fn repeats_solid(tessellation: &Occurrence, solid_bounds: &[Bounds]) -> bool {
    let copy = bounds_mm(tessellation);
    let together: Bounds = solid_bounds.iter().copied().collect();
    solid_bounds.iter().copied().chain([together]).any(|solid| {
        let distance = (copy.min - solid.min)
            .abs()
            .max((copy.max - solid.max).abs());
        distance.cmple(solid.size() * BOUNDS_SLACK_FRACTION).all()
    })
}

fn bounds_mm(tessellation: &Occurrence) -> Bounds {
    let body = tessellation.body.entity;
    // A face names its points where a solid or a shell lists its faces.
    let faces = body.references(schema::FACES).chain([body]);
    let mut seen = FxHashSet::default();
    let point_lists = faces
        .filter_map(|face| face.reference(schema::POINT_LIST))
        .filter(|list| seen.insert(list.id));
    let points = point_lists
        .flat_map(|list| list.list(schema::POINTS))
        .filter_map(point);
    points
        .map(|point| point * tessellation.body.units.length_mm)
        .collect()
}

fn point(value: &Value) -> Option<DVec3> {
    let Value::List(numbers) = value else {
        return None;
    };
    let [x, y, z] = &numbers[..] else { return None };
    Some(DVec3::new(number(x)?, number(y)?, number(z)?))
}
