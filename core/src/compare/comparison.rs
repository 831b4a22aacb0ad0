//! What changed between two versions of a model.

use super::deviation::{DeviationSampler, Wanted};
use super::{PlaceChanges, alignment, deviation, matching};
use crate::base::{Progress, Result, readable};
use crate::check::{Checked, Kind, Place, Report, Severity, Totals};
use crate::geometry::triangle;
use crate::mesh::Mesh;
use crate::model::{FieldPatch, Model, ScalarField};
use crate::scene::{Role, Scene};
use crate::shape::Shape;
use glam::{DAffine3, DQuat, DVec3};
use std::sync::Arc;

/// Positions this close, as a share of the largest coordinate, differ only by rounding.
const SINGLE_PRECISION_NOISE: f64 = 2.5e-7;
const DOUBLE_PRECISION_NOISE: f64 = 1e-13;

/// Two shapes whose areas and volumes agree to this share may be one shape in two poses.
const ALIKE_FRACTION: f64 = 1e-4;
/// The map's colours end at this many times the median deviation, where the largest is beyond that.
const OUTLIER_RATIO: f64 = 8.0;

/// How a new version of a model differs from the old.
pub struct Comparison {
    /// The same placed, oriented triangles by position, in any order, in the parts and in the negative
    /// volumes. Where either file has single precision, positions are equal within that.
    pub identical: bool,
    /// How far the new surface gets from the old, and the old from the new: the one-sided Hausdorff distances.
    pub deviations_mm: [f64; 2],
    /// Where the larger of them is.
    pub farthest_point: Option<DVec3>,
    /// The defects that went and came, of those that bear on the verdict.
    pub places: PlaceChanges,
    pub(crate) old_model: Arc<Model>,
    pub(crate) motion: Option<DAffine3>,
    /// Whether it is the same shape in another pose.
    pub is_only_moved: bool,
    /// How far that motion takes the middle of the old one.
    travel_mm: f64,
    new_model: Arc<Model>,
    /// The old and the new, each as one shape.
    surfaces: [Arc<Shape>; 2],
    /// The new surface's triangles that the old one lacks.
    only_new: Vec<u32>,
    /// Positions this near are the same.
    noise: f64,
    old: Totals,
    new: Totals,
    /// Whether the old and the new need them.
    supports: [Option<bool>; 2],
    has_named_objects: bool,
    are_parts_identical: bool,
    /// The kinds of helper volume that differ.
    changed_helpers: Vec<Role>,
    /// Text formats commonly keep six digits, and a difference beyond those is no change of shape.
    negligible_mm: f64,
}

/// The printed parts as one shape: the model's own if it has just one, with its BVH.
fn surface(model: &Model) -> Result<Arc<Shape>> {
    let geometry = model.flatten()?.geometry;
    let own = model
        .shapes
        .iter()
        .find(|shape| Arc::ptr_eq(&shape.mesh, &geometry.mesh));
    Ok(own
        .cloned()
        .unwrap_or_else(|| Arc::new(Shape::new(&geometry))))
}

fn helper_volumes(model: &Model, role: Role) -> Result<Arc<Mesh>> {
    Ok(model
        .merged(
            &model
                .helpers()
                .filter(|&index| model.placements[index].role == role)
                .collect::<Vec<_>>(),
        )?
        .mesh)
}

/// Turning a part rounds every coordinate anew, and text formats keep six digits.
fn rounding_mm(old: &Checked, new: &Checked) -> f64 {
    let reach = old
        .model
        .bounds
        .union(new.model.bounds)
        .max_abs_coordinate();
    (reach * 1e-5)
        .min(new.model.bounds.diagonal() * 1e-4)
        .max(reach * 2.0 * SINGLE_PRECISION_NOISE)
}

/// The old model in the new one's pose, and the motion. `None` if it lies best where it is.
fn laid_over(old: &Model, new: &Model, progress: &Progress) -> Result<Option<(Model, DAffine3)>> {
    progress.begin("Aligning")?;
    let motion = alignment::register(&surface(old)?.mesh, &*surface(new)?, progress)?;
    let (mut scene, world_from_file) = (
        Scene::clone(&old.scene),
        old.options.world_from_file(&old.scene),
    );
    for instance in &mut scene.instances {
        instance.transform =
            world_from_file.inverse() * motion * world_from_file * instance.transform;
    }
    scene.has_bed_at_zero = false;
    Ok((motion != DAffine3::IDENTITY).then(|| (old.rearranged(scene), motion)))
}

