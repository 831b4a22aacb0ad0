//! AP242 may store triangles beside an exact body, for viewers. They are dropped only if they repeat one.

use super::assembly::Occurrence;
use super::entities::{EntityRef, number};
use super::items::{BodyKind, body_kind};
use crate::geometry::Bounds;
use glam::DVec3;
use rustc_hash::FxHashSet;
use stepmesh::p21::Value;

/// How far a copy's bounds may be from its solid's on each axis, as a share of the solid's size there.
/// A circle that is cut into eight segments falls short by 4% of its diameter on a side.
const BOUNDS_SLACK: f64 = 0.05;

/// The ids of the tessellations that name the exact body, or the shell of one, that they were made from.
pub(super) fn linked_copies(bodies: &[EntityRef]) -> FxHashSet<u64> {
    let (tessellations, others): (Vec<EntityRef>, Vec<EntityRef>) = bodies
        .iter()
        .partition(|&&body| body_kind(body) == Some(BodyKind::Tessellation));
    let shells = others
        .iter()
        .flat_map(|body| body.reference(1).into_iter().chain(body.references(1)));
    let exact: FxHashSet<u64> = shells
        .chain(others.iter().copied())
        .map(|entity| entity.id)
        .collect();
    let is_linked = |copy: &EntityRef| {
        copy.reference(2)
            .is_some_and(|link| exact.contains(&link.id))
    };
    tessellations
        .into_iter()
        .filter(is_linked)
        .map(|copy| copy.id)
        .collect()
}

/// Whether a tessellation fills the same box as one of the solids of its part, or as all of them together.
pub(super) fn repeats_solid(tessellation: &Occurrence, solid_bounds: &[Bounds]) -> bool {
    let own = bounds_mm(tessellation);
    let together: Bounds = solid_bounds.iter().copied().collect();
    solid_bounds.iter().copied().chain([together]).any(|solid| {
        let distance = (own.min - solid.min).abs().max((own.max - solid.max).abs());
        distance.cmple(solid.size() * BOUNDS_SLACK).all()
    })
}

fn bounds_mm(tessellation: &Occurrence) -> Bounds {
    let body = tessellation.body.entity;
    // A face names its points where a solid or a shell lists its faces.
    let faces = body.references(1).chain([body]);
    let mut seen = FxHashSet::default();
    let point_lists = faces
        .filter_map(|face| face.reference(1))
        .filter(|list| seen.insert(list.id));
    let points = point_lists.flat_map(|list| list.list(2)).filter_map(point);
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
