//! Sets of directions as 54 bits, by which a search skips the branches that face the wrong way.

use glam::DVec3;
use std::sync::LazyLock;

/// Normals fall in one of 54 cells, three by three on each face of a cube.
#[inline]
pub fn direction_cell(normal: DVec3) -> usize {
    let ([x, y, z], size) = (normal.to_array(), normal.abs());
    let axis = usize::from(size.y > size.x).max(2 * usize::from(size.z > size.x.max(size.y)));
    let turned = [x, y, z, x, y];
    let edge = 0.27 * turned[axis].abs();
    let band = |other: f64| usize::from(other > -edge) + usize::from(other > edge);
    (2 * axis + usize::from(turned[axis] < 0.0)) * 9
        + band(turned[axis + 1]) * 3
        + band(turned[axis + 2])
}

/// For each cell, those that may hold a normal opposite to one of its own, within 30°.
pub static OPPOSITE_CELLS: LazyLock<[u64; 54]> = LazyLock::new(|| cells_facing_back(30.1));
/// And those that may hold one that leans away from it at all.
pub static AVERTED_CELLS: LazyLock<[u64; 54]> = LazyLock::new(|| cells_facing_back(90.1));

fn cells_facing_back(degrees: f64) -> [u64; 54] {
    const EDGES: [f64; 4] = [-1.0, -0.27, 0.27, 1.0];
    let cap = |cell: usize| {
        let corner = |u: usize, v: usize| {
            let mut corner = [
                if (cell / 9).is_multiple_of(2) {
                    1.0
                } else {
                    -1.0
                },
                EDGES[cell / 3 % 3 + u],
                EDGES[cell % 3 + v],
            ];
            corner.rotate_right(cell / 18);
            DVec3::from(corner).normalize()
        };
        let corners = [corner(0, 0), corner(0, 1), corner(1, 0), corner(1, 1)];
        let middle = corners.iter().sum::<DVec3>().normalize();
        (
            middle,
            corners
                .map(|corner| corner.angle_between(middle))
                .into_iter()
                .fold(0.0, f64::max),
        )
    };
    let caps: [_; 54] = std::array::from_fn(cap);
    caps.map(|(middle, spread)| {
        let may_oppose = |other: &usize| {
            middle.angle_between(-caps[*other].0) <= spread + caps[*other].1 + degrees.to_radians()
        };
        (0..54)
            .filter(may_oppose)
            .fold(0, |cells, other| cells | 1 << other)
    })
}
