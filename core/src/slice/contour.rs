//! Finds the outlines where a level plane cuts a mesh, and closes them even if the mesh is not closed.
//!
//! Each triangle that crosses the plane gives one segment, a *link*. Links are chained by the edges of the mesh that
//! their ends lie on, so no tolerance is needed. Where a hole or a flipped face leaves a chain open, its loose ends are
//! joined to the nearest others, as slicers do.

use crate::base::NONE;
use crate::geometry::{Bounds, Region, Segment, triangle};
use crate::mesh::VertexId;
use crate::spatial::Bvh;
use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// A loose end is joined to another chain's start rather than to its end, which would reverse that chain, unless that
/// end is this many times nearer.
const REVERSAL_COST: f64 = 2.0;

/// The result of one cut.
pub struct Contours {
    /// The outlines as they were cut. They may overlap, and are not yet united.
    pub outlines: Region,
    /// The lines that were added to close outlines.
    pub joins: Vec<Segment>,
}

/// Cuts some triangles. `place` gives a vertex's position with its height above the plane as Z.
pub fn contours<'a>(
    triangles: impl Iterator<Item = &'a [VertexId; 3]>,
    place: impl Fn(VertexId) -> DVec3,
) -> Contours {
    let links: Vec<Link> = triangles
        .filter_map(|&[a, b, c]| Link::of([a, b, c], [place(a), place(b), place(c)]))
        .collect();
    let Chains { mut closed, open } = Chains::of(&links);
    let joins = close_gaps(open, &mut closed);
    Contours {
        outlines: Region { loops: closed },
        joins,
    }
}

/// The segment in which the plane cuts one triangle.
struct Link {
    /// The key of the mesh's edge that it starts on.
    from_edge: u64,
    /// The key of the mesh's edge that it ends on.
    to_edge: u64,
    ends: Segment,
}

impl Link {
    #[inline]
    fn of(vertices: [VertexId; 3], corners: [DVec3; 3]) -> Option<Self> {
        let ends = triangle::level_segment(corners, corners.map(|corner| corner.z))?;
        let mut from_edge = 0;
        let mut to_edge = 0;
        for (here, next) in [(0, 1), (1, 2), (2, 0)] {
            let is_here_above = corners[here].z >= 0.0;
            let is_next_above = corners[next].z >= 0.0;
            if is_here_above && !is_next_above {
                from_edge = edge_key(vertices[next], vertices[here]);
            } else if is_next_above && !is_here_above {
                to_edge = edge_key(vertices[here], vertices[next]);
            }
        }
        (from_edge != to_edge).then(|| Self {
            from_edge,
            to_edge,
            ends: ends.map(|end| end.xy()),
        })
    }
}

/// Returns a key for an edge that crosses the plane. Both triangles on the edge give the same key.
#[inline]
fn edge_key(vertex_below: VertexId, vertex_above: VertexId) -> u64 {
    u64::from(vertex_below.0) << 32 | u64::from(vertex_above.0)
}

/// The points of links that follow on from each other.
#[derive(Default)]
struct Chains {
    closed: Vec<Vec<DVec2>>,
    open: Vec<Vec<DVec2>>,
}

impl Chains {
    fn of(links: &[Link]) -> Self {
        let successors = successors_of(links);
        let mut has_predecessor = vec![false; links.len()];
        for &successor in successors.iter().flatten() {
            has_predecessor[successor] = true;
        }

        let mut chains = Self::default();
        let mut is_used = vec![false; links.len()];
        // Open chains are followed from their starts first. All the links that are then left lie on closed ones.
        let open_starts = (0..links.len()).filter(|&link| !has_predecessor[link]);
        for start in open_starts.chain(0..links.len()) {
            if is_used[start] {
                continue;
            }
            let mut points = Vec::new();
            let mut link = start;
            loop {
                is_used[link] = true;
                points.push(links[link].ends[0]);
                match successors[link] {
                    Some(next) if !is_used[next] => link = next,
                    Some(_) => {
                        chains.closed.push(points);
                        break;
                    }
                    None => {
                        points.push(links[link].ends[1]);
                        chains.open.push(points);
                        break;
                    }
                }
            }
        }
        chains
    }
}

