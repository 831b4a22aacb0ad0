//! Finds hollows that keep resin in, that drain badly, or that pull a vacuum on the film at the bottom of the vat.
//!
//! The first layer is on the plate, and the newest one faces the vat. Hollows that have no way to the outside when
//! their layer is printed are *sealed*. A group of them is a trap if it never opens, and otherwise a suction cup.

use super::feature::{Feature, LayerContext, Mark, layers_of};
use super::hollows::{Air, Airways, regions_of};
use super::linking::{SlabItem, overlaps};
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::{Region, Segment};
use crate::slice::TIE_MM;
use std::collections::BTreeMap;

/// Less trapped resin than this is not reported.
const MIN_TRAPPED_MM3: f64 = 1.0;
/// A cup that is nowhere this large across is not reported. A vacuum on this area pulls with one newton.
const MIN_CUP_MM2: f64 = 10.0;
/// A shallower cup is broken open as the film peels.
const MIN_CUP_DEPTH_MM: f64 = 0.5;
/// Resin makers' guides ask for drains of 2.5 mm at least. This leaves room for one that is drawn so, in facets.
const MIN_DRAIN_MM: f64 = 2.2;
/// A drain is too small only for a hollow that is this large across, which is a circle of twice its width.
const MIN_DRAINED_MM2: f64 = 20.0;
const MM3_PER_ML: f64 = 1000.0;

/// Returns a feature for each resin trap, suction cup and small drain that is large enough to matter.
pub fn traps_and_cups(context: &LayerContext) -> Vec<Feature> {
    let Some(airways) = Airways::trace(context, 0.0) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for hollows in &airways.sealed {
        let cavity = Cavity::new(context, &airways, hollows);
        let (kind, detail) = if airways.is_trapped(hollows[0]) {
            (Kind::TrappedResin, cavity.as_trap())
        } else {
            (Kind::SuctionCups, cavity.as_cup(context))
        };
        found.extend(detail.map(|detail| (cavity, kind, detail)));
    }
    let hollows = found.iter().flat_map(|(cavity, ..)| cavity.hollows);
    let regions = regions_of(context, hollows.copied(), 0.0);
    let mut features = Vec::new();
    for (cavity, kind, detail) in found {
        let marks = marks_of(context, cavity.hollows, &regions, 0.0);
        features.extend(cavity.feature(context, kind, marks, detail));
    }
    if airways.largest_mm2() >= MIN_DRAINED_MM2 {
        features.extend(small_drains(context, &airways));
    }
    features
}

/// Returns a feature for each cavity that has a way out, but none as wide as a drain should be.
fn small_drains(context: &LayerContext, all_ways: &Airways) -> Vec<Feature> {
    let Some(wide_ways) = Airways::trace(context, MIN_DRAIN_MM) else {
        return Vec::new();
    };
    let mut cavities: Vec<Cavity> = wide_ways
        .sealed
        .iter()
        .filter(|cores| wide_ways.is_trapped(cores[0]))
        .map(|cores| Cavity::new(context, &wide_ways, cores))
        .collect();
    let widest_cores = regions_of(
        context,
        cavities.iter().map(|cavity| cavity.widest),
        MIN_DRAIN_MM,
    );
    cavities.retain(|cavity| {
        let core = &widest_cores[&cavity.widest];
        core.grown(MIN_DRAIN_MM / 2.0).area() >= MIN_DRAINED_MM2
            && !is_shut_in(context, all_ways, cavity.widest.slab, core)
    });
    let cores = cavities.iter().flat_map(|cavity| cavity.hollows);
    let regions = regions_of(context, cores.copied(), MIN_DRAIN_MM);
    let feature_of = |cavity: &Cavity| {
        let marks = marks_of(context, cavity.hollows, &regions, MIN_DRAIN_MM);
        let depth = readable::length(context.height_of(&layers_of(&marks)));
        let detail = format!("a hollow {depth} deep has no opening of 2.5 mm");
        Feature::new(Kind::SmallDrains, marks, detail)
    };
    cavities.iter().map(feature_of).collect()
}

