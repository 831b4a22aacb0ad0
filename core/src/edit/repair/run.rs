//! The steps in order, for each mesh, and then for each object with negative volumes.

use super::boolean::{Fill, rebuild};
use super::solid::Solidifier;
use super::surface::{Descent, Origin, Surface};
use super::{Repair, RepairLog, RepairStep, cracks, flaps, holes, leftovers};
use crate::base::{Progress, Result, limits};
use crate::geometry::triangle;
use crate::mesh::{Shell, flip_if};
use crate::model::{Shape, against_their_neighbours, flipped_triangles};
use crate::scene::{Body, Instance, Options, Role, Scene};
use glam::DAffine3;
use rustc_hash::FxHashSet;

pub fn repair_scene(
    repair: &Repair,
    mut scene: Scene,
    options: Options,
    progress: &Progress,
) -> Result<Scene> {
    let (mut log, world_from_file) = (RepairLog::default(), options.world_from_file(&scene));
    // What could not be exported afterwards is refused before any work.
    let meshes = || scene.instances.iter().map(|instance| &scene.bodies[instance.body].mesh);
    limits::FLATTENED_TRIANGLES.check(meshes().map(|mesh| mesh.triangles.len()).sum::<usize>())?;
    limits::FLATTENED_VERTICES.check(meshes().map(|mesh| mesh.positions.len()).sum::<usize>())?;
    if repair.merges_parts {
        merge_parts(&mut scene);
    }
    let mut placed = vec![Vec::new(); scene.bodies.len()];
    for instance in
        scene.instances.iter().filter(|instance| matches!(instance.role, Role::Printed | Role::Negative))
    {
        placed[instance.body]
            .extend(Some(world_from_file * instance.transform).filter(|placed| placed.inverse().is_finite()));
    }
    let needs_it = |(body, placed): &(&mut Body, &Vec<DAffine3>)| {
        !placed.is_empty() && !body.mesh_type.may_be_open() && body.mesh.has_surface()
    };
    for (body, placed) in scene.bodies.iter_mut().zip(&placed).filter(needs_it) {
        log.absorb(&repair_body(body, &Solidifier { repair, placed: placed[0], progress })?, placed);
    }
    if repair.takes(RepairStep::SubtractNegatives) {
        subtract_negatives(repair, &mut scene, world_from_file, &mut log, progress)?;
    }
    Ok(Scene { repair_log: Some(log.into()), ..scene })
}

/// If mending takes away surface that can be seen, it is done again with that surface set aside.
fn repair_body(body: &mut Body, solidifier: &Solidifier) -> Result<RepairLog> {
    let (mut surface, mut log) = (Surface::of(body), RepairLog::default());
    mend(&mut surface, solidifier, &mut log)?;
    let flaps = flaps::lost(&body.mesh, &surface, solidifier.mm_per_unit());
    if !flaps.is_empty() {
        (surface, log) = (Surface::of(body), RepairLog::default());
        let sheets = surface.places_of(flaps.clone());
        surface.remove(&flaps);
        mend(&mut surface, solidifier, &mut log)?;
        flaps::put_back(&flaps, &body.mesh, &mut surface);
        log.sheets.extend(sheets);
    }
    finish(surface, body, solidifier.repair, &mut log);
    Ok(log)
}

fn mend(surface: &mut Surface, solidifier: &Solidifier, log: &mut RepairLog) -> Result<()> {
    let Solidifier { repair, progress, .. } = *solidifier;
    let diagonal = surface.shape.bounds().diagonal();
    for tolerance in cracks::TOLERANCES.map(|share| share * diagonal) {
        progress.check()?;
        if repair.takes(RepairStep::CloseCracks) {
            cracks::weld(surface, tolerance, log);
        }
        if repair.takes(RepairStep::StitchJunctions) {
            cracks::stitch(surface, tolerance, log);
        }
    }
    if repair.takes(RepairStep::DropLeftovers) {
        leftovers::drop_copies(surface, log);
        leftovers::drop_degenerate(surface, log);
    }
    let turn = |surface: &mut Surface, wrong_way: fn(&Shape) -> Vec<bool>| {
        if repair.takes(RepairStep::TurnOutward) {
            let is_flipped = wrong_way(&surface.shape);
            surface.flip(&surface.mesh().triangles_where(|id| is_flipped[id as usize]));
        }
    };
    if repair.takes(RepairStep::FillHoles) && !surface.shape.edges().is_closed() {
        // An open shell has no sure inside: the wall of a bore faces its own axis, and is right.
        turn(surface, against_their_neighbours);
        holes::fill(surface, repair, log, progress)?;
        surface.cancel_opposites();
        leftovers::dissolve(surface, 0.0, triangle::is_degenerate);
    }
    turn(surface, flipped_triangles);
    let turned =
        surface.mesh().triangles_where(|id| surface.origins[id as usize].descent == Descent::Reversed);
    log.note(RepairStep::TurnOutward, turned.len(), surface.places_of(turned));
    solidifier.run(surface, log)
}

