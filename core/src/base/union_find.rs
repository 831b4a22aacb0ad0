//! Union-find over consecutive numbers.

use super::NONE;

/// A partition of the numbers below some count. The root of each set is its lowest member.
pub(crate) struct DisjointSets {
    /// Each item's parent, which is never higher than the item.
    parent: Vec<u32>,
}

impl DisjointSets {
    /// Puts each number below `count` in a set by itself.
    pub fn new(count: usize) -> Self {
        Self {
            parent: (0..count as u32).collect(),
        }
    }

    /// Makes one partition of several, in which the items of each are numbered after those of the one before. `count`
    /// is their total number of items.
    pub fn concatenated(partitions: impl Iterator<Item = Self>, count: usize) -> Self {
        let mut parent = Vec::with_capacity(count);
        for partition in partitions {
            let offset = parent.len() as u32;
            parent.extend(partition.parent.iter().map(|item| item + offset));
        }
        Self { parent }
    }

    /// Returns the lowest member of the item's set, and halves the path to it.
    #[inline]
    pub fn find(&mut self, mut item: u32) -> u32 {
        loop {
            let parent = self.parent[item as usize];
            let grandparent = self.parent[parent as usize];
            if parent == grandparent {
                return parent;
            }
            self.parent[item as usize] = grandparent;
            item = grandparent;
        }
    }

    /// Unites the sets of two items.
    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        let root = self.find(b);
        self.join_to_root(a, root);
    }

    /// Unites two sets, where `root` is known to be the lowest member of its set. Returns the
    /// lowest member of both.
    #[inline]
    pub fn join_to_root(&mut self, item: u32, root: u32) -> u32 {
        let other = self.find(item);
        self.parent[root.max(other) as usize] = root.min(other);
        root.min(other)
    }

    /// Unites the sets of all these items.
    #[inline]
    pub fn join_all<const N: usize>(&mut self, items: &[u32; N]) {
        let roots = items.map(|item| self.find(item));
        let lowest = roots.into_iter().fold(NONE, u32::min);
        for root in roots {
            self.parent[root as usize] = lowest;
        }
    }

    /// Numbers the sets in the order of their lowest members. Returns each item's set, and each
    /// set's lowest member. The items that `skip` names must be alone in their sets, and get
    /// [`NONE`].
    pub fn into_labels(self, skip: impl Fn(usize) -> bool) -> (Vec<u32>, Vec<u32>) {
        // The parents are overwritten with labels. A parent comes before its children, so its entry is already a label
        // when a child reads it.
        let mut labels = self.parent;
        let mut lowest = Vec::new();
        for item in 0..labels.len() {
            let parent = labels[item] as usize;
            labels[item] = if parent != item {
                labels[parent]
            } else if skip(item) {
                NONE
            } else {
                lowest.push(item as u32);
                lowest.len() as u32 - 1
            };
        }
        (labels, lowest)
    }

    /// Gathers `items`, of which there is one for each number, by set.
    pub fn into_groups<T>(self, items: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        let (labels, lowest) = self.into_labels(|_| false);
        let mut groups: Vec<Vec<T>> = lowest.iter().map(|_| Vec::new()).collect();
        for (label, item) in labels.into_iter().zip(items) {
            groups[label as usize].push(item);
        }
        groups
    }
}

/// Gathers the items that share a key, directly or through others. Keys are below `key_count`.
pub(crate) fn group_by_shared<T, K: IntoIterator<Item = u32>>(
    items: Vec<T>,
    key_count: usize,
    keys: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut sets = DisjointSets::new(items.len());
    // This holds the first item with each key, plus one. Zero then means none, and zeroed memory costs nothing until it
    // is written.
    let mut owner = vec![0_u32; if items.is_empty() { 0 } else { key_count }];
    for (index, item) in items.iter().enumerate() {
        for key in keys(item) {
            match owner[key as usize] {
                0 => owner[key as usize] = index as u32 + 1,
                first => sets.join(first - 1, index as u32),
            }
        }
    }
    sets.into_groups(items)
}
