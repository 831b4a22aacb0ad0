//! The layers that a check cut, kept to be shown.

use super::feature::Feature;
use crate::check::Kind;
use crate::geometry::Region;
use crate::slice::{LayerStack, Section};
use glam::{DAffine3, DVec3};
use std::collections::BTreeMap;

/// Every object's layers, with what was found in them.
pub struct Sliced {
    pub(super) classes: Vec<SlicedClass>,
    pub(super) clearance_mm: f64,
}

/// Objects that differ only by a turn about Z or a move share one stack.
pub(super) struct SlicedClass {
    pub stack: LayerStack,
    pub features: Vec<Feature>,
    pub members: Vec<Member>,
}

pub(super) struct Member {
    pub parts: Vec<usize>,
    pub world_from_stack: DAffine3,
}

/// What is printed at one height, laid where that layer is cut.
#[derive(Default)]
pub struct LayerPicture {
    /// The layer itself.
    pub layer: Section,
    /// The layer below it: all its outline, and caps where this one leaves it bare.
    pub below: Section,
    /// What is lost, thin, fused, bridged or unsupported there.
    pub regions: BTreeMap<Kind, Section>,
    /// Of the layer itself.
    pub area_mm2: f64,
}

impl std::fmt::Debug for Sliced {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Sliced").finish_non_exhaustive()
    }
}

impl Sliced {
    /// The layer of each object that holds the height `z_mm`. `accept` says which placements are shown.
    pub fn picture(&self, z_mm: f64, accept: impl Fn(usize) -> bool) -> LayerPicture {
        let mut picture = LayerPicture::default();
        for class in &self.classes {
            let stack = &class.stack;
            for member in class
                .members
                .iter()
                .filter(|member| member.parts.iter().any(|&part| accept(part)))
            {
                let height = z_mm - member.world_from_stack.translation.z;
                let index = (height / stack.layer_mm) as usize;
                if height < 0.0 || index >= stack.layer_count() {
                    continue;
                }
                let world_from_plane = member.world_from_stack
                    * DAffine3::from_translation(DVec3::Z * stack.printed.cut_height(index));
                let layer = stack.layer(index);
                picture.area_mm2 += layer.area();
                picture.layer.add(&layer.pieces, world_from_plane);
                if index > 0 {
                    let below = stack.layer(index - 1);
                    picture.below.add_outline(&below.pieces, world_from_plane);
                    picture.below.add_caps(
                        &below.whole().pieces_outside(&layer.whole()),
                        world_from_plane,
                    );
                }
                for feature in &class.features {
                    let marks = feature
                        .marks
                        .iter()
                        .filter(|mark| mark.layers.contains(&index));
                    let mut region: Region = marks.map(|mark| &mark.region).collect();
                    if feature.kind == Kind::TightGaps
                        && feature.point.is_some()
                        && !region.is_empty()
                    {
                        // A gap between bodies was measured in space, so its mark is only the box round it.
                        region = layer
                            .whole()
                            .closed(self.clearance_mm)
                            .minus(&layer.whole())
                            .intersection(&region);
                    }
                    if !region.is_empty() {
                        picture
                            .regions
                            .entry(feature.kind)
                            .or_default()
                            .add(&region.pieces(), world_from_plane);
                    }
                }
            }
        }
        picture
    }
}
