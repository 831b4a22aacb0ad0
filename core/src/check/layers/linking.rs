//! Joins what was found in each slab into groups that span layers.

use crate::base::DisjointSets;
use crate::geometry::{
    Bounds, Region, Segment, flat_bounds, overlapping_pairs, segments_are_within,
};
use crate::slice::Layer;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::borrow::Borrow;
use std::ops::Range;

/// A region is far larger than another if it has this many times its corners, and this many times `SMALL_POINTS`.
const FAR_LARGER: usize = 4;
const SMALL_POINTS: usize = 32;

/// The address of something that was found in a slab, such as a piece or a hollow.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SlabItem {
    pub slab: usize,
    /// Its index among the items of that slab.
    pub index: usize,
}

/// Gives the items of all slabs consecutive ids, from the bed up, so that disjoint sets can hold them.
pub struct Numbering {
    /// The id of each slab's first item, and then the number of all items.
    starts: Vec<usize>,
}

impl Numbering {
    /// Numbers the items, given how many each slab has.
    pub fn of(counts: impl Iterator<Item = usize>) -> Self {
        let mut starts = vec![0];
        let mut total = 0;
        for count in counts {
            total += count;
            starts.push(total);
        }
        Self { starts }
    }

    pub fn id(&self, slab: usize, index: usize) -> u32 {
        (self.starts[slab] + index) as u32
    }

    pub fn ids_in(&self, slab: usize) -> Range<u32> {
        self.id(slab, 0)..self.id(slab + 1, 0)
    }

    pub fn total(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    /// Returns every item, in the order of their ids.
    pub fn items(&self) -> impl Iterator<Item = SlabItem> {
        (0..self.starts.len() - 1).flat_map(|slab| {
            (0..self.ids_in(slab).len()).map(move |index| SlabItem { slab, index })
        })
    }
}

/// Groups the items whose edges come within `distance` of each other, in one slab or in two consecutive ones.
///
/// `edges_of` takes a slab and an item's index there. Each group lists its items with their slabs, from the bed up.
pub fn cluster<T: Sync, E: Iterator<Item = Segment>>(
    per_slab: &[Vec<T>],
    distance: f64,
    edges_of: impl Fn(usize, usize) -> E + Sync,
) -> Vec<Vec<(usize, &T)>> {
    let numbering = Numbering::of(per_slab.iter().map(Vec::len));
    let links: Vec<[u32; 2]> = (0..per_slab.len())
        .into_par_iter()
        .flat_map_iter(|slab| links_at(slab, &numbering, distance, &edges_of))
        .collect();
    let mut sets = DisjointSets::new(numbering.total());
    for [a, b] in links {
        sets.join(a, b);
    }
    let items = numbering.items();
    sets.into_groups(items.map(|SlabItem { slab, index }| (slab, &per_slab[slab][index])))
}

/// Returns enough pairs of ids to connect all the items of a slab and the one below that are within `distance`.
fn links_at<E: Iterator<Item = Segment>>(
    slab: usize,
    numbering: &Numbering,
    distance: f64,
    edges_of: impl Fn(usize, usize) -> E,
) -> Vec<[u32; 2]> {
    if numbering.ids_in(slab).is_empty() {
        return Vec::new();
    }
    // Within this function, the items of the two slabs are numbered from zero.
    let below = slab.saturating_sub(1);
    let first_id = numbering.id(below, 0);
    let mut edges: Vec<(u32, Segment)> = Vec::new();
    for slab in below..=slab {
        for (index, id) in numbering.ids_in(slab).enumerate() {
            edges.extend(edges_of(slab, index).map(|edge| (id - first_id, edge)));
        }
    }
    let boxes: Vec<Bounds> = edges
        .iter()
        .map(|(_, edge)| flat_bounds(edge).grown(distance / 2.0))
        .collect();

    let mut sets = DisjointSets::new((numbering.ids_in(slab).end - first_id) as usize);
    let mut links = Vec::new();
    overlapping_pairs(&boxes, |a, b| {
        let (item, edge) = edges[a];
        let (other, other_edge) = edges[b];
        if sets.find(item) != sets.find(other) && segments_are_within(edge, other_edge, distance) {
            sets.join(item, other);
            links.push([first_id + item, first_id + other]);
        }
    });
    links
}

/// Returns each pair of a region `here` and one `below` that share some area, as their indices in that order.
pub fn overlaps<R: Borrow<Region>>(here: &[R], below: &[R]) -> Vec<[usize; 2]> {
    let regions: Vec<&Region> = here.iter().chain(below).map(R::borrow).collect();
    let boxes: Vec<Bounds> = regions.iter().map(|region| region.bounds()).collect();
    let sizes: Vec<usize> = regions.iter().map(|region| region.point_count()).collect();
    // A region that is far larger than another may meet thousands like that one, so it gets an index of its edges.
    let mut indexed: FxHashMap<usize, Layer> = FxHashMap::default();
    let mut overlap = |first: usize, second: usize| {
        if regions[first] == regions[second] && regions[first].area() > 0.0 {
            return true;
        }
        let (small, large) = if sizes[first] < sizes[second] {
            (first, second)
        } else {
            (second, first)
        };
        if sizes[large] < FAR_LARGER * sizes[small].max(SMALL_POINTS) {
            return regions[first].overlaps(regions[second]);
        }
        let as_layer = || Layer::of_pieces(vec![regions[large].clone()]);
        indexed
            .entry(large)
            .or_insert_with(as_layer)
            .overlaps(regions[small])
    };
    let mut pairs = Vec::new();
    overlapping_pairs(&boxes, |upper, second| {
        if upper < here.len()
            && let Some(lower) = second.checked_sub(here.len())
            && overlap(upper, second)
        {
            pairs.push([upper, lower]);
        }
    });
    pairs
}
