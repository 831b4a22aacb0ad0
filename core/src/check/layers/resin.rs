//! Finds hollows that keep resin in, or that pull a vacuum on the film at the bottom of the vat.
//!
//! The first layer is on the plate, and the newest one faces the vat. A *hollow* is air that one layer encloses.
//! Hollows are joined from the plate onwards, in the order of printing. Those that have no way to the outside when
//! their layer is printed are *sealed*. A group of them is a trap if it never opens, and otherwise a suction cup.

use super::feature::{Feature, LayerContext, Mark, layers_of};
use super::linking::{Numbering, SlabItem, overlaps};
use crate::base::{DisjointSets, readable};
use crate::check::Kind;
use crate::geometry::{Region, Segment};
use crate::slice::Layer;

/// A smaller opening lets nothing through in the time that a layer takes.
const MIN_OPENING_MM2: f64 = 0.03;
/// Less trapped resin than this is not reported.
const MIN_TRAPPED_MM3: f64 = 1.0;
/// A cup that is nowhere this large across is not reported. A vacuum on this area pulls with one newton.
const MIN_CUP_MM2: f64 = 10.0;
/// A shallower cup is broken open as the film peels.
const MIN_CUP_DEPTH_MM: f64 = 0.5;
const MM3_PER_ML: f64 = 1000.0;

/// Returns a feature for each resin trap and suction cup that is large enough to matter.
pub fn traps_and_cups(context: &LayerContext) -> Vec<Feature> {
    let slabs = context.stack.map_slabs(context.progress, SlabHollows::new);
    if context.progress.is_cancelled() {
        return Vec::new();
    }
    let numbering = Numbering::of(slabs.iter().map(|slab| slab.areas.len()));
    let Airways {
        mut connected,
        sealed,
        is_sealed,
        outside,
    } = Airways::trace(&slabs, &numbering);

    let mut features = Vec::new();
    for hollows in sealed.into_groups(numbering.items()) {
        let first = hollows[0];
        let id = numbering.id(first.slab, first.index);
        if !is_sealed[id as usize] {
            continue;
        }
        // A hollow in the first or the last layer is open once the print is off the plate.
        let is_at_an_end = first.slab == 0 || hollows[hollows.len() - 1].slab + 1 == slabs.len();
        let is_trapped = connected.find(id) != connected.find(outside) && !is_at_an_end;
        let cavity = Cavity::new(context, &slabs, hollows, is_trapped);
        if cavity.is_large_enough() {
            features.extend(cavity.feature(context));
        }
    }
    features
}

/// The hollows of one slab, and how they connect to the slab below.
struct SlabHollows {
    areas: Vec<f64>,
    /// Each pair of one of its hollows and a hollow below that it overlaps.
    links: Vec<[usize; 2]>,
    /// Its hollows that open to the outside air of the slab below.
    vented_here: Vec<usize>,
    /// The hollows of the slab below that open to the outside air of this one.
    vented_below: Vec<usize>,
}

impl SlabHollows {
    fn new(slab: usize, here: &Layer, below: &Layer) -> Self {
        let hollows = hollows_of(here);
        let hollows_below = hollows_of(below);
        // The plate closes off the first slab.
        let vented_here = if slab == 0 {
            Vec::new()
        } else {
            vented_past(&hollows, below)
        };
        Self {
            areas: hollows.iter().map(Region::area).collect(),
            links: overlaps(&hollows, &hollows_below),
            vented_here,
            vented_below: vented_past(&hollows_below, here),
        }
    }
}

/// Returns the connected regions of air that a layer encloses.
fn hollows_of(layer: &Layer) -> Vec<Region> {
    let holes = layer.pieces.iter().flat_map(|piece| &piece.loops[1..]);
    let enclosed = Region {
        loops: holes.cloned().collect(),
    };
    let mut hollows = enclosed.pieces_outside(&layer.whole());
    hollows.retain(|hollow| hollow.area() > MIN_OPENING_MM2);
    hollows
}

/// Returns the indices of the hollows that stick out past all that another layer fills or encloses.
fn vented_past(hollows: &[Region], other: &Layer) -> Vec<usize> {
    let outer_outlines = other.pieces.iter().map(|piece| piece.loops[0].clone());
    let covered = Region {
        loops: outer_outlines.collect(),
    };
    let mut openings = hollows.iter().collect::<Region>().pieces_outside(&covered);
    openings.retain(|opening| opening.area() > MIN_OPENING_MM2);
    overlaps(hollows, &openings)
        .into_iter()
        .map(|[hollow, _]| hollow)
        .collect()
}

