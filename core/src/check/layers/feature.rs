//! What an analysis of the layers is given, and what it finds.

use super::levels::LEVEL_STEP_MM;
use crate::base::Progress;
use crate::check::{Kind, Printer, Process, Severity};
use crate::geometry::{Bounds, Region, Triangle};
use crate::slice::{LayerHeights, LayerStack};
use crate::thickness::CONTACT_MM;
use glam::{DVec2, DVec3};
use std::f64::consts::PI;
use std::ops::Range;

/// The size of the smallest feature whose loss a maker would notice, in mm. One drawn at 1 mm counts despite rounding.
pub const FEATURE_MM: f64 = 0.99;
/// Slicers fill a crack narrower than this, in mm.
pub const SLIT_MM: f64 = 0.1;
/// The widths of slits that fuse against the designer's wish, in mm. A narrower one was drawn as a contact, and the
/// upper end leaves a margin so that a slit drawn at the limit passes.
pub const FUSING_SLITS_MM: Range<f64> = CONTACT_MM..0.95 * SLIT_MM;
/// Material rests on what lies within this many layer heights below or beside it.
pub const RESTING_LAYERS: usize = 2;
/// A wall is under a limit only below this fraction of it, since facets narrow one that was drawn at the limit.
pub const AS_DRAWN_FRACTION: f64 = 0.98;
/// The number of directions along which an extent is measured. Eight bring it within 2% of the truth.
const EXTENT_DIRECTIONS: usize = 8;

/// One object's layers, and the printer that they are judged for.
pub struct LayerContext<'a> {
    pub stack: &'a LayerStack,
    pub printer: &'a Printer,
    pub process: &'a Process,
    pub progress: &'a Progress,
}

impl LayerContext<'_> {
    /// Returns the width of the narrowest line that is printed.
    pub fn line_mm(&self) -> f64 {
        AS_DRAWN_FRACTION * self.process.line_mm()
    }

    /// Returns the width under which material gets no extrusion at all.
    pub fn min_width_mm(&self) -> f64 {
        AS_DRAWN_FRACTION * self.process.min_width_mm()
    }

    /// Returns whether a piece gets any extrusion. It must be wide enough, and as large as a square of half a line.
    pub fn is_extruded(&self, piece: &Region) -> bool {
        let min_width_mm = self.min_width_mm();
        // The hydraulic diameter of a long strip is twice its width, which settles most pieces without an offset.
        piece.area() >= (self.line_mm() / 2.0).powi(2)
            && (piece.hydraulic_diameter() >= 2.0 * min_width_mm
                || !piece.grown(-min_width_mm / 2.0).is_empty())
    }

    pub fn is_resin(&self) -> bool {
        self.printer.nozzle_mm.is_none()
    }

    /// Returns the height of a layer's underside above the bed, in mm.
    pub fn z_of(&self, layer: usize) -> f64 {
        self.stack.heights.bottom(layer)
    }

    /// Returns the thickness of some consecutive layers together, in mm.
    pub fn height_of(&self, layers: &Range<usize>) -> f64 {
        self.stack.heights.span(layers)
    }

    /// Returns the thickness of a slab, in mm.
    pub fn slab_height(&self, slab: usize) -> f64 {
        self.height_of(&self.stack.slabs[slab].layers)
    }

    /// Marks a region in all the layers of a slab.
    pub fn mark(&self, slab: usize, region: Region) -> Mark {
        Mark {
            layers: self.stack.slabs[slab].layers.clone(),
            region,
        }
    }
}

/// The region that a feature takes up in some consecutive layers.
#[derive(Clone, Debug)]
pub struct Mark {
    pub layers: Range<usize>,
    pub region: Region,
}

impl Mark {
    /// Marks a region in a single layer.
    pub fn in_layer(layer: usize, region: Region) -> Self {
        Self {
            layers: layer..layer + 1,
            region,
        }
    }
}

