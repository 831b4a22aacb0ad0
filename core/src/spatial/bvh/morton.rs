//! Dividing items along a Morton curve through their centres, as a linear BVH does.
//!
//! The items are sorted by their Morton codes, and a group is divided at the highest bit in which
//! its codes differ. A group that lies in one cell is sorted again on a grid over only that group,
//! so a far speck does not spoil the tree.

use super::build::{Built, Divisible, ItemSource, Subtree};
use crate::base::CHUNK_LEN;
use crate::geometry::Bounds;
use glam::DVec3;
use rayon::prelude::*;

/// The number of the grid's last cell along an axis. Each axis has ten bits of a Morton code.
const MAX_CELL: u32 = 1023;

/// An item's 30-bit Morton code in the high half, and its number in the low half.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Keyed(u64);

impl Keyed {
    fn code(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// Moves each of the low ten bits to three times its position, which leaves room for two more axes.
fn spread_bits(value: u32) -> u32 {
    let value = (value | value << 16) & 0x0300_00ff;
    let value = (value | value << 8) & 0x0300_f00f;
    let value = (value | value << 4) & 0x030c_30c3;
    (value | value << 2) & 0x0924_9249
}

/// Gives the entries their codes on a grid over their centres, and sorts them by those.
fn sort_along_curve(entries: &mut [Keyed], centre: impl Fn(u32) -> DVec3 + Sync) {
    let bounds_of_run = |run: &[Keyed]| run.iter().map(|entry| centre(entry.id())).collect();
    let bounds = entries
        .par_chunks(CHUNK_LEN)
        .map(bounds_of_run)
        .reduce(Bounds::default, Bounds::union);
    let cells_per_unit = f64::from(MAX_CELL) / bounds.size().max_element();
    entries
        .par_iter_mut()
        .with_min_len(CHUNK_LEN)
        .for_each(|entry| {
            let [x, y, z] = ((centre(entry.id()) - bounds.min) * cells_per_unit)
                .as_uvec3()
                .to_array()
                .map(|cell| spread_bits(cell & MAX_CELL));
            *entry = Keyed(u64::from(x | y << 1 | z << 2) << 32 | u64::from(entry.id()));
        });
    entries.par_sort_unstable();
}

impl Divisible for Keyed {
    #[inline]
    fn id(&self) -> u32 {
        self.0 as u32
    }

    fn divide(entries: &mut [Self], source: &impl ItemSource, _depth: usize) -> Option<usize> {
        let difference = |entries: &[Self]| entries[0].code() ^ entries[entries.len() - 1].code();
        if difference(entries) == 0 {
            // They are all in one cell, or have no codes yet, so they get a grid that fits them.
            sort_along_curve(entries, |id| source.bounds(id).centre());
        }
        let bit = 1 << difference(entries).checked_ilog2()?;
        Some(entries.partition_point(|entry| entry.code() & bit == 0))
    }
}

/// Builds the subtree over the items `ids`, whose slots begin at zero.
pub(super) fn build(source: &impl ItemSource, ids: &[u32]) -> Built {
    Subtree::over(ids.iter().map(|&id| Keyed(id.into())).collect(), source, 0)
}

/// Returns the numbers below `count`, ordered so that neighbours in the list are near each other.
pub(crate) fn morton_order(count: usize, centre: impl Fn(u32) -> DVec3 + Sync) -> Vec<u32> {
    let mut entries: Vec<_> = (0..count as u64).map(Keyed).collect();
    sort_along_curve(&mut entries, centre);
    entries.iter().map(Keyed::id).collect()
}
