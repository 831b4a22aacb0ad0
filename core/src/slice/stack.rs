//! An object's layers, as a slicer cuts them: at mid-height, by the non-zero rule, with negative volumes subtracted.

use super::negatives::Negatives;
use super::{Layer, LayerHeights, Solid};
use crate::base::Progress;
use crate::geometry::{
    Bounds, Region, Segment, distance_to_segment, flat_bounds, overlapping_pairs, sides,
};
use crate::model::Model;
use glam::DVec3;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Outlines are simplified by this much, in mm, which no printer resolves.
const TOLERANCE_MM: f64 = 0.005;
/// Shells that were drawn to touch may be up to this far apart once their outlines are simplified, in mm.
const SEAM_MM: f64 = 4.0 * TOLERANCE_MM;
/// Uniting outlines may change their area by this much through rounding alone.
const AREA_TOLERANCE_MM2: f64 = 0.005;
/// Slicers close an outline across a gap up to this wide, in mm. Past it, each guesses differently.
const SLICERS_CLOSE_MM: f64 = 2.0;
/// One parallel task takes this many consecutive slabs, so that it mostly has the layer below a slab at hand.
const SLABS_PER_TASK: usize = 8;

/// Consecutive layers that are the same, as in any upright wall. They are cut and judged once.
pub struct Slab {
    pub layers: Range<usize>,
    /// The area of each of its layers.
    pub area_mm2: f64,
    /// Whether its layer is only a guess; see [`Layer::is_guessed`].
    is_guessed: bool,
    /// Its layer, if there was room to keep that in memory.
    kept: Option<Arc<Layer>>,
}

/// All the layers of one object. Its coordinates are in mm from `origin`.
pub struct LayerStack {
    /// The point of the bed under the object's centre, in the world.
    pub origin: DVec3,
    pub heights: Arc<LayerHeights>,
    pub printed: Solid,
    pub negatives: Negatives,
    /// The slabs, from the bed up.
    pub slabs: Vec<Slab>,
    /// Whether more than one shell has a volume. Only then are seams between shells looked for.
    has_several_shells: bool,
    /// Whether the meshes are closed and face outward. Only then is an outline that runs backwards a fold, and not a
    /// fault that the topology checks report.
    is_evenly_wound: bool,
}

impl LayerStack {
    /// Cuts the placements `parts`, less the placements `negatives`.
    ///
    /// Layers are kept until they hold `points_to_keep` points. The others are cut again whenever they are asked for.
    pub fn new(
        model: &Model,
        parts: &[usize],
        negatives: &[usize],
        heights: LayerHeights,
        points_to_keep: usize,
        progress: &Progress,
    ) -> Self {
        let bounds: Bounds = parts
            .iter()
            .map(|&part| model.placements[part].bounds)
            .collect();
        let origin = bounds.centre().with_z(model.placements[parts[0]].bed_mm);
        let layer_count = heights.count();
        let heights = Arc::new(heights);
        let shapes = || parts.iter().map(|&part| model.shape(part));
        let shells = shapes().flat_map(|shape| &shape.shells().list);
        let mut stack = Self {
            origin,
            printed: Solid::new(model, parts, origin, &heights),
            negatives: Negatives::new(model, parts, negatives, origin, &heights),
            heights,
            slabs: Vec::new(),
            has_several_shells: shells.filter(|shell| shell.has_volume()).count() > 1,
            is_evenly_wound: shapes()
                .all(|shape| shape.edges().is_closed() && shape.inverted_shells().is_empty()),
        };
        stack.slabs = stack.cut_slabs(&stack.slab_limits(layer_count), points_to_keep, progress);
        let slabs = || stack.slabs.iter();
        log::debug!(
            "cut {layer_count} layers as {} slabs, of which {} are guessed and {} did not fit in memory",
            stack.slabs.len(),
            slabs().filter(|slab| slab.is_guessed).count(),
            slabs().filter(|slab| slab.kept.is_none()).count()
        );
        stack
    }

    /// Returns the first layer of each slab, and then the number of layers.
    fn slab_limits(&self, layer_count: usize) -> Vec<usize> {
        let mut changes_by_solid: Vec<Vec<bool>> = self.negatives.changes().collect();
        changes_by_solid.push(self.printed.changes());
        (0..layer_count)
            .filter(|&layer| layer == 0 || changes_by_solid.iter().any(|changes| changes[layer]))
            .chain([layer_count])
            .collect()
    }

    /// Cuts the slabs between `limits` in parallel. Once `progress` is cancelled, the remaining ones are left empty.
    fn cut_slabs(&self, limits: &[usize], points_to_keep: usize, progress: &Progress) -> Vec<Slab> {
        let slabs_begun = AtomicUsize::new(0);
        let points_cut = AtomicUsize::new(0);
        limits
            .par_windows(2)
            .with_max_len(SLABS_PER_TASK)
            .map(|ends| {
                let fraction = slabs_begun.fetch_add(1, Relaxed) as f64 / limits.len() as f64;
                let layer = match progress.advance(fraction) {
                    Ok(()) => self.cut(ends[0]),
                    Err(_) => Layer::default(),
                };
                let points = layer.pieces.iter().map(Region::point_count).sum();
                let has_room = points_cut.fetch_add(points, Relaxed) < points_to_keep;
                Slab {
                    layers: ends[0]..ends[1],
                    area_mm2: layer.area(),
                    is_guessed: layer.is_guessed,
                    kept: has_room.then(|| Arc::new(layer)),
                }
            })
            .collect()
    }

