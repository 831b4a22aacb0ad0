//! One layer of the print: the part cut there, the layer below as a ghost, and what was found in
//! it.

use super::{Legend, ViewContents, overlays};
use crate::gpu::{Cut, DepthMode, Overlay, OverlayBuilder};
use crate::support::ByIdentity;
use crate::theme;
use meshloupe_core::base::readable;
use meshloupe_core::check::{Kind, Sliced};
use meshloupe_core::model::Model;
use meshloupe_core::slice::Plane;
use std::collections::BTreeSet;

/// This fraction of a layer is added to the model's height before rounding, so that a model that ends exactly
/// halfway up a layer gets that layer whatever the rounding error.
const COUNT_TOLERANCE_FRACTION: f64 = 1e-3;
/// A height up to this fraction of a layer above a layer's top still belongs to that layer.
const TOP_TOLERANCE_FRACTION: f64 = 1e-6;
/// The model is cut this fraction of a layer above the drawing, so that the cut spares the drawing.
const CUT_OFFSET_FRACTION: f64 = 0.05;

/// The layers of a model, counted from zero at its lowest bed.
#[derive(Clone, Copy, PartialEq)]
pub struct LayerScale {
    pub bed_mm: f64,
    pub layer_mm: f64,
    pub count: usize,
}

impl LayerScale {
    pub fn new(model: &Model, layer_mm: f64) -> Self {
        let bed_mm = model
            .counted()
            .map(|(_, placement)| placement.bed_mm)
            .fold(f64::INFINITY, f64::min);
        let layers = (model.bounds().max.z - bed_mm) / layer_mm;
        Self {
            bed_mm,
            layer_mm,
            count: ((layers + COUNT_TOLERANCE_FRACTION).round() as usize).max(1),
        }
    }

    /// Returns the layer that holds a Z in the world, or else the nearest. A layer's top belongs to it, since slicers
    /// label a layer by its top.
    pub fn layer_at(&self, z_mm: f64) -> usize {
        let layers = (z_mm - self.bed_mm) / self.layer_mm;
        ((layers - TOP_TOLERANCE_FRACTION) as usize).min(self.count - 1)
    }

    /// Returns the Z of a layer's middle, in mm.
    pub fn middle_of(&self, layer: usize) -> f64 {
        self.bed_mm + (layer as f64 + 0.5) * self.layer_mm
    }

    /// Returns the height of a layer's top above the bed, in mm.
    pub fn top_of(&self, layer: usize) -> f64 {
        (layer + 1) as f64 * self.layer_mm
    }
}

#[derive(Clone)]
pub struct LayerDrawing {
    cut: Cut,
    overlays: [ByIdentity<Overlay>; 2],
    legend: Legend,
    pub area_mm2: f64,
}

impl LayerDrawing {
    pub fn new(
        model: &Model,
        sliced: &Sliced,
        scale: LayerScale,
        layer: usize,
        hidden: &BTreeSet<usize>,
    ) -> Self {
        let z_mm = scale.middle_of(layer);
        let picture = sliced.picture(z_mm, |placement| {
            model.parts_are_sets() || !hidden.contains(&placement)
        });
        let mut marks = OverlayBuilder::around(model.bounds());
        marks.section(
            &picture.below,
            theme::LAYER_BELOW.to_array(),
            theme::LAYER_BELOW_EDGE,
            1.0,
        );
        for (&kind, region) in &picture.regions {
            let color = theme::kind_color(kind).to_array();
            marks.section(region, color, color, 2.5);
        }
        Self {
            cut: Cut {
                plane: Plane {
                    axis: 2,
                    position_mm: z_mm + scale.layer_mm * CUT_OFFSET_FRACTION,
                },
                keeps_high_side: false,
            },
            overlays: [
                overlays::caps(&picture.layer, model.bounds()),
                marks.finish(DepthMode::OnSurface, None),
            ],
            legend: layer_legend(scale, layer, picture.regions.keys().copied()),
            area_mm2: picture.area_mm2,
        }
    }

    pub fn add_to(&self, contents: &mut ViewContents) {
        contents.frame.cut = Some(self.cut);
        contents.frame.overlays.extend(self.overlays.clone());
        contents.legend = Some(self.legend.clone());
    }
}

/// Returns a legend that names the layer, the one below it, and the kinds of finding in it.
fn layer_legend(scale: LayerScale, layer: usize, kinds: impl Iterator<Item = Kind>) -> Legend {
    let title = format!(
        "Layer {} of {}, up to {}",
        readable::count(layer + 1),
        readable::count(scale.count),
        readable::length(scale.top_of(layer))
    );
    let mut swatches = vec![(theme::SECTION_CAP, title)];
    if layer > 0 {
        swatches.push((theme::LAYER_BELOW, "The layer below".into()));
    }
    for kind in kinds {
        swatches.push((theme::kind_color(kind), kind.about().title.into()));
    }
    Legend::Swatches(swatches)
}
