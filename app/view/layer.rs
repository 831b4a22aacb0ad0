//! One layer of the print: the part cut there, the layer below as a ghost, and what was found in it.

use super::{Legend, ViewContents, overlays};
use crate::gpu::{Cut, DepthMode, Overlay, OverlayBuilder};
use crate::support::ByIdentity;
use crate::theme;
use meshloupe_core::base::readable;
use meshloupe_core::check::{Kind, Sliced};
use meshloupe_core::model::Model;
use meshloupe_core::slice::Plane;
use std::collections::BTreeSet;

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
        Self {
            bed_mm,
            layer_mm,
            count: (((model.bounds().max.z - bed_mm) / layer_mm + 1e-3).round() as usize).max(1),
        }
    }

    /// The nearest layer to a height. One's own top belongs to it, as slicers label them.
    pub fn layer_at(&self, z_mm: f64) -> usize {
        (((z_mm - self.bed_mm) / self.layer_mm - 1e-6) as usize).min(self.count - 1)
    }

    pub fn middle_of(&self, layer: usize) -> f64 {
        self.bed_mm + (layer as f64 + 0.5) * self.layer_mm
    }

    /// Above the bed.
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
        let title = format!(
            "Layer {} of {}, up to {}",
            readable::count(layer + 1),
            readable::count(scale.count),
            readable::length(scale.top_of(layer))
        );
        let mut swatches = vec![(theme::SECTION_CAP, title)];
        swatches.extend((layer > 0).then(|| (theme::LAYER_BELOW, "The layer below".into())));
        swatches.extend(
            picture
                .regions
                .keys()
                .map(|&kind: &Kind| (theme::kind_color(kind), kind.about().title.into())),
        );
        Self {
            // A little above the drawing, so that the cut does not take that away.
            cut: Cut {
                plane: Plane {
                    axis: 2,
                    position_mm: z_mm + scale.layer_mm * 0.05,
                },
                keeps_high_side: false,
            },
            overlays: [
                overlays::caps(&picture.layer, model.bounds()),
                marks.finish(DepthMode::OnSurface, None),
            ],
            legend: Legend::Swatches(swatches),
            area_mm2: picture.area_mm2,
        }
    }

    pub fn add_to(&self, contents: &mut ViewContents) {
        contents.frame.cut = Some(self.cut);
        contents.frame.overlays.extend(self.overlays.clone());
        contents.legend = Some(self.legend.clone());
    }
}
