//! The layers that a check cut, kept to be shown.

use super::feature::Feature;
use super::perimeters::LineWidths;
use crate::check::{Kind, Process};
use crate::geometry::{Bounds, Region};
use crate::slice::{Layer, LayerStack, Section};
use glam::{DAffine3, DVec2, DVec3};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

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
    /// The box round each body that is more than a speck.
    pub bodies: Vec<Bounds>,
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

/// What is printed at one height. It lies in the plane at that height.
#[derive(Default)]
pub struct LayerPicture {
    /// The layer itself.
    pub layer: Section,
    /// The layer below it, where this one does not cover it. It has no outline.
    pub below: Section,
    /// What is lost, thin, fused, bridged or unsupported there.
    pub regions: BTreeMap<Kind, Section>,
    /// The lines of its bridges, in the direction that they are laid in.
    pub bridge_lines: Section,
    /// The area of the layer itself.
    pub area_mm2: f64,
}

/// The supports that a slicer is set to add, from the fewest to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SupportSetting {
    /// None.
    Off,
    /// Only those that the user has painted.
    Painted,
    /// Only those that can stand on the bed.
    FromTheBed,
    /// All that are needed.
    Everywhere,
}

impl SupportSetting {
    fn of(process: &Process) -> Self {
        if process.are_supports_on_bed_only {
            Self::FromTheBed
        } else if process.has_supports {
            Self::Everywhere
        } else if process.has_painted_supports {
            Self::Painted
        } else {
            Self::Off
        }
    }
}

/// One layer of a class, and where the objects that have it at some height show it.
pub(super) struct ShownLayer<'a> {
    pub class: &'a SlicedClass,
    pub index: usize,
    /// For each of those objects, the transform from the layer's plane to the world.
    pub planes: Vec<DAffine3>,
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
        for shown in self.layers_at(z_mm, &accept) {
            self.draw(&mut picture, &shown);
        }
        picture
    }

    /// Returns the thinnest and the thickest layer of all objects, in mm. The first layer counts only where it is the
    /// only one, since slicers give it a height of its own.
    pub fn thicknesses_mm(&self) -> Option<RangeInclusive<f64>> {
        let mut thicknesses = Vec::new();
        for class in &self.classes {
            let heights = &class.stack.heights;
            let layers = usize::from(heights.count() > 1)..heights.count();
            thicknesses.extend(layers.map(|layer| heights.thickness(layer)));
        }
        let thinnest = thicknesses.iter().copied().reduce(f64::min)?;
        Some(thinnest..=thicknesses.into_iter().fold(thinnest, f64::max))
    }

    /// Returns the least that the slicer is set to add, of the objects that have a placement for which `accept` holds.
    pub fn support_setting(&self, accept: impl Fn(usize) -> bool) -> SupportSetting {
        let members = self.members_where(&accept);
        let settings = members.map(|(class, _)| SupportSetting::of(&class.process));
        settings.min().unwrap_or(SupportSetting::Off)
    }

    /// Returns each object that has a placement for which `accept` holds, with its class.
    pub(super) fn members_where(
        &self,
        accept: &impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = (&SlicedClass, &Member)> {
        self.classes
            .iter()
            .flat_map(|class| class.members.iter().map(move |member| (class, member)))
            .filter(|(_, member)| member.parts.iter().any(|&part| accept(part)))
    }

    /// Returns the layers that the accepted objects have at a height. Copies that stand alike share one.
    pub(super) fn layers_at(
        &self,
        z_mm: f64,
        accept: &impl Fn(usize) -> bool,
    ) -> Vec<ShownLayer<'_>> {
        let mut layers: Vec<ShownLayer> = Vec::new();
        for (class, member) in self.members_where(accept) {
            let height = z_mm - member.world_from_stack.translation.z;
            let index = class.stack.heights.layer_at(height);
            if height < 0.0 || index >= class.stack.layer_count() {
                continue;
            }
            let plane = member.world_from_stack * DAffine3::from_translation(DVec3::Z * height);
            match layers.last_mut() {
                Some(last) if std::ptr::eq(last.class, class) && last.index == index => {
                    last.planes.push(plane);
                }
                _ => layers.push(ShownLayer {
                    class,
                    index,
                    planes: vec![plane],
                }),
            }
        }
        layers
    }

    fn draw(&self, picture: &mut LayerPicture, shown: &ShownLayer) {
        let &ShownLayer { class, index, .. } = shown;
        let stack = &class.stack;
        let layer = stack.layer(index);
        let below = match index {
            0 => Arc::default(),
            _ => stack.layer(index - 1),
        };
        let bare = below.whole().pieces_outside(&layer.whole());
        for &plane in &shown.planes {
            picture.area_mm2 += layer.area();
            picture.layer.add(&layer.pieces, plane);
            picture.below.add_caps(&bare, plane);
        }

        let widths = LineWidths::of(&class.process, stack.heights.thickness(index));
        // An undersize hole is left open, or it would look as if the layer filled it.
        for feature in class
            .features
            .iter()
            .filter(|feature| feature.kind != Kind::UndersizeHoles)
        {
            let region = self.region_of(feature, index, &layer);
            if region.is_empty() {
                continue;
            }
            let pieces = region.pieces();
            let lines = if feature.kind == Kind::Bridges {
                widths.straight_lines(&region, feature.direction.unwrap_or(DVec2::X))
            } else {
                Vec::new()
            };
            for &plane in &shown.planes {
                let section = picture.regions.entry(feature.kind).or_default();
                section.add(&pieces, plane);
                picture.bridge_lines.add_caps(&lines, plane);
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
