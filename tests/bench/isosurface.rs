//! The surface where a field is zero, by marching tetrahedra, which always gives a closed manifold.

use meshloupe_core::glam::{DVec3, UVec3};
use meshloupe_core::mesh::Mesh;

/// Each of a cell's six tetrahedra runs from its first corner to its last, along the axes in one of these orders.
const AXIS_ORDERS: [[usize; 3]; 6] = [
    [0, 1, 2],
    [0, 2, 1],
    [1, 0, 2],
    [1, 2, 0],
    [2, 0, 1],
    [2, 1, 0],
];

#[derive(Clone, Copy)]
struct Sample {
    point: DVec3,
    value: f64,
}

/// Returns the surface of all that is negative within a cube of this many cells. Its triangles share no vertices.
pub fn isosurface(cells: u32, cell_mm: f64, field: impl Fn(DVec3) -> f64) -> Mesh {
    let sample_at = |node: UVec3| {
        let point = node.as_dvec3() * cell_mm;
        let is_on_border = node.min_element() == 0 || node.max_element() == cells;
        let value = if is_on_border { 1.0 } else { field(point) };
        Sample { point, value }
    };
    let mut points = Vec::new();
    for cell in 0..cells.pow(3) {
        for axes in AXIS_ORDERS {
            let mut node = UVec3::new(cell % cells, cell / cells % cells, cell / cells / cells);
            let mut corners = vec![sample_at(node)];
            for axis in axes {
                node[axis] += 1;
                corners.push(sample_at(node));
            }
            points.extend(triangles_through(corners).into_flattened());
        }
    }
    let firsts = (0..points.len() as u32).step_by(3);
    Mesh::new(
        points,
        firsts.map(|first| [first, first + 1, first + 2]).collect(),
    )
}

fn triangles_through(tetrahedron: Vec<Sample>) -> Vec<[DVec3; 3]> {
    let (inside, outside): (Vec<_>, Vec<_>) = tetrahedron
        .into_iter()
        .partition(|corner| corner.value < 0.0);
    let crossing = |from: Sample, to: Sample| {
        // Keeping clear of the nodes avoids triangles with no area.
        let fraction = (from.value / (from.value - to.value)).clamp(0.05, 0.95);
        from.point.lerp(to.point, fraction)
    };
    let mut triangles = match (&inside[..], &outside[..]) {
        (&[a], &[b, c, d]) => vec![[b, c, d].map(|other| crossing(a, other))],
        (&[a, b, c], &[d]) => vec![[a, b, c].map(|other| crossing(other, d))],
        (&[a, b], &[c, d]) => vec![
            [crossing(a, c), crossing(a, d), crossing(b, d)],
            [crossing(a, c), crossing(b, d), crossing(b, c)],
        ],
        _ => Vec::new(),
    };
    for triangle in &mut triangles {
        let [a, b, c] = *triangle;
        if (b - a).cross(c - a).dot(a - inside[0].point) < 0.0 {
            triangle.swap(1, 2);
        }
    }
    triangles
}
