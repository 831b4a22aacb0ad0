//! One layer of an object, and where its material is.

use super::rows::Rows;
use crate::base::cached;
use crate::geometry::{
    Bounds, Region, Segment, distance_to_segment, flat_bounds, outward_of, segments_are_within,
    segments_cross_clearly,
};
use crate::spatial::{Bvh, CompactBox};
use glam::DVec2;
use std::sync::OnceLock;

/// Outlines that are nearer than this, in mm, may only touch once they are rounded.
const TOUCHING_MM: f64 = 5e-4;
/// The index lists this many consecutive edges as one item, which makes it that much quicker to build.
const EDGES_PER_RUN: usize = 8;
/// Up to this many outlines cost a boolean less than it costs to sort out those that matter.
const FEW_OUTLINES: usize = 32;

/// What is printed at one height.
#[derive(Default)]
pub struct Layer {
    /// Its connected regions, each with its outer outline first.
    pub pieces: Vec<Region>,
    /// The box around each piece.
    pub piece_bounds: Vec<Bounds>,
    /// How many of the last pieces are known to be convex, with no other within [`LONE_MM`](super::LONE_MM).
    pub lone_count: usize,
    /// The region where the surface has passed through itself and is inside out. It is empty unless the meshes are
    /// closed and face outward.
    pub folds: Region,
    /// The lines where the cut passes through a surface with no thickness, outside the material.
    pub sheets: Vec<Segment>,
    edge_index: OnceLock<Index<EdgeRun>>,
    outline_index: OnceLock<Index<OutlineId>>,
    rows: OnceLock<Rows>,
}

/// Some things of a layer, with a BVH over their boxes.
struct Index<T> {
    items: Vec<(CompactBox, T)>,
    bvh: Bvh,
}

impl<T: Copy> Index<T> {
    fn new(items: Vec<T>, box_of: impl Fn(&T) -> Bounds) -> Self {
        let boxes: Vec<Bounds> = items.iter().map(box_of).collect();
        let bvh = Bvh::of_boxes(&boxes);
        let boxes = boxes.into_iter().map(|bounds| bvh.compact_box(bounds));
        Self {
            items: boxes.zip(items).collect(),
            bvh,
        }
    }

