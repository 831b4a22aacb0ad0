//! The steps that mend one mesh, in order. They are taken on trial, and again until the [`Guard`] has no objection.

use super::cracks::WideGaps;
use super::guard::{Faults, Guard, Objections, Topology};
use super::make_solid::make_solid;
use super::offenders::Offenders;
use super::solid::{Solidifier, is_fold};
use super::surface::Surface;
use super::{Repair, RepairLog, RepairStep, cracks, flaps, holes, leftovers, turning, two_sided};
use crate::base::Result;
use crate::geometry::triangle;
use crate::mesh::{Shell, TriangleId};
use crate::scene::{Geometry, Guess, WhyGuessed};
use crate::shape::{Shape, meeting_pairs};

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
    let mut trials = Trials {
        geometry,
        geometry_key,
        solidifier,
        objections: Objections::default(),
    };
    let (mut surface, mut log) = trials.mend_without(&[])?;

    // If mending took away surface that can be seen, it is done again with that surface set aside.
    let flaps = flaps::lost(&Shape::new(geometry), &surface, solidifier.mm_per_unit());
    if !flaps.is_empty() {
        log::debug!(
            "starting again, to keep {} triangles that stand off the solid",
            flaps.len()
        );
        (surface, log) = trials.mend_without(&flaps)?;
        flaps::put_back(&flaps, &geometry.mesh, &mut surface);
        log.sheets.extend(Surface::of(geometry).places_of(flaps));
    }
    if let Some(wall_mm) = solidifier.repair.solid_wall_mm {
        let wall = wall_mm / solidifier.mm_per_unit();
        if is_closed_and_flat(&surface.shape)
            || (is_film(&surface.shape, wall) && is_closed_and_flat(&Shape::new(geometry)))
        {
            log::debug!(
                "a repair leaves at most a film of a flat mesh, so it is taken as it was read"
            );
            (surface, log) = (Surface::of(geometry), RepairLog::default());
            surface.remove(&surface.shape.shells().degenerate.clone());
        }
        make_solid(&mut surface, wall_mm, solidifier, &mut log)?;
    }
    if !surface.shape.edges().is_closed() && Shape::new(geometry).edges().is_closed() {
        log::debug!(
            "left {:?} as it was: the repair would have opened it",
            geometry.name
        );
        return Ok(RepairLog::default());
    }
    finish(surface, geometry, solidifier.repair, &mut log);
    log::debug!("the repair of {:?} did {:?}", geometry.name, log.phrases());
    Ok(log)
}

/// Returns whether a shape has no open edge and yet encloses nothing, as when it has no triangles.
fn is_closed_and_flat(shape: &Shape) -> bool {
    shape.edges().is_closed() && !shape.shells().list.iter().any(Shell::has_volume)
}

/// Returns whether a shape is on average thinner than `wall`. A film's area counts both of its sides.
fn is_film(shape: &Shape, wall: f64) -> bool {
    2.0 * shape.shells().volume().abs() < wall * shape.shells().area()
}

/// The trials of one geometry's repair.
struct Trials<'a> {
    geometry: &'a Geometry,
    geometry_key: u64,
    solidifier: &'a Solidifier<'a>,
    objections: Objections,
}

/// A surface whose cracks and holes have been closed, as far as they can be.
struct Closing {
    surface: Surface,
    log: RepairLog,
    cracks: cracks::Closed,
    closures: Vec<holes::LoopKeys>,
}

