//! An object's triangles, standing on its bed and indexed by height for cutting.

use super::contour::{Contours, contours};
use crate::base::CHUNK_LEN;
use crate::geometry::{Region, Triangle, triangle};
use crate::mesh::{Mesh, flip_if};
use crate::model::Model;
use glam::{DMat3, DVec3};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;

/// Cuts lie this far under each layer's middle, so that a flat face drawn exactly there is clearly on one side.
pub const TIE_MM: f64 = 1e-4;
/// The index may list a triangle this many times on average.
const MAX_ENTRIES_EACH: usize = 6;
const FREE_ENTRIES: usize = 2_000_000;

/// Several placed meshes as one, in mm, with the bed at Z = 0.
pub struct Solid {
    /// Shared with the model where a move is all that places it.
    mesh: Arc<Mesh>,
    shift: DVec3,
    layer_mm: f64,
    layers: usize,
    /// For each vertex, how many cuts lie at or under it.
    cuts_below: Vec<u32>,
    /// The triangles that each run of `layers_per_band` cuts may meet.
    bands: Vec<Vec<u32>>,
    layers_per_band: usize,
}

impl Solid {
    pub fn new(
        model: &Model,
        placements: &[usize],
        origin: DVec3,
        layer_mm: f64,
        layers: usize,
    ) -> Self {
        let (mesh, shift) = match *placements {
            [only] if model.placements[only].transform.matrix3 == DMat3::IDENTITY => (
                model.shape(only).mesh.clone(),
                model.placements[only].transform.translation - origin,
            ),
            _ => (Arc::new(merged(model, placements)), -origin),
        };
        let mut solid = Self {
            mesh,
            shift,
            layer_mm,
            layers,
            cuts_below: Vec::new(),
            bands: Vec::new(),
            layers_per_band: 1,
        };
        solid.cuts_below = solid
            .mesh
            .positions
            .par_iter()
            .with_min_len(CHUNK_LEN)
            .map(|point| solid.cuts_below(point.z + shift.z) as u32)
            .collect();
        let crossings: usize = solid
            .mesh
            .triangle_ids()
            .map(|id| solid.cuts_through(id).len())
            .sum();
        solid.layers_per_band =
            crossings / (MAX_ENTRIES_EACH * solid.mesh.triangles.len() + FREE_ENTRIES) + 1;
        let mut bands = vec![Vec::new(); layers.div_ceil(solid.layers_per_band)];
        for id in solid.mesh.triangle_ids() {
            let cuts = solid.cuts_through(id);
            if !cuts.is_empty() {
                for band in &mut bands
                    [cuts.start / solid.layers_per_band..=(cuts.end - 1) / solid.layers_per_band]
                {
                    band.push(id);
                }
            }
        }
        Self { bands, ..solid }
    }

    #[inline]
    pub fn points(&self, triangle: u32) -> Triangle {
        let [a, b, c] = self.mesh.points(triangle);
        [a + self.shift, b + self.shift, c + self.shift]
    }

    /// The triangles whose unit normal's Z passes `test`, in order.
    pub fn triangles_facing(&self, test: impl Fn(f64) -> bool + Sync) -> Vec<u32> {
        self.mesh
            .triangles_where(|id| test(triangle::normal(self.mesh.points(id)).z))
    }

    pub fn cut_height(&self, layer: usize) -> f64 {
        (layer as f64 + 0.5) * self.layer_mm - TIE_MM
    }

    /// How many cuts lie at or under a height.
    pub fn cuts_below(&self, z: f64) -> usize {
        let nearest = ((z + TIE_MM) / self.layer_mm) as usize;
        (nearest.saturating_add(usize::from(z >= self.cut_height(nearest)))).min(self.layers)
    }

    pub fn cuts_through(&self, triangle: u32) -> Range<usize> {
        let [a, b, c] = self.mesh.triangles[triangle as usize]
            .map(|vertex| self.cuts_below[vertex as usize] as usize);
        a.min(b).min(c)..a.max(b).max(c)
    }

    /// For each layer, whether a triangle whose unit normal's Z passes `test` lies between its cut and the one below.
    pub fn layers_with(&self, test: impl Fn(f64) -> bool + Sync) -> Vec<bool> {
        let of_run = |first: u32| {
            let mut steps = vec![0_i32; self.layers + 2];
            for id in (first..self.mesh.triangles.len() as u32).take(8 * CHUNK_LEN) {
                let (cuts, step) = (
                    self.cuts_through(id),
                    i32::from(test(triangle::normal(self.mesh.points(id)).z)),
                );
                steps[cuts.start] += step;
                steps[cuts.end + 1] -= step;
            }
            steps
        };
        let runs = self
            .mesh
            .triangle_ids()
            .into_par_iter()
            .step_by(8 * CHUNK_LEN)
            .map(of_run);
        let sum = |a: Vec<i32>, b: Vec<i32>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        let steps = runs
            .reduce_with(sum)
            .unwrap_or_else(|| vec![0; self.layers]);
        let depths = steps[..self.layers].iter().scan(0, |depth, step| {
            *depth += step;
            Some(*depth > 0)
        });
        depths.collect()
    }

    /// For each layer, whether its outlines may differ from those below.
    pub(super) fn changes(&self) -> Vec<bool> {
        /// Such a wall moves by less than a micron in a metre.
        const UPRIGHT: f64 = 1e-6;
        let mut changes = self.layers_with(|rise| rise.abs() > UPRIGHT);
        for &cuts in &self.cuts_below {
            if let Some(change) = changes.get_mut(cuts as usize) {
                *change = true;
            }
        }
        changes
    }

    pub(super) fn cut(&self, layer: usize) -> Contours {
        let band = self.bands[layer / self.layers_per_band].iter().copied();
        self.cut_among(
            band.filter(|&id| self.cuts_through(id).contains(&layer)),
            self.cut_height(layer),
        )
    }

    /// At any height. It looks at every triangle.
    pub fn outlines_at(&self, z: f64) -> Region {
        let crosses = |id: u32| {
            let sides = self.points(id).map(|corner| corner.z >= z);
            sides != [sides[0]; 3]
        };
        self.cut_among(self.mesh.triangles_where(crosses).into_iter(), z)
            .outlines
    }

    fn cut_among(&self, triangles: impl Iterator<Item = u32>, z: f64) -> Contours {
        contours(
            triangles.map(|id| &self.mesh.triangles[id as usize]),
            |vertex| self.mesh.position(vertex) + self.shift - DVec3::Z * z,
        )
    }
}

fn merged(model: &Model, placements: &[usize]) -> Mesh {
    let mut mesh = Mesh::default();
    for &index in placements {
        let (placement, own, base) = (
            &model.placements[index],
            &model.shape(index).mesh,
            mesh.positions.len() as u32,
        );
        mesh.positions.par_extend(
            own.positions
                .par_iter()
                .with_min_len(CHUNK_LEN)
                .map(|&point| placement.to_world(point)),
        );
        let is_mirrored = placement.is_mirrored();
        mesh.triangles.extend(
            own.triangles
                .iter()
                .map(|&triangle| flip_if(triangle, is_mirrored).map(|vertex| base + vertex)),
        );
    }
    mesh
}
