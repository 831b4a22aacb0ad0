//! The record of a repair, which the repaired scene carries.

use crate::base::readable;
use crate::geometry::{Bounds, Triangle, max_stretch};
use glam::{DAffine3, DVec3};
use serde::Serialize;
use std::collections::BTreeMap;

/// The number of places that are kept for each step.
const MAX_PLACES: usize = 10_000;
/// The most triangles that are kept in each of the lists `added`, `removed` and `changed`.
const MAX_TRIANGLES: usize = 1_000_000;

/// The steps of a repair, in the order that they are taken.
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
    /// Separates surfaces that only touch, and moves what single precision would spoil.
    Harden,
    /// Fills a closed skin that is too thin to print. This and the steps after it are taken only on request.
    FillSkins,
    /// Gives a sheet a wall behind its front, and fills what sheets enclose.
    Thicken,
    /// Replaces a shell that nothing else mends by a surface around it.
    Wrap,
}

/// The words that the user reads about a step.
struct Wording {
    title: &'static str,
    /// The verb in the past tense, which a count and the noun follow.
    verb: &'static str,
    noun: &'static str,
}

impl RepairStep {
    fn wording(self) -> Wording {
        let [title, verb, noun] = match self {
            Self::CloseCracks => ["Close cracks", "merged", "vertex"],
            Self::StitchJunctions => ["Stitch T-junctions", "stitched", "T-junction"],
            Self::DropLeftovers => ["Drop leftovers", "dropped", "leftover"],
            Self::TurnOutward => ["Turn faces outward", "turned", "triangle"],
            Self::FillHoles => ["Fill holes", "filled", "hole"],
            Self::Unite => ["Unite overlaps", "resolved", "overlap"],
            Self::SubtractNegatives => ["Cut out negatives", "subtracted", "negative volume"],
            Self::Harden => [
                "Separate touching surfaces",
                "separated touching surfaces at",
                "place",
            ],
            Self::FillSkins => ["Fill thin skins", "filled", "thin skin"],
            Self::Thicken => ["Give sheets a wall", "gave a wall to", "sheet"],
            Self::Wrap => ["Wrap the rest", "wrapped", "shell"],
        };
        Wording { title, verb, noun }
    }

    /// Returns its name as a heading, such as `Fill holes`.
    pub fn title(self) -> &'static str {
        self.wording().title
    }

    /// Returns a phrase for what it did, such as `filled 5 holes`.
    pub fn describe(self, count: usize) -> String {
        let Wording { verb, noun, .. } = self.wording();
        format!("{verb} {}", readable::counted(count, noun))
    }
}

/// A place where a step did something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RepairPlace {
    /// Its box, in mm.
    pub bounds: Bounds,
    /// A key that names a hole by where it is, so that the hole is known again in the next save. It
    /// is zero for anything but a hole.
    pub key: u64,
    /// The vector across a hole where it is narrowest, in mm.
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

/// Why a hole was left open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WhyLeft {
    /// It faces another hole, and the two do not show whether a passage or two walls are missing.
    MayBlockPassage,
    /// Its patch would be a guess about too much of the part.
    TooMuchMissing,
    /// It is the mouth of a pocket or the foot of a pin, of which nothing else is left.
    FeatureMissing,
    /// Its patch would cross its own body.
    CutsThrough,
    /// Its patch would touch a body that is separate.
    JoinsBodies,
    /// Its patch would cover surface that can be seen.
    BuriesSurface,
}

impl WhyLeft {
    /// Returns the reason as a clause, such as `a patch would cut through the part`.
    pub fn clause(self) -> &'static str {
        match self {
            Self::MayBlockPassage => {
                "it faces another hole, and closing both might block a passage"
            }
            Self::TooMuchMissing => "too much is missing to tell what shape the part had there",
            Self::FeatureMissing => "a pocket, a pin or a passage began there, and is missing",
            Self::CutsThrough => "a patch would cut through the part",
            Self::JoinsBodies => "a patch would fuse two separate bodies",
            Self::BuriesSurface => "a patch would bury surface that can be seen",
        }
    }
}

/// A hole that a repair could not close without risk of making another part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LeftHole {
    /// Its box, in mm.
    pub bounds: Bounds,
    /// The reason.
    pub why: WhyLeft,
}

/// Why a place that was closed is not shown to be as it was meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WhyGuessed {
    /// A patch puts much of the part's volume at stake.
    ShapeUnknown,
    /// Closing cracks moved the surface by much of the part's thickness.
    WideCracks,
    /// The sides of closed cracks crossed, and uniting them made or stopped a passage.
    TangledCracks,
}

