//! An object's layers, as a slicer cuts them: at mid-height, by the non-zero rule, with negative volumes subtracted.

use super::TIE_MM;
use super::negatives::Negatives;
use super::solid::Solid;
use crate::base::{Progress, cached};
use crate::geometry::{
    Bounds, Region, Segment, distance_to_segment, encloses, flat_bounds, overlapping_pairs, sides,
};
use crate::model::Model;
use crate::spatial::Bvh;
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

/// Outlines are simplified by this much, which no printer resolves.
const TOLERANCE_MM: f64 = 0.005;
/// Slicers close an outline across a gap up to this wide. Past it, each guesses differently.
const SLICERS_CLOSE_MM: f64 = 2.0;
/// Slabs that one thread takes in a row, so that it has the one below at hand.
const SLABS_IN_A_ROW: usize = 8;

/// What is printed at one height.
#[derive(Default)]
pub struct Layer {
    /// Connected regions, each with its outer outline first.
    pub pieces: Vec<Region>,
    pub piece_bounds: Vec<Bounds>,
    /// Where the surface is inside out.
    pub folds: Region,
    /// Whether a hole left so wide a gap that this is only one guess at it.
    pub is_guessed: bool,
    /// All its edges, with a BVH over them.
    index: OnceLock<(Vec<Segment>, Bvh)>,
}

impl Layer {
    pub fn whole(&self) -> Region {
        self.pieces.iter().collect()
    }

    pub fn area(&self) -> f64 {
        self.pieces.iter().map(Region::area).sum()
    }

    /// Those whose boxes meet the one from `low` to `high`.
    fn edges_in(&self, low: DVec2, high: DVec2) -> Vec<Segment> {
        let (edges, bvh) = cached(&self.index, || {
            let edges: Vec<Segment> = self.pieces.iter().flat_map(Region::edges).collect();
            let bvh = Bvh::of_boxes(&edges.iter().map(flat_bounds).collect::<Vec<_>>());
            (edges, bvh)
        });
        bvh.items_near(&flat_bounds(&[low, high]))
            .into_iter()
            .map(|edge| edges[edge as usize])
            .collect()
    }

    /// At least those within `reach` of a point.
    pub fn edges_near(&self, point: DVec2, reach: f64) -> Vec<Segment> {
        self.edges_in(point - reach, point + reach)
    }

    pub fn contains(&self, point: DVec2) -> bool {
        encloses(self.edges_in(point, point.with_x(f64::MAX)), point)
    }

    /// Whether there is material within `reach` of a point.
    pub fn reaches(&self, point: DVec2, reach: f64) -> bool {
        self.edges_near(point, reach)
            .into_iter()
            .any(|edge| distance_to_segment(edge, point) <= reach)
            || self.contains(point)
    }
}

/// Consecutive layers that are the same, as in any upright wall. They are cut and judged once.
pub struct Slab {
    pub layers: Range<usize>,
    pub area_mm2: f64,
    pub is_guessed: bool,
    kept: Option<Arc<Layer>>,
}

/// All of it is in mm from `origin`, which lies on the bed.
pub struct LayerStack {
    pub origin: DVec3,
    pub layer_mm: f64,
    pub printed: Solid,
    pub cutters: Negatives,
    /// From the bed up.
    pub slabs: Vec<Slab>,
    has_several_shells: bool,
    /// Whether an outline that runs backwards is a fold, and not a fault that the topology checks report.
    is_evenly_wound: bool,
}

