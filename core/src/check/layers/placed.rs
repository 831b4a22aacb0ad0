//! Where each object's layers lie in the world.

use super::Sliced;
use super::objects::sliceable_objects;
use super::plan::Plan;
use crate::check::Printer;
use crate::model::Model;
use crate::slice::{LayerHeights, TIE_MM};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// The heights of the layers of some objects, by the placements of their parts.
#[derive(Default)]
pub struct PlacedLayers {
    by_placement: FxHashMap<usize, ObjectLayers>,
}

#[derive(Clone)]
struct ObjectLayers {
    /// The Z of the object's bed.
    bed_mm: f64,
    heights: Arc<LayerHeights>,
}

impl Sliced {
    /// Returns where the layers lie of each object that has a placement for which `accept` holds.
    pub fn placed_layers(&self, accept: impl Fn(usize) -> bool) -> PlacedLayers {
        let mut placed = PlacedLayers::default();
        for (class, member) in self.members_where(&accept) {
            let bed_mm = member.world_from_stack.translation.z;
            placed.add(&member.parts, bed_mm, class.stack.heights.clone());
        }
        placed
    }
}

impl PlacedLayers {
    /// Works out, without slicing, the layers of each object that has a placement for which `accept` holds. An object
    /// that is too large to slice is left out.
    pub(crate) fn of(model: &Model, printer: &Printer, accept: impl Fn(usize) -> bool) -> Self {
        let mut placed = Self::default();
        for object in sliceable_objects(model, printer) {
            if object.printed.iter().any(|&part| accept(part))
                && let Some(extent) = Plan::of_lone(model, &object).extent
            {
                let heights = object.process.layer_heights(extent.height_mm());
                placed.add(&object.printed, extent.bed_mm, Arc::new(heights));
            }
        }
        placed
    }

    fn add(&mut self, parts: &[usize], bed_mm: f64, heights: Arc<LayerHeights>) {
        let layers = ObjectLayers { bed_mm, heights };
        for &part in parts {
            self.by_placement.insert(part, layers.clone());
        }
    }

    /// Returns the layers of a placement's object whose cuts lie between two heights in the world.
    pub(crate) fn cut_between(&self, placement: usize, z_mm: Range<f64>) -> Option<Range<usize>> {
        let ObjectLayers { bed_mm, heights } = self.by_placement.get(&placement)?;
        Some(heights.cuts_below(z_mm.start - bed_mm)..heights.cuts_below(z_mm.end - bed_mm))
    }

    /// Returns the Z of the middle of the layer that is nearest to `z_mm`, of those of a placement's object. Only the
    /// layers `among` count, if there are any.
    pub(crate) fn nearest_middle(
        &self,
        placement: usize,
        z_mm: f64,
        among: Range<usize>,
    ) -> Option<f64> {
        let ObjectLayers { bed_mm, heights } = self.by_placement.get(&placement)?;
        let among = if among.is_empty() {
            0..heights.count().max(1)
        } else {
            among
        };
        let layer = heights.layer_at(z_mm - bed_mm);
        let layer = layer.clamp(among.start, among.end - 1);
        Some(bed_mm + heights.bottom(layer) + heights.thickness(layer) / 2.0)
    }

    /// Returns the Z of the lowest bed, and then of each height at which a layer ends, from the bottom up. Objects on
    /// one bed add their heights to each other's, as in a slicer's preview. A slicer would lower an object that is
    /// drawn higher up, so its layers add only those above the others.
    pub fn boundaries_mm(&self) -> Vec<f64> {
        let mut objects: Vec<&ObjectLayers> = self.by_placement.values().collect();
        objects.sort_by(|a, b| {
            let by_bed = a.bed_mm.total_cmp(&b.bed_mm);
            by_bed.then(Arc::as_ptr(&a.heights).cmp(&Arc::as_ptr(&b.heights)))
        });
        objects.dedup_by(|a, b| a.bed_mm == b.bed_mm && Arc::ptr_eq(&a.heights, &b.heights));

        let mut boundaries: Vec<f64> = Vec::new();
        for on_one_bed in objects.chunk_by(|a, b| a.bed_mm == b.bed_mm) {
            let mut found: Vec<f64> = on_one_bed.iter().flat_map(|at| at.boundaries()).collect();
            found.sort_by(f64::total_cmp);
            for z_mm in found {
                if boundaries.last().is_none_or(|top| z_mm > top + TIE_MM) {
                    boundaries.push(z_mm);
                }
            }
        }
        boundaries
    }
}

impl ObjectLayers {
    /// Returns the Z of its bed and of each layer's top. An object too flat for any layer is given one.
    fn boundaries(&self) -> impl Iterator<Item = f64> {
        (0..=self.heights.count().max(1)).map(|layer| self.bed_mm + self.heights.bottom(layer))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Objects of 1 mm, each given by the Z of its bed and the thickness of its layers above a first one of 0.4 mm.
    fn placed(objects: &[[f64; 2]]) -> PlacedLayers {
        let mut placed = PlacedLayers::default();
        for (part, &[bed_mm, layer_mm]) in objects.iter().enumerate() {
            let thickness_at = |bottom| if bottom == 0.0 { 0.4 } else { layer_mm };
            placed.add(
                &[part],
                bed_mm,
                LayerHeights::up_to(1.0, thickness_at).into(),
            );
        }
        placed
    }

    fn in_microns(mm: f64) -> i64 {
        (mm * 1e3).round() as i64
    }

    #[test]
    fn objects_on_one_bed_add_their_heights_and_a_higher_one_only_goes_on() {
        let boundaries =
            |objects| Vec::from_iter(placed(objects).boundaries_mm().into_iter().map(in_microns));
        assert_eq!(
            boundaries(&[[0.0, 0.2], [0.0, 0.3]]),
            [0, 400, 600, 700, 800, 1000]
        );
        assert_eq!(
            boundaries(&[[0.0, 0.3], [0.5, 0.3]]),
            [0, 400, 700, 1000, 1200, 1500]
        );
    }

    #[test]
    fn a_height_is_looked_up_in_its_own_objects_layers() {
        let placed = placed(&[[0.0, 0.2], [0.0, 0.3]]);
        let middles = [0, 1].map(|part| placed.nearest_middle(part, 0.65, 0..0).map(in_microns));
        assert_eq!(middles, [Some(700), Some(550)]);
        let cut = [0, 1].map(|part| placed.cut_between(part, 0.3..1.0));
        assert_eq!(cut, [Some(1..4), Some(1..3)]);
    }
}
