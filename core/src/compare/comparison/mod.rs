//! What changed between two versions of a model.
//!
//! The triangles that both have are set aside, and the rest of each surface is measured against the
//! other. If the surface moved but kept its area and volume, the old model is laid over the new one
//! and measured again, to tell a new pose from a new shape.

mod bodies;
mod holes;
mod map;
mod phrases;

pub use bodies::BodyChange;

use super::deviation::{DeviationSampler, Peak, Wanted};
use super::{PlaceChanges, alignment, matching};
use crate::base::{Progress, Result};
use crate::check::{Checked, Report, Severity, Totals};
use crate::measure::{Gap, hole_table};
use crate::mesh::{Mesh, TriangleId};
use crate::model::Model;
use crate::scene::{Role, Scene};
use crate::shape::Shape;
use glam::{DAffine3, DVec3};
use std::sync::Arc;

/// Positions that are within this fraction of the largest coordinate differ only by the rounding of
/// single or of double precision.
const SINGLE_NOISE_FRACTION: f64 = 2.5e-7;
const DOUBLE_NOISE_FRACTION: f64 = 1e-13;
/// Text formats commonly keep six digits, which rounds by this fraction of the largest coordinate.
const TEXT_NOISE_FRACTION: f64 = 1e-5;
/// However far from the origin a model is, no more than this fraction of its diagonal is put down to that rounding.
const MAX_TEXT_NOISE_FRACTION: f64 = 1e-4;
/// Two shapes whose areas and volumes agree to this fraction may be one shape in two poses.
const ALIKE_FRACTION: f64 = 1e-4;
/// Two meshes of one exact shape are at most this far apart, in mm. CAD programs' coarsest usual export is that far off.
const MAX_FACETING_MM: f64 = 0.1;
/// Their areas then agree to this fraction.
const FACETED_AREA_FRACTION: f64 = 0.02;
/// Two meshes that are each within a tolerance of one surface are within this many tolerances of each other.
const TOLERANCES_APART: f64 = 2.0;

/// How a new version of a model differs from the old.
pub struct Comparison {
    /// Whether the two models' parts and negative volumes have the same triangles, at the same
    /// positions and facing the same way, in any order. If either file has single precision,
    /// positions need only be equal within that.
    pub identical: bool,
    /// How far the new surface gets from the old, which is a one-sided Hausdorff distance.
    pub new_from_old_mm: f64,
    /// How far the old surface gets from the new.
    pub old_from_new_mm: f64,
    /// The point at which the larger of those distances was found. It is `None` if both are zero.
    pub farthest_point: Option<DVec3>,
    /// The defects that were fixed or introduced. Only those that bear on the verdict are listed.
    pub places: PlaceChanges,
    /// The change in the number of bodies, if there is one.
    pub bodies: Option<BodyChange>,
    /// What became of the drawn holes, in words.
    hole_phrases: Vec<String>,
    /// The old and the new smallest gap between bodies.
    gaps: [Option<Gap>; 2],
    old_model: Arc<Model>,
    motion: Option<DAffine3>,
    /// Whether the new model is the old shape in another pose.
    pub is_only_moved: bool,
    /// How far apart the two then are, if that is more than a known tolerance explains.
    refaceting_mm: Option<f64>,
    /// How far `motion` takes the centre of the old model's box.
    travel_mm: f64,
    new_model: Arc<Model>,
    /// The old and the new model, each as one shape.
    surfaces: [Arc<Shape>; 2],
    /// The triangles of the new surface that the old one lacks.
    only_new: Vec<TriangleId>,
    /// Two triangles match if their corners are this near. It allows for the files' number types.
    match_tolerance_mm: f64,
    old_totals: Totals,
    new_totals: Totals,
    /// Whether the old and the new model need supports, if that was checked.
    supports: [Option<bool>; 2],
    has_several_parts: bool,
    /// Whether the printed triangles all match. Unlike `identical`, this ignores negative volumes.
    are_parts_identical: bool,
    /// The roles whose helper volumes differ between the two models.
    changed_helpers: Vec<Role>,
    /// A larger difference is a change of shape. This is coarser than the match tolerance, since either file may have
    /// been through a text format.
    change_threshold_mm: f64,
    /// How far apart two meshes of a STEP file's surface may be. It is zero if both were meshed alike, or neither.
    faceting_mm: f64,
}

