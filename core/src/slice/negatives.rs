//! An object's negative volumes, cut into layers. As in the slicers, each cuts only the parts listed before it.

use super::Solid;
use crate::base::Classes;
use crate::geometry::{Bounds, Region};
use crate::model::Model;
use glam::DVec3;

/// Outlines are cut off this far outside the object, so that the new sides touch none of it.
const MARGIN_MM: f64 = 1.0;

pub struct Negatives {
    groups: Vec<Group>,
    /// Round the object. A negative volume may be far larger than regions can hold.
    reach: Bounds,
}

/// Negative volumes that spare the same parts.
struct Group {
    volumes: Solid,
    /// The parts that they reach into and that are listed after them.
    spared: Solid,
}

impl Negatives {
    /// `parts` and `negatives` are placements, whose order is the object's.
    pub fn new(
        model: &Model,
        parts: &[usize],
        negatives: &[usize],
        origin: DVec3,
        layer_mm: f64,
        layers: usize,
    ) -> Self {
        let bounds_of = |placement: usize| model.placements[placement].bounds;
        let spared_by = |negative: usize| -> Vec<usize> {
            let is_spared =
                |&part: &usize| part > negative && bounds_of(part).overlaps(&bounds_of(negative));
            parts.iter().copied().filter(is_spared).collect()
        };
        let classes = Classes::by_key(negatives.iter().map(|&negative| spared_by(negative)));
        let mut members = vec![Vec::new(); classes.firsts.len()];
        for (&negative, class) in negatives.iter().zip(classes.of_item) {
            members[class].push(negative);
        }
        let solid = |placements: &[usize]| Solid::new(model, placements, origin, layer_mm, layers);
        let groups = members.iter().map(|own| Group {
            volumes: solid(own),
            spared: solid(&spared_by(own[0])),
        });
        let Bounds { min, max } = parts.iter().map(|&part| bounds_of(part)).collect();
        Self {
            groups: groups.collect(),
            reach: Bounds {
                min: min - origin,
                max: max - origin,
            }
            .grown(MARGIN_MM),
        }
    }

    /// What they take out of a layer.
    pub(super) fn cut(&self, layer: usize) -> Region {
        self.region(|solid| solid.cut(layer).outlines)
    }

    /// What they take out at any height. It looks at every triangle.
    pub fn outlines_at(&self, z: f64) -> Region {
        self.region(|solid| solid.outlines_at(z))
    }

    fn region(&self, outlines_of: impl Fn(&Solid) -> Region) -> Region {
        let mut taken = Region::default();
        for Group { volumes, spared } in &self.groups {
            let own = outlines_of(volumes).clipped_to(self.reach);
            // Each group is filled by itself, so that one which is inside out cancels no other.
            taken.loops.extend(own.minus(&outlines_of(spared)).loops);
        }
        taken
    }

    /// For each group of them, which layers may differ from the one below.
    pub(super) fn changes(&self) -> impl Iterator<Item = Vec<bool>> {
        self.groups.iter().map(|group| group.volumes.changes())
    }

    /// For each group of them, the layers in which it has a triangle whose unit normal's Z passes `test`.
    pub fn layers_with(&self, test: impl Fn(f64) -> bool + Sync) -> Vec<Vec<bool>> {
        self.groups
            .iter()
            .map(|group| group.volumes.layers_with(&test))
            .collect()
    }
}
