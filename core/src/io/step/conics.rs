//! Edges along hyperbolas and parabolas, as where a cone chamfers a nut. The decoder lacks these curves, so
//! it is shown an ellipse or a circle with the same numbers, and they are sampled here.

use glam::DVec3;
use rustc_hash::FxHashSet;
use stepmesh::internals::{Curve, Edge, P3};
use stepmesh::p21::{Exchange, Value};

/// Of curves that wrap another, such as a trimmed one.
const MAX_WRAPPERS: usize = 4;
const MAX_HALVINGS: u32 = 14;

/// Returns the edges that run along one.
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
    let named_by = |id: u64, parameter: usize| match file.entities.get(&id)?.records[0]
        .params
        .get(parameter)?
    {
        Value::Ref(named) => Some(*named),
        _ => None,
    };
    let is_on_one = |&edge: &u64| {
        std::iter::successors(named_by(edge, 3), |&curve| named_by(curve, 1))
            .take(MAX_WRAPPERS)
            .any(|curve| curves.contains(&curve))
    };
    let edges = file
        .entities
        .iter()
        .filter(|(_, entity)| !curves.is_empty() && entity.records[0].name == "EDGE_CURVE");
    edges.map(|(&id, _)| id).filter(is_on_one).collect()
}

/// Both curves are a function of the distance along their frame's y.
pub(super) fn polyline(edge: &Edge, tolerance_mm: f64) -> Option<Vec<P3>> {
    let (frame, x_at): (_, &dyn Fn(f64) -> f64) = match &edge.curve {
        Curve::Ellipse { frame, a, b } => (frame, &|y| *a * (y / *b).hypot(1.0)),
        Curve::Circle { frame, r: focal } => (frame, &|y| y * y / (4.0 * *focal)),
        _ => return None,
    };
    let [origin, x_axis, y_axis] = [frame.origin, frame.x, frame.y].map(DVec3::from);
    let point = |y: f64| origin + x_axis * x_at(y) + y_axis * y;
    let [mut from, to] = [edge.start, edge.end].map(|end| y_axis.dot(DVec3::from(end) - origin));
    let (mut points, mut targets) = (vec![edge.start], vec![(to, 0)]);
    while let Some((to, halvings)) = targets.pop() {
        let middle = from.midpoint(to);
        // Half of the tolerance is left for the faces.
        if halvings < MAX_HALVINGS
            && point(middle).distance(point(from).midpoint(point(to))) > tolerance_mm / 2.0
        {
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