    /// Cuts one layer: unites its outlines, closes the seams between shells, and subtracts the negative volumes.
    fn cut(&self, layer: usize) -> Layer {
        let contours = self.printed.cut(layer);
        let outlines = contours.outlines.simplified(TOLERANCE_MM);
        let mut pieces = outlines.pieces();

        // If nothing overlaps or runs backwards, uniting changes no area.
        let united_area: f64 = pieces.iter().map(Region::area).sum();
        let is_self_intersecting = (united_area - outlines.area()).abs() > AREA_TOLERANCE_MM2;
        let folds = if is_self_intersecting && self.is_evenly_wound {
            outlines.inside_out()
        } else {
            Region::default()
        };

        if self.has_several_shells && has_seam(&outlines) {
            pieces = Region::from_iter(&pieces)
                .with_gaps_filled(SEAM_MM)
                .pieces();
        }
        let removed = self.negatives.cut(layer);
        if !removed.is_empty() {
            pieces = Region::from_iter(&pieces).pieces_outside(&removed.simplified(TOLERANCE_MM));
        }
        // A sliver no wider than the tolerance may come of simplifying alone.
        pieces.retain(|piece| piece.hydraulic_diameter() > 2.0 * TOLERANCE_MM);
        Layer::new(pieces, folds, contours.widest_gap > SLICERS_CLOSE_MM)
    }

    pub fn layer_count(&self) -> usize {
        self.slabs.last().map_or(0, |slab| slab.layers.end)
    }

    pub fn volume_mm3(&self) -> f64 {
        let volume_of = |slab: &Slab| slab.area_mm2 * self.heights.span(&slab.layers);
        self.slabs
            .iter()
            .map(volume_of)
            .fold(0.0, |sum, mm3| sum + mm3)
    }

    /// Returns the slab that a layer is in, or the number of slabs if it is above them all.
    pub fn slab_of(&self, layer: usize) -> usize {
        self.slabs.partition_point(|slab| slab.layers.end <= layer)
    }

    /// Returns the layer that a slab repeats. Above the top, it is empty.
    pub fn slab_layer(&self, slab: usize) -> Arc<Layer> {
        let Some(slab) = self.slabs.get(slab) else {
            return Arc::default();
        };
        match &slab.kept {
            Some(layer) => layer.clone(),
            None => Arc::new(self.cut(slab.layers.start)),
        }
    }

    /// Returns the layer with this index. Above the top, it is empty.
    pub fn layer(&self, layer: usize) -> Arc<Layer> {
        self.slab_layer(self.slab_of(layer))
    }

    /// Returns whether any of these layers, or one next to them, is only a guess.
    pub fn is_guessed_near(&self, layers: &Range<usize>) -> bool {
        let first = self.slab_of(layers.start.saturating_sub(1));
        self.slabs[first..]
            .iter()
            .take_while(|slab| slab.layers.start <= layers.end)
            .any(|slab| slab.is_guessed)
    }

    /// Calls `work` on each slab in parallel, with the slab's index, its layer and the layer below, and returns the
    /// results from the bed up. Once `progress` is cancelled, both layers are empty.
    pub fn map_slabs<T: Send>(
        &self,
        progress: &Progress,
        work: impl Fn(usize, &Layer, &Layer) -> T + Sync,
    ) -> Vec<T> {
        let count = self.slabs.len();
        let slabs_begun = AtomicUsize::new(0);
        (0..count)
            .into_par_iter()
            .step_by(SLABS_PER_TASK)
            .with_max_len(1)
            .flat_map_iter(|first| {
                let fraction = slabs_begun.fetch_add(SLABS_PER_TASK, Relaxed) as f64 / count as f64;
                let slabs = first..count.min(first + SLABS_PER_TASK);
                match progress.advance(fraction) {
                    Ok(()) => self.map_consecutive(slabs, &work),
                    Err(_) => {
                        let empty = Layer::default();
                        slabs.map(|slab| work(slab, &empty, &empty)).collect()
                    }
                }
            })
            .collect()
    }

    fn map_consecutive<T>(
        &self,
        slabs: Range<usize>,
        work: impl Fn(usize, &Layer, &Layer) -> T,
    ) -> Vec<T> {
        let mut below = match slabs.start {
            0 => Arc::default(),
            first => self.slab_layer(first - 1),
        };
        let mut results = Vec::with_capacity(slabs.len());
        for slab in slabs {
            let here = self.slab_layer(slab);
            results.push(work(slab, &here, &below));
            below = here;
        }
        results
    }
}

/// Returns whether a corner of one outline comes within [`SEAM_MM`] of another outline.
fn has_seam(outlines: &Region) -> bool {
    if outlines.loops.len() < 2 {
        return false;
    }
    let mut edges: Vec<(usize, Segment)> = Vec::new();
    for (index, outline) in outlines.loops.iter().enumerate() {
        edges.extend(sides(outline).map(|edge| (index, edge)));
    }
    let boxes: Vec<Bounds> = edges
        .iter()
        .map(|(_, edge)| flat_bounds(edge).grown(SEAM_MM / 2.0))
        .collect();
    let mut found = false;
    overlapping_pairs(&boxes, |a, b| {
        let (first_outline, first) = edges[a];
        let (second_outline, second) = edges[b];
        found |= first_outline != second_outline
            && (has_end_at_seam(first, second) || has_end_at_seam(second, first));
    });
    found
}

fn has_end_at_seam(edge: Segment, other: Segment) -> bool {
    edge.iter()
        .any(|&end| distance_to_segment(other, end) < SEAM_MM)
}