/// One place that is worth reporting, in the space of its layer stack.
#[derive(Clone, Debug)]
pub struct Feature {
    pub kind: Kind,
    /// The regions that it takes up, from the bed up.
    pub marks: Vec<Mark>,
    /// What the user is told about it.
    pub detail: String,
    /// Where its pin goes, if not in the middle of its marks.
    pub point: Option<DVec3>,
    /// The triangles that are drawn for it. If there are none, the outlines of its marks are drawn.
    pub patches: Vec<Triangle>,
    /// The thickness of a thin wall or a lost feature.
    pub thickness_mm: Option<f64>,
    /// The volume of a floating body or of a hollow.
    pub volume_mm3: Option<f64>,
    /// A severity in place of its kind's.
    pub severity: Option<Severity>,
    /// The direction of a bridge's lines, as a unit vector.
    pub direction: Option<DVec2>,
}

impl Feature {
    pub fn new(kind: Kind, marks: Vec<Mark>, detail: String) -> Self {
        Self {
            kind,
            marks,
            detail,
            point: None,
            patches: Vec::new(),
            thickness_mm: None,
            volume_mm3: None,
            severity: None,
            direction: None,
        }
    }

    /// Makes a feature of some connected regions that lie level at the height `z`, and are drawn there.
    pub fn level(
        context: &LayerContext,
        kind: Kind,
        pieces: &[Region],
        z: f64,
        detail: String,
    ) -> Self {
        let heights = &context.stack.heights;
        let layer = heights
            .layer_at(z - LEVEL_STEP_MM)
            .min(heights.count().saturating_sub(1));
        Self {
            patches: pieces
                .iter()
                .flat_map(|piece| patches_at(piece, z))
                .collect(),
            ..Self::new(
                kind,
                vec![Mark::in_layer(layer, pieces.iter().collect())],
                detail,
            )
        }
    }

    pub fn layers(&self) -> Range<usize> {
        layers_of(&self.marks)
    }

    pub fn area_mm2(&self) -> f64 {
        self.marks.iter().map(|mark| mark.region.area()).sum()
    }

    /// Returns the box around its marks, with the height of their layers.
    pub fn bounds(&self, heights: &LayerHeights) -> Bounds {
        let footprint: Bounds = self.marks.iter().map(|mark| mark.region.bounds()).collect();
        let layers = self.layers();
        Bounds {
            min: footprint.min.with_z(heights.bottom(layers.start)),
            max: footprint.max.with_z(heights.bottom(layers.end)),
        }
    }

    /// Returns whether it is a gap between two bodies, and not a slit, which has no `point`. A gap between bodies is
    /// measured between the shells and not in the layers, so its mark is only the box around it.
    pub fn is_gap_between_bodies(&self) -> bool {
        self.kind == Kind::TightGaps && self.point.is_some()
    }
}

/// Returns triangles that cover a connected region, at the height `z`.
pub fn patches_at(piece: &Region, z: f64) -> Vec<Triangle> {
    let flat = piece.triangles().into_iter();
    flat.map(|corners| corners.map(|corner| corner.extend(z)))
        .collect()
}

/// Returns the layers from the lowest mark to the highest.
pub fn layers_of(marks: &[Mark]) -> Range<usize> {
    let start = marks.iter().map(|mark| mark.layers.start).min();
    let end = marks.iter().map(|mark| mark.layers.end).max();
    start.unwrap_or(0)..end.unwrap_or(0)
}

/// Returns the greatest distance between two of the points, to within 2% however they are turned.
pub fn extent(points: impl Iterator<Item = DVec2>) -> f64 {
    let axes: [DVec2; EXTENT_DIRECTIONS] =
        std::array::from_fn(|step| DVec2::from_angle(step as f64 * PI / EXTENT_DIRECTIONS as f64));
    let mut ranges = [(f64::MAX, f64::MIN); EXTENT_DIRECTIONS];
    points.for_each(|point| {
        for ((low, high), axis) in ranges.iter_mut().zip(axes) {
            let along = point.dot(axis);
            (*low, *high) = (low.min(along), high.max(along));
        }
    });
    ranges
        .into_iter()
        .map(|(low, high)| high - low)
        .fold(0.0, f64::max)
}

/// Returns the [`extent`] of some marks, as seen from above.
pub fn extent_of(marks: &[Mark]) -> f64 {
    let outlines = marks.iter().flat_map(|mark| &mark.region.loops);
    extent(outlines.flatten().copied())
}
