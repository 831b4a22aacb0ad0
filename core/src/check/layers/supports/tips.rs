//! The tips of the supports that a resin model comes with, and what they hold.

use crate::check::layers::feature::LayerContext;
use crate::geometry::{Bounds, Region};
use crate::slice::Layer;
use crate::spatial::Bvh;
use glam::{DVec3, Vec3Swizzles};

/// A tip's outline is no longer than this, in mm. That is a circle 1 mm across, which slicers call a heavy support.
const MAX_TIP_PERIMETER_MM: f64 = 3.3;
/// What a tip holds is at least this many times its area.
const MIN_HELD_AREA_RATIO: f64 = 2.0;
/// A tip holds what lies this near beside or above it, in mm. Slicers set their supports 3 to 5 mm apart.
const HOLDING_MM: f64 = 2.5;

/// The points where a thin rod ends in something much larger. There are none unless the printer uses resin.
pub struct Tips {
    points: Vec<DVec3>,
    bvh: Bvh,
}

impl Tips {
    pub fn of(context: &LayerContext) -> Self {
        let mut points = Vec::new();
        if context.is_resin() {
            let stack = context.stack;
            let tips_of = |slab: usize, here: &Layer, below: &Layer| {
                tips_between(below, here, context.z_of(stack.slabs[slab].layers.start))
            };
            points = stack.map_slabs(context.progress, tips_of).concat();
        }
        let boxes: Vec<Bounds> = points
            .iter()
            .map(|&point| Bounds::EMPTY.with(point))
            .collect();
        Self {
            bvh: Bvh::of_boxes(&boxes),
            points,
        }
    }

    /// Returns what the tips hold within a flat box, in a layer whose underside is at height `z`.
    pub fn held_within(&self, window: Bounds, z: f64) -> Region {
        let around = window.grown(HOLDING_MM);
        let reach = Bounds {
            min: around.min.with_z(z - HOLDING_MM),
            max: around.max.with_z(z),
        };
        let nearby = self
            .bvh
            .overlapping(reach)
            .map(|tip| self.points[tip as usize]);
        let dots: Vec<_> = nearby
            .filter(|&point| reach.distance_squared(point) == 0.0)
            .map(|point| vec![point.xy()])
            .collect();
        Region::around_lines(&dots, HOLDING_MM)
    }
}

fn tips_between(below: &Layer, here: &Layer, z: f64) -> Vec<DVec3> {
    let mut tips = Vec::new();
    for (rod, bounds) in below.pieces.iter().zip(&below.piece_bounds) {
        let centre = bounds.centre();
        if bounds.diagonal() < MAX_TIP_PERIMETER_MM
            && rod.perimeter() <= MAX_TIP_PERIMETER_MM
            && let Some(held) = here.piece_at(centre.xy())
            && here.piece_bounds[held].size().xy().element_product()
                > MIN_HELD_AREA_RATIO * bounds.size().xy().element_product()
        {
            tips.push(centre.with_z(z));
        }
    }
    tips
}
