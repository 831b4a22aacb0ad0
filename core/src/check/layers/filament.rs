//! Estimates how much filament a slicer extrudes for an object, without supports and raft.
//!
//! # Method
//!
//! A slicer fills all of a layer but its *sparse* area, which gets only the infill's share. A layer's *core* is what
//! lies within its perimeters. The core is sparse where the cores of the top layers above and the bottom layers below
//! cover it too, and the rest of it is *skin*. The layers are united already, so shells that overlap count once.
//!
//! Offsetting and intersecting outlines would take longer than all the checks, so the share of each layer that is
//! sparse is measured along some dozens of parallel lines, exactly along each. A brim is added.
//!
//! # Sources
//!
//! The spacing of lines, the links between infill lines, the dropping of slivers of skin and the
//! thick bridge under a skin are PrusaSlicer's. `tests/slicer_estimates.py` compares the result with its G-code.
//!
//! # Why it ends
//!
//! Each slab is scanned once, and takes part in a fixed number of intersections however thick the skins are.
//!
//! # Where it fails
//!
//! It knows nothing of modifiers, of infill that thins out (lightning, adaptive cubic), or of purging. A small sparse
//! area counts as solid only if it is all the core of its piece. A long wall that lies exactly along the lines is
//! hit or missed by them, which moves the result for a block by up to 12%.

use super::feature::LayerContext;
use super::scan_lines::{ScanLines, Span, Spans};
use crate::check::Process;
use crate::geometry::{Bounds, Region};
use crate::slice::Layer;
use glam::Vec3Swizzles;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use std::ops::Range;

/// This many lines cross a square as large as the largest layer, which measures its share to about 1%.
const LINES_PER_SIDE: f64 = 24.0;
/// With no perimeters the wall is taken to be this thick, in mm, since the lines need one to find the outline.
const MIN_WALL_MM: f64 = 0.01;
/// The links between the lines of sparse infill run along half of its outline, which adds this many perimeters.
const INFILL_LINK_LINES: f64 = 0.5;
/// Infill overlaps the innermost perimeter by this fraction of a line.
const INFILL_OVERLAP_LINES: f64 = 0.25;
/// A skin that is narrower than this many lines, as on a steep slope, is left sparse.
const MIN_SKIN_LINES: f64 = 2.0;
/// A wider skin reaches this many lines into the sparse area, to be anchored there.
const SKIN_ANCHOR_LINES: f64 = 1.0;
/// A scan line crosses a strip at a slant. On average, its stretch in the strip is this many times the strip's width.
const SLANT: f64 = FRAC_PI_2;
/// The round strands of a bridge lie this far apart, in mm.
const BRIDGE_GAP_MM: f64 = 0.05;

/// What the lines find in one slab.
#[derive(Default)]
struct SlabCore {
    spans: Spans,
    /// The area that one mm of the lines stands for in this slab.
    mm2_per_mm: f64,
}

/// Returns the volume of filament in mm³, or `None` for resin. `bounds` is the box that the object was cut in.
pub fn filament_mm3(context: &LayerContext, bounds: Bounds) -> Option<f64> {
    if context.is_resin() {
        return None;
    }
    let object_mm3 = if context.process.is_vase {
        vase_mm3(context)
    } else {
        context.stack.volume_mm3() - saved_by_infill_mm3(context, bounds)
    };
    Some(object_mm3 + brim_mm3(context))
}

/// Returns the width that a line fills. Its sides are round, so that is less than its own width.
fn spacing_mm(width_mm: f64, layer_mm: f64) -> f64 {
    width_mm - layer_mm.min(width_mm) * (1.0 - FRAC_PI_4)
}

fn inner_spacing_mm(process: &Process) -> f64 {
    spacing_mm(process.inner_line_mm, process.layer_mm)
}

/// Returns how far the core lies from the outline.
fn wall_mm(process: &Process) -> f64 {
    let outer_mm = process
        .outer_line_mm
        .midpoint(spacing_mm(process.outer_line_mm, process.layer_mm));
    let mut inner_lines = process.perimeters as f64 - 1.0;
    if process.infill_fraction > 0.0 {
        inner_lines += INFILL_LINK_LINES;
    }
    (outer_mm + inner_lines * inner_spacing_mm(process)).max(MIN_WALL_MM)
}

