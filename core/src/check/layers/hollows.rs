//! The air that the layers enclose, and how it connects from layer to layer and with the outside.
//!
//! A *hollow* is air that one layer encloses. To ask whether something of some width can get out, the material is
//! first grown by half that width, which shuts every narrower opening. An opening's height is not measured: any slot
//! that one layer shows counts, if it is wide enough.

use super::feature::LayerContext;
use super::linking::{Numbering, SlabItem, overlaps};
use crate::base::DisjointSets;
use crate::geometry::{Region, flat_bounds, signed_area};
use crate::slice::Layer;
use glam::Vec3Swizzles;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A smaller opening lets nothing through in the time that a layer takes.
const MIN_OPENING_MM2: f64 = 0.03;
/// The outlines that a thing must pass between are simplified by this fraction of its width.
const COARSE_FRACTION: f64 = 0.02;

/// The air of one layer.
pub struct Air {
    /// The connected regions of air that it encloses.
    pub hollows: Vec<Region>,
    /// All that it fills or encloses. The rest is the outside.
    pub covered: Region,
}

impl Air {
    /// Finds the air of a layer that a thing of this width can be centred in.
    pub fn of(layer: &Layer, width_mm: f64) -> Self {
        if width_mm == 0.0 {
            return Self::between(&layer.pieces);
        }
        // Growing is slow where it makes many edges cross, so what it would swallow goes first.
        let mut material = layer.whole().simplified(COARSE_FRACTION * width_mm);
        material.loops.retain(|outline| {
            signed_area(outline) > 0.0 || flat_bounds(outline).size().xy().min_element() > width_mm
        });
        Self::between(&material.grown(width_mm / 2.0).pieces())
    }

    fn between(pieces: &[Region]) -> Self {
        let holes = pieces.iter().flat_map(|piece| &piece.loops[1..]);
        let enclosed = Region {
            loops: holes.cloned().collect(),
        };
        let mut hollows = Vec::new();
        if !enclosed.is_empty() {
            hollows = enclosed.pieces_outside(&Region::from_iter(pieces));
            hollows.retain(|hollow| hollow.area() > MIN_OPENING_MM2);
        }
        let loops = pieces.iter().map(|piece| piece.loops[0].clone()).collect();
        Self {
            hollows,
            covered: Region { loops },
        }
    }

    /// Returns the indices of its hollows that stick out into the outside air of another layer.
    fn vented_past(&self, other: &Self) -> Vec<usize> {
        if self.hollows.is_empty() {
            return Vec::new();
        }
        let mut openings = Region::from_iter(&self.hollows).pieces_outside(&other.covered);
        openings.retain(|opening| opening.area() > MIN_OPENING_MM2);
        let pairs = overlaps(&self.hollows, &openings).into_iter();
        pairs.map(|[hollow, _]| hollow).collect()
    }
}

/// Returns the regions of some hollows of the air that was traced for `width_mm`. Each slab's air is found only once.
pub fn regions_of(
    context: &LayerContext,
    hollows: impl Iterator<Item = SlabItem>,
    width_mm: f64,
) -> BTreeMap<SlabItem, Region> {
    let mut hollows: Vec<SlabItem> = hollows.collect();
    hollows.sort_unstable();
    let of_one_slab = |same_slab: &[SlabItem]| -> Vec<(SlabItem, Region)> {
        let air = Air::of(&context.stack.slab_layer(same_slab[0].slab), width_mm);
        let with_region = |&hollow: &SlabItem| (hollow, air.hollows[hollow.index].clone());
        same_slab.iter().map(with_region).collect()
    };
    hollows
        .par_chunk_by(|a, b| a.slab == b.slab)
        .flat_map_iter(of_one_slab)
        .collect()
}

/// The hollows of one slab, and how they connect to the slab below.
struct SlabHollows {
    areas: Vec<f64>,
    /// Each pair of one of its hollows and a hollow below that it overlaps.
    links: Vec<[usize; 2]>,
    /// Its hollows that open to the outside air of the slab below.
    vented_here: Vec<usize>,
    /// The hollows of the slab below that open to the outside air of this one.
    vented_below: Vec<usize>,
}

impl SlabHollows {
    fn new(slab: usize, here: &Air, below: &Air) -> Self {
        Self {
            areas: here.hollows.iter().map(Region::area).collect(),
            links: overlaps(&here.hollows, &below.hollows),
            // The bed closes off the first slab.
            vented_here: if slab == 0 {
                Vec::new()
            } else {
                here.vented_past(below)
            },
            vented_below: below.vented_past(here),
        }
    }
}

/// How all the hollows of an object connect.
pub struct Airways {
    numbering: Numbering,
    areas: Vec<Vec<f64>>,
    /// The groups of hollows that connect, and have no way to the outside when their layers are printed.
    pub sealed: Vec<Vec<SlabItem>>,
    /// Whether each hollow has no way to the outside in the finished print, once that is off the bed.
    is_trapped: Vec<bool>,
}

impl Airways {
    /// Traces the ways that a thing of this width can take. Returns `None` once the check is cancelled.
    pub fn trace(context: &LayerContext, width_mm: f64) -> Option<Self> {
        let air_of = |layer: Arc<Layer>| Air::of(&layer, width_mm);
        let slabs = context
            .stack
            .map_slabs_as(context.progress, air_of, SlabHollows::new);
        if context.progress.is_cancelled() {
            return None;
        }
        let numbering = Numbering::of(slabs.iter().map(|slab| slab.areas.len()));
        let outside = numbering.total() as u32;
        let mut connected = DisjointSets::new(numbering.total() + 1);
        let mut sealed = DisjointSets::new(numbering.total());
        let mut is_sealed = vec![false; numbering.total()];
        for (slab, hollows) in slabs.iter().enumerate() {
            let here = |index: usize| numbering.id(slab, index);
            let below = |index: usize| numbering.id(slab - 1, index);
            for &[upper, lower] in &hollows.links {
                connected.join(here(upper), below(lower));
            }
            for &index in &hollows.vented_here {
                connected.join(here(index), outside);
            }
            for &index in &hollows.vented_below {
                connected.join(below(index), outside);
            }
            for id in numbering.ids_in(slab) {
                is_sealed[id as usize] = connected.find(id) != connected.find(outside);
            }
            for &[upper, lower] in &hollows.links {
                if is_sealed[here(upper) as usize] {
                    sealed.join(here(upper), below(lower));
                }
            }
        }
        for end in [0, slabs.len().checked_sub(1)?] {
            numbering
                .ids_in(end)
                .for_each(|id| connected.join(id, outside));
        }

        let mut sealed = sealed.into_groups(numbering.items());
        sealed.retain(|group| is_sealed[numbering.id(group[0].slab, group[0].index) as usize]);
        Some(Self {
            is_trapped: (0..outside)
                .map(|id| connected.find(id) != connected.find(outside))
                .collect(),
            sealed,
            areas: slabs.into_iter().map(|slab| slab.areas).collect(),
            numbering,
        })
    }

    pub fn is_trapped(&self, hollow: SlabItem) -> bool {
        self.is_trapped[self.numbering.id(hollow.slab, hollow.index) as usize]
    }

    pub fn area_mm2(&self, hollow: SlabItem) -> f64 {
        self.areas[hollow.slab][hollow.index]
    }

    /// Returns the area of the largest hollow of any layer.
    pub fn largest_mm2(&self) -> f64 {
        self.areas.iter().flatten().copied().fold(0.0, f64::max)
    }
}
