//! Union-find over consecutive numbers.

use super::NONE;

pub(crate) struct DisjointSets {
    parent: Vec<u32>,
}

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self {
            parent: (0..count as u32).collect(),
        }
    }

    /// The sets of several, one after the other, each numbered on from the one before.
    pub fn concatenated(parts: impl Iterator<Item = Self>, count: usize) -> Self {
        let mut parent = Vec::with_capacity(count);
        for part in parts {
            let offset = parent.len() as u32;
            parent.extend(part.parent.iter().map(|item| item + offset));
        }
        Self { parent }
    }

    /// The lowest member of the item's set.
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

    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        let root = self.find(b);
        self.join_to_root(a, root);
    }

    /// The same where `root` is known to be its set's lowest member. Returns that of both.
    #[inline]
    pub fn join_to_root(&mut self, item: u32, root: u32) -> u32 {
        let other = self.find(item);
        self.parent[root.max(other) as usize] = root.min(other);
        root.min(other)
    }

    #[inline]
    pub fn join_all<const N: usize>(&mut self, items: &[u32; N]) {
        let roots = items.map(|item| self.find(item));
        let lowest = roots.into_iter().fold(NONE, u32::min);
        roots
            .into_iter()
            .for_each(|root| self.parent[root as usize] = lowest);
    }

    /// Each item's set, numbered in order of lowest members, and those members.
    /// Items that `skip` names must be alone in their sets, and get [`NONE`].
    pub fn into_labels(self, skip: impl Fn(usize) -> bool) -> (Vec<u32>, Vec<u32>) {
        let (mut labels, mut lowest) = (self.parent, Vec::new());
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

    /// `items`, one for each number, gathered by set.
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
    // Holds the first item with each key, plus one, so that untouched pages are never written.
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
