//! An object's layers, as a slicer cuts them: at mid-height, by the non-zero rule, with negative volumes subtracted.

use super::lone_outlines::take_lone_pieces;
use super::negatives::Negatives;
use super::packed::PackedLayer;
use super::sheets::{sheets_of, without_remains_of};
use super::{Layer, LayerHeights, Solid};
use crate::base::{Progress, lock};
use crate::geometry::{
    Bounds, Region, Segment, distance_to_segment, flat_bounds, overlapping_pairs, sides,
};
use crate::model::Model;
use glam::DVec3;
use rayon::prelude::*;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

/// Outlines are simplified by this much, in mm, which no printer resolves.
pub const TOLERANCE_MM: f64 = 0.005;
/// Shells that were drawn to touch may be up to this far apart once their outlines are simplified, in mm.
const SEAM_MM: f64 = 4.0 * TOLERANCE_MM;
/// Uniting outlines may change their area by this much through rounding alone.
const AREA_TOLERANCE_MM2: f64 = 0.005;
/// Slicers close an outline across a gap up to this wide, in mm. Past it, each guesses differently.
const SLICERS_CLOSE_MM: f64 = 2.0;
/// For each point that is kept in a whole layer, this many more are kept in packed ones.
const PACKED_POINTS_RATIO: usize = 8;
/// This many of the layers that were not kept whole stay at hand once they are unpacked or cut again.
const RECENT_LAYERS: usize = 64;
/// One parallel task takes this many consecutive slabs, so that it mostly has the layer below a slab at hand.
const SLABS_PER_TASK: usize = 8;

/// Consecutive layers that are the same, as in any upright wall. They are cut and judged once.
pub struct Slab {
    pub layers: Range<usize>,
    /// The area of each of its layers.
    pub area_mm2: f64,
    /// The flat boxes in which its layer is only a guess, because a hole left so wide a gap in an outline that slicers
    /// would each close it differently.
    pub guesses: Vec<Bounds>,
    /// Whether its layer has any [`Layer::folds`].
    pub has_folds: bool,
    /// Whether its layer has any [`Layer::sheets`].
    pub has_sheets: bool,
    kept: Kept,
}

/// What there was room to keep of a slab's layer.
enum Kept {
    Whole(Arc<Layer>),
    Packed(PackedLayer),
    Nothing,
}

impl Kept {
    /// Keeps a layer that comes after others of `points_before` points.
    fn of(layer: Layer, points_before: usize, points_to_keep: usize) -> Self {
        if points_before < points_to_keep {
            Self::Whole(Arc::new(layer))
        } else if points_before < (1 + PACKED_POINTS_RATIO) * points_to_keep {
            PackedLayer::of(&layer).map_or(Self::Nothing, Self::Packed)
        } else {
            Self::Nothing
        }
    }
}

/// The part of the world that an object is cut in.
#[derive(Clone, Copy)]
pub struct Extent {
    /// Triangles outside this box are left out.
    pub bounds: Bounds,
    /// The Z of the bed.
    pub bed_mm: f64,
}

impl Extent {
    /// Returns the height of its top above the bed.
    pub fn height_mm(&self) -> f64 {
        self.bounds.max.z - self.bed_mm
    }
}

/// The outlines at one height. They are not united.
pub struct Cut {
    pub printed: Region,
    /// What the negative volumes take out.
    pub removed: Region,
}

/// All the layers of one object. Its coordinates are in mm from `origin`.
pub struct LayerStack {
    /// The point of the bed under the object's centre, in the world.
    pub origin: DVec3,
    /// No two of its points are farther apart than this, as seen from above.
    pub breadth_mm: f64,
    pub heights: Arc<LayerHeights>,
    pub printed: Solid,
    pub negatives: Negatives,
    /// The slabs, from the bed up.
    pub slabs: Vec<Slab>,
    /// The layers that were unpacked or cut again most recently, each with its index.
    recent: Mutex<VecDeque<(usize, Arc<Layer>)>>,
    /// Whether more than one shell has a volume. Only then are seams between shells looked for.
    has_several_shells: bool,
    /// Whether the meshes are closed and face outward. Only then is an outline that runs backwards a fold, and not a
    /// fault that the topology checks report.
    is_evenly_wound: bool,
}