/// Returns the volume that sparse infill leaves empty.
fn saved_by_infill_mm3(context: &LayerContext, bounds: Bounds) -> f64 {
    let LayerContext { stack, process, .. } = context;
    let cores = cores_of(context, bounds);
    let mut window = Window::over(&cores);
    let bridge_mm = FRAC_PI_4 * process.nozzle_mm.powi(2) / (process.nozzle_mm + BRIDGE_GAP_MM);
    let mut sparse_mm2 = 0.0;
    let mut measured_slab = 0;
    let mut empty_mm3 = 0.0;
    let mut covered_mm2 = 0.0;
    for layer in process.bottom_layers..stack.layer_count().saturating_sub(process.top_layers) {
        let slab = stack.slab_of(layer);
        let around = stack.slab_of(layer - process.bottom_layers)
            ..stack.slab_of(layer + process.top_layers) + 1;
        // In an upright wall, most layers are as the one before.
        if slab != measured_slab || around != window.slabs {
            measured_slab = slab;
            let core = &cores[slab];
            let new_mm2 =
                core.mm2_per_mm * sparse_length_mm(process, &core.spans, &window.move_to(around));
            covered_mm2 += (sparse_mm2 - new_mm2).max(0.0);
            sparse_mm2 = new_mm2;
        }
        empty_mm3 += (1.0 - process.infill_fraction) * sparse_mm2 * stack.heights.thickness(layer);
    }
    if process.top_layers == 0 {
        return empty_mm3;
    }
    // The first layer of a skin is a bridge over the infill, and so thicker than a layer.
    let bridges_mm3 = (covered_mm2 + sparse_mm2) * (bridge_mm - process.layer_mm).max(0.0);
    (empty_mm3 - bridges_mm3).max(0.0)
}

fn cores_of(context: &LayerContext, bounds: Bounds) -> Vec<SlabCore> {
    let largest_mm2 = context
        .stack
        .slabs
        .iter()
        .map(|slab| slab.area_mm2)
        .fold(0.0, f64::max);
    // No wall is thicker than the object is wide.
    let wall_mm = wall_mm(context.process).min(bounds.diagonal());
    let lines = ScanLines::over(
        bounds.size().xy(),
        wall_mm,
        largest_mm2.sqrt() / LINES_PER_SIDE,
    );
    context.stack.map_slabs(context.progress, |_, layer, _| {
        core_of(context.process, layer, &lines, wall_mm)
    })
}

fn core_of(process: &Process, layer: &Layer, lines: &ScanLines, wall_mm: f64) -> SlabCore {
    let mut spans = Vec::new();
    let mut scanned_mm2 = 0.0;
    let mut inside_mm = 0.0;
    // A piece that is no larger than a disc of solid wall has no core.
    let solid_mm2 = process.solid_below_mm2.max(PI * wall_mm.powi(2));
    for piece in &layer.pieces {
        let area_mm2 = piece.area();
        if area_mm2 > solid_mm2 {
            let scan = lines.scan(piece, wall_mm);
            scanned_mm2 += area_mm2;
            inside_mm += scan.inside_mm;
            if infill_area_mm2(process, &scan.core, lines) >= process.solid_below_mm2 {
                spans.extend(scan.core.0);
            }
        }
    }
    if spans.is_empty() {
        return SlabCore::default();
    }
    spans.sort_by(|a, b| a.start.total_cmp(&b.start));
    SlabCore {
        spans: Spans(spans),
        mm2_per_mm: scanned_mm2 / inside_mm,
    }
}

/// Returns the area that a slicer has to fill in a piece with this core. It reaches beyond the core, under the links
/// and into the perimeters.
fn infill_area_mm2(process: &Process, core: &Spans, lines: &ScanLines) -> f64 {
    let margin_mm = SLANT * (INFILL_LINK_LINES + INFILL_OVERLAP_LINES) * inner_spacing_mm(process);
    (core.length_mm() + 2.0 * margin_mm * core.0.len() as f64) * lines.spacing_mm
}

