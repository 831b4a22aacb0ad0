//! Where an object's layers begin and end, and where they are cut.

use std::ops::Range;

/// Cuts lie this far under each layer's middle, in mm, so that a flat face drawn exactly there is clearly on one side.
pub const TIE_MM: f64 = 1e-4;

/// The heights of one object's layers, in mm above its bed.
#[derive(Clone, Debug, PartialEq)]
pub struct LayerHeights {
    /// The bottom of each layer, and then the top of the last.
    boundaries: Vec<f64>,
    /// The height at which each layer is cut.
    cuts: Vec<f64>,
    /// The thickness that the next layer would have had.
    next_mm: f64,
}

impl LayerHeights {
    /// Stacks layers as a slicer does, for as long as the next one's middle is under the object's top. `thickness_at`
    /// is given the bottom of a layer, which is zero for the first, and must return a positive thickness.
    pub fn up_to(object_top_mm: f64, thickness_at: impl Fn(f64) -> f64) -> Self {
        let mut heights = Self {
            boundaries: vec![0.0],
            cuts: Vec::new(),
            next_mm: thickness_at(0.0),
        };
        let mut bottom = 0.0;
        loop {
            let cut = bottom + heights.next_mm / 2.0 - TIE_MM;
            if cut > object_top_mm {
                return heights;
            }
            bottom += heights.next_mm;
            heights.cuts.push(cut);
            heights.boundaries.push(bottom);
            heights.next_mm = thickness_at(bottom);
        }
    }

    /// Returns the number of layers.
    pub fn count(&self) -> usize {
        self.cuts.len()
    }

    /// Returns the height of a layer's underside. Above the top, layers are taken to go on.
    pub fn bottom(&self, layer: usize) -> f64 {
        let beyond = layer.saturating_sub(self.count());
        self.boundaries[layer - beyond] + beyond as f64 * self.next_mm
    }

    /// Returns the thickness of some consecutive layers together.
    pub fn span(&self, layers: &Range<usize>) -> f64 {
        self.bottom(layers.end) - self.bottom(layers.start)
    }

    /// Returns the thickness of one layer.
    pub fn thickness(&self, layer: usize) -> f64 {
        self.span(&(layer..layer + 1))
    }

    /// Returns the thickness of the thickest layer.
    pub fn thickest(&self) -> f64 {
        (0..=self.count())
            .map(|layer| self.thickness(layer))
            .fold(0.0, f64::max)
    }

    /// Returns the height at which a layer is cut.
    pub fn cut(&self, layer: usize) -> f64 {
        self.cuts[layer]
    }

    /// Returns the number of cuts at or under a height.
    pub fn cuts_below(&self, z: f64) -> usize {
        self.cuts.partition_point(|&cut| cut <= z)
    }

    /// Returns the layer that a height is in. Under the bed that is the first, and above the top it is [`Self::count`].
    pub fn layer_at(&self, z: f64) -> usize {
        self.boundaries[1..].partition_point(|&top| top <= z + TIE_MM)
    }
}
