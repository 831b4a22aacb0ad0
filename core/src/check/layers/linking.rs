//! Joining what was found in each slab into features that span layers.

use crate::base::DisjointSets;
use crate::geometry::{
    Bounds, Region, Segment, distance_to_segment, flat_bounds, overlapping_pairs,
};
use rayon::prelude::*;

/// Numbers the items of all slabs in one run.
pub struct Numbering(Vec<usize>);

impl Numbering {
    pub fn of(counts: impl Iterator<Item = usize>) -> Self {
        let mut starts = vec![0];
        for count in counts {
            starts.push(starts[starts.len() - 1] + count);
        }
        Self(starts)
    }

    pub fn id(&self, slab: usize, item: usize) -> u32 {
        (self.0[slab] + item) as u32
    }

    pub fn total(&self) -> usize {
        self.0[self.0.len() - 1]
    }
}

/// Groups items whose edges come within `reach` of each other, in one slab or in two consecutive ones.
/// Each group lists its items with their slabs, from the bed up.
pub fn cluster<T: Sync, E: Iterator<Item = Segment>>(
    per_slab: &[Vec<T>],
    reach: f64,
    edges_of: impl Fn(usize, usize) -> E + Sync,
) -> Vec<Vec<(usize, &T)>> {
    let numbering = Numbering::of(per_slab.iter().map(Vec::len));
    let links_of = |slab: usize| {
        let mut links = Vec::new();
        if per_slab[slab].is_empty() {
            return links;
        }
        let first = numbering.id(slab.saturating_sub(1), 0);
        let items = (slab.saturating_sub(1)..=slab)
            .flat_map(|slab| (0..per_slab[slab].len()).map(move |item| (slab, item)));
        let edges: Vec<(u32, Segment)> = (0..)
            .zip(items)
            .flat_map(|(local, (slab, item))| edges_of(slab, item).map(move |edge| (local, edge)))
            .collect();
        let boxes: Vec<Bounds> = edges
            .iter()
            .map(|(_, edge)| flat_bounds(edge).grown(reach / 2.0))
            .collect();
        let mut sets = DisjointSets::new((numbering.id(slab + 1, 0) - first) as usize);
        overlapping_pairs(&boxes, |a, b| {
            let ((own, own_edge), (other, other_edge)) = (edges[a], edges[b]);
            if sets.find(own) != sets.find(other) && are_within(own_edge, other_edge, reach) {
                sets.join(own, other);
                links.push([first + own, first + other]);
            }
        });
        links
    };
    let mut sets = DisjointSets::new(numbering.total());
    for [a, b] in (0..per_slab.len())
        .into_par_iter()
        .flat_map_iter(links_of)
        .collect::<Vec<_>>()
    {
        sets.join(a, b);
    }
    sets.into_groups(
        per_slab
            .iter()
            .enumerate()
            .flat_map(|(slab, items)| items.iter().map(move |item| (slab, item))),
    )
}

fn are_within(first: Segment, second: Segment, reach: f64) -> bool {
    let is_near = |own: Segment, other: Segment| {
        own.iter()
            .any(|&end| distance_to_segment(other, end) <= reach)
    };
    let straddles = |[from, to]: Segment, [start, end]: Segment| {
        (to - from).perp_dot(start - from) * (to - from).perp_dot(end - from) < 0.0
    };
    is_near(first, second)
        || is_near(second, first)
        || (straddles(first, second) && straddles(second, first))
}

/// Each pair of a region `here` and one `below` that share some area, by their indices.
pub fn overlaps(here: &[Region], below: &[Region]) -> Vec<[usize; 2]> {
    let boxes: Vec<Bounds> = here.iter().chain(below).map(Region::bounds).collect();
    let mut pairs = Vec::new();
    overlapping_pairs(&boxes, |upper, lower| {
        if upper < here.len()
            && lower >= here.len()
            && here[upper].overlaps(&below[lower - here.len()])
        {
            pairs.push([upper, lower - here.len()]);
        }
    });
    pairs
}
