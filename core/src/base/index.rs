//! Conventions for indices into flat arrays.

use rustc_hash::FxHashMap;
use std::hash::Hash;

/// The index that stands for "no index".
pub const NONE: u32 = u32::MAX;

/// The number of items in a chunk of parallel work. It does not depend on the thread count, so neither does the
/// rounding of a sum.
pub const CHUNK_LEN: usize = 16_384;

/// Items grouped by equal keys. Classes are numbered in order of first appearance.
pub struct Classes {
    /// The class of each item.
    pub of_item: Vec<usize>,
    /// The first item of each class.
    pub firsts: Vec<usize>,
}

impl Classes {
    /// Groups the items, which are given as one key each.
    pub fn by_key<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Self {
        let mut known = FxHashMap::default();
        let mut of_item = Vec::with_capacity(keys.size_hint().0);
        let mut firsts = Vec::new();
        for (item, key) in keys.enumerate() {
            let class = *known.entry(key).or_insert(firsts.len());
            if class == firsts.len() {
                firsts.push(item);
            }
            of_item.push(class);
        }
        Self { of_item, firsts }
    }
}
