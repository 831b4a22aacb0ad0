//! The bodies that the layers add up to, and those of them that nothing holds.

use super::feature::{FEATURE_MM, Feature, LayerContext, Mark, RESTING_LAYERS};
use super::linking::{Numbering, overlaps};
use crate::base::{DisjointSets, readable};
use crate::check::Kind;
use crate::geometry::{Bounds, Region};
use crate::slice::LayerStack;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::ops::Range;

/// In a heap of loose bodies, only this many are looked at closely.
const MAX_LOOSE: usize = 256;
/// Of each, so many of its pieces from the bottom up are tried for something to rest on.
const MAX_PIECES_TRIED: usize = 256;

/// Pieces that are printed on one another.
pub struct PrintedBody {
    /// Each as its slab and its index there, from the bed up.
    pub pieces: Vec<(usize, usize)>,
    pub layers: Range<usize>,
    pub volume_mm3: f64,
    /// Its mass times its height, in mm⁴.
    pub moment: f64,
    pub is_extruded: bool,
    size_mm: f64,
}

impl PrintedBody {
    /// Whether it is more than a speck.
    pub fn matters(&self) -> bool {
        self.is_extruded && self.size_mm >= FEATURE_MM
    }

    /// Its part of one layer.
    pub fn region_in(&self, stack: &LayerStack, layer: usize) -> Region {
        let slab = stack.slab_of(layer);
        let (all, from) = (
            stack.slab_layer(slab),
            self.pieces.partition_point(|piece| piece.0 < slab),
        );
        self.pieces[from..]
            .iter()
            .take_while(|piece| piece.0 == slab)
            .filter_map(|piece| all.pieces.get(piece.1))
            .collect()
    }
}

struct PieceFacts {
    area: f64,
    bounds: Bounds,
    is_extruded: bool,
}

pub struct Bodies {
    pub list: Vec<PrintedBody>,
    numbering: Numbering,
    body_of_piece: Vec<u32>,
}

impl Bodies {
    pub fn of(study: &LayerContext) -> Self {
        let stack = study.stack;
        let found = stack.map_slabs(study.progress, |_, here, below| {
            let facts = |(piece, &bounds): (&Region, &Bounds)| PieceFacts {
                area: piece.area(),
                bounds,
                is_extruded: study.is_extruded(piece),
            };
            (
                here.pieces
                    .iter()
                    .zip(&here.piece_bounds)
                    .map(facts)
                    .collect::<Vec<_>>(),
                overlaps(&here.pieces, &below.pieces),
            )
        });
        let found = if study.progress.is_cancelled() {
            Vec::new()
        } else {
            found
        };
        let numbering = Numbering::of(found.iter().map(|(facts, _)| facts.len()));
        let mut sets = DisjointSets::new(numbering.total());
        for (slab, (_, links)) in found.iter().enumerate() {
            for &[upper, lower] in links {
                sets.join(numbering.id(slab, upper), numbering.id(slab - 1, lower));
            }
        }
        let pieces = found
            .iter()
            .enumerate()
            .flat_map(|(slab, (facts, _))| (0..facts.len()).map(move |piece| (slab, piece)));
        let body = |pieces: Vec<(usize, usize)>| {
            let layers = stack.slabs[pieces[0].0].layers.start
                ..stack.slabs[pieces[pieces.len() - 1].0].layers.end;
            let (mut volume_mm3, mut moment, mut bounds, mut is_extruded) =
                (0.0, 0.0, Bounds::EMPTY, false);
            for &(slab, piece) in &pieces {
                let (facts, own) = (&found[slab].0[piece], &stack.slabs[slab].layers);
                volume_mm3 += facts.area * study.height_of(own.len());
                moment +=
                    facts.area * study.height_of(own.len()) * study.height_of(own.start + own.end)
                        / 2.0;
                bounds = bounds.union(facts.bounds);
                is_extruded |= facts.is_extruded;
            }
            let size_mm = bounds
                .size()
                .max_element()
                .max(study.height_of(layers.len()));
            PrintedBody {
                pieces,
                layers,
                volume_mm3,
                moment,
                is_extruded,
                size_mm,
            }
        };
        let list: Vec<_> = sets.into_groups(pieces).into_iter().map(body).collect();
        let mut body_of_piece = vec![0; numbering.total()];
        for (index, body) in (0..).zip(&list) {
            for &(slab, piece) in &body.pieces {
                body_of_piece[numbering.id(slab, piece) as usize] = index;
            }
        }
        Self {
            list,
            numbering,
            body_of_piece,
        }
    }

