//! Conventions for indices into flat arrays.

use rustc_hash::FxHashMap;
use std::hash::Hash;

/// Stands for "no index".
pub const NONE: u32 = u32::MAX;

/// Parallel work is cut into chunks of this length whatever the thread count, so sums come out the same.
pub const CHUNK_LEN: usize = 16_384;

/// Items grouped by equal keys. Classes are numbered in order of first appearance.
pub struct Classes {
    pub of_item: Vec<usize>,
    /// The first item of each class.
    pub firsts: Vec<usize>,
}

impl Classes {
    pub fn by_key<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Self {
        let mut known = FxHashMap::default();
        let mut firsts = Vec::new();
        let class = |(item, key)| {
            *known.entry(key).or_insert_with(|| {
                firsts.push(item);
                firsts.len() - 1
            })
        };
        let of_item = keys.enumerate().map(class).collect();
        Self { of_item, firsts }
    }
}
