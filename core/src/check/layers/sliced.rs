//! The layers that a check cut, kept to be shown.

use super::feature::Feature;
use crate::check::{Kind, Process};
use crate::geometry::Region;
use crate::slice::{Layer, LayerStack, Section};
use glam::{DAffine3, DVec3};
use std::collections::BTreeMap;

/// Every object's layers, with what was found in them.
pub struct Sliced {
    pub(super) classes: Vec<SlicedClass>,
    pub(super) clearance_mm: f64,
}

/// The layers of all the objects that differ only by a turn about Z or a move.
pub(super) struct SlicedClass {
    pub stack: LayerStack,
    pub process: Process,
    pub features: Vec<Feature>,
    /// The filament for one object, or `None` for resin.
    pub filament_mm3: Option<f64>,
    /// Whether most of the object is too small to print, as when its unit is wrong.
    pub is_mostly_too_small: bool,
    /// The objects that have these layers. The first is the one that was cut.
    pub members: Vec<Member>,
}

/// One object of a class.
pub(super) struct Member {
    /// The placements of its printed parts.
    pub parts: Vec<usize>,
    pub world_from_stack: DAffine3,
}

/// What is printed at one height. It lies in the plane where that layer is cut.
#[derive(Default)]
pub struct LayerPicture {
    /// The layer itself.
    pub layer: Section,
    /// The layer below it. It has its whole outline, but is filled only where this layer does not cover it.
    pub below: Section,
    /// What is lost, thin, fused, bridged or unsupported there.
    pub regions: BTreeMap<Kind, Section>,
    /// The area of the layer itself.
    pub area_mm2: f64,
}

impl std::fmt::Debug for Sliced {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Sliced").finish_non_exhaustive()
    }
}

impl Sliced {
    /// Returns each object's layer at the height `z_mm`. An object is drawn whole if `accept` holds for any of its
    /// placements.
    pub fn picture(&self, z_mm: f64, accept: impl Fn(usize) -> bool) -> LayerPicture {
        let mut picture = LayerPicture::default();
        for class in &self.classes {
            for member in &class.members {
                if member.parts.iter().any(|&part| accept(part)) {
                    self.draw_member(&mut picture, class, member, z_mm);
                }
            }
        }
        picture
    }

    fn draw_member(
        &self,
        picture: &mut LayerPicture,
        class: &SlicedClass,
        member: &Member,
        z_mm: f64,
    ) {
        let stack = &class.stack;
        let height = z_mm - member.world_from_stack.translation.z;
        let index = stack.heights.layer_at(height);
        if height < 0.0 || index >= stack.layer_count() {
            return;
        }
        let stack_from_plane = DAffine3::from_translation(DVec3::Z * stack.heights.cut(index));
        let world_from_plane = member.world_from_stack * stack_from_plane;

        let layer = stack.layer(index);
        picture.area_mm2 += layer.area();
        picture.layer.add(&layer.pieces, world_from_plane);
        if index > 0 {
            let below = stack.layer(index - 1);
            let bare = below.whole().pieces_outside(&layer.whole());
            picture.below.add_outline(&below.pieces, world_from_plane);
            picture.below.add_caps(&bare, world_from_plane);
        }
        for feature in &class.features {
            let region = self.region_of(feature, index, &layer);
            if !region.is_empty() {
                let section = picture.regions.entry(feature.kind).or_default();
                section.add(&region.pieces(), world_from_plane);
            }
        }
    }

    /// Returns the region that a feature takes up in the layer with this index.
    fn region_of(&self, feature: &Feature, index: usize, layer: &Layer) -> Region {
        let marked: Region = feature
            .marks
            .iter()
            .filter(|mark| mark.layers.contains(&index))
            .map(|mark| &mark.region)
            .collect();
        if !feature.is_gap_between_bodies() || marked.is_empty() {
            return marked;
        }
        // The mark is only a box, so this finds the air within it that is narrower than the clearance.
        let material = layer.whole();
        let narrow_air = material
            .with_gaps_filled(self.clearance_mm)
            .minus(&material);
        narrow_air.intersection(&marked)
    }
}