    /// Bodies that hold each other up are one place, unless one of them reaches the lowest layer.
    pub fn floating(&self, study: &LayerContext) -> Vec<Feature> {
        let stack = study.stack;
        let Some(ground) = self
            .list
            .iter()
            .filter(|body| body.matters())
            .map(|body| body.layers.start)
            .min()
        else {
            return Vec::new();
        };
        let follows_a_gap = |body: &PrintedBody| {
            body.layers.start > ground && stack.slabs[body.pieces[0].0 - 1].area_mm2 == 0.0
        };
        let mut loose: Vec<usize> = (0..self.list.len())
            .filter(|&index| self.list[index].layers.start > ground && self.list[index].is_extruded)
            .collect();
        loose.sort_by(|&a, &b| self.list[b].volume_mm3.total_cmp(&self.list[a].volume_mm3));
        let unexamined = loose.split_off(loose.len().min(MAX_LOOSE));
        let mut sets = DisjointSets::new(self.list.len() + 1);
        let bed = self.list.len() as u32;
        for index in (0..self.list.len())
            .filter(|&index| self.list[index].layers.start <= ground)
            .chain(unexamined)
        {
            sets.join(index as u32, bed);
        }
        let neighbours: Vec<_> = loose
            .par_iter()
            .map(|&index| self.neighbours_of(study, index, ground))
            .collect();
        for (&index, others) in loose
            .iter()
            .zip(neighbours)
            .filter(|(index, _)| !follows_a_gap(&self.list[**index]))
        {
            for other in others {
                sets.join(index as u32, other);
            }
        }
        // Bodies are numbered from the bed up, so each set's first member is its lowest.
        loose.sort_unstable();
        let mut seen = FxHashSet::from_iter([sets.find(bed)]);
        let lowest = loose
            .iter()
            .filter(|&&index| self.list[index].matters() && seen.insert(sets.find(index as u32)));
        let feature = |body: &PrintedBody| {
            let start = body.layers.start;
            let what = if follows_a_gap(body) {
                "above an empty layer"
            } else {
                "with nothing under or beside it"
            };
            let detail = format!(
                "{} starts at {}, {what}",
                readable::volume(body.volume_mm3),
                readable::length(study.height_of(start))
            );
            let marks = vec![Mark {
                layers: start..start + 1,
                region: body.region_in(stack, start),
            }];
            Feature {
                volume_mm3: Some(body.volume_mm3),
                ..Feature::new(Kind::FloatingParts, marks, detail)
            }
        };
        lowest.map(|&index| feature(&self.list[index])).collect()
    }

    /// The other bodies within reach below or beside one. It stops at the first that stands on the ground.
    fn neighbours_of(&self, study: &LayerContext, index: usize, ground: usize) -> BTreeSet<u32> {
        let stack = study.stack;
        let mut found = BTreeSet::new();
        for &(slab, piece) in self.list[index].pieces.iter().take(MAX_PIECES_TRIED) {
            let Some(own) = stack
                .slab_layer(slab)
                .pieces
                .get(piece)
                .map(|own| own.grown(study.height_of(RESTING_LAYERS)))
            else {
                break;
            };
            let bounds = own.bounds();
            for other_slab in stack.slab_of(
                stack.slabs[slab]
                    .layers
                    .start
                    .saturating_sub(RESTING_LAYERS + 1),
            )..=slab
            {
                let layer = stack.slab_layer(other_slab);
                for (other, region) in layer.pieces.iter().enumerate() {
                    let body = self.body_of_piece[self.numbering.id(other_slab, other) as usize];
                    if body as usize != index
                        && !found.contains(&body)
                        && layer.piece_bounds[other].overlaps(&bounds)
                        && own.overlaps(region)
                    {
                        found.insert(body);
                    }
                }
            }
            if study.progress.is_cancelled()
                || found
                    .iter()
                    .any(|&body| self.list[body as usize].layers.start <= ground)
            {
                break;
            }
        }
        found
    }
}
