//! The bodies that the layers add up to. Two pieces are in one body if one is printed on the other.

use super::feature::{FEATURE_MM, LayerContext};
use super::linking::{Numbering, SlabItem, overlaps};
use super::moments::Moments;
use crate::base::DisjointSets;
use crate::geometry::{Bounds, Region};
use crate::slice::{Layer, LayerChanges, LayerStack};
use std::ops::Range;

/// All the bodies of one object.
pub struct Bodies {
    /// The bodies, in the order in which they start, from the bed up.
    pub list: Vec<PrintedBody>,
    slabs: Vec<SlabSummary>,
    numbering: Numbering,
    /// For each piece, its body and its index among that body's pieces.
    memberships: Vec<[u32; 2]>,
}

/// A separate solid, as it is printed.
pub struct PrintedBody {
    /// Its pieces, from the bed up.
    pub pieces: Vec<SlabItem>,
    pub layers: Range<usize>,
    pub volume_mm3: f64,
    /// Its volume times the height of its centre above the bed.
    pub moment_mm4: f64,
    /// Whether any of its pieces gets an extrusion.
    pub is_extruded: bool,
    pub bounds: Bounds,
}

/// What is kept of a slab, so that its layer need not stay in memory.
struct SlabSummary {
    pieces: Vec<PieceSummary>,
    /// Each pair of one of its pieces and a piece below that it is printed on, in order.
    links: Vec<[usize; 2]>,
}

pub struct PieceSummary {
    pub moments: Moments,
    bounds: Bounds,
    pub is_extruded: bool,
}

impl Bodies {
    pub fn prints_anything(&self) -> bool {
        self.list.iter().any(|body| body.is_extruded)
    }

    /// Finds the bodies. Once the check is cancelled, there are none.
    pub fn of(context: &LayerContext) -> Self {
        let mut slabs = context.stack.map_slabs(context.progress, |_, here, below| {
            SlabSummary::new(context, here, below)
        });
        if context.progress.is_cancelled() {
            slabs.clear();
        }
        let numbering = Numbering::of(slabs.iter().map(|slab| slab.pieces.len()));
        let mut sets = DisjointSets::new(numbering.total());
        for (slab, summary) in slabs.iter().enumerate() {
            for &[upper, lower] in &summary.links {
                sets.join(numbering.id(slab, upper), numbering.id(slab - 1, lower));
            }
        }
        let list: Vec<PrintedBody> = sets
            .into_groups(numbering.items())
            .into_iter()
            .map(|pieces| PrintedBody::new(context, &slabs, pieces))
            .collect();

        let mut memberships = vec![[0; 2]; numbering.total()];
        for (body_index, body) in (0..).zip(&list) {
            for (index, piece) in (0..).zip(&body.pieces) {
                memberships[numbering.id(piece.slab, piece.index) as usize] = [body_index, index];
            }
        }
        Self {
            list,
            slabs,
            numbering,
            memberships,
        }
    }

    /// Returns the index of the body that a piece of a slab is in.
    pub fn body_of(&self, slab: usize, piece: usize) -> u32 {
        self.memberships[self.numbering.id(slab, piece) as usize][0]
    }

    /// Returns a piece's index among the pieces of its body.
    pub fn index_in_body(&self, piece: SlabItem) -> usize {
        self.memberships[self.numbering.id(piece.slab, piece.index) as usize][1] as usize
    }

    pub fn summary(&self, piece: SlabItem) -> &PieceSummary {
        &self.slabs[piece.slab].pieces[piece.index]
    }

    /// Returns the pieces that one is printed on.
    pub fn pieces_under(&self, piece: SlabItem) -> impl Iterator<Item = SlabItem> {
        let links = &self.slabs[piece.slab].links;
        let first = links.partition_point(|&[upper, _]| upper < piece.index);
        let own = links[first..]
            .iter()
            .take_while(move |&&[upper, _]| upper == piece.index);
        own.map(move |&[_, index]| SlabItem {
            slab: piece.slab - 1,
            index,
        })
    }

    /// Returns the lowest layer in which a body that is more than a speck starts.
    pub fn ground_layer(&self) -> Option<usize> {
        self.list
            .iter()
            .filter(|body| body.is_more_than_a_speck())
            .map(|body| body.layers.start)
            .min()
    }
}

impl SlabSummary {
    fn new(context: &LayerContext, here: &Layer, below: &Layer) -> Self {
        let pieces = here
            .pieces
            .iter()
            .zip(&here.piece_bounds)
            .map(|(piece, &bounds)| PieceSummary {
                moments: Moments::of(piece),
                bounds,
                is_extruded: context.is_extruded(piece),
            })
            .collect();
        let changes = LayerChanges::between(here, below);
        let changed = overlaps(
            &here.pieces_at(&changes.upper),
            &below.pieces_at(&changes.lower),
        );
        let mut links = changes.twins;
        for [upper, lower] in changed {
            links.push([changes.upper[upper], changes.lower[lower]]);
        }
        // The twins are in order already, which the stable sort makes use of.
        links.sort();
        Self { pieces, links }
    }
}

impl PrintedBody {
    fn new(context: &LayerContext, slabs: &[SlabSummary], pieces: Vec<SlabItem>) -> Self {
        let layers_of = |piece: &SlabItem| &context.stack.slabs[piece.slab].layers;
        let mut volume_mm3 = 0.0;
        let mut moment_mm4 = 0.0;
        let mut bounds = Bounds::EMPTY;
        let mut is_extruded = false;
        for piece in &pieces {
            let summary = &slabs[piece.slab].pieces[piece.index];
            let layers = layers_of(piece);
            let piece_mm3 = summary.moments.area * context.height_of(layers);
            volume_mm3 += piece_mm3;
            moment_mm4 += piece_mm3
                * context
                    .z_of(layers.start)
                    .midpoint(context.z_of(layers.end));
            bounds = bounds.union(summary.bounds);
            is_extruded |= summary.is_extruded;
        }
        let layers = layers_of(&pieces[0]).start..layers_of(&pieces[pieces.len() - 1]).end;
        bounds.min.z = context.z_of(layers.start);
        bounds.max.z = context.z_of(layers.end);
        Self {
            pieces,
            layers,
            volume_mm3,
            moment_mm4,
            is_extruded,
            bounds,
        }
    }

    pub fn is_more_than_a_speck(&self) -> bool {
        self.is_extruded && self.bounds.size().max_element() >= FEATURE_MM
    }

    /// Returns the region that it takes up in one layer.
    pub fn region_in(&self, stack: &LayerStack, layer: usize) -> Region {
        let slab = stack.slab_of(layer);
        let whole_layer = stack.slab_layer(slab);
        let first = self.pieces.partition_point(|piece| piece.slab < slab);
        self.pieces[first..]
            .iter()
            .take_while(|piece| piece.slab == slab)
            .filter_map(|piece| whole_layer.pieces.get(piece.index))
            .collect()
    }
}