/// Returns for each link the one that starts on the edge where it ends. No link is the successor of two.
fn successors_of(links: &[Link]) -> Vec<Option<usize>> {
    // Several links may start on an edge that is not manifold, so each edge has a linked list of those not yet taken.
    let mut first_leaving: FxHashMap<u64, u32> =
        FxHashMap::with_capacity_and_hasher(links.len(), Default::default());
    let mut next_leaving = Vec::with_capacity(links.len());
    for (index, link) in (0..).zip(links) {
        next_leaving.push(first_leaving.insert(link.from_edge, index).unwrap_or(NONE));
    }
    let mut successors = vec![None; links.len()];
    for (link, successor) in links.iter().zip(&mut successors) {
        if let Some(first) = first_leaving.get_mut(&link.to_edge)
            && *first != NONE
        {
            *successor = Some(*first as usize);
            *first = next_leaving[*first as usize];
        }
    }
    successors
}

/// Joins the open chains into loops, and adds those to `loops`. Returns the lines that join them.
fn close_gaps(open: Vec<Vec<DVec2>>, loops: &mut Vec<Vec<DVec2>>) -> Vec<Segment> {
    if open.is_empty() {
        return Vec::new();
    }
    let mut closer = GapCloser::new(open);
    for first in 0..closer.chains.len() {
        if !closer.is_used[first] {
            let outline = closer.loop_from(first);
            if outline.len() > 2 {
                loops.push(outline);
            }
        }
    }
    closer.joins
}

/// Joins each loose end to the nearest other that is still free.
struct GapCloser {
    chains: Vec<Vec<DVec2>>,
    /// The loose ends. Tip `2 * n` is the start of chain `n`, and tip `2 * n + 1` is its end.
    tips: Vec<DVec3>,
    tip_bvh: Bvh,
    /// Whether each chain is in a loop already.
    is_used: Vec<bool>,
    joins: Vec<Segment>,
}

impl GapCloser {
    fn new(mut chains: Vec<Vec<DVec2>>) -> Self {
        // The joining is greedy, so this keeps its result from depending on the order of the triangles.
        chains.sort_by(|a, b| a[0].x.total_cmp(&b[0].x).then(a[0].y.total_cmp(&b[0].y)));
        let tips: Vec<DVec3> = chains
            .iter()
            .flat_map(|points| [points[0], points[points.len() - 1]])
            .map(|tip| tip.extend(0.0))
            .collect();
        let boxes: Vec<Bounds> = tips.iter().map(|&tip| Bounds::EMPTY.with(tip)).collect();
        Self {
            is_used: vec![false; chains.len()],
            chains,
            tips,
            tip_bvh: Bvh::of_boxes(&boxes),
            joins: Vec::new(),
        }
    }

    /// Follows a chain, and then always the nearest free one, until the first chain's start is nearer than any. Returns
    /// the points of that loop.
    fn loop_from(&mut self, first: usize) -> Vec<DVec2> {
        let start = self.tips[2 * first];
        let mut outline = Vec::new();
        // The length that was followed forwards, less the length that was followed backwards.
        let mut net_forward_length = 0.0;
        let mut next_tip = Some(2 * first);
        while let Some(entry) = next_tip {
            let points = &self.chains[entry / 2];
            self.is_used[entry / 2] = true;
            let exit = if entry.is_multiple_of(2) {
                outline.extend(points);
                net_forward_length += chain_length(points);
                self.tips[entry + 1]
            } else {
                outline.extend(points.iter().rev());
                net_forward_length -= chain_length(points);
                self.tips[entry - 1]
            };
            next_tip = self.nearest_free_tip(exit, exit.distance(start));
            let joined_to = next_tip.map_or(start, |tip| self.tips[tip]);
            self.joins.push([exit.xy(), joined_to.xy()]);
        }
        // The outline runs the way that most of its length does, since flipped faces are taken to be the minority.
        if net_forward_length < 0.0 {
            outline.reverse();
        }
        outline
    }

    fn nearest_free_tip(&self, from: DVec3, max_cost: f64) -> Option<usize> {
        self.tip_bvh
            .nearest_item(from, max_cost, |tip| self.joining_cost(from, tip as usize))
            .map(|tip| tip as usize)
    }

    /// Returns the cost of joining a point to a tip, or `None` if that tip is taken.
    fn joining_cost(&self, from: DVec3, tip: usize) -> Option<f64> {
        if self.is_used[tip / 2] {
            return None;
        }
        let is_start = tip.is_multiple_of(2);
        let factor = if is_start { 1.0 } else { REVERSAL_COST };
        Some(factor * from.distance(self.tips[tip]))
    }
}

fn chain_length(points: &[DVec2]) -> f64 {
    points
        .windows(2)
        .map(|pair| pair[0].distance(pair[1]))
        .sum()
}
