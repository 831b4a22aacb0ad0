//! The record of a repair, which the repaired scene carries.

use crate::base::readable;
use crate::geometry::{Bounds, Triangle, max_stretch};
use glam::{DAffine3, DVec3};
use serde::Serialize;
use std::collections::BTreeMap;

/// Of each step's places, and of each kind of changed surface, so many are kept.
const MAX_PLACES: usize = 10_000;
const MAX_TRIANGLES: usize = 1_000_000;

/// In the order that they are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RepairStep {
    /// Merges vertices across cracks.
    CloseCracks,
    /// Splits an open edge at the vertices that lie on it.
    StitchJunctions,
    /// Drops duplicate and degenerate triangles, and orphan vertices.
    DropLeftovers,
    /// Turns faces outward. Cavities stay cavities.
    TurnOutward,
    /// Fills holes.
    FillHoles,
    /// Resolves self-intersections, unites overlapping shells and removes inner walls.
    Unite,
    /// Cuts a slicer's negative volumes out of their objects.
    SubtractNegatives,
    /// Parts surfaces that only touch, and moves what single precision would spoil.
    Harden,
}

impl RepairStep {
    fn words(self) -> [&'static str; 3] {
        match self {
            Self::CloseCracks => ["Close cracks", "merged", "vertex"],
            Self::StitchJunctions => ["Stitch T-junctions", "stitched", "T-junction"],
            Self::DropLeftovers => ["Drop leftovers", "dropped", "leftover"],
            Self::TurnOutward => ["Turn faces outward", "turned", "triangle"],
            Self::FillHoles => ["Fill holes", "filled", "hole"],
            Self::Unite => ["Unite overlaps", "resolved", "overlap"],
            Self::SubtractNegatives => ["Cut out negatives", "subtracted", "negative volume"],
            Self::Harden => ["Part contacts", "moved by a hair at", "place"],
        }
    }

    /// `Fill holes`.
    pub fn title(self) -> &'static str {
        self.words()[0]
    }

    /// `filled 5 holes`.
    pub fn describe(self, count: usize) -> String {
        let [_, verb, noun] = self.words();
        format!("{verb} {}", readable::counted(count, noun))
    }
}

/// Somewhere that a step did something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RepairPlace {
    /// In mm.
    pub bounds: Bounds,
    /// Names a hole by where it is, so that it is the same one in the next save. Zero for anything else.
    pub key: u64,
    /// The way across a hole where it is narrowest, in mm.
    pub span: Option<DVec3>,
}

impl RepairPlace {
    pub(crate) fn at(bounds: Bounds) -> Self {
        Self {
            bounds,
            key: 0,
            span: None,
        }
    }

    fn transformed(self, transform: &DAffine3) -> Self {
        let span = self.span.map(|span| transform.transform_vector3(span));
        Self {
            bounds: self.bounds.transformed(transform),
            span,
            ..self
        }
    }
}

/// What a repair did. A mesh that is placed several times counts once.
#[derive(Clone, Debug, Default)]
pub struct RepairLog {
    /// For each step that did something, how much.
    pub counts: BTreeMap<RepairStep, usize>,
    /// Where. Holes that were left on request are listed too.
    pub places: BTreeMap<RepairStep, Vec<RepairPlace>>,
    /// Open sheets, which have no inside and were left as they are.
    pub sheets: Vec<Bounds>,
    /// How far any surface that was kept has moved.
    pub max_deviation_mm: f64,
    /// New surface.
    pub added: Vec<Triangle>,
    /// Surface that is gone.
    pub removed: Vec<Triangle>,
    /// Surface that was turned, or moved by more than rounding.
    pub changed: Vec<Triangle>,
}

impl RepairLog {
    /// A phrase for each step: `filled 5 holes`.
    pub fn phrases(&self) -> Vec<String> {
        self.counts
            .iter()
            .map(|(step, &count)| step.describe(count))
            .collect()
    }

    pub(crate) fn note(
        &mut self,
        step: RepairStep,
        count: usize,
        places: impl IntoIterator<Item = Bounds>,
    ) {
        if count > 0 {
            *self.counts.entry(step).or_default() += count;
            self.list(step, places.into_iter().map(RepairPlace::at));
        }
    }

    pub(crate) fn list(&mut self, step: RepairStep, places: impl IntoIterator<Item = RepairPlace>) {
        let own = self.places.entry(step).or_default();
        own.extend(places.into_iter().take(MAX_PLACES - own.len()));
    }

    /// Adds the log of a later pass over the same surface, in mm. That has met the same sheets again.
    pub(crate) fn follow_with(&mut self, later: Self) {
        let deviation = self.max_deviation_mm + later.max_deviation_mm;
        self.absorb(
            &Self {
                sheets: Vec::new(),
                ..later
            },
            &[DAffine3::IDENTITY],
        );
        self.max_deviation_mm = deviation;
    }

    /// Adds one mesh's log, which is in that mesh's own space, where `placed` put the mesh.
    pub(crate) fn absorb(&mut self, other: &Self, placed: &[DAffine3]) {
        for (&step, count) in &other.counts {
            *self.counts.entry(step).or_default() += count;
        }
        for (&step, places) in &other.places {
            self.list(
                step,
                places.iter().map(|place| place.transformed(&placed[0])),
            );
        }
        self.sheets.extend(
            other
                .sheets
                .iter()
                .map(|bounds| bounds.transformed(&placed[0])),
        );
        for transform in placed {
            let deviation = other.max_deviation_mm * max_stretch(transform.matrix3);
            self.max_deviation_mm = self.max_deviation_mm.max(deviation);
            for (own, more) in [
                (&mut self.added, &other.added),
                (&mut self.removed, &other.removed),
                (&mut self.changed, &other.changed),
            ] {
                own.extend(
                    more.iter()
                        .take(MAX_TRIANGLES - own.len())
                        .map(|face| face.map(|corner| transform.transform_point3(corner))),
                );
            }
        }
    }
}