impl Comparison {
    /// Fails if it is cancelled, or a model places too many triangles.
    pub fn new(old: &Checked, new: &Checked, progress: &Progress) -> Result<Self> {
        let mut comparison = Self::measured(old, new, 0.0, progress)?;
        let is_alike = |a: f64, b: f64| (a - b).abs() <= ALIKE_FRACTION * a.abs();
        let (before, after) = (&comparison.old, &comparison.new);
        let could_be_moved = is_alike(before.area_mm2, after.area_mm2)
            && before
                .volume_mm3
                .zip(after.volume_mm3)
                .is_none_or(|(a, b)| is_alike(a, b));
        if comparison.has_moved()
            && could_be_moved
            && let Some((moved, motion)) = laid_over(&old.model, &new.model, progress)?
        {
            let report = Report::of_totals(&moved).into();
            let over = Self::measured(
                &Checked {
                    model: moved.into(),
                    report,
                },
                new,
                rounding_mm(old, new),
                progress,
            )?;
            if !over.has_moved() && over.changed_helpers.is_empty() {
                comparison.note_motion(motion, old, true);
            }
        }
        Ok(comparison)
    }

    /// Lays the old model over the new one first, and checks it again as it then stands.
    pub fn aligned(old: &Checked, new: &Checked, progress: &Progress) -> Result<Self> {
        let Some((moved, motion)) = laid_over(&old.model, &new.model, progress)? else {
            return Self::measured(old, new, 0.0, progress);
        };
        let mut report = Report::of_totals(&moved);
        if let Some(settings) = old.report.settings.clone() {
            report = report.rechecked(&moved, settings, &old.report.groups, progress)?;
        }
        let mut comparison = Self::measured(
            &Checked {
                model: moved.into(),
                report: report.into(),
            },
            new,
            rounding_mm(old, new),
            progress,
        )?;
        comparison.note_motion(
            motion,
            old,
            !comparison.has_moved() && comparison.changed_helpers.is_empty(),
        );
        Ok(comparison)
    }

    fn note_motion(&mut self, motion: DAffine3, old: &Checked, is_all: bool) {
        let middle = old.model.bounds.centre();
        (self.motion, self.is_only_moved, self.travel_mm) = (
            Some(motion),
            is_all,
            motion.transform_point3(middle).distance(middle),
        );
    }

    /// Positions within `least_noise` are the same, whatever the files' precision.
    fn measured(
        old: &Checked,
        new: &Checked,
        least_noise: f64,
        progress: &Progress,
    ) -> Result<Self> {
        progress.begin("Comparing")?;
        let (old_model, new_model) = (old.model.clone(), new.model.clone());
        let (old_report, new_report) = (&old.report, &new.report);
        let (old, new) = (&*old.model, &*new.model);
        let (old_surface, new_surface) = (surface(old)?, surface(new)?);
        let reach = old.bounds.union(new.bounds).max_abs_coordinate();
        let is_single = old.scene.single_precision || new.scene.single_precision;
        let noise = least_noise.max(
            reach
                * if is_single {
                    SINGLE_PRECISION_NOISE
                } else {
                    DOUBLE_PRECISION_NOISE
                },
        );
        let mut changed_helpers = Vec::new();
        for role in Role::HELPERS {
            let unmatched = matching::unmatched(
                [&*helper_volumes(old, role)?, &*helper_volumes(new, role)?],
                noise,
            );
            if unmatched.iter().any(|triangles| !triangles.is_empty()) {
                changed_helpers.push(role);
            }
        }
        let [only_old, only_new] =
            matching::unmatched([&old_surface.mesh, &new_surface.mesh], noise);
        let sampled = |own: &Shape, triangles: &[u32], other| {
            DeviationSampler::new(own, triangles, other, noise, Wanted::Largest, progress)
        };
        let (forward, backward) = rayon::join(
            || sampled(&new_surface, &only_new, &old_surface),
            || sampled(&old_surface, &only_old, &new_surface),
        );
        let (mut forward, mut backward) = (forward?, backward?);
        // A small dent could fall between the samples of the flat face that it replaced, so each surface is
        // also sampled nearest to the other's worst points.
        let (on_old, on_new) = (forward.footprints(), backward.footprints());
        forward.probe(&on_new);
        backward.probe(&on_old);

        let (forward_worst, backward_worst) = (forward.worst(), backward.worst());
        let farthest = if forward_worst.0 >= backward_worst.0 {
            forward_worst
        } else {
            backward_worst
        };
        let are_parts_identical = only_old.is_empty() && only_new.is_empty();
        let mut places = PlaceChanges::between(old_report, new_report);
        for places in [&mut places.fixed, &mut places.new] {
            places.retain(|place| place.severity > Severity::Info);
        }
        Ok(Self {
            identical: are_parts_identical && !changed_helpers.contains(&Role::Negative),
            are_parts_identical,
            changed_helpers,
            old_model,
            motion: None,
            is_only_moved: false,
            travel_mm: 0.0,
            deviations_mm: [forward_worst.0, backward_worst.0],
            farthest_point: (farthest.0 > 0.0).then_some(farthest.1),
            new_model,
            surfaces: [old_surface, new_surface],
            only_new,
            noise,
            places,
            supports: [old_report, new_report].map(|report| report.judgement().supports),
            has_named_objects: new.placements.len() > 1 || new.parts_are_sets(),
            old: old_report.totals.clone(),
            new: new_report.totals.clone(),
            negligible_mm: (reach * 1e-5).min(old.bounds.diagonal() * 1e-4).max(noise),
        })
    }

