//! A region of a layer that is printed over air, and the edges by which it is held.

use super::leash::can_be_walked_within;
use crate::check::layers::feature::{FEATURE_MM, LayerContext, extent};
use crate::geometry::{Bounds, Region, Segment, distance_to_segment, sides};
use crate::slice::Layer;
use glam::DVec2;

/// A ledge may stand this far out from its anchors, in mm: two or three lines, which hold on to each other.
pub const NARROW_MM: f64 = 1.0;
/// The allowance for the error of simplified outlines, in mm.
pub const SLACK_MM: f64 = 0.015;
/// The sine of the overhang limit is kept under this, so that its tangent is finite.
const MAX_DESCENT: f64 = 0.9999;
/// An edge whose middle is this near a layer's outline is a part of it, in mm. It allows for Clipper's rounding.
const ON_OUTLINE_MM: f64 = 1e-3;
/// No line runs through a region with a smaller hydraulic diameter, in mm, such as the very point of a corner.
const MIN_LINE_ROOM_MM: f64 = 0.3;
/// The test of a ledge's triangles takes quadratic time, so a ledge with more corners than this gets the offset.
const MAX_PLAIN_CORNERS: usize = 100;
/// The quick tests stay within the chords of the offset's round ends, so that all give one answer.
const PLAIN_REACH_MM: f64 = 0.97 * NARROW_MM;
/// A hole of less than this across is laid as one blob, in mm, which the bridge around it catches.
const MIN_HOLE_MM: f64 = 1.5;

/// Returns the sine of the overhang limit.
pub fn descent(context: &LayerContext) -> f64 {
    context.printer.overhang_descent().min(MAX_DESCENT)
}

/// Returns how far a layer may stand out over the one that is `rise_mm` below it.
pub fn allowance_mm(context: &LayerContext, rise_mm: f64) -> f64 {
    rise_mm * descent(context).asin().tan() + SLACK_MM
}

/// Returns whether a connected region is wide enough for a line to run through it.
pub fn has_room_for_a_line(piece: &Region) -> bool {
    piece.hydraulic_diameter() >= MIN_LINE_ROOM_MM
}

/// A connected region over air.
#[derive(Clone)]
pub struct Ledge {
    pub region: Region,
    pub bounds: Bounds,
    /// Whether each side of each of its outlines is an anchor.
    is_anchor: Vec<Vec<bool>>,
}

impl Ledge {
    /// Takes a connected region of `layer`. Its edges within the layer are anchors, and those on the outline are free.
    pub fn in_layer(region: Region, layer: &Layer) -> Self {
        Self::new(region, |middle| {
            !layer.has_outline_within(middle, ON_OUTLINE_MM)
        })
    }

    /// Takes a connected region, and a test of whether the edge with a given middle is an anchor.
    pub fn new(region: Region, is_held_at: impl Fn(DVec2) -> bool) -> Self {
        let mut is_anchor = Vec::new();
        for outline in &region.loops {
            let middles = sides(outline).map(|[from, to]| from.midpoint(to));
            is_anchor.push(middles.map(&is_held_at).collect());
        }
        Self {
            bounds: region.bounds(),
            region,
            is_anchor,
        }
    }

    /// Returns what of a region of `layer` lies outside `held`, without the slivers that rounding leaves.
    pub fn all_outside(region: &Region, held: &Region, layer: &Layer) -> Vec<Self> {
        let pieces = region.pieces_outside(held).into_iter();
        pieces
            .filter(|piece| piece.hydraulic_diameter() > SLACK_MM)
            .map(|piece| Self::in_layer(piece, layer))
            .collect()
    }

    /// Returns each edge, and whether it is an anchor.
    pub fn edges(&self) -> impl Iterator<Item = (Segment, bool)> {
        self.region
            .edges()
            .zip(self.is_anchor.iter().flatten().copied())
    }

    pub fn is_island(&self) -> bool {
        !self.is_anchor.iter().flatten().any(|&is_anchor| is_anchor)
    }

    /// Returns the unbroken stretches of its outlines that are anchors, or else those that are free. A whole outline
    /// ends at the point where it begins.
    pub fn stretches(&self, of_anchors: bool) -> Vec<Vec<DVec2>> {
        let mut stretches = Vec::new();
        for (outline, is_anchor) in self.region.loops.iter().zip(&self.is_anchor) {
            // Starting at a side that is left out keeps a stretch from being cut where the outline begins.
            let start = is_anchor
                .iter()
                .position(|&is| is != of_anchors)
                .unwrap_or(0);
            let order: Vec<usize> = (start..outline.len()).chain(0..start).collect();
            for run in order.chunk_by(|&a, &b| is_anchor[a] == is_anchor[b]) {
                if is_anchor[run[0]] == of_anchors {
                    let end = (run[run.len() - 1] + 1) % outline.len();
                    stretches.push(
                        run.iter()
                            .chain([&end])
                            .map(|&side| outline[side])
                            .collect(),
                    );
                }
            }
        }
        stretches
    }