impl Comparison {
    /// Compares two models as they lie. It fails if it is cancelled, or if a model places too many
    /// triangles.
    pub fn new(old: &Checked, new: &Checked, progress: &Progress) -> Result<Self> {
        let mut comparison = Self::measured(old, new, 0.0, progress)?;
        if comparison.could_be_one_shape()
            && let Some((moved, motion)) = laid_over(&old.model, &new.model, progress)?
        {
            let moved = Checked {
                report: Report::of_totals(&moved).into(),
                model: moved.into(),
            };
            let overlaid = Self::measured_after_motion(&moved, old, new, progress)?;
            if !overlaid.is_same_shape()
                && overlaid.could_be_refaceted()
                && have_the_same_holes([old, new], progress)?
            {
                comparison.refaceting_mm = Some(overlaid.max_deviation_mm());
            }
            if overlaid.is_same_shape() || comparison.refaceting_mm.is_some() {
                comparison.note_motion(motion, old);
                comparison.is_only_moved = true;
            }
        }
        comparison.with_design_changes([old, new], progress)
    }

    /// Lays the old model over the new one first, and checks it again as it then stands.
    pub fn aligned(old: &Checked, new: &Checked, progress: &Progress) -> Result<Self> {
        let Some((moved, motion)) = laid_over(&old.model, &new.model, progress)? else {
            return Self::measured(old, new, 0.0, progress)?
                .with_design_changes([old, new], progress);
        };
        let mut report = Report::of_totals(&moved);
        if let Some(settings) = old.report.settings.clone() {
            report = report.rechecked(&moved, settings, &old.report.groups, progress)?;
        }
        let moved = Checked {
            model: moved.into(),
            report: report.into(),
        };
        let mut comparison = Self::measured_after_motion(&moved, old, new, progress)?;
        comparison.note_motion(motion, old);
        comparison.is_only_moved = comparison.is_same_shape();
        comparison.with_design_changes([&moved, new], progress)
    }

    /// Adds what became of the bodies, the gap between them, and the holes.
    fn with_design_changes(
        mut self,
        versions @ [old, new]: [&Checked; 2],
        progress: &Progress,
    ) -> Result<Self> {
        if self.surface_differs() && !self.is_only_moved {
            let (old_holes, new_holes) =
                rayon::join(|| old.holes(progress), || new.holes(progress));
            self.hole_phrases = holes::phrases(old_holes?, new_holes?);
            self.gaps = [old.smallest_gap(progress)?, new.smallest_gap(progress)?];
        }
        self.bodies = BodyChange::between(versions, self.gaps);
        Ok(self)
    }

    /// Returns whether it is worth laying one over the other, to see if only the pose differs.
    fn could_be_one_shape(&self) -> bool {
        let (old, new) = (&self.old_totals, &self.new_totals);
        let agree = |area_fraction: f64, volume_mm3: f64| {
            let volumes = old.volume_mm3.zip(new.volume_mm3);
            (old.area_mm2 - new.area_mm2).abs() <= area_fraction * old.area_mm2
                && volumes.is_none_or(|(a, b)| (a - b).abs() <= volume_mm3)
        };
        // A part that was edited where it lies keeps some of its triangles.
        let is_meshed_anew = self.only_new.len() == self.surfaces[1].mesh.triangles.len()
            && self.max_deviation_mm() > MAX_FACETING_MM;
        let volume_mm3 = old.volume_mm3.unwrap_or(0.0).abs();
        // With as many triangles as before, it cannot have been faceted in another way.
        let slack_mm = if old.triangles == new.triangles {
            self.change_threshold_mm.min(MAX_FACETING_MM)
        } else {
            MAX_FACETING_MM
        };
        self.surface_differs()
            && (agree(ALIKE_FRACTION, ALIKE_FRACTION * volume_mm3)
                || is_meshed_anew && agree(FACETED_AREA_FRACTION, slack_mm * old.area_mm2))
    }

    /// Returns whether the two differ by no more than two exports of one exact shape can.
    fn could_be_refaceted(&self) -> bool {
        self.old_totals.triangles != self.new_totals.triangles
            && self.max_deviation_mm() <= MAX_FACETING_MM
            && self.changed_helpers.is_empty()
    }

    /// Returns the Hausdorff distance between the two surfaces.
    pub fn max_deviation_mm(&self) -> f64 {
        self.new_from_old_mm.max(self.old_from_new_mm)
    }