/// Returns whether a region of a slab's air has no way out at all.
fn is_shut_in(context: &LayerContext, all_ways: &Airways, slab: usize, air: &Region) -> bool {
    let hollows = Air::of(&context.stack.slab_layer(slab), 0.0).hollows;
    overlaps(std::slice::from_ref(air), &hollows)
        .iter()
        .any(|&[_, index]| all_ways.is_trapped(SlabItem { slab, index }))
}

/// Sealed hollows that connect through the layers.
struct Cavity<'a> {
    /// Its hollows, from the plate onwards.
    hollows: &'a [SlabItem],
    volume_mm3: f64,
    widest: SlabItem,
    max_area_mm2: f64,
}

impl<'a> Cavity<'a> {
    fn new(context: &LayerContext, airways: &Airways, hollows: &'a [SlabItem]) -> Self {
        let mut cavity = Self {
            hollows,
            volume_mm3: 0.0,
            widest: hollows[0],
            max_area_mm2: 0.0,
        };
        for &hollow in hollows {
            let area = airways.area_mm2(hollow);
            cavity.volume_mm3 += area * context.slab_height(hollow.slab);
            if area > cavity.max_area_mm2 {
                cavity.max_area_mm2 = area;
                cavity.widest = hollow;
            }
        }
        cavity
    }

    fn millilitres(&self) -> String {
        readable::significant(self.volume_mm3 / MM3_PER_ML, 2)
    }

    /// Describes it as a trap, if it is large enough to be one.
    fn as_trap(&self) -> Option<String> {
        (self.volume_mm3 >= MIN_TRAPPED_MM3)
            .then(|| format!("{} ml shut in; a drain would go here", self.millilitres()))
    }

    /// Describes it as a suction cup, if it is large enough to be one.
    fn as_cup(&self, context: &LayerContext) -> Option<String> {
        let layers_at = |hollow: &SlabItem| &context.stack.slabs[hollow.slab].layers;
        let layers = layers_at(self.hollows.first()?).start..layers_at(self.hollows.last()?).end;
        let depth_mm = context.height_of(&layers);
        if self.max_area_mm2 < MIN_CUP_MM2 || depth_mm <= MIN_CUP_DEPTH_MM + TIE_MM {
            return None;
        }
        let depth = readable::length(depth_mm);
        Some(format!(
            "{} ml, {depth} deep; a vent would go here",
            self.millilitres()
        ))
    }

    /// Makes its feature. The pin is where a drain would go: on its wall, at the end nearest the plate.
    fn feature(
        &self,
        context: &LayerContext,
        kind: Kind,
        marks: Vec<Mark>,
        detail: String,
    ) -> Option<Feature> {
        let [from, to] = longest_edge(&marks[0].region)?;
        let z = context.stack.heights.cut(marks[0].layers.start);
        Some(Feature {
            point: Some(from.midpoint(to).extend(z)),
            volume_mm3: Some(self.volume_mm3),
            ..Feature::new(kind, marks, detail)
        })
    }
}

/// Marks some hollows of the air that was traced for `width_mm`, out to the walls.
fn marks_of(
    context: &LayerContext,
    hollows: &[SlabItem],
    regions: &BTreeMap<SlabItem, Region>,
    width_mm: f64,
) -> Vec<Mark> {
    let mut marks = Vec::new();
    for same_slab in hollows.chunk_by(|a, b| a.slab == b.slab) {
        let slab = same_slab[0].slab;
        let mut region: Region = same_slab.iter().map(|hollow| &regions[hollow]).collect();
        if width_mm > 0.0 {
            region = region.grown(width_mm / 2.0);
        }
        marks.push(context.mark(slab, region));
    }
    marks
}

fn longest_edge(region: &Region) -> Option<Segment> {
    let length_squared = |[from, to]: &Segment| from.distance_squared(*to);
    region
        .edges()
        .max_by(|a, b| length_squared(a).total_cmp(&length_squared(b)))
}
