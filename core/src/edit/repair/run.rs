//! The steps that mend one mesh, in order.

use super::solid::Solidifier;
use super::surface::{Descent, Surface};
use super::{Repair, RepairLog, RepairStep, cracks, flaps, holes, leftovers};
use crate::base::Result;
use crate::geometry::triangle;
use crate::mesh::Shell;
use crate::scene::Geometry;
use crate::shape::{Shape, against_their_neighbours, flipped_triangles};

/// `geometry_key` tells this geometry's holes from those of the others.
///
/// If mending takes away surface that can be seen, it is done again with that surface set aside.
pub fn repair_geometry(
    geometry: &mut Geometry,
    geometry_key: u64,
    solidifier: &Solidifier,
) -> Result<RepairLog> {
    let (mut surface, mut log) = (Surface::of(geometry), RepairLog::default());
    mend(&mut surface, geometry_key, solidifier, &mut log)?;
    let flaps = flaps::lost(&geometry.mesh, &surface, solidifier.mm_per_unit());
    if !flaps.is_empty() {
        (surface, log) = (Surface::of(geometry), RepairLog::default());
        let sheets = surface.places_of(flaps.clone());
        surface.remove(&flaps);
        mend(&mut surface, geometry_key, solidifier, &mut log)?;
        flaps::put_back(&flaps, &geometry.mesh, &mut surface);
        log.sheets.extend(sheets);
    }
    finish(surface, geometry, solidifier.repair, &mut log);
    Ok(log)
}

fn mend(
    surface: &mut Surface,
    geometry_key: u64,
    solidifier: &Solidifier,
    log: &mut RepairLog,
) -> Result<()> {
    let Solidifier {
        repair, progress, ..
    } = *solidifier;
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
        holes::fill(surface, geometry_key, repair, log, progress)?;
        surface.cancel_opposites();
        leftovers::dissolve(surface, 0.0, triangle::is_degenerate);
    }
    turn(surface, flipped_triangles);
    let turned = surface
        .mesh()
        .triangles_where(|id| surface.origins[id as usize].descent == Descent::Reversed);
    log.note(
        RepairStep::TurnOutward,
        turned.len(),
        surface.places_of(turned),
    );
    solidifier.run(surface, log)
}

/// A geometry that no step changed, or that encloses nothing, stays as it is.
fn finish(mut surface: Surface, geometry: &mut Geometry, repair: &Repair, log: &mut RepairLog) {
    let is_untangled = surface.shape.is_known_intersection_free();
    if !surface.shape.shells().list.iter().any(Shell::has_volume) {
        *log = RepairLog {
            sheets: vec![geometry.mesh.bounds()],
            ..RepairLog::default()
        };
        return;
    }
    if repair.takes(RepairStep::DropLeftovers) {
        leftovers::drop_orphans(&mut surface, &geometry.mesh, log);
    }
    if log.counts.is_empty() {
        geometry.provenance.intersection_free = is_untangled.then(|| surface.shape.mesh.clone());
    } else {
        *geometry = surface.into_geometry(geometry, log);
        geometry.provenance.intersection_free = is_untangled.then(|| geometry.mesh.clone());
    }
}
