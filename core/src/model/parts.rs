//! Parts: the named things that a user can hide or pick.
//!
//! The parts are a file's instances. In a file with only one instance they are instead the *sets* of that mesh, if it
//! has any: the solids, objects and groups that formats such as STL and OBJ name.

use super::Model;
use crate::geometry::Bounds;
use crate::mesh::TriangleId;
use crate::scene::{ObjectState, Role};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A named member of an object, which the user can hide or pick.
#[derive(Clone, Debug)]
pub struct Part {
    /// Its name, which is never empty.
    pub name: String,
    /// What a pattern can leave it out by. That is its name, followed by `#2` if it is the second of that name.
    pub label: String,
    /// Whether the user has left it out. A part that is gone altogether is among [`Model::removed_parts`] instead.
    pub is_left_out: bool,
    /// What a slicer does with it.
    pub role: Role,
    /// Whether it is printed.
    pub counted: bool,
    /// The number of its plate, from one, and its name, in a project that has several.
    pub plate: Option<(usize, String)>,
    /// The number of its triangles.
    pub triangles: usize,
    /// Its box, in mm.
    pub bounds: Bounds,
}

/// The identity of a part, by which an edit can leave it out. It stays the same through welds, repairs, turns and
/// scales.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PartId {
    /// The instance with this index, where helper volumes are not counted.
    Printed(usize),
    /// The set with this index, in a file with one mesh. The triangles in no set have the last
    /// index.
    Set(usize),
}

impl Part {
    /// Returns whether it is on the plate with this number, counted from one.
    pub fn is_on_plate(&self, number: usize) -> bool {
        self.plate
            .as_ref()
            .is_some_and(|(plate, _)| *plate == number)
    }
}

impl Model {
    /// Returns whether the parts are the sets of one mesh. The triangles in no set are then the
    /// last part.
    pub fn parts_are_sets(&self) -> bool {
        self.placements.len() == 1 && !self.shapes[0].attributes.set_names.is_empty()
    }

    /// Returns the index in [`Self::parts`] of the part that a triangle is in.
    pub fn part_of(&self, placement: usize, triangle: TriangleId) -> usize {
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

    /// Returns the ids of the parts with these indices in [`Self::parts`]. Helper volumes have
    /// none.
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

    /// Returns the name of the part that a triangle is in, or without a triangle that of the whole
    /// placement. It is never empty.
    pub fn name_at(&self, placement: usize, triangle: Option<TriangleId>) -> String {
        let set_name = triangle
            .filter(|_| self.parts_are_sets())
            .and_then(|triangle| self.shape(placement).attributes.set_name(triangle));
        let name = match set_name {
            Some(name) => name.to_owned(),
            None => self.scene.instance_name(&self.scene.instances[placement]),
        };
        if !name.is_empty() {
            return name;
        }
        let part = triangle.map_or(placement, |triangle| self.part_of(placement, triangle));
        format!("Object {}", part + 1)
    }

    /// Returns the name of a placement's object, or of the placement if the object has none.
    pub fn object_name(&self, placement: usize) -> String {
        let name = &self.scene.objects[self.object_of(placement)].name;
        if name.is_empty() {
            self.name_at(placement, None)
        } else {
            name.clone()
        }
    }

    /// Returns the name of the plate that a placement is on, in a project that has several.
    pub fn plate_name(&self, placement: usize) -> Option<&str> {
        let plates = &self.scene.plates;
        let plate = self.plate_of(placement).filter(|_| plates.len() > 1)?;
        Some(&plates[plate])
    }

    /// Returns the placements of the printed parts of each object.
    pub fn objects(&self) -> Vec<Vec<usize>> {
        self.grouped_by(|index| self.object_of(index))
    }

    /// Returns its instances or, where it has only one, that mesh's solids, objects and groups.
    pub fn parts(&self) -> Vec<Part> {
        let mut parts = if self.parts_are_sets() {
            self.sets_as_parts()
        } else {
            (0..self.placements.len())
                .map(|index| self.placement_as_part(index))
                .collect()
        };
        let mut known = self
            .scene
            .roll
            .iter()
            .filter(|entry| !entry.is_removed && !self.parts_are_sets());
        let mut namesakes: FxHashMap<String, usize> = FxHashMap::default();
        for part in parts.iter_mut().filter(|part| part.role == Role::Printed) {
            let count = namesakes.entry(part.name.to_lowercase()).or_default();
            *count += 1;
            part.label = match known.next() {
                Some(entry) => entry.label.clone(),
                None if *count > 1 => format!("{}#{count}", part.name),
                None => part.name.clone(),
            };
        }
        parts
    }

    /// Returns the label of each part that was left out by name and is no longer among [`Self::parts`], with the number
    /// of printed parts that are still before it.
    pub fn removed_parts(&self) -> Vec<(usize, &str)> {
        let mut removed = Vec::new();
        for (index, entry) in self.scene.roll.iter().enumerate() {
            if entry.is_removed {
                removed.push((index - removed.len(), entry.label.as_str()));
            }
        }
        removed
    }

    fn placement_as_part(&self, index: usize) -> Part {
        let placement = &self.placements[index];
        let plates = &self.scene.plates;
        let name = self.name_at(index, None);
        Part {
            label: name.clone(),
            name,
            is_left_out: self.scene.objects[self.object_of(index)].state == ObjectState::LeftOut,
            role: placement.role,
            counted: placement.counted,
            plate: self
                .plate_of(index)
                .filter(|_| plates.len() > 1)
                .map(|plate| (plate + 1, plates[plate].clone())),
            triangles: self.shape(index).mesh.triangles.len(),
            bounds: placement.bounds,
        }
    }

    /// Returns a part for each set of the only placement, and a last one for any triangles in no
    /// set.
    fn sets_as_parts(&self) -> Vec<Part> {
        let shape = self.shape(0);
        let empty = Part {
            triangles: 0,
            bounds: Bounds::EMPTY,
            ..self.placement_as_part(0)
        };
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
        for (part, name) in parts.iter_mut().zip(&shape.attributes.set_names) {
            if part.triangles == 0 {
                part.name.clone_from(name);
                part.is_left_out = true;
            }
        }
        for part in &mut parts {
            part.bounds = part.bounds.transformed(&self.placements[0].transform);
        }
        parts
    }
}