/// How the hollows of all slabs connect, by their ids.
struct Airways {
    /// Sets that join all the hollows that ever connect, with each other or with `outside`.
    connected: DisjointSets,
    /// Sets that join a hollow to those below it only if it is sealed.
    sealed: DisjointSets,
    /// Whether each hollow has no way to the outside when its layer is printed.
    is_sealed: Vec<bool>,
    /// The id that stands for the outside air.
    outside: u32,
}

impl Airways {
    fn trace(slabs: &[SlabHollows], numbering: &Numbering) -> Self {
        let outside = numbering.total() as u32;
        let mut connected = DisjointSets::new(numbering.total() + 1);
        let mut sealed = DisjointSets::new(numbering.total());
        let mut is_sealed = vec![false; numbering.total()];
        for (slab, hollows) in slabs.iter().enumerate() {
            let here = |index: usize| numbering.id(slab, index);
            let below = |index: usize| numbering.id(slab - 1, index);
            for &[upper, lower] in &hollows.links {
                connected.join(here(upper), below(lower));
            }
            for &index in &hollows.vented_here {
                connected.join(here(index), outside);
            }
            for &index in &hollows.vented_below {
                connected.join(below(index), outside);
            }
            for id in numbering.ids_in(slab) {
                is_sealed[id as usize] = connected.find(id) != connected.find(outside);
            }
            for &[upper, lower] in &hollows.links {
                if is_sealed[here(upper) as usize] {
                    sealed.join(here(upper), below(lower));
                }
            }
        }
        Self {
            connected,
            sealed,
            is_sealed,
            outside,
        }
    }
}

/// Sealed hollows that connect through the layers.
struct Cavity {
    /// Its hollows, from the plate onwards.
    hollows: Vec<SlabItem>,
    /// Whether it stays shut in the finished print. If not, it is a suction cup.
    is_trapped: bool,
    volume_mm3: f64,
    max_area_mm2: f64,
}

impl Cavity {
    fn new(
        context: &LayerContext,
        slabs: &[SlabHollows],
        hollows: Vec<SlabItem>,
        is_trapped: bool,
    ) -> Self {
        let mut volume_mm3 = 0.0;
        let mut max_area_mm2 = 0_f64;
        for hollow in &hollows {
            let area = slabs[hollow.slab].areas[hollow.index];
            volume_mm3 += area * context.slab_height(hollow.slab);
            max_area_mm2 = max_area_mm2.max(area);
        }
        Self {
            hollows,
            is_trapped,
            volume_mm3,
            max_area_mm2,
        }
    }

    fn is_large_enough(&self) -> bool {
        if self.is_trapped {
            self.volume_mm3 >= MIN_TRAPPED_MM3
        } else {
            self.max_area_mm2 >= MIN_CUP_MM2
        }
    }

    fn marks(&self, context: &LayerContext) -> Vec<Mark> {
        let mut marks = Vec::new();
        for same_slab in self.hollows.chunk_by(|a, b| a.slab == b.slab) {
            let slab = same_slab[0].slab;
            let regions = hollows_of(&context.stack.slab_layer(slab));
            let region = same_slab.iter().map(|hollow| &regions[hollow.index]);
            marks.push(context.mark(slab, region.collect()));
        }
        marks
    }

    /// Returns its feature, unless it is a cup too shallow to matter. The pin is where a drain would go: on its wall,
    /// at the end nearest the plate.
    fn feature(&self, context: &LayerContext) -> Option<Feature> {
        let marks = self.marks(context);
        let layers = layers_of(&marks);
        let depth_mm = context.height_of(&layers);
        let millilitres = readable::significant(self.volume_mm3 / MM3_PER_ML, 2);
        let (kind, detail) = if self.is_trapped {
            let detail = format!("{millilitres} ml shut in; a drain would go here");
            (Kind::TrappedResin, detail)
        } else if depth_mm > MIN_CUP_DEPTH_MM {
            let depth = readable::length(depth_mm);
            let detail = format!("{millilitres} ml, {depth} deep; a vent would go here");
            (Kind::SuctionCups, detail)
        } else {
            return None;
        };
        let [from, to] = longest_edge(&marks[0].region)?;
        let z = context.stack.heights.cut(layers.start);
        Some(Feature {
            point: Some(from.midpoint(to).extend(z)),
            volume_mm3: Some(self.volume_mm3),
            ..Feature::new(kind, marks, detail)
        })
    }
}

fn longest_edge(region: &Region) -> Option<Segment> {
    let length_squared = |[from, to]: &Segment| from.distance_squared(*to);
    region
        .edges()
        .max_by(|a, b| length_squared(a).total_cmp(&length_squared(b)))
}
