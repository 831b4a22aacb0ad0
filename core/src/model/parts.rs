//! The named things that a user can hide or pick: a file's instances or, where it has only one,
//! that mesh's solids, objects and groups.

use super::Model;
use crate::geometry::Bounds;
use crate::scene::Role;
use std::collections::BTreeSet;

/// Something that can be named, hidden or picked.
#[derive(Clone, Debug)]
pub struct Part {
    /// Never empty.
    pub name: String,
    /// What a slicer does with it.
    pub role: Role,
    /// Whether it is printed.
    pub counted: bool,
    /// The number of its plate, from one, and its name, in a project that has several.
    pub plate: Option<(usize, String)>,
    /// How many it has.
    pub triangles: usize,
    /// In mm.
    pub bounds: Bounds,
}

/// Names a part that can be left out. It stays the same through welds, repairs, turns and scales.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PartId {
    /// The instance that so many come before, not counting helper volumes.
    Printed(usize),
    /// This solid, object or group of a file with one mesh. The triangles in none of them come last.
    Set(usize),
}

impl Part {
    /// By the plate's number.
    pub fn is_on_plate(&self, number: usize) -> bool {
        self.plate.as_ref().is_some_and(|(own, _)| *own == number)
    }
}

impl Model {
    /// Whether parts are the sets of one mesh. The triangles in no set are then the last part.
    pub fn parts_are_sets(&self) -> bool {
        self.placements.len() == 1 && !self.shapes[0].attributes.set_names.is_empty()
    }

    /// The index in [`Self::parts`] of the part that a triangle is in.
    pub fn part_of(&self, placement: usize, triangle: u32) -> usize {
        let attributes = &self.shape(placement).attributes;
        if self.parts_are_sets() {
            attributes
                .sets
                .get(triangle)
                .map_or(attributes.set_names.len(), |set| set as usize)
        } else {
            placement
        }
    }

    /// The ids of some of [`Self::parts`]. Helper volumes have none.
    pub fn part_ids(&self, parts: &BTreeSet<usize>) -> BTreeSet<PartId> {
        if self.parts_are_sets() {
            return parts.iter().copied().map(PartId::Set).collect();
        }
        let printed = (0..self.placements.len())
            .filter(|&index| self.placements[index].role == Role::Printed);
        printed
            .enumerate()
            .filter(|(_, index)| parts.contains(index))
            .map(|(number, _)| PartId::Printed(number))
            .collect()
    }

    /// What to call the object that a triangle is in. Never empty.
    pub fn name_at(&self, placement: usize, triangle: Option<u32>) -> String {
        let set = triangle
            .filter(|_| self.parts_are_sets())
            .and_then(|triangle| self.shape(placement).attributes.set_name(triangle));
        match set.map_or_else(
            || self.scene.instance_name(&self.scene.instances[placement]),
            str::to_owned,
        ) {
            name if name.is_empty() => format!(
                "Object {}",
                triangle.map_or(placement, |triangle| self.part_of(placement, triangle)) + 1
            ),
            name => name,
        }
    }

    /// Its instances or, where it has only one, that mesh's solids, objects and groups.
    pub fn parts(&self) -> Vec<Part> {
        let whole = |index: usize| {
            let placement = &self.placements[index];
            let plates = &self.scene.plates;
            Part {
                name: self.name_at(index, None),
                role: placement.role,
                counted: placement.counted,
                plate: self
                    .plate_of(index)
                    .filter(|_| plates.len() > 1)
                    .map(|plate| (plate + 1, plates[plate].clone())),
                triangles: self.shape(index).mesh.triangles.len(),
                bounds: placement.bounds,
            }
        };
        if !self.parts_are_sets() {
            return (0..self.placements.len()).map(whole).collect();
        }
        let (shape, empty) = (
            self.shape(0),
            Part {
                triangles: 0,
                bounds: Bounds::EMPTY,
                ..whole(0)
            },
        );
        let mut parts = vec![empty; shape.attributes.set_names.len() + 1];
        for triangle in shape.mesh.triangle_ids() {
            let part = &mut parts[self.part_of(0, triangle)];
            if part.triangles == 0 {
                part.name = self.name_at(0, Some(triangle));
            }
            part.triangles += 1;
            part.bounds = part
                .bounds
                .union(Bounds::of_triangle(shape.mesh.points(triangle)));
        }
        parts.pop_if(|unnamed| unnamed.triangles == 0);
        parts
            .iter_mut()
            .for_each(|part| part.bounds = part.bounds.transformed(&self.placements[0].transform));
        parts
    }
}
