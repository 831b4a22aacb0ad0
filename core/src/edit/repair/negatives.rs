//! Cutting a slicer's negative volumes out of their objects. Each cuts only the parts that are listed before it.

use super::boolean::{Fill, rebuild};
use super::solid::Solidifier;
use super::surface::{Descent, Origin, Surface};
use super::{Repair, RepairLog, RepairStep, leftovers};
use crate::base::{Progress, Result};
use crate::geometry::{Bounds, triangle};
use crate::mesh::{TriangleId, VertexId, flip_if};
use crate::scene::{Geometry, Instance, Role, Scene};
use crate::shape::{Shape, meeting_pairs};
use glam::DAffine3;

/// A cut's new vertices may be rounded out of the part's box by this fraction of its diagonal.
const ROUNDING_FRACTION: f64 = 1e-9;

/// The inputs for cutting a scene's negative volumes out of its parts.
pub struct Subtraction<'a> {
    pub repair: &'a Repair,
    /// The scene's geometries, as sound solids where they take part in a cut.
    pub solids: &'a [Geometry],
    pub world_from_file: DAffine3,
    pub progress: &'a Progress,
}

/// What negative volumes leave of a part.
pub enum Remainder {
    Whole,
    Cut(Box<(Geometry, RepairLog)>),
    Nothing,
}

impl Subtraction<'_> {
    /// Cuts the negative volumes out of each object, and drops them. An object stays as it is unless they could be cut
    /// from all of its parts.
    pub fn apply(&self, scene: &mut Scene, log: &mut RepairLog) -> Result<()> {
        let mut instances = Vec::new();
        for object in scene.instances.chunk_by(|a, b| a.object == b.object) {
            let Some(remainders) = self.remainders(object)? else {
                instances.extend_from_slice(object);
                continue;
            };
            for (instance, remainder) in object.iter().zip(remainders) {
                if instance.role == Role::Negative {
                    log.note(RepairStep::SubtractNegatives, 1, [self.bounds_of(instance)]);
                }
                match remainder {
                    Remainder::Whole => instances.push(instance.clone()),
                    Remainder::Cut(cut) => {
                        let (geometry, cut_log) = *cut;
                        log.absorb(&cut_log, &[self.world_from_file * instance.transform]);
                        instances.push(Instance {
                            geometry: scene.geometries.len(),
                            ..instance.clone()
                        });
                        scene.geometries.push(geometry);
                    }
                    Remainder::Nothing => {}
                }
            }
        }
        scene.replace_instances(instances);
        Ok(())
    }

    /// Returns what becomes of each of an object's instances. It returns `None` if the object has no negative volume, a
    /// cut fails, or nothing would be left to print.
    fn remainders(&self, object: &[Instance]) -> Result<Option<Vec<Remainder>>> {
        if object
            .iter()
            .all(|instance| instance.role != Role::Negative)
        {
            return Ok(None);
        }
        let mut remainders = Vec::new();
        let mut has_material = false;
        for (place, instance) in object.iter().enumerate() {
            let remainder = match instance.role {
                Role::Printed => self.remainder(instance, &object[place + 1..])?,
                Role::Negative => Some(Remainder::Nothing),
                _ => Some(Remainder::Whole),
            };
            let Some(remainder) = remainder else {
                return Ok(None);
            };
            has_material |=
                instance.role == Role::Printed && !matches!(remainder, Remainder::Nothing);
            remainders.push(remainder);
        }
        Ok(has_material.then_some(remainders))
    }

    /// Returns what the negative volumes among `later` leave of a part, or `None` if the cut fails. They are added to
    /// the part inside out, so the winding number stays positive only where the part alone is.
    pub fn remainder(&self, part: &Instance, later: &[Instance]) -> Result<Option<Remainder>> {
        let bounds = self.bounds_of(part);
        let cuts = |other: &&Instance| {
            other.role == Role::Negative && self.bounds_of(other).overlaps(&bounds)
        };
        let negatives: Vec<&Instance> = later.iter().filter(cuts).collect();
        if negatives.is_empty() {
            return Ok(Some(Remainder::Whole));
        }
        let geometry = &self.solids[part.geometry];
        if geometry.mesh.triangles.is_empty() || !part.transform.inverse().is_finite() {
            return Ok(None);
        }
        let mut surface = Surface::of(geometry);
        for negative in &negatives {
            self.add_inside_out(negative, part, &mut surface);
        }
        surface.weld();
        let all: Vec<TriangleId> = surface.mesh().triangle_ids().collect();
        if !rebuild(&mut surface, &all, Fill::Positive, self.progress)? {
            let is_swallowed = negatives
                .iter()
                .any(|negative| self.lies_within(part, negative));
            return Ok(is_swallowed.then_some(Remainder::Nothing));
        }
        // A negative volume whose faces are all needles can defeat the boolean, and must not be left as material.
        let before = geometry.mesh.bounds();
        if !before
            .grown(ROUNDING_FRACTION * before.diagonal())
            .contains(&surface.mesh().bounds())
        {
            return Ok(None);
        }
        let placed = self.world_from_file * part.transform;
        let mut log = RepairLog::default();
        Solidifier {
            repair: self.repair,
            placed,
            progress: self.progress,
        }
        .run(&mut surface, &mut log)?;
        leftovers::drop_orphans(&mut surface, &Default::default(), &mut log);
        let geometry = surface.into_geometry(geometry, &mut log);
        Ok(Some(Remainder::Cut(Box::new((geometry, log)))))
    }

    /// Adds the negative volume's triangles to `surface`, in the part's space and facing inward.
    fn add_inside_out(&self, negative: &Instance, part: &Instance, surface: &mut Surface) {
        let (mesh, to_part) = (
            &self.solids[negative.geometry].mesh,
            negative.relative_to(part.transform),
        );
        let positions = &mut surface.shape.mesh_mut().positions;
        let base = positions.len();
        positions.extend(
            mesh.positions
                .iter()
                .map(|&point| to_part.transform_point3(point)),
        );
        for &corners in &mesh.triangles {
            let inward = flip_if(corners, to_part.matrix3.determinant() > 0.0);
            surface.push(
                inward.map(|vertex| VertexId::at(base + vertex.index())),
                Origin::new(TriangleId(0), Descent::Added),
            );
        }
    }

    /// Returns whether the part lies wholly inside the negative volume, with no contact between their surfaces.
    fn lies_within(&self, part: &Instance, negative: &Instance) -> bool {
        let (geometry, to_negative) = (
            &self.solids[part.geometry],
            part.relative_to(negative.transform),
        );
        let solid = Shape::new(&self.solids[negative.geometry]);
        let is_inside = |id| {
            solid.contains(
                to_negative.transform_point3(triangle::centroid(geometry.mesh.points(id))),
            )
        };
        if !(to_negative.is_finite()
            && solid.edges().is_closed()
            && geometry.mesh.triangle_ids().all(is_inside))
        {
            return false;
        }
        let mut both = Surface::of(geometry);
        self.add_inside_out(negative, part, &mut both);
        meeting_pairs(&both.shape, self.progress).is_empty()
    }

    /// Returns a box round the instance as it is placed, in mm.
    fn bounds_of(&self, instance: &Instance) -> Bounds {
        self.solids[instance.geometry]
            .mesh
            .bounds()
            .transformed(&(self.world_from_file * instance.transform))
    }
}