    /// Returns whether the two surfaces differ by more than a file's rounding.
    pub fn surface_differs(&self) -> bool {
        self.max_deviation_mm() > self.change_threshold_mm
    }

    /// Returns the old model as it was measured, which is over the new one if it was aligned.
    pub fn old_model(&self) -> &Arc<Model> {
        &self.old_model
    }

    /// Returns the motion from the old pose to the new, if it was aligned or if that is all that
    /// changed.
    pub fn motion(&self) -> Option<DAffine3> {
        self.motion
    }

    fn is_same_shape(&self) -> bool {
        !self.surface_differs() && self.changed_helpers.is_empty()
    }

    fn note_motion(&mut self, motion: DAffine3, old: &Checked) {
        let middle = old.model.bounds.centre();
        self.motion = Some(motion);
        self.travel_mm = motion.transform_point3(middle).distance(middle);
    }

    /// Compares `moved`, which is `old` laid over `new`, with `new`.
    fn measured_after_motion(
        moved: &Checked,
        old: &Checked,
        new: &Checked,
        progress: &Progress,
    ) -> Result<Self> {
        let max_coordinate = old
            .model
            .bounds
            .union(new.model.bounds)
            .max_abs_coordinate();
        // Turning a part rounds every coordinate a second time. The new file is the one that was saved after the turn.
        let min_noise = text_noise_mm(max_coordinate, &new.model)
            .max(max_coordinate * 2.0 * SINGLE_NOISE_FRACTION);
        Self::measured(moved, new, min_noise, progress)
    }

    /// Compares two models as they lie. Positions within `min_noise` are the same, whatever the
    /// files' precision.
    fn measured(old: &Checked, new: &Checked, min_noise: f64, progress: &Progress) -> Result<Self> {
        progress.begin("Comparing")?;
        let surfaces = [surface(&old.model)?, surface(&new.model)?];
        let max_coordinate = old
            .model
            .bounds
            .union(new.model.bounds)
            .max_abs_coordinate();
        let noise = min_noise.max(max_coordinate * noise_fraction(&old.model, &new.model));
        let changed_helpers = changed_helpers(&old.model, &new.model, noise)?;

        let [only_old, only_new] =
            matching::unmatched([&surfaces[0].mesh, &surfaces[1].mesh], noise);
        log::debug!(
            "{} old and {} new triangles have no match",
            only_old.len(),
            only_new.len()
        );
        let are_parts_identical = only_old.is_empty() && only_new.is_empty();
        let [on_old, on_new] = farthest_points(&surfaces, [&only_old, &only_new], noise, progress)?;
        let farthest = if on_new.distance >= on_old.distance {
            on_new
        } else {
            on_old
        };

        let mut places = PlaceChanges::between(&old.report, &new.report);
        places.fixed.retain(|place| place.severity > Severity::Info);
        places.new.retain(|place| place.severity > Severity::Info);
        let faceting_mm = faceting_mm(&old.model, &new.model);
        Ok(Self {
            bodies: None,
            hole_phrases: Vec::new(),
            gaps: [None; 2],
            refaceting_mm: None,
            faceting_mm,
            identical: are_parts_identical && !changed_helpers.contains(&Role::Negative),
            new_from_old_mm: on_new.distance,
            old_from_new_mm: on_old.distance,
            farthest_point: (farthest.distance > 0.0).then_some(farthest.point),
            places,
            old_model: old.model.clone(),
            motion: None,
            is_only_moved: false,
            travel_mm: 0.0,
            new_model: new.model.clone(),
            surfaces,
            only_new,
            match_tolerance_mm: noise,
            old_totals: old.report.totals.clone(),
            new_totals: new.report.totals.clone(),
            supports: [old, new].map(|checked| checked.report.judgement().supports),
            has_several_parts: new.model.placements.len() > 1 || new.model.parts_are_sets(),
            are_parts_identical,
            changed_helpers,
            change_threshold_mm: text_noise_mm(max_coordinate, &old.model)
                .max(noise)
                .max(faceting_mm),
        })
    }
}

/// Returns the printed parts as one shape. A model with a single shape gives that one, whose BVH
/// may be built already.
fn surface(model: &Model) -> Result<Arc<Shape>> {
    let geometry = model.flatten()?.geometry;
    for shape in &model.shapes {
        if Arc::ptr_eq(&shape.mesh, &geometry.mesh) {
            return Ok(shape.clone());
        }
    }
    Ok(Arc::new(Shape::new(&geometry)))
}

