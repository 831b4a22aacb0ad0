//! Which pieces change from one layer to the next. In a field of struts nearly none does.

use super::Layer;
use crate::base::position_key;
use crate::geometry::Bounds;
use rustc_hash::FxHashMap;

/// The pieces of two layers, by their indices, in order.
#[derive(Default)]
pub struct LayerChanges {
    /// Each piece of the upper layer with the one below that is exactly the same. Neither overlaps any other piece.
    pub twins: Vec<[usize; 2]>,
    /// The other pieces of the upper layer.
    pub upper: Vec<usize>,
    /// The other pieces of the lower layer.
    pub lower: Vec<usize>,
}

impl LayerChanges {
    pub fn between(upper: &Layer, lower: &Layer) -> Self {
        let key_of = |bounds: &Bounds| position_key(bounds.min);
        let lower_keys = lower.piece_bounds.iter().map(key_of);
        let lower_by_key: FxHashMap<_, usize> = lower_keys.zip(0..).collect();
        let mut has_twin = vec![false; lower.pieces.len()];
        let mut changes = Self::default();
        for (index, bounds) in upper.piece_bounds.iter().enumerate() {
            match lower_by_key.get(&key_of(bounds)) {
                Some(&twin) if lower.pieces[twin] == upper.pieces[index] => {
                    has_twin[twin] = true;
                    changes.twins.push([index, twin]);
                }
                _ => changes.upper.push(index),
            }
        }
        changes.lower = (0..has_twin.len())
            .filter(|&index| !has_twin[index])
            .collect();
        changes
    }
}
