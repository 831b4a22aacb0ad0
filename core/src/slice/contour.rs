//! The outlines where a level plane cuts a mesh, closed even if the mesh is not.

use crate::base::NONE;
use crate::geometry::{Bounds, Region, Segment, triangle};
use crate::spatial::Bvh;
use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// A loose end joins another's start in preference to its end, unless that is this many times nearer.
const REVERSAL_COST: f64 = 2.0;

pub struct Contours {
    /// As cut: they may overlap, and are not yet united.
    pub outlines: Region,
    /// The longest line that was drawn to close them.
    pub widest_gap: f64,
}

/// A triangle's segment. Its ends are named by the mesh's edges that they lie on, so that they join exactly.
struct Link {
    from_edge: u64,
    to_edge: u64,
    ends: Segment,
}

/// `place` gives a vertex with its height above the plane as Z.
pub fn contours<'a>(
    triangles: impl Iterator<Item = &'a [u32; 3]>,
    place: impl Fn(u32) -> DVec3,
) -> Contours {
    let link = |vertices: &[u32; 3]| {
        let corners = [place(vertices[0]), place(vertices[1]), place(vertices[2])];
        let ends = triangle::level_segment(corners, corners.map(|corner| corner.z))?;
        let (mut from_edge, mut to_edge) = (0, 0);
        for (here, next) in [(0, 1), (1, 2), (2, 0)] {
            let edge = |low: usize, high: usize| {
                u64::from(vertices[low]) << 32 | u64::from(vertices[high])
            };
            match (corners[here].z >= 0.0, corners[next].z >= 0.0) {
                (true, false) => from_edge = edge(next, here),
                (false, true) => to_edge = edge(here, next),
                _ => {}
            }
        }
        (from_edge != to_edge).then(|| Link {
            from_edge,
            to_edge,
            ends: ends.map(|end| end.xy()),
        })
    };
    let links: Vec<Link> = triangles.filter_map(link).collect();
    let (mut loops, open) = chain(&links);
    let widest_gap = close_gaps(open, &mut loops);
    Contours {
        outlines: Region { loops },
        widest_gap,
    }
}

/// The closed outlines, and the open ones.
fn chain(links: &[Link]) -> (Vec<Vec<DVec2>>, Vec<Vec<DVec2>>) {
    // For each edge the unused links that leave it, as a linked list.
    let mut leaving: FxHashMap<u64, u32> =
        FxHashMap::with_capacity_and_hasher(links.len(), Default::default());
    let sibling: Vec<u32> = (0..)
        .zip(links)
        .map(|(index, link)| leaving.insert(link.from_edge, index).unwrap_or(NONE))
        .collect();
    let mut has_predecessor = vec![false; links.len()];
    let take_successor = |link: &Link| {
        let first = leaving
            .get_mut(&link.to_edge)
            .filter(|first| **first != NONE)?;
        has_predecessor[*first as usize] = true;
        Some(std::mem::replace(first, sibling[*first as usize]) as usize)
    };
    let successors: Vec<Option<usize>> = links.iter().map(take_successor).collect();

    let (mut closed, mut open) = (Vec::new(), Vec::new());
    let mut is_used = vec![false; links.len()];
    for start in (0..links.len())
        .filter(|&link| !has_predecessor[link])
        .chain(0..links.len())
    {
        let (mut points, mut next) = (Vec::new(), Some(start));
        while let Some(link) = next.filter(|&link| !std::mem::replace(&mut is_used[link], true)) {
            points.push(links[link].ends[0]);
            next = successors[link];
            if next.is_none() {
                points.push(links[link].ends[1]);
            }
        }
        if !points.is_empty() {
            if next.is_some() {
                &mut closed
            } else {
                &mut open
            }
            .push(points);
        }
    }
    (closed, open)
}

/// Joins each loose end to the nearest other, as slicers do. Returns the longest such join.
fn close_gaps(mut open: Vec<Vec<DVec2>>, loops: &mut Vec<Vec<DVec2>>) -> f64 {
    if open.is_empty() {
        return 0.0;
    }
    open.sort_by(|a, b| a[0].x.total_cmp(&b[0].x).then(a[0].y.total_cmp(&b[0].y)));
    // Tip `2 * n` is the start of outline `n`, and the next its end.
    let tips: Vec<DVec3> = open
        .iter()
        .flat_map(|points| [points[0], points[points.len() - 1]])
        .map(|tip| tip.extend(0.0))
        .collect();
    let bvh = Bvh::of_boxes(
        &tips
            .iter()
            .map(|&tip| Bounds::EMPTY.with(tip))
            .collect::<Vec<_>>(),
    );
    let mut is_used = vec![false; open.len()];
    let mut widest = 0_f64;
    for first in 0..open.len() {
        let (mut outline, mut forward_length) = (Vec::new(), 0.0);
        let mut entry = Some(2 * first).filter(|_| !is_used[first]);
        while let Some(tip) = entry {
            is_used[tip / 2] = true;
            let points = &open[tip / 2];
            let length: f64 = points
                .windows(2)
                .map(|pair| pair[0].distance(pair[1]))
                .sum();
            if tip % 2 == 0 {
                outline.extend(points);
                forward_length += length;
            } else {
                outline.extend(points.iter().rev());
                forward_length -= length;
            }
            let exit = tips[tip ^ 1];
            let home = exit.distance(tips[2 * first]);
            let cost = |other: u32| {
                let factor = if other.is_multiple_of(2) {
                    1.0
                } else {
                    REVERSAL_COST
                };
                (!is_used[other as usize / 2]).then(|| factor * exit.distance(tips[other as usize]))
            };
            entry = bvh.nearest_item(exit, home, cost).map(|tip| tip as usize);
            widest = widest.max(entry.map_or(home, |tip| exit.distance(tips[tip])));
        }
        // Flipped faces are the lesser part of an outline.
        if forward_length < 0.0 {
            outline.reverse();
        }
        if outline.len() > 2 {
            loops.push(outline);
        }
    }
    widest
}
