//! Edges along hyperbolas and parabolas, as where a cone chamfers a nut. The decoder lacks these
//! curves, so it is shown an ellipse or a circle with the same numbers, and they are sampled here.

use super::entities::EntityRef;
use super::schema;
use glam::DVec3;
use rustc_hash::FxHashSet;
use stepmesh::internals::{Curve, Edge, P3};
use stepmesh::p21::Exchange;

/// An edge's curve is followed this far through curves that wrap another, such as trimmed ones.
const MAX_WRAPPERS: usize = 4;
/// A stretch of a curve is halved at most this many times, so an edge has at most 16,384 segments.
const MAX_HALVINGS: u32 = 14;

/// Renames each hyperbola an ellipse and each parabola a circle. Returns the edges along them.
pub(super) fn disguise(file: &mut Exchange) -> FxHashSet<u64> {
    let mut curves = FxHashSet::default();
    for (&id, entity) in &mut file.entities {
        let name = &mut entity.records[0].name;
        *name = match name.as_str() {
            "HYPERBOLA" => "ELLIPSE".into(),
            "PARABOLA" => "CIRCLE".into(),
            _ => continue,
        };
        curves.insert(id);
    }
    let mut edges = FxHashSet::default();
    if curves.is_empty() {
        return edges;
    }
    for (&id, entity) in &file.entities {
        if entity.records[0].name == "EDGE_CURVE" && is_along(EntityRef::new(file, id), &curves) {
            edges.insert(id);
        }
    }
    edges
}

fn is_along(edge: EntityRef, curves: &FxHashSet<u64>) -> bool {
    let outermost = edge.reference(schema::EDGE_GEOMETRY);
    std::iter::successors(outermost, |curve| curve.reference(schema::BASIS_CURVE))
        .take(MAX_WRAPPERS)
        .any(|curve| curves.contains(&curve.id))
}

/// Samples an edge along a disguised curve, by halving each stretch until its chord is near enough. In its own frame, a
/// hyperbola's or a parabola's x is a function of y, so the samples are chosen by y.
pub(super) fn polyline(edge: &Edge, tolerance_mm: f64) -> Option<Vec<P3>> {
    let (frame, x_at): (_, &dyn Fn(f64) -> f64) = match &edge.curve {
        Curve::Ellipse { frame, a, b } => (frame, &|y| *a * (y / *b).hypot(1.0)),
        Curve::Circle { frame, r: focal } => (frame, &|y| y * y / (4.0 * *focal)),
        _ => return None,
    };
    let [origin, x_axis, y_axis] = [frame.origin, frame.x, frame.y].map(DVec3::from);
    let point = |y: f64| origin + x_axis * x_at(y) + y_axis * y;
    let [mut from, to] = [edge.start, edge.end].map(|end| y_axis.dot(DVec3::from(end) - origin));
    let mut points = vec![edge.start];
    // This stack holds the ends of the stretches ahead, each with how often it was halved.
    let mut targets = vec![(to, 0)];
    while let Some((to, halvings)) = targets.pop() {
        let middle = from.midpoint(to);
        let sag = point(middle).distance(point(from).midpoint(point(to)));
        // Half of the tolerance is left for the faces.
        if halvings < MAX_HALVINGS && sag > tolerance_mm / 2.0 {
            targets.extend([(to, halvings + 1), (middle, halvings + 1)]);
        } else {
            points.push(if targets.is_empty() {
                edge.end
            } else {
                point(to).into()
            });
            from = to;
        }
    }
    Some(points)
}