impl WhyGuessed {
    /// Returns the reason as a clause, such as `the rim does not show what shape is missing`.
    pub fn clause(self) -> &'static str {
        match self {
            Self::ShapeUnknown => "the rim does not show what shape is missing",
            Self::WideCracks => "the cracks are wide for so thin a part",
            Self::TangledCracks => "the cracks are wider than the finest detail beside them",
        }
    }
}

/// A place that was closed, and needs a look.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guess {
    /// Its box, in mm.
    pub bounds: Bounds,
    /// The reason.
    pub why: WhyGuessed,
}

/// What a repair did. A mesh that is placed several times counts once.
#[derive(Clone, Debug, Default)]
pub struct RepairLog {
    /// The number of things that each step did. A step that did nothing has no entry.
    pub counts: BTreeMap<RepairStep, usize>,
    /// The places of each step. Holes that were left on request are listed too.
    pub places: BTreeMap<RepairStep, Vec<RepairPlace>>,
    /// The boxes of open sheets, which have no inside and were left as they are.
    pub sheets: Vec<Bounds>,
    /// The holes that had to be left open.
    pub left_open: Vec<LeftHole>,
    /// The holes and cracks that were closed by a guess.
    pub guessed: Vec<Guess>,
    /// How far any surface that was kept has moved. In the log of a single mesh, it is in that
    /// mesh's unit until `absorb` converts it.
    pub max_deviation_mm: f64,
    /// The surface that is new.
    pub added: Vec<Triangle>,
    /// The surface that is gone.
    pub removed: Vec<Triangle>,
    /// The surface that was turned, or moved by more than rounding.
    pub changed: Vec<Triangle>,
}

impl RepairLog {
    /// Returns a phrase for each step, such as `filled 5 holes`.
    pub fn phrases(&self) -> Vec<String> {
        self.counts
            .iter()
            .map(|(step, &count)| step.describe(count))
            .collect()
    }

    /// Returns whether a step was taken that gives the part material which its file does not show.
    pub fn has_made_it_solid(&self) -> bool {
        self.counts
            .keys()
            .any(|&step| step >= RepairStep::FillSkins)
    }

    /// Returns the number of holes that were left open, and of places that were closed by a guess.
    pub(crate) fn doubt_count(&self) -> usize {
        self.left_open.len() + self.guessed.len()
    }

    /// Records that a step did `count` things at these places. A count of zero records nothing.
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

    /// Adds places to a step's list, as far as there is room, and leaves its count alone.
    pub(crate) fn list(&mut self, step: RepairStep, places: impl IntoIterator<Item = RepairPlace>) {
        let listed = self.places.entry(step).or_default();
        listed.extend(places.into_iter().take(MAX_PLACES - listed.len()));
    }

    /// Adds the log of a later pass over the same surface, in mm. The deviations add up, and the
    /// later pass's sheets are dropped, since it met the same ones again.
    pub(crate) fn follow_with(&mut self, later: Self) {
        let deviation = self.max_deviation_mm + later.max_deviation_mm;
        let later = Self {
            sheets: Vec::new(),
            ..later
        };
        self.absorb(&later, &[DAffine3::IDENTITY]);
        self.max_deviation_mm = deviation;
    }

    /// Adds the log of one mesh, which is in that mesh's space. `placed` holds the transform to mm of each of its
    /// placements. Places and sheets are listed only at the first placement, and triangles at every one.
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
        self.guessed.extend(other.guessed.iter().map(|guess| Guess {
            bounds: guess.bounds.transformed(&placed[0]),
            ..*guess
        }));
        self.left_open
            .extend(other.left_open.iter().map(|hole| LeftHole {
                bounds: hole.bounds.transformed(&placed[0]),
                ..*hole
            }));
        for transform in placed {
            let deviation = other.max_deviation_mm * max_stretch(transform.matrix3);
            self.max_deviation_mm = self.max_deviation_mm.max(deviation);
            add_placed(&mut self.added, &other.added, transform);
            add_placed(&mut self.removed, &other.removed, transform);
            add_placed(&mut self.changed, &other.changed, transform);
        }
    }
}

/// Adds transformed triangles to a surface, as far as there is room.
fn add_placed(surface: &mut Vec<Triangle>, more: &[Triangle], transform: &DAffine3) {
    let room = MAX_TRIANGLES - surface.len();
    let place = |face: &Triangle| face.map(|corner| transform.transform_point3(corner));
    surface.extend(more.iter().take(room).map(place));
}
