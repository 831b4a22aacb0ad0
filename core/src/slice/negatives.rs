//! An object's negative volumes, cut into layers. As in the slicers, each cuts only the parts listed before it.

use super::{LayerHeights, Solid};
use crate::base::Classes;
use crate::geometry::{Bounds, Region};
use crate::model::Model;
use glam::DVec3;
use std::sync::Arc;

/// Outlines are clipped this far outside the object, in mm, so that the edges made by clipping do not touch it.
const MARGIN_MM: f64 = 1.0;

/// All the negative volumes of one object.
pub struct Negatives {
    groups: Vec<Group>,
    /// A box around the object. Outlines are clipped to it, since a negative volume may be too large for a region.
    clip_bounds: Bounds,
}

/// Negative volumes that spare the same parts.
struct Group {
    volumes: Solid,
    /// The parts that the volumes may extend into, but do not cut because they are listed after the volumes.
    spared: Solid,
}

impl Negatives {
    /// Indexes the placements `negatives`, which cut the placements `parts`. A placement with a lower index is listed
    /// earlier. `in_stack` is the box around the parts, measured from `origin`.
    pub fn new(
        model: &Model,
        parts: &[usize],
        negatives: &[usize],
        origin: DVec3,
        in_stack: Bounds,
        heights: &Arc<LayerHeights>,
    ) -> Self {
        let spared_by = |negative: usize| spared_parts(model, parts, negative);
        let classes = Classes::by_key(negatives.iter().copied().map(spared_by));
        let mut members_by_class = vec![Vec::new(); classes.firsts.len()];
        for (&negative, class) in negatives.iter().zip(classes.of_item) {
            members_by_class[class].push(negative);
        }
        let mut groups = Vec::new();
        for members in members_by_class {
            groups.push(Group {
                volumes: Solid::new(model, &members, origin, heights),
                spared: Solid::new(model, &spared_by(members[0]), origin, heights),
            });
        }
        Self {
            groups,
            clip_bounds: in_stack.grown(MARGIN_MM),
        }
    }

    /// Returns the region that the negative volumes take out of a layer.
    pub(super) fn cut(&self, layer: usize) -> Region {
        let mut removed = Region::default();
        for Group { volumes, spared } in &self.groups {
            self.add_removed(&mut removed, volumes.cut(layer), &spared.cut(layer));
        }
        removed
    }

    /// Returns the region that they take out at each of some heights.
    pub(super) fn outlines_at(&self, heights: &[f64]) -> Vec<Region> {
        let mut removed = vec![Region::default(); heights.len()];
        for Group { volumes, spared } in &self.groups {
            let outlines = volumes
                .outlines_at(heights)
                .into_iter()
                .zip(spared.outlines_at(heights));
            for (removed, (volumes, spared)) in removed.iter_mut().zip(outlines) {
                self.add_removed(removed, volumes, &spared);
            }
        }
        removed
    }

    /// Adds what one group takes out. Each is filled by itself, so that one which is inside out cancels no other.
    fn add_removed(&self, removed: &mut Region, volumes: Region, spared: &Region) {
        removed
            .loops
            .extend(volumes.clipped_to(self.clip_bounds).minus(spared).loops);
    }

    pub fn volumes(&self) -> impl Iterator<Item = &Solid> {
        self.groups.iter().map(|group| &group.volumes)
    }

    /// Returns [`Solid::changes`] for each group.
    pub(super) fn changes(&self) -> impl Iterator<Item = Vec<bool>> {
        self.groups.iter().map(|group| group.volumes.changes())
    }

    /// Returns [`Solid::layers_with`] for each group.
    pub fn layers_with(&self, test: impl Fn(f64) -> bool + Sync) -> Vec<Vec<bool>> {
        self.groups
            .iter()
            .map(|group| group.volumes.layers_with(&test))
            .collect()
    }
}

/// Returns the parts that a negative volume may extend into, but does not cut because they are listed after it.
fn spared_parts(model: &Model, parts: &[usize], negative: usize) -> Vec<usize> {
    let bounds = model.placements[negative].bounds;
    parts
        .iter()
        .copied()
        .filter(|&part| part > negative && model.placements[part].bounds.overlaps(&bounds))
        .collect()
}
