//! Finding which of many flat boxes overlap, by a uniform grid.
//!
//! Each box is listed in every cell that it covers, and only the boxes of one cell are compared.
//! The time is quadratic in the number of boxes that share a cell.

use super::Bounds;
use glam::{DVec3, UVec2, Vec3Swizzles};

/// Calls `each` once for every two boxes that overlap in X and Y, with the lower index first.
pub fn overlapping_pairs(boxes: &[Bounds], mut each: impl FnMut(usize, usize)) {
    let Some(grid) = Grid::over(boxes) else {
        return;
    };
    let covered: Vec<[UVec2; 2]> = boxes
        .iter()
        .map(|bounds| grid.cells_under(bounds))
        .collect();
    let (ends, entries) = grid.boxes_by_cell(&covered);
    let mut start = 0;
    for (cell, end) in ends.into_iter().enumerate() {
        let in_cell = &entries[start..end];
        start = end;
        for (slot, &first) in in_cell.iter().enumerate() {
            let first = first as usize;
            for second in in_cell[slot + 1..].iter().map(|&second| second as usize) {
                let (a, b) = (&boxes[first], &boxes[second]);
                // A pair shares several cells, and counts in the one where its overlap begins.
                if grid.index_of(covered[first][0].max(covered[second][0])) == cell
                    && (a.min.xy().cmple(b.max.xy()) & b.min.xy().cmple(a.max.xy())).all()
                {
                    each(first, second);
                }
            }
        }
    }
}

struct Grid {
    origin: DVec3,
    cells_per_mm: f64,
    /// The number of cells along each side.
    size: UVec2,
}

impl Grid {
    /// Returns a grid whose cells are the size of the mean box, unless that would make too many.
    fn over(boxes: &[Bounds]) -> Option<Self> {
        let all: Bounds = boxes.iter().copied().collect();
        if boxes.len() < 2 || all.is_empty() {
            return None;
        }
        let count = boxes.len() as f64;
        let total_size: f64 = boxes.iter().map(|bounds| bounds.size().max_element()).sum();
        // This keeps the grid to about four cells for each box.
        let max_cells = 2.0 * count.sqrt();
        let cell_size = (total_size / count)
            .max(all.size().max_element() / max_cells)
            .max(f64::MIN_POSITIVE);
        Some(Self {
            origin: all.min,
            cells_per_mm: cell_size.recip(),
            size: (all.size().xy() / cell_size)
                .as_uvec2()
                .min(UVec2::splat(max_cells as u32))
                + 1,
        })
    }

    /// Returns the first and the last cell that a box covers. For an empty box, the last comes before the first.
    #[inline]
    fn cells_under(&self, bounds: &Bounds) -> [UVec2; 2] {
        if bounds.is_empty() {
            return [UVec2::ONE, UVec2::ZERO];
        }
        [bounds.min, bounds.max].map(|point| {
            ((point - self.origin).xy() * self.cells_per_mm)
                .as_uvec2()
                .min(self.size - 1)
        })
    }

    #[inline]
    fn index_of(&self, cell: UVec2) -> usize {
        cell.y as usize * self.size.x as usize + cell.x as usize
    }

    #[inline]
    fn for_each_cell(&self, [low, high]: [UVec2; 2], mut each: impl FnMut(usize)) {
        for y in low.y..high.y + 1 {
            for x in low.x..high.x + 1 {
                each(self.index_of(UVec2::new(x, y)));
            }
        }
    }

    /// Lists the boxes of each cell in turn, by a counting sort. Returns where each cell's boxes end, and that list.
    fn boxes_by_cell(&self, covered: &[[UVec2; 2]]) -> (Vec<usize>, Vec<u32>) {
        let mut next_slot = vec![0; self.size.x as usize * self.size.y as usize];
        for &cells in covered {
            self.for_each_cell(cells, |cell| next_slot[cell] += 1);
        }
        let mut total = 0;
        for slot in &mut next_slot {
            let count = std::mem::replace(slot, total);
            total += count;
        }
        let mut entries = vec![0; total];
        for (index, &cells) in (0..).zip(covered) {
            self.for_each_cell(cells, |cell| {
                entries[next_slot[cell]] = index;
                next_slot[cell] += 1;
            });
        }
        (next_slot, entries)
    }
}