impl LayerStack {
    /// Layers are kept while `points_to_keep` lasts. The rest are cut again when they are asked for.
    pub fn new(
        model: &Model,
        parts: &[usize],
        cutters: &[usize],
        layer_mm: f64,
        points_to_keep: usize,
        progress: &Progress,
    ) -> Self {
        let bounds: Bounds = parts
            .iter()
            .map(|&index| model.placements[index].bounds)
            .collect();
        let origin = bounds.centre().with_z(model.placements[parts[0]].bed_mm);
        let count = ((bounds.max.z - origin.z + TIE_MM) / layer_mm).round() as usize;
        let shapes = || parts.iter().map(|&index| model.shape(index));
        let mut stack = Self {
            origin,
            layer_mm,
            printed: Solid::new(model, parts, origin, layer_mm, count),
            cutters: Negatives::new(model, parts, cutters, origin, layer_mm, count),
            slabs: Vec::new(),
            has_several_shells: shapes()
                .flat_map(|shape| &shape.shells().list)
                .filter(|shell| shell.has_volume())
                .nth(1)
                .is_some(),
            is_evenly_wound: shapes()
                .all(|shape| shape.edges().is_closed() && shape.inverted_shells().is_empty()),
        };
        let changes: Vec<Vec<bool>> = stack
            .cutters
            .changes()
            .chain([stack.printed.changes()])
            .collect();
        let starts_slab =
            |&layer: &usize| layer == 0 || changes.iter().any(|changes| changes[layer]);
        let starts: Vec<usize> = (0..count).filter(starts_slab).chain([count]).collect();
        let (kept_points, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let slab = |ends: &[usize]| {
            let is_wanted = progress
                .advance(done.fetch_add(1, Relaxed) as f64 / starts.len() as f64)
                .is_ok();
            let layer = if is_wanted {
                stack.cut(ends[0])
            } else {
                Layer::default()
            };
            let points = layer.pieces.iter().map(Region::point_count).sum();
            Slab {
                layers: ends[0]..ends[1],
                area_mm2: layer.area(),
                is_guessed: layer.is_guessed,
                kept: (kept_points.fetch_add(points, Relaxed) < points_to_keep)
                    .then(|| layer.into()),
            }
        };
        stack.slabs = starts
            .par_windows(2)
            .with_max_len(SLABS_IN_A_ROW)
            .map(slab)
            .collect();
        stack
    }

    fn cut(&self, layer: usize) -> Layer {
        let cut = self.printed.cut(layer);
        let outlines = cut.outlines.simplified(TOLERANCE_MM);
        let mut pieces = outlines.pieces();
        // If nothing overlaps or runs backwards, uniting changes no area.
        let is_tangled =
            (pieces.iter().map(Region::area).sum::<f64>() - outlines.area()).abs() > TOLERANCE_MM;
        let folds = if is_tangled && self.is_evenly_wound {
            outlines.inside_out()
        } else {
            Region::default()
        };
        if self.has_several_shells && may_touch(&outlines) {
            // Shells that were drawn to touch are a little apart once simplified.
            pieces = pieces
                .iter()
                .collect::<Region>()
                .closed(4.0 * TOLERANCE_MM)
                .pieces();
        }
        let cutters = self.cutters.cut(layer);
        if !cutters.is_empty() {
            pieces = pieces
                .iter()
                .collect::<Region>()
                .pieces_outside(&cutters.simplified(TOLERANCE_MM));
        }
        pieces.retain(|piece| piece.hydraulic_diameter() > 2.0 * TOLERANCE_MM);
        let piece_bounds = pieces.iter().map(Region::bounds).collect();
        Layer {
            pieces,
            piece_bounds,
            folds,
            is_guessed: cut.widest_gap > SLICERS_CLOSE_MM,
            index: OnceLock::new(),
        }
    }

    pub fn layer_count(&self) -> usize {
        self.slabs.last().map_or(0, |slab| slab.layers.end)
    }

    pub fn volume_mm3(&self) -> f64 {
        self.slabs.iter().fold(0.0, |sum, slab| {
            sum + slab.area_mm2 * slab.layers.len() as f64
        }) * self.layer_mm
    }

    /// The slab that a layer is in, or the number of slabs if it is above them all.
    pub fn slab_of(&self, layer: usize) -> usize {
        self.slabs.partition_point(|slab| slab.layers.end <= layer)
    }

    /// Empty above the top.
    pub fn slab_layer(&self, slab: usize) -> Arc<Layer> {
        let of_slab = |slab: &Slab| {
            slab.kept
                .clone()
                .unwrap_or_else(|| self.cut(slab.layers.start).into())
        };
        self.slabs.get(slab).map(of_slab).unwrap_or_default()
    }

    pub fn layer(&self, layer: usize) -> Arc<Layer> {
        self.slab_layer(self.slab_of(layer))
    }

    /// Whether any of these layers, or one next to them, is only a guess.
    pub fn is_guessed_near(&self, layers: &Range<usize>) -> bool {
        let slabs = self.slabs[self.slab_of(layers.start.saturating_sub(1))..].iter();
        slabs
            .take_while(|slab| slab.layers.start <= layers.end)
            .any(|slab| slab.is_guessed)
    }

    /// `work` on each slab in parallel, with its index, its layer and the layer below. Once cancelled, both are empty.
    pub fn map_slabs<T: Send>(
        &self,
        progress: &Progress,
        work: impl Fn(usize, &Layer, &Layer) -> T + Sync,
    ) -> Vec<T> {
        let done = AtomicUsize::new(0);
        let row = |first: usize| {
            let is_wanted = progress
                .advance(done.fetch_add(SLABS_IN_A_ROW, Relaxed) as f64 / self.slabs.len() as f64)
                .is_ok();
            let layer_of = move |slab: usize| {
                if is_wanted {
                    self.slab_layer(slab)
                } else {
                    Arc::default()
                }
            };
            let mut below = first.checked_sub(1).map(layer_of).unwrap_or_default();
            let work = &work;
            (first..self.slabs.len().min(first + SLABS_IN_A_ROW)).map(move |slab| {
                let here = layer_of(slab);
                let result = work(slab, &here, &below);
                below = here;
                result
            })
        };
        (0..self.slabs.len())
            .into_par_iter()
            .step_by(SLABS_IN_A_ROW)
            .with_max_len(1)
            .flat_map_iter(row)
            .collect()
    }
}

/// Whether two of the outlines come within the tolerance of each other.
fn may_touch(outlines: &Region) -> bool {
    let edges: Vec<(usize, Segment)> = outlines
        .loops
        .iter()
        .enumerate()
        .flat_map(|(index, outline)| sides(outline).map(move |edge| (index, edge)))
        .collect();
    let boxes: Vec<Bounds> = edges
        .iter()
        .map(|(_, edge)| flat_bounds(edge).grown(2.0 * TOLERANCE_MM))
        .collect();
    let is_near = |own: Segment, other: Segment| {
        own.iter()
            .any(|&end| distance_to_segment(other, end) < 4.0 * TOLERANCE_MM)
    };
    let mut touches = false;
    if outlines.loops.len() > 1 {
        overlapping_pairs(&boxes, |a, b| {
            let ((first_outline, first), (second_outline, second)) = (edges[a], edges[b]);
            touches |= first_outline != second_outline
                && (is_near(first, second) || is_near(second, first));
        });
    }
    touches
}
