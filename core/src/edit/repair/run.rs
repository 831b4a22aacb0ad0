//! The steps that mend one mesh, in order.

use super::solid::Solidifier;
use super::surface::{Descent, Surface};
use super::{Repair, RepairLog, RepairStep, cracks, flaps, holes, leftovers};
use crate::base::{Progress, Result};
use crate::geometry::triangle;
use crate::mesh::Shell;
use crate::scene::Geometry;
use crate::shape::{against_their_neighbours, flipped_triangles};

/// Mends a geometry in place. `geometry_key` goes into the keys of its holes, to tell them from those of other
/// geometries.
///
/// The log that it returns is in the mesh's space and unit, `max_deviation_mm` included, until `RepairLog::absorb`
/// places it.
pub fn repair_geometry(
    geometry: &mut Geometry,
    geometry_key: u64,
    solidifier: &Solidifier,
) -> Result<RepairLog> {
    log::debug!(
        "repairing {:?}, of {} triangles",
        geometry.name,
        geometry.mesh.triangles.len()
    );
    let mut surface = Surface::of(geometry);
    let mut log = RepairLog::default();
    mend(&mut surface, geometry_key, solidifier, &mut log)?;

    // If mending took away surface that can be seen, it is done again with that surface set aside.
    let flaps = flaps::lost(&geometry.mesh, &surface, solidifier.mm_per_unit());
    if !flaps.is_empty() {
        log::debug!(
            "starting again, to keep {} triangles that stand off the solid",
            flaps.len()
        );
        surface = Surface::of(geometry);
        log = RepairLog::default();
        let sheets = surface.places_of(flaps.clone());
        surface.remove(&flaps);
        mend(&mut surface, geometry_key, solidifier, &mut log)?;
        flaps::put_back(&flaps, &geometry.mesh, &mut surface);
        log.sheets.extend(sheets);
    }
    finish(surface, geometry, solidifier.repair, &mut log);
    log::debug!("the repair of {:?} did {:?}", geometry.name, log.phrases());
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
    close_cracks(surface, repair, log, progress)?;
    if repair.takes(RepairStep::DropLeftovers) {
        leftovers::drop_copies(surface, log);
        leftovers::drop_degenerate(surface, log);
    }
    if repair.takes(RepairStep::FillHoles) && !surface.shape.edges().is_closed() {
        // An open shell has no sure inside: the wall of a bore faces its own axis, and is right. So for now
        // triangles are only made to agree with their neighbours.
        if repair.takes(RepairStep::TurnOutward) {
            flip_where(surface, &against_their_neighbours(&surface.shape));
        }
        holes::fill(surface, geometry_key, repair, log, progress)?;
        surface.cancel_opposites();
        leftovers::dissolve(surface, 0.0, triangle::is_degenerate);
    }
    if repair.takes(RepairStep::TurnOutward) {
        flip_where(surface, &flipped_triangles(&surface.shape));
    }
    note_turned(surface, log);
    solidifier.run(surface, log)
}

/// Welds cracks and stitches T-junctions, the narrowest first.
fn close_cracks(
    surface: &mut Surface,
    repair: &Repair,
    log: &mut RepairLog,
    progress: &Progress,
) -> Result<()> {
    let diagonal = surface.shape.bounds().diagonal();
    for fraction in cracks::TOLERANCE_FRACTIONS {
        progress.check()?;
        let tolerance = fraction * diagonal;
        if repair.takes(RepairStep::CloseCracks) {
            cracks::weld(surface, tolerance, log);
        }
        if repair.takes(RepairStep::StitchJunctions) {
            cracks::stitch(surface, tolerance, log);
        }
    }
    Ok(())
}

fn flip_where(surface: &mut Surface, is_flipped: &[bool]) {
    let triangles = surface.mesh().triangles_where(|id| is_flipped[id]);
    surface.flip(&triangles);
}

/// Logs the triangles that now face against the file. One that was flipped twice does not count.
fn note_turned(surface: &Surface, log: &mut RepairLog) {
    let turned = surface
        .mesh()
        .triangles_where(|id| surface.origins[id].descent == Descent::Reversed);
    log.note(
        RepairStep::TurnOutward,
        turned.len(),
        surface.places_of(turned),
    );
}

/// Stores the surface in the geometry. The geometry keeps its mesh if no step was logged, or if the surface encloses
/// nothing.
fn finish(mut surface: Surface, geometry: &mut Geometry, repair: &Repair, log: &mut RepairLog) {
    let is_intersection_free = surface.shape.is_known_intersection_free();
    if !surface.shape.shells().list.iter().any(Shell::has_volume) {
        log::debug!("left {:?} as it was: it encloses nothing", geometry.name);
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
        geometry.provenance.intersection_free =
            is_intersection_free.then(|| surface.shape.mesh.clone());
    } else {
        *geometry = surface.into_geometry(geometry, log);
        geometry.provenance.intersection_free = is_intersection_free.then(|| geometry.mesh.clone());
    }
}
