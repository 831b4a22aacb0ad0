//! The steps by which one moves through a print: every height at which some object's layer ends.

use meshloupe_core::check::{Place, PlacedLayers, Sliced};
use meshloupe_core::model::Model;
use std::collections::BTreeSet;

/// A height up to this far above a layer's top still belongs to that layer, in mm.
const TOP_TOLERANCE_MM: f64 = 1e-6;

/// The layers of the objects that are shown, counted from zero at the lowest bed.
pub struct LayerScale {
    placed: PlacedLayers,
    /// The Z of the bed, and then of each layer's top. There are at least two.
    boundaries_mm: Vec<f64>,
}

/// Returns whether the layers of a placement are drawn. Sets cannot be hidden there, as they are sliced together.
pub(super) fn is_drawn(model: &Model, hidden: &BTreeSet<usize>, placement: usize) -> bool {
    model.parts_are_sets() || !hidden.contains(&placement)
}

impl LayerScale {
    /// Returns `None` if no object that has layers is shown.
    pub fn new(model: &Model, sliced: &Sliced, hidden: &BTreeSet<usize>) -> Option<Self> {
        let placed = sliced.placed_layers(|placement| is_drawn(model, hidden, placement));
        let boundaries_mm = placed.boundaries_mm();
        (boundaries_mm.len() > 1).then_some(Self {
            placed,
            boundaries_mm,
        })
    }

    pub fn count(&self) -> usize {
        self.boundaries_mm.len() - 1
    }

    /// Returns the Z of the lowest bed.
    pub fn bed_mm(&self) -> f64 {
        self.boundaries_mm[0]
    }

    /// Returns the layer that holds a Z in the world, or else the nearest. A layer's top belongs to it, since slicers
    /// label a layer by its top.
    pub fn layer_at(&self, z_mm: f64) -> usize {
        let tops = &self.boundaries_mm[1..];
        let layer = tops.partition_point(|top| top + TOP_TOLERANCE_MM < z_mm);
        layer.min(self.count() - 1)
    }

    /// Returns the layer in which to look at a place.
    pub fn layer_of(&self, place: &Place) -> usize {
        self.layer_at(place.layer_z_mm(&self.placed))
    }

    /// Returns the Z of a layer's middle, in mm.
    pub fn middle_of(&self, layer: usize) -> f64 {
        self.boundaries_mm[layer].midpoint(self.boundaries_mm[layer + 1])
    }

    pub fn thickness_mm(&self, layer: usize) -> f64 {
        self.boundaries_mm[layer + 1] - self.boundaries_mm[layer]
    }

    /// Returns the height of a layer's top above the bed, in mm.
    pub fn top_of(&self, layer: usize) -> f64 {
        self.boundaries_mm[layer + 1] - self.bed_mm()
    }
}
