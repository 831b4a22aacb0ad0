//! One layer of an object, and where its material is.

use crate::base::cached;
use crate::geometry::{Bounds, Region, Segment, distance_to_segment, encloses, flat_bounds};
use crate::spatial::Bvh;
use glam::DVec2;
use std::sync::OnceLock;

/// What is printed at one height.
#[derive(Default)]
pub struct Layer {
    /// Its connected regions, each with its outer outline first.
    pub pieces: Vec<Region>,
    /// The box around each piece.
    pub piece_bounds: Vec<Bounds>,
    /// The region where the surface has passed through itself and is inside out. It is empty unless the meshes are
    /// closed and face outward.
    pub folds: Region,
    /// Whether a hole left so wide a gap in an outline that slicers would each close it differently.
    pub is_guessed: bool,
    edge_index: OnceLock<EdgeIndex>,
}

/// All the edges of a layer, with a BVH over them.
struct EdgeIndex {
    edges: Vec<Segment>,
    bvh: Bvh,
}

impl EdgeIndex {
    fn new(pieces: &[Region]) -> Self {
        let edges: Vec<Segment> = pieces.iter().flat_map(Region::edges).collect();
        let boxes: Vec<Bounds> = edges.iter().map(flat_bounds).collect();
        Self {
            edges,
            bvh: Bvh::of_boxes(&boxes),
        }
    }
}

impl Layer {
    pub(super) fn new(pieces: Vec<Region>, folds: Region, is_guessed: bool) -> Self {
        Self {
            piece_bounds: pieces.iter().map(Region::bounds).collect(),
            pieces,
            folds,
            is_guessed,
            edge_index: OnceLock::new(),
        }
    }

    /// Returns all its pieces as one region.
    pub fn whole(&self) -> Region {
        self.pieces.iter().collect()
    }

    pub fn area(&self) -> f64 {
        self.pieces.iter().map(Region::area).sum()
    }

    /// Returns at least the edges whose boxes meet the box from `low` to `high`.
    fn edges_in(&self, low: DVec2, high: DVec2) -> impl Iterator<Item = Segment> {
        let EdgeIndex { edges, bvh } = cached(&self.edge_index, || EdgeIndex::new(&self.pieces));
        bvh.overlapping(flat_bounds(&[low, high]))
            .map(|edge| edges[edge as usize])
    }

    /// Returns at least the edges within `radius` of a point.
    pub fn edges_near(&self, point: DVec2, radius: f64) -> Vec<Segment> {
        self.edges_in(point - radius, point + radius).collect()
    }

    pub fn contains(&self, point: DVec2) -> bool {
        // Only the edges that a ray towards +X may cross are needed.
        encloses(self.edges_in(point, point.with_x(f64::MAX)), point)
    }

    pub fn has_material_within(&self, point: DVec2, radius: f64) -> bool {
        let mut edges = self.edges_in(point - radius, point + radius);
        edges.any(|edge| distance_to_segment(edge, point) <= radius) || self.contains(point)
    }
}
