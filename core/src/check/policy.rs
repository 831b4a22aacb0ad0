//! The terms in which a row of `kinds!` says how its findings are treated.

use super::Verdict;
use serde::{Deserialize, Serialize};

/// What a finding does to the print.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It does no harm, and is only worth knowing.
    Info,
    /// It prints, perhaps not as drawn.
    Warn,
    /// It won't print as it is.
    Fail,
}

impl Severity {
    /// Returns the verdict of a report whose worst finding has this severity.
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Info => Verdict::Pass,
            Self::Warn => Verdict::Warn,
            Self::Fail => Verdict::Fail,
        }
    }
}

/// Every rule that depends on the kind of a finding.
#[derive(Clone, Copy)]
pub(crate) struct Policy {
    /// The finding only describes the shape or its triangles, and nearly every sound part has it.
    pub is_informational: bool,
    /// It is a fault of the mesh that changes no layer, though booleans and print services mind it.
    pub is_mesh_flaw: bool,
    /// Meshing a sound exact solid can cause it, so it is dropped for a file that Meshloupe meshed itself.
    pub can_come_from_meshing: bool,
    /// No repair helps, so a failure reads "Won't print" and not "Needs repair".
    pub is_hopeless: bool,
    /// The model is no sound solid while it has one, although a repair does not mend it.
    pub rules_out_a_solid: bool,
    /// It means that the print needs supports, so it shapes the headline even as `Info`.
    pub needs_supports: bool,
    /// It is at most a warning in a mesh that the file allows to be open.
    pub only_warns_if_may_be_open: bool,
    pub repaired: Repaired,
    pub raised: Raised,
    pub counted: Counted,
    pub summary: Summary,
    pub size: PlaceSize,
}

impl Policy {
    /// The rules for a kind that is not special in any way.
    pub const ORDINARY: Self = Self {
        is_informational: false,
        is_mesh_flaw: false,
        can_come_from_meshing: false,
        is_hopeless: false,
        rules_out_a_solid: false,
        needs_supports: false,
        only_warns_if_may_be_open: false,
        repaired: Repaired::Never,
        raised: Raised::Never,
        counted: Counted::Always,
        summary: Summary::CountOfPlaces,
        size: PlaceSize::CountOfElements,
    };

    /// The rules for a fault of the mesh that changes no layer.
    pub const MESH_FLAW: Self = Self {
        is_mesh_flaw: true,
        repaired: Repaired::Always,
        raised: Raised::ByStrict,
        counted: Counted::IfStrictOrFailing,
        ..Self::ORDINARY
    };

    /// The rules for a fault that leaves a slicer unsure of what is inside.
    pub const BROKEN_SURFACE: Self = Self {
        only_warns_if_may_be_open: true,
        repaired: Repaired::IfFailing,
        ..Self::ORDINARY
    };
}

/// When a repair mends a finding.
#[derive(Clone, Copy)]
pub(crate) enum Repaired {
    Never,
    /// A mesh that may be open only gets a warning, and is left as it is.
    IfFailing,
    Always,
}

/// Which settings raise a finding from `Info` to `Warn`.
#[derive(Clone, Copy)]
pub(crate) enum Raised {
    Never,
    ByStrict,
    /// A minimum wall that was set raises it as `--strict` does.
    ByStrictOrMinWall,
}

/// Which runs count a place against the verdict. A baseline takes an accepted place as fixed only if a run that would
/// have counted it does not find it.
#[derive(Clone, Copy)]
pub(crate) enum Counted {
    Always,
    /// Only a run for a resin printer looks for it.
    ForResin,
    /// It counts if it is no thicker than the wall limit of the run.
    IfUnderWallLimit,
    /// It counts under `--strict`, or if it is severe enough to fail by itself.
    IfStrictOrFailing,
    /// It counts only if the user has said that the part must be otherwise.
    IfForbidden,
}

/// How a whole finding is summed up in a few words.
#[derive(Clone, Copy)]
pub(crate) enum Summary {
    /// The places are counted: `2 holes`.
    CountOfPlaces,
    /// The elements are counted, with this noun: `5 duplicate triangles`.
    CountOfElements(&'static str),
    /// The phrase is the same for any number of places.
    Phrase(&'static str),
    /// The description of its one place says it all.
    OfItsPlace,
    /// A single place reads as `one`. Several are counted as objects, followed by `several`.
    CountOfObjects {
        one: &'static str,
        several: &'static str,
    },
}

/// How the size of one place is worded, unless its check has described it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PlaceSize {
    /// The elements are counted: `3 edges`.
    CountOfElements,
    /// It reads `2 mm wide, 8 mm around, 4 edges`, and the JSON gives the perimeter.
    WidthAndPerimeter,
    /// It reads `4 mm², 2 triangles`. A place with no area has its elements counted.
    AreaAndTriangles,
    /// It reads `4 mm²`.
    Area,
    /// It reads `0.2 mm across`.
    Diagonal,
    /// It reads `5 mm long, 3 edges`. A place with no length has only its elements counted.
    LengthAndCount,
    /// The phrase is the same for every place.
    Phrase(&'static str),
}