    /// Returns the items whose boxes meet a box, or come within rounding of it.
    #[inline]
    fn overlapping(&self, bounds: Bounds) -> impl Iterator<Item = T> {
        let wanted = self.bvh.compact_box(bounds);
        let near = self.bvh.items_where(move |branch| branch.overlaps(&wanted));
        near.filter_map(move |index| {
            let (bounds, item) = &self.items[index as usize];
            bounds.overlaps(&wanted).then_some(*item)
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub ends: Segment,
    pub piece: usize,
    /// Whether its outline starts with it.
    is_first: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct OutlineId {
    piece: usize,
    outline: usize,
}

/// Up to [`EDGES_PER_RUN`] consecutive edges of one outline.
#[derive(Clone, Copy)]
struct EdgeRun {
    outline: OutlineId,
    first: usize,
}

impl Layer {
    /// Takes connected regions that do not overlap.
    pub fn of_pieces(pieces: Vec<Region>) -> Self {
        Self {
            piece_bounds: pieces.iter().map(Region::bounds).collect(),
            pieces,
            ..Self::default()
        }
    }

    /// Returns the pieces with these indices.
    pub fn pieces_at(&self, indices: &[usize]) -> Vec<&Region> {
        indices.iter().map(|&index| &self.pieces[index]).collect()
    }

    /// Returns all its pieces as one region.
    pub fn whole(&self) -> Region {
        self.pieces.iter().collect()
    }

    pub fn area(&self) -> f64 {
        self.pieces.iter().map(Region::area).sum()
    }

    pub fn point_count(&self) -> usize {
        self.pieces.iter().map(Region::point_count).sum()
    }

    fn outline(&self, id: OutlineId) -> &Vec<DVec2> {
        &self.pieces[id.piece].loops[id.outline]
    }

    /// Returns its material within a flat box. The region is not united.
    pub fn within(&self, window: Bounds) -> Region {
        self.clipped(self.outlines_near(window).collect(), window)
    }

    /// Does as [`Self::within`], but the region is right only within `reach_mm` of the material of `focus`. A long
    /// slanting strip has thousands of outlines in its box, and few near it. The regions of `focus` may overlap.
    pub fn around(&self, focus: &[Region], reach_mm: f64, window: Bounds) -> Region {
        let mut nearby: Vec<OutlineId> = self.outlines_near(window).collect();
        if nearby.len() > FEW_OUTLINES {
            let focus = Self::of_pieces(Region::from_iter(focus).pieces());
            nearby.retain(|&id| {
                let bounds = flat_bounds(self.outline(id));
                let radius_mm = bounds.diagonal() / 2.0 + reach_mm;
                focus.has_material_within(bounds.centre().truncate(), radius_mm)
            });
        }
        self.clipped(nearby, window)
    }

    fn clipped(&self, mut outlines: Vec<OutlineId>, window: Bounds) -> Region {
        outlines.sort_unstable();
        Region::of_outlines_within(outlines.iter().map(|&id| self.outline(id)), window)
    }

    /// Returns at least the outlines whose boxes meet a flat box.
    fn outlines_near(&self, window: Bounds) -> impl Iterator<Item = OutlineId> {
        let index = cached(&self.outline_index, || {
            Index::new(self.outline_ids(), |&id| flat_bounds(self.outline(id)))
        });
        index.overlapping(window)
    }

    fn outline_ids(&self) -> Vec<OutlineId> {
        let mut ids = Vec::new();
        for (piece, region) in self.pieces.iter().enumerate() {
            ids.extend((0..region.loops.len()).map(|outline| OutlineId { piece, outline }));
        }
        ids
    }

    fn edge_runs(&self) -> Vec<EdgeRun> {
        let runs_of = |outline: OutlineId| {
            let firsts = (0..self.outline(outline).len()).step_by(EDGES_PER_RUN);
            firsts.map(move |first| EdgeRun { outline, first })
        };
        self.outline_ids().into_iter().flat_map(runs_of).collect()
    }

    fn edges_of(&self, run: EdgeRun) -> impl Iterator<Item = Edge> {
        let corners = self.outline(run.outline);
        (run.first..corners.len().min(run.first + EDGES_PER_RUN)).map(move |index| Edge {
            ends: [
                corners[index],
                *corners.get(index + 1).unwrap_or(&corners[0]),
            ],
            piece: run.outline.piece,
            is_first: index == 0,
        })
    }

    /// Returns the edges whose boxes meet the box from `low` to `high`.
    pub(super) fn edges_in(&self, low: DVec2, high: DVec2) -> impl Iterator<Item = Edge> {
        let index = cached(&self.edge_index, || {
            let box_of = |&run: &EdgeRun| {
                self.edges_of(run)
                    .map(|edge| flat_bounds(&edge.ends))
                    .collect()
            };
            Index::new(self.edge_runs(), box_of)
        });
        let runs = index.overlapping(flat_bounds(&[low, high]));
        runs.flat_map(|run| self.edges_of(run)).filter(move |edge| {
            let [from, to] = edge.ends;
            (from.min(to).cmple(high) & from.max(to).cmpge(low)).all()
        })
    }

    /// Returns at least the edges within `radius` of a point.
    pub fn edges_near(&self, point: DVec2, radius: f64) -> Vec<Segment> {
        let edges = self.edges_in(point - radius, point + radius);
        edges.map(|edge| edge.ends).collect()
    }

    /// Returns the index of the piece that a point is in.
    pub fn piece_at(&self, point: DVec2) -> Option<usize> {
        cached(&self.rows, || Rows::over(self)).piece_at(self, point)
    }

    /// Returns whether any edge's box meets a flat box.
    pub fn has_outline_in(&self, window: Bounds) -> bool {
        let mut edges = self.edges_in(window.min.truncate(), window.max.truncate());
        edges.any(|edge| flat_bounds(&edge.ends).overlaps(&window))
    }

    /// Returns the piece of each edge that is within `radius` of a point.
    pub fn pieces_with_outline_within(
        &self,
        point: DVec2,
        radius: f64,
    ) -> impl Iterator<Item = usize> {
        self.edges_in(point - radius, point + radius)
            .filter(move |edge| distance_to_segment(edge.ends, point) <= radius)
            .map(|edge| edge.piece)
    }

    pub fn has_outline_within(&self, point: DVec2, radius: f64) -> bool {
        self.pieces_with_outline_within(point, radius)
            .next()
            .is_some()
    }

    pub fn has_material_within(&self, point: DVec2, radius: f64) -> bool {
        self.has_outline_within(point, radius) || self.piece_at(point).is_some()
    }

    /// Returns whether there is material at `distance` to either side of a line's middle.
    pub fn has_material_beside(&self, line: Segment, distance: f64) -> bool {
        let middle = line[0].midpoint(line[1]);
        let aside = outward_of(line) * distance;
        // An outline mostly has material on its inner side, so that goes first.
        self.piece_at(middle - aside)
            .or_else(|| self.piece_at(middle + aside))
            .is_some()
    }

    /// Returns whether a line lies wholly in its material.
    pub fn has_material_along(&self, line @ [from, to]: Segment) -> bool {
        let mut near = self.edges_in(from.min(to) - TOUCHING_MM, from.max(to) + TOUCHING_MM);
        self.piece_at(from).is_some()
            && !near.any(|edge| segments_are_within(line, edge.ends, TOUCHING_MM))
    }

    /// Returns whether a connected region shares some area with its material. The time goes by the size of that region,
    /// and hardly by the layer's.
    pub fn overlaps(&self, region: &Region) -> bool {
        if region
            .inner_samples()
            .any(|point| self.piece_at(point).is_some())
        {
            return true;
        }
        let mut touches = false;
        for side @ [from, to] in region.edges() {
            for edge in self.edges_in(from.min(to) - TOUCHING_MM, from.max(to) + TOUCHING_MM) {
                if segments_cross_clearly(side, edge.ends, TOUCHING_MM) {
                    return true;
                }
                touches |= segments_are_within(side, edge.ends, TOUCHING_MM);
            }
        }
        // Where the outlines stay apart, an outline of the layer is wholly inside the region or wholly outside.
        let bounds = region.bounds();
        let mut edges = self.edges_in(bounds.min.truncate(), bounds.max.truncate());
        if touches {
            !self
                .within(bounds.grown(TOUCHING_MM))
                .intersection(region)
                .is_empty()
        } else {
            edges.any(|edge| edge.is_first && region.contains(edge.ends[0]))
        }
    }

    /// Returns the pieces that overlap a connected region or come within `distance` of it, in order. Only those for
    /// which `is_wanted` holds are tried.
    pub fn pieces_near(
        &self,
        region: &Region,
        distance: f64,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let mut found: Vec<usize> = self
            .piece_at(region.loops[0][0])
            .into_iter()
            .filter(|&piece| is_wanted(piece))
            .collect();
        for side in region.edges() {
            let [from, to] = side;
            for edge in self.edges_in(from.min(to) - distance, from.max(to) + distance) {
                if is_wanted(edge.piece)
                    && !found.contains(&edge.piece)
                    && segments_are_within(side, edge.ends, distance)
                {
                    found.push(edge.piece);
                }
            }
        }
        // Any other piece that overlaps the region lies wholly inside it.
        let bounds = region.bounds();
        for edge in self.edges_in(bounds.min.truncate(), bounds.max.truncate()) {
            let first_corner = self.pieces[edge.piece].loops[0][0];
            if edge.ends[0] == first_corner
                && is_wanted(edge.piece)
                && region.contains(first_corner)
            {
                found.push(edge.piece);
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(x: f64, y: f64, side: f64) -> Region {
        let corners = [[x, y], [x + side, y], [x + side, y + side], [x, y + side]];
        Region {
            loops: vec![corners.map(DVec2::from).to_vec()],
        }
    }

    #[test]
    fn material_is_kept_under_regions_that_overlap_and_left_out_far_from_them() {
        let posts = (0..40).map(|index| square(5.0 * f64::from(index), 0.0, 1.0));
        let layer = Layer::of_pieces(posts.collect());
        // Only the first post is near these, and it lies deep within both.
        let focus = [square(-3.0, -3.0, 6.0), square(-2.5, -2.5, 6.0)];
        let around = layer.around(&focus, 0.1, layer.whole().bounds().grown(1.0));
        assert_eq!(around.bounds(), layer.piece_bounds[0]);
    }
}