    /// Returns all that lies within a distance of its anchors.
    pub fn near_anchors(&self, distance_mm: f64) -> Region {
        Region::around_lines(&self.stretches(true), distance_mm)
    }

    /// Returns the pieces of it that are too far from its anchors to print as a narrow ledge.
    pub fn far_out(&self) -> Vec<Region> {
        if self.is_narrow_strip() || self.is_plainly_narrow() {
            return Vec::new();
        }
        self.region.pieces_outside(&self.near_anchors(NARROW_MM))
    }

    /// Returns true only if it is a strip or a ring whose free side keeps near to the side that is its anchor.
    fn is_narrow_strip(&self) -> bool {
        let (anchors, free) = (self.stretches(true), self.stretches(false));
        // Any further anchors are holes in the strip, which only take away from it.
        let ([anchor, ..], [free]) = (&anchors[..], &free[..]) else {
            return false;
        };
        // An outline comes back along the second side, so that is walked backwards.
        let mut backwards: Vec<DVec2> = free.iter().rev().copied().collect();
        let outer = &self.is_anchor[0];
        if !outer.contains(&true) || !outer.contains(&false) {
            if !self
                .is_anchor
                .iter()
                .all(|sides| sides.iter().all(|&side| side == sides[0]))
            {
                return false;
            }
            // Both sides of a ring are closed, and the walks must start side by side.
            backwards.pop();
            let apart = |index: &usize| backwards[*index].distance_squared(anchor[0]);
            let nearest = (0..backwards.len()).min_by(|a, b| apart(a).total_cmp(&apart(b)));
            backwards.rotate_left(nearest.unwrap_or(0));
            backwards.push(backwards[0]);
        }
        can_be_walked_within(anchor, &backwards, PLAIN_REACH_MM)
    }

    /// Returns whether it is narrow by another test that is far quicker than an offset: each of its triangles lies wholly
    /// within reach of one anchor. The distance to a segment is greatest at a corner, so that is exact when it holds.
    fn is_plainly_narrow(&self) -> bool {
        if self.region.point_count() > MAX_PLAIN_CORNERS {
            return false;
        }
        let anchors: Vec<Segment> = self
            .edges()
            .filter_map(|(edge, is_anchor)| is_anchor.then_some(edge))
            .collect();
        let holds = |anchor: Segment, corners: &[DVec2; 3]| {
            corners
                .iter()
                .all(|&corner| distance_to_segment(anchor, corner) <= PLAIN_REACH_MM)
        };
        let triangles = self.region.triangles();
        !triangles.is_empty()
            && triangles
                .iter()
                .all(|corners| anchors.iter().any(|&anchor| holds(anchor, corners)))
    }

    /// Returns whether it is a speck that starts beside `below`, as a bump of a rough wall does before it joins it.
    pub fn is_bump_beside(&self, below: &Layer) -> bool {
        let is_near = |&corner: &DVec2| below.has_outline_within(corner, NARROW_MM);
        self.is_island()
            && self.region.area() < FEATURE_MM
            && self.region.loops[0].iter().all(is_near)
    }

    /// Returns whether it is narrow and its free outline curves. It is then printed as a perimeter that follows the
    /// curve, though short straight lines would fit in it.
    pub fn is_curved_strip(&self) -> bool {
        self.stretches(false).iter().any(|stretch| is_bent(stretch))
            && !self.far_out().iter().any(has_room_for_a_line)
    }

    /// Returns the outlines of its holes that touch no anchor, and stand too far out to cling to one.
    pub fn holes_in_air(&self) -> Vec<Vec<DVec2>> {
        let mut holes: Vec<Vec<DVec2>> = Vec::new();
        for (outline, is_anchor) in self.region.loops.iter().zip(&self.is_anchor).skip(1) {
            if !is_anchor.contains(&true) && extent(outline.iter().copied()) >= MIN_HOLE_MM {
                holes.push(outline.clone());
            }
        }
        if !holes.is_empty() {
            let near = self.near_anchors(NARROW_MM);
            holes.retain(|outline| !outline.iter().all(|&corner| near.contains(corner)));
        }
        holes
    }

    /// Returns the stretches of its free outline that bend where they are far out. A slicer follows the outline there,
    /// and a line over air can only be straight.
    pub fn bends_in_air(&self, layer: &Layer) -> Vec<Vec<DVec2>> {
        let far_out = self.far_out().into_iter();
        far_out
            .flat_map(|piece| Self::in_layer(piece, layer).stretches(false))
            .filter(|stretch| is_bent(stretch))
            .collect()
    }
}

/// Returns whether a line strays from the chord between its ends by more than a narrow ledge may.
fn is_bent(stretch: &[DVec2]) -> bool {
    let chord = [stretch[0], stretch[stretch.len() - 1]];
    let is_tiny_hole = chord[0] == chord[1] && extent(stretch.iter().copied()) < MIN_HOLE_MM;
    !is_tiny_hole
        && stretch
            .iter()
            .any(|&point| distance_to_segment(chord, point) > NARROW_MM)
}