impl Trials<'_> {
    /// Mends all of the geometry but the triangles `set_aside`, until a trial passes.
    fn mend_without(&mut self, set_aside: &[TriangleId]) -> Result<(Surface, RepairLog)> {
        loop {
            let Closing {
                mut surface,
                mut log,
                cracks,
                closures,
            } = self.surest_closing(set_aside)?;
            let guard = Guard::new(&closures, &self.objections);
            let faults = self.solidify(&mut surface, cracks.zipped_width, guard, &mut log)?;
            if faults.is_empty() {
                return Ok((surface, log));
            }
            self.objections.add(&faults, &closures);
        }
    }

    /// Closes cracks and holes. A lost sliver looks like a crack, and closing it as one twists the holes beside it. So
    /// it is tried as a hole too, if any of those are in doubt or if the mesh has far more holes than cracks.
    fn surest_closing(&self, set_aside: &[TriangleId]) -> Result<Closing> {
        let as_cracks = self.closing(set_aside, WideGaps::Close)?;
        let is_suspect = as_cracks.cracks.is_mostly_holes || as_cracks.log.doubt_count() > 0;
        if !(as_cracks.cracks.has_closed_wide_gaps && is_suspect) {
            return Ok(as_cracks);
        }
        let as_holes = self.closing(set_aside, WideGaps::LeaveAsHoles)?;
        let is_surer = as_holes.log.doubt_count() == 0
            && as_holes.log.sheets.len() <= as_cracks.log.sheets.len();
        Ok(if is_surer { as_holes } else { as_cracks })
    }

    fn closing(&self, set_aside: &[TriangleId], wide_gaps: WideGaps) -> Result<Closing> {
        let mut surface = Surface::of(self.geometry);
        surface.remove(set_aside);
        let mut log = RepairLog::default();
        self.solidifier.progress.begin("Closing cracks")?;
        let cracks = cracks::close(&mut surface, wide_gaps, self.solidifier, &mut log)?;
        if self.solidifier.repair.takes(RepairStep::DropLeftovers) {
            two_sided::drop_backs(&mut surface, &mut log);
            leftovers::drop_copies(&mut surface, &mut log);
            leftovers::drop_degenerate(&mut surface, &mut log);
        }
        let closures = self.close(&mut surface, &mut log)?;
        Ok(Closing {
            surface,
            log,
            cracks,
            closures,
        })
    }

    /// Fills holes and turns faces outward. Returns the closures that it used.
    fn close(&self, surface: &mut Surface, log: &mut RepairLog) -> Result<Vec<holes::LoopKeys>> {
        let Solidifier {
            repair, progress, ..
        } = *self.solidifier;
        let mut closures = Vec::new();
        if repair.takes(RepairStep::FillHoles) && !surface.shape.edges().is_closed() {
            progress.begin("Filling holes")?;
            if repair.takes(RepairStep::DropLeftovers) {
                leftovers::drop_slivers(surface, self.solidifier.mm_per_unit(), log);
            }
            if repair.takes(RepairStep::TurnOutward) {
                turning::agree_with_neighbours(surface);
            }
            closures = holes::fill(
                surface,
                self.geometry_key,
                self.solidifier,
                &self.objections,
                log,
            )?;
            surface.cancel_opposites();
            leftovers::dissolve(surface, 0.0, triangle::is_degenerate);
        }
        if repair.takes(RepairStep::TurnOutward) {
            turning::face_outward(surface);
        }
        turning::note_turned(surface, log);
        Ok(closures)
    }

    /// Unites and hardens the surface, unless the guard finds faults first. Returns the faults that it finds.
    fn solidify(
        &self,
        surface: &mut Surface,
        crack_width: f64,
        mut guard: Guard,
        log: &mut RepairLog,
    ) -> Result<Faults> {
        let Self { solidifier, .. } = *self;
        let progress = solidifier.progress;
        progress.begin("Looking for overlaps")?;
        surface.weld();
        let mut pairs = meeting_pairs(&surface.shape, progress);
        if solidifier.smooth_out_seams(surface, &pairs, crack_width, log) {
            pairs = meeting_pairs(&surface.shape, progress);
        }
        progress.begin("Making it solid")?;
        let faults = guard.before_uniting(surface, &pairs);
        if !faults.is_empty() {
            return Ok(faults);
        }
        // Where only the sides of cracks cross, uniting them has no reason to make or stop a passage.
        let only_folds = !pairs.is_empty()
            && pairs
                .iter()
                .all(|&pair| is_fold(&surface.shape, pair, crack_width));
        let before = (crack_width > 0.0 && only_folds).then(|| {
            let folds = pairs
                .as_flattened()
                .iter()
                .flat_map(|&id| surface.mesh().points(id));
            (Topology::of(&surface.shape), folds.collect())
        });
        let offenders = Offenders::with_pairs(pairs, &surface.shape, surface);
        solidifier.unite_and_harden(surface, offenders, crack_width, log)?;
        if let Some((topology, bounds)) = before
            && topology != Topology::of(&surface.shape)
        {
            log.guessed.push(Guess {
                bounds,
                why: WhyGuessed::TangledCracks,
            });
        }
        progress.begin("Comparing it with the original")?;
        guard.after_uniting(surface, &Shape::new(self.geometry), progress)
    }
}

/// Stores the surface in the geometry. The geometry keeps its mesh if no step was logged, or if the surface encloses
/// nothing.
fn finish(mut surface: Surface, geometry: &mut Geometry, repair: &Repair, log: &mut RepairLog) {
    let is_intersection_free = surface.shape.is_known_intersection_free();
    if !surface.shape.shells().list.iter().any(Shell::has_volume) {
        log::debug!("left {:?} as it was: it encloses nothing", geometry.name);
        *log = RepairLog {
            sheets: Vec::from_iter(log.left_open.is_empty().then(|| geometry.mesh.bounds())),
            left_open: std::mem::take(&mut log.left_open),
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
