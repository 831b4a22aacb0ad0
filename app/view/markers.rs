//! Places as things to draw: their edges, faces and points, and a pin each.

use crate::gpu::{DepthMode, Overlay, OverlayBuilder};
use crate::support::ByIdentity;
use crate::theme;
use glam::DVec3;
use meshloupe_core::check::{Finding, Kind, Place};
use meshloupe_core::model::Model;
use std::collections::BTreeSet;

/// Past this many lines, dots and faces, places get only their pin.
const MAX_MARKS: usize = 1_000_000;
/// A place with more lines than this gets thin ones, which do not run together.
const MAX_THICK_LINES: usize = 2000;
/// The places of a longer list get fine lines, or together they would hide the part.
const MAX_THICK_PLACES: usize = 40;
/// A place with more patches than this is a slope of many layers' ledges, which outlines would only blur.
const MAX_OUTLINED_PATCHES: usize = 400;
/// A thin wall's pin is in view behind this many times the wall's thickness.
const DEPTH_PER_THICKNESS: f64 = 3.0;

/// A marker of fixed size on the screen that points at one place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pin {
    pub position: DVec3,
    pub kind: Kind,
    /// The place's index among those of its finding.
    pub index: usize,
    /// Whether a comparison found the place to be new.
    pub is_new: bool,
    /// The place still counts as in view behind this much material, so that a thin wall is seen from either side.
    pub depth_mm: f64,
}

impl Pin {
    fn new(place: &Place, index: usize) -> Self {
        Self {
            position: place.position,
            kind: place.kind,
            index,
            is_new: false,
            depth_mm: Self::depth_of(place),
        }
    }

    pub(super) fn depth_of(place: &Place) -> f64 {
        DEPTH_PER_THICKNESS * place.thickness_mm().unwrap_or(0.0)
    }

    /// Returns a copy of the pins in which those of the `new` places are marked as new.
    pub fn flagged<'a>(
        pins: impl IntoIterator<Item = &'a Self>,
        new: &[Place],
    ) -> ByIdentity<Vec<Self>> {
        // A pin has an exact copy of its place's position, so the bits identify it.
        let key = |kind: Kind, position: DVec3| (kind, position.to_array().map(f64::to_bits));
        let new: BTreeSet<_> = new
            .iter()
            .map(|place| key(place.kind, place.position))
            .collect();
        let mut pins: Vec<Self> = pins.into_iter().copied().collect();
        for pin in &mut pins {
            pin.is_new = new.contains(&key(pin.kind, pin.position));
        }
        ByIdentity::new(pins)
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Markers {
    pub overlays: Vec<ByIdentity<Overlay>>,
    pub pins: ByIdentity<Vec<Pin>>,
}

impl Markers {
    /// Returns whether a finding is marked without being asked for, as the problems are, and what needs supports.
    pub fn shows_unasked(finding: &Finding) -> bool {
        finding.is_prominent() || finding.kind == Kind::Unsupported
    }

    /// Marks the places that are not in a hidden part. The pins' numbers start again with each list.
    pub fn new<'a>(
        model: &Model,
        lists: impl IntoIterator<Item = &'a [Place]>,
        hidden: &BTreeSet<usize>,
    ) -> Self {
        // Defects show through the surface, and what only informs does not.
        let mut defects = OverlayBuilder::around(model.bounds());
        let mut information = OverlayBuilder::around(model.bounds());
        let mut undersides = OverlayBuilder::around(model.bounds());
        let mut pins = Vec::new();
        let mut unmarked = 0;
        let places = lists.into_iter().flat_map(|list| {
            let is_crowded = list.len() > MAX_THICK_PLACES;
            list.iter()
                .enumerate()
                .map(move |(index, place)| (index, place, is_crowded))
        });
        for (index, place, is_crowded) in places {
            if place.part(model).is_some_and(|part| hidden.contains(&part)) {
                continue;
            }
            pins.push(Pin::new(place, index));
            let marked = defects.count() + information.count() + undersides.count();
            if marked + Self::size_of(place) > MAX_MARKS {
                unmarked += 1;
            } else if place.kind == Kind::Unsupported {
                add_marks(&mut undersides, model, place, is_crowded);
                add_rim(&mut undersides, model, place);
            } else if place.kind.is_informational() {
                add_marks(&mut information, model, place, is_crowded);
            } else {
                add_marks(&mut defects, model, place, is_crowded);
            }
        }
        if unmarked > 0 {
            log::debug!("{unmarked} places get only a pin, to stay within {MAX_MARKS} marks");
        }
        Self {
            overlays: vec![
                information.finish(DepthMode::OnSurface, None),
                undersides.finish(DepthMode::Underside, None),
                defects.finish(DepthMode::ThroughSurface, None),
            ],
            pins: ByIdentity::new(pins),
        }
    }

    /// Returns the number of lines, faces and dots that a place is drawn with.
    pub fn size_of(place: &Place) -> usize {
        let marks = place.marks();
        marks.segments.len() + marks.triangles.len() + marks.patches.len() + marks.points.len()
    }
}

/// Outlines a place's patches by the edges that no two of them share.
fn add_rim(overlay: &mut OverlayBuilder, model: &Model, place: &Place) {
    let patches = &place.marks().patches;
    if patches.len() > MAX_OUTLINED_PATCHES {
        return;
    }
    let edges = || {
        patches
            .iter()
            .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
    };
    let key = |ends: [DVec3; 2]| ends.map(|end| end.to_array().map(f64::to_bits));
    let known: BTreeSet<_> = edges().map(key).collect();
    let placement = &model.placements()[place.placement()];
    let color = theme::kind_color(place.kind).to_array();
    for ends in edges().filter(|&[from, to]| !known.contains(&key([to, from]))) {
        overlay.line(ends.map(|end| placement.to_world(end)), color, 2.0);
    }
}

/// Adds a place's lines, dots and faces, in the colour of its kind.
fn add_marks(overlay: &mut OverlayBuilder, model: &Model, place: &Place, is_crowded: bool) {
    let marks = place.marks();
    let placement = &model.placements()[place.placement()];
    let to_world = |point| placement.to_world(point);
    let color = theme::kind_color(place.kind).to_array();
    let is_thin = place.kind.is_informational() || marks.segments.len() > MAX_THICK_LINES;
    let (line_points, dot_points) = match place.kind {
        Kind::MovedVertices => (1.5, 6.0),
        _ if is_crowded => (1.2, 5.0),
        _ if is_thin => (2.0, 8.0),
        _ => (3.5, 8.0),
    };
    for ends in marks.segments.iter() {
        overlay.line(ends.map(to_world), color, line_points);
    }
    for &point in marks.points.iter() {
        overlay.dot(to_world(point), color, dot_points);
    }
    for face in marks.faces(model.shape(place.placement()).mesh()) {
        overlay.face(face.map(to_world), color, [0.0; 3]);
    }
}