impl LayerStack {
    /// Cuts the placements `parts`, less the placements `negatives`.
    ///
    /// Layers are kept whole until they hold `points_to_keep` points, and then packed. Any that are past the room for
    /// that too are cut again whenever they are asked for.
    pub fn new(
        model: &Model,
        parts: &[usize],
        negatives: &[usize],
        Extent { bounds, bed_mm }: Extent,
        heights: LayerHeights,
        points_to_keep: usize,
        progress: &Progress,
    ) -> Self {
        let origin = bounds.centre().with_z(bed_mm);
        let in_stack = Bounds {
            min: bounds.min - origin,
            max: bounds.max - origin,
        };
        let layer_count = heights.count();
        let heights = Arc::new(heights);
        let shapes = || parts.iter().map(|&part| model.shape(part));
        let shells = shapes().flat_map(|shape| &shape.shells().list);
        let mut stack = Self {
            origin,
            breadth_mm: bounds.size().truncate().length(),
            printed: Solid::new(model, parts, origin, &heights),
            negatives: Negatives::new(model, parts, negatives, origin, in_stack, &heights),
            heights,
            slabs: Vec::new(),
            recent: Mutex::default(),
            has_several_shells: shells.filter(|shell| shell.has_volume()).count() > 1,
            is_evenly_wound: shapes()
                .all(|shape| shape.edges().is_closed() && shape.inverted_shells().is_empty()),
        };
        if !parts
            .iter()
            .all(|&part| bounds.contains(&model.placements[part].bounds))
        {
            stack.printed.confine_to(in_stack.grown(SEAM_MM));
        }
        stack.slabs = stack.cut_slabs(&stack.slab_limits(layer_count), points_to_keep, progress);
        let slabs = || stack.slabs.iter();
        log::debug!(
            "cut {layer_count} layers as {} slabs, of which {} are guessed and {} did not fit in memory",
            stack.slabs.len(),
            slabs().filter(|slab| !slab.guesses.is_empty()).count(),
            slabs()
                .filter(|slab| matches!(slab.kept, Kept::Nothing))
                .count()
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
                let (layer, guesses) = match progress.advance(fraction) {
                    Ok(()) => self.cut(ends[0]),
                    Err(_) => Default::default(),
                };
                let points_before = points_cut.fetch_add(layer.point_count(), Relaxed);
                Slab {
                    layers: ends[0]..ends[1],
                    area_mm2: layer.area(),
                    guesses,
                    has_folds: !layer.folds.is_empty(),
                    has_sheets: !layer.sheets.is_empty(),
                    kept: Kept::of(layer, points_before, points_to_keep),
                }
            })
            .collect()
    }

    /// Cuts one layer: unites its outlines, closes the seams between shells, and subtracts the negative volumes.
    /// Returns it with its [`Slab::guesses`].
    fn cut(&self, layer: usize) -> (Layer, Vec<Bounds>) {
        let contours = self.printed.cut_without_posts(layer);
        let mut loops = contours.outlines.simplified(TOLERANCE_MM).loops;
        loops.extend(self.printed.posts_in(layer));
        let mut outlines = Region::of_distinct(loops);
        let mut lone_pieces = take_lone_pieces(&mut outlines);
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
            pieces.append(&mut lone_pieces);
            pieces = Region::from_iter(&pieces).pieces_outside(&removed.simplified(TOLERANCE_MM));
        }
        // A sliver no wider than the tolerance may come of simplifying alone.
        for pieces in [&mut pieces, &mut lone_pieces] {
            pieces.retain(|piece| piece.hydraulic_diameter() > 2.0 * TOLERANCE_MM);
        }
        let lone_count = lone_pieces.len();
        pieces.extend(lone_pieces);
        let mut layer = Layer::of_pieces(pieces);
        layer.lone_count = lone_count;
        let normal_z = |side: usize| {
            let triangle = contours.triangles.get(side);
            triangle.map_or(0.0, |&id| self.printed.normal_z(id))
        };
        let sheets = sheets_of(&contours.outlines, normal_z, &layer, &removed);
        layer = without_remains_of(&sheets, layer, TOLERANCE_MM);
        layer.sheets = sheets;
        layer.folds = folds;
        (
            layer,
            contours.joins.iter().filter_map(guess_around).collect(),
        )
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
        let index = slab.layers.start;
        match &slab.kept {
            Kept::Whole(layer) => layer.clone(),
            Kept::Packed(packed) => self.recent_or(index, || packed.unpack()),
            Kept::Nothing => self.recent_or(index, || self.cut(index).0),
        }
    }

    /// Returns a layer that was not kept whole. The latest are remembered, since an analysis asks for one many times
    /// running.
    fn recent_or(&self, index: usize, make: impl FnOnce() -> Layer) -> Arc<Layer> {
        if let Some((_, layer)) = lock(&self.recent).iter().find(|(known, _)| *known == index) {
            return layer.clone();
        }
        let layer = Arc::new(make());
        let mut recent = lock(&self.recent);
        recent.truncate(RECENT_LAYERS - 1);
        recent.push_front((index, layer.clone()));
        layer
    }

    /// Returns the layer with this index. Above the top, it is empty.
    pub fn layer(&self, layer: usize) -> Arc<Layer> {
        self.slab_layer(self.slab_of(layer))
    }

    /// Cuts the object at each of some heights that are no layer's.
    pub fn cuts_at(&self, heights: &[f64]) -> Vec<Cut> {
        let printed = self.printed.outlines_at(heights).into_iter();
        let cuts = printed.zip(self.negatives.outlines_at(heights));
        cuts.map(|(printed, removed)| Cut { printed, removed })
            .collect()
    }

    /// Calls `work` on each slab in parallel, with the slab's index, its layer and the layer below, and returns the
    /// results from the bed up. Once `progress` is cancelled, both layers are empty.
    pub fn map_slabs<T: Send>(
        &self,
        progress: &Progress,
        work: impl Fn(usize, &Layer, &Layer) -> T + Sync,
    ) -> Vec<T> {
        self.map_slabs_as(
            progress,
            |layer| layer,
            |slab, here, below| work(slab, here, below),
        )
    }

    /// Does as [`Self::map_slabs`] with what `derive` makes of each layer, which is mostly made only once.
    pub fn map_slabs_as<D, T: Send>(
        &self,
        progress: &Progress,
        derive: impl Fn(Arc<Layer>) -> D + Sync,
        work: impl Fn(usize, &D, &D) -> T + Sync,
    ) -> Vec<T> {
        let count = self.slabs.len();
        let slabs_begun = AtomicUsize::new(0);
        let map_from = |first: usize| {
            let fraction = slabs_begun.fetch_add(SLABS_PER_TASK, Relaxed) as f64 / count as f64;
            let is_cancelled = progress.advance(fraction).is_err();
            let layer_of = |slab: Option<usize>| match slab {
                Some(slab) if !is_cancelled => derive(self.slab_layer(slab)),
                _ => derive(Arc::default()),
            };
            let mut below = layer_of(first.checked_sub(1));
            let mut results = Vec::with_capacity(SLABS_PER_TASK);
            for slab in first..count.min(first + SLABS_PER_TASK) {
                let here = layer_of(Some(slab));
                results.push(work(slab, &here, &below));
                below = here;
            }
            results
        };
        let firsts = (0..count).into_par_iter().step_by(SLABS_PER_TASK);
        firsts.with_max_len(1).flat_map_iter(map_from).collect()
    }
}

/// Returns the box within which a line that closes an outline may be wrong, unless slicers all close it so.
fn guess_around(join: &Segment) -> Option<Bounds> {
    let length = join[0].distance(join[1]);
    // The missing surface may have bulged as far as half a circle.
    (length > SLICERS_CLOSE_MM).then(|| flat_bounds(join).grown(length / 2.0))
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
