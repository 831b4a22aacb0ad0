//! What changed between two versions of a model.

mod deviation;
mod matching;
mod places;

pub use places::PlaceChanges;

use crate::check::{Kind, Totals};
use crate::export::Flat;
use crate::field::{Field, FieldPatch};
use crate::{Model, Progress, Report, Result, Shape, amount};
use deviation::Survey;
use glam::DVec3;
use std::sync::Arc;

pub struct Comparison {
    /// The same placed, oriented triangles by position, in any order. Where either file has single
    /// precision, positions are equal within that.
    pub identical: bool,
    /// How far the new surface gets from the old, and the old from the new.
    pub deviations_mm: [f64; 2],
    pub farthest_point: Option<DVec3>,
    /// On the new surface: positive where material was added, negative where it was removed.
    pub field: Field,
    pub places: PlaceChanges,
    pub old: Totals,
    pub new: Totals,
    /// Text formats commonly keep six digits, and a difference beyond those is no edit.
    negligible_mm: f64,
}

fn surface(model: &Model) -> Result<Arc<Shape>> {
    let body = Flat::of(model)?.body;
    Ok(model
        .shapes
        .iter()
        .find(|shape| Arc::ptr_eq(&shape.mesh, &body.mesh))
        .cloned()
        .unwrap_or_else(|| Arc::new(Shape::new(&body))))
}

impl Comparison {
    pub fn new(
        (old, old_report): (&Model, &Report),
        (new, new_report): (&Model, &Report),
        progress: &Progress,
    ) -> Result<Self> {
        progress.begin("Comparing")?;
        let (old_surface, new_surface) = (surface(old)?, surface(new)?);
        let reach = old.bounds.union(new.bounds).reach();
        let noise =
            reach * if old.scene.single_precision || new.scene.single_precision { 2.5e-7 } else { 1e-13 };
        let [only_old, only_new] = matching::unmatched([&old_surface.mesh, &new_surface.mesh], noise);
        let mut forward = Survey::new(&new_surface, &only_new, &old_surface, noise, progress)?;
        let mut backward = Survey::new(&old_surface, &only_old, &new_surface, noise, progress)?;
        // A small dent shows on its own surface; the flat face that it replaced learns of it here.
        let (on_old, on_new) = (forward.footprints(), backward.footprints());
        forward.probe(&on_new);
        backward.probe(&on_old);

        let mut ends = Vec::new();
        new.counted().for_each(|(index, _)| {
            ends.push((
                ends.last().map_or(0, |last: &(u32, _)| last.0)
                    + new.shape(index).mesh.triangles.len() as u32,
                index,
            ))
        });
        let patch = |piece: &deviation::Piece| {
            let placed = ends.partition_point(|end| end.0 <= piece.triangle);
            let start = placed.checked_sub(1).map_or(0, |before| ends[before].0);
            FieldPatch {
                part: new.part_of(ends[placed].1, piece.triangle - start) as u32,
                corners: piece.corners,
                values_mm: piece.distances.map(|distance| distance as f32),
            }
        };
        let (forward_worst, backward_worst) = (forward.worst(), backward.worst());
        let farthest = if forward_worst.0 >= backward_worst.0 { forward_worst } else { backward_worst };
        Ok(Self {
            identical: only_old.is_empty() && only_new.is_empty(),
            deviations_mm: [forward_worst.0, backward_worst.0],
            farthest_point: (farthest.0 > 0.0).then_some(farthest.1),
            field: forward.pieces.iter().map(patch).collect(),
            places: PlaceChanges::between(old_report, new_report),
            old: old_report.totals.clone(),
            new: new_report.totals.clone(),
            negligible_mm: (reach * 1e-5).min(old.bounds.diagonal() * 1e-4).max(noise),
        })
    }

    pub fn max_deviation_mm(&self) -> f64 {
        self.deviations_mm[0].max(self.deviations_mm[1])
    }

    pub fn has_moved(&self) -> bool {
        self.max_deviation_mm() > self.negligible_mm
    }

    /// One line: `2 holes fixed, 1 new · 1.5 mm taller · volume +3%`.
    pub fn summary(&self) -> String {
        let mut phrases: Vec<String> =
            Kind::ALL.iter().filter_map(|&kind| self.defect_phrase(kind)).collect();
        if self.has_moved() {
            let shape = self.shape_phrases();
            phrases.extend(if shape.is_empty() {
                vec![format!("surface moved up to {}", amount::length(self.max_deviation_mm()))]
            } else {
                shape
            });
        }
        match phrases.is_empty() {
            false => phrases.join(" · "),
            true if self.old.triangles == self.new.triangles
                && (self.identical || self.max_deviation_mm() > 0.0) =>
            {
                "no change".into()
            }
            true => format!(
                "same shape, other triangles ({}, was {})",
                amount::count(self.new.triangles),
                amount::count(self.old.triangles)
            ),
        }
    }

    fn defect_phrase(&self, kind: Kind) -> Option<String> {
        let [fixed, new] = [&self.places.fixed, &self.places.new]
            .map(|places| places.iter().filter(|place| place.kind == kind).count());
        let noun = kind.about().place;
        match (fixed, new) {
            (0, 0) => None,
            (_, 0) => Some(format!("{} fixed", amount::counted(fixed, noun))),
            (0, _) => Some(amount::counted(new, &format!("new {noun}"))),
            _ => Some(format!("{} fixed, {} new", amount::counted(fixed, noun), amount::count(new))),
        }
    }

    fn shape_phrases(&self) -> Vec<String> {
        let growth = self.new.bbox_mm.size() - self.old.bbox_mm.size();
        let words = [["narrower", "wider"], ["shallower", "deeper"], ["shorter", "taller"]];
        let resized = (0..3).filter(|&axis| growth[axis].abs() > 2.0 * self.negligible_mm);
        let mut phrases: Vec<_> = resized
            .map(|axis| {
                format!(
                    "{} {}",
                    amount::length(growth[axis].abs()),
                    words[axis][usize::from(growth[axis] > 0.0)]
                )
            })
            .collect();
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
                amount::significant((new / old - 1.0).abs() * 100.0, 2)
            ));
        }
        let overhangs = self
            .old
            .overhangs
            .zip(self.new.overhangs)
            .map(|(old, new)| new.overhang_area_mm2 - old.overhang_area_mm2);
        phrases.extend(
            overhangs
                .filter(|change| change.abs() >= 1.0)
                .map(|change| format!("overhang {}{}", sign(change), amount::area(change.abs()))),
        );
        phrases
    }
}
