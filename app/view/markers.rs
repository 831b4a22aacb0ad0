//! Places as things to draw: their edges, faces and points, and a pin each.

use crate::gpu::{DepthMode, Overlay, OverlayBuilder};
use crate::support::ByIdentity;
use crate::theme;
use glam::DVec3;
use meshloupe_core::check::{Kind, Place};
use meshloupe_core::model::Model;
use std::collections::BTreeSet;

/// Past this many lines and faces, places get only their pin.
const MAX_MARKS: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pin {
    pub position: DVec3,
    pub kind: Kind,
    /// Among its finding's places.
    pub index: usize,
    pub is_new: bool,
    /// It counts as in view behind this much material: a thin wall is seen from either side.
    pub depth_mm: f64,
}

impl Pin {
    pub(super) fn depth_of(place: &Place) -> f64 {
        3.0 * place.thickness_mm().unwrap_or(0.0)
    }

    /// The pins again, with those of `new` places marked so.
    pub fn flagged<'a>(
        pins: impl IntoIterator<Item = &'a Self>,
        new: &[Place],
    ) -> ByIdentity<Vec<Self>> {
        let key = |kind: Kind, position: DVec3| (kind, position.to_array().map(f64::to_bits));
        let new: BTreeSet<_> = new
            .iter()
            .map(|place| key(place.kind, place.position))
            .collect();
        ByIdentity::new(
            pins.into_iter()
                .map(|pin| Self {
                    is_new: new.contains(&key(pin.kind, pin.position)),
                    ..*pin
                })
                .collect(),
        )
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Markers {
    pub overlays: Vec<ByIdentity<Overlay>>,
    pub pins: ByIdentity<Vec<Pin>>,
}

impl Markers {
    /// Each list is numbered by itself.
    pub fn new<'a>(
        model: &Model,
        lists: impl IntoIterator<Item = &'a [Place]>,
        hidden: &BTreeSet<usize>,
    ) -> Self {
        let (mut defects, mut shading) = (
            OverlayBuilder::around(model.bounds()),
            OverlayBuilder::around(model.bounds()),
        );
        let mut pins = Vec::new();
        for (index, place) in lists
            .into_iter()
            .flat_map(|places| places.iter().enumerate())
        {
            if place.part(model).is_some_and(|part| hidden.contains(&part)) {
                continue;
            }
            pins.push(Pin {
                position: place.position,
                kind: place.kind,
                index,
                is_new: false,
                depth_mm: Pin::depth_of(place),
            });
            let (geometry, placement) = (place.geometry(), &model.placements()[place.placement()]);
            if defects.count() + shading.count() + Self::size_of(place) > MAX_MARKS {
                continue;
            }
            let overlay = if place.kind.is_informational() {
                &mut shading
            } else {
                &mut defects
            };
            let color = theme::kind_color(place.kind).to_array();
            let [width, dot_width] = match place.kind {
                Kind::MovedVertices => [1.5, 6.0],
                kind if kind.is_informational() || geometry.segments.len() > 2000 => [2.0, 8.0],
                _ => [3.5, 8.0],
            };
            geometry.segments.iter().for_each(|ends| {
                overlay.line(ends.map(|end| placement.to_world(end)), color, width)
            });
            geometry
                .points
                .iter()
                .for_each(|&point| overlay.dot(placement.to_world(point), color, dot_width));
            geometry
                .faces(model.shape(place.placement()).mesh())
                .for_each(|face| {
                    overlay.face(
                        face.map(|corner| placement.to_world(corner)),
                        color,
                        [0.0; 3],
                    )
                });
        }
        Self {
            overlays: vec![
                shading.finish(DepthMode::OnSurface, None),
                defects.finish(DepthMode::ThroughSurface, None),
            ],
            pins: ByIdentity::new(pins),
        }
    }

    /// How many lines, faces and dots a place is drawn with.
    pub fn size_of(place: &Place) -> usize {
        let geometry = place.geometry();
        geometry.segments.len()
            + geometry.triangles.len()
            + geometry.patches.len()
            + geometry.points.len()
    }
}
