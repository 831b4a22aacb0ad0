//! Finding which of many flat boxes overlap, by a uniform grid.
//!
//! Each box is listed in every cell that it covers, and only the boxes of one cell are compared.
//! The time is quadratic in the number of boxes that share a cell.

use super::Bounds;
use glam::{DVec3, UVec2, Vec3Swizzles};

/// The maximum number of cells along the grid's longer side.
const MAX_CELLS: f64 = 256.0;

/// Calls `each` once for every two boxes that overlap in X and Y, with the lower index first.
pub fn overlapping_pairs(boxes: &[Bounds], mut each: impl FnMut(usize, usize)) {
    let grid = Grid::over(boxes);
    let entries = grid.sorted_entries(boxes);
    for in_cell in entries.chunk_by(|a, b| a.cell_key() == b.cell_key()) {
        for (slot, entry) in in_cell.iter().enumerate() {
            let first = entry.box_index();
            for second in in_cell[slot + 1..].iter().map(Entry::box_index) {
                let shared = boxes[first].intersection(boxes[second]);
                // A pair shares several cells, and counts in the one where its overlap begins.
                if shared.min.xy().cmple(shared.max.xy()).all()
                    && cell_key(grid.cell_of(shared.min)) == entry.cell_key()
                {
                    each(first, second);
                }
            }
        }
    }
}

struct Grid {
    origin: DVec3,
    cell_size: f64,
}

impl Grid {
    /// Returns a grid whose cells are the size of the mean box, unless that would make too many.
    fn over(boxes: &[Bounds]) -> Self {
        let all: Bounds = boxes.iter().copied().collect();
        let count = boxes.len() as f64;
        let total_size: f64 = boxes.iter().map(|bounds| bounds.size().max_element()).sum();
        // This keeps the grid to about four cells for each box.
        let min_cell_size = all.size().max_element() / MAX_CELLS.min(2.0 * count.sqrt());
        Self {
            origin: all.min,
            cell_size: (total_size / count)
                .max(min_cell_size)
                .max(f64::MIN_POSITIVE),
        }
    }

    #[inline]
    fn cell_of(&self, point: DVec3) -> UVec2 {
        ((point - self.origin).xy() / self.cell_size).as_uvec2()
    }

    /// Returns an entry for each cell that each box covers, sorted by cell and then by box.
    fn sorted_entries(&self, boxes: &[Bounds]) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(3 * boxes.len());
        for (index, bounds) in boxes.iter().enumerate() {
            if bounds.is_empty() {
                continue;
            }
            let (low, high) = (self.cell_of(bounds.min), self.cell_of(bounds.max));
            for y in low.y..=high.y {
                entries.extend((low.x..=high.x).map(|x| Entry::new(UVec2::new(x, y), index)));
            }
        }
        entries.sort_unstable();
        entries
    }
}

#[inline]
fn cell_key(cell: UVec2) -> u32 {
    cell.y << 16 | cell.x
}

/// A cell's key in the high half and a box's index in the low half, so that entries sort as one
/// number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u64);

impl Entry {
    #[inline]
    fn new(cell: UVec2, box_index: usize) -> Self {
        Self(u64::from(cell_key(cell)) << 32 | box_index as u64)
    }

    #[inline]
    fn cell_key(&self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    fn box_index(&self) -> usize {
        self.0 as u32 as usize
    }
}