    /// The Hausdorff distance between the two surfaces.
    pub fn max_deviation_mm(&self) -> f64 {
        self.deviations_mm[0].max(self.deviations_mm[1])
    }

    /// Whether the surface moved by more than a file's rounding.
    pub fn has_moved(&self) -> bool {
        self.max_deviation_mm() > self.negligible_mm
    }

    /// The distance all over the new surface: positive where material was added, negative where it was removed.
    pub fn field(&self, progress: &Progress) -> Result<ScalarField> {
        let ([old_surface, new_surface], new) = (&self.surfaces, &self.new_model);
        let sampler = DeviationSampler::new(
            new_surface,
            &self.only_new,
            old_surface,
            self.noise,
            Wanted::Everywhere,
            progress,
        )?;
        // Where each placement's triangles start in the flattened surface.
        let (mut starts, mut start) = (Vec::new(), 0);
        for (index, _) in new.counted() {
            starts.push((start, index));
            start += new.shape(index).mesh.triangles.len() as u32;
        }
        let patch = |piece: &deviation::Piece| {
            let (start, index) =
                starts[starts.partition_point(|&(start, _)| start <= piece.triangle) - 1];
            FieldPatch {
                part: new.part_of(index, piece.triangle - start) as u32,
                corners: piece.corners,
                values_mm: piece.distances.map(|distance| distance as f32),
            }
        };
        Ok(sampler.pieces.iter().map(patch).collect())
    }

    /// How far a map of [`Self::field`] should reach: to the largest deviation, unless that is an outlier by area.
    pub fn map_range_mm(&self, field: &ScalarField) -> f64 {
        let depth =
            |patch: &FieldPatch| f64::from(glam::Vec3::from(patch.values_mm).abs().max_element());
        let mut changed: Vec<(f64, f64)> = field
            .iter()
            .map(|patch| (depth(patch), triangle::area(patch.corners)))
            .filter(|&(depth, _)| depth > 4.0 * self.negligible_mm)
            .collect();
        changed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut half = changed.iter().map(|(_, area)| area).sum::<f64>() / 2.0;
        let median = changed.iter().find(|(_, area)| {
            half -= area;
            half <= 0.0
        });
        median
            .zip(changed.last())
            .map_or(self.max_deviation_mm(), |(median, most)| {
                most.0.min(OUTLIER_RATIO * median.0)
            })
    }

    /// `turned by 90° and moved by 12 mm`.
    fn motion_phrase(&self) -> Option<String> {
        let degrees = DQuat::from_mat3(&self.motion?.matrix3)
            .angle_between(DQuat::IDENTITY)
            .to_degrees();
        let turned =
            (degrees >= 0.005).then(|| format!("turned by {}°", readable::significant(degrees, 3)));
        let moved = (turned.is_none() || self.travel_mm > 10.0 * self.negligible_mm)
            .then(|| format!("moved by {}", readable::length(self.travel_mm)));
        Some(
            turned
                .into_iter()
                .chain(moved)
                .collect::<Vec<_>>()
                .join(" and "),
        )
    }

    /// Its chief differences in one line.
    pub fn summary(&self) -> String {
        self.phrases().join(" · ")
    }

