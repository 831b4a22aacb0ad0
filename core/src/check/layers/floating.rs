//! Finds the bodies that nothing holds.
//!
//! A body that starts above the lowest layer is *loose*. It is held all the same if it lies close above or beside a
//! body that is held. Loose bodies that only hold each other are reported as one place, at the lowest of them.

use super::bodies::{Bodies, PrintedBody};
use super::feature::{Feature, LayerContext, Mark, RESTING_LAYERS};
use crate::base::{DisjointSets, readable};
use crate::check::Kind;
use crate::geometry::Region;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// Only this many loose bodies are examined, the largest first, to bound the work. The others are taken to be held.
const MAX_LOOSE_BODIES: usize = 256;
/// Only this many pieces of a loose body are tried for something to rest on, from the bottom up.
const MAX_PIECES_TRIED: usize = 256;

/// Returns a feature for each group of loose bodies that nothing joins to the bed.
pub fn floating_bodies(context: &LayerContext, bodies: &Bodies) -> Vec<Feature> {
    let Some(ground_layer) = bodies.ground_layer() else {
        return Vec::new();
    };
    let search = Search {
        context,
        bodies,
        ground_layer,
    };
    search.run()
}

struct Search<'a> {
    context: &'a LayerContext<'a>,
    bodies: &'a Bodies,
    /// A body that starts in this layer or under it stands on the bed.
    ground_layer: usize,
}

impl Search<'_> {
    fn run(&self) -> Vec<Feature> {
        let list = &self.bodies.list;
        // Bodies that hold each other are in one set. The bed is one more member, after all the bodies.
        let mut sets = DisjointSets::new(list.len() + 1);
        let bed = list.len() as u32;
        let mut loose = Vec::new();
        for (index, body) in (0..).zip(list) {
            if self.is_grounded(body) {
                sets.join(index, bed);
            } else if body.is_extruded {
                loose.push(index);
            }
        }
        loose.sort_by(|&a, &b| self.body(b).volume_mm3.total_cmp(&self.body(a).volume_mm3));
        if loose.len() > MAX_LOOSE_BODIES {
            log::debug!(
                "of {} loose bodies, all but the {MAX_LOOSE_BODIES} largest are taken to be held",
                loose.len()
            );
            for unexamined in loose.split_off(MAX_LOOSE_BODIES) {
                sets.join(unexamined, bed);
            }
        }

        let neighbours: Vec<BTreeSet<u32>> = loose
            .par_iter()
            .map(|&index| self.neighbours_of(index))
            .collect();
        for (&index, others) in loose.iter().zip(neighbours) {
            if !self.is_above_empty_layer(self.body(index)) {
                for other in others {
                    sets.join(index, other);
                }
            }
        }

        // Bodies are numbered from the bed up, so each set's first member is its lowest.
        loose.sort_unstable();
        let mut seen_sets = FxHashSet::from_iter([sets.find(bed)]);
        let mut features = Vec::new();
        for index in loose {
            let body = self.body(index);
            if body.is_more_than_a_speck() && seen_sets.insert(sets.find(index)) {
                features.push(self.feature_of(body));
            }
        }
        features
    }

    fn body(&self, index: u32) -> &PrintedBody {
        &self.bodies.list[index as usize]
    }

    fn is_grounded(&self, body: &PrintedBody) -> bool {
        body.layers.start <= self.ground_layer
    }

    /// Returns whether nothing at all is printed in the layer under a body. Then it rests on nothing, however near the
    /// material below may be.
    fn is_above_empty_layer(&self, body: &PrintedBody) -> bool {
        !self.is_grounded(body) && self.context.stack.slabs[body.pieces[0].slab - 1].area_mm2 == 0.0
    }

    /// Returns the other bodies that lie close below or beside one. It stops once one of them stands on the bed.
    fn neighbours_of(&self, index: u32) -> BTreeSet<u32> {
        let pieces = &self.body(index).pieces;
        let resting_mm = RESTING_LAYERS as f64 * self.context.process.layer_mm;
        let mut neighbours = BTreeSet::new();
        for piece in pieces.iter().take(MAX_PIECES_TRIED) {
            let layer = self.context.stack.slab_layer(piece.slab);
            let Some(region) = layer.pieces.get(piece.index) else {
                return neighbours;
            };
            self.add_neighbours(
                index,
                piece.slab,
                &region.grown(resting_mm),
                &mut neighbours,
            );
            let is_held = neighbours
                .iter()
                .any(|&other| self.is_grounded(self.body(other)));
            if is_held || self.context.progress.is_cancelled() {
                return neighbours;
            }
        }
        if pieces.len() > MAX_PIECES_TRIED {
            log::debug!(
                "tried only the lowest {MAX_PIECES_TRIED} of a loose body's {} pieces",
                pieces.len()
            );
        }
        neighbours
    }

    /// Adds the bodies other than `body` that overlap a region, in its slab or in the few layers under that.
    fn add_neighbours(
        &self,
        body: u32,
        slab: usize,
        region: &Region,
        neighbours: &mut BTreeSet<u32>,
    ) {
        let stack = self.context.stack;
        let bounds = region.bounds();
        let first_layer = stack.slabs[slab].layers.start;
        let lowest_slab = stack.slab_of(first_layer.saturating_sub(RESTING_LAYERS + 1));
        for other_slab in lowest_slab..=slab {
            let layer = stack.slab_layer(other_slab);
            for (index, piece) in layer.pieces.iter().enumerate() {
                let other = self.bodies.body_of(other_slab, index);
                if other != body
                    && !neighbours.contains(&other)
                    && layer.piece_bounds[index].overlaps(&bounds)
                    && region.overlaps(piece)
                {
                    neighbours.insert(other);
                }
            }
        }
    }

    fn feature_of(&self, body: &PrintedBody) -> Feature {
        let start = body.layers.start;
        let situation = if self.is_above_empty_layer(body) {
            "above an empty layer"
        } else {
            "with nothing under or beside it"
        };
        let detail = format!(
            "{} starts at {}, {situation}",
            readable::volume(body.volume_mm3),
            readable::length(self.context.z_of(start))
        );
        let mark = Mark::in_layer(start, body.region_in(self.context.stack, start));
        Feature {
            volume_mm3: Some(body.volume_mm3),
            ..Feature::new(Kind::FloatingParts, vec![mark], detail)
        }
    }
}
