//! Grouping a model's printed placements, so that work on many copies of one shape is done once.

use super::{Model, Placement};
use crate::base::Classes;
use crate::shape::Shape;
use rayon::prelude::*;
use std::hash::Hash;

/// A result for each printed placement. Placements of one class share theirs.
pub(crate) struct PerPlacement<T> {
    /// The result of each class.
    results: Vec<T>,
    /// Each printed placement, with its class.
    members: Vec<(usize, usize)>,
}

impl<T> PerPlacement<T> {
    /// Returns each printed placement with one field of its result.
    pub fn each<'a, U: 'a>(
        &'a self,
        field: impl Fn(&T) -> &U,
    ) -> impl Iterator<Item = (usize, &'a U)> {
        self.iter()
            .map(move |(placement, result)| (placement, field(result)))
    }

    /// Returns each printed placement with its result.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.members
            .iter()
            .map(|&(placement, class)| (placement, &self.results[class]))
    }
}

impl Model {
    /// Returns the printed placements, grouped by equal `key` in order of appearance.
    pub(crate) fn grouped_by<K: Hash + Eq>(&self, key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
        let classes = Classes::by_key(self.counted().map(|(index, _)| key(index)));
        let mut groups = vec![Vec::new(); classes.firsts.len()];
        for ((index, _), class) in self.counted().zip(classes.of_item) {
            groups[class].push(index);
        }
        groups
    }

    /// Runs `work` once for each class of printed placements with equal `key`, on its first member.
    /// The classes run in parallel.
    pub(crate) fn once_per<K: Hash + Eq, T: Send>(
        &self,
        key: impl Fn(usize, &Placement) -> K,
        work: impl Fn(usize) -> T + Sync,
    ) -> PerPlacement<T> {
        let counted: Vec<usize> = self.counted().map(|(index, _)| index).collect();
        let keys = self
            .counted()
            .map(|(index, placement)| key(index, placement));
        let classes = Classes::by_key(keys);
        let results = classes
            .firsts
            .par_iter()
            .with_max_len(1)
            .map(|&first| work(counted[first]))
            .collect();
        PerPlacement {
            results,
            members: counted.into_iter().zip(classes.of_item).collect(),
        }
    }

    /// Runs `work` once for each shape that is printed.
    pub(crate) fn per_shape<T: Send>(&self, work: impl Fn(&Shape) -> T + Sync) -> PerPlacement<T> {
        self.once_per(
            |_, placement| placement.shape,
            |placement| work(self.shape(placement)),
        )
    }
}