/// Returns the point of the old surface that is farthest from the new, and the reverse. Only the
/// triangles that the other surface lacks are measured.
fn farthest_points(
    [old, new]: &[Arc<Shape>; 2],
    [only_old, only_new]: [&[TriangleId]; 2],
    noise: f64,
    progress: &Progress,
) -> Result<[Peak; 2]> {
    let (of_old, of_new) = rayon::join(
        || DeviationSampler::new(&old.mesh, only_old, new, noise, Wanted::Largest, progress),
        || DeviationSampler::new(&new.mesh, only_new, old, noise, Wanted::Largest, progress),
    );
    let mut of_new = of_new?;
    let mut of_old = of_old?;
    // A small dent could fall between the samples of the flat face that it replaced, so each
    // surface is also sampled nearest to the other's worst points.
    let points_on_old = of_new.footprints();
    let points_on_new = of_old.footprints();
    of_new.probe(&points_on_new);
    of_old.probe(&points_on_old);
    Ok([of_old.worst, of_new.worst])
}

/// Returns the roles whose helper volumes differ between the two models.
fn changed_helpers(old: &Model, new: &Model, noise: f64) -> Result<Vec<Role>> {
    let mut changed = Vec::new();
    for role in Role::HELPERS {
        let before = helper_volumes(old, role)?;
        let after = helper_volumes(new, role)?;
        let [only_old, only_new] = matching::unmatched([&before, &after], noise);
        if !only_old.is_empty() || !only_new.is_empty() {
            changed.push(role);
        }
    }
    Ok(changed)
}

/// Returns all the helper volumes that have one role, as one mesh.
fn helper_volumes(model: &Model, role: Role) -> Result<Arc<Mesh>> {
    let placements: Vec<usize> = model
        .helpers()
        .filter(|&index| model.placements[index].role == role)
        .collect();
    Ok(model.merged(&placements)?.mesh)
}

/// Returns the rounding of the less precise of two files, as a fraction of a coordinate.
fn noise_fraction(old: &Model, new: &Model) -> f64 {
    if old.scene.single_precision || new.scene.single_precision {
        SINGLE_NOISE_FRACTION
    } else {
        DOUBLE_NOISE_FRACTION
    }
}

fn faceting_mm(old: &Model, new: &Model) -> f64 {
    let tolerances = [old, new].map(|model| {
        let tolerance = model.scene.tolerance_mm.unwrap_or(0.0);
        tolerance * model.scale_factor()
    });
    if tolerances[0] == tolerances[1] {
        return 0.0;
    }
    TOLERANCES_APART * tolerances[0].max(tolerances[1])
}

/// Returns whether both versions have the same table of holes.
fn have_the_same_holes(versions: [&Checked; 2], progress: &Progress) -> Result<bool> {
    let [old, new] = versions.map(|version| -> Result<Vec<String>> {
        let rows = hole_table(version.holes(progress)?);
        Ok(rows
            .iter()
            .map(|row| format!("{} {}", row.holes.len(), row.holes[0].size()))
            .collect())
    });
    Ok(old? == new?)
}

/// Returns how far saving in a text format may move a vertex.
fn text_noise_mm(max_coordinate: f64, model: &Model) -> f64 {
    (max_coordinate * TEXT_NOISE_FRACTION).min(model.bounds.diagonal() * MAX_TEXT_NOISE_FRACTION)
}

/// Returns the old model in the new one's pose, with the motion, or `None` if it lies best where
/// it is.
fn laid_over(old: &Model, new: &Model, progress: &Progress) -> Result<Option<(Model, DAffine3)>> {
    progress.begin("Aligning")?;
    let motion = alignment::register(&surface(old)?.mesh, &*surface(new)?, progress)?;
    if motion == DAffine3::IDENTITY {
        return Ok(None);
    }
    let world_from_file = old.options.world_from_file(&old.scene);
    let motion_in_file = world_from_file.inverse() * motion * world_from_file;
    let mut scene = Scene::clone(&old.scene);
    for instance in &mut scene.instances {
        instance.transform = motion_in_file * instance.transform;
    }
    scene.has_bed_at_zero = false;
    Ok(Some((old.rearranged(scene), motion)))
}
