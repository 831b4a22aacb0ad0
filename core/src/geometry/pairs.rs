//! Finding which of many flat boxes overlap, by a uniform grid.
//!
//! Each box is listed in every cell that it covers, and only the boxes of one cell are compared.
//! The time is quadratic in the number of boxes that share a cell.

use super::Bounds;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

/// Calls `each` once for every two boxes that overlap in X and Y, with the lower index first.
pub fn overlapping_pairs(boxes: &[Bounds], mut each: impl FnMut(usize, usize)) {
    let Some(grid) = Grid::over(boxes) else {
        return;
    };
    let (ends, entries) = grid.boxes_by_cell(boxes);
    let mut partners = Vec::new();
    let mut start = 0;
    for end in ends {
        let in_cell = &entries[start as usize..end as usize];
        start = end;
        if in_cell.len() > partners.len() {
            partners.resize(in_cell.len(), 0);
        }
        for (slot, first) in in_cell.iter().enumerate() {
            // Every box is written and only the partners are counted, which saves a branch that is hard to predict.
            let mut count = 0;
            for second in &in_cell[slot + 1..] {
                partners[count] = second.index;
                count += usize::from(first.begins_to_overlap(second));
            }
            for &second in &partners[..count] {
                each(first.index as usize, second as usize);
            }
        }
    }
}

/// A box as one cell lists it.
#[derive(Clone, Copy, Default)]
struct Entry {
    min: DVec2,
    max: DVec2,
    index: u32,
    /// A bit for each axis along which the box begins in this cell.
    beginnings: u32,
}

impl Entry {
    /// A pair of boxes shares several cells, and counts in the one where its overlap begins.
    #[inline]
    fn begins_to_overlap(&self, other: &Self) -> bool {
        let overlaps = self.min.cmple(other.max) & other.min.cmple(self.max);
        overlaps.x & overlaps.y & (self.beginnings | other.beginnings == 0b11)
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
    fn for_each_cell(&self, [low, high]: [UVec2; 2], mut each: impl FnMut(UVec2)) {
        for y in low.y..high.y + 1 {
            for x in low.x..high.x + 1 {
                each(UVec2::new(x, y));
            }
        }
    }

    /// Lists the boxes of each cell in turn, by a counting sort. Returns where each cell's boxes end, and that list.
    fn boxes_by_cell(&self, boxes: &[Bounds]) -> (Vec<u32>, Vec<Entry>) {
        let covered: Vec<[UVec2; 2]> = boxes
            .iter()
            .map(|bounds| self.cells_under(bounds))
            .collect();
        let mut next_slot = vec![0; self.size.x as usize * self.size.y as usize];
        for &cells in &covered {
            self.for_each_cell(cells, |cell| next_slot[self.index_of(cell)] += 1);
        }
        let mut total = 0_u32;
        for slot in &mut next_slot {
            let count = std::mem::replace(slot, total);
            total += count;
        }
        let mut entries = vec![Entry::default(); total as usize];
        for (index, (bounds, cells)) in (0..).zip(boxes.iter().zip(covered)) {
            self.for_each_cell(cells, |cell| {
                let slot = &mut next_slot[self.index_of(cell)];
                entries[*slot as usize] = Entry {
                    min: bounds.min.xy(),
                    max: bounds.max.xy(),
                    index,
                    beginnings: cell.cmpeq(cells[0]).bitmask(),
                };
                *slot += 1;
            });
        }
        (next_slot, entries)
    }
}