/// Returns the length of a core that is sparse, given the stretches of it that the layers above and below cover.
fn sparse_length_mm(process: &Process, core: &Spans, covered: &Spans) -> f64 {
    let line_mm = SLANT * inner_spacing_mm(process);
    let gain_beside = |skin_mm: f64| {
        if skin_mm < MIN_SKIN_LINES * line_mm {
            skin_mm
        } else {
            -SKIN_ANCHOR_LINES * line_mm
        }
    };
    let mut length_mm = 0.0;
    let mut rest = &covered.0[..];
    for whole in &core.0 {
        let within: &[Span];
        (within, rest) = rest.split_at(
            rest.iter()
                .take_while(|span| span.start <= whole.end)
                .count(),
        );
        let mut skin_start = whole.start;
        let mut sparse_mm = 0.0;
        for span in within {
            sparse_mm += gain_beside(span.start - skin_start) + span.end - span.start;
            skin_start = span.end;
        }
        if !within.is_empty() {
            length_mm += (sparse_mm + gain_beside(whole.end - skin_start)).max(0.0);
        }
    }
    length_mm
}

/// The intersection of the cores of some consecutive slabs, which only move up. It is a queue of two stacks.
struct Window<'a> {
    cores: &'a [SlabCore],
    slabs: Range<usize>,
    /// For each of the lower slabs from the top down, its intersection with those before it in this list.
    lower: Vec<Spans>,
    /// The intersection of the other slabs, if there are any.
    upper: Option<Spans>,
}

impl<'a> Window<'a> {
    fn over(cores: &'a [SlabCore]) -> Self {
        Self {
            cores,
            slabs: 0..0,
            lower: Vec::new(),
            upper: None,
        }
    }

    /// Moves to some slabs, of which there must be at least one, and returns what all of their cores cover.
    fn move_to(&mut self, slabs: Range<usize>) -> Spans {
        for core in &self.cores[self.slabs.end..slabs.end] {
            self.upper = Some(narrowed(&core.spans, self.upper.as_ref()));
        }
        for leaving in self.slabs.start..slabs.start {
            if self.lower.is_empty() {
                for core in self.cores[leaving..slabs.end].iter().rev() {
                    self.lower.push(narrowed(&core.spans, self.lower.last()));
                }
                self.upper = None;
            }
            self.lower.pop();
        }
        self.slabs = slabs;
        match self.lower.last() {
            Some(lower) => narrowed(lower, self.upper.as_ref()),
            None => self.upper.clone().unwrap_or_default(),
        }
    }
}

fn narrowed(spans: &Spans, other: Option<&Spans>) -> Spans {
    other.map_or_else(|| spans.clone(), |other| spans.intersection(other))
}

/// Returns the volume of a solid bottom, and above it one line round the largest piece of each layer.
fn vase_mm3(context: &LayerContext) -> f64 {
    let LayerContext { stack, process, .. } = context;
    let line_mm = spacing_mm(process.outer_line_mm, process.layer_mm);
    let volumes = stack.map_slabs(context.progress, |slab, layer, _| {
        let Range { start, end } = stack.slabs[slab].layers;
        let spiral_start = process.bottom_layers.clamp(start, end);
        let largest = layer
            .pieces
            .iter()
            .map(outside_of)
            .max_by(|a, b| a.area().total_cmp(&b.area()));
        let spiral_mm = largest.map_or(0.0, |outside| {
            outside.grown(-process.outer_line_mm / 2.0).perimeter()
        });
        layer.area() * context.height_of(&(start..spiral_start))
            + spiral_mm * line_mm * context.height_of(&(spiral_start..end))
    });
    volumes.iter().sum()
}

fn brim_mm3(context: &LayerContext) -> f64 {
    let LayerContext { stack, process, .. } = context;
    if process.brim_mm == 0.0 || process.has_raft {
        return 0.0;
    }
    let outsides: Vec<Region> = stack.layer(0).pieces.iter().map(outside_of).collect();
    let footprint = Region::from_iter(&outsides);
    footprint.grown(process.brim_mm).minus(&footprint).area() * process.first_layer_mm
}

/// Returns a piece with its holes filled.
fn outside_of(piece: &Region) -> Region {
    Region {
        loops: piece.loops.iter().take(1).cloned().collect(),
    }
}
