//! Dividing items along a Morton curve through their centres.

use super::build::{Divisible, ItemSource, Subtree};
use crate::base::CHUNK_LEN;
use crate::geometry::Bounds;
use glam::DVec3;
use rayon::prelude::*;

/// A 30-bit place on the curve above an item's number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Keyed(u64);

impl Keyed {
    fn key(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

fn spread_bits(value: u32) -> u32 {
    let value = (value | value << 16) & 0x0300_00ff;
    let value = (value | value << 8) & 0x0300_f00f;
    let value = (value | value << 4) & 0x030c_30c3;
    (value | value << 2) & 0x0924_9249
}

fn sort_along_curve(entries: &mut [Keyed], centre: impl Fn(u32) -> DVec3 + Sync) {
    let of_run = |run: &[Keyed]| run.iter().map(|entry| centre(entry.id())).collect();
    let bounds = entries
        .par_chunks(CHUNK_LEN)
        .map(of_run)
        .reduce(Bounds::default, Bounds::union);
    let cells_per_unit = 1023.0 / bounds.size().max_element();
    entries
        .par_iter_mut()
        .with_min_len(CHUNK_LEN)
        .for_each(|entry| {
            let [x, y, z] = ((centre(entry.id()) - bounds.min) * cells_per_unit)
                .as_uvec3()
                .to_array()
                .map(|cell| spread_bits(cell & 1023));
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
        let difference = |entries: &[Self]| entries[0].key() ^ entries[entries.len() - 1].key();
        if difference(entries) == 0 {
            // All in one cell, so they get a finer curve of their own.
            sort_along_curve(entries, |id| source.bounds(id).centre());
        }
        let bit = 1 << difference(entries).checked_ilog2()?;
        Some(entries.partition_point(|entry| entry.key() & bit == 0))
    }
}

pub(super) fn build(source: &impl ItemSource, ids: &[u32]) -> (Option<Subtree>, Vec<u32>) {
    Subtree::over(ids.iter().map(|&id| Keyed(id.into())).collect(), source, 0)
}

/// The numbers below `count`, ordered so that neighbours in the list are near each other.
pub(crate) fn morton_order(count: usize, centre: impl Fn(u32) -> DVec3 + Sync) -> Vec<u32> {
    let mut entries: Vec<_> = (0..count as u64).map(Keyed).collect();
    sort_along_curve(&mut entries, centre);
    entries.iter().map(Keyed::id).collect()
}
