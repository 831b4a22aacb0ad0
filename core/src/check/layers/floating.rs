//! Finds the bodies that nothing holds.
//!
//! A body that starts above the lowest layer is *loose*. It prints all the same if it lies close above or beside a
//! body that does. Loose bodies that only hold each other are reported as one place, at the lowest of them.
//!
//! A loose body that prints is still a separate thing. That is the aim with a hinge pin, which is *captive*. A small one
//! that can be lifted or slid away was meant to be joined, as lettering is, and *hovers*.

use super::bodies::{Bodies, PrintedBody};
use super::feature::{Feature, LayerContext, Mark, RESTING_LAYERS};
use super::linking::SlabItem;
use crate::base::{DisjointSets, readable};
use crate::check::{Kind, Severity};
use crate::geometry::{ConvexOutline, Region};
use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::f64::consts::FRAC_PI_4;
use std::ops::Range;

/// A larger body is a part in its own right, which may be stacked on another on purpose.
const MAX_HOVERING_MM3: f64 = 1000.0;
/// A body is captive if it cannot rise by this much, in mm. That is well over any clearance of a joint.
const PLAY_MM: f64 = 1.0;
/// A body may brush past what is this far within its path, in mm, which allows for simplified outlines.
const BRUSH_MM: f64 = 0.02;

/// Returns a feature for each group of loose bodies that nothing joins to the bed, and for each body that hovers.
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
        let neighbours: Vec<BTreeSet<u32>> = loose
            .par_iter()
            .map(|&index| self.neighbours_of(index))
            .collect();
        for (&index, others) in loose.iter().zip(neighbours) {
            for other in others {
                sets.join(index, other);
            }
        }

        // Bodies are numbered from the bed up, so each set's first member is its lowest.
        let mut seen_sets = FxHashSet::default();
        let mut features = Vec::new();
        let mut held = Vec::new();
        for index in loose
            .into_iter()
            .filter(|&index| self.body(index).is_more_than_a_speck())
        {
            let body = self.body(index);
            if self.is_above_empty_layer(body) {
                seen_sets.insert(sets.find(index));
                features.push(self.floating(body, "above an empty layer"));
            } else if sets.find(index) == sets.find(bed) {
                held.push(index);
            } else if seen_sets.insert(sets.find(index)) {
                features.push(self.floating(body, "with nothing under or beside it"));
            }
        }
        let hovering = held.into_par_iter().filter(|&index| self.hovers(index));
        let situation = "just clear of the part, so it will come off loose";
        features.par_extend(hovering.map(|index| self.feature_of(self.body(index), situation)));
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

    fn region_of(&self, piece: SlabItem) -> Region {
        self.context.stack.slab_layer(piece.slab).pieces[piece.index].clone()
    }

    /// Returns the slabs that hold some layers.
    fn slabs_of(&self, layers: Range<usize>) -> Range<usize> {
        let stack = self.context.stack;
        let end = layers.end.min(stack.layer_count());
        if layers.start >= end {
            return 0..0;
        }
        stack.slab_of(layers.start)..stack.slab_of(end - 1) + 1
    }

    /// Returns the bodies other than `body` that have a piece in a slab within `distance` of a connected region.
    fn others_near(&self, body: u32, slab: usize, region: &Region, distance: f64) -> Vec<u32> {
        let body_of = |piece: usize| self.bodies.body_of(slab, piece);
        let layer = self.context.stack.slab_layer(slab);
        let pieces = layer.pieces_near(region, distance, |piece| body_of(piece) != body);
        pieces.into_iter().map(body_of).collect()
    }

    /// Returns the other bodies that lie close below or beside one. It stops once one of them stands on the bed.
    fn neighbours_of(&self, index: u32) -> BTreeSet<u32> {
        let resting_mm = RESTING_LAYERS as f64 * self.context.process.layer_mm;
        let mut neighbours = BTreeSet::new();
        for &piece in &self.body(index).pieces {
            let first_layer = self.context.stack.slabs[piece.slab].layers.start;
            let region = self.region_of(piece);
            for slab in
                self.slabs_of(first_layer.saturating_sub(RESTING_LAYERS + 1)..first_layer + 1)
            {
                neighbours.extend(self.others_near(index, slab, &region, resting_mm));
            }
            let is_held = neighbours
                .iter()
                .any(|&other| self.is_grounded(self.body(other)));
            if is_held || self.context.progress.is_cancelled() {
                break;
            }
        }
        neighbours
    }

    /// Returns whether a body is small, and can be taken away straight up or straight sideways.
    fn hovers(&self, index: u32) -> bool {
        let body = self.body(index);
        if body.volume_mm3 > MAX_HOVERING_MM3 || self.context.progress.is_cancelled() {
            return false;
        }
        !self.is_stopped_from_rising(index, PLAY_MM)
            && (self.can_slide_away(index) || !self.is_stopped_from_rising(index, f64::INFINITY))
    }

    /// Returns whether another body lies over any piece of this one, within a height.
    fn is_stopped_from_rising(&self, index: u32, rise_mm: f64) -> bool {
        let stack = self.context.stack;
        for &piece in &self.body(index).pieces {
            let above = stack.slabs[piece.slab].layers.end;
            let last = stack.heights.layer_at(self.context.z_of(above) + rise_mm);
            for path in self.region_of(piece).grown(-BRUSH_MM).pieces() {
                if self
                    .slabs_of(above..last)
                    .any(|slab| !self.others_near(index, slab, &path, 0.0).is_empty())
                {
                    return true;
                }
            }
        }
        false
    }

    /// Returns whether nothing is in the way of a body along one of its axes or their diagonals.
    fn can_slide_away(&self, index: u32) -> bool {
        let body = self.body(index);
        let corners = body
            .pieces
            .iter()
            .flat_map(|&piece| self.region_of(piece).loops.swap_remove(0));
        let hull = ConvexOutline::around(corners.collect());
        let across = hull.narrowest_span().normalize_or(DVec2::X);
        (0..8).any(|eighth| {
            let way = DVec2::from_angle(f64::from(eighth) * FRAC_PI_4).rotate(across)
                * self.context.stack.breadth_mm;
            let swept = hull
                .corners
                .iter()
                .flat_map(|&corner| [corner, corner + way]);
            let path = Region {
                loops: vec![ConvexOutline::around(swept.collect()).corners],
            };
            let mut slabs = self.slabs_of(body.layers.clone());
            slabs.all(|slab| self.others_near(index, slab, &path, 0.0).is_empty())
        })
    }

    /// Describes a body that nothing holds. It prints as a separate thing if the slicer puts supports under it.
    fn floating(&self, body: &PrintedBody, situation: &str) -> Feature {
        Feature {
            severity: self.context.process.has_supports.then_some(Severity::Info),
            ..self.feature_of(body, situation)
        }
    }

    fn feature_of(&self, body: &PrintedBody, situation: &str) -> Feature {
        let start = body.layers.start;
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
