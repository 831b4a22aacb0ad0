//! A whole scene's repair: which meshes are mended, and when an object's parts become one.

use super::negatives::Subtraction;
use super::run::repair_geometry;
use super::solid::Solidifier;
use super::{Repair, RepairLog, RepairStep};
use crate::base::{Progress, Result, limits};
use crate::scene::{Geometry, Instance, ObjectState, Options, Role, Scene};
use glam::DAffine3;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::hash::BuildHasher;

pub fn repair_scene(
    repair: &Repair,
    mut scene: Scene,
    options: Options,
    progress: &Progress,
) -> Result<Scene> {
    // What could not be exported afterwards is refused before any work.
    let meshes = || {
        scene
            .instances
            .iter()
            .map(|instance| &scene.geometries[instance.geometry].mesh)
    };
    limits::FLATTENED_TRIANGLES.check(meshes().map(|mesh| mesh.triangles.len()).sum::<usize>())?;
    limits::FLATTENED_VERTICES.check(meshes().map(|mesh| mesh.positions.len()).sum::<usize>())?;
    let welded_mm = scene
        .geometries
        .iter()
        .map(|geometry| geometry.provenance.max_shift_mm)
        .fold(0.0, f64::max);

    // Parts may close each other, so they are best mended as one. But the key of a hole that the user left open depends
    // on its part, so if there is such a hole, the parts are mended apart and merged later.
    if repair.merges_parts && repair.left_holes.is_empty() {
        merge_parts(&mut scene);
    }
    let world_from_file = options.world_from_file(&scene);
    let mender = Mender {
        repair,
        world_from_file,
        progress,
    };
    let mut log = RepairLog::default();
    mender.mend_geometries(&mut scene, |_| true, &mut log)?;
    // A slicer's project keeps its negative volumes for as long as it can be written as that project.
    if repair.takes(RepairStep::SubtractNegatives)
        && (scene.project.is_none() || repair.merges_parts)
    {
        let solids = scene.geometries.clone();
        Subtraction {
            repair,
            solids: &solids,
            world_from_file,
            progress,
        }
        .apply(&mut scene, &mut log)?;
    }
    if repair.merges_parts {
        let mut finishing_log = RepairLog::default();
        let finishing = Mender {
            repair: &repair.without(RepairStep::FillHoles),
            ..mender
        };
        let first_merged = scene.geometries.len();
        merge_parts(&mut scene);
        finishing.mend_geometries(
            &mut scene,
            |geometry| geometry >= first_merged,
            &mut finishing_log,
        )?;
        finishing.mend_further_placements(&mut scene, &mut finishing_log)?;
        log.follow_with(finishing_log);
    }
    log.max_deviation_mm += welded_mm;
    Ok(Scene {
        repair_log: Some(log.into()),
        ..scene
    })
}

/// Returns the scene with its negative volumes cut out, for a file that cannot hold them. A part that is cut is first
/// made a solid, but no hole is filled: an object that is open keeps its negative volumes.
pub fn with_negatives_cut(
    mut scene: Scene,
    options: Options,
    progress: &Progress,
) -> Result<Scene> {
    let repair = &Repair::default().without(RepairStep::FillHoles);
    let mut involved = FxHashSet::default();
    for object in scene.instances.chunk_by(|a, b| a.object == b.object) {
        if object
            .iter()
            .any(|instance| instance.role == Role::Negative)
        {
            involved.extend(object.iter().map(|instance| instance.geometry));
        }
    }
    let world_from_file = options.world_from_file(&scene);
    let (mut mended, mut log) = (scene.clone(), RepairLog::default());
    Mender {
        repair,
        world_from_file,
        progress,
    }
    .mend_geometries(
        &mut mended,
        |geometry| involved.contains(&geometry),
        &mut log,
    )?;
    Subtraction {
        repair,
        solids: &mended.geometries,
        world_from_file,
        progress,
    }
    .apply(&mut scene, &mut log)?;
    Ok(scene)
}

#[derive(Clone, Copy)]
struct Mender<'a> {
    repair: &'a Repair,
    world_from_file: DAffine3,
    progress: &'a Progress,
}