/// A body that no step changed, or that encloses nothing, stays as it is.
fn finish(mut surface: Surface, body: &mut Body, repair: &Repair, log: &mut RepairLog) {
    let is_untangled = surface.shape.is_known_untangled();
    if !surface.shape.shells().list.iter().any(Shell::has_volume) {
        *log = RepairLog { sheets: vec![body.mesh.bounds()], ..RepairLog::default() };
        return;
    }
    if repair.takes(RepairStep::DropLeftovers) {
        leftovers::drop_orphans(&mut surface, &body.mesh, log);
    }
    if log.counts.is_empty() {
        body.provenance.untangled = is_untangled.then(|| surface.shape.mesh.clone());
    } else {
        *body = surface.into_body(body, log);
        body.provenance.untangled = is_untangled.then(|| body.mesh.clone());
    }
}

/// An object keeps its negative volumes unless they could be cut from all of its parts.
fn subtract_negatives(
    repair: &Repair,
    scene: &mut Scene,
    world_from_file: DAffine3,
    log: &mut RepairLog,
    progress: &Progress,
) -> Result<()> {
    let mut instances = Vec::new();
    for object in scene.instances.chunk_by(|a, b| a.object == b.object) {
        let (cutters, mut others): (Vec<Instance>, Vec<Instance>) =
            object.iter().cloned().partition(|instance| instance.role == Role::Negative);
        let mut results = Vec::new();
        for part in others.iter_mut().filter(|instance| instance.role == Role::Printed && !cutters.is_empty())
        {
            let placed = world_from_file * part.transform;
            results.push(
                without(&scene.bodies, part, &cutters, &Solidifier { repair, placed, progress })?
                    .map(|cut| (part, placed, cut)),
            );
        }
        let Some(results) =
            results.into_iter().collect::<Option<Vec<_>>>().filter(|results| !results.is_empty())
        else {
            instances.extend_from_slice(object);
            continue;
        };
        for (part, placed, (body, own_log)) in results {
            log.absorb(&own_log, &[placed]);
            part.body = scene.bodies.len();
            scene.bodies.push(body);
        }
        let place = |cutter: &Instance| {
            scene.bodies[cutter.body].mesh.bounds().transformed(&(world_from_file * cutter.transform))
        };
        log.note(RepairStep::SubtractNegatives, cutters.len(), cutters.iter().map(place));
        instances.extend(others);
    }
    replace_instances(scene, instances);
    Ok(())
}

fn merge_parts(scene: &mut Scene) {
    let mut instances = Vec::new();
    for object in scene.instances.chunk_by(|a, b| a.object == b.object) {
        let is_solid = |instance: &Instance| {
            instance.role == Role::Printed && !scene.bodies[instance.body].mesh_type.may_be_open()
        };
        let (mut parts, others): (Vec<Instance>, Vec<Instance>) = object.iter().cloned().partition(is_solid);
        if parts.len() > 1 {
            let merged = Body::merged(
                parts
                    .iter()
                    .map(|part| (&scene.bodies[part.body], part.transform, scene.instance_name(part))),
            );
            parts = vec![Instance {
                body: scene.bodies.len(),
                name: String::new(),
                transform: DAffine3::IDENTITY,
                ..parts[0].clone()
            }];
            scene.bodies.push(merged);
        }
        instances.extend(parts.into_iter().chain(others));
    }
    replace_instances(scene, instances);
}

/// Empties the bodies that this leaves unplaced, so that none is taken for an object that was left out of the build.
fn replace_instances(scene: &mut Scene, instances: Vec<Instance>) {
    let still_placed: FxHashSet<usize> = instances.iter().map(|instance| instance.body).collect();
    for gone in std::mem::replace(&mut scene.instances, instances)
        .iter()
        .filter(|instance| !still_placed.contains(&instance.body))
    {
        scene.bodies[gone.body] = Body::default();
    }
}

/// The part with the cutters turned inside out winds positively only where it alone is.
fn without(
    bodies: &[Body],
    part: &Instance,
    cutters: &[Instance],
    solidifier: &Solidifier,
) -> Result<Option<(Body, RepairLog)>> {
    let (mut body, mut log) = (bodies[part.body].clone(), RepairLog::default());
    let mut surface = Surface::of(&body);
    if surface.origins.is_empty() || !part.transform.inverse().is_finite() {
        return Ok(None);
    }
    for cutter in cutters {
        let (mesh, to_part) = (&bodies[cutter.body].mesh, cutter.relative_to(part.transform));
        let positions = &mut surface.shape.mesh_mut().positions;
        let base = positions.len() as u32;
        positions.extend(mesh.positions.iter().map(|&point| to_part.transform_point3(point)));
        for &corners in &mesh.triangles {
            let inward = flip_if(corners, to_part.matrix3.determinant() > 0.0);
            surface.push(inward.map(|vertex| base + vertex), Origin { source: 0, descent: Descent::Added });
        }
    }
    surface.weld();
    let all: Vec<u32> = surface.mesh().triangle_ids().collect();
    if !rebuild(&mut surface, &all, Fill::Positive, solidifier.progress)? {
        return Ok(None);
    }
    solidifier.run(&mut surface, &mut log)?;
    leftovers::drop_orphans(&mut surface, &Default::default(), &mut log);
    body = surface.into_body(&body, &mut log);
    Ok(Some((body, log)))
}
