//! An object's triangles, standing on its bed and indexed by height for cutting.
//!
//! A *cut* is the level plane at which a layer is sampled, and has that layer's index.

use super::LayerHeights;
use super::contour::{Contours, contours};
use super::posts::{MIN_POST_LAYERS, Post, posts_among};
use crate::base::{CHUNK_LEN, DisjointSets};
use crate::geometry::{Bounds, Region, Triangle, triangle};
use crate::mesh::{Mesh, TriangleId, VertexId, flip_if};
use crate::model::Model;
use glam::{DMat3, DVec2, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// The index may list each triangle this many times on average, which bounds its memory.
const MAX_ENTRIES_PER_TRIANGLE: usize = 6;
/// The index may have this many entries besides, so that a small mesh is indexed layer by layer.
const FREE_ENTRIES: usize = 2_000_000;
/// A face is upright if its unit normal's Z is no more than this. Its outline then moves by no more than a micron in a
/// metre of height.
const UPRIGHT_SINE: f64 = 1e-6;
/// One parallel task tallies this many triangles. It is large because each task has a tally for every layer.
const TRIANGLES_PER_TALLY: usize = 8 * CHUNK_LEN;

/// Several placed meshes as one, in mm, with the bed at Z = 0.
pub struct Solid {
    /// The mesh before `shift`. It is shared with the model if it is a single placement that is only moved.
    mesh: Arc<Mesh>,
    /// The move from the space of `mesh` to that of the solid.
    shift: DVec3,
    heights: Arc<LayerHeights>,
    /// The box outside which triangles are left out, if any are.
    confines: Option<Bounds>,
    /// The number of cuts at or under each vertex.
    cuts_below_vertex: Vec<u32>,
    /// The Z of each triangle's unit normal.
    normals_z: Vec<f32>,
    posts: Vec<Post>,
    /// The index: for each band of `layers_per_band` cuts, the triangles outside the posts that any of them meets.
    bands: Vec<Vec<TriangleId>>,
    layers_per_band: usize,
}

impl Solid {
    /// Takes the triangles of `placements` one after the other, moved so that `origin` is at zero.
    pub fn new(
        model: &Model,
        placements: &[usize],
        origin: DVec3,
        heights: &Arc<LayerHeights>,
    ) -> Self {
        let (mesh, shift) = match *placements {
            [only] if model.placements[only].transform.matrix3 == DMat3::IDENTITY => (
                model.shape(only).mesh.clone(),
                model.placements[only].transform.translation - origin,
            ),
            _ => (Arc::new(merged(model, placements)), -origin),
        };
        let triangles = mesh.triangles.par_iter().with_min_len(CHUNK_LEN);
        let normals_z =
            triangles.map(|&corners| triangle::normal(mesh.points_of(corners)).z as f32);
        let mut solid = Self {
            normals_z: normals_z.collect(),
            mesh,
            shift,
            heights: heights.clone(),
            confines: None,
            cuts_below_vertex: Vec::new(),
            posts: Vec::new(),
            bands: Vec::new(),
            layers_per_band: 1,
        };
        solid.index_vertices();
        solid.index_triangles();
        solid
    }

    fn index_vertices(&mut self) {
        let positions = self.mesh.positions.par_iter().with_min_len(CHUNK_LEN);
        self.cuts_below_vertex = positions
            .map(|point| self.heights.cuts_below(point.z + self.shift.z) as u32)
            .collect();
    }

    /// Finds the posts, and fills the bands, which are as thin as the limit on entries allows.
    fn index_triangles(&mut self) {
        self.posts = self.find_posts();
        let mut is_in_post = vec![false; self.mesh.triangles.len()];
        for &id in self.posts.iter().flat_map(|post| &post.triangles) {
            is_in_post[id] = true;
        }
        let banded = self.mesh.triangles_where(|id| {
            !self.cuts_through(id).is_empty() && !is_in_post[id] && self.is_included(id)
        });
        let crossings: usize = banded.iter().map(|&id| self.cuts_through(id).len()).sum();
        let max_entries = MAX_ENTRIES_PER_TRIANGLE * self.mesh.triangles.len() + FREE_ENTRIES;
        let per_band = crossings / max_entries + 1;
        let mut bands = vec![Vec::new(); self.heights.count().div_ceil(per_band)];
        for id in banded {
            let cuts = self.cuts_through(id);
            for band in &mut bands[cuts.start / per_band..=(cuts.end - 1) / per_band] {
                band.push(id);
            }
        }
        self.bands = bands;
        self.layers_per_band = per_band;
    }

    fn find_posts(&self) -> Vec<Post> {
        let mut upright = self.triangles_facing(|normal_z| normal_z.abs() <= UPRIGHT_SINE);
        upright.retain(|&id| {
            let cuts = self.cuts_through(id);
            let is_at_an_end = |&vertex: &VertexId| {
                [cuts.start, cuts.end].contains(&(self.cuts_below_vertex[vertex] as usize))
            };
            cuts.len() >= MIN_POST_LAYERS && self.mesh.triangles[id].iter().all(is_at_an_end)
        });
        let candidates = upright.into_iter().map(|id| (self.cuts_through(id), id));
        posts_among(&self.mesh, candidates.collect(), |vertex, layer| {
            self.position_over(vertex, self.heights.cut(layer))
        })
    }

    /// Returns a triangle's corners in the space of the solid.
    #[inline]
    pub fn points(&self, triangle: TriangleId) -> Triangle {
        let [a, b, c] = self.mesh.points(triangle);
        [a + self.shift, b + self.shift, c + self.shift]
    }

    #[inline]
    pub(super) fn normal_z(&self, id: TriangleId) -> f64 {
        f64::from(self.normals_z[id])
    }

    /// Returns the triangles whose unit normal's Z passes `test`, in order.
    pub fn triangles_facing(&self, test: impl Fn(f64) -> bool + Sync) -> Vec<TriangleId> {
        self.mesh
            .triangles_where(|id| test(self.normal_z(id)) && self.is_included(id))
    }

    /// Returns the cuts that pass through a triangle.
    #[inline]
    fn cuts_through(&self, triangle: TriangleId) -> Range<usize> {
        let cuts_below =
            |corner: usize| self.cuts_below_vertex[self.mesh.triangles[triangle][corner]] as usize;
        let (a, b, c) = (cuts_below(0), cuts_below(1), cuts_below(2));
        a.min(b).min(c)..a.max(b).max(c)
    }

    /// Returns for each layer whether a triangle whose unit normal's Z passes `test` lies between its cut and the one
    /// below.
    pub fn layers_with(&self, test: impl Fn(f64) -> bool + Sync) -> Vec<bool> {
        let differences = self
            .mesh
            .par_triangle_ids()
            .step_by(TRIANGLES_PER_TALLY)
            .map(|first| self.tally(first, &test))
            .reduce_with(|a, b| a.iter().zip(b).map(|(a, b)| a + b).collect())
            .unwrap_or_else(|| vec![0; self.heights.count()]);
        let mut has_any = Vec::with_capacity(self.heights.count());
        let mut count = 0;
        for difference in &differences[..self.heights.count()] {
            count += difference;
            has_any.push(count > 0);
        }
        has_any
    }

    /// Counts one task's triangles that pass `test` in each layer, as the difference from the count of the layer below.
    fn tally(&self, first: TriangleId, test: impl Fn(f64) -> bool) -> Vec<i32> {
        let mut differences = vec![0; self.heights.count() + 2];
        for id in (first.0..self.mesh.triangles.len() as u32)
            .take(TRIANGLES_PER_TALLY)
            .map(TriangleId)
        {
            let cuts = self.cuts_through(id);
            let count = i32::from(test(self.normal_z(id)));
            differences[cuts.start] += count;
            differences[cuts.end + 1] -= count;
        }
        differences
    }

    /// Returns for each layer whether its outlines may differ from those below, because a vertex or a face that is not
    /// upright lies between their cuts.
    pub(super) fn changes(&self) -> Vec<bool> {
        let mut changes = self.layers_with(|normal_z| normal_z.abs() > UPRIGHT_SINE);
        for &layer_above in &self.cuts_below_vertex {
            if let Some(change) = changes.get_mut(layer_above as usize) {
                *change = true;
            }
        }
        changes
    }

    /// Returns the outlines of a layer, before they are united.
    pub(super) fn cut(&self, layer: usize) -> Region {
        let mut outlines = self.cut_without_posts(layer).outlines;
        outlines.loops.extend(self.posts_in(layer));
        outlines
    }

    pub(super) fn cut_without_posts(&self, layer: usize) -> Contours {
        let band = self.bands[layer / self.layers_per_band].iter().copied();
        let crossing =
            band.filter(|&id| self.layers_per_band == 1 || self.cuts_through(id).contains(&layer));
        self.cut_among(crossing, self.heights.cut(layer))
    }

    /// Returns the outlines of a layer's posts, which are simplified already.
    pub(super) fn posts_in(&self, layer: usize) -> impl Iterator<Item = Vec<DVec2>> {
        let posts = self
            .posts
            .iter()
            .filter(move |post| post.layers.contains(&layer));
        posts.map(|post| post.outline.clone())
    }

    /// Returns the outlines at each of some heights, which may be in any order. It looks at every triangle once.
    pub(super) fn outlines_at(&self, heights: &[f64]) -> Vec<Region> {
        if heights.is_empty() {
            return Vec::new();
        }
        let mut order: Vec<usize> = (0..heights.len()).collect();
        order.sort_by(|&a, &b| heights[a].total_cmp(&heights[b]));
        let count_up_to = |z: f64| order.partition_point(|&index| heights[index] <= z);
        let mut crossing = vec![Vec::new(); heights.len()];
        for id in self.mesh.triangle_ids().filter(|&id| self.is_included(id)) {
            let bounds = Bounds::of_triangle(self.points(id));
            for &index in &order[count_up_to(bounds.min.z)..count_up_to(bounds.max.z)] {
                crossing[index].push(id);
            }
        }
        let cuts = crossing.into_par_iter().zip(heights);
        cuts.map(|(ids, &z)| self.cut_among(ids.into_iter(), z).outlines)
            .collect()
    }

    /// Returns its vertices.
    pub fn vertices(&self) -> impl Iterator<Item = DVec3> {
        self.mesh
            .positions
            .iter()
            .map(|position| position + self.shift)
    }

    /// Groups some triangles by the vertices that they share.
    pub fn connected_groups(&self, triangles: Vec<TriangleId>) -> Vec<Vec<TriangleId>> {
        let mut sets = DisjointSets::new(triangles.len());
        let mut first_at_vertex = FxHashMap::default();
        for (index, &id) in (0..).zip(&triangles) {
            for vertex in self.mesh.triangles[id] {
                sets.join(index, *first_at_vertex.entry(vertex).or_insert(index));
            }
        }
        sets.into_groups(triangles)
    }

    /// Leaves out every triangle that is not within a box, in the space of the solid.
    pub(super) fn confine_to(&mut self, bounds: Bounds) {
        self.confines = Some(bounds);
        self.index_triangles();
    }

    #[inline]
    pub fn is_included(&self, id: TriangleId) -> bool {
        self.confines
            .is_none_or(|confines| confines.contains(&Bounds::of_triangle(self.points(id))))
    }

    fn cut_among(&self, triangles: impl Iterator<Item = TriangleId>, z: f64) -> Contours {
        contours(&self.mesh, triangles, |vertex| {
            self.position_over(vertex, z)
        })
    }

    /// Returns a vertex's position, with its height above `z` as Z.
    #[inline]
    fn position_over(&self, vertex: VertexId, z: f64) -> DVec3 {
        self.mesh.position(vertex) + self.shift - DVec3::Z * z
    }
}

/// Returns the meshes of some placements as one, in the world.
fn merged(model: &Model, placements: &[usize]) -> Mesh {
    let mut merged = Mesh::default();
    for &index in placements {
        let placement = &model.placements[index];
        let mesh = &model.shape(index).mesh;
        let first_vertex = merged.positions.len() as u32;
        let is_mirrored = placement.is_mirrored();
        merged.positions.par_extend(
            mesh.positions
                .par_iter()
                .with_min_len(CHUNK_LEN)
                .map(|&point| placement.to_world(point)),
        );
        merged
            .triangles
            .extend(mesh.triangles.iter().map(|&triangle| {
                flip_if(triangle, is_mirrored).map(|vertex| VertexId(first_vertex + vertex.0))
            }));
    }
    merged
}
