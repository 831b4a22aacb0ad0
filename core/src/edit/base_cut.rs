//! Cutting the bottom off objects, so that they stand on a flat face.

use super::leave_out::drop_emptied;
use super::plates::shift_objects;
use super::repair::{Cutter, Remains};
use crate::base::{Classes, Error, Progress, Result, readable};
use crate::model::Model;
use crate::scene::{Options, Scene};
use glam::DVec3;
use std::collections::BTreeSet;
use std::sync::Arc;

/// A level cut that removes the bottom of an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BaseCut {
    /// The object to cut, as [`Model::object_of`] gives it, or `None` for each of them.
    pub object: Option<usize>,
    /// The height of the cut over the object's bed.
    pub mm: f64,
}

impl BaseCut {
    pub(super) fn apply(
        self,
        scene: Arc<Scene>,
        options: Options,
        progress: &Progress,
    ) -> Result<Scene> {
        progress.begin("Cutting the base")?;
        if !(self.mm.is_finite() && self.mm > 0.0) {
            return Err(Error::Refused(
                "the height of a cut must be a positive number".into(),
            ));
        }
        let model = Model::unsealed(scene, options);
        let level_of = |index: usize| model.placements[index].bed_mm + self.mm;
        let is_cut = |&index: &usize| {
            self.object
                .is_none_or(|object| object == model.object_of(index))
                && model.placements[index].bounds.min.z < level_of(index)
        };
        let reached: Vec<usize> = model
            .counted()
            .map(|(index, _)| index)
            .filter(is_cut)
            .collect();

        // Copies that stand the same way are cut once, and go on sharing their mesh.
        let alike = Classes::by_key(reached.iter().map(|&index| {
            let placement = &model.placements[index];
            let upward = placement.transform.matrix3.row(2);
            let level = level_of(index) - placement.transform.translation.z;
            (
                placement.shape,
                upward
                    .extend(level)
                    .to_array()
                    .map(|number| (number as f32 + 0.0).to_bits()),
            )
        }));
        let mut copies = vec![Vec::new(); alike.firsts.len()];
        for (&index, class) in reached.iter().zip(alike.of_item) {
            copies[class].push(index);
        }
        let mut changes = Vec::new();
        let mut emptied = BTreeSet::new();
        for indices in copies {
            let cutter = Cutter::of(&model, indices[0], progress);
            match cutter.above(level_of(indices[0]))? {
                Remains::Some(geometry) => changes.push((indices, *geometry)),
                Remains::Nothing => emptied.extend(indices),
            }
        }

        let mut scene = Scene::clone(&model.scene);
        let cut_objects: BTreeSet<usize> = reached
            .iter()
            .map(|&index| model.object_of(index))
            .collect();
        scene.give_geometries(changes);
        let too_high = format!(
            "a cut of {} leaves nothing of the part",
            readable::length(self.mm)
        );
        drop_emptied(&mut scene, &emptied, &too_high)?;
        if scene.has_bed_at_zero {
            let mut shifts = vec![DVec3::ZERO; scene.objects.len()];
            for object in cut_objects {
                shifts[object].z = -self.mm;
                scene.objects[object].has_cut_base = true;
            }
            shift_objects(&mut scene, &shifts, options);
        }
        Ok(scene)
    }
}
