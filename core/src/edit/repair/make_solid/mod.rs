//! Makes a sound solid of whatever a repair leaves, such as a game asset, a scan or a terrain.
//!
//! # Method
//!
//! No one method is both exact and sure to work, so this is a ladder. Each rung takes only what the ones before left.
//!
//! 1. A closed skin that is too thin to print, and has no more than a leak, is filled ([`skins`]).
//! 2. Each sheet gets a wall behind its front ([`walls`]), and all is united. The hollows that those walls shut in are
//!    filled, so sheets that together enclose a volume become that volume.
//! 3. Shells that are still unsound are wrapped ([`wrap`]), and united with the rest.
//! 4. If even that leaves a fault, everything is wrapped. That is sound by construction.
//!
//! # Why it ends
//!
//! Each rung is taken a fixed number of times.
//!
//! # Where it fails
//!
//! Sheets that leave a slit between them enclose nothing. The room behind a flat one is filled ([`rooms`]), and others
//! stay a hollow skin.
//!
//! A sheet's front is the way that its faces look, so one that looks inward gets its wall on the outside. A wrap
//! stands off the surface by a two-hundredth of the part, rounds its edges, and fills its cavities.

mod rooms;
mod skins;
mod walls;
mod wrap;

use super::boolean::Fill;
use super::solid::Solidifier;
use super::surface::{Descent, Surface};
use super::{RepairLog, RepairStep, leftovers};
use crate::base::Result;
use crate::geometry::triangle;
use crate::mesh::{Shell, ShellId, TriangleId};

/// Walls are tried at these multiples of the minimum. Each is over it, so that no check calls the wall thin, and no
/// round number, so that the back of one sheet seldom lands on the front of another.
const WALL_RATIOS: [f64; 3] = [1.0313, 1.0717, 1.1249];

/// Walls are a *thicket*, and are left to the wrap, if more pairs of their triangles meet than both this many and
/// [`THICKET_PAIRS_EACH`] for each triangle. Uniting those makes so many splinters that hardening may not end for many minutes.
const MIN_THICKET_PAIRS: usize = 30_000;
const THICKET_PAIRS_EACH: usize = 4;

/// Leaves the surface a sound solid, as far as the repair allows each step. `wall_mm` is the printer's minimum wall.
pub fn make_solid(
    surface: &mut Surface,
    wall_mm: f64,
    solidifier: &Solidifier,
    log: &mut RepairLog,
) -> Result<()> {
    let Solidifier {
        repair, progress, ..
    } = *solidifier;
    let wall = wall_mm / solidifier.mm_per_unit();
    if repair.takes(RepairStep::FillSkins) {
        progress.begin("Looking for thin skins")?;
        if skins::fill(surface, wall, solidifier.mm_per_unit(), log) {
            solidifier.run(surface, log)?;
        }
    }
    if repair.takes(RepairStep::Thicken) {
        progress.begin("Giving sheets a wall")?;
        thicken(surface, wall, solidifier, log)?;
    }
    if repair.takes(RepairStep::Wrap) {
        progress.begin("Wrapping what is left")?;
        wrap_unsound(surface, solidifier, log)?;
    }
    if unsound_shells(surface, solidifier).is_empty() {
        log.sheets.clear();
        log.left_open.clear();
    }
    progress.check()
}

/// Gives every sheet a wall. If no thickness leaves the surface sound, it stays as the last one left it.
fn thicken(
    surface: &mut Surface,
    wall: f64,
    solidifier: &Solidifier,
    log: &mut RepairLog,
) -> Result<()> {
    let sheets = walls::single_sheets(surface, log);
    if sheets.is_empty() {
        return Ok(());
    }
    let places = surface.places_of(sheets.clone());
    log.note(RepairStep::Thicken, places.len(), places);
    let bare = surface.clone();
    for ratio in WALL_RATIOS {
        *surface = bare.clone();
        let first_added = surface.origins.len();
        walls::add_walls(surface, &sheets, ratio * wall);
        let added: Vec<TriangleId> = surface.mesh().triangle_ids().skip(first_added).collect();
        let offenders = solidifier.offenders(surface);
        let pair_count = offenders.pairs.len();
        log::debug!(
            "{pair_count} pairs of the {} triangles of the walls meet",
            added.len()
        );
        let is_thicket = pair_count > MIN_THICKET_PAIRS.max(THICKET_PAIRS_EACH * added.len());
        if is_thicket && solidifier.repair.takes(RepairStep::Wrap) {
            break;
        }
        let crossing = offenders.all();
        if !crossing.is_empty() {
            solidifier.unite(surface, &[added, crossing].concat(), Fill::NonZero)?;
            leftovers::dissolve(surface, 0.0, triangle::is_degenerate);
        }
        fill_new_hollows(surface);
        // What this does to the new walls is no repair of the user's mesh, so it is not listed.
        solidifier.run(surface, &mut RepairLog::default())?;
        fill_new_hollows(surface);
        if unsound_shells(surface, solidifier).is_empty() {
            break;
        }
        log::debug!("walls of {ratio} times the minimum leave the surface unsound");
    }
    Ok(())
}

/// Removes the cavities that the backs of walls help to bound. Those of the file's own are kept.
fn fill_new_hollows(surface: &mut Surface) {
    let cavities = surface.shape.shells_where(Shell::faces_inward);
    let mut hollows = surface.shape.shells().triangles_of(&cavities);
    hollows.retain(|triangles| {
        triangles
            .iter()
            .any(|&id| surface.origins[id].descent == Descent::Added)
    });
    surface.remove(&hollows.concat());
}

/// Wraps the shells that are unsound, or else all of them.
fn wrap_unsound(surface: &mut Surface, solidifier: &Solidifier, log: &mut RepairLog) -> Result<()> {
    let unsound = unsound_shells(surface, solidifier);
    if unsound.is_empty() {
        return Ok(());
    }
    let mut wrapped = surface.shape.shells().triangles_of(&unsound).concat();
    let all: Vec<TriangleId> = surface.mesh().triangle_ids().collect();
    let mut trial = surface.clone();
    let mut offset = wrap::wrap(&mut trial, &wrapped, solidifier.progress)?;
    if wrapped.len() < all.len() {
        solidifier.run(&mut trial, &mut RepairLog::default())?;
        if !unsound_shells(&trial, solidifier).is_empty() {
            log::debug!("the wrapped shells would not unite with the rest, so all are wrapped");
            trial = surface.clone();
            offset = wrap::wrap(&mut trial, &all, solidifier.progress)?;
            wrapped = all;
        }
    }
    let places = surface.places_of(wrapped);
    log.note(RepairStep::Wrap, places.len(), places);
    log.max_deviation_mm = log.max_deviation_mm.max(offset);
    *surface = trial;
    Ok(())
}

/// Returns the shells that are open, flat or inside out, or have a fault as they are or as they will be written.
fn unsound_shells(surface: &Surface, solidifier: &Solidifier) -> Vec<ShellId> {
    let shape = &surface.shape;
    let mut unsound = shape.shells_where(|shell| !shell.closed || !shell.has_volume());
    unsound.extend(shape.inverted_shells());
    let faulty = solidifier.faulty_triangles(surface, &solidifier.offenders(surface));
    unsound.extend(faulty.into_iter().map(|id| shape.shells().of_triangle[id]));
    unsound.sort_unstable();
    unsound.dedup();
    unsound
}
