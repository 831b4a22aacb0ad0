//! Finds walls and pins under one line wide, and upright slits that fuse.
//!
//! Opposite edges of a layer give *strips*, and strips that adjoin, in a layer or across layers, are one *run*. Every
//! sharp tip, edge or V gives a run too, and is no fault. The widths tell them apart: a wall keeps about one width,
//! whereas a tip passes through every width on its way to nothing.

use super::feature::{FEATURE_MM, FUSING_SLITS_MM, Feature, LayerContext, Mark, extent};
use super::linking::cluster;
use super::strips::{LayerStrips, PIN_LENGTH_MM, Strip};
use super::widths::Widths;
use crate::base::readable;
use crate::check::{Kind, WallGenerator};
use crate::geometry::Region;
use crate::slice::{Layer, TIE_MM};
use rayon::prelude::*;

/// Strips within this many layer heights adjoin, so that a wall that slants stays one run.
const ADJOINING_LAYER_HEIGHTS: f64 = 1.5;
/// A shallow slit counts from this length, in mm, which is that of one small letter's strokes.
const MIN_ENGRAVING_MM: f64 = 5.0;
/// The top layers of any ridge are narrow, which is no fault. A run that is taller than this many layers is a fin.
pub const RIDGE_LAYERS: usize = 2;

/// What is narrow in one object.
pub struct Narrows {
    pub features: Vec<Feature>,
    /// The fraction of the length of all outlines that bounds material under one line wide.
    pub thin_fraction: f64,
}

/// Finds the lost features, thin walls and upright slits of one object.
pub fn narrows(context: &LayerContext) -> Narrows {
    let stack = context.stack;
    let slabs = stack.map_slabs(context.progress, |slab, layer, _| {
        SlabStrips::new(context, slab, layer)
    });

    let mut walls = Vec::new();
    let mut slits = Vec::new();
    let mut thin_outline_mm = 0.0;
    let mut outline_mm = 0_f64;
    for slab in slabs {
        walls.push(slab.walls);
        slits.push(slab.slits);
        thin_outline_mm += slab.thin_outline_mm;
        outline_mm += slab.outline_mm;
    }
    let mut features = Vec::new();
    for run in even_runs(context, &walls) {
        features.extend(run.into_wall(context));
    }
    for run in even_runs(context, &slits) {
        features.extend(run.into_slit(context));
    }
    Narrows {
        features,
        thin_fraction: thin_outline_mm / outline_mm.max(f64::MIN_POSITIVE),
    }
}

/// The strips of one slab.
struct SlabStrips {
    walls: Vec<Strip>,
    slits: Vec<Strip>,
    /// The length of outline along thin walls, in all its layers together.
    thin_outline_mm: f64,
    /// The length of all outlines, in all its layers together.
    outline_mm: f64,
}

impl SlabStrips {
    fn new(context: &LayerContext, slab: usize, layer: &Layer) -> Self {
        let LayerStrips { walls, slits } = LayerStrips::of(layer, context.line_mm());
        let layer_count = context.stack.slabs[slab].layers.len() as f64;
        let thin_outline_mm: f64 = walls.iter().map(|wall| 2.0 * wall.true_length()).sum();
        let outline_mm: f64 = layer.pieces.iter().map(Region::perimeter).sum();
        Self {
            walls,
            slits,
            thin_outline_mm: thin_outline_mm * layer_count,
            outline_mm: outline_mm * layer_count,
        }
    }
}

/// Joins the strips of all slabs into runs, and returns those that keep about one width.
fn even_runs(context: &LayerContext, strips_by_slab: &[Vec<Strip>]) -> Vec<Run> {
    let slant_mm = ADJOINING_LAYER_HEIGHTS * context.process.layer_mm;
    let groups = cluster(
        strips_by_slab,
        context.line_mm().max(slant_mm),
        |slab, index| std::iter::once(strips_by_slab[slab][index].centre_line),
    );
    groups
        .par_iter()
        .filter_map(|strips| {
            Run::if_even(context, strips).or_else(|| narrowest_part(context, strips))
        })
        .collect()
}

/// Returns what of a run is under Arachne's line, if that keeps about one width. Where lines are wider than that, the
/// stretch between the two widths can make a thin wall look like a tip.
fn narrowest_part(context: &LayerContext, strips: &[(usize, &Strip)]) -> Option<Run> {
    let max_width_mm = context.process.arachne_line_mm();
    let is_narrow =
        |(_, strip): &(usize, &Strip)| strip.widths.iter().all(|&width| width < max_width_mm);
    let narrow: Vec<(usize, &Strip)> = strips.iter().copied().filter(is_narrow).collect();
    if narrow.len() == strips.len() {
        return None;
    }
    Run::if_even(context, &narrow)
}

