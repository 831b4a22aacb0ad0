//! Choosing a patch for every hole, from the best evidence to the weakest.

use super::hole::Hole;
use super::islands::{self, Opening};
use super::patch::{Patch, area_of};
use super::rim::{Rim, RimKind};
use super::verdict::Evidence;
use super::{faces, lids, pairs, shafts};
use crate::base::{Progress, Result, position_key};
use crate::geometry::triangle;
use crate::mesh::{Shell, ShellId};
use crate::scene::WhyLeft;
use crate::shape::Shape;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

/// A shell is a sheet if the patches that would lie back on it have at least this fraction of its area.
const SHEET_FRACTION: f64 = 0.9;
/// The material on each side of a sheet is looked for this far off it, as a fraction of its diagonal.
const OFF_SHEET_FRACTION: f64 = 1e-4;
/// A passage that is narrower than this closes up in a print.
const MIN_PASSAGE_MM: f64 = 0.5;
/// On a tiny mesh, whose unit may be wrong, that width is this fraction of the diagonal instead.
const MIN_PASSAGE_FRACTION: f64 = 0.01;

/// Patches that together would close the mesh.
pub struct Plan {
    pub patches: Vec<Patch>,
    /// The shells that have no inside.
    pub sheets: BTreeSet<ShellId>,
}

pub struct Planner<'a> {
    pub shape: &'a Shape,
    /// The numbers of the loops whose likeliest patch has been tried, and crossed the surface.
    pub crossed_before: FxHashSet<usize>,
    pub mm_per_unit: f64,
    /// Whether the mouth of a lost pocket or pin gets a lid all the same, as it must if the result has to be a solid.
    pub lids_mouths: bool,
    pub progress: &'a Progress,
}

impl Planner<'_> {
    pub fn plan(&self, holes: Vec<Hole>) -> Result<Plan> {
        let Self {
            shape, progress, ..
        } = *self;
        let (mut holes, alone) = with_islands_and_alone(islands::group(holes));
        let sure = pairs::join(alone, Evidence::Parallel, shape, progress)?;
        progress.advance(0.3)?;

        holes.extend(sure.single);
        holes.sort_by_key(|hole| hole.number);
        let mut openings = islands::group(faces::split(holes, shape, progress)?);
        let shafts = shafts::sink(&mut openings, shape, self.mm_per_unit);
        progress.advance(0.6)?;

        let alone = openings.extract_if(.., |opening| opening.islands.is_empty());
        let likely = pairs::join(
            alone.map(|opening| opening.outer).collect(),
            Evidence::Smaller,
            shape,
            progress,
        )?;
        openings.extend(likely.single.into_iter().map(Opening::alone));
        progress.advance(0.7)?;

        let mut lids = self.lids(&openings)?;
        let mut doubtful = [sure.doubtful, shafts.doubtful, likely.doubtful].concat();
        doubtful.retain(|&pair| !do_touch(pair, &openings));
        self.object_to_doubtful(&mut lids, &doubtful);
        if !self.lids_mouths {
            self.object_to_lone_mouths(&openings, &mut lids);
        }
        let sheets = sheets(shape, &openings, &lids);
        for (opening, lid) in openings.iter().zip(&mut lids) {
            lid.is_on_sheet = sheets.contains(&opening.outer.shell(shape));
        }
        let patches = [sure.bands, shafts.walls, likely.bands, lids]
            .into_iter()
            .flatten()
            .collect();
        Ok(Plan { patches, sheets })
    }

    /// Objects to the lids on both loops of each doubtful pair, unless one of the two was closed in some other way, or
    /// is too small to be a passage.
    fn object_to_doubtful(&self, lids: &mut [Patch], doubtful: &[[usize; 2]]) {
        let min_width = self.min_passage_width();
        let mut lidded_areas: FxHashMap<usize, f64> = FxHashMap::default();
        for lid in lids.iter() {
            *lidded_areas.entry(lid.loops[0]).or_default() += area_of(&lid.triangles);
        }
        let is_lidded = |number: &usize| {
            lidded_areas
                .get(number)
                .is_some_and(|&area| area > min_width * min_width)
        };
        let both_lidded = |pair: &&[usize; 2]| pair.iter().all(is_lidded);
        let in_doubt: FxHashSet<usize> = doubtful
            .iter()
            .filter(both_lidded)
            .flatten()
            .copied()
            .collect();
        for lid in lids {
            if in_doubt.contains(&lid.loops[0]) {
                lid.objection = Some(WhyLeft::MayBlockPassage);
            }
        }
    }

    /// Objects to the lid on each mouth that found no partner. A wall began there, so a lid would hide that it is lost.
    fn object_to_lone_mouths(&self, openings: &[Opening], lids: &mut [Patch]) {
        for (Opening { outer, islands }, lid) in openings.iter().zip(lids) {
            let is_lone_mouth = islands.is_empty()
                && outer.area() > self.min_passage_width().powi(2)
                && outer.is_drawn_shape()
                && Rim::new(outer, self.shape).kind == RimKind::Mouth;
            if is_lone_mouth {
                lid.objection.get_or_insert(WhyLeft::FeatureMissing);
            }
        }
    }

    fn min_passage_width(&self) -> f64 {
        (MIN_PASSAGE_MM / self.mm_per_unit)
            .min(MIN_PASSAGE_FRACTION * self.shape.bounds().diagonal())
    }

    fn lids(&self, openings: &[Opening]) -> Result<Vec<Patch>> {
        if !self.crossed_before.is_empty() {
            // The BVH is built now, before it is asked for in parallel.
            self.shape.bvh();
        }
        let lid_over = |opening: &Opening| {
            self.progress.check()?;
            Ok(if self.crossed_before.contains(&opening.outer.number) {
                lids::clearest(opening, self.shape)
            } else {
                lids::likeliest(opening, self.shape)
            })
        };
        openings.par_iter().map(lid_over).collect()
    }
}