    /// `2 holes fixed, 1 new`, `1.5 mm taller`, `volume +3%`. It is `no change` only if they are identical.
    pub fn phrases(&self) -> Vec<String> {
        let mut phrases: Vec<String> = Kind::ALL
            .iter()
            .filter_map(|&kind| self.defect_phrase(kind))
            .collect();
        match self.supports {
            [Some(false), Some(true)] => phrases.push("now needs supports".into()),
            [Some(true), Some(false)] => phrases.push("no longer needs supports".into()),
            _ => {}
        }
        let moved = || {
            format!(
                "surface moved up to {}",
                readable::length(self.max_deviation_mm())
            )
        };
        if self.is_only_moved {
            phrases.splice(
                ..0,
                self.motion_phrase()
                    .map(|motion| format!("the same shape, only {motion}")),
            );
        } else if self.has_moved() {
            let shape = self.shape_phrases();
            phrases.extend(if shape.is_empty() {
                vec![moved()]
            } else {
                shape
            });
        } else if phrases.is_empty() && !self.are_parts_identical {
            let [old, new] = [&self.old, &self.new].map(|totals| readable::count(totals.triangles));
            let is_only_rounded = old == new && self.max_deviation_mm() > 0.0;
            phrases.push(if is_only_rounded {
                moved()
            } else {
                format!("same shape, other triangles ({new}, was {old})")
            });
        }
        if !self.is_only_moved {
            phrases.extend(
                self.changed_helpers
                    .iter()
                    .map(|role| format!("{}s changed", role.name())),
            );
            phrases.extend(self.motion_phrase());
        }
        if phrases.is_empty() {
            phrases.push("no change".into());
        }
        phrases
    }

    fn defect_phrase(&self, kind: Kind) -> Option<String> {
        let [fixed, new] = [&self.places.fixed, &self.places.new].map(|places| {
            places
                .iter()
                .filter(|place| place.kind == kind)
                .collect::<Vec<_>>()
        });
        let noun = kind.about().place;
        let gaps = |places: &[&Place]| match places {
            [first, rest @ ..]
                if self.has_named_objects
                    && rest.iter().all(|place| place.object == first.object) =>
            {
                format!("{} is", first.object)
            }
            [_] => "a gap is".into(),
            _ => format!("{} are", readable::counted(places.len(), "gap")),
        };
        Some(match (fixed.len(), new.len()) {
            (0, 0) => return None,
            (0, _) if kind == Kind::TightGaps => format!("{} now fused", gaps(&new)),
            (_, 0) if kind == Kind::TightGaps => format!("{} no longer fused", gaps(&fixed)),
            (fixed, 0) => format!("{} fixed", readable::counted(fixed, noun)),
            (0, new) => readable::counted(new, &format!("new {noun}")),
            (fixed, new) => format!(
                "{} fixed, {} new",
                readable::counted(fixed, noun),
                readable::count(new)
            ),
        })
    }

    fn shape_phrases(&self) -> Vec<String> {
        let growth = self.new.bbox_mm.size() - self.old.bbox_mm.size();
        let words = [
            ("narrower", "wider"),
            ("shallower", "deeper"),
            ("shorter", "taller"),
        ];
        let mut phrases = Vec::new();
        for (growth, (less, more)) in growth.to_array().into_iter().zip(words) {
            if growth.abs() > 2.0 * self.negligible_mm {
                phrases.push(format!(
                    "{} {}",
                    readable::length(growth.abs()),
                    if growth > 0.0 { more } else { less }
                ));
            }
        }
        let sign = |value: f64| if value > 0.0 { "+" } else { "−" };
        if let Some((old, new)) = self
            .old
            .volume_mm3
            .zip(self.new.volume_mm3)
            .filter(|&(old, new)| old > 0.0 && new > 0.0 && (new / old - 1.0).abs() >= 1e-3)
        {
            phrases.push(format!(
                "volume {}{}%",
                sign(new - old),
                readable::significant((new / old - 1.0).abs() * 100.0, 2)
            ));
        }
        phrases
    }

    /// The old model as it was measured, which is over the new one if it was aligned.
    pub fn old_model(&self) -> &Arc<Model> {
        &self.old_model
    }

    /// From the old pose to the new, if it was aligned or that is all that changed.
    pub fn motion(&self) -> Option<DAffine3> {
        self.motion
    }
}
