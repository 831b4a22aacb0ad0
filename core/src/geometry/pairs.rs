//! Which of many flat boxes overlap, by a uniform grid.

use super::Bounds;
use glam::{DVec3, Vec3Swizzles};

/// Cells along the grid's longer side, at most.
const MAX_CELLS: f64 = 256.0;

/// Calls `each` once for every two boxes that overlap in X and Y, with the lower index first.
pub fn overlapping_pairs(boxes: &[Bounds], mut each: impl FnMut(usize, usize)) {
    let all: Bounds = boxes.iter().copied().collect();
    let mean_size = boxes
        .iter()
        .map(|bounds| bounds.size().max_element())
        .sum::<f64>()
        / boxes.len() as f64;
    let finest = all.size().max_element() / MAX_CELLS.min(2.0 * (boxes.len() as f64).sqrt());
    let cell_size = mean_size.max(finest).max(f64::MIN_POSITIVE);
    let cell_of = |point: DVec3| ((point - all.min).xy() / cell_size).as_uvec2();
    let key = |cell: glam::UVec2| cell.y << 16 | cell.x;
    let mut entries: Vec<u64> = Vec::with_capacity(3 * boxes.len());
    for (index, bounds) in boxes
        .iter()
        .enumerate()
        .filter(|(_, bounds)| !bounds.is_empty())
    {
        let (low, high) = (cell_of(bounds.min), cell_of(bounds.max));
        for y in low.y..=high.y {
            entries.extend(
                (low.x..=high.x).map(|x| u64::from(key(glam::uvec2(x, y))) << 32 | index as u64),
            );
        }
    }
    entries.sort_unstable();
    for cell in entries.chunk_by(|a, b| a >> 32 == b >> 32) {
        for (slot, &entry) in cell.iter().enumerate() {
            let first = entry as u32 as usize;
            for second in cell[slot + 1..].iter().map(|&entry| entry as u32 as usize) {
                let shared = boxes[first].intersection(boxes[second]);
                // A pair shares several cells, and counts in the one where its overlap begins.
                if shared.min.xy().cmple(shared.max.xy()).all()
                    && key(cell_of(shared.min)) == (entry >> 32) as u32
                {
                    each(first, second);
                }
            }
        }
    }
}
