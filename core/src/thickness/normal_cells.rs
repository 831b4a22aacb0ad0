//! Sets of directions as bits, by which a search skips the branches that face the wrong way.
//!
//! A direction is projected onto a cube, each of whose six faces has three by three *cells*. A set of cells is a `u64`
//! with a bit for each. A cell's number is `9 * face + 3 * row + column`, and the faces go +X, −X, +Y, −Y, +Z, −Z.

use glam::DVec3;
use std::sync::LazyLock;

const CELL_COUNT: usize = 54;
pub const ALL_CELLS: u64 = u64::MAX;
pub const NO_CELLS: u64 = 0;
/// The middle row and column of a face extend this far each way, on a cube from −1 to 1. It is about tan 15°, so each
/// row spans about 30°.
const MIDDLE_HALF_WIDTH: f64 = 0.27;

/// For each cell, the cells that may hold a normal opposite to one in it, within 30° and a margin for rounding.
pub static OPPOSITE_CELLS: LazyLock<[u64; CELL_COUNT]> = LazyLock::new(|| cells_facing_back(30.1));
/// For each cell, the cells that may hold a normal that is 90° or more from one in it, with a margin for rounding.
pub static AVERTED_CELLS: LazyLock<[u64; CELL_COUNT]> = LazyLock::new(|| cells_facing_back(90.1));

/// Returns the cell that a direction of any length falls in.
#[inline]
pub fn direction_cell(normal: DVec3) -> usize {
    // This runs for every triangle, so it computes with comparisons in place of branching on them.
    let [x, y, z] = normal.to_array();
    let size = normal.abs();
    let longest_axis =
        usize::from(size.y > size.x).max(2 * usize::from(size.z > size.x.max(size.y)));
    let cyclic = [x, y, z, x, y];
    let face = 2 * longest_axis + usize::from(cyclic[longest_axis] < 0.0);
    let limit = MIDDLE_HALF_WIDTH * cyclic[longest_axis].abs();
    let third_of = |value: f64| usize::from(value > -limit) + usize::from(value > limit);
    9 * face + 3 * third_of(cyclic[longest_axis + 1]) + third_of(cyclic[longest_axis + 2])
}

/// Returns the cells that may hold a normal opposite to one in any of `cells`.
#[inline]
pub fn cells_opposite_to(mut cells: u64) -> u64 {
    let mut opposite = NO_CELLS;
    while cells != NO_CELLS {
        opposite |= OPPOSITE_CELLS[cells.trailing_zeros() as usize];
        // This clears the lowest bit.
        cells &= cells - 1;
    }
    opposite
}

/// Returns for each cell the cells that may hold a direction within `degrees` of the reverse of one in it.
fn cells_facing_back(degrees: f64) -> [u64; CELL_COUNT] {
    let cones: [Cone; CELL_COUNT] = std::array::from_fn(Cone::around_cell);
    cones.map(|cone| {
        let mut cells = NO_CELLS;
        for (cell, other) in cones.iter().enumerate() {
            let max_angle = cone.half_angle + other.half_angle + degrees.to_radians();
            if cone.axis.angle_between(-other.axis) <= max_angle {
                cells |= 1 << cell;
            }
        }
        cells
    })
}

/// The directions within some angle of an axis.
#[derive(Clone, Copy)]
struct Cone {
    axis: DVec3,
    half_angle: f64,
}

impl Cone {
    fn around_cell(cell: usize) -> Self {
        let face = cell / 9;
        let row = cell / 3 % 3;
        let column = cell % 3;
        let corners = [(0, 0), (0, 1), (1, 0), (1, 1)]
            .map(|(down, across)| grid_direction(face, row + down, column + across));
        let axis = corners.iter().sum::<DVec3>().normalize();
        let angles = corners.iter().map(|corner| corner.angle_between(axis));
        Self {
            axis,
            half_angle: angles.fold(0.0, f64::max),
        }
    }
}

/// Returns the unit direction to where two grid lines of a face cross. The lines are numbered from 0 to 3.
fn grid_direction(face: usize, row_line: usize, column_line: usize) -> DVec3 {
    const LINES: [f64; 4] = [-1.0, -MIDDLE_HALF_WIDTH, MIDDLE_HALF_WIDTH, 1.0];
    let sign = if face.is_multiple_of(2) { 1.0 } else { -1.0 };
    let mut point = [sign, LINES[row_line], LINES[column_line]];
    point.rotate_right(face / 2);
    DVec3::from(point).normalize()
}
