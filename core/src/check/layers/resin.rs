//! Hollows that keep resin in, or pull a vacuum on the film. The first layer is on the plate, and the
//! newest faces the vat.

use super::feature::{Feature, LayerContext, Mark, layers_of};
use super::linking::{Numbering, overlaps};
use crate::base::{DisjointSets, readable};
use crate::check::Kind;
use crate::geometry::Region;
use crate::slice::Layer;

/// A smaller opening lets nothing through in the time that a layer takes.
const MIN_OPENING_MM2: f64 = 0.03;
const MIN_TRAPPED_MM3: f64 = 1.0;
/// A vacuum on this area pulls with one newton.
const MIN_CUP_MM2: f64 = 10.0;
/// A shallower cup is broken open as the film peels.
const MIN_CUP_MM: f64 = 0.5;

/// The air that a layer encloses.
fn hollows(layer: &Layer) -> Vec<Region> {
    let holes = layer
        .pieces
        .iter()
        .flat_map(|piece| &piece.loops[1..])
        .cloned()
        .collect();
    let mut hollows = Region { loops: holes }.pieces_outside(&layer.whole());
    hollows.retain(|hollow| hollow.area() > MIN_OPENING_MM2);
    hollows
}

/// The hollows that reach past all that another layer fills or encloses.
fn open_towards(hollows: &[Region], other: &Layer) -> Vec<usize> {
    let covered = Region {
        loops: other
            .pieces
            .iter()
            .map(|piece| piece.loops[0].clone())
            .collect(),
    };
    let mut escapes = hollows.iter().collect::<Region>().pieces_outside(&covered);
    escapes.retain(|escape| escape.area() > MIN_OPENING_MM2);
    overlaps(hollows, &escapes)
        .into_iter()
        .map(|[hollow, _]| hollow)
        .collect()
}

struct SlabHollows {
    areas: Vec<f64>,
    links: Vec<[usize; 2]>,
    /// Its hollows that open to the air of the layer below, and that layer's that open to its own.
    open_below: Vec<usize>,
    opened: Vec<usize>,
}

pub fn traps_and_cups(study: &LayerContext) -> Vec<Feature> {
    let slabs = study.stack.map_slabs(study.progress, |slab, here, below| {
        let (own, lower) = (hollows(here), hollows(below));
        SlabHollows {
            areas: own.iter().map(Region::area).collect(),
            links: overlaps(&own, &lower),
            open_below: if slab == 0 {
                Vec::new()
            } else {
                open_towards(&own, below)
            },
            opened: open_towards(&lower, here),
        }
    });
    if study.progress.is_cancelled() {
        return Vec::new();
    }
    let numbering = Numbering::of(slabs.iter().map(|slab| slab.areas.len()));
    let outside = numbering.total() as u32;
    // `air` joins all that ever connects. `sealed` joins only what is still shut in as its layer is printed.
    let (mut air, mut sealed) = (
        DisjointSets::new(numbering.total() + 1),
        DisjointSets::new(numbering.total()),
    );
    let mut is_sealed = vec![false; numbering.total()];
    for (slab, found) in slabs.iter().enumerate() {
        let links = found
            .links
            .iter()
            .map(|&[upper, lower]| (numbering.id(slab, upper), numbering.id(slab - 1, lower)));
        let vents = found
            .open_below
            .iter()
            .map(|&own| numbering.id(slab, own))
            .chain(
                found
                    .opened
                    .iter()
                    .map(|&lower| numbering.id(slab - 1, lower)),
            );
        for (a, b) in links.clone().chain(vents.map(|vent| (vent, outside))) {
            air.join(a, b);
        }
        for id in numbering.id(slab, 0)..numbering.id(slab + 1, 0) {
            is_sealed[id as usize] = air.find(id) != air.find(outside);
        }
        for (upper, lower) in links.filter(|&(upper, _)| is_sealed[upper as usize]) {
            sealed.join(upper, lower);
        }
    }
    let all = slabs
        .iter()
        .enumerate()
        .flat_map(|(slab, found)| (0..found.areas.len()).map(move |hollow| (slab, hollow)));
    let mut features = Vec::new();
    for group in sealed.into_groups(all) {
        let ((lowest, first), (highest, _)) = (group[0], group[group.len() - 1]);
        let id = numbering.id(lowest, first);
        let is_trapped =
            air.find(id) != air.find(outside) && lowest > 0 && highest + 1 < slabs.len();
        let areas = group.iter().map(|&(slab, hollow)| {
            (
                slabs[slab].areas[hollow],
                study.height_of(study.stack.slabs[slab].layers.len()),
            )
        });
        let volume_mm3: f64 = areas.clone().map(|(area, height)| area * height).sum();
        let widest = areas.map(|(area, _)| area).fold(0.0, f64::max);
        if is_sealed[id as usize]
            && if is_trapped {
                volume_mm3 >= MIN_TRAPPED_MM3
            } else {
                widest >= MIN_CUP_MM2
            }
        {
            features.extend(hollow_feature(study, &group, is_trapped, volume_mm3));
        }
    }
    features
}

/// Its pin is where a drain would go: on its wall, at the end nearest the plate.
fn hollow_feature(
    study: &LayerContext,
    group: &[(usize, usize)],
    is_trapped: bool,
    volume_mm3: f64,
) -> Option<Feature> {
    let mark = |same: &[(usize, usize)]| {
        let all = hollows(&study.stack.slab_layer(same[0].0));
        study.mark(
            same[0].0,
            same.iter().map(|&(_, hollow)| &all[hollow]).collect(),
        )
    };
    let marks: Vec<Mark> = group.chunk_by(|a, b| a.0 == b.0).map(mark).collect();
    let layers = layers_of(&marks);
    let [from, to] = marks[0].region.edges().max_by(|a, b| {
        a[0].distance_squared(a[1])
            .total_cmp(&b[0].distance_squared(b[1]))
    })?;
    let point = Some(
        from.midpoint(to)
            .extend(study.height_of(layers.start) + study.stack.layer_mm / 2.0),
    );
    let (amount, depth_mm) = (
        format!("{} ml", readable::significant(volume_mm3 / 1000.0, 2)),
        study.height_of(layers.len()),
    );
    let (kind, detail) = if is_trapped {
        (
            Kind::TrappedResin,
            format!("{amount} shut in; a drain would go here"),
        )
    } else {
        (
            Kind::SuctionCups,
            format!(
                "{amount}, {} deep; a vent would go here",
                readable::length(depth_mm)
            ),
        )
    };
    (is_trapped || depth_mm > MIN_CUP_MM).then(|| Feature {
        point,
        volume_mm3: Some(volume_mm3),
        ..Feature::new(kind, marks, detail)
    })
}