impl Mender<'_> {
    /// Mends each geometry that is wanted once, for its first placement.
    fn mend_geometries(
        &self,
        scene: &mut Scene,
        is_wanted: impl Fn(usize) -> bool,
        log: &mut RepairLog,
    ) -> Result<()> {
        let mut placements = vec![Vec::new(); scene.geometries.len()];
        for instance in &scene.instances {
            placements[instance.geometry].extend(self.placement_to_mend(scene, instance));
        }
        let keys = geometry_keys(&scene.geometries);
        for (index, (geometry, placed)) in scene.geometries.iter_mut().zip(&placements).enumerate()
        {
            if !placed.is_empty()
                && is_wanted(index)
                && !geometry.mesh_type.may_be_open()
                && geometry.mesh.has_surface()
            {
                log.absorb(
                    &repair_geometry(geometry, keys[index], &self.solidifier(placed[0]))?,
                    placed,
                );
            }
        }
        Ok(())
    }

    /// Mends each placement of a geometry after its first, and gives it its own geometry if that changes anything. A
    /// format of one mesh rounds each placed copy differently, so one may be sound and another not.
    fn mend_further_placements(&self, scene: &mut Scene, log: &mut RepairLog) -> Result<()> {
        let mut seen = FxHashSet::default();
        let mut instances = scene.instances.clone();
        for instance in &mut instances {
            let Some(placed) = self.placement_to_mend(scene, instance) else {
                continue;
            };
            let mut geometry = scene.geometries[instance.geometry].clone();
            if seen.insert(instance.geometry) || geometry.provenance.intersection_free.is_none() {
                continue;
            }
            let copy_log = repair_geometry(&mut geometry, 0, &self.solidifier(placed))?;
            if !copy_log.counts.is_empty() {
                log.absorb(&copy_log, &[placed]);
                instance.geometry = scene.geometries.len();
                scene.geometries.push(geometry);
            }
        }
        scene.replace_instances(instances);
        Ok(())
    }

    /// Returns the transform from the instance's mesh to mm. It returns `None` for an instance that neither adds nor
    /// takes away material.
    fn placement_to_mend(&self, scene: &Scene, instance: &Instance) -> Option<DAffine3> {
        let placed = self.world_from_file * instance.transform;
        let matters = matches!(instance.role, Role::Printed | Role::Negative)
            && scene.objects[instance.object].state != ObjectState::LeftOut;
        (matters && placed.inverse().is_finite()).then_some(placed)
    }

    fn solidifier(&self, placed: DAffine3) -> Solidifier<'_> {
        Solidifier {
            repair: self.repair,
            placed,
            progress: self.progress,
        }
    }
}

impl Repair {
    fn without(&self, step: RepairStep) -> Self {
        Self {
            skipped: &self.skipped | &BTreeSet::from([step]),
            ..self.clone()
        }
    }
}

/// Returns a key for each geometry that is the same in the file's next save. It is a hash of the geometry's name, and
/// of how many earlier geometries have that name.
fn geometry_keys(geometries: &[Geometry]) -> Vec<u64> {
    let mut namesakes: FxHashMap<&str, usize> = FxHashMap::default();
    let mut keys = Vec::new();
    for geometry in geometries {
        let earlier = namesakes.entry(&geometry.name).or_default();
        keys.push(FxBuildHasher.hash_one((&geometry.name, *earlier)));
        *earlier += 1;
    }
    keys
}

/// Makes one geometry of each object's solid parts, unless a negative volume is yet to cut only some of them.
fn merge_parts(scene: &mut Scene) {
    let mut instances = Vec::new();
    for object in scene.instances.chunk_by(|a, b| a.object == b.object) {
        let is_solid = |instance: &Instance| {
            instance.role == Role::Printed
                && !scene.geometries[instance.geometry].mesh_type.may_be_open()
        };
        let has_spared_part = object
            .iter()
            .skip_while(|instance| instance.role != Role::Negative)
            .any(is_solid);
        let (parts, others): (Vec<Instance>, Vec<Instance>) =
            object.iter().cloned().partition(is_solid);
        if parts.len() < 2 || has_spared_part {
            instances.extend_from_slice(object);
            continue;
        }
        let placed = parts.iter().map(|part| {
            (
                &scene.geometries[part.geometry],
                part.transform,
                scene.instance_name(part),
            )
        });
        let merged = Geometry::merged(placed);
        let geometry = scene.geometries.len();
        scene.geometries.push(merged);
        instances.push(Instance {
            geometry,
            name: String::new(),
            transform: DAffine3::IDENTITY,
            ..parts[0].clone()
        });
        instances.extend(others);
    }
    scene.replace_instances(instances);
}
