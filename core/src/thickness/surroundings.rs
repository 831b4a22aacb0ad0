//! The other material of an object around one of its meshes: further shells, and further parts.
//! A wall or a low point that rests against it is neither thin nor in mid-air.

use crate::geometry::{Bounds, RelativePoseKey};
use crate::mesh::TriangleId;
use crate::model::Model;
use crate::shape::Shape;
use glam::{DAffine3, DVec3};

/// Two faces that are nearer than this, in mm, were drawn to touch, and the gap between them closes in the print.
pub const CONTACT_MM: f64 = 0.02;
/// Only this many other parts count as surroundings, since each point is tested against them all.
const MAX_NEIGHBOURS: usize = 256;

/// The material that a placed mesh may rest against.
pub struct Surroundings<'a> {
    pub(super) shape: &'a Shape,
    pub(super) neighbours: Vec<Neighbour<'a>>,
}

/// Another printed part of the same object, whose box touches the mesh's.
pub(super) struct Neighbour<'a> {
    scale_class: usize,
    pub shape: &'a Shape,
    /// A box round it, in the surrounded mesh's space.
    pub bounds: Bounds,
    /// The transform from the surrounded mesh's space to this part's.
    pub from_mesh: DAffine3,
}

impl<'a> Surroundings<'a> {
    /// Finds the surroundings of the placement with this index.
    pub fn of(model: &'a Model, index: usize) -> Self {
        Self {
            shape: model.shape(index),
            neighbours: neighbours_of(model, index),
        }
    }

    /// Returns a key that is equal for placements of one mesh whose neighbours have the same shapes and relative poses.
    pub fn key(&self) -> Vec<(usize, RelativePoseKey)> {
        let mut key: Vec<_> = self
            .neighbours
            .iter()
            .map(|neighbour| {
                (
                    neighbour.scale_class,
                    RelativePoseKey::new(neighbour.from_mesh),
                )
            })
            .collect();
        key.sort_unstable();
        key
    }

    /// Returns whether a point is in material. The point is in the mesh's space, and outside the shell of `triangle`.
    pub fn is_in_material(&self, point: DVec3, triangle: TriangleId) -> bool {
        self.shape.another_body_contains(point, triangle) || self.is_in_a_neighbour(point)
    }

    /// Returns whether any point of the mesh's space is in material, that of its own shell included.
    pub fn has_material_at(&self, point: DVec3) -> bool {
        self.shape.contains(point) || self.is_in_a_neighbour(point)
    }

    fn is_in_a_neighbour(&self, point: DVec3) -> bool {
        self.neighbours.iter().any(|neighbour| {
            let in_neighbour = neighbour.from_mesh.transform_point3(point);
            neighbour.shape.contains(in_neighbour)
        })
    }
}

/// Returns the other printed parts of the same object whose boxes touch that of the placement `index`.
fn neighbours_of(model: &Model, index: usize) -> Vec<Neighbour<'_>> {
    let mut neighbours = Vec::new();
    // An object's instances are consecutive, so this tells whether it has any other part.
    if !are_siblings(model, index, index + 1) && !are_siblings(model, index, index.wrapping_sub(1))
    {
        return neighbours;
    }
    let placement = &model.placements[index];
    let around = placement.bounds.grown(CONTACT_MM);
    for other_index in model.placement_bvh().overlapping(around) {
        let other_index = other_index as usize;
        let other = &model.placements[other_index];
        if are_siblings(model, index, other_index)
            && other.counted
            && other.bounds.overlaps(&around)
            && let Some(other_from_world) = other.inverse()
        {
            let from_mesh = other_from_world * placement.transform;
            let shape = model.shape(other_index);
            neighbours.push(Neighbour {
                scale_class: other.scale_class,
                shape,
                bounds: shape.bounds().transformed(&from_mesh.inverse()),
                from_mesh,
            });
            if neighbours.len() == MAX_NEIGHBOURS {
                log::debug!(
                    "took only {MAX_NEIGHBOURS} neighbours of placement {index} as its surroundings"
                );
                break;
            }
        }
    }
    neighbours
}

/// Returns whether `other`, which may be out of range, is another instance of the same object as `index`.
fn are_siblings(model: &Model, index: usize, other: usize) -> bool {
    let instances = &model.scene.instances;
    other != index
        && instances
            .get(other)
            .is_some_and(|other| other.object == instances[index].object)
}
