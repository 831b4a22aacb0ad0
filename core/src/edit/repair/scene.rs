//! A whole scene's repair: which meshes are mended, and when an object's parts become one.

use super::negatives::Subtraction;
use super::run::repair_body;
use super::solid::Solidifier;
use super::{Repair, RepairLog, RepairStep};
use crate::base::{Progress, Result, limits};
use crate::scene::{Body, Instance, ObjectState, Options, Role, Scene};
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
            .map(|instance| &scene.bodies[instance.body].mesh)
    };
    limits::FLATTENED_TRIANGLES.check(meshes().map(|mesh| mesh.triangles.len()).sum::<usize>())?;
    limits::FLATTENED_VERTICES.check(meshes().map(|mesh| mesh.positions.len()).sum::<usize>())?;
    let welded_mm = scene
        .bodies
        .iter()
        .map(|body| body.provenance.max_shift_mm)
        .fold(0.0, f64::max);

    // Parts may close each other, so they are best mended as one. But a hole that the user left is known by its
    // own part, so then the parts are mended first, as they were shown.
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
    mender.mend_bodies(&mut scene, |_| true, &mut log)?;
    // A slicer's project keeps its negative volumes for as long as it can be written as that project.
    if repair.takes(RepairStep::SubtractNegatives)
        && (scene.project.is_none() || repair.merges_parts)
    {
        let solids = scene.bodies.clone();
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
        let first_merged = scene.bodies.len();
        merge_parts(&mut scene);
        finishing.mend_bodies(&mut scene, |body| body >= first_merged, &mut finishing_log)?;
        finishing.mend_further_placements(&mut scene, &mut finishing_log)?;
        log.follow_with(finishing_log);
    }
    log.max_deviation_mm += welded_mm;
    Ok(Scene {
        repair_log: Some(log.into()),
        ..scene
    })
}

/// The scene with its negative volumes cut out, for a file that cannot hold them. A part that is cut is first made
/// a solid, but no hole is filled: an object that is open keeps its negative volumes.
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
            involved.extend(object.iter().map(|instance| instance.body));
        }
    }
    let world_from_file = options.world_from_file(&scene);
    let (mut mended, mut log) = (scene.clone(), RepairLog::default());
    Mender {
        repair,
        world_from_file,
        progress,
    }
    .mend_bodies(&mut mended, |body| involved.contains(&body), &mut log)?;
    Subtraction {
        repair,
        solids: &mended.bodies,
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
    /// Mends each body that is wanted once, for its first placement.
    fn mend_bodies(
        &self,
        scene: &mut Scene,
        is_wanted: impl Fn(usize) -> bool,
        log: &mut RepairLog,
    ) -> Result<()> {
        let mut placements = vec![Vec::new(); scene.bodies.len()];
        for instance in &scene.instances {
            placements[instance.body].extend(self.placement_to_mend(scene, instance));
        }
        let keys = body_keys(&scene.bodies);
        for (index, (body, placed)) in scene.bodies.iter_mut().zip(&placements).enumerate() {
            if !placed.is_empty()
                && is_wanted(index)
                && !body.mesh_type.may_be_open()
                && body.mesh.has_surface()
            {
                log.absorb(
                    &repair_body(body, keys[index], &self.solidifier(placed[0]))?,
                    placed,
                );
            }
        }
        Ok(())
    }

    /// A format of one mesh rounds each copy of a body differently, so a copy may need mending of its own.
    fn mend_further_placements(&self, scene: &mut Scene, log: &mut RepairLog) -> Result<()> {
        let mut seen = FxHashSet::default();
        let mut instances = scene.instances.clone();
        for instance in &mut instances {
            let Some(placed) = self.placement_to_mend(scene, instance) else {
                continue;
            };
            let mut body = scene.bodies[instance.body].clone();
            if seen.insert(instance.body) || body.provenance.intersection_free.is_none() {
                continue;
            }
            let own_log = repair_body(&mut body, 0, &self.solidifier(placed))?;
            if !own_log.counts.is_empty() {
                log.absorb(&own_log, &[placed]);
                instance.body = scene.bodies.len();
                scene.bodies.push(body);
            }
        }
        scene.replace_instances(instances);
        Ok(())
    }

    /// From the mesh's space to mm. `None` for an instance that adds or takes away no material.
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

/// For each body, a number that is the same in the file's next save: from its name, and how many before it have that.
fn body_keys(bodies: &[Body]) -> Vec<u64> {
    let mut namesakes: FxHashMap<&str, usize> = FxHashMap::default();
    let mut keys = Vec::new();
    for body in bodies {
        let earlier = namesakes.entry(&body.name).or_default();
        keys.push(FxBuildHasher.hash_one((&body.name, *earlier)));
        *earlier += 1;
    }
    keys
}

/// Makes one body of each object's solid parts, unless a negative volume is yet to cut only some of them.
fn merge_parts(scene: &mut Scene) {
    let mut instances = Vec::new();
    for object in scene.instances.chunk_by(|a, b| a.object == b.object) {
        let is_solid = |instance: &Instance| {
            instance.role == Role::Printed && !scene.bodies[instance.body].mesh_type.may_be_open()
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
                &scene.bodies[part.body],
                part.transform,
                scene.instance_name(part),
            )
        });
        let merged = Body::merged(placed);
        let body = scene.bodies.len();
        scene.bodies.push(merged);
        instances.push(Instance {
            body,
            name: String::new(),
            transform: DAffine3::IDENTITY,
            ..parts[0].clone()
        });
        instances.extend(others);
    }
    scene.replace_instances(instances);
}