/// Strips that adjoin, and keep about one width.
struct Run {
    marks: Vec<Mark>,
    /// Its median width.
    width_mm: f64,
    /// Its length in an average layer.
    length_mm: f64,
    /// Its height at any one place. For a run that slants, that is less than the height of the layers that it spans.
    height_mm: f64,
    is_pin: bool,
}

impl Run {
    /// Measures strips that adjoin, given with their slabs from the bed up. Returns `None` for a ridge or a tip.
    fn if_even(context: &LayerContext, strips: &[(usize, &Strip)]) -> Option<Self> {
        let slabs = &context.stack.slabs;
        let &(lowest, _) = strips.first()?;
        let &(highest, _) = strips.last()?;
        let layer_count = slabs[highest].layers.end - slabs[lowest].layers.start;
        if layer_count <= RIDGE_LAYERS {
            return None;
        }
        let widths = Widths::of(context, strips);
        let width_mm = widths.median_if_even()?;
        let is_pin = widths.pin_length_mm > widths.total_length_mm / 2.0;
        let extent_mm = if is_pin {
            PIN_LENGTH_MM
        } else {
            extent(strips.iter().flat_map(|(_, strip)| strip.centre_line))
        };
        let side_area_mm2 = widths.total_length_mm * context.process.layer_mm;
        Some(Self {
            marks: marks_of(context, strips),
            width_mm,
            length_mm: widths.total_length_mm / layer_count as f64,
            height_mm: context
                .height_of(&(slabs[lowest].layers.start..slabs[highest].layers.end))
                .min(side_area_mm2 / extent_mm),
            is_pin,
        })
    }

    fn is_long(&self) -> bool {
        self.length_mm >= FEATURE_MM
    }

    fn is_large(&self) -> bool {
        self.is_long() && self.height_mm >= FEATURE_MM
    }

    /// Returns whether it is long, and taller than the top of a ridge or the bottom of a groove.
    fn is_fin(&self, context: &LayerContext) -> bool {
        self.height_mm > RIDGE_LAYERS as f64 * context.process.layer_mm + TIE_MM
            && self.is_long()
            && !self.is_pin
    }

    fn describe_size(&self) -> String {
        let height = readable::length(self.height_mm);
        if self.is_pin {
            format!("a pin {height} tall")
        } else {
            format!(
                "{} long and {height} tall",
                readable::length(self.length_mm)
            )
        }
    }

    /// Returns a run of material as a lost feature or a thin wall, unless it is too small to matter.
    fn into_wall(self, context: &LayerContext) -> Option<Feature> {
        let is_dropped = self.width_mm < context.min_width_mm();
        let kind = if is_dropped && (self.is_fin(context) || self.is_large()) {
            Kind::LostFeatures
        } else if self.is_large() {
            Kind::ThinWalls
        } else {
            return None;
        };
        let detail = format!(
            "{}; {}{}",
            context.printer.describe_wall(self.width_mm),
            self.describe_size(),
            what_slicers_do(context, is_dropped)
        );
        Some(Feature {
            thickness_mm: Some(self.width_mm),
            ..Feature::new(kind, self.marks, detail)
        })
    }

    /// Returns a run of air that fuses: as a tight gap if it is large, or as a lost feature if it is an engraved line.
    fn into_slit(self, context: &LayerContext) -> Option<Feature> {
        let (kind, noun) = if !FUSING_SLITS_MM.contains(&self.width_mm) {
            return None;
        } else if self.is_large() {
            (Kind::TightGaps, "a slit")
        } else if self.is_fin(context) && self.length_mm >= MIN_ENGRAVING_MM {
            (Kind::LostFeatures, "an engraved line")
        } else {
            return None;
        };
        let detail = format!(
            "{noun} of {}, {}",
            readable::length(self.width_mm),
            self.describe_size()
        );
        Some(Feature::new(kind, self.marks, detail))
    }
}

/// Returns a clause on what becomes of a wall under one line wide, where that depends on the slicer.
fn what_slicers_do(context: &LayerContext, is_dropped: bool) -> &'static str {
    match context.process.walls {
        WallGenerator::Unknown if !is_dropped => {
            "; Bambu Studio leaves it out, and PrusaSlicer prints it as one line"
        }
        WallGenerator::Classic => "; classic walls leave it out, so try Arachne in the slicer",
        _ => "",
    }
}

fn marks_of(context: &LayerContext, strips: &[(usize, &Strip)]) -> Vec<Mark> {
    let mut marks = Vec::new();
    for same_slab in strips.chunk_by(|(a, _), (b, _)| a == b) {
        let (slab, _) = same_slab[0];
        let loops = same_slab.iter().map(|(_, strip)| strip.outline()).collect();
        marks.push(context.mark(slab, Region { loops }));
    }
    marks
}