/// Returns whether two loops share a point, as the two ends of a passage would not.
fn do_touch(numbers: [usize; 2], openings: &[Opening]) -> bool {
    let [first, second] = numbers.map(|number| {
        let faces = openings
            .iter()
            .filter(move |opening| opening.outer.number == number);
        faces
            .flat_map(|opening| &opening.outer.points)
            .map(|&point| position_key(point))
    });
    let first: FxHashSet<_> = first.collect();
    second.into_iter().any(|point| first.contains(&point))
}

/// Returns the loops of the openings that have islands, and those of the others.
fn with_islands_and_alone(openings: Vec<Opening>) -> (Vec<Hole>, Vec<Hole>) {
    let (mut with_islands, mut alone) = (Vec::new(), Vec::new());
    for Opening { outer, islands } in openings {
        if islands.is_empty() {
            alone.push(outer);
        } else {
            with_islands.push(outer);
            with_islands.extend(islands);
        }
    }
    (with_islands, alone)
}

/// Returns the shells that have no inside, since their lids would only cover them again from behind.
fn sheets(shape: &Shape, openings: &[Opening], lids: &[Patch]) -> BTreeSet<ShellId> {
    let mut area_lying_back: BTreeMap<ShellId, f64> = BTreeMap::new();
    for (opening, lid) in openings.iter().zip(lids) {
        if opening.outer.lies_back() {
            *area_lying_back
                .entry(opening.outer.shell(shape))
                .or_default() += area_of(&lid.triangles);
        }
    }
    let mut sheets = BTreeSet::new();
    for (index, area) in area_lying_back {
        let shell = &shape.shells().list[index];
        if area >= SHEET_FRACTION * shell.area && !is_inner_wall(shape, shell) {
            sheets.insert(index);
        }
    }
    sheets
}

/// Returns whether a sheet has material on both sides. If so it gets its patch, and uniting then removes both sheet and
/// patch.
fn is_inner_wall(shape: &Shape, sheet: &Shell) -> bool {
    let face = shape.mesh.points(sheet.first_triangle);
    let centre = triangle::centroid(face);
    let offset = triangle::normal(face) * sheet.bounds.diagonal() * OFF_SHEET_FRACTION;
    shape.contains(centre + offset) && shape.contains(centre - offset)
}
