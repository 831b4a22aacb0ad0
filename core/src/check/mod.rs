//! The registry of checks, the printers that set their limits, and the report that they add up to.

mod group;
mod kind;
mod policy;
mod printer;
mod registry;
mod report;

// Each of these holds the checks of one group.
mod fit;
mod intersections;
mod layers;
mod overhangs;
mod topology;
mod walls;

/// All the checks, in the order that they run.
const CHECKS: &[Check] = &[
    topology::seams::CHECK,
    topology::holes::CHECK,
    topology::edges::CHECK,
    topology::solids::CHECK,
    intersections::within_meshes::CHECK,
    intersections::collisions::CHECK,
    walls::thin_walls::CHECK,
    walls::quality::CHECK,
    overhangs::faces::CHECK,
    overhangs::islands::CHECK,
    overhangs::specks::CHECK,
    fit::CHECK,
    layers::CHECK,
];

pub use fit::{factor_to_fit, fits};
pub use group::Group;
pub use kind::{About, Kind};
pub use layers::{LayerLines, LayerPicture, PlacedLayers, Sliced, SupportSetting};
pub use overhangs::faces::ON_BED_MM;
pub use policy::Severity;
pub use printer::{CatalogueEntry, PrintLimit, PrintMaterial, Printer, PrinterChoice, ProjectUse};
pub use report::{
    Checked, DefectMarks, Finding, Intent, Judgement, LayerTotals, ObjectVerdict, OverhangTotals,
    Place, PlacedBody, Report, ReportSettings, Totals, Verdict, WallTotals,
};
pub use walls::measuring::thickness_map;

#[cfg(test)]
pub(crate) use intersections::within_meshes::intersecting_triangles;
pub(crate) use layers::{alike_objects, judge_pose};
pub(crate) use policy::Counted;
pub(crate) use printer::{Process, WallGenerator};
pub(crate) use registry::{Check, CheckContext, Outcome, Setting, Unexamined};
pub(crate) use report::{
    MeshDefect, MeshDefects, chain_defects, outlined_defects, shell_defects, triangle_defects,
};
