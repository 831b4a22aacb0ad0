//! Finds the outlines where a level plane cuts a mesh, and closes them even if the mesh is not closed.
//!
//! Each triangle that crosses the plane gives one segment, a *link*. Links are chained by the edges of the mesh that
//! their ends lie on, so no tolerance is needed. Where a hole or a flipped face leaves a chain open, its loose ends are
//! joined to the nearest others, as slicers do.

use crate::base::NONE;
use crate::geometry::{Bounds, Region, Segment};
use crate::mesh::{Mesh, TriangleId, VertexId};
use crate::spatial::Bvh;
use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// A loose end is joined to another chain's start rather than to its end, which would reverse that chain, unless that
/// end is this many times nearer.
const REVERSAL_COST: f64 = 2.0;

/// The result of one cut.
pub struct Contours {
    /// The outlines as they were cut. They may overlap, and are not yet united.
    pub outlines: Region,
    /// The triangle that each side runs through, for the first outlines, which are those that closed by themselves.
    pub triangles: Vec<TriangleId>,
    /// The lines that were added to close outlines.
    pub joins: Vec<Segment>,
}

/// Cuts some triangles. `place` gives a vertex's position with its height above the plane as Z.
pub fn contours(
    mesh: &Mesh,
    triangles: impl Iterator<Item = TriangleId>,
    place: impl Fn(VertexId) -> DVec3,
) -> Contours {
    let (mut closed, mut open) = (Vec::new(), Vec::new());
    let links = links_of(mesh, triangles, &place);
    let mut triangles = Vec::with_capacity(links.len());
    for_each_chain(&links, |chain, is_closed| {
        let mut points = points_of(chain);
        if is_closed {
            closed.push(points);
            triangles.extend(chain.iter().map(|link| link.triangle));
        } else {
            points.extend(chain.last().map(|last| last.to_edge.crossing(&place)));
            open.push(points);
        }
    });
    let joins = close_gaps(open, &mut closed);
    Contours {
        outlines: Region { loops: closed },
        triangles,
        joins,
    }
}

/// Returns only those [`contours`] that close by themselves, each with the triangles that it runs through.
pub fn closed_rings(
    mesh: &Mesh,
    triangles: impl Iterator<Item = TriangleId>,
    place: impl Fn(VertexId) -> DVec3,
) -> Vec<(Vec<DVec2>, Vec<TriangleId>)> {
    let mut rings = Vec::new();
    for_each_chain(&links_of(mesh, triangles, &place), |chain, is_closed| {
        if is_closed {
            rings.push((
                points_of(chain),
                chain.iter().map(|link| link.triangle).collect(),
            ));
        }
    });
    rings
}

/// An edge of the mesh that crosses the plane. Both triangles on the edge give the same one.
#[derive(Clone, Copy, PartialEq, Hash)]
struct CrossingEdge {
    below: VertexId,
    above: VertexId,
}

impl CrossingEdge {
    #[inline]
    fn crossing(self, place: impl Fn(VertexId) -> DVec3) -> DVec2 {
        let (low, high) = (place(self.below), place(self.above));
        low.xy().lerp(high.xy(), low.z / (low.z - high.z))
    }
}

/// The segment in which the plane cuts one triangle. Seen from above, the material lies to its left.
struct Link {
    triangle: TriangleId,
    from_edge: CrossingEdge,
    to_edge: CrossingEdge,
    start: DVec2,
}

/// For each set of a triangle's corners that may be above the plane, as bits, the corners below and above on the edge
/// that runs down through the plane, and then on the one that runs up.
const CROSSING_CORNERS: [Option<[[u8; 2]; 2]>; 8] = [
    None,
    Some([[1, 0], [2, 0]]),
    Some([[2, 1], [0, 1]]),
    Some([[2, 1], [2, 0]]),
    Some([[0, 2], [1, 2]]),
    Some([[1, 0], [1, 2]]),
    Some([[0, 2], [0, 1]]),
    None,
];

fn links_of(
    mesh: &Mesh,
    triangles: impl Iterator<Item = TriangleId>,
    place: impl Fn(VertexId) -> DVec3,
) -> Vec<Link> {
    let mut links = Vec::with_capacity(triangles.size_hint().1.unwrap_or(0));
    for triangle in triangles {
        let vertices = mesh.triangles[triangle];
        // A corner on the plane counts as above it.
        let bit_if_above = |corner: usize| usize::from(place(vertices[corner]).z >= 0.0) << corner;
        let Some([down, up]) =
            CROSSING_CORNERS[bit_if_above(0) | bit_if_above(1) | bit_if_above(2)]
        else {
            continue;
        };
        let edge_of = |[below, above]: [u8; 2]| CrossingEdge {
            below: vertices[usize::from(below)],
            above: vertices[usize::from(above)],
        };
        let (from_edge, to_edge) = (edge_of(down), edge_of(up));
        if from_edge != to_edge {
            links.push(Link {
                triangle,
                from_edge,
                to_edge,
                start: from_edge.crossing(&place),
            });
        }
    }
    links
}

fn points_of(chain: &[&Link]) -> Vec<DVec2> {
    chain.iter().map(|link| link.start).collect()
}

/// Calls `each` with every run of links that follow on from each other, and whether it is closed.
fn for_each_chain(links: &[Link], mut each: impl FnMut(&[&Link], bool)) {
    let successors = successors_of(links);
    let mut has_predecessor = vec![false; links.len()];
    for &successor in successors.iter().filter(|&&successor| successor != NONE) {
        has_predecessor[successor as usize] = true;
    }
    let mut is_used = vec![false; links.len()];
    let mut chain = Vec::with_capacity(links.len());
    // Open chains are followed from their starts first. All the links that are then left lie on closed ones.
    let open_starts = (0..links.len()).filter(|&link| !has_predecessor[link]);
    for start in open_starts.chain(0..links.len()) {
        let mut link = start;
        while is_used.get(link) == Some(&false) {
            is_used[link] = true;
            chain.push(&links[link]);
            link = successors[link] as usize;
        }
        if !chain.is_empty() {
            each(&chain, link == start);
            chain.clear();
        }
    }
}

/// Returns for each link the one that starts on the edge where it ends, or [`NONE`]. No link is the successor of two.
fn successors_of(links: &[Link]) -> Vec<u32> {
    // Several links may start on an edge that is not manifold, so those that are not yet taken are kept in linked
    // lists, by the hash of that edge. The heads of the lists come after each link's pointer to the next.
    let lists = (2 * links.len()).next_power_of_two();
    let head_of =
        |edge: CrossingEdge| links.len() + (FxBuildHasher.hash_one(edge) as usize & (lists - 1));
    let mut next = vec![NONE; links.len() + lists];
    for (index, link) in links.iter().enumerate() {
        next[index] = std::mem::replace(&mut next[head_of(link.from_edge)], index as u32);
    }
    let take_successor = |link: &Link| {
        let mut before = head_of(link.to_edge);
        while let Some(candidate) = links.get(next[before] as usize) {
            let index = next[before];
            if candidate.from_edge == link.to_edge {
                next[before] = next[index as usize];
                return index;
            }
            before = index as usize;
        }
        NONE
    };
    links.iter().map(take_successor).collect()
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
